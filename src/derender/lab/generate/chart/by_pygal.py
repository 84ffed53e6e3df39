"""A plan drawn by pygal, through resvg."""

from __future__ import annotations

from typing import Any

from PIL import Image

from derender.lab.generate.chart.page import rasterise
from derender.lab.generate.chart.plan import Plan, Trace
from derender.lab.generate.chart.scales import Axis


def draw(plan: Plan) -> Image.Image:
    chart = _chart(plan)
    if plan.type == "pie":
        for name, value in zip(plan.x.names, plan.traces[0].ys, strict=True):
            chart.add(name, value)
    else:
        _rule(chart, plan)
        for trace in plan.traces:
            dash = ",".join(str(length * plan.look.line_px) for length in trace.dash)
            stroke = {"width": plan.look.line_px} | ({"dasharray": dash} if dash else {})
            chart.add(trace.name, _values(plan, trace), stroke_style=stroke if trace.mark == "line" else None)
    return rasterise(chart.render(is_unicode=True), plan.look)


def _chart(plan: Plan) -> Any:
    import pygal

    look = plan.look
    if plan.type == "bar":
        name = "Horizontal" * plan.has("horizontal") + "Stacked" * plan.piled + "Bar"
    elif plan.type in ("pie", "histogram"):
        name = plan.type.title()
    else:
        name = "XY" if plan.x.scale != "category" else "StackedLine" if plan.piled else "Line"
    return getattr(pygal, name)(
        width=look.size[0],
        height=look.size[1],
        style=_style(plan),
        js=[],
        title=plan.title or None,
        show_legend=plan.has_legend,
        legend_at_bottom=look.legend == "bottom",
        truncate_legend=-1,
        truncate_label=-1,
        x_label_rotation=plan.label_angle,
        print_values=plan.has("printed"),
        print_values_position="top" if plan.type == "bar" and not (plan.piled or plan.has("horizontal")) else "center",
        formatter=lambda value: plan.y.write_value(value[1] if isinstance(value, tuple | list) else value),
        inner_radius=0.5 if plan.has("donut") else 0,
        fill=plan.type == "area",
        stroke=plan.type != "scatter",
        show_dots=bool(plan.traces[0].marker) or plan.has("printed"),
        dots_size=look.marker_px / 2 - 0.5 if plan.traces[0].marker else 0.1,
        show_x_guides=plan.x.scale != "category",
        margin_right=40,
    )


def _style(plan: Plan) -> Any:
    from pygal.style import Style

    look = plan.look
    # It draws no tick marks, so its guides are all that ties a label to its place.
    guide = look.grid or "#999999"
    sizes = {f"{part}_font_size": look.font_px for part in ("label", "major_label", "value", "legend")}
    return Style(
        background=look.background,
        plot_background=look.panel,
        foreground=look.ink,
        foreground_strong=look.ink,
        foreground_subtle=guide,
        guide_stroke_color=guide,
        major_guide_stroke_color=guide,
        colors=look.colours,
        value_colors=()
        if plan.type == "pie" or plan.piled or plan.has("horizontal")
        else (look.ink,) * len(look.colours),
        opacity=str(plan.opacity) if plan.type == "area" or look.edged else ".8",
        stroke_opacity="1",
        stroke_width=look.line_px if plan.type == "line" else 1,
        font_family=look.font,
        title_font_size=look.font_px + 2,
        **sizes,
    )


def _rule(chart: Any, plan: Plan) -> None:
    def labels(axis: Axis) -> list[Any]:
        if axis.scale == "category":
            return list(axis.names)
        return [{"value": tick, "label": label} for tick, label in zip(axis.ticks, axis.labels, strict=True)]

    chart.x_labels, chart.y_labels, chart.range = labels(plan.x), labels(plan.y), plan.y.ends
    if plan.x.scale != "category":
        chart.xrange = plan.x.ends
    titles = (plan.x_title or None, plan.y_titles[0] or None)
    chart.x_title, chart.y_title = titles[::-1] if plan.has("horizontal") else titles


def _values(plan: Plan, trace: Trace) -> list[Any]:
    if plan.type == "histogram":
        return [(point.y, point.x_low, point.x_high) for point in trace.points]
    return trace.ys if plan.x.scale == "category" else list(zip(trace.xs, trace.ys, strict=True))
