"""The semantic SVG of Socratic Chart (Ji et al., 2025): each mark and text says what it is, and what it stands for."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterable, Iterator

from derender.draw.font import FAMILY
from derender.draw.pathdata import number
from derender.draw.svg import Attributes, document, element, hex_colour
from derender.kinds.base import Figure
from derender.kinds.chart.doubts import Doubts, doubts_of
from derender.kinds.chart.formats.lettering import Lettering
from derender.kinds.chart.formats.tables import EXTRAS, SPAN, show
from derender.kinds.chart.placing import censored_places
from derender.kinds.chart.structure import Axis, Chart, Datum, Disc, Series, Style
from derender.scene.base import Box, Point
from derender.scene.boxes import midpoint

TICK_PX, CAP_PX, KEY_PX = 4, 4, 10
NAME_SLACK = 20  # degrees: the name of a thin slice is pushed aside by its neighbours' names
DEFAULT_LINE_PX, DEFAULT_MARKER_PX = 1.5, 6
OVERLAID_OPACITY = 0.8  # of areas that may hide each other
# Each marker's corners about its centre, in half widths.
_PLUS = tuple(z * 1j**turn for turn in range(4) for z in (1 - 0.25j, 1 + 0.25j, 0.25 + 0.25j))
_TRIANGLE = (-1j, 1 + 1j, -1 + 1j)
MARKERS = {
    "square": (1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j),
    "diamond": (1, 1j, -1, -1j),
    "triangle": _TRIANGLE,
    "triangle_right": tuple(z * 1j for z in _TRIANGLE),
    "triangle_down": tuple(-z for z in _TRIANGLE),
    "triangle_left": tuple(z * -1j for z in _TRIANGLE),
    "plus": _PLUS,
    "cross": tuple(z * (0.85 + 0.85j) for z in _PLUS),
    "star": tuple(cmath.rect(0.4 if k % 2 else 1, math.pi * (k / 5 - 0.5)) for k in range(10)),
}


def write_svg(figure: Figure[Chart]) -> str:
    chart, (width, height) = figure.structure, figure.size
    ink = "#333" if sum(figure.scene.background) > 3 * 128 else "#ddd"
    words = Lettering(figure, ink)
    keys = _pie_keys(chart, words)
    series = [_Marks(chart, k, ink, doubts_of(figure)).write(words) for k in range(len(chart.series))]
    parts = [
        element("rect", {"width": width, "height": height, "fill": hex_colour(figure.scene.background)}),
        *(_hatch(k, one.style, hex_colour(figure.scene.background)) for k, one in enumerate(chart.series)),
        *(_axis(axis, chart.frame_of(axis), words, ink) for axis in chart.axes),
        _colour_bar(chart),
        _size_keys(chart, ink),
        *(series[k] for k in _back_to_front(chart)),
        _legend(chart, words, ink, keys),
        words.title(),
        *words.notes(),
    ]
    root: Attributes = {"font-family": f"{FAMILY},Verdana,sans-serif", "data-role": "chart", "data-type": chart.type}
    return document(figure.size, root, parts)


def _group(attributes: Attributes, parts: Iterable[str]) -> str:
    content = "\n".join(filter(None, parts))
    return element("g", attributes, f"\n{content}\n") if content else ""


def _back_to_front(chart: Chart) -> list[int]:
    """Areas, the largest first, then bars, then the rest, so that none hides a smaller mark."""

    def depth(index: int) -> tuple[int, float]:
        one = chart.series[index]
        size = sum(abs(point.y or 0) for point in one.points) / max(len(one.points), 1)
        return {"area": 0, "bar": 1}.get(one.mark, 2), -size if one.mark == "area" and not one.stacked else 0

    return sorted(range(len(chart.series)), key=depth)


def _xy(point: Point) -> str:
    return f"{number(point[0])},{number(point[1])}"


def _rect(box: Box, attributes: Attributes) -> str:
    x0, y0, x1, y1 = box
    return element(
        "rect", attributes | {"x": min(x0, x1), "y": min(y0, y1), "width": abs(x1 - x0), "height": abs(y1 - y0)}
    )


def _hatch(index: int, style: Style, background: str) -> str:
    if not style.hatched:
        return ""
    lines = hex_colour(style.edge or style.color)
    fill = element(
        "rect",
        {"width": 6, "height": 6, "fill": background if lines == hex_colour(style.color) else hex_colour(style.color)},
    )
    tile: Attributes = {"id": f"hatch-{index}", "width": 6, "height": 6, "patternUnits": "userSpaceOnUse"}
    turn = f"rotate({(45, -45, 90, 0)[index % 4]})"
    return element(
        "pattern", tile | {"patternTransform": turn}, fill + element("path", {"d": "M3,0V6", "stroke": lines})
    )


def _axis(axis: Axis, frame: Box, words: Lettering, ink: str) -> str:
    if not axis.drawn:
        return _rect(axis.scale_bar, {"data-role": "scale-bar", "fill": ink}) if axis.scale_bar else ""
    edge = frame[("left", "top", "right", "bottom").index(axis.side)]
    out = 1 if axis.side in ("right", "bottom") else -1

    def place(along: float, away: float) -> Point:
        return (along, edge + out * away) if axis.horizontal else (edge + out * away, along)

    start, end = frame[0 if axis.horizontal else 1 :: 2]
    strokes = [(place(start, 0), place(end, 0)), *((place(t.at, 0), place(t.at, TICK_PX)) for t in axis.ticks)]
    line = element(
        "path", {"data-role": "axis-line", "d": "".join(f"M{_xy(a)} {_xy(b)}" for a, b in strokes), "stroke": ink}
    )
    labels = [words.tick(axis, tick, place(tick.at, 2 * TICK_PX)) for tick in axis.ticks]
    facts: Attributes = {"id": axis.id or None, "data-role": f"{axis.role}-axis", "data-scale": axis.scale}
    facts |= {
        "data-unit": axis.unit or None,
        "data-multiplier": show(axis.multiplier) if axis.multiplier != 1 else None,
    }
    return _group(facts, [line, *labels, words.axis_title(axis, place((start + end) / 2, 40))])


def _colour_bar(chart: Chart) -> str:
    if not (bar := chart.color_bar):
        return ""
    last, way = max(1, len(bar.colors) - 1), int(chart.axes[1].horizontal)
    stops = (
        element("stop", {"offset": f"{k / last:.3f}", "stop-color": hex_colour(one)})
        for k, one in enumerate(bar.colors)
    )
    gradient = element("linearGradient", {"id": "color-bar", "x2": way, "y2": 1 - way}, "".join(stops))
    return gradient + _rect(bar.box, {"data-role": "color-bar", "fill": "url(#color-bar)"})


def _size_keys(chart: Chart, ink: str) -> str:
    keys = (
        element("circle", {"data-value": show(key.value), "cx": key.at[0], "cy": key.at[1], "r": key.size / 2})
        for key in chart.size_keys
    )
    return _group({"data-role": "size-legend", "fill": "none", "stroke": ink}, keys)


def _legend(chart: Chart, words: Lettering, ink: str, keys: list[str]) -> str:
    parts = [words.legend_title(), *keys]
    for index, one in enumerate(chart.series):
        parts += [_Marks(chart, index, ink).swatch(one.swatch)] if one.swatch else []
        parts.append(words.series_name(one))
    return _group({"data-role": "legend"}, parts)


def _pie_keys(chart: Chart, words: Lettering) -> list[str]:
    """A swatch before each slice's name, if the names stand in a legend and not at their slices."""
    keys, at_slices = [], True
    for point in (point for one in chart.series for point in one.points):
        if chart.disc and point.arc and point.color and (name := words.first_line(point)):
            angle = math.degrees(cmath.phase(complex(*name.center) - complex(*chart.disc.center)))
            at_slices &= (angle - point.arc[0] + NAME_SLACK) % 360 <= point.arc[1] + 2 * NAME_SLACK
            x, y = name.box[0] - KEY_PX / 2, name.center[1]
            facts: Attributes = {"data-role": "swatch", "data-name": show(point.x), "fill": hex_colour(point.color)}
            keys.append(_rect((x - KEY_PX, y - KEY_PX / 2, x, y + KEY_PX / 2), facts))
    return [] if at_slices else keys


def _facts(role: str, point: Datum, doubt: str) -> Attributes:
    fields = {"x": point.x, "value": point.y, "precision": point.error or None, "doubt": doubt or None} | {
        key: getattr(point, key) for key in (*EXTRAS, *SPAN)
    }
    data = {f"data-{key.replace('_', '-')}": show(value) for key, value in fields.items() if value is not None}
    return {"id": point.id or None, "data-role": role, **data}


class _Marks:
    """One series."""

    def __init__(self, chart: Chart, index: int, ink: str, doubts: Doubts | None = None) -> None:
        self.chart, self.index, self.ink, self.doubts = chart, index, ink, doubts or Doubts(chart, ())
        self.series: Series = chart.series[index]
        self.style, self.x, self.y = self.series.style, chart.axis(self.series.x_axis), chart.axis(self.series.y_axis)

    def write(self, words: Lettering) -> str:
        one = self.series
        parts = [self.area()] if one.mark == "area" else [self.line()] if one.mark == "line" else []
        parts = [self.band(), *parts] if one.band else parts
        parts += [self.censor_marks()] if one.censored else []
        for point in one.points:
            parts += [*self.mark(point), "" if one.band else self.whiskers(point)]
        parts += [words.labels(point, one.mark == "pie") for point in one.points]
        facts: Attributes = {"id": one.id or None, "data-role": "series", "data-name": one.name, "data-mark": one.mark}
        return _group(facts | {"data-series-role": None if one.role == "data" else one.role}, parts)

    def censor_marks(self) -> str:
        strokes = (
            f"M{_xy((at.real, at.imag - CAP_PX))}v{2 * CAP_PX}" for at in censored_places(self.chart, self.series)
        )
        facts: Attributes = {"data-role": "censored", "data-times": " ".join(map(show, self.series.censored))}
        return element("path", facts | {"d": "".join(strokes), "stroke": hex_colour(self.style.color)})

    def band(self) -> str:
        held = [point for point in self.series.points if point.low is not None and point.high is not None]
        edges = [*(_moved(p.at, self.y, p.low) for p in held), *(_moved(p.at, self.y, p.high) for p in held[::-1])]
        paint: Attributes = {"fill": hex_colour(self.style.color), "fill-opacity": 0.2}
        return element("polygon", {"data-role": "band", "points": " ".join(map(_xy, edges))} | paint)

    def paint(self, point: Datum | None = None) -> Attributes:
        colour, edge = hex_colour((point and point.color) or self.style.color), self.style.edge
        fill = f"url(#hatch-{self.index})" if self.style.hatched else "none" if self.style.hollow else colour
        stroke = hex_colour(edge) if edge else colour if self.style.hollow or self.style.hatched else None
        return {"fill": fill, "stroke": stroke}

    def pen(self) -> Attributes:
        dash = " ".join(map(number, self.style.dash)) or None
        pen: Attributes = {
            "stroke": hex_colour(self.style.color),
            "stroke-width": self.style.line_width or DEFAULT_LINE_PX,
        }
        return pen | {"fill": "none", "stroke-dasharray": dash, "stroke-linejoin": "round"}

    def mark(self, point: Datum) -> Iterator[str]:
        doubt = self.doubts.of(self.series, point)
        if point.arc and self.chart.disc:
            yield element(
                "path",
                _facts("slice", point, doubt)
                | {"d": _sector(point.tip(self.chart.disc), *point.arc)}
                | self.paint(point),
            )
        elif point.box and self.series.mark == "box":
            yield _rect(point.box, _facts("box", point, doubt) | self.paint(point) | {"stroke": self.ink})
            (x0, y0, x1, y1), (x, y) = point.box, point.at
            ends = ((x, y0), (x, y1)) if self.y and self.y.horizontal else ((x0, y), (x1, y))
            yield element("path", {"data-role": "median", "d": f"M{_xy(ends[0])} {_xy(ends[1])}", "stroke": self.ink})
            for value in point.outliers:
                facts: Attributes = {
                    "data-role": "outlier",
                    "data-value": show(value),
                    "fill": "none",
                    "stroke": self.ink,
                }
                yield self.marker(_moved(point.at, self.y, value), facts)
        elif point.box and point.start is not None and not point.y:
            corners = (complex(*point.at) + (point.box[3] - point.box[1]) / 2 * z for z in MARKERS["diamond"])
            outline: Attributes = {"points": " ".join(_xy((z.real, z.imag)) for z in corners)}
            yield element("polygon", _facts("milestone", point, doubt) | outline | self.paint(point))
        elif point.box and self.series.mark in ("bar", "cell"):
            yield _rect(point.box, _facts(self.series.mark, point, doubt) | self.paint(point))
        elif self.series.mark == "scatter" and not self.style.marker and self.style.line_width:  # the line of a mean
            half = complex(0, point.size / 2) if self.y and self.y.horizontal else complex(point.size / 2)
            line = " ".join(_xy((z.real, z.imag)) for z in (complex(*point.at) - half, complex(*point.at) + half))
            yield element("path", _facts("point", point, doubt) | {"d": f"M{line}"} | self.pen())
        elif self.style.marker or self.series.mark == "scatter":
            yield self.marker(point.at, _facts("point", point, doubt) | self.paint(point), point.size)
        elif not self.series.smooth:
            yield element("circle", _facts("vertex", point, doubt) | {"cx": point.at[0], "cy": point.at[1], "r": 0})

    def marker(self, at: Point, attributes: Attributes, size: float = 0) -> str:
        radius = (size or self.style.marker_size or DEFAULT_MARKER_PX) / 2
        if self.style.marker not in MARKERS:
            return element("circle", attributes | {"cx": at[0], "cy": at[1], "r": radius})
        corners = (complex(*at) + radius * z for z in MARKERS[self.style.marker])
        return element("polygon", attributes | {"points": " ".join(_xy((z.real, z.imag)) for z in corners)})

    def whiskers(self, point: Datum) -> str:
        arms = [(self.y, point.q1, point.low), (self.y, point.q3, point.high)]
        arms += [(self.x, None, end) for end in (point.x_low, point.x_high) if self.series.mark != "bar"]
        strokes = []
        for axis, start, end in arms:
            if axis and end is not None:
                (x, y), (dx, dy) = _moved(point.at, axis, end), (0, CAP_PX) if axis.horizontal else (CAP_PX, 0)
                strokes.append(f"M{_xy(_moved(point.at, axis, start))} {_xy((x, y))}")
                strokes.append(f"M{_xy((x - dx, y - dy))} {_xy((x + dx, y + dy))}")
        role, colour = "whisker" if self.series.mark == "box" else "error-bar", hex_colour(self.style.color)
        facts: Attributes = {"data-role": role, "data-meaning": self.series.error_bars, "d": "".join(strokes)}
        return element("path", facts | {"stroke": self.ink if point.box else colour}) if strokes else ""

    def samples(self) -> Attributes:
        """A curve has no element for each point, so its path carries the values."""
        points = self.series.points
        if not self.series.smooth:
            return {}
        doubt = max((self.doubts.of(self.series, point) for point in points), key=len, default="")
        return {"data-points": " ".join(f"{show(p.x)},{show(p.y)}" for p in points), "data-doubt": doubt or None}

    def line(self) -> str:
        steps = "".join(
            ("M" if point.gap or not k else "L") + _xy(point.at) for k, point in enumerate(self.series.points)
        )
        path: Attributes = {"data-role": "line", "d": steps + "z" * self.series.closed}
        return element("path", path | self.samples() | self.pen()) if steps else ""

    def area(self) -> str:
        tops = [point.at for point in self.series.points]
        overlaid = not self.series.stacked and sum(one.mark == "area" for one in self.chart.series) > 1
        paint = self.paint() | {"fill-opacity": OVERLAID_OPACITY if overlaid else None}
        outline = " ".join(map(_xy, [*tops, *reversed(self.floor(tops))]))
        return element("path", {"data-role": "area", "d": f"M{outline}z"} | self.samples() | paint) if tops else ""

    def floor(self, tops: list[Point]) -> list[Point]:
        """Under each point of an area: the top of the stack below it, or zero, or the frame's edge."""
        if self.y is None:
            return []
        up, floor = 0 if self.y.horizontal else 1, []
        for top, point in zip(tops, self.series.points, strict=True):
            below = self.y.value_at(top[up]) - point.y if self.series.stacked and point.y is not None else 0
            at = self.y.pixel_of(below if self.y.holds(below) else self.y.sign * 1e-300)
            at = min(max(at, self.chart.frame[up]), self.chart.frame[up + 2])
            floor.append((top[0], at) if up else (at, top[1]))
        return floor

    def swatch(self, box: Box) -> str:
        facts: Attributes = {"data-role": "swatch", "data-name": self.series.name}
        x, y = midpoint(box)
        if self.series.mark not in ("line", "scatter"):
            return _rect(box, facts | self.paint())
        line = element("path", {"d": f"M{_xy((box[0], y))} {_xy((box[2], y))}"} | self.pen())
        marker = self.marker((x, y), self.paint()) if self.style.marker or self.series.mark == "scatter" else ""
        return element("g", facts, line * (self.series.mark == "line") + marker)


def _moved(at: Point, axis: Axis | None, value: float | None) -> Point:
    """`at`, slid along an axis to a value."""
    if axis is None or value is None or axis.scale == "category" or not axis.holds(value):
        return at
    return (axis.pixel_of(value), at[1]) if axis.horizontal else (at[0], axis.pixel_of(value))


def _sector(disc: Disc, start: float, sweep: float) -> str:
    """In pieces under half a turn, so that a slice that is the whole pie is drawn too."""
    pieces = 1 + int(abs(sweep) / 120)

    def rim(share: float, turn: int) -> str:
        rx, ry = (share * radius for radius in disc.radii)
        angles = [math.radians(start + sweep * k / pieces) for k in range(pieces + 1)][::turn]
        first, *rest = (_xy((disc.center[0] + rx * math.cos(a), disc.center[1] + ry * math.sin(a))) for a in angles)
        return first + "".join(f"A{number(rx)} {number(ry)} 0 0 {int(turn * sweep > 0)} {end}" for end in rest)

    return f"M{rim(1, 1)}L{rim(disc.hole, -1) if disc.hole else _xy(disc.center)}z"
