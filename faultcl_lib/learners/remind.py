"""REMIND (Hayes et al. 2020): as R-REMIND, but the extractor is frozen after the first task.

Stored features then never go out of date, and each window passes the extractor only once.
Unlike the original, it trains on the new task's features as they are, not quantised.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from faultcl_lib.data.windows import Windows
from faultcl_lib.learners.base import Learner
from faultcl_lib.learners.kept import CodeSettings
from faultcl_lib.learners.losses import cross_entropy
from faultcl_lib.learners.networks import (
    apply,
    check_network,
    grow,
    inputs,
    load_weights,
    make_network,
    weights,
)
from faultcl_lib.learners.rremind import buffer_distances, feature_maps, loss_with_replay, store
from faultcl_lib.learners.settings import Run
from faultcl_lib.learners.training import Batches, Log, train
from faultcl_lib.memory.buffer import Buffer
from faultcl_lib.memory.codes import CodedBuffer
from faultcl_lib.storage import Arrays


class Remind(Learner):
    class Settings(CodeSettings):
        @classmethod
        def defaults(cls, run: Run) -> dict[str, Any]:
            values = super().defaults(run)
            if run["profile"] == "quick":  # behind a frozen extractor, an epoch costs very little
                values["later_epochs"] = min(3 * run.get("epochs", values["epochs"]), 10_000)
                values["replay_ratio"] = 1
            return values

    shares_first_task = True

    def setup(self) -> None:
        self.codes = CodedBuffer(Buffer(self.settings.buffer_size), self.settings.budget_bytes)
        self.network = make_network(self.settings)

    def features(self, windows: Windows) -> np.ndarray:
        """What the buffer codes, shape (n, positions, channels)."""
        return feature_maps(self.network, windows, self.settings)

    def check(self, windows: Windows) -> None:
        check_network(self.network, windows, self.settings)
        self.settings.check_channels(self.features(windows[:1]).shape[2])

    def learn_task(self, windows: Windows) -> Log:
        s, network, targets = self.settings, self.network, self.targets(windows)
        grow(network, self.labels, windows, s)
        batches = Batches(len(windows), s.batch_size, self.rng)

        def first_loss(batch: np.ndarray) -> Tensor:
            return cross_entropy(network(inputs(windows[batch], s, self.rng)), targets[batch])

        if self.task == 0:
            return train(network, batches, first_loss, s, self.task)
        frozen = self.features(windows)

        def later_loss(batch: np.ndarray) -> Tensor:
            if s.augment_snr_db:  # fresh noise in each epoch needs a fresh pass
                maps = network.extractor.eval()(inputs(windows[batch], s, self.rng)).detach()
            else:
                maps = torch.from_numpy(frozen[batch]).to(network.head.weight.device)
            return loss_with_replay(self, maps, targets[batch])

        log = train(network, batches, later_loss, s, self.task)
        store(self, frozen, targets)
        return log

    def remember(self, windows: Windows) -> None:
        if self.task == 0:  # a later task has stored the maps that it trained on
            store(self, self.features(windows), self.targets(windows))

    def score(self, windows: Windows) -> np.ndarray:
        if self.settings.classifier == "head":
            return apply(self.network, windows, self.settings)
        return -(buffer_distances(self, windows) ** 2)

    def novelty(self, windows: Windows, scores: np.ndarray) -> np.ndarray:
        if len(self.codes):
            return buffer_distances(self, windows).min(axis=1)
        return super().novelty(windows, scores)

    def arrays(self) -> Arrays:
        return weights(self.network) | self.codes.arrays()

    def restore(self, arrays: Arrays) -> None:
        load_weights(self.network, arrays)
        self.codes.restore(arrays)
