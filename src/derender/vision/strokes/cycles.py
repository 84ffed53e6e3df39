"""Finding whole polygons in a tangle of straight strands."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from derender.scene.base import Array
from derender.vision.fit import templates as t
from derender.vision.fit.geometry import cross, following, meet, polyline_distance, resample, turns
from derender.vision.fit.polygons import MOST_VERTICES, polygon_fit, regular_forms
from derender.vision.fit.solve import Targets
from derender.vision.fit.templates import Fit
from derender.vision.pixels import runs, share_of
from derender.vision.strokes.corners import End, Joint
from derender.vision.strokes.ink import Ink, Pen
from derender.vision.strokes.outlines import Outline, lay
from derender.vision.strokes.strands import Strand, portion

STEPS_PER_STRAND = 300  # of the search for cycles
LINE_PRICE = 4.0
MOST_GUESSES = 400


@dataclass(frozen=True, eq=False)
class _Candidate:
    outline: Outline
    covers: dict[int, Array]  # for each strand that it runs along, which of its points


def find_polygons(ink: Ink, lines: Sequence[Strand], joints: Sequence[Joint]) -> tuple[list[Outline], list[Strand]]:
    """The polygons that save most over loose lines, and the lines or parts of lines that are left."""
    pool = _Pool(ink, lines)
    for corners, members in _cycles(lines, joints):
        pool.offer_polygon(corners, members)
    # Where sides are short or buried, some corners are not found; one corner is enough to guess a regular shape.
    for joint in joints[:MOST_GUESSES]:
        if not all(pool.settled[index] for index, _ in joint.ends):
            for fit in _guesses(lines, joint, joints):
                pool.offer_guess(fit, lines[joint.ends[0][0]].pen)
    chosen = pool.choose()
    left = []
    for index, line in enumerate(lines):
        taken = [candidate.covers[index] for candidate in chosen if index in candidate.covers]
        left += [portion(line, *run) for run in _bare_runs(line, np.any(taken, axis=0))] if taken else [line]
    return [candidate.outline for candidate in chosen], left


def _bare_runs(line: Strand, taken: Array) -> list[list[int]]:
    return [run for run in runs(~taken).tolist() if run[1] - run[0] > 3 + line.pen.width]


class _Pool:
    def __init__(self, ink: Ink, lines: Sequence[Strand]) -> None:
        self.ink, self.lines = ink, lines
        self.candidates: list[_Candidate] = []
        self.settled = np.zeros(len(lines), bool)  # wholly part of a regular shape
        self.ends = np.array([[tip.point for tip in line.tips] for line in lines]).reshape(-1, 2)

    def offer_polygon(self, corners: Array, members: Sequence[int]) -> None:
        polygon = polygon_fit(corners, self.ink.slack)
        if polygon is None or abs(abs(turns(corners).sum()) - 2 * math.pi) > 0.1:
            return
        targets = Targets.firm(np.concatenate([self.lines[k].points for k in members]), self.ink.error)
        pen = max((self.lines[k] for k in members), key=lambda line: len(line.points)).pen
        for fit in (*regular_forms(polygon.contour[:-1], targets), polygon):
            distances = fit.distance(targets.points)
            if fit is not polygon and float(targets.roughness(distances)) > 3 + polygon.price - fit.price:
                continue
            if found := lay(self.ink, fit, pen, 1):
                self._add(found)
                return

    def offer_guess(self, fit: Fit, pen: Pen) -> None:
        corners = fit.contour[:-1]
        same = (
            c for c in self.candidates if len(c.outline.fit.contour) == len(fit.contour) and c.outline.fit.price < 6
        )
        if any(np.abs(c.outline.fit.distance(corners)).max() < 2 + pen.width for c in same):
            return
        points, directions = resample(fit.contour, 3)
        sections = self.ink.sections(points, directions, pen)
        if share_of((sections.masses > 0.5 * pen.mass) | sections.covered) > 0.75 and (
            found := lay(self.ink, fit, pen)
        ):
            self._add(found)

    def _add(self, outline: Outline) -> None:
        contour, reach = outline.fit.contour, self.ink.slack + 0.35
        # A side that is wholly hidden could be anywhere, unless the shape is regular.
        sides = (
            polyline_distance(np.array([0.8 * a + 0.2 * b, 0.2 * a + 0.8 * b]), outline.seen).min()
            for a, b in pairwise(contour)
        )
        if not isinstance(outline.fit.template, t.Regular) and max(sides) > reach:
            return
        middle = contour.mean()
        origins, steps = self.ends[:, 0], self.ends[:, 1] - self.ends[:, 0]
        nearest = origins + steps * np.clip(((middle - origins) / steps).real, 0, 1)
        covers = {}
        for index in np.flatnonzero(np.abs(nearest - middle) < np.abs(contour - middle).max() + 2).tolist():
            on = polyline_distance(contour, self.lines[index].points) < reach
            if np.count_nonzero(on) >= min(6, 0.6 * len(on)):
                covers[index] = on
                self.settled[index] |= outline.fit.price < 6 and not _bare_runs(self.lines[index], on)
        self.candidates.append(_Candidate(outline, covers))

    def choose(self) -> list[_Candidate]:
        """Greedily by saving for price. Shapes that would only cut pieces out of longer lines are then put back."""
        taken = {index: np.zeros(len(line.points), bool) for index, line in enumerate(self.lines)}
        chosen = []
        for candidate in sorted(self.candidates, key=lambda c: -self._saving(c, taken) / c.outline.fit.price):
            if self._saving(candidate, taken) > candidate.outline.fit.price:
                chosen.append(candidate)
                for index, on in candidate.covers.items():
                    taken[index] = taken[index] | on
        overshot = [sum(bool(_bare_runs(self.lines[k], taken[k])) for k in c.covers) for c in chosen]
        return [c for c, count in zip(chosen, overshot, strict=True) if count <= len(c.outline.fit.contour) // 6]

    def _saving(self, candidate: _Candidate, taken: dict[int, Array]) -> float:
        saving = 0.0
        for index, on in candidate.covers.items():
            before, after = (len(_bare_runs(self.lines[index], v)) for v in (taken[index], taken[index] | on))
            new = np.count_nonzero(on & ~taken[index]) > 0.5 * np.count_nonzero(on)
            saving += LINE_PRICE * (1 if not after else 0.5 if after <= before else 0) * new
        return saving


def _cycles(lines: Sequence[Strand], joints: Sequence[Joint]) -> Iterator[tuple[Array, list[int]]]:
    """The corners and strands of each closed walk from end to end. Each is found once, from its first strand."""
    onward: dict[End, list[tuple[End, complex]]] = defaultdict(list)
    for joint in joints:
        a, b = joint.ends
        onward[a].append((b, joint.at))
        onward[b].append((a, joint.at))
    for first in range(len(lines)):
        stack: list[tuple[End, list[int], list[complex]]] = [((first, 1), [first], [])]
        for _ in range(STEPS_PER_STRAND):
            if not stack:
                break
            end, members, corners = stack.pop()
            for (index, side), at in onward[end][3::-1]:
                if (index, side) == (first, 0) and len(members) > 2:
                    yield np.array([*corners, at]), members
                elif index > first and index not in members and len(members) < MOST_VERTICES:
                    stack.append(((index, 1 - side), [*members, index], [*corners, at]))


def _guesses(lines: Sequence[Strand], joint: Joint, joints: Sequence[Joint]) -> Iterator[Fit]:
    """Regular polygons, rectangles and triangles that have this corner, and sides as long as its lines may be."""
    arms = [-lines[index].tips[side].direction for index, side in joint.ends]
    lengths = [_side_lengths(lines, (index, 1 - side), joint.at, joints) for index, side in joint.ends]
    if cross(arms[0], arms[1]) < 0:
        arms, lengths = arms[::-1], lengths[::-1]
    inside = float(np.angle(arms[1] / arms[0]))
    sides = round(2 * math.pi / (math.pi - inside))
    if 3 <= sides <= 8 and abs(math.pi - inside - 2 * math.pi / sides) < 0.06:
        for length in sorted({*lengths[0], *lengths[1]}):
            centre = joint.at + (arms[0] + arms[1]) / abs(arms[0] + arms[1]) * length / 2 / math.sin(math.pi / sides)
            turn, apothem = np.angle(joint.at - centre) + math.pi / sides, length / 2 / math.tan(math.pi / sides)
            yield Fit(t.REGULAR[sides], np.array([centre.real, centre.imag, turn, apothem]))
    for a in lengths[0]:
        for b in lengths[1]:
            if abs(inside - math.pi / 2) < 0.04:
                centre = joint.at + (a * arms[0] + b * arms[1]) / 2
                yield Fit(t.OBLONG, np.array([centre.real, centre.imag, np.angle(arms[0]), a / 2, b / 2]))
            if fit := polygon_fit(joint.at + np.array([0, a * arms[0], b * arms[1]]), 0):
                yield fit


def _side_lengths(lines: Sequence[Strand], far: End, corner: complex, joints: Sequence[Joint]) -> list[float]:
    line = lines[far[0]]
    tip = line.tips[far[1]]
    ends = [joint.at for joint in joints if far in joint.ends][:2] or [tip.at(tip.ink - line.pen.width / 2)]
    # A side may be part of a longer line, and end where another line that starts on it begins.
    for other in lines[:40]:
        at = meet(*line.line, *other.line)
        on_it = at is not None and 4 < ((at - corner) / tip.direction).real < abs(tip.point - corner) - 4
        if at is not None and on_it and abs((other.line[1] / line.line[1]).real) < 0.03:
            along = ((at - other.line[0]) / other.line[1]).real
            ends += [at] * (-other.tips[0].ink - 1 < along < other.length + other.tips[1].ink + 1)
    return [length for end in ends[:5] if (length := abs(end - corner)) > 4]


def shares_vertices(outline: Outline, lines: Sequence[Strand]) -> int:
    """How many loose lines end on the polygon's vertices."""
    corners = following(outline.fit.contour[:-1])
    ends = [tip.at(tip.ink) for line in lines for tip in line.tips]
    return int((np.abs(np.array(ends)[:, None] - corners).min(axis=1) < 2 + 2 * outline.pen.width).sum()) if ends else 0
