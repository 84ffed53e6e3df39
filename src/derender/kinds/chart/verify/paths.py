"""A vector file's paths as a witness. They show a mark whatever covers it, and show that a mark has no error bar."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np
from shapely import LineString, MultiLineString, distance, points

from derender.draw.fixed import fixed
from derender.kinds.chart.marks.model import Mark, along
from derender.kinds.chart.painting import SHIFT, stretches
from derender.kinds.chart.paths.drawn import THINNEST_PX, Paths, breadth, course_of, is_error_bar, nearest
from derender.kinds.chart.verify.marks import Drawn, Proof
from derender.kinds.chart.verify.sight import Sight
from derender.scene.base import Array, Box, Colour
from derender.scene.boxes import centre, extent, gap_to, grown, middle, span
from derender.sources.vector import Outline
from derender.vision.fit.geometry import as_xy

SLACK_PX = 0.6  # beyond a value's stated error: a file's ticks are often a little uneven
SAME_PAINT = 30.0  # RGB distance
SAME_SIZE = 0.25  # of a marker's width


@dataclass(eq=False)
class Witness:
    """Holds each series to the paths, and keeps those that bear a mark out."""

    paths: Paths
    sight: Sight
    used: set[Outline] = field(default_factory=set)
    _outliers: list[complex] = field(default_factory=list)

    def proved(self, drawn: Sequence[Drawn]) -> list[Drawn]:
        self._outliers = [at for one in drawn for mark in one.trace.marks for at in mark.outliers]
        proofs = [self._proof(one) for one in drawn]
        return [
            replace(one, proof=replace(proof, armed=np.array([self._has_spare_arm(m, one) for m in one.trace.marks])))
            if any(mark.whiskers for mark in one.trace.marks) and not one.trace.band
            else replace(one, proof=proof)
            for one, proof in zip(drawn, proofs, strict=True)
        ]

    def _proof(self, drawn: Drawn) -> Proof:
        trace = drawn.trace
        colours = [point.color or trace.style.color for point in drawn.points]
        if trace.style.marker:
            found = self._markers(drawn)
        elif trace.sort == "line":
            found = [[] for _ in trace.marks]
        else:
            found = [self._solid(mark, drawn) for mark in trace.marks]
        if trace.sort == "line":
            line = self._line(drawn)
            found = [[*own, *line] if line and (own or not trace.style.marker) else [] for own in found]
        else:
            self.used.update(one for own in found for one in own)
        placed = np.array([bool(own) for own in found], bool)
        painted = [any(_has_paint(one, colour) for one in own) for own, colour in zip(found, colours, strict=True)]
        arms = {end for mark in trace.marks for end in mark.whiskers if not trace.band and self._arm(mark, end, drawn)}
        cut = tuple(
            k for k, mark in enumerate(trace.marks) if self._is_cut(mark, drawn) and not drawn.points[k].printed
        )
        return Proof(placed, np.array(painted, bool), frozenset(arms), cut=cut)

    def _is_cut(self, mark: Mark, drawn: Drawn) -> bool:
        """Whether the path of a bar or of a stem goes on beyond what it is clipped to, at the mark's end."""
        way, bar = drawn.upright, drawn.trace.sort == "bar"
        low, high = span(grown(self.sight.frame, -THINNEST_PX), not way)
        ends = [along(end, not way) for end in (*mark.whiskers, *([mark.at] if bar else []))]
        ends = [end for end in ends if not low < end < high and not drawn.trace.band]
        if not ends:
            return False
        stems, value = self.paths.rules(way), along(mark.at, not way)
        near = np.abs(stems.at - along(mark.at, way)) < _aside(drawn)
        near &= (stems.low < value + THINNEST_PX) & (stems.high > value - THINNEST_PX)
        own = [self.paths.outlines[k] for k in stems.owner[near].tolist()]
        if bar:
            outlines, boxes = self._rectangles
            own += [outlines[k] for k in np.flatnonzero(np.abs(boxes - mark.box(way)).max(axis=1) < THINNEST_PX)]
        return any(
            outwards * (tip - edge) > 1
            and outwards * (end - edge) > -1
            and (mark.base is None or abs(edge - along(mark.base, not way)) > THINNEST_PX)
            for one in own
            for outwards, tip, edge in zip((-1, 1), span(one.box, not way), span(one.paint.clip, not way), strict=True)
            for end in ends
        )

    def _markers(self, drawn: Drawn) -> list[list[Outline]]:
        """Those at each place. A triangle stands on its box's middle or on its centroid."""
        size, found = drawn.trace.style.marker_size, []
        for mark in drawn.trace.marks:
            near = self.paths.markers_near(mark.at, _reach(mark) + 0.1 * size)
            near = [one for one in near if one.is_loop and 0.5 < breadth(one) / (mark.breadth or size) < 1.5]
            near = [one for one in near if not is_error_bar(one)]
            looks = {(one.paint.fill, one.paint.stroke, len(one.steps)): one for one in near[::-1]}
            found.append(list(looks.values()))  # the nearest of each look
        self.used.update(one for own in found for one in own)
        return found

    def _solid(self, mark: Mark, drawn: Drawn) -> list[Outline]:
        """For a bar, a box or the line of a mean. An outline may be drawn inside the value."""
        way, value = drawn.upright, along(mark.at, not drawn.upright)
        rules, position = self.paths.rules(not way), along(mark.at, way)
        level = (np.abs(rules.at - value) < _reach(mark)) & (np.abs(rules.low + rules.high - 2 * position) < 2)
        level &= np.abs(rules.high - rules.low - mark.breadth) < THINNEST_PX
        lines = [self.paths.outlines[k] for k in rules.owner[level].tolist()]
        if mark.base is None:
            return lines
        box = mark.box(way)
        outlines, boxes = self._rectangles
        gaps = np.abs(boxes - box)
        ends = gaps[:, int(way) :: 2].max(axis=1, initial=0) < _reach(mark) + THINNEST_PX
        found = [
            one
            for one in (outlines[k] for k in np.flatnonzero(ends & (gaps.max(axis=1) < 2 * THINNEST_PX)).tolist())
            if drawn.trace.stacked
            or all(
                min(abs(edge - along(end, not way)) for edge in span(one.box, not way))
                < _reach(mark) + one.paint.width * bool(one.paint.stroke)
                for end in ([mark.at] if mark.top is None else [mark.base, mark.top])
            )
        ]
        if mark.top is not None:
            return found + lines if found and lines else []
        return found or (lines if extent(box, not way) < THINNEST_PX else [])

    @cached_property
    def _rectangles(self) -> tuple[list[Outline], Array]:
        return list(self.paths.rectangles), np.array(list(self.paths.rectangles.values())).reshape(-1, 4)

    @cached_property
    def _lines(self) -> list[tuple[list[Outline], MultiLineString]]:
        return [(one, course_of(one)) for one in self.paths.lines(self.sight.size)]

    def _line(self, drawn: Drawn) -> list[Outline]:
        """The strokes that run through all its vertices, and that have no corner of their own in the plot."""
        trace = drawn.trace
        parts = [[mark.at for mark in part] for part in stretches(trace) if len(part) > 1]
        if not parts:
            return []
        own = MultiLineString([LineString(as_xy(np.array(part))) for part in parts])
        reach = max(map(_reach, trace.marks)) + 0.2 * trace.style.marker_size
        places, found = points(as_xy(drawn.places[:: 1 + len(drawn.places) // 200])), list[Outline]()
        for strokes, course in self._lines:
            if distance(course, places[len(places) // 2]) < reach and distance(course, places).max() < reach:
                corners = np.concatenate([one.corners for one in strokes])
                frame = grown(self.sight.frame, -1)
                corners = corners[[not gap_to(frame, at) for at in corners.tolist()]][:: 1 + len(corners) // 500]
                spline = trace.style.marker and any(one.curved for one in strokes)
                if spline or distance(own, points(as_xy(corners).reshape(-1, 2))).max(initial=0) < reach:
                    found += strokes
        self.used.update(found, *(self.paths.dashed.get(one, ()) for one in found))
        return found

    def _arm(self, mark: Mark, end: complex, drawn: Drawn) -> bool:
        """Whether a stem ends there and reaches back to the mark, or a cap lies there and no stem goes on."""
        way = abs((end - mark.at).imag) >= abs((end - mark.at).real)
        stems, caps = self.paths.rules(way), self.paths.rules(not way)
        position, tip, start = along(end, way), along(end, not way), along(mark.at, not way)
        reach = _reach(mark)
        column = np.abs(stems.at - position) < _aside(drawn)
        near, far = (stems.low, stems.high) if tip > start else (stems.high, stems.low)
        capped = (np.abs(caps.at - tip) < reach) & (np.abs(caps.low + caps.high - 2 * position) < 2 * _aside(drawn))
        capped &= caps.high - caps.low < max(1.1 * mark.breadth, 3 * self.sight.size)
        held = column & (np.abs(far - tip) < reach + THINNEST_PX / 2 * capped.any())
        inner = [along(at, not way) for at in (mark.at, mark.base, mark.top) if at is not None]
        held &= (near - tip) * (tip - start) <= -(min(abs(tip - at) for at in inner) - self.sight.size) * abs(
            tip - start
        )
        if not held.any() and not (capped.any() and abs(tip - start) < self.sight.size):
            return False
        own = [self.paths.outlines[k] for k in (*stems.owner[held].tolist(), *caps.owner[capped].tolist())]
        self.used.update(own, *(self.paths.dashes.get(one, ()) for one in own))
        return True

    def _has_spare_arm(self, mark: Mark, drawn: Drawn) -> bool:
        """Whether a stem that no error bar accounts for runs out of a mark, and is painted as those that were read."""
        way = drawn.upright
        stems, value = self.paths.rules(way), along(mark.at, not way)
        clear = drawn.trace.style.marker_size / 2 + THINNEST_PX / 2
        near = (np.abs(stems.at - along(mark.at, way)) < _aside(drawn)) & (stems.low < value + clear)
        near &= (stems.high > value - clear) & (np.maximum(value - stems.low, stems.high - value) > clear)
        spare = (self.paths.outlines[k] for k in stems.owner[near & ~self.paths.ticks(way, self.sight.frame)].tolist())
        return any(
            one not in self.used
            and abs(middle(one.box, way) - along(mark.at, way)) < _aside(drawn)
            and extent(one.box, not way) < 0.95 * extent(self.sight.frame, not way)
            for one in spare
        )

    def covered(self) -> Array:
        """The ink of the paths that bear marks out."""
        canvas = np.zeros(self.sight.page.window.shape, np.uint8)
        for one in self.used:
            course = fixed(one.course[:: 1 + 3 * (one.curved and one.is_loop)].clip(-1e4 - 1e4j, 1e4 + 1e4j), SHIFT)
            width = max(1, math.ceil(one.paint.width * bool(one.paint.stroke)))
            cv2.polylines(canvas, [course], one.closed, (1,), min(width, 100), shift=SHIFT)
            if one.paint.fill:
                cv2.fillPoly(canvas, [course], (1,), shift=SHIFT)
        return canvas.view(bool)

    def spare_markers(self, free: Array) -> Iterator[Box]:
        """Those that no point stands for, although they are painted as ones that points do."""
        height, width = free.shape
        for family in self.paths.families:
            sizes = [breadth(one) for one in family if one in self.used and one.is_loop]
            spare = [one for one in family if one not in self.used] if sizes else []
            if not spare:
                continue
            middles = np.array([centre(one.box) for one in spare])
            taken = [*self._outliers, *(centre(one.box) for one in family if one in self.used)]
            gaps = nearest(np.array(taken), middles)[0]
            for one, at, gap in zip(spare, middles.tolist(), gaps.tolist(), strict=True):
                alike = (1 - SAME_SIZE) * min(sizes) < breadth(one) < (1 + SAME_SIZE) * max(sizes)
                inside = 0 <= at.real < width and 0 <= at.imag < height and free[int(at.imag), int(at.real)]
                if alike and inside and gap > SLACK_PX and max(sizes) < 3 * self.sight.size:
                    yield one.box

    def is_explained(self, box: Box, ink: Array) -> bool:
        """Whether a place has only paths that are accounted for. `ink` is what those leave of the picture's."""
        x0, y0, x1, y1 = (max(0, round(edge)) for edge in box)
        middles = self.paths.middles
        within = (middles.real > x0) & (middles.real < x1) & (middles.imag > y0) & (middles.imag < y1)
        spare = (self.paths.outlines[k] for k in np.flatnonzero(within).tolist())
        spare = (one for one in spare if breadth(one) < 2 * max(x1 - x0, y1 - y0) + self.sight.size)
        return not ink[y0:y1, x0:x1].any() and all(one in self.used or self._is_part(one) for one in spare)

    def _is_part(self, outline: Outline) -> bool:
        """Whether it lies within a marker that was read, as its rim does, or a piece that flattening cut off."""
        near = self.paths.markers_near(centre(outline.box), breadth(outline) / 2)
        return any(
            one in self.used and np.all(np.subtract(outline.box, one.box) * [1, 1, -1, -1] > -THINNEST_PX / 2)
            for one in near
        )


def _reach(mark: Mark) -> float:
    return SLACK_PX + mark.error


def _aside(drawn: Drawn) -> float:
    """How far from a mark's middle its stem may run."""
    return max(SLACK_PX + 1, 0.25 * drawn.trace.style.marker_size)


def _has_paint(outline: Outline, colour: Colour) -> bool:
    return any(math.dist(one, colour) < SAME_PAINT for one in (outline.paint.fill, outline.paint.stroke) if one)
