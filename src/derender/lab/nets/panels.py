"""The panel network, its batches and its losses. Each cell gives a class and its panel's box, as in FCOS.

Tian et al., FCOS: Fully Convolutional One-Stage Object Detection, ICCV 2019.
"""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from derender.lab.generate.chart.paint.fonts import families
from derender.lab.generate.pages.paste import Page, paste_up
from derender.lab.nets.layers import AxialContext, Residual, Up, convolution
from derender.lab.nets.recipe import Recipe
from derender.scene.base import Array
from derender.scene.boxes import area
from derender.vision.segment.channels import CLASSES, STRIDE, USUAL_REACH_PX, WEIGHTS, as_input

# Of a batch's pictures.
SIZES = (
    (384, 480),
    (384, 480),
    (416, 512),
    (352, 416),
    (448, 320),
    (384, 288),
    (480, 256),
    (576, 256),
)
USUAL_CELLS = 200.0  # of a panel; the cells of a smaller one count for more


class PanelNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down4 = nn.Sequential(convolution(3, 16, 4, kernel=6), convolution(16, 24))
        self.down8 = nn.Sequential(convolution(24, 40, 2), convolution(40, 40))
        self.down16 = nn.Sequential(convolution(40, 64, 2), Residual(64))
        self.down32 = nn.Sequential(convolution(64, 96, 2), Residual(96), AxialContext(96), Residual(96), Residual(96))
        self.up16, self.up8 = Up(96, 64, True), Up(64, 40, False)
        self.near_head = nn.Conv2d(40, len(CLASSES) + 5, 1)
        self.far_head = nn.Conv2d(64, len(CLASSES) + 5, 1)

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """(N, 3, H, W) to the classes' logits, the logarithms of the reaches to four sides, and a letter's logit."""
        at8 = self.down8(self.down4(picture))
        at16 = self.down16(at8)
        at16 = self.up16(self.down32(at16), at16)
        both = self.near_head(self.up8(at16, at8)) + functional.interpolate(self.far_head(at16), scale_factor=2.0)
        classes, reaches, letters = both.split([len(CLASSES), 4, 1], 1)
        return classes, reaches, letters - 4


def targets_of(page: Page) -> list[Array]:
    """For each cell: its class, its distances in pixels to the sides of its panel, its weight, and any letter."""
    ys, xs = (np.mgrid[: page.size[1] // STRIDE, : page.size[0] // STRIDE].astype(np.float32) + 0.5) * STRIDE
    classes, reaches = np.zeros(xs.shape, np.int64), np.ones((4, *xs.shape), np.float32)
    weights, letters = np.ones_like(xs), np.zeros_like(xs)
    for name, box in sorted(page.panels, key=lambda panel: -area(panel[1])):
        own = np.stack([xs - box[0], ys - box[1], box[2] - xs, box[3] - ys])
        inside = own.min(axis=0) > -1
        classes[inside], reaches[:, inside] = CLASSES.index(name), own[:, inside].clip(1)
        weights[inside] = np.clip(np.sqrt(USUAL_CELLS / max(inside.sum(), 1)), 0.4, 2.5)
    for at in page.letters:
        letters[np.maximum(np.abs(xs - at.real), np.abs(ys - at.imag)) < 0.7 * STRIDE] = 1
    return [classes, reaches, weights, letters]


def batch(seed: str, count: int) -> list[Array]:
    size = Random(seed).choice(SIZES)
    pasted = [paste_up(Random(f"{seed} {index}"), size) for index in range(count)]
    rows = [[as_input(pixels), *targets_of(page)] for pixels, page in pasted]
    return [np.stack(column) for column in zip(*rows, strict=True)]


def _overlaps(logarithms: Tensor, targets: Sequence[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
    """At each cell of a panel: the IoU of the box that it gives, its error in logarithms, and its weight."""
    inside = targets[0] > 0
    said, true = logarithms.permute(0, 2, 3, 1)[inside], targets[1].permute(0, 2, 3, 1)[inside]
    reaches = USUAL_REACH_PX * said.clamp(max=3.5).exp()
    own, wanted, shared = ((one[:, :2] + one[:, 2:]).prod(1) for one in (reaches, true, torch.minimum(reaches, true)))
    misses = (said - (true / USUAL_REACH_PX).log()).abs().mean(1)
    return shared / (own + wanted - shared), misses, targets[2][inside]


def losses(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, Tensor]:
    overlaps, misses, weights = _overlaps(outputs[1], targets)
    letters = functional.binary_cross_entropy_with_logits(outputs[2][:, 0], targets[3], reduction="sum")
    return {
        "class": 2 * (functional.cross_entropy(outputs[0], targets[0], reduction="none") * targets[2]).mean(),
        "box": (weights * (0.5 * misses - 1.5 * overlaps.log())).sum() / (weights.sum() + 1),
        "letter": 0.3 * letters / (targets[3].sum() + 30),
    }


def scores(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, float]:
    """The F1 of each class's cells and of the letters', and the mean IoU of the boxes that the cells give."""
    said = outputs[0].argmax(1)
    pairs: dict[str, tuple[Tensor, Tensor]] = {
        name: (said == index, targets[0] == index) for index, name in enumerate(CLASSES)
    }
    pairs["letter"] = outputs[2][:, 0] > 0, targets[3] > 0
    found = {name: float(2 * (a & b).sum() / (a.sum() + b.sum())) for name, (a, b) in pairs.items() if b.any()}
    overlaps = _overlaps(outputs[1], targets)[0]
    return found | ({"box": float(overlaps.mean())} if len(overlaps) else {})


RECIPE = Recipe(WEIGHTS, ("classes", "reaches", "letters"), PanelNetwork, batch, losses, scores, families)
