"""Charts whose marks tile a region: pies, heat maps and contours."""

from __future__ import annotations

import cmath
import math
from dataclasses import replace

import cv2
import numpy as np

from derender.lab.generate.chart.paint import words
from derender.lab.generate.chart.paint.plot import Plot
from derender.lab.generate.chart.paint.sheet import Brush, Pen, corners
from derender.lab.generate.chart.paint.styles import any_colour, mix


def paint_pie(plot: Plot) -> None:
    rng, sheet, theme = plot.rng, plot.sheet, plot.theme
    centre, radius = plot.at(0.5, 0.5), min(abs(plot.along), abs(plot.up)) * rng.uniform(0.28, 0.46)
    hole = rng.uniform(0.35, 0.7) if rng.random() < 0.25 else 0.0
    angles = 2 * math.pi * np.r_[0, plot.random.dirichlet(np.full(len(plot.looks), 1.3)).cumsum()] + rng.choice(
        (-1.57, 0)
    )
    parted, led, named, inside = (rng.random() < share for share in (0.5, 0.5, 0.75, 0.45))
    font, texts = plot.value_font(), words.values(rng, len(plot.looks))
    for look, start, end in zip(plot.looks, angles, angles[1:], strict=False):
        arc = radius * np.exp(1j * np.linspace(start, end, 32))
        outline = centre + np.r_[arc, hole * arc[::-1]]
        sheet.fill(outline, look.brush, "pie")
        sheet.take(outline.tolist())
        if pen := look.outline or (Pen(theme.page, 1.2) if parted else None):
            sheet.stroke(outline, pen, closed=True)
    for look, middle, text in zip(plot.looks, (angles[1:] + angles[:-1]) / 2, texts, strict=True):
        way = cmath.rect(radius, middle)
        if inside:
            pale = replace(font, colour=(255, 255, 255) if sum(look.brush.colour) < 450 else (0, 0, 0))
            sheet.write(text, centre + way * max(0.65, (1 + hole) / 2), pale, "value")
        at, side = centre + way * (1.3 if led else 1.12), 1 if way.real > 0 else -1
        name = words.phrase(rng, 1, 3) + ("" if inside else f" {text}") if named else "" if inside else text
        if name and not sheet.crowding((at.real + 6 * side, at.imag, at.real + 6 * side, at.imag)) > (
            abs(way.real) < 0.9 * radius
        ):
            sheet.write(name, at + 3 * side, font, "name" if named else "value", (1 - side) / 2)
            if led:
                sheet.stroke([centre + way, at - 3 * side, at], Pen(look.colour, 0.8))
                sheet.labels.line("annotation", [centre + way, at], width=4)


def paint_heat_map(plot: Plot) -> None:
    rng, sheet, font = plot.rng, plot.sheet, plot.value_font()
    columns, rows = len(plot.slots) or rng.randint(8, 20), rng.randint(3, 12)
    ramp = any_colour(rng), rng.choice(((245, 245, 245), any_colour(rng))), any_colour(rng)
    shades = [mix(ramp[k // 8], ramp[k // 8 + 1], k % 8 / 8) for k in range(16)]
    parted = rng.random() < 0.4
    printed = abs(plot.along) / columns > 2.5 * font.em and abs(plot.up) / rows > 1.4 * font.em and rng.random() < 0.5
    for column in range(columns):
        for row in range(rows):
            cell = plot.rectangle(column / columns, (column + 1) / columns, row / rows, (row + 1) / rows)
            sheet.fill(cell, Brush(rng.choice(shades)))
            if parted:
                sheet.stroke(cell, Pen(plot.theme.page), closed=True)
            if printed:
                sheet.write(f"{rng.random():.2f}", (cell[0] + cell[2]) / 2, font, "value")
    sheet.labels.region("cells", corners(plot.box))
    left, top, step = plot.box[2] + font.em, plot.box[1], (plot.box[3] - plot.box[1]) / 16
    for index, shade in enumerate(shades):
        sheet.fill(
            corners((left, top + index * step, left + font.em, top + (index + 1) * step + 0.5)), Brush(shade), "key"
        )
    for index, text in enumerate(words.numbers(rng, 5, False, False)):
        sheet.write(text, complex(left + 1.4 * font.em, top + (16 - 4 * index) * step), plot.theme.font, "name", 0)


def paint_contours(plot: Plot) -> None:
    """The level lines of a smooth field, which are labelled as a map and not as curves."""
    side, knots = 48, plot.rng.randint(3, 5)
    field = cv2.resize(plot.random.normal(size=(knots, knots)), (side, side), interpolation=cv2.INTER_CUBIC)
    pen, tinted = replace(plot.looks[0].pen, width=min(plot.looks[0].pen.width, 1.5)), plot.rng.random() < 0.5
    with plot.sheet.clipped(plot.box):
        for level in np.linspace(field.min(), field.max(), plot.rng.randint(8, 20))[1:-1]:
            pen = replace(pen, colour=any_colour(plot.rng)) if tinted else pen
            for outline in cv2.findContours((field > level).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
                points = outline[:, 0].astype(float)
                us, vs = (np.mean([np.roll(points, turn, axis=0) for turn in range(-2, 3)], axis=0).T - 2) / (side - 5)
                plot.sheet.stroke(plot.path(us, vs), pen, closed=True)
    plot.sheet.labels.region("cells", corners(plot.box))
