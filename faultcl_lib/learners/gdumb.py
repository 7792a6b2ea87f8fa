"""GDumb (Prabhu, Torr and Dokania 2020): keep a balanced sample, and train from scratch on it.

It does nothing against forgetting, since no weight outlives its task. That makes it a test of
the others: a method that does no better at equal memory gains nothing from what it carries over.

Difference from the paper: it trains as the other learners do, without CutMix.
"""

from typing import Any

import numpy as np
from torch import Tensor

from faultcl_lib.data.windows import Windows
from faultcl_lib.learners.base import Learner
from faultcl_lib.learners.kept import WindowBufferSettings
from faultcl_lib.learners.losses import cross_entropy
from faultcl_lib.learners.networks import apply, grow, inputs, load_weights, make_network, weights
from faultcl_lib.learners.settings import Run
from faultcl_lib.learners.training import Batches, Log, train
from faultcl_lib.memory.buffer import Buffer
from faultcl_lib.memory.exemplars import members, room
from faultcl_lib.storage import Arrays


class GDumb(Learner):
    class Settings(WindowBufferSettings):
        @classmethod
        def defaults(cls, run: Run) -> dict[str, Any]:
            values = super().defaults(run)
            if run["profile"] != "tiny":  # an epoch is one pass over the small memory
                values["epochs"] *= 10 if run["scenario"] == "class" else 3
            return values

    def setup(self) -> None:
        self.network = make_network(self.settings)
        self.buffer = Buffer(self.settings.buffer_size)

    def learn_task(self, windows: Windows) -> Log:
        s, buffer, targets = self.settings, self.buffer, self.targets(windows)
        buffer.capacity = room(s.budget_bytes, 4 * (windows.length + 1), s.buffer_size, 2)
        # No label can fill more than the whole memory, so only that many are cut out.
        shuffled = [self.rng.permutation(index) for index in members(targets)]
        offered = np.concatenate([index[: buffer.capacity] for index in shuffled])
        buffer.add(windows[offered].array(), targets[offered], self.rng)

        self.network = make_network(s)
        grow(self.network, self.labels, windows, s)

        def loss(batch: np.ndarray) -> Tensor:
            logits = self.network(inputs(buffer.items[batch], s, self.rng))
            return cross_entropy(logits, buffer.labels[batch])

        batches = Batches(len(buffer), s.batch_size, self.rng)
        return train(self.network, batches, loss, s, self.task)

    def score(self, windows: Windows) -> np.ndarray:
        return apply(self.network, windows, self.settings)

    def arrays(self) -> Arrays:
        return weights(self.network) | self.buffer.arrays()

    def restore(self, arrays: Arrays) -> None:
        load_weights(self.network, arrays)
        self.buffer.restore(arrays)
