"""A first guess at the length of a bond, from the outlines of the ink. It also turns most other pictures away."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from derender.kinds.molecule.ink import Ink
from derender.scene.base import Array

LONGEST_SIDE_PX = 1400  # of the sample that is looked at
MOST_INK = 0.3  # of the drawing's box
MOST_CONTOURS = 4000
LEAST_SLENDERNESS = 3.0  # the length of a side that may be a bond, in line widths
ALIKE = 0.2  # the logarithm of the ratio within which two lengths count as one
LETTERS_PER_BOND = 2.6  # a bond's usual length, in the heights of capitals


class Outline(NamedTuple):
    """Lengths are in the picture's pixels."""

    bond: float  # the commonest length of the straight sides
    letter: float  # the height of the capitals, or 0 if there seem to be none
    line_width: float
    alike: int  # the sides that are about as long as a bond
    long_share: float  # of all sides' length, in those that are far longer than a bond
    corners: int  # of about 120 degrees, between two sides as long as bonds
    heart: complex  # a place among those sides

    @property
    def guesses(self) -> list[float]:
        """A drawing that is mostly letters has no usual side, and is scaled by them."""
        by_letters = LETTERS_PER_BOND * max(self.letter, self.bond)
        return [by_letters, self.bond] if self.corners < 4 and self.letter > 0.6 * self.bond else [self.bond, by_letters]


def outline_of(ink: Ink) -> Outline | None:
    """None if the picture is no line drawing."""
    scale = min(1.0, LONGEST_SIDE_PX / max(ink.darkness.shape))
    mask = ink.mask if scale == 1 else cv2.threshold(ink.scaled(scale), 60, 1, cv2.THRESH_BINARY)[1]
    area = cv2.countNonZero(mask)
    if not 20 < area < MOST_INK * mask.size:
        return None
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    if len(contours) > MOST_CONTOURS:
        return None
    width = max(2 * area / (sum(cv2.arcLength(one, True) for one in contours) + 1), 1.0)
    polygons = [cv2.approxPolyDP(one, 1 + 0.55 * width, True)[:, 0] @ np.array([1, 1j]) for one in contours]
    sides = [np.diff(corners, append=corners[:1]) for corners in polygons]
    steps, before = np.concatenate(sides), np.concatenate([np.roll(one, 1) for one in sides])
    lengths = np.sort(np.abs(steps)[np.abs(steps) > LEAST_SLENDERNESS * width + 2])
    if len(lengths) < 6:
        return None
    bond, alike = _commonest(lengths)
    turns = np.abs(np.angle(steps * before.conj(), deg=True))
    bonded = np.minimum(np.abs(steps), np.abs(before)) > 0.5 * bond
    corners = np.count_nonzero(bonded & (np.maximum(np.abs(steps), np.abs(before)) < 1.5 * bond) & (np.abs(turns - 63) < 14))
    letter = _letter_height(contours, width)
    long_share = lengths[lengths > 3 * max(bond, letter * LETTERS_PER_BOND)].sum() / lengths.sum()
    middles = (np.concatenate(polygons) + steps / 2)[np.abs(np.log((np.abs(steps) + 0.1) / bond)) < 2 * ALIKE][:500]
    heart = middles[(np.abs(middles[:, None] - middles) < 2.5 * bond).sum(1).argmax()] / scale + ink.corner
    return Outline(1.04 * bond / scale, letter / scale, width / scale, alike, float(long_share), int(corners), heart)


def _commonest(lengths: Array) -> tuple[float, int]:
    """Of sorted lengths, and how many are like it. Long ones weigh more, since letters have many short sides."""
    logs = np.log(lengths)
    first, last = np.searchsorted(logs, logs - ALIKE), np.searchsorted(logs, logs + ALIKE)
    counts = last - first
    best = int(np.argmax(np.maximum(counts - 3, 0.1) * lengths**1.3))
    return float(np.quantile(lengths[first[best] : last[best]], 0.6)), int(counts[best])


def _letter_height(contours: list[Array] | tuple[Array, ...], line_width: float) -> float:
    """Letters are the outer contours that are compact, and more winding than a line or a ring."""
    heights = []
    for contour in contours:
        _, _, width, height = cv2.boundingRect(contour)
        if 4 * line_width < height < 25 * line_width and 0.45 < width / height < 1.25:
            outer = cv2.contourArea(contour, oriented=True) < 0
            if outer and cv2.arcLength(contour, True) > 2.1 * (width + height):
                heights.append(height)
    return float(np.median(heights)) if len(heights) > 2 else 0.0
