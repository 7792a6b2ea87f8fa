"""A module's forward and backward pass as CUDA graphs.

You can understand the learners without reading this file. Our networks are so small that a card
spends most of a step waiting for Python to launch the next operation. A CUDA graph launches all
of them at once, and gives the same numbers.

PyTorch's ``make_graphed_callables`` does not serve here: its trial passes would change the batch
norms' statistics, and its graphs hold the card's memory until Python next collects garbage.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

_PLAIN_PASSES = 2  # of each shape. In the first, the libraries make their plans.


class _Graphs:
    """Two graphs, and the tensors that they read and write."""

    def __init__(self, module: nn.Module, x: Tensor) -> None:
        # The same memory as the parameters, without their ties to earlier steps' autograd graphs.
        twins = {name: p.detach().requires_grad_() for name, p in module.named_parameters()}
        self.x = x.clone()
        self.forward, self.backward = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.forward, capture_error_mode="thread_local"):
            y = torch.func.functional_call(module, twins, self.x)
        self.y, self.y_gradient = y.detach(), torch.empty_like(y)
        with (
            torch.cuda.graph(self.backward, self.forward.pool(), capture_error_mode="thread_local"),
            torch.autocast("cuda", enabled=False),
        ):
            gradients = torch.autograd.grad(y, list(twins.values()), self.y_gradient)
            self.gradients = [gradient.contiguous() for gradient in gradients]


class _Launch(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, graphs: _Graphs, x: Tensor, *_parameters: Tensor) -> Tensor:
        ctx.graphs = graphs
        graphs.x.copy_(x)
        graphs.forward.replay()
        return graphs.y.detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        ctx.graphs.y_gradient.copy_(gradients[0])
        ctx.graphs.backward.replay()
        return None, None, *(gradient.detach() for gradient in ctx.graphs.gradients)


@contextmanager
def graphed(module: Any) -> Iterator[None]:
    """Within this, the module's passes are launched as graphs. Each overwrites the one before.

    Its input gets no gradient, and hooks on its layers are not called.
    """
    plain, parameters = module.forward, list(module.parameters())
    passes: Counter[tuple] = Counter()
    captured: dict[tuple, _Graphs] = {}

    def forward(x: Tensor) -> Tensor:
        kind = (x.shape, module.training)
        passes[kind] += 1
        if passes[kind] <= _PLAIN_PASSES or torch.cuda.is_current_stream_capturing():
            return plain(x)
        if kind not in captured:
            captured[kind] = _Graphs(module, x)
        return _Launch.apply(captured[kind], x, *parameters)

    module.forward = forward
    try:
        with torch.cuda.device(parameters[0].device):
            yield
    finally:
        del module.forward
