"""Arrowheads that are too small for the network: ink on both sides of a line, just before its node."""

from __future__ import annotations

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.diagram.maps import Maps
from derender.vision.pixels import Window, frame_of, interpolate

STEP_PX = 0.5
ALONG = np.arange(-5, 24, STEP_PX)  # from the line's end: into its node, and then back along it
ACROSS = np.arange(-9, 9.1, STEP_PX)
HEAD_PX, WING_PX, OUTLINE_PX = 9, 3.0, 1.5  # the longest and widest head, and how far a node's outline reaches in
SHORTEST_PX, WIDEST_PX, LEAST_LEVELS = 19, 5, 25  # of a line
CLEAR_PX2 = 1.3  # more ink at one end than at the other; a diamond's tip gives up to 1


def barbed_end(points: Array, maps: Maps) -> int:
    """1 if the line's last end has barbs, -1 if its first has, and else 0."""
    more = _barb_area(points[::-1], maps) - _barb_area(points, maps) if len(points) >= SHORTEST_PX else 0.0
    return int(np.sign(more)) * (abs(more) > CLEAR_PX2)


def _barb_area(way: Array, maps: Maps) -> float:
    """In square pixels, on the side that has less. `way` starts at the end in question."""
    near, far = way[min(8, len(way) // 3)], way[min(24, len(way) - 3)]
    heading = (far - near) / max(abs(far - near), 1e-9)
    start = near - heading * ((near - way[0]) / heading).real
    window = Window.around(start + heading * ALONG, 12).within(frame_of(maps.pixels))
    grey = cv2.cvtColor(maps.pixels[window.slices], cv2.COLOR_RGB2GRAY).astype(np.float32)
    along = ALONG[len(way) - 5 > ALONG]

    def strip(middle: complex) -> Array:
        return interpolate(grey, middle + heading * (along[:, None] + 1j * ACROSS) - window.origin)

    shaft = strip(start)[along >= HEAD_PX]
    background = float(np.median(shaft))
    line = np.abs(np.median(shaft, axis=0) - background)
    if line.max() < LEAST_LEVELS or (half := line.sum() / line.max() * STEP_PX / 2) > WIDEST_PX / 2:
        return 0.0
    ink = np.clip(
        np.abs(strip(start + 1j * heading * (line**2 @ ACROSS) / (line @ line)) - background) / line.max(), 0, 1.3
    )
    extra, sides = np.maximum(ink - np.median(ink[along >= HEAD_PX], axis=0), 0), []
    for out in (ACROSS - half, -ACROSS - half):  # A node's outline goes on further to the sides than barbs do.
        wing, beyond = (out > -half) & (out <= WING_PX), (out > WING_PX) & (out <= WING_PX + 2)
        sides.append(extra[:, wing].sum(axis=1) * STEP_PX - WING_PX * ink[:, beyond].mean(axis=1))
    lined = np.logical_and.accumulate(ink[::-1, np.abs(ACROSS) <= STEP_PX].max(axis=1) > 0.6)[::-1]
    outside = np.roll(lined, round(OUTLINE_PX / STEP_PX)) & lined
    return float(np.minimum(*sides).clip(0)[outside & (along < HEAD_PX)].sum() * STEP_PX)
