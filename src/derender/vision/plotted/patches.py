"""Broad patches of flat colour. Unlike inks, they show their true colours, so near ones can be told apart."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import components, contrast, grow, shrink
from derender.vision.plotted.tints import commonest, distance

FLAT_LEVELS = 7.0  # RGB distance within one patch, on a clean picture
MOST_COLOURS = 24


@dataclass(frozen=True, eq=False)
class Patches:
    colours: Array  # (K, 3) float32, the commonest first
    label: Array  # (H, W) int8; -1 for the background, for lines, and where two colours mix

    def within(self, mask: Array) -> Patches:
        return Patches(self.colours, np.where(mask, self.label, np.int8(-1)))


def find_patches(pixels: Array, inked: Array, noise: float, least: float) -> Patches:
    """A colour needs `least` flat pixels, well inside the ink. A line seen through a patch is no part of it."""
    pixels, slack = np.ascontiguousarray(pixels), FLAT_LEVELS + 0.8 * noise
    flat = shrink(inked & (contrast(pixels) < slack))
    step = 1 + np.count_nonzero(flat) // 40_000
    left = pixels[flat][::step]
    colours: list[Array] = []
    label = np.full(inked.shape, -1, np.int8)
    while len(left) * step >= least and len(colours) < MOST_COLOURS:
        colour = commonest(left)
        own = distance(left, colour) <= slack
        if np.count_nonzero(own) * step < least:
            break
        near = cv2.inRange(pixels, *(np.float64(0.7 * slack) * way + colour for way in (-1, 1))) > 0
        near &= inked & (label < 0)
        label[_joined_to(near, near & flat)] = len(colours)
        colours.append(colour)
        left = left[~own]
    return Patches(np.array(colours, np.float32).reshape(-1, 3), label)


def _joined_to(near: Array, seeds: Array) -> Array:
    """Mixtures along other edges may pass through a patch's colour, but only as specks and hairlines."""
    labels, pieces, _ = components(near, 4)
    kept = np.zeros(len(pieces) + 1, bool)
    kept[labels[grow(seeds, 3) & near]] = True
    kept[labels[shrink(near)]] = True
    kept[0] = False
    return np.asarray(kept[labels])
