"""The rectangles that a diagram's frame lines make: clusters, packages, pools and their lanes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.diagram.areas import Area
from derender.vision.diagram.maps import LINES, Maps
from derender.vision.diagram.rectangles import INK_LEVELS
from derender.vision.diagram.wires import Wire
from derender.vision.pixels import grow, runs

LEAST_SIDE_PX = 24
CORNER_PX = 12  # a rounded corner leaves this much of each side bare
SAME_RULE_PX = 4
COVERED = 0.8  # the share of each side that must be drawn
LONGEST_GAP_PX = 6  # in the outline of a frame that rules part, which could else be two frames side by side
STRIP_EM = 4.5  # a cell no wider holds only the name of the cell beside it
MOST_RULES = 24  # in each direction


@dataclass(frozen=True, eq=False)
class Frame:
    area: Area
    sort: str  # frame, round_frame or dashed_frame


class Rules:
    """The level lines of a mask. Its transpose gives the upright ones."""

    def __init__(self, own: Array, drawn: Array) -> None:
        long = cv2.morphologyEx(own.view(np.uint8), cv2.MORPH_OPEN, np.ones((1, LEAST_SIDE_PX), np.uint8))
        weights = np.count_nonzero(long, axis=1)
        places: list[int] = []
        for row in np.argsort(-np.convolve(weights, [1, 2, 1], "same"), kind="stable")[
            : np.count_nonzero(weights)
        ].tolist():
            if weights[row] and all(abs(row - other) > SAME_RULE_PX for other in places):
                places.append(row)
        self.places = sorted(places[:MOST_RULES])
        self.own, self.drawn = (
            {row: mask[max(0, row - 2) : row + 3].max(axis=0) for row in self.places} for mask in (own, drawn)
        )

    def spans(self, row: int, start: int, end: int) -> bool:
        inset = min(CORNER_PX, (end - start) // 4)
        stretch = slice(start + inset, end - inset)
        return bool(self.drawn[row][stretch].mean() >= COVERED and self.own[row][stretch].any())

    def share(self, row: int, start: int, end: int) -> float:
        """Of the stretch that was taken for a frame's line."""
        return float(self.own[row][start:end].mean())

    def is_unbroken(self, row: int, start: int, end: int) -> bool:
        gaps = runs(~self.drawn[row][start + CORNER_PX : end - CORNER_PX])
        return not len(gaps) or int(np.diff(gaps).max()) <= LONGEST_GAP_PX

    def stops(self, row: int, start: int, end: int) -> bool:
        """Whether the line reaches both ends, give or take a corner."""
        line = self.drawn[row]
        return bool(line[start + 5 : start + 2 * CORNER_PX].any() and line[end - 2 * CORNER_PX : end - 5].any())


def find_frames(
    wires: Sequence[Wire], closed: Sequence[Area], titles: Sequence[Area], maps: Maps, covered: Array, em: float
) -> list[Frame]:
    """The `closed` rectangles, and those that other frame lines make, the largest first.

    `titles` are the places of groups' names. `covered` is where nodes lie, which may hide a frame's line.
    """
    titles = [title for title in titles if not any(area.holds(title) for area in closed)]
    ruled = (area for area in _ruled_areas(wires, titles, maps, covered, em) if not _borrows(area, closed))
    return [Frame(area, _sort_of(area, maps)) for area in sorted([*closed, *ruled], key=lambda area: -area.extent)]


def _borrows(area: Area, closed: Sequence[Area]) -> bool:
    """Whether most of one of its sides lies on closed rectangles."""
    sides = np.linspace(area.corners, np.roll(area.corners, 1), 20)
    taken = [np.abs(other.beyond(sides)) < SAME_RULE_PX for other in closed]
    return bool(taken) and bool(np.any(taken, axis=0).mean(axis=0).max() > 0.5)


def _ruled_areas(wires: Sequence[Wire], titles: Sequence[Area], maps: Maps, covered: Array, em: float) -> list[Area]:
    """Frames that share their sides, as lanes do."""
    points = np.concatenate([np.zeros(0, complex), *(wire.points for wire in wires if wire.sort.endswith("frame"))])
    if len(points) < 4 * LEAST_SIDE_PX:
        return []
    own = np.zeros(covered.shape, bool)
    own[points.imag.astype(int), points.real.astype(int)] = True
    own, drawn = grow(own), maps.masks["line"] | covered.view(bool)
    drawn |= grow(own, 2 * LONGEST_GAP_PX) & (maps.ranges > INK_LEVELS)  # The map may lose a rule beside a name.
    level, upright = Rules(own, drawn), Rules(np.ascontiguousarray(own.T), drawn.T)
    cells, wholes = _rectangles(level, upright)
    strips = [
        cell
        for cell in cells
        if min(cell.width, cell.height) < STRIP_EM * em
        and not covered[
            int(cell.low.imag) + 4 : int(cell.high.imag) - 3, int(cell.low.real) + 4 : int(cell.high.real) - 3
        ].any()
    ]
    areas = [_with_strip(cell, strips) for cell in cells if cell not in strips]
    areas += [cell for cell in cells if cell not in strips and _is_only_lane(cell, strips, titles, em)]
    areas += [whole for whole in wholes if not any(other != whole and other.holds(whole) for other in wholes)]
    return list(dict.fromkeys(areas))


def off_frames(wires: Sequence[Wire], frames: Sequence[Frame], maps: Maps) -> list[Wire]:
    """The wires that may be edges: not those that lie along a frame's border, unless they are short and have a mark."""

    def is_border(wire: Wire) -> bool:
        along = np.min([np.abs(frame.area.beyond(wire.points)) for frame in frames], axis=0) < SAME_RULE_PX
        plain = len(wire.points) > 4 * LEAST_SIDE_PX or maps.marks(wire.points)[0].min() > 0.2
        return bool(along.mean() > COVERED and len(wire.points) > CORNER_PX and plain)

    return [wire for wire in wires if wire.sort == "edge" and not (frames and is_border(wire))]


def _rectangles(level: Rules, upright: Rules) -> tuple[list[Area], list[Area]]:
    """Those that no rule parts, and those that some do."""
    cells, wholes = [], []
    for top, bottom in combinations(level.places, 2):
        posts = [
            x
            for x in upright.places
            if bottom - top > CORNER_PX and upright.spans(x, top, bottom) and upright.stops(x, top, bottom)
        ]
        for left, right in combinations(posts, 2):
            rows = [
                y
                for y in level.places
                if top <= y <= bottom
                and right - left > CORNER_PX
                and level.spans(y, left, right)
                and level.stops(y, left, right)
            ]
            if top not in rows or bottom not in rows:
                continue
            shares = [level.share(y, left, right) for y in (top, bottom)] + [
                upright.share(x, top, bottom) for x in (left, right)
            ]
            if sorted(shares)[1] < 0.4:
                continue
            area = Area(complex(left + 0.5, top + 0.5), complex(right + 0.5, bottom + 0.5))
            parted = any(top < y < bottom and level.is_unbroken(y, left - 8, right + 8) for y in rows)
            if not parted and not any(left < x < right and upright.is_unbroken(x, top - 8, bottom + 8) for x in posts):
                cells.append(area)
            elif all(level.is_unbroken(y, left, right) for y in (top, bottom)) and all(
                upright.is_unbroken(x, top, bottom) for x in (left, right)
            ):
                wholes.append(area)
    return [cell for cell in cells if not any(_is_near_copy(cell, other) for other in cells)], wholes


def _is_near_copy(cell: Area, other: Area) -> bool:
    """A frame that takes a side from its neighbour, across the gap between them."""
    return cell != other and cell.holds(other) and int(np.count_nonzero(cell.corners == other.corners)) >= 2


def _with_strip(cell: Area, strips: Sequence[Area]) -> Area:
    for strip in strips:
        if strip.high in (cell.corners[1], cell.corners[3]) and (
            strip.width == cell.width or strip.height == cell.height
        ):
            return Area(strip.low, cell.high)
    return cell


def _is_only_lane(cell: Area, strips: Sequence[Area], titles: Sequence[Area], em: float) -> bool:
    """Whether it has a name of its own, next to the one in its pool's strip."""
    whole = _with_strip(cell, strips)
    inwards = (cell.low - whole.low) / max(abs(cell.low - whole.low), 1)
    depths = (((title.centre - cell.low) * inwards.conjugate()).real for title in titles if cell.holds(title, 2))
    return whole != cell and any(depth < STRIP_EM / 2 * em for depth in depths)


def _sort_of(area: Area, maps: Maps) -> str:
    """By the stretches next to the corners, where the network can see how they turn."""
    corners, reach = area.corners, np.arange(8, 30)
    sides = [
        (corner, (other - corner) / abs(other - corner))
        for shift in (1, -1)
        for corner, other in zip(corners, np.roll(corners, shift), strict=True)
    ]
    votes = maps.sort(np.concatenate([corner + way * reach for corner, way in sides]))[1:-1].sum(axis=1)
    return LINES[1 + int(votes.argmax())]
