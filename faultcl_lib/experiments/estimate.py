"""How long runs will take, from a brief trial on this machine."""

import time
from collections.abc import Iterable

import numpy as np

from faultcl_lib.data.streams import make_stream
from faultcl_lib.experiments.settings import Settings
from faultcl_lib.experiments.training import trained_by
from faultcl_lib.learners import find_method, make_learner
from faultcl_lib.learners.settings import TrainingSettings
from faultcl_lib.storage import digest

_SPEED = ("dataset", "scenario", "method", "network", "blocks", "window", "threads", "precision")
_TRIAL_WINDOWS = 32
_TRIAL_EPOCHS = 6


def _trial(settings: Settings) -> float:
    """Seconds for one pass over the stream, for each unit of ``windows_per_class``."""
    stream, method = make_stream(settings), find_method(settings.method)
    sizes = [len(task.train) for task in stream.tasks]
    windows = sum(sizes) if method.continual else np.cumsum(sizes).sum()
    sample = stream.tasks[0].train[:_TRIAL_WINDOWS]
    if issubclass(method.Settings, TrainingSettings):  # time plain steps, once they are warm
        plain = settings.model_copy(update={"method": "finetune"})
        learner = make_learner(plain, epochs=1, later_epochs=_TRIAL_EPOCHS).learn(sample)
        seen = _TRIAL_EPOCHS * len(sample)
    else:
        learner, seen = make_learner(settings), len(sample)
    began = time.perf_counter()
    learner.learn(sample)
    return float((time.perf_counter() - began) / seen * windows / settings.windows_per_class)


def estimate_seconds(runs: Iterable[Settings]) -> float:
    """The training time of these runs one after another, if they share no first task."""
    trials: dict[str, float] = {}
    total = 0.0
    for settings in {digest(trained_by(run)): run for run in runs}.values():
        kind = settings.model_dump_json(include=set(_SPEED))
        if kind not in trials:
            try:
                trials[kind] = _trial(settings)
            except Exception:  # the run itself will report this
                trials[kind] = 0
        total += trials[kind] * settings.windows_per_class * getattr(settings, "epochs", 1)
    return total
