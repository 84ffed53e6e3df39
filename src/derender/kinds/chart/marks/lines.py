"""Lines as series: joined to the markers that they run through, or else given by their own vertices."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import colour_gap
from derender.kinds.chart.marks.curves import DASH_GAP, Course
from derender.kinds.chart.marks.false_markers import (
    are_strays,
    is_fragment,
    without_caps,
    without_line_parts,
)
from derender.kinds.chart.marks.joins import (
    OWN_LEVELS,
    course_of,
    group_by_lines,
    is_line,
    is_vertex,
)
from derender.kinds.chart.marks.marked import marked_line, shared_columns, sided_line
from derender.kinds.chart.marks.markers import Spot, scatter_trace
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.marks.steps import step_corners
from derender.kinds.chart.marks.vertices import STRAIGHT_PX, doubts, fit_vertices, fits, through
from derender.kinds.chart.marks.whiskers import stems_across
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.scene.colours import as_colour
from derender.scene.matching import pairs_under


def lines_and_points(
    plot: Plot, spots: Sequence[Spot], courses: Sequence[Course], lattices: Sequence[Array]
) -> list[Trace]:
    """`lattices` are sets of x at which the data may well lie, the coarsest first."""
    spots = without_line_parts(plot, spots, courses)
    sided = [course for course in courses if course.sides]
    courses, whole = [course for course in courses if not course.sides], []
    for one in sided:
        own = [spot for spot in spots if is_vertex(plot, spot, one)]
        whole.append(sided_line(one, own, lattices))
        spots = [spot for spot in spots if spot not in own]
    traces, left, unnamed = [], list(courses), list(zip(whole, sided, strict=True))
    groups = group_by_lines(plot, spots, courses)
    most = max((len(own) for own, _ in groups), default=0)
    groups = [(without_caps(plot, own, entry, courses), entry) for own, entry in groups]
    groups = [(own, entry) for own, entry in groups if not is_fragment(own, entry, courses, most)]
    joined = [is_line(plot, own, courses) for own, _ in groups]
    columns = shared_columns([own for (own, _), line in zip(groups, joined, strict=True) if line])
    for (own, entry), line in zip(groups, joined, strict=True):
        course = course_of(plot, own, left)
        if line:
            traces.append(marked_line(plot, own, entry, course, [*columns, *lattices], spots))
            unnamed += [(traces[-1], course)] if course and not entry else []
        elif (course and not entry and _are_accents(plot, own, course, lattices)) or (
            not entry and are_strays(plot, own, [*courses, *sided], groups)
        ):
            continue
        else:
            traces.append(scatter_trace(own, entry))
    lines = [trace for trace in traces if trace.sort == "line"]
    left = [course for course in left if not _is_drawn(plot, course, lines)]
    unnamed += [(_plain_line(plot, course, lattices), course) for course in left]
    free = [entry for entry in plot.legend if all(entry is not one.entry for one in traces)]
    named = [trace for trace in traces if all(trace is not other for other, _ in unnamed)]
    return named + _keyed(unnamed, free, plot.background)


def _are_accents(plot: Plot, spots: Sequence[Spot], course: Course, lattices: Sequence[Array]) -> bool:
    """Whether markers only stress a few points of a line that has its own vertices, or are its sharp corners."""
    if float(np.mean([spot.censor for spot in spots])) > 0.5:
        return True
    line = _plain_line(plot, course, lattices)
    fitted = float(plot.maps.attribute("fitted", course.path[::5])[:, 1].mean())
    return len(spots) < 3 or (not line.smooth and len(line.marks) > 2 * len(spots) and fitted < 0.5)


def _is_drawn(plot: Plot, course: Course, lines: Sequence[Trace]) -> bool:
    """Whether the lines through markers account for it."""
    gaps = []
    for line in lines:
        places = np.array([mark.at for mark in line.marks])
        slopes = np.abs(np.diff(places.imag) / np.diff(places.real).clip(0.1))
        steep = np.hypot(1, slopes[(np.searchsorted(places.real, course.path.real) - 1).clip(0, len(slopes) - 1)])
        heights = np.interp(course.path.real, places.real, places.imag, np.inf, np.inf)
        gaps.append(np.abs(heights - course.path.imag) / steep - 0.3 * line.style.marker_size)
    return bool(gaps) and float(np.mean(np.min(gaps, axis=0) < 2 + course.width)) > 0.7


def _plain_line(plot: Plot, course: Course, lattices: Sequence[Array]) -> Trace:
    slack = STRAIGHT_PX + 0.012 * plot.noise + 0.04 * course.width
    path = np.sort(course.clean)
    ends = course.ends[0] + 0.35 * course.width, course.ends[1] - 0.35 * course.width
    style = Style(color=as_colour(course.colour), line_width=round(course.width, 1), dash=course.dash(~plot.inked))
    if (stairs := step_corners(path, ends, course.width)) is not None:
        return Trace("line", style, tuple(Mark(at, error=0.6) for at in stairs.tolist()), path=path)
    vertices, smooth = _at_stems(plot, path, lattices, slack + course.width / 2), False
    if not len(vertices):
        vertices, smooth = fit_vertices(path, ends, slack, lattices, 2 + course.width)
    errors = 0.4 + doubts(path, vertices, smooth)
    marks = [Mark(at, error=error) for at, error in zip(vertices.tolist(), errors.tolist(), strict=True)]
    return Trace("line", style, _unbroken(plot, marks, path), smooth=smooth, path=path)


def _at_stems(plot: Plot, path: Array, lattices: Sequence[Array], slack: float) -> Array:
    """The vertices of a line that bends only where its error bars are, or at the ticks if they are at those."""
    stems = stems_across(plot, path)
    if len(stems) < 3:
        return path[:0]
    ticks = [one[(one > path[0].real - 2 * plot.size) & (one < path[-1].real + 2 * plot.size)] for one in lattices[:2]]
    ticks = [one for one in ticks if len(one) > 2 and np.mean(np.abs(stems[:, None] - one).min(axis=1) < 3) > 0.7]
    ends = [x for x in path[[0, -1]].real.tolist() if np.abs(stems - x).min() > 2 * plot.size]
    fitted = (through(path, knots) for knots in ([*ticks, np.sort(np.r_[stems, ends])] if ends else [stems, *ticks]))
    return next((vertices for vertices, strays in fitted if fits(strays, slack)), path[:0])


def _unbroken(plot: Plot, marks: Sequence[Mark], path: Array) -> tuple[Mark, ...]:
    """Without the points in a break of the line, and with the point after one flagged."""
    kept = list(marks)
    for a, b in zip(
        path[:-1][np.diff(path.real) > DASH_GAP * plot.size],
        path[1:][np.diff(path.real) > DASH_GAP * plot.size],
        strict=True,
    ):
        between = a + (b - a) * np.linspace(0, 1, 20)
        if plot.bare[between.imag.astype(int), between.real.astype(int)].mean() * abs(b - a) > DASH_GAP * plot.size:
            inside = [mark for mark in kept if a.real + plot.size < mark.at.real < b.real - plot.size]
            drawn = [m for m in inside if not plot.bare[int(np.clip(m.at.imag, 0, len(plot.bare) - 1)), int(m.at.real)]]
            kept = [mark for mark in kept if mark not in inside or mark in drawn]
            after = next((k for k, mark in enumerate(kept) if mark.at.real >= b.real - plot.size), 0)
            if after and not drawn:
                kept[after] = replace(kept[after], gap=True)
    return tuple(kept)


def _keyed(lines: Sequence[tuple[Trace, Course]], free: Sequence[Entry], background: Array) -> list[Trace]:
    """Each line with the key of its colour whose dashes are likest its own."""

    def cost(trace: Trace, course: Course, entry: Entry) -> float:
        dash = trace.style.dash[0] if trace.style.dash else 200.0
        unlike = abs(math.log(dash / (entry.dash + 1 if entry.dash else 200)))
        unlike += 100 / (100 + len(course.path))
        if entry in course.entries:
            return unlike
        # A hairline in a key may be much paler than its line.
        gap = colour_gap(entry.colour, course.colour, background)
        return unlike + 8 + gap / 30 if entry.line and gap < 2 * OWN_LEVELS and len(free) > 1 else math.inf

    costs = np.array([[cost(trace, course, entry) for entry in free] for trace, course in lines])
    picks = pairs_under(costs, 20)
    return [replace(trace, entry=free[picks[k]]) if k in picks else trace for k, (trace, _) in enumerate(lines)]
