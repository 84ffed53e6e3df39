"""The picture at one standard scale, as ink of no colour."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import cv2
import numpy as np

from derender.draw.fixed import SHIFT, fixed
from derender.scene.base import Array, Box, Point
from derender.scene.model import Scene
from derender.scene.outline import as_point, outline

LETTER = 24.0  # px: marks are drawn to match the lettering, so it sets the scale
LETTERS_ACROSS = 14  # a figure's usual size, for when it has no lettering
SMALLEST_PX, LARGEST_PX = 220, 1400  # the canvas's longer side
WIDEST_INK_PX = 21  # an arrowhead or dot is narrower than this, and a shaded region wider
THINNEST_FILL_PX = 7  # on average; a thinner one is a bold stroke
FAINTEST = 0.2  # of full contrast; watermarks and JPEG's ripples are fainter
EDGE = 0.42  # of the strongest ink nearby


@dataclass(frozen=True, eq=False)
class Canvas:
    scale: float  # its pixels to one of the picture's
    pixels: Array  # (H, W, 3) uint8, dark on light
    strength: Array  # (H, W) float32: how far each pixel stands out from its background, from 0 to 1
    background: Array  # (H, W, 3) uint8: the picture with its lines and letters lifted off
    ink: Array  # (H, W) bool

    def inked(self, places: Array) -> Array:
        return sample(self.ink, places)

    def blank(self) -> Array:
        return np.zeros(self.ink.shape, np.uint8)

    def point(self, place: complex) -> Point:
        """In the picture's own pixels."""
        return as_point(place / self.scale)

    def box(self, places: Array) -> Box:
        low, high = complex(places.real.min(), places.imag.min()), complex(places.real.max(), places.imag.max())
        return (*self.point(low), *self.point(high))

    @cached_property
    def depth(self) -> Array:
        """Each inked pixel's distance from bare background."""
        return cv2.distanceTransform(self.ink.view(np.uint8), cv2.DIST_L2, 5)


def canvas_of(pixels: Array, scene: Scene, zoom: float = 1.0) -> Canvas:
    longest = max(pixels.shape[:2])
    heights = [text.height for text in scene.texts if any(c.isdigit() or c.isupper() for c in text.text)]
    heights = heights or [text.height for text in scene.texts]
    letter = max(median(heights), 1) if heights else longest / LETTERS_ACROSS
    scale = min(max(zoom * LETTER / letter, SMALLEST_PX / longest), LARGEST_PX / longest)
    scale = max(scale, 1 / min(pixels.shape[:2]))
    sized = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA)
    dark = sum(scene.background) < 3 * 100
    if dark:
        sized = 255 - sized
    background = cv2.morphologyEx(sized, cv2.MORPH_CLOSE, np.ones((WIDEST_INK_PX, WIDEST_INK_PX), np.uint8))
    background = cv2.min(background, _fills(scene, scale, background, dark))
    red, green, blue = cv2.split(cv2.subtract(background, sized))
    strength = cv2.max(cv2.max(red, green), blue).astype(np.float32) / 255
    ink = strength > np.maximum(FAINTEST, EDGE * cv2.dilate(strength, np.ones((7, 7), np.uint8)))
    return Canvas(scale, sized, strength, background, ink)


def _fills(scene: Scene, scale: float, background: Array, dark: bool) -> Array:
    """The scene's shaded regions on white. Without them, their narrow corners would count as ink."""
    painted = np.full_like(background, 255)
    for part in scene.shapes:
        if part.fill and part.measures and (area := (part.measures.area or 0) * scale**2) > LETTER**2:
            loops = [loop * scale for loop in outline(part)]
            colour = [255 - level if dark else level for level in part.fill]
            # Strokes are sometimes fitted as a dark fill with pale ones over it.
            seen = min(colour) > 150 or (np.abs(background[::4, ::4] - np.array(colour)).max(axis=2) < 20).sum() > 10
            if seen and 2 * area > THINNEST_FILL_PX * sum(np.abs(np.diff(loop)).sum() for loop in loops):
                cv2.fillPoly(painted, [fixed(loop) for loop in loops], colour, cv2.LINE_8, SHIFT)
    return painted


def sample(image: Array, places: Array) -> Array:
    """The pixel under each place, and 0 beyond the image."""
    xs, ys = np.floor(places.real).astype(int), np.floor(places.imag).astype(int)
    inside = (xs >= 0) & (ys >= 0) & (xs < image.shape[1]) & (ys < image.shape[0])
    return np.asarray(image[ys * inside, xs * inside] * inside)


def pixels_of(mask: Array) -> Array:
    ys, xs = np.nonzero(mask)
    return np.asarray(xs + 1j * ys + (0.5 + 0.5j))


def paint(image: Array, places: Array, width: float, value: int = 1) -> None:
    cv2.polylines(image, [fixed(places)], False, (value,), max(1, round(width)), cv2.LINE_8, SHIFT)


def flood(image: Array, loop: Array, value: int = 1) -> None:
    cv2.fillPoly(image, [fixed(loop)], (value,), cv2.LINE_8, SHIFT)


def pieces_of(mask: Array, least: int) -> list[Array]:
    """The pixels of each connected piece that has at least so many."""
    count, labels = cv2.connectedComponents(mask.astype(np.uint8))
    ys, xs = np.nonzero(labels)
    numbers = labels[ys, xs]
    places = (xs + 1j * ys + (0.5 + 0.5j))[np.argsort(numbers, kind="stable")]
    pieces = np.split(places, np.cumsum(np.bincount(numbers, minlength=count))[1:-1])
    return [piece for piece in pieces if len(piece) >= least]


def turn(start: complex, end: complex) -> float:
    """Radians clockwise on screen from one direction to another, from 0 to a full turn."""
    return (math.atan2(end.imag, end.real) - math.atan2(start.imag, start.real)) % math.tau
