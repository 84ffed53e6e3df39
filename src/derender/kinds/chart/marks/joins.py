"""Which markers a line joins."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import colour_gap
from derender.kinds.chart.marks.curves import Course
from derender.kinds.chart.marks.markers import Spot, group_spots
from derender.kinds.chart.marks.vertices import through
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.vision.pixels import lookup

JOINED_SHARE = 0.6  # of the steps from marker to marker that a line takes, if it joins them
OWN_LEVELS = 75.0  # the gap between the colours of a line and of its own markers
BARE_SIZES = 1.0  # marker sizes from its middle, at which some programs start a line
MARKER_WIDTHS = 1.6  # of its line, that a marker is wide at least; a round corner is less


def on_course(course: Course, spots: Sequence[Spot]) -> Array:
    """Whether each marker lies on a line. The line is hidden under it, so that its two sides are what shows."""
    places, sizes = np.array([spot.at for spot in spots]), np.array([spot.symbol.size for spot in spots])
    gaps = np.abs(places[:, None] - course.path[:: 1 + len(course.path) // 1500]).min(axis=1)
    return np.asarray(gaps < 0.7 * sizes + course.width + 3)


def group_by_lines(
    plot: Plot, spots: Sequence[Spot], courses: Sequence[Course]
) -> list[tuple[list[Spot], Entry | None]]:
    """With no keys to go by, the markers that one line joins are one series, whatever else they look like."""
    keys = [entry for entry in plot.legend if entry.symbol]
    if len(keys) > 1 or not spots:
        return group_spots(spots, keys)
    groups: list[tuple[list[Spot], Entry | None]] = []
    left = list(spots)
    for course in courses:
        own = [spot for spot, on in zip(left, on_course(course, left), strict=True) if on] if left else []
        alike = [spot for spot in own if colour_gap(spot.symbol.colour, course.colour, plot.background) < OWN_LEVELS]
        own = _one_a_column(alike if len(alike) > 0.5 * len(own) else own, course)
        own = _with_peaks(plot, own, left, course) if len(own) > 2 else own
        joined = len(own) > 2 and (is_joined(plot, own) or _are_vertices(plot, own, course))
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


def _with_peaks(plot: Plot, own: list[Spot], spots: Sequence[Spot], course: Course) -> list[Spot]:
    """A line that is followed cuts its sharp peaks short. Like markers are its too, if it then joins nearly all."""
    usual = np.median([spot.symbol.features for spot in own], axis=0)
    whole = [spot for spot in spots if spot in own or math.dist(spot.symbol.features, usual) < 1]
    whole = _one_a_column(whole, course)
    return whole if len(own) < len(whole) < 1.5 * len(own) and is_joined(plot, whole, 0.85) else own


def _is_lone(own: Sequence[Spot], spots: Sequence[Spot], courses: Sequence[Course]) -> bool:
    """Whether the other markers are on lines too, or look otherwise. A fit also runs through some of its points."""
    others = [spot for spot in spots if spot not in own]
    usual = np.median([spot.symbol.features for spot in own], axis=0)
    strange = np.array([math.dist(spot.symbol.features, usual) > 1.5 for spot in others])
    return bool(np.mean(np.any([strange, *(on_course(course, others) for course in courses)], axis=0)) > 0.75)


def _detour(plot: Plot, own: Sequence[Spot], spot: Spot) -> float:
    """How little a line shows from a marker to its neighbours in a series."""
    before, after = (
        [one for one in own if one.at.real < spot.at.real - 2],
        [one for one in own if one.at.real > spot.at.real + 2],
    )
    if len(before) + len(after) < len(own):
        return 1.0
    return 1 - min(line_support(plot, spot.at, other.at, spot.symbol.size) for other in (*before[-1:], *after[:1]))


def _one_a_column(spots: Sequence[Spot], course: Course) -> list[Spot]:
    kept: list[Spot] = []
    for spot in spots:
        if kept and spot.at.real - kept[-1].at.real < 0.3 * spot.symbol.size:
            pair = kept.pop(), spot
            spot = min(pair, key=lambda one: abs(one.at.imag - course.height_at(np.array(one.at.real))))
        kept.append(spot)
    return kept


def line_support(plot: Plot, start: complex, end: complex, size: float) -> float:
    """The share of the way between two markers that the network has a line on."""
    trim = min(0.45, BARE_SIZES * size / max(abs(end - start), 1e-6))
    places = start + (end - start) * np.linspace(trim, 1 - trim, 13)
    lined, hidden = plot.maps.at("line", places) > 0.25, lookup(plot.page.lettering, places, 0) > 0
    return float(lined.sum() / max(3, (lined | ~hidden).sum()))


def is_line(plot: Plot, spots: Sequence[Spot], courses: Sequence[Course]) -> bool:
    """Among curves of other colours, markers seem joined though no one line goes through them all."""
    course, colour = course_of(plot, spots, courses), np.median([spot.symbol.colour for spot in spots], axis=0)
    foreign = (
        courses and not course and all(colour_gap(colour, one.colour, plot.background) > OWN_LEVELS for one in courses)
    )
    return (is_joined(plot, spots) and not (foreign and len(spots) > 6)) or _are_vertices(plot, spots, course)


def is_joined(plot: Plot, spots: Sequence[Spot], least: float = JOINED_SHARE) -> bool:
    """Whether a line goes from marker to marker. Those that touch say nothing, unless nearly all do."""
    pairs = [(a, b) for a, b in pairwise(spots) if abs(b.at - a.at) > 1.5 * a.symbol.size]
    pairs = pairs if len(pairs) > 0.25 * len(spots) else list(pairwise(spots))
    steps = [line_support(plot, a.at, b.at, a.symbol.size) > 0.75 and _is_inked(plot, a, b) for a, b in pairs]
    return bool(steps) and float(np.mean(steps)) >= least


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
        and colour_gap(colour, course.colour, plot.background) < OWN_LEVELS
    )


def course_of(plot: Plot, spots: Sequence[Spot], courses: Sequence[Course]) -> Course | None:
    """The line that runs through nearly all of some markers."""
    colour = np.median([spot.symbol.colour for spot in spots], axis=0)
    shares = [float(on_course(course, spots).mean()) for course in courses]
    options = [
        (share - colour_gap(colour, course.colour, plot.background) / 500, k)
        for k, (course, share) in enumerate(zip(courses, shares, strict=True))
        if share > 0.8
    ]
    return courses[max(options)[1]] if options else None


def is_vertex(plot: Plot, spot: Spot, course: Course) -> bool:
    """Whether a marker has the colour of a line that was fitted by its sides, and is on one."""
    places = np.concatenate([np.linspace(one[:-1], one[1:], 60).ravel() for one in course.sides])
    near = np.abs(places - spot.at).min() < 0.5 * spot.symbol.size + course.width
    return bool(near and colour_gap(spot.symbol.colour, course.colour, plot.background) < OWN_LEVELS)
