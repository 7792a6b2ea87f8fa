"""The two other extractors of R-REMIND's Table 6. Each comes with its output channels."""

from torch import Tensor, nn

from faultcl_lib.models.layers import ConvBlock, MaxPool


def cnn_extractor() -> tuple[nn.Sequential, int]:
    """Model 1: three convolutions and two max-pools. The paper gives no sizes; these are ours."""
    layers = nn.Sequential(  # (n, 2560) -> (n, 40, 128), as the Inception-ResNet
        ConvBlock(1, 32, 9, stride=8),
        MaxPool(2),
        ConvBlock(32, 64, 5),
        MaxPool(2),
        ConvBlock(64, 128, 3, stride=2),
    )
    return layers, 128


class _Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.body = nn.Sequential(
            ConvBlock(inputs, outputs, 3, stride), ConvBlock(outputs, outputs, 3, relu=False)
        )
        self.shortcut = (
            nn.Identity() if stride == 1 else ConvBlock(inputs, outputs, 1, stride, relu=False)
        )

    def forward(self, x: Tensor) -> Tensor:
        return (self.body(x) + self.shortcut(x)).relu_()


def resnet_extractor() -> tuple[nn.Sequential, int]:
    """Model 2: ResNet-18 (He et al. 2016) with one-dimensional convolutions."""
    layers = nn.Sequential(ConvBlock(1, 64, 7, stride=2), MaxPool(3, stride=2, padding=1))
    for inputs, outputs in ((64, 64), (64, 128), (128, 256), (256, 512)):
        layers.extend([_Residual(inputs, outputs), _Residual(outputs, outputs)])
    return layers, 512  # (n, 2560) -> (n, 80, 512)
