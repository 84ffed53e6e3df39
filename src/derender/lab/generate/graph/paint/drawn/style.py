"""The habits of one author: the editor's pen, fonts and favourite nodes."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from derender.draw.fixed import SHIFT, fixed
from derender.lab.generate.graph.paint.canvas import FINE, Array, Canvas, Colour, Dash, Points, resampled
from derender.lab.generate.graph.paint.look import BLACK, WHITE, Look, mixed

# The stems of the system's fonts that are used, if it has them.
HANDWRITING = ("Humor-Sans", "ComicNeue-Regular", "ComicNeue-Bold", "ComicNeue-BoldItalic", "breipfont", "dkg")
PRINT = ("LiberationSans-Regular", "LiberationSans-Bold", "OpenSans-Regular", "FiraCode-Regular")
WOBBLE_PX = 45  # the length of one wave of a line that is drawn by hand


@cache
def system_fonts(stems: tuple[str, ...]) -> list[str]:
    from matplotlib.font_manager import findSystemFonts

    found = {Path(path).stem: path for path in sorted(findSystemFonts())}
    return [found[stem] for stem in stems if stem in found]


class Style:
    """It adjusts the look to what an editor's defaults give."""

    def __init__(self, look: Look) -> None:
        self.look, rng = look, look.rng
        self.roughness = rng.uniform(0.5, 1.6) if look.chance(0.28) else 0  # how far a stroke strays, in pixels
        self.icons = rng.choice([0, 0, 0, 0.3] if self.roughness else [0, 0, 0.3, 0.6, 0.9, 1, 1])  # the share of nodes
        self.hatching = rng.choice([0, 0.5, 0.9]) if self.roughness else 0  # the share of fills
        look.em = rng.uniform(10.5, 17) if look.wild else look.em
        fonts = system_fonts(HANDWRITING if self.roughness and look.chance(0.7) else PRINT)
        if look.chance(0.75):
            look.ground, look.dark = WHITE, False
        look.ink = look.against(look.ground) if look.chance(0.8) else look.ink
        font = rng.choice(fonts) if fonts and look.chance(0.8) else look.pen.font
        look.pen = replace(look.pen, font=font, em=look.em, colour=look.against(look.ground))
        look.mark = look.em * (rng.uniform(0.8, 1.7) if self.roughness else rng.uniform(0.5, 1.1))
        look.mark_width, look.hollow, look.setback = rng.uniform(0.3, 0.55), 1, 0
        if not self.roughness and look.chance(0.55):  # thin lines, and small notched heads that end just short
            look.line = look.border_width = max(0.9, look.em / 12 * rng.choice([1, 1, 1, 2]))
            look.mark, look.mark_width = look.em * rng.uniform(0.5, 0.7), rng.uniform(0.45, 0.55)
            look.notch, look.setback = 0.25, rng.uniform(0, 2)
        look.shadow, look.fade = look.chance(0.08), look.fade if look.chance(0.4) else 0
        self.icon_side = look.em * rng.choice([rng.uniform(2.2, 4.5), rng.uniform(3.5, 7.5)])
        self.box = look.em * complex(rng.uniform(7, 13), rng.uniform(2.5, 6)) * look.chance(0.6)  # its least size

    def colours(self, under: Colour) -> tuple[Colour, Colour]:
        """A fill and its border, as an editor's palette pairs them."""
        look, hue = self.look, self.look.tint(0.35, 0.6)
        pale = mixed(hue, look.ground, look.rng.uniform(0.65, 0.92))
        pairs = [(under, look.ink), (under, hue), (look.ground, look.ink), (pale, hue), (pale, look.ink)]
        return look.rng.choices(
            [*pairs, (hue, mixed(hue, BLACK, 0.3)), (hue, hue), (pale, pale)], [2, 1, 2, 5, 3, 2, 1, 1]
        )[0]

    def fill(self, canvas: Canvas, outline: Array, colour: Colour, hatched: bool) -> None:
        look, rng = self.look, self.look.rng
        if not hatched:
            canvas.fill(outline, colour, (mixed(colour, WHITE, 0.4), look.fade) if look.fade else None)
            return
        corners = fixed(outline * FINE)
        x, y, width, height = cv2.boundingRect(np.maximum(corners >> SHIFT, 0))
        part = canvas.fine[y : y + height, x : x + width]
        if not part.size:
            return
        inside, lines = (np.zeros(part.shape[:2], np.uint8) for _ in range(2))
        cv2.fillPoly(inside, [corners - np.array([x, y], np.int32) * (1 << SHIFT)], 1, cv2.LINE_8, SHIFT)
        step, run, thickness = FINE * rng.uniform(3, 13), round(height * rng.uniform(0.7, 1.2)), rng.randint(1, 4)
        for lean in [-run, run][: 1 + look.chance(0.2)]:
            for start in np.arange(-run, width + run, step):
                top, bottom = (round(start + shift + rng.uniform(-2, 2)) for shift in (0, lean))
                cv2.line(lines, (top, 0), (bottom, height), 1, thickness)
        part[(inside & lines).view(bool)] = colour


class Sketchpad(Canvas):
    """A canvas whose strokes wobble and are gone over twice, as the sketch style of an editor has them."""

    def __init__(self, size: complex, style: Style) -> None:
        super().__init__(size, style.look.ground)
        self._roughness, self._rng = style.roughness, style.look.rng

    def stroke(self, points: Points, colour: Colour, width: float, dash: Dash = None, closed: bool = False) -> None:
        path = np.append(points, points[0]) if closed else np.asarray(points)
        for piece in pairwise(path) if len(path) < 8 else [path]:
            line = resampled(np.asarray(piece), 4)
            for _ in range(1 if dash else 2):
                waves = 2 + len(line) * 4 // WOBBLE_PX
                offsets = [complex(self._rng.uniform(-1, 1), self._rng.uniform(-1, 1)) for _ in range(waves)]
                strayed = np.interp(np.linspace(0, waves - 1, len(line)), np.arange(waves), offsets)
                super().stroke(line + self._roughness * strayed, colour, 0.8 * width, dash)
