"""One painted figure: choose its sort, lay it out, paint it and degrade it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from derender.lab.degrade import degrade
from derender.lab.generate.chart.paint import bars, curves, fields, notes, summaries, words
from derender.lab.generate.chart.paint.axes import Axis, category_axis, number_axis, paint_axes, paint_grid
from derender.lab.generate.chart.paint.labels import Labels
from derender.lab.generate.chart.paint.legend import clear_corner, paint_legend, plan_legend
from derender.lab.generate.chart.paint.negatives import paint_negative
from derender.lab.generate.chart.paint.plot import Plot
from derender.lab.generate.chart.paint.sheet import Pen, Sheet, corners
from derender.lab.generate.chart.paint.styles import Theme, any_colour, log_uniform, mix, pick_looks, pick_theme
from derender.scene.base import Array, Box

NEGATIVES = 0.065  # the share of pictures that are no charts
LEAST_PLOT = 0.25  # the share of each side of a figure that its plot takes


@dataclass(frozen=True)
class Sort:
    """A sort of chart. `web`, `categorical` and `level` are the shares of its figures that are so."""

    painter: Callable[[Plot], None]
    weight: float
    series: tuple[int, ...]
    web: float = 0.0
    categorical: float = 0.0
    level: float = 0.0
    slot: float = 3.0  # the least ems that a category takes for each series
    filled: bool = True


SORTS = {
    "bars": Sort(bars.paint_bars, 21, (1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5), 0.3, 1, 0.22, 0.42),
    "stacks": Sort(bars.paint_stacks, 6.5, (2, 2, 3, 3, 4, 5, 6), 0.45, 1, 0.35, 0.5),
    "histogram": Sort(bars.paint_histogram, 2.5, (1, 1, 1, 1, 2), 0.1),
    "ranges": Sort(bars.paint_ranges, 0.8, (1, 2, 3), 0.6, 1, 0.8, 1.5),
    "boxes": Sort(summaries.paint_boxes, 9, (1, 1, 1, 2, 2, 3), 0, 1, 0.1, 1.8),
    "means": Sort(summaries.paint_means, 6.5, (1, 1, 1, 2, 3), 0, 1, 0.05, 2.2, filled=False),
    "forest": Sort(summaries.paint_forest, 3, (1,), 0, 1, 1, 1.2, filled=False),
    "scatter": Sort(curves.paint_scatter, 24, (1, 1, 1, 2, 2, 2, 3, 4), 0.08, filled=False),
    "lines": Sort(curves.paint_lines, 17, (1, 1, 1, 2, 2, 3, 3, 4, 5), 0.33, 0.4, slot=0.7, filled=False),
    "curves": Sort(curves.paint_curves, 7, (1, 1, 2, 2, 3, 3, 4, 5), 0.15, filled=False),
    "steps": Sort(curves.paint_steps, 2.5, (1, 2, 2, 2, 3, 4), filled=False),
    "areas": Sort(curves.paint_areas, 2.5, (1, 1, 2, 3, 4), 0.6, 0.3, slot=0.6),
    "pie": Sort(fields.paint_pie, 2.2, (2, 3, 3, 4, 5, 6, 8), 0.7),
    "heat map": Sort(fields.paint_heat_map, 0.7, (1,), 0.1, 0.7, slot=2),
    "contours": Sort(fields.paint_contours, 0.8, (1,), filled=False),
}


def paint(rng: Random, size: tuple[int, int], name: str | None = None) -> tuple[Array, Labels]:
    """A picture of `size`, (H, W, 3) uint8, and its labels. It may show only part of a larger figure."""
    sheet, theme = paint_sheet(rng, size, name)
    return degrade(sheet.pixels, rng, theme.em), sheet.labels


def paint_sheet(
    rng: Random, size: tuple[int, int], name: str | None, scale: float = 1.0, papers: bool = False
) -> tuple[Sheet, Theme]:
    """A clean figure, with print of `scale` times the usual size. One of `papers` never has the look of the web."""
    sort = SORTS[name] if name else rng.choices(list(SORTS.values()), [one.weight for one in SORTS.values()])[0]
    web = rng.random() < sort.web and not papers
    em = min(max(scale * rng.lognormvariate(math.log(9.5 if web else 10.5), 0.24 if web else 0.28), 5.8), 24)
    zoom = max(1, em * (27 if sort.painter is summaries.paint_forest else 15) / min(size))
    if rng.random() < (0.45 if web else 0.2):
        zoom *= rng.uniform(1.2, 2.1)
    extent, matrix = _view(rng, size, zoom)
    theme = pick_theme(rng, em, web)
    sheet = Sheet(size, matrix, extent, theme.page, smooth=rng.random() < 0.88 or theme.rule < 1)
    if not name and rng.random() < NEGATIVES:
        paint_negative(sheet, rng, theme)
    else:
        paint_chart(sheet, rng, theme, sort)
    return sheet, theme


def _view(rng: Random, size: tuple[int, int], zoom: float) -> tuple[complex, Array]:
    """The figure's size, and the matrix that takes it to the picture: at times stretched, skewed or cut."""
    stretch = log_uniform(rng, 0.7, 1.45) if rng.random() < 0.12 else 1.0
    skew = math.radians(rng.uniform(-1, 1)) if rng.random() < 0.06 else 0.0
    width, height = size[0] * zoom * (rng.uniform(0.6, 1) if rng.random() < 0.15 else 1), size[1] * zoom
    x = -(width - size[0]) * rng.choice((0, 0, rng.random(), 1))
    y = -(height - size[1]) * rng.choice((1, 1, rng.random(), 0))
    return complex(width / stretch, height), np.array([[stretch, -skew, x], [skew * stretch, 1, y]])


def _plan_axes(rng: Random, theme: Theme, sort: Sort, extent: complex, level: bool, series: int) -> list[Axis]:
    """The independent axis, that of the values, and at times a second one of values."""
    along, up = (extent.imag, extent.real) if level else (extent.real, extent.imag)
    if rng.random() < sort.categorical:
        lanes = 2.2 if sort.painter in (bars.paint_stacks, curves.paint_lines, curves.paint_areas) else series
        most = min(max(0.65 * along / (theme.em * max(sort.slot * lanes, 1.15)), 2.5), 32)
        crowded = sort.painter is summaries.paint_forest or rng.random() < (0.8 if theme.web else 0.15)
        least = 0.4 * most if crowded else 2
        count = max(round(log_uniform(rng, least, most)), 3 if sort.painter is curves.paint_lines else 2)
        first = category_axis(rng, theme, not level, 0.72 * along, count, 0.27 * up)
    else:
        first = number_axis(rng, theme, not level, 0.72 * along)
    shifted = rng.random() < (0.3 if sort.painter is curves.paint_scatter else 0.03)
    axes = [first, number_axis(rng, theme, level, (0.25 if sort.painter is summaries.paint_forest else 0.62) * up)]
    for axis in axes:
        if not axis.categorical and rng.random() < (0.4 if shifted else 0.06):
            axis.font = replace(axis.font, em=max(6.5, axis.font.em * log_uniform(rng, 0.7, 1.6)))
        if rng.random() < (0.35 if theme.web or axis.categorical else 0.85):
            axis.title = words.axis_title(rng) + (f"\n{words.axis_title(rng)}" if rng.random() < 0.08 else "")
        if not axis.categorical and rng.random() < (0.7 if shifted else 0.03):
            axis.line = 1 - axis.line if first.categorical or rng.random() < 0.55 else rng.uniform(0.15, 0.85)
            axis.flipped = 0 < axis.line < 1 and rng.random() < 0.35
    if sort.painter is summaries.paint_forest:
        first.flush_left, first.title, first.gutter = True, "", rng.choice((0, 0, 3.4, 6.6, 9)) * theme.em
    elif sort.painter is curves.paint_steps and first.line == 1 and not first.angle and rng.random() < 0.4:
        first.table = min(series, 2)
    elif theme.web and first.categorical and rng.random() < (0.45 if level else 0.15):
        axes[1] = replace(axes[1], places=[], labels=[], minor=[], title="")
    elif not level and axes[1].line == 0 and rng.random() < 0.05:
        font = replace(theme.font, colour=rng.choice((theme.ink, any_colour(rng))))
        axes.append(replace(number_axis(rng, theme, False, 0.6 * up), line=1, font=font, title=words.axis_title(rng)))
    return axes


def _inset(box: Box, margins: dict[complex, float]) -> Box:
    """`margins` are keyed by the direction in which each side faces."""
    across = min(1, (1 - LEAST_PLOT) * (box[2] - box[0]) / (margins[-1] + margins[1]))
    down = min(1, (1 - LEAST_PLOT) * (box[3] - box[1]) / (margins[-1j] + margins[1j]))
    return (
        box[0] + across * margins[-1],
        box[1] + down * margins[-1j],
        box[2] - across * margins[1],
        box[3] - down * margins[1j],
    )


def _paint_surround(sheet: Sheet, rng: Random, theme: Theme) -> Box:
    """Paint the heading, footer and margin, and give the box that is left."""
    em, x1, y1 = theme.em, sheet.extent.real, sheet.extent.imag
    roomy, top = y1 > 22 * em, 0.0
    if rng.random() < 0.1:
        sheet.stroke(
            corners((1.5, 1.5, x1 - 1.5, y1 - 1.5)), Pen(mix(theme.ink, theme.page, rng.random())), closed=True
        )
    if rng.random() < (0.45 if theme.web else 0.25):
        top = em * (rng.uniform(1.8, 7) if theme.web and roomy else rng.choice((1.9, 1.9, 3)))
        notes.paint_heading(sheet, rng, theme, (0, 0, x1, top))
    if roomy and rng.random() < (0.5 if theme.web else 0.2):
        y1 -= em * rng.uniform(1.5, 6 if theme.web else 4)
        notes.paint_footer(sheet, rng, theme, (0, y1, x1, sheet.extent.imag))
    if x1 > 25 * em and rng.random() < (0.25 if theme.web else 0.07):
        x1 -= em * (3.5 if theme.web else 2)
        notes.paint_margin(sheet, rng, theme, (x1, 0, sheet.extent.real, y1))
    return 0, top, x1, y1


def paint_chart(sheet: Sheet, rng: Random, theme: Theme, sort: Sort, room: Box | None = None) -> None:
    """In `room`, or else on the whole sheet with a heading and notes round it."""
    em, count, level = theme.em, rng.choice(sort.series), rng.random() < sort.level
    x0, y0, x1, y1 = outer = room or _paint_surround(sheet, rng, theme)
    round_, forest = sort.painter is fields.paint_pie, sort.painter is summaries.paint_forest
    axes = [] if round_ else _plan_axes(rng, theme, sort, complex(x1 - x0, y1 - y0), level, count)
    margins: dict[complex, float] = {side: em * rng.uniform(0.3, 1.6) for side in (1, -1, 1j, -1j)}
    if rng.random() < 0.12:  # cut from a page with no room to spare
        margins = {side: em * rng.uniform(-0.35, 0.3) + 0.4 * em * (side in (1, -1j)) for side in margins}
    margins[1] += em * (rng.uniform(10, 20) if forest else 5 if sort.painter is fields.paint_heat_map else 0.5)
    if rng.random() < (0.5 if theme.web else 0.15):
        margins[rng.choice((1, 1, 1, 1j, -1j))] += em * rng.uniform(1, 6)
    for axis in axes:
        margins[axis.outward] += axis.depth if axis.line in (0, 1) else 2 * em
    legend = None
    if rng.random() < (0.3 if round_ else 0.9 if count > 1 else 0 if forest else 0.22):
        count += 2 * (count > 1 and not sort.filled and rng.random() < 0.15)
        legend = plan_legend(
            rng, theme, count, x1 - x0, sort.painter in (curves.paint_lines, curves.paint_curves, curves.paint_steps)
        )
        side = {"right": 1, "ends": 1, "top": -1j, "bottom": 1j}.get(legend.place)
        if side:
            margins[side] += legend.size.real if side == 1 else legend.size.imag
    box = _inset(outer, margins)
    slots = axes[0].places if axes and axes[0].categorical else []
    plot = Plot(
        sheet, rng, theme, box, level, slots, pick_looks(rng, theme, count, sort.filled), axes[0].gutter if axes else 0
    )
    axes_first = rng.random() < 0.5 and not sort.filled
    if axes:
        paint_grid(sheet, rng, theme, box, axes)
        notes.paint_backdrop(plot)
    if axes_first:
        paint_axes(sheet, rng, theme, box, axes)
    sort.painter(plot)
    if axes and not axes_first:
        paint_axes(sheet, rng, theme, box, axes)
    if legend:
        x = rng.choice((box[0], (x1 - legend.size.real) / 2, (x1 - legend.size.real) / 2))
        corner = {
            "right": complex(x1 - legend.size.real, rng.uniform(box[1], max(box[1], box[3] - legend.size.imag))),
            "top": complex(min(x, x1 - legend.size.real), y0),
            "bottom": complex(min(x, x1 - legend.size.real), y1 - legend.size.imag),
        }.get(legend.place)
        paint_legend(plot, legend, clear_corner(plot, legend.size) if corner is None else corner)
    notes.paint_remarks(plot)
