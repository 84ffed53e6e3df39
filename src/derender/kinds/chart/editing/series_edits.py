"""Edits that add and change a chart's series, and move points between them."""

from __future__ import annotations

from collections.abc import Iterable

from derender.kinds.chart import edits
from derender.kinds.chart.editing.point_edits import SAME_PLACE_PX, PointEditor
from derender.kinds.chart.structure import Axis, Datum, Series
from derender.kinds.editing import changed, given, replaced


class SeriesEditor(PointEditor):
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
