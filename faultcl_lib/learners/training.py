"""The one training loop."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import lr_scheduler

from faultcl_lib.errors import FaultclError
from faultcl_lib.learners.settings import TrainingSettings

_STEPS_TO_SETTLE = 100  # a batch norm's running statistics keep 0.9 ** steps of their start


@dataclass(frozen=True)
class Batches:
    """The numbers below ``examples``, shuffled anew for each epoch and cut into batches.

    The batches have nearly equal sizes: a last batch of one would break batch norm. With
    ``change``, each passes through that function first.
    """

    examples: int
    size: int
    rng: np.random.Generator
    change: Callable[[np.ndarray], np.ndarray] | None = None

    def __len__(self) -> int:
        return math.ceil(self.examples / self.size)

    def __iter__(self) -> Iterator[np.ndarray]:
        for batch in np.array_split(self.rng.permutation(self.examples), len(self)):
            yield self.change(batch) if self.change else batch


@dataclass(frozen=True)
class Log:
    """The mean loss of each epoch, and the number of gradient steps."""

    losses: list[float]
    steps: int


def _scheduler(
    network: nn.Module, settings: TrainingSettings, task: int, steps: int
) -> lr_scheduler.LRScheduler:
    """A new Adam and its schedule: each task starts at the full learning rate."""
    rate = settings.learning_rate
    if task == 0 and settings.first_learning_rate:
        rate = settings.first_learning_rate
    fused = True if settings.device == "cpu" else None  # on CUDA, PyTorch chooses
    adam = torch.optim.Adam(
        network.parameters(), rate, weight_decay=settings.weight_decay, fused=fused
    )
    if settings.schedule == "onecycle":
        return lr_scheduler.OneCycleLR(adam, rate, total_steps=max(steps, 4))
    drops = []
    if settings.schedule == "step":
        drops = [max(1, round(settings.step_at * steps))]
    return lr_scheduler.MultiStepLR(adam, drops, 0.1)


def _batches_seen(network: nn.Module) -> dict[Any, int]:
    """By each batch norm that keeps running statistics."""
    kinds = nn.BatchNorm1d | nn.BatchNorm2d
    norms = [module for module in network.modules() if isinstance(module, kinds)]
    return {n: int(n.num_batches_tracked) for n in norms if n.num_batches_tracked is not None}


def _measure_anew(norms: list[Any], batches: Batches, loss: Callable[[np.ndarray], Tensor]) -> None:
    """Replace the running statistics of batch norms by their plain mean over one more pass."""
    before = [(norm.momentum, int(norm.num_batches_tracked)) for norm in norms]
    for norm in norms:
        norm.reset_running_stats()
        norm.momentum = None
    for batch in batches:
        loss(batch)
    for norm, (momentum, seen) in zip(norms, before, strict=True):
        norm.momentum = momentum
        norm.num_batches_tracked.fill_(seen)


def train(
    network: nn.Module,
    batches: Batches,
    loss: Callable[[np.ndarray], Tensor],
    settings: TrainingSettings,
    task: int,
) -> Log:
    """Lower ``loss(batch)`` with Adam, on the schedule that the settings give this task.

    While a network has taken only a few steps in all, one more pass settles its batch norms.
    """
    settings = settings.for_this_machine()
    epochs = settings.epochs
    if task > 0 and settings.later_epochs:
        epochs = settings.later_epochs
    steps = epochs * len(batches)
    scheduler = _scheduler(network, settings, task, steps)
    device, mixed = torch.device(settings.device), settings.precision == "bfloat16"
    losses, seen_before = [], _batches_seen(network)
    network.train()
    for _ in range(epochs):
        total = torch.zeros((), device=device)
        for batch in batches:
            with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
                value = loss(batch)
            scheduler.optimizer.zero_grad()
            value.backward()
            scheduler.optimizer.step()
            scheduler.step()
            total += value.detach()
        if not total.isfinite():
            raise FaultclError("Training diverged. Lower learning_rate, or set standardise.")
        losses.append(total.item() / len(batches))
    seen = _batches_seen(network)  # a frozen norm has seen no more than before
    if young := [norm for norm in seen if seen_before[norm] < seen[norm] < _STEPS_TO_SETTLE]:
        _measure_anew(young, batches, loss)
    network.eval()
    return Log(losses, steps)
