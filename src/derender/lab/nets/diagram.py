"""The U-Net that says what each pixel of a diagram belongs to, and its losses."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from derender.lab.generate.graph.examples import parser_batch
from derender.lab.generate.graph.paint.drawn.pictograms import ICON_FONTS
from derender.lab.generate.graph.paint.drawn.style import HANDWRITING, PRINT, system_fonts
from derender.lab.nets.layers import plain_convolution as layer
from derender.lab.nets.recipe import Recipe
from derender.vision.diagram.classes import COARSE, MAPS, MARKS
from derender.vision.diagram.maps import WEIGHTS


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.body = nn.Conv2d(width, width, 3, 1, dilation, dilation)

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.body(features))


class Parser(nn.Module):
    """It takes about 11,000 products a pixel. Widths are multiples of 16, which vector units take whole."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList([
            layer(3, 32, 2, kernel=4),
            nn.Sequential(layer(32, 48, 2), Residual(48)),
            nn.Sequential(layer(48, 64, 2), Residual(64), Residual(64)),
            nn.Sequential(layer(64, 96, 2), Residual(96), Residual(96, 2)),
            nn.Sequential(layer(96, 96, 2), Residual(96), Residual(96, 2), Residual(96, 3)),
        ])  # fmt: skip
        self.narrow = nn.ModuleList(layer(a, b, kernel=1) for a, b in ((96, 96), (96, 64), (64, 48), (48, 32)))
        self.up = nn.ModuleList([Residual(96), nn.Sequential(Residual(64), Residual(64)), Residual(48), Residual(32)])
        self.maps_head = nn.Conv2d(32, 4 * len(MAPS), 1)
        self.lines_head = nn.Conv2d(32, len(MARKS) + 3, 1)
        self.coarse_head = nn.Conv2d(48, sum(map(len, COARSE)), 1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits. Each 2 x 2 block of a map comes as four channels."""
        skips, levels = [], []
        for stage in self.down:
            skips.append(features := stage(features))
        for narrow, stage, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            levels.append(features := stage(skip + functional.interpolate(narrow(features), scale_factor=2.0)))
        return self.maps_head(features), self.lines_head(features), self.coarse_head(levels[-2])


def _true_maps(planes: Tensor) -> Tensor:
    """(N, 4 * len(MAPS), H / 2, W / 2), as the network gives them."""
    shape, _, role, _, mark, _, _, frames = planes.unbind(1)
    maps = torch.stack([shape > 0, mark > 0, role > 0, *(frames & 1 << bit > 0 for bit in range(4))], 1)
    return functional.pixel_unshuffle(maps, 2).contiguous(memory_format=torch.channels_last).float()


def _cells(values: Tensor, where: Tensor) -> Tensor:
    """(count, C) of (N, C, H, W). Lines and text cover little of a picture, so their losses are taken there alone."""
    return values.permute(0, 2, 3, 1)[where]


def _class_loss(logits: Tensor, plane: Tensor, weights: Tensor) -> Tensor:
    """A plane holds a class's index plus one."""
    where = (plane > 0) & (weights > 0)
    wrong = functional.cross_entropy(_cells(logits, where), plane[where].long() - 1, reduction="none")
    return (wrong * weights[where]).sum() / (weights[where].sum() + 100)


def _line_losses(lines: Tensor, mark: Tensor, dashed: Tensor, flow: Tensor) -> dict[str, Tensor]:
    on_line = mark > 0
    rest, angle = _cells(lines, on_line)[:, len(MARKS) :], (flow[on_line] - 0.5) * (math.tau / 254)
    heading = torch.stack([angle.cos(), angle.sin()], 1) * (flow[on_line] > 0)[:, None]
    dashes = functional.binary_cross_entropy_with_logits(rest[:, 0], dashed[on_line].float(), reduction="sum")
    return {
        "mark": _class_loss(lines[:, : len(MARKS)], mark, 1 + 4 * (mark > 1)),
        "dashed": 0.5 * dashes / (len(rest) + 100),
        "flow": 0.5 * ((rest[:, 1:] - heading) ** 2).sum() / (len(rest) + 100),
    }


def losses(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, Tensor]:
    (maps, lines, coarse), planes = outputs, targets[0]
    truth, odds = _true_maps(planes), maps.sigmoid()
    wrong = functional.binary_cross_entropy_with_logits(maps, truth, reduction="none").mean((0, 2, 3))
    dice = 1 - (2 * (odds * truth).sum((0, 2, 3)) + 50) / (odds.sum((0, 2, 3)) + truth.sum((0, 2, 3)) + 50)
    shape, symbol, role, turn = planes[:, :4, 2::4, 2::4].unbind(1)
    # A small node counts for as much as a large one.
    by_node = 1 / (functional.avg_pool2d((shape > 0).float()[:, None], 21, 1, 10)[:, 0] + 0.05) ** 2
    weights = by_node, by_node, 1 + (role > 1), role > 0
    parts = zip(coarse.split([len(names) for names in COARSE], 1), (shape, symbol, role, turn), weights, strict=True)
    return {
        "maps": 25 * wrong.mean() + 20 * wrong[4:8].mean(),
        "dice": 3 * dice[:12].mean() + dice[12:].mean(),
        "classes": 0.4 * torch.stack([_class_loss(*part) for part in parts]).sum(),
        **_line_losses(lines, *planes[:, 4:7, ::2, ::2].unbind(1)),
    }


def scores(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, float]:
    """The F1 of each map's pixels."""
    said, true = (maps.transpose(0, 1).reshape(len(MAPS), -1) > 0 for maps in (outputs[0], _true_maps(targets[0])))
    pairs = zip(MAPS, said, true, strict=True)
    return {name: float(2 * (a & b).sum() / (a.sum() + b.sum())) for name, a, b in pairs if b.any()}


def fonts() -> list[str]:
    return [Path(path).name for path in system_fonts((*PRINT, *HANDWRITING, *ICON_FONTS))]


RECIPE = Recipe(WEIGHTS, ("maps", "lines", "coarse"), Parser, parser_batch, losses, scores, fonts)
