"""Which shapes are worth comparing, found without trying every pair."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from derender.scene.base import Array, Box
from derender.scene.body import MOST_SLACK_PX, Body
from derender.scene.boxes import midpoint
from derender.scene.indices import distinct, ragged_range

# Of n shapes at most 16 n pairs are compared, which for up to 33 shapes is all of them.
PAIRS_PER_SHAPE = 16
# Outlines are hashed into cells at least this wide, and wider if they would fill more than so many each.
LEAST_CELL_PX = 8.0
CELLS_PER_SHAPE = 128
# Of the larger shapes of one size class over one place, only so many of the smallest are looked at.
ENCLOSERS_PER_CELL = 48


def near_pairs(bodies: Sequence[Body]) -> list[tuple[int, int]]:
    """Indices, the lower first, of bodies whose outlines may meet."""
    if len(bodies) <= 2 * PAIRS_PER_SHAPE + 1:
        return [(i, j) for i, j in combinations(range(len(bodies)), 2) if _boxes_meet(bodies[i], bodies[j])]
    firsts, seconds = np.divmod(_sharing_a_cell(bodies), len(bodies))
    # Over the bound, shapes take turns to keep a pair, so that no part of the picture goes without.
    turn = np.arange(len(firsts)) - firsts.searchsorted(firsts)
    kept = np.sort(np.argsort(turn, kind="stable")[: PAIRS_PER_SHAPE * len(bodies)])
    pairs = zip(firsts[kept].tolist(), seconds[kept].tolist(), strict=True)
    return [(i, j) for i, j in pairs if _boxes_meet(bodies[i], bodies[j])]


def _boxes_meet(a: Body, b: Body) -> bool:
    p, q, reach = a.box, b.box, a.reach + b.reach + MOST_SLACK_PX
    return p[0] - q[2] <= reach and q[0] - p[2] <= reach and p[1] - q[3] <= reach and q[1] - p[3] <= reach


def _sharing_a_cell(bodies: Sequence[Body]) -> Array:
    """Each pair as i * n + j, sorted. In a crowded cell a shape is paired with only the next few."""
    count = len(bodies)
    cells, owners = _cells(bodies)
    keys = []
    for ahead in range(1, PAIRS_PER_SHAPE + 1):
        shared = cells[ahead:] == cells[:-ahead]
        keys.append(distinct(owners[:-ahead][shared] * count + owners[ahead:][shared]))
    return distinct(np.concatenate(keys))


def _cells(bodies: Sequence[Body]) -> tuple[Array, Array]:
    """Every cell that a shape's painted outline reaches, and that shape; sorted by cell, then by shape."""
    lines = [line for body in bodies for line in body.lines]
    owner = np.repeat([k for k, body in enumerate(bodies) for _ in body.lines], [len(line) - 1 for line in lines])
    start = np.concatenate([line[:-1] for line in lines])
    step = np.concatenate([line[1:] for line in lines]) - start
    reach = np.array([body.reach + MOST_SLACK_PX / 2 for body in bodies])[owner]
    budget = CELLS_PER_SHAPE * len(bodies)
    side = max(LEAST_CELL_PX, np.abs(step).sum() / budget, math.sqrt((reach * (np.abs(step) + reach)).sum() / budget))
    pieces = 1 + (np.abs(step) / np.maximum(side, reach)).astype(int)
    edge, nth = ragged_range(pieces)
    piece = (step / pieces)[edge]
    middle = start[edge] + (nth + 0.5) * piece
    (x0, x1), (y0, y1) = (
        [np.floor((centre + sign * (np.abs(extent) / 2 + reach[edge])) / side).astype(int) for sign in (-1, 1)]
        for centre, extent in ((middle.real, piece.real), (middle.imag, piece.imag))
    )
    across = x1 - x0 + 1
    which, nth = ragged_range(across * (y1 - y0 + 1))
    row, column = np.divmod(nth, across[which])
    cell = (y0[which] + row - y0.min()) * (x1.max() - x0.min() + 1) + x0[which] + column - x0.min()
    cells, owners = np.divmod(distinct(cell * len(bodies) + owner[edge][which]), len(bodies))
    return cells, owners


class Enclosers:
    """The closed shapes, each filed in a grid whose cells are about its own size."""

    def __init__(self, bodies: Sequence[Body]) -> None:
        self._grids: dict[float, dict[tuple[int, int], list[Body]]] = defaultdict(lambda: defaultdict(list))
        for body in sorted((body for body in bodies if body.closed), key=_area):
            x0, y0, x1, y1 = body.box
            side = 4.0 ** math.ceil(math.log(max(x1 - x0, y1 - y0, 1), 4)) / 2
            for x in range(int(x0 // side), int(x1 // side) + 1):
                for y in range(int(y0 // side), int(y1 // side) + 1):
                    self._grids[side][x, y].append(body)

    def round(self, box: Box, area: float = 0) -> list[Body]:
        """Those of a larger area whose boxes hold this one, the smallest first."""
        x, y = midpoint(box)
        x0, y0, x1, y1 = box[0] + MOST_SLACK_PX, box[1] + MOST_SLACK_PX, box[2] - MOST_SLACK_PX, box[3] - MOST_SLACK_PX
        found = []
        for side, grid in self._grids.items():
            if filed := grid.get((int(x // side), int(y // side))):
                first = bisect_right(filed, area, key=_area)
                for body in filed[first : first + ENCLOSERS_PER_CELL]:
                    outer = body.box
                    if outer[0] <= x0 and outer[1] <= y0 and outer[2] >= x1 and outer[3] >= y1:
                        found.append(body)
        return sorted(found, key=_area)


def _area(body: Body) -> float:
    return body.area
