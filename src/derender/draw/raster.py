"""Shapes to pixels, by supersampling with OpenCV. It follows the SVG's rules, at a tenth of an SVG renderer's cost."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product

import cv2
import numpy as np

from derender.draw.fixed import SHIFT, fixed
from derender.draw.svg import MITER_LIMIT
from derender.scene.base import Array, Colour
from derender.scene.dashes import dashed
from derender.scene.ends import end_marks, shaft
from derender.scene.outline import is_closed, outline
from derender.scene.shapes import Shape

SAMPLES = 4  # to a pixel, each way
TILE_PX = 192  # a large shape is drawn in tiles, most of which are empty or full
# OpenCV fills every sample that a polygon's edge passes through, which widens a stroke by about one.
SPREAD_PX = 0.85 / SAMPLES
_DISC = np.exp(2j * np.pi * np.arange(16) / 16)


def rasterise(shapes: Iterable[Shape], background: Colour, size: tuple[int, int]) -> Array:
    """(height, width, 3) uint8 RGB."""
    image = np.empty((size[1], size[0], 3), np.uint8)
    cv2.rectangle(image, (0, 0), size, background, cv2.FILLED)
    for shape in shapes:
        if shape.fill is not None:
            _paint(image, shape.fill, outline(shape), [])
        if shape.stroke is not None and shape.line_width:
            _paint(image, shape.stroke, [], [batch for batch in _stroke_polygons(shape) if len(batch)])
    return image


def _stroke_polygons(shape: Shape) -> Iterator[Array]:
    """Batches of convex polygons, each (N, corners) complex, whose union is the stroke."""
    for line in shaft(shape):
        for piece in dashed(line, shape.dash, shape.dash_offset):
            yield from _along(
                piece, shape, line[0] == line[-1] and not shape.dash and (is_closed(shape) or len(line) > 3)
            )
    for mark, filled in end_marks(shape):
        yield from [mark[None]] if filled else _along(mark, shape, False)


def _along(line: Array, shape: Shape, closed: bool) -> Iterator[Array]:
    half = max(shape.line_width - SPREAD_PX, 0.02) / 2
    if shape.cap == "round" and not closed:
        yield line[[0, -1], None] + half * _DISC
    line = line[np.append(True, line[1:] != line[:-1])]
    steps = line[1:] - line[:-1]
    normals = 1j * half * steps / np.abs(steps)
    yield np.stack([line[:-1] + normals, line[1:] + normals, line[1:] - normals, line[:-1] - normals], axis=1)
    corners, before, after = (
        (line[1:], normals, np.roll(normals, -1)) if closed else (line[1:-1], normals[:-1], normals[1:])
    )
    gaping = np.abs(after - before) > 1 / SAMPLES
    corners, before, after = corners[gaping], before[gaping], after[gaping]
    if shape.join == "round":
        yield corners[:, None] + half * _DISC
        return
    outer = -np.sign((after / before).imag)
    before, after = before * outer, after * outer
    middle = (before + after) / 2
    stretch = half**2 / np.maximum(np.abs(middle) ** 2, 1e-12)
    tips = middle * np.where(stretch <= MITER_LIMIT**2, stretch, 1)
    yield corners[:, None] + np.stack([0 * tips, before, tips, after], axis=1)


def _paint(image: Array, colour: Colour, loops: list[Array], batches: list[Array]) -> None:
    """Blend in the even-odd inside of `loops`, and the union of the convex polygons in `batches`."""
    if not loops and not batches:
        return
    points = np.concatenate([*loops, *(batch.ravel() for batch in batches)])
    x0, y0 = max(0, int(points.real.min()) - 1), max(0, int(points.imag.min()) - 1)
    x1, y1 = min(image.shape[1], int(points.real.max()) + 2), min(image.shape[0], int(points.imag.max()) + 2)
    bounds = [(b.real.min(axis=1), b.imag.min(axis=1), b.real.max(axis=1), b.imag.max(axis=1)) for b in batches]
    for x, y in product(range(x0, x1, TILE_PX), range(y0, y1, TILE_PX)):
        tile = image[y : min(y + TILE_PX, y1), x : min(x + TILE_PX, x1)]
        height, width = tile.shape[:2]
        here = [
            batch[(left < x + width + 1) & (right > x - 1) & (top < y + height + 1) & (bottom > y - 1)]
            for batch, (left, top, right, bottom) in zip(batches, bounds, strict=True)
        ]
        if not loops and not any(len(batch) for batch in here):
            continue
        # OpenCV leaves a streak along the border where it clips an edge, so a pixel all round is thrown away.
        samples, origin = np.zeros(((height + 2) * SAMPLES, (width + 2) * SAMPLES), np.uint8), complex(x - 1, y - 1)
        if loops:
            cv2.fillPoly(samples, [fixed((loop - origin) * SAMPLES) for loop in loops], (255,), cv2.LINE_8, SHIFT)
        for batch in here:
            for polygon in fixed((batch - origin) * SAMPLES):
                cv2.fillConvexPoly(samples, polygon, (255,), cv2.LINE_8, SHIFT)
        for _ in range(SAMPLES.bit_length() - 1):
            samples = cv2.resize(samples, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        _blend(tile, colour, samples[1:-1, 1:-1])


def _blend(tile: Array, colour: Colour, coverage: Array) -> None:
    ink, alpha = np.empty_like(tile), cv2.cvtColor(coverage, cv2.COLOR_GRAY2RGB)
    cv2.rectangle(ink, (0, 0), tile.shape[1::-1], colour, cv2.FILLED)
    tile[:] = cv2.add(
        cv2.multiply(ink, alpha, scale=1 / 255), cv2.multiply(tile, cv2.bitwise_not(alpha), scale=1 / 255)
    )
