"""Learning without forgetting (Li and Hoiem 2016): keep the old answers on the new windows.

Before a task, it records what the network says of the new windows. Training then keeps the
outputs of the old labels close to that record. Nothing of an earlier task is stored.

Differences from the paper: one head serves all tasks, and the new outputs get no warm-up.
"""

import numpy as np
from pydantic import Field
from torch import Tensor

from faultcl_lib.data.windows import Windows
from faultcl_lib.learners.base import Learner
from faultcl_lib.learners.losses import cross_entropy, distillation
from faultcl_lib.learners.networks import apply, grow, inputs, load_weights, make_network, weights
from faultcl_lib.learners.settings import TrainingSettings
from faultcl_lib.learners.training import Batches, Log, train
from faultcl_lib.storage import Arrays


class LwF(Learner):
    class Settings(TrainingSettings):
        strength: float = Field(1, ge=0)
        """The weight of the term that protects earlier tasks: lambda in the method's paper."""
        temperature: float = Field(2, gt=0)
        """Softens both answers, so that the unlikely labels count too."""

    shares_first_task = True

    def setup(self) -> None:
        self.network = make_network(self.settings)

    def learn_task(self, windows: Windows) -> Log:
        s, targets = self.settings, self.targets(windows)
        if self.task > 0:
            recorded = apply(self.network, windows, s)  # (n, old labels)
        grow(self.network, self.labels, windows, s)

        def loss(batch: np.ndarray) -> Tensor:
            logits = self.network(inputs(windows[batch], s, self.rng))
            total = cross_entropy(logits, targets[batch])
            if self.task > 0:
                total = total + s.strength * distillation(logits, recorded[batch], s.temperature)
            return total

        batches = Batches(len(windows), s.batch_size, self.rng)
        return train(self.network, batches, loss, s, self.task)

    def score(self, windows: Windows) -> np.ndarray:
        return apply(self.network, windows, self.settings)

    def arrays(self) -> Arrays:
        return weights(self.network)

    def restore(self, arrays: Arrays) -> None:
        load_weights(self.network, arrays)
