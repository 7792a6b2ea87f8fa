"""What may stand for a dataset: a name, a path, several of those, or a list of recordings."""

import os
from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

from faultcl_lib.data.recording import Recording
from faultcl_lib.errors import FaultclError
from faultcl_lib.storage import digest


def _facts(recording: Recording) -> list[str]:
    """All that is known about a recording, with a checksum in place of its samples."""
    names = [field.name for field in fields(Recording) if field.name != "signal"]
    return [recording.checksum, *(repr(getattr(recording, name)) for name in names)]


class RecordingSet:
    """Checked copies of a user's recordings, which later changes to the arrays do not reach.

    As in a folder, copies of one recording count once: they would leak across a split.
    """

    def __init__(self, recordings: Iterable[Recording]) -> None:
        distinct: dict[str, Recording] = {}
        for given in recordings:
            recording = given.checked()
            if recording.label in ("", "unknown"):
                raise FaultclError(f"{recording.name} needs a label, other than 'unknown'.")
            recording = replace(recording, tags={"location": recording.label} | recording.tags)
            twin = distinct.setdefault(recording.checksum, recording)
            if twin.label != recording.label:
                raise FaultclError(
                    f"{recording.name} has the samples of {twin.name}, under another label."
                )
        self.recordings = list(distinct.values())
        self.fingerprint = digest([_facts(recording) for recording in self.recordings])

    def __repr__(self) -> str:
        return f"{len(self.recordings)} recordings ({self.fingerprint[:8]})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RecordingSet) and other.fingerprint == self.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)


def refuse_copies(dataset: Iterable[Recording], other: Iterable[Recording]) -> None:
    """Refuse a recording that two datasets share: it could be both trained on and tested."""
    names = {recording.checksum: recording.name for recording in dataset}
    for recording in other:
        if recording.checksum in names:
            raise FaultclError(
                f"{recording.name} has the samples of {names[recording.checksum]} in the other "
                "dataset, so the test would not be held out. Keep it in only one of them."
            )


def as_dataset(value: Any) -> str | RecordingSet:
    """A dataset in the form in which settings hold it.

    >>> as_dataset(["cwru", "hit_sm"])
    'cwru,hit_sm'
    """
    if isinstance(value, RecordingSet):
        return value
    if isinstance(value, str | os.PathLike | int):  # a sweep file may name the folder 2024
        return str(value)
    items = list(value) if isinstance(value, list | tuple) else []
    if items and all(isinstance(item, Recording) for item in items):
        return RecordingSet(items)
    if items and all(isinstance(item, str | os.PathLike) for item in items):
        return ",".join(map(str, items))
    raise FaultclError(
        "A dataset is a name, a path, a list of those, or a list of "
        "Recording(name, signal, rate_hz, label) that is not empty."
    )
