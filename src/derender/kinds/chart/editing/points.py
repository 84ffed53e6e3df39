"""One point's values and pixels, kept in step. No other point is looked at, so none can change."""

from __future__ import annotations

import math
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any

from derender.kinds.chart.axes.calibrated_axes import CalibratedAxis, rounded
from derender.kinds.chart.editing.axes import to_number
from derender.kinds.chart.marks.model import Mark, place_at
from derender.kinds.chart.numbers import parse_interval
from derender.kinds.chart.placing import baseline_of
from derender.kinds.chart.structure import Axis, Datum, Series, to_clock, to_iso
from derender.kinds.editing import changed
from derender.scene.base import Box, Point
from derender.scene.boxes import extent, span

CLICK_PX = 0.5  # how far a place that a user gives may be out
ALONG_Y, ALONG_X = ("low", "high", "q1", "q3", "start", "end"), ("x_low", "x_high")
ORDERED = ("low", "q1", "y", "q3", "high")
NAMES = {"low": "The lower end", "q1": "The lower quartile", "y": "The value", "q3": "The upper quartile"}
NAMES["high"] = "The upper end"


def measured(axis: Axis, pixel: float, slack: float = CLICK_PX) -> tuple[float, float]:
    """A value and its error."""
    return rounded(axis.value_at(pixel), CalibratedAxis(axis).error(pixel, slack))


def written(axis: Axis, value: float, error: float = 1) -> float | str:
    if axis.writes_times and axis.role == "x":
        return to_clock(value)
    return to_iso(value, timed=error < 0.1) if axis.scale == "date" else value


def check_order(point: Datum, part: str) -> None:
    """Raises ValueError if the end of an error bar or a box is on the wrong side of its value."""
    if part in ORDERED and (own := getattr(point, part)) is not None and point.y is not None:
        below = ORDERED.index(part) < ORDERED.index("y")
        if part != "y" and own != point.y and (own < point.y) != below:
            raise ValueError(f"{NAMES[part]} cannot be {'above' if below else 'below'} the value, {point.y:g}.")


@dataclass(frozen=True)
class Plane:
    """A series on its two axes. A position is a pixel along x, and a level one along y."""

    series: Series
    x: Axis
    y: Axis
    frame: Box

    @property
    def stacked(self) -> bool:
        return self.series.stacked and self.y.scale != "log"

    def position(self, at: Point) -> float:
        return at[not self.x.horizontal]

    def level(self, at: Point) -> float:
        return at[self.x.horizontal]

    @property
    def baseline(self) -> float:
        zero = self.y.pixel_of(0) if self.y.holds(0) else math.inf
        rising = self.y.calibration[0][1] < self.y.calibration[-1][1]
        return zero if self.stacked else baseline_of(zero, *span(self.frame, self.y.horizontal), rising)

    def base(self, point: Datum) -> float:
        """The level at which a bar, or a part of a stack, starts."""
        level = self.level(point.at)
        if not self.stacked:
            return self.baseline
        if point.box:
            return max(span(point.box, self.y.horizontal), key=lambda end: abs(end - level))
        return self.y.pixel_of(self.y.value_at(level) - (point.y or 0))

    def top(self, point: Datum) -> float | None:
        """The value that its error bar is about, which in a stack includes the parts beneath."""
        return measured(self.y, self.level(point.at), 0.05)[0] if self.stacked else point.y

    def ends(self, point: Datum) -> dict[str, Point]:
        """The pixels of the ends of its error bars, its box or its task."""
        places = {}
        for part in (*ALONG_Y, *(ALONG_X if self.series.mark != "bar" and self.x.scale != "category" else ())):
            axis, value = self.x if part in ALONG_X else self.y, getattr(point, part)
            if value is not None and (isinstance(value, str) or axis.holds(value)):
                pixel = round(axis.pixel_of(value), 2)
                places[part] = (pixel, point.at[1]) if axis.horizontal else (point.at[0], pixel)
        return places

    def breadth(self, point: Datum) -> float:
        return extent(point.box, self.x.horizontal) if point.box else 0

    def drawn(self, point: Datum, position: float, level: float, base: float, breadth: float) -> Datum:
        """With its pixels there."""
        at, upright = place_at(position, level, self.x.horizontal), self.x.horizontal
        ends = [base, level]
        if self.series.mark == "box":
            ends = [level if end is None else self.y.pixel_of(end) for end in (point.q1, point.q3)]
        elif point.start is not None and point.end is not None:
            ends = [self.y.pixel_of(point.start), self.y.pixel_of(point.end)]
            at = place_at(position, ends[1], upright)
        start, end = (place_at(position, one, upright) for one in ends)
        box = tuple(round(edge, 2) for edge in Mark(end, start, breadth=breadth).box(upright))
        solid = self.series.mark in ("bar", "box")
        return changed(point, at=(round(at.real, 2), round(at.imag, 2)), box=box if solid else None)

    def value(self, level: float, base: float, slack: float = CLICK_PX) -> dict[str, Any]:
        if not self.stacked:
            y, error = measured(self.y, level, slack)
        else:
            y, error = rounded(
                self.y.value_at(level) - self.y.value_at(base), CalibratedAxis(self.y).error(level, 2 * slack)
            )
        return {"y": y if self.y.drawn or self.series.mark != "bar" else abs(y), "error": error}

    def x_at(self, position: float, slack: float = CLICK_PX) -> dict[str, Any]:
        """Not for categories."""
        x, error = measured(self.x, position, slack)
        return {"x": written(self.x, x, error), "x_error": error}

    def put(self, point: Datum, at: Point, base: float, breadth: float) -> Datum:
        """Measured at a place, but for its x."""
        level = self.level(at)
        facts = self.value(level, base) | {"basis": "measured", "printed": "", "hidden": False, "origin": "user"}
        return self.drawn(changed(point, **facts), self.position(at), level, base, breadth)

    def with_part(self, point: Datum, part: str, value: float | None, error: float = 1) -> Datum:
        """With another end to its error bar, its box or its task. Raises ValueError."""
        axis = self.x if part in ALONG_X else self.y
        if axis.scale == "category":
            raise ValueError("Categories have no error bars.")
        if value is not None and not axis.holds(value):
            raise ValueError(f"A log axis has no place for {value:g}.")
        spanned = part in ("start", "end")
        if spanned != (point.start is not None) or (spanned and value is None):
            raise ValueError("A task or a floating bar has a start and an end, and no other mark has.")
        if part in ("q1", "q3") and self.series.mark != "box":
            raise ValueError("Only a box has quartiles.")
        facts: dict[str, Any] = {part: written(axis, value, error) if spanned and value is not None else value}
        if parse_interval(point.printed):  # which no longer gives all of it
            facts |= {"basis": "typed", "printed": ""}
        new = changed(point, origin="user", **facts)
        check_order(changed(new, y=self.top(new)), part)
        return self.redrawn(self._spanned(new) if spanned else new, point)

    def _spanned(self, task: Datum) -> Datum:
        start, end = (to_number(one or 0, self.y.scale) for one in (task.start, task.end))
        if end < start and self.y.scale == "date":
            raise ValueError("A task cannot end before it starts.")
        return changed(task, y=round(end - start, 10))

    def redrawn(self, point: Datum, old: Datum) -> Datum:
        if self.series.mark != "box" and point.start is None:
            return point
        return self.drawn(point, self.position(old.at), self.level(old.at), self.base(old), self.breadth(old))

    def with_typed_y(self, point: Datum, y: float) -> Datum:
        base = self.base(point)
        top = y + (self.y.value_at(base) if self.stacked else 0)
        if point.start is not None:
            raise ValueError("Its length follows from its start and its end.")
        if not self.y.holds(top):
            raise ValueError(f"A log axis has no place for {y:g}.")
        new = changed(point, y=y, error=0.0, basis="typed", printed="", hidden=False, origin="user")
        level = min(max(self.y.pixel_of(top), -1e5), 1e5)
        return self.drawn(new, self.position(point.at), level, base, self.breadth(point))

    def with_typed_x(self, point: Datum, x: float) -> Datum:
        if not self.x.holds(x):
            raise ValueError(f"A log axis has no place for {x:g}.")
        new = changed(point, x=written(self.x, x, 0 if x % 1 else 1), x_error=0.0, origin="user")
        position = min(max(self.x.pixel_of(x), -1e5), 1e5)
        return self.drawn(new, position, self.level(point.at), self.base(point), self.breadth(point))

    def on_new_y(self, point: Datum, axis: Axis, typed: Container[str]) -> Datum:
        """Measured again by another axis, but for what is printed and the parts that were `typed`."""
        plane, level, base = replace(self, y=axis), self.level(point.at), self.base(point)
        facts = {} if parse_interval(point.printed) else _converted(point, ALONG_Y, self.y, axis, typed)
        if "outliers" not in typed:
            facts["outliers"] = tuple(measured(axis, self.y.pixel_of(one))[0] for one in point.outliers)
        if point.start is not None:
            return plane._spanned(changed(point, **facts))
        if point.basis == "measured":
            facts |= plane.value(level, base, _in_pixels(point.error, self.y, level) / (2 if self.stacked else 1))
        new = changed(point, **facts)
        return plane.with_typed_y(new, point.y or 0) if point.basis == "typed" and "y" in typed else new

    def on_new_x(self, point: Datum, axis: Axis, typed: Container[str]) -> Datum:
        """The same for an x axis of numbers or dates."""
        plane, listed = replace(self, x=axis), self.x.scale == "category"
        if not listed:
            point = changed(point, **_converted(point, ALONG_X, self.x, axis, typed))
        if "x" in typed and self.x.scale == axis.scale:
            return plane.with_typed_x(point, self.x.number_of(point.x, point.at))
        position = self.position(point.at)
        return changed(
            point, **plane.x_at(position, CLICK_PX if listed else _in_pixels(point.x_error, self.x, position))
        )


def _in_pixels(error: float, axis: Axis, pixel: float) -> float:
    """An error, and no less than that of the ticks which were clicked."""
    return max(CLICK_PX, error / (CalibratedAxis(axis).error(pixel, 1) or math.inf))


def _converted(point: Datum, parts: tuple[str, ...], old: Axis, new: Axis, typed: Container[str]) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    for part in parts:
        if (value := getattr(point, part)) is not None and part not in typed:
            number, error = measured(new, old.pixel_of(value))
            facts[part] = written(new, number, error) if part in ("start", "end") else number
    return facts
