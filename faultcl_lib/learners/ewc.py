"""Elastic weight consolidation (Kirkpatrick et al. 2017): springs on the weights that mattered.

After a task, the diagonal of the Fisher information says how much each weight matters to it.
Later tasks pay ``strength / 2 * sum(fisher * (weight - anchor)^2)``. The springs of several
tasks add up to one spring, anchored at their weighted mean, so the memory does not grow.
"""

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional as F

from faultcl_lib.data.windows import Windows
from faultcl_lib.learners.base import Learner
from faultcl_lib.learners.losses import cross_entropy
from faultcl_lib.learners.networks import apply, grow, inputs, load_weights, make_network, weights
from faultcl_lib.learners.settings import TrainingSettings
from faultcl_lib.learners.training import Batches, Log, train
from faultcl_lib.models.network import Network
from faultcl_lib.storage import Arrays

_WINDOWS_A_PASS = 5  # more would be faster, and the estimate noisier


def fisher_information(network: Network, x: Tensor) -> dict[str, np.ndarray]:
    """For each weight, the mean square of the gradient of one window's log-probability.

    The label is drawn from the network's own answer, as the definition asks. That gives each
    gradient a mean of 0, so the square of a sum of them is, on average, the sum of their squares.
    A few windows can therefore share one pass.
    """
    parameters = {name: p for name, p in network.named_parameters() if p.requires_grad}
    totals = [torch.zeros_like(parameter) for parameter in parameters.values()]
    for few in x.split(_WINDOWS_A_PASS):
        log_p = F.log_softmax(network(few), dim=1)
        labels = torch.multinomial(log_p.detach().exp(), 1)
        drawn = log_p.gather(1, labels).sum()
        gradients = torch.autograd.grad(drawn, [*parameters.values()], materialize_grads=True)
        for total, gradient in zip(totals, gradients, strict=True):
            total.addcmul_(gradient, gradient)
    pairs = zip(parameters, totals, strict=True)
    return {name: (total / len(x)).flatten().cpu().numpy() for name, total in pairs}


def _padded(old: np.ndarray | None, size: int) -> np.ndarray:
    """With zeros for the head's new rows, which come last."""
    return np.zeros(size, np.float32) if old is None else np.pad(old, (0, size - len(old)))


class EWC(Learner):
    class Settings(TrainingSettings):
        strength: float = Field(1000, ge=0)
        """The weight of the term that protects earlier tasks: lambda in the method's paper."""
        fisher_windows: int = Field(100, ge=1)
        """Windows of each task from which the Fisher information is estimated."""

    shares_first_task = True

    def setup(self) -> None:
        self.network = make_network(self.settings)
        self.fisher: Arrays = {}  # flat, by the parameter's name
        self.anchors: Arrays = {}

    def _flat(self, by_name: Arrays) -> Tensor:
        parts = [_padded(by_name.get(n), p.numel()) for n, p in self.network.named_parameters()]
        return torch.from_numpy(np.concatenate(parts)).to(self.network.head.weight.device)

    def learn_task(self, windows: Windows) -> Log:
        s, targets = self.settings, self.targets(windows)
        grow(self.network, self.labels, windows, s)
        parameters = list(self.network.parameters())
        fisher, anchors = self._flat(self.fisher), self._flat(self.anchors)

        def loss(batch: np.ndarray) -> Tensor:
            total = cross_entropy(self.network(inputs(windows[batch], s, self.rng)), targets[batch])
            if self.task > 0:
                moved = torch.cat([parameter.flatten() for parameter in parameters]) - anchors
                total = total + s.strength / 2 * (fisher * moved.square()).sum()
            return total

        batches = Batches(len(windows), s.batch_size, self.rng)
        return train(self.network, batches, loss, s, self.task)

    def remember(self, windows: Windows) -> None:
        sample = windows[self.rng.permutation(len(windows))[: self.settings.fisher_windows]]
        for name, new in fisher_information(self.network, inputs(sample, self.settings)).items():
            now = self.network.get_parameter(name).detach().flatten().cpu().numpy()
            old = _padded(self.fisher.get(name), len(new))
            anchor = _padded(self.anchors.get(name), len(new))
            self.fisher[name] = old + new
            self.anchors[name] = now + (anchor - now) * old / np.maximum(old + new, 1e-30)

    def score(self, windows: Windows) -> np.ndarray:
        return apply(self.network, windows, self.settings)

    def arrays(self) -> Arrays:
        arrays = weights(self.network)
        for name in self.fisher:
            arrays[f"fisher/{name}"] = self.fisher[name]
            arrays[f"anchors/{name}"] = self.anchors[name]
        return arrays

    def restore(self, arrays: Arrays) -> None:
        load_weights(self.network, arrays)
        names = [name.removeprefix("fisher/") for name in arrays if name.startswith("fisher/")]
        self.fisher = {name: arrays[f"fisher/{name}"] for name in names}
        self.anchors = {name: arrays[f"anchors/{name}"] for name in names}
