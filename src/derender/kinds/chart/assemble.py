"""Marks and axes put together as a chart."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from derender.kinds.chart.at_risk import read_at_risk
from derender.kinds.chart.axes.calibrate import Axes
from derender.kinds.chart.axes.calibrated_axes import CalibratedAxis, number_axis, rounded
from derender.kinds.chart.axes.notes import chart_title
from derender.kinds.chart.axes.ticks import crispness
from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.hints import ChartHints
from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.marks.bubbles import Key
from derender.kinds.chart.marks.model import Mark, Marks, Trace, along, place_at
from derender.kinds.chart.measure import measure
from derender.kinds.chart.names import axes_of, direct_names, hinted_names
from derender.kinds.chart.numbers import parse
from derender.kinds.chart.page import joined
from derender.kinds.chart.positions import position_axis
from derender.kinds.chart.printed import witnessed
from derender.kinds.chart.significance import read_significance
from derender.kinds.chart.sizes import WIDTH_ERROR_PX, magnitude_of
from derender.kinds.chart.structure import Chart, ChartType, Datum, Series, SizeKey
from derender.scene.base import Box, Problem
from derender.scene.boxes import bounds, gap_between, gap_to, middle, span


@dataclass(frozen=True, eq=False)
class Draft:
    chart: Chart
    problems: tuple[Problem, ...]  # that came up on the way


def assemble(ledger: Ledger, axes: Axes, marks: Marks, legend: Sequence[Entry], hints: ChartHints) -> Draft:
    """With no marks, the chart has only its axes."""
    page, frame, upright = ledger.page, axes.frame, marks.upright
    ledger.take(text for entry in legend for text in entry.texts)
    ys = _value_axes(ledger, axes, upright)
    scale = next((one.scale for one in hints.axes if (one.side in ("top", "bottom")) == upright and one.scale), None)
    x, marks = position_axis(ledger, axes, marks, scale)
    legend_title = _legend_title(ledger, legend)
    traces = [_with_zeros(ledger, _unrounded(trace), marks, x, ys[0]) for trace in marks.traces]
    series = _named(ledger, traces, frame, hints)
    data = [trace for trace in traces if trace.role == "data"]
    calibrated_axes, sure = axes_of(page, traces, [one.name for one in series], ys)
    binned = _is_histogram(data, x, upright)
    softness = 0 if page.drawn else 0.012 * page.quality.noise + 0.25 * page.quality.blur
    points = [
        measure(trace, x, y, upright, binned and trace.sort == "bar", softness)
        for trace, y in zip(traces, calibrated_axes, strict=True)
    ]
    points[: len(data)], problems = _with_printed(ledger, data, points[: len(data)], calibrated_axes, upright)
    for k, (one, own, y) in enumerate(zip(series, points, calibrated_axes, strict=True)):
        numbered = tuple(point.model_copy(update={"id": f"{one.id}.{n}"}) for n, point in enumerate(own, 1))
        series[k] = one.model_copy(update={"points": numbered, "x_axis": x.axis.id, "y_axis": y.axis.id})
        if x.axis.scale == "linear" and (censored := [along(at, upright) for at in traces[k].censored]):
            times = tuple(rounded(x.axis.value_at(at), x.error(at, x.doubt + 0.5))[0] for at in sorted(censored))
            series[k] = series[k].model_copy(update={"censored": times})
    problems += _strained(axes, x, upright)
    if not sure:
        message = "There are two value axes, and the picture does not say which series belongs to which."
        problems.append(Problem(code="twin_axes", message=message, box=frame))
    box = tuple(round(edge, 2) for edge in _standing(frame, data, ys[0], upright))
    fields: dict[str, object] = {"type": _type(data, binned), "series": series, "frame": box}
    fields |= {"axes": [_retitled(calibrated, hints) for calibrated in (x, *ys)], "legend_title": legend_title}
    fields["violins"] = marks.violins
    chart = Chart.model_validate(fields)
    at_risk, faults = read_at_risk(ledger, chart)
    annotations = read_significance(ledger, chart)
    title = chart_title(page, ledger.free, frame)
    ledger.take(title)
    chart = chart.model_copy(update={"title": joined(title), "at_risk": at_risk, "annotations": annotations})
    return Draft(chart, (*problems, *faults))


def with_sizes(ledger: Ledger, chart: Chart, keys: Sequence[Key]) -> Chart:
    """With what each bubble's size stands for."""
    kept = tuple(
        SizeKey(
            id=f"size{k}",
            ink=ledger.take([key.text]),
            value=key.value,
            at=(round(key.disc.at.real, 2), round(key.disc.at.imag, 2)),
            size=round(key.disc.width, 2),
        )
        for k, key in enumerate(keys, 1)
    )

    def sized(point: Datum) -> Datum:
        magnitude, error = rounded(*magnitude_of(point.size, kept, 0.02 if keys[0].disc.exact else WIDTH_ERROR_PX))
        return point.model_copy(update={"magnitude": magnitude, "magnitude_error": error})

    series = tuple(one.model_copy(update={"points": tuple(map(sized, one.points))}) for one in chart.series)
    return chart.model_copy(update={"series": series, "size_keys": kept})


def _with_printed(
    ledger: Ledger,
    traces: Sequence[Trace],
    points: Sequence[list[Datum]],
    calibrated_axes: Sequence[CalibratedAxis],
    upright: bool,
) -> tuple[list[list[Datum]], list[Problem]]:
    factors = [y.axis.multiplier * y.axis.drawn for y, some in zip(calibrated_axes, points, strict=False) for _ in some]
    flat, problems = witnessed(
        ledger, [point for some in points for point in some], factors, _totals(traces, points, upright)
    )
    ends = np.cumsum([len(some) for some in points]).tolist()
    return [flat[end - len(some) : end] for some, end in zip(points, ends, strict=True)], problems


def _strained(axes: Axes, x: CalibratedAxis, upright: bool) -> list[Problem]:
    used = [*axes.axis_fits[not upright], *(axes.axis_fits[upright][:1] if x.axis.scale != "category" else [])]
    message = "Many labels of an axis fit its scale only if they were misread. Two of its ticks would settle it."
    return [
        Problem(code="doubtful_axis", message=message, box=axis_fit.gutter) for axis_fit in used if axis_fit.strained
    ]


def _with_zeros(ledger: Ledger, trace: Trace, marks: Marks, x: CalibratedAxis, y: CalibratedAxis) -> Trace:
    """With a bar of no length wherever a lone series has a label and no bar, or any series a printed value.

    Unless a printed value bears it out, it is marked as hidden: a missing value looks the same.
    """
    upright, size = marks.upright, ledger.page.type_size
    if trace.sort != "bar" or trace.stacked or trace.floating or x.axis.scale != "category" or y.axis.scale != "linear":
        return trace
    ticks = np.array([tick.at for tick in x.axis.ticks])
    zero, places = y.axis.pixel_of(0), np.array([along(mark.at, upright) for mark in trace.marks])
    nearest = np.abs(places[:, None] - ticks).argmin(axis=1)
    if abs(along(trace.marks[0].base or 0, not upright) - zero) > 3:
        return trace
    offset, added = float(np.median(places - ticks[nearest])), []
    for tick in (tick for k, tick in enumerate(x.axis.ticks) if k not in nearest):
        at = place_at(tick.at + offset, zero, upright)
        notes = [
            t
            for t in ledger.free
            if gap_to(t.box, at) < 2 * size
            and abs(middle(t.box, upright) - tick.at - offset) < 0.5 * size + 0.2 * trace.marks[0].breadth
        ]
        if any(parse(text.text) for text in notes) or (
            tick.label and len(marks.data) == 1 and not notes and y.axis.drawn
        ):
            added.append(Mark(at, at, breadth=trace.marks[0].breadth, error=1.0, hidden=True))
    return replace(trace, marks=tuple(sorted([*trace.marks, *added], key=lambda mark: along(mark.at, upright))))


def _value_axes(ledger: Ledger, axes: Axes, upright: bool) -> list[CalibratedAxis]:
    axis_fits = sorted(
        axes.axis_fits[not upright], key=lambda axis_fit: middle(axis_fit.gutter, upright) * (1 if upright else -1)
    )
    return [
        number_axis(ledger, axis_fit, axes.frame, "y", name)
        for axis_fit, name in zip(axis_fits, ("y", "y2"), strict=False)
    ]


def _retitled(calibrated: CalibratedAxis, hints: ChartHints) -> object:
    titles = [hint.title for hint in hints.axes if hint.side == calibrated.axis.side and hint.title is not None]
    return calibrated.axis.model_copy(update={"title": titles[-1]}) if titles else calibrated.axis


def _legend_title(ledger: Ledger, legend: Sequence[Entry]) -> str:
    """The line just over a legend that is one column."""
    if len(legend) < 2 or abs(legend[0].box[0] - legend[-1].box[0]) > ledger.page.type_size:
        return ""
    box, size = bounds(entry.extent for entry in legend), ledger.page.type_size
    above = [
        t
        for t in ledger.free
        if t.box[3] <= box[1] + 1 and gap_between(t.box, box) < 1.3 * size and t.width < 2 * (box[2] - box[0])
    ]
    ledger.take(above[-1:])
    return joined(above[-1:])


def _named(ledger: Ledger, traces: Sequence[Trace], frame: Box, hints: ChartHints) -> list[Series]:
    """The series, as yet with no points."""
    direct, given = direct_names(ledger.page, traces, ledger.free, frame), hinted_names(traces, hints.series)
    series = []
    for k, trace in enumerate(traces):
        texts = trace.entry.texts if trace.entry else trace.label or direct.get(k, ())
        series.append(
            Series(
                id=f"series{k + 1}",
                ink=ledger.take(texts),
                origin="user" if k in given else "picture",
                name=given.get(k, joined(texts)),
                mark=trace.sort,
                role=trace.role,
                band=trace.band,
                style=trace.style,
                stacked=trace.stacked,
                smooth=trace.smooth,
                closed=trace.closed,
                error_bars=hints.error_bars,
                swatch=trace.entry.box if trace.entry else None,
            )
        )
    return series


def _is_histogram(traces: Sequence[Trace], x: CalibratedAxis, upright: bool) -> bool:
    """Bars that touch, on an axis of numbers."""
    if x.axis.scale == "category" or {trace.sort for trace in traces} != {"bar"} or len(traces[0].marks) < 3:
        return False
    marks = traces[0].marks
    gaps = np.diff([along(mark.at, upright) for mark in marks]) - np.array([mark.breadth for mark in marks[1:]])
    return bool(np.median(gaps) <= 1.5 + 0.06 * marks[0].breadth)


def _totals(traces: Sequence[Trace], points: Sequence[Sequence[Datum]], upright: bool) -> list[Datum]:
    """The whole of each stack of bars, which may be printed at its end."""
    stacks: dict[int, list[Datum]] = {}
    for trace, some in zip(traces, points, strict=True):
        for point in some if trace.stacked and trace.sort == "bar" else ():
            stacks.setdefault(round(point.at[not upright]), []).append(point)
    return [
        stack[-1].model_copy(
            update={"y": sum(point.y or 0 for point in stack), "box": None, "error": 2 * stack[-1].error}
        )
        for stack in stacks.values()
        if len(stack) > 1
    ]


def _type(traces: Sequence[Trace], binned: bool) -> ChartType:
    sorts = {trace.sort for trace in traces}
    if any(trace.floating for trace in traces):
        return "floating"
    if sorts == {"line", "scatter"}:
        return "scatter" if sum(len(t.marks) for t in traces if t.sort == "scatter") > 2 * len(traces) else "line"
    return "histogram" if binned else "combination" if len(sorts) > 1 else cast(ChartType, traces[0].sort)


def _unrounded(trace: Trace) -> Trace:
    """With markers that were drawn crisp moved back by what that moved them, as ticks are."""
    if not trace.style.marker or trace.marks[0].exact:
        return trace
    shift = complex(*(crispness([along(mark.at, way) for mark in trace.marks]) for way in (True, False)))
    return trace.moved(-shift if trace.sort == "scatter" else -shift.real)


def _standing(frame: Box, traces: Sequence[Trace], y: CalibratedAxis, upright: bool) -> Box:
    """The frame, ending where bars start if zero is not in it."""
    bases = [
        along(mark.base, not upright)
        for one in traces[:1]
        if one.sort != "box" and not one.floating
        for mark in one.marks
        if mark.base is not None
    ]
    low, high = span(frame, not upright)
    if not bases or (y.axis.scale == "linear" and low <= y.axis.pixel_of(0) <= high):
        return frame
    rising = y.axis.calibration[0][1] < y.axis.calibration[-1][1]
    edges = list(frame)
    edges[upright + 2 * (not rising)] = min(bases) if rising else max(bases)
    return edges[0], edges[1], edges[2], edges[3]
