"""Seeded Gantt charts. Vega-Lite names the rows at the left, and matplotlib either there or at the bars."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random
from typing import Any

from PIL import Image

from derender.kinds.chart.structure import to_days, to_iso
from derender.kinds.chart.truth import TruePoint, TrueSeries, Truth
from derender.lab.generate.chart import by_matplotlib, by_vega
from derender.lab.generate.chart.looks import FALLBACK_FONT, Look, choose_look, ink_on, text_width
from derender.lab.generate.chart.page import rasterise, save

STYLES = ("rows", "sections", "vega")
TASKS = (
    "Kick-off, Interviews, Write the brief, First sketches, Build prototype, User tests, Fix faults, Translate, "
    "Security audit, Train staff, Go live, Review"
)
SECTIONS = "Plan", "Make", "Release"


@dataclass(frozen=True)
class Task:
    name: str
    section: int
    start: int  # days since 1970
    end: int


def generate_gantt(seed: int, style: str | None = None) -> tuple[bytes, Truth]:
    """`style` is one of `STYLES`. With `sections`, names are at the bars, on bands as Mermaid draws them."""
    if style not in (None, *STYLES):
        raise ValueError(f"no style {style!r}: choose from {', '.join(STYLES)}")
    rng = Random(f"gantt {seed}")
    style, look = style or rng.choice(STYLES), choose_look(rng, ["dark"] * (rng.random() < 0.15))
    tasks = _tasks(rng, milestones=style != "vega")
    ends = tasks[0].start - 2, max(task.end for task in tasks) + 2
    ticks = list(range(tasks[0].start, ends[1], max(2, (ends[1] - ends[0]) // 4)))
    image = _by_vega(tasks, look, ends, ticks) if style == "vega" else _by_matplotlib(tasks, look, ends, ticks, style)
    series = [
        TrueSeries(name=name, mark="bar", points=points, y_range=ends, y_scale="date", x_scale="category")
        for k, name in enumerate(SECTIONS)
        if (points := tuple(_truth(task) for task in tasks if task.section == k))
    ]
    return save(image, 1, None), Truth(type="gantt", series=tuple(series), tags=(style,))


def _truth(task: Task) -> TruePoint:
    return TruePoint(x=task.name, y=task.end - task.start, start=to_iso(task.start), end=to_iso(task.end))


def _tasks(rng: Random, milestones: bool) -> list[Task]:
    names, day = TASKS.split(", ")[: rng.randint(4, 12)], round(to_days("2020-01-01")) + rng.randrange(2000)
    unit, tasks = rng.choice((1, 1, 2)), []
    for k, name in enumerate(names):
        length = 0 if milestones and k > 2 and rng.random() < 0.15 else unit * rng.randint(3, 12)
        tasks.append(Task(name, 3 * k // len(names), day, day + length))
        day += rng.randint(2, length + 3)
    return tasks


def _by_matplotlib(tasks: list[Task], look: Look, ends: tuple[int, int], ticks: list[int], style: str) -> Image.Image:
    import matplotlib.style
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    by_matplotlib.register_fonts()
    inked = dict.fromkeys(("text.color", "axes.edgecolor", "xtick.color", "ytick.color"), look.ink)
    fonts: dict[str, Any] = {"font.family": [look.font, FALLBACK_FONT], "font.size": look.font_px}
    with matplotlib.style.context(["default", inked | fonts]):
        size = look.size[0] / by_matplotlib.DPI, (90 + 30 * len(tasks)) / by_matplotlib.DPI
        figure = Figure(size, dpi=by_matplotlib.DPI, layout="constrained", facecolor=look.background)
        axes = figure.add_subplot(facecolor=look.background, xlim=ends, ylim=(len(tasks) - 0.5, -0.5), axisbelow=True)
        axes.set_xticks(ticks, [to_iso(day) for day in ticks])
        axes.grid(axis="x", color=look.grid or "#cccccc")
        bars = [_bar(axes, task, row, look) for row, task in enumerate(tasks)]
        if style == "rows":
            axes.set_yticks(range(len(tasks)), [task.name for task in tasks])
            keys = {SECTIONS[task.section]: bar for task, bar in zip(tasks[::-1], bars[::-1], strict=True)}
            figure.legend(keys.values(), keys, loc="outside upper center", ncols=3, frameon=False)
        else:
            _name_at_bars(axes, tasks, look, ends)
        pixels, shape = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    return Image.frombytes("RGBA", shape, pixels).convert("RGB")


def _bar(axes: Any, task: Task, row: int, look: Look) -> Any:
    paint = {"color": look.colours[task.section], "edgecolor": look.ink, "linewidth": int(look.edged)}
    bar = axes.barh(row, task.end - task.start, 0.7, task.start, **paint, visible=task.end > task.start)
    if task.end == task.start:
        axes.plot(task.start, row, "D", markersize=13, color=look.colours[task.section])
    return axes.barh(row, 0, 0, task.start, **paint) if task.end == task.start else bar


def _name_at_bars(axes: Any, tasks: list[Task], look: Look, ends: tuple[int, int]) -> None:
    pitch = (look.size[0] - 120) / (ends[1] - ends[0])
    for row, task in enumerate(tasks):
        if text_width(task.name, look) + 10 < pitch * (task.end - task.start):
            colour = ink_on(look.colours[task.section])
            axes.text((task.start + task.end) / 2, row, task.name, ha="center", va="center", color=colour)
        else:
            way = -1 if task.end > (ends[0] + ends[1]) / 2 else 1
            at, gap = task.start if way < 0 else task.end, 6 if task.end > task.start else 15
            side = {"ha": "left" if way > 0 else "right", "va": "center", "textcoords": "offset points"}
            axes.annotate(task.name, (at, row), (way * gap, 0), **side)
    rows = [[row for row, task in enumerate(tasks) if task.section == k] for k in range(len(SECTIONS))]
    axes.set_yticks([(some[0] + some[-1]) / 2 for some in rows], SECTIONS)
    axes.tick_params("y", length=0, pad=12)
    for some in rows[::2]:
        axes.axhspan(some[0] - 0.5, some[-1] + 0.5, color="#6666ff", alpha=0.1, linewidth=0, zorder=0)


def _by_vega(tasks: list[Task], look: Look, ends: tuple[int, int], ticks: list[int]) -> Image.Image:
    import vl_convert

    by_vega.register_fonts()
    day_ms, words = 86_400_000, {"labelColor": look.ink, "labelFontSize": look.font_px, "title": None}
    rows = [
        {"task": task.name, "section": SECTIONS[task.section], "start": task.start * day_ms, "end": task.end * day_ms}
        for task in tasks
    ]
    time = {"type": "temporal", "scale": {"type": "utc", "domain": [end * day_ms for end in ends]}}
    axis = {"values": [day * day_ms for day in ticks], "format": "%b %d, %Y", "gridColor": look.grid or "#cccccc"}
    spec = {
        "width": round(0.8 * look.size[0]),
        "height": {"step": 26},
        "padding": 10,
        "data": {"values": rows},
        "mark": "bar",
        "encoding": {
            "y": {"field": "task", "type": "nominal", "sort": None, "axis": words},
            "x": {"field": "start", "axis": axis | words} | time,
            "x2": {"field": "end"},
            "color": {"field": "section", "scale": {"domain": SECTIONS, "range": look.colours}, "legend": words},
        },
        "config": {"font": look.font, "background": look.background},
    }
    return rasterise(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]), look)
