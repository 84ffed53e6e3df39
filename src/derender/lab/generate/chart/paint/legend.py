"""Legends, and names written beside their series."""

from __future__ import annotations

import math
import textwrap
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from derender.lab.generate.chart.paint import words
from derender.lab.generate.chart.paint.plot import Plot
from derender.lab.generate.chart.paint.sheet import Brush, Font, Pen, Symbol, corners
from derender.lab.generate.chart.paint.styles import Look, Theme, log_uniform, mix


@dataclass(frozen=True)
class Legend:
    """`place` is inside, right, top, bottom, or ends: each name at the end of its line."""

    place: str
    names: list[str]
    font: Font
    columns: int
    key: float  # the width of a sample
    leading: float
    title: str
    spacing: float  # ems for the gaps on both sides of a name
    tiled: bool  # whether its samples are large squares that all but touch, as ggplot2's are

    @property
    def widths(self) -> list[float]:
        names = [self.names[column :: self.columns] for column in range(self.columns)]
        return [
            self.key
            + self.spacing * self.font.em
            + max(self.font.width(line) for name in column for line in name.split("\n"))
            for column in names
        ]

    @property
    def size(self) -> complex:
        rows = math.ceil(len(self.names) / self.columns) + bool(self.title)
        return complex(sum(self.widths), rows * self.leading + 0.5 * self.font.em)


def plan_legend(rng: Random, theme: Theme, count: int, width: float, lines: bool) -> Legend:
    weights = (0.5, 2, 3, 5, 4 * lines) if theme.web else (9, 3, 2.5, 3, 0.9 * lines)
    place = rng.choices(("inside", "right", "top", "bottom", "ends"), weights)[0]
    font = replace(theme.font, em=max(6.5, theme.em * rng.uniform(0.7, 1.15)), bold=rng.random() < 0.2)
    lines_each = rng.choice((2, 2, 3, 4)) if place != "ends" and count < 4 and rng.random() < 0.2 else 1
    letters = max(4, int(width / font.em / 2)) if lines_each == 1 else rng.randint(9, 16)
    names = ["\n".join(textwrap.wrap(name, letters)[:lines_each]) for name in words.names(rng, count)]
    if rng.random() < 0.15:
        names = [f"{name} {words.remark(rng)}"[: 2 * letters].strip() for name in names]
    key = font.em * (rng.uniform(1.2, 2.8) if lines or rng.random() < 0.35 else rng.uniform(0.4, 1.0))
    tiled = not theme.web and rng.random() < 0.2
    key = font.em * rng.uniform(1.4, 2.2) if tiled else key
    leading = (key / font.em if tiled else log_uniform(rng, 1.0, 2.3)) + 1.1 * max(name.count("\n") for name in names)
    title = words.phrase(rng, 1, 1) if place in ("inside", "right") and rng.random() < 0.2 else ""
    columns = (
        count if place in ("top", "bottom") else rng.choice((1, 1, 1, 1, 1, min(2, count))) if place == "inside" else 1
    )
    legend = Legend(place, names, font, columns, key, font.em * leading, title, log_uniform(rng, 0.55, 2.5), tiled)
    while legend.columns > 1 and legend.size.real > 0.9 * width:
        legend = replace(legend, columns=legend.columns - 1)
    return legend


def clear_corner(plot: Plot, size: complex) -> complex:
    """The top left of a box of `size` in an empty part of the plot."""
    x0, y0, x1, y1 = plot.box
    inset, rng = plot.theme.em * plot.rng.uniform(0.3, 1.2), plot.rng
    xs, ys = (x0 + inset, x1 - inset - size.real), (y0 + inset / 2, y1 - inset - size.imag)
    spots = [complex(x, y) for y in ys for x in (*xs, rng.uniform(*xs))] + [complex(xs[1], rng.uniform(*ys))]
    rng.shuffle(spots)
    return min(spots, key=lambda z: plot.sheet.crowding((z.real, z.imag, z.real + size.real, z.imag + size.imag)))


def paint_legend(plot: Plot, legend: Legend, corner: complex) -> None:
    rng, sheet, theme, font = plot.rng, plot.sheet, plot.theme, legend.font
    if legend.place == "ends":
        for look, name, end in zip(plot.looks, legend.names, plot.ends, strict=False):
            if not sheet.crowding((end.real + 14, end.imag, end.real + 24, end.imag)):
                sheet.write(name.partition("\n")[0], end + 0.6 * font.em, replace(font, colour=look.colour), "name", 0)
        return
    if rng.random() < (0.1 if theme.web else 0.45):
        frame = corners((corner.real, corner.imag, (corner + legend.size).real, (corner + legend.size).imag))
        sheet.fill(frame, Brush(rng.choice((theme.page, theme.panel)), rng.choice((1, 1, 1, 0.8))))
        sheet.erase(frame)
        if rng.random() < 0.85:
            pen = Pen(mix(theme.ink, theme.page, rng.choice((0, 0, 0.75))), min(theme.rule, rng.choice((1.2, 2.5))))
            sheet.stroke(frame, pen, closed=True)
            sheet.labels.line("annotation", frame, closed=True, width=4)
    corner += complex(0.4 * font.em, 0.25 * font.em + legend.leading / 2)
    if legend.title:
        sheet.write(legend.title, corner, replace(font, bold=rng.random() < 0.5), "note", 0)
    tinted, round_keys, widths = rng.random() < 0.08, theme.web and rng.random() < 0.5, legend.widths
    gap, height = font.em * legend.spacing * rng.uniform(0.12, 0.5), font.em * rng.uniform(0.45, 0.95)
    height = legend.key if legend.key < font.em and rng.random() < 0.7 else height
    height = legend.key * rng.uniform(0.88, 1) if legend.tiled else height
    # A scatter plot's legend may list its fitted lines too.
    fits = len(plot.looks) // 2 if plot.key == "marker" and legend.key > 1.2 * font.em and rng.random() < 0.3 else 0
    centred = rng.random() < 0.6
    shaded, after = rng.random() < (0.4 if legend.tiled else 0.06), rng.random() < 0.14 and legend.columns == 1
    for index, (look, name) in enumerate(zip(plot.looks, legend.names, strict=True)):
        row, column = divmod(index, legend.columns)
        at = corner + complex(sum(widths[:column]), (row + bool(legend.title)) * legend.leading)
        own = replace(font, colour=look.colour) if tinted else font
        if after:
            at += widths[0] - legend.key - font.em
        if shaded:
            half = max(0.6 * font.em, height / 2)
            sheet.fill(
                corners((at.real, at.imag - half, at.real + legend.key, at.imag + half)),
                Brush(mix(theme.page, theme.ink, 0.07)),
            )
        lines, key = name.split("\n"), "line" if index >= len(plot.looks) - fits else plot.key
        drops = 1.1j * font.em * (np.arange(len(lines)) - (len(lines) - 1) / 2)
        _paint_key(plot, key, look, at + (0 if centred else drops[0]), complex(legend.key, height), round_keys)
        for line, drop in zip(lines, drops.tolist(), strict=True):
            sheet.write(line, drop + (at - gap if after else at + legend.key + gap), own, "name", float(after))


def _paint_key(plot: Plot, key: str, look: Look, at: complex, size: complex, round_keys: bool) -> None:
    sheet, width, half = plot.sheet, size.real, size.imag / 2
    middle = at + width / 2
    if key == "patch" and not round_keys:
        outline = corners((at.real, at.imag - half, at.real + width, at.imag + half))
        sheet.fill(outline, look.brush)
        if look.outline or look.brush.colour == plot.theme.page:
            sheet.stroke(outline, look.outline or look.whisker, closed=True)
    elif key in ("line", "both"):
        sheet.stroke([at, at + width], look.pen)
    if key in ("marker", "both") or (key == "patch" and round_keys):
        symbol = Symbol("circle", 2 * half, look.brush, None) if key == "patch" else look.symbol
        symbol = replace(symbol, size=min(symbol.size, 1.1 * plot.theme.em))
        if key == "marker" and half > 0.6 * plot.theme.em and plot.habit[1] < 0.5:  # with its error bar, level or not
            reach = 0.8 * half * (1 if plot.habit[1] < 0.3 else 1j)
            sheet.stroke([middle - reach, middle + reach], look.whisker)
        elif key != "both":
            width = max(symbol.size, 5)
            middle = at + size.real - max(width, min(size.real, plot.theme.em)) / 2
        if key == "both" and len(plot.looks) % 3 == 0 and symbol.size < 0.6 * plot.theme.em:  # an error bar
            sheet.stroke([middle - 1j * half, middle + 1j * half], look.whisker)
        twice = key == "both" and len(plot.looks) % 2 and width > 2.2 * plot.theme.em
        sheet.markers([at + 0.15 * width, at + 0.85 * width] if twice else [middle], symbol, None)
        sheet.labels.describe([middle - 1, middle + 1], **symbol.attributes)
    sheet.labels.region(
        "key", corners((middle.real - width / 2, at.imag - 2.8, middle.real + width / 2, at.imag + 2.8))
    )
    sheet.take([at, at + size.real])
