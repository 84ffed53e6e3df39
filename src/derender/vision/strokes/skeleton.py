"""The one-pixel skeleton of a mask, as chains between its junctions. It only proposes; fits use coverage."""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np

from derender.scene.base import Array
from derender.scene.indices import distinct
from derender.vision.fit.geometry import following, from_xy

RING = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))  # clockwise from north
BITS = 1 << np.arange(8, dtype=np.uint8)


@cache
def _tables() -> tuple[Array, Array]:
    """Which neighbourhoods lose their centre in each half step of Guo and Hall's thinning (1989)."""
    n, ne, e, se, s, sw, w, nw = ((np.arange(256)[:, None] & BITS) > 0).T
    crossings = np.sum([~n & (ne | e), ~e & (se | s), ~s & (sw | w), ~w & (nw | n)], axis=0)
    pairs = np.minimum(np.sum([nw | n, ne | e, se | s, sw | w], axis=0), np.sum([n | ne, e | se, s | sw, w | nw], 0))
    simple = (crossings == 1) & (pairs >= 2) & (pairs <= 3)
    return simple & ~((s | sw | ~nw) & w), simple & ~((n | ne | ~se) & e)


def _steps(image: Array) -> Array:
    return np.array([y * image.shape[1] + x for x, y in RING])


def thin(mask: Array, rounds: int) -> Array:
    """Peel up to `rounds` pixels from every side. The mask must not touch its array's edge."""
    image = mask.astype(np.uint8)
    flat, steps = image.ravel(), _steps(image)
    queued = image - cv2.erode(image, np.ones((3, 3), np.uint8))
    rim = np.flatnonzero(queued)
    for _ in range(rounds):
        peeled = 0
        for table in _tables():
            gone = table[flat[rim[:, None] + steps] @ BITS]
            flat[rim[gone]] = 0
            bared = (rim[gone][:, None] + steps[::2]).ravel()
            bared = distinct(bared[flat[bared] > queued.ravel()[bared]])
            queued.ravel()[bared] = 1
            rim, peeled = np.concatenate([rim[~gone], bared]), peeled + int(np.count_nonzero(gone))
        if not peeled:
            break
    return image


def chains(skeleton: Array) -> list[tuple[Array, bool]]:
    """The centres of the pixels of each unbranched stretch, in order, and whether it is a closed loop."""
    flat, steps = skeleton.ravel(), _steps(skeleton)
    at = np.flatnonzero(flat)
    flat[at[flat[at[:, None] + steps].sum(axis=1) > 2]] = 0
    contours, tree = cv2.findContours(skeleton, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    found = []
    for contour, (_, _, hole, outer) in zip(contours, tree[0] if contours else [], strict=True):
        if outer >= 0 or len(contour) < 4:
            continue
        points = from_xy(contour) + (0.5 + 0.5j)
        if hole < 0:
            # The border of an open chain runs to one end and back.
            tips = np.flatnonzero(following(points, -1) == following(points))
            points = points[tips[0] : tips[1] + 1] if len(tips) > 1 else points[: len(points) // 2 + 1]
        found.append((points, bool(hole >= 0)))
    return found
