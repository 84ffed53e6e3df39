"""Lines and points from a vector file's outlines, which part what is tangled or hidden in its picture."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.exact.drawn import THINNEST_PX, Drawn, breadth, is_rectangle, marker_middle
from derender.kinds.chart.exact.places import nearest, shown
from derender.kinds.chart.looks import colour_gap
from derender.kinds.chart.marks.curves import KEY_LEVELS
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.marks.paint import Redraw
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Marker, Style
from derender.scene.base import Array, Box
from derender.scene.boxes import area, bounds, centre, common, extent, gap_to, grown
from derender.scene.matching import pairs_under
from derender.sources.vector import Outline, Vector

MOST_SERIES = 20


def prefer_drawn(plot: Plot, vector: Vector, measured: list[Trace]) -> list[Trace]:
    """The file's own lines and points, if they redraw the plot as well as the `measured` ones do."""
    outlines = [one for one in vector.outlines if _is_mark(one, plot)]
    drawn = Drawn(tuple(one for one in outlines if not is_rectangle(one) or _thickness(one) >= THINNEST_PX))
    markers = [family for family in drawn.families if _are_markers(family)]
    taken = {one for family in markers for one in family}
    strokes = Drawn(tuple(one for one in drawn.outlines if one not in taken and not (one.is_loop and one.paint.fill)))
    traces = list(_strokes(strokes, markers, plot.frame))
    if not 0 < len(traces) <= MOST_SERIES or _misfit(plot, traces) > _misfit(plot, measured) + plot.size**2:
        return measured
    return _named(traces, plot.legend, Drawn(vector.outlines), plot)


def _misfit(plot: Plot, traces: Sequence[Trace]) -> int:
    redraw = Redraw(plot, traces, True)
    return int(((redraw.missed & ~plot.ignored) | redraw.phantom).sum())


def _thickness(outline: Outline) -> float:
    return min(extent(outline.box, True), extent(outline.box, False))


def _is_mark(outline: Outline, plot: Plot) -> bool:
    """Not a ground, a frame, a letter or a part of the legend."""
    box, paint, frame, legend = common(outline.box, outline.paint.clip), outline.paint, plot.frame, plot.legend
    blank = all(colour is None or np.abs(plot.ground - colour).max() < 8 for colour in (paint.fill, paint.stroke))
    if blank or min(extent(box, True), extent(box, False)) < 0 or gap_to(grown(frame, 2), centre(box)):
        return False
    if is_rectangle(outline) and area(box) > 0.7 * area(frame):
        return False
    if legend and outline.is_loop and _lies_in(bounds(entry.extent for entry in legend), box):
        return False
    lettered = not paint.stroke and any(
        _lies_in(box, text.box) and math.dist(paint.fill or (), text.color) < 60 for text in plot.page.texts
    )
    return not lettered and not any(_lies_in(box, entry.box) for entry in legend)


def _lies_in(box: Box, other: Box) -> bool:
    return common(box, grown(other, 3)) == box


def _are_markers(family: Sequence[Outline]) -> bool:
    """Small closed shapes. Rectangles among them are squares, and bars are seldom all that."""
    sizes = np.array([(extent(one.box, True), extent(one.box, False)) for one in family])
    square = np.abs(sizes[:, 0] / sizes[:, 1].clip(1e-6) - 1).max() < 0.05
    return all(one.is_loop for one in family) and bool(square or not is_rectangle(family[0]))


def _strokes(drawn: Drawn, markers: Sequence[Sequence[Outline]], frame: Box) -> Iterator[Trace]:
    """Each line with the markers at its vertices, and then the markers that are on no line."""
    left = [(family, np.array([marker_middle(one) for one in family])) for family in markers]
    for stretches in drawn.lines(0.05 * extent(frame, True)):
        paint, smooth = stretches[0].paint, any(one.curved for one in stretches)
        corners = np.concatenate([one.corners for one in stretches])
        own = [pair for pair in left if np.mean(nearest(corners, pair[1])[0] < 1) > 0.9]
        left = [pair for pair in left if not any(pair is other for other in own)]
        parts = [
            p for one in stretches for p in shown(one.course if smooth and not own else one.corners, paint.clip, frame)
        ]
        marks = [Mark(at, gap=k == 0 < n) for n, part in enumerate(parts) for k, at in enumerate(part.tolist())]
        style = _marker_style(own[0][0]) if own else Style()
        pen = {"color": paint.stroke, "line_width": round(paint.width, 2), "dash": paint.dash}
        if len(marks) > 1:
            closed = stretches[0].closed
            yield Trace("line", style.model_copy(update=pen), tuple(marks), smooth=smooth and not own, closed=closed)
    seen: list[Array] = []
    for family, places in sorted(left, key=lambda pair: pair[0][0].paint.fill is None):
        # A marker's fill and its edge may be two paths.
        if not any(nearest(other, places)[0].max() < 0.5 for other in seen):
            seen.append(places)
            marks = [Mark(at, breadth=breadth(one)) for at, one in zip(places.tolist(), family, strict=True)]
            yield Trace("scatter", _marker_style(family), tuple(sorted(marks, key=lambda mark: mark.at.real)))


def _marker_style(family: Sequence[Outline]) -> Style:
    paint = family[0].paint
    hollow = paint.stroke is not None and min(paint.fill or (255,)) > 245
    size = float(np.median([breadth(one) for one in family])) + paint.width * bool(paint.stroke)
    colour = (paint.stroke if hollow else paint.fill) or (0, 0, 0)
    return Style(color=colour, marker=_marker_name(family[0]), marker_size=round(size, 1), hollow=hollow)


def _marker_name(outline: Outline) -> Marker:
    count, lean = len(outline.corners), complex(outline.corners.mean()) - centre(outline.box)
    if outline.curved or count not in (3, 4, 10, 12):
        return "circle"
    if count == 3 and abs(lean.real) > abs(lean.imag):
        return "triangle_left" if lean.real > 0 else "triangle_right"
    if count == 3:
        return "triangle" if lean.imag > 0 else "triangle_down"
    return "star" if count == 10 else "plus" if count == 12 else "square" if is_rectangle(outline) else "diamond"


def _named(traces: Sequence[Trace], legend: Sequence[Entry], whole: Drawn, plot: Plot) -> list[Trace]:
    """By the outlines of each sample: its colour, and then its dashes and its marker."""
    samples = [[one for one in whole.outlines if _lies_in(one.box, entry.box)] for entry in legend]

    def cost(trace: Trace, entry: Entry, sample: Sequence[Outline]) -> float:
        style, loops = trace.style, [_marker_style([one]) for one in sample if one.is_loop]
        colours = [colour for one in sample for colour in (one.paint.fill, one.paint.stroke) if colour]
        gap = min(
            colour_gap(np.array(one), np.array(style.color), plot.ground) for one in colours or [tuple(entry.colour)]
        )
        dashed = any(one.paint.dash == style.dash for one in sample if not one.is_loop)
        marked = any((one.marker, one.hollow) == (style.marker, style.hollow) for one in loops)
        return gap + 10 * (not dashed) + 10 * (marked != bool(style.marker))

    costs = np.array([[cost(trace, *pair) for pair in zip(legend, samples, strict=True)] for trace in traces])
    picks = pairs_under(costs, KEY_LEVELS) if costs.size else {}
    return [replace(trace, entry=legend[picks[k]]) if k in picks else trace for k, trace in enumerate(traces)]
