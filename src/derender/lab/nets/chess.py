"""The network that names what stands on a square of a chess board."""

from __future__ import annotations

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional

from derender.kinds.chess.network import CLASSES, SQUARE_PX, WEIGHTS
from derender.lab.generate.chess.examples import batch
from derender.lab.generate.chess.pieces import installed_sets
from derender.lab.nets.layers import plain_convolution
from derender.lab.nets.recipe import Recipe


class SquareNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            plain_convolution(1, 24, 2, kernel=5), plain_convolution(24, 32), plain_convolution(32, 48, 2),
            plain_convolution(48, 64), plain_convolution(64, 96, 2),
            nn.Flatten(), nn.Linear(96 * (SQUARE_PX // 8) ** 2, 128), nn.ReLU(),
        )  # fmt: skip
        self.head = nn.Linear(128, len(CLASSES))

    def forward(self, tiles: Tensor) -> tuple[Tensor]:
        return (self.head(self.body(tiles)),)


def losses(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, Tensor]:
    return {"piece": functional.cross_entropy(outputs[0], targets[0], label_smoothing=0.01)}


def scores(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, float]:
    return {"right": float((outputs[0].argmax(1) == targets[0]).float().mean())}


RECIPE = Recipe(WEIGHTS, ("scores",), SquareNetwork, batch, losses, scores, lambda: list(installed_sets()))
