"""The gap between the paint of two things."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from derender.scene.outline import outline
from derender.scene.shapes import Shape

if TYPE_CHECKING:
    import shapely


class Paint(NamedTuple):
    core: shapely.Geometry
    reach: float  # px beyond the core


def paint_of(thing: Shape | complex) -> Paint:
    import shapely

    if isinstance(thing, complex):
        return Paint(shapely.Point(thing.real, thing.imag), 0)
    lines = shapely.MultiLineString([np.column_stack([z.real, z.imag]) for z in outline(thing)])
    parts = [lines, shapely.build_area(lines)] if thing.fill else [lines]
    return Paint(shapely.GeometryCollection(parts), thing.line_width / 2 if thing.stroke else 0)


def gap(first: Paint, second: Paint) -> float:
    return max(0.0, float(first.core.distance(second.core)) - first.reach - second.reach)
