"""Summaries of samples: boxes, violins, means and forest plots."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from derender.lab.generate.chart.paint import words
from derender.lab.generate.chart.paint.plot import Plot
from derender.lab.generate.chart.paint.sheet import Brush, Pen, Summary, Symbol
from derender.lab.generate.chart.paint.styles import DASHES, any_colour, log_uniform, mix


def paint_boxes(plot: Plot) -> None:
    rng, sheet, theme = plot.rng, plot.sheet, plot.theme
    offsets, width = plot.lanes(len(plot.looks), rng.uniform(0.35, 0.85), 0.15 * (len(plot.looks) > 1))
    tops = []
    violin, dotted, black, means, notched = (rng.random() < share for share in (0.1, 0.4, 0.4, 0.15, 0.05))
    plot.key = rng.choice(("patch", "patch", "patch", "marker"))
    cap, dash = rng.choice((0, 0.25, 0.25, 0.5)), DASHES[3] if rng.random() < 0.25 else ()
    heavy, own_edge, empty = rng.choice((1, 1, 2, 3)), rng.random() < 0.3, rng.random() < 0.35
    for _, _, u, look in plot.places(offsets):
        v, spread = rng.uniform(0.05, 0.8), log_uniform(rng, 0.012, 0.19)
        below, above, down, up = spread * np.where(
            plot.random.uniform(size=4) < 0.05, 0, plot.random.gamma(2.5, 0.3, 4)
        )
        q1, q3, far = max(v - below, 0.02), min(v + above, 0.98), rng.choice((1.5, 1.5, 1.5, 2.5, 7))
        low, high = max(q1 - far * down, 0.01), min(q3 + far * up, 0.99)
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
        waist = half / 2 if notched and not violin else half
        if waist < half:
            vs = np.array([q1, (q1 + v) / 2, v, (v + q3) / 2, q3])
            halves = np.array([half, half, waist, half, half])
            box = np.r_[plot.path(u - halves, vs), plot.path(u + halves, vs)[::-1]].tolist()
        sheet.fill(box, brush, "box")
        sheet.stroke(box, pen, "edge", closed=True)
        sheet.take(box)
        hinges = plot.at(u, q1), plot.at(u, q3)
        sheet.summaries.append(Summary("box", plot.at(u, v), plot.up, 2 * half * abs(plot.along), hinges))
        sheet.stroke([plot.at(u - waist, v), plot.at(u + waist, v)], replace(pen, width=pen.width * heavy), "median")
        for hinge, end in ((q1, low), (q3, high)):
            plot.whisker(
                plot.at(u, hinge), [plot.at(u, end)], replace(pen, dash=dash), 2 * cap * half * abs(plot.along)
            )
        symbol = plot.dot_symbol(look, black, width)
        if dotted:
            inner = np.interp(plot.random.uniform(0, 4, rng.randint(3, 24)), range(5), (low, q1, v, q3, high))
            outer = [high + rng.uniform(0.02, 0.25) for _ in range(rng.choice((0, 0, 1, 2)))]
            high = plot.dots(symbol, u, width * 0.8, np.r_[low, inner, high, outer])
        elif rng.random() < 0.35:
            limit, end = rng.choice(((1, high), (1, high), (0, low)))
            high = max(high, plot.dots(symbol, u, 0, end + (limit - end) * plot.random.uniform(size=rng.randint(1, 3))))
        if means:
            plot.dots(replace(plot.looks[0].symbol, size=symbol.size), u, 0, plot.random.normal(v, spread / 3, 1))
        tops.append((u, high))
    plot.significance(tops)


def paint_means(plot: Plot) -> None:
    """A marker or a short line for each mean, with its error bar, and often the observations."""
    rng, sheet = plot.rng, plot.sheet
    offsets, width = plot.lanes(len(plot.looks), rng.uniform(0.35, 0.75))
    grown, tint, most = (
        rng.choice((1, 1.2, 1.7)),
        any_colour(rng) if rng.random() < 0.2 else None,
        rng.choice((9, 22, 45)),
    )
    lined, tops, plot.key = rng.random() < 0.58, [], "marker"
    dotted, black, heavy = rng.random() < (0.9 if lined else 0.15), rng.random() < 0.15, rng.choice((1, 1, 1.6))
    cap = width * abs(plot.along) * rng.choice((0.25, 0.25, 0.15, 0.35) if lined else (0, 0, 0.08, 0.15))
    whiskers, lopsided, covered = not lined or rng.random() < 0.8, rng.random() < 0.25, lined and rng.random() < 0.4
    ways = (1,) if rng.random() < 0.08 else (1, -1)
    for _, _, u, look in plot.places(offsets):
        v = rng.uniform(0.17, 0.87) ** 2
        error = min(log_uniform(rng, 0.012, 0.22), 1.2 * v)
        high, symbol = v + error, plot.dot_symbol(look, black, width)
        symbol = symbol if lined else replace(symbol, size=max(2.2, symbol.size * 0.6))
        sample = plot.sample(v, error, rng.randint(3, most))
        if dotted and not covered:
            high = max(high, plot.dots(symbol, u, width, sample))
        if whiskers:
            ends = [plot.at(u, max(v + way * error * (rng.uniform(0.4, 1.4) if lopsided else 1), 0)) for way in ways]
            plot.whisker(plot.at(u, v), ends, look.whisker, cap)
        if lined:
            pen = Pen(tint or look.whisker.colour, look.whisker.width * heavy)
            sheet.stroke([plot.at(u - width / 2, v), plot.at(u + width / 2, v)], pen, "median")
            sheet.summaries.append(Summary("mean", plot.at(u, v), plot.up, width * abs(plot.along)))
        else:
            plot.points(np.array([plot.at(u, v)]), replace(look.symbol, size=max(look.symbol.size * grown, 3.5)))
        if dotted and covered:
            high = max(high, plot.dots(symbol, u, width, sample))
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
            sheet.summaries.append(Summary("marker", plot.at(u, v), plot.up, 0.6 * row))
            sheet.stems[plot.at(u, v)] = tips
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
            plot.points(np.array([plot.at(u, v)]), square)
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
