"""Marks in pixels, before any axis has given them values. A place is a complex number, x + iy."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import Look
from derender.kinds.chart.structure import Mark as Sort
from derender.kinds.chart.structure import Role, Style
from derender.scene.base import Array, Box
from derender.scene.model import Text

EXACT_PX = 0.002  # the error of a place that a vector file gives


@dataclass(frozen=True, eq=False)
class Mark:
    at: complex  # a marker's middle, a vertex, the middle of a bar's end, or of a box's median
    base: complex | None = None  # where a bar, a box or an area starts
    top: complex | None = None  # where a box ends
    breadth: float = 0.0  # of a bar or a box; the width of a marker, where markers differ
    whiskers: tuple[complex, ...] = ()  # their far ends
    outliers: tuple[complex, ...] = ()
    look: Look | None = None
    error: float = 0.4  # px
    gap: bool = False  # whether its line breaks off before it
    hidden: bool = False  # whether other ink covers it, so that its place is a guess
    rooted: bool = False  # whether it is a waterfall's total, which starts at zero even if the axis does not
    given: bool = False  # whether a user put it there

    @property
    def exact(self) -> bool:
        return self.error <= EXACT_PX

    def moved(self, by: complex) -> Mark:
        base, top = (None if place is None else place + by for place in (self.base, self.top))
        whiskers, outliers = (tuple(place + by for place in places) for places in (self.whiskers, self.outliers))
        return replace(self, at=self.at + by, base=base, top=top, whiskers=whiskers, outliers=outliers)

    def box(self, upright: bool) -> Box:
        """Of a bar or a box."""
        start, end = self.at if self.base is None else self.base, self.at if self.top is None else self.top
        half = self.breadth / 2 * (1 if upright else 1j)
        (x0, x1), (y0, y1) = (
            sorted(pair) for pair in zip(*((z.real, z.imag) for z in (start - half, end + half)), strict=True)
        )
        return x0, y0, x1, y1


@dataclass(frozen=True, eq=False)
class Trace:
    """One series."""

    sort: Sort
    style: Style
    marks: tuple[Mark, ...]
    entry: Entry | None = None
    stacked: bool = False
    smooth: bool = False
    closed: bool = False
    role: Role = "data"
    label: tuple[Text, ...] = ()  # its name, where that is a label on the axis or at a leader line
    floating: bool = False  # whether its bars start at a value of their own
    sized: bool = False  # whether its markers' sizes are data
    censored: tuple[complex, ...] = ()  # the marks on a survival curve
    band: bool = False  # whether its marks' whiskers are the edges of a band
    path: Array | None = field(default=None, repr=False)  # a line as it was followed, a place for each column seen

    def moved(self, by: complex) -> Trace:
        path = None if self.path is None else self.path + by
        return replace(self, marks=tuple(mark.moved(by) for mark in self.marks), path=path)


@dataclass(frozen=True, eq=False)
class Marks:
    traces: tuple[Trace, ...]
    upright: bool = True  # whether values run up and down
    violins: tuple[Box, ...] = ()

    @property
    def data(self) -> list[Trace]:
        return [trace for trace in self.traces if trace.role == "data"]


def along(place: complex, horizontal: bool) -> float:
    return place.real if horizontal else place.imag


def place_at(position: float, value: float, upright: bool) -> complex:
    """From pixels along the category axis and along the value axis."""
    return complex(position, value) if upright else complex(value, position)


def falls_in_steps(line: Trace) -> bool:
    steps = np.diff([mark.at for mark in line.marks])
    return bool(len(steps) > 2 and (steps.imag > -1.5).all() and np.mean((steps.real == 0) | (steps.imag == 0)) > 0.7)
