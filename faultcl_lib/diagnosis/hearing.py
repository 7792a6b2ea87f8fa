"""Hearing a recording out: cut it where something changes, and apply the rule to each stretch."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from scipy.ndimage import uniform_filter1d

from faultcl_lib.data.recording import Recording
from faultcl_lib.diagnosis import rule
from faultcl_lib.diagnosis.limits import Comparison, compare_with_itself
from faultcl_lib.diagnosis.model import BLOCK_SECONDS, Learned, Model
from faultcl_lib.diagnosis.references import Match, References
from faultcl_lib.features.fingerprint import spectra
from faultcl_lib.features.screening import FAULTS, NONE, Evidence
from faultcl_lib.learners import UNKNOWN

STRETCH_SECONDS = 5.0
_TWIN_DB = 5.0  # a gap that a new fault can make
_SAME_SOUND_DB = 1.0
_FEWEST_VOTERS = 5  # windows; a block may have only one
_CALM, _TROUBLED = "calm", "troubled"


@dataclass(frozen=True)
class Stretch:
    """The verdict on up to about five seconds of a recording."""

    start_s: float
    end_s: float
    label: str
    nearest: str | None
    note: str
    blocks: slice
    sensor: str = "ok"
    agreement: float = 0.0
    level: float = 0.0
    gap_db: float = 0.0
    spectrum: np.ndarray | None = None
    """Its fingerprint."""
    reference: Learned | None = None
    """The learned recording that it was compared with."""


class Hearing:
    """One recording before a model: its blocks, their comparison with the limits, its stretches."""

    def __init__(
        self,
        model: Model,
        references: References,
        recording: Recording,
        channel: str,
        evidence: Evidence | None,
    ) -> None:
        self._model, self._references, self._evidence = model, references, evidence
        self.blocks = model.blocks(recording, model.prepare(recording))
        self.working = np.array([fault is None for fault in self.blocks.sensor])
        self._votes = self._ask_learner()
        self.new_machine = model.learner.transfers and self._is_new_machine(recording)
        self.comparison: Comparison = (
            compare_with_itself(self.blocks.levels)
            if self.new_machine
            else references.compare(self.blocks.levels, recording, channel)
        )
        self._excess = self.comparison.excess
        if model.learner.transfers and not self.new_machine and evidence and evidence.label == NONE:
            # Such a learner hears only lines. Where there are none, the limits know better.
            within = self.working & (self._excess.max(axis=1) <= 0)
            self._votes[np.repeat(within, np.diff(self.blocks.edges))] = references.baseline[0]
        self.stretches = self._heed_lines(self._stretches())

    def _ask_learner(self) -> np.ndarray:
        """The nearest label of each window; empty where the sensor is at fault."""
        heard = np.repeat(self.working, np.diff(self.blocks.edges))
        votes = np.full(len(heard), "", object)
        learner = self._model.learner
        if len(learner.labels) == 1:
            learner.check(self.blocks.windows[:1])
            votes[heard] = learner.labels[0]
        elif heard.any():
            votes[heard] = learner.classify(self.blocks.windows[heard]).tolist()
        return votes

    def _samples(self, blocks: slice) -> np.ndarray:
        edges = self.blocks.edges
        return self.blocks.windows[edges[blocks.start] : edges[blocks.stop]].array()

    def _is_new_machine(self, recording: Recording) -> bool:
        """Whether no limits apply: the machine has a new name, or sounds unlike all learned."""
        machines = {each.rig for each in self._model.learned}
        if recording.rig and "" not in machines:
            return recording.rig not in machines
        first = int(self.working.argmax())
        samples = self._samples(slice(first, min(first + 5, len(self.working))))
        heard = spectra(samples)
        for label in self._model.known:
            match = self._references.match(label, heard)
            # With the same bearing at a like level, it may be a new fault of the old machine.
            similar = 1 / rule.LOUDEST < samples.std() / match.learned.rms < rule.LOUDEST
            same_bearing = match.learned.orders in ({}, recording.orders)
            same_logger = match.learned.rate_hz in (None, recording.rate_hz)
            if similar and same_bearing and same_logger and match.gap_db <= _TWIN_DB:
                return False
            if label in self._references.baseline and match.gap_db <= _SAME_SOUND_DB:
                return False
        return True

    def _stretches(self) -> list[Stretch]:
        """Join blocks of one kind, so that a change is never averaged with what came before."""
        edges = self.blocks.edges
        for_sound = np.isin(self._votes, [*self._references.baseline, ""]).astype(float)
        smoothed = uniform_filter1d(for_sound, _FEWEST_VOTERS)
        share = np.add.reduceat(smoothed, edges[:-1]) / np.diff(edges)
        calm = (share > 0.5) & (self._excess.max(axis=1) <= 0)
        kinds = [
            fault or (_CALM if is_calm else _TROUBLED)
            for fault, is_calm in zip(self.blocks.sensor, calm, strict=True)
        ]
        stretches = []
        for kind, members in groupby(range(len(kinds)), key=lambda block: kinds[block]):
            run = list(members)
            count = max(1, round(len(run) * BLOCK_SECONDS / STRETCH_SECONDS))
            for part in np.array_split(run, count):
                stretches.append(self._judge(kind, slice(int(part[0]), int(part[-1]) + 1)))
        return stretches

    def _judge(self, kind: str, blocks: slice) -> Stretch:
        start_s, end_s = self.blocks.times_s[[blocks.start, blocks.stop]].tolist()
        if kind not in (_CALM, _TROUBLED):
            return Stretch(start_s, end_s, UNKNOWN, None, f"the sensor is {kind}", blocks, kind)

        first, last = self.blocks.edges[[blocks.start, blocks.stop]]
        votes = Counter(self._votes[first:last])
        faults = Counter({k: n for k, n in votes.items() if k not in self._references.baseline})
        # Beside a fault that comes and goes, windows that sound healthy do not count against it.
        is_fault = faults == votes or (kind == _TROUBLED and 3 * faults.total() >= votes.total())
        voters = faults if is_fault else votes - faults
        nearest, count = voters.most_common(1)[0]

        samples = self._samples(blocks)
        heard = spectra(samples)
        match = self._references.match(nearest, heard)
        if is_fault and match.gap_db > rule.TOLERANCE_DB:
            noisy = self._references.match_under_noise(nearest, heard)
            match = noisy if noisy and noisy.gap_db <= rule.TOLERANCE_UNDER_NOISE_DB else match
        level = float(samples.std() / match.learned.rms)

        if not is_fault:
            doubt = self._doubt_of_sound(kind, blocks, match)
        elif 2 * count <= voters.total():
            doubt = "its windows disagree"
        else:
            doubt = self._doubt_of_fault(match, level)
        note = doubt
        if not doubt and match.snr_db is not None:
            note = f"heard through noise, at about {match.snr_db:.0f} dB"
        return Stretch(
            start_s,
            end_s,
            UNKNOWN if doubt else nearest,
            nearest,
            note,
            blocks,
            agreement=count / votes.total(),
            level=level,
            gap_db=match.gap_db,
            spectrum=heard.fingerprint,
            reference=match.learned,
        )

    def _doubt_of_sound(self, kind: str, blocks: slice, match: Match) -> str:
        """Why this is not a sound machine; empty if it is."""
        if doubt := rule.beyond_limits(self.comparison[blocks], self._model.rate_hz):
            return doubt
        if kind == _TROUBLED:
            return "its windows disagree"
        if self.new_machine:
            return rule.impacts(self.blocks.levels[blocks])
        return rule.other_spectrum(match)

    def _doubt_of_fault(self, match: Match, level: float) -> str:
        """Why this is not the learned fault; empty if it is."""
        label = match.learned.label
        lines = self._evidence.label if self._evidence else None
        if self._model.learner.transfers:  # on another machine, the ring and the level say nothing
            if lines in self._references.lines(label):
                return ""
            if self.new_machine or lines in FAULTS:
                return f"it does not have the fault lines of {label}"
        return rule.other_spectrum(match) or rule.too_loud(match, level)

    def _heed_lines(self, stretches: list[Stretch]) -> list[Stretch]:
        """Withdraw the label where the fault lines are clearest, if they contradict it."""
        evidence = self._evidence
        if evidence is None:
            return stretches
        middle_s = (evidence.start_s + evidence.end_s) / 2
        label = next((s.label for s in stretches if s.end_s >= middle_s), UNKNOWN)
        if label == UNKNOWN:
            return stretches
        learned = self._references.lines(label)
        if label in self._references.baseline:
            doubt = rule.lines_against_sound(evidence, learned, self.new_machine)
        else:
            doubt = rule.lines_against_fault(evidence, learned, label)
        if not doubt:
            return stretches
        return [replace(s, label=UNKNOWN, note=doubt) if s.label == label else s for s in stretches]
