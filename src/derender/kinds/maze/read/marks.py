"""What is drawn in a maze's cells: markers, letters and a path, and which of them is the start."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from derender.kinds.maze.read.walls import Walls
from derender.kinds.maze.structure import Basis, way_back
from derender.scene.base import Array
from derender.scene.colours import as_colour, colour_name
from derender.scene.lattice import Cell
from derender.vision.lattice.cells import Cells
from derender.vision.pixels import strongest_channel

INK_LEVELS, ROUGH_INK_LEVELS = 40, 64
LEAST_SHARE = 0.006  # of a cell's inside
SAME_HUE = 0.965  # the cosine between two inks' offsets from the floor
MOST_INKS = 5
SEEN_CORE_PX = 16  # half the inside of a cell is looked at in no more detail than this
LEAST_TRAIL = 3  # cells
ON_PATH = 0.9  # of the cells that have its ink
SOLID = 0.88  # of its hull, from which a mark is a disc or a box, and no letter or star
ROLES = {"S": 1, "A": 1, "START": 1, "IN": 1, "E": -1, "G": -1, "F": -1, "B": -1, "T": -1, "Z": -1, "X": -1}
ROLES |= {"END": -1, "GOAL": -1, "FINISH": -1, "EXIT": -1, "OUT": -1}
HUES = {"green": 1.0, "blue": 0.3, "red": -0.6}  # how much each speaks for the start


@dataclass(frozen=True, eq=False)
class Mark:
    cell: Cell
    colour: Array
    mask: Array  # of the cell's inside

    @property
    def girth(self) -> float:
        """The radius of the largest disc in it, over its cell's. A dot on the end of a path has more than a cross."""
        depths = cv2.distanceTransform(np.pad(self.mask, 1).view(np.uint8), cv2.DIST_L2, 3)
        return round(float(2 * depths.max() / min(self.mask.shape)), 2)

    @property
    def solidity(self) -> float:
        hull = cv2.convexHull(cv2.findNonZero(self.mask.view(np.uint8)))
        return np.count_nonzero(self.mask) / np.count_nonzero(
            cv2.fillConvexPoly(np.zeros(self.mask.shape, np.uint8), hull, (1,))
        )


def stride_of(cells: Cells) -> int:
    return max(1, int(cells.across.core / SEEN_CORE_PX))


class Ink:
    """All that differs from the floor inside the cells."""

    def __init__(self, walls: Walls) -> None:
        self.cells = cells = replace(walls.cells, stride=stride_of(walls.cells))
        self.pixels, self.floor = cells.insides(cells.view.pixels), cells.spread(walls.floor.round().astype(np.uint8))
        limit = ROUGH_INK_LEVELS if cells.view.grain.lossy else INK_LEVELS
        self.mask = strongest_channel(cv2.absdiff(self.pixels, self.floor)) > limit
        self.marked = cells.shares(self.mask) > LEAST_SHARE

    def by_colour(self) -> Iterator[tuple[Array, Array]]:
        """Each ink's colour and mask, the commonest first."""
        places = np.nonzero(self.mask)
        offsets = self.pixels[places].astype(np.float32) - self.floor[places]
        lengths, left = np.linalg.norm(offsets, axis=1), np.ones(len(offsets), bool)
        hues = offsets / lengths[:, None]
        for _ in range(MOST_INKS):
            if not left.any():
                return
            sample = hues[left][:: 1 + int(left.sum()) // 200]
            own = left & (hues @ sample[(sample @ sample.T > SAME_HUE).sum(axis=1).argmax()] > SAME_HUE)
            mask, left = np.zeros_like(self.mask), left & ~own
            mask[places] = own
            yield np.median(self.pixels[places][own & (lengths > 0.7 * lengths[own].max())], axis=0), mask

    def mark(self, cell: Cell, colour: Array, mask: Array) -> Mark:
        return Mark(
            cell,
            colour,
            np.ascontiguousarray(mask[np.ix_(self.cells.cores[1] == cell[0], self.cells.cores[3] == cell[1])]),
        )


def find_marks(ink: Ink, ways: dict[Cell, list[Cell]], most: int) -> list[Mark] | None:
    """One for each marked cell, or None if there are over `most`. A drawn path marks only its two ends."""
    marks: dict[Cell, Mark] = {}
    tips: dict[Cell, Mark] = {}
    for colour, mask in ink.by_colour():
        cells = {(row, column) for row, column in np.argwhere(ink.cells.shares(mask) > LEAST_SHARE).tolist()}
        ends = _path_ends(cells, ways)
        if not ends and len(cells) > most:
            return None
        for cell in ends or sorted(cells):
            mark, kept = ink.mark(cell, colour, mask), tips if ends else marks
            if cell not in kept or mark.mask.sum() > kept[cell].mask.sum():
                kept[cell] = mark
    between = [cell for cell in marks if sum(other in marks for other in ways.get(cell, ())) > 1]
    if len(marks) - len(between) == 2:  # a path too short to be told by itself
        marks = {cell: mark for cell, mark in marks.items() if cell not in between}
    if len(marks) == 1 and tips:  # the tip that is by the marker stands for it
        (own,) = marks
        del tips[min(tips, key=lambda tip: abs(tip[0] - own[0]) + abs(tip[1] - own[1]))]
    found = marks if len(marks) > 1 else tips | marks
    return [found[cell] for cell in sorted(found)] if len(found) <= most else None


def _path_ends(cells: set[Cell], ways: dict[Cell, list[Cell]]) -> list[Cell]:
    """The two ends of the path that these cells are, if they are one. A dashed path may miss a cell here and there."""
    if len(cells) < LEAST_TRAIL or not cells <= ways.keys():
        return []
    gaps = len(cells) > 4 * LEAST_TRAIL
    path = [min(cells)]
    for _ in range(2):  # the cell furthest from any is an end, and the one furthest from that is the other
        came, queue = {path[0]: path[0]}, [path[0]]
        for cell in queue:
            steps = [one for one in ways[cell] if one not in came and (one in cells or (gaps and cell in cells))]
            came |= dict.fromkeys(steps, cell)
            queue += steps
        path = list(way_back(came, next(cell for cell in reversed(queue) if cell in cells)))
    return [path[0], path[-1]] if len(cells.intersection(path)) >= ON_PATH * len(cells) else []


def roles(marks: Sequence[Mark], walls: Walls, ocr_model: Path | None) -> tuple[list[float], Basis]:
    """How much each mark is like a start, or below 0 like an end: by its letter, its colour, and then its shape."""
    scores = [HUES.get(colour_name(as_colour(mark.colour)).split()[-1], 0.0) for mark in marks]
    solid = [mark.solidity > SOLID for mark in marks]
    letters = [0 if full else _letter(mark, walls, ocr_model) for mark, full in zip(marks, solid, strict=True)]
    lettered = len(set(letters) - {0}) == min(len(marks), 2)
    shapes = [0.2 * full + 0.2 * mark.girth for mark, full in zip(marks, solid, strict=True)]
    return [
        2 * a + b + c for a, b, c in zip(letters, scores, shapes, strict=True)
    ], "letters" if lettered else "markers"


def _letter(mark: Mark, walls: Walls, ocr_model: Path | None) -> int:
    from derender.vision.text.boxes import recognise_box

    across, down = walls.cells.across, walls.cells.down
    centre = across.nodes[mark.cell[1]] + across.pitch / 2, down.nodes[mark.cell[0]] + down.pitch / 2
    read = (
        recognise_box(walls.cells.view.pixels, centre, 2 * across.core, 2 * down.core, 0, ocr_model)
        if min(across.core, down.core) > 2
        else ()
    )
    return ROLES.get(read[0].text.upper().replace("5", "S"), 0) if read else 0
