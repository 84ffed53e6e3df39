"""The vertices of a line that has markers, of which some may be hidden or missed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from derender.kinds.chart.axes.ticks import crispness
from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.marks.curves import Course
from derender.kinds.chart.marks.joins import (
    MARKER_WIDTHS,
    line_support,
)
from derender.kinds.chart.marks.markers import Spot, marker_style
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.marks.polylines import on_lattice
from derender.kinds.chart.marks.vertices import STRAIGHT_PX, corners, fits, through
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.scene.colours import as_colour


def shared_columns(groups: Sequence[Sequence[Spot]]) -> list[Array]:
    """The x of the markers of all lines together, and the even steps that those are on, if they are."""
    xs = np.sort([spot.at.real for own in groups for spot in own])
    if len(xs) < 3:
        return []
    columns = np.array([part.mean() for part in np.split(xs, np.flatnonzero(np.diff(xs) > 2.5) + 1)])
    found = [columns] if len(groups) > 1 and len(columns) < 0.7 * len(xs) else []
    gaps = np.diff(columns)
    if len(gaps) > 1:
        counts = np.r_[0, np.cumsum(np.rint(gaps / np.quantile(gaps, 0.25)).clip(1))]
        pitch, first = np.polyfit(counts, columns, 1)
        if np.abs(first + pitch * counts - columns).max() < 1.5 + 0.03 * pitch and len(columns) > 0.55 * counts[-1]:
            found.append(first + pitch * np.arange(-40, counts[-1] + 41))
    return found


def marked_line(
    plot: Plot,
    spots: Sequence[Spot],
    entry: Entry | None,
    course: Course | None,
    lattices: Sequence[Array],
    others: Sequence[Spot],
) -> Trace:
    style = marker_style(spots)
    marks = [replace(spot.mark, breadth=0, hidden=False, error=0.6) for spot in spots]
    if course is None:
        return Trace(
            "line", style.model_copy(update={"line_width": 1.5}), _completed(plot, marks, others, style), entry
        )
    path, places = np.sort(course.clean), np.array([spot.at for spot in spots])
    slack = STRAIGHT_PX + 0.012 * plot.noise + 0.04 * course.width
    knots = _knots(plot, course, places, lattices, style.marker_size, others)
    if len(knots) > 1:
        vertices, strays = through(np.sort(np.r_[path, np.repeat(places, 3)]), knots)
        marks = _straightened(plot, _settled(vertices, places, fits(strays, slack)), style.marker_size)
    pen = {"line_width": round(course.width, 1), "dash": course.dash(~plot.inked)}
    return Trace("line", style.model_copy(update=pen), _broken(plot, marks), entry, path=path)


def _straightened(plot: Plot, marks: list[Mark], size: float) -> list[Mark]:
    """Where two lines cross, the network half sees a marker. The line goes straight on there."""
    places = np.array([mark.at for mark in marks])
    probability = plot.maps.at("marker", places[:, None] + 0.25 * size * np.array([0, 1, -1, 1j, -1j])).max(axis=1)
    gaps, kept = np.diff(places.real), marks[:1]
    even = np.ptp(gaps) < 0.1 * gaps.min() + 3 and np.mean(probability > 0.5) > 0.7
    steps = (places.real - places[0].real) / max(float(np.quantile(gaps, 0.75)), 1)
    in_step = np.abs(steps - np.rint(steps)) < 0.08
    for k in range(1, len(marks) - 1):
        chord = (
            next(at for at, odd in zip(places[k + 1 :], [*probability[k + 1 : -1], 1], strict=True) if odd > 0.3)
            - kept[-1].at
        )
        straight = abs(((places[k] - kept[-1].at) / chord).imag * abs(chord)) < 1.5
        out_of_step = in_step.sum() > max(3, 0.7 * len(marks)) and not in_step[k]
        doubtful = not even and (out_of_step or probability[k] < 0.7 * np.quantile(probability, 0.8))
        kept += [] if straight and doubtful else [marks[k]]
    return [*kept, marks[-1]]


def _completed(plot: Plot, marks: list[Mark], others: Sequence[Spot], style: Style) -> tuple[Mark, ...]:
    """With a vertex under another series' marker, where the line bends between two of its own."""
    found = marks[:1]
    for before, after in pairwise(marks):
        between = [spot.at for spot in others if before.at.real + 3 < spot.at.real < after.at.real - 3]
        ways = [
            (min(line_support(plot, end.at, at, style.marker_size) for end in (before, after)), k)
            for k, at in enumerate(between)
        ]
        if ways and max(ways)[0] > max(0.8, line_support(plot, before.at, after.at, style.marker_size) - 0.01):
            found.append(Mark(between[max(ways)[1]], error=1.0, hidden=True))
        found.append(after)
    return tuple(found)


def _knots(
    plot: Plot, course: Course, places: Array, lattices: Sequence[Array], size: float, others: Sequence[Spot]
) -> Array:
    """The x of a line's markers, and of the vertices whose markers are hidden or were missed."""
    path, knots = np.sort(course.clean), np.unique(places.real)
    start, end = course.ends[0] - size - 2, course.ends[1] + size + 2
    slack = 3 * STRAIGHT_PX + 0.03 * plot.noise + 0.3 * course.width

    def is_doubtful(x: float) -> bool:
        at = complex(x, float(course.height_at(np.array(x))))
        near = at + plot.maps.px * 1j * np.arange(-3, 4)
        return plot.maps.at("marker", near).max() > 0.06 or any(abs(spot.at - at) < 1.5 * size for spot in others)

    for lattice in lattices:
        inside = lattice[(lattice > start) & (lattice < end)]
        near = np.abs(inside[:, None] - places.real) <= max(2.5, 0.35 * size)
        if near.size and near.any(axis=0).mean() >= 0.85 and (filled := near.any(axis=1).mean()) > 0.4:
            absent = [x for x in inside.tolist() if np.abs(knots - x).min() > max(2.5, 0.6 * size)]
            absent = [x for x in absent if np.abs(path.real - x).min() < 2 * size + plot.size]
            knots = np.unique(np.r_[knots, [x for x in absent if filled > 0.65 or is_doubtful(x)]])
    if len(knots) < 2:
        return knots
    vertices, strays = through(np.sort(np.r_[path, places]), knots)
    astray = np.sort(np.r_[path, places]).real[strays > slack]
    bends = [x for x in corners(path, slack).tolist() if np.abs(knots - x).min() > size + 2]
    ends = [x for x in bends if x < knots[0] or x > knots[-1]]
    extra = [x for x in bends if (x in ends or (np.abs(astray - x) < size + 2).sum() > size) and is_doubtful(x)]
    return np.unique(np.r_[vertices.real, extra if len(extra) <= len(places) else []])


def _settled(vertices: Array, markers: Array, straight: bool) -> list[Mark]:
    """Markers are rounded to whole pixels and may be lopsided. A straight line says more exactly where they are."""
    markers = markers - 1j * crispness(markers.imag.tolist())
    marked = np.isin(vertices.real, markers.real)
    heights = vertices.imag.copy()
    heights[marked] = np.interp(vertices.real[marked], markers.real, markers.imag)
    if straight:
        offset = float(np.median((vertices.imag - heights)[marked]))
        heights[marked] += offset * (abs(offset) > 0.7)
        slopes = np.abs(np.diff(vertices.imag) / np.diff(vertices.real))
        gentle = (np.r_[slopes, 0] < 0.7) & (np.r_[0, slopes] < 0.7) & (np.abs(vertices.imag - heights) < 1.3)
        heights[gentle] = vertices.imag[gentle]
    return [
        Mark(complex(x, y), error=0.5 if seen else 0.8)
        for x, y, seen in zip(vertices.real, heights, marked, strict=True)
    ]


def _broken(plot: Plot, marks: Sequence[Mark]) -> tuple[Mark, ...]:
    """With each marker flagged that no line leads to."""
    apart = [
        abs(b.at - a.at) > 2 * plot.size and line_support(plot, a.at, b.at, plot.size) < 0.1 for a, b in pairwise(marks)
    ]
    return tuple(replace(mark, gap=gap) for mark, gap in zip(marks, [False, *apart], strict=True))


def sided_line(course: Course, spots: Sequence[Spot], lattices: Sequence[Array]) -> Trace:
    """Markers give the vertices that they are on, and those at which the line does not bend."""
    spots = [spot for spot in spots if spot.symbol.size > MARKER_WIDTHS * course.width]
    spots = spots if len(spots) > 0.4 * sum(map(len, course.sides)) else []
    marks = [
        Mark(at, error=0.8, gap=bool(stretch and not k))
        for stretch, side in enumerate(on_lattice(course.sides, lattices, 1.2 + 0.2 * course.width))
        for k, at in enumerate(side.tolist())
    ]
    for spot in spots:
        under = [mark for mark in marks if abs(mark.at - spot.at) < 0.6 * spot.symbol.size + 1 and mark.error > 0.6]
        marks = [mark for mark in marks if mark not in under]
        marks.append(Mark(spot.at, error=0.6, gap=any(mark.gap for mark in under)))
    style = marker_style(spots) if spots else Style(color=as_colour(course.colour))
    style = style.model_copy(update={"line_width": round(course.width, 1)})
    return Trace("line", style, tuple(sorted(marks, key=lambda mark: mark.at.real)), path=np.sort(course.clean))
