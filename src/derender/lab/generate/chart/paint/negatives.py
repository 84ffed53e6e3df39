"""Pictures that are no charts. Only their text is labelled."""

from __future__ import annotations

from itertools import pairwise
from random import Random

import cv2
import numpy as np
import skia

from derender.lab.generate.chart.paint import words
from derender.lab.generate.chart.paint.notes import paint_arrow, paint_paragraph
from derender.lab.generate.chart.paint.sheet import Brush, Pen, Sheet, corners, ring
from derender.lab.generate.chart.paint.styles import Theme, any_colour, mix


def paint_negative(sheet: Sheet, rng: Random, theme: Theme) -> None:
    rng.choice((_table, _table, _flowchart, _flowchart, _drawing, _drawing, _board, _photograph))(sheet, rng, theme)


def _anywhere(sheet: Sheet, rng: Random) -> complex:
    return complex(rng.uniform(0.1, 0.9) * sheet.extent.real, rng.uniform(0.1, 0.9) * sheet.extent.imag)


def _table(sheet: Sheet, rng: Random, theme: Theme) -> None:
    xs = np.linspace(8, sheet.extent.real - 8, max(3, int(sheet.extent.real / theme.em / rng.uniform(6, 10))))
    ys = np.arange(10, sheet.extent.imag * rng.uniform(0.6, 1), theme.em * rng.uniform(1.4, 2.6))[:18]
    pen, ruling, shade = (
        Pen(theme.ink, theme.rule),
        rng.randrange(3),
        mix(theme.page, any_colour(rng), rng.choice((0, 0.3))),
    )
    for row, (top, bottom) in enumerate(pairwise(ys)):
        sheet.fill(corners((xs[0], top, xs[-1], bottom)), Brush(theme.page if row % 2 else shade))
        texts = [words.phrase(rng, 1, 1), *(words.values(rng, len(xs)) if row else words.names(rng, len(xs)))]
        for text, (left, right) in zip(texts, pairwise(xs), strict=False):
            sheet.write(text[:9].strip(), complex(left + right, top + bottom) / 2, theme.font, "note")
    for y in ys if ruling else [*ys[:2], ys[-1]]:
        sheet.stroke([complex(xs[0], y), complex(xs[-1], y)], pen)
    for x in xs if ruling == 2 else ():
        sheet.stroke([complex(x, ys[0]), complex(x, ys[-1])], pen)
    paint_paragraph(sheet, rng, theme.font, (8, ys[-1] + theme.em, xs[-1], ys[-1] + 6 * theme.em))


def _flowchart(sheet: Sheet, rng: Random, theme: Theme) -> None:
    step, pen = theme.em * complex(rng.uniform(7, 11), rng.uniform(4, 7)), Pen(theme.ink, theme.rule)
    columns, rows = int(sheet.extent.real / step.real) + 1, int(sheet.extent.imag / step.imag) + 1
    nodes = [complex((x + 0.5) * step.real, (y + 0.5) * step.imag) for x in range(columns) for y in range(rows)]
    nodes, brush = (
        rng.sample(nodes, min(len(nodes), rng.randint(3, 12))),
        Brush(mix(theme.page, any_colour(rng), rng.random() / 2)),
    )
    for a, b in pairwise(nodes):
        bend = rng.choice((a, complex(a.real, b.imag)))
        sheet.stroke([a, bend], pen)
        paint_arrow(sheet, bend, b - (b - bend) / (abs(b - bend) + 1) * 0.35 * step.imag, pen, 0.7 * theme.em)
    for node in nodes:
        unit = rng.choice((ring(4, 45) * 1.3, ring(4, 45) * 1.3, ring(24), ring(4) * 1.2))
        outline = node + 0.38 * unit.real * step.real + 0.3j * unit.imag * step.imag
        sheet.fill(outline, brush)
        sheet.stroke(outline, pen, closed=True)
        sheet.write(words.phrase(rng, 1, 1), node, theme.font, "note")


def _drawing(sheet: Sheet, rng: Random, theme: Theme) -> None:
    """Shapes, lettered geometry, or rings as in a molecule."""
    filled, most = rng.random() < 0.5, rng.choice((0.1, 0.4)) * sheet.extent.imag
    for _ in range(rng.randint(1, 7)):
        sides = rng.choice((2, 3, 3, 4, 4, 5, 6, 40, 40))
        outline = _anywhere(sheet, rng) + ring(sides, rng.choice((45, rng.uniform(0, 90)))) * most * rng.uniform(0.4, 1)
        if filled:
            sheet.fill(outline, Brush(any_colour(rng)))
            continue
        sheet.stroke(outline, Pen(theme.ink if sides < 40 else any_colour(rng), theme.rule * 1.5), closed=True)
        for corner in outline.tolist() if sides < 6 else ():
            sheet.fill(corner + 2 * ring(8), Brush(theme.ink))
            sheet.write(rng.choice(("A", "B", "O", "x", "12", "40°", "OH")), corner - 1j * theme.em, theme.font, "note")


def _board(sheet: Sheet, rng: Random, theme: Theme) -> None:
    """A grid of coloured cells or a chequered board."""
    count, colours = rng.randint(4, 10), [theme.ink, *(any_colour(rng) for _ in range(3))]
    side, chequered = 0.85 * min(sheet.extent.real, sheet.extent.imag) / count, rng.random() < 0.4
    for x in range(count):
        for y in range(count):
            cell = corners((16 + x * side, 6 + y * side, 16 + (x + 1) * side, 6 + (y + 1) * side))
            sheet.fill(cell, Brush(colours[1 + (x + y) % 2] if chequered else rng.choices(colours, (6, 1, 1, 1))[0]))
            sheet.stroke(cell, Pen((130, 130, 130), 0.7), closed=True)
        if chequered:
            sheet.write(str(count - x), complex(8, 6 + (x + 0.5) * side), theme.font, "note")
            sheet.write(chr(97 + x), complex(16 + (x + 0.5) * side, 6 + count * side + theme.em), theme.font, "note")


def _photograph(sheet: Sheet, rng: Random, theme: Theme) -> None:
    """Noise at several scales, like a micrograph or a blot."""
    random, size = (
        np.random.default_rng(rng.getrandbits(32)),
        (int(sheet.extent.real * 0.9), int(sheet.extent.imag * 0.8)),
    )
    octaves = [
        cv2.resize(random.normal(size=(n, n)).astype(np.float32), size, interpolation=cv2.INTER_CUBIC) / n**0.4
        for n in (4, 16, 64)
    ]
    share = np.clip(np.sum(octaves, axis=0) * rng.uniform(0.4, 2) + rng.uniform(-0.5, 0.5), 0, 1)[..., None]
    dark, light = np.array([*rng.choice(((0, 0, 0), (230, 230, 230))), 255]), np.array([*any_colour(rng), 255])
    sheet.canvas.drawImage(skia.Image.fromarray((dark + share * (light - dark)).astype(np.uint8)), 10, 10)
    paint_paragraph(sheet, rng, theme.font, (10, size[1] + 14, size[0], sheet.extent.imag))
