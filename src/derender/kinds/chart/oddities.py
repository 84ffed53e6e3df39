"""Marks that redraw the plot, and yet are not as data would be: doubled, merged, parted or unlike their series."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from derender.kinds.chart.elements import box_of
from derender.kinds.chart.formats.tables import nearest_tick
from derender.kinds.chart.naming import called
from derender.kinds.chart.page import box_window
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Chart, Datum, Series
from derender.scene.base import Problem
from derender.scene.boxes import span
from derender.vision.pixels import runs

ROUGH_LINE, ROUGH_BAR = 0.01, 0.02  # the error from which a value is rough: of the axis, and of the bars' reach
SAME_MARKER = 0.25, 0.7  # of a marker's size: its middle, and its fringe
OVER_CHANCE = 8  # times as many such pairs as points strewn evenly would have. Data cluster
STRAIGHT_PX = 2.0
FEW_POINTS = 150
MOST_ROUGH = 0.1  # of a series' points


def odd_marks(chart: Chart, plot: Plot) -> Iterator[Problem]:
    for series in chart.series:
        yield from _series_faults(series, chart)
        yield from _idle_vertices(series)
    yield from _doubled_points(chart)
    yield from _parted_groups(chart)
    yield from _stack_faults(chart, plot)


def _series_faults(series: Series, chart: Chart) -> Iterator[Problem]:
    """A mark that is unlike the rest of its series was likely misread, although it redraws."""
    points = series.points
    bare = [point for point in points if point.low is None and point.high is None]
    if 0 < len(bare) <= len(points) / 2:
        message = f"Some marks of {called(series)} show no error bar, and the rest do. It may be hidden."
        yield Problem(code="hidden_marks", message=message, box=box_of(chart, series, bare[0]))
    places = Counter(nearest_tick(chart.axes[0], point) for point in points if series.mark == "bar")
    if any(count > 1 for place, count in places.items() if place is not None):
        yield Problem(code="repeated_label", message=f"There are two bars of {called(series)} in one category.")
    if series.stacked and series.name and 3 * len(points) < max(len(one.points) for one in chart.series):
        message = f"Most stacks show no part of {called(series)}. It may be too thin to see, or lie under text."
        yield Problem(code="hidden_marks", message=message)
    if len(rough := _rough(series, chart)) > MOST_ROUGH * len(points):
        message = f"Some values of {called(series)} are rough: its marks are too small, steep or crowded."
        yield Problem(code="rough_values", message=message, box=box_of(chart, series, rough[0]))


def _idle_vertices(series: Series) -> Iterator[Problem]:
    """Points with no label, at none of which the line bends, were only put in between the true ones."""
    named = np.array([point.at for point in series.points if point.x != ""])
    blank = np.array([point.at for point in series.points if point.x == ""])
    if series.mark == "line" and len(blank) > len(named) > 3 and np.abs(np.diff(named[:, 1], 2)).max() > 8:
        inner = blank[(blank[:, 0] > named[0, 0]) & (blank[:, 0] < named[-1, 0])]
        if np.abs(np.interp(inner[:, 0], *named.T) - inner[:, 1]).max(initial=0) < STRAIGHT_PX:
            message = f"The points of {called(series)} that have no label may be none: it runs straight through them."
            yield Problem(code="missing_labels", message=message)


def _doubled_points(chart: Chart) -> Iterator[Problem]:
    """Fringes of a marker, or one whose series is in doubt, are read as more points in the same place."""
    own = [series for series in chart.series if series.mark == "scatter"]
    places = np.array([complex(*point.at) for series in own for point in series.points])
    if not 1 < len(places) <= FEW_POINTS:
        return
    gaps, area = np.abs(places[:, None] - places), max(1.0, np.ptp(places.real) * np.ptp(places.imag))
    for reach in np.array(SAME_MARKER) * max(series.style.marker_size for series in own):
        doubled = places[np.tril(gaps < reach, -1).any(axis=1)]
        if len(doubled) > max(2, OVER_CHANCE * len(places) ** 2 / 2 * math.pi * reach**2 / area):
            x, y = doubled[0].real, doubled[0].imag
            message = "Several points lie all but on others, and may be the same markers twice."
            yield Problem(code="hidden_marks", message=message, box=(x - reach, y - reach, x + reach, y + reach))
            return


def _parted_groups(chart: Chart) -> Iterator[Problem]:
    """Where bars side by side make groups, a label that was read in pieces gives one group several names."""
    bars = [
        (span(p.box, chart.axes[0].horizontal), p.x) for s in chart.series if s.mark == "bar" for p in s.points if p.box
    ]
    pairs = [
        (a, b)
        for (left, a), (right, b) in pairwise(sorted(bars, key=lambda bar: bar[0]))
        if abs(right[0] - left[1]) < 2
    ]
    parted = [(a, b) for a, b in pairs if a != b]
    gapped = len(pairs) < len(bars) - 1 and len(parted) < len(pairs)
    if parted and gapped and chart.axes[0].scale == "category" and not any(series.stacked for series in chart.series):
        message = 'One group of bars has both the labels "{}" and "{}". A text hint would settle it.'
        yield Problem(code="doubtful_text", message=message.format(*parted[0]))


def _stack_faults(chart: Chart, plot: Plot) -> Iterator[Problem]:
    """Two parts in like colours redraw well as one. It then has the colour of another series along some of it."""
    stacked = [
        series for series in chart.series if series.stacked and series.mark == "bar" and not series.style.hatched
    ]
    colours, upright = np.array([series.style.color for series in stacked]), chart.axes[0].horizontal
    for index, series in enumerate(stacked):
        for point in series.points if len(series.points) < len(chart.axes[0].ticks) else ():
            window = box_window(point.box or (0, 0, 0, 0), -3)
            part = plot.pixels[window.within(plot.page.window).slices]
            if part.size and not point.color:
                gaps = np.linalg.norm(np.median(part, axis=int(upright))[:, None] - colours, axis=2)
                if np.diff(runs(gaps.min(axis=1) < 0.4 * gaps[:, index] - 4)).max(initial=0) > 0.5 * plot.size:
                    message = f"A bar of {called(series)} is partly in the colour of another series."
                    yield Problem(code="wrong_colour", message=message, box=point.box)
                    break


def _rough(series: Series, chart: Chart) -> list[Datum]:
    x, y, points = chart.axis(series.x_axis), chart.axis(series.y_axis), series.points
    if not (x and y) or series.mark not in ("line", "bar") or series.smooth:
        return []
    errors = np.array([abs(y.pixel_of((p.y or 1) + p.error) - y.pixel_of(p.y or 1)) for p in points])
    if series.mark == "bar":
        ends = [end for one in chart.series for p in one.points if p.box for end in span(p.box, y.horizontal)]
        return [point for point, error in zip(points, errors, strict=True) if error > ROUGH_BAR * np.ptp(ends)]
    steps = np.diff([point.at for point in points], axis=0).reshape(-1, 2)
    if len(steps) > 1 and x.scale == "linear" and not series.style.marker and np.ptp(steps[:, 0]) > 3:
        # Nothing but the ink says at which x its corners are, and on a slope that doubt is one in y.
        slopes = np.abs(steps[:, 1]) / np.abs(steps[:, 0]).clip(1)
        slips = np.array([abs(x.pixel_of(float(p.x) + p.x_error) - x.pixel_of(p.x)) for p in points])
        errors = np.hypot(errors, slips * np.maximum(np.r_[slopes, 0], np.r_[0, slopes])) * (errors > 0)
    most = ROUGH_LINE * np.ptp(span(chart.frame, y.horizontal))
    return [point for point, error in zip(points, errors, strict=True) if error > most]
