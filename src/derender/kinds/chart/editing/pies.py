"""Slices as a user gives them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from derender.kinds.chart.structure import Datum, Disc
from derender.kinds.editing import changed
from derender.scene.base import Point


def new_slice(id: str, at: Point, disc: Disc) -> Datum:
    """It has no value until one is typed."""
    angle = math.degrees(math.atan2(at[1] - disc.center[1], at[0] - disc.center[0])) % 360
    return Datum(id=id, x="", y=0, at=at, arc=(round(angle, 2), 0), basis="typed", origin="user")


def with_value(point: Datum, value: float, slices: Sequence[Datum]) -> Datum:
    """Its arc grows or shrinks about its middle. Raises ValueError."""
    if value < 0:
        raise ValueError("A slice cannot be negative.")
    total = value + sum(one.y or 0 for one in slices if one is not point)
    start, sweep = point.arc or (0, 0)
    share = 360 * value / (total or 1)
    arc = round((start + (sweep - share) / 2) % 360, 2), round(share, 2)
    return changed(point, y=value, error=0.0, basis="typed", printed="", origin="user", arc=arc)
