"""How far a scanner or a hand has turned a picture, and turning it back."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from derender.scene.base import Array

MOST_TILT = 6.0  # degrees
COARSE, FINE = 0.25, 0.02  # degrees, the steps of the two searches
SAMPLE_PX, COARSE_POINTS, FINE_POINTS = 1600, 2500, 40_000
LEAST_GAIN = 1.05  # in sharpness, over no turn
MOST_LOSS = 0.9  # of it in either direction. Lines that rise together are no tilt if the upright edges are true
EDGE_LEVELS = 8  # a pale grid line counts
LONG = 0.25  # of the picture's side: the length from which a straight edge tells which way is level


class Tilt(NamedTuple):
    degrees: float = 0.0  # the clockwise turn that takes it out
    lines: int = 0  # the long edges that this makes level or upright, if it sharpens both rows and columns


def find_tilt(pixels: Array) -> Tilt:
    """The turn after which the rows and columns of edges are most distinct (Postl, 1986)."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    if (shrink := SAMPLE_PX / max(grey.shape)) < 1:
        grey = cv2.resize(
            grey, [max(1, round(side * shrink)) for side in grey.shape[::-1]], interpolation=cv2.INTER_AREA
        )
    ways = [edges for edges in (_edges(grey, 1), _edges(cv2.transpose(grey), -1)) if len(edges[0]) > 100]

    def sharpness(angles: Array, points: int, bin_px: float) -> Array:
        """(ways, angles). Bins overlap, so that it matters little where their edges fall."""
        rows = (cv2.blur(_profiles(edges, angles, points, bin_px / 3), (3, 1)) for edges in ways)
        return np.array([np.square(own).sum(axis=1) for own in rows])

    angles = np.arange(-MOST_TILT, MOST_TILT + FINE, COARSE)
    if not ways or not (rough := angles[sharpness(angles, COARSE_POINTS, 2).sum(axis=0).argmax()]):
        return Tilt()
    angles = np.r_[0, rough + np.arange(-COARSE, COARSE + FINE, FINE)]
    sharp = sharpness(angles, FINE_POINTS, 1)
    best = int(sharp.sum(axis=0).argmax())
    degrees, gains = round(float(angles[best]), 2), sharp[:, best] / sharp[:, 0]
    if sharp[:, best].sum() <= LEAST_GAIN * sharp[:, 0].sum() or gains.min() < MOST_LOSS:
        return Tilt()
    if len(ways) < 2 or gains.min() < LEAST_GAIN:
        return Tilt(degrees)
    counts = (_profiles(edges, np.array([degrees]), len(edges[0]), 2)[0] / np.abs(edges[1]).max() for edges in ways)
    return Tilt(degrees, sum(int(np.count_nonzero(shares > LONG)) for shares in counts))


def _edges(grey: Array, sign: int) -> tuple[Array, Array]:
    """The places across and along of the level edges at which the picture gets darker, a pixel for each column."""
    if len(grey) < 5:
        return np.zeros(0), np.zeros(0)
    steps = cv2.subtract(grey[:-2], grey[2:])
    steepest = (steps[1:-1] >= EDGE_LEVELS) & (steps[1:-1] > steps[:-2]) & (steps[1:-1] >= steps[2:])
    rows, columns = np.divmod(np.flatnonzero(steepest), grey.shape[1])
    above, own, below = (steps[rows + k, columns].astype(float) for k in range(3))
    # Without the dither, a picture of whole pixels would favour no turn at all.
    dither = 0.5 * np.random.default_rng(0).random(len(rows))
    return rows + (below - above) / (above + own + below) + dither, sign * (columns + 0.5)


def _profiles(edges: tuple[Array, Array], angles: Array, points: int, bin_px: float) -> Array:
    """(angles, bins): how many of some `points` lie in each row, after each turn."""
    step = 1 + len(edges[0]) // points
    heights = (edges[0][::step] + np.outer(np.tan(np.radians(angles)), edges[1][::step])) / bin_px
    bins = (heights - heights.min()).astype(np.intp)
    count = int(bins.max()) + 1
    flat = (bins + count * np.arange(len(angles))[:, None]).ravel()
    return np.asarray(step * np.bincount(flat, minlength=count * len(angles)).reshape(-1, count), float)


def turned(pixels: Array, degrees: float) -> Array:
    """Clockwise about its middle, at the same size."""
    if not degrees:
        return pixels
    height, width = pixels.shape[:2]
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -degrees, 1)
    paper = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0).tolist()
    return cv2.warpAffine(pixels, matrix, (width, height), flags=cv2.INTER_CUBIC, borderValue=paper)
