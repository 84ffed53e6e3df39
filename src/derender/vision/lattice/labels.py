"""The letters or digits that name a lattice's rows or columns, read together as one line."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.text.recogniser import STRIP_HEIGHT_PX, load_recogniser

LEAST_LEVELS = 22  # of a glyph against its background
GLYPH_PX, GAP_PX = 30, 7


def lone_glyph(patch: Array, heights: tuple[float, float]) -> Array | None:
    """The ink of the one character that lies clear inside a grey patch, cut tight, from 0 to 1."""
    offsets = np.abs(patch.astype(np.float32) - np.sort(patch, axis=None)[patch.size // 2])
    if offsets.max() < LEAST_LEVELS:
        return None
    # A piece or a frame beside it may be far darker than it is.
    for level in dict.fromkeys([min(0.45 * offsets.max(), 3 * LEAST_LEVELS), min(0.45 * offsets.max(), LEAST_LEVELS)]):
        _, labels, stats, _ = cv2.connectedComponentsWithStats((offsets > level).view(np.uint8))
        for k in np.argsort(-stats[1:, 4], kind="stable")[:4] + 1:
            x, y, width, height = stats[k, :4].tolist()
            touches = (x == 0) + (y == 0) + (x + width == patch.shape[1]) + (y + height == len(patch))
            if not touches and heights[0] <= height <= heights[1] and 0.15 * height < width < 1.25 * height:
                near = cv2.dilate((labels == k).view(np.uint8), np.ones((3, 3), np.uint8))
                ink = (offsets * near)[y - 1 : y + height + 1, x - 1 : x + width + 1]
                return np.asarray(ink / ink.max())
    return None


def read_glyphs(glyphs: Sequence[Array], ocr_model: Path | None) -> str:
    """They stand on one baseline, at one scale."""
    scale, parts = GLYPH_PX / max(len(glyph) for glyph in glyphs), []
    for glyph in glyphs:
        large = cv2.resize(glyph, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC).clip(0, 1)
        below = (STRIP_HEIGHT_PX - GLYPH_PX) // 2
        parts.append(np.pad(large, ((STRIP_HEIGHT_PX - below - len(large), below), (GAP_PX // 2, GAP_PX // 2))))
    strip = (255 * np.pad(np.hstack(parts), ((0, 0), (GAP_PX, GAP_PX)))).astype(np.uint8)
    return "".join(character.text for character in load_recogniser(ocr_model).read(strip)).replace(" ", "")
