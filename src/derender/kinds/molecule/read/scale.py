"""A first guess at the length of a bond, from the outlines of the ink. It also turns most other pictures away."""

from __future__ import annotations

from collections.abc import Sequence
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
OUTLINE_SHORTFALL = 1.04  # a bond over the usual side, since inner lines and bonds to labels are shorter
SHORTEST_BOND_PX = 9
LETTERS_PER_BOND = 2.6  # a bond's usual length, in the heights of capitals
SMALLEST_LETTER, LARGEST_LETTER = 0.2, 0.65  # of a label, in bond lengths
MOST_SOLID = 0.45  # bond lengths: wider than any wedge or arrowhead
THICKEST_STEM = 0.65  # of a letter's height or the usual side, even in bold print
MANY_LETTERS = 12
LEAST_CORNERS = 3  # as acetone has
RING_CORNERS = 10
SLENDER = 12  # line widths, which no stroke of a letter is long
# The share of the outlines' length in sides that are far longer than a bond, such as those of a frame:
MOST_LONG, MOST_LONG_AMONG_LETTERS = 0.45, 0.1


class Outline(NamedTuple):
    """The straight sides of the ink's outlines, in the picture's pixels."""

    middles: Array
    lengths: Array
    usual: float  # the commonest length
    corners: int  # of about 120 degrees, between two sides of about that length
    letters: Sequence[float]  # the height of each thing that may be a letter
    line_width: float
    thickest: float  # the width of the widest solid part
    is_framed: bool

    @property
    def letter(self) -> float:
        return float(np.median(self.letters)) if len(self.letters) > 1 else 0.0

    @property
    def is_mostly_letters(self) -> bool:
        """Whether the usual side is a letter's stem, as in a condensed formula or under a long caption."""
        return self.letter > LARGEST_LETTER * self.usual

    @property
    def _has_rings(self) -> bool:
        return self.corners >= RING_CORNERS and not self.is_mostly_letters

    @property
    def guesses(self) -> list[float]:
        """At a bond's length, the likeliest first."""
        by_letters = LETTERS_PER_BOND * max(self.letter, self.usual)
        if self.is_mostly_letters:
            return [by_letters] if len(self.letters) >= MANY_LETTERS else [by_letters, self.usual]
        return [self.usual] if self._has_rings or self.usual > SLENDER * self.line_width else [self.usual, by_letters]

    @property
    def may_be_molecule(self) -> bool:
        bond = max(self.guesses)
        long_share = self.lengths[self.lengths > 3 * bond].sum() / self.lengths.sum()
        solid = self.thickest > min(MOST_SOLID * bond, THICKEST_STEM * max(self.usual, self.letter))
        if solid or (self.is_framed and not self._has_rings):
            return False
        if self.is_mostly_letters:
            return bool(bond > SHORTEST_BOND_PX and long_share < MOST_LONG_AMONG_LETTERS)
        shaped = self.corners >= LEAST_CORNERS or self.letter > SMALLEST_LETTER * self.usual
        return bool(bond > SHORTEST_BOND_PX and long_share < MOST_LONG and shaped)

    def heart(self, bond: float) -> complex:
        """The place that has most sides of about this length round it."""
        alike = (self.lengths > 0.55 * bond) & (self.lengths < 1.5 * bond)
        middles = self.middles[alike] if alike.sum() > 5 else self.middles
        middles = middles[:: 1 + len(middles) // 400]
        return complex(middles[(np.abs(middles[:, None] - middles) < 2.2 * bond).sum(1).argmax()])


def outline_of(ink: Ink) -> Outline | None:
    """None if the picture is no line drawing."""
    scale = min(1.0, LONGEST_SIDE_PX / max(ink.darkness.shape))
    if scale < 1:
        scale = 2 ** np.floor(np.log2(scale))
    mask = ink.mask if scale == 1 else cv2.threshold(ink.scaled(scale), 50, 1, cv2.THRESH_BINARY)[1]
    area = cv2.countNonZero(mask)
    if not 20 < area < MOST_INK * mask.size:
        return None
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    if len(contours) > MOST_CONTOURS:
        return None
    width = max(2 * area / (sum(cv2.arcLength(one, True) for one in contours) + 1), 1.0)
    polygons = [cv2.approxPolyDP(one, 1 + 0.55 * width, True)[:, 0] for one in contours]
    points, ends = np.concatenate(polygons) @ np.array([1, 1j]), np.cumsum([len(one) for one in polygons])
    following = np.arange(1, len(points) + 1)
    following[ends - 1] = np.r_[0, ends[:-1]]
    steps = points[following] - points
    lengths = np.abs(steps)
    if (slender := lengths > LEAST_SLENDERNESS * width + 2).sum() < 6:
        return None
    usual = _commonest(np.sort(lengths[slender]))
    bonded, turns = (
        (lengths > 0.5 * usual) & (lengths < 1.5 * usual),
        np.abs(np.angle(steps[following] * steps.conj(), deg=True)),
    )
    corners = np.count_nonzero(bonded & bonded[following] & (np.abs(turns - 63) < 14))
    middles, letters = (
        (points + steps / 2)[slender] / scale + ink.corner,
        [one / scale for one in _letters(contours, width)],
    )
    thickest = 2 * cv2.minMaxLoc(cv2.distanceTransform(mask, cv2.DIST_L1, 3, dstType=cv2.CV_8U))[1]
    usual, width, thickest = (float(one / scale) for one in (OUTLINE_SHORTFALL * usual, width, thickest))
    return Outline(middles, lengths[slender] / scale, usual, int(corners), letters, width, thickest, ink.is_framed)


def _commonest(lengths: Array) -> float:
    """Of sorted lengths. Long ones weigh more, since letters have many short sides."""
    logs = np.log(lengths)
    first, last = np.searchsorted(logs, logs - ALIKE), np.searchsorted(logs, logs + ALIKE)
    best = int(np.argmax(np.maximum(last - first - 3, 0.1) * lengths**1.3))
    return float(np.quantile(lengths[first[best] : last[best]], 0.6))


def _letters(contours: Sequence[Array], line_width: float) -> list[int]:
    """The heights of the outer contours that are small and compact, as no line is."""
    heights = []
    for contour in contours:
        _, _, width, height = cv2.boundingRect(contour)
        if 3.5 * line_width < height < 25 * line_width and 0.45 < width / height < 1.25:
            outer = cv2.contourArea(contour, oriented=True) < 0
            if outer and cv2.contourArea(cv2.convexHull(contour)) > 0.45 * width * height:
                heights.append(height)
    return heights
