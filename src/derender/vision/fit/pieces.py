"""Cutting a row of points into the fewest straight lines and circular arcs that follow it."""

from __future__ import annotations

import cmath
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.fit.geometry import as_xy, cross, fit_circle, fit_line, turns

LINE_PRICE, ARC_PRICE = 2.0, 3.2
LONGEST_SPAN = 64  # of possible cuts in one piece; it keeps the work linear


@dataclass(frozen=True, eq=False)
class Piece:
    points: Array
    rows: Array  # where its points are in the row that was cut
    straight: bool

    @cached_property
    def inner(self) -> Array:
        """Its points without those that a corner may have rounded."""
        trim = min(2, (len(self.points) - 2) // 3)
        return self.points[trim : len(self.points) - trim] if trim > 0 else self.points

    @cached_property
    def line(self) -> tuple[complex, complex]:
        return fit_line(self.inner)

    @cached_property
    def circle(self) -> tuple[complex, float]:
        return fit_circle(self.inner)

    @cached_property
    def length(self) -> float:
        if self.straight:
            return float(abs(self.points[-1] - self.points[0]))
        return float(np.abs(np.diff(self.points[:: 1 + len(self.points) // 16])).sum())

    @cached_property
    def facing(self) -> float:
        """The direction in radians of a line's outward normal, on a loop that runs clockwise on screen."""
        return cmath.phase(-1j * self.line[1])

    @property
    def bulges(self) -> bool:
        """Whether an arc turns clockwise on screen."""
        middle = self.points[len(self.points) // 2]
        return bool(cross(middle - self.points[0], self.points[-1] - middle) > 0)


def cut(points: Array, closed: bool, error: float) -> list[Piece]:
    """The cheapest cutting, by dynamic programming over the corners of a fine polygon. Pieces share their ends."""
    rows = np.arange(len(points))
    if len(points) < 4:
        return [Piece(points, rows, True)] if len(points) > 1 else []
    if closed:
        rows = (np.arange(len(points) + 1) + _sharpest(points, error)) % len(points)
    row = points[rows]
    cuts = _corners(row, 0.25 + 1.8 * error, False)
    line_cost, arc_cost = _span_costs(row - row.sum() / len(row), cuts, error)
    span_cost = np.minimum(line_cost, arc_cost)
    total, spans = np.zeros(len(cuts)), np.zeros(len(cuts), int)
    for end in range(1, len(cuts)):
        reach = min(end, LONGEST_SPAN)
        options = total[end - reach : end][::-1] + span_cost[end, :reach]
        spans[end] = options.argmin()
        total[end] = options[spans[end]]
    pieces, end = [], len(cuts) - 1
    while end:
        span = spans[end]
        part = slice(cuts[end - span - 1], cuts[end] + 1)
        pieces.append(Piece(row[part], rows[part], bool(line_cost[end, span] <= arc_cost[end, span])))
        end -= span + 1
    return pieces[::-1]


def _corners(points: Array, slack: float, closed: bool) -> Array:
    """The rows of the Douglas-Peucker polygon's vertices."""
    if not closed and abs(points[0] - points[-1]) < 2 * slack and len(points) > 4:
        # OpenCV takes a row whose ends meet for a loop, and starts it elsewhere.
        half = len(points) // 2
        first, second = _corners(points[: half + 1], slack, False), _corners(points[half:], slack, False)
        return np.concatenate([first[:-1], half + second])
    xy = as_xy(points - points[0])
    # A point's two float32 are compared as one integer.
    keys, kept = xy.view(np.int64).ravel(), np.sort(cv2.approxPolyDP(xy, slack, closed).view(np.int64), axis=None)
    is_corner = kept.take(kept.searchsorted(keys), mode="clip") == keys
    if not closed:
        is_corner[0] = is_corner[-1] = True
    return np.flatnonzero(is_corner)


def _sharpest(loop: Array, error: float) -> int:
    rows = _corners(loop, 0.6 + 2 * error, True)
    return int(rows[np.abs(turns(loop[rows])).argmax()]) if len(rows) > 2 else 0


def _span_costs(points: Array, cuts: Array, error: float) -> tuple[Array, Array]:
    """[end, k]: the cost of one line, and of one arc, from cut `end - k - 1` to cut `end`, from running sums."""
    x, y = points.real, points.imag
    z = x * x + y * y
    sums = np.array([np.ones(len(x)), x, y, z, x * x, x * y, y * y, x * z, y * z, z * z]).cumsum(axis=1)
    starts = cuts[np.maximum(np.arange(len(cuts))[:, None] - 1 - np.arange(min(len(cuts), LONGEST_SPAN)), 0)]
    totals = sums.take(np.maximum(cuts - 1, 0), 1)[..., None] - sums.take(starts, 1)  # of the points between the cuts
    count = np.maximum(totals[0], 1)
    mx, my, mz, xx, xy, yy, xz, yz, zz = totals[1:] / count
    xx, xy, yy, xz, yz, zz = xx - mx * mx, xy - mx * my, yy - my * my, xz - mx * mz, yz - my * mz, zz - mz * mz
    line = np.maximum((xx + yy) / 2 - np.sqrt(((xx - yy) / 2) ** 2 + xy * xy), 0)
    # Kåsa's circle: regress z on x and y. Its residual over the diameter is the distance from the circle.
    determinant = np.maximum(xx * yy - xy * xy, 1e-12)
    a, b = (xz * yy - yz * xy) / determinant, (yz * xx - xz * xy) / determinant
    squared_radius = np.maximum((a / 2 - mx) ** 2 + (b / 2 - my) ** 2 + xx + yy, 1e-9)
    arc = np.where(count >= 5, np.maximum(zz - a * xz - b * yz, 0) / (4 * squared_radius), np.inf)
    # Scatter up to the error is free, or long lines would be cut to follow their noise.
    allowed = (1.15 * error + 0.02) ** 2
    weight = np.minimum(count, 24 + count / 8) / (12 * (error + 0.06) ** 2)
    return LINE_PRICE + weight * np.maximum(line - allowed, 0), ARC_PRICE + weight * np.maximum(arc - allowed, 0)
