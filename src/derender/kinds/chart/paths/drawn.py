"""A vector file's outlines, sorted into the things that charts are made of."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, groupby, pairwise

import numpy as np
from scipy.spatial import KDTree
from shapely import LineString, MultiLineString

from derender.kinds.chart.paths.ribbons import centre_line, dashed_line
from derender.scene.base import Array, Box
from derender.scene.boxes import centre, common, extent, gap_to, middle, span
from derender.sources.vector import Outline
from derender.vision.fit.geometry import as_xy

REACH_PX = 2.5  # from a place measured in the picture to the true one
SQUARE_PX = 0.01  # how far from level a level line may be
THINNEST_PX = 5.0  # a filled rectangle that is thinner is a line
LARGEST_MARKER_PX = 90.0
MOST_OUTLINED_CORNERS = 24  # of a stroke that was turned into a fill: an error bar with both caps has 12
LEAST_DASHES, LONGEST_PITCH_PX = 5, 15.0  # of a line that is written dash by dash; fewer or sparser ones may be caps


@dataclass(frozen=True, eq=False)
class Rules:
    """Straight lines that run one way. Each field has one entry for each."""

    at: Array  # across them
    low: Array
    high: Array
    owner: Array  # the index of its outline

    def places(self, along: Array, upright: bool) -> Array:
        """A point on each."""
        return np.asarray(self.at + 1j * along if upright else along + 1j * self.at)


@dataclass(frozen=True, eq=False)
class Paths:
    outlines: tuple[Outline, ...]

    @cached_property
    def _plain_rules(self) -> tuple[Rules, Rules]:
        found = []
        for upright in (False, True):
            rows = [(*rule, k) for k, one in enumerate(self.outlines) for rule in _rules_of(one, upright)]
            at, low, high, owner = np.array(rows).reshape(-1, 4).T
            found.append(Rules(at, low, high, owner.astype(int)))
        return found[0], found[1]

    @cached_property
    def _rules(self) -> tuple[Rules, Rules]:
        level, upright = self._plain_rules
        return _with_dashed_stems(level, upright), _with_dashed_stems(upright, level)

    @cached_property
    def dashes(self) -> dict[Outline, list[Outline]]:
        """The dashes of level and upright lines that are written one by one, each with all of its line's."""
        runs = ([self.outlines[k] for k in one.owner[run].tolist()] for one in self._plain_rules for run in _runs(one))
        return {dash: run for run in runs for dash in run}

    def rules(self, horizontal: bool) -> Rules:
        """Those that mark places along a horizontal axis, which stand upright, or else the level ones."""
        return self._rules[horizontal]

    def ticks(self, horizontal: bool, frame: Box) -> Array:
        """Which of those rules are an axis's: three or more have the same ends, and touch a side of the frame."""
        rules = self.rules(horizontal)
        ends = np.c_[rules.low, rules.high]
        _, which, counts = np.unique((ends @ [1, 1j]).round(1), return_inverse=True, return_counts=True)
        touching = np.abs(ends[:, :, None] - span(frame, not horizontal)).min(axis=(1, 2)) < REACH_PX
        return np.asarray(touching & (counts[which] > 2))

    @cached_property
    def middles(self) -> Array:
        return np.array([centre(one.box) for one in self.outlines], complex)

    def markers_near(self, at: complex, reach: float) -> list[Outline]:
        """Those whose box or whose corners are centred there, the nearest first."""
        tree = self._marker_tree
        near = sorted(tree.query_ball_point((at.real, at.imag), reach), key=lambda k: abs(complex(*tree.data[k]) - at))
        return [self.markers[k % len(self.markers)] for k in near]

    @cached_property
    def _marker_tree(self) -> KDTree:
        middles = [*(centre(one.box) for one in self.markers), *map(marker_middle, self.markers)]
        return KDTree(as_xy(np.array(middles, complex)).reshape(-1, 2))

    @cached_property
    def rectangles(self) -> dict[Outline, Box]:
        """What shows of each. A bar of no height is one too, and so is one whose outline is open at its foot."""
        return {one: common(one.box, one.paint.clip) for one in self.outlines if _is_boxed(one)}

    @cached_property
    def families(self) -> list[list[Outline]]:
        """The markers that have one paint and one form."""
        found: dict[Hashable, list[Outline]] = defaultdict(list)
        for outline in (one for one in self.markers if not is_error_bar(one)):
            found[outline.paint.fill, outline.paint.stroke, _form(outline)].append(outline)
        return list(found.values())

    def lines(self, shortest: float) -> Iterator[list[Outline]]:
        """The strokes of each path. Some programs write each step of a line as a path, and those are joined."""
        chains: list[list[Outline]] = []
        for one in self._strokes:
            last = chains[-1][-1] if chains else None
            if last and not last.closed and _alike(last, one) and abs(last.steps[-1][-1] - one.start) < 0.05:
                chains[-1].append(one)
            else:
                chains.append([one])
        joined = [
            replace(first, steps=tuple(step for one in (first, *rest) for step in one.steps)) if rest else first
            for first, *rest in chains
        ]
        for _, group in groupby(joined, key=lambda one: id(one.paint)):
            if max(map(breadth, stretches := _without_error_bars(list(group)))) > shortest:
                yield stretches

    @cached_property
    def _strokes(self) -> list[Outline]:
        """With those that were turned into fills, unless they are frames or lone level and upright lines."""
        found = (
            one if one.paint.stroke else None if _is_boxed(one) or breadth(one) < 3 * THINNEST_PX else centre_line(one)
            for one in self._undashed
        )
        return [*filter(None, found), *self.dashed]

    @cached_property
    def dashed(self) -> dict[Outline, list[Outline]]:
        """The lines whose dashes were turned into fills, each with those."""
        paths = (list(group) for _, group in groupby(self.outlines, key=lambda one: id(one.paint)))
        return {line: path for path in paths if not path[0].paint.stroke and (line := dashed_line(path))}

    @cached_property
    def _undashed(self) -> list[Outline]:
        """Without those dashes, and any rims that they have."""
        dashes = [one.box for path in self.dashed.values() for one in path]
        if not dashes:
            return list(self.outlines)
        gaps = KDTree(dashes).query([one.box for one in self.outlines])[0]
        return [one for one, gap in zip(self.outlines, gaps.tolist(), strict=True) if gap > 0.3]

    @cached_property
    def markers(self) -> list[Outline]:
        """Small outlines whose middles are not clipped away. A marker and the edges of its rim count once."""
        small = (o for o in self._undashed if 0 < breadth(o) < LARGEST_MARKER_PX)
        found: list[Outline] = []
        for one in (o for o in small if gap_to(o.paint.clip, centre(o.box)) < 0.05):
            if found and _is_rim(found[-1], one):
                found[-1] = max(found[-1], one, key=breadth)
            else:
                found.append(one)
        return found


def nearest(known: Array, places: Array) -> tuple[Array, Array]:
    """For each place, how far the nearest known one is, and its index."""
    gaps, indices = KDTree(np.column_stack([known.real, known.imag])).query(np.column_stack([places.real, places.imag]))
    return gaps, indices


def _runs(rules: Rules) -> list[Array]:
    """The indices of those that follow each other closely along one line, in the file too."""
    pitches = np.abs(np.diff(rules.low))
    linked = (np.diff(rules.owner) == 1) & (np.abs(np.diff(rules.at)) < SQUARE_PX) & (pitches < LONGEST_PITCH_PX)
    linked &= pitches > np.minimum((rules.high - rules.low)[1:], (rules.high - rules.low)[:-1]) + SQUARE_PX
    bounds = np.r_[0, np.flatnonzero(~linked) + 1, len(rules.at)].tolist()
    return [np.arange(start, stop) for start, stop in pairwise(bounds) if stop - start >= LEAST_DASHES]


def _with_dashed_stems(rules: Rules, across: Rules) -> Rules:
    """With one more for each run of dashes that leads to a cap. Its last dash may stop a gap short of that."""
    rows = []
    for run in _runs(rules):
        at, ends = rules.at[run[0]], np.array([rules.low[run].min(), rules.high[run].max()])
        centred = (np.abs(across.low + across.high - 2 * at) < 1) & (across.high - across.low < LARGEST_MARKER_PX)
        caps, reach = across.at[centred], np.ptp(rules.low[run]) / (len(run) - 1) + 1
        own = [caps[np.abs(caps - end) < reach] for end in ends]
        if any(map(len, own)):
            low, high = own[0].min(initial=ends[0]), own[1].max(initial=ends[1])
            rows.append((at, low, high, rules.owner[run[0]]))
    at, low, high, owner = np.r_[np.c_[rules.at, rules.low, rules.high, rules.owner], np.reshape(rows, (-1, 4))].T
    return Rules(at, low, high, owner.astype(int))


def is_error_bar(outline: Outline) -> bool:
    """Whether it is a stem and its caps that were turned into one fill: a T or an I."""
    if outline.paint.stroke or outline.curved or len(outline.steps) < 7:
        return False
    return any(
        any(abs(at - middle(outline.box, way)) < 0.5 for at, _, _ in _rules_of(outline, way))
        and any(
            high - low > extent(outline.box, way) / 2
            and abs(at - middle(outline.box, not way)) > 0.25 * extent(outline.box, not way)
            for at, low, high in _rules_of(outline, not way)
        )
        for way in (True, False)
    )


def course_of(stretches: Sequence[Outline]) -> MultiLineString:
    return MultiLineString([LineString(as_xy(one.course)) for one in stretches])


def _alike(a: Outline, b: Outline) -> bool:
    """Whether they have one paint. The width of a fill's centre line is measured."""
    return a.paint is b.paint or (
        abs(a.paint.width - b.paint.width) < 0.1 and a.paint == replace(b.paint, width=a.paint.width)
    )


def _without_error_bars(stretches: list[Outline]) -> list[Outline]:
    """Some programs write a line and its error bars as one path."""
    lines = [one for one in stretches if len(one.steps) > 1 and not is_square_cut(one)]
    if len(lines) in (0, len(stretches)):
        return stretches
    low, high = np.array([span(one.box, True) for one in lines]).T
    return [
        one
        for one in stretches
        if not is_square_cut(one) or not ((one.box[0] <= high + SQUARE_PX) & (one.box[2] >= low - SQUARE_PX)).any()
    ]


def _is_rim(a: Outline, b: Outline) -> bool:
    """A stroke that was turned into a fill differs a little in size. Two markers at one place do not."""
    step = abs(breadth(a) - breadth(b)) / 2
    return SQUARE_PX < step < breadth(a) / 4 and abs(centre(a.box) - centre(b.box)) < step / 2 and a.paint == b.paint


def is_square_cut(outline: Outline) -> bool:
    """Whether all its steps are level or upright."""
    if outline.curved:
        return False
    steps = np.diff(outline.course)
    return bool((np.minimum(np.abs(steps.real), np.abs(steps.imag)) < SQUARE_PX).all())


def is_rectangle(outline: Outline) -> bool:
    return len(outline.steps) <= 6 and is_square_cut(outline) and len(outline.corners) <= 5


def _is_boxed(outline: Outline) -> bool:
    """Whether it has a corner at each of its box's and keeps to its sides, as a frame that is a fill nearly does."""
    if outline.curved or not 3 <= len(outline.steps) <= MOST_OUTLINED_CORNERS:
        return False
    (x0, y0, x1, y1), corners = outline.box, outline.corners
    gaps = np.abs(corners[:, None] - [complex(x0, y0), complex(x1, y0), complex(x1, y1), complex(x0, y1)])
    insets = np.minimum.reduce([corners.real - x0, x1 - corners.real, corners.imag - y0, y1 - corners.imag])
    framing = not outline.paint.stroke and len(corners) >= 8 and insets.max() < THINNEST_PX
    return bool(
        gaps.min(axis=0).max() < 2 * SQUARE_PX and (framing or (is_square_cut(outline) and insets.max() < SQUARE_PX))
    )


def _rules_of(outline: Outline, upright: bool) -> list[tuple[float, float, float]]:
    """The place and the ends of each. A stroke that was turned into a fill runs between two sides that are close."""
    stroked = outline.paint.stroke is not None
    if not stroked and outline.curved:  # one with round ends
        (low, high), width = span(outline.box, not upright), extent(outline.box, upright)
        thin = width < min(THINNEST_PX, (high - low) / 2.5)
        return [(middle(outline.box, upright), low + width / 2, high - width / 2)] if thin else []
    if not stroked and len(outline.steps) > MOST_OUTLINED_CORNERS:
        return []
    if all(len(step) == 3 for step in outline.steps):
        return []
    if stroked and outline.is_loop and _is_slanted_marker(outline):
        return []
    ends = [outline.start, *(step[-1] for step in outline.steps)]
    sides = [pair for pair, step in zip(pairwise(ends), outline.steps, strict=True) if len(step) == 1]
    sides += [(ends[-1], ends[0])] if outline.is_loop else []
    boxes = [(a.real, a.imag, b.real, b.imag) for a, b in sides]
    rules = [
        (span(box, upright)[0], min(span(box, not upright)), max(span(box, not upright)))
        for box in boxes
        if abs(extent(box, upright)) < SQUARE_PX < abs(extent(box, not upright))
    ]
    if stroked:
        return rules
    return [
        ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2)
        for a, b in combinations(rules, 2)
        if SQUARE_PX < abs(a[0] - b[0]) < min(THINNEST_PX, min(a[2], b[2]) - max(a[1], b[1]))
    ]


def _is_slanted_marker(loop: Outline) -> bool:
    """A triangle's base is no cap, and a spur at its tip is no stem."""
    return not loop.curved and breadth(loop) < LARGEST_MARKER_PX and not is_square_cut(loop)


def breadth(outline: Outline) -> float:
    x0, y0, x1, y1 = outline.box
    return max(x1 - x0, y1 - y0)


def _form(outline: Outline) -> Hashable:
    """The same for one marker at any place and size."""
    if outline.curved:
        return tuple(round(extent(outline.box, way) / breadth(outline), 1) for way in (True, False))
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
