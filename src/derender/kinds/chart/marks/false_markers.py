"""What passes for a marker, and is only a tick, or a part of a line, of its error bar or of an arrow."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import numpy as np

from derender.kinds.chart.axes.axis_fits import AxisFit
from derender.kinds.chart.axes.calibrate import Axes
from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import colour_gap
from derender.kinds.chart.marks.curves import Course
from derender.kinds.chart.marks.joins import (
    MARKER_WIDTHS,
    OWN_LEVELS,
    is_joined,
    on_course,
)
from derender.kinds.chart.marks.markers import Spot, marker_style
from derender.kinds.chart.marks.model import Trace, along, place_at
from derender.kinds.chart.marks.steps import step_corners
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.scene.boxes import gap_to, span
from derender.vision.pixels import interpolate, lookup

SURE_MARKER = 0.4
THICKEST_TICK = 0.3  # text heights
_NEAR = np.outer([1, 1j], np.arange(-3, 4))


def without_line_parts(plot: Plot, spots: Sequence[Spot], courses: Sequence[Course]) -> list[Spot]:
    """Without the markers that are parts of lines: their censor marks, dots, round corners and ends."""
    spots = _without_censors(plot, spots, courses)
    spots = [spot for spot in spots if not any(_is_dot(plot, spot, course) for course in courses)]
    if courses and not _are_convincing(plot, spots, courses):
        return []
    return [spot for spot in spots if not any(_is_tip(plot, spot, course, spots) for course in courses)]


def _is_dot(plot: Plot, spot: Spot, course: Course) -> bool:
    """Whether a doubtful marker is on a line of its colour, and hardly wider than that."""
    if spot.symbol.size > MARKER_WIDTHS * course.width + 0.5 or spot.probability > 0.7:
        return False
    return colour_gap(spot.symbol.colour, course.colour, plot.background) < OWN_LEVELS and bool(
        on_course(course, [spot])[0]
    )


def without_crossings(plot: Plot, spots: list[Spot]) -> list[Spot]:
    """Where the keys show bare lines, doubtful markers on lines are only their corners and crossings."""
    bare = len(plot.legend) > 1 and all(one.line and not one.symbol for one in plot.legend)
    if not (
        bare
        and spots
        and (np.median([spot.probability for spot in spots]) < 0.7 or marker_style(spots).marker == "cross")
    ):
        return spots
    ring = np.array([spot.at + 0.4 * spot.symbol.size * np.array([0, 1, -1, 1j, -1j]) for spot in spots])
    apart = [
        spot
        for spot, probability in zip(spots, plot.maps.at("line", ring).max(axis=1), strict=True)
        if probability < 0.3
    ]
    off_centre = np.count_nonzero(plot.maps.at("line", ring[:, 0]) < 0.3)
    return spots if off_centre > max(3, 0.25 * len(spots)) else apart  # points that the lines were fitted to


def without_ticks(plot: Plot, spots: list[Spot], axes: Axes) -> list[Spot]:
    """Ticks pass for markers where they have no spine, and where an axis through the plot makes crosses with them."""
    for axis_fit in (axis_fit for some in axes.axis_fits.values() for axis_fit in some):
        ticks = [spot for spot in spots if _is_like_tick(plot, spot, axis_fit)]
        across = np.array([along(spot.at, not axis_fit.horizontal) for spot in ticks])
        in_line = (np.abs(across[:, None] - across) < axis_fit.size).sum(axis=1) > max(2, 0.4 * len(axis_fit.ticks))
        in_line |= np.array([_is_at_every_label(plot, spot, axis_fit) for spot in ticks], bool)
        spots = [spot for spot in spots if spot not in compress(ticks, in_line)]
    return spots


def _is_at_every_label(plot: Plot, spot: Spot, axis_fit: AxisFit) -> bool:
    """Whether ink like its own stands in line with it at each label, and not between them, as a spine's would."""
    places, across = np.array([tick.at for tick in axis_fit.ticks]), along(spot.at, not axis_fit.horizontal)
    labelled, between = (
        interpolate(plot.strength, np.array([place_at(at, across, axis_fit.horizontal) for at in some]))
        for some in (places, (places[1:] + places[:-1]) / 2)
    )
    least = 0.4 * interpolate(plot.strength, np.array([spot.at]))[0]
    return bool(len(places) > 3 and labelled.min() > least > between.max())


def _is_like_tick(plot: Plot, spot: Spot, axis_fit: AxisFit) -> bool:
    """Whether it is at a label's place, by the labels or on a side of the frame, and is thin, tiny or a cross."""
    if min(abs(tick.at - along(spot.at, axis_fit.horizontal)) for tick in axis_fit.ticks) > 2:
        return False
    if gap_to(axis_fit.gutter, spot.at) < 2 * axis_fit.size and (
        spot.probability < 0.5 or marker_style([spot]).marker == "plus"
    ):
        return True
    rim = np.abs(np.subtract(span(plot.frame, not axis_fit.horizontal), along(spot.at, not axis_fit.horizontal))).min()
    reach = round(axis_fit.size)
    inks = interpolate(plot.strength, spot.at + place_at(1, 0, axis_fit.horizontal) * np.arange(-reach, reach + 1))
    thin = np.count_nonzero(inks > 0.5 * inks.max()) <= min(THICKEST_TICK * axis_fit.size + 1, 0.7 * spot.symbol.size)
    if max(rim, spot.symbol.size) < 0.6 * axis_fit.size and not lookup(plot.spines, spot.at + _NEAR, 0).any():
        return True
    return bool(thin and min(rim, gap_to(axis_fit.gutter, spot.at) / 2) < 1.5 * axis_fit.size)


def _are_convincing(plot: Plot, spots: Sequence[Spot], courses: Sequence[Course]) -> bool:
    """Whether there are markers beside some lines, and not only arrow heads, letters and crossings."""
    if sum(bool(entry.symbol) for entry in plot.legend) > 1 or len(spots) > 4 * len(courses) + 4:
        return True
    sure = [spot for spot in spots if spot.probability > SURE_MARKER]
    spread = np.ptp([spot.at.real for spot in sure] or [0]) > 0.25 * np.median([np.diff(one.ends) for one in courses])
    return bool(spread and len(sure) >= max(2, len(courses), 0.3 * len(spots)))


def without_caps(plot: Plot, spots: list[Spot], entry: Entry | None, courses: Sequence[Course]) -> list[Spot]:
    """On a key's line, a marker that stands over or under another, on its error bar, is only a cap."""
    course = next((one for one in courses if entry and entry.line and one.entries == (entry,)), None)
    if course is None:
        return spots
    on, places = on_course(course, spots), np.array([spot.at for spot in spots])
    stacked = (np.abs(places.real[:, None] - places.real[on]) < 3).any(axis=1) & (plot.maps.at("whisker", places) > 0.3)
    return [spot for spot, cap in zip(spots, stacked & ~on, strict=True) if not cap]


def is_fragment(spots: Sequence[Spot], entry: Entry | None, courses: Sequence[Course], most: int) -> bool:
    """Whether only a few of the markers on a key's line were seen, so that the line itself says more."""
    own = [course for course in courses if entry and entry.line and course.entries == (entry,)]
    span = spots[-1].at.real - spots[0].at.real
    return bool(own) and (span < 0.5 * float(np.diff(own[0].ends)[0]) or len(spots) < max(3, 0.4 * most))


def _is_tip(plot: Plot, spot: Spot, course: Course, spots: Sequence[Spot]) -> bool:
    """Whether a marker is only the end of a line: it has the line's colour, which no marker elsewhere has."""

    def is_at_end(one: Spot) -> bool:
        return bool(np.abs(course.path[[0, -1]] - one.at).min() < 1.5 * one.symbol.size + course.width)

    def is_alike(one: Spot) -> bool:
        return colour_gap(one.symbol.colour, course.colour, plot.background) < OWN_LEVELS

    return (
        is_at_end(spot) and is_alike(spot) and len(spots) > 4 and all(is_at_end(one) for one in spots if is_alike(one))
    )


def _lined(plot: Plot, spots: Sequence[Spot], courses: Sequence[Course]) -> Array:
    """Whether each marker lies on any line."""
    seen = plot.maps.at("line", np.array([spot.at for spot in spots])) > 0.3
    return np.asarray(np.any([seen, *(on_course(course, spots) for course in courses)], axis=0))


def _without_censors(plot: Plot, spots: Sequence[Spot], courses: Sequence[Course]) -> Sequence[Spot]:
    """The marks on survival curves are no points of their own, unless they are all of the markers of another line."""
    if not spots or not courses or _lined(plot, spots, courses).mean() < 0.75:
        return spots
    stairs = np.mean([step_corners(np.sort(one.clean), one.ends, one.width) is not None for one in courses])
    falling = all(np.max(np.maximum.accumulate(ys) - ys) < 4 + one.width for one in courses for ys in [one.clean.imag])
    return [] if stairs > 0.5 or (falling and np.mean([spot.censor for spot in spots]) > 0.15) else spots


def are_strays(
    plot: Plot, spots: Sequence[Spot], courses: Sequence[Course], groups: Sequence[tuple[Sequence[Spot], Entry | None]]
) -> bool:
    """Whether a few doubtful markers among lines are only their crossings and ends, or bits of text."""
    if (
        len(spots) < 3
        and plot.maps.at("annotation", np.array([spot.at for spot in spots])).min() > spots[0].probability / 3
    ):
        return bool(courses) or len(groups) > 1  # they are the heads of arrows
    if not courses or any(len(own) > 2 and not is_joined(plot, own) for own, _ in groups if own is not spots):
        return False
    probability, lined = float(np.median([spot.probability for spot in spots])), _lined(plot, spots, courses)
    bold = np.median([spot.symbol.size for spot in spots]) > 2 * MARKER_WIDTHS * max(one.width for one in courses)
    if bold and probability > 0.55 and len(spots) > 4 * len(courses) + 4:
        return False
    if lined.mean() > 0.8 and (
        len(spots) <= 2 * len(courses) + 1 or (plot.legend and not any(one.symbol for one in plot.legend))
    ):
        return probability < 0.7 or bool(plot.legend)
    return len(groups) > 1 and len(spots) < 0.5 * max(len(own) for own, _ in groups) and probability < 0.6


def are_signs(plot: Plot, places: Sequence[complex], size: float, solid: Sequence[Trace], upright: bool) -> bool:
    """Observations lie on both sides of their mean. What lies only beyond bars with error bars marks significance."""
    bars = [mark for trace in solid if trace.sort == "bar" for mark in trace.marks]
    barred = plot.maps.grid("whisker").max() > 0.5 and plot.maps.share("line") < 0.001
    if not (bars and places and barred) or len(plot.legend) > len(solid):  # the last, since they may have a key
        return False
    sides: dict[int, list[bool]] = {}
    for place in places:
        index = int(np.argmin([abs(along(place - bar.at, upright)) for bar in bars]))
        end, rise = (along(at - (bars[index].base or 0), not upright) for at in (bars[index].at, place))
        sides.setdefault(index, []).append(rise * np.sign(end) > abs(end) + 0.6 * size)
    return bool(np.mean([all(beyond) for beyond in sides.values()]) > 0.7)
