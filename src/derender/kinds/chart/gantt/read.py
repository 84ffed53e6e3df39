"""Spans and their labels as a chart. A task's `y` is its length, from its `start` to its `end`."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.assemble import Draft
from derender.kinds.chart.axes.axis_fits import AxisFit, aligned, dated_axis_fit
from derender.kinds.chart.axes.calibrated_axes import CalibratedAxis, number_axis, rounded
from derender.kinds.chart.axes.notes import chart_title
from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.gantt.labels import Lines, task_labels
from derender.kinds.chart.gantt.spans import Span, find_spans
from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.measure import snapped
from derender.kinds.chart.numbers import could_be_date
from derender.kinds.chart.page import Page, joined
from derender.kinds.chart.structure import Axis, Chart, Datum, Series, Style, Tick, to_iso
from derender.scene.boxes import bounds
from derender.scene.colours import as_colour
from derender.scene.model import Text

ANY_YEAR = 2001
END_PX = 0.6  # how far out the end of a bar may be
SAME_LEVELS = 30.0  # RGB distance between a bar and its sample, or its series' colour


def date_axis_fits(page: Page, texts: Sequence[Text]) -> Iterator[AxisFit]:
    """One whose labels give no year is `strained`: it says where the axis is, and no more."""
    dates = [text for text in texts if could_be_date(text.text)]
    for row in sorted(aligned(dates, True), key=len, reverse=True)[:2]:
        first, *rest = sorted(row, key=lambda text: text.center[0])
        if axis_fit := dated_axis_fit(page, [first, *rest], True):
            yield axis_fit
            continue
        dated = first.model_copy(update={"text": f"{first.text} {ANY_YEAR}"})
        if could_be_date(dated.text) and (axis_fit := dated_axis_fit(page, [dated, *rest], True)):
            yield replace(axis_fit, strained=True)


def spans_along(page: Page, axis_fit: AxisFit, legend: Sequence[Entry]) -> list[Span]:
    """On whichever side of its labels there are more."""
    left, right = axis_fit.reach[0] - 1.5 * axis_fit.step, axis_fit.reach[1] + 1.5 * axis_fit.step
    left, right = (0, page.window.x1) if axis_fit.origin == "user" else (left, right)
    sides = (left, 0, right, axis_fit.gutter[1]), (left, axis_fit.gutter[3], right, page.window.y1)
    return max((find_spans(page, side, [entry.box for entry in legend]) for side in sides), key=len)


def read_gantt(ledger: Ledger, axis_fit: AxisFit, spans: Sequence[Span], legend: Sequence[Entry]) -> Draft:
    page, (x0, y0, x1, y1) = ledger.page, bounds(one.box for one in spans)
    margin = 0.2 * (spans[0].box[3] - spans[0].box[1])
    frame = min(x0, axis_fit.reach[0]), y0 - margin, max(x1, axis_fit.reach[1]), y1 + margin
    ledger.take(text for entry in legend for text in entry.texts)
    calibrated = number_axis(ledger, axis_fit, frame, "y", "y")
    labels = task_labels(page, spans, ledger.free, frame[0])
    points, ticks = _points(ledger, calibrated, spans, [name for name, _ in labels])
    series = _series(ledger, spans, points, [section for _, section in labels], legend)
    title = chart_title(page, ledger.free, frame)
    ledger.take(title)
    axes = Axis(id="x", role="x", side="left", scale="category", ticks=ticks), calibrated.axis
    box = round(frame[0], 2), round(frame[1], 2), round(frame[2], 2), round(frame[3], 2)
    return Draft(Chart(type="gantt", title=joined(title), axes=axes, series=series, frame=box), ())


def _points(
    ledger: Ledger, calibrated: CalibratedAxis, spans: Sequence[Span], names: Sequence[Lines]
) -> tuple[list[Datum], tuple[Tick, ...]]:
    quality = ledger.page.quality
    error = calibrated.error(spans[0].ends[0], calibrated.doubt + END_PX + 0.012 * quality.noise + 0.25 * quality.blur)
    values = np.array([[calibrated.axis.value_at(end) for end in one.ends] for one in spans])
    dated, points = calibrated.axis.scale == "date", []
    bars = values[[not one.milestone for one in spans]]
    daily = dated and bool((np.abs(bars - np.rint(bars)) <= 1.5 * error).all())
    marked = [tick.value for tick in calibrated.axis.ticks if tick.value is not None]
    exact = None if dated else snapped(values.ravel(), np.full(values.size, error), marked)
    values = (
        values
        if exact is None
        else np.where(np.abs(values.ravel() - exact) < error, exact, values.ravel()).reshape(-1, 2)
    )
    ticks: dict[tuple[int, Lines], Tick] = {}
    for one, (start, end), name in zip(spans, values.tolist(), names, strict=True):
        # Programs set a milestone in the middle of its day, if it has one.
        ends = [
            (math.floor(at + min(error, 0.5)) if one.milestone else round(at)) if daily else rounded(at, error)[0]
            for at in (start, end)
        ]
        slip = 0 if one.milestone else max(abs(ends[0] - start), abs(ends[1] - end))
        length, doubt = rounded(ends[1] - ends[0], 2 * max(error, slip))
        shown = [to_iso(at, timed=not daily) if dated else at for at in ends]
        tick = Tick(id=f"x.{len(ticks) + 1}", ink=ledger.take(name), at=round(one.level, 2), label=joined(name))
        ticks.setdefault((round(one.level / 4), name), tick)
        place = {"at": (round(one.ends[1], 2), round(one.level, 2)), "box": tuple(round(edge, 2) for edge in one.box)}
        fields = {"x": tick.label, "y": length, "error": doubt, "start": shown[0], "end": shown[1]}
        points.append(Datum.model_validate(fields | place))
    return points, tuple(ticks.values())


def _series(
    ledger: Ledger, spans: Sequence[Span], points: Sequence[Datum], sections: Sequence[Lines], legend: Sequence[Entry]
) -> tuple[Series, ...]:
    """One for each section, or else for each entry of the legend."""
    groups: dict[tuple[Lines, Entry | None], list[tuple[Span, Datum]]] = {}
    for one, point, section in zip(spans, points, sections, strict=True):
        entry = min(legend, key=lambda entry: math.dist(entry.look.fill, one.colour), default=None)
        entry = entry if entry and not any(sections) and math.dist(entry.look.fill, one.colour) < SAME_LEVELS else None
        groups.setdefault((entry.texts if entry else section, entry), []).append((one, point))
    series = []
    for k, ((lines, entry), members) in enumerate(groups.items(), 1):
        colour = members[0][0].colour
        own = [
            point.model_copy(
                update={"id": f"series{k}.{n}"}
                | ({"color": as_colour(one.colour)} if math.dist(one.colour, colour) > SAME_LEVELS else {})
            )
            for n, (one, point) in enumerate(members, 1)
        ]
        named = {"id": f"series{k}", "ink": ledger.take(lines), "name": joined(lines), "swatch": entry and entry.box}
        drawn = {"mark": "bar", "x_axis": "x", "y_axis": "y", "points": own, "style": Style(color=as_colour(colour))}
        series.append(Series.model_validate(named | drawn))
    return tuple(series)
