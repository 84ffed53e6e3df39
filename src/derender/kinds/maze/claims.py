"""Someone else's maze in characters, or path through it, judged against the maze that was read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from derender.kinds.base import Figure
from derender.kinds.maze.elements import cell_id
from derender.kinds.maze.formats import read_letters
from derender.kinds.maze.structure import Maze
from derender.kinds.reasoning import Difference, Judgement
from derender.scene.lattice import Cell

MOST_DIFFERENCES = 1000
CELL = re.compile(r"[(\[]\s*(\d{1,4})\s*,\s*(\d{1,4})\s*[)\]]")
Path = list[Cell]


def cells_in(text: str) -> Path:
    return [(int(row), int(column)) for row, column in CELL.findall(text)]


def parse_claim(text: str) -> Maze | Path:
    if cells := cells_in(text):
        if re.search(r"[\d{}]", CELL.sub("", text)):
            raise ValueError("it has more numbers than cells")
        return cells
    return read_letters(text)


def judge(figure: Figure[Maze], claim: Maze | Path, tolerance: float) -> Judgement:
    return _judge_maze(figure.structure, claim) if isinstance(claim, Maze) else _judge_path(figure.structure, claim)


def _other_ends(maze: Maze, start: Cell | None, end: Cell | None) -> Iterator[Difference]:
    """Openings do not say which is the way in."""
    either = maze.ends_from == "openings" and (start, end) == (maze.end, maze.start)
    for name, claimed, shown in (("start", start, maze.start), ("end", end, maze.end)):
        if claimed and shown and claimed != shown:
            yield Difference(
                type="place",
                message=f"The {name} is {shown}, not {claimed}.",
                certain=not either,
                element=cell_id(shown),
                box=maze.box_round(shown),
            )


def _judge_maze(maze: Maze, claim: Maze) -> Judgement:
    if claim.shape != maze.shape:
        message = (
            f"The maze has {maze.rows} rows and {maze.columns} columns, and the claim {claim.rows} and {claim.columns}."
        )
        return Judgement(0, [Difference(type="value", message=message, element="maze")])
    ours, theirs = ({*one.wall_set, *((cell, cell) for cell in one.blocked)} for one in (maze, claim))
    differences = list(_other_ends(maze, claim.start, claim.end))
    for a, b in sorted(ours ^ theirs)[:MOST_DIFFERENCES]:
        what = f"block at {a}" if a == b else f"wall between {a} and {b}"
        message = f"The claim lacks the {what}." if (a, b) in ours else f"There is no {what}."
        differences.append(
            Difference(type="missing" if (a, b) in ours else "extra", message=message, box=maze.box_round(a, b))
        )
    for one in (one for one in (*maze.openings, *claim.openings) if (one in maze.openings) != (one in claim.openings)):
        message = f"The {one.side} of {one.cell} is {'open' if one in maze.openings else 'shut'}."
        differences.append(Difference(type="value", message=message, box=maze.box_round(one.cell)))
    return Judgement(len(ours & theirs), differences)


def _judge_path(maze: Maze, path: Path) -> Judgement:
    ways, differences = maze.passages(), list(_other_ends(maze, path[0], path[-1]))
    wrong = [(a, b) for a, b in pairwise(path) if b not in ways.get(a, ())]
    for a, b in wrong[:MOST_DIFFERENCES]:
        differences.append(
            Difference(
                type="place",
                message=f"There is no step from {a} to {b}.",
                box=maze.box_round(a) if maze.holds(a) else None,
            )
        )
    shortest = len(path) if wrong or len(path) < 2 else len(maze.route(path[0], path[-1]).cells)
    notes = [f"The path has {len(path) - 1} steps, and the shortest has {shortest - 1}."] * (shortest < len(path))
    return Judgement(len(path) - 1 - len(wrong), differences, notes)
