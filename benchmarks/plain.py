"""Both networks as a reader would transcribe them into PyTorch, with no thought for speed.

They are the benchmark's baseline and the tests' independent answer.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Sinc(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        edges = torch.linspace(0.002, 0.498, 31)
        self.low = nn.Parameter(edges[:-1].clone())
        self.width = nn.Parameter(edges.diff())

    def forward(self, x: Tensor) -> Tensor:
        n = torch.arange(-50, 51).to(x)
        f1 = self.low.abs().clamp(max=0.5)[:, None]
        f2 = (self.low.abs() + self.width.abs()).clamp(max=0.5)[:, None]
        g = 2 * f2 * torch.sinc(2 * f2 * n) - 2 * f1 * torch.sinc(2 * f1 * n)
        return F.conv1d(x, (g * torch.hamming_window(101, periodic=False).to(x))[:, None])


class SincNet(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        convs = [Sinc(), nn.Conv1d(30, 30, 51, bias=False), nn.Conv1d(30, 30, 11, bias=False)]
        self.features = nn.Sequential(
            *(nn.Sequential(c, nn.MaxPool1d(3), nn.BatchNorm1d(30), nn.ReLU()) for c in convs)
        )
        self.head = nn.Linear(30, classes, bias=False)
        self.scale = nn.Parameter(torch.ones(()))

    def embed(self, x: Tensor) -> Tensor:
        return self.features(x[:, None]).mean(2)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.embed(x)) * self.scale


def block(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv1d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm1d(outputs), nn.ReLU())


class IRA(nn.Module):
    def __init__(self, c: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList([nn.Sequential(block(c, c // 2, 1))])
        for size in (3, 5, 7):
            self.branches.append(nn.Sequential(block(c, c // 2, 1), block(c // 2, c // 2, size)))
        self.mix = nn.Conv1d(2 * c, c, 1)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x + self.mix(torch.cat([branch(x) for branch in self.branches], 1)))


class IRB(nn.Module):
    def __init__(self, c: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(block(c, c // 2, size, 2) for size in (1, 3, 5, 7))

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self.branches], 1)


class InceptionResNet(nn.Module):
    def __init__(self, classes: int, dropout: float = 0.5) -> None:
        super().__init__()
        self.features = nn.Sequential(nn.Conv1d(1, 32, 9, 8, 4), nn.MaxPool1d(2))
        for channels in (32, 64):
            self.features.extend([*(IRA(channels) for _ in range(5)), IRB(channels)])
        self.classifier = nn.Sequential(nn.AdaptiveAvgPool1d(8))
        for inputs, outputs in ((1024, 64), (64, 128)):
            self.classifier.extend(
                [nn.Flatten(), nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs)]
            )
            self.classifier.extend([nn.ReLU(), nn.Dropout(dropout)])
        self.classifier.append(nn.Linear(128, classes))

    def forward(self, x: Tensor) -> Tensor:
        return self.classifier(self.features(x[:, None]))
