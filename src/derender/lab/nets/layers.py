"""The layers that our U-Nets are made of."""

from __future__ import annotations

from torch import Tensor, nn
from torch.nn import functional


def convolution(before: int, after: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


def plain_convolution(before: int, after: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    """With no batch norm, for batches of so few pictures that their statistics would swing with each background."""
    return nn.Sequential(nn.Conv2d(before, after, kernel, stride, (kernel - 1) // 2), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(convolution(width, width), *convolution(width, width)[:2])

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.body(features))


class AxialContext(nn.Module):
    """Tells each cell what is in its row and its column, so that ticks, labels and marks inform each other.

    Maxima, unlike means, are the same in a picture of any size.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.rows = nn.Conv2d(width, width, (3, 1), padding=(1, 0), bias=False)
        self.columns = nn.Conv2d(width, width, (1, 3), padding=(0, 1), bias=False)
        nn.init.normal_(self.rows.weight, std=0.01)
        nn.init.normal_(self.columns.weight, std=0.01)

    def forward(self, features: Tensor) -> Tensor:
        rows, columns = features.amax(3, keepdim=True), features.amax(2, keepdim=True)
        return features + self.rows(rows) + self.columns(columns)


class Up(nn.Module):
    def __init__(self, deep: int, width: int, context: bool = False) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(deep, width, 1, bias=False)
        self.context = AxialContext(width) if context else nn.Identity()
        self.mix = convolution(width, width)

    def forward(self, deep: Tensor, skipped: Tensor) -> Tensor:
        return self.mix(self.context(skipped + functional.interpolate(self.narrow(deep), scale_factor=2.0)))
