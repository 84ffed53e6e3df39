"""A maze's cells as elements and tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derender.kinds.base import Figure
from derender.kinds.maze.structure import STEPS, Maze
from derender.kinds.reasoning import Element, Quantity, Table
from derender.scene.boxes import midpoint
from derender.scene.lattice import Cell

MOST_CELL_TOKENS = 100  # a larger maze has tokens for its ends alone


def cell_id(cell: Cell) -> str:
    return f"c{cell[0]}.{cell[1]}"


def maze_elements(figure: Figure[Maze]) -> Iterator[Element]:
    maze = figure.structure
    box, sizes = maze.box_of(), {"rows": Quantity((maze.rows,)), "columns": Quantity((maze.columns,))}
    yield Element(
        "maze",
        "Maze",
        "1",
        box,
        midpoint(box),
        f"{maze.rows} rows by {maze.columns} columns",
        sizes,
        maze.ink,
        essential=True,
    )
    ways = maze.passages()
    for cell, others in ways.items():
        roles = [role for role, own in (("start", maze.start), ("end", maze.end)) if own == cell]
        if roles or len(ways) <= MOST_CELL_TOKENS:
            box, place = maze.box_round(cell), {"row": Quantity((cell[0],)), "column": Quantity((cell[1],))}
            words = "; ".join([*roles, f"open to {' '.join(map(str, others)) or 'nothing'}"])
            yield Element(
                cell_id(cell),
                "Cell",
                f"{cell[0]},{cell[1]}",
                box,
                midpoint(box),
                words,
                place,
                maze.ink,
                essential=bool(roles),
            )


def maze_tables(figure: Figure[Maze]) -> Iterable[Table]:
    ways = figure.structure.passages()
    rows = [
        (*cell, *(int((cell[0] + r, cell[1] + c) in others) for r, c in STEPS.values()))
        for cell, others in ways.items()
    ]
    return [Table("maze_cells", ("row", "col", *(f"open_{side}" for side in STEPS)), rows)]
