"""Fast forms of ordinary operations. Each gives what the plain line in its docstring gives.

You can understand the networks without reading this file. Feature maps are (n, positions,
channels): with the channels last, PyTorch's CPU kernels run on whole vectors.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_PHASES = 4


def _as_image(x: Tensor) -> Tensor:
    return x.contiguous().unsqueeze(1).permute(0, 3, 1, 2)  # (n, channels, 1, positions)


def _from_image(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1).squeeze(1)


def convolve(
    x: Tensor, weight: Tensor, bias: Tensor | None = None, stride: int = 1, padding: int = 0
) -> Tensor:
    """``F.conv1d(x.mT, weight, bias, stride, padding).mT``"""
    image = F.conv2d(_as_image(x), weight.unsqueeze(2), bias, (1, stride), (0, padding))
    return _from_image(image)


def max_pool(x: Tensor, size: int, stride: int, padding: int) -> Tensor:
    """``F.max_pool1d(x.mT, size, stride, padding).mT``"""
    if x.requires_grad or padding:
        return _from_image(F.max_pool2d(_as_image(x), (1, size), (1, stride), (0, padding)))
    # With no gradient to pass back, there is no need to note where each maximum was.
    highest, *others = x.unfold(1, size, stride).unbind(3)
    for other in others:
        highest = torch.maximum(highest, other)
    return highest


def average_pool(x: Tensor, positions: int) -> Tensor:
    """``F.adaptive_avg_pool1d(x.mT, positions).mT``, but repeatable on CUDA too."""
    identity = torch.eye(x.shape[1], dtype=x.dtype, device=x.device)
    return F.adaptive_avg_pool1d(identity, positions).T @ x


def folded(weight: Tensor, norm: nn.BatchNorm1d) -> tuple[Tensor, Tensor]:
    """The weight and bias of one convolution that gives ``norm(conv(x))`` out of training."""
    assert norm.running_mean is not None and norm.running_var is not None
    gain = norm.weight * torch.rsqrt(norm.running_var + norm.eps)
    return weight * gain[:, None, None], norm.bias - norm.running_mean * gain


def mix_and_add(x: Tensor, mix: nn.Linear, branches: Sequence[Tensor]) -> Tensor:
    """``relu(x + mix(torch.cat(branches, dim=2)))``, without the copy that joining them makes."""
    total = x.flatten(0, 1) + mix.bias.to(x.dtype)
    weights = mix.weight.to(x.dtype).chunk(len(branches), dim=1)
    for branch, weight in zip(branches, weights, strict=True):
        total.addmm_(branch.flatten(0, 1), weight.T)
    return total.relu_().view(x.shape)


def filter_windows(windows: Tensor, filters: Tensor) -> Tensor:
    """``F.conv1d(windows[:, None], filters[:, None]).mT``

    Kernels are slow on one input channel. So four neighbouring samples become four channels,
    and four shifted copies of each filter give the four outputs between them.
    """
    count, taps = filters.shape
    span = _PHASES * math.ceil((taps + _PHASES - 1) / _PHASES)
    shifted = torch.cat([F.pad(filters, (i, span - taps - i)) for i in range(_PHASES)])
    length = windows.shape[1] - taps + 1
    needed = _PHASES * math.ceil(length / _PHASES) + span - _PHASES
    padded = F.pad(windows, (0, needed - windows.shape[1]))
    y = convolve(padded.unflatten(1, (-1, _PHASES)), shifted.unflatten(1, (-1, _PHASES)).mT)
    y = y.reshape(len(windows), -1, count)
    return y if y.shape[1] == length else y[:, :length]


def _spectra(x: Tensor, size: int) -> Tensor:
    """(a, b, time) -> (frequency, a, b)."""
    return torch.fft.rfft(x, size).permute(2, 0, 1).contiguous()


def _signals(spectra: Tensor, size: int, length: int) -> Tensor:
    """(frequency, a, b) -> (a, b, time)."""
    return torch.fft.irfft(spectra.permute(1, 2, 0).contiguous(), size)[..., :length]


class _FourierConvolution(torch.autograd.Function):
    """Convolution as one small matrix product for each frequency.

    The gradients are convolutions too and reuse the forward spectra, which autograd's
    derivative of the FFT would not.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.length, ctx.taps = x.shape[1], weight.shape[2]
        ctx.size = 32 * math.ceil(ctx.length / 32)
        inputs, filters = _spectra(x.mT, ctx.size), _spectra(weight, ctx.size)
        ctx.save_for_backward(inputs, filters)
        return _signals(inputs @ filters.mH, ctx.size, ctx.length - ctx.taps + 1).mT.contiguous()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        inputs, filters = ctx.saved_tensors
        outputs = _spectra(gradients[0].mT, ctx.size)
        return (
            _signals(outputs @ filters, ctx.size, ctx.length).mT.contiguous(),
            _signals(outputs.mH @ inputs, ctx.size, ctx.taps).contiguous(),
        )


def convolve_long(x: Tensor, weight: Tensor) -> Tensor:
    """``F.conv1d(x.mT, weight).mT``, by FFT. That needs the weights' full precision."""
    return _FourierConvolution.apply(x.to(weight.dtype), weight)
