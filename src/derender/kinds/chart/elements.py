"""A chart's marks, series and axes as elements and tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derender.kinds.chart.doubts import Doubts
from derender.kinds.chart.formats.tables import EXTRAS, SPAN, digits, series_names, show, unit_of
from derender.kinds.chart.structure import Axis, Chart, Datum, Series
from derender.kinds.reasoning import Element, Id, Quantity, Table
from derender.scene.base import Box
from derender.scene.boxes import midpoint
from derender.scene.colours import colour_name
from derender.scene.model import Scene
from derender.scene.shapes import Arc
from derender.scene.words import is_chrome

NOUNS = {"bar": "Bar", "pie": "Slice", "box": "Box", "cell": "Cell"}
LEAST_MARKER_PX = 6.0
AXIS_BREADTH_PX = 6.0


def series_id(series: int) -> Id:
    """By position, since a chart that was not read from a picture may have no ids."""
    return Id(f"series-{series + 1}")


def point_id(series: int, point: int) -> Id:
    return Id(f"{series_id(series)}-{point + 1}")


def box_of(chart: Chart, series: Series, point: Datum) -> Box:
    if wedge := _wedge(chart, point):
        return wedge.box
    (x, y), half = point.at, max(series.style.marker_size, LEAST_MARKER_PX) / 2
    return point.box or (x - half, y - half, x + half, y + half)


def series_box(chart: Chart, series: Series) -> Box:
    boxes = [box_of(chart, series, point) for point in series.points] or [chart.frame]
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def _wedge(chart: Chart, point: Datum) -> Arc | None:
    """A slice's outline, unless the pie is stretched or has a hole."""
    from derender.scene.measures import box_of as bounds
    from derender.scene.outline import outline

    disc = chart.disc
    if not (disc and point.arc and point.arc[1] > 0) or disc.hole or abs(disc.radii[0] - disc.radii[1]) > 1:
        return None
    start, sweep = point.arc[0], min(point.arc[1], 360)
    wedge = Arc(type="sector", center=point.tip(disc).center, radius=disc.radii[0], start=start, sweep=sweep)
    return wedge.model_copy(update={"box": bounds(wedge, outline(wedge))})


def chart_elements(chart: Chart, doubts: Doubts) -> Iterator[Element]:
    yield from (_axis(chart, axis) for axis in chart.axes if axis.drawn)
    for k, (name, series) in enumerate(zip(series_names(chart), chart.series, strict=True)):
        yield _series(chart, series, series_id(k), name)
        for j, point in enumerate(series.points if series.role != "fit" else ()):
            label = (show(point.x) or str(j + 1)) + f", {name}" * (len(chart.data.series) > 1 or series.role != "data")
            yield replace(_point(chart, series, point, point_id(k, j), label), doubt=doubts.of(series, point))


def other_texts(chart: Chart, scene: Scene) -> Iterator[Element]:
    """The title, notes and annotations, which no table has a place for."""
    parts = [*chart.axes, *chart.series]
    details = [*(tick for axis in chart.axes for tick in axis.ticks), *(p for one in chart.series for p in one.points)]
    used = {id for part in (*parts, *details) for id in part.ink}
    for number, text in enumerate(scene.texts, 1):
        if text.id not in used and not is_chrome(text.text):
            words = f'"{text.text}", at ({text.center[0]:.0f}, {text.center[1]:.0f})'
            titling = text.text in chart.title
            yield Element(text.id, "Text", str(number), text.box, text.center, words, ink=(text.id,), essential=titling)


def _axis(chart: Chart, axis: Axis) -> Element:
    x0, y0, x1, y1 = chart.frame_of(axis)
    edge = {"left": x0, "right": x1, "top": y0, "bottom": y1}[axis.side]
    low, high = edge - AXIS_BREADTH_PX / 2, edge + AXIS_BREADTH_PX / 2
    box = (x0, low, x1, high) if axis.horizontal else (low, y0, high, y1)
    values = tuple(tick.value for tick in axis.ticks if tick.value is not None and axis.scale != "date")
    quantities = {"count": Quantity((len(axis.ticks),))} | (_extremes(values, 0) if values else {})
    quantities |= {"ticks": Quantity(values)} if values else {}
    labels = [tick.label for tick in sorted(axis.ticks, key=lambda tick: tick.value or 0) if tick.label]
    words = f"{axis.scale}, at the {axis.side}" + (f", from {labels[0]} to {labels[-1]}" if labels else "")
    label = axis.role + f" {axis.side}" * (sum(other.role == axis.role for other in chart.axes) > 1)
    words += f', titled "{axis.title}"' * bool(axis.title)
    return Element(f"axis-{axis.id}", "Axis", label, box, midpoint(box), words, quantities, axis.ink, essential=True)


def _extremes(values: Sequence[float], error: float) -> dict[str, Quantity]:
    return {"min": Quantity((min(values),), error), "max": Quantity((max(values),), error)}


def _series(chart: Chart, series: Series, id: str, name: str) -> Element:
    values, errors = [p.y for p in series.points if p.y is not None], [p.error for p in series.points]
    quantities = {"count": Quantity((len(series.points),))}
    words = f"{colour_name(series.style.color)} " * (series.mark != "pie") + f"{series.mark}, {len(errors)} points"
    if values:
        quantities |= _extremes(values, max(errors)) | {"sum": Quantity((sum(values),), sum(errors))}
        quantities["mean"] = Quantity((sum(values) / len(values),), sum(errors) / len(errors))
        words += f", min {digits(min(values))}, max {digits(max(values))}"
    box, unit = series_box(chart, series), unit_of(chart, series)
    return Element(id, "Series", name, box, midpoint(box), words, quantities, series.ink, unit=unit, essential=True)


def _point(chart: Chart, series: Series, point: Datum, id: str, label: str) -> Element:
    numbers = {"value": point.y} | {name: getattr(point, name) for name in EXTRAS}
    quantities = {name: Quantity((value,), point.error) for name, value in numbers.items() if value is not None}
    words = [f"{name} {digits(quantity.values[0])}".removeprefix("value ") for name, quantity in quantities.items()]
    words += [colour_name(point.color)] * bool(point.color) + ["no value"] * (point.y is None)
    words += [f"from {show(point.start)} to {show(point.end)}"] * (point.start is not None)
    if not isinstance(point.x, str):
        quantities["x"] = Quantity((point.x,), point.x_error)
    if point.outliers:
        quantities["outliers"] = Quantity(point.outliers, point.error)
    noun, box, unit = NOUNS.get(series.mark, "Point"), box_of(chart, series, point), unit_of(chart, series)
    return Element(id, noun, label, box, point.at, ", ".join(words), quantities, point.ink, _wedge(chart, point), unit)


def chart_tables(chart: Chart) -> list[Table]:
    extras = SPAN if chart.type in ("gantt", "floating") else EXTRAS
    named = list(enumerate(zip(series_names(chart), chart.series, strict=True)))
    series = [
        (series_id(k), name, s.mark, colour_name(s.style.color), unit_of(chart, s), s.role) for k, (name, s) in named
    ]
    points = [
        (point_id(k, j), name, j + 1, p.x, p.y, p.error, p.basis, *(getattr(p, extra) for extra in extras))
        for k, (name, one) in named
        if one.role == "data"
        for j, p in enumerate(one.points)
    ]
    axes = [(Id(f"axis-{a.id}"), a.role, a.side, a.scale, a.title, a.unit) for a in chart.axes if a.drawn]
    return [
        Table("points", ("token", "series", "number", "x", "y", "precision", "basis", *extras), points),
        Table("series", ("token", "name", "mark", "color", "unit", "role"), series),
        Table("axes", ("token", "role", "side", "scale", "title", "unit"), axes),
    ]
