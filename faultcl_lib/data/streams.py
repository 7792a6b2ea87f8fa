"""A stream: the tasks that a learner meets, one after another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from faultcl_lib.data.catalogue import load_recordings, load_test_recordings
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.recording_set import refuse_copies
from faultcl_lib.data.scarcity import scarce
from faultcl_lib.data.settings import DataSettings
from faultcl_lib.data.splits import Split, held_out
from faultcl_lib.data.tasks import label_order, plan_tasks, task_numbers
from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError, require


@dataclass(frozen=True)
class Task:
    """What arrives at one time, with the windows that later show whether it is remembered."""

    name: str
    train: Windows
    validation: Windows
    test: Windows


@dataclass(frozen=True)
class Stream:
    """Tasks in order. ``unknown`` holds the windows of labels that are never taught."""

    tasks: list[Task]
    unknown: Task

    def windows(self, part: str, tasks: int | None = None) -> Windows:
        """The ``train``, ``validation`` or ``test`` windows of the first ``tasks`` tasks."""
        return Windows.joined([getattr(task, part) for task in self.tasks[:tasks]])


def _at_rate(recordings: Sequence[Recording], rate_hz: float | None) -> list[Recording]:
    lowest = min(recordings, key=lambda recording: recording.rate_hz)
    if rate_hz and lowest.rate_hz < 0.99 * rate_hz:
        raise FaultclError(
            f"{lowest.name} is sampled at {lowest.rate_hz:g} Hz, too low for {rate_hz:g} Hz. "
            f"Set resample_hz={lowest.rate_hz:g}."
        )
    return [recording.resampled(rate_hz or lowest.rate_hz) for recording in recordings]


def _length(recordings: Sequence[Recording], settings: DataSettings) -> int:
    seconds = settings.window_s
    return round(seconds * recordings[0].rate_hz) if seconds else settings.window


def _split(settings: DataSettings) -> tuple[Split, Windows]:
    """The split of the dataset, and the test windows: its own, or those of ``test_dataset``."""
    recordings = load_recordings(settings)
    for label in settings.unknown:
        require("label", label, dict.fromkeys(recording.label for recording in recordings))
    if settings.test_dataset is None:
        recordings = _at_rate(recordings, settings.resample_hz)
        test = None if settings.split in ("blocked", "random") else held_out(recordings, settings)
        split = Split(recordings, _length(recordings, settings), settings, test)
        return split, split.windows["test"]

    if settings.split != "blocked":
        raise FaultclError(f"Give either test_dataset or the {settings.split} split, not both.")
    others = load_test_recordings(settings, {recording.label for recording in recordings})
    refuse_copies(recordings, others)
    if settings.window_s:  # windows are equally long in seconds, so each side keeps its own rate
        recordings, others = _at_rate(recordings, settings.resample_hz), _at_rate(others, None)
    else:
        rate_hz = settings.resample_hz or min(r.rate_hz for r in recordings + others)
        recordings, others = _at_rate(recordings, rate_hz), _at_rate(others, rate_hz)
    split = Split(recordings, _length(recordings, settings), settings, test=set())
    tested = Split(others, _length(others, settings), settings, test=set(others))
    return split, tested.windows["test"]


def make_stream(settings: DataSettings) -> Stream:
    """Load, resample, split and order a dataset.

    >>> len(make_stream(DataSettings(dataset="simulated", phases=4)).tasks)
    5
    """
    split, test = _split(settings)
    parts = [split.windows["train"], split.windows["validation"], test]
    taught = parts[0][~np.isin(parts[0].labels, settings.unknown)]
    plan = plan_tasks(taught, settings)
    labels = label_order(taught, settings)
    numbers = [task_numbers(part, plan, taught, settings.scenario) for part in parts]

    tasks = []
    for i, arrival in enumerate(plan):
        train, validation, test = (part[of == i] for part, of in zip(parts, numbers, strict=True))
        if not len(test):
            raise FaultclError(f"The split leaves task {arrival.name!r} without test windows.")
        train = scarce(train, i, labels, split, settings)
        tasks.append(Task(arrival.name, train, validation, test))
    unknown = [part[np.isin(part.labels, settings.unknown)] for part in parts]
    return Stream(tasks, Task("unknown", *unknown))
