"""Plane geometry on complex numbers, and closed-form fits."""

from __future__ import annotations

import cv2
import numpy as np

from derender.scene.base import Array


def cross(a: Array | complex, b: Array | complex) -> Array:
    """Positive where `b` lies clockwise on screen from `a`."""
    product: Array = a.real * b.imag - a.imag * b.real  # type: ignore[assignment]
    return product


def unit(z: Array) -> Array:
    direction: Array = z / np.maximum(np.abs(z), 1e-12)
    return direction


def following(loop: Array, by: int = 1) -> Array:
    """Each element's successor round a loop."""
    return np.concatenate([loop[by:], loop[:by]])


def signed_area(loop: Array) -> float:
    """Positive if the loop runs clockwise on screen."""
    return float(np.vdot(loop, following(loop)).imag) / 2


def turns(loop: Array) -> Array:
    """The angle in radians through which a polygon turns at each vertex, clockwise on screen."""
    sides = following(loop) - loop
    angles: Array = np.angle(sides * following(sides, -1).conj())
    return angles


def as_xy(points: Array) -> Array:
    """(N, 2) float32, for OpenCV."""
    return np.ascontiguousarray(points, np.complex64).view(np.float32).reshape(-1, 2)


def from_xy(xy: Array) -> Array:
    return np.ascontiguousarray(xy, np.float64).reshape(-1, 2).view(np.complex128).ravel()


def convex_hull(points: Array) -> Array:
    return from_xy(cv2.convexHull(as_xy(points)))


def thinned(points: Array, most: int) -> Array:
    return points[:: -(-len(points) // most) or 1]


def arc_lengths(points: Array) -> Array:
    lengths = np.zeros(max(1, len(points)))
    np.abs(points[1:] - points[:-1]).cumsum(out=lengths[1:])
    return lengths


def resample(polyline: Array, step: float = 1.0) -> tuple[Array, Array]:
    """Evenly spaced points along a polyline, none on its ends, and the unit direction at each."""
    lengths = arc_lengths(polyline)
    count = max(1, round(lengths[-1] / step))
    at = (np.arange(count) + 0.5) * (lengths[-1] / count)
    side = lengths[1:-1].searchsorted(at, side="right")
    directions = unit(polyline[1:] - polyline[:-1])[side]
    return polyline[side] + directions * (at - lengths[side]), directions


def tangents(points: Array, reach: int, closed: bool) -> Array:
    """The unit direction at each of a row of points, over `reach` points either side."""
    index = np.arange(len(points))
    if closed:
        return unit(points[(index + reach) % len(points)] - points[(index - reach) % len(points)])
    return unit(points[np.minimum(index + reach, len(points) - 1)] - points[np.maximum(index - reach, 0)])


def fit_line(points: Array) -> tuple[complex, complex]:
    """A point on the total-least-squares line, and its direction, from the first point towards the last."""
    centre = complex(points.sum()) / len(points)
    offsets = points - centre
    spread = complex(np.dot(offsets, offsets)) ** 0.5
    direction = spread / abs(spread) if spread else 1 + 0j
    return centre, -direction if ((points[-1] - points[0]) * direction.conjugate()).real < 0 else direction


def fit_circle(points: Array) -> tuple[complex, float]:
    """Taubin's fit (1991), which unlike the plain algebraic one does not shrink short arcs. A line gets a huge one."""
    mean = points.sum() / len(points)
    offsets = points - mean
    squares = offsets.real**2 + offsets.imag**2
    scale = 2 * np.sqrt(squares.sum() / len(points)) + 1e-9
    design = np.array([(squares - scale**2 / 4) / scale, offsets.real, offsets.imag])
    a, b, c = np.linalg.eigh(design @ design.T)[1][:, 0]
    a = a / scale if abs(a) > 1e-9 else 1e-9
    centre = complex(-b, -c) / (2 * a)
    return complex(mean + centre), float(np.sqrt(abs(centre) ** 2 + scale**2 / 4))


def meet(p: complex, u: complex, q: complex, v: complex) -> complex | None:
    """Where the line through `p` along `u` meets that through `q` along `v`; None if they are parallel."""
    turn = float(cross(u, v))
    return p + u * float(cross(q - p, v)) / turn if abs(turn) > 1e-3 else None


def polyline_distance(polyline: Array, points: Array) -> Array:
    """Each point's distance from the nearest side."""
    starts, sides = polyline[:-1], polyline[1:] - polyline[:-1]
    inverse = sides.conj() / np.maximum(np.abs(sides) ** 2, 1e-12)
    result = np.empty(len(points))
    rows = max(1, 200_000 // len(starts))
    for first in range(0, len(points), rows):
        offsets = points[first : first + rows, None] - starts
        result[first : first + rows] = np.abs(offsets - (offsets * inverse).real.clip(0, 1) * sides).min(axis=1)
    return result


def encloses(loop: Array, points: Array) -> Array:
    """Whether each point is inside a polygon, by the even-odd rule."""
    a, b, p = loop, following(loop), points[:, None]
    straddles = (a.imag > p.imag) != (b.imag > p.imag)
    inside: Array = (straddles & ((cross(b - a, p - a) > 0) == (b.imag > a.imag))).sum(axis=1) % 2 == 1
    return inside
