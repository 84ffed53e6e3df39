"""The verdict on a maze, from its saved structure and the picture: walls look like walls, and gaps do not."""

from __future__ import annotations

import math

import numpy as np

from derender.kinds.maze.structure import Maze
from derender.scene.base import Array, Problem
from derender.vision.check import Verdict
from derender.vision.lattice.probes import colours_on

WALL, GAP = 0.25, 0.75  # of the way from the floor's colour to the walls': the least for a wall, the most for a gap
MOST_PROBLEMS = 20
REACH, END_REACH = 0.3, 0.1  # of a cell, on both sides of a wall; a marker takes up more of an end's
_ALONG = np.array([-0.22, 0, 0.22])  # of a cell, from the middle of its side


def verify_maze(maze: Maze, pixels: Array) -> Verdict:
    """A place is held to what most places of its sort look like."""
    walls, blocked, ends = maze.wall_set, set(maze.blocked), {maze.start, maze.end}
    cells = [(row, column) for row in range(maze.rows) for column in range(maze.columns)]
    pairs = [(a, b) for a in cells for b in ((a[0], a[1] + 1), (a[0] + 1, a[1])) if maze.holds(b)]
    pairs = [(cell, cell) for cell in cells if cell not in ends] if blocked else pairs
    shut = np.array([pair in walls or pair[0] in blocked for pair in pairs], bool)
    if shut.all() or not shut.any():
        return Verdict(1.0, ())
    first, second = (np.array(side)[:, ::-1] + 0.5 for side in zip(*pairs, strict=True))
    step, reach = (
        (second - first)[:, None, None],
        np.array([END_REACH if ends & set(pair) else REACH for pair in pairs]),
    )
    pitch = math.dist(*maze.corners[:2]) / maze.columns
    across = reach[:, None, None, None] * np.linspace(-1, 1, 2 * min(40, round(REACH * pitch)) + 3)[:, None]
    places = ((first + second) / 2)[:, None, None] + step * across + step[..., ::-1] * _ALONG[:, None, None]
    seen = colours_on(pixels, maze, places / (maze.columns, maze.rows))
    floor = np.median(seen[~shut][:, :, ::3], axis=(0, 1, 2))
    own = seen[shut].reshape(np.count_nonzero(shut), -1, 3)
    wall = np.median(own[np.arange(len(own)), np.linalg.norm(own - floor, axis=2).argmax(axis=1)], axis=0)
    # A path that is drawn through a gap is in its middle only, or is of another colour.
    likeness = 1 - np.linalg.norm(seen - wall, axis=3).min(axis=2) / max(float(np.linalg.norm(wall - floor)), 1)
    dimmed = np.linalg.norm(seen - floor, axis=3).max(axis=2) / max(float(np.linalg.norm(wall - floor)), 1)
    wrong = np.where(shut, dimmed.max(axis=1) < WALL, likeness.min(axis=1) > GAP)
    problems = [
        Problem(
            code="doubtful_wall",
            message=f"The picture {'lacks the' if shut[k] else 'has a'} wall at {pairs[k][0]}.",
            box=maze.box_round(*pairs[k]),
        )
        for k in np.flatnonzero(wrong)[:MOST_PROBLEMS].tolist()
    ]
    return Verdict(float(1 - wrong.mean()), tuple(problems))
