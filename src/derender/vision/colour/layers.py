"""A picture as layers of flat colour, each with its share of every pixel."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from derender.scene.base import Array, Colour
from derender.scene.colours import as_colour
from derender.vision.colour.edges import EdgePixels
from derender.vision.colour.flats import UNKNOWN, flat_colours
from derender.vision.colour.mixing import norm
from derender.vision.colour.quality import FAINTEST_LEVELS, Quality, restore
from derender.vision.pixels import Window, extent_of, frame_of

# Edges with no anti-aliasing are right to half a pixel, and with it to a twentieth.
SMOOTH_ERROR_PX, ALIASED_ERROR_PX = 0.06, 0.3
MARGIN_PX = 16  # of background that is kept round the ink; no filter here looks further
MOST_INKED = 0.8  # of the picture; a blank margin any smaller is not worth cutting off


@dataclass(frozen=True, eq=False)
class Layers:
    """Each pixel belongs to one layer, and shares its area with at most one other.

    A pixel belongs to the layer with most of it, but for the ridge of a thin line, which belongs to the line.
    """

    pixels: Array  # (H, W, 3) uint8, restored
    palette: Array  # (K, 3) float32
    label: Array  # (H, W) uint16
    share: Array  # (H, W) uint8, 255 for all
    other: Array  # (H, W) uint16
    other_share: Array  # (H, W) uint8
    background: int
    quality: Quality
    inked: Window  # outside it is nothing but background

    @property
    def frame(self) -> Window:
        return frame_of(self.label)

    @property
    def slack(self) -> float:
        """The RGB distance by which a pixel may differ from its explanation."""
        return self.quality.slack

    def colour(self, layer: int) -> Colour:
        return as_colour(self.palette[layer])

    def coverage(self, layer: int, window: Window) -> Array:
        """The layer's share of each pixel of a window, float32 from 0 to 1. It is 0 beyond the picture."""
        held = window.within(self.frame)
        at = held.slices
        result = np.zeros(window.shape, np.float32)
        shares = np.where(self.label[at] == layer, self.share[at], self.other_share[at] * (self.other[at] == layer))
        np.multiply(shares, np.float32(1 / 255), out=result[held.inside(window)])
        return result

    @cached_property
    def aliased(self) -> bool:
        """Whether edges were drawn with no anti-aliasing."""
        label, share = self.label[self.inked.slices], self.share[self.inked.slices]
        steps = np.count_nonzero(label[1:] != label[:-1]) + np.count_nonzero(label[:, 1:] != label[:, :-1])
        return bool(np.count_nonzero(share < 240) < 0.02 * steps)

    @cached_property
    def error(self) -> float:
        """The standard error of a point on an edge, in pixels."""
        noise = 0.007 * self.quality.noise + 0.04 * self.quality.blur
        return (ALIASED_ERROR_PX if self.aliased else SMOOTH_ERROR_PX) + noise


def split_layers(pixels: Array, known: Colour | None = None) -> Layers:
    """`known` is the background's colour, where the file tells it."""
    if (window := _within_margin(pixels)) is None:
        return _unmixed(*restore(pixels), known)
    # Speckle would be in the margin too, so any dots here are meant.
    part = _unmixed(*restore(np.ascontiguousarray(pixels[window.slices]), despeckle=False), known)
    height, width = pixels.shape[:2]
    sides = window.y0, height - window.y1, window.x0, width - window.x1

    def padded(image: Array) -> Array:
        return cv2.copyMakeBorder(image, *sides, cv2.BORDER_CONSTANT, value=np.atleast_1d(image[0, 0]).tolist())

    planes = padded(part.label), padded(part.share), padded(part.other), padded(part.other_share)
    inked = window if part.label[0, 0] == part.background else frame_of(pixels)
    return Layers(padded(part.pixels), part.palette, *planes, part.background, part.quality, inked)


def _within_margin(pixels: Array) -> Window | None:
    """The ink with a little of its margin, if that is wide, runs all round, and is of exactly one colour."""
    rows = pixels.reshape(len(pixels), -1)  # comparing whole rows is many times quicker than comparing pixels
    if (pixels[0] != pixels[0, 0]).any():
        return None
    left, top, right, bottom = extent_of(rows != rows[0])
    x0, y0, x1, y1 = Window(left // 3, top, -(-right // 3), bottom).grown(MARGIN_PX)
    window = Window(x0 & ~1, y0 & ~1, x1 + x1 % 2, y1 + y1 % 2)  # JPEG's colour is in blocks of two pixels
    small = math.prod(window.shape) < MOST_INKED * math.prod(pixels.shape[:2])
    return window if small and window.within(frame_of(pixels)) == window else None


def _unmixed(pixels: Array, quality: Quality, known: Colour | None) -> Layers:
    palette, seeds = flat_colours(pixels, quality)
    palette, background = _background(pixels, palette, seeds, known)
    at = np.flatnonzero(seeds == UNKNOWN)
    edge = EdgePixels(pixels, at, seeds, palette, background, quality)
    # The second pass finds small marks that were passed over in the first as possible blends of two thin inks.
    for least in (48, 24) if quality.noise else (12, 4):
        if not edge.find_thin_ink(least):
            break
    blend = edge.blend
    share, other_share = np.full(seeds.shape, 255, np.uint8), np.zeros(seeds.shape, np.uint8)
    other = seeds.copy()
    ridge = seeds.ravel()[at] == blend.minor
    seeds.ravel()[at] = np.where(ridge, blend.minor, blend.major)
    other.ravel()[at] = np.where(ridge, blend.major, blend.minor)
    ridge &= blend.major != blend.minor
    share.ravel()[at] = 255 * np.where(ridge, blend.minor_share, blend.share) + 0.5
    other_share.ravel()[at] = 255 * np.where(ridge, blend.share, blend.minor_share) + 0.5
    return Layers(pixels, edge.palette, seeds, share, other, other_share, background, quality, frame_of(seeds))


def _background(pixels: Array, palette: Array, seeds: Array, known: Colour | None) -> tuple[Array, int]:
    """The layer that holds most of the picture's rim, just inside any frame line."""
    if known is None:
        inset = min(seeds.shape) // 100
        inner = seeds[inset : seeds.shape[0] - inset, inset : seeds.shape[1] - inset]
        rim, whole = np.r_[inner[0], inner[-1], inner[:, 0], inner[:, -1]], seeds[::3, ::3].ravel()
        votes = sum(np.bincount(v[v != UNKNOWN], minlength=len(palette)) / len(v) for v in (rim, rim, whole))
        if np.any(votes):
            return palette, int(np.argmax(votes))
    wanted = np.median(pixels.reshape(-1, 3), axis=0) if known is None else np.array(known)
    distances = norm(palette - wanted)
    if len(palette) and distances.min() < FAINTEST_LEVELS / 2:
        return palette, int(distances.argmin())
    return np.vstack([palette, wanted]).astype(np.float32), len(palette)
