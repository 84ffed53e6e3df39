"""The colours of flat areas: the start of the palette."""

from __future__ import annotations

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.colour.quality import Quality
from derender.vision.pixels import contrast, shrink, square

UNKNOWN = 0xFFFF  # the label of a pixel whose colour is not yet settled
MOST_COLOURS = 4000
FLAT_LEVELS = 3  # the range within 3 x 3 pixels that rounding and gentle shading leave
SAME_LEVELS = 5  # colours this near are one
SHADE_LEVELS = 12  # a shaded area is cut into bands twice this wide
PURE_PIXELS = 6  # this many exactly flat pixels make a colour deliberate, however near it is to another


def flat_colours(pixels: Array, quality: Quality) -> tuple[Array, Array]:
    """The palette (K, 3) float32, and each pixel's place in it (H, W) uint16; `UNKNOWN` where it is not flat."""
    if quality.noise:
        pixels = cv2.medianBlur(pixels, 3)
        ranges = contrast(pixels)
        flat = shrink(ranges <= FLAT_LEVELS + 0.9 * quality.noise)
    else:
        ranges = contrast(pixels)
        flat = ranges <= FLAT_LEVELS
    # Runs of one colour along the rows stand for their pixels, of which there are a hundred times more.
    packed = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    packed[..., 3] = flat.view(np.uint8) + (ranges == 0)
    codes = packed.view("<u4").ravel() * flat.ravel()
    starts = np.concatenate([[0], np.flatnonzero(codes[1:] != codes[:-1]) + 1])
    lengths, codes = np.diff(starts, append=codes.size), codes[starts]
    kept = codes > 0
    distinct, which = np.unique(codes[kept] & 0xFFFFFF, return_inverse=True)
    counts, pure = (np.bincount(which, lengths[kept] * weight) for weight in (1, codes[kept] >> 25))
    colours = distinct.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)
    palette, places = _cluster(colours, counts, pure, quality)
    labels = np.full(len(starts), UNKNOWN, np.uint16)
    labels[kept] = places[which]
    # A flat pixel's neighbours have its colour too.
    return palette, cv2.erode(np.repeat(labels, lengths).reshape(flat.shape), square(1))


def _cluster(colours: Array, counts: Array, pure: Array, quality: Quality) -> tuple[Array, Array]:
    """The commonest colour takes those near it, and so on. Returns the centres, and each colour's centre."""
    deliberate = (pure >= np.minimum(PURE_PIXELS, counts)) & (pure >= 0.5 * counts) & (quality.noise == 0)
    reach = np.where(deliberate, SAME_LEVELS, SHADE_LEVELS + quality.noise)
    least = 24 if quality.noise or quality.blur else 6
    places = np.full(len(colours), UNKNOWN, np.uint16)
    centres: list[Array] = []
    channels = np.ascontiguousarray(colours.T)
    nearest = np.full(len(colours), np.inf)
    left = np.argsort(-counts, kind="stable")
    for _ in range(MOST_COLOURS):
        if not len(left):
            break
        distances = np.abs(channels - colours[left[0], :, None]).max(axis=0)
        near = distances[left] <= reach[left]
        members, left = left[near], left[~near]
        if counts[members].sum() >= least or (deliberate[members[0]] and not quality.blur):
            # It also takes back from commoner colours those that are nearer to it.
            own = (distances <= reach) & (distances < nearest)
            places[own], nearest[own] = len(centres), distances[own]
            exact = deliberate[members[0]]
            centres.append(colours[members[0]] if exact else np.average(colours[members], 0, counts[members]))
    return np.array(centres, np.float32).reshape(-1, 3), places
