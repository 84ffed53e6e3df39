"""Things to draw, and the sheet that they are placed on."""

from __future__ import annotations

import colorsys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any

import numpy as np
import shapely

from derender.scene.base import Array, Colour

Geometry = Any  # Shapely ships no types
MARGIN_PX = 6
TRIES = 60
# In the channel that differs most: from the background, and from every other colour on the sheet.
BACKGROUND_CONTRAST, INK_CONTRAST = 110, 70


def xy(points: Array) -> Array:
    return np.column_stack([points.real, points.imag])


@dataclass(frozen=True)
class Ink:
    """One drawing call. Points are complex, and a closed outline does not repeat its first."""

    points: Array
    closed: bool = False
    fill: Colour | None = None
    stroke: Colour | None = None
    width: float = 0
    dash: tuple[float, float] | None = None
    round_joins: bool = False

    @cached_property
    def spine(self) -> Geometry:
        return (shapely.LinearRing if self.closed else shapely.LineString)(xy(self.points))

    @cached_property
    def band(self) -> Geometry:
        """What the stroke paints."""
        return self.spine.buffer(self.width / 2, cap_style="flat", join_style="round" if self.round_joins else "mitre")

    @cached_property
    def paint(self) -> Geometry:
        return shapely.Polygon(xy(self.points)).union(self.band) if self.fill else self.band


@dataclass(eq=False)
class Item:
    """One labelled object. Its first ink gives its colours."""

    name: str
    inks: list[Ink]
    spine: Geometry

    @cached_property
    def paint(self) -> Geometry:
        return shapely.union_all([ink.paint for ink in self.inks])

    @cached_property
    def hull(self) -> Geometry:
        return self.paint.convex_hull


@dataclass
class Sheet:
    rng: Random
    size: tuple[int, int]
    background: Colour
    items: list[Item] = field(default_factory=list)

    @property
    def frame(self) -> Geometry:
        return shapely.box(0, 0, *self.size)

    def spot(self) -> complex:
        return complex(self.rng.uniform(0, self.size[0]), self.rng.uniform(0, self.size[1]))

    def colour(self, *unlike: Colour) -> Colour:
        """One that stands out from the background and from `unlike`."""
        while True:
            value = self.rng.choice([0.05, self.rng.uniform(0.4, 1), self.rng.uniform(0.7, 1), 1])
            levels = colorsys.hsv_to_rgb(self.rng.random(), self.rng.uniform(0.4, 1), value)
            r, g, b = (round(255 * level) for level in levels)
            gaps = np.abs(np.array([self.background, *unlike]) - (r, g, b)).max(axis=1)
            if gaps[0] >= BACKGROUND_CONTRAST and gaps.min() >= INK_CONTRAST:
                return r, g, b

    def place(self, make: Callable[[], Item], allowed: Callable[[Item], bool]) -> None:
        """Add the first of `make`'s tries that is allowed, if one is."""
        for _ in range(TRIES):
            item = make()
            if allowed(item):
                self.items.append(item)
                return

    def holds(self, geometry: Geometry) -> bool:
        x0, y0, x1, y1 = geometry.bounds
        return bool(min(x0, y0, self.size[0] - x1, self.size[1] - y1) >= MARGIN_PX)

    def is_clear(self, item: Item) -> bool:
        return self.holds(item.hull) and all(item.hull.distance(other.hull) >= MARGIN_PX for other in self.items)

    def visible(self, item: Item) -> float:
        over = shapely.union_all([other.paint for other in self.items[self.items.index(item) + 1 :]])
        return min(1.0, float(item.paint.intersection(self.frame).difference(over).area / item.paint.area))
