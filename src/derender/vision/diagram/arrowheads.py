"""Arrowheads by template matching. The network looks for them against a node, and may miss one that stops short."""

from __future__ import annotations

from functools import cache
from itertools import product

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.diagram.maps import Maps
from derender.vision.pixels import grow

STEP_PX = 0.5  # of the strip that is laid along a line's end
BEFORE_PX, ALONG_PX, ACROSS_PX = 6, 58, 26  # how far it reaches past the end, back along the line, and to each side
TIPS_PX = range(-4, 10)  # where in it a head's tip may be
SETBACKS_PX = (0, 12, 24)  # where the strip starts, for an end that was carried on over a gap
LENGTHS_PX = (6, 7.5, 9, 11, 13.5, 16.5, 20, 24)
SPREADS = (0.33, 0.43, 0.55)  # half a head's width, over its length
CLEARANCE_PX = 2.2  # from a barb to the bare background beside it
FAINTEST = 40  # levels
SHORTEST_PX = 14  # of a line
# Of published diagrams' arrowheads 95% match this well, and of their plain ends 85% match less than this.
SURE_MATCH, POOR_MATCH = 0.9, 0.7


def arrowhead_match(way: Array, maps: Maps) -> float:
    """From 0 to 1: how well the end at which `way` starts fits two barbs, with nothing beside or behind them."""
    reachable = (back for back in SETBACKS_PX if len(way) >= SHORTEST_PX + 2.5 * back)
    return max((_match(way[back:], maps) for back in reachable), default=0.0)


def _match(way: Array, maps: Maps) -> float:
    ink = _ink_along(way, maps)
    barbs, bare, lengths = _templates()
    fitting = lengths < 0.6 * len(way)
    near = cv2.dilate(ink, np.ones((1, 3), np.uint8)).ravel()
    scores = near[barbs[fitting]].mean(axis=2).min(axis=1) - 2 * ink.ravel()[bare[fitting]].mean(axis=1)
    return float(scores.max(initial=0))


def _ink_along(way: Array, maps: Maps) -> Array:
    """(along, across) from 0 to 1, with the line down its middle."""
    near, far = way[2:9].mean(), way[min(12, len(way) - 4) : 22].mean()
    heading = (far - near) / max(abs(far - near), 1e-9)
    start = near - heading * ((near - way[0]) / heading).real
    corner = start - heading * complex(BEFORE_PX, ACROSS_PX) - (0.5 + 0.5j)
    down, right = heading * STEP_PX, 1j * heading * STEP_PX
    matrix = np.array([[right.real, down.real, corner.real], [right.imag, down.imag, corner.imag]])
    size = round(2 * ACROSS_PX / STEP_PX) + 1, round((BEFORE_PX + ALONG_PX) / STEP_PX)
    strip, text = (
        cv2.warpAffine(image, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        for image in (maps.pixels, maps.masks["text"].view(np.uint8))
    )
    grey, middle = cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY).astype(np.float32), size[0] // 2
    rows = slice(round((BEFORE_PX + 3) / STEP_PX), round((BEFORE_PX + min(len(way) - 3, 30)) / STEP_PX))
    ink = np.abs(grey - np.median(grey[rows, middle - 24 : middle + 25 : 2]))
    strength = max(float(np.quantile(ink[rows, middle - 4 : middle + 5].max(axis=1), 0.8)), FAINTEST)
    ink[grow(text.view(bool), 3)] = 0  # Letters have strokes that pass for barbs.
    return np.asarray(np.clip(ink / strength * 2.5 - 0.6, 0, 1), np.float32)


@cache
def _templates() -> tuple[Array, Array, Array]:
    """Indices into a strip: of ink, (templates, 2 barbs, N), and of background, (templates, M). Then their lengths."""
    columns = round(2 * ACROSS_PX / STEP_PX) + 1

    def indices(points: Array) -> Array:
        cells = (points + complex(BEFORE_PX, ACROSS_PX)) / STEP_PX
        return np.asarray(cells.real.round() * columns + cells.imag.round(), np.intp)

    barbs, bare, lengths = [], [], []
    for length, spread, tip, shift in product(LENGTHS_PX, SPREADS, TIPS_PX, (-1, 0, 1)):
        side = length * (1 + 1j * spread)
        if side.imag < CLEARANCE_PX + 0.3:  # It could not be told from a thick line.
            continue
        on = side * np.linspace(0.55, 0.95, 4)
        beside = side * np.array([0.5, 0.75, 1]) + 1j * (CLEARANCE_PX + 0.04 * length)
        behind = np.array([side * 1.3 + 1.5 + 0.5j, side * 1.5 + 2 + 0.5j, side + 0.2 * length + 2.5])
        off, origin = np.append(beside, behind), complex(tip, shift)
        barbs.append(indices(origin + np.array([on, on.conj()])))
        bare.append(indices(origin + np.append(off, off.conj())))
        lengths.append(length)
    return np.array(barbs), np.array(bare), np.array(lengths)
