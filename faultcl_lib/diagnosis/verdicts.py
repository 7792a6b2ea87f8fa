"""A verdict for each recording."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from faultcl_lib.data.files.listing import Problems, list_entries
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.windows import Windows
from faultcl_lib.diagnosis.model import Model
from faultcl_lib.diagnosis.sensor import sensor_fault
from faultcl_lib.errors import FaultclError
from faultcl_lib.features.fingerprint import fingerprint
from faultcl_lib.learners import UNKNOWN

TOLERANCE_DB = 2.0  # between a fingerprint and the nearest learned one of its label
LOUDEST = 5.0  # times the learned level
STRETCH_SECONDS = 5.0


@dataclass(frozen=True)
class Stretch:
    """The verdict on a few seconds of a recording."""

    start_s: float
    end_s: float
    label: str
    nearest: str
    agreement: float
    level: float
    gap_db: float
    note: str
    reference: int  # the learned recording that it was compared with
    spectrum: np.ndarray


@dataclass(frozen=True)
class Verdict:
    """What `diagnose` says of a recording."""

    file: str
    label: str
    """A learned label, or ``unknown``."""
    nearest: str | None
    """The closest learned label; None if the sensor is at fault."""
    confidence: float
    """The share of windows that support ``label``; 0 for ``unknown``. It is no probability."""
    level: float | None
    """RMS vibration as a multiple of the closest learned recording's."""
    gap_db: float | None
    """The distance from that recording's fingerprint."""
    sensor: str
    """``ok``, ``dead``, ``constant`` or ``clipped``."""
    note: str
    stretches: tuple[Stretch, ...] = ()

    def row(self) -> dict[str, Any]:
        """The fields that the table, JSON and CSV show."""
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        del fields["stretches"]
        return {k: float(f"{v:.3g}") if isinstance(v, float) else v for k, v in fields.items()}


def _judge(model: Model, windows: Windows) -> Stretch:
    """The learner names a label, and the fingerprint and the level must both bear it out."""
    prediction, samples = model.learner.predict(windows), windows.array()
    nearest, votes = Counter(prediction.nearest.tolist()).most_common(1)[0]
    spectrum, segments = fingerprint(samples)
    reference, gap_db = model.closest(nearest, spectrum, segments)
    level = float(samples.std() / model.learned[reference].rms)
    note = ""
    if model.learner.transfers:  # on another machine, the ring and the level say nothing
        note = "unlike anything learned" if prediction.flagged.mean() > 0.5 else ""
    elif gap_db > TOLERANCE_DB:
        note = f"its spectrum is {gap_db:.1f} dB from the learned {nearest}"
    elif level > LOUDEST:
        note = f"sounds like {nearest}, but at {level:.1f} times the learned level"
    if not note and votes <= len(windows) / 2:
        note = "its windows disagree"
    start, end = ((windows.start[[0, -1]] + [0, windows.length]) / model.rate_hz).tolist()
    label, agreement = UNKNOWN if note else nearest, votes / len(windows)
    return Stretch(start, end, label, nearest, agreement, level, gap_db, note, reference, spectrum)


def _verdict(model: Model, recording: Recording) -> Verdict:
    prepared = model.prepare(recording)
    if fault := sensor_fault(recording.signal):
        return Verdict(
            recording.name, UNKNOWN, None, 0.0, None, None, fault, f"the sensor is {fault}"
        )
    windows = model.tiles(prepared)
    count = min(len(windows), max(1, int(prepared.seconds / STRETCH_SECONDS)))
    stretches = [_judge(model, windows[i]) for i in np.array_split(np.arange(len(windows)), count)]
    label, share = Counter(s.label for s in stretches).most_common(1)[0]
    loudest = max(stretches, key=lambda stretch: stretch.level)
    if share <= count / 2 or (loudest.level > LOUDEST and loudest.label == UNKNOWN):
        label = UNKNOWN  # no majority, or a loud spell that a majority must not hide
    nearest = (
        Counter(s.nearest for s in stretches).most_common(1)[0][0] if label == UNKNOWN else label
    )
    notes = [next((s.note for s in (loudest, *stretches) if s.note), "")] * (label == UNKNOWN)
    if share < count:
        shares = Counter(s.label for s in stretches).most_common()
        notes.append(", ".join(f"{name} {n / count:.0%}" for name, n in shares) + " of the time")
    level = float(np.sqrt(np.mean([s.level**2 for s in stretches])))
    if level < 1 / LOUDEST:
        notes.append("far quieter than learned: check the mounting and the units")
    support = sum(s.agreement for s in stretches if s.label == label != UNKNOWN) / count
    gap_db = float(np.median([s.gap_db for s in stretches]))
    note = "; ".join(filter(None, notes))
    return Verdict(
        recording.name, label, nearest, support, level, gap_db, "ok", note, tuple(stretches)
    )


def diagnose(
    model: str | os.PathLike[str],
    data: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    rate_hz: float | None = None,
    channel: str | None = None,
    report: str | os.PathLike[str] | None = None,
) -> list[Verdict]:
    """A verdict for each recording in ``data``: files, folders or manifests.

    With ``report``, also write a self-contained HTML page there. If any recording is bad, the
    error lists every one.
    """
    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise FaultclError(f"The report is a web page: end its name in .html, not {report}.")
    stored, problems, verdicts = Model.load(Path(model)), Problems(), []
    for path in [data] if isinstance(data, str | os.PathLike) else data:
        try:
            entries = list_entries(path)
        except FaultclError as error:
            entries = []
            problems.add(path, error)
        for entry in entries:
            try:
                verdicts.append(_verdict(stored, entry.read(rate_hz, channel)))
            except (FaultclError, OSError) as error:
                problems.add(entry.path, error)
    problems.report("Nothing was diagnosed.")
    if report is not None:
        from faultcl_lib.diagnosis.report import write_report

        write_report(Path(report), stored, verdicts)
    return verdicts
