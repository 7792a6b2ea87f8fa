"""One-dimensional layers on feature maps of shape (n, positions, channels).

Weights keep the shapes of ``nn.Conv1d``. The arithmetic is in `faultcl_lib.models.fast`.
"""

from torch import Tensor, nn

from faultcl_lib.models import fast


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
        return fast.convolve(x, weight, bias, self.stride[0], self.kernel_size[0] // 2)


class LongConv(nn.Conv1d):
    """A convolution with long filters, and no padding or bias."""

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__(inputs, outputs, size, bias=False)

    def forward(self, input: Tensor) -> Tensor:
        return fast.convolve_long(input, self.weight)


class BatchNorm(nn.BatchNorm1d):
    """Batch norm over every axis but the last."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.reshape(-1, input.shape[-1])).view(input.shape)


class ConvBlock(nn.Module):
    """Convolution, batch norm and ReLU."""

    def __init__(
        self, inputs: int, outputs: int, size: int, stride: int = 1, relu: bool = True
    ) -> None:
        super().__init__()
        self.conv = Conv(inputs, outputs, size, stride, bias=False)
        self.norm = nn.BatchNorm1d(outputs)
        self.activation = nn.ReLU(inplace=True) if relu else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return self.activation(self.conv.using(x, *fast.folded(self.conv.weight, self.norm)))
        y = self.conv(x)
        return self.activation(self.norm(y.flatten(0, 1))).view(y.shape)


class MaxPool(nn.Module):
    """The maximum of ``size`` positions, every ``stride`` (by default every ``size``)."""

    def __init__(self, size: int, stride: int | None = None, padding: int = 0) -> None:
        super().__init__()
        self.size, self.stride, self.padding = size, stride or size, padding

    def forward(self, x: Tensor) -> Tensor:
        return fast.max_pool(x, self.size, self.stride, self.padding)


class AveragePool(nn.Module):
    """Averages a feature map down to a fixed number of positions."""

    def __init__(self, positions: int) -> None:
        super().__init__()
        self.positions = positions

    def forward(self, x: Tensor) -> Tensor:
        return fast.average_pool(x, self.positions)
