"""One run on a class stream, by faultcl or by Avalanche, from the same settings."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import pandas as pd
from torch import Tensor, nn

from benchmarks import plain
from benchmarks.timing import processor_seconds
from faultcl_lib.data.streams import make_stream
from faultcl_lib.data.windows import Windows, standardise
from faultcl_lib.experiments.ledger.published import mean_and_spread
from faultcl_lib.experiments.settings import Settings
from faultcl_lib.learners import make_learner
from faultcl_lib.models.network import GrowingHead, Network

SEEDS = (0, 1, 2)


@dataclass(frozen=True)
class Outcome:
    """The seconds of training, and the accuracy on all labels so far after each task."""

    seconds: float
    accuracies: list[float]
    whole_seconds: float = 0  # with the evaluation
    steps: int = 0

    @property
    def accuracy(self) -> float:
        """A result's ``mean_accuracy``."""
        return mean(self.accuracies[1:])


def accuracy_and_spread(outcomes: list[Outcome]) -> str:
    return mean_and_spread(pd.Series([outcome.accuracy for outcome in outcomes]))


class _SwapAxes(nn.Module):
    """The learners keep the channels last, and plain PyTorch the positions."""

    def forward(self, x: Tensor) -> Tensor:
        return x.mT


def _plain_network(name: str) -> Network:
    """The layers of `benchmarks.plain`, in the frame that the learners use."""
    network: Any
    if name == "sincnet":
        network, pool, neck = plain.SincNet(1), nn.AdaptiveAvgPool1d(1), nn.Sequential(nn.Flatten())
        head = GrowingHead(network.head.in_features, scaled=True)
    else:
        network = plain.InceptionResNet(1)
        pool, neck = network.classifier[0], network.classifier[1:-1]
        head = GrowingHead(network.classifier[-1].in_features)
    extractor = nn.Sequential(nn.Unflatten(1, (1, -1)), network.features, _SwapAxes())
    return Network(extractor, nn.Sequential(_SwapAxes(), pool, _SwapAxes()), neck, head).eval()


def ours(settings: Any, plain_layers: bool = False) -> Outcome:
    stream = make_stream(settings)
    learner: Any = make_learner(settings)
    if plain_layers:
        learner.network = _plain_network(settings.network)
    spent, accuracies, began = 0.0, [], time.process_time()
    for task in stream.tasks:
        spent += processor_seconds(partial(learner.learn, task.train))
        windows = stream.windows(settings.evaluate_on, learner.task)
        accuracies.append(float(100 * np.mean(learner.classify(windows) == windows.labels)))
    return Outcome(spent, accuracies, time.process_time() - began, learner.steps)


def _as_arrays(windows: Windows, labels: list[str]) -> tuple[np.ndarray, np.ndarray]:
    return standardise(windows.array()), np.array([labels.index(name) for name in windows.labels])


def _save_stream(settings: Settings, file: Path) -> None:
    """With the weights that our learner's extractor starts from."""
    stream = make_stream(settings)
    labels = list(dict.fromkeys(stream.windows("train").labels))
    x, y = _as_arrays(stream.windows("train"), labels)
    test_x, test_y = _as_arrays(stream.windows(settings.evaluate_on), labels)
    sizes = [len(set(task.train.labels)) for task in stream.tasks]
    learner: Any = make_learner(settings)
    weights = nn.utils.parameters_to_vector(learner.network.extractor.parameters()).detach()
    np.savez(file, x=x, y=y, test_x=test_x, test_y=test_y, labels_in_task=sizes, weights=weights)


@contextmanager
def avalanche() -> Iterator[Any]:
    """A function like `ours`. With ``fast`` it runs the fast form of the network, ``changed``
    applies `benchmarks.avalanche_changes`, and any other keyword is a further setting."""
    words = [os.environ["AVALANCHE_PYTHON"], "-m", "benchmarks.avalanche_side"]
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker,
    ):

        def theirs(
            settings: Settings, fast: bool = False, changed: bool = False, **more: Any
        ) -> Outcome:
            assert worker.stdin and worker.stdout
            file = Path(scratch, "stream.npz")
            _save_stream(settings, file)
            job = settings.model_dump(mode="json") | more
            job |= {"file": str(file), "fast": fast, "changed": changed}
            print(json.dumps(job), file=worker.stdin, flush=True)
            return Outcome(*json.loads(worker.stdout.readline()))

        yield theirs
