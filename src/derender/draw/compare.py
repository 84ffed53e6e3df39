"""Pictures for checking a reading by eye."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from derender.draw.fixed import SHIFT, fixed
from derender.draw.font import load_font
from derender.scene.base import Array, Colour, Problem
from derender.scene.dashes import distances
from derender.scene.ends import end_marks
from derender.scene.model import Scene
from derender.scene.outline import heading, outline

# The share of the picture's own contrast that is left under the marks.
FADE = 0.35
# Neighbouring ids differ in hue. Red is kept for problems, and green for text.
SHAPE_COLOURS = ((0, 80, 220), (150, 30, 190), (0, 120, 140), (170, 90, 0), (40, 40, 90))
TEXT_COLOUR, PROBLEM_COLOUR = (0, 130, 30), (225, 0, 0)
MISSED_COLOUR, ADDED_COLOUR = (225, 0, 0), (0, 70, 255)
# A difference of this many levels is drawn at full strength.
FULL_DIFFERENCE = 128
SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j]) / 2


class Mark(NamedTuple):
    label: str
    lines: list[Array]
    colour: Colour
    weight: int = 1


def overlay(pixels: Array, scene: Scene, problems: Iterable[Problem] = ()) -> Array:
    """Outlines, text boxes and problem boxes, with their ids and codes, over the faded picture. RGB, the same size."""
    canvas = _faded(pixels)
    scale = max(1, round(max(canvas.shape) / 900))
    marks = list(_marks(scene, problems))
    for mark in marks:
        lines = [fixed(line) for line in mark.lines]
        cv2.polylines(canvas, lines, False, mark.colour, mark.weight * scale, cv2.LINE_AA, SHIFT)
    image = Image.fromarray(canvas)
    _label(image, marks, size=(8 if max(canvas.shape) < 200 else 11) * scale)
    return np.array(image)


def difference(pixels: Array, redrawn: Array) -> Array:
    """The picture in faint grey: red where it is darker than the redraw, and blue where it is lighter."""
    if pixels.shape != redrawn.shape:
        raise ValueError(f"the picture's shape is {pixels.shape}, and the redraw's {redrawn.shape}")
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    canvas = _faded(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB))
    gap = cv2.absdiff(pixels, redrawn).max(axis=2)
    differs = gap > 0
    darker = grey[differs] <= cv2.cvtColor(redrawn, cv2.COLOR_RGB2GRAY)[differs]
    colour = np.array([ADDED_COLOUR, MISSED_COLOUR], np.float32)[darker.astype(np.uint8)]
    strength = np.minimum(gap[differs], FULL_DIFFERENCE).astype(np.float32)[:, None] / FULL_DIFFERENCE
    canvas[differs] = np.rint(canvas[differs] * (1 - strength) + colour * strength)
    return canvas


def _faded(pixels: Array) -> Array:
    faded: Array = cv2.convertScaleAbs(pixels, alpha=FADE, beta=255 * (1 - FADE))
    return faded


def _marks(scene: Scene, problems: Iterable[Problem]) -> Iterator[Mark]:
    for k, shape in enumerate(scene.shapes):
        lines = outline(shape) + [mark for mark, _ in end_marks(shape)]
        yield Mark(shape.id, lines, SHAPE_COLOURS[k % len(SHAPE_COLOURS)])
    for text in scene.texts:
        frame = _frame(text.width, text.height) * heading(text.angle)
        yield Mark(text.id, [complex(*text.center) + frame], TEXT_COLOUR)
    for problem in problems:
        if problem.box:
            x0, y0, x1, y1 = problem.box
            frame = complex(x0 + x1, y0 + y1) / 2 + _frame(x1 - x0 + 4, y1 - y0 + 4)
            yield Mark(problem.code, [frame], PROBLEM_COLOUR, weight=2)


def _frame(width: float, height: float) -> Array:
    frame: Array = SQUARE.real * width + 1j * SQUARE.imag * height
    return frame


def _label(image: Image.Image, marks: list[Mark], size: int) -> None:
    """Each label sits on its own outline, as high up as it can without covering another."""
    draw, font = ImageDraw.Draw(image), load_font(size)
    taken = np.zeros((image.height, image.width), bool)
    for label, (line, *_), colour, _ in marks:
        width, height = int(font.getlength(label)) + 2, size + 2
        along = distances(line)
        spots = sorted(np.interp(np.linspace(0, along[-1], 12), along, line), key=lambda spot: round(spot.imag))
        corners = [
            (max(0, min(int(spot.real), image.width - width)), max(0, min(int(spot.imag), image.height) - height))
            for spot in spots
        ]
        x, y = next(((x, y) for x, y in corners if not taken[y : y + height, x : x + width].any()), corners[0])
        taken[y : y + height, x : x + width] = True
        draw.text((x + 1, y), label, colour, font, stroke_width=1, stroke_fill="white")
