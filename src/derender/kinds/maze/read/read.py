"""Reading a maze, and checking its walls against the picture."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

import cv2
import numpy as np

from derender.kinds.base import Figure, Finding
from derender.kinds.maze.formats import blocks_of, marker, wall_lines
from derender.kinds.maze.hints import MazeHints
from derender.kinds.maze.read.marks import Ink, Mark, find_marks, roles, stride_of
from derender.kinds.maze.read.signs import sign_at
from derender.kinds.maze.read.walls import LEAST_CONTRAST, LEAST_LIGHT, Walls, walls_of_blocks, walls_of_lines
from derender.kinds.maze.structure import STEPS, Basis, Maze, Opening
from derender.kinds.maze.verify import verify_maze
from derender.scene.base import Array, Problem
from derender.scene.colours import as_colour
from derender.scene.lattice import Cell
from derender.scene.model import Scene
from derender.scene.shapes import Shape
from derender.vision.evidence import Evidence
from derender.vision.lattice.cells import Cells, even_lattices
from derender.vision.lattice.frames import Frame

MOST_LATTICES = 2  # of one frame
LEAST_AREA = 0.04  # of the picture
BITMAP_COLOURS = 5  # walls, floor, two ends and a path
MOST_MARKS, MOST_OPENINGS = 6, 6
MOST_UNSURE = 0.03  # of the places for a wall
WALL_SHARES = (0.12, 0.72)  # of the places for an inner wall; a perfect maze has under a half
LEAST_JOINED = 0.3  # of the cells: the most that one can walk among
ALIKE = 0.015  # two markers whose scores are nearer than this
LEAST_HELD = 0.72  # of the edges: rectangles inside each other fit some lattice, but loosely
SMALL_CELLS = 16  # a box with a few lines in it is a maze only if it has a start and an end
LEAST_SEEN = 0.5  # of the lines of a lattice of many cells, which have some wall on them
PALE = 0.35  # of the strongest step
SAME_SIDE_PX, MOST_DRAWN = 2, 0.95  # of two halves of a maze, and their share of the box round both
CROWDED_CELLS = 16  # along a side, from which the labels of ticks may touch
WHOLE_WALL = 0.85  # of a frame's side, which the outer wall then covers
MOST_PROBLEMS = 20


def read_maze(evidence: Evidence, hints: MazeHints, named: bool) -> Finding[Maze] | Problem:
    """A margin, or the corridors themselves, can look like walls too, so the reading that shows most is kept."""
    best: tuple[tuple[bool, ...], Maze, Walls, list[Mark] | None] | None = None
    for walls in filter(_is_maze, _candidates(evidence, named)):
        maze, ink = _bare(walls), Ink(walls)
        marks = find_marks(ink, maze.passages(), MOST_MARKS) if ink.marked.any() else []
        clear = marks is not None and _is_clear(maze, walls, marks)
        merit = (
            clear,
            len(marks or []) == 2 or len(marks or []) + len(maze.openings) == 2,
            not check_maze(maze, walls)[1],
        )
        if best is None or merit > best[0]:
            best = merit, maze, walls, marks
        if all(merit[:2]) or (
            merit[2] and best[1] is maze and walls.cells.square and max(maze.shape) < 6 and _is_tree(maze)
        ):
            break
    if best and (named or best[0][0]):
        return _finding(evidence, *best[1:], hints)
    return Problem(code="no_maze", message="No walls were found on an even lattice.")


def check_maze(maze: Maze, walls: Walls) -> tuple[float, list[Problem]]:
    """Set each wall and gap of the structure beside the picture: the share that agrees, and those that do not."""
    blocks, problems, counts = blocks_of(maze), list[Problem](), np.zeros(2)
    for axis, drawn in enumerate((blocks[1::2, ::2], blocks[::2, 1::2].T)):
        unsure = walls.unsure(axis, drawn)
        counts += unsure.sum(), unsure.size
        for along, line in np.argwhere(unsure)[:MOST_PROBLEMS].tolist():
            a, b = ((along, k) if axis == 0 else (k, along) for k in (line - 1, line))
            own = list(filter(maze.holds, (a, b)))
            where = f"between {a} and {b}" if len(own) == 2 else f"on the outside of {own[0]}"
            problems.append(
                Problem(
                    code="doubtful_wall",
                    message=f"It is not clear whether there is a wall {where}.",
                    box=maze.box_round(*own),
                )
            )
    if set(maze.blocked) != set(_cells(walls.blocked)):
        problems.append(Problem(code="doubtful_wall", message="The blocked cells are not those of the picture."))
    return float(1 - counts[0] / counts[1]), problems


def _candidates(evidence: Evidence, named: bool) -> Iterator[Walls]:
    lattices = evidence.lattices
    frames = [frame for frame in lattices.main_frames if named or frame.area > LEAST_AREA * lattices.grey.size]
    frames, tried = [*_rejoined(frames), *frames], []
    bitmap = (cells for cells in lattices.bitmap(BITMAP_COLOURS) if _alternates(cells))
    for cells in chain(*(_lattices(evidence, frame) for frame in frames), bitmap):
        tried.append(cells)
        yield from walls_of_lines(cells)
    # Any maze of blocks can be read as blocked cells too, and the page round it with it, so those come last.
    yield from filter(None, (walls_of_blocks(cells) for cells in sorted(tried, key=lambda one: not one.view.framed)))


def _rejoined(frames: Sequence[Frame]) -> Iterator[Frame]:
    """A corridor straight from one opening to the other cuts a maze into two drawings of one width or height."""
    halves = [frame.corners for frame in frames if frame.framed and frame.upright]
    if len(halves) == 2 and (np.abs(halves[0] - halves[1]).max(axis=0) < SAME_SIDE_PX).any():
        (x0, y0), (x1, y1) = np.min(halves, axis=(0, 1)), np.max(halves, axis=(0, 1))
        drawn = sum(np.prod(np.ptp(half, axis=0)) for half in halves)
        if drawn < MOST_DRAWN * (x1 - x0) * (y1 - y0):  # a table's cells have no corridor between them
            yield Frame(np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]), True)


def _alternates(cells: Cells) -> bool:
    """Whether a picture's colour changes so often that its pixels may be a maze's blocks."""
    return bool(np.mean(cells.view.steps[0] > 0) > 0.2)


def _lattices(evidence: Evidence, frame: Frame) -> Iterator[Cells]:
    """Pale lines along the middle of thick walls suggest a finer lattice. Then they are left out."""
    found = evidence.lattices.even(frame)[:MOST_LATTICES]
    full = [one for one in found if max(one.shape) < 6 or min(one.across.seen, one.down.seen) >= LEAST_SEEN]
    yield from (
        one for one in full if one.across.score + one.down.score > 0.75 * (found[0].across.score + found[0].down.score)
    )
    if frame.framed and full and min(full[0].shape) >= CROWDED_CELLS and (inner := _within_walls(evidence, frame)):
        yield from evidence.lattices.even(inner)[:1]
    if frame.framed and found and found[0].square and found[0].across.seen < 0.8 and found[0].across.score > 1:
        yield from even_lattices(found[0].view, PALE * float(found[0].view.steps[0].max()))[:1]


def _within_walls(evidence: Evidence, frame: Frame) -> Frame | None:
    """Crowded ticks and their labels join a maze's drawing, so that its frame is larger than its outer wall."""
    (x0, y0), (x1, y1) = frame.corners.min(axis=0).clip(0).astype(int), frame.corners.max(axis=0).astype(int)
    grey = evidence.lattices.grey[y0:y1, x0:x1]
    inked = np.abs(grey - np.median(grey[::3, ::3])) > LEAST_CONTRAST
    xs, ys = (np.flatnonzero(inked.mean(axis=axis) > WHOLE_WALL) for axis in (0, 1))
    if not (len(xs) and len(ys) and WHOLE_WALL**2 < (np.ptp(xs) + 1) * (np.ptp(ys) + 1) / grey.size < MOST_DRAWN):
        return None
    left, top, right, bottom = x0 + xs[0], y0 + ys[0], x0 + xs[-1] + 1, y0 + ys[-1] + 1
    return Frame(np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float), True)


def _is_maze(walls: Walls) -> bool:
    standing = [walls.standing(axis) for axis in (0, 1)]
    gaps = sum(np.count_nonzero(~one[:, [0, -1]]) for one in standing)
    inner = np.concatenate([one[:, 1:-1].ravel() for one in standing])
    share = walls.blocked.mean() if walls.blocked.any() else inner.mean()
    if gaps > min(MOST_OPENINGS, sum(walls.cells.shape) / 2) or not WALL_SHARES[0] <= share <= WALL_SHARES[1]:
        return False
    return bool(sum(walls.unsure(axis, standing[axis]).sum() for axis in (0, 1)) <= MOST_UNSURE * inner.size + 0.5)


def _is_clear(maze: Maze, walls: Walls, marks: Sequence[Mark]) -> bool:
    """Whether it is more than a table, a plan, or a grid in two colours."""
    cells, count = walls.cells, maze.rows * maze.columns
    areas = _rooms(maze)
    if areas.max(initial=0) < LEAST_JOINED * areas.sum() or not (cells.square or count > 4 * SMALL_CELLS):
        return False
    pale = max(walls.floor.min(axis=2).max(), walls.colour.min()) > LEAST_LIGHT
    if (
        count >= SMALL_CELLS
        and areas.max() < 0.9 * areas.sum()
        and min(cells.across.held, cells.down.held) < LEAST_HELD
    ):
        return False
    if maze.blocked and not cells.view.framed and walls.blocked.sum() == walls.blocked[1:-1, 1:-1].sum():
        return False  # a dark figure, and the page round it
    if maze.blocked:
        tiled = cells.square and (cells.across.seen + cells.down.seen) / 2 > 0.7  # a chart's bars are not square
        return pale and tiled and len(marks) == 2 and count >= SMALL_CELLS
    perfect = abs(len(maze.walls) - (maze.rows - 1) * (maze.columns - 1)) <= 1 and areas.max() > 0.9 * areas.sum()
    if count < SMALL_CELLS:
        return pale and len(marks) + len(maze.openings) >= 2 and len(marks) <= 2
    busy = len(maze.walls) > 0.4 * count and len(marks) <= (4 if areas.max() > 0.9 * areas.sum() else 2)
    least = 0.3 if len(marks) + len(maze.openings) == 2 else 0.6
    return perfect or (
        pale and busy and all(walls.standing(axis)[:, 1:-1].any(axis=0).mean() > least for axis in (0, 1))
    )


def _is_tree(maze: Maze) -> bool:
    """Whether there is just one way between any two cells."""
    return len(maze.walls) == (maze.rows - 1) * (maze.columns - 1) and len(_rooms(maze)) == 1


def _rooms(maze: Maze) -> Array:
    """The area of each part within which one can walk."""
    return np.asarray(
        cv2.connectedComponentsWithStats((~blocks_of(maze)[1:-1, 1:-1]).view(np.uint8), connectivity=4)[2][1:, 4]
    )


def _cells(mask: Array) -> list[Cell]:
    return [(row, column) for row, column in np.argwhere(mask).tolist()]


def _bare(walls: Walls) -> Maze:
    upright, level = walls.standing(0), walls.standing(1).T
    rows, columns = walls.cells.shape
    pairs = [((r, c), (r, c + 1)) for r, c in _cells(upright[:, 1:-1])] + [
        ((r, c), (r + 1, c)) for r, c in _cells(level[1:-1])
    ]
    openings = []
    for side, rim in zip(STEPS, (level[0], upright[:, 0], upright[:, -1], level[-1]), strict=True):
        for k in np.flatnonzero(~rim).tolist():
            cell = {"top": (0, k), "bottom": (rows - 1, k), "left": (k, 0), "right": (k, columns - 1)}[side]
            openings.append(Opening(cell=cell, side=side))
    return Maze(
        corners=walls.cells.corners,
        rows=rows,
        columns=columns,
        walls=tuple(sorted(pairs)),
        blocked=tuple(_cells(walls.blocked)),
        openings=tuple(openings),
        ink=("s1", "s2"),
    )


def _finding(evidence: Evidence, maze: Maze, walls: Walls, marks: list[Mark] | None, hints: MazeHints) -> Finding[Maze]:
    start, end, basis, doubt = _ends(evidence, maze, walls, marks or [])
    given = [at and maze.cell_at(at, maze.shape) for at in (hints.start, hints.end)]
    if any(given):
        seen = [cell for cell in (start, end) if cell and cell not in given]
        start, end = (cell or (seen[k * (len(seen) - 1)] if seen else None) for k, cell in enumerate(given))
        basis, doubt = "user", "" if all(given) or len(seen) < 2 else doubt
    if sum(map(bool, given)) < bool(hints.start) + bool(hints.end):
        doubt = "A hinted start or end lies outside the maze."
    maze = maze.model_copy(update={"start": start, "end": end, "ends_from": basis})
    explained, problems = check_maze(maze, walls)
    problems += _hidden(maze, walls)
    problems += [Problem(code="doubtful_ends", message=f"{doubt} Hint `maze.start` and `maze.end`.")] * bool(doubt)
    problems += [Problem(code="unexplained_ink", message="Many cells have marks in them that are not read.")] * (
        marks is None
    )
    scene = Scene(background=evidence.lattices.background, shapes=tuple(_shapes(maze, walls, marks or [])))
    faults = verify_maze(maze, evidence.picture.pixels).problems
    return Finding(Figure(maze, scene, evidence.picture.size), explained, (*problems, *faults), tuple(problems))


def _hidden(maze: Maze, walls: Walls) -> Iterator[Problem]:
    """A marker that is larger than its cell covers the thin walls round it."""
    for row, column in filter(None, (maze.start, maze.end)) if walls.covered else ():
        if walls.covered[0][row, column : column + 2].any() or walls.covered[1][column, row : row + 2].any():
            message = f"The marker in {row, column} covers a side of its cell, where there may be a wall."
            yield Problem(code="doubtful_wall", message=message, box=maze.box_round((row, column)))


def _ends(
    evidence: Evidence, maze: Maze, walls: Walls, marks: list[Mark]
) -> tuple[Cell | None, Cell | None, Basis, str]:
    """The start, the end, what shows them, and what is doubtful. With no other sign, one enters at the top or left."""
    scores, basis = roles(marks, walls, evidence.ocr_model)
    cells = [mark.cell for mark in marks]
    if len(marks) > 1:
        start, end = cells[int(np.argmax(scores))], cells[len(scores) - 1 - int(np.argmin(scores[::-1]))]
        doubt = (
            f"There are {len(marks)} markers."
            if len(marks) > 2
            else "The markers do not tell which is the start." * bool(abs(scores[0] - scores[1]) < ALIKE)
        )
        return start, end, basis, doubt
    doors = [one for one in maze.openings if one.cell not in cells]
    if len(marks) + len(doors) < 2:
        return None, None, "", ""
    signs = [sign_at(evidence, maze, one, walls.cells.across.thickness) - 0.01 * k for k, one in enumerate(doors)]
    scores, cells = [score - 0.1 for score in scores] + signs, cells + [one.cell for one in doors]
    doubt = f"There are {len(cells)} openings and markers." * (len(cells) > 2)
    return cells[int(np.argmax(scores))], cells[int(np.argmin(scores))], "openings", doubt


def _shapes(maze: Maze, walls: Walls, marks: Sequence[Mark]) -> Iterator[Shape]:
    yield maze.outline("s1", as_colour(np.median(walls.floor[~walls.blocked], axis=0)))
    width = max(1.0, (walls.cells.across.thickness + walls.cells.down.thickness) / 2)
    yield from maze.rules("s2", wall_lines(maze, width / 2 / walls.cells.across.pitch), as_colour(walls.colour), width)
    for number, mark in enumerate(marks, 3):
        radius = round(float(stride_of(walls.cells) * np.sqrt(mark.mask.sum() / np.pi)), 2)
        yield marker(maze, f"s{number}", mark.cell, radius, as_colour(mark.colour))
