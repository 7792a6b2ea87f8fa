"""What a recording is compared with: the learned recordings that are most like it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from faultcl_lib.data.recording import Recording
from faultcl_lib.diagnosis.limits import Comparison, Limits, closest
from faultcl_lib.diagnosis.model import Learned, Model
from faultcl_lib.features.fingerprint import (
    Spectra,
    distance_at_best_speed_db,
    distance_under_noise_db,
    distances_db,
)
from faultcl_lib.features.levels import Levels
from faultcl_lib.features.screening import FAULTS

_SAME_SPEED = 0.05
_SHORTLIST = 32
_SHORTLIST_UNDER_NOISE = 6


@dataclass(frozen=True)
class Match:
    """A learned recording, and the gap to it. ``snr_db`` is set if noise had to be assumed."""

    learned: Learned
    gap_db: float
    snr_db: float | None = None


class References:
    """A model's learned recordings, arranged for comparing."""

    def __init__(self, model: Model) -> None:
        self._by_label: dict[str, list[Learned]] = {}
        for each in model.learned:
            self._by_label.setdefault(each.label, []).append(each)
        self._fingerprints = {
            label: np.array([each.spectra.fingerprint for each in learned])
            for label, learned in self._by_label.items()
        }
        self._limits: dict[tuple[str, ...], Limits] = {}
        # A model that was not told which label means sound holds its quietest to the limits.
        self.baseline = model.sound or [min(self._by_label, key=self._typical_rms)]

    def _typical_rms(self, label: str) -> float:
        return float(np.median([each.rms for each in self._by_label[label]]))

    def _alike(self, label: str, recording: Recording, channel: str) -> list[Learned]:
        """A label's recordings, narrowed to this channel, machine, specimen, condition and speed,
        as far as they are stated and were learned."""
        pool = self._by_label[label]
        stated = {name: getattr(recording, name) for name in ("rig", "specimen", "condition")}
        for name, value in ({"channel": channel} | stated).items():
            pool = [each for each in pool if value and getattr(each, name) == value] or pool
        if rpm := recording.rpm:
            pool = [e for e in pool if e.rpm and abs(e.rpm / rpm - 1) < _SAME_SPEED] or pool
        return pool

    def _limits_of(self, pool: list[Learned]) -> Limits:
        key = tuple(each.checksum for each in pool)
        if key not in self._limits:
            self._limits[key] = Limits(Levels.joined([each.levels for each in pool]), len(pool))
        return self._limits[key]

    def compare(self, levels: Levels, recording: Recording, channel: str) -> Comparison:
        """Blocks beside the limits of whichever sound label suits each best."""
        comparisons = []
        for label in self.baseline:
            alike = self._alike(label, recording, channel)
            for estimated in (False, True):
                if pool := [each for each in alike if each.estimated == estimated]:
                    comparisons.append(self._limits_of(pool).compare(levels))
        return closest(comparisons)

    def _ranked(self, label: str, heard: Spectra) -> list[Learned]:
        """A label's recordings with the nearest fingerprints, the nearest first."""
        fingerprints = self._fingerprints[label]
        shortlist = np.argsort(np.std(fingerprints - heard.fingerprint, axis=1))[:_SHORTLIST]
        learned = [self._by_label[label][i] for i in shortlist]
        counts = np.array([each.spectra.segments for each in learned])
        gaps = distances_db(heard.fingerprint, heard.segments, fingerprints[shortlist], counts)
        return [learned[i] for i in np.argsort(gaps, kind="stable")]

    def match(self, label: str, heard: Spectra) -> Match:
        """The recording of this label with the nearest fingerprint."""
        nearest = self._ranked(label, heard)[0]
        known = nearest.spectra
        gap_db = distance_at_best_speed_db(
            heard.fingerprint, heard.segments, known.fingerprint, known.segments
        )
        return Match(nearest, gap_db)

    def match_under_noise(self, label: str, heard: Spectra) -> Match | None:
        """The recording of this label whose mean spectrum, with white noise added, is nearest."""
        measured = [each for each in self._ranked(label, heard) if not each.estimated]
        matches = [
            Match(each, *distance_under_noise_db(heard.mean, each.spectra.mean))
            for each in measured[:_SHORTLIST_UNDER_NOISE]
        ]
        return min(matches, key=lambda match: match.gap_db, default=None)

    def lines(self, label: str) -> set[str]:
        """The bearing faults whose lines a label's recordings showed, or else that it names.

        Lines are normal for a sound label only if most of its recordings had them.
        """
        found = Counter(each.lines for each in self._by_label[label])
        if label in self.baseline:
            return {fault for fault in FAULTS if 2 * found[fault] > found.total()}
        shown = {fault for fault in FAULTS if found[fault]}
        return shown or {fault for fault in FAULTS if fault in label}
