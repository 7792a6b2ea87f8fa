"""Experience replay with asymmetric cross-entropy, ER-ACE (Caccia et al. 2022).

New windows push the old labels' outputs down, simply because those labels are absent. So here
a new window competes only among the labels of its own batch. Replayed windows compete among all
labels, and they alone set the borders between old and new.

In the paper the memory fills during a task. Here a task enters it just before training, so that
replay holds the new labels too, as it does there.
"""

import math

import numpy as np
from pydantic import Field
from torch import Tensor

from faultcl_lib.data.windows import Windows
from faultcl_lib.learners.base import Learner
from faultcl_lib.learners.kept import WindowBufferSettings
from faultcl_lib.learners.losses import cross_entropy
from faultcl_lib.learners.networks import apply, grow, inputs, load_weights, make_network, weights
from faultcl_lib.learners.training import Batches, Log, train
from faultcl_lib.memory.exemplars import room
from faultcl_lib.memory.reservoir import Reservoir
from faultcl_lib.storage import Arrays


def among_present(logits: Tensor, targets: np.ndarray) -> Tensor:
    """The cross-entropy over those columns of (n, labels) whose labels are among ``targets``."""
    present, positions = np.unique(targets, return_inverse=True)
    return cross_entropy(logits[:, present.tolist()], positions)


class ErAce(Learner):
    class Settings(WindowBufferSettings):
        replay_ratio: float = Field(1, gt=0, le=100)
        """Replayed examples for each new one in a batch."""

    def setup(self) -> None:
        self.network = make_network(self.settings)
        self.buffer = Reservoir()

    def learn_task(self, windows: Windows) -> Log:
        s, buffer, targets = self.settings, self.buffer, self.targets(windows)
        grow(self.network, self.labels, windows, s)
        capacity = room(s.budget_bytes, 4 * (windows.length + 1), s.buffer_size, 1)
        buffer.admit(windows, targets, capacity, self.rng)

        def loss(batch: np.ndarray) -> Tensor:
            new = windows[batch].array()
            if self.task == 0:  # no label is old yet
                return cross_entropy(self.network(inputs(new, s, self.rng)), targets[batch])
            rows = buffer.draw(math.ceil(s.replay_ratio * len(batch)), self.rng)
            logits = self.network(inputs(np.concatenate([new, buffer.windows[rows]]), s, self.rng))
            of_new, of_old = logits.split([len(batch), len(rows)])
            return among_present(of_new, targets[batch]) + cross_entropy(
                of_old, buffer.targets[rows]
            )

        batches = Batches(len(windows), s.batch_size, self.rng)
        return train(self.network, batches, loss, s, self.task)

    def score(self, windows: Windows) -> np.ndarray:
        return apply(self.network, windows, self.settings)

    def arrays(self) -> Arrays:
        return weights(self.network) | self.buffer.arrays()

    def restore(self, arrays: Arrays) -> None:
        load_weights(self.network, arrays)
        self.buffer.restore(arrays)
