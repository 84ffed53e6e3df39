"""Level and upright rules, solid or dashed. Each function takes level ones: transpose its arrays for the others."""

from __future__ import annotations

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import runs


def ridges(grey: Array, reach: int) -> Array:
    """By how many levels each pixel is darker, or lighter, than both the pixels `reach` rows above and below it."""
    padded = cv2.copyMakeBorder(grey, reach, reach, 0, 0, cv2.BORDER_REPLICATE)
    above, below = padded[: -2 * reach], padded[2 * reach :]
    return cv2.max(cv2.subtract(cv2.min(above, below), grey), cv2.subtract(grey, cv2.max(above, below)))


def peaks(profile: Array, least: float) -> Array:
    """The centre of each peak of a profile, weighed over its upper part."""
    raised = profile >= least
    if not len(starts := runs(raised)[:, 0]):
        return np.zeros(0)
    floors = np.repeat(0.3 * np.maximum.reduceat(profile, starts), np.diff(starts, append=len(profile)))
    raised[starts[0] :] &= profile[starts[0] :] >= floors
    weights, starts = np.where(raised, profile, 0.0), runs(raised)[:, 0]
    return np.asarray(
        0.5 + np.add.reduceat(weights * np.arange(len(weights)), starts) / np.add.reduceat(weights, starts)
    )
