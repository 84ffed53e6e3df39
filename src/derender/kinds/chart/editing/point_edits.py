"""Edits that move, set, add and delete a chart's points."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from derender.kinds.chart import edits
from derender.kinds.chart.editing import pies
from derender.kinds.chart.editing.axes import to_number
from derender.kinds.chart.editing.axis_edits import AxisEditor
from derender.kinds.chart.editing.points import ALONG_X, Plane, measured, written
from derender.kinds.chart.formats.tables import nearest_tick, show
from derender.kinds.chart.numbers import parse_clock
from derender.kinds.chart.structure import Axis, Datum, Series, Tick, to_clock
from derender.kinds.editing import changed, replaced
from derender.scene.base import Point

SAME_PLACE_PX = 2.0
USUAL_BREADTH_PX = 12.0  # of a bar, where no other gives it


class PointEditor(AxisEditor):
    def _move(self, edit: edits.MovePoint) -> None:
        series, point = self._point(edit.id)
        plane, part = self._plane(series), "end" if point.start is not None and edit.part == "y" else edit.part
        if part != "y":
            axis = plane.x if part in ALONG_X else plane.y
            if axis.scale == "category":
                raise ValueError("Categories have no error bars.")
            new = plane.with_part(point, part, *measured(axis, edit.to[not axis.horizontal]))
        elif series.mark in ("bar", "box"):  # which stay in their column
            to = (point.at[0], edit.to[1]) if plane.x.horizontal else (edit.to[0], point.at[1])
            new = plane.put(point, to, plane.base(point), plane.breadth(point))
        else:
            new = plane.put(point, edit.to, plane.base(point), 0)
            if plane.position(edit.to) != plane.position(point.at):
                new = changed(new, **self._x_at(changed(series, points=replaced(series.points, point)), edit.to))
                self._typed[point.id].discard("x")
        self._typed[point.id].discard(part)
        self._put_point(series, point, new)

    def _x_at(self, series: Series, at: Point) -> dict[str, object]:
        plane = self._plane(series)
        if plane.x.scale == "category":
            return {"x": self._category(series, at).label}
        return plane.x_at(plane.position(at))

    def _set_value(self, edit: edits.SetValue) -> None:
        series, point = self._point(edit.id)
        part, value = edit.part, None if edit.value == "" and edit.part != "x" else edit.value
        if value is None and part in ("x", "y"):
            raise ValueError("A point needs a value. To have none there, delete it.")
        axis = self.structure.axis(series.x_axis)
        if part == "x" and axis and axis.scale == "category":
            self._name_point(series, point, axis, show(value))
            return
        self._put_point(series, point, self._with_typed(series, point, part, value))
        self._typed[point.id] |= {"low", "high"} if part == "spread" else {part}

    def _with_typed(self, series: Series, point: Datum, part: str, value: float | str | None) -> Datum:
        if part == "n":
            n = None if value is None else to_number(value, "linear")
            if n is not None and (n < 1 or n % 1):
                raise ValueError("The size of a group is a whole number, from 1.")
            return changed(point, n=n and int(n), n_basis=n and "user")
        if self.structure.disc and part == "x":
            return changed(point, x=show(value), origin="user")
        if self.structure.disc and part == "y":
            return pies.with_value(point, to_number(value or 0, "linear"), series.points)
        if self.structure.color_bar and part == "y":
            return changed(
                point, y=to_number(value or 0, "linear"), error=0.0, basis="typed", printed="", origin="user"
            )
        if part == "magnitude":
            if series.mark != "scatter":
                raise ValueError("Only a point of a scatter plot has a magnitude.")
            magnitude = None if value is None else to_number(value, "linear")
            return changed(point, magnitude=magnitude, magnitude_error=0.0, origin="user")
        plane = self._plane(series)
        if part == "outliers":
            numbers = sorted(to_number(word, "linear") for word in re.findall(r"[^\s;]+", show(value)))
            if series.mark != "box" or not all(map(plane.y.holds, numbers)):
                raise ValueError("Only a box has outliers, and they need a place on its axis.")
            return changed(point, outliers=tuple(numbers), origin="user")
        scale = (plane.x if part in ("x", *ALONG_X) else plane.y).scale if part in ("x", "start", "end") else "linear"
        if part == "x" and plane.x.clock and (hours := parse_clock([show(value)])[0]) is not None:
            value = plane.x.number_of(to_clock(hours), point.at)
        number = None if value is None else to_number(value, scale)
        if part in ("x", "y"):
            return (plane.with_typed_x if part == "x" else plane.with_typed_y)(point, number or 0)
        if part != "spread":
            return plane.with_part(point, part, number)
        for end, way in (("low", -1), ("high", 1)):
            reach = None if number is None else float(f"{(plane.top(point) or 0) + way * abs(number):.12g}")
            point = plane.with_part(point, end, reach)
        return point

    def _name_point(self, series: Series, point: Datum, axis: Axis, label: str) -> None:
        """Its category is renamed, unless it has that only for want of its own."""
        index = nearest_tick(axis, point)
        rivals = [one for one in series.points if one is not point and nearest_tick(axis, one) == index]
        if index is not None and (series.mark == "scatter" or not rivals):
            self._set_tick(axis.ticks[index].id, label)
            return
        if not label or label not in (tick.label for tick in axis.ticks):
            self._add_tick(axis, Tick(at=point.at[not axis.horizontal], label=label, origin="user"))
        self._put_point(series, point, changed(point, x=label))

    def _add_points(self, series: Series, places: Sequence[Point], breadth: float = 0) -> None:
        fresh = [at for at in places if all(math.dist(at, one.at) > SAME_PLACE_PX for one in series.points)]
        if not fresh:
            raise ValueError("The series has a point there already.")
        for at in fresh:
            id = self.new_id(f"{series.id}.")
            disc = self.structure.disc
            point = pies.new_slice(id, at, disc) if disc else self._new_point(series, id, at, breadth)
            series = changed(series, points=(*series.points, point))
        self._put_series(self._ordered(series, len(fresh)))

    def _new_point(self, series: Series, id: str, at: Point, breadth: float) -> Datum:
        plane, point = self._plane(series), Datum.model_validate({"id": id, "y": 0, **self._x_at(series, at)})
        if series.mark in ("bar", "box") and not breadth:
            others = (point for one in self.structure.series if one.mark == series.mark for point in one.points)
            breadth = median([plane.breadth(one) for one in series.points or others] or [USUAL_BREADTH_PX])
        base, column = self._stack_under(plane, at, breadth) if plane.stacked else (plane.baseline, None)
        if column is not None:
            at = (column, at[1]) if plane.x.horizontal else (at[0], column)
        point = plane.put(point, at, base, breadth)
        if self.structure.type in ("gantt", "floating"):  # of no length, until its end is moved
            day = written(plane.y, *measured(plane.y, plane.level(at)))
            return plane.redrawn(changed(point, start=day, end=day, y=0.0), point)
        return point

    def _stack_under(self, plane: Plane, at: Point, breadth: float) -> tuple[float, float | None]:
        """The level at which a new part starts, which is the nearest end beneath it, and the position of its stack."""
        zero, level, position = plane.baseline, plane.level(at), plane.position(at)
        mates = (one for one in self.structure.series if one.stacked and one.mark == plane.series.mark)
        reach = max(breadth / 2, SAME_PLACE_PX)
        parts = [part for one in mates for part in one.points if abs(plane.position(part.at) - position) < reach]
        ends = [plane.level(part.at) for part in parts]
        beneath = [end for end in ends if min(zero, level) <= end <= max(zero, level) and abs(end - level) > 0.5]
        return min([zero, *beneath], key=lambda end: abs(end - level)), plane.position(parts[0].at) if parts else None

    def _ordered(self, series: Series, added: int) -> Series:
        """Its last points go among the others, unless those follow a path."""
        if self.structure.disc:
            return series
        position = self._plane(series).position
        steps = [position(b.at) - position(a.at) for a, b in pairwise(series.points[: len(series.points) - added])]
        for way in (1, -1):
            if all(way * step > -SAME_PLACE_PX for step in steps) and not series.closed:
                return changed(series, points=tuple(sorted(series.points, key=lambda one: way * position(one.at))))
        return series

    def _delete(self, id: str) -> None:
        if any(series.id == id for series in self.structure.series):
            self._drop({point.id for point in self._series(id).points})
        elif any(tick.id == id for axis in self.structure.axes for tick in axis.ticks):
            axis, tick = self._tick(id)
            self._drop(self._points_of(axis, tick) if axis.scale == "category" else set())
            self._put_axis(axis, changed(axis, ticks=replaced(axis.ticks, tick)))
        else:
            self._drop({self._point(id)[1].id})

    def _drop(self, ids: set[str], heir: str = "") -> None:
        """A series goes with its last point, and its row of numbers at risk to its `heir`."""
        chart = self.structure
        left = (changed(one, points=tuple(p for p in one.points if p.id not in ids)) for one in chart.series)
        series = tuple(one for one in left if one.points)
        kept = {"", *(one.id for one in series)}
        at_risk = tuple(row if row.series in kept else changed(row, series=heir) for row in chart.at_risk)
        marks = tuple(
            changed(mark, groups=()) if not heir and any(ids.intersection(ends) for ends in mark.groups) else mark
            for mark in chart.annotations
        )
        self.structure = changed(chart, series=series, at_risk=at_risk, annotations=marks)
