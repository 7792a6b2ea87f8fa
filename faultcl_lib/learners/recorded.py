"""A training step on CUDA, recorded once and then replayed.

You can understand the learners without reading this file. Our networks are so small that a card
spends most of a step waiting for Python to launch the next operation. A CUDA graph launches all
of them at once.
"""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor, nn


@cache
def _side_stream(device: torch.device) -> torch.cuda.Stream:
    """CUDA cannot record on the default stream."""
    return torch.cuda.Stream(device)


class Recorded:
    """Stands for ``backward(**tensors)``, which sets the network's gradients and gives the loss.

    The first batch of each shape runs as usual, which lets the libraries make their plans. The
    second is recorded. Later ones are copied to where the recording reads them.
    """

    def __init__(self, backward: Callable[..., Tensor], network: nn.Module) -> None:
        self.backward = backward
        self.parameters = list(network.parameters())
        self.device = self.parameters[0].device
        self.seen: set[tuple] = set()
        self.graphs: dict[tuple, tuple] = {}

    def __call__(self, **tensors: Tensor) -> Tensor:
        shapes = tuple(tensor.shape for tensor in tensors.values())
        with torch.cuda.device(self.device):
            if shapes not in self.seen:
                self.seen.add(shapes)
                return self._rehearse(tensors)
            if shapes not in self.graphs:
                self.graphs[shapes] = self._record(tensors)
            graph, inputs, loss, gradients = self.graphs[shapes]
            for name, tensor in tensors.items():
                inputs[name].copy_(tensor)
            graph.replay()
        for parameter, gradient in zip(self.parameters, gradients, strict=True):
            if parameter.grad is not gradient:  # each recording writes to gradients of its own
                parameter.grad = gradient
        return loss

    def _rehearse(self, tensors: dict[str, Tensor]) -> Tensor:
        torch.cuda.synchronize()
        with torch.cuda.stream(_side_stream(self.device)):
            loss = self.backward(**tensors)
        torch.cuda.synchronize()
        return loss

    def _record(self, tensors: dict[str, Tensor]) -> tuple:
        graph = torch.cuda.CUDAGraph()
        inputs = {name: tensor.clone() for name, tensor in tensors.items()}
        with torch.cuda.graph(graph, stream=_side_stream(self.device)):
            loss = self.backward(**inputs)
        return graph, inputs, loss, [parameter.grad for parameter in self.parameters]
