"""A maze on a lattice of cells."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from derender.kinds.base import Structure
from derender.scene.base import Array, Box, Value
from derender.scene.lattice import Cell, Placed

MOST_SIDE = 260
Side = Literal["top", "right", "bottom", "left"]
Basis = Literal["", "markers", "letters", "openings", "user"]
STEPS: dict[Side, Cell] = {"top": (-1, 0), "left": (0, -1), "right": (0, 1), "bottom": (1, 0)}


class Opening(Value):
    """A gap in the outer wall."""

    cell: Cell
    side: Side


class Maze(Placed, Structure):
    """Cells are [row, column], from 0 at the top left. `corners` lie on the middle of the outer wall."""

    rows: int = Field(ge=1, le=MOST_SIDE)
    columns: int = Field(ge=1, le=MOST_SIDE)
    walls: tuple[tuple[Cell, Cell], ...] = Field(default=(), description="Pairs of neighbours with a wall between.")
    blocked: tuple[Cell, ...] = Field(default=(), description="Cells that cannot be entered.")
    openings: tuple[Opening, ...] = ()
    start: Cell | None = None
    end: Cell | None = None
    ends_from: Basis = ""
    ink: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _on_its_lattice(self) -> Self:
        cells = [*self.blocked, *(one.cell for one in self.openings), *filter(None, (self.start, self.end))]
        if not all(map(self.holds, (*cells, *(cell for wall in self.walls for cell in wall)))):
            raise ValueError("a cell lies outside the maze")
        if any(abs(a[0] - b[0]) + abs(a[1] - b[1]) != 1 for a, b in self.walls):
            raise ValueError("a wall is between two neighbouring cells")
        return self

    @property
    def shape(self) -> Cell:
        return self.rows, self.columns

    @property
    def wall_set(self) -> set[tuple[Cell, Cell]]:
        """Each with its upper or left cell first."""
        return {(a, b) if a < b else (b, a) for a, b in self.walls}

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.rows and 0 <= cell[1] < self.columns

    def box_round(self, *cells: Cell) -> Box:
        low, high = min(cells), max(cells)
        return self.cell_box(low, self.shape, (high[0] - low[0] + 1, high[1] - low[1] + 1))

    def line_through(self, cells: Sequence[Cell]) -> tuple[Array, float]:
        """(N, 2): the middles of these cells in the picture, and the width of a line that suits them."""
        x0, _, x1, _ = self.box_round(cells[0])
        return self.to_picture((np.array(cells)[:, ::-1] + 0.5) / (self.columns, self.rows)).round(2), max(
            1, (x1 - x0) / 5
        )

    def passages(self) -> dict[Cell, list[Cell]]:
        """The cells that can be entered, and where one can go from each."""
        walls, blocked = self.wall_set, set(self.blocked)
        cells = ((row, column) for row in range(self.rows) for column in range(self.columns))
        ways: dict[Cell, list[Cell]] = {cell: [] for cell in cells if cell not in blocked}
        for cell, own in ways.items():
            for other in ((cell[0], cell[1] + 1), (cell[0] + 1, cell[1])):
                if other in ways and (cell, other) not in walls:
                    own.append(other)
                    ways[other].append(cell)
        return ways

    def route(self, start: Cell | None = None, end: Cell | None = None) -> Route:
        """By breadth-first search, from and to the maze's own ends unless others are given. Raises ValueError."""
        start, end, ways = start or self.start, end or self.end, self.passages()
        if start is None or end is None:
            raise ValueError("The maze shows no start and end. Name them, as in 'from (0, 0) to (3, 4)'.")
        for cell in (start, end):
            if cell not in ways:
                size = f"it has {self.rows} rows and {self.columns} columns, counted from 0"
                raise ValueError(f"{cell} is blocked." if self.holds(cell) else f"{cell} is not in the maze: {size}.")
        came, counts, depth, queue = {start: start}, {start: 1}, {start: 0}, deque([start])
        while queue and (cell := queue.popleft()) != end:
            for other in ways[cell]:
                if other not in came:
                    came[other], counts[other], depth[other] = cell, 0, depth[cell] + 1
                    queue.append(other)
                counts[other] += counts[cell] * (depth[other] > depth[cell])
        return Route(cells=tuple(way_back(came, end))[::-1], unique=counts[end] == 1) if end in came else Route()


def way_back(came: dict[Cell, Cell], cell: Cell) -> Iterator[Cell]:
    yield cell
    while came[cell] != cell:
        yield (cell := came[cell])


class Route(Value):
    cells: tuple[Cell, ...] = ()  # none if there is no way
    unique: bool = True

    def __str__(self) -> str:
        return " ".join(map(str, self.cells)) or "no path"

    @property
    def moves(self) -> list[str]:
        names = {(-1, 0): "up", (1, 0): "down", (0, -1): "left", (0, 1): "right"}
        return [names[b[0] - a[0], b[1] - a[1]] for a, b in zip(self.cells, self.cells[1:], strict=False)]
