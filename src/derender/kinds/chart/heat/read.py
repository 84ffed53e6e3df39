"""A heat map as a chart: a series for each column, a point for each row, and the colour bar as the axis of values."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from derender.kinds.chart.assemble import Draft
from derender.kinds.chart.axes.axis_fits import AxisFit, find_axis_fits
from derender.kinds.chart.axes.calibrated_axes import CalibratedAxis, category_axis, number_axis, rounded
from derender.kinds.chart.axes.categories import Category, find_categories
from derender.kinds.chart.axes.notes import chart_title
from derender.kinds.chart.detect.layout import Row, foot_of
from derender.kinds.chart.formats.tables import show
from derender.kinds.chart.heat.bar import Ramp
from derender.kinds.chart.heat.cells import Cells
from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.measure import snapped
from derender.kinds.chart.page import Page, joined
from derender.kinds.chart.printed import witnessed
from derender.kinds.chart.structure import Axis, Chart, ColorBar, Datum, Series, Style
from derender.scene.base import Array, Box
from derender.scene.boxes import bounds, gap_between, span
from derender.scene.colours import as_colour
from derender.scene.model import Text

LABEL_REACH, TITLE_REACH = 4.0, 2.5  # text heights from the cells, and from the colour bar
BAR_COLOURS = 33  # that are kept


def read_heat_map(ledger: Ledger, ramp: Ramp, cells: Cells) -> Draft:
    page, frame = ledger.page, cells.frame
    ledger.take(ramp.axis_fit.texts)
    sides = [
        _labels(page, ledger.free, frame, way, lanes) for way, lanes in ((False, cells.rows), (True, cells.columns))
    ]
    rows, xs = _axis(ledger, sides[0], frame, False, cells.rows)
    columns, names = _axis(ledger, sides[1], frame, True, cells.columns)
    y = _colour_axis(ledger, ramp)
    places = np.argwhere(cells.valued.T).tolist()
    located = ramp.locate(np.array([cells.colours[row, column] for column, row in places]), page.quality.noise)
    points = []
    for (column, row), at, slack, _ in zip(places, *(one.tolist() for one in located), strict=True):
        (x0, x1), (y0, y1) = cells.columns[column].round(2).tolist(), cells.rows[row].round(2).tolist()
        value, error = rounded(y.axis.value_at(at), y.error(at, y.doubt + slack + 0.5))
        where = {"at": ((x0 + x1) / 2, (y0 + y1) / 2), "box": (x0, y0, x1, y1)}
        facts = {"id": f"series{column + 1}.{row + 1}", "color": as_colour(cells.colours[row, column])}
        points.append(Datum.model_validate({"x": xs[row], "y": value, "error": error} | where | facts))
    points, problems = witnessed(ledger, points, [y.axis.multiplier] * len(points))
    series = []
    for column, name in enumerate(names):
        own = tuple(point for point, place in zip(points, places, strict=True) if place[0] == column)
        ink = columns.ticks[column].ink if columns.scale == "category" else ()
        parts = {"id": f"series{column + 1}", "name": show(name), "ink": ink, "points": own, "mark": "cell"}
        if own:
            style = Style(color=own[0].color or (0, 0, 0))
            series.append(Series.model_validate(parts | {"x_axis": "x", "y_axis": "y", "style": style}))
    title = chart_title(page, ledger.free, frame)
    ledger.take(title)
    columns = columns.model_copy(update={"ticks": ()} if columns.scale == "category" else {})  # which name the series
    stops = ramp.colours[np.linspace(0, len(ramp.colours) - 1, BAR_COLOURS).round().astype(int)]
    bar = ColorBar(box=ramp.box, colors=tuple(map(as_colour, stops)))
    axes = rows, y.axis, columns
    chart = Chart(type="heatmap", title=joined(title), axes=axes, series=tuple(series), frame=frame, color_bar=bar)
    return Draft(chart, tuple(problems))


def _colour_axis(ledger: Ledger, ramp: Ramp) -> CalibratedAxis:
    """Its title may be on any side."""
    calibrated, whole = number_axis(ledger, ramp.axis_fit, ramp.box, "y", "y"), bounds([ramp.box, ramp.axis_fit.gutter])
    near = [text for text in ledger.free if gap_between(text.box, whole) < TITLE_REACH * ramp.axis_fit.size]
    near = [text for text in near if any(map(str.isalpha, text.text))]
    if calibrated.axis.title or not near:
        return calibrated
    title = min(near, key=lambda text: gap_between(text.box, whole))
    titled = {"title": title.text, "ink": calibrated.axis.ink + ledger.take([title])}
    return CalibratedAxis(calibrated.axis.model_copy(update=titled), calibrated.doubt)


def _labels(page: Page, texts: Sequence[Text], frame: Box, horizontal: bool, lanes: Array) -> Row | None:
    """The texts in line along one side of the cells: that side which has more."""
    size, (low, high) = page.type_size, span(frame, horizontal)
    texts = [text for text in texts if low - size < foot_of(text, horizontal) < high + size]
    sides = []
    for edge, way in zip(span(frame, not horizontal), (-1, 1), strict=True):
        gaps = {t: way * (span(t.box, not horizontal)[way < 0] - edge) for t in texts}
        outside = {
            t: gap for t, gap in gaps.items() if -2 < gap < LABEL_REACH * size and page.probability(t, "title") < 0.7
        }
        nearest = min(outside.values(), default=0)
        sides.append([text for text, gap in outside.items() if gap < nearest + (0.9 if horizontal else 1.5) * size])
    members = [text for text in max(sides[::-1], key=len) if horizontal or not text.angle or len(text.text) < 3]
    lone = len(members) == 1 < len(lanes) and len(members[0].text.split()) < len(lanes)
    return (
        Row(horizontal, tuple(sorted(members, key=lambda t: foot_of(t, horizontal)))) if members and not lone else None
    )


def _axis(
    ledger: Ledger, row: Row | None, frame: Box, horizontal: bool, lanes: Array
) -> tuple[Axis, Sequence[float | str]]:
    """With each lane's label, or its place on a scale where not all have one."""
    middles, name = lanes.mean(axis=1).tolist(), "columns" if horizontal else "x"
    categories: list[Category] = [one for one in find_categories(row, middles) if one.at in middles]
    axis_fits: list[AxisFit] = find_axis_fits(ledger.page, row.texts, horizontal, (False, True)) if row else []
    astray = axis_fits and np.median(
        [min(abs(tick.at - at) for at in middles) for tick in axis_fits[0].ticks]
    ) > 0.3 * np.ptp(lanes[0])
    if axis_fits and (astray or not all(one.texts for one in categories)):
        calibrated = number_axis(ledger, axis_fits[0], frame, "x", name)
        values, errors = np.array(
            [(calibrated.axis.value_at(at), calibrated.error(at, calibrated.doubt + 1)) for at in middles]
        ).T
        ticks = [tick.value for tick in calibrated.axis.ticks if tick.value is not None]
        exact = snapped(values, errors, ticks)
        return calibrated.axis, exact or [
            rounded(*pair)[0] for pair in zip(values.tolist(), errors.tolist(), strict=True)
        ]
    axis = category_axis(ledger, categories, frame, horizontal, ledger.page.type_size).axis
    return axis.model_copy(update={"id": name}), [tick.label for tick in axis.ticks]
