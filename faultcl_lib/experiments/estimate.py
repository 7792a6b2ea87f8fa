"""How long runs will take, from a brief trial on this machine."""

import time
from collections.abc import Iterable

import numpy as np

from faultcl_lib.data.streams import make_stream
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.settings import READOUT, Settings
from faultcl_lib.learners import make_learner

_SPEED = {"dataset", "scenario", "method", "network", "blocks", "window", "threads", "device"}


def _trial(settings: Settings) -> tuple[float, bool]:
    """Seconds for one pass over the stream per unit of ``windows_per_class``, and whether the
    learner makes a pass for each epoch."""
    stream = make_stream(settings)
    sizes = [len(task.train) for task in stream.tasks]
    learner = make_learner(settings.model_copy(update={"epochs": 1}))
    windows = sum(sizes if learner.continual else np.cumsum(sizes))
    sample = stream.tasks[0].train[:32]
    if learner.has_network:  # time the training steps alone, once they are warm
        plain = {"epochs": 1, "method": "finetune"}
        learner = make_learner(settings.model_copy(update=plain)).learn(sample)
    began = time.perf_counter()
    learner.learn(sample)
    seconds = (time.perf_counter() - began) / len(sample) * windows / settings.windows_per_class
    return float(seconds), learner.has_network


def estimate_seconds(runs: Iterable[Settings]) -> float:
    """The training time of these runs one after another, if they share no first task."""
    trials: dict[str, tuple[float, bool]] = {}
    total = 0.0
    for settings in {run.model_dump_json(exclude=set(READOUT)): run for run in runs}.values():
        kind = settings.model_dump_json(include=_SPEED)
        try:
            if kind not in trials:
                trials[kind] = _trial(settings)
        except FaultclError:
            continue  # the run itself will report this
        seconds, has_epochs = trials[kind]
        total += seconds * settings.windows_per_class * (settings.epochs if has_epochs else 1)
    return total
