"""Which side is at the bottom, from the ranks or files that are printed beside the board or in its edge squares."""

from __future__ import annotations

from difflib import SequenceMatcher
from pathlib import Path

import cv2
import numpy as np

from derender.kinds.chess.structure import Side
from derender.scene.base import Array
from derender.vision.lattice.frames import resampled
from derender.vision.lattice.labels import lone_glyph, read_glyphs

SQUARE_PX, MARGIN = 56, 1  # and the margin in squares
RANKS, FILES = "87654321", "abcdefgh"
# Where the first label may be, as a box in squares from the board's top left, and the heights that it may have.
BESIDE, INSIDE = (0.13, 0.7), (0.09, 0.3)
PLACES = (
    (RANKS, (-0.95, 0.05, 0.0, 0.95), BESIDE), (FILES, (0.05, 8.0, 0.95, 8.95), BESIDE),
    (RANKS, (0.01, 0.01, 0.3, 0.38), INSIDE), (RANKS, (7.7, 0.01, 7.99, 0.38), INSIDE),
    (FILES, (0.68, 7.66, 0.99, 7.995), INSIDE), (FILES, (0.01, 7.66, 0.32, 7.995), INSIDE),
    (RANKS, (-0.36, 0.05, -0.03, 0.95), BESIDE), (FILES, (0.05, 8.02, 0.95, 8.34), BESIDE),  # on a narrow frame
    (RANKS, (8.0, 0.05, 8.95, 0.95), BESIDE), (FILES, (0.05, -0.95, 0.95, 0.0), BESIDE),
)  # fmt: skip
LEAST_GLYPHS, LEAST_IN_ORDER, MOST_READ = 5, 4, 3


def bottom_side(grey: Array, corners: Array, ocr_model: Path | None) -> Side | None:
    flat = (np.array([[0, 0], [8, 0], [8, 8], [0, 8]], np.float32) + MARGIN) * SQUARE_PX
    size = (8 + 2 * MARGIN) * SQUARE_PX
    board, read = resampled(grey, cv2.getPerspectiveTransform(flat, corners.astype(np.float32)), (size, size)), 0
    for names, box, heights in PLACES:
        if read < MOST_READ and len(glyphs := _glyphs(board, names == RANKS, box, heights)) >= LEAST_GLYPHS:
            text, read = read_glyphs(glyphs, ocr_model).lower(), read + 1
            forward, backward = (_in_order(text, order) for order in (names, names[::-1]))
            if max(forward, backward) >= max(LEAST_IN_ORDER, min(forward, backward) + 2):
                return "white" if forward > backward else "black"
    return None


def _glyphs(board: Array, down: bool, box: tuple[float, ...], heights: tuple[float, float]) -> list[Array]:
    glyphs: list[Array] = []
    for k in range(8):
        x0, y0, x1, y1 = (round((side + MARGIN + k * (axis % 2 == down)) * SQUARE_PX) for axis, side in enumerate(box))
        if (glyph := lone_glyph(board[y0:y1, x0:x1], (heights[0] * SQUARE_PX, heights[1] * SQUARE_PX))) is not None:
            glyphs.append(glyph)
        elif k + 1 - len(glyphs) > 8 - LEAST_GLYPHS:
            break
    return glyphs


def _in_order(text: str, names: str) -> int:
    return sum(block.size for block in SequenceMatcher(None, text, names).get_matching_blocks())
