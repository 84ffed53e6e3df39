"""Solid ink that the network, which knows lines best, may miss: wide branches, and dots that lines run into."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.diagram.inputs import rim_colour
from derender.vision.diagram.maps import Maps
from derender.vision.pixels import Window, components, frame_of, grow, lookup, strongest_channel

INK_LEVELS, DOT_LEVELS = 24, 90  # from the background
WIDE_PX = 7  # the network follows a narrower line; a node's shadow is no wider
WIDEST_EM = 2.0  # a wider patch is a group's fill
SHORTEST_EM = 1.3  # an arrowhead is shorter
MOST_WRITTEN = 0.02  # of a branch; a label's plate has more text on it
DOT_EM = (0.36, 1.0)  # the radius of a state machine's first and last dot
MOST_SOLIDS = 400
WAYS = np.exp(2j * np.pi * np.arange(24) / 24)


def _off_background(pixels: Array, background: list[float] | Array) -> Array:
    return strongest_channel(cv2.absdiff(pixels, np.array([*background, 0.0])))


def wide_branches(maps: Maps, covered: Array, em: float) -> Array:
    """A mask of the bands that run from node to node, as in a mind map. `covered` is where the nodes lie."""
    inked = (_off_background(maps.pixels, rim_colour(maps.pixels)) > INK_LEVELS) > covered
    pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (WIDE_PX, WIDE_PX))
    labels, windows, areas = components(cv2.morphologyEx(inked.view(np.uint8), cv2.MORPH_OPEN, pen).view(bool))
    branches, nodes = np.zeros(covered.shape, bool), cv2.connectedComponents(covered)[1]
    for index in np.argsort(-areas, kind="stable")[:MOST_SOLIDS].tolist():
        window = windows[index].grown(WIDE_PX).within(frame_of(covered)).slices
        band = labels[window] == index + 1
        if max(windows[index].shape) < SHORTEST_EM * em or maps.masks["text"][window][band].mean() > MOST_WRITTEN:
            continue
        narrow = cv2.distanceTransform(band.view(np.uint8), cv2.DIST_L2, 3).max() < WIDEST_EM * em / 2
        if narrow and np.count_nonzero(np.unique(nodes[window][grow(band, WIDE_PX)])) > 1:
            branches[window] |= band
    return branches


def dots_on_lines(maps: Maps, em: float) -> Iterator[tuple[complex, float]]:
    """The centre and radius of each solid disc that lies on a line."""
    inked = (_off_background(maps.pixels, rim_colour(maps.pixels)) > DOT_LEVELS).view(np.uint8)
    side = 2 * round(0.8 * DOT_EM[0] * em) + 1
    cores = cv2.erode(inked, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))
    for core in components(cores > maps.masks["node"])[1][:MOST_SOLIDS]:
        if max(core.shape) > 2 * DOT_EM[1] * em:
            continue
        window = core.grown(round(2 * em)).within(frame_of(inked))
        if not inked[window.slices].all() and (disc := _disc(inked[window.slices], core.inside(window))):
            centre, radius = window.origin + disc[0], disc[1]
            near = Window.around(np.array([centre]), radius + 0.5 * em).within(window).slices
            if DOT_EM[0] < radius / em < DOT_EM[1] and maps.masks["line"][near].any():
                yield centre, radius


def _disc(inked: Array, core: tuple[slice, slice]) -> tuple[complex, float] | None:
    """Ink ends equally far from the middle in most ways, which it does not in an arrowhead or a diamond."""
    ys, xs = (part.start + np.arange(part.stop - part.start) for part in core)
    depths = cv2.distanceTransform(inked, cv2.DIST_L2, 5)[core]
    weights = (depths > depths.max() - 1).astype(float)
    centre = complex(weights.sum(axis=0) @ xs, weights.sum(axis=1) @ ys) / weights.sum() + (0.5 + 0.5j)
    steps = np.arange(0, 2 * depths.max(), 0.25)
    rays = lookup(inked, centre + WAYS[:, None] * steps, 0)
    reaches = np.cumprod(rays, axis=1).sum(axis=1) * 0.25
    radius = float(np.median(reaches))
    even = np.abs(reaches - radius) < 0.5 + 0.04 * radius
    return (centre, radius) if even.mean() > 0.6 and reaches.min() > 0.85 * radius else None
