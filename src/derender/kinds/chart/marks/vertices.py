"""From a line as it was followed, column by column, to the points that it was drawn through."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise

import cv2
import numpy as np

from derender.scene.base import Array

STRAIGHT_PX = 0.45  # how far a followed line strays from a straight one, on a clean picture
COARSE_PX = 16  # the least step that corners are not on by chance
THIN_MARKER_PX = 6
SAMPLES = 200  # of a smooth curve
SLIP_PX = 0.35  # how far a vertex may be out sideways
UNSEEN_PX = 1.0  # added to the error of a vertex with no ink near it
CORNER_TURN = 0.3  # radians; a curve that is cut into straight pieces turns less at each


def through(path: Array, knots: Array) -> tuple[Array, Array]:
    """The polyline with vertices at the x of `knots` that fits a path best, and each sample's distance from it.

    Least squares, reweighted so that markers, words and crossings do not pull it. A vertex with no samples near it
    falls in line with its neighbours.
    """
    xs, ys = path.real, path.imag
    piece = np.clip(np.searchsorted(knots, xs) - 1, 0, len(knots) - 2)
    share = (xs - knots[piece]) / np.diff(knots)[piece]
    # Near a corner a column holds ink of both sides.
    weights = np.clip(np.minimum(xs - knots[piece], knots[piece + 1] - xs) / 3, 0.15, 1)
    bends = np.diff(np.diff(np.eye(len(knots)), axis=0) / np.diff(knots)[:, None], axis=0)
    stiffness, trust = 0.02 * bends.T @ bends + 1e-9 * np.eye(len(knots)), np.ones(len(xs))
    for _ in range(4):
        w, count = weights * trust, len(knots)
        cross = np.bincount(piece, w * share * (1 - share), count - 1)
        normal = np.diag(np.bincount(piece, w * (1 - share) ** 2, count) + np.bincount(piece + 1, w * share**2, count))
        normal += np.diag(cross, 1) + np.diag(cross, -1)
        right = np.bincount(piece, w * (1 - share) * ys, count) + np.bincount(piece + 1, w * share * ys, count)
        heights = np.linalg.solve(normal + stiffness, right)
        slopes = (np.diff(heights) / np.diff(knots))[piece]
        strays = np.abs(heights[piece] + slopes * (xs - knots[piece]) - ys) / np.hypot(1, slopes)
        trust = 1 / (1 + (strays / 0.5) ** 2)
    return knots + 1j * heights, strays


def fits(strays: Array, slack: float) -> bool:
    return bool(np.quantile(strays, 0.7) <= 0.6 * slack and np.mean(strays > 2.5 * slack) < 0.1)


def corners(path: Array, slack: float) -> Array:
    """The x of the vertices of a polyline within `slack` of a path, each moved to where its two sides meet."""
    points = np.c_[path.real, path.imag].astype(np.float32)
    knots = np.unique(cv2.approxPolyDP(points, slack, closed=False)[:, 0, 0]).astype(float)
    sides = [path[(path.real > a + 1.5) & (path.real < b - 1.5)] for a, b in pairwise(knots)]
    lines = [np.polyfit(side.real, side.imag, 1) if len(side) > 3 else None for side in sides]
    result, index = [knots[0]], 1
    while index < len(knots) - 1:
        # A blunt corner is cut into two, with a stub between them.
        stub = lines[index] is None and index + 1 < len(lines) and knots[index + 1] - knots[index] <= 5
        before, after = lines[index - 1], lines[index + stub]
        meeting = None
        if before is not None and after is not None and abs(before[0] - after[0]) > 0.02:
            meeting = (after[1] - before[1]) / (before[0] - after[0])
        if meeting is not None and knots[index] - 4 <= meeting <= knots[index + stub] + 4:
            result.append(meeting)
            index += stub
        else:
            result.append(knots[index])
        index += 1
    kept = np.array([*result, knots[-1]])
    return np.asarray(kept[np.r_[True, np.diff(np.maximum.accumulate(kept)) > 0.5]])


def is_smooth(vertices: Array) -> bool:
    """A curve turns a little at a time, and mostly the same way as just before."""
    turns = np.diff(np.angle(np.diff(vertices)))
    if len(turns) < 4:
        return False
    return bool(np.mean(turns[1:] * turns[:-1] > 0) > 0.62 and np.median(np.abs(turns)) < CORNER_TURN)


def sampled(path: Array, start: float, end: float) -> Array:
    """Even samples of a smooth curve, by a local parabola that bridges its gaps."""
    xs = np.linspace(start, end, max(SAMPLES, min(int(end - start) // 3, 3 * SAMPLES)))
    offsets = path.real[None, :] - xs[:, None]
    ranked = np.sort(np.abs(offsets), axis=1)[:, min(len(path) - 1, 8)]
    before, after = (np.where(sign * offsets >= 0, np.abs(offsets), np.inf).min(axis=1) for sign in (-1, 1))
    gap = np.where(np.isfinite(before + after), np.maximum(before, after), 0)
    widths = np.maximum(np.maximum(ranked, 4.0), 1.3 * gap + 2)[:, None]
    scaled = offsets / widths
    moments = list(accumulate([scaled] * 4, np.multiply, initial=np.exp(-np.minimum(scaled**2, 300))))
    sums = [one.sum(axis=1) for one in moments]
    normal = np.array([[sums[i + j] for j in range(3)] for i in range(3)]).transpose(2, 0, 1) + 1e-4 * np.diag(
        [0, 1, 1]
    )
    right = np.stack([one @ path.imag for one in moments[:3]], axis=1)
    return np.asarray(xs + 1j * np.linalg.solve(normal, right[..., None])[:, 0, 0])


def doubts(path: Array, vertices: Array, smooth: bool) -> Array:
    """By how many pixels each vertex's height is less sure than that of one on a level line that fits its ink.

    Where a line is steep, a slip sideways is one in height. Where the ink strays from it, it may be as far out.
    """
    if len(vertices) < 2:
        return np.zeros(len(vertices))
    xs = vertices.real
    slopes = np.abs(np.diff(vertices.imag) / np.diff(xs).clip(1e-6)).clip(0, 6)
    steep = np.maximum(np.r_[slopes, 0], np.r_[0, slopes])
    nearest = np.searchsorted((xs[:-1] + xs[1:]) / 2, path.real)
    counts = np.bincount(nearest, minlength=len(xs))
    strays = np.abs(np.interp(path.real, xs, vertices.imag) - path.imag).clip(0, 8)
    misfit = np.bincount(nearest, strays, len(xs)) / counts.clip(1)
    return np.asarray(SLIP_PX * steep + misfit + (0 if smooth else UNSEEN_PX) * (counts == 0))


def fit_vertices(
    path: Array, ends: tuple[float, float], slack: float, lattices: Sequence[Array], reach: float
) -> tuple[Array, bool]:
    """On the coarsest lattice that redraws a path, or else at its corners; and whether they only sample a curve."""
    knots = corners(path, 1.6 * slack)
    knots = np.r_[ends[0], knots[(knots > ends[0] + reach) & (knots < ends[1] - reach)], ends[1]]
    free, least = through(path, knots[:600])
    smooth = is_smooth(free)
    tried: list[Array] = []
    sharp = _sharp_corners(free)
    own = [] if smooth else _even_steps(knots[1:-1], ends)
    for lattice in sorted([*lattices, *own], key=lambda xs: -round(np.diff(xs[:2]).sum() / 2)):
        inside = lattice[(lattice > ends[0] - reach - 2) & (lattice < ends[1] + reach + 2)]
        if len(inside) > 1 and max(abs(inside[0] - ends[0]), abs(inside[-1] - ends[1])) <= reach + 3:
            # Labels give a lattice only to a pixel or two, and the line's own ends may give it better.
            options = (through(path, xs) for xs in (inside, np.linspace(*ends, len(inside))))
            vertices, strays = min(options, key=lambda option: float(np.minimum(option[1], 2).mean()))
            tried.append(vertices)
            cuts = bool(len(sharp)) and np.abs(sharp[:, None] - vertices.real).min(axis=1).max() > reach + 1
            if not cuts and _is_straight_between(path, vertices, strays, slack):
                return _coarsest(vertices, slack), False
            if fits(strays, slack) and not cuts and (not smooth or np.mean(strays) <= np.mean(least)):
                # A coarser lattice that draws the same line only just failed to fit.
                gaps = [np.abs(np.interp(vertices.real, one.real, one.imag) - vertices.imag).max() for one in tried]
                return _thinned(
                    next(one for one, gap in zip(tried, gaps, strict=True) if gap <= 1.5 * slack), slack
                ), False
    return (sampled(path, *ends), True) if smooth else (free, False)


def _is_straight_between(path: Array, vertices: Array, strays: Array, slack: float) -> bool:
    """Whether long sides fit closely but for their ends, where a thin marker such as × makes the path waver."""
    if np.diff(vertices.real).min() < 2.5 * COARSE_PX or len(_sharp_corners(vertices)) < 2:
        return False
    between = np.abs(path.real[:, None] - vertices.real).min(axis=1) > THIN_MARKER_PX
    return bool(between.any()) and fits(strays[between], 0.7 * slack)


def _coarsest(vertices: Array, slack: float) -> Array:
    """Without every second vertex, if no line bends at any: those are only ticks."""
    kept = vertices[::2]
    bends = np.abs(np.interp(vertices.real, kept.real, kept.imag) - vertices.imag)
    return kept if len(vertices) % 2 and bends.max() < 1.5 * slack else vertices


def _thinned(vertices: Array, slack: float) -> Array:
    """Only each third or fourth vertex, if the line bends plainly at those and runs straight through the rest."""
    for step in (4, 3):
        kept = vertices[::step]
        strays = np.abs(np.interp(vertices.real, kept.real, kept.imag) - vertices.imag)
        bends = np.abs(np.diff(kept.imag, 2)) > 4 * slack
        if len(vertices) % step == 1 and strays.max() < slack and bends.sum() > max(2, len(bends) / 2):
            return kept
    return vertices


def _sharp_corners(vertices: Array) -> Array:
    """The x of those between long sides, which no crossing or marker has made."""
    sides = np.diff(vertices)
    long = np.minimum(np.abs(sides[1:]), np.abs(sides[:-1])) > 1.5 * COARSE_PX
    return np.asarray(vertices.real[1:-1][long & (np.abs(np.diff(np.angle(sides))) > 0.4)])


def _even_steps(corners: Array, ends: tuple[float, float]) -> list[Array]:
    """The coarsest even steps from end to end that most corners are on. Data need not lie at the ticks."""
    for count in range(4, int((ends[1] - ends[0]) / COARSE_PX) + 1) if len(corners) > 2 else ():
        xs = np.linspace(*ends, count + 1)
        near = np.abs(xs[:, None] - corners) < 2
        if near.any(axis=0).mean() > 0.6 and near.any(axis=1).sum() > max(2, 0.35 * count):
            return [xs]
    return []
