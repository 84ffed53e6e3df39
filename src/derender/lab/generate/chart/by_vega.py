"""A plan drawn by Vega-Lite, through vl-convert and resvg."""

from __future__ import annotations

import json
from functools import cache
from typing import Any

from PIL import Image

from derender.lab.fonts import FONTS, font_path
from derender.lab.generate.chart.looks import ink_on
from derender.lab.generate.chart.page import rasterise
from derender.lab.generate.chart.plan import Plan, Trace
from derender.lab.generate.chart.scales import Axis

Spec = dict[str, Any]
SHAPES = {"triangle": "triangle-up"}


@cache
def register_fonts() -> None:
    import vl_convert

    for folder in sorted({font_path(family).parent for family in FONTS}):
        vl_convert.register_font_directory(str(folder))


def draw(plan: Plan) -> Image.Image:
    import vl_convert

    register_fonts()
    layers = _pie(plan) if plan.type == "pie" else [{"layer": _layers(plan, trace)} for trace in plan.traces]
    spec = {
        "width": round(plan.look.size[0] * (0.5 if plan.type == "pie" else 0.75)),
        "height": round(plan.look.size[1] * 0.75),
        "padding": 10,
        "title": plan.title,
        "layer": layers,
        "resolve": {"scale": {"y": "independent"}} if plan.has("twin") else {},
        "config": _config(plan),
    }
    return rasterise(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]), plan.look)


def _config(plan: Plan) -> Spec:
    look = plan.look
    text = {
        "labelColor": look.ink,
        "titleColor": look.ink,
        "labelFontSize": look.font_px,
        "titleFontSize": look.font_px,
    }
    orient = "top-right" if plan.has("legend_inside") else look.legend
    return {
        "font": look.font,
        "background": look.background,
        "view": {
            "fill": look.panel,
            "stroke": "#999999" if look.boxed and not plan.has("end_labels") and plan.type != "pie" else None,
        },
        "title": {"color": look.ink, "fontSize": look.font_px + 3, "anchor": "middle" if look.boxed else "start"},
        "axis": text
        | {"gridColor": look.grid, "gridDash": [3, 3] if look.dashed_grid else [], "domain": not plan.has("panel")},
        "legend": text
        | {
            "orient": orient,
            "title": None,
            "symbolSize": 400 if plan.type == "line" and not plan.has("markers") else 100,
        },
        "text": {"fontSize": look.font_px - 1, "color": look.ink},
    }


def _channel(plan: Plan, planned: Axis, field: str, title: str, horizontal: bool) -> Spec:
    far = plan.has("far_side") or (field == "top" and planned is not plan.y)
    axis: Spec = {"title": title or None, "orient": (("left", "right"), ("bottom", "top"))[horizontal][far]}
    axis |= {"labelOverlap": False, "labelAngle": -plan.label_angle if horizontal and field == "x" else 0}
    if planned.scale == "category":
        axis["labelExpr"] = "split(datum.label, '\\n')"
        return {"field": "label", "type": "nominal", "scale": {"domain": planned.names}, "axis": axis}
    axis |= {"values": planned.ticks, "grid": bool(plan.look.grid) and planned in (plan.x, plan.y)}
    axis["labelExpr"] = f"{json.dumps(planned.labels)}[indexof({json.dumps(planned.ticks)}, datum.value)]"
    scale = {"domain": planned.ends, "nice": False, "zero": False, "padding": 0}
    scale |= {"type": "log" if planned.scale == "log" else "linear", "reverse": field == "top" and plan.has("reversed")}
    return {"field": field, "type": "quantitative", "scale": scale, "axis": None if plan.has("no_axis") else axis}


def _rows(plan: Plan, trace: Trace) -> list[Spec]:
    rows = []
    for k, (point, base) in enumerate(zip(trace.points, trace.bases, strict=True)):
        top = point.y + base if plan.has("stacked") else point.y
        row = {"k": k, "base": base, "top": top, "middle": (base + top) / 2, "series": trace.name}
        row |= {"label": plan.x.names[k] if plan.x.scale == "category" else "", "text": trace.y.write_value(point.y)}
        row["above"] = plan.above(trace)[k] if trace.mark == "line" and plan.has("printed") else point.y > 0
        rows.append(point.model_dump() | row)
    return rows


class _Marks:
    """Builds one series' layers, in terms of across and up."""

    def __init__(self, plan: Plan, trace: Trace) -> None:
        self.plan, self.trace, self.rows = plan, trace, _rows(plan, trace)
        self.across, self.up = ("y", "x") if plan.has("horizontal") else ("x", "y")

    def layer(self, mark: Spec, up: str = "top", rows: list[Spec] | None = None, **more: Spec) -> Spec:
        plan, title = self.plan, self.plan.y_titles[self.trace.y is not self.plan.y]
        encoding = {
            self.across: _channel(plan, plan.x, "x", plan.x_title, self.across == "x"),
            self.up: _channel(plan, self.trace.y, "top", title, self.up == "x") | {"field": up, "stack": None},
        }
        if plan.type == "bar" and plan.has("multiple"):
            encoding[self.across + "Offset"] = self.by_series(None)
        for name, value in more.items():
            channel = {"up2": self.up + "2", "across": self.across}.get(name, name)
            encoding[channel] = encoding.get(channel, {}) | value
        return {"data": {"values": self.rows if rows is None else rows}, "mark": mark, "encoding": encoding}

    def by_series(self, values: list[Any] | None) -> Spec:
        scale = {"domain": [trace.name for trace in self.plan.traces]} | ({"range": values} if values else {})
        return {"field": "series", "type": "nominal", "scale": scale} | (
            {"legend": None} if values and not self.plan.has_legend else {}
        )

    @property
    def colour(self) -> Spec:
        return self.by_series([trace.colour for trace in self.plan.traces])

    def whiskers(self, low: str, colour: str) -> list[Spec]:
        cap = {
            "type": "tick",
            "color": colour,
            "size": 8,
            "opacity": 1,
            "orient": "horizontal" if self.up == "y" else "vertical",
        }
        caps = [self.layer(cap, end) for end in (low, "high") if end != "top" and self.plan.look.edged]
        return [self.layer({"type": "rule", "color": colour}, low, up2={"field": "high"}), *caps]


def _layers(plan: Plan, trace: Trace) -> list[Spec]:
    marks, look = _Marks(plan, trace), plan.look
    edge = {"stroke": look.ink, "strokeWidth": 1} if look.edged else {}
    whiskers = []
    if plan.has("errors", "one_sided") or trace.mark == "box":
        colour = look.ink if trace.mark in ("bar", "box") else trace.colour
        whiskers = marks.whiskers("top" if plan.has("one_sided") else "low", colour)
    if plan.has("x_errors"):
        whiskers.append(
            marks.layer({"type": "rule", "color": trace.colour}, across={"field": "x_low"}, x2={"field": "x_high"})
        )
    if trace.mark == "box":
        body = marks.layer({"type": "bar", "size": 30, "color": trace.colour} | edge, "q1", up2={"field": "q3"})
        orient = "horizontal" if marks.up == "y" else "vertical"
        median = {
            "type": "tick",
            "size": 30,
            "thickness": 2,
            "opacity": 1,
            "color": ink_on(trace.colour),
            "orient": orient,
        }
        return [*whiskers, body, marks.layer(median)]
    if trace.mark == "area":
        area = marks.layer({"type": "area", "opacity": plan.opacity}, up2={"field": "base"}, color=marks.colour)
        return [area, *[marks.layer({"type": "line"}, color=marks.colour)] * (plan.opacity < 1)]
    if plan.type == "histogram":
        bins = {"across": {"field": "x_low"}, "x2": {"field": "x_high"}, "up2": {"field": "base"}}
        return [marks.layer({"type": "rect", "color": trace.colour} | edge, "top", None, **bins)]
    if trace.mark == "bar":
        return [
            marks.layer({"type": "bar"} | edge, up2={"field": "base"}, color=marks.colour),
            *whiskers,
            *_texts(marks),
        ]
    return [*whiskers, *_line(marks), *_texts(marks)]


def _line(marks: _Marks) -> list[Spec]:
    plan, trace, layers = marks.plan, marks.trace, []
    if trace.mark == "line":
        more = {"color": marks.colour, "order": {"field": "k"}}
        dashes = [[length * plan.look.line_px for length in one.dash] or [1, 0] for one in plan.traces]
        line: Spec = {"type": "line", "strokeWidth": plan.look.line_px}
        if any(one.dash for one in plan.traces) and not trace.marker:
            more["strokeDash"] = marks.by_series(dashes)
        elif trace.dash:
            line["strokeDash"] = dashes[plan.traces.index(trace)]
        layers.append(marks.layer(line, "top", None, **more))
    if trace.marker:
        point = {"type": "point", "filled": not plan.has("hollow"), "size": plan.look.marker_px**2, "opacity": 1}
        shapes = [SHAPES.get(one.marker or "", one.marker or "square") for one in plan.traces]
        layers.append(marks.layer(point | {"strokeWidth": 1.5}, color=marks.colour, shape=marks.by_series(shapes)))
    return layers


def _texts(marks: _Marks) -> list[Spec]:
    plan, trace, layers = marks.plan, marks.trace, []
    text = {"field": "text"}
    if plan.has("printed") and plan.has("stacked"):
        layers.append(marks.layer({"type": "text", "color": ink_on(trace.colour)}, "middle", text=text))
    elif plan.has("printed"):
        for above, sign in ((True, 1), (False, -1)):
            beside = {"align": "left" if above else "right", "dx": 4 * sign}
            place = (
                beside if plan.has("horizontal") else {"dy": -sign * (plan.look.font_px - 3 * (trace.mark == "bar"))}
            )
            rows = [row for row in marks.rows if row["above"] == above]
            layers.append(marks.layer({"type": "text"} | place, rows=rows, text=text))
    if plan.has("end_labels"):
        name = {"type": "text", "align": "left", "dx": 9, "color": trace.colour, "fontSize": plan.look.font_px}
        layers.append(marks.layer(name, rows=marks.rows[-1:], text={"field": "series"}))
    return layers


def _pie(plan: Plan) -> list[Spec]:
    trace, radius = plan.traces[0], plan.look.size[1] * 0.3
    rows = [row | {"ink": ink_on(plan.look.colours[row["k"]])} for row in _rows(plan, trace)]
    shared = {"theta": {"field": "y", "type": "quantitative", "stack": True}, "order": {"field": "k"}}
    colour: Spec = {"field": "label", "type": "nominal", "scale": {"domain": plan.x.names, "range": plan.look.colours}}
    arc = {"type": "arc", "outerRadius": radius, "innerRadius": radius / 2 if plan.has("donut") else 0}
    arc |= {"stroke": plan.look.background} if plan.look.edged else {}
    parts: list[tuple[Spec, Spec]] = [(arc, {"color": colour | ({} if plan.has_legend else {"legend": None})})]
    if plan.has("printed"):
        parts.append(
            ({"type": "text", "radius": 0.75 * radius, "color": {"expr": "datum.ink"}}, {"text": {"field": "text"}})
        )
    if plan.has("end_labels"):
        parts.append(({"type": "text", "radius": radius + 2.6 * plan.look.font_px}, {"text": {"field": "label"}}))
    return [{"data": {"values": rows}, "mark": mark, "encoding": shared | more} for mark, more in parts]
