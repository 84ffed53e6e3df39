"""What a detector may take for a line of text, and is none: markers, keys, icons, whiskers and scraps of lines."""

from __future__ import annotations

from random import Random

import cv2
import numpy as np

from derender.lab.generate.lettering.materials import ICONS, glyph
from derender.scene.base import Array

SIZE_PX = 40  # about the height of each
INK = (255,)
CORNERS = (
    [-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j], [-1 + 0.8j, -1j, 1 + 0.8j], [-1 - 0.8j, 1j, 1 - 0.8j], [-1, -1j, 1, 1j],
    [-1 - 1j, 1, -1 + 1j], np.exp(1j * np.pi * np.arange(24) / 12),
)  # fmt: skip


def drawing(rng: Random) -> Array:
    """Coverage from 0 to 255."""
    page = np.zeros((2 * SIZE_PX + 10, 8 * SIZE_PX), np.uint8)
    sort = rng.random()
    if sort < 0.3 and ICONS.is_file():
        _add_icon(page, rng)
    elif sort < 0.65:
        _add_markers(page, rng)
    elif sort < 0.78:
        _add_key(page, rng)
    if not page.any():
        _add_scribbles(page, rng)
    return page[:, : np.flatnonzero(page.any(axis=0))[-1] + 20]


def _add_icon(page: Array, rng: Random) -> None:
    coverage = glyph(ICONS, SIZE_PX, chr(rng.randrange(0xF000, 0xF2E0)))[0]
    cut = rng.choice((0, 0, rng.randrange(SIZE_PX // 3)))  # a line's box holds only the middle of a large one
    coverage = coverage[cut : len(coverage) - cut]
    page[20 : 20 + len(coverage), 20 : 20 + coverage.shape[1]] = coverage


def _add_markers(page: Array, rng: Random) -> None:
    """One, or a heap, perhaps on a line or a whisker. A lone ring is left out, since it is also a letter."""
    count = rng.choice((1, 1, 1, 2, 2, 3, 4, 6))
    shape, radius = rng.randrange(len(CORNERS)), rng.uniform(8, 19) if count > 1 else 18
    hollow, opaque, width, x = rng.random() < 0.6, rng.random() < 0.5, rng.choice((2, 3, 4, 5)), 45.0
    for _ in range(count):
        corners = complex(x, 45 + rng.uniform(-1, 1) * (26 - radius)) + radius * np.array(CORNERS[shape])
        outline = [np.column_stack([corners.real, corners.imag]).astype(np.int32)]
        if not hollow or opaque:
            cv2.fillPoly(page, outline, (0,) if hollow else INK)
        cv2.polylines(page, outline, True, INK, width)
        x += radius * rng.uniform(0.3, 2.6)
    if rng.random() < 0.35 or (hollow and count == 1 and shape == len(CORNERS) - 1):
        reach = rng.uniform(26, 42) * np.exp(1j * rng.choice((0, 0, np.pi / 2, rng.uniform(0, np.pi))))
        ends = [(round(end.real), round(end.imag)) for end in (45 + 45j - reach, 45 + 45j + reach)]
        cv2.line(page, ends[0], ends[1], INK, width)


def _add_key(page: Array, rng: Random) -> None:
    """A hatched or dotted box."""
    box = np.zeros((SIZE_PX, rng.randint(SIZE_PX, 3 * SIZE_PX)), np.uint8)
    ys, xs = np.indices(box.shape)
    pitch, lines = rng.randint(8, 18), rng.sample((xs, ys, xs + ys, xs - ys), rng.randint(1, 2))
    box[rng.choice((np.any, np.all))([one % pitch < rng.randint(2, 5) for one in lines], axis=0)] = 255
    cv2.rectangle(box, (1, 1), (box.shape[1] - 2, SIZE_PX - 2), INK, 3)
    page[25 : 25 + SIZE_PX, 25 : 25 + box.shape[1]] = box


def _add_scribbles(page: Array, rng: Random) -> None:
    for k in range(rng.randint(1, 4)):
        at = 45 + 55 * k, rng.randint(40, 50)
        corners = np.array([[v + rng.randint(-35, 35) for v in at] for _ in range(rng.randint(4, 7))], np.int32)
        cv2.polylines(page, [corners], False, INK, rng.choice((2, 3, 5, 8)))
        if rng.random() < 0.4:
            cv2.fillPoly(page, [corners], INK)
