"""A vector file's outlines, sorted into the things that charts are made of."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from derender.scene.base import Array, Box
from derender.scene.boxes import centre, common, extent, gap_to
from derender.sources.vector import Outline

SQUARE_PX = 0.01  # how far from level a level line may be
THINNEST_PX = 5.0  # a filled rectangle that is thinner is a line
LARGEST_MARKER_PX = 90.0


@dataclass(frozen=True, eq=False)
class Rules:
    """Straight sides that run one way."""

    at: Array  # across them
    low: Array
    high: Array
    unit: Array
    stroked: Array  # whether it is a line, and not only a fill's edge


@dataclass(frozen=True, eq=False)
class Drawn:
    outlines: tuple[Outline, ...]

    @cached_property
    def _rules(self) -> tuple[Rules, Rules]:
        sides = [side for outline in self.outlines for side in _sides(outline)]
        starts, ends, units, stroked = (np.array([side[k] for side in sides]) for k in range(4))
        found = []
        for a, b in ((starts.conj() * 1j, ends.conj() * 1j), (starts, ends)):  # x and y swapped, and as they are
            own = (np.abs(a.real - b.real) < SQUARE_PX) & (np.abs(a.imag - b.imag) > SQUARE_PX)
            low, high = np.minimum(a.imag, b.imag)[own], np.maximum(a.imag, b.imag)[own]
            found.append(Rules(a.real[own], low, high, units[own], stroked[own].astype(bool)))
        return found[0], found[1]

    def rules(self, horizontal: bool) -> Rules:
        """Those that mark places along a horizontal axis, which stand upright, or else the level ones."""
        return self._rules[horizontal]

    @cached_property
    def rectangles(self) -> list[Box]:
        """What shows of each. A bar of no height is one too."""
        return [common(o.box, o.paint.clip) for o in self.outlines if o.is_loop and is_rectangle(o)]

    @cached_property
    def families(self) -> list[list[Outline]]:
        """The markers that have one paint and one form."""
        found: dict[Hashable, list[Outline]] = defaultdict(list)
        for outline in self.markers:
            found[outline.paint.fill, outline.paint.stroke, _form(outline)].append(outline)
        return list(found.values())

    def lines(self, shortest: float) -> Iterator[list[Outline]]:
        """The strokes of each path. Some programs write each step of a line as a path, and those are joined."""
        chains: list[list[Outline]] = []
        for one in (outline for outline in self.outlines if outline.paint.stroke):
            last = chains[-1][-1] if chains else None
            if last and not last.closed and last.paint == one.paint and abs(last.steps[-1][-1] - one.start) < 0.02:
                chains[-1].append(one)
            else:
                chains.append([one])
        joined = [replace(chain[0], steps=tuple(step for one in chain for step in one.steps)) for chain in chains]
        for _, group in groupby(joined, key=lambda one: id(one.paint)):
            if max(map(breadth, stretches := list(group))) > shortest:
                yield stretches

    @cached_property
    def markers(self) -> list[Outline]:
        """Small outlines whose middles are not clipped away. A marker and the edges of its rim count once."""
        small = (o for o in self.outlines if 0 < breadth(o) < LARGEST_MARKER_PX)
        found: list[Outline] = []
        for one in (o for o in small if gap_to(o.paint.clip, centre(o.box)) < 0.05):
            if found and _is_rim(found[-1], one):
                found[-1] = max(found[-1], one, key=breadth)
            else:
                found.append(one)
        return found


def _is_rim(a: Outline, b: Outline) -> bool:
    """A stroke that was turned into a fill differs a little in size. Two markers at one place do not."""
    step = abs(breadth(a) - breadth(b)) / 2
    return a.paint == b.paint and SQUARE_PX < step < breadth(a) / 4 and abs(centre(a.box) - centre(b.box)) < step / 2


def is_rectangle(outline: Outline) -> bool:
    steps = np.diff(outline.course)
    return not outline.curved and len(outline.corners) <= 5 and bool((np.abs(steps.real * steps.imag) < 1e-3).all())


def _sides(outline: Outline) -> list[tuple[complex, complex, float, bool]]:
    box, unit = outline.box, outline.paint.unit
    width, height = extent(box, True), extent(box, False)
    if not outline.paint.stroke and min(width, height) < THINNEST_PX < max(width, height) and is_rectangle(outline):
        half = width / 2 if width > height else 0.5j * height
        return [(centre(box) - half, centre(box) + half, unit, True)]
    ends = [outline.start, *(step[-1] for step in outline.steps)]
    straight = [(a, step[0]) for a, step in zip(ends, outline.steps, strict=False) if len(step) == 1]
    straight += [(ends[-1], ends[0])] * outline.is_loop
    return [(a, b, unit, outline.paint.stroke is not None) for a, b in straight]


def breadth(outline: Outline) -> float:
    return max(extent(outline.box, True), extent(outline.box, False))


def _form(outline: Outline) -> Hashable:
    """The same for one marker at any place and size."""
    if outline.curved:
        return round(extent(outline.box, True) / breadth(outline), 1)
    shape = (outline.corners - centre(outline.box)) / breadth(outline)
    return tuple(np.rint(6 * shape + 0.2 + 0.2j).tolist())


def marker_middle(outline: Outline) -> complex:
    """A regular polygon or star stands on the mean of its corners, and any other marker on its box's middle."""
    if outline.curved or len(outline.corners) < 3:
        return centre(outline.box)
    mean = complex(outline.corners.mean())
    reaches = np.abs(outline.corners - mean)
    regular = np.abs(reaches - np.roll(reaches, 2)).max() < 0.01 * reaches.max()
    return mean if regular else centre(outline.box)
