"""Where a figure's rows and columns lie in its picture."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Self

import numpy as np
from pydantic import Field

from derender.scene.base import Array, Box, Colour, Point, Value
from derender.scene.shapes import Network, Polygon

Quad = tuple[Point, Point, Point, Point]
Cell = tuple[int, int]  # row and column, from 0
UNIT: Quad = ((0, 0), (1, 0), (1, 1), (0, 1))


class Placed(Value):
    """A figure that fills a quadrilateral. Places on it are shares of its width and height, as if seen squarely."""

    corners: Quad = Field(default=UNIT, description="Its outer corners in the picture, clockwise from the top left.")

    def moved(self, by: Point) -> Self:
        return self.model_copy(update={"corners": tuple((x + by[0], y + by[1]) for x, y in self.corners)})

    def vet(self) -> None:
        sides = np.diff([complex(*corner) for corner in (*self.corners, *self.corners[:2])])
        turns = (sides[1:] * sides[:-1].conj()).imag
        if not ((turns > 1e-6).all() or (turns < -1e-6).all()):
            raise ValueError("its corners do not go round a convex quadrilateral")

    def to_picture(self, shares: Array | Sequence[Point]) -> Array:
        """(..., 2) shares to (..., 2) pixels."""
        return projected(_homography(self.corners), np.asarray(shares, float))

    def to_shares(self, at: Point) -> Point:
        x, y = projected(np.linalg.inv(_homography(self.corners)), np.array(at, float)).tolist()
        return x, y

    def box_of(self, shares: Box = (0, 0, 1, 1)) -> Box:
        return bounds(self._corners_of(shares))

    def part(self, shares: Box) -> Placed:
        return Placed(corners=quad_of(self._corners_of(shares)))

    def _corners_of(self, shares: Box) -> Array:
        x0, y0, x1, y1 = shares
        return self.to_picture([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])

    def cell_box(self, cell: Cell, shape: Cell, size: Cell = (1, 1)) -> Box:
        """The box round `size` cells from `cell`, where the figure is cut evenly into `shape`."""
        (row, column), (rows, columns) = cell, shape
        return self.box_of((column / columns, row / rows, (column + size[1]) / columns, (row + size[0]) / rows))

    def cell_at(self, at: Point, shape: Cell) -> Cell | None:
        x, y = self.to_shares(at)
        return (int(y * shape[0]), int(x * shape[1])) if 0 <= x < 1 and 0 <= y < 1 else None

    def outline(self, id: str, fill: Colour | None = None) -> Polygon:
        upright = self.corners[0][1] == self.corners[1][1] and self.corners[0][0] == self.corners[3][0]
        shape = Polygon(type="rectangle" if upright else "polygon", vertices=self.corners, fill=fill)
        return shape.model_copy(update={"id": id, "name": shape.type, "box": self.box_of()})

    def rules(self, id: str, ends: Iterable[tuple[Point, Point]], stroke: Colour, width: float) -> list[Network]:
        """Straight lines, each from share to share, as one shape, or as none if there are none."""
        if not (flat := [end for pair in ends for end in pair]):
            return []
        points = self.to_picture(flat).round(2)
        edges = tuple((k, k + 1) for k in range(0, len(flat), 2))
        paint = {"id": id, "name": "network", "box": bounds(points), "stroke": stroke, "line_width": round(width, 2)}
        return [Network.model_validate({"vertices": points.tolist(), "edges": edges, **paint})]


def as_cell(numbers: Sequence[int]) -> Cell | None:
    """None for no numbers."""
    if len(numbers) == 1:
        raise ValueError("A cell is a row and a column.")
    return (numbers[0], numbers[1]) if numbers else None


def even_rules(shape: Cell) -> list[tuple[Point, Point]]:
    rows, columns = shape
    across = [((0.0, k / rows), (1.0, k / rows)) for k in range(rows + 1)]
    return across + [((k / columns, 0.0), (k / columns, 1.0)) for k in range(columns + 1)]


def projected(homography: Array, points: Array) -> Array:
    moved = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(moved[..., :2] / moved[..., 2:])


def bounds(points: Array) -> Box:
    (x0, y0), (x1, y1) = points.min(axis=0).round(2).tolist(), points.max(axis=0).round(2).tolist()
    return x0, y0, x1, y1


def quad_of(points: Array) -> Quad:
    a, b, c, d = ((x, y) for x, y in (points.astype(float).round(2) + 0.0).tolist())
    return a, b, c, d


def upright_quad(width: float, height: float) -> Quad:
    return (0, 0), (width, 0), (width, height), (0, height)


@lru_cache(64)
def _homography(corners: Quad) -> Array:
    """From the unit square."""
    rows = []
    for (u, v), (x, y) in zip(UNIT, corners, strict=True):
        rows += [[u, v, 1, 0, 0, 0, -u * x, -v * x], [0, 0, 0, u, v, 1, -u * y, -v * y]]
    terms = np.linalg.lstsq(np.array(rows, float), np.ravel(corners).astype(float))[0]
    return np.append(terms, 1).reshape(3, 3)
