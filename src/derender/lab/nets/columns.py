"""The column network: convolutions over a strip and then along it, its batches and its losses."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, count, islice
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from derender.kinds.chart.detect.column import CHANNELS, COLUMNS, PARTS, ROWS, WEIGHTS
from derender.lab.generate.chart.paint.columns import paint_columns
from derender.lab.generate.chart.paint.fonts import families
from derender.lab.nets.layers import convolution
from derender.lab.nets.recipe import Recipe
from derender.scene.base import Array

WIDTH = 80  # channels along the strip
STEPS = ROWS // 2  # its length there
SPREAD_ROWS = 0.6  # the standard deviation of a target
NEAR_ROWS = 1.5  # within which an estimate counts as right


def _along(before: int, after: int, kernel: int = 3, dilation: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(before, after, (kernel, 1), 1, (dilation * (kernel // 2), 0), (dilation, 1), bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class _Compare(nn.Module):
    """Tells each row of its mirror image, the mark and the whole strip. Whiskers are often symmetric."""

    def __init__(self) -> None:
        super().__init__()
        self.summary = nn.Conv2d(2 * WIDTH, WIDTH, 1)
        self.mix = _along(3 * WIDTH, WIDTH, 1)

    def forward(self, rows: Tensor) -> Tensor:
        mark = rows[:, :, STEPS // 2 - 1 : STEPS // 2 + 1].mean(2, keepdim=True)
        summary = self.summary(torch.cat([mark, rows.amax(2, keepdim=True)], 1))
        return rows + self.mix(torch.cat([rows + summary, rows.flip(2), rows * summary.tanh()], 1))


class _Dilated(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.body = _along(WIDTH, WIDTH, 3, dilation)

    def forward(self, rows: Tensor) -> Tensor:
        return rows + self.body(rows)


class ColumnNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.strip = nn.Sequential(convolution(3, 24, 2, kernel=4), convolution(24, 24))
        self.rows = nn.Sequential(
            nn.Conv2d(24, WIDTH, (3, COLUMNS // 2), 1, (1, 0), bias=False), nn.BatchNorm2d(WIDTH), nn.ReLU(inplace=True)
        )
        self.position_head = nn.Parameter(0.1 * torch.randn(1, WIDTH, STEPS, 1))
        self.body = nn.Sequential(
            *map(_Dilated, (1, 2)), _Compare(), *map(_Dilated, (4, 8, 16)), _Compare(), *map(_Dilated, (3, 1))
        )
        self.row_head = nn.Conv2d(WIDTH, 2 * len(CHANNELS), (3, 1), padding=(1, 0))
        self.absence_head = nn.Conv2d(WIDTH, len(CHANNELS), 1)

    def forward(self, strips: Tensor) -> tuple[Tensor]:
        """(N, 3, ROWS, COLUMNS) to logits, (N, CHANNELS, ROWS + 1)."""
        rows = self.body(self.rows(self.strip(strips)) + self.position_head)
        logits = self.row_head(rows).reshape(-1, len(CHANNELS), 2, STEPS).transpose(2, 3).flatten(2)
        absent = self.absence_head(rows[:, :, STEPS // 2 - 1 : STEPS // 2 + 1].mean(2, keepdim=True))
        return (torch.cat([logits, absent.flatten(2)], 2),)


def batch(seed: str, size: int) -> list[Array]:
    painted = chain.from_iterable(paint_columns(Random(f"{seed} {index}")) for index in count())
    return [np.stack(arrays) for arrays in zip(*islice(painted, size), strict=True)]


def losses(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, Tensor]:
    known = ~targets[0].isnan()
    rows = targets[0][known][:, None]
    bell = (-0.5 * ((torch.arange(ROWS, device=rows.device) + 0.5 - rows) / SPREAD_ROWS) ** 2).softmax(1)
    truth = torch.cat([bell * (rows >= 0), rows < 0], 1)
    return {"rows": functional.kl_div(outputs[0][known].log_softmax(1), truth, reduction="sum") / len(known)}


def scores(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, float]:
    """For each sort, the share of marks whose parts are all found, and none that they lack."""
    said, rows = outputs[0].argmax(2), targets[0]
    right = torch.where(rows < 0, said == ROWS, (said + 0.5 - rows).abs() < NEAR_ROWS) | rows.isnan()
    own = {sort: rows[:, CHANNELS.index((sort, "value"))] >= 0 for sort in PARTS}
    return {sort: float(right[marks].all(1).float().mean()) for sort, marks in own.items() if marks.any()}


RECIPE = Recipe(WEIGHTS, ("rows",), ColumnNetwork, batch, losses, scores, families)
