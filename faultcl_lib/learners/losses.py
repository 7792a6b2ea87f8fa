"""Losses that several methods use. Targets may be NumPy arrays."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F


def cross_entropy(logits: Tensor, targets: np.ndarray) -> Tensor:
    """The mean, over logits (n, labels) and targets (n,), of minus the target's log-probability."""
    return F.cross_entropy(logits, torch.as_tensor(targets, device=logits.device).long())


def distillation(logits: Tensor, old_logits: Tensor | np.ndarray, temperature: float = 2) -> Tensor:
    """How far the answers among the old labels have moved (Hinton, Vinyals and Dean 2015).

    The mean Kullback-Leibler divergence from ``old_logits`` (n, old labels) to the first columns
    of ``logits``, both softened by the temperature. It is 0 while there are no old labels.
    """
    old = torch.as_tensor(old_logits, device=logits.device).detach().float()
    before = F.softmax(old / temperature, dim=1)
    now = F.log_softmax(logits[:, : old.shape[1]].float() / temperature, dim=1)
    return F.kl_div(now, before, reduction="batchmean")
