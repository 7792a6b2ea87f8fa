"""Replay of raw windows, in batches where each label of each task has an equal share."""

from typing import Literal

import numpy as np
from torch import Tensor

from faultcl_lib.data.windows import Windows
from faultcl_lib.learners.base import Learner
from faultcl_lib.learners.kept import ExemplarSettings
from faultcl_lib.learners.losses import cross_entropy
from faultcl_lib.learners.mcil import centroid_distances, keep_exemplars
from faultcl_lib.learners.networks import apply, grow, inputs, load_weights, make_network, weights
from faultcl_lib.learners.training import Batches, Log, train
from faultcl_lib.memory.exemplars import Exemplars, members
from faultcl_lib.storage import Arrays


class Replay(Learner):
    class Settings(ExemplarSettings):
        selection: Literal["herding", "random"] = "random"
        """How the exemplars are chosen."""

    shares_first_task = True

    def setup(self) -> None:
        self.network = make_network(self.settings)
        self.exemplars = Exemplars()

    def batches(self, targets: np.ndarray) -> Batches:
        """Indices into the task's windows followed by the exemplars."""
        new, size = len(targets), self.settings.batch_size
        if not len(self.exemplars):
            return Batches(new, size, self.rng)
        groups = members(targets) + [new + index for index in members(self.exemplars.groups)]

        def in_equal_shares(batch: np.ndarray) -> np.ndarray:
            turns = np.resize(self.rng.permutation(len(groups)), len(batch))
            return np.array([groups[turn][self.rng.integers(len(groups[turn]))] for turn in turns])

        return Batches(new, size, self.rng, in_equal_shares)

    def learn_task(self, windows: Windows) -> Log:
        grow(self.network, self.labels, windows, self.settings)
        batches = self.batches(self.targets(windows))
        targets = np.append(self.targets(windows), self.exemplars.targets)

        def loss(batch: np.ndarray) -> Tensor:
            samples = self.exemplars.batch(windows, batch)
            logits = self.network(inputs(samples, self.settings, self.rng))
            return cross_entropy(logits, targets[batch])

        return train(self.network, batches, loss, self.settings, self.task)

    def remember(self, windows: Windows) -> None:
        keep_exemplars(self, windows)

    def distances(self, windows: Windows) -> np.ndarray:
        """To each label's centroid, shape (n, labels)."""
        s, embed, kept = self.settings, self.network.embeddings, self.exemplars
        ours, known = apply(embed, windows, s), apply(embed, kept.windows, s)
        return centroid_distances(ours, known, kept.targets, len(self.labels), s.normalise_ncc)

    def score(self, windows: Windows) -> np.ndarray:
        if self.settings.classifier == "head":
            return apply(self.network, windows, self.settings)
        return -(self.distances(windows) ** 2)

    def novelty(self, windows: Windows, scores: np.ndarray) -> np.ndarray:
        return self.distances(windows).min(axis=1) if len(self.exemplars) else -scores.max(axis=1)

    def arrays(self) -> Arrays:
        return weights(self.network) | self.exemplars.arrays()

    def restore(self, arrays: Arrays) -> None:
        load_weights(self.network, arrays)
        self.exemplars = Exemplars.restored(arrays)
