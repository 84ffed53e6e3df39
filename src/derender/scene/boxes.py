"""Upright boxes, as (x0, y0, x1, y1)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from derender.scene.base import Array, Box, Point


def span(box: Box, horizontal: bool) -> tuple[float, float]:
    return (box[0], box[2]) if horizontal else (box[1], box[3])


def middle(box: Box, horizontal: bool) -> float:
    return sum(span(box, horizontal)) / 2


def extent(box: Box, horizontal: bool) -> float:
    return box[2] - box[0] if horizontal else box[3] - box[1]


def area(box: Box) -> float:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def overlap(a: tuple[float, float], b: tuple[float, float]) -> float:
    """Negative by the gap, where they are apart."""
    return min(a[1], b[1]) - max(a[0], b[0])


def bounds(boxes: Iterable[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def around(places: Array) -> Box:
    """Of complex points."""
    return float(places.real.min()), float(places.imag.min()), float(places.real.max()), float(places.imag.max())


def common(a: Box, b: Box) -> Box:
    """Inside out where they are apart."""
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def grown(box: Box, by: float) -> Box:
    return box[0] - by, box[1] - by, box[2] + by, box[3] + by


def moved(box: Box, by: complex) -> Box:
    return box[0] + by.real, box[1] + by.imag, box[2] + by.real, box[3] + by.imag


def scaled_box(box: Box, by: float) -> Box:
    return box[0] * by, box[1] * by, box[2] * by, box[3] * by


def centre(box: Box) -> complex:
    return complex(box[0] + box[2], box[1] + box[3]) / 2


def midpoint(box: Box) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def gap_to(box: Box, at: complex) -> float:
    return abs(complex(max(box[0] - at.real, at.real - box[2], 0), max(box[1] - at.imag, at.imag - box[3], 0)))


def gap_between(a: Box, b: Box) -> float:
    return abs(complex(*(max(0, -overlap(span(a, way), span(b, way))) for way in (True, False))))


def likest(box: Box, others: Sequence[Box]) -> list[int]:
    """The indices of the boxes that nearly lie within `box`, or else that of the smallest which holds its middle."""
    inner = [
        k for k, one in enumerate(others) if area(common(grown(one, 1), grown(box, 1))) > 0.7 * area(grown(one, 1))
    ]
    holders = [k for k, one in enumerate(others) if not gap_to(one, centre(box))]
    return inner or sorted(holders, key=lambda k: area(others[k]))[:1]
