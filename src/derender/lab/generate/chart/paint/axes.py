"""Axes: their labels, the room that those need, and the frame, ticks and grid."""

from __future__ import annotations

import cmath
import math
import textwrap
from dataclasses import dataclass, field, replace
from itertools import pairwise
from random import Random

import numpy as np

from derender.kinds.chart.detect.channels import TextRole
from derender.lab.generate.chart.paint import words
from derender.lab.generate.chart.paint.sheet import Brush, Font, Pen, Sheet, corners
from derender.lab.generate.chart.paint.styles import DASHES, Theme, log_uniform, mix
from derender.scene.base import Box

LEADING = 1.18  # ems


@dataclass
class Axis:
    """Places run from 0 to 1, rightward or downward. `line` is where it lies across the plot, likewise."""

    horizontal: bool
    font: Font
    places: list[float]
    labels: list[str]
    categorical: bool
    line: float
    minor: list[float] = field(default_factory=list)
    angle: float = 0
    title: str = ""
    groups: list[str] = field(default_factory=list)
    rows: int = 0  # of plus and minus signs, under the labels
    gap: float = 0.7  # ems from the axis to its labels
    flush_left: bool = False
    gutter: float = 0.0  # between flush labels and the plot
    flipped: bool = False  # whether it runs through the plot, with its labels above it or on its right
    table: int = 0  # rows of numbers under the labels: the values, or those at risk

    @property
    def outward(self) -> complex:
        if self.horizontal:
            return -1j if self.line == 0 or self.flipped else 1j
        return 1 if self.line == 1 or self.flipped else -1

    @property
    def label_depth(self) -> float:
        lines = [label.split("\n") for label in self.labels]
        width = max((self.font.width(line) for one in lines for line in one), default=0)
        height = max(map(len, lines), default=0) * LEADING * self.font.em
        sine, cosine = abs(math.sin(math.radians(self.angle))), abs(math.cos(math.radians(self.angle)))
        return (
            self.gutter
            + self.gap * self.font.em
            + (width * sine + height * cosine if self.horizontal else width * cosine + height * sine)
        )

    @property
    def title_depth(self) -> float:
        """In ems."""
        return 1.9 + LEADING * self.title.count("\n") if self.title else 0.0

    @property
    def depth(self) -> float:
        return self.label_depth + self.font.em * (
            self.title_depth + 1.7 * bool(self.groups) + LEADING * (self.rows + 1.2 * self.table)
        )

    def at(self, box: Box, place: float, line: float | None = None) -> complex:
        line = self.line if line is None else line
        u, v = (place, line) if self.horizontal else (line, place)
        return complex(box[0] + u * (box[2] - box[0]), box[1] + v * (box[3] - box[1]))


def number_axis(rng: Random, theme: Theme, horizontal: bool, length: float) -> Axis:
    log = not theme.web and rng.random() < 0.13
    count = rng.randint(3, max(3, min(7 if log else 12, int(length / theme.em / (2.2 if horizontal else 1.5)))))
    labels = words.numbers(rng, count, log, horizontal)
    angle = rng.choice((-45, -90, -90, -30, 30, 90, -15, 15)) if horizontal and rng.random() < 0.1 else 0
    if horizontal and not angle:
        labels = labels[: max(2, int(length / (max(map(theme.font.width, labels)) + rng.uniform(0.1, 0.6) * theme.em)))]
    elif not horizontal and not theme.web and rng.random() < 0.1:
        angle, labels = -90, labels[: max(2, int(length / (max(map(theme.font.width, labels)) + theme.em)))]
    elif not horizontal and rng.random() < 0.05:
        angle = rng.choice((-20, 20, 30, -30, -10, 10, -45))
    first, last = (rng.choice((0, 0, rng.uniform(0.1, 0.8))) / len(labels) for _ in range(2))
    places = np.linspace(first, 1 - last, len(labels))
    step = places[1] - places[0]
    parts = np.log10(np.arange(2, 10)) if log else np.arange(1, n := rng.choice((1, 1, 1, 1, 2, 2, 5))) / n
    minor = [at for start in (places[0] - step, *places) for at in start + parts * step if 0 < at < 1]
    if not horizontal:
        places, minor = 1 - places, [1 - at for at in minor]
    return Axis(horizontal, theme.font, places.tolist(), labels, False, float(horizontal), minor, angle)


def category_axis(rng: Random, theme: Theme, horizontal: bool, length: float, count: int, reach: float) -> Axis:
    """`reach` is the most room that labels may take, away from the axis."""
    font, margin = theme.font, rng.choice((0.5, 0.5, 0.5, 0.65, 0.9))
    places = ((np.arange(count) + margin) / (count - 1 + 2 * margin)).tolist()
    room, labels, angle = length / (count - 1 + 2 * margin), words.names(rng, count), 0.0
    letters = max(3, int(reach / font.em / 0.55))
    if horizontal and max(map(font.width, labels)) > room - 0.2 * font.em:
        if room > 4.5 * font.em and rng.random() < 0.6:
            labels = ["\n".join(textwrap.wrap(label, int(room / font.em / 0.62))[:3]) for label in labels]
        elif rng.random() < 0.8 or max(map(len, labels)) > 8:
            angle = rng.choice((-45, -45, -45, -45, -90, -90, -90, -30, -60, -65, -20, 45, 90))
            labels = [label[:letters] for label in labels]
            if room > 4 * font.em and rng.random() < 0.25:
                labels = [f"{label}\n{words.phrase(rng, 1, 1)}" for label in labels]
    elif horizontal and rng.random() < 0.14:
        angle = rng.choice((-90, -90, 90, -45, -45, -30, -60))
    elif not horizontal:
        labels = ["\n".join(textwrap.wrap(label, letters)[: 2 if room > 2.6 * font.em else 1]) for label in labels]
    needed = max(font.width(line) for label in labels for line in label.split("\n")) + 0.2 * font.em
    needed = (
        1.05 * font.em if not horizontal else 1.1 * font.em / abs(math.sin(math.radians(angle))) if angle else needed
    )
    every = math.ceil(needed / room)
    axis = Axis(
        horizontal,
        font,
        places,
        [label * (k % every == 0) for k, label in enumerate(labels)],
        True,
        float(horizontal),
        angle=angle,
    )
    axis.flush_left = not horizontal and rng.random() < 0.15
    if not horizontal and theme.web and count > 3 and rng.random() < 0.25:  # rows in groups, with room between
        steps = np.cumsum([margin, 1, *rng.choices((1, 2), (5, 2), k=count - 2)])
        axis.places = (steps / (steps[-1] + margin)).tolist()
    if horizontal and not theme.web and count > 3 and rng.random() < 0.2:
        parts = next((parts for parts in (3, 2) if count % parts == 0 and count > parts), 0)
        axis.groups = [name[: int(length / parts / font.em / 0.6)] for name in words.names(rng, parts)]
    elif horizontal and not theme.web and count < 9 and rng.random() < 0.06:
        axis.labels, axis.angle, axis.rows = rng.choices("+−", k=count), 0, rng.randint(1, 2)
    elif horizontal and not angle and room > 3.5 * font.em and rng.random() < 0.09:
        axis.table = rng.randint(1, 3)
    return axis


def paint_grid(sheet: Sheet, rng: Random, theme: Theme, box: Box, axes: list[Axis]) -> None:
    sheet.fill(corners(box), Brush(theme.panel), "plot")
    if theme.web and rng.random() < 0.3:
        axis = next((axis for axis in axes if axis.categorical), axes[0])
        half = (axis.places[1] - axis.places[0]) / 2 if len(axis.places) > 1 else 0
        for place in axis.places[1:-1:2]:
            stripe = [axis.at(box, place + side * half, line) for side, line in ((-1, 0), (1, 0), (1, 1), (-1, 1))]
            sheet.fill(stripe, Brush(mix(theme.panel, theme.ink, 0.035)))
    tinted = sum(theme.panel) < sum(theme.page)
    if rng.random() > (0.85 if theme.web or tinted else 0.25):
        return
    colour = (
        theme.page
        if tinted and rng.random() < 0.8
        else mix(theme.panel, theme.ink, rng.choice((0.08, 0.15, 0.2, 0.3, 0.5, 0.75, 0.95)))
    )
    pen = Pen(colour, min(1.5 * theme.rule, rng.uniform(0.6, 1.5)), rng.choice(DASHES) if rng.random() < 0.4 else ())
    both, minor = rng.random() < (0.25 if theme.web else 0.65), rng.random() < 0.5
    for index, axis in enumerate(axes[:2]):
        for place in [*axis.places, *axis.minor * minor] if both or index == 1 else ():
            sheet.stroke([axis.at(box, place, 0), axis.at(box, place, 1)], pen, "grid")


def paint_axes(sheet: Sheet, rng: Random, theme: Theme, box: Box, axes: list[Axis]) -> None:
    pen = Pen(mix(theme.ink, theme.page, rng.choice((0, 0.6, 0.7) if theme.web else (0, 0, 0, 0, 0.4))), theme.rule)
    framed, bare = not theme.web and rng.random() < 0.45, rng.random() < 0.12
    loose = bare and rng.random() < 0.6  # whether there are ticks with no line to stand on
    outer, inner = rng.choice(((1, 0), (1, 0), (1, 0), (1, 0), (0, 1), (0, 1), (1, 1), (0, 0)))
    length, mirrored = theme.em * log_uniform(rng, 0.12, 0.7), (framed or loose) and not outer and rng.random() < 0.6
    tick = replace(pen, width=pen.width * rng.choice((1, 1, 1, 0.6, 1.8)))
    apart = 0.0 if framed or theme.web or rng.random() < 0.85 else theme.em * 0.5
    if framed and not bare:
        sheet.stroke(corners(box), pen, "grid", closed=True)
    for index, axis in enumerate(axes):
        lined = not bare and (not theme.web or rng.random() < (0.25 if index else 0.8))
        shift = apart * axis.outward
        if lined and axis.places:
            ends = (axis.places[0], axis.places[-1]) if apart else (0, 1)
            sheet.stroke([axis.at(box, end) + shift for end in ends], pen, "grid")
        if lined and not axis.categorical and rng.random() < 0.04:
            _paint_break(sheet, rng, theme, axis.at(box, rng.uniform(0.05, 0.95)) + shift, axis.outward)
        between = axis.categorical and rng.random() < 0.25
        ticks = [(a + b) / 2 for a, b in pairwise(axis.places)] if between else axis.places
        ticked = (lined or loose) and (outer or inner)
        for places, reach in ((ticks, length), (axis.minor, 0.55 * length)) if ticked else ():
            for place in places:
                at = axis.at(box, place) + shift
                sheet.stroke([at + outer * reach * axis.outward, at - inner * reach * axis.outward], tick, "grid")
                if mirrored:
                    at = axis.at(box, place, 1 - axis.line)
                    sheet.stroke([at, at + reach * axis.outward], tick, "grid")
        axis.gap = (
            (outer * length * bool(ticked) + apart) / theme.em + rng.uniform(0.05, 0.6) + 0.4 * theme.web * rng.random()
        )
        axis.gap += rng.uniform(0.3, 1.2) * (rng.random() < 0.06)
        _paint_labels(sheet, rng, box, axis)
        _paint_captions(sheet, rng, theme, box, axis)


def _paint_break(sheet: Sheet, rng: Random, theme: Theme, at: complex, outward: complex) -> None:
    """Two short strokes across an axis, with a gap between them."""
    step, slash = 0.2j * theme.em * outward, 0.45 * theme.em * outward * rng.choice((1, 1 + 0.6j))
    sheet.stroke([at - step, at + step], Pen(theme.page, 2 * theme.rule + 1))
    for end in (at - step, at + step):
        sheet.stroke([end - slash, end + slash], Pen(theme.ink, theme.rule), "grid")


def _paint_labels(sheet: Sheet, rng: Random, box: Box, axis: Axis) -> None:
    font, out = axis.font, axis.outward
    role: TextRole = "x_label" if axis.horizontal else "y_label"
    depth, centred = axis.label_depth, rng.random() < 0.2
    hanging = axis.horizontal and not axis.categorical and abs(axis.angle) < 35 and rng.random() < 0.7
    lift = -0.6j * font.em if not axis.horizontal and not axis.categorical and rng.random() < 0.02 else 0
    for place, label in zip(axis.places, axis.labels, strict=True):
        if not label:
            continue
        tick, lines = axis.at(box, place), label.split("\n")
        sheet.labels.peak("x_tick" if axis.horizontal else "y_tick", tick, 2.2)
        at = tick + out * axis.gap * font.em + lift
        for row, line in enumerate(lines):
            if axis.horizontal and axis.angle and row:
                at += 1j * cmath.rect(LEADING * font.em, math.radians(axis.angle))
            if axis.horizontal and axis.angle and (centred or hanging or abs(axis.angle) < 20) and abs(axis.angle) < 90:
                sheet.write(line, at + out * (depth - axis.gap * font.em) / 2, font, role, 0.5, axis.angle)
            elif axis.horizontal and axis.angle:
                sheet.write(
                    line, at + 0.2 * out * font.em, font, role, float((axis.angle < 0) == (out == 1j)), axis.angle
                )
            elif axis.horizontal or abs(axis.angle) == 90:
                sheet.write(line, at + out * font.em * (0.45 + LEADING * row), font, role, 0.5, axis.angle)
            else:
                drop = 1j * (row - (len(lines) - 1) / 2) * LEADING * font.em
                start = tick + out * depth if axis.flush_left else at
                sheet.write(line, start + drop, font, role, float(out == -1 and not axis.flush_left), axis.angle)


def _paint_captions(sheet: Sheet, rng: Random, theme: Theme, box: Box, axis: Axis) -> None:
    """What lies beyond the labels: rows of signs, a second level of labels, and the title."""
    font, out, depth = axis.font, axis.outward, axis.label_depth
    for _ in range(axis.rows):
        for place in axis.places:
            sheet.write(rng.choice("+−"), axis.at(box, place) + out * (depth + 0.5 * font.em), font, "x_label")
        sheet.write(words.code(rng), axis.at(box, 0) + out * (depth + 0.5 * font.em), font, "group", 1)
        depth += LEADING * font.em
    underlined = rng.random() < 0.65
    for name, places in zip(axis.groups, np.array_split(axis.places, len(axis.groups) or 1), strict=False):
        ends = [axis.at(box, places[0]) + out * depth - font.em, axis.at(box, places[-1]) + out * depth + font.em]
        if underlined:
            sheet.stroke([end + 0.15j * font.em for end in ends], Pen(theme.ink, theme.rule * 0.8))
        sheet.write(name, sum(ends) / 2 + out * 0.9 * font.em, font, "group")
    depth += 1.7 * font.em * bool(axis.groups)
    if axis.title:
        em = max(6.5, font.em * (rng.uniform(0.85, 1.05) if theme.web else rng.uniform(0.95, 1.4)))
        title = replace(font, em=em, bold=rng.random() < 0.35, italic=rng.random() < 0.05)
        angle = 0 if axis.horizontal or len(axis.title) == 1 else 90 if out == 1 and rng.random() < 0.5 else -90
        beside = axis.line in (0, 1) or rng.random() < 0.7  # that of an axis through the plot may stand at the rim
        at = axis.at(box, 0.5, axis.line if beside else float(out in (1, 1j)))
        at += out * (depth * beside + em * rng.uniform(0.5, 1.15))
        for row, line in enumerate(axis.title.split("\n")):
            sheet.write(line, at + out * row * LEADING * em, title, "axis_title", 0.5, angle)
    if axis.table:
        _paint_table(sheet, rng, theme, box, axis, depth + font.em * axis.title_depth)
    if not axis.categorical and not axis.horizontal and not theme.web and rng.random() < 0.05:
        sheet.write(rng.choice(("1e7", "×10^4^", "1e−3")), axis.at(box, 0) - 0.8j * font.em, font, "note", 0)


def _paint_table(sheet: Sheet, rng: Random, theme: Theme, box: Box, axis: Axis, depth: float) -> None:
    """Numbers under each label. On categories they are in ruled cells, which may take in the labels."""
    step, start = 1.2 * LEADING * axis.font.em, box[3] + depth + 0.1 * axis.font.em
    top = rng.choice((start, box[3])) if not axis.title else start
    if axis.categorical:
        pen = Pen(mix(theme.ink, theme.page, rng.choice((0, 0.6))), min(theme.rule, 1))
        edges = [0, *((a + b) / 2 for a, b in pairwise(axis.places)), 1]
        brush = Brush(theme.ink, rng.choice((0, 0.1)))
        for left, right in pairwise(axis.at(box, edge).real for edge in edges):
            for upper, lower in pairwise([top, *(start + step * row for row in range(axis.table + 1))]):
                sheet.fill(corners((left, upper, right, lower)), brush)
                sheet.stroke(corners((left, upper, right, lower)), pen, closed=True)
    for row in range(axis.table):
        y = start + step * (row + 0.5)
        for place, text in zip(axis.places, words.values(rng, len(axis.places)), strict=True):
            text = text[:5].strip(" ,") if axis.categorical else str(rng.randrange(300))
            sheet.write(text, complex(axis.at(box, place).real, y), axis.font, "note")
