"""Fine-tuning: train on each task and keep nothing. The lower bound, and the plainest learner."""

import numpy as np
from torch import Tensor

from faultcl_lib.data.windows import Windows
from faultcl_lib.learners.base import Learner
from faultcl_lib.learners.losses import cross_entropy
from faultcl_lib.learners.networks import apply, grow, inputs, load_weights, make_network, weights
from faultcl_lib.learners.settings import TrainingSettings
from faultcl_lib.learners.training import Batches, Log, train
from faultcl_lib.storage import Arrays


class Finetune(Learner):
    Settings = TrainingSettings
    shares_first_task = True

    def setup(self) -> None:
        self.network = make_network(self.settings)

    def learn_task(self, windows: Windows) -> Log:
        grow(self.network, self.labels, windows, self.settings)
        targets = self.targets(windows)

        def loss(batch: np.ndarray) -> Tensor:
            logits = self.network(inputs(windows[batch], self.settings, self.rng))
            return cross_entropy(logits, targets[batch])

        batches = Batches(len(windows), self.settings.batch_size, self.rng)
        return train(self.network, batches, loss, self.settings, self.task)

    def score(self, windows: Windows) -> np.ndarray:
        return apply(self.network, windows, self.settings)

    def arrays(self) -> Arrays:
        return weights(self.network)

    def restore(self, arrays: Arrays) -> None:
        load_weights(self.network, arrays)
