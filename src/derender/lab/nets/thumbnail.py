"""The network that says from a thumbnail whether a picture is a diagram, and how large its text is."""

from __future__ import annotations

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional

from derender.lab.generate.graph.examples import thumbnail_batch
from derender.lab.nets.diagram import Residual, fonts
from derender.lab.nets.layers import plain_convolution as layer
from derender.lab.nets.recipe import Recipe
from derender.vision.diagram.thumbnail import WEIGHTS


class ThumbnailClassifier(nn.Module):
    """For each place of a thumbnail: its weight, the logit that this is a diagram, and the log of its text's size."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            layer(3, 16, 2, kernel=4), layer(16, 32, 2), layer(32, 48, 2), Residual(48), layer(48, 64, 2),
            Residual(64), layer(64, 64, 2), Residual(64), Residual(64),
        )  # fmt: skip
        self.head = nn.Conv2d(64, 3, 1)

    def forward(self, picture: Tensor) -> tuple[Tensor]:
        return (self.head(self.body(picture)),)


def _pooled(places: Tensor) -> tuple[Tensor, Tensor]:
    weight, logit, size = places.flatten(2).unbind(1)
    return (weight.softmax(1) * logit).sum(1), (weight.softmax(1) * size).sum(1)


def losses(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, Tensor]:
    (logit, size), (is_diagram, true_size) = _pooled(outputs[0]), targets[0].unbind(1)
    return {
        "diagram": functional.binary_cross_entropy_with_logits(logit, 0.005 + 0.99 * is_diagram),
        "size": ((size - true_size).abs() * is_diagram).sum() / (is_diagram.sum() + 1),
    }


def scores(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, float]:
    """The share of diagrams whose text's size is right within a fifth, and of pictures whose class is right."""
    (logit, size), (is_diagram, true_size) = _pooled(outputs[0]), targets[0].unbind(1)
    sized = (((size - true_size).abs() < 0.2) * is_diagram).sum() / is_diagram.sum().clamp(min=1)
    return {"size": float(sized), "diagram": float(((logit > 0) == (is_diagram > 0)).float().mean())}


RECIPE = Recipe(WEIGHTS, ("places",), ThumbnailClassifier, thumbnail_batch, losses, scores, fonts)
