"""Taking a learner through a stream, without repeating work that any run has already done."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock

from faultcl_lib.data.streams import Stream
from faultcl_lib.data.windows import Windows
from faultcl_lib.experiments import cache
from faultcl_lib.experiments.settings import EvaluationSettings, Settings
from faultcl_lib.learners import METHODS, Learner, find_method, make_learner
from faultcl_lib.learners.settings import TrainingSettings
from faultcl_lib.storage import Arrays

State = tuple[dict[str, Any], Arrays]  # a learner's, with the seconds that it took


def trained_by(settings: Settings) -> dict[str, Any]:
    """The settings that can change what is learned. The others need no new training."""
    readout = {"profile", *EvaluationSettings.model_fields} - {"seed"}
    if settings.method in METHODS:
        readout |= {"classifier", "normalise_ncc"}
    return settings.model_dump(mode="json", exclude=readout)


def _cached(path: Path, compute: Callable[[], State]) -> State:
    """An entry, made if it is missing. Another process that wants it waits for this one."""
    with FileLock(path.with_suffix(".lock")):
        if found := cache.read(path):
            return found
        code = cache.code_digest()
        made = compute()
        if cache.code_digest() == code:
            cache.write(path, *made)
        return made


def _plain_first_task(learner: Learner, windows: Windows) -> State:
    """The state of `finetune` after this first task, with the learner's network and schedule."""
    names = TrainingSettings.model_fields.keys() - {"later_epochs", "budget_bytes"}
    values = {name: getattr(learner.settings, name) for name in names}
    if values["first_learning_rate"]:
        values["learning_rate"] = values["first_learning_rate"]

    def compute() -> State:
        plain = find_method("finetune")(TrainingSettings(**values))
        began = time.perf_counter()
        meta, arrays = plain.learn(windows).state()
        return meta | {"seconds": time.perf_counter() - began}, arrays

    data = [each.tolist() for each in (windows.column("checksum"), windows.start, windows.labels)]
    code = [cache.code_digest(), cache.versions(), cache.supplied_sources(values)]
    return _cached(cache.entry("learners", values, data, windows.length, code), compute)


def _learn(learner: Learner, stream: Stream, share: bool) -> float:
    """Teach the learner its next task, and return the seconds that this took."""
    windows = stream.tasks[learner.task].train
    if not learner.continual:
        windows = stream.windows("train", learner.task + 1)
    if share and learner.task == 0 and vars(type(learner)).get("shares_first_task"):
        learner.check(windows)
        meta, arrays = _plain_first_task(learner, windows)
        began = time.perf_counter() - meta["seconds"]
        learner.adopt(windows, meta, arrays)
    else:
        began = time.perf_counter()
        learner.learn(windows)
    return time.perf_counter() - began


def _worth_keeping(learner: Learner, settings: Settings) -> bool:
    """Closed-form learners learn as fast as they would load. And a subclass may hold more than
    the `arrays` that it has inherited."""
    has_all = settings.method in METHODS or {"arrays", "restore"} <= vars(type(learner)).keys()
    return has_all and isinstance(learner.settings, TrainingSettings)


def train(
    settings: Settings, stream: Stream, origin: str | None = None
) -> Iterator[tuple[Learner, float]]:
    """After each task, yield the learner and the seconds that its training has taken so far.

    The learner is one object, which goes on learning. With the stream's `cache.origin`, its state
    after each task is cached, so a killed run resumes; the seconds are those of the training,
    whenever it took place.
    """
    learner, seconds = make_learner(settings), 0.0

    def next_state() -> State:
        spent = seconds + _learn(learner, stream, share=True)
        meta, arrays = learner.state()
        return meta | {"seconds": spent}, arrays

    for task in range(len(stream.tasks)):
        if origin and _worth_keeping(learner, settings):
            path = cache.entry("learners", origin, trained_by(settings), task)
            meta, arrays = _cached(path, next_state)
            if learner.task == task:  # it came from the cache
                learner.load_state(meta, arrays)
            seconds = meta["seconds"]
        else:
            seconds += _learn(learner, stream, share=False)
        yield learner, seconds
