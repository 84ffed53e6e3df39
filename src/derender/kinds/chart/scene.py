"""A chart's marks, axes and legend as a scene, with each part of the structure tied to its shapes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from derender.kinds.chart.marks.model import Mark, Trace, place_at
from derender.kinds.chart.painting import stretches
from derender.kinds.chart.pie.slices import Pie
from derender.kinds.chart.placing import placed
from derender.kinds.chart.structure import Axis, Chart, Datum, Series, Style
from derender.scene.base import Box, Colour
from derender.scene.colours import as_colour
from derender.scene.measures import box_of
from derender.scene.model import Scene, Text
from derender.scene.names import name_of
from derender.scene.outline import as_point, as_points, outline
from derender.scene.shapes import Arc, Circle, Line, Polygon, Shape
from derender.vision.plotted.markers import OUTLINES

AXIS_GREY = (128, 128, 128)
TICK_PX = 4


class _Shapes:
    def __init__(self) -> None:
        self.all: list[Shape] = []

    def add(self, shapes: Iterator[Shape]) -> tuple[str, ...]:
        first = len(self.all)
        for shape in shapes:
            derived = {"id": f"s{len(self.all) + 1}", "name": name_of(shape), "box": box_of(shape, outline(shape))}
            self.all.append(shape.model_copy(update=derived))
        return tuple(shape.id for shape in self.all[first:])


def with_scene(chart: Chart, texts: Sequence[Text], background: Colour) -> tuple[Chart, Scene]:
    """The scene is drawn from the values. It has no relations: the structure says how its parts belong together."""
    shapes = _Shapes()
    axes = [
        axis.model_copy(update={"ink": axis.ink + shapes.add(_axis(axis, chart.frame_of(axis)))}) for axis in chart.axes
    ]
    traces = [None] * len(chart.series) if chart.disc or chart.color_bar else placed(chart).traces
    series = [_tied(one, trace, chart, shapes) for one, trace in zip(chart.series, traces, strict=True)]
    scene = Scene(background=background, shapes=tuple(shapes.all), texts=tuple(texts))
    return chart.model_copy(update={"axes": tuple(axes), "series": tuple(series)}), scene


def _tied(series: Series, trace: Trace | None, chart: Chart, shapes: _Shapes) -> Series:
    whole = shapes.add(_whole(series, trace))
    if trace is None:
        inks = [shapes.add(_slice(point, chart) if chart.disc else _cell(point)) for point in series.points]
    else:
        upright = chart.axes[0].horizontal
        inks = [
            shapes.add(_parts(trace, mark, point, upright)) or whole[:1]
            for mark, point in zip(trace.marks, series.points, strict=True)
        ]
    points = [point.model_copy(update={"ink": ink + point.ink}) for point, ink in zip(series.points, inks, strict=True)]
    return series.model_copy(update={"ink": whole + series.ink, "points": tuple(points)})


def _segment(a: complex, b: complex, colour: Colour, width: float = 1) -> Line:
    return Line(type="segment", vertices=as_points([a, b]), stroke=colour, line_width=width)


def _rectangle(box: Box, fill: Colour, stroke: Colour | None = None) -> Polygon:
    x0, y0, x1, y1 = (round(edge, 2) for edge in box)
    corners = (x0, y0), (max(x1, x0 + 0.01), y0), (max(x1, x0 + 0.01), max(y1, y0 + 0.01)), (x0, max(y1, y0 + 0.01))
    return Polygon(type="rectangle", vertices=corners, fill=fill, stroke=stroke, line_width=1 if stroke else 0)


def _axis(axis: Axis, frame: Box) -> Iterator[Shape]:
    if axis.drawn:
        edge, outward = {"left": (0, -1), "top": (1, -1), "right": (2, 1), "bottom": (3, 1)}[axis.side]
        low, high = frame[not axis.horizontal :: 2]
        yield _segment(
            place_at(low, frame[edge], axis.horizontal), place_at(high, frame[edge], axis.horizontal), AXIS_GREY
        )
        for tick in axis.ticks:
            start = place_at(tick.at, frame[edge], axis.horizontal)
            yield _segment(start, start + place_at(0, outward * TICK_PX, axis.horizontal), AXIS_GREY)


def _whole(series: Series, trace: Trace | None) -> Iterator[Shape]:
    style = series.style
    if trace and trace.sort == "area" and len(trace.marks) > 1:
        corners = [mark.at for mark in trace.marks] + [mark.base or 0 for mark in trace.marks[::-1]]
        yield Polygon(type="polygon", vertices=as_points(_distinct(corners)), fill=style.color)
    if trace and trace.band and len(edges := [mark.whiskers for mark in trace.marks if len(mark.whiskers) == 2]) > 1:
        corners = [low for low, _ in edges] + [high for _, high in edges[::-1]]
        yield Polygon(
            type="polygon", vertices=as_points(_distinct(corners)), fill=as_colour(0.25 * np.array(style.color) + 191)
        )
    for part in stretches(trace) if trace and trace.sort == "line" else ():
        corners = _distinct([mark.at for mark in part + part[: series.closed]])
        if len(corners) > 1:
            dash = (style.dash[0], style.dash[1]) if len(style.dash) > 1 else None
            yield Line(
                type="path" if len(corners) > 2 else "segment",
                vertices=as_points(corners),
                stroke=style.color,
                line_width=style.line_width,
                dash=dash,
                join="round",
            )
    if series.swatch:
        yield _rectangle(series.swatch, style.color)


def _distinct(places: Sequence[complex]) -> list[complex]:
    return [at for k, at in enumerate(places) if k == 0 or abs(at - places[k - 1]) > 0.02]


def _parts(trace: Trace, mark: Mark, point: Datum, upright: bool) -> Iterator[Shape]:
    style, colour = trace.style, point.color or trace.style.color
    outlined = trace.sort == "box" or style.hatched or min(colour) > 235
    if point.start is not None and not point.y:
        yield _marker(mark.at, mark.breadth, Style(marker="diamond"), colour)
    elif trace.sort in ("bar", "box"):
        yield _rectangle(mark.box(upright), colour, (0, 0, 0) if outlined else None)
    if trace.sort == "box":
        half = place_at(mark.breadth / 2, 0, upright)
        yield _segment(mark.at - half, mark.at + half, (0, 0, 0))
    if trace.sort == "scatter" and not style.marker:
        half = place_at(mark.breadth / 2, 0, upright)
        yield _segment(mark.at - half, mark.at + half, colour, style.line_width)
    for end in () if trace.band else mark.whiskers:
        start = (
            min((at for at in (mark.base, mark.top) if at is not None), key=lambda at: abs(at - end))
            if trace.sort == "box"
            else mark.at
        )
        if abs(end - start) > 0.02:
            yield _segment(start, end, colour if style.marker else (0, 0, 0))
    yield from (Circle(center=as_point(at), radius=3, stroke=(0, 0, 0), line_width=1) for at in mark.outliers)
    if style.marker:
        yield _marker(mark.at, point.size or style.marker_size, style, colour)


def _marker(at: complex, size: float, style: Style, colour: Colour) -> Shape:
    fill, stroke, width = (None, colour, 1.5) if style.hollow else (colour, None, 0)
    size = max(size - width, 1)
    if style.marker == "circle":
        return Circle(center=as_point(at), radius=round(size / 2, 2), fill=fill, stroke=stroke, line_width=width)
    corners = as_points(at + size * corner for corner in OUTLINES[style.marker or "square"])
    kind = "triangle" if len(corners) == 3 else "rectangle" if len(corners) == 4 else "polygon"
    return Polygon.model_validate(
        {"type": kind, "vertices": corners, "fill": fill, "stroke": stroke, "line_width": width}
    )


def _cell(point: Datum) -> Iterator[Shape]:
    if point.box and point.color:
        yield _rectangle(point.box, point.color)


def _slice(point: Datum, chart: Chart) -> Iterator[Shape]:
    assert chart.disc and point.arc
    tip = point.tip(chart.disc).center
    pie, (start, sweep) = Pie(complex(*tip), chart.disc.radii, chart.disc.hole), point.arc
    if not pie.hole and math.isclose(*pie.radii, rel_tol=0.01):
        yield Arc(
            type="sector",
            center=tip,
            radius=pie.radii[0],
            start=start,
            sweep=max(sweep, 0.01),
            fill=point.color,
        )
        return
    angles = np.linspace(start, start + sweep, 2 + int(sweep / 5))
    corners = [*pie.place(angles, 1.0).tolist(), *pie.place(angles[::-1], pie.hole).tolist()]
    yield Polygon(type="polygon", vertices=as_points(_distinct(corners)), fill=point.color)
