"""R-REMIND's network: the paper's Table 4."""

from collections import OrderedDict

import torch
from torch import Tensor, nn

from faultcl_lib.models import fast
from faultcl_lib.models.layers import AveragePool, Conv, ConvBlock, MaxPool
from faultcl_lib.models.network import GrowingHead, Network

POOLED_POSITIONS = 8


class InceptionA(nn.Module):
    """IR-A: four branches (1; 1 then 3; 1 then 5; 1 then 7), mixed and added to the input."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        half = channels // 2
        self.entry = ConvBlock(channels, 4 * half, 1)  # the four 1 x 1 blocks, side by side
        self.branches = nn.ModuleList(ConvBlock(half, half, size) for size in (3, 5, 7))
        self.mix = nn.Linear(4 * half, channels)  # the last 1 x 1 convolution

    def forward(self, x: Tensor) -> Tensor:
        one, *entries = self.entry(x).chunk(4, dim=2)
        three, five, seven = (block(h) for block, h in zip(self.branches, entries, strict=True))
        return fast.mix_and_add(x, self.mix, [one, three, five, seven])


class InceptionB(nn.Module):
    """IR-B: four strided branches (1, 3, 5, 7). Half the positions, twice the channels."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            ConvBlock(channels, channels // 2, size, stride=2) for size in (1, 3, 5, 7)
        )

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([block(x) for block in self.branches], dim=2)


def inception_extractor(blocks: str) -> tuple[nn.Sequential, int]:
    """The extractor and its output channels. In ``blocks``, 0 is an IR-A and 1 an IR-B."""
    channels = 32
    layers: OrderedDict[str, nn.Module] = OrderedDict(
        conv=Conv(1, channels, 9, stride=8),  # (n, 2560) -> (n, 320, 32)
        pool=MaxPool(2),  # -> (n, 160, 32)
    )
    a_modules = b_modules = 0
    for block in blocks:
        if block == "0":
            a_modules += 1
            layers[f"a{a_modules}"] = InceptionA(channels)
        else:
            b_modules += 1
            layers[f"b{b_modules}"] = InceptionB(channels)  # -> (n, 80, 64), then (n, 40, 128)
            channels *= 2
    return nn.Sequential(layers), channels


def with_classifier(
    extractor: nn.Sequential, channels: int, hidden: tuple[int, ...], dropout: float
) -> Network:
    """Put R-REMIND's classification network behind an extractor."""
    neck = nn.Sequential(nn.Flatten())
    width = POOLED_POSITIONS * channels
    for size in hidden:
        neck += nn.Sequential(
            nn.Linear(width, size), nn.BatchNorm1d(size), nn.ReLU(), nn.Dropout(dropout)
        )
        width = size
    return Network(extractor, AveragePool(POOLED_POSITIONS), neck, GrowingHead(width))
