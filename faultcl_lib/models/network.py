"""What the learners need of a network."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class GrowingHead(nn.Module):
    """A linear output layer that gains a row for each new label.

    With ``scaled`` it has no bias, and one learned scalar multiplies its output.
    """

    def __init__(self, features: int, *, scaled: bool = False) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(0, features))
        self.bias = None if scaled else nn.Parameter(torch.empty(0))
        self.scale = nn.Parameter(torch.ones(())) if scaled else None

    def grow(self, labels: int) -> None:
        """Add randomly initialised outputs up to ``labels``; the old ones keep their weights."""
        bound = 1 / math.sqrt(self.weight.shape[1])  # as nn.Linear

        def extended(old: Tensor) -> nn.Parameter:
            new = torch.empty(labels - len(old), *old.shape[1:]).uniform_(-bound, bound)
            return nn.Parameter(torch.cat([old.detach(), new.to(old)]))

        self.weight = extended(self.weight)
        if self.bias is not None:
            self.bias = extended(self.bias)

    def forward(self, x: Tensor) -> Tensor:
        logits = F.linear(x, self.weight, self.bias)
        return logits if self.scale is None else logits * self.scale


class Network(nn.Module):
    """windows (n, samples) -> extractor -> pool -> neck -> embedding (n, d) -> head -> logits.

    The extractor gives a feature map of shape (n, positions, channels), and so does the pool.
    """

    def __init__(
        self, extractor: nn.Sequential, pool: nn.Module, neck: nn.Module, head: GrowingHead
    ) -> None:
        super().__init__()
        self.extractor = extractor
        self.pool = pool
        self.neck = neck
        self.head = head

    def embed(self, feature_map: Tensor) -> Tensor:
        """(n, positions, channels) -> (n, d). A map that is already pooled passes the pool."""
        return self.neck(self.pool(feature_map))

    def embeddings(self, windows: Tensor) -> Tensor:
        """What the head sees: (n, samples) -> (n, d)."""
        return self.embed(self.extractor(windows))

    def forward(self, windows: Tensor) -> Tensor:
        return self.head(self.embeddings(windows))


def around(module: nn.Module) -> Network:
    """A network around any module from windows (n, samples) to embeddings (n, d).

    Its feature map is the embedding, as one position. Its head is sized at the first windows.
    """
    extractor = nn.Sequential(module, nn.Unflatten(1, (1, -1)))
    return Network(extractor, nn.Identity(), nn.Flatten(), GrowingHead(0))
