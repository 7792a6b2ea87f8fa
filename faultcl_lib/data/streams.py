"""A stream: the tasks that a learner meets, one after another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from faultcl_lib.data.catalogue import load_recordings, load_test_recordings
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.settings import DataSettings
from faultcl_lib.data.splits import PARTS, draw_windows, held_out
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


def _draw(recordings: list[Recording], settings: DataSettings) -> dict[str, Windows]:
    by_group = settings.split not in ("blocked", "random")
    if settings.holdout and not by_group:
        raise FaultclError(f"holdout has no meaning with the {settings.split} split.")
    if settings.test_dataset is None:
        recordings = _at_rate(recordings, settings.resample_hz)
        test = held_out(recordings, settings) if by_group else None
        return draw_windows(recordings, _length(recordings, settings), settings, test)
    if settings.split != "blocked":
        raise FaultclError(f"Give either test_dataset or the {settings.split} split, not both.")
    others = load_test_recordings(settings, {recording.label for recording in recordings})
    rate_hz = settings.resample_hz
    if not settings.window_s:
        rate_hz = rate_hz or min(recording.rate_hz for recording in recordings + others)
    recordings = _at_rate(recordings, rate_hz)
    others = _at_rate(others, None if settings.window_s else rate_hz)
    parts = draw_windows(recordings, _length(recordings, settings), settings, set())
    test_part = draw_windows(others, _length(others, settings), settings, set(others))["test"]
    return parts | {"test": test_part}


def _label_groups(labels: list[str], settings: DataSettings, tasks: int | None) -> list[list[str]]:
    """Labels in the seed's order: ``initial_classes`` first, the rest spread over the tasks."""
    if len(labels) < 2:
        raise FaultclError(f"A {settings.scenario} stream needs two labels; found {labels}.")
    order = np.random.default_rng([settings.seed, 3]).permutation(sorted(labels))
    first = min(settings.initial_classes, len(labels) - 1)
    rest = order[first:]
    phases = settings.phases or min(len(rest), tasks or len(rest))
    if phases > len(rest):
        raise FaultclError(f"phases={phases}, but only {len(rest)} labels follow the first task.")
    return [order[:first].tolist(), *(group.tolist() for group in np.array_split(rest, phases))]


def make_stream(settings: DataSettings) -> Stream:
    """Load, resample, split and order a dataset.

    >>> len(make_stream(DataSettings(dataset="simulated", phases=4)).tasks)
    5
    """
    recordings = load_recordings(settings)
    for label in settings.unknown:
        require("label", label, dict.fromkeys(recording.label for recording in recordings))
    parts = _draw(recordings, settings)
    taught = parts["train"][~np.isin(parts["train"].labels, settings.unknown)]
    labels = list(dict.fromkeys(taught.labels.tolist()))
    conditions = list(dict.fromkeys(taught.column("condition").tolist()))
    if settings.scenario == "class":
        conditions = []
    elif len(conditions) < 2:
        raise FaultclError(
            f"A {settings.scenario} stream needs two conditions to train on, and "
            f"{settings.dataset} has {len(conditions)} here. Use the class scenario."
        )
    groups = []
    if settings.scenario != "condition":
        groups = _label_groups(labels, settings, len(conditions[1:]) or None)
    label_task = {label: i for i, group in enumerate(groups) for label in group}
    condition_task = {condition: i for i, condition in enumerate(conditions)}
    count = max(len(groups), len(conditions))

    def arrival(windows: Windows) -> np.ndarray:
        """Each window's task: the first that has both its label and its condition."""
        # A condition that is never taught is tested in every task, in equal shares.
        pairs = zip(windows.labels.tolist(), windows.column("condition").tolist(), strict=True)
        return np.array(
            [
                -1
                if label in settings.unknown
                else max(
                    label_task.get(label, 0), condition_task.get(c, i % (len(conditions) or 1))
                )
                for i, (label, c) in enumerate(pairs)
            ]
        )

    arrivals = {part: arrival(parts[part]) for part in PARTS}

    def task(i: int, name: str) -> Task:
        return Task(name, *(parts[part][arrivals[part] == i] for part in PARTS))

    tasks = [
        task(i, ", ".join([*conditions[i : i + 1], *(groups[i] if i < len(groups) else [])]))
        for i in range(count)
    ]
    for each in tasks:
        if not len(each.test):
            raise FaultclError(f"The split leaves task {each.name!r} without test windows.")
    return Stream(tasks, task(-1, "unknown"))
