"""Running the molecule network, and taking the peaks, characters and bond fields out of what it gives."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from derender.kinds.molecule.ink import Ink
from derender.kinds.molecule.network import channels
from derender.kinds.molecule.network.channels import DEEPEST_STRIDE, FIELD_STRIDE, PEAK_STRIDE, PEAKS, STROKE
from derender.scene.base import Array, Box
from derender.scene.boxes import moved, scaled_box
from derender.vision.pixels import square
from derender.vision.runtime import run_network

MARGIN_PX = 12
UNTRAINED_PX = 6  # along each edge, where the network was never judged
MOST_PIXELS = 6_000_000  # that the network is run on: a page that is full of small molecules
LEAST_GLYPH = 0.25  # the heat of a peak that is a character
LEAST_NARROW_GLYPH = 0.08  # the same for the second letter of Cl or Si, which lies close to the first


def softmax(logits: Array, axis: int = -1) -> Array:
    probabilities = np.exp(logits - logits.max(axis, keepdims=True))
    return np.asarray(probabilities / probabilities.sum(axis, keepdims=True))


@dataclass(frozen=True, eq=False)
class Glyph:
    """A character as the network sees it, in the pixels of the maps."""

    centre: complex
    size: complex
    probabilities: Array  # of each character of the alphabet
    scripts: Array
    link: str
    note: float  # the probability that it is no part of a molecule

    @property
    def box(self) -> Box:
        low, high = self.centre - self.size / 2, self.centre + self.size / 2
        return low.real, low.imag, high.real, high.imag

    @property
    def character(self) -> str:
        return channels.ALPHABET[int(self.probabilities.argmax())]

    @property
    def script(self) -> str:
        return channels.SCRIPTS[int(self.scripts.argmax())]

    @property
    def is_plus(self) -> bool:
        """Whether it is the sign between two molecules, and no charge."""
        return self.character == "+" and self.script == "base"


class Maps:
    """The network's outputs for a picture at one scale. Places are complex, in the pixels that it saw."""

    def __init__(self, ink: Ink, scale: float) -> None:
        self.scale, self._corner = scale, ink.corner - MARGIN_PX * (1 + 1j) / scale
        seen = ink.scaled(scale, MARGIN_PX)
        down, right = (-side % DEEPEST_STRIDE for side in seen.shape)
        self.seen = cv2.copyMakeBorder(seen, 0, down, 0, right, cv2.BORDER_CONSTANT)
        peaks, fields, glyphs = run_network(channels.WEIGHTS, self.seen[None, None] / np.float32(255))
        self.heat = 1 / (1 + np.exp(-peaks[0].clip(-30)))
        fields[0, STROKE] = softmax(fields[0, STROKE], 0)
        self._fields, self._glyphs = np.ascontiguousarray(fields[0].transpose(1, 2, 0)), glyphs[0].transpose(1, 2, 0)

    @staticmethod
    def affords(ink: Ink, scale: float) -> bool:
        return bool(np.prod(np.array(ink.darkness.shape) * scale + 2 * MARGIN_PX) <= MOST_PIXELS)

    def in_picture(self, at: complex) -> complex:
        return at / self.scale + self._corner

    def box_in_picture(self, box: Box) -> Box:
        return moved(scaled_box(box, 1 / self.scale), self._corner)

    def from_picture(self, at: complex) -> complex:
        return (at - self._corner) * self.scale

    def peaks(self, name: str, least: float) -> tuple[Array, Array]:
        """The place and the heat of each peak of a heat map."""
        heat = self.heat[PEAKS.index(name)]
        rim = UNTRAINED_PX // PEAK_STRIDE
        tops = (heat >= cv2.dilate(heat, square(1))) & (heat > least)
        y, x = np.array(np.nonzero(tops[rim:-rim, rim:-rim])) + rim

        def offset(before: Array, after: Array) -> Array:
            """To the top of the parabola through three logarithms, which is exact for a Gaussian."""
            low, middle, high = np.log(before), np.log(heat[y, x]), np.log(after)
            return np.asarray((high - low) / (2 * (2 * middle - low - high) + 1e-6))

        across, down = offset(heat[y, x - 1], heat[y, x + 1]), offset(heat[y - 1, x], heat[y + 1, x])
        return (x + across + 0.5 + 1j * (y + down + 0.5)) * PEAK_STRIDE, heat[y, x]

    def fields_at(self, places: Array) -> Array:
        """(..., channels): the probability of each stroke, the axis and the heading."""
        return _interpolate(self._fields, places)

    def glyphs_at(self, places: Array) -> list[Glyph]:
        said = _interpolate(self._glyphs, places)
        probabilities, scripts = softmax(said[:, channels.CHARACTER]), softmax(said[:, channels.SCRIPT])
        sizes = np.exp(said[:, channels.SIZE].clip(-3, 3)) @ (channels.USUAL_GLYPH_PX * np.array([1, 1j]))
        notes, links = 0.5 + 0.5 * np.tanh(said[:, channels.NOTE.start] / 2), said[:, channels.LINK].argmax(1)
        return [
            Glyph(
                complex(at), complex(sizes[k]), probabilities[k], scripts[k], channels.LINKS[links[k]], float(notes[k])
            )
            for k, at in enumerate(places)
        ]

    @cached_property
    def glyphs(self) -> list[Glyph]:
        """From the left. Of two peaks in one character, the hotter stands."""
        places, heats = self.peaks("glyph", LEAST_NARROW_GLYPH)
        kept, order = list[Glyph](), np.argsort(-heats)
        for glyph, heat in zip(self.glyphs_at(places[order]), heats[order], strict=True):
            if heat < LEAST_GLYPH and not any(_ends_element(other, glyph) for other in kept):
                continue
            offsets = ((glyph.centre - other.centre, (glyph.size + other.size) / 4) for other in kept)
            if not any(abs(offset.real) < reach.real and abs(offset.imag) < reach.imag for offset, reach in offsets):
                kept.append(glyph)
        return sorted(kept, key=lambda glyph: glyph.centre.real)


def _ends_element(first: Glyph, second: Glyph) -> bool:
    offset, height = second.centre - first.centre, first.size.imag
    return first.character + second.character in ("Cl", "CI", "Si") and 0 < offset.real < height > 3 * abs(offset.imag)


def _interpolate(maps: Array, places: Array) -> Array:
    """Bilinearly, in (H, W, channels) maps at the fields' stride."""
    x = (places.real / FIELD_STRIDE - 0.5).clip(0, maps.shape[1] - 1.001)
    y = (places.imag / FIELD_STRIDE - 0.5).clip(0, maps.shape[0] - 1.001)
    column, row = x.astype(int), y.astype(int)
    right, low = (x - column).astype(np.float32)[..., None], (y - row).astype(np.float32)[..., None]
    upper = maps[row, column] * (1 - right) + maps[row, column + 1] * right
    lower = maps[row + 1, column] * (1 - right) + maps[row + 1, column + 1] * right
    return np.asarray(upper * (1 - low) + lower * low)
