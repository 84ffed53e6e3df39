"""Bars: grouped, stacked, floating and in histograms."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from derender.lab.generate.chart.paint import words
from derender.lab.generate.chart.paint.plot import Plot
from derender.lab.generate.chart.paint.sheet import Brush, Pen, Summary
from derender.lab.generate.chart.paint.styles import Look, log_uniform, pick_looks
from derender.scene.boxes import bounds


def _bar(plot: Plot, outline: list[complex], look: Look, parted: bool = False, inset: bool = False) -> None:
    """An `inset` outline lies wholly inside the bar."""
    if plot.habit[0] > 0.96:  # a shadow, as spreadsheets draw
        plot.sheet.fill([at + 0.2 * plot.theme.em * (1 + 0.3j) for at in outline], Brush(plot.theme.ink, 0.25))
    plot.sheet.fill(outline, look.brush, "bar")
    if look.outline and inset:
        with plot.sheet.clipped(bounds([(z.real, z.imag) * 2 for z in outline])):
            plot.sheet.stroke(outline, replace(look.outline, width=2.5 * look.outline.width), closed=True)
    elif pen := look.outline or (Pen(plot.theme.page, 0.8) if parted else None):
        plot.sheet.stroke(outline, pen, closed=True)
    plot.sheet.labels.line("edge", outline, closed=True)
    plot.sheet.take(outline)


def paint_bars(plot: Plot) -> None:
    rng, web = plot.rng, plot.theme.web
    offsets, width = plot.lanes(
        len(plot.looks), rng.uniform(0.4, 0.94), rng.choice((0, 0, 0.1, 0.25)) * (len(plot.looks) > 1)
    )
    zero = rng.uniform(0.2, 0.6) if rng.random() < 0.12 else 0.0
    across = width * abs(plot.along)
    whiskers, dotted = not web and across > 5 and rng.random() < 0.7, not web and across > 7 and rng.random() < 0.5
    both, behind, black = rng.random() < 0.65, rng.random() < 0.12, rng.random() < 0.4
    inset, lopsided = not web and rng.random() < 0.08, rng.random() < 0.1
    cap = min(across * rng.choice((0, 0.12, 0.25, 0.25, 0.35, 0.45)), plot.theme.em * 2)
    font, inside = plot.value_font(), rng.random() < 0.3
    room = across > (0.9 if plot.level else 1.6) * font.em
    printed = (
        words.values(rng, len(plot.slots) * len(offsets)) if room and rng.random() < (0.75 if web else 0.07) else []
    )
    tops, top, skew = [], rng.uniform(0.4 if whiskers else 0.6, 0.95), rng.choice((0.3, 0.6, 1, 1, 2.5))
    under = rng.random() < 0.5  # whether dots lie under the error bars
    missing = rng.choice((0, 0, 0, 0.03, 0.1, 0.5 * (len(plot.slots) > 8)))
    heights = top * plot.random.uniform(0.01, 1, (len(plot.slots), len(offsets))) ** skew
    heights = -np.sort(-heights, axis=0) if web and rng.random() < 0.4 else heights
    for index, series, u, look in plot.places(offsets):
        if rng.random() < missing:
            continue
        v = float(heights[index, series]) * (0.03 if dotted and rng.random() < 0.08 else 1)
        way = 1 if v > zero else -1
        v = zero + way * max(abs(v - zero), 1.2 / abs(plot.up))
        error = min(abs(v - zero) * log_uniform(rng, 0.02, 0.6), 1 - v) * whiskers * (rng.random() > 0.04)
        inward = min(error * (rng.uniform(0.4, 1.3) if lopsided else 1), abs(v - zero))
        ends = [plot.at(u, v + way * error), *[plot.at(u, v - way * inward)] * (both and not behind)]
        _bar(plot, plot.rectangle(u - width / 2, u + width / 2, zero, v), look, inset=inset)
        plot.sheet.summaries.append(Summary("bar", plot.at(u, v), way * plot.up, across))
        unseen = max(abs(a - b) for a, b in zip(look.whisker.colour, look.brush.colour, strict=True)) < 25
        plot.whisker(plot.at(u, v), ends[: 2 - unseen], look.whisker, cap)
        high = v + way * error
        if dotted:
            sample = plot.sample(v, error or 0.01 * v, rng.choice((3, 3, 3, 4, 5, 6, 8, 12)))
            high = max(high, plot.dots(plot.dot_symbol(look, black, width), u, width, sample))
            if under:
                plot.whisker(plot.at(u, v), ends[: 2 - unseen], look.whisker, cap)
        tops.append((u, max(high, zero)))
        if printed and inside and abs(v - zero) * abs(plot.up) > 3.5 * font.em:
            _inscribe(plot, printed.pop(), plot.at(u, (v + zero) / 2), look, font.em, font.bold)
        elif printed:
            plot.beyond(printed.pop(), plot.at(u, high), font, value=True, way=way)
    if zero:
        plot.sheet.stroke([plot.at(0, zero), plot.at(1, zero)], Pen(plot.theme.ink, plot.theme.rule), "grid")
    if tops and across > 7 and (whiskers or (not web and not printed and rng.random() < 0.4)):
        plot.significance(tops)
    if len(plot.slots) > 3 and not plot.level and not dotted and rng.random() < 0.07:
        look = pick_looks(rng, plot.theme, 1, filled=False)[0]
        path = plot.path(np.array(plot.slots), plot.random.uniform(0.3, 0.95, len(plot.slots)))
        plot.curve(path, look.pen)
        if rng.random() < 0.6:
            plot.sheet.markers(path, look.symbol)


def _inscribe(plot: Plot, text: str, at: complex, look: Look, em: float, bold: bool) -> None:
    font = replace(
        plot.theme.font, em=em, bold=bold, colour=(255, 255, 255) if sum(look.brush.colour) < 450 else (0, 0, 0)
    )
    if bold and len(plot.slots) % 3:
        font = replace(font, colour=(255, 255, 255), halo=(0, 0, 0))
    plot.sheet.write(text, at, font, "value")


def paint_stacks(plot: Plot) -> None:
    rng, font = plot.rng, plot.value_font()
    width, full, parted = plot.pitch * rng.uniform(0.45, 0.95), rng.random() < 0.45, rng.random() < 0.3
    printed = width * abs(plot.along) > 1.2 * font.em and rng.random() < (0.6 if plot.theme.web else 0.1)
    diverging, crowded = plot.level and rng.random() < 0.25, rng.choice((1, 1, 0.5))
    shares = plot.random.dirichlet(np.full(len(plot.looks), 1.5))
    texts = words.values(rng, len(plot.slots) * len(plot.looks))
    for u in plot.slots:
        parts = plot.random.dirichlet(shares * 15 + 0.3) * (0.5 if diverging else 1 if full else rng.uniform(0.2, 0.95))
        levels = np.r_[0, parts.cumsum()]
        levels += 0.5 - levels[len(parts) // 2] if diverging else 0
        spans = list(zip(plot.looks, levels.tolist(), levels[1:].tolist(), strict=False))
        if plot.level and plot.theme.web and u == plot.slots[0] and rng.random() < 0.4:
            _paint_headings(plot, levels.tolist())
        for look, low, high in spans:
            _bar(plot, plot.rectangle(u - width / 2, u + width / 2, low, high), look, parted)
        for look, low, high in spans:
            if printed and (high - low) * abs(plot.up) > (font.width(texts[-1]) if plot.level else font.em) * crowded:
                _inscribe(plot, texts.pop(), plot.at(u, (low + high) / 2), look, font.em, font.bold)


def _paint_headings(plot: Plot, levels: list[float]) -> None:
    """The name of each series over its part of the first row."""
    for look, name, low, high in zip(
        plot.looks, words.names(plot.rng, len(plot.looks)), levels, levels[1:], strict=False
    ):
        font = replace(plot.theme.font, colour=plot.rng.choice((look.colour, plot.theme.ink)), bold=True)
        letters = int((high - low) * abs(plot.up) / font.em / 0.65)
        plot.sheet.write(name[:letters].strip(), plot.at(0, (low + high) / 2) - 0.5j * font.em, font, "name")


def paint_histogram(plot: Plot) -> None:
    rng = plot.rng
    count = rng.randint(6, max(7, min(45, int(abs(plot.along) / 6))))
    edges = np.linspace(rng.choice((0, 0.05)), rng.choice((1, 0.95)), count + 1)
    parted = rng.random() < 0.5
    for look in plot.looks:
        bell = 0.85 * np.exp(-(((edges - rng.uniform(0.1, 0.7)) / rng.uniform(0.15, 0.4)) ** 2))
        look = replace(look, brush=replace(look.brush, alpha=0.6)) if len(plot.looks) > 1 else look
        for u0, u1, v in zip(edges, edges[1:], bell * plot.random.uniform(0.7, 1.15, count + 1), strict=False):
            if v * abs(plot.up) > 1:
                _bar(plot, plot.rectangle(u0, u1, 0, v), look, parted)
        if rng.random() < 0.2:
            plot.curve(plot.path(edges, bell), replace(look.pen, colour=plot.theme.ink), fitted=True)


def paint_ranges(plot: Plot) -> None:
    """Floating bars, as in a Gantt chart or a waterfall."""
    width, start = plot.pitch * plot.rng.uniform(0.4, 0.85), 0.02
    for u in plot.slots:
        length = plot.rng.uniform(0.05, 0.4)
        _bar(
            plot,
            plot.rectangle(u - width / 2, u + width / 2, start, min(start + length, 1)),
            plot.rng.choice(plot.looks),
        )
        if plot.level and len(plot.slots) % 2:
            name, font = words.phrase(plot.rng, 1, 2), plot.theme.font
            if font.width(name) < length * abs(plot.up):
                _inscribe(plot, name, plot.at(u, start + length / 2), plot.looks[0], font.em, bold=False)
            else:
                plot.beyond(name, plot.at(u, start + length), font, value=True)
        start = min(start + plot.rng.uniform(0, 1.6) / len(plot.slots), 0.85)
