"""A thumbnail of a page, a slide or a figure, pasted up from stock parts, with the box and class of each panel."""

from __future__ import annotations

import string
from dataclasses import replace
from itertools import pairwise
from random import Random

import cv2
import numpy as np

from derender.lab.degrade import degrade
from derender.lab.generate.chart.paint import figure, words
from derender.lab.generate.chart.paint.fonts import pick_family
from derender.lab.generate.chart.paint.sheet import Brush, Font, Pen, Sheet, corners, ring
from derender.lab.generate.chart.paint.styles import any_colour, log_uniform, mix
from derender.lab.generate.pages.sheets import BLACK, EM, WHITE, fitted, ink_box
from derender.lab.generate.pages.tiles import Part, pick_part
from derender.lab.generate.pages.typeset import LEADING
from derender.scene.base import Array, Box
from derender.scene.boxes import extent, grown
from derender.vision.segment.channels import PanelClass

PANELS: dict[PanelClass, float] = {"chart": 55, "other": 30, "graph": 8, "table": 5, "drawing": 2}
LONE: dict[PanelClass, float] = {"chart": 40, "other": 14, "graph": 32, "table": 10, "drawing": 10}
LEAST_PANEL_PX = 50


def _cuts(start: float, stop: float, shares: list[float], gap: float) -> list[tuple[float, float]]:
    edges = start + np.cumsum([0, *shares]) / sum(shares) * (stop - start + gap)
    return [(low, high - gap) for low, high in pairwise(edges.tolist())]


class Page:
    """Lengths are pixels, and `em` is the size of the body's type."""

    def __init__(self, rng: Random, size: tuple[int, int], em: float) -> None:
        self.rng, self.em, self.size = rng, em, size
        self.sheet = Sheet(size, np.eye(2, 3), complex(*size), WHITE, smooth=True)  # rules, tints and single lines
        self.pasted = np.full((size[1], size[0], 3), 255, np.uint8)
        self.panels: list[tuple[PanelClass, Box]] = []
        self.letters: list[complex] = []
        self.font = Font(pick_family(rng), em, BLACK)
        self._letter_font = Font(pick_family(rng), em * rng.uniform(1, 1.7), BLACK, bold=rng.random() < 0.75)
        self._letter_form = rng.choice(("{}", "{}", "{}", "({})", "({})", "{})", "{}."))
        self._framed = rng.choice((0, 0, 0, 0, 0, 0, 0, 0.9))
        self._alphabet = rng.choice((string.ascii_lowercase, string.ascii_uppercase))
        self._letter_place = rng.choices(("corner", "above", "inside", "below"), (6, 3, 1, 1.5))[0]

    @property
    def pixels(self) -> Array:
        return np.asarray(cv2.multiply(self.sheet.pixels, self.pasted, scale=1 / 255))

    def paste(self, pixels: Array, box: Box, name: PanelClass | None = None) -> None:
        x0, y0, x1, y1 = np.clip(np.rint(box), 0, self.size * 2).astype(int).tolist()
        if min(x1 - x0, y1 - y0, *pixels.shape[:2]) < 2:
            return
        method = cv2.INTER_AREA if x1 - x0 < pixels.shape[1] and y1 - y0 < len(pixels) else cv2.INTER_LINEAR
        place = self.pasted[y0:y1, x0:x1]
        np.minimum(place, cv2.resize(pixels, (x1 - x0, y1 - y0), interpolation=method), out=place)
        if name:
            self.panels.append((name, (x0, y0, x1, y1)))

    def line(self, at: complex, width: float, align: float = 0, scale: float = 1, angle: float = 0) -> None:
        font = replace(self.font, em=self.em * scale, bold=self.rng.random() < 0.5)
        self.sheet.write(fitted(words.phrase(self.rng, 2, 9), font, width), at, font, "note", align, angle)

    def prose(self, box: Box, scale: float = 1) -> None:
        em = self.em * scale
        lines = int(extent(box, False) / em / LEADING)
        pixels = pick_part(self.rng, "prose", complex(extent(box, True) / em, 1)).pixels
        pitch = round(LEADING * EM)
        lines = min(lines, len(pixels) // pitch)
        first = self.rng.choice((0, self.rng.randint(0, len(pixels) // pitch - lines)))
        self.paste(pixels[first * pitch : (first + lines) * pitch], (*box[:3], box[1] + lines * LEADING * em))

    def _fit(self, name: PanelClass, box: Box, em: float) -> tuple[Part, Box]:
        """A part, and where it lies in the box when it is stretched no more than a little."""
        width, height = extent(box, True), extent(box, False)
        part = pick_part(self.rng, name, complex(width, height) / em)
        across, down = width / part.pixels.shape[1], height / len(part.pixels)
        own = min(across, 1.4 * down) * part.pixels.shape[1], min(down, 1.4 * across) * len(part.pixels)
        x, y = (
            box[0] + (width - own[0]) * self.rng.choice((0, 0.5)),
            box[1] + (height - own[1]) * self.rng.choice((0, 0.5)),
        )
        return part, (x, y, x + own[0], y + own[1])

    def panel(self, name: PanelClass, box: Box, em: float) -> Box:
        if min(extent(box, True), extent(box, False)) < 4:
            return box
        if name == "chart" and self.rng.random() < self._framed:  # as a spreadsheet's charts are
            self.sheet.stroke(corners(box), Pen(self.rng.choice((BLACK, (170, 170, 170))), 0.7), closed=True)
            box = grown(box, -min(0.7 * em, extent(box, True) / 8, extent(box, False) / 8))
        part, box = self._fit(name, box, em)
        self.paste(part.pixels, box, name)
        return box

    def facets(self, box: Box, em: float, columns: int, rows: int) -> None:
        """Plots in line, of which only the outer ones may have tick labels."""
        rng = self.rng
        ems = complex(extent(box, True) / columns, extent(box, False) / rows) / em
        part, bare = pick_part(rng, "chart", ems), rng.random() < 0.6
        height, width = part.pixels.shape[:2]
        left, _, right, bottom = part.plot if part.plot and bare else (0, 0, width, height)
        spans = [(left * bool(k), right if k < columns - 1 else width) for k in range(columns)]
        bottoms = [rng.choice((bottom, height))] * (rows - 1) + [height]
        gap = em * log_uniform(rng, 0.3, 3.5)
        for (y0, y1), end in zip(_cuts(box[1], box[3], list(map(float, bottoms)), gap), bottoms, strict=True):
            widths = [float(stop - start) for start, stop in spans]
            for (x0, x1), (start, stop) in zip(_cuts(box[0], box[2], widths, gap), spans, strict=True):
                self.paste(part.pixels[:end, start:stop], (x0, y0, x1, y1), "chart")

    def with_residuals(self, box: Box, em: float) -> None:
        """A plot that stands on a low one, whose axis it shares."""
        x0, y0, x1, y1 = box
        cut = y0 + (y1 - y0) * self.rng.uniform(0.62, 0.72)
        for top, end in ((y0, cut - self.rng.choice((0, 0.5 * em))), (cut, y1)):
            part = pick_part(self.rng, "chart", complex(x1 - x0, end - top) / em)
            pixels = part.pixels[: part.plot[3] + 1] if part.plot and end < y1 else part.pixels
            self.paste(pixels if end < y1 else pixels[len(pixels) // 3 :], (x0, top, x1, end), "chart")

    def _lettered(self, box: Box) -> Box:
        """Write the next letter, and give the room that is left."""
        font, (x0, y0, x1, y1) = self._letter_font, box
        text, size = self._letter_form.format(self._alphabet[len(self.letters) % 12]), font.em
        at, box = {
            "corner": (
                complex(x0 + size / 2, y0 + size / 2),
                (x0 + size * self.rng.uniform(0.2, 2), y0 + size / 2, x1, y1),
            ),
            "above": (complex(x0 + size / 2, y0 + size / 2), (x0, y0 + size * self.rng.uniform(1.1, 2), x1, y1)),
            "inside": (complex(x0 + 0.25 * (x1 - x0), y0 + 1.5 * size), box),
            "below": (complex((x0 + x1) / 2, y1 - size / 2), (x0, y0, x1, y1 - 1.5 * size)),
        }[self._letter_place]
        self.sheet.write(text, at, font, "name")
        self.letters.append(at)
        if self._letter_place in ("above", "below") and self.rng.random() < 0.25:
            self.line(at + 1.2 * size, (x1 - at.real) * 0.7, scale=0.9)
        return box

    def compound(self, box: Box, em: float, lettered: bool, only: PanelClass | None = None) -> None:
        """Cut again and again into rows and columns."""
        rng, width, height = self.rng, extent(box, True), extent(box, False)
        least = max(LEAST_PANEL_PX, 13 * em)
        across = width * rng.uniform(0.6, 1.3) > height
        most = int((width if across else height) / least)
        if most > 1 and (max(width, height) > 42 * em or rng.random() < 0.6):
            even = rng.random() < 0.5
            shares = [1 if even else rng.uniform(1, 1.9) for _ in range(rng.randint(2, min(most, 4)))]
            for low, high in _cuts(*(box[0::2] if across else box[1::2]), shares, em * log_uniform(rng, 0.5, 3.5)):
                self.compound(
                    (low, box[1], high, box[3]) if across else (box[0], low, box[2], high), em, lettered, only
                )
            return
        box = self._lettered(box) if lettered and rng.random() < 0.85 else box
        name = only or rng.choices(list(PANELS), list(PANELS.values()))[0]
        if name == "chart" and width > 1.8 * least and width > 1.5 * height and rng.random() < 0.5:
            self.facets(box, em, rng.randint(2, max(2, min(4, int(width / least)))), 1)
        elif name == "chart" and height > 1.5 * least and rng.random() < 0.12:
            self.with_residuals(box, em)
        else:
            self.panel(
                name, (*box[:2], box[2] - width * rng.choice((0, 0, 0.12)), box[3] - height * rng.choice((0, 0.1))), em
            )

    def figure(self, box: Box, several: float = 0.65) -> None:
        rng, em = self.rng, self.em * _figure_type(self.rng)
        if rng.random() > several:
            name = rng.choices(list(LONE), list(LONE.values()))[0]
            inset = extent(box, True) * rng.choice((0, 0, 0.08, 0.2))
            box, em = (box[0] + inset, box[1], box[2] - inset, box[3]), em * rng.uniform(1, 1.7)
            self.with_residuals(box, em) if name == "chart" and rng.random() < 0.06 else self.panel(name, box, em)
            return
        shared = rng.random() < 0.25
        box = self._with_legend(box, em) if shared else box
        columns, rows = (max(1, int(extent(box, way) / em / rng.uniform(14, 30))) for way in (True, False))
        if columns * rows > 1 and rng.random() < (0.6 if shared else 0.15):
            self.facets(box, em, columns, rows)
        elif rng.random() < 0.12 and not shared and min(extent(box, True), extent(box, False)) > 2 * LEAST_PANEL_PX:
            self.subplots(box)
        else:
            self.compound(box, em, rng.random() < 0.75, "chart" if shared or rng.random() < 0.2 else None)

    def subplots(self, box: Box) -> None:
        """A few large plots in a grid, as a plotting program sets them."""
        rng, shape = self.rng, extent(box, True) / extent(box, False)
        grids = ((2, 1), (2, 1), (3, 1), (3, 2)) if shape > 1.5 else ((1, 2), (2, 2), (2, 1) if shape > 1 else (1, 3))
        (columns, rows), em = rng.choice(grids), self.em * rng.uniform(0.6, 1)
        box = self._with_legend(box, em) if rng.random() < 0.3 else box
        if rng.random() < 0.55:
            self.facets(box, em, columns, rows)
            return
        lettered, gap = rng.random() < 0.6, em * rng.uniform(0.5, 3)
        for top, bottom in _cuts(box[1], box[3], [1] * rows, gap):
            for left, right in _cuts(box[0], box[2], [1] * columns, gap):
                cell = left, top, right, bottom
                self.panel("chart", self._lettered(cell) if lettered else cell, em)

    def _with_legend(self, box: Box, em: float) -> Box:
        x0, y0, x1, y1 = box
        side = self.rng.choice(("top", "bottom", "bottom", "right", "left"))
        if side in ("top", "bottom"):
            half, y = min(0.45 * (x1 - x0), em * self.rng.uniform(8, 22)), y0 if side == "top" else y1 - 1.5 * em
            self.panel("legend", ((x0 + x1) / 2 - half, y, (x0 + x1) / 2 + half, y + 1.5 * em), em)
            return (x0, y0 + 2.4 * em, x1, y1) if side == "top" else (x0, y0, x1, y1 - 2.4 * em)
        x, y = x0 if side == "left" else x1 - 7 * em, y0 + (y1 - y0) * self.rng.uniform(0, 0.4)
        self.panel("legend", (x, y, x + 7 * em, min(y1, y + em * self.rng.uniform(4, 10))), em)
        return (x0 + 8.5 * em, y0, x1, y1) if side == "left" else (x0, y0, x1 - 8.5 * em, y1)

    def exhibit(self, box: Box) -> None:
        """A figure or a table with its caption and notes, at times in a frame or on a tint."""
        rng, em = self.rng, self.em
        if (chance := rng.random()) < 0.22:
            tint = Brush(mix(WHITE, any_colour(rng), rng.uniform(0.05, 0.2)))
            pen = Pen(rng.choice((BLACK, any_colour(rng))), rng.uniform(0.3, 1.2))
            self.sheet.fill(corners(box), tint) if chance < 0.07 else self.sheet.stroke(corners(box), pen, closed=True)
            box = grown(box, -em * rng.uniform(0.4, 1.5))
        tabular, (x0, y0, x1, y1) = rng.random() < 0.3, box
        for above in (True, False):
            if rng.random() < (0.85 if above == tabular else 0.3):
                depth = min(rng.choice((1, 1, 2, 3, 5, 9)) * 1.15 * em, max(0.25 * (y1 - y0), 1.15 * em))
                self.prose((x0, y0, x1, y0 + depth) if above else (x0, y1 - depth, x1, y1), 0.88)
                depth += em * rng.uniform(0.3, 1.8)
                y0, y1 = (y0 + depth, y1) if above else (y0, y1 - depth)
                if not tabular and rng.random() < 0.08:
                    self.sheet.stroke([complex(x, y0 - 1 if above else y1 + 1) for x in (x0, x1)], Pen(BLACK, 0.7))
        if tabular:
            inset = (x1 - x0) * rng.choice((0, 0, 0.1, 0.2))
            self.panel("table", (x0 + inset, y0, x1 - inset, y1), em * rng.uniform(0.75, 1.1))
        elif y1 - y0 > 30:
            self.figure((x0, y0, x1, y1))

    def passage(self, box: Box) -> None:
        """Prose, at times under a rule, on a tint or in a frame, or else a listing."""
        rng, (x0, y0, x1, _), chance = self.rng, box, self.rng.random()
        if chance < 0.05 and extent(box, False) > 7 * self.em:
            ems = complex(extent(box, True), extent(box, False)) / self.em
            self.paste(pick_part(rng, "listing", ems).pixels, box)
            return
        if 0.05 < chance < 0.1:
            self.sheet.fill(corners(box), Brush(mix(WHITE, any_colour(rng), rng.uniform(0.05, 0.25))))
        if 0.08 < chance < 0.13:
            self.sheet.stroke(corners(box), Pen(BLACK, 0.8), closed=True)
        if chance > 0.88:
            self.sheet.stroke([complex(x0, y0), complex(x1, y0)], Pen(BLACK, rng.choice((0.6, 1, 2))))
        self.prose(grown(box, -0.5 * self.em * (chance < 0.13 or chance > 0.88)))

    def column(self, box: Box, floats: float) -> None:
        x0, y, x1, bottom = box
        while bottom - y > 3 * self.em:
            floating = self.rng.random() < floats and bottom - y > 12 * self.em
            end = min(bottom, y + self.em * (self.rng.uniform(11, 36) if floating else self.rng.uniform(3, 30)))
            (self.exhibit if floating else self.passage)((x0, y, x1, end))
            y = end + self.em * self.rng.uniform(0.5, 2.5)

    def furnish(self, box: Box) -> None:
        """Running heads and feet, with rules, logos, banners, a stamp in the margin or a border."""
        rng, (x0, y0, x1, y1) = self.rng, box
        for y, way in ((y0 - 2.5 * self.em, 1), (y1 + 2.5 * self.em, -1)):
            for align in rng.sample((0, 0.5, 1), rng.randint(0, 2)):
                self.line(
                    complex(x0 + align * (x1 - x0), y), (x1 - x0) * rng.uniform(0.03, 0.4), align, rng.choice((1, 1, 2))
                )
            if rng.random() < 0.35:
                rule = [complex(x, y + way * self.em) for x in (x0, x1)]
                self.sheet.stroke(rule, Pen(rng.choice((BLACK, any_colour(rng))), rng.choice((0.4, 0.8, 2, 9))))
            if rng.random() < 0.25:
                logo = complex(rng.choice((x0, x1)), y) + ring(rng.choice((4, 20)), 45) * self.em * rng.uniform(1, 3)
                self.sheet.fill(logo, Brush(any_colour(rng)))
        if rng.random() < 0.15:
            self.line(complex(self.size[0] - 8, self.size[1] / 2), 0.7 * self.size[1], 0.5, angle=90)
        if rng.random() < 0.1:
            self.sheet.stroke(corners(grown(box, self.em)), Pen(BLACK, 1), closed=True)


def _figure_type(rng: Random) -> float:
    """The size of a figure's type over that of the body."""
    return log_uniform(rng, 0.55, 1.05)


def _article(rng: Random, size: tuple[int, int]) -> Page:
    page = Page(rng, size, rng.uniform(5, 8.5))
    side, top = rng.uniform(8, 45), rng.uniform(15, 42)
    x0, y0, x1, y1 = box = side + rng.choice((0, 0, 0, 60)), top, size[0] - side, size[1] - top
    page.furnish(box)
    if rng.random() < 0.12:  # a masthead
        for x, y in np.ndindex(2, rng.randint(1, 3)):
            page.line(complex(x0 + 0.68 * x * (x1 - x0), y0 + (1 + 2 * y) * page.em), 0.3 * (x1 - x0), 0, 1.8 - 0.8 * x)
        for y in (y0 - page.em, y0 + 7 * page.em):
            page.sheet.stroke([complex(x0, y), complex(x1, y)], Pen(BLACK, rng.choice((0.7, 1.5))))
        y0 += 8 * page.em
    if rng.random() < 0.65:
        depth = (y1 - y0) * rng.choice((1, *(rng.uniform(0.22, 0.85) for _ in range(4))))
        above = rng.random() < 0.75
        page.exhibit((x0, y0, x1, y0 + depth) if above else (x0, y1 - depth, x1, y1))
        y0, y1 = (y0 + depth + 2 * page.em, y1) if above else (y0, y1 - depth - 2 * page.em)
    floats = rng.choice((0.1, 0.4, 0.4, 0.9))
    for left, right in _cuts(x0, x1, [1] * rng.choice((1, 1, 2, 2, 2, 2, 3)), page.em * rng.uniform(1, 2.5)):
        page.column((left, y0, right, y1), floats)
    return page


def _slide(rng: Random, size: tuple[int, int]) -> Page:
    page, (width, height) = Page(rng, size, rng.uniform(8, 18)), size
    if rng.random() < 0.5:
        top = rng.choice((0, 0.92 * height))
        page.sheet.fill(corners((0, top, width, top + 0.12 * height)), Brush(mix(WHITE, any_colour(rng), 0.7)))
    align = rng.choice((0, 0.5))
    page.line(complex(15 + align * (width - 30), 0.07 * height), 0.9 * width, align, rng.uniform(1.3, 2))
    cells = _cuts(15, width - 15, [rng.uniform(1, 2) for _ in range(rng.choice((1, 1, 2)))], 15)
    rng.shuffle(cells)
    page.figure((cells[0][0], 0.17 * height, cells[0][1], 0.89 * height), several=0.15)
    for left, right in cells[1:]:
        page.prose((left, 0.2 * height, right, height * rng.uniform(0.4, 0.85)))
    return page


def _cut_out(rng: Random, size: tuple[int, int]) -> Page:
    """A figure with no page round it."""
    page = Page(rng, size, log_uniform(rng, 6, 14))
    margins = [rng.uniform(1, 22) for _ in range(4)]
    box = margins[0], margins[1], size[0] - margins[2], size[1] - margins[3]
    if rng.random() < 0.3:
        page.subplots(box)
    elif rng.random() < 0.25:  # as the web has them, with headings, notes and any theme
        pixels, _ = figure.paint(
            rng, (size[0] // 8 * 8, size[1] // 8 * 8), rng.choice(("bars", "lines", "stacks", "pie", "scatter"))
        )
        page.paste(pixels, (0, 0, pixels.shape[1], len(pixels)))
        page.panels.append(("chart", ink_box(pixels)))
    else:
        page.figure(box, 0.45)
    return page


def paste_up(rng: Random, size: tuple[int, int]) -> tuple[Array, Page]:
    """The thumbnail, (H, W, 3) uint8, and the page that it shows."""
    weights = (7, 0.2, 2) if size[1] > size[0] else (2, 2.5, 5)
    page = rng.choices((_article, _slide, _cut_out), weights)[0](rng, size)
    pixels = page.pixels
    if rng.random() < 0.3:  # renderers differ in how dark they make hairlines and small type
        pixels = cv2.LUT(pixels, (255 * np.linspace(0, 1, 256) ** log_uniform(rng, 0.6, 1.9)).astype(np.uint8))
    pixels = np.ascontiguousarray(pixels[..., rng.sample(range(3), 3)])
    return (degrade(pixels, rng, 8) if rng.random() < 0.25 else pixels), page
