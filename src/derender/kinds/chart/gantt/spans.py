"""Level bars of one height that share no baseline, and the diamonds of milestones among them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from derender.kinds.chart.page import Page, box_window
from derender.scene.base import Array, Box
from derender.scene.boxes import middle
from derender.vision.pixels import Window, components
from derender.vision.plotted.patches import find_patches
from derender.vision.plotted.tints import distance, mixture

BAND_LEVELS = 62.0  # RGB distance from the page, under which a colour is shading behind the bars
OUTLINE_LEVELS = 16.0  # by which an outline stands out from any mixture of its two sides
OUTLINE_PX = 4  # the widest that is looked for
BACKGROUND_PX = 5  # beyond it, so that a grid line there is not taken for the background
ROOTED_SHARE = 0.8  # of the rows that have an edge at one place, if the bars stand on a baseline
MOST_SPANS = 400


@dataclass(frozen=True, eq=False)
class Span:
    box: Box
    colour: Array
    milestone: bool = False

    @property
    def level(self) -> float:
        return middle(self.box, False)

    @property
    def ends(self) -> tuple[float, float]:
        return (middle(self.box, True),) * 2 if self.milestone else (self.box[0], self.box[2])


def find_spans(page: Page, region: Box, keys: Sequence[Box]) -> list[Span]:
    """By row, and from the left in each. None if they are no Gantt chart's. `keys` are the legend's samples."""
    window = box_window(region).within(page.window)
    if min(window.shape) < page.type_size:
        return []
    pixels = page.pixels[window.slices]
    inked = distance(pixels, page.background) > BAND_LEVELS
    for key in keys:
        inked[box_window(key, 2).within(window).inside(window)] = False
    patches = find_patches(pixels, inked, page.quality.noise, 0.1 * page.type_size**2)
    found = [
        one
        for index, colour in enumerate(patches.colours)
        for one in _shapes(page, patches.label == index, window, colour)
    ][:MOST_SPANS]
    bands = [one.colour for one in found if one.box[0] <= 0]  # a section's shading runs off the picture
    found = [one for one in found if not any(np.array_equal(one.colour, colour) for colour in bands)]
    bars = _of_one_height([one for one in found if not one.milestone], page.type_size)
    if not bars:
        return []
    height = float(np.median([bar.box[3] - bar.box[1] for bar in bars]))
    diamonds = [one for one in found if one.milestone and 0.5 < (one.box[3] - one.box[1]) / height < 1.6]
    rows = rows_of([*(_measured(page, bar) for bar in bars), *diamonds])
    return [one for row in rows for one in row] if len(rows) > 1 and not _is_rooted(rows) else []


def rows_of(spans: Sequence[Span]) -> list[list[Span]]:
    rows: list[list[Span]] = []
    for one in sorted(spans, key=lambda one: one.level):
        if not rows or one.level > rows[-1][0].box[3]:
            rows.append([])
        rows[-1].append(one)
    return [sorted(row, key=lambda one: one.ends) for row in rows]


def _shapes(page: Page, mask: Array, window: Window, colour: Array) -> Iterator[Span]:
    """A line that is drawn over a bar does not part it. The background, or the outlines of two bars, do."""
    size = page.type_size
    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, round(0.3 * size) | 3), np.uint8))
    gaps = closed.view(bool) & ~mask
    labels, pieces, _ = components(mask | (gaps & _is_crossed(page, window)), 4)
    for index, piece in enumerate(pieces, 1):
        height, width = piece.shape
        if height >= 0.6 * size and width > 1:
            hull = cv2.convexHull(cv2.findNonZero((labels[piece.slices] == index).view(np.uint8)))
            share = (cv2.contourArea(hull) + cv2.arcLength(hull, True) / 2 + 1) / (height * width)
            box = piece.x0 + window.x0, piece.y0 + window.y0, piece.x1 + window.x0, piece.y1 + window.y0
            diamond = 0.45 < share < 0.7 and abs(height - width) <= 0.15 * height + 1
            solid = np.mean(labels[piece.slices] == index) > (0.2 if diamond else 0.4)
            if solid and (diamond or share > 0.85):
                yield Span(box, colour, diamond)


def _is_crossed(page: Page, window: Window) -> Array:
    """Where a long upright line runs, such as one that marks today."""
    ridges = page.ridges(True).T[window.slices] > 3 + 0.5 * page.quality.noise
    long = ridges.mean(axis=0) > 0.5
    near = np.convolve(long, np.ones(3), "same") > 0
    return np.asarray(near & (distance(page.pixels[window.slices], page.background) > page.faintest))


def _of_one_height(bars: Sequence[Span], size: float) -> list[Span]:
    """The most that are equally high. The strokes of large letters, and the inside of one, are not wide enough."""
    heights = np.array([bar.box[3] - bar.box[1] for bar in bars])
    wide = np.array([bar.box[2] - bar.box[0] > size for bar in bars], float)
    alike = np.abs(heights[:, None] - heights) <= 2 + 0.05 * heights
    if not bars or (wide @ alike).max() < 2:
        return []
    usual = alike[:, (wide @ alike).argmax()]
    # An outline of another colour takes from a bar's height, and not every bar need have one.
    outlined = (np.abs(heights - np.median(heights[usual])) <= OUTLINE_PX) & (wide > 0) & (heights > 1.5 * size)
    return [bar for bar, same in zip(bars, usual | outlined, strict=True) if same]


def _is_rooted(rows: Sequence[Sequence[Span]]) -> bool:
    edges = [np.array([end for one in row for end in one.ends]) for row in rows]
    shares = (np.mean([np.abs(other - edge).min() <= 2.5 for other in edges]) for own in edges[:4] for edge in own)
    return bool(max(shares) >= ROOTED_SHARE)


def _measured(page: Page, bar: Span) -> Span:
    x0, y0, x1, y1 = map(int, bar.box)
    rows = slice(y0 + (y1 - y0) // 5, y1 - (y1 - y0) // 5)
    ends = []
    for edge, way in ((x0, -1), (x1, 1)):
        columns = np.clip(edge + way * np.arange(OUTLINE_PX + BACKGROUND_PX) - (way < 0), 0, page.window.x1 - 1)
        ends.append(edge + way * _reach(np.median(page.pixels[rows, columns], axis=0), bar.colour))
    return Span((ends[0], y0, ends[1], y1), bar.colour)


def _reach(beyond: Array, fill: Array) -> float:
    """How far past its flat colour a bar ends: in the middle of its outline, or else where it fades."""
    background = np.median(beyond[OUTLINE_PX:], axis=0)
    share, off = mixture(beyond[:OUTLINE_PX], background, fill)
    if off[:2].max() > OUTLINE_LEVELS:
        weights = off * np.cumprod((off > 0.2 * off[:2].max()) | (np.arange(len(off)) == 0))
        return float(weights @ (np.arange(len(off)) + 0.5) / weights.sum())
    return float(share[:2].sum()) if math.dist(background, fill) > OUTLINE_LEVELS else 0.5
