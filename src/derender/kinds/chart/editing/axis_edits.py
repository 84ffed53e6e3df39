"""Edits of a chart's scales, ticks and categories."""

from __future__ import annotations

from collections.abc import Sequence

from derender.kinds.chart import edits
from derender.kinds.chart.editing.axes import calibration_of, category_at, is_on_scale, labels_along, to_number
from derender.kinds.chart.editing.parts import PartEditor
from derender.kinds.chart.editing.points import Plane, measured, written
from derender.kinds.chart.formats.tables import nearest_tick, show
from derender.kinds.chart.numbers import parse
from derender.kinds.chart.structure import Axis, Datum, Series, Tick
from derender.kinds.editing import changed, replaced
from derender.scene.base import Point
from derender.scene.boxes import bounds


class AxisEditor(PartEditor):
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
