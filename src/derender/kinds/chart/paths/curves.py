"""Lines and markers from a file's paths, which part what is tangled or hidden in its picture."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from shapely import MultiLineString, distance, points

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import colour_gap
from derender.kinds.chart.marks.curves import KEY_LEVELS
from derender.kinds.chart.marks.model import EXACT_PX, Mark, Trace
from derender.kinds.chart.paths.drawn import (
    SQUARE_PX,
    Paths,
    breadth,
    course_of,
    is_rectangle,
    is_square_cut,
    marker_middle,
    nearest,
)
from derender.kinds.chart.paths.ribbons import DASH_SLACK, centre_line
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Marker, Style
from derender.scene.base import Array, Box
from derender.scene.boxes import centre, common, extent, grown, overlap, span
from derender.scene.matching import pairs_under
from derender.sources.vector import Outline
from derender.vision.fit.geometry import as_xy
from derender.vision.pixels import lookup

# The network's means along a stroke and over a family, from which they are such.
LINE_PROBABILITY, MARKER_PROBABILITY = (0.15, 0.12)
CROWD = 12  # markers that are alike; the network cannot part a cloud of them, and nothing else is repeated so often
LEAST_DOTS, LARGEST_DOT = 15, 0.22  # of a dotted line; in text heights
ON_LINE_PX = 0.4  # from a line to its own markers
RIVALS = ("grid", "rule", "whisker", "annotation", "edge")  # what else a stroke may be


@dataclass(frozen=True, eq=False)
class Family:
    """Markers that look alike."""

    style: Style
    places: Array
    breadths: Array

    def trace(self, chosen: Array | slice = slice(None)) -> Trace:
        places, breadths = self.places[chosen], self.breadths[chosen]
        order = np.lexsort((places.imag, places.real))
        pairs = zip(places[order].tolist(), breadths[order].tolist(), strict=True)
        return Trace("scatter", self.style, tuple(Mark(at, breadth=size, error=EXACT_PX) for at, size in pairs))


def plotted(plot: Plot, drawn: Paths) -> Paths:
    """Without what lies outside the plot, outlined letters, and the legend."""
    boxes = np.array([common(one.box, one.paint.clip) for one in drawn.outlines]).reshape(-1, 4)
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2

    def lie_in(box: Box) -> Array:
        return np.asarray(((boxes[:, :2] >= box[:2]) & (boxes[:, 2:] <= box[2:])).all(axis=1))

    frame = grown(plot.frame, 0.3 * plot.size + 2)
    kept = ((middles >= frame[:2]) & (middles <= frame[2:])).all(axis=1) & (boxes[:, 2:] >= boxes[:, :2]).all(axis=1)
    for entry in plot.legend:
        kept &= ~lie_in(grown(entry.box, 0.3 * plot.size))
    kept &= lookup(plot.inside, middles @ [1, 1j], True).astype(bool) | (
        np.ptp(boxes[:, ::2], axis=1) > 0.5 * extent(frame, True)
    )
    for text in (text for text in plot.page.texts if text not in plot.page.own_texts):
        for k in np.flatnonzero(kept & lie_in(grown(text.box, 3))).tolist():
            paint = drawn.outlines[k].paint
            kept[k] = paint.stroke is not None or math.dist(paint.fill or (), text.color) > 90
    return Paths(tuple(one for one, keep in zip(drawn.outlines, kept.tolist(), strict=True) if keep))


def families_of(plot: Plot, drawn: Paths) -> list[Family]:
    """A marker's fill and its edge may be two paths, and count once."""
    found: list[Family] = []
    for members in (family for family in drawn.families if _are_markers(family, plot.size)):
        places, style, paint = (
            np.array([marker_middle(one) for one in members]),
            marker_style(members),
            members[0].paint,
        )
        sides = np.array([breadth(one) for one in members])
        kept = ~(_in_dotted_line(places) & (sides < LARGEST_DOT * plot.size))
        if not kept.any():
            continue
        own = Family(style, places[kept], sides[kept] + (paint.width if paint.stroke else 0))
        for k, other in enumerate(found):
            if style.marker_size > 2 * other.style.marker_size or nearest(other.places, own.places)[0].max() > 0.5:
                continue
            whole, blank = len(own.places) == len(other.places), min(other.style.color) > 245
            if whole and (paint.fill is None or blank):
                fields = {"marker_size": style.marker_size} | ({"color": style.color, "hollow": True} if blank else {})
                found[k] = replace(own, style=other.style.model_copy(update=fields))
                break
            if style.color == other.style.color or (whole and paint.stroke is None):
                break
        else:
            found.append(own)
    return [one for one in found if math.dist(one.style.color, plot.background) > 12]


def _in_dotted_line(places: Array) -> Array:
    """Whether each is level with many others, or in a column with them."""
    counts = (np.unique(one.round(1), return_inverse=True, return_counts=True) for one in (places.real, places.imag))
    return np.asarray(np.any([count[which] >= LEAST_DOTS for _, which, count in counts], axis=0))


def _are_markers(family: Sequence[Outline], size: float) -> bool:
    """Small and compact closed shapes. Rectangles among them are squares, and bars are seldom all that."""
    sides = np.array([(extent(one.box, True), extent(one.box, False)) for one in family[:50]])
    aspect = float(np.abs(np.log(sides[:, 0].clip(1e-6) / sides[:, 1].clip(1e-6))).max())
    congruent = len(sides) > 2 and np.ptp(sides, axis=0).max() < 0.05  # the figure may have been stretched
    most = 0.05 if is_rectangle(family[0]) and not congruent else 0.25 if is_square_cut(family[0]) else 0.6
    return all(one.is_loop for one in family[:50]) and aspect < most and sides.max() > 0.08 * size


def seen_as_markers(plot: Plot, family: Family) -> bool:
    """Stars over brackets and arrowheads are small closed shapes too."""
    near = family.places[:200, None] + plot.maps.px * np.array([0, 1, -1, 1j, -1j])
    probability, others = (
        plot.maps.at("marker", near).max(axis=1),
        np.maximum(*(plot.maps.at(name, near[:, 0]) for name in ("text", "annotation"))),
    )
    return bool(
        probability.mean() > max(MARKER_PROBABILITY, others.mean())
        or (len(family.places) >= CROWD and others.mean() < 0.3)
    )


def lines_of(plot: Plot, drawn: Paths, families: list[Family]) -> Iterator[Trace]:
    """Each line with the markers that lie on it, which are taken out of `families`."""
    small = {one for one in drawn.markers if one.is_loop and (one.paint.stroke or not centre_line(one))}
    rimmed = {one for one in drawn.outlines if one.is_loop and one.paint.fill and one.paint.stroke}
    strokes = Paths(tuple(one for one in drawn.outlines if one not in small and one not in rimmed))
    paths = [(one, course_of(one)) for one in _joined(_parted(strokes.lines(0.05 * extent(plot.frame, True))))]
    seen = [_is_line(plot, *path) for path in paths]
    sure = [stretches for (stretches, _), is_line in zip(paths, seen, strict=True) if is_line]
    pens = Counter(_pen(stretches) for stretches, _ in paths)
    for (stretches, course), is_line in zip(paths, seen, strict=True):
        paint, smooth = stretches[0].paint, any(one.curved for one in stretches)
        on = [one for one in families if len(one.places) > 2 and _lie_on(one, stretches, course)]
        own = min(on, key=lambda one: math.dist(one.style.color, paint.stroke or ()), default=None)
        square = all(map(is_square_cut, stretches))
        fellow = _is_fellow(plot, stretches, course, sure, pens[_pen(stretches)])
        if not (is_line or fellow or (own and not square)):
            continue
        if _is_bracket(stretches):
            continue
        parts = [
            p
            for one in stretches
            for p in shown(one.course if smooth and not own else one.corners, paint.clip, plot.frame)
        ]
        if own:
            families.remove(own)
            parts = (
                [np.sort_complex(own.places)]
                if len(parts) == 1 and _are_the_data(own.places, parts[0], smooth)
                else parts
            )
        pen = {"color": paint.stroke, "line_width": round(paint.width, 2), "dash": paint.dash}
        if len(marks := marks_along(parts)) > 1:
            if not own and stretches[0] in strokes.dashed:
                marks = tuple(replace(mark, error=DASH_SLACK * (1 + paint.width)) for mark in marks)
            style = (own.style if own else Style()).model_copy(update=pen)
            yield Trace("line", style, marks, smooth=smooth and not own, closed=stretches[0].closed)


def _is_fellow(
    plot: Plot, stretches: Sequence[Outline], course: MultiLineString, sure: Sequence[Sequence[Outline]], alike: int
) -> bool:
    """The network takes a flat line for a rule. But it is as thick as a `sure` one, and starts no earlier.

    `alike` is how many lines have its pen, as all of a grid's do.
    """
    (x0, y0, x1, y1), width = course.bounds, stretches[0].paint.width
    peers = [line for line in sure if abs(line[0].paint.width - width) < 0.15 * width]
    if not (peers and plot.frame[1] - 2 < y0 and y1 < plot.frame[3] - 2 and x1 - x0 > 0.6 * extent(plot.frame, True)):
        return False
    if y1 - y0 < width + 0.5:
        return alike == 1 and x0 > min(one.box[0] for line in peers for one in line) - 2
    return not all(map(is_square_cut, stretches))


def _pen(stretches: Sequence[Outline]) -> Hashable:
    paint = stretches[0].paint
    return paint.stroke, round(paint.width, 1), bool(paint.dash)


def _is_bracket(stretches: Sequence[Outline]) -> bool:
    """Single strokes that do not follow each other from left to right, as a line's steps and dashes do."""
    back = any(b.box[0] < a.box[2] - 1 for a, b in pairwise(stretches))
    return back and all(len(one.steps) == 1 for one in stretches)


def _lie_on(family: Family, stretches: Sequence[Outline], course: MultiLineString) -> bool:
    """Along the line, or one at each of its vertices. A triangle may stand on its box's middle, or be set by eye."""
    if len(np.unique(family.places.real.round(1))) < 0.6 * len(family.places) and not is_square_cut(stretches[0]):
        return False  # they are replicates
    vertices = np.concatenate([one.corners for one in stretches])
    if len(vertices) == len(family.places) and nearest(vertices, family.places)[0].max() < 0.3 * family.breadths[0]:
        return True
    return bool(np.mean(distance(course, points(as_xy(family.places[:300]))) < ON_LINE_PX) > 0.9)


def _are_the_data(markers: Array, vertices: Array, smooth: bool) -> bool:
    """A line may leave out vertices that it runs through, and a spline may have knots between its markers."""
    return bool((smooth or len(markers) > len(vertices)) and (np.diff(vertices.real) >= 0).all())


def _parted(paths: Iterable[list[Outline]]) -> list[list[Outline]]:
    """One path may draw several curves. A new one starts where a stretch goes back over most of the one before."""
    found: list[list[Outline]] = []
    for path in paths:
        found.append(path[:1])
        for before, after in pairwise(path):
            curves = all(len(one.steps) > 2 and not is_square_cut(one) and not one.is_loop for one in (before, after))
            if curves and overlap(span(before.box, True), span(after.box, True)) > 0.5 * extent(before.box, True):
                found.append([])
            found[-1].append(after)
    return found


def _joined(paths: Sequence[list[Outline]]) -> list[list[Outline]]:
    """Paths of one paint that follow each other from left to right are one line with gaps."""
    found: list[list[Outline]] = []
    for path in paths:
        last = found[-1][-1] if found else None
        sloping = last and not any(map(is_square_cut, (last, path[0])))
        if last and sloping and last.paint == path[0].paint and last.box[2] <= path[0].box[0]:
            found[-1] += path
        else:
            found.append(list(path))
    return found


def _is_line(plot: Plot, stretches: Sequence[Outline], course: MultiLineString) -> bool:
    """By the network. One that bends all across the plot is a line even where a dense grid fools that."""
    along = np.array([course.interpolate(share, normalized=True).coords[0] for share in np.linspace(0.02, 0.98, 40)])
    along = along[((along >= plot.frame[:2]) & (along <= np.add(plot.frame[2:], 1))).all(axis=1)] @ np.array([1, 1j])
    if not len(along):
        return False
    bends = sum(len(one.steps) + 2 * one.curved for one in stretches if not is_square_cut(one) and not one.is_loop)
    steps = np.diff(stretches[0].corners)
    stairs = len(steps) > 4 and (steps.real > -SQUARE_PX).all() and (steps.imag > -SQUARE_PX).all()
    if (bends > 4 or stairs) and np.ptp(along.real) > 0.6 * extent(plot.frame, True):
        return bool(plot.maps.at("annotation", along).mean() < 0.4)
    line, *rivals = (float(plot.maps.at(name, along).mean()) for name in ("line", *RIVALS))
    return line > max(LINE_PROBABILITY, *rivals)


def marks_along(parts: Sequence[Array]) -> tuple[Mark, ...]:
    return tuple(
        Mark(at, gap=k == 0 < n, error=EXACT_PX) for n, part in enumerate(parts) for k, at in enumerate(part.tolist())
    )


def shown(places: Array, clip: Box, frame: Box) -> Sequence[Array]:
    """Cut where it leaves the plot."""
    x0, y0, x1, y1 = grown(common(clip, grown(frame, 0.03 * extent(frame, True))), 0.02)
    inside = (places.real >= x0) & (places.real <= x1) & (places.imag >= y0) & (places.imag <= y1)
    parts = np.split(np.arange(len(places)), np.flatnonzero(np.diff(inside)) + 1)
    return [places[part] for part in parts if inside[part[0]]]


def marker_style(family: Sequence[Outline]) -> Style:
    paint = family[0].paint
    hollow = paint.stroke is not None and min(paint.fill or (255,)) > 245
    size = float(np.median([breadth(one) for one in family])) + paint.width * bool(paint.stroke)
    colour = (paint.stroke if hollow else paint.fill) or (0, 0, 0)
    return Style(color=colour, marker=_marker_name(family[0]), marker_size=max(round(size, 1), 0.1), hollow=hollow)


def _marker_name(outline: Outline) -> Marker:
    count, lean = len(outline.corners), complex(outline.corners.mean()) - centre(outline.box)
    if outline.curved or count not in (3, 4, 10, 12):
        return "circle"
    if count == 3 and abs(lean.real) > abs(lean.imag):
        return "triangle_left" if lean.real > 0 else "triangle_right"
    if count == 3:
        return "triangle" if lean.imag > 0 else "triangle_down"
    return "star" if count == 10 else "plus" if count == 12 else "square" if is_rectangle(outline) else "diamond"


def with_entries(plot: Plot, traces: Sequence[Trace], legend: Sequence[Entry], whole: Paths) -> list[Trace]:
    """By the outlines of each sample: its colour, and then its dashes and its marker."""
    reaches = [grown(entry.box, 0.3 * plot.size) for entry in legend]
    samples = [[one for one in whole.outlines if common(one.box, reach) == one.box] for reach in reaches]

    def cost(trace: Trace, entry: Entry, sample: Sequence[Outline]) -> float:
        style, loops = trace.style, [marker_style([one]) for one in sample if one.is_loop]
        colours = [colour for one in sample for colour in (one.paint.fill, one.paint.stroke) if colour]
        gap = min(
            colour_gap(np.array(one), np.array(style.color), plot.background)
            for one in colours or [tuple(entry.colour)]
        )
        dashed = any(one.paint.dash == style.dash for one in sample if not one.is_loop)
        shaped = any(one.marker == style.marker for one in loops)
        hollow = any(min(one.paint.fill or (255,)) < 245 for one in sample if one.is_loop) != style.hollow
        unmarked = 20 * (not shaped) + 8 * (not hollow) if style.marker else 24 * bool(loops)
        return gap + 10 * (trace.sort == "line" and not dashed) + unmarked

    costs = np.array([[cost(trace, *pair) for pair in zip(legend, samples, strict=True)] for trace in traces])
    picks = pairs_under(costs, KEY_LEVELS) if costs.size else {}
    return [replace(trace, entry=legend[picks[k]]) if k in picks else trace for k, trace in enumerate(traces)]
