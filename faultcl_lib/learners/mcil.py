"""MCIL: fine-tune on the new faults and a few exemplars of the old; answer by nearest centroid.

Differences from the paper: ``balanced`` is ours, and a label that returns under a new condition
gains further exemplars.
"""

from typing import Any

import numpy as np
from torch import Tensor

from faultcl_lib.data.windows import Windows
from faultcl_lib.learners.base import Learner
from faultcl_lib.learners.kept import ExemplarSettings
from faultcl_lib.learners.losses import cross_entropy
from faultcl_lib.learners.networks import apply, grow, inputs, load_weights, make_network, weights
from faultcl_lib.learners.settings import Run
from faultcl_lib.learners.training import Batches, Log, train
from faultcl_lib.memory.exemplars import Exemplars, members, room
from faultcl_lib.storage import Arrays


def unit_length(features: np.ndarray) -> np.ndarray:
    """Scale each row of (n, d) to length 1."""
    return features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-12)


def herd(features: np.ndarray, count: int) -> np.ndarray:
    """Herding (Welling 2009): ``count`` rows of (n, d) whose mean stays near the mean of all.

    >>> herd(np.array([[1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]), 1).tolist()
    [1]
    """
    features = unit_length(features)
    target = features.mean(axis=0)
    chosen: list[int] = []
    for k in range(1, min(count, len(features)) + 1):
        means = (features + features[chosen].sum(axis=0)) / k  # with each row as the next one
        distance = np.linalg.norm(means - target, axis=1)
        distance[chosen] = np.inf
        chosen.append(int(distance.argmin()))
    return np.array(chosen, dtype=int)


def centroid_distances(
    embeddings: np.ndarray, known: np.ndarray, targets: np.ndarray, labels: int, normalise: bool
) -> np.ndarray:
    """(n, labels): from each embedding to the mean of each label's ``known`` embeddings."""
    if normalise:
        embeddings, known = unit_length(embeddings), unit_length(known)
    distances = np.full((len(embeddings), labels), np.inf)
    for target in np.unique(targets):
        centroid = known[targets == target].mean(axis=0)
        distances[:, target] = np.linalg.norm(embeddings - centroid, axis=1)
    return distances


def keep_exemplars(learner: Any, windows: Windows) -> None:
    """Add a few windows of each label of a task to ``learner.exemplars``, within the budget."""
    s, targets = learner.settings, learner.targets(windows)
    size, most = Exemplars.item_bytes(windows.length), len(learner.exemplars) + len(windows)
    capacity = room(s.budget_bytes, size, most, len(learner.labels))
    count = min(s.exemplars, capacity)
    chosen: list[int] = []
    for index in members(targets):
        if s.selection == "herding":
            embeddings = apply(learner.network.embeddings, windows[index], s)
            chosen.extend(index[herd(embeddings, count)])
        else:
            chosen.extend(index[learner.rng.permutation(len(index))[:count]])
    kept = np.array(chosen, int)
    learner.exemplars.add(windows[kept].array(), targets[kept], capacity)


class MCIL(Learner):
    class Settings(ExemplarSettings):
        balanced: bool = False
        """Add one exemplar of every old class to each batch. Not in the paper."""

        @classmethod
        def defaults(cls, run: Run) -> dict[str, Any]:
            values = super().defaults({"network": "sincnet", **run})
            values |= {"classifier": "ncc", "balanced": run["profile"] != "paper"}
            if run["profile"] == "quick":  # the best of those tried, on CWRU's validation windows
                values["normalise_ncc"] = True
                if values["network"] == "sincnet":
                    values["learning_rate"] = 1e-3
            return values

    shares_first_task = True

    def setup(self) -> None:
        self.network = make_network(self.settings)
        self.exemplars = Exemplars()

    def batches(self, targets: np.ndarray) -> Batches:
        """Indices into the task's windows followed by the exemplars."""
        new, size = len(targets), self.settings.batch_size
        if not self.settings.balanced:  # the paper shuffles them in, so most batches hold none
            return Batches(new + len(self.exemplars), size, self.rng)
        old_classes = [new + index for index in members(self.exemplars.groups)]

        def with_one_of_each(batch: np.ndarray) -> np.ndarray:
            ones = [old[self.rng.integers(len(old))] for old in old_classes]
            return np.append(batch, np.array(ones, int))

        return Batches(new, size, self.rng, with_one_of_each)

    def learn_task(self, windows: Windows) -> Log:
        grow(self.network, self.labels, windows, self.settings)
        new_targets = self.targets(windows)
        targets = np.concatenate([new_targets, self.exemplars.targets])

        def loss(batch: np.ndarray) -> Tensor:
            x = inputs(self.exemplars.batch(windows, batch), self.settings, self.rng)
            return cross_entropy(self.network(x), targets[batch])

        return train(self.network, self.batches(new_targets), loss, self.settings, self.task)

    def remember(self, windows: Windows) -> None:
        keep_exemplars(self, windows)

    def embeddings(self, windows: Windows | np.ndarray) -> np.ndarray:
        """What the head sees, shape (n, d)."""
        return apply(self.network.embeddings, windows, self.settings)

    def distances(self, windows: Windows) -> np.ndarray:
        """To each label's centroid. The exemplars are raw, so the centroids never go stale."""
        known, targets = self.embeddings(self.exemplars.windows), self.exemplars.targets
        labels, normalise = len(self.labels), self.settings.normalise_ncc
        return centroid_distances(self.embeddings(windows), known, targets, labels, normalise)

    def score(self, windows: Windows) -> np.ndarray:
        if self.settings.classifier == "ncc":
            return -(self.distances(windows) ** 2)
        return apply(self.network, windows, self.settings)

    def novelty(self, windows: Windows, scores: np.ndarray) -> np.ndarray:
        if self.settings.classifier == "ncc":
            return np.sqrt(-scores.max(axis=1))
        return self.distances(windows).min(axis=1) if len(self.exemplars) else -scores.max(axis=1)

    def arrays(self) -> Arrays:
        return weights(self.network) | self.exemplars.arrays()

    def restore(self, arrays: Arrays) -> None:
        load_weights(self.network, arrays)
        self.exemplars = Exemplars.restored(arrays)
