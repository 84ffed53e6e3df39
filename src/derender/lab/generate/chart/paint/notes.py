"""What is in and round a chart but is no data: thresholds, notes, arrows, insets, captions and scraps."""

from __future__ import annotations

import cmath
from dataclasses import replace
from random import Random

import numpy as np

from derender.lab.generate.chart.paint import words
from derender.lab.generate.chart.paint.fonts import pick_family
from derender.lab.generate.chart.paint.legend import clear_corner
from derender.lab.generate.chart.paint.plot import Plot
from derender.lab.generate.chart.paint.sheet import Brush, Font, Pen, Sheet, corners, ring
from derender.lab.generate.chart.paint.styles import DASHES, Theme, any_colour, log_uniform, mix
from derender.scene.base import Box


def paint_backdrop(plot: Plot) -> None:
    """Shaded spans and reference lines, which lie under the marks."""
    rng, theme = plot.rng, plot.theme
    for _ in range(rng.randint(1, 2) if rng.random() < 0.07 else 0):
        start = rng.uniform(0, 0.8)
        span = start, min(start + rng.uniform(0.04, 0.35), 1)
        outline = plot.rectangle(*span, 0, 1) if rng.random() < 0.75 else plot.rectangle(0, 1, *span)
        brush = Brush(rng.choice((theme.ink, any_colour(rng))), rng.uniform(0.08, 0.35))
        if rng.random() < 0.3:
            brush = replace(brush, hatch="dots", hatch_colour=theme.page, pitch=rng.uniform(2, 4))
        plot.sheet.fill(outline, brush, "annotation")
    for _ in range(rng.choice((1, 1, 2)) if rng.random() < (0.04 if theme.web else 0.17) else 0):
        at = rng.uniform(0.04, 0.9)
        path = (
            [plot.at(0, at), plot.at(1, at)] if plot.slots or rng.random() < 0.6 else [plot.at(at, 0), plot.at(at, 1)]
        )
        colour = rng.choice((theme.ink, theme.ink, mix(theme.ink, theme.page, 0.5), any_colour(rng)))
        plot.sheet.stroke(path, Pen(colour, theme.rule * rng.uniform(0.8, 1.5), rng.choice(((), (), *DASHES))), "rule")


def paint_arrow(sheet: Sheet, start: complex, end: complex, pen: Pen, head: float) -> None:
    way = cmath.rect(head, cmath.phase(end - start))
    sheet.stroke([start, end - way / 2], pen)
    sheet.fill([end, end - way * (1 + 0.4j), end - way * (1 - 0.4j)], Brush(pen.colour))


def paint_remarks(plot: Plot) -> None:
    rng, sheet, theme = plot.rng, plot.sheet, plot.theme
    for _ in range(rng.choice((0,) * 9 + (1,) if theme.web else (0, 0, 0, 1, 1, 2))):
        font = replace(theme.font, em=max(6, theme.em * rng.uniform(0.6, 1.2)), italic=rng.random() < 0.2)
        lines = [words.remark(rng) for _ in range(rng.choice((1, 1, 1, 2, 3)))]
        size = complex(max(map(font.width, lines)), 1.25 * font.em * len(lines))
        corner = clear_corner(plot, size)
        for row, line in enumerate(lines):
            sheet.write(line, corner + 1.25j * font.em * (row + 0.5), font, "note", 0)
        if rng.random() < 0.2:
            start = corner + size.real / 2 + 1j * size.imag
            end = start + (plot.at(rng.random(), rng.uniform(0.1, 0.7)) - start) * rng.uniform(0.2, 0.5)
            paint_arrow(sheet, start, end, Pen(theme.ink, theme.rule), 0.6 * theme.em)
            sheet.labels.line("annotation", [start, end], width=5)
        elif rng.random() < 0.12:
            frame = corners(
                (corner.real - 3, corner.imag - 2, corner.real + size.real + 3, corner.imag + size.imag + 2)
            )
            sheet.stroke(frame, Pen(theme.ink, theme.rule * 0.8), closed=True)
            sheet.labels.line("annotation", frame, closed=True, width=4)
    if not theme.web and rng.random() < 0.35:
        font = replace(theme.font, em=theme.em * rng.uniform(1, 1.7), bold=rng.random() < 0.6)
        at = (
            complex(font.em, 0.7 * font.em)
            if rng.random() < 0.6
            else clear_corner(plot, font.em * (1.4 + 1.2j)) + font.em * (0.7 + 0.6j)
        )
        sheet.write(rng.choice(("{}", "{}", "({})", "{})")).format(rng.choice("abcdeABCDEF")), at, font, "note")
        if rng.random() < 0.06:
            sheet.stroke(at + 0.8 * font.em * ring(20), Pen(theme.ink, theme.rule * 0.7), closed=True)
    if not theme.web and rng.random() < 0.06:
        _paint_inset(plot)


def _paint_inset(plot: Plot) -> None:
    """A small second plot or a pictogram, of which nothing is this chart's data."""
    rng, sheet, theme = plot.rng, plot.sheet, plot.theme
    size = complex(plot.box[2] - plot.box[0], plot.box[3] - plot.box[1]) * rng.uniform(0.2, 0.33)
    corner = clear_corner(plot, size)
    frame = corners((corner.real, corner.imag, (corner + size).real, (corner + size).imag))
    if rng.random() < 0.5:
        _paint_pictogram(plot, corner + size / 2, 0.45 * min(size.real, size.imag))
        return
    sheet.fill(frame, Brush(theme.page))
    sheet.erase(frame)
    sheet.stroke(frame, Pen(theme.ink, theme.rule * 0.7), closed=True)
    sheet.labels.region("annotation", frame)
    path = corner + np.linspace(0.1, 0.9, 8) * size.real + 1j * size.imag * np.sort(plot.random.uniform(0.1, 0.9, 8))
    sheet.stroke(path, plot.looks[0].pen)
    sheet.markers(path, replace(plot.looks[0].symbol, size=3), None)


def _paint_pictogram(plot: Plot, middle: complex, reach: float) -> None:
    """A body of a few blobs, with limbs."""
    rng, colour = plot.rng, plot.rng.choice((plot.theme.ink, plot.theme.ink, any_colour(plot.rng)))
    for _ in range(rng.randint(1, 4)):
        blob = ring(16).real * rng.uniform(0.15, 0.6) + 1j * ring(16).imag * rng.uniform(0.1, 0.3)
        blob = blob * cmath.rect(1, rng.uniform(0, 3)) + 0.4 * complex(rng.uniform(-1, 1), rng.uniform(-1, 1))
        plot.sheet.fill(middle + reach * blob, Brush(mix(colour, plot.theme.page, rng.choice((0, 0, 0.5)))))
    for _ in range(rng.choice((0, 2, 4, 8))):
        limb = np.cumsum(0.35 * np.exp(1j * (rng.uniform(0, 6.3) + plot.random.normal(0, 0.5, 3))))
        plot.sheet.stroke(middle + reach * np.r_[0, limb], Pen(colour, reach * rng.uniform(0.02, 0.1), rounded=True))
    plot.sheet.labels.region("annotation", middle + reach * ring(12))


def paint_paragraph(sheet: Sheet, rng: Random, font: Font, box: Box, lead: str = "") -> None:
    y = box[1] + 0.6 * font.em
    while y < box[3]:
        text = f"{lead}{words.phrase(rng, 14, 20)}"[: int((box[2] - box[0]) / font.em * 2 * rng.uniform(0.75, 1))]
        sheet.write(text.strip(), complex(box[0], y), font, "note", 0)
        y, lead = y + 1.25 * font.em, ""


def paint_heading(sheet: Sheet, rng: Random, theme: Theme, box: Box) -> None:
    font = replace(
        theme.font, em=min(theme.em * log_uniform(rng, 1, 2.1), 0.7 * (box[3] - box[1])), bold=rng.random() < 0.55
    )
    if rng.random() < 0.25:
        font = replace(font, family=pick_family(rng), italic=rng.random() < 0.4)
    align = 0 if rng.random() < (0.8 if theme.web else 0.15) else 0.5
    text = words.phrase(rng, 1, 8)[: int((box[2] - box[0]) / font.em * 1.6)].strip()
    sheet.write(text, complex(box[0] + 4 + align * (box[2] - box[0]), box[1] + 0.75 * font.em), font, "title", align)
    subtitle = replace(theme.font, italic=rng.random() < 0.5, colour=mix(theme.ink, theme.page, 0.2))
    paint_paragraph(sheet, rng, subtitle, (box[0] + 4, box[1] + 1.5 * font.em, box[2], box[3] - theme.em))


def paint_footer(sheet: Sheet, rng: Random, theme: Theme, box: Box) -> None:
    font = replace(theme.font, family=pick_family(rng), em=max(6.5, theme.em * rng.uniform(0.8, 1.15)))
    if rng.random() < 0.2:
        sheet.stroke([complex(box[0], box[1]), complex(box[2], box[1])], Pen(theme.ink, rng.choice((0.6, 1, 3))))
    if theme.web and rng.random() < 0.5:
        link = replace(font, colour=any_colour(rng), bold=True)
        left, right = (complex(x, box[3] - font.em) for x in (box[0] + 2 * font.em, box[2] - 2 * font.em))
        for align, at in ((0, left), (1, right), (1, right - 2j * font.em)):
            sheet.write(words.phrase(rng, 2, 2), at, link, "note", align)
            icon = at + (align - 0.5) * 1.8 * font.em
            sheet.fill(icon + rng.choice((ring(12), ring(12), ring(4, 45))) * 0.5 * font.em, Brush(link.colour))
            sheet.stroke([icon - 0.25j * font.em, icon + 0.25j * font.em], Pen(theme.page, 0.15 * font.em))
    elif rng.random() < 0.08:
        sheet.fill(corners(box), Brush(theme.ink))
        middle = complex(box[0] + box[2], box[1] + box[3]) / 2
        sheet.write(words.phrase(rng, 1, 2), middle, replace(font, colour=theme.page, bold=True), "note")
    else:
        paint_paragraph(
            sheet, rng, font, (box[0] + 3, box[1] + 3, box[2], box[3]), "Source: " if theme.web else "Fig. 3. "
        )


def paint_margin(sheet: Sheet, rng: Random, theme: Theme, box: Box) -> None:
    """A column of buttons beside a web chart, or the edge of the next panel."""
    em, x = theme.em, box[0] + 0.4 * theme.em
    if theme.web:
        for row in range(rng.randint(3, 6)):
            centre = complex(x + 1.2 * em, box[1] + em * (2 + 3.2 * row))
            sheet.stroke(centre + ring(4, 45) * 1.7 * em, Pen(mix(theme.page, theme.ink, 0.1), 1.5), closed=True)
            icon = ring(10) * np.array([rng.uniform(0.25, 0.65) for _ in range(10)]) * em
            sheet.fill(centre + icon, Brush(theme.ink))
        return
    if rng.random() < 0.5:
        sheet.write(
            words.axis_title(rng), complex(box[2] - 0.3 * em, (box[1] + box[3]) / 2), theme.font, "note", 0.5, -90
        )
        return
    sheet.stroke([complex(box[2] - 1, box[1] + em), complex(box[2] - 1, box[3] - 3 * em)], Pen(theme.ink, theme.rule))
    for y, text in zip(np.linspace(box[3] - 3 * em, box[1] + em, 5), words.numbers(rng, 5, False, False), strict=True):
        sheet.write(text[-2:].strip(), complex(box[2] - 0.5 * em, y), theme.font, "note", 1)
