"""Strands: the longest straight lines and the smooth bends that the ink bears out, with where each may end."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from derender.scene.base import Array
from derender.vision.fit.geometry import cross, fit_line
from derender.vision.pixels import median, runs
from derender.vision.strokes.ink import Ink, Pen, Sections
from derender.vision.strokes.seeds import Seed, outward

MOST_GROWTHS = 8


@dataclass(frozen=True)
class Tip:
    """One end of a strand. The true end lies somewhere from `point` onward along `direction`."""

    point: complex  # the last place where the strand is seen alone
    direction: complex
    ink: float  # px further for which there is ink, perhaps another stroke's
    reach: float  # px further for which it could run on, under other colours too

    def at(self, distance: float) -> complex:
        return self.point + self.direction * distance


@dataclass(frozen=True, eq=False)
class Strand:
    points: Array  # clean points on its centre line, in order
    pen: Pen
    tips: tuple[Tip, Tip]
    straight: bool
    misfit: float = 0.0  # square pixels by which the ink's width departs from the pen's

    @cached_property
    def length(self) -> float:
        return abs(self.tips[1].point - self.tips[0].point)

    @property
    def line(self) -> tuple[complex, complex]:
        return self.tips[0].point, self.tips[1].direction

    @cached_property
    def inked(self) -> Array:
        """Its centre line, as far as there is ink."""
        first, last = (tip.at(tip.ink) for tip in self.tips)
        return np.array([first, last]) if self.straight else np.r_[first, self.points, last]


def grow_line(ink: Ink, seed: Seed) -> Strand | None:
    """Follow a straight seed both ways, through crossings and under other colours, refitting as it goes."""
    origin, direction = seed.pieces[0].line
    pen, half = seed.pen, seed.length / 2
    known, span = (-half, half), (-3 * half - 24, 3 * half + 24)
    for _ in range(MOST_GROWTHS):
        along = np.arange(np.floor(span[0]), span[1])
        directions = np.full(len(along), direction)
        sections = ink.sections(origin + direction * along, directions, pen)
        # The farther from the points that gave the line, the farther it may have drifted from the ink.
        drift = np.maximum(0, np.maximum(known[0] - along, along - known[1])) * ink.slack / (known[1] - known[0] + 4)
        clean = sections.clean & (np.abs(sections.offsets) < ink.slack + np.minimum(drift, 1))
        start, stop = _run_about(sections, clean, along, half)
        clean[:start], clean[stop:] = False, False
        if np.count_nonzero(clean) < 3:
            return None
        moved, turned = _trimmed_line(sections.centres[clean], ink.slack)
        rows = np.flatnonzero(clean)
        shift = np.abs(cross(turned, origin + direction * along[[start, stop - 1]] - moved)).max()
        origin, direction = moved + turned * ((origin - moved) / turned).real, turned
        known = along[rows[0]], along[rows[-1]]
        open_ended = (start == 0, stop == len(along))
        limit = 2 * (known[1] - known[0]) + 40
        open_ended = (open_ended[0] and known[0] - span[0] < limit, open_ended[1] and span[1] - known[1] < limit)
        if shift < 0.5 * ink.slack and not any(open_ended):
            break
        span = (
            along[start] - (2 * limit if open_ended[0] else 24),
            along[stop - 1] + (2 * limit if open_ended[1] else 24),
        )
    clean &= np.abs(cross(direction, sections.centres - origin)) < ink.slack
    rows = _without_stragglers(np.flatnonzero(clean))
    if len(rows) < 3:
        return None
    pen = ink.pen_of(sections.centres[rows], directions[rows], sections.masses[rows])
    first, last = origin + direction * along[rows[0]], origin + direction * along[rows[-1]]
    tips = (
        _tip(complex(first), -direction, sections.inked[start : rows[0] + 1][::-1]),
        _tip(complex(last), direction, sections.inked[rows[-1] : stop]),
    )
    between = slice(rows[0], rows[-1])
    misfit = width_misfit(ink, sections.masses[between][(sections.apart & sections.inked)[between]], pen)
    return Strand(origin + direction * along[rows], pen, tips, True, misfit)


def width_misfit(ink: Ink, masses: Array, pen: Pen) -> float:
    """How much a stroke swells and narrows. Crossings swell it briefly, so the median is taken."""
    if not len(masses):
        return 0.0
    return len(masses) * max(0.0, median(np.abs(masses - pen.mass)) - 1.5 * ink.error - 0.02 * pen.mass)


def _run_about(sections: Sections, clean: Array, along: Array, half: float) -> tuple[int, int]:
    """The unbroken stretch of inked or covered samples that holds most of the seed."""
    there = sections.inked | sections.covered
    there[1:-1] |= there[:-2] & there[2:]
    stretches = runs(there)
    if not len(stretches):
        return 0, 0
    seen = np.concatenate([[0], (clean & (np.abs(along) <= half + 1)).cumsum()])
    start, stop = stretches[(seen[stretches[:, 1]] - seen[stretches[:, 0]]).argmax()]
    return int(start), int(stop)


def _trimmed_line(points: Array, slack: float) -> tuple[complex, complex]:
    origin, direction = fit_line(points)
    off = np.abs(cross(direction, points - origin))
    near = off < max(0.4 * slack, 2 * float(off.mean()))
    return fit_line(points[near]) if 3 <= np.count_nonzero(near) < len(points) else (origin, direction)


def _without_stragglers(rows: Array) -> Array:
    """A sample or two beyond a gap may be another stroke that the line grazes."""
    close = rows[1:] - rows[:-1] <= 2
    threes = (close[1:] & close[:-1]).nonzero()[0]
    return rows[threes[0] : threes[-1] + 3] if len(threes) else rows


def _tip(point: complex, direction: complex, inked: Array) -> Tip:
    """`inked` runs outward from the point, for as far as the stroke could go."""
    bare = np.flatnonzero(~inked[:-1] & ~inked[1:])
    reach = len(inked) - 0.5
    return Tip(point, direction, float(bare[0] - 0.5) if len(bare) else reach - (not inked[-1]), reach)


def probe_tip(ink: Ink, point: complex, direction: complex, pen: Pen, far: int) -> Tip:
    sections = ink.sections(point + direction * np.arange(far), np.full(far, direction), pen)
    gone = np.flatnonzero(~(sections.inked | sections.covered)[1:])
    return _tip(point, direction, sections.inked[: gone[0] + 1 if len(gone) else far])


def bend(ink: Ink, points: Array, pen: Pen) -> Strand:
    far = int(40 + 6 * pen.width)
    first, last = (
        probe_tip(ink, complex(row[-1]), outward(row, ink.error), pen, far) for row in (points[::-1], points)
    )
    return Strand(points, pen, (first, last), False)


def portion(strand: Strand, start: int, stop: int) -> Strand:
    """Some of a straight strand's points. A new end may lie anywhere in the gap to the next point."""
    points, (first, last) = strand.points, strand.tips
    if start > 0:
        gap = abs(points[start] - points[start - 1])
        first = replace(first, point=complex(points[start]), ink=min(gap, 1 + strand.pen.width), reach=gap)
    if stop < len(points):
        gap = abs(points[stop] - points[stop - 1])
        last = replace(last, point=complex(points[stop - 1]), ink=min(gap, 1 + strand.pen.width), reach=gap)
    return Strand(points[start:stop], strand.pen, (first, last), True, strand.misfit * (stop - start) / len(points))
