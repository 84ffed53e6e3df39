"""A chart as a Vega-Lite specification, with its data inline.

Field names are fixed, and the picture's words are only ever values and titles, so none becomes an expression.
"""

from __future__ import annotations

import json
from typing import Any

from derender.kinds.base import Figure
from derender.kinds.chart.doubts import Doubts, doubts_of
from derender.kinds.chart.formats.tables import EXTRAS, SPAN, nearest_tick, series_names, show
from derender.kinds.chart.structure import Axis, Chart, Datum, Series, to_iso
from derender.scene.boxes import span
from derender.scene.colours import hex_of
from derender.scene.words import distinct

Spec = dict[str, Any]

SCHEMA = "https://vega.github.io/schema/vega-lite/v6.json"
SHAPES = {
    "triangle": "triangle-up", "triangle_down": "triangle-down", "triangle_left": "triangle-left",
    "triangle_right": "triangle-right", "plus": "cross", "cross": "M-1,-1L1,1M-1,1L1,-1",
    "star": "M0,-1L.24,-.32L.95,-.31L.38,.12L.59,.81L0,.4L-.59,.81L-.38,.12L-.95,-.31L-.24,-.32Z",
}  # fmt: skip
SMALLEST_SIDE_PX = 60


def write_vega_lite(figure: Figure[Chart]) -> str:
    chart, (x0, y0, x1, y1) = figure.structure, figure.structure.frame
    ink = "#000000" if sum(figure.scene.background) > 3 * 128 else "#e6e6e6"
    spec: Spec = {"$schema": SCHEMA} | ({"title": chart.title} if chart.title else {})
    spec |= {"width": max(round(x1 - x0), SMALLEST_SIDE_PX), "height": max(round(y1 - y0), SMALLEST_SIDE_PX)}
    writer = {"pie": _pie, "heatmap": _heat_map}.get(chart.type)
    spec |= writer(chart, doubts_of(figure)) if writer else _Plot(chart, ink, doubts_of(figure)).spec()
    words = {"labelColor": ink, "titleColor": ink}
    # Vega-Lite builds its descriptions for screen readers as expressions, out of the titles.
    spec["config"] = {"aria": False, "background": hex_of(figure.scene.background), "title": {"color": ink}}
    spec["config"] |= {"axis": words | {"gridOpacity": 0.4}, "legend": words}
    return json.dumps(spec, indent=1, ensure_ascii=False)


def _marked(doubt: str) -> Spec:
    return {"doubt": doubt} if doubt else {}


def _pie(chart: Chart, doubts: Doubts) -> Spec:
    slices = [(one, point) for one in chart.series for point in one.points]
    names = distinct(show(point.x) for _, point in slices)
    rows = [
        {"x": names[k], "y": point.y, "order": k} | _marked(doubts.of(one, point))
        for k, (one, point) in enumerate(slices)
    ]
    radius = min(chart.disc.radii) if chart.disc else 100
    scale = {"domain": names, "range": [hex_of(point.color or one.style.color) for one, point in slices]}
    return {
        "width": 2 * round(radius),
        "height": 2 * round(radius),
        "data": {"values": rows},
        "mark": {"type": "arc", "innerRadius": round(radius * chart.disc.hole) if chart.disc else 0},
        "encoding": {
            "theta": {"field": "y", "type": "quantitative"},
            "color": {"field": "x", "type": "nominal", "scale": scale, "title": chart.legend_title or None},
            "order": {"field": "order", "type": "quantitative"},
        },
    }


def _heat_map(chart: Chart, doubts: Doubts) -> Spec:
    (rows, scale, columns), bar = chart.axes, chart.color_bar
    assert bar
    labels, names = distinct(tick.label for tick in rows.ticks), series_names(chart)
    values = [
        {"series": name, "x": _x(rows, labels, point), "y": point.y} | _marked(doubts.of(one, point))
        for name, one in zip(names, chart.series, strict=True)
        for point in one.points
    ]
    (low, high), last = span(bar.box, scale.horizontal), max(1, len(bar.colors) - 1)
    stops = sorted((scale.value_at(low + (high - low) * k / last), hex_of(one)) for k, one in enumerate(bar.colors))
    ramp = {
        "type": scale.scale,
        "domain": [at for at, _ in stops],
        "range": [one for _, one in stops],
        "interpolate": "rgb",
    }
    cells = sorted((point for one in chart.series for point in one.points), key=lambda point: point.at[1])
    order = list(dict.fromkeys(_x(rows, labels, point) for point in cells))
    return {
        "data": {"values": values},
        "mark": "rect",
        "encoding": {
            "x": {"field": "series", "type": "nominal", "sort": names, "title": columns.title or None},
            "y": {"field": "x", "type": "nominal", "sort": order, "title": rows.title or None},
            "color": {"field": "y", "type": "quantitative", "scale": ramp, "title": scale.title or None},
        },
    }


class _Plot:
    """Series that share a mark and axes are one layer, and the layers of one value axis one group."""

    def __init__(self, chart: Chart, ink: str, doubts: Doubts) -> None:
        self.chart, self.ink, self.doubts = chart, ink, doubts
        self.names = dict(enumerate(series_names(chart)))
        sideways = any(axis.role == "y" and axis.horizontal for axis in chart.axes)
        self.across, self.up = ("y", "x") if sideways else ("x", "y")

    def spec(self) -> Spec:
        groups: dict[str, dict[tuple[object, ...], list[int]]] = {}
        for k, one in enumerate(self.chart.series):
            groups.setdefault(one.y_axis, {}).setdefault((one.mark, one.x_axis, one.stacked, one.band), []).append(k)
        layers = [{"layer": [part for ks in group.values() for part in self.layers(ks)]} for group in groups.values()]
        rows = [row for k, one in enumerate(self.chart.series) for row in self.rows(k, one)]
        resolve = {"resolve": {"scale": {self.up: "independent"}}} if len(groups) > 1 else {}
        if not layers:  # only its axes were read
            channels = {
                {"x": self.across, "y": self.up}[axis.role]: self.channel(axis, axis.role) for axis in self.chart.axes
            }
            return {"data": {"values": []}, "mark": "point", "encoding": channels}
        return {"data": {"values": rows}, "layer": layers} | resolve

    def rows(self, index: int, series: Series) -> list[Spec]:
        axis, rows, piece = self.chart.axis(series.x_axis), [], 0
        labels = distinct(tick.label for tick in axis.ticks) if axis else []
        for k, point in enumerate(series.points + series.points[:1] * series.closed):
            piece += point.gap
            row = {"series": self.names[index], "index": index, "x": _x(axis, labels, point), "y": point.y}
            row |= {key: getattr(point, key) for key in EXTRAS if getattr(point, key) is not None}
            row |= {key: _utc(getattr(point, key)) for key in SPAN if point.start is not None}
            row |= {"area": round(point.size**2)} if point.size and series.style.marker else {}
            row |= {"order": k, "piece": piece} if series.mark == "line" else {}
            row |= _marked(self.doubts.of(series, point))
            rows.append(row | ({"outliers": point.outliers} if point.outliers else {}))
        return rows

    def channel(self, axis: Axis | None, field: str) -> Spec:
        if axis is None:
            return {"field": field, "type": "nominal" if field == "x" else "quantitative", "title": None}
        channel: Spec = {"field": field, "title": axis.title or axis.unit or None, "axis": {"orient": axis.side}}
        if axis.scale == "category":
            labels = distinct(tick.label for tick in axis.ticks)
            order = [label for _, label in sorted(zip((tick.at for tick in axis.ticks), labels, strict=True))]
            return channel | {"type": "nominal", "sort": order or None}
        x0, y0, x1, y1 = self.chart.frame
        ends = [float(f"{axis.value_at(at):.8g}") for at in ((x0, x1) if axis.horizontal else (y1, y0))]
        scale: Spec = {"domain": sorted(ends), "nice": False, "reverse": ends[0] > ends[1]}
        if axis.scale == "date":
            scale |= {"type": "utc", "domain": [to_iso(end, timed=True) + "Z" for end in sorted(ends)]}
            return channel | {"type": "temporal", "scale": scale}
        return channel | {"type": "quantitative", "scale": scale | {"type": axis.scale}}

    def by_series(self, values: list[Any]) -> Spec:
        channel = {"field": "series", "type": "nominal", "title": self.chart.legend_title or None}
        legend = {} if len(self.names) > 1 or self.chart.series[0].name else {"legend": None}
        return channel | {"scale": {"domain": list(self.names.values()), "range": values}} | legend

    def layer(self, members: list[int], mark: Spec, up: str = "y", **more: Spec) -> Spec:
        one = self.chart.series[members[0]]
        encoding = {
            self.across: self.channel(self.chart.axis(one.x_axis), "x"),
            self.up: self.channel(self.chart.axis(one.y_axis), up)
            | {"stack": "zero" if one.stacked and up == "y" else None},
        }
        if (
            one.mark in ("bar", "box")
            and len(members) > 1
            and not one.stacked
            and self.chart.type not in ("gantt", "floating")
            and encoding[self.across]["type"] == "nominal"
        ):
            encoding[self.across + "Offset"] = {"field": "index", "type": "nominal"}
        for name, value in more.items():
            channel = name.replace("across", self.across).replace("up", self.up)
            encoding[channel] = encoding.get(channel, {}) | value
        only = [{"filter": {"field": "index", "oneOf": members}}]
        return {"transform": only, "mark": mark, "encoding": encoding}

    def layers(self, members: list[int]) -> list[Spec]:
        one, styles = self.chart.series[members[0]], [series.style for series in self.chart.series]
        colour = self.by_series([hex_of(style.color) for style in styles])
        if self.chart.type in ("gantt", "floating"):
            bars = self.layer(members, {"type": "bar"}, "start", up2={"field": "end"}, color=colour)
            diamonds = self.layer(members, {"type": "point", "shape": "diamond", "filled": True}, "start", color=colour)
            diamonds["transform"].append({"filter": {"field": "y", "equal": 0}})
            return [bars, diamonds]
        if one.mark == "box":
            return self.boxes(members, colour)
        if one.mark in ("bar", "area"):
            return [self.filled(members, colour), *self.error_bars(members)]
        band = self.layer(members, {"type": "area", "opacity": 0.2}, "low", up2={"field": "high"}, color=colour)
        layers = [band] if one.band else self.error_bars(members)
        if one.mark == "line":
            more = {
                "order": {"field": "order", "type": "quantitative"},
                "detail": {"field": "piece", "type": "nominal"},
            }
            if any(style.dash for style in styles):
                more["strokeDash"] = self.by_series([style.dash or (1, 0) for style in styles])
            layers.append(
                self.layer(
                    members, {"type": "line", "strokeWidth": one.style.line_width or 2}, "y", color=colour, **more
                )
            )
        if marked := [k for k in members if styles[k].marker or one.mark == "scatter"]:
            shape = self.by_series([SHAPES.get(style.marker or "", style.marker or "circle") for style in styles])
            for hollow in (False, True):
                if these := [k for k in marked if (styles[k].hollow or styles[k].marker == "cross") == hollow]:
                    point = {
                        "type": "point",
                        "filled": not hollow,
                        "opacity": 1,
                        "size": round((styles[these[0]].marker_size or 6) ** 2),
                    }
                    sized = all(one.size for k in these for one in self.chart.series[k].points)
                    area: Spec = {"size": {"field": "area", "type": "quantitative", "scale": None}} if sized else {}
                    layers.append(self.layer(these, point, "y", color=colour, shape=shape, **area))
        return layers

    def filled(self, members: list[int], colour: Spec) -> Spec:
        one = self.chart.series[members[0]]
        mark: Spec = {"type": one.mark, "clip": True} | ({"stroke": hex_of(one.style.edge)} if one.style.edge else {})
        more: dict[str, Spec] = {"color": colour}
        y = self.channel(self.chart.axis(one.y_axis), "y").get("scale", {})
        if one.stacked:
            more["order"] = {"field": "index", "type": "quantitative"}
        elif y.get("type") == "log":
            more["up2"] = {"datum": y["domain"][0]}
        if one.mark == "area" and len(members) > 1 and not one.stacked:
            mark["opacity"] = 0.6
        if one.mark == "bar" and one.points and all(point.x_low is not None for point in one.points):
            more |= {"across": {"field": "x_low", "bin": "binned"}, "across2": {"field": "x_high"}}
        elif one.mark == "bar":
            mark["orient"] = "vertical" if self.up == "y" else "horizontal"
        return self.layer(members, mark, "y", **more)

    def error_bars(self, members: list[int]) -> list[Spec]:
        """A rule for each side, since a bar may have only one."""
        points = [point for k in members for point in self.chart.series[k].points]
        one, layers = self.chart.series[members[0]], []
        ends = {"low": "up2", "high": "up2"} | ({} if one.mark == "bar" else {"x_low": "across2", "x_high": "across2"})
        for end, channel in ends.items():
            if not one.stacked and any(getattr(point, end) is not None for point in points):
                start = {"low": "q1", "high": "q3"}.get(end, "y") if one.mark == "box" else "y"
                layer = self.layer(members, {"type": "rule", "color": self.ink}, start, **{channel: {"field": end}})
                layer["transform"].append({"filter": {"field": end, "valid": True}})
                layers.append(layer)
        return layers

    def boxes(self, members: list[int], colour: Spec) -> list[Spec]:
        size, orient = {"size": 28 // len(members) + 4}, "horizontal" if self.up == "y" else "vertical"
        body = self.layer(members, {"type": "bar", "stroke": self.ink} | size, "q1", up2={"field": "q3"}, color=colour)
        median = self.layer(members, {"type": "tick", "color": self.ink, "opacity": 1, "orient": orient} | size)
        layers = [*self.error_bars(members), body, median]
        if any(point.outliers for k in members for point in self.chart.series[k].points):
            layers.append(self.layer(members, {"type": "point", "color": self.ink}, "outliers"))
            layers[-1]["transform"] += [{"flatten": ["outliers"]}]
        return layers


def _x(axis: Axis | None, labels: list[str], point: Datum) -> float | str:
    if axis and axis.scale == "category" and (tick := nearest_tick(axis, point)) is not None:
        return labels[tick]
    if axis and axis.clock:
        return axis.number_of(point.x, point.at)
    return _utc(point.x) if axis and axis.scale == "date" else point.x


def _utc(value: float | str) -> float | str:
    """JavaScript takes a date to be in UTC, and a time to be local unless it says otherwise."""
    return f"{value}Z" if "T" in str(value) else value
