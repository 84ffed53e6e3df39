"""Polylines fitted by their sides. A line that is steep or thick for its steps cannot be followed column by column."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import grow, interpolate

MOST_CORNERS, MOST_SKIPPED = 500, 70  # candidate vertices, and those that one side may pass
SAMPLES = 24  # along a side
# In pixels of length gained: a pixel along bare background and one under other ink, and a vertex in line widths.
BARE_PRICE, HIDDEN_WORTH, VERTEX_PRICE = 5.0, 0.1, 1.0
BREAK_PRICE = 5.0  # likewise


def fit_polyline(cover: Array, hidden: Array, width: float) -> list[Array]:
    """The stretches, each an array of vertices from the left, that cover most of an ink and stay off bare background.

    The corners of the ink's core are the candidates, and the best chain of them is the longest path in their graph.
    """
    own = cover >= 0.4
    depth = cv2.distanceTransform((own | hidden).view(np.uint8), cv2.DIST_L2, 5)
    core = (depth >= max(1, 0.5 * width - 0.8)) & own
    corners = _corners(core, max(0.9, 0.12 * width))
    if not 1 < len(corners) <= MOST_CORNERS:
        return []
    near = cv2.GaussianBlur(grow(core).astype(np.float32), (0, 0), 0.7)
    worth = near + (1 - near) * np.where(hidden, HIDDEN_WORTH, np.where(own, -0.5, -BARE_PRICE)).astype(np.float32)
    # A side gains nothing by wandering about in a marker.
    worth[grow((cv2.distanceTransform(own.view(np.uint8), cv2.DIST_L2, 5) > 1.1 * width + 1), round(width)) & own] = (
        HIDDEN_WORTH
    )
    best, before = np.zeros(len(corners)), [(-1, False)] * len(corners)
    for k in range(1, len(corners)):
        first = max(0, k - MOST_SKIPPED)
        sides = corners[k] - corners[first:k]
        places = corners[first:k, None] + sides[:, None] * (np.arange(SAMPLES) + 0.5) / SAMPLES
        gains = interpolate(worth, places).mean(axis=1) * np.abs(sides) - VERTEX_PRICE * (width + 3)
        gains = np.where(sides.real > 0.9 * width + 0.5, gains, -np.inf) + best[first:k]
        apart = np.where(corners[k].real - corners[:k].real > width + 1, best[:k], 0) - BREAK_PRICE * (width + 3)
        if max(gains.max(), apart.max()) > 0:
            broken = bool(apart.max() > gains.max())
            best[k] = max(gains.max(), apart.max())
            before[k] = (int(apart.argmax()) if broken else first + int(gains.argmax())), broken
    stretches: list[list[complex]] = [[]]
    index = int(best.argmax())
    while index >= 0:
        stretches[-1].append(complex(corners[index]))
        index, broken = before[index]
        stretches += [[]] if broken else []
    return [_centred(cover, np.array(one[::-1]), width) for one in stretches[::-1] if len(one) > 1]


def _corners(core: Array, slack: float) -> Array:
    outlines = cv2.findContours(core.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    points = [cv2.approxPolyDP(outline, slack, closed=True)[:, 0] for outline in outlines]
    return np.unique(np.concatenate([np.zeros((0, 2)), *points]) @ np.array([1, 1j]) + (0.5 + 0.5j))


def _centred(cover: Array, vertices: Array, width: float) -> Array:
    """Each side is fitted to the middle of its ink, and each vertex goes to where its sides meet (least squares)."""
    normal = np.tile(0.02 * np.eye(2), (len(vertices), 1, 1))
    right, across = np.zeros((len(vertices), 2)), np.arange(-width / 2 - 2.5, width / 2 + 2.6, 0.5)
    for k, (start, end) in enumerate(pairwise(vertices.tolist())):
        shares, aside = np.linspace(0.1, 0.9, SAMPLES), 1j * (end - start) / abs(end - start)
        inks = interpolate(cover, start + (end - start) * shares[:, None] + aside * across)
        clear = (np.abs(inks.sum(axis=1) / 2 - width) < 0.25 * width + 0.3) & (inks[:, [0, -1]].max(axis=1) < 0.3)
        if clear.sum() < 4:
            continue
        offsets = inks[clear] @ across / inks[clear].sum(axis=1)
        line = np.polyfit(shares[clear], offsets, 1) if np.ptp(shares[clear]) > 0.35 else [0, offsets.mean()]
        way = np.array([aside.real, aside.imag])
        for end_index in (0, 1):
            normal[k + end_index] += np.outer(way, way)
            right[k + end_index] += way * np.polyval(line, end_index)
    steps = np.linalg.solve(normal, right[..., None])[..., 0] @ np.array([1, 1j])
    moved = vertices + steps * np.minimum(1, (width + 1) / (np.abs(steps) + 1e-9))
    return np.asarray(np.maximum.accumulate(moved.real) + 1j * moved.imag)


def on_lattice(stretches: Sequence[Array], lattices: Sequence[Array], slack: float) -> list[Array]:
    """With a vertex at each step of the coarsest lattice that nearly all vertices are on, if there is one."""
    xs = np.concatenate(stretches).real
    for lattice in lattices:
        reach = min(slack, 0.25 * float(np.diff(lattice[:2]).sum()))
        if len(lattice) > 1 and np.mean(np.abs(xs[:, None] - lattice).min(axis=1) <= reach) >= 0.8:
            return [_snapped(one, lattice, reach) for one in stretches]
    return list(stretches)


def _snapped(vertices: Array, lattice: Array, reach: float) -> Array:
    xs = lattice[(lattice > vertices[0].real - 1.5 * reach) & (lattice < vertices[-1].real + 1.5 * reach)]
    nearest = vertices[np.abs(xs[:, None] - vertices.real).argmin(axis=1)]
    heights = np.where(
        np.abs(nearest.real - xs) <= 1.5 * reach, nearest.imag, np.interp(xs, vertices.real, vertices.imag)
    )
    return np.asarray(xs + 1j * heights) if len(xs) > 1 else vertices


def share_drawn(cover: Array, stretches: list[Array], width: float) -> float:
    """How much of an ink lies under some polylines."""
    drawn = np.zeros(cover.shape, np.uint8)
    paths = [np.rint(16 * np.c_[one.real, one.imag] - 8).astype(np.int32) for one in stretches]
    cv2.polylines(drawn, paths, False, (1,), round(width + 2), shift=4)
    return float(cover[drawn > 0].sum() / max(cover.sum(), 1))
