"""The marker network: a small U-Net that gives the density of markers, its batches and its losses."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, count, islice
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from derender.kinds.chart.detect.channels import ATTRIBUTES
from derender.kinds.chart.detect.closeup import HOLLOW, INK, MARKER_PX, SHAPE, SIZE, SPREAD_PX, STRIDE, WEIGHTS
from derender.lab.generate.chart.paint.closeups import SIDE, Closeup, paint_closeups
from derender.lab.generate.chart.paint.fonts import families
from derender.lab.nets.layers import Residual, Up, convolution
from derender.lab.nets.recipe import Recipe
from derender.scene.base import Array

USUAL_COUNT = 8.0  # markers in a close-up; losses are shared among so many, so that a sparse batch counts for less
NEAR_PX = 2  # how far from a marker its density counts as found


class MarkerNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down2 = nn.Sequential(convolution(3, 24, 2, kernel=4), convolution(24, 24))
        self.down4 = nn.Sequential(convolution(24, 48, 2), Residual(48))
        self.down8 = nn.Sequential(convolution(48, 80, 2), Residual(80))
        self.up4 = Residual(48)
        self.merge4, self.merge2 = Up(80, 48), Up(48, 24)
        self.density_head = nn.Conv2d(24, STRIDE**2, 3, padding=1)
        self.attribute_head = nn.Conv2d(24, INK.stop, 1)
        self.context_head = nn.Conv2d(48, INK.stop, 1)
        nn.init.constant_(self.density_head.bias, -7.0)

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        """(N, 3, H, W) to the logarithm of the markers at each pixel, (N, 1, H, W), and the attributes at stride 2."""
        at2 = self.down2(picture)
        at4 = self.down4(at2)
        at4 = self.up4(self.merge4(self.down8(at4), at4))
        at2 = self.merge2(at4, at2)
        attributes = self.attribute_head(at2) + functional.interpolate(self.context_head(at4), scale_factor=2.0)
        return functional.pixel_shuffle(self.density_head(at2), STRIDE), attributes


def _density(closeup: Closeup) -> Array:
    """A Gaussian of mass 1 at each marker."""
    steps = np.arange(SIDE) + 0.5
    across, down = (
        np.exp(-0.5 * ((steps - at[:, None]) / SPREAD_PX) ** 2) for at in (closeup.places.real, closeup.places.imag)
    )
    return np.asarray(down.T @ across / (2 * np.pi * SPREAD_PX**2), np.float32)


def _rows(index: int, closeup: Closeup) -> list[list[float]]:
    """For each marker: its close-up, its cell, its shape, hollowness and size, and its ink."""
    return [
        [index, at.imag // STRIDE, at.real // STRIDE, ATTRIBUTES["shape"].index(one.shape), one.hollow, size, *ink]
        for at, one, size, ink in zip(
            closeup.places, closeup.symbols, np.log(closeup.sizes / MARKER_PX), closeup.inks, strict=True
        )
        if 0 <= at.real < SIDE and 0 <= at.imag < SIDE
    ]


def batch(seed: str, size: int) -> list[Array]:
    painted = chain.from_iterable(paint_closeups(Random(f"{seed} {index}")) for index in count())
    closeups = list(islice(painted, size))
    markers = [row for index, one in enumerate(closeups) for row in _rows(index, one)]
    return [
        np.stack([one.contrast for one in closeups]),
        np.stack([_density(one) for one in closeups])[:, None],
        np.array(markers, np.float32).reshape(-1, 9),
    ]


def _at_markers(attributes: Tensor, markers: Tensor) -> Tensor:
    index, y, x = markers[:, :3].long().T
    return attributes[index, :, y, x]


def losses(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, Tensor]:
    """The density's is the deviance of a Poisson process, so that its mass round a place is the markers expected."""
    (logs, attributes), (density, markers) = outputs, targets
    said, share = _at_markers(attributes, markers), 2 / (len(markers) + USUAL_COUNT * len(logs))
    deviance = logs.clamp(max=2).exp() - density * (1 + logs) + torch.xlogy(density, density)
    hollow = functional.binary_cross_entropy_with_logits(said[:, HOLLOW], markers[:, 4], reduction="sum")
    parts = {
        "density": 4 * deviance.sum(),
        "shape": 0.8 * functional.cross_entropy(said[:, SHAPE], markers[:, 3].long(), reduction="sum"),
        "hollow": 0.7 * hollow,
        "size": functional.smooth_l1_loss(said[:, SIZE], markers[:, 5], reduction="sum", beta=0.05),
        "ink": 0.7 * functional.smooth_l1_loss(said[:, INK], markers[:, 6:], reduction="sum", beta=0.05),
    }
    return {name: loss * share for name, loss in parts.items()}


def scores(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, float]:
    """The share of the density that is near where it should be, the classes' accuracy, and the numbers' errors."""
    (logs, attributes), (density, markers) = outputs, targets
    if not len(markers):
        return {}
    said = _at_markers(attributes, markers)
    found, true = (functional.avg_pool2d(one, 2 * NEAR_PX + 1, 1) for one in (logs.exp(), density))
    return {
        "density": float(2 * torch.minimum(found, true).sum() / (found + true).sum()),
        "shape": float((said[:, SHAPE].argmax(1) == markers[:, 3]).float().mean()),
        "hollow": float(((said[:, HOLLOW] > 0) == markers[:, 4]).float().mean()),
        "size": float((said[:, SIZE] - markers[:, 5]).abs().mean()),
        "ink": float((said[:, INK] - markers[:, 6:]).abs().mean()),
    }


RECIPE = Recipe(WEIGHTS, ("density", "attributes"), MarkerNetwork, batch, losses, scores, families, quantised=True)
