"""One change to each of Avalanche's strategies that makes it choose as faultcl's learner does.

They test the speed page's explanations. Like `benchmarks.avalanche_side`, they need Avalanche.
"""

from typing import Any

import torch
from avalanche.core import SupervisedPlugin
from avalanche.training.plugins import EWCPlugin, LwFPlugin
from avalanche.training.storage_policy import ReservoirSamplingBuffer
from avalanche.training.utils import zerolike_params_dict


def _plugin(strategy: Any, kind: type) -> Any:
    return next(plugin for plugin in strategy.plugins if isinstance(plugin, kind))


def _fisher(model: Any, _loss: Any, _adam: Any, dataset: Any, *_: Any, **__: Any) -> Any:
    """From the gradients of 100 single windows, with labels drawn from the network's answers."""
    fisher = zerolike_params_dict(model.eval())
    for i in torch.randperm(len(dataset))[:100].tolist():
        answer = torch.distributions.Categorical(logits=model(dataset[i][0][None])[0])
        model.zero_grad()
        answer.log_prob(answer.sample()).backward()
        for name, parameter in model.named_parameters():
            fisher[name].data += parameter.grad.square() / 100
    return fisher


def our_fisher(strategy: Any) -> None:
    _plugin(strategy, EWCPlugin).compute_importances = _fisher


class _HeldTeacher(SupervisedPlugin):
    def before_training_exp(self, strategy: Any, **_: Any) -> None:
        if teacher := _plugin(strategy, LwFPlugin).lwf.prev_model:
            teacher.eval()


def held_teacher(strategy: Any) -> None:
    strategy.plugins.append(_HeldTeacher())


class _KnownLogits(SupervisedPlugin):
    """A stored logit of a label that had not come yet is replaced by one that costs nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.known_with: dict[int, int] = {}  # by label: how many were known when it was stored

    def before_training_exp(self, strategy: Any, **_: Any) -> None:
        for label in strategy.experience.classes_in_this_experience:
            self.known_with[label] = len(strategy.experience.classes_seen_so_far)

    def after_forward(self, strategy: Any, **_: Any) -> None:
        if strategy.replay_loader is not None:
            for row, stored in enumerate(strategy.batch_logits):
                known = self.known_with[int(strategy.mb_y[row])]
                stored[known:] = strategy.mb_output[row, known:].detach()


def known_logits(strategy: Any) -> None:
    strategy.model[1].off[:] = True
    strategy.plugins.append(_KnownLogits())


def reservoir(strategy: Any) -> None:
    strategy.storage_policy = ReservoirSamplingBuffer(strategy.mem_size)


CHANGES = {"ewc": our_fisher, "lwf": held_teacher, "derpp": known_logits, "er_ace": reservoir}
