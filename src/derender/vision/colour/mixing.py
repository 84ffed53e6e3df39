"""Explaining a pixel as a blend of the colours near it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.colour.flats import UNKNOWN

NEARBY = 4  # colours considered for a pixel
OVERSHOOT = 0.12  # of the step between two colours; resampling and JPEG ring by this much
# Levels of misfit that a pixel of distance is worth. It settles blends of greys, which any pair could explain.
DISTANCE_PRICE = 2.0
CHUNK = 200_000  # labels that are looked up at once; more would not stay in the cache


@dataclass
class Blend:
    """For N pixels: the two main colours, the share of each, and how far the blend is from the pixel."""

    major: Array
    minor: Array
    share: Array
    minor_share: Array
    misfit: Array

    def __setitem__(self, rows: Array, part: Blend) -> None:
        for name, values in vars(self).items():
            values[rows] = getattr(part, name)


def dot(a: Array, b: Array) -> Array:
    product: Array = np.einsum("...c,...c->...", a, b)
    return product


def norm(a: Array) -> Array:
    length: Array = np.sqrt(dot(a, a))
    return length


def along(pixels: Array, background: Array, ink: Array, most: float = 1 + OVERSHOOT) -> tuple[Array, Array]:
    """How far each pixel lies from `background` (0) to `ink` (1), and its distance from that line."""
    step, offset = ink - background, pixels - background
    share = (dot(offset, step) / (dot(step, step) + 1e-6)).clip(-OVERSHOOT, most)
    return share, norm(offset - share[..., None] * step)


def among(pixels: Array, a: Array, b: Array, c: Array) -> tuple[Array, Array]:
    """The shares (N, 3) of three colours that come nearest to each pixel, and the distance left."""
    u, v, offset = b - a, c - a, pixels - a
    uu, uv, vv, ou, ov = dot(u, u) + 1, dot(u, v), dot(v, v) + 1, dot(offset, u), dot(offset, v)
    determinant = np.maximum(uu * vv - uv * uv, 1)
    s, t = (ou * vv - ov * uv) / determinant, (ov * uu - ou * uv) / determinant
    shares = np.maximum(np.stack([1 - s - t, s, t], axis=-1), 0)
    shares /= shares.sum(axis=-1, keepdims=True)
    return shares, norm(offset - shares[:, 1:2] * u - shares[:, 2:] * v)


@cache
def _offsets(radius: int) -> Array:
    """Complex steps to the pixels that are searched, nearest first. Far out, a star of them is enough."""
    near = [complex(x, y) for x in range(-2, 3) for y in range(-2, 3)]
    far = [np.round(r * np.exp(2j * np.pi * k / 12)) for r in range(3, radius + 1) for k in range(12)]
    return np.array(sorted(dict.fromkeys(near + far), key=abs))


def nearby_colours(seeds: Array, at: Array, radius: int) -> tuple[Array, Array]:
    """The `NEARBY` nearest distinct labels to each flat pixel index in `at`, or `UNKNOWN`, and their distances."""
    labels = np.full((len(at), NEARBY), UNKNOWN, np.uint16)
    distances = np.zeros((len(at), NEARBY), np.float32)
    if not len(at):
        return labels, distances
    padded = cv2.copyMakeBorder(seeds, *[radius] * 4, cv2.BORDER_CONSTANT, value=UNKNOWN)  # type: ignore[call-overload]
    offsets, width = _offsets(radius), padded.shape[1]
    steps = (offsets.imag * width + offsets.real).astype(np.intp)
    centres = at + (at // seeds.shape[1]) * 2 * radius + radius * (width + 1)
    nearness = np.arange(len(steps), 0, -1, dtype=np.uint16)[:, None]
    chunk = CHUNK // len(steps)
    for start in range(0, len(at), chunk):
        rows = np.arange(start, min(start + chunk, len(at)))
        # A row for each step, since NumPy reduces across long rows many times faster than along short ones.
        seen = padded.take(steps[:, None] + centres[rows])
        fresh = seen != UNKNOWN
        for k in range(NEARBY):
            nearest = (fresh * nearness).max(axis=0)
            if not nearest.all():
                more = np.flatnonzero(nearest)
                seen, fresh, rows, nearest = seen.take(more, 1), fresh.take(more, 1), rows[more], nearest[more]
            if not len(rows):
                break
            first = len(steps) - nearest
            found = padded.take(centres[rows] + steps[first])
            labels[rows, k], distances[rows, k] = found, np.abs(offsets)[first]
            fresh &= seen != found
    return labels, distances


def unmix(pixels: Array, palette: Array, labels: Array, distances: Array, slack: float) -> Blend:
    """The best blend of two of each pixel's `labels`, or of three where two leave more than `slack`."""
    first = labels[:, 0]
    misfit = norm(pixels - palette.take(first, 0))
    ones = np.ones(len(pixels), np.float32)
    blend = Blend(first.copy(), first.copy(), ones, 0 * ones, misfit)
    best = np.full(len(pixels), np.inf, np.float32)
    for i, j in combinations(range(labels.shape[1]), 2):
        rows = np.flatnonzero(labels[:, j] != UNKNOWN)
        if not len(rows):
            continue
        one, other = labels[:, i][rows], labels[:, j][rows]
        share, off = along(pixels.take(rows, 0), palette.take(one, 0), palette.take(other, 0))
        cost = off + DISTANCE_PRICE * (distances[:, i][rows] + distances[:, j][rows])
        better = np.flatnonzero(cost < best[rows])
        rows, one, other, share = rows[better], one[better], other[better], share[better].clip(0, 1)
        best[rows] = cost[better]
        rest = 1 - share
        major, minor = np.where(share > rest, (other, one), (one, other))
        blend[rows] = Blend(major, minor, np.maximum(share, rest), np.minimum(share, rest), off[better])
    for trio in combinations(range(labels.shape[1]), 3):
        rows = np.flatnonzero((labels[:, trio[2]] != UNKNOWN) & (blend.misfit > slack / 2))
        if not len(rows):
            continue
        three = labels[rows][:, trio]
        shares, off = among(pixels[rows], *palette[three.T])
        better = np.flatnonzero(off < blend.misfit[rows] - slack / 4)
        blend[rows[better]] = _two_largest(three[better], shares[better], off[better])
    return blend


def _two_largest(labels: Array, shares: Array, misfit: Array) -> Blend:
    order, each = np.argsort(-shares, axis=1, kind="stable"), np.arange(len(labels))
    major, minor = (each, order[:, 0]), (each, order[:, 1])
    return Blend(labels[major], labels[minor], shares[major], shares[minor], misfit)
