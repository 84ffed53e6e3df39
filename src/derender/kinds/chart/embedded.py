"""A chart that its file holds as data. Its values are the file's, and its pixels those of a plain layout of our own."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from typing import Any

from derender.kinds.base import UNUSED_HINTS, Figure, Finding
from derender.kinds.chart.scene import with_scene
from derender.kinds.chart.structure import Axis, Chart, Datum, Disc, Series, Style, Tick, to_iso
from derender.scene.base import Box, Point
from derender.scene.boxes import extent, midpoint
from derender.scene.model import Scene
from derender.sources.embedded.model import StoredAxis, StoredChart, StoredPoint, StoredSeries
from derender.sources.picture import Picture

MARGIN_PX, LEGEND_PX, KEY_PX, ROW_PX = 56, 110, 10, 16
BAR_SHARE = 0.7  # of a category's width, that its bars take
STEPS = 6  # about so many between an axis's ticks
LINE_PX, MARKER_PX = 2, 6


def read_embedded(picture: Picture, hinted: bool) -> Finding[Chart]:
    stored, size = picture.embedded and picture.embedded.figures[0], picture.size
    assert isinstance(stored, StoredChart)
    named = stored.series[0].mark != "pie" and any(one.name for one in stored.series)
    frame = MARGIN_PX, 0.6 * MARGIN_PX, size[0] - MARGIN_PX - LEGEND_PX * named, size[1] - MARGIN_PX
    if stored.series[0].mark == "pie":
        chart = _pie(stored, frame)
    else:
        axes = tuple(_axis(axis, k, stored.series, frame) for k, axis in enumerate(stored.axes))
        series = tuple(_series(stored, k, axes, frame) for k in range(len(stored.series)))
        marks = {one.mark for one in series}
        type: Any = marks.pop() if len(marks) == 1 else "combination"
        chart = Chart(type=type, title=stored.title, axes=axes, series=series, frame=frame)
    # The rings of a donut have no shapes of their own.
    chart, scene = (chart, Scene()) if chart.disc and len(chart.series) > 1 else with_scene(chart, (), (255, 255, 255))
    return Finding(Figure(chart, scene, size), 1.0, (UNUSED_HINTS,) if hinted else ())


def _axis(stored: StoredAxis, index: int, series: Sequence[StoredSeries], frame: Box) -> Axis:
    horizontal = stored.side in ("top", "bottom")
    start, end = (frame[::2] if horizontal else frame[:0:-2])[:: -1 if stored.reverse else 1]
    facts: dict[str, Any] = {name: getattr(stored, name) for name in ("role", "side", "scale", "title", "unit")}
    facts |= {"id": f"a{index + 1}", "origin": "file"}
    if stored.scale == "category":
        pitch = (end - start) / max(len(stored.categories), 1)
        ticks = [
            Tick(at=start + (k + 0.5) * pitch, label=label, origin="file") for k, label in enumerate(stored.categories)
        ]
        return Axis(**facts, ticks=tuple(ticks))
    values = _ticks(stored, _reached(stored, index, series))
    axis = Axis(**facts, calibration=tuple(sorted([(start, values[0]), (end, values[-1])])))
    labels = [to_iso(value) if stored.scale == "date" else f"{value:.12g}{stored.unit}" for value in values]
    ticks = [
        Tick(at=axis.pixel_of(value), label=label, value=value, origin="file")
        for value, label in zip(values, labels, strict=True)
    ]
    return axis.model_copy(update={"ticks": tuple(ticks)})


def _reached(axis: StoredAxis, index: int, series: Sequence[StoredSeries]) -> list[float]:
    """The values that it must hold."""
    values: list[float | None] = []
    for one in series:
        for point in one.points:
            values += [point.x, point.x_low, point.x_high] if one.x_axis == index else []
            values += [point.base + point.y, point.low, point.high] if one.y_axis == index else []
        values += [0] if one.y_axis == index and one.mark in ("bar", "area") else []
    return [value for value in values if value is not None and (value > 0 or axis.scale != "log")] or [1]


def _ticks(axis: StoredAxis, values: Sequence[float]) -> list[float]:
    """Round values about those, rising. There are at least two."""
    low, high = min(values), max(values)
    if axis.scale == "log":
        first, last = math.floor(math.log10(max(low, 1e-99))), math.floor(math.log10(max(high, 1e-99))) + 1
        stride = math.ceil((last - first) / STEPS)
        return [10.0**power for power in range(first, last + stride, stride)]
    span = max(high - low, 1e-9 * max(abs(low), abs(high)), STEPS if axis.scale == "date" else 1e-99)
    span = span if high > low or axis.scale == "date" else abs(high) + 1
    unit = 10.0 ** math.floor(math.log10(span / STEPS))
    step = next(unit * factor for factor in (1, 2, 5, 10, 20) if unit * factor * STEPS >= span)
    first = math.floor(low / step)
    return [float(f"{k * step:.14g}") for k in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _series(chart: StoredChart, index: int, axes: Sequence[Axis], frame: Box) -> Series:
    stored, id = chart.series[index], f"s{index + 1}"
    x, y = axes[stored.x_axis], axes[stored.y_axis]
    # Each series of bars has its own place in a category, and a stack has one.
    slots = list(
        dict.fromkeys(-1 - one.y_axis if one.stacked else k for k, one in enumerate(chart.series) if one.mark == "bar")
    )
    places = len(x.ticks) if x.scale == "category" else 1 + max(len(one.points) for one in chart.series)
    breadth = (
        BAR_SHARE * extent(frame, x.horizontal) / max(places, 1) / max(len(slots), 1) if stored.mark == "bar" else 0
    )
    slot = slots.index(-1 - stored.y_axis if stored.stacked else index) - (len(slots) - 1) / 2 if breadth else 0
    points = (_datum(point, f"{id}.{k}", x, y, slot * breadth, breadth) for k, point in enumerate(stored.points, 1))
    marked = stored.mark == "scatter" or (stored.mark == "line" and stored.marked)
    pen = {"line_width": LINE_PX if stored.mark == "line" else 0, "marker_size": MARKER_PX if marked else 0}
    style = Style.model_validate({"color": stored.colour, "marker": "circle" if marked else None, **pen})
    left, top = frame[2] + MARGIN_PX, frame[1] + index * ROW_PX
    facts: dict[str, Any] = {name: getattr(stored, name) for name in ("name", "mark", "stacked", "error_bars")}
    facts |= {"id": id, "origin": "file", "swatch": (left, top, left + KEY_PX, top + KEY_PX) if stored.name else None}
    return Series(**facts, x_axis=x.id, y_axis=y.id, points=tuple(points), style=style)


def _datum(point: StoredPoint, id: str, x: Axis, y: Axis, aside: float, breadth: float) -> Datum:
    def place(along: float, value: float) -> Point:
        level = y.pixel_of(value if y.holds(value) else min(end for _, end in y.calibration))
        return (round(along, 2), round(level, 2)) if x.horizontal else (round(level, 2), round(along, 2))

    name: float | str = to_iso(point.x, timed=bool(point.x % 1)) if x.scale == "date" else point.x
    name, along = (
        (x.ticks[int(point.x)].label, x.ticks[int(point.x)].at)
        if x.scale == "category"
        else (name, x.pixel_of(point.x))
    )
    along, top = along + aside, point.base + point.y
    (x0, x1), (y0, y1) = map(
        sorted, zip(place(along - breadth / 2, point.base), place(along + breadth / 2, top), strict=True)
    )
    facts: dict[str, Any] = {"low": point.low, "high": point.high, "gap": point.gap, "color": point.colour}
    facts |= {name: end for name in ("x_low", "x_high") if (end := getattr(point, name)) is not None and x.holds(end)}
    facts |= {"at": place(along, top), "box": (x0, y0, x1, y1) if breadth else None}
    return Datum(id=id, x=name, y=point.y, basis="file", origin="file", **facts)


def _pie(stored: StoredChart, frame: Box) -> Chart:
    radius, names, series = min(extent(frame, True), extent(frame, False)) / 2, stored.axes[0].categories, []
    for number, ring in enumerate(stored.series, 1):
        total, start, points = sum(abs(point.y) for point in ring.points) or 1, 270.0, []
        for k, point in enumerate(ring.points, 1):
            sweep = min(360 * abs(point.y) / total, 360)
            at = complex(*midpoint(frame)) + cmath.rect(
                radius * max(0.65, (1 + stored.hole) / 2), math.radians(start + sweep / 2)
            )
            facts: dict[str, Any] = {"id": f"s{number}.{k}", "arc": (start % 360, sweep), "color": point.colour}
            facts |= {"at": (round(at.real, 2), round(at.imag, 2)), "basis": "file", "origin": "file"}
            points.append(Datum(x=names[int(point.x)], y=point.y, **facts))
            start += sweep
        series.append(Series(id=f"s{number}", name=ring.name, mark="pie", points=tuple(points), origin="file"))
    disc = Disc(center=midpoint(frame), radii=(radius, radius), hole=stored.hole)
    return Chart(type="pie", title=stored.title, series=tuple(series), frame=frame, disc=disc)
