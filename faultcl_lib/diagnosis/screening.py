"""Screening recordings for a bearing fault, with no model and no training."""

import os
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from faultcl_lib.data.files.listing import Data, Problems
from faultcl_lib.data.recording import Recording
from faultcl_lib.diagnosis.diagnosing import BadRecordings
from faultcl_lib.diagnosis.page import report_file
from faultcl_lib.diagnosis.reading import Channels, entries_of, read_each
from faultcl_lib.diagnosis.screen_bearing import Numbers, stated_orders
from faultcl_lib.diagnosis.sensor import sensor_fault
from faultcl_lib.errors import FaultclError
from faultcl_lib.features.bearing import check_orders
from faultcl_lib.features.screening import FAULTS, NONE, UNKNOWN, Evidence, find_fault


@dataclass(frozen=True)
class Finding:
    """What `screen` says of a recording."""

    file: str
    label: str
    """``outer``, ``inner``, ``ball``, ``none`` (no fault line; not "healthy") or ``unknown``."""
    note: str
    """Why, and how the file was read."""
    evidence: Evidence = field(repr=False, compare=False)
    """The refined ``rpm``, each fault's ``strengths``, and the envelope spectrum that decided."""
    channel: str | None = None
    date: datetime | None = None
    machine: str = ""
    """The machine or the specimen, if a manifest names one."""

    @property
    def alarm(self) -> bool:
        """False only if the recording was examined and shows no fault lines."""
        return self.label != NONE

    def row(self) -> dict[str, Any]:
        """The fields that the table, JSON and CSV show."""
        strengths = {fault: round(value, 1) for fault, value in self.evidence.strengths.items()}
        return {
            "file": self.file,
            "label": self.label,
            "rpm": round(self.evidence.rpm, 1),
            **{fault: strengths.get(fault) for fault in FAULTS},
            "alarm": self.alarm,
            "channel": self.channel,
            "date": self.date and self.date.isoformat(" "),
            "note": self.note,
        }


def _completed(recording: Recording, rpm: float | None, orders: dict[str, float]) -> Recording:
    """The recording with what it does not state itself filled in."""
    notes = list(recording.notes)
    if rpm and recording.rpm and rpm != recording.rpm:
        notes.append(f"its own speed of {recording.rpm:g} rpm is used, not --rpm")
    if any(recording.orders.get(name, order) != order for name, order in orders.items()):
        notes.append("its own orders are used, not those of --orders or --geometry")
        if {"bpfo", "bpfi"} <= set(recording.orders):
            orders = {}  # of another bearing, so they fill in nothing
    rpm, orders = recording.rpm or rpm, orders | recording.orders
    if not rpm:
        raise FaultclError("it states no speed; give --rpm, or rpm in a manifest")
    if not {"bpfo", "bpfi"} <= set(orders):
        raise FaultclError(
            "it states no fault orders; give --orders or --geometry, or bpfo and bpfi in a manifest"
        )
    return replace(recording, rpm=rpm, orders=orders, notes=tuple(notes))


def _finding(recording: Recording) -> Finding:
    evidence = find_fault(recording)
    label, notes = evidence.label, [evidence.note]
    if fault := sensor_fault(recording.signal):
        notes.insert(0, f"the sensor is {fault}")
        if label == NONE:  # a bad sensor may hide lines, but does not make them
            label = UNKNOWN
    note = "; ".join([*notes, *recording.notes])
    channel, machine = recording.channel or None, recording.rig or recording.specimen
    return Finding(recording.name, label, note, evidence, channel, recording.taken, machine)


def screen(
    data: Data,
    *,
    rpm: float | None = None,
    orders: Numbers | None = None,
    geometry: Numbers | None = None,
    rate_hz: float | None = None,
    channel: Channels = None,
    report: str | os.PathLike[str] | None = None,
) -> list[Finding]:
    """Name the fault in each recording of ``data``: files, folders, manifests or recordings.

    ``rpm`` may be 3% off. ``orders`` are bpfo, bpfi and optionally bsf; ``geometry`` is the number
    of balls, their diameter, the pitch diameter and optionally the contact angle. Each is a
    sequence, a dictionary or text, and fills in what a recording does not state. With ``report``,
    also write an HTML page there. If any recording is bad, the others are still screened and
    reported; then `BadRecordings` is raised, which holds their findings as ``verdicts``.

    >>> from faultcl_lib.data.simulator import simulate
    >>> recording = Recording("pump", simulate("outer", rpm=1800, seconds=3).signal, 12000)
    >>> screen([recording], rpm=1760, geometry=(9, 7.94, 39.04))[0].label
    'outer'
    """
    if rpm is not None and not 0 < rpm < 1e7:
        raise FaultclError(f"A speed of {rpm:g} rpm cannot be right.")
    if stated := stated_orders(orders, geometry):
        check_orders(stated, rpm)
    page = None if report is None else report_file(Path(report), "Screening")
    problems, findings = Problems(), []
    for _, recording in read_each(entries_of(data, problems), problems, rate_hz, channel):
        try:
            findings.append(_finding(_completed(recording, rpm, stated)))
        except FaultclError as error:
            problems.add(recording.name, error)
    if page and findings:
        from faultcl_lib.diagnosis.screen_report import report_html  # matplotlib is slow to import

        page.write(report_html(findings, problems.lines))
    if problems.lines:
        outcome = f"{len(findings)} were screened." if findings else "Nothing was screened."
        raise BadRecordings("\n".join([f"{outcome} Bad input:", *problems.lines]), findings)
    if not findings:
        raise FaultclError("No recordings were given.")
    return findings
