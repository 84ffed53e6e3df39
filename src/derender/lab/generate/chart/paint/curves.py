"""Marks on two scales: points, lines, fitted curves, steps and areas."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from derender.lab.generate.chart.paint import words
from derender.lab.generate.chart.paint.plot import Plot
from derender.lab.generate.chart.paint.sheet import Brush, Pen, Summary, Symbol
from derender.lab.generate.chart.paint.styles import DASHES, Look, any_colour, log_uniform, mix
from derender.scene.base import Array
from derender.scene.boxes import grown


def _trend(plot: Plot, us: Array, sort: int) -> Array:
    """A smooth function of one of six sorts, within the plot."""
    rng = plot.rng
    middle, width = rng.uniform(0.2, 0.8), log_uniform(rng, 0.04, 0.3)
    shape = (
        us,
        1 / (1 + np.exp((middle - us) / (0.6 * width))),
        np.exp(-us / (2 * width)),
        np.exp(-(((us - middle) / (1.5 * width)) ** 2)),
        np.sin(us * rng.uniform(2, 16) + rng.uniform(0, 6)),
        us ** rng.uniform(0.3, 4),
    )[sort]
    shape = (shape - shape.min()) / (np.ptp(shape) + 1e-9)
    start, end = rng.uniform(0.02, 0.5), rng.uniform(0.3, 0.95)
    trend: Array = start + (end - start) * (shape if rng.random() < 0.7 else 1 - shape)
    return trend


def _walk(plot: Plot, count: int) -> Array:
    rng = plot.rng
    steps = plot.random.normal(size=count)
    walk = rng.choice((steps.cumsum(), steps.cumsum(), (steps + 0.8).cumsum(), steps, np.abs(steps) ** 3))
    low = rng.uniform(0.0, 0.55)
    scaled: Array = low + (walk - walk.min()) / (np.ptp(walk) + 1e-9) * rng.uniform(0.15, 1) * (0.97 - low)
    return scaled


def _band(plot: Plot, us: Array, vs: Array, look: Look) -> None:
    rng = plot.rng
    reach = rng.uniform(0.03, 0.12) * (1 + rng.uniform(0, 4) * (us - rng.uniform(0.3, 0.6)) ** 2)
    sides = plot.path(us, np.clip(vs - reach, 0, 1)), plot.path(us, np.clip(vs + reach, 0, 1))
    sort = rng.random()
    if sort < 0.8:
        colour = rng.choice((look.colour, look.colour, (110, 110, 110), any_colour(rng)))
        plot.sheet.fill(np.r_[sides[0], sides[1][::-1]], Brush(colour, rng.uniform(0.12, 0.4)), "band")
    for side in sides if sort > 0.65 else ():
        plot.curve(side, Pen(look.colour, max(0.6, look.pen.width / 2), rng.choice(((), *DASHES))), fitted=True)


def _whiskers(plot: Plot, centres: Array, look: Look, cap: float, ways: list[complex], reach: float) -> None:
    x0, y0, x1, y1 = plot.box
    for centre in centres.tolist():
        lengths = reach * plot.random.uniform(0.3, 1.6, 3) * abs(plot.up)  # down, up and sideways
        ends = [centre + way * lengths[2 if way.real else int(way.imag < 0 and plot.habit[0] < 0.2)] for way in ways]
        ends = [complex(min(max(z.real, x0), x1), min(max(z.imag, y0), y1)) for z in ends]
        plot.whisker(centre, [end for end in ends if abs(end - centre) > look.symbol.size * 0.5], look.whisker, cap)


def _cloud(plot: Plot, count: int, grid: Array, trend: Array, spacing: float) -> Array:
    """Points round a trend. `spacing` picks how they lie along it: in steps, in columns, piled at one end or freely."""
    rng = plot.rng
    shares = plot.random.uniform(size=count) ** rng.choice((1, 1, 1, 2, 3))
    us = grid[0] + (grid[-1] - grid[0]) * shares
    if spacing < 0.28:
        us = np.linspace(0.03, 0.97, count) if spacing < 0.17 else (us * 14).round() / 14
    spread = log_uniform(rng, 0.012, 0.25) * (0.25 + 1.3 * us if rng.random() < 0.3 else 1)
    vs = np.interp(us, grid, trend) + plot.random.normal(0, 1, count) * spread
    if rng.random() < 0.12:  # most of them are next to nothing
        vs = vs * plot.random.uniform(size=count) ** 6
    return np.asarray(plot.path(us, np.maximum(vs, 0))[(vs > -0.08) & (vs < 1)])


def _motley(plot: Plot, symbol: Symbol, sized: bool, tinted: bool) -> Symbol:
    """For a few points of a series whose sizes or colours are data too."""
    if sized:
        symbol = replace(symbol, size=min(max(symbol.size * log_uniform(plot.rng, 0.4, 2.2), 1.8), 30))
    if tinted and symbol.brush and not symbol.hollow:
        return replace(symbol, brush=replace(symbol.brush, colour=any_colour(plot.rng, 0.6)))
    return (
        replace(symbol, pen=replace(symbol.pen, colour=any_colour(plot.rng, 0.6))) if tinted and symbol.pen else symbol
    )


def paint_scatter(plot: Plot) -> None:
    rng, plot.key = plot.rng, "marker"
    total = log_uniform(rng, 8, 300 if plot.looks[0].symbol.size < 6.5 else 130)
    fitted, banded, sort = rng.random() < 0.5, rng.random() < 0.35, rng.choice((0, 0, 0, 1, 2, 3, 5))
    whiskers, cap = total < 45 and rng.random() < 0.3, rng.choice((0, 0, 0.3, 0.45)) * plot.theme.em
    ways = rng.choice(([1j, -1j], [1j, -1j], [1j, -1j], [1j, -1j, 1, -1]))
    sized, tinted, over, shared = (rng.random() < share for share in (0.09, 0.07, 0.5, 0.4))
    grid, spacing = np.linspace(rng.choice((0, 0.04)), rng.choice((1, 0.95)), 48), rng.random()
    trend, fits, points = _trend(plot, grid, sort), [], []
    for look in plot.looks:
        trend = trend * rng.uniform(0.85, 1) if shared else _trend(plot, grid, sort)
        centres = _cloud(plot, max(3, round(total / len(plot.looks))), grid, trend, spacing)
        if fitted and banded:
            _band(plot, grid, trend, look)
        pen = replace(look.pen, colour=rng.choice((look.colour, look.colour, plot.theme.ink, any_colour(rng))))
        fits += [(trend, pen)] if fitted else []
        for _ in range(rng.randint(1, 3) if fitted and len(plot.looks) == 1 and rng.random() < 0.15 else 0):  # rivals
            fits.append((trend + (_trend(plot, grid, sort) - trend) / 5, replace(pen, dash=rng.choice(DASHES))))
        if whiskers:
            _whiskers(plot, centres, look, cap, ways, rng.choice((0.05, 0.08, 0.2)))
        points += [(part, _motley(plot, look.symbol, sized, tinted)) for part in np.array_split(centres, 6)]
    for vs, pen in fits if not over else ():
        plot.curve(plot.path(grid, vs), pen, fitted=True)
    with plot.sheet.clipped(grown(plot.box, 0 if rng.random() < 0.2 else 99)):
        for part, symbol in rng.sample(points, len(points)) if rng.random() < 0.5 else points:
            plot.points(part, symbol)
    for vs, pen in fits if over else ():
        plot.curve(plot.path(grid, vs), pen, fitted=True)
    if rng.random() < 0.05:  # the line of identity
        pen = Pen(plot.theme.ink, plot.theme.rule, rng.choice(((), *DASHES)))
        plot.curve(plot.path(np.array([0, 1]), np.array([0, rng.uniform(0.85, 1)])), pen, fitted=True)
    if total < 50 and rng.random() < 0.13:
        _name_points(plot, np.concatenate([part for part, _ in points]), plot.looks[0].symbol.size)


def _name_points(plot: Plot, centres: Array, size: float) -> None:
    """A word, a code or a number beside each of some points."""
    rng, font = plot.rng, replace(plot.theme.font, em=max(6.5, plot.theme.em * plot.rng.uniform(0.6, 1)))
    side, share, numbered = rng.choice((1, 1, -1, -1j)), rng.choice((0.2, 1)), rng.random() < 0.3
    for at in centres.tolist():
        if rng.random() < share:
            name = str(rng.randrange(1, 40)) if numbered else rng.choice((words.code(rng), words.phrase(rng, 1, 1)))
            gap = size / 2 + font.em * (0.7 if side == -1j else 0.2)
            plot.sheet.write(name, at + side * gap, font, "note", (1 - side.real) / 2)


def _polyline(plot: Plot, path: Array, pen: Pen, gap: float) -> None:
    """Each segment stops `gap` short of its vertices, as R draws them."""
    if not gap:
        plot.curve(path, pen)
        return
    for start, end in pairwise(path.tolist()):
        if abs(end - start) > 2.5 * gap:
            inset = gap * (end - start) / abs(end - start)
            plot.curve(np.array([start + inset, end - inset]), pen)


def paint_lines(plot: Plot) -> None:
    """Polylines through measurements, or markers with a model's curve through them."""
    rng, web = plot.rng, plot.theme.web
    count = len(plot.slots) or round(log_uniform(rng, 4, 40))
    us = np.array(plot.slots) if plot.slots else np.linspace(rng.choice((0, 0.05)), rng.choice((1, 0.95)), count)
    if not plot.slots and rng.random() < 0.12:  # a short record on a long axis
        us = 1 - us[::-1] * rng.uniform(0.25, 0.7)
    elif not plot.slots and rng.random() < 0.3:
        us = np.sort(us ** rng.uniform(1, 2) + plot.random.uniform(0, 0.5 / count, count)).clip(0, 1)
    marked, step = rng.random() < (0.55 if web else 0.75), abs(plot.along) / count
    whiskers, modelled = (
        not web and count < 20 and rng.random() < (0.65 if marked else 0.3),
        marked and not web and rng.random() < 0.28,
    )
    cap, ways = rng.choice((0, 0.25, 0.35, 0.5)) * plot.theme.em, rng.choice(([1j, -1j], [1j, -1j], [1j, -1j], [-1j]))
    font, plot.key, sort = plot.value_font(), "both" if marked else "line", rng.choice((1, 1, 2, 3, 5))
    printed = step > 2.2 * font.em and len(plot.looks) < 4 and rng.random() < (0.6 if web else 0.03)
    smooth, tinted, reach = rng.random() < 0.4, rng.random() < 0.3, log_uniform(rng, 0.025, 0.18)
    grid, fanned, small = np.linspace(us[0], us[-1], 48), rng.random() < 0.3, rng.random() < 0.2
    family = _trend(plot, np.linspace(0, 1, 48), sort)
    for look in plot.looks:
        trend = _trend(plot, grid, sort)
        if fanned:  # they start together, as responses to a dose do
            trend = np.clip(0.9 * (family[0] > 0.5) + (family - family[0]) * rng.uniform(0.4, 1.2), 0, 1)
        vs = (
            np.interp(us, grid, trend) + plot.random.normal(0, 0.008 if fanned else 0.025, count)
            if modelled or smooth or fanned
            else _walk(plot, count)
        )
        if rng.random() < 0.1:  # next to nothing, all along or for a time
            vs = vs * np.where(us < rng.choice((0.4, 0.7, 2)), rng.choice((0.0, 0.03, 0.08)), 1)
        first = rng.randrange(count - 2) if count > 4 and rng.random() < 0.12 else 0
        path = plot.path(us, vs.clip(0, 1))[first:]
        if not web and not whiskers and rng.random() < 0.1:
            _band(plot, us[first:], vs[first:], look)
        size = max(min(look.symbol.size * (not small), 1.2 * step), 1.7 * look.pen.width + 1.5) * marked
        if modelled:
            plot.curve(plot.path(grid, trend), look.pen, fitted=True)
        else:
            _polyline(plot, path, look.pen, size * (plot.habit[0] > 0.93))
        look, over = replace(look, symbol=replace(look.symbol, size=size)), plot.habit[1] < 0.25
        if whiskers and not over:
            _whiskers(plot, path, look, cap, ways, reach)
        if marked:
            plot.points(path, look.symbol)
        else:
            plot.sheet.summaries += [Summary("marker", at, plot.up, 0) for at in path.tolist()]
        if whiskers and over:
            _whiskers(plot, path, look, cap, ways, reach)
        if printed:
            own = (
                replace(font, colour=look.colour) if tinted else replace(font, halo=rng.choice((None, plot.theme.page)))
            )
            for at, text in zip(path.tolist(), words.values(rng, count), strict=False):
                plot.beyond(text, at - 0.2j * font.em, own, value=True, way=1 if rng.random() < 0.9 else -1)
        plot.ends.append(complex(path[-1]))
    if not web and len(plot.looks) == 1 and rng.random() < 0.15:  # the mean of each phase
        us, vs = np.repeat(np.linspace(us[0], us[-1], 4), 2)[1:-1], np.repeat(plot.random.uniform(0.1, 0.8, 3), 2)
        plot.curve(plot.path(us, vs), Pen(any_colour(rng), look.pen.width, rng.choice(DASHES)), fitted=True)
    elif whiskers and rng.random() < 0.4:
        plot.significance([(u, min(v + 2 * reach, 0.95)) for u, v in zip(us.tolist(), vs.tolist(), strict=True)])


def paint_curves(plot: Plot) -> None:
    """Smooth curves, noisy traces and spectra, with no markers."""
    rng, plot.key = plot.rng, "line"
    us, sort, texture = np.linspace(rng.choice((0, 0.04)), rng.choice((1, 0.95)), 130), rng.randrange(6), rng.random()
    family, labelled = _trend(plot, us, sort) if rng.random() < 0.3 else None, rng.random() < 0.15
    for index, look in enumerate(plot.looks):
        vs = _trend(plot, us, sort) if family is None else family * (1 - index * rng.uniform(0.08, 0.16))
        if texture < 0.15:
            vs = vs + plot.random.normal(0, log_uniform(rng, 0.003, 0.03), len(us))
        elif texture < 0.27:
            vs = _walk(plot, len(us))
        elif texture < 0.38:
            vs = vs * 0.15 + (plot.random.uniform(size=len(us)) < 0.06) * plot.random.uniform(0, 0.8, len(us))
        if rng.random() < 0.12:
            _band(plot, us, vs, look)
        path = plot.path(us, vs.clip(0, 1))
        plot.curve(path, look.pen)
        plot.ends.append(complex(path[-1]))
        if labelled:
            at = complex(rng.choice(path[20:100].tolist())) - 0.9j * plot.theme.em * (texture > 0.6)
            plot.sheet.write(words.remark(rng), at, replace(plot.theme.font, halo=plot.theme.panel), "name")


def paint_steps(plot: Plot) -> None:
    """Survival curves."""
    rng, plot.key = plot.rng, "line"
    named = rng.random() < 0.25
    events, censored, banded = round(log_uniform(rng, 4, 70)), rng.random() < 0.55, rng.random() < 0.15
    top, crossed = rng.choice((1, 0.95, 0.85)), rng.random() < 0.4
    for look in plot.looks:
        times = np.r_[0, np.sort(plot.random.uniform(size=events) ** rng.uniform(1, 2)), 1] * rng.uniform(0.6, 1)
        levels = top * (1 - np.r_[0, plot.random.dirichlet(np.ones(events)).cumsum()] * rng.uniform(0.3, 1))
        us, vs = np.repeat(times, 2)[1:-1], np.repeat(levels, 2)
        if banded:
            _band(plot, us, vs, look)
        plot.curve(plot.path(us, vs), look.pen)
        plot.ends.append(plot.at(us[-1], vs[-1]))
        if named:
            font = replace(plot.theme.font, colour=look.colour)
            plot.sheet.write(words.remark(rng), plot.ends[-1] - 0.8j * font.em, font, "name", 1)
        if censored:
            at = plot.random.uniform(0, times[-1], rng.randint(2, 18))
            centres, size = plot.path(at, np.interp(at, us, vs)), max(0.5 * plot.theme.em, 3 * look.pen.width)
            pen = Pen(look.colour, max(0.7, look.pen.width * 0.7))
            if crossed:
                plot.sheet.markers(centres, Symbol("plus", size, None, pen), "censor")
            for centre in centres.tolist() if not crossed else ():
                plot.sheet.stroke([centre - 0.6j * size, centre + 0.5j * size * (events % 2)], pen)
                plot.sheet.labels.peak("marker", centre)
                plot.sheet.labels.describe([centre], marker_role="censor")


def paint_areas(plot: Plot) -> None:
    rng = plot.rng
    us = np.array(plot.slots) if plot.slots else np.linspace(0, 1, round(log_uniform(rng, 6, 60)))
    stacked, lined, floor = rng.random() < 0.7, rng.random() < 0.4, np.zeros(len(us))
    for look in plot.looks:
        vs = _walk(plot, len(us)) if rng.random() < 0.6 else _trend(plot, us, rng.randrange(6))
        top = floor + vs / len(plot.looks) if stacked else vs
        brush = replace(look.brush, colour=mix(look.colour, plot.theme.page, 0.3 * lined), alpha=1 if stacked else 0.5)
        outline = np.r_[plot.path(us, top), plot.path(us, floor)[::-1]]
        plot.sheet.fill(outline, brush, "area")
        plot.sheet.labels.line("edge", plot.path(us, top))
        plot.sheet.take(outline.tolist())
        if lined:
            plot.sheet.stroke(plot.path(us, top), replace(look.pen, dash=()))
        floor = top if stacked else floor
