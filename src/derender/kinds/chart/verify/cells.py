"""A heat map: each cell has the colour that the picture's bar has at its value, and lies by its two labels."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from derender.kinds.chart.marks.model import place_at
from derender.kinds.chart.numbers import parse
from derender.kinds.chart.page import box_window
from derender.kinds.chart.structure import Axis, Chart, ColorBar, Datum, Series
from derender.kinds.chart.verify.sight import MOST_PLACES, Sight, called
from derender.kinds.chart.verify.words import Words, foot_of
from derender.scene.base import Array, Problem
from derender.scene.boxes import area, bounds, extent, middle, overlap, span
from derender.vision.pixels import components, grow, shrink
from derender.vision.plotted.tints import distance

WRONG_LEVELS = 14.0  # RGB distance
MOST_ERROR_PX = 6.0  # along the bar; a stated error excuses no more than this
ROUGH = 0.06  # of the bar's length
_INSIDE = np.add.outer(np.linspace(-0.36, 0.36, 6), 1j * np.linspace(-0.36, 0.36, 6))  # places in a cell, in its sides


def cell_faults(chart: Chart, bar: ColorBar, sight: Sight, words: Words) -> tuple[float, list[Problem]]:
    """The share of the cells' ink that is explained, and the faults."""
    page, (rows, scale, columns) = sight.page, chart.axes
    covered, problems = np.zeros(page.window.shape, bool), list[Problem]()
    for series in chart.series:
        wrong = tuple(point.id for point in series.points if not _has_its_colour(point, scale, bar, sight))
        if wrong:
            message = f"{len(wrong)} of the cells of {called(series)} do not have the colour of their value."
            problems.append(Problem(code="wrong_colour", message=message, elements=wrong))
        if astray := tuple(point.id for point in series.points if not _is_in_its_row(point, rows)):
            message = f"{len(astray)} of the cells of {called(series)} are not in the row that they name."
            problems.append(Problem(code="wrong_label", message=message, elements=astray))
        if series.name and series.origin == "picture" and not _is_in_its_column(series, columns, words):
            message = f'The picture does not give this column the name "{series.name}".'
            problems.append(Problem(code="wrong_name", message=message, elements=(series.id,)))
        for point in series.points:
            covered[box_window(point.box or chart.frame).within(page.window).slices] = True
    problems += [*_rough_cells(chart, scale, bar), *_ambiguous_cells(chart, scale, bar, sight)]
    mapped = sight.maps.mask("cells", 0.8)
    mapped[box_window(chart.frame).within(page.window).slices] = True
    mapped[box_window(bar.box, sight.size).within(page.window).slices] = False
    ink = shrink(mapped & (distance(page.pixels, page.background) > page.faintest) & ~page.lettering, 2)
    missed = ink & ~grow(covered, 2)
    least = 0.3 * min(area(point.box or chart.frame) for one in chart.series for point in one.points)
    _, windows, areas = components(missed)
    for x0, y0, x1, y1 in [one for one, size in zip(windows, areas, strict=True) if size > least][:MOST_PLACES]:
        message = "These cells were not read. Their colour may not be on the colour bar, as for a missing value."
        problems.append(Problem(code="unexplained_ink", message=message, box=(x0, y0, x1, y1)))
    held = 1 - sum(len(one.elements) for one in problems if one.code == "wrong_colour") / sum(
        len(one.points) for one in chart.series
    )
    return held * (1 - np.count_nonzero(missed) / max(1, int(np.count_nonzero(ink)))), problems


def _has_its_colour(point: Datum, scale: Axis, bar: ColorBar, sight: Sight) -> bool:
    """In all four quarters, so that two cells do not pass as one. A printed value covers some of each."""
    if point.y is None or not point.box or not scale.holds(point.y):
        return False
    at, (low, high) = scale.pixel_of(point.y), span(bar.box, scale.horizontal)
    worth = abs(scale.value_at(at + 0.5) - scale.value_at(at - 0.5))
    step = min((number.step for number in parse(point.printed)), default=0) / 2
    reach = min(point.error / worth, MOST_ERROR_PX) + step / worth + 1.5
    along = np.linspace(at - reach, at + reach, 3 + 2 * int(min(reach, 50))).clip(low + 0.5, high - 0.5)
    across = middle(bar.box, not scale.horizontal)
    wanted = sight.colours(np.array([place_at(one, across, scale.horizontal) for one in along.tolist()]))
    width, height = extent(point.box, True), extent(point.box, False)
    seen = sight.colours(complex(*point.at) + width * _INSIDE.real + 1j * height * _INSIDE.imag)
    held = np.linalg.norm(seen[:, :, None] - wanted, axis=3).min(axis=2) < WRONG_LEVELS + sight.page.quality.noise
    return low - reach < at < high + reach and bool(held.reshape(2, 3, 2, 3).mean(axis=(1, 3)).min() > 0.4)


def _is_in_its_row(point: Datum, rows: Axis) -> bool:
    top, bottom = span(point.box or (0, 0, 0, 0), False)
    if rows.scale == "category":
        return any(top < tick.at < bottom and tick.label == point.x for tick in rows.ticks)
    return top < rows.pixel_of(point.x) < bottom


def _is_in_its_column(series: Series, columns: Axis, words: Words) -> bool:
    left, right = span(bounds(point.box or (0, 0, 0, 0) for point in series.points), True)
    if columns.scale != "category":
        return any(columns.holds(n.value) and left < columns.pixel_of(n.value) < right for n in parse(series.name))
    near = any(
        overlap(foot_of(text, True), ((left + right) / 2,) * 2) > -(right - left) / 2 for text in words.of(series)
    )
    return near and words.quotes(series, series.name)


def _ambiguous_cells(chart: Chart, scale: Axis, bar: ColorBar, sight: Sight) -> Iterator[Problem]:
    """Two sorts of colour may stand for no one value: the page's own, and that of a pointed end of the bar."""
    page, (low, high) = sight.page, span(bar.box, scale.horizontal)
    cells = [point for one in chart.series for point in one.points if point.basis == "measured" and point.color]

    def having(colour: Array) -> tuple[str, ...]:
        return tuple(one.id for one in cells if math.dist(one.color or (), colour) < 2 + page.quality.noise / 4)

    if blank := having(page.background):
        message = f"{len(blank)} cells have the colour of the page. They may be missing values."
        yield Problem(code="hidden_marks", message=message, elements=blank)
    across, half = middle(bar.box, not scale.horizontal), extent(bar.box, not scale.horizontal) / 2
    for end, way in ((low, -1), (high, 1)):
        places = [place_at(end - way * 1.5, across + aside, scale.horizontal) for aside in (0, 1 - half, half - 1)]
        tip, *corners = sight.colours(np.array(places))
        if all(math.dist(tip, one) > 3 * WRONG_LEVELS for one in corners) and (beyond := having(tip)):
            message = (
                f"{len(beyond)} cells have the colour of the bar's pointed end. Their values may lie far beyond it."
            )
            yield Problem(code="rough_values", message=message, elements=beyond)


def _rough_cells(chart: Chart, scale: Axis, bar: ColorBar) -> Iterator[Problem]:
    def is_rough(point: Datum) -> bool:
        at = scale.pixel_of(point.y) if point.y is not None and scale.holds(point.y) else 0
        worth = abs(scale.value_at(at + 0.5) - scale.value_at(at - 0.5))
        return point.error / worth > ROUGH * extent(bar.box, scale.horizontal)

    if rough := tuple(point.id for one in chart.series for point in one.points if is_rough(point)):
        message = f"The colours of {len(rough)} cells stand for a wide range of values."
        yield Problem(code="rough_values", message=message, elements=rough)
