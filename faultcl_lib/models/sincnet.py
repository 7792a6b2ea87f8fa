"""MCIL's network, reconstructed from the paper's text and its count of 56,281 parameters."""

import torch
from torch import Tensor, nn

from faultcl_lib.models import fast
from faultcl_lib.models.layers import AveragePool, BatchNorm, LongConv, MaxPool
from faultcl_lib.models.network import GrowingHead, Network

FILTERS = 30
SHORTEST_WINDOW = 100 + 3 * (50 + 3 * (10 + 3))  # one position is left after the last pool


class SincConv(nn.Module):
    """Band-pass filters that learn only their two cut-offs (Ravanelli and Bengio 2018).

    Frequencies are in cycles per sample. The bands start side by side, with equal widths.
    """

    time: Tensor
    taper: Tensor

    def __init__(self, filters: int = FILTERS, taps: int = 101) -> None:
        super().__init__()
        edges = torch.linspace(0.002, 0.498, filters + 1)
        self.low = nn.Parameter(edges[:-1].clone())
        self.width = nn.Parameter(edges.diff())
        self.register_buffer("time", torch.arange(taps) - (taps - 1) / 2, persistent=False)
        self.register_buffer("taper", torch.hamming_window(taps, periodic=False), persistent=False)

    def bands(self) -> Tensor:
        """Low and high cut-offs, shape (2, filters), between 0 and the Nyquist frequency."""
        low = self.low.abs()
        return torch.stack([low, low + self.width.abs()]).clamp(max=0.5)

    def filters(self) -> Tensor:
        """Impulse responses, shape (filters, taps): the difference of two low-pass filters."""
        cut = 2 * self.bands().unsqueeze(2)
        low, high = cut * torch.sinc(cut * self.time)
        return (high - low) * self.taper

    def forward(self, windows: Tensor) -> Tensor:
        """(n, samples) -> (n, samples - taps + 1, filters)."""
        return fast.filter_windows(windows, self.filters())


def _stage(convolution: nn.Module) -> nn.Sequential:
    return nn.Sequential(convolution, MaxPool(3), BatchNorm(FILTERS), nn.ReLU())


def sincnet() -> Network:
    """Three stages of filters, max-pool, batch norm and ReLU; a global average; the head."""
    extractor = nn.Sequential(
        _stage(SincConv()),  # (n, 1024) -> (n, 308, 30)
        _stage(LongConv(FILTERS, FILTERS, 51)),  # -> (n, 86, 30)
        _stage(LongConv(FILTERS, FILTERS, 11)),  # -> (n, 25, 30)
    )
    return Network(extractor, AveragePool(1), nn.Flatten(), GrowingHead(FILTERS, scaled=True))
