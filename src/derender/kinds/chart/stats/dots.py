"""The dots over a bar, a box or a mean, as a second witness to its value, its error bar and its n."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from derender.kinds.chart.stats.student import critical_t
from derender.kinds.chart.structure import Chart, Datum, ErrorMeaning, Series
from derender.scene.base import Array

MEANINGS: tuple[ErrorMeaning, ...] = ("sd", "se", "ci", "range", "iqr")
QUARTILES = ("linear", "weibull", "hazen")  # the definitions of R and Excel, of Prism and SPSS, and of MATLAB
USUAL_LEVEL = 95.0  # per cent, of a confidence interval
LEAST_ERROR_PX = 0.2  # of a place in a vector file: a program may round each to a grid of its own, about this fine
RIVAL_MARGIN = 0.5  # of the tolerance: how much worse one more dot must fit, for the count to be certain
MOST_DOTS = 60  # among more, one that is hidden changes no statistic by enough to be seen


@dataclass(frozen=True)
class Witness:
    count: int
    centred: bool  # whether the dots have the mark's value as their mean or median
    meanings: tuple[ErrorMeaning, ...]  # those with which they give its error bar too
    complete: bool  # whether they give the mark, and would not if one more were hidden


def dots_by_group(chart: Chart) -> dict[tuple[int, int], list[Datum]]:
    """By the indices of a series and its point. A dot that may belong to either of two groups is given to neither."""
    groups: dict[tuple[int, int], list[Datum]] = {}
    for dots in (one for one in chart.series if one.role == "individual"):
        axis = chart.axis(dots.x_axis)
        way = int(not axis.horizontal) if axis else 0
        data = [(k, one) for k, one in enumerate(chart.series) if one.role == "data" and one.y_axis == dots.y_axis]
        data = [(k, one) for k, one in data if one.name == dots.name != ""] or data
        places = [(point.at[way], (k, j)) for k, one in data for j, point in enumerate(one.points)]
        for dot in (dot for dot in dots.points if dot.y is not None and places):
            (gap, nearest), *others = sorted((abs(place - dot.at[way]), key) for place, key in places)
            if not others or others[0][0] > gap + 1:
                groups.setdefault(nearest, []).append(dot)
    return groups


def witness(chart: Chart, series: Series, point: Datum, dots: Sequence[Datum]) -> Witness:
    axis, values = chart.axis(series.y_axis), np.array([dot.y for dot in dots], float)
    if len(dots) < 2 or point.y is None or axis is None or series.stacked or not axis.holds(point.y):
        return Witness(len(dots), False, (), False)
    least = abs(axis.value_at(axis.pixel_of(point.y) + LEAST_ERROR_PX) - point.y)
    tolerance = max(point.error, least) + max(*(dot.error for dot in dots), least) / math.sqrt(len(dots))

    def misfits(sample: Array) -> dict[ErrorMeaning | None, float]:
        return {meaning: gap / tolerance for meaning, gap in _gaps(series, point, sample)}

    own = misfits(values)
    meanings = tuple(meaning for meaning in MEANINGS if own.get(meaning, math.inf) <= 1)
    barred = series.mark != "box" and (point.low, point.high) != (None, None)
    rivals = [None] if not barred else MEANINGS if series.error_bars == "unknown" else [series.error_bars]
    best = min(own[meaning] for meaning in rivals)
    complete = best <= 1 and len(dots) <= MOST_DOTS and not any(dot.hidden for dot in dots)
    # A dot is lost under another, or in the mark's own ink.
    for extra in {*values.tolist(), point.y} if complete else ():
        other = misfits(np.append(values, extra))
        complete &= min(other[meaning] for meaning in rivals) > best + RIVAL_MARGIN
    return Witness(len(dots), bool(own[None] <= 1), meanings, bool(complete))


def _gaps(series: Series, point: Datum, values: Array) -> Iterator[tuple[ErrorMeaning | None, float]]:
    """How far the mark lies from what the values would draw: with no error bar, and with one of each meaning."""
    centres = {"mean": values.mean(), "median": np.median(values)}
    if series.average == "geometric_mean" and values.min() > 0:
        centres["geometric_mean"] = np.exp(np.log(values).mean())
    centres = {series.average: centres[series.average]} if series.average in centres else centres
    off = min(abs(centre - point.y) for centre in centres.values())
    quartiles = [np.quantile(values, [0.25, 0.75], method=method) for method in QUARTILES]  # type: ignore[call-overload]
    if series.mark == "box":
        yield None, max(off, min(_gap((point.q1, point.q3), ends) for ends in quartiles))
        return
    yield None, off
    if (drawn := (point.low, point.high)) == (None, None):
        return
    sd, root = values.std(ddof=1), math.sqrt(len(values))
    t = critical_t(series.ci_level or USUAL_LEVEL, len(values) - 1)
    for meaning, reach in zip(MEANINGS, (sd, sd / root, t * sd / root), strict=False):
        yield meaning, max(off, _gap(drawn, (values.mean() - reach, values.mean() + reach)))
    yield "range", max(off, _gap(drawn, (values.min(), values.max())))
    yield "iqr", max(off, min(_gap(drawn, ends) for ends in quartiles))


def _gap(drawn: Sequence[float | None], ends: Sequence[float]) -> float:
    return max((abs(one - end) for one, end in zip(drawn, ends, strict=True) if one is not None), default=0)
