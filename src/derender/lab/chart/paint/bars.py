"""Marks that stand on categories: bars, boxes, violins, means and forest plots."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from derender.lab.chart.paint import words
from derender.lab.chart.paint.plot import Plot
from derender.lab.chart.paint.sheet import Brush, Pen, Symbol
from derender.lab.chart.paint.styles import DASHES, Look, log_uniform, mix, pick_looks


def _bar(plot: Plot, outline: list[complex], look: Look, parted: bool = False) -> None:
    plot.sheet.fill(outline, look.brush, "bar")
    if pen := look.outline or (Pen(plot.theme.page, 0.8) if parted else None):
        plot.sheet.stroke(outline, pen, closed=True)
    plot.sheet.labels.line("edge", outline, closed=True)
    plot.sheet.take(outline)


def _own_looks(plot: Plot) -> list[Look] | None:
    """A look for each category of a lone series, now and then."""
    if len(plot.looks) == 1 and len(plot.slots) < 12 and plot.rng.random() < (0.2 if plot.theme.web else 0.5):
        return pick_looks(plot.rng, plot.theme, len(plot.slots), filled=True)
    return None


def _dots(plot: Plot, symbol: Symbol, u: float, width: float, v: float, spread: float, count: int) -> float:
    """The observations behind a summary. Gives the highest."""
    vs = np.clip(plot.random.normal(v, spread, count), 0.005, 0.99)
    plot.sheet.markers(plot.path(u + plot.random.uniform(-0.4, 0.4, count) * width, vs), symbol, "individual")
    return float(vs.max())


def _dot_symbol(plot: Plot, look: Look, black: bool, width: float) -> Symbol:
    size = max(2.5, min(look.symbol.size, 0.45 * width * abs(plot.along), 0.9 * plot.theme.em))
    if black:
        return Symbol("circle", size, Brush(plot.theme.ink), None)
    return replace(look.symbol, size=size, pen=look.symbol.pen or Pen(mix(look.colour, plot.theme.ink, 0.5), 0.6))


def paint_bars(plot: Plot) -> None:
    rng, web = plot.rng, plot.theme.web
    offsets, width = plot.lanes(
        len(plot.looks), rng.uniform(0.4, 0.94), rng.choice((0, 0, 0.1, 0.25)) * (len(plot.looks) > 1)
    )
    zero = rng.uniform(0.2, 0.6) if rng.random() < 0.12 else 0.0
    across = width * abs(plot.along)
    whiskers, dotted = not web and rng.random() < 0.75, not web and across > 8 and rng.random() < 0.4
    both, behind, black = rng.random() < 0.55, rng.random() < 0.15, rng.random() < 0.5
    cap = min(across * rng.choice((0, 0.12, 0.25, 0.25, 0.35)), plot.theme.em * 1.5)
    font, inside = plot.value_font(), rng.random() < 0.3
    room = across > (0.9 if plot.level else 1.6) * font.em
    printed = (
        words.values(rng, len(plot.slots) * len(offsets)) if room and rng.random() < (0.75 if web else 0.07) else []
    )
    own, tops, top, skew = (
        _own_looks(plot),
        [],
        rng.uniform(0.4 if whiskers else 0.6, 0.95),
        rng.choice((0.3, 0.6, 1, 1, 2.5)),
    )
    missing = rng.choice((0, 0, 0, 0.03, 0.1, 0.5 * (len(plot.slots) > 8)))
    heights = top * plot.random.uniform(0.01, 1, (len(plot.slots), len(offsets))) ** skew
    heights = -np.sort(-heights, axis=0) if web and rng.random() < 0.4 else heights
    for index, slot in enumerate(plot.slots):
        for offset, series, v in zip(offsets, plot.looks, heights[index].tolist(), strict=True):
            if rng.random() < missing:
                continue
            u, look, way = slot + offset, own[index] if own else series, 1 if v > zero else -1
            v = zero + way * max(abs(v - zero), 1.2 / abs(plot.up))
            error = min(abs(v - zero) * log_uniform(rng, 0.04, 0.45), 1 - v) * whiskers
            ends = [plot.at(u, v + way * error), *[plot.at(u, v - way * error)] * (both and not behind)]
            _bar(plot, plot.rectangle(u - width / 2, u + width / 2, zero, v), look)
            unseen = look.whisker.colour == look.brush.colour
            plot.whisker(plot.at(u, v), ends[: 2 - unseen], look.whisker, cap)
            high = v + way * error
            if dotted:
                symbol = _dot_symbol(plot, look, black, width)
                high = max(high, _dots(plot, symbol, u, width, v, 1.5 * error + 0.01, rng.randint(3, 8)))
            tops.append((u, max(high, zero)))
            if printed and inside and abs(v - zero) * abs(plot.up) > 3.5 * font.em:
                _inscribe(plot, printed.pop(), plot.at(u, (v + zero) / 2), look, font.em, font.bold)
            elif printed:
                plot.beyond(printed.pop(), plot.at(u, high), font, value=True, way=way)
    if zero:
        plot.sheet.stroke([plot.at(0, zero), plot.at(1, zero)], Pen(plot.theme.ink, plot.theme.rule), "grid")
    if whiskers and tops and across > 7:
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


def paint_boxes(plot: Plot) -> None:
    rng, sheet, theme = plot.rng, plot.sheet, plot.theme
    offsets, width = plot.lanes(len(plot.looks), rng.uniform(0.35, 0.85), 0.15 * (len(plot.looks) > 1))
    own, tops = _own_looks(plot), []
    violin, dotted, black, means = (rng.random() < share for share in (0.1, 0.4, 0.4, 0.15))
    cap, dash = rng.choice((0, 0.25, 0.25, 0.5)), DASHES[3] if rng.random() < 0.25 else ()
    heavy, own_edge, empty = rng.choice((1, 1, 2, 3)), rng.random() < 0.35, rng.random() < 0.35
    for index, slot in enumerate(plot.slots):
        for offset, series in zip(offsets, plot.looks, strict=True):
            u, look, v, spread = (
                slot + offset,
                own[index] if own else series,
                rng.uniform(0.15, 0.75),
                log_uniform(rng, 0.03, 0.17),
            )
            q1, q3 = max(v - spread * rng.uniform(0.2, 1.2), 0.02), v + spread * rng.uniform(0.2, 1.2)
            low, high = max(q1 - spread * rng.uniform(0.1, 2), 0.01), min(q3 + spread * rng.uniform(0.1, 2.5), 0.99)
            pen = Pen(look.colour if own_edge else theme.ink, look.whisker.width)
            brush = replace(
                look.brush,
                colour=mix(
                    look.brush.colour,
                    theme.page,
                    1 if empty else 0.55 if own_edge or look.colour == theme.ink else 0.15,
                ),
            )
            half = width / 2
            if violin:
                vs = np.linspace(low, high, 24)
                bulge = half * np.exp(-(((vs - v) / (1.3 * spread)) ** 2))
                outline = np.r_[plot.path(u - bulge, vs), plot.path(u + bulge, vs)[::-1]]
                sheet.fill(outline, brush, "band")
                sheet.stroke(outline, pen, closed=True)
                half /= 4
            box = plot.rectangle(u - half, u + half, q1, q3)
            sheet.fill(box, brush, "box")
            sheet.stroke(box, pen, "edge", closed=True)
            sheet.take(box)
            sheet.stroke([plot.at(u - half, v), plot.at(u + half, v)], replace(pen, width=pen.width * heavy), "median")
            for hinge, end in ((q1, low), (q3, high)):
                plot.whisker(
                    plot.at(u, hinge), [plot.at(u, end)], replace(pen, dash=dash), 2 * cap * half * abs(plot.along)
                )
            symbol = _dot_symbol(plot, look, black, width)
            if dotted:
                high = max(high, _dots(plot, symbol, u, width * 0.8, v, 1.4 * spread, rng.randint(5, 20)))
            elif rng.random() < 0.35 and high < 0.9:
                high = _dots(plot, symbol, u, 0, (high + 1) / 2, (1 - high) / 4, rng.randint(1, 3))
            if means:
                _dots(plot, replace(plot.looks[0].symbol, size=symbol.size), u, 0, v, spread / 3, 1)
            tops.append((u, high))
    plot.significance(tops)


def paint_means(plot: Plot) -> None:
    """A marker or a short line for each mean, with its error bar, and often the observations."""
    rng, sheet = plot.rng, plot.sheet
    offsets, width = plot.lanes(len(plot.looks), rng.uniform(0.35, 0.75))
    grown = rng.choice((1, 1.2, 1.7))
    lined, own, tops, plot.key = rng.random() < 0.58, _own_looks(plot), [], "marker"
    dotted, black, heavy = rng.random() < (0.9 if lined else 0.15), rng.random() < 0.15, rng.choice((1, 1, 1.6))
    cap = width * abs(plot.along) * rng.choice((0.25, 0.25, 0.15) if lined else (0, 0, 0.08, 0.15))
    for index, slot in enumerate(plot.slots):
        for offset, series in zip(offsets, plot.looks, strict=True):
            u, look, v, error = (
                slot + offset,
                own[index] if own else series,
                rng.uniform(0.08, 0.75),
                log_uniform(rng, 0.025, 0.25),
            )
            high = v + error
            if dotted:
                symbol = _dot_symbol(plot, look, black, width)
                symbol = symbol if lined else replace(symbol, size=max(2.2, symbol.size * 0.6))
                high = max(high, _dots(plot, symbol, u, width, v, error * rng.uniform(1, 2), rng.randint(4, 22)))
            if not lined or len(plot.slots) % 5:
                plot.whisker(plot.at(u, v), [plot.at(u, max(v - error, 0)), plot.at(u, v + error)], look.whisker, cap)
            if lined:
                pen = replace(look.whisker, width=look.whisker.width * heavy)
                sheet.stroke([plot.at(u - width / 2, v), plot.at(u + width / 2, v)], pen, "median")
            else:
                sheet.markers([plot.at(u, v)], replace(look.symbol, size=max(look.symbol.size * grown, 3.5)))
            tops.append((u, high))
    plot.significance(tops)


def paint_forest(plot: Plot) -> None:
    rng, sheet, theme, look = plot.rng, plot.sheet, plot.theme, plot.looks[0]
    null, centre, row = rng.uniform(0.2, 0.6), rng.uniform(0.3, 0.65), plot.pitch * abs(plot.along)
    sheet.stroke([plot.at(0, null), plot.at(1, null)], Pen(theme.ink, theme.rule), "rule")
    if rng.random() < 0.6:
        sheet.stroke([plot.at(0, centre), plot.at(1, centre)], Pen(look.colour, 0.8, rng.choice(DASHES)), "rule")
    columns, apart = int(plot.gutter / theme.em / 3.2) * rng.randint(0, 1), theme.em * rng.uniform(0.5, 4)
    for end in (0, 1) if rng.random() < 0.6 else ():
        y = plot.at(end, 0).imag
        sheet.stroke(
            [complex(theme.em, y), complex(sheet.extent.real - theme.em, y)], Pen(theme.ink, theme.rule), "grid"
        )
    stata, cap, weighted = rng.random() < 0.4, rng.choice((0, 0, 0, 0.2 * row)), rng.random() < 0.8
    for index, u in enumerate(plot.slots):
        v, error = min(max(rng.gauss(centre, 0.12), 0.05), 0.95), log_uniform(rng, 0.03, 0.35)
        if index == len(plot.slots) - 1 or rng.random() < 0.06:
            error = min(error, 0.12)
            tips = [plot.at(u, v - error), plot.at(u, v + error)]
            diamond = [tips[0], plot.at(u, v) - 0.4j * row, tips[1], plot.at(u, v) + 0.4j * row]
            sheet.fill(diamond, Brush(theme.panel if stata else look.colour))
            sheet.stroke(diamond, Pen(look.colour, theme.rule), closed=True)
            sheet.labels.line("whisker", tips)
            sheet.labels.peak("marker", plot.at(u, v), 2.2)
            sheet.labels.describe([plot.at(u, v)], marker_role="data", shape="diamond", hollow=stata)
            for tip in tips:
                sheet.labels.peak("whisker_end", tip)
        else:
            size = max(2.8, row * (min(0.9, 0.035 / error + 0.15) if weighted else 0.4))
            square = Symbol(
                "square" if weighted else look.symbol.shape,
                size,
                Brush((170, 170, 170) if stata else look.colour),
                None if weighted else look.symbol.pen,
            )
            sheet.markers([plot.at(u, v)], square)
            plot.whisker(
                plot.at(u, v),
                [plot.at(u, max(v - error, 0)), plot.at(u, min(v + error, 1))],
                Pen(theme.ink, theme.rule),
                cap,
            )
            if stata:
                sheet.markers([plot.at(u, v)], Symbol("diamond", min(size, 3), Brush(theme.ink), None), None)
        printed = f"{v * 3:.2f} ({v:.2f}, {v * 5:.2f})"
        sheet.write(printed, plot.at(u, 1) + apart, theme.font, "value", 0)
        sheet.write(f"{error * 40:.2f}", plot.at(u, 1) + apart + 10 * theme.em, theme.font, "value", 0)
        for column, text in enumerate(words.values(rng, columns)):
            sheet.write(text[:4].strip(" ,"), plot.at(u, 0) - (0.5 + 3.2 * column) * theme.em, theme.font, "value", 1)
    for at in (plot.at(0, 1) + 4 * theme.em, plot.at(0, 0) - 8 * theme.em):
        sheet.write(words.phrase(rng, 1, 2), at - 0.6j * theme.em, replace(theme.font, bold=stata), "note")
