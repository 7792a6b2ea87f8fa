"""Taking a learner through a stream, without repeating work that any run has already done."""

import time
from collections.abc import Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, cast

from filelock import FileLock

from faultcl_lib.data.streams import Stream
from faultcl_lib.experiments import cache
from faultcl_lib.experiments.settings import READOUT, Settings
from faultcl_lib.learners import Learner, LearnerSettings, make_learner
from faultcl_lib.learners._settings import TrainingSettings
from faultcl_lib.storage import Arrays, save_archive

if TYPE_CHECKING:
    from faultcl_lib.learners._neural import NeuralLearner

# None of these can change the weights after the first task.
_LATER = ("phases", *(LearnerSettings.model_fields.keys() - TrainingSettings.model_fields.keys()))


def _first_weights(settings: Settings, stream: Stream) -> tuple[dict[str, Any], Arrays]:
    """The state of plain training on the first task, which every method with a network shares."""
    unused = ("learning_rate",) if settings.first_learning_rate else ()
    path = cache.entry(settings, "first task", without=(*READOUT, *_LATER, *unused))
    with FileLock(path.with_suffix(".lock")):
        if (found := cache.read(path)) is None:
            plain = make_learner(settings.model_copy(update={"method": "finetune"}))
            began = time.perf_counter()
            meta, arrays = plain.learn(stream.tasks[0].train).state()
            found = meta | {"seconds": time.perf_counter() - began}, arrays
            save_archive(path, *found)
    return found


def train(
    settings: Settings, stream: Stream, use_cache: bool = True
) -> Iterator[tuple[Learner, float]]:
    """After each task, yield the learner and the seconds that its training has taken so far.

    The learner is one object, which goes on learning. Its state after each task is cached, so a
    killed run resumes; the seconds are those of the training, whenever it took place.
    """
    learner, seconds = make_learner(settings), 0.0
    use_cache = use_cache and learner.has_network  # the others learn as fast as they would load
    for i, task in enumerate(stream.tasks):
        path = cache.entry(settings, "after task", i, without=READOUT) if use_cache else None
        with FileLock(path.with_suffix(".lock")) if path else nullcontext():
            if path and (found := cache.read(path)):
                learner.load_state(*found)
                seconds = found[0]["seconds"]
            else:
                shared = _first_weights(settings, stream) if use_cache and i == 0 else None
                began = time.perf_counter()
                if shared:
                    cast("NeuralLearner", learner).adopt(task.train, *shared)
                    seconds = shared[0]["seconds"]
                else:
                    learner.learn(
                        task.train if learner.continual else stream.windows("train", i + 1)
                    )
                seconds += time.perf_counter() - began
                if path:
                    meta, arrays = learner.state()
                    save_archive(path, meta | {"seconds": seconds}, arrays)
        yield learner, seconds
