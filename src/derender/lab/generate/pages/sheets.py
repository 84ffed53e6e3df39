"""What the painters of a page's parts share. They all set their type at one size, and the page scales it."""

from __future__ import annotations

import re
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from derender.kinds.chart.detect.channels import TextRole
from derender.lab.generate.chart.paint.sheet import Font, Sheet
from derender.lab.generate.chart.paint.styles import Theme, pick_theme
from derender.scene.base import Array, Colour

EM = 8.0  # pixels
WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)


class Tile(Sheet):
    """A white sheet of so many ems. It takes no panel letter, since the page gives those."""

    def __init__(self, ems: complex) -> None:
        size = 4 * round(ems.real * EM / 4), 4 * round(ems.imag * EM / 4)
        super().__init__(size, np.eye(2, 3), complex(*size), WHITE, smooth=True)

    def write(self, text: str, at: complex, font: Font, role: TextRole, align: float = 0.5, angle: float = 0) -> None:
        if role != "note" or not re.fullmatch(r"\(?[A-Fa-f]\)?", text):
            super().write(text, at, font, role, align, angle)


def light_theme(rng: Random, web: bool = False) -> Theme:
    while (theme := pick_theme(rng, EM, web)).page != WHITE:
        pass
    return replace(theme, font=replace(theme.font, hinted=False))


def ink_box(pixels: Array) -> tuple[int, int, int, int]:
    """Round all that is not white, or the whole of a blank picture."""
    x, y, width, height = cv2.boundingRect((cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) < 245).view(np.uint8))
    return (x, y, x + width, y + height) if width else (0, 0, pixels.shape[1], pixels.shape[0])


def trimmed(pixels: Array) -> Array:
    x0, y0, x1, y1 = ink_box(pixels)
    return np.ascontiguousarray(pixels[y0:y1, x0:x1])


def fitted(text: str, font: Font, width: float) -> str:
    """As much of it as goes in the width."""
    return text[: max(1, int(len(text) * min(1, width / max(font.width(text), 1))))].strip()
