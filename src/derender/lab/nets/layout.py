"""The chart layout network: a small U-Net, its batches and its losses."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from derender.kinds.chart.detect.channels import (
    ATTRIBUTE_CHANNELS,
    ATTRIBUTE_SLICES,
    ATTRIBUTES,
    COARSE,
    FINE,
    WEIGHTS,
    as_input,
)
from derender.lab.generate.chart.paint.figure import paint
from derender.lab.generate.chart.paint.fonts import families
from derender.lab.nets.layers import AxialContext, Residual, Up, convolution
from derender.lab.nets.recipe import Recipe
from derender.scene.base import Array

SIZES = ((352, 256), (352, 256), (320, 288), (256, 320), (416, 224), (288, 224), (448, 320))  # of a batch's pictures
# What counts for more or less than 1 in the loss.
MAP_WEIGHTS = {
    "marker": 3.0, "text": 2.5, "line": 1.5, "edge": 1.5, "grid": 0.5, "rule": 0.5, "x_tick": 0.7, "y_tick": 0.7,
    "annotation": 0.3, "key": 1.3, "bar": 1.3, "box": 1.3, "cells": 0.3, "pie": 0.4, "band": 0.5, "area": 0.6,
}  # fmt: skip
ATTRIBUTE_WEIGHTS = {"text_role": 1.5, "em": 4.0, "size": 1.5, "shape": 0.4, "hollow": 0.3, "fitted": 0.4, "turn": 1.0}
LEAST_AREA = 40.0  # cells a picture; it steadies the loss of a map that is empty in a batch


class LayoutNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down2 = convolution(3, 16, 2, kernel=4)
        self.down4 = nn.Sequential(convolution(16, 32, 2), convolution(32, 40))
        self.down8 = nn.Sequential(convolution(40, 64, 2), convolution(64, 64))
        self.down16 = nn.Sequential(convolution(64, 96, 2), Residual(96))
        self.down32 = nn.Sequential(convolution(96, 128, 2), AxialContext(128), Residual(128), AxialContext(128))
        self.up16, self.up8, self.up4 = Up(128, 96, True), Up(96, 64, True), Up(64, 40, False)
        self.up2 = Up(40, 16, False)
        self.fine_head = nn.Conv2d(16, len(FINE), 1)
        # The 16 channels at stride 2 only have to sharpen what stride 4 says.
        self.rough_head = nn.Conv2d(40, len(FINE), 1)
        self.coarse_head = nn.Conv2d(40, len(COARSE), 1)
        self.attribute_head = nn.Conv2d(40, ATTRIBUTE_CHANNELS, 1)
        self.context_head = nn.Conv2d(64, ATTRIBUTE_CHANNELS + len(COARSE), 1)
        nn.init.constant_(self.fine_head.bias, -4.5)
        nn.init.constant_(self.coarse_head.bias, -3.0)

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """(N, 3, H, W) to logits: the fine maps at stride 2, and the coarse maps and attributes at stride 4."""
        at2 = self.down2(picture)
        at4 = self.down4(at2)
        at8 = self.down8(at4)
        at16 = self.down16(at8)
        at8 = self.up8(self.up16(self.down32(at16), at16), at8)
        at4 = self.up4(at8, at4)
        fine = self.fine_head(self.up2(at4, at2)) + functional.interpolate(self.rough_head(at4), scale_factor=2.0)
        context = functional.interpolate(self.context_head(at8), scale_factor=2.0)
        coarse, attributes = context.split([len(COARSE), ATTRIBUTE_CHANNELS], 1)
        return fine, self.coarse_head(at4) + coarse, self.attribute_head(at4) + attributes


def batch(seed: str, count: int) -> list[Array]:
    size = Random(seed).choice(SIZES)
    painted = [paint(Random(f"{seed} {index}"), size) for index in range(count)]
    pictures = np.stack([as_input(pixels) for pixels, _ in painted])
    fine = np.stack([labels.fine for _, labels in painted])
    coarse = np.stack([labels.coarse for _, labels in painted])
    return [pictures, fine, coarse, np.stack([labels.attributes for _, labels in painted])]


class _MapLoss(torch.autograd.Function):
    """For each map, cross-entropy plus soft Dice loss, in which a sparse picture counts as a full one does.

    The gradient is written out, since autograd's costs as much as the network does.
    """

    @staticmethod
    def forward(context: torch.autograd.function.FunctionCtx, logits: Tensor, levels: Tensor) -> Tensor:
        truth = levels.float().div_(255).flatten(2)  # (N, maps, cells)
        odds = logits.contiguous().flatten(2).sigmoid()
        area = truth.sum(2)
        share = 1 / (area > 1).sum(0).clamp(min=1)  # of each picture, among those that have the map
        overlap = 2 * torch.linalg.vecdot(odds, truth) + LEAST_AREA / 8
        total = odds.norm(dim=2).square() + truth.norm(dim=2).square() + LEAST_AREA / 8
        weight = torch.where(area > 1, share, 0.5 / len(truth))
        dice = (odds * (2 * weight * overlap / total**2)[..., None]).addcmul_(truth, (-2 * weight / total)[..., None])
        dice.mul_(torch.addcmul(odds, odds, odds, value=-1))
        # A map that is nearly always empty must not be ruled by its few false cells.
        scale = 0.5 / (area.sum(0) + LEAST_AREA * len(truth) + 0.002 * truth[:, 0].numel())
        context.save_for_backward(dice.addcmul_(odds.sub_(truth), scale[:, None]).view(logits.shape))
        return (weight * (1 - overlap / total)).sum(0)  # only the Dice part is reported

    @staticmethod
    def backward(context: torch.autograd.function.FunctionCtx, weights: Tensor) -> tuple[Tensor, None]:
        gradient = context.saved_tensors[0].mul_(weights[:, None, None])
        return gradient.contiguous(memory_format=torch.channels_last), None


def _attribute_pairs(logits: Tensor, targets: Tensor) -> dict[str, tuple[Tensor, Tensor]]:
    """Each attribute's outputs and true values, at the cells that have one."""
    labelled = ~targets.isnan().all(1)
    outputs, truths = logits.permute(0, 2, 3, 1)[labelled], targets.permute(0, 2, 3, 1)[labelled]
    known = ~truths.isnan()
    return {
        name: (outputs[known[:, index], part], truths[known[:, index], index])
        for index, (name, part) in enumerate(ATTRIBUTE_SLICES.items())
    }


def losses(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, Tensor]:
    dice = torch.cat([_MapLoss.apply(outputs[0], targets[0]), _MapLoss.apply(outputs[1], targets[1])])
    parts = {name: loss * MAP_WEIGHTS.get(name, 1.0) for name, loss in zip(FINE + COARSE, dice, strict=True)}
    for name, (output, truth) in _attribute_pairs(outputs[2], targets[2]).items():
        if ATTRIBUTES[name]:
            loss = functional.cross_entropy(output, truth.long(), reduction="sum")
        else:
            loss = functional.smooth_l1_loss(output[:, 0], truth, reduction="sum", beta=0.1)
        parts[name] = loss / (len(truth) + LEAST_AREA) * ATTRIBUTE_WEIGHTS.get(name, 0.5)
    return parts


def scores(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, float]:
    """The F1 of each map's cells, the accuracy of each class, and the mean error of each size's logarithm."""
    found = {}
    for names, logits, levels in zip((FINE, COARSE), outputs, targets, strict=False):
        for index, name in enumerate(names):
            said, true = logits[:, index] > 0, levels[:, index] > 127
            if true.any():
                found[name] = float(2 * (said & true).sum() / (said.sum() + true.sum()))
    for name, (output, truth) in _attribute_pairs(outputs[2], targets[2]).items():
        if len(truth):
            each = (output.argmax(1) == truth).float() if ATTRIBUTES[name] else (output[:, 0] - truth).abs()
            found[name] = float(each.mean())
    return found


RECIPE = Recipe(
    WEIGHTS, ("fine", "coarse", "attributes"), LayoutNetwork, batch, losses, scores, families, quantised=True
)
