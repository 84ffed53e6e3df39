"""A plan drawn by matplotlib."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from derender.lab.fonts import FONTS, font_path
from derender.lab.generate.chart.looks import FALLBACK_FONT, ink_on
from derender.lab.generate.chart.plan import GROUP_WIDTH, Plan, Trace
from derender.lab.generate.chart.scales import BREAK, Axis

Axes = Any  # matplotlib's own types cannot follow a call that is chosen by direction
SYMBOLS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "D", None: ""}
HATCHES = ("//", "..", "xx", "\\\\")
DPI = 72  # so that a point is a pixel


@cache
def register_fonts() -> None:
    from matplotlib.font_manager import fontManager

    for family in FONTS:
        fontManager.addfont(font_path(family))


def draw(plan: Plan) -> Image.Image:
    import matplotlib.style
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    register_fonts()
    with matplotlib.style.context(["default", _settings(plan)]):
        figure = Figure(tuple((side + 1e-6) / DPI for side in plan.look.size), dpi=DPI, layout="constrained")  # type: ignore[arg-type]
        axes = figure.add_subplot()
        handles, names = _pie(axes, plan) if plan.type == "pie" else _plot(axes, plan)
        axes.set_title(plan.title, pad=plan.look.font_px)
        if plan.has("legend_inside"):
            axes.legend(handles, names, loc="upper right" if plan.look.boxed else "upper left", handlelength=3)
        elif plan.has_legend:
            place = {"right": "right center", "top": "upper center", "bottom": "lower center"}[plan.look.legend]
            columns = 1 if plan.look.legend == "right" else 4
            figure.legend(handles, names, loc="outside " + place, ncols=columns, frameon=plan.look.boxed)  # type: ignore[call-overload]
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    return Image.frombytes("RGBA", size, pixels).convert("RGB")


def _settings(plan: Plan) -> dict[str, Any]:
    look = plan.look
    inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
    return dict.fromkeys(inked, look.ink) | {
        "font.family": [look.font, FALLBACK_FONT],
        "font.size": look.font_px,
        "figure.facecolor": look.background,
        "figure.constrained_layout.h_pad": 8 / DPI,
        "figure.constrained_layout.w_pad": 8 / DPI,
        "axes.facecolor": look.panel,
        "axes.axisbelow": True,
        "axes.linewidth": 0 if plan.has("panel") else 1,
        "axes.unicode_minus": plan.y.minus != "-",
        "xtick.direction": "in" if look.boxed and look.edged else "out",
        "ytick.direction": "in" if look.boxed and look.edged else "out",
    }


def _plot(axes: Axes, plan: Plan) -> tuple[list[Any], list[str]]:
    across, up = ("y", "x") if plan.has("horizontal") else ("x", "y")
    twin = axes.twinx() if plan.has("twin") else None
    handles = []
    for index, trace in enumerate(plan.traces):
        mark = {"bar": _bars, "area": _area, "box": _boxes}.get(trace.mark, _line)
        handles.append(mark(twin if twin and index else axes, plan, trace, index))
    _rule(axes, across, plan.x, plan.x_title)
    _rule(axes, up, plan.y, plan.y_titles[0])
    if twin:
        _rule(twin, "y", plan.traces[1].y, plan.y_titles[1])
    if plan.has("horizontal", "reversed"):
        axes.invert_yaxis()
    if plan.label_angle:
        axes.tick_params("x", labelrotation=plan.label_angle, labelrotation_mode="xtick")
    if plan.look.grid and not plan.has("no_axis"):
        which = up if plan.x.scale == "category" else "both"
        axes.grid(axis=which, color=plan.look.grid, linestyle="--" if plan.look.dashed_grid else "-")
    _frame(axes, plan, up)
    return handles, [trace.name for trace in plan.traces]


def _frame(axes: Axes, plan: Plan, up: str) -> None:
    if plan.has("far_side"):
        for axis, side in ((axes.xaxis, "top"), (axes.yaxis, "right")):
            axis.set_ticks_position(side)
            axis.set_label_position(side)
    if not plan.look.boxed or plan.has("end_labels", "no_axis"):
        axes.spines[["left", "bottom"] if plan.has("far_side") else ["top", "right"]].set_visible(False)
    if plan.has("no_axis"):
        getattr(axes, up + "axis").set_visible(False)
        axes.spines["left" if up == "y" else "bottom"].set_visible(False)
    if plan.y.gap:
        low, high = BREAK[0] + 0.02, BREAK[1] - 0.02
        over = {"transform": axes.transAxes, "clip_on": False, "zorder": 5}
        axes.fill_between((-0.01, 1.01), low, high, color=plan.look.background, linewidth=0, **over)
        for at in (low, high):
            axes.plot((-0.012, 0.012), (at - 0.01, at + 0.01), color=plan.look.ink, linewidth=1, **over)


def _rule(axes: Axes, name: str, planned: Axis, title: str) -> None:
    axis = getattr(axes, name + "axis")
    if planned.scale == "log":
        axes.set(**{name + "scale": "log"})
        axis.set_minor_formatter("")
    if planned.gap:
        values, shares = (planned.ends[0], *planned.gap, planned.ends[1]), (0, *BREAK, 1)
        axes.set_yscale(
            "function", functions=(lambda v: np.interp(v, values, shares), lambda s: np.interp(s, shares, values))
        )
    axis.set_ticks(planned.ticks)
    if planned.numbers in ("multiplier", "offset"):
        axes.ticklabel_format(axis=name, scilimits=(0, 0), useOffset=False, useMathText=planned.numbers == "multiplier")
    elif planned.numbers != "powers":
        axis.set_ticklabels(planned.labels)
    axes.set(**{name + "lim": planned.ends, name + "label": title})


def _bars(axes: Axes, plan: Plan, trace: Trace, index: int) -> Any:
    count = 1 if plan.piled or plan.type != "bar" else len(plan.traces)
    width = trace.xs[1] - trace.xs[0] if plan.type == "histogram" else GROUP_WIDTH / count
    places = np.add(trace.xs, (index - (count - 1) / 2) * width if count > 1 else 0)
    lengths = np.subtract(trace.ys, trace.bases) if trace.y.scale == "log" else trace.ys
    style = {"color": trace.colour, "edgecolor": plan.look.ink, "linewidth": int(plan.look.edged)}
    if plan.type == "histogram" and not plan.look.edged:  # Or two bins of one height would be one bar.
        style |= {"edgecolor": plan.look.panel, "linewidth": 1}
    if plan.has("hatched"):
        style |= {"hatch": HATCHES[index], "color": plan.look.background if plan.has("grey") else trace.colour}
    bars = (axes.barh if plan.has("horizontal") else axes.bar)(places, lengths, width, trace.bases, **style)
    _whiskers(axes, plan, trace, places, plan.look.ink)
    if plan.has("printed"):
        inside: dict[str, Any] = (
            {"label_type": "center", "color": ink_on(str(style["color"]))} if plan.has("stacked") else {"padding": 3}
        )
        if plan.has("hatched") and plan.has("stacked"):
            inside["bbox"] = {"facecolor": style["color"], "linewidth": 0, "pad": 1}
        axes.bar_label(bars, map(trace.y.write_value, trace.ys), fontsize=plan.look.font_px - 1, **inside)
    return bars


def _whiskers(axes: Axes, plan: Plan, trace: Trace, places: Any, colour: str) -> None:
    style = {"fmt": "none", "ecolor": colour, "elinewidth": 1.2, "capsize": 4}
    if plan.has("errors", "one_sided"):
        lows = trace.ys if plan.has("one_sided") else trace.column("low")
        reach = np.abs(np.subtract([lows, trace.column("high")], trace.ys))
        if plan.has("horizontal"):
            drawn = axes.errorbar(trace.ys, places, xerr=reach, **style)
        else:
            drawn = axes.errorbar(places, trace.ys, yerr=reach, **style)
        drawn.lines[1][0].set_visible(not plan.has("one_sided"))
    if plan.has("x_errors"):
        reach = np.abs(np.subtract([trace.column("x_low"), trace.column("x_high")], trace.xs))
        axes.errorbar(trace.xs, trace.ys, xerr=reach, **style)


def _line(axes: Axes, plan: Plan, trace: Trace, index: int) -> Any:
    _whiskers(axes, plan, trace, trace.xs, trace.colour)
    hollow = "none" if trace.mark == "scatter" else plan.look.panel
    (line,) = axes.plot(
        trace.xs,
        trace.ys,
        color=trace.colour,
        linewidth=plan.look.line_px,
        linestyle="none" if trace.mark == "scatter" else (0, trace.dash) if trace.dash else "-",
        marker=SYMBOLS[trace.marker],
        markersize=plan.look.marker_px - 1,
        markerfacecolor=hollow if plan.has("hollow") else trace.colour,
        zorder=3,
    )
    beside = {"textcoords": "offset points", "annotation_clip": False}
    if plan.has("printed"):
        for x, y, above in zip(trace.xs, trace.ys, plan.above(trace), strict=True):
            place = {"ha": "center", "va": "bottom" if above else "top", "fontsize": plan.look.font_px - 1}
            axes.annotate(trace.y.write_value(y), (x, y), (0, 7 if above else -8), **place, **beside)
    if plan.has("end_labels"):
        axes.annotate(trace.name, (trace.xs[-1], trace.ys[-1]), (9, 0), va="center", color=trace.colour, **beside)
    return line


def _area(axes: Axes, plan: Plan, trace: Trace, index: int) -> Any:
    if plan.opacity < 1:
        axes.plot(trace.xs, trace.ys, color=trace.colour, linewidth=plan.look.line_px)
    return axes.fill_between(
        trace.xs, trace.bases, np.add(trace.bases, trace.ys), color=trace.colour, alpha=plan.opacity, linewidth=0
    )


def _boxes(axes: Axes, plan: Plan, trace: Trace, index: int) -> Any:
    ink = {"color": plan.look.ink}
    fill = trace.colour if plan.look.boxed and not plan.has("grey") else plan.look.panel
    return axes.bxp(
        [{"med": p.y, "q1": p.q1, "q3": p.q3, "whislo": p.low, "whishi": p.high, "fliers": []} for p in trace.points],
        trace.xs,
        widths=0.5,
        orientation="horizontal" if plan.has("horizontal") else "vertical",
        patch_artist=True,
        manage_ticks=False,
        boxprops={"facecolor": fill, "edgecolor": plan.look.ink},
        medianprops={"color": plan.look.ink if fill == trace.colour else trace.colour, "linewidth": 2},
        whiskerprops=ink,
        capprops=ink,
    )


def _pie(axes: Axes, plan: Plan) -> tuple[list[Any], list[str]]:
    trace, hole = plan.traces[0], 0.5 if plan.has("donut") else 0
    wedges = axes.pie(
        trace.ys,
        labels=plan.x.names if plan.has("end_labels") else None,
        colors=plan.look.colours,
        startangle=90 if plan.look.boxed else 0,
        counterclock=not plan.look.boxed,
        wedgeprops={
            "width": 1 - hole if hole else None,
            "edgecolor": plan.look.background,
            "linewidth": 2 * plan.look.edged,
        },
    )[0]
    if plan.has("printed"):
        for wedge, value, colour in zip(wedges, trace.ys, plan.look.colours, strict=False):
            at = 0.74 * np.exp(0.5j * np.radians(wedge.theta1 + wedge.theta2))
            axes.text(at.real, at.imag, trace.y.write(value), ha="center", va="center", color=ink_on(colour))
    return list(wedges), list(plan.x.names)
