"""From the stretches of a recording to its one verdict, in which no majority hides a fault."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby
from typing import Any

import numpy as np

from faultcl_lib.data.recording import Recording
from faultcl_lib.diagnosis.hearing import Hearing, Stretch
from faultcl_lib.diagnosis.limits import Comparison
from faultcl_lib.diagnosis.model import Model
from faultcl_lib.diagnosis.reading import screened
from faultcl_lib.diagnosis.references import References
from faultcl_lib.diagnosis.rule import LOUDEST
from faultcl_lib.features.levels import OVERALL
from faultcl_lib.features.screening import Evidence
from faultcl_lib.learners import UNKNOWN

_AS_LOUD_DB = 6.0
_MOST_SPELLS = 6
_ROW = ("file", "label", "nearest", "confidence", "level", "gap_db", "sensor", "note")
_ROW_ALSO = ("alarm", "from_s", "excess_db", "lines", "channel", "date")


@dataclass(frozen=True)
class Details:
    """What a report draws. Its arrays have one row a block of about a second."""

    times_s: np.ndarray
    """The blocks' borders."""
    loudness: np.ndarray
    """RMS as a multiple of one reference: the sound machine's. NaN where the sensor is at fault."""
    comparison: Comparison
    worst: Stretch
    """The stretch that decided."""
    evidence: Evidence | None


@dataclass(frozen=True)
class Verdict:
    """What `diagnose` says of a recording."""

    file: str
    label: str
    """A learned label, or ``unknown``."""
    nearest: str | None
    """The closest learned label; None if the sensor is at fault throughout."""
    confidence: float
    """The share of the deciding windows that support ``label``; 0 for ``unknown``."""
    level: float | None
    """RMS vibration as a multiple of the closest learned recording's."""
    gap_db: float | None
    """The distance from that recording's fingerprint."""
    sensor: str
    """``ok``, ``dead``, ``constant`` or ``clipped``."""
    note: str
    """What changed and from when, and how the file was read."""
    stretches: tuple[Stretch, ...] = field(default=(), repr=False)
    alarm: bool = True
    """False only for a sound label and a sensor that is ok."""
    from_s: float | None = None
    """When the recording is first not sound."""
    excess_db: float | None = None
    """How far the worst band lies beyond the sound machine's limits; negative within them."""
    lines: str | None = None
    """What `faultcl screen` says, if the speed and the orders are known."""
    channel: str | None = None
    date: datetime | None = None
    machine: str = ""
    """The machine or the specimen, if a manifest names one."""
    details: Details | None = field(default=None, repr=False, compare=False)

    def row(self) -> dict[str, Any]:
        """The fields that the table, JSON and CSV show."""
        row = {name: getattr(self, name) for name in _ROW + _ROW_ALSO}
        for name in ("confidence", "level", "gap_db", "excess_db"):
            row[name] = row[name] and float(f"{row[name]:.3g}")
        row["from_s"] = self.from_s and round(self.from_s, 1)
        row["date"] = self.date and self.date.isoformat(" ")
        return row


def spells(stretches: tuple[Stretch, ...]) -> list[tuple[str, float, float]]:
    """Neighbouring stretches with one verdict, joined: its name, start and end in seconds."""
    found = []
    for (label, sensor), group in groupby(stretches, key=lambda s: (s.label, s.sensor)):
        run = list(group)
        found.append(
            (label if sensor == "ok" else f"sensor {sensor}", run[0].start_s, run[-1].end_s)
        )
    return found


def _course(stretches: tuple[Stretch, ...]) -> str:
    """How the verdict changed over time, in words; empty if it did not."""
    (first, _, until_s), *later = spells(stretches)
    if not later:
        return ""
    parts = [f"{first} until {until_s:.0f} s"]
    parts += [f"{name} from {start_s:.0f} s" for name, start_s, _ in later[:_MOST_SPELLS]]
    if rest := later[_MOST_SPELLS:]:
        names = ", ".join(dict.fromkeys(name for name, _, _ in rest))
        parts.append(f"then {len(rest)} more changes ({names})")
    return ", ".join(parts)


def _majority(stretches: list[Stretch]) -> str:
    seconds: Counter[str] = Counter()
    for stretch in stretches:
        seconds[stretch.label] += round(stretch.end_s - stretch.start_s) or 1
    label, most = seconds.most_common(1)[0]
    return label if 2 * most > seconds.total() else UNKNOWN


def _decide(hearing: Hearing, baseline: list[str]) -> tuple[str, list[Stretch]]:
    """The label, and the stretches that gave it: the loudest of those that are not sound."""
    overall = hearing.blocks.levels.db[:, OVERALL]
    heard = [s for s in hearing.stretches if s.sensor == "ok"]
    if troubled := [s for s in heard if s.label not in baseline]:
        loudest = max(overall[s.blocks].max() for s in troubled)
        deciding = [s for s in troubled if overall[s.blocks].max() > loudest - _AS_LOUD_DB]
        label = _majority(deciding)
        return label, [s for s in deciding if s.label == label] or deciding

    # A gap in a sound recording is excused if it is the lesser part, ends, and is not loud.
    unheard = ~hearing.working
    loud = (hearing.comparison.rise > hearing.comparison.upper)[unheard, OVERALL].any()
    if loud or unheard[-1] or 2 * unheard.sum() >= len(unheard):
        return UNKNOWN, heard
    return Counter(s.label for s in heard).most_common(1)[0][0], heard


def _details(hearing: Hearing, deciding: list[Stretch], evidence: Evidence | None) -> Details:
    comparison, overall = hearing.comparison, hearing.blocks.levels.db[:, OVERALL]
    excess = np.where(hearing.working, comparison.excess.max(axis=1), np.inf)
    reference_db = comparison.expected[excess.argmin(), OVERALL]
    loudness = np.where(hearing.working, 10 ** ((overall - reference_db) / 20), np.nan)
    worst = max(deciding, key=lambda stretch: excess[stretch.blocks].max())
    return Details(hearing.blocks.times_s, loudness, comparison, worst, evidence)


def _remarks(hearing: Hearing, details: Details, level: float) -> list[str]:
    remarks = [details.worst.note]
    loudest = float(np.nanmax(details.loudness))
    if loudest >= 1.5 and details.comparison.excess[hearing.working].max() > 0:
        remarks.append(f"up to {loudest:.1f} times the RMS of the sound machine")
    if level < 1 / LOUDEST and not hearing.new_machine:
        remarks.append("far quieter than learned: has it stopped? Check the mounting and the units")
    if hearing.new_machine:
        remarks.append("a machine that the model has not learned, so judged by its fault lines")
    return remarks


def verdict_on(model: Model, references: References, recording: Recording, channel: str) -> Verdict:
    """Judge one recording. ``channel`` is the word by which its channel was chosen."""
    evidence, notes = screened(recording, model.learner.transfers)
    hearing = Hearing(model, references, recording, channel, evidence)
    stretches = tuple(hearing.stretches)
    sensor = next((s.sensor for s in stretches if s.sensor != "ok"), "ok")
    unsound = [s for s in stretches if s.label not in references.baseline]
    verdict = Verdict(
        recording.name,
        UNKNOWN,
        nearest=None,
        confidence=0.0,
        level=None,
        gap_db=None,
        sensor=sensor,
        note="; ".join([f"the sensor is {sensor}", *notes]),
        stretches=stretches,
        from_s=unsound[0].start_s if unsound else None,
        channel=recording.channel or channel or None,
        date=recording.taken,
        machine=recording.rig or recording.specimen,
    )
    if not hearing.working.any():
        return verdict

    label, deciding = _decide(hearing, references.baseline)
    details = _details(hearing, deciding, evidence)
    nearest = Counter(s.nearest for s in deciding).most_common(1)[0][0]
    level = float(np.sqrt(np.mean([s.level**2 for s in deciding])))
    remarks = [_course(stretches), *_remarks(hearing, details, level), *notes]
    if channel and model.channels and channel not in model.channels:
        remarks.append(f"the model learned the channel {', '.join(model.channels)}")
    return replace(
        verdict,
        label=label,
        nearest=nearest if label == UNKNOWN else label,
        confidence=0.0 if label == UNKNOWN else float(np.mean([s.agreement for s in deciding])),
        level=level,
        gap_db=float(np.median([s.gap_db for s in deciding])),
        note="; ".join(filter(None, remarks)),
        alarm=label not in model.sound or sensor != "ok",
        excess_db=float(hearing.comparison.excess[hearing.working].max()),
        lines=evidence.label if evidence else None,
        details=details,
    )
