"""The colour to lay under a picture's clear parts: that on which its ink shows."""

from __future__ import annotations

from functools import reduce

import numpy as np
from PIL import Image, ImageChops

from derender.scene.base import Array, Colour, Problem

WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
# Ink whose darkest channel is this light hardly shows on white,
PALE_LEVEL = 200
# and at this level it cannot be told from white.
WHITE_LEVEL = 245
# Ink whose lightest channel is this dark was meant for a light background,
DARK_LEVEL = 140
# and at this level it is lost on black.
BLACK_LEVEL = 30
# Darker ink below this share is stray pixels. Above it, it may be the thin outline of a white shape.
STRAY_SHARE = 0.002
# White ink is worth a warning when it makes this share of the ink's rim, on a picture that is mostly clear.
LOST_RIM_SHARE = 0.1
HALO_PX = 6  # White this near to dark ink is its halo or its plate, and hides nothing.
# The upright strokes of letters. A longer one is a rule or a bar's side, even if it is dashed.
SHORTEST_STEM_PX, LONGEST_STEM_PX, DASH_GAP_PX = 3, 61, 5
SHAPE_PX = 7  # ink that is this broad is a shape, and no stroke
FINE_SIDE_PX = 550  # In a picture whose shorter side is longer, strokes and dashes are taken to be twice as large.
LEAST_STEM_PIXELS = 30  # three or four letters
PALE_MAJORITY = 3  # times as much pale lettering as dark makes a dark theme


def choose_background(colour: Image.Image, alpha: Image.Image) -> tuple[Colour, tuple[Problem, ...]]:
    """Black for a dark theme, or if all the ink is pale. Else white, with a problem if that hides some ink."""
    darkest, lightest = (reduce(pick, colour.split()) for pick in (ImageChops.darker, ImageChops.lighter))
    if _is_all_pale(darkest, alpha):
        return BLACK, ()
    inked = np.asarray(alpha) >= 96  # thin lettering covers less than half of its pixels
    rim = inked[:, 1:] & ~inked[:, :-1]  # the left edges of whatever stands on the clear background
    low, high = np.asarray(darkest)[:, 1:], np.asarray(lightest)[:, 1:]
    if not (low[rim] >= PALE_LEVEL).any():
        return WHITE, ()
    stems = _stems(rim, inked[:, 1:])
    pale, dark = np.count_nonzero(low[stems] >= PALE_LEVEL), np.count_nonzero(high[stems] <= DARK_LEVEL)
    if pale > LEAST_STEM_PIXELS and pale > PALE_MAJORITY * dark and pale > np.count_nonzero(high[rim] <= BLACK_LEVEL):
        return BLACK, ()
    lost, harmless = rim & (low >= WHITE_LEVEL), LOST_RIM_SHARE * np.count_nonzero(rim)
    if 2 * np.count_nonzero(inked) > inked.size or np.count_nonzero(lost) <= harmless:
        return WHITE, ()
    if np.count_nonzero(lost > _near(inked[:, 1:] & (high <= DARK_LEVEL))) <= harmless:
        return WHITE, ()
    message = "The picture is transparent, and its white ink does not show on white. Lay it on its own background."
    return WHITE, (Problem(code="hidden_ink", message=message),)


def _is_all_pale(darkest: Image.Image, alpha: Image.Image) -> bool:
    strongest = max(level for level, count in enumerate(alpha.histogram()) if count)
    counts = darkest.histogram(mask=alpha.point(lambda level: 255 * (level > strongest / 2)))
    return sum(counts[:PALE_LEVEL]) < STRAY_SHARE * sum(counts)


def _near(mask: Array) -> Array:
    import cv2

    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((2 * HALO_PX + 1,) * 2, np.uint8)), bool)


def _stems(rim: Array, inked: Array) -> Array:
    """The rim's short upright runs along thin strokes. They tell the lettering's colour, whatever the grid's is."""
    import cv2

    def upright(mask: Array, operation: int, length: int) -> Array:
        rows = 2 * length + 1 if min(rim.shape) > FINE_SIDE_PX else length
        return np.asarray(cv2.morphologyEx(mask, operation, np.ones((rows, 1), np.uint8)))

    edges = rim.view(np.uint8)
    rules = upright(upright(edges, cv2.MORPH_CLOSE, DASH_GAP_PX), cv2.MORPH_OPEN, LONGEST_STEM_PX)
    broad = upright(cv2.transpose(inked.view(np.uint8)), cv2.MORPH_OPEN, SHAPE_PX).T
    return np.asarray(upright(edges, cv2.MORPH_OPEN, SHORTEST_STEM_PX) > (rules | broad))
