"""The keys of a legend that the network is sure of. They are taken out before the names beside them are read."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from derender.kinds.chart.detect.maps import Maps
from derender.scene.base import Array
from derender.scene.boxes import centre
from derender.vision.pixels import Window, components, frame_of, runs
from derender.vision.plotted.tints import commonest, distance

SURE_KEY, KEY_EDGE = 0.33, 0.45  # the probability at its middle, and the share of that at its ends
HALF_HEIGHT, END_SLACK = 6.0, 3.0  # of the network's pixels


def find_keys(pixels: Array, maps: Maps) -> list[Window]:
    """Each ends at the blank column that is nearest to where the network ends it."""
    grid, cell = maps.grid("key"), maps.cell("key")
    found = []
    for window in components(grid > SURE_KEY)[1]:
        y = (window.y0 + window.y1) / 2 * cell
        near = Window.around(
            np.array([complex(window.x0 * cell, y), complex(window.x1 * cell, y)]), HALF_HEIGHT * maps.px
        )
        near = near.within(frame_of(pixels))
        if min(near.shape) < 4 or window.shape[0] > 4:  # a colour bar is tall
            continue
        places = np.arange(near.x0, near.x1) + 0.5 + 1j * y
        probability = maps.at("key", places)
        keyed = np.flatnonzero(
            (probability > KEY_EDGE * probability.max()) & (probability > 0.5 * maps.at("text", places))
        )
        if len(keyed):
            patch = pixels[near.slices]
            inks = distance(patch, commonest(patch.reshape(-1, 3)))[len(patch) // 4 : -(len(patch) // 4)].max(axis=0)
            starts, ends = runs(inks > 0.35 * inks[keyed].max()).T
            slack = END_SLACK * maps.px
            left, right = _nearest(starts, keyed[0], slack), _nearest(ends, keyed[-1] + 1, slack)
            key = Window(near.x0 + left, near.y0, near.x0 + right, near.y1)
            found += [key] if right > left and not _is_letter(pixels, maps, key) else []
    return [key for key in found if not any(_is_minus(key, other) for other in found)]


def _is_minus(piece: Window, key: Window) -> bool:
    """Whether a piece is short, and stands where the name of a longer key starts."""
    (height, width), gap = piece.shape, piece.x0 - key.x1
    return abs(piece.y0 - key.y0) < height / 2 and 0.5 * height < gap < 1.5 * height and 2.5 * width < key.shape[1]


def _is_letter(pixels: Array, maps: Maps, key: Window) -> bool:
    """Whether it is as narrow and as open as a letter, and has the colour of those that follow."""
    after = Window(key.x1, key.y0, key.x1 + 2 * key.shape[0], key.y1).within(frame_of(pixels))
    if key.shape[1] > 0.75 * key.shape[0] or not after.shape[1] or maps.at("text", np.array([centre(key)]))[0] < 0.15:
        return False
    background = commonest(pixels[after.slices].reshape(-1, 3))
    own, others = (pixels[one.slices] - background for one in (key, after))
    inks = [one.reshape(-1, 3)[np.linalg.norm(one, axis=2).argmax()] for one in (own, others)]
    inked = np.linalg.norm(own, axis=2) > 0.2 * np.linalg.norm(inks[0])
    return bool(np.ptp(inks[0] - inks[1]) < 30 and inked[inked.any(axis=1)].mean() < 0.85)


def _nearest(edges: Array, guess: int, slack: float) -> int:
    return int(min(edges[np.abs(edges - guess) <= slack], key=lambda edge: abs(edge - guess), default=guess))


def without_keys(pixels: Array, keys: Sequence[Window]) -> Array:
    blanked = pixels.copy() if keys else pixels
    for key in keys:
        around = pixels[key.grown(key.shape[0] // 2).within(frame_of(pixels)).slices]
        blanked[key.slices] = commonest(around.reshape(-1, 3))
    return blanked
