"""Lines as series: joined to the markers that they run through, or else given by their own vertices."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from derender.kinds.chart.axes.ticks import crispness
from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import colour_gap
from derender.kinds.chart.marks.curves import DASH_GAP, Course
from derender.kinds.chart.marks.markers import Spot, group_spots, marker_style, scatter_trace
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.marks.polylines import on_lattice
from derender.kinds.chart.marks.steps import step_corners, with_one_start
from derender.kinds.chart.marks.vertices import STRAIGHT_PX, corners, doubts, fit_vertices, fits, through
from derender.kinds.chart.marks.whiskers import stems_across
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.scene.colours import as_colour
from derender.scene.matching import pairs_under
from derender.vision.pixels import lookup

JOINED_SHARE = 0.6  # of the steps from marker to marker that a line takes, if it joins them
SURE_MARKER = 0.5
MARKER_WIDTHS = 1.6  # of its line, that a marker is wide at least; a round corner is less
OWN_LEVELS = 75.0  # the gap between the colours of a line and of its own markers


def lines_and_points(
    plot: Plot, spots: Sequence[Spot], courses: Sequence[Course], lattices: Sequence[Array]
) -> list[Trace]:
    """`lattices` are sets of x at which the data may well lie, the coarsest first."""
    spots = _without_censors(plot, spots, courses)
    for course in courses if spots else ():  # its own dots and round corners are hardly wider than a line is
        narrow = [one for one in spots if one.symbol.size < MARKER_WIDTHS * course.width + 0.5 and not one.odds > 0.7]
        own = [one for one in narrow if colour_gap(one.symbol.colour, course.colour, plot.ground) < OWN_LEVELS]
        dots = [one for one, on in zip(own, _on(course, own), strict=True) if on] if own else []
        spots = [spot for spot in spots if spot not in dots]
    spots = spots if not courses or _are_convincing(plot, spots, courses) else []
    spots = [spot for spot in spots if not any(_is_tip(plot, spot, course, spots) for course in courses)]
    sided = [course for course in courses if course.sides]
    courses, whole = [course for course in courses if not course.sides], []
    for course in sided:
        own = [spot for spot in spots if _is_vertex(plot, spot, course)]
        whole.append(_sided_line(course, own, lattices))
        spots = [spot for spot in spots if spot not in own]
    traces, left, unnamed = [], list(courses), list(zip(whole, sided, strict=True))
    groups = _grouped(plot, spots, courses)
    most = max((len(own) for own, _ in groups), default=0)
    groups = [(_without_caps(plot, own, entry, courses), entry) for own, entry in groups]
    groups = [(own, entry) for own, entry in groups if not _is_fragment(own, entry, courses, most)]
    joined = [_is_line(plot, own, courses) for own, _ in groups]
    columns = _shared_columns([own for (own, _), line in zip(groups, joined, strict=True) if line])
    for (own, entry), line in zip(groups, joined, strict=True):
        course = _course_of(plot, own, left)
        if line:
            traces.append(_marked_line(plot, own, entry, course, [*columns, *lattices], spots))
            unnamed += [(traces[-1], course)] if course and not entry else []
        elif (course and not entry and _are_accents(plot, own, course, lattices)) or (
            not entry and _are_strays(plot, own, [*courses, *sided], groups)
        ):
            continue
        else:
            traces.append(scatter_trace(own, entry))
    lines = [trace for trace in traces if trace.sort == "line"]
    left = [course for course in left if not _is_drawn(plot, course, lines)]
    unnamed += [(_plain_line(plot, course, lattices), course) for course in left]
    free = [entry for entry in plot.legend if all(entry is not one.entry for one in traces)]
    named = [trace for trace in traces if all(trace is not other for other, _ in unnamed)]
    return named + with_one_start(plot, _keyed(unnamed, free, plot.ground))


def without_crossings(plot: Plot, spots: list[Spot]) -> list[Spot]:
    """Where the keys show bare lines, doubtful markers on lines are only their corners and crossings."""
    bare = len(plot.legend) > 1 and all(one.line and not one.symbol for one in plot.legend)
    if not (bare and spots and np.median([spot.odds for spot in spots]) < 0.6):
        return spots
    ring = np.array([spot.at + 0.4 * spot.symbol.size * np.array([0, 1, -1, 1j, -1j]) for spot in spots])
    return [spot for spot, odds in zip(spots, plot.maps.at("line", ring).max(axis=1), strict=True) if odds < 0.3]


def _are_convincing(plot: Plot, spots: Sequence[Spot], courses: Sequence[Course]) -> bool:
    """Whether there are markers beside some lines, and not only arrow heads, letters and crossings."""
    if sum(bool(entry.symbol) for entry in plot.legend) > 1 or len(spots) > 4 * len(courses) + 4:
        return True
    sure = [spot for spot in spots if spot.odds > SURE_MARKER]
    spread = np.ptp([spot.at.real for spot in sure] or [0]) > 0.25 * np.median([np.diff(one.ends) for one in courses])
    return bool(spread and len(sure) >= max(2, len(courses), 0.3 * len(spots)))


def _without_caps(plot: Plot, spots: list[Spot], entry: Entry | None, courses: Sequence[Course]) -> list[Spot]:
    """On a key's line, a marker that stands over or under another, on its error bar, is only a cap."""
    course = next((one for one in courses if entry and entry.line and one.entries == (entry,)), None)
    if course is None:
        return spots
    on, places = _on(course, spots), np.array([spot.at for spot in spots])
    stacked = (np.abs(places.real[:, None] - places.real[on]) < 3).any(axis=1) & (plot.maps.at("whisker", places) > 0.3)
    return [spot for spot, cap in zip(spots, stacked & ~on, strict=True) if not cap]


def _is_fragment(spots: Sequence[Spot], entry: Entry | None, courses: Sequence[Course], most: int) -> bool:
    """Whether only a few of the markers on a key's line were seen, so that the line itself says more."""
    own = [course for course in courses if entry and entry.line and course.entries == (entry,)]
    span = spots[-1].at.real - spots[0].at.real
    return bool(own) and (span < 0.5 * float(np.diff(own[0].ends)[0]) or len(spots) < max(3, 0.4 * most))


def _is_tip(plot: Plot, spot: Spot, course: Course, spots: Sequence[Spot]) -> bool:
    """Whether a marker is only the end of a line: it has the line's colour, which no marker elsewhere has."""

    def is_at_end(one: Spot) -> bool:
        return bool(np.abs(course.path[[0, -1]] - one.at).min() < 1.5 * one.symbol.size + course.width)

    def is_alike(one: Spot) -> bool:
        return colour_gap(one.symbol.colour, course.colour, plot.ground) < OWN_LEVELS

    return (
        is_at_end(spot) and is_alike(spot) and len(spots) > 4 and all(is_at_end(one) for one in spots if is_alike(one))
    )


def _is_vertex(plot: Plot, spot: Spot, course: Course) -> bool:
    """Whether a marker has the colour of a line that was fitted by its sides, and is on one."""
    places = np.concatenate([np.linspace(one[:-1], one[1:], 60).ravel() for one in course.sides])
    near = np.abs(places - spot.at).min() < 0.5 * spot.symbol.size + course.width
    return bool(near and colour_gap(spot.symbol.colour, course.colour, plot.ground) < OWN_LEVELS)


def _sided_line(course: Course, spots: Sequence[Spot], lattices: Sequence[Array]) -> Trace:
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


def _on(course: Course, spots: Sequence[Spot]) -> Array:
    """Whether each marker lies on a line. The line is hidden under it, so that its two sides are what shows."""
    places, sizes = np.array([spot.at for spot in spots]), np.array([spot.symbol.size for spot in spots])
    gaps = np.abs(places[:, None] - course.path[:: 1 + len(course.path) // 1500]).min(axis=1)
    return np.asarray(gaps < 0.7 * sizes + course.width + 3)


def _lined(plot: Plot, spots: Sequence[Spot], courses: Sequence[Course]) -> Array:
    """Whether each marker lies on any line."""
    seen = plot.maps.at("line", np.array([spot.at for spot in spots])) > 0.3
    return np.asarray(np.any([seen, *(_on(course, spots) for course in courses)], axis=0))


def _without_censors(plot: Plot, spots: Sequence[Spot], courses: Sequence[Course]) -> Sequence[Spot]:
    """The marks on survival curves are no points of their own, unless they are all of the markers of another line."""
    if not spots or not courses or _lined(plot, spots, courses).mean() < 0.75:
        return spots
    stairs = np.mean([step_corners(np.sort(one.clean), one.ends, one.width) is not None for one in courses])
    falling = all(np.max(np.maximum.accumulate(ys) - ys) < 4 + one.width for one in courses for ys in [one.clean.imag])
    return [] if stairs > 0.5 or (falling and np.mean([spot.censor for spot in spots]) > 0.15) else spots


def _grouped(plot: Plot, spots: Sequence[Spot], courses: Sequence[Course]) -> list[tuple[list[Spot], Entry | None]]:
    """With no keys to go by, the markers that one line joins are one series, whatever else they look like."""
    keys = [entry for entry in plot.legend if entry.symbol]
    if len(keys) > 1 or not spots:
        return group_spots(spots, keys)
    groups: list[tuple[list[Spot], Entry | None]] = []
    left = list(spots)
    for course in courses:
        own = [spot for spot, on in zip(left, _on(course, left), strict=True) if on] if left else []
        alike = [spot for spot in own if colour_gap(spot.symbol.colour, course.colour, plot.ground) < OWN_LEVELS]
        own = _one_a_column(alike if len(alike) > 0.5 * len(own) else own, course)
        joined = len(own) > 2 and (_is_joined(plot, own) or _are_vertices(plot, own, course))
        if joined and (len(own) > 0.7 * len(left) or _is_lone(own, spots, courses)):
            groups.append((own, None))
            left = [spot for spot in left if spot not in own]
    if groups and len(left) <= max(1, 0.15 * len(spots)):  # the rest are strays, or were passed over by the tracker
        for spot in left:
            own = min((own for own, _ in groups), key=lambda own: _detour(plot, own, spot))
            if _detour(plot, own, spot) < 0.3:
                own[:] = sorted([*own, spot], key=lambda one: one.at.real)
        left = []
    groups += group_spots(left, keys if not groups else [])
    return [(groups[0][0], keys[0])] if keys and len(groups) == 1 else groups


def _is_lone(own: Sequence[Spot], spots: Sequence[Spot], courses: Sequence[Course]) -> bool:
    """Whether the other markers are on lines too, or look otherwise. A fit also runs through some of its points."""
    others = [spot for spot in spots if spot not in own]
    usual = np.median([spot.symbol.features for spot in own], axis=0)
    strange = np.array([math.dist(spot.symbol.features, usual) > 1.5 for spot in others])
    return bool(np.mean(np.any([strange, *(_on(course, others) for course in courses)], axis=0)) > 0.75)


def _detour(plot: Plot, own: Sequence[Spot], spot: Spot) -> float:
    """How little a line shows from a marker to its neighbours in a series."""
    before, after = (
        [one for one in own if one.at.real < spot.at.real - 2],
        [one for one in own if one.at.real > spot.at.real + 2],
    )
    if len(before) + len(after) < len(own):
        return 1.0
    return 1 - min(_support(plot, spot.at, other.at, spot.symbol.size) for other in (*before[-1:], *after[:1]))


def _one_a_column(spots: Sequence[Spot], course: Course) -> list[Spot]:
    kept: list[Spot] = []
    for spot in spots:
        if kept and spot.at.real - kept[-1].at.real < 0.3 * spot.symbol.size:
            pair = kept.pop(), spot
            spot = min(pair, key=lambda one: abs(one.at.imag - course.height_at(np.array(one.at.real))))
        kept.append(spot)
    return kept


def _support(plot: Plot, start: complex, end: complex, size: float) -> float:
    """The share of the way between two markers that the network has a line on."""
    trim = min(0.45, 0.6 * size / max(abs(end - start), 1e-6))
    places = start + (end - start) * np.linspace(trim, 1 - trim, 13)
    lined, hidden = plot.maps.at("line", places) > 0.25, lookup(plot.page.lettering, places, 0) > 0
    return float(lined.sum() / max(3, (lined | ~hidden).sum()))


def _is_line(plot: Plot, spots: Sequence[Spot], courses: Sequence[Course]) -> bool:
    """Among curves of other colours, markers seem joined though no one line goes through them all."""
    course, colour = _course_of(plot, spots, courses), np.median([spot.symbol.colour for spot in spots], axis=0)
    foreign = (
        courses and not course and all(colour_gap(colour, one.colour, plot.ground) > OWN_LEVELS for one in courses)
    )
    return (_is_joined(plot, spots) and not (foreign and len(spots) > 6)) or _are_vertices(plot, spots, course)


def _is_joined(plot: Plot, spots: Sequence[Spot]) -> bool:
    """Whether a line goes from marker to marker. Those that touch say nothing, unless nearly all do."""
    pairs = [(a, b) for a, b in pairwise(spots) if abs(b.at - a.at) > 1.5 * a.symbol.size]
    pairs = pairs if len(pairs) > 0.25 * len(spots) else list(pairwise(spots))
    steps = [_support(plot, a.at, b.at, a.symbol.size) > 0.75 and _is_inked(plot, a, b) for a, b in pairs]
    return bool(steps) and float(np.mean(steps)) >= JOINED_SHARE


def _is_inked(plot: Plot, start: Spot, end: Spot) -> bool:
    """Whether the way between two markers has ink on as much of it as a dotted line would put there."""
    step = end.at - start.at
    trim = min(0.45, 0.6 * start.symbol.size / max(abs(step), 1e-6))
    aside = 1j * np.exp(1j * np.angle(step)) * (1 + 0.03 * abs(step)) * np.linspace(-1, 1, 5)[:, None]
    return bool(
        lookup(plot.inked, start.at + step * np.linspace(trim, 1 - trim, 25) + aside, 0).any(axis=0).mean() > 0.3
    )


def _are_vertices(plot: Plot, spots: Sequence[Spot], course: Course | None) -> bool:
    """Whether a line in the markers' colour is at the very middle of each, so that the rest were only missed."""
    if course is None or len(spots) < 3 or np.mean([spot.censor for spot in spots]) > 0.5:
        return False
    places, colour = np.array([spot.at for spot in spots]), np.median([spot.symbol.colour for spot in spots], axis=0)
    if len(np.unique(places.real)) < 3:
        return False
    vertices, strays = through(np.sort(course.clean), np.unique(places.real))
    between = (course.clean.real > places.real.min()) & (course.clean.real < places.real.max())
    centred = np.median(np.abs(np.interp(places.real, vertices.real, vertices.imag) - places.imag)) < 1.5
    return bool(
        centred
        and between.any()
        and np.median(strays[between]) < 0.6
        and colour_gap(colour, course.colour, plot.ground) < OWN_LEVELS
    )


def _course_of(plot: Plot, spots: Sequence[Spot], courses: Sequence[Course]) -> Course | None:
    """The line that runs through nearly all of some markers."""
    colour = np.median([spot.symbol.colour for spot in spots], axis=0)
    shares = [float(_on(course, spots).mean()) for course in courses]
    options = [
        (share - colour_gap(colour, course.colour, plot.ground) / 500, k)
        for k, (course, share) in enumerate(zip(courses, shares, strict=True))
        if share > 0.8
    ]
    return courses[max(options)[1]] if options else None


def _are_accents(plot: Plot, spots: Sequence[Spot], course: Course, lattices: Sequence[Array]) -> bool:
    """Whether markers only stress a few points of a line that has its own vertices, or are its sharp corners."""
    if float(np.mean([spot.censor for spot in spots])) > 0.5:
        return True
    line = _plain_line(plot, course, lattices)
    fitted = float(plot.maps.attribute("fitted", course.path[::5])[:, 1].mean())
    return len(spots) < 3 or (not line.smooth and len(line.marks) > 2 * len(spots) and fitted < 0.5)


def _are_strays(
    plot: Plot, spots: Sequence[Spot], courses: Sequence[Course], groups: Sequence[tuple[Sequence[Spot], Entry | None]]
) -> bool:
    """Whether a few doubtful markers among lines are only their crossings and ends, or bits of text."""
    if len(spots) < 3 and plot.maps.at("annotation", np.array([spot.at for spot in spots])).min() > spots[0].odds / 3:
        return bool(courses) or len(groups) > 1  # they are the heads of arrows
    if not courses or any(len(own) > 2 and not _is_joined(plot, own) for own, _ in groups if own is not spots):
        return False
    odds, lined = float(np.median([spot.odds for spot in spots])), _lined(plot, spots, courses)
    if lined.mean() > 0.8 and (
        len(spots) <= 2 * len(courses) + 1 or (plot.legend and not any(one.symbol for one in plot.legend))
    ):
        return odds < 0.7 or bool(plot.legend)
    return len(groups) > 1 and len(spots) < 0.5 * max(len(own) for own, _ in groups) and odds < 0.6


def _shared_columns(groups: Sequence[Sequence[Spot]]) -> list[Array]:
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


def _marked_line(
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
    odds = plot.maps.at("marker", places[:, None] + 0.25 * size * np.array([0, 1, -1, 1j, -1j])).max(axis=1)
    gaps, kept = np.diff(places.real), marks[:1]
    even = np.ptp(gaps) < 0.1 * gaps.min() + 3 and np.mean(odds > 0.5) > 0.7
    for k in range(1, len(marks) - 1):
        chord = (
            next(at for at, odd in zip(places[k + 1 :], [*odds[k + 1 : -1], 1], strict=True) if odd > 0.3) - kept[-1].at
        )
        straight = abs(((places[k] - kept[-1].at) / chord).imag * abs(chord)) < 1.5
        kept += [] if straight and not even and odds[k] < 0.7 * np.quantile(odds, 0.8) else [marks[k]]
    return [*kept, marks[-1]]


def _completed(plot: Plot, marks: list[Mark], others: Sequence[Spot], style: Style) -> tuple[Mark, ...]:
    """With a vertex under another series' marker, where the line bends between two of its own."""
    found = marks[:1]
    for before, after in pairwise(marks):
        between = [spot.at for spot in others if before.at.real + 3 < spot.at.real < after.at.real - 3]
        ways = [
            (min(_support(plot, end.at, at, style.marker_size) for end in (before, after)), k)
            for k, at in enumerate(between)
        ]
        if ways and max(ways)[0] > max(0.8, _support(plot, before.at, after.at, style.marker_size) - 0.01):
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
    fitted = (through(path, knots) for knots in (*ticks, np.sort(np.r_[stems, ends])))
    return next((vertices for vertices, strays in fitted if fits(strays, slack)), path[:0])


def _broken(plot: Plot, marks: Sequence[Mark]) -> tuple[Mark, ...]:
    """With each marker flagged that no line leads to."""
    apart = [
        abs(b.at - a.at) > 2 * plot.size and _support(plot, a.at, b.at, plot.size) < 0.1 for a, b in pairwise(marks)
    ]
    return tuple(replace(mark, gap=gap) for mark, gap in zip(marks, [False, *apart], strict=True))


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


def _keyed(lines: Sequence[tuple[Trace, Course]], free: Sequence[Entry], ground: Array) -> list[Trace]:
    """Each line with the key of its colour whose dashes are likest its own."""

    def cost(trace: Trace, course: Course, entry: Entry) -> float:
        dash = trace.style.dash[0] if trace.style.dash else 200.0
        unlike = abs(math.log(dash / (entry.dash + 1 if entry.dash else 200)))
        unlike += 100 / (100 + len(course.path))
        if entry in course.entries:
            return unlike
        # A hairline in a key may be much paler than its line.
        gap = colour_gap(entry.colour, course.colour, ground)
        return unlike + 8 + gap / 30 if entry.line and gap < 2 * OWN_LEVELS and len(free) > 1 else math.inf

    costs = np.array([[cost(trace, course, entry) for entry in free] for trace, course in lines])
    picks = pairs_under(costs, 20)
    return [replace(trace, entry=free[picks[k]]) if k in picks else trace for k, (trace, _) in enumerate(lines)]
