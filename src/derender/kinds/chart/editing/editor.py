"""Which of a chart's elements an edit names, and where the changed ones go."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from statistics import median

from derender.kinds.base import Figure
from derender.kinds.chart import edits
from derender.kinds.chart.doubts import parts_of
from derender.kinds.chart.editing import pies
from derender.kinds.chart.editing.axes import calibration_of, category_at, is_on_scale, labels_along, to_number
from derender.kinds.chart.editing.points import ALONG_X, Plane, measured, written
from derender.kinds.chart.formats.tables import nearest_tick, show
from derender.kinds.chart.numbers import parse, parse_clock
from derender.kinds.chart.scene import with_scene
from derender.kinds.chart.structure import Axis, Chart, Datum, Element, Series, Tick, to_clock
from derender.kinds.editing import Edit, Editor, box_round, changed, given, replaced
from derender.scene.base import Box, Point
from derender.scene.boxes import bounds, gap_to, span
from derender.scene.model import Text

SIDES = ("left", "top", "right", "bottom")  # in the order of a box's edges
SAME_PLACE_PX = 2.0
USUAL_BREADTH_PX = 12.0  # of a bar, where no other gives it


class ChartEditor(Editor[Chart]):
    def __init__(self, figure: Figure[Chart]) -> None:
        super().__init__(figure)
        self._typed = defaultdict[str, set[str]](set)  # each point's parts that a new scale must leave alone

    def places(self) -> dict[str, Box]:
        chart, boxes = self.structure, {text.id: text.box for text in self.scene.texts}

        def label_box(part: Element, at: Point) -> Box:
            return bounds([boxes[ink] for ink in part.ink if ink in boxes] or [box_round(at)])

        places: dict[str, Box] = {}
        for axis in chart.axes:
            places[axis.id] = bounds(
                box_round(self._on(axis, end)) for end in span(chart.frame_of(axis), axis.horizontal)
            )
            places |= {tick.id: label_box(tick, self._on(axis, tick.at)) for tick in axis.ticks}
        for series in chart.series:
            places[series.id] = label_box(series, series.points[0].at if series.points else chart.frame[:2])
            places |= {point.id: box_round(point.at) for point in series.points}
        places.pop("", None)
        return places

    def handles(self) -> dict[str, dict[str, Point]]:
        planes = () if self._is_planeless else map(self._plane, self.structure.series)
        return {point.id: ends for plane in planes for point in plane.series.points if (ends := plane.ends(point))}

    def _on(self, axis: Axis, pixel: float) -> Point:
        edge = self.structure.frame_of(axis)[SIDES.index(axis.side)]
        return (pixel, edge) if axis.horizontal else (edge, pixel)

    def apply(self, edit: Edit) -> None:
        match edit:
            case edits.Calibrate():
                self._calibrate(edit)
            case edits.SetAxis():
                axis = self._axis(edit.id)
                self._put_axis(axis, changed(axis, **given(edit, "title", "unit")))
            case edits.SetTitle():
                self.structure = changed(self.structure, title=edit.title)
            case edits.SetTick():
                self._set_tick(edit.id, edit.label)
            case edits.MovePoint():
                self._move(edit)
            case edits.SetValue():
                self._set_value(edit)
            case edits.AddPoints():
                self._add_points(self._series(edit.id), edit.points)
            case edits.AddSeries():
                self._add_series(edit)
            case edits.SetSeries():
                self._set_series(edit)
            case edits.MoveToSeries():
                self._move_to_series(edit)
            case edits.DeleteMark():
                self._delete(edit.id)
            case edits.DeleteWithin():
                points = self._series(edit.id).points
                self._drop({point.id for point in points if not gap_to(edit.box, complex(*point.at))})

    def finished(self) -> Figure[Chart]:
        chart, texts = self.structure, {text.id for text in self.scene.texts}
        if (chart.disc and len(chart.series) != 1) or not (chart.disc or chart.axes):
            return super().finished()

        def inked(part: Element) -> Element:  # by its texts alone, since its shapes are drawn anew
            return changed(part, ink=tuple(ink for ink in part.ink if ink in texts))

        series = tuple(changed(inked(one), points=tuple(map(inked, one.points))) for one in chart.series)
        marks = {one.mark for one in chart.data.series}
        kept = not marks or chart.type in (*marks, "histogram", "gantt", "floating", "heatmap")
        type = chart.type if kept else "combination" if len(marks) > 1 else marks.pop()
        chart = changed(chart, type=type, series=series, axes=tuple(map(inked, chart.axes)))
        return Figure(*with_scene(chart, self.scene.texts, self.scene.background), self.size)

    # Finding elements, and putting them back

    def _axis(self, id: str) -> Axis:
        if (axis := self.structure.axis(id)) is None:
            raise ValueError("That is no axis.")
        return axis

    def _series(self, id: str) -> Series:
        if (series := next((one for one in self.structure.series if one.id == id), None)) is None:
            raise ValueError("That is no series.")
        return series

    def _point(self, id: str) -> tuple[Series, Datum]:
        found = ((series, point) for series in self.structure.series for point in series.points if point.id == id)
        if (pair := next(found, None)) is None:
            raise ValueError("That is no point.")
        return pair

    @property
    def _is_planeless(self) -> bool:
        """Whether its marks have no place on an axis of values."""
        return bool(self.structure.disc or self.structure.color_bar)

    def _plane(self, series: Series) -> Plane:
        if self.structure.color_bar:
            raise ValueError("A cell has only a value, which can be typed.")
        if self.structure.disc:
            raise ValueError("A slice has only a name and a value, which can be typed.")
        return Plane(series, self._axis(series.x_axis), self._axis(series.y_axis), self.structure.frame)

    def _put_axis(self, old: Axis, new: Axis) -> None:
        self.structure = changed(self.structure, axes=replaced(self.structure.axes, old, new))

    def _put_series(self, new: Series) -> None:
        self.structure = changed(self.structure, series=replaced(self.structure.series, self._series(new.id), new))

    def _put_point(self, series: Series, old: Datum, new: Datum) -> None:
        self._put_series(changed(series, points=replaced(series.points, old, new)))

    def _map_points(self, axis: Axis, change: Callable[[Plane, Datum], Datum]) -> None:
        for series in self.structure.series:
            if axis.id in (series.x_axis, series.y_axis):
                plane = Plane(series, self._axis(series.x_axis), self._axis(series.y_axis), self.structure.frame)
                self._put_series(changed(series, points=tuple(change(plane, point) for point in series.points)))

    def _spare_texts(self) -> list[Text]:
        used = {ink for part in parts_of(self.structure) for ink in part.ink}
        return [text for text in self.scene.texts if text.id not in used]

    # Axes

    def _calibrate(self, edit: edits.Calibrate) -> None:
        if self.structure.disc:
            raise ValueError("A pie has no axes.")
        if self.structure.color_bar:
            raise ValueError("The scale of a heat map is mended by a text hint for a label of its colour bar.")
        old = self.structure.axis(edit.id)
        if edit.scale == "category":
            if old is None or old.role != "x":
                raise ValueError("Values need an axis of numbers.")
            self._make_categories(old)
            return
        if (side := old.side if old else edit.side) is None:
            raise ValueError("A new axis needs a side.")
        id, horizontal = edit.id or self._new_axis_id(), side in ("top", "bottom")
        calibration = calibration_of(edit.ticks, side, edit.scale)
        facts: dict[str, object] = {
            "scale": edit.scale,
            "calibration": calibration,
            "origin": "user",
            "drawn": True,
            "residual": 0.0,
        }
        facts |= {"clock": False, "breaks": (), "scale_bar": None}
        axis = changed(old or Axis(id=id, role="y", side=side, scale="category"), multiplier=1.0, **facts)
        axis = changed(axis, ticks=self._ticks(axis, edit.ticks))
        frame = bounds([self.structure.frame, *((*self._on(axis, tick.at),) * 2 for tick in axis.ticks)])
        if old:
            measure = Plane.on_new_x if old.role == "x" else Plane.on_new_y
            self._map_points(old, lambda plane, point: measure(plane, point, axis, self._typed[point.id]))
            self._put_axis(old, axis)
        else:
            across = Axis(id="x", role="x", side="left" if horizontal else "bottom", scale="category")
            axes = self.structure.axes or (across,)
            if axes[0].horizontal == horizontal or any(one.side == side for one in axes):
                raise ValueError(f"The chart has no room for another axis of values at the {side}.")
            self.structure = changed(self.structure, axes=(*axes, axis))
        self.structure = changed(self.structure, frame=frame)

    def _new_axis_id(self) -> str:
        return "y" if not self.structure.axes else "y2" if not self.structure.axis("y2") else self.new_id("y3.")

    def _ticks(self, axis: Axis, known: Sequence[edits.KnownTick]) -> tuple[Tick, ...]:
        """Those that the user gave, and the old ones that lie on the new scale."""
        ticks = [
            Tick(
                id=self.new_id(f"{axis.id}."),
                origin="user",
                at=round(axis.pixel_of(value := to_number(one.value, axis.scale)), 3),
                label=show(one.value),
                value=value,
            )
            for one in known
        ]
        values = {tick.value for tick in ticks}
        for old in axis.ticks:
            if old.value is not None and old.value not in values and is_on_scale(axis, old.at, old.value):
                ticks.append(changed(old, at=round(axis.pixel_of(old.value), 3)))
        return tuple(sorted(ticks, key=lambda tick: tick.at))

    def _make_categories(self, old: Axis) -> None:
        if old.scale == "category":
            return
        ticks = tuple(changed(tick, value=None) for tick in old.ticks if tick.label)
        self._put_axis(old, changed(old, scale="category", calibration=(), ticks=ticks, origin="user", residual=0.0))
        for series in self.structure.series:
            points: list[Datum] = []
            for point in series.points:
                label = self._category(changed(series, points=tuple(points)), point.at).label
                points.append(changed(point, x=label, x_error=0.0, x_low=None, x_high=None))
            self._put_series(changed(series, points=tuple(points)))

    def _category(self, series: Series, at: Point) -> Tick:
        """Of a new point of a series. If there is none for it yet, one is added to the axis."""
        axis = self._axis(series.x_axis)
        own = () if series.mark == "scatter" else (nearest_tick(axis, point) for point in series.points)
        labels = labels_along(axis, self.structure.frame, self._spare_texts())
        tick = category_at(at[not axis.horizontal], axis, labels, [axis.ticks[k] for k in own if k is not None])
        return tick if tick in axis.ticks else self._add_tick(axis, tick)

    def _add_tick(self, axis: Axis, tick: Tick) -> Tick:
        tick = changed(tick, id=self.new_id(f"{axis.id}."))
        self._put_axis(axis, changed(axis, ticks=tuple(sorted([*axis.ticks, tick], key=lambda one: one.at))))
        return tick

    def _tick(self, id: str) -> tuple[Axis, Tick]:
        found = ((axis, tick) for axis in self.structure.axes for tick in axis.ticks if tick.id == id)
        if (pair := next(found, None)) is None:
            raise ValueError("That is no tick and no category.")
        return pair

    def _points_of(self, axis: Axis, tick: Tick) -> set[str]:
        index = axis.ticks.index(tick)
        series = (one for one in self.structure.series if one.x_axis == axis.id)
        return {point.id for one in series for point in one.points if nearest_tick(axis, point) == index}

    def _set_tick(self, id: str, label: str) -> None:
        axis, tick = self._tick(id)
        if axis.scale == "category":
            own = self._points_of(axis, tick)
            self._map_points(axis, lambda _, point: changed(point, x=label) if point.id in own else point)
            new = changed(tick, label=label, origin="user")
            self._put_axis(axis, changed(axis, ticks=replaced(axis.ticks, tick, new)))
            return
        numbers = () if axis.scale == "date" else parse(label)
        value = numbers[0].value * axis.multiplier if numbers else to_number(label, axis.scale)
        others = [(one.at, one.value) for one in axis.ticks if one is not tick and one.value is not None]
        if is_on_scale(axis, tick.at, value):
            new = changed(tick, label=label, value=value, origin="user", at=round(axis.pixel_of(value), 3))
            self._put_axis(axis, changed(axis, ticks=replaced(axis.ticks, tick, new)))
        elif len(others) == 1:
            pairs = (*others, (tick.at, value))
            ticks = tuple(edits.KnownTick(at=self._on(axis, at), value=written(axis, one)) for at, one in pairs)
            self._calibrate(edits.Calibrate(id=axis.id, scale=axis.scale, ticks=ticks))
        else:
            expected = show(written(axis, measured(axis, tick.at)[0]))
            raise ValueError(
                f"The other ticks put {expected} there, and not {label}. To change the scale, calibrate the axis."
            )

    # Points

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

    # Series

    def _add_series(self, edit: edits.AddSeries) -> None:
        chart = self.structure
        if chart.color_bar:
            raise ValueError("A heat map has a series for each of its columns, and no more.")
        if chart.disc or len(chart.axes) < 2:
            raise ValueError("A pie has one series." if chart.disc else "Calibrate the axis of the values first.")
        style = edit.style
        if edit.mark == "scatter" and not style.marker:
            style = changed(style, marker="circle", marker_size=style.marker_size or 6.0)
        x, y = (next(axis.id for axis in chart.axes if axis.role == role) for role in "xy")
        facts = given(edit, "mark", "stacked", "smooth") | {"id": self.new_id("series"), "origin": "user"}
        series = Series.model_validate(facts | {"style": style, "x_axis": x, "y_axis": y})
        if series.stacked and series.mark not in ("bar", "area"):
            raise ValueError("Only bars and areas are stacked.")
        self.structure = changed(chart, series=(*chart.series, self._named(series, edit.name)))
        self._add_points(self._series(series.id), edit.points, edit.breadth)
        if series.stacked:
            self._restack(self._series(series.id))

    def _restack(self, new: Series) -> None:
        """Stacked series are listed upwards."""
        plane, others = self._plane(new), list(self.structure.series[:-1])

        def is_above(other: Series) -> bool:
            return other.stacked and any(
                abs(plane.position(a.at) - plane.position(b.at)) < SAME_PLACE_PX
                and abs(plane.level(a.at) - plane.baseline) > abs(plane.level(b.at) - plane.baseline)
                for a in other.points
                for b in new.points
            )

        others.insert(next((k for k, other in enumerate(others) if is_above(other)), len(others)), new)
        self.structure = changed(self.structure, series=tuple(others))

    def _named(self, series: Series, name: str) -> Series:
        """It is tied to a spare text that says the same, so that this counts as read."""
        same = [text.id for text in self._spare_texts() if name and text.text.casefold() == name.casefold()]
        return changed(series, name=name, origin="user", ink=tuple(same[:1]) or series.ink)

    def _set_series(self, edit: edits.SetSeries) -> None:
        series = self._series(edit.id)
        if edit.mark and series.mark not in ("line", "scatter"):
            raise ValueError("Only points can be joined by a line.")
        new = changed(series, **given(edit, "role", "mark", "error_bars", "y_axis"))
        if edit.mark == "scatter" and not series.style.marker:
            new = changed(new, smooth=False, style=changed(series.style, marker="circle", marker_size=6.0))
        if edit.mark == "line":
            new = changed(new, style=changed(series.style, line_width=series.style.line_width or 1.5))
        if edit.error_bars:
            new = changed(new, ci_level=edit.ci_level if edit.error_bars == "ci" else None)
        if edit.y_axis:
            new = changed(new, points=self._measured_by(self._axis(edit.y_axis), series, series.points))
        self._put_series(new if edit.name is None else self._named(new, edit.name))

    def _measured_by(self, axis: Axis, series: Series, points: Iterable[Datum]) -> tuple[Datum, ...]:
        if axis.role != "y":
            raise ValueError("That is no axis of values.")
        plane = self._plane(series)
        return tuple(one if axis is plane.y else plane.on_new_y(one, axis, self._typed[one.id]) for one in points)

    def _move_to_series(self, edit: edits.MoveToSeries) -> None:
        whole = any(series.id == edit.id for series in self.structure.series)
        source = self._series(edit.id) if whole else self._point(edit.id)[0]
        points = source.points if whole else (self._point(edit.id)[1],)
        fresh = {"name": "", "ink": (), "swatch": None, "points": (), "origin": "user"}
        target = self._series(edit.series) if edit.series else changed(source, id=self.new_id("series"), **fresh)
        if target is source:
            raise ValueError("It is in that series already.")
        if target.mark != source.mark and {target.mark, source.mark} != {"line", "scatter"}:
            raise ValueError("The two series are drawn with different marks.")
        points = self._measured_by(self._axis(target.y_axis), source, points) if target.y_axis else points
        if not edit.series:
            self.structure = changed(self.structure, series=replaced(self.structure.series, source, source, target))
        joined = self._ordered(changed(target, points=target.points + points), len(points))
        self._put_series(changed(source, points=tuple(one for one in source.points if not whole and one.id != edit.id)))
        self._put_series(joined)
        self._drop(set(), heir=target.id)
