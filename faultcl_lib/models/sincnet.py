"""MCIL's network, reconstructed from the paper's text and its count of 56,281 parameters."""

import torch
from torch import Tensor, nn

from faultcl_lib.models import fast
from faultcl_lib.models.layers import AveragePool, BatchNorm, LongConv, MaxPool
from faultcl_lib.models.network import GrowingHead, Network

FILTERS = 30
SHORTEST_WINDOW = 100 + 3 * (50 + 3 * (10 + 3))  # one position is left after the last pool
_MEL_KNEE = 700 / 12_000  # the mel scale bends at 700 Hz, and MCIL samples at 12 kHz


def band_edges(filters: int, bands: str) -> Tensor:
    """Where the bands start, side by side: ``equal`` in width, or equal on the ``mel`` scale."""
    lowest, highest = 0.002, 0.498
    if bands == "equal":
        return torch.linspace(lowest, highest, filters + 1)
    ratio = (highest + _MEL_KNEE) / (lowest + _MEL_KNEE)
    return (lowest + _MEL_KNEE) * ratio ** torch.linspace(0, 1, filters + 1) - _MEL_KNEE


class SincConv(nn.Module):
    """Band-pass filters that learn only their two cut-offs (Ravanelli and Bengio 2018).

    Frequencies are in cycles per sample.
    """

    time: Tensor
    taper: Tensor

    def __init__(self, filters: int = FILTERS, taps: int = 101, bands: str = "equal") -> None:
        super().__init__()
        edges = band_edges(filters, bands)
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


def sincnet(bands: str = "equal") -> Network:
    """Three stages of filters, max-pool, batch norm and ReLU; a global average; the head."""
    extractor = nn.Sequential(
        _stage(SincConv(bands=bands)),  # (n, 1024) -> (n, 308, 30)
        _stage(LongConv(FILTERS, FILTERS, 51)),  # -> (n, 86, 30)
        _stage(LongConv(FILTERS, FILTERS, 11)),  # -> (n, 25, 30)
    )
    return Network(extractor, AveragePool(1), nn.Flatten(), GrowingHead(FILTERS, scaled=True))
