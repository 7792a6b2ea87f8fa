"""One-dimensional layers on (n, positions, channels) tensors.

With the channels last, PyTorch's CPU kernels for convolution, pooling and batch norm run on
whole vectors. Weights keep the shapes of ``nn.Conv1d``.
"""

from functools import reduce
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def _as_image(x: Tensor) -> Tensor:
    return x.unsqueeze(1).permute(0, 3, 1, 2)  # (n, channels, 1, positions), no copy


def _from_image(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1).squeeze(1)


def convolve(
    x: Tensor, weight: Tensor, bias: Tensor | None = None, stride: int = 1, padding: int = 0
) -> Tensor:
    """``F.conv1d`` for channels-last input."""
    image = _as_image(x.contiguous())
    return _from_image(F.conv2d(image, weight.unsqueeze(2), bias, (1, stride), (0, padding)))


class Conv(nn.Conv1d):
    """A convolution, padded so that stride 1 keeps the length."""

    def __init__(
        self, inputs: int, outputs: int, size: int, stride: int = 1, bias: bool = True
    ) -> None:
        super().__init__(inputs, outputs, size, stride, size // 2, bias=bias)

    def forward(self, input: Tensor) -> Tensor:
        return self.using(input, self.weight, self.bias)

    def using(self, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        """This convolution with other weights."""
        if x.ndim == 2:  # raw windows: one channel
            x = x.unsqueeze(2)
        return convolve(x, weight, bias, self.stride[0], self.kernel_size[0] // 2)


class BatchNorm(nn.BatchNorm1d):
    """Batch norm over every axis but the last."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.reshape(-1, input.shape[-1])).view(input.shape)


class ConvBlock(nn.Module):
    """Convolution, batch norm and ReLU. Out of training, the norm is folded into the weights."""

    def __init__(
        self, inputs: int, outputs: int, size: int, stride: int = 1, relu: bool = True
    ) -> None:
        super().__init__()
        self.conv = Conv(inputs, outputs, size, stride, bias=False)
        self.norm = nn.BatchNorm1d(outputs)
        self.activation = nn.ReLU(inplace=True) if relu else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        if self.training:
            y = self.conv(x)
            return self.activation(self.norm(y.flatten(0, 1))).view(y.shape)
        mean, variance = cast(
            tuple[Tensor, Tensor], (self.norm.running_mean, self.norm.running_var)
        )
        gain = self.norm.weight * torch.rsqrt(variance + self.norm.eps)
        weight, bias = self.conv.weight * gain[:, None, None], self.norm.bias - mean * gain
        return self.activation(self.conv.using(x, weight, bias))


class MaxPool(nn.Module):
    """The maximum of ``size`` positions, every ``stride`` (by default every ``size``)."""

    def __init__(self, size: int, stride: int | None = None, padding: int = 0) -> None:
        super().__init__()
        self.size, self.stride, self.padding = size, stride or size, padding

    def forward(self, x: Tensor) -> Tensor:
        if not x.requires_grad and not self.padding:  # no need to note where each maximum was
            return reduce(torch.maximum, x.unfold(1, self.size, self.stride).unbind(3))
        image = _as_image(x.contiguous())
        return _from_image(F.max_pool2d(image, (1, self.size), (1, self.stride), (0, self.padding)))


class AveragePool(nn.Module):
    """Averages a feature map down to a fixed number of positions."""

    def __init__(self, positions: int) -> None:
        super().__init__()
        self.positions = positions

    def forward(self, x: Tensor) -> Tensor:
        # A product with the pooling matrix: unlike the pooling kernel, repeatable on CUDA too.
        identity = torch.eye(x.shape[1], dtype=x.dtype, device=x.device)
        return F.adaptive_avg_pool1d(identity, self.positions).T @ x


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
        ctx.size = size = ctx.length + -ctx.length % 32
        inputs, filters = _spectra(x.mT, size), _spectra(weight, size)
        ctx.save_for_backward(inputs, filters)
        return _signals(inputs @ filters.mH, size, ctx.length - ctx.taps + 1).mT.contiguous()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        inputs, filters = ctx.saved_tensors
        outputs = _spectra(gradients[0].mT, ctx.size)
        return (
            _signals(outputs @ filters, ctx.size, ctx.length).mT.contiguous(),
            _signals(outputs.mH @ inputs, ctx.size, ctx.taps).contiguous(),
        )


class LongConv(nn.Conv1d):
    """A convolution without padding or bias, by FFT: for long filters."""

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__(inputs, outputs, size, bias=False)

    def forward(self, input: Tensor) -> Tensor:
        return _FourierConvolution.apply(input, self.weight)
