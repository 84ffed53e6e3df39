"""Solid ink that rises from a baseline, cut into the columns that bars stand in.

A `Stand` turns the plot so that the baseline is its first row and bars grow down the rows, whichever way they point.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from derender.kinds.chart.marks.model import place_at
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.vision.pixels import components, runs

EDGE_LEVELS = 14.0  # RGB distance between neighbouring bars' colours, on a clean picture
SIDE_SHARE = 0.86  # of their common height, along which two bars differ; a whisker inside a bar is shorter
LEVEL_PX = 1.5  # the unevenness of a bar's end


@dataclass(frozen=True, eq=False)
class Stand:
    plot: Plot
    upright: bool
    baseline: float
    sign: int  # the way that bars grow, in pixels

    @property
    def first(self) -> int:
        """The edge between pixels at which its rows start."""
        return int(np.clip(round(self.baseline), 0, self.plot.inked.shape[not self.upright]))

    def view(self, image: Array) -> Array:
        turned = image if self.upright else image.swapaxes(0, 1)
        return np.ascontiguousarray(turned[self.first :] if self.sign > 0 else turned[: self.first][::-1])

    def restored(self, part: Array) -> Array:
        """A part of a view, the way up that it is in the picture."""
        return np.ascontiguousarray(part[:: self.sign] if self.upright else part[:: self.sign].swapaxes(0, 1))

    def place(self, column: float, row: float) -> complex:
        return place_at(column, self.first + self.sign * row, self.upright)

    @cached_property
    def pixels(self) -> Array:
        return self.view(self.plot.pixels)

    @cached_property
    def blind(self) -> Array:
        return self.view(self.plot.blind)

    @cached_property
    def foot(self) -> int:
        """The rows that the axis's line takes up, in which a bar need not show."""
        rules = [rule.rows for rule in self.plot.rules[not self.upright] if abs(rule.at - self.baseline) <= 3]
        return max([1] + [end - self.first if self.sign > 0 else self.first - start for start, end in rules])

    @property
    def seam(self) -> int:
        """The widest line of ground between the parts of a stack."""
        return 2 + round(self.plot.blur + 0.04 * self.plot.size)

    @cached_property
    def solid(self) -> Array:
        """The ink, with what outlines and hatching enclose."""
        inked = self.view(self.plot.inked).copy()
        closed = inked.copy()
        closed[: self.foot + 1] = True
        solid = inked | enclosed(closed, self.plot.size)
        solid[: self.foot + 1] |= solid[min(self.foot + 1, len(solid) - 1)]
        return solid

    @cached_property
    def heights(self) -> Array:
        """How far the solid ink rises in each column, without whiskers and lines."""
        kernel = np.ones((1, 3), np.uint8)
        body = cv2.morphologyEx(self.solid.view(np.uint8), cv2.MORPH_OPEN, kernel)
        body[: self.foot] = 1
        body = cv2.morphologyEx(body, cv2.MORPH_CLOSE, np.ones((self.seam + 1 | 1, 1), np.uint8))
        heights = np.pad(body, ((0, 1), (0, 0))).argmin(axis=0)
        inked = self.solid[: self.foot + self.seam + 1].any(axis=0)
        return np.where(inked, heights, 0)


def enclosed(inked: Array, size: float) -> Array:
    """The holes in the ink that are rectangles, or as narrow as the spaces in hatching."""
    holes = ~np.pad(inked, 1)
    labels, windows, areas = components(holes, 4)
    fill = np.r_[False, areas >= 0.72 * np.array([window.shape[0] * window.shape[1] for window in windows])]
    fill[[0, labels[0, 0]]] = False
    doubtful = ~fill
    doubtful[[0, labels[0, 0]]] = False
    if doubtful.any():
        deep = cv2.erode(doubtful[labels].view(np.uint8), np.ones((round(1.7 * size) | 1,) * 2, np.uint8)).view(bool)
        doubtful[labels[deep]] = False
    return np.asarray((fill | doubtful)[labels[1:-1, 1:-1]])


def find_columns(stand: Stand) -> list[tuple[int, int]]:
    """The first column and one past the last of each bar or stack, without its outline and its soft edges."""
    if len(stand.pixels) < stand.foot + 3 or not stand.heights.any():
        return []
    cuts = _sides(stand)
    blocks = [
        (start + a, start + b)
        for start, end in runs(stand.heights > 0).tolist()
        for a, b in pairwise([0, *(np.flatnonzero(cuts[start : end - 1]) + 1).tolist(), end - start])
    ]
    spans = runs(stand.heights > stand.foot + 2)
    widths = (
        sorted(np.diff(spans)[:, 0].tolist()) if len(spans) > 2 and np.median(spans[1:, 0] - spans[:-1, 1]) > 2 else []
    )
    # Several like bars that stand apart are each one bar, whatever words stick out of their ends.
    apart = widths[len(widths) // 2] if len(widths) > 2 and widths[-1] <= widths[len(widths) // 2] + 3 else 0
    blocks = [
        part
        for block in blocks
        for part in ([block] if block[1] - block[0] <= apart + 3 else _plateaus(stand.heights, block))
    ]
    usual = _usual_width(stand.heights, blocks)
    kept = [block for block in blocks if block[1] - block[0] >= max(min(2, usual), 0.3 * usual if usual < 16 else 5)]
    kept = _rejoined(stand, sorted(kept + _smeared(stand, kept, usual)), usual)
    return _split([block for block in kept if block[1] - block[0] >= 0.2 * _usual_width(stand.heights, kept)])


def _sides(stand: Stand) -> Array:
    """Between each two columns, whether the colour changes nearly all the way up."""
    common = np.minimum(stand.heights[:-1], stand.heights[1:])
    rows = np.arange(stand.foot, max(stand.foot + 1, common.max()))[:: 1 + common.max() // 250]
    pixels = stand.pixels[rows].astype(np.float32)
    steps = np.linalg.norm(np.diff(pixels, axis=1), axis=2)
    held = (rows[:, None] < np.maximum(common - 3, np.minimum(common, stand.foot + 2))) & ~stand.blind[rows, 1:]
    changed = (steps > EDGE_LEVELS + 0.5 * stand.plot.noise) & held
    return np.asarray(changed.sum(axis=0) >= SIDE_SHARE * np.maximum(held.sum(axis=0), 1))


def _plateaus(heights: Array, block: tuple[int, int]) -> list[tuple[int, int]]:
    """Bars of one colour that touch are told apart by their heights alone."""
    start, end = block
    steps = np.flatnonzero(np.abs(np.diff(heights[start:end])) >= 1) + 1
    flats = [(start + a, start + b) for a, b in pairwise([0, *steps.tolist(), end - start]) if b - a >= 4]
    if len(flats) < 2 or sum(b - a for a, b in flats) < 0.7 * (end - start):
        return [block]
    parts = flats[:1]
    for a, b in flats[1:]:
        same = [k for k, (first, _) in enumerate(parts[-2:]) if abs(heights[first] - heights[a]) <= LEVEL_PX - 1]
        widths = [last - first for first, last in parts[-2:]]
        # A cap or a word on a bar's end makes a short step, after which the old height comes back.
        if same and (same[-1] == len(widths) - 1 or widths[-1] < 0.8 * min(widths[0], b - a) or len(flats) == 3):
            parts[len(parts) - len(widths) + same[-1] :] = [(parts[len(parts) - len(widths) + same[-1]][0], b)]
        else:
            parts.append((a, b))
    return parts if len(parts) > 1 else [block]


def _usual_width(heights: Array, blocks: list[tuple[int, int]]) -> float:
    """The median width, with each block counted by its area."""
    blocks = [(start, end) for start, end in blocks if end - start > 1] or blocks
    widths = np.array([end - start for start, end in blocks])
    order = np.argsort(widths)
    areas = np.cumsum(np.array([heights[start:end].sum() for start, end in blocks])[order])
    return float(widths[order][np.searchsorted(areas, areas[-1] / 2)])


def _rejoined(stand: Stand, blocks: list[tuple[int, int]], usual: float) -> list[tuple[int, int]]:
    """Upright hatching, a long whisker or a grid line cuts a bar into slivers of one height and colour."""

    def top(block: tuple[int, int]) -> float:
        return float(np.median(stand.heights[slice(*block)]))

    def colours(block: tuple[int, int]) -> Array:
        return np.median(stand.pixels[: int(top(block)) + 1, slice(*block)].reshape(-1, 3), axis=0)

    groups = [[block] for block in blocks[:1]]
    for before, block in pairwise(blocks):
        between = stand.heights[before[1] : block[0]]
        touching = block[0] - before[1] <= 4 and (between >= top(block) - LEVEL_PX).all()
        alike = touching and abs(top(before) - top(block)) <= 1 and math.dist(colours(before), colours(block)) < 25
        groups[-1:] = [[*groups[-1], block]] if alike else [groups[-1], [block]]
    lone = [group[0][1] - group[0][0] for group in groups if len(group) == 1]
    spans = [group[-1][1] - group[0][0] for group in groups]
    typical = median(lone) if 2 * len(lone) >= len(groups) and lone else min(spans, default=usual)
    return [
        part
        for group, width in zip(groups, spans, strict=True)
        for part in ([(group[0][0], group[-1][1])] if width <= 1.35 * typical + 2 else group)
    ]


def _split(blocks: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Neighbouring bins of a histogram that are equally high show no seam."""
    widths = [end - start for start, end in blocks]
    touching = len(blocks) > 3 and median(after[0] - before[1] for before, after in pairwise(blocks)) <= 2
    usual = median(widths) if touching else math.inf
    result: list[tuple[int, int]] = []
    for (start, end), width in zip(blocks, widths, strict=True):
        count = round(width / usual)
        count = count if count > 1 and abs(width - count * usual) <= count + 1 and usual >= 5 else 1
        result += pairwise(np.rint(np.linspace(start, end, count + 1)).astype(int).tolist())
    return result


def _smeared(stand: Stand, blocks: list[tuple[int, int]], usual: float) -> list[tuple[int, int]]:
    """The middles of narrow bars in which JPEG has left no two columns alike."""
    left = stand.heights > stand.foot + 3
    for start, end in blocks:
        left[max(0, start - 1) : end + 1] = False
    found: list[tuple[int, int]] = []
    for start, end in runs(left).tolist() if stand.plot.noise and usual < 8 else ():
        count = round((end - start) / (usual + 2.5))
        middles = start + (np.arange(count) + 0.5) * (end - start) / max(count, 1)
        found += [(round(middle - 1), round(middle + 1)) for middle in middles.tolist()]
    return found
