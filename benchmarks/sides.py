"""One run on a class stream, by faultcl or by Avalanche, from the same settings."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.timing import processor_seconds
from faultcl_lib.data.streams import make_stream
from faultcl_lib.data.windows import Windows, standardise
from faultcl_lib.experiments.settings import Settings
from faultcl_lib.learners import make_learner


@dataclass(frozen=True)
class Outcome:
    """The seconds of training, and the accuracy on all labels so far after each task."""

    seconds: float
    accuracies: list[float]

    @property
    def accuracy(self) -> float:
        """A result's ``mean_accuracy``."""
        return mean(self.accuracies[1:])


def as_arrays(windows: Windows, labels: list[str]) -> tuple[np.ndarray, np.ndarray]:
    return standardise(windows.array()), np.array([labels.index(name) for name in windows.labels])


def ours(settings: Settings) -> Outcome:
    stream, learner = make_stream(settings), make_learner(settings)
    spent, accuracies = 0.0, []
    for task in stream.tasks:
        spent += processor_seconds(partial(learner.learn, task.train))
        windows = stream.windows(settings.evaluate_on, learner.task)
        accuracies.append(float(100 * np.mean(learner.classify(windows) == windows.labels)))
    return Outcome(spent, accuracies)


def _save_stream(settings: Settings, file: Path) -> None:
    stream = make_stream(settings)
    labels = list(dict.fromkeys(stream.windows("train").labels))
    x, y = as_arrays(stream.windows("train"), labels)
    test_x, test_y = as_arrays(stream.windows(settings.evaluate_on), labels)
    sizes = [len(set(task.train.labels)) for task in stream.tasks]
    np.savez(file, x=x, y=y, test_x=test_x, test_y=test_y, labels_in_task=sizes)


@contextmanager
def avalanche() -> Iterator[Any]:
    """A function like `ours`. Its keywords go to `benchmarks.avalanche_side` with the settings."""
    words = [os.environ["AVALANCHE_PYTHON"], "-Wignore", "-m", "benchmarks.avalanche_side"]
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker,
    ):

        def theirs(settings: Settings, **changes: Any) -> Outcome:
            assert worker.stdin and worker.stdout
            file = Path(scratch, "stream.npz")
            _save_stream(settings, file)
            job = settings.model_dump(mode="json") | {"file": str(file), "fast": False} | changes
            print(json.dumps(job), file=worker.stdin, flush=True)
            return Outcome(*json.loads(worker.stdout.readline()))

        yield theirs
