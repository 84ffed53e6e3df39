"""PVD's grid may lack some of its edges, as a maze does. A scene holds such a one as lines and boxes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from derender.scene.base import Array
from derender.scene.outline import outline
from derender.scene.shapes import Line, Network, Polygon, Shape

ASTRAY_PX = 1.6  # how far a vertex may lie from its node, since Pillow draws even widths off centre
LEAST_EDGES = 7  # a cross has four, and a box cut in two is no maze either


@dataclass(frozen=True)
class OpenGrid:
    members: list[int]  # indices of the shapes that it is made of
    edges: set[tuple[complex, complex]]  # single steps
    size: tuple[int, int]  # columns and rows of cells


def open_grids(shapes: Sequence[Shape]) -> Iterator[OpenGrid]:
    """Where all the level and upright lines of one pen run between the nodes of one even lattice."""
    by_pen = defaultdict(list)
    for index, shape in enumerate(shapes):
        if _is_ruled(shape):
            by_pen[shape.stroke, round(shape.line_width)].append(index)
    for members in by_pen.values():
        if any(not isinstance(shapes[k], Polygon) for k in members) and (grid := _grid(shapes, members)):
            yield grid


def _is_ruled(shape: Shape) -> bool:
    if not isinstance(shape, Line | Network | Polygon) or shape.fill or shape.dash or not shape.stroke:
        return False
    if isinstance(shape, Line) and any(shape.ends):
        return False
    steps = np.concatenate([np.diff(line) for line in outline(shape)])
    return bool((np.minimum(np.abs(steps.real), np.abs(steps.imag)) < ASTRAY_PX).all())


def _grid(shapes: Sequence[Shape], members: list[int]) -> OpenGrid | None:
    rules = np.array([pair for k in members for line in outline(shapes[k]) for pair in pairwise(line)])
    slack = ASTRAY_PX + shapes[members[0]].line_width / 2  # a line's end reaches across the line that it meets
    xs, ys = _even(rules.real.ravel(), slack), _even(rules.imag.ravel(), slack)
    if xs is None or ys is None:
        return None
    columns, rows = (np.abs(v[..., None] - at).argmin(axis=-1) for v, at in ((rules.real, xs), (rules.imag, ys)))
    edges = set[tuple[complex, complex]]()
    for (left, right), (top, bottom) in zip(np.sort(columns), np.sort(rows), strict=True):
        edges.update(pairwise(complex(x, y) for x in xs[left : right + 1] for y in ys[top : bottom + 1]))
    return OpenGrid(members, edges, (len(xs) - 1, len(ys) - 1)) if len(edges) >= LEAST_EDGES else None


def _even(values: Array, slack: float) -> Array | None:
    """The places that the values gather at, if there are three or more and they are evenly spaced."""
    values = np.sort(values)
    groups = np.split(values, np.flatnonzero(np.diff(values) > slack) + 1)
    places = np.array([np.median(group) for group in groups])
    if len(places) < 3 or max(np.ptp(group) for group in groups) > 2 * slack:
        return None
    return places if np.abs(places - np.linspace(places[0], places[-1], len(places))).max() < ASTRAY_PX else None
