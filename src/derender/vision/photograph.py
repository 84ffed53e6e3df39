"""Telling a flat drawing from a photograph, before any time is spent on it."""

from __future__ import annotations

import cv2
import numpy as np

from derender.scene.base import Array, Problem
from derender.vision.pixels import contrast, grow, share_of

SAMPLE_PX = 320  # the longer side of the sample that is judged
LEAST_PIXELS = 16 * 16  # in a smaller picture every pixel is near an edge
EDGE_LEVELS, FLAT_LEVELS = 48, 4  # ranges within 3 x 3 pixels
COMMON_COLOURS, SAME_LEVELS = 12, 10
# Of the picture. Drawings stay under a tenth, even with gradients and JPEG, and photographs reach a third or more.
MOST_CONTINUOUS = 0.25
LEAST_PURE = 0.2  # of the picture; with fewer pixels that equal their neighbours it came from a camera or scanner


def refusal(pixels: Array) -> Problem | None:
    """Why the picture is no drawing, or None if it may be one."""
    if pixels.shape[0] * pixels.shape[1] < LEAST_PIXELS:
        return None
    share = continuous_share(pixels)
    if share <= MOST_CONTINUOUS:
        return None
    message = (
        f"This looks like a photograph: {share:.0%} of it is shading or texture, and not flat colour or its edges."
    )
    return Problem(code="photograph", message=message)


def _is_soft(ranges: Array) -> bool:
    """Whether most changes of colour, beyond the grain, are gentle. Those of a scanned drawing are sharp edges."""
    changes = ranges > FLAT_LEVELS + 2 * np.median(ranges)
    sharp = grow(ranges > EDGE_LEVELS + 16, 2)
    return bool(np.count_nonzero(changes & ~sharp) >= 0.5 * np.count_nonzero(changes & sharp))


def continuous_share(pixels: Array) -> float:
    """The share of the picture that is neither flat, nor of a common colour, nor an edge of a flat area.

    Where it is plainly under `MOST_CONTINUOUS`, this is only a bound on it.
    """
    stride = max(1, round(max(pixels.shape[:2]) / SAMPLE_PX))
    sample = pixels[::stride].take(np.arange(0, pixels.shape[1], stride), axis=1)
    impure = contrast(sample) > 0
    if (at_most := share_of(grow(impure))) <= MOST_CONTINUOUS:
        return at_most
    ranges = contrast(cv2.medianBlur(sample, 3))
    flat = ranges <= FLAT_LEVELS
    odd = ~flat & ~(grow(ranges > EDGE_LEVELS, 1) & grow(flat, 3))
    if share_of(~impure) < LEAST_PURE and _is_soft(ranges):
        return share_of(ranges > 0)
    if share_of(odd) <= MOST_CONTINUOUS:
        return share_of(odd)
    # Fine patterns and noisy paper are not flat either, but most of their pixels have one of a few colours.
    every = 1 + sample.size // 12_000
    colours, odd = sample.reshape(-1, 3)[::every].astype(np.int16), odd.ravel()[::every]
    rare = np.ones(len(colours), bool)
    for _ in range(COMMON_COLOURS):
        cells = (colours[rare] // (2 * SAME_LEVELS)) @ np.array([169, 13, 1])
        if not len(cells):
            break
        centre = np.median(colours[rare][cells == np.bincount(cells).argmax()], axis=0)
        distances = np.abs(colours - centre).max(axis=1)
        near, fringe = distances <= SAME_LEVELS, (distances > SAME_LEVELS) & (distances <= 3 * SAME_LEVELS)
        # In a photograph a colour shades into the next; in a drawing it stands apart.
        if np.count_nonzero(near & rare) < 1.5 * np.count_nonzero(fringe & rare):
            break
        rare &= ~near
    return share_of(odd & rare)
