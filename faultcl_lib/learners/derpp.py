"""Dark experience replay, DER++ (Buzzega et al. 2020): replay old windows and old logits.

The memory is a random sample of all windows so far, each with the logits that the network once
gave it. Every step draws from it twice: one draw must give those logits again, and the other
its true labels.

Difference from the paper: windows enter the memory when their task ends, and not during it.
"""

import math

import numpy as np
import torch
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


def logit_error(logits: Tensor, stored: np.ndarray) -> Tensor:
    """The mean squared error from stored logits (n, some labels), NaNs left out."""
    goal = torch.from_numpy(stored).to(logits.device)
    known = ~goal.isnan()
    return (logits[:, : goal.shape[1]][known] - goal[known]).square().mean()


class DERpp(Learner):
    class Settings(WindowBufferSettings):
        alpha: float = Field(0.1, ge=0)
        """The weight of the error in the stored logits."""
        beta: float = Field(1, ge=0)
        """The weight of the cross-entropy of the stored labels."""
        replay_ratio: float = Field(1, gt=0, le=100)
        """Replayed examples for each new one in a batch, over both draws."""

    shares_first_task = True

    def setup(self) -> None:
        self.network = make_network(self.settings)
        self.buffer = Reservoir()

    def learn_task(self, windows: Windows) -> Log:
        s, buffer, targets = self.settings, self.buffer, self.targets(windows)
        grow(self.network, self.labels, windows, s)

        def loss(batch: np.ndarray) -> Tensor:
            new = windows[batch].array()
            if not len(buffer):
                return cross_entropy(self.network(inputs(new, s, self.rng)), targets[batch])
            count = math.ceil(s.replay_ratio * len(batch) / 2)
            dark, true = buffer.draw(count, self.rng), buffer.draw(count, self.rng)
            samples = np.concatenate([new, buffer.windows[dark], buffer.windows[true]])
            logits = self.network(inputs(samples, s, self.rng))
            of_new, of_dark, of_true = logits.split([len(batch), len(dark), len(true)])
            return (
                cross_entropy(of_new, targets[batch])
                + s.alpha * logit_error(of_dark, buffer.logits[dark])
                + s.beta * cross_entropy(of_true, buffer.targets[true])
            )

        batches = Batches(len(windows), s.batch_size, self.rng)
        return train(self.network, batches, loss, s, self.task)

    def remember(self, windows: Windows) -> None:
        item_bytes = 4 * (windows.length + 1 + len(self.labels))  # samples, target and logits
        capacity = room(self.settings.budget_bytes, item_bytes, self.settings.buffer_size, 1)
        rows = self.buffer.admit(windows, self.targets(windows), capacity, self.rng)
        if len(rows):
            self.buffer.note(rows, apply(self.network, self.buffer.windows[rows], self.settings))

    def score(self, windows: Windows) -> np.ndarray:
        return apply(self.network, windows, self.settings)

    def arrays(self) -> Arrays:
        return weights(self.network) | self.buffer.arrays()

    def restore(self, arrays: Arrays) -> None:
        load_weights(self.network, arrays)
        self.buffer.restore(arrays)
