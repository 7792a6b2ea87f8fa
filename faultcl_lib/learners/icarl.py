"""iCaRL (Rebuffi et al. 2017): herded exemplars, distillation, and the nearest mean.

Each output is a yes-or-no question. A new label's output learns the truth, and an old label's
learns to repeat what it said before the task. The head only trains the embedding: answers come
from the exemplars' means. The memory has a fixed size, so a label's share shrinks as others come.

Difference from the paper: where an old label returns, its new windows are taught the truth.
"""

import math

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor
from torch.nn import functional as F

from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError
from faultcl_lib.learners.base import Learner
from faultcl_lib.learners.kept import WindowBufferSettings
from faultcl_lib.learners.mcil import herd, unit_length
from faultcl_lib.learners.networks import apply, grow, inputs, load_weights, make_network, weights
from faultcl_lib.learners.training import Batches, Log, train
from faultcl_lib.memory.exemplars import Exemplars, members, room
from faultcl_lib.storage import Arrays


def wanted_outputs(targets: np.ndarray, labels: int, old_logits: np.ndarray) -> np.ndarray:
    """(n, labels): the truth for the new labels, and the old network's answers for the old."""
    wanted = np.eye(labels, dtype=np.float32)[targets]
    wanted[:, : old_logits.shape[1]] = expit(old_logits)
    return wanted


class ICaRL(Learner):
    Settings = WindowBufferSettings

    def setup(self) -> None:
        self.network = make_network(self.settings)
        self.exemplars = Exemplars()

    def learn_task(self, windows: Windows) -> Log:
        s, new_targets = self.settings, self.targets(windows)
        targets = np.concatenate([new_targets, self.exemplars.targets])
        old_logits = np.empty((len(targets), 0))
        if self.task > 0:
            parts = [apply(self.network, each, s) for each in (windows, self.exemplars.windows)]
            old_logits = np.concatenate(parts)
        wanted = wanted_outputs(targets, len(self.labels), old_logits)
        returning = np.flatnonzero(new_targets < old_logits.shape[1])
        wanted[returning] = np.eye(len(self.labels))[new_targets[returning]]
        grow(self.network, self.labels, windows, s)

        def loss(batch: np.ndarray) -> Tensor:
            logits = self.network(inputs(self.exemplars.batch(windows, batch), s, self.rng))
            goal = torch.from_numpy(wanted[batch]).to(logits.device)
            return F.binary_cross_entropy_with_logits(logits, goal)

        batches = Batches(len(targets), s.batch_size, self.rng)
        return train(self.network, batches, loss, s, self.task)

    def embeddings(self, windows: Windows | np.ndarray) -> np.ndarray:
        """What the head sees, scaled to length 1: shape (n, d)."""
        return unit_length(apply(self.network.embeddings, windows, self.settings))

    def remember(self, windows: Windows) -> None:
        s, targets, labels = self.settings, self.targets(windows), len(self.labels)
        if s.buffer_size < labels:
            raise FaultclError(f"buffer_size={s.buffer_size} cannot hold {labels} labels.")
        capacity = room(s.budget_bytes, Exemplars.item_bytes(windows.length), s.buffer_size, labels)
        embeddings, share = self.embeddings(windows), math.ceil(capacity / labels)
        kept = np.concatenate([index[herd(embeddings[index], share)] for index in members(targets)])
        self.exemplars.add(windows[kept].array(), targets[kept], capacity)

    def score(self, windows: Windows) -> np.ndarray:
        known = self.embeddings(self.exemplars.windows)
        means = np.array([known[index].mean(axis=0) for index in members(self.exemplars.targets)])
        cosines = self.embeddings(windows) @ unit_length(means).T
        return 2 * cosines - 2  # minus the squared distance between two vectors of length 1

    def arrays(self) -> Arrays:
        return weights(self.network) | self.exemplars.arrays()

    def restore(self, arrays: Arrays) -> None:
        load_weights(self.network, arrays)
        self.exemplars = Exemplars.restored(arrays)
