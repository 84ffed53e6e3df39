"""Marks that were found in the pixels, fitted to the paths that lie where they do. One with none stays as it is."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from shapely import distance, points

from derender.kinds.chart.marks.model import EXACT_PX, Mark, Trace, along, place_at
from derender.kinds.chart.paths.curves import marks_along, shown
from derender.kinds.chart.paths.drawn import REACH_PX, Paths, breadth, course_of, marker_middle, nearest
from derender.kinds.chart.paths.whiskers import with_stems
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.scene.boxes import extent, middle, span
from derender.vision.fit.geometry import as_xy

AGREEING = 0.6  # of the marks from the picture, that must lie at the file's for those to replace them


def fit_to_paths(plot: Plot, drawn: Paths, trace: Trace, upright: bool) -> Trace:
    if trace.sort in ("bar", "box"):
        return replace(trace, marks=tuple(_solid(drawn, mark, upright) for mark in trace.marks))
    if trace.sort == "area":
        return _area(drawn, trace)
    if trace.sort == "scatter" and not trace.style.marker:
        return replace(trace, marks=tuple(_mean(drawn, mark, upright) for mark in trace.marks))
    seen = np.array([mark.at for mark in trace.marks])
    lines = _line_places(plot, drawn, trace, seen) if trace.sort == "line" else []
    places = _marker_places(drawn, trace, seen) if trace.style.marker else None
    # Markers are the data where there are any, since a line may leave out vertices that it runs through.
    if places is not None and not (lines and (len(lines) > 1 or len(lines[0]) >= len(places))):
        lines = [places if trace.sort == "line" else np.sort_complex(places)]
    if not lines or trace.band or trace.role == "reference":
        return trace
    fitted = with_stems(plot, drawn, replace(trace, marks=marks_along(lines), path=None), upright)
    return with_stems(plot, drawn, fitted, not upright) if trace.sort == "scatter" else fitted


def _marker_places(drawn: Paths, trace: Trace, seen: Array) -> Array | None:
    """The middles of all markers that are painted like those that were found."""
    size, best, found = trace.style.marker_size, (AGREEING, -math.inf), None
    for family in drawn.families:
        if len(places := np.array([marker_middle(one) for one in family if breadth(one) > 0.3 * size])):
            share = float(np.mean(nearest(places, seen)[0] < REACH_PX + 0.25 * size))
            paint = family[0].paint
            likeness = -min(math.dist(one, trace.style.color) for one in (paint.fill, paint.stroke) if one)
            best, found = ((share, likeness), places) if (share, likeness) > best else (best, found)
    return found


def _line_places(plot: Plot, drawn: Paths, trace: Trace, seen: Array) -> list[Array]:
    """The vertices of each unbroken stretch of the line that runs through the marks. A bare curve is sampled."""
    best, found = (AGREEING, -math.inf), None
    for stretches in drawn.lines(0.05 * extent(plot.frame, True)):
        gaps = distance(course_of(stretches), points(as_xy(seen).reshape(-1, 2)))
        share = round(float(np.mean(gaps < REACH_PX + trace.style.line_width / 2)), 1)
        likeness = -math.dist(stretches[0].paint.stroke or (), trace.style.color)
        best, found = ((share, likeness), stretches) if (share, likeness) > best else (best, found)
    return [
        part
        for one in found or ()
        for part in shown(
            one.course if one.curved and not trace.style.marker else one.corners, one.paint.clip, plot.frame
        )
    ]


def _solid(drawn: Paths, mark: Mark, upright: bool) -> Mark:
    boxes = np.array(list(drawn.rectangles.values())).reshape(-1, 4)
    # One side may have been taken from a neighbour that stands close by.
    sides = np.sort(np.abs(boxes - mark.box(upright)), axis=1)
    misses = np.maximum(sides[:, 2], sides[:, 3] / 2)
    if mark.base is None or misses.min(initial=np.inf) > 2 * REACH_PX:
        return mark
    box = tuple(boxes[misses.argmin()].tolist())
    position, ends = middle(box, upright), span(box, not upright)
    base, end = (
        place_at(position, edge, upright)
        for edge in sorted(ends, key=lambda e: abs(e - along(mark.base or 0, not upright)))
    )
    stems, across = drawn.rules(upright), drawn.rules(not upright)
    column = np.abs(stems.at - position) < REACH_PX
    tips = np.r_[stems.low[column], stems.high[column]]
    whiskers = tuple(_moved_to(one, tips, position, upright) for one in mark.whiskers)
    mark = replace(mark, base=base, breadth=extent(box, upright), whiskers=whiskers, error=EXACT_PX, hidden=False)
    if mark.top is None:
        return replace(mark, at=end)
    medians = across.at[(across.low < position) & (across.high > position)]
    dots = [
        along(marker_middle(one), not upright)
        for one in drawn.markers
        if abs(middle(one.box, upright) - position) < mark.breadth
    ]
    outliers = tuple(_moved_to(one, np.array(dots), along(one, upright), upright) for one in mark.outliers)
    return replace(mark, at=_moved_to(mark.at, medians, position, upright), top=end, outliers=outliers)


def _mean(drawn: Paths, mark: Mark, upright: bool) -> Mark:
    rules, position = drawn.rules(not upright), along(mark.at, upright)
    levels = rules.at[np.abs(rules.low + rules.high - 2 * position) < 2 * REACH_PX]
    at, *whiskers = (_moved_to(one, levels, position, upright) for one in (mark.at, *mark.whiskers))
    return replace(mark, at=at, whiskers=tuple(whiskers), error=mark.error if at == mark.at else EXACT_PX)


def _moved_to(at: complex, values: Array, position: float, upright: bool) -> complex:
    """To the nearest of some places along the value axis, if one is near."""
    gaps = np.abs(values - along(at, not upright))
    return place_at(position, float(values[gaps.argmin()]), upright) if gaps.min(initial=np.inf) < 2 * REACH_PX else at


def _area(drawn: Paths, trace: Trace) -> Trace:
    """The upper edge of the fill that has the most of the marks as corners, and the edge under it."""
    seen = np.array([mark.at for mark in trace.marks])
    fills = [one.corners for one in drawn.outlines if one.paint.fill and len(one.corners) > 3 and not one.curved]
    fills = [corners for corners in fills if np.mean(nearest(corners, seen)[0] < 2 * REACH_PX) > 0.4]
    if not fills:
        return trace
    # An edge is also the foot of the area that is stacked on it.
    return replace(trace, marks=_columns(max(fills, key=lambda corners: float(corners.imag.mean())), trace.marks))


def _columns(corners: Array, old: Sequence[Mark]) -> tuple[Mark, ...]:
    xs, feet = [mark.at.real for mark in old], [(mark.base or 0).imag for mark in old]
    marks = []
    for x in np.unique(corners.real.round(2)).tolist():
        column = corners[np.abs(corners.real - x) < 0.02]
        top, bottom = complex(column[column.imag.argmin()]), complex(column[column.imag.argmax()])
        marks.append(Mark(top, bottom if len(column) > 1 else complex(x, np.interp(x, xs, feet)), error=EXACT_PX))
    return tuple(marks)
