"""Marks with no axis of values. Their printed values give the scale, if they are in proportion to the marks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from derender.kinds.chart.axes.axis_fits import AxisFit, FittedTick
from derender.kinds.chart.axes.scales import Line, fit_line
from derender.kinds.chart.marks.model import Mark, Marks, along
from derender.kinds.chart.numbers import Number, parse
from derender.kinds.chart.page import Page
from derender.scene.base import Box
from derender.scene.boxes import gap_between, gap_to, middle, span
from derender.scene.model import Text

LEAST_AGREED = 0.6  # of the marks that have a number
SLACK_PX = 2.5
VALUE_REACH = 2.0  # text heights from a mark to its value
MOST_SEEDS = 12

Witnessed = tuple[float, list[Number]]  # a bar's length or a point's pixel, and the numbers that are near it


def implied_axis_fit(page: Page, marks: Marks, frame: Box) -> AxisFit | None:
    upright, size = marks.upright, page.type_size
    numbers = [(text, found[0]) for text in page.having("value", least=0.05) if (found := parse(text.text))]
    bars = [mark for trace in marks.data if trace.sort == "bar" for mark in trace.marks]
    points = [mark for trace in marks.data if trace.sort != "bar" and not trace.smooth for mark in trace.marks]
    pairs = [pair for mark in bars or points if (pair := _witnessed(mark, numbers, upright, size))[1]]
    line, agreed = _through_zero(pairs, bars, upright) if bars else _free(pairs)
    if line is None or len(agreed) < max(2 if bars else 3, LEAST_AGREED * len(pairs), 0.3 * len(bars)):
        return None
    ticks = tuple(FittedTick(at, line.value(at), None) for at in span(frame, not upright))
    x0, y0, x1, y1 = frame
    gutter = (x0 - 2, y0, x0 - 1, y1) if upright else (x0, y1 + 1, x1, y1 + 2)
    unit = next((number.unit for _, number in agreed if number.unit), "")
    return AxisFit(not upright, line, ticks, gutter, size, len(agreed), unit, drawn=False)


def _witnessed(mark: Mark, numbers: Sequence[tuple[Text, Number]], upright: bool, size: float) -> Witnessed:
    if mark.base is None:
        near = [n for text, n in numbers if gap_to(text.box, mark.at) < VALUE_REACH * size]
        return along(mark.at, not upright), near
    level = [
        (t, n)
        for t, n in numbers
        if abs(middle(t.box, upright) - along(mark.at, upright)) < 0.3 * (mark.breadth + size)
    ]
    return abs(mark.at - mark.base), [
        n for text, n in level if gap_between(text.box, mark.box(upright)) < VALUE_REACH * size
    ]


def _agreeing(line: Line, pairs: Sequence[Witnessed], signed: bool) -> list[tuple[float, Number]]:
    def fits(at: float, number: Number) -> bool:
        value = number.value if signed else abs(number.value)
        return abs(line.pixel(value) - at) <= SLACK_PX + abs(line.slope) * number.step / 2

    return [(at, found) for at, near in pairs if (found := next((n for n in near if fits(at, n)), None))]


def _through_zero(
    pairs: Sequence[Witnessed], bars: Sequence[Mark], upright: bool
) -> tuple[Line | None, list[tuple[float, Number]]]:
    longest = sorted(pairs, key=lambda pair: -pair[0])[:MOST_SEEDS]
    seeds = [Line(False, 0, length / abs(n.value)) for length, near in longest for n in near if n.value]
    agreed = max((_agreeing(seed, pairs, False) for seed in seeds), key=len, default=[])
    if not agreed or np.ptp([length for length, _ in agreed]) < 4:
        return None, []
    slope = sum(length**2 for length, _ in agreed) / sum(abs(number.value) * length for length, number in agreed)
    bases = np.array([along(bar.base or 0, not upright) for bar in bars])
    zero = float(bases[(np.abs(bases[:, None] - bases) < 1.5).sum(axis=0).argmax()])
    ways = [along(bar.at, not upright) > zero for bar in bars]
    rising = all(ways) if upright else any(ways)
    return Line(False, zero, slope if rising else -slope), agreed


def _free(pairs: Sequence[Witnessed]) -> tuple[Line | None, list[tuple[float, Number]]]:
    """Points stand on no baseline, so their scale takes two of them."""
    ordered = sorted(pairs, key=lambda pair: pair[0])
    some = [(at, number.value) for at, near in ordered[:: 1 + len(ordered) // MOST_SEEDS] for number in near]
    seeds = [
        fit_line([a[1], b[1]], [a[0], b[0]], False) for a, b in combinations(some, 2) if b[0] - a[0] > 4 * SLACK_PX
    ]
    agreed = max((_agreeing(seed, pairs, True) for seed in seeds if seed and seed.slope < 0), key=len, default=[])
    if len({number.value for _, number in agreed}) < 3:
        return None, []
    return fit_line([number.value for _, number in agreed], [at for at, _ in agreed], False), agreed


def relative_axis_fit(frame: Box, horizontal: bool, size: float) -> AxisFit:
    """For an axis with no numbers: per cent of the plot, from its left or from its bottom."""
    low, high = span(frame, horizontal)
    line = Line(False, low if horizontal else high, (high - low) / (100 if horizontal else -100))
    x0, y0, x1, y1 = frame
    gutter = (x0, y1, x1, y1 + 1) if horizontal else (x0 - 1, y0, x0, y1)
    ticks = tuple(FittedTick(at, line.value(at), None) for at in (low, high))
    return AxisFit(horizontal, line, ticks, gutter, size, 0, "% of the plot", drawn=False)
