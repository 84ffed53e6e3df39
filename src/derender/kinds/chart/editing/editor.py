"""A chart's editor: where its elements are, and which method carries out each edit."""

from __future__ import annotations

from derender.kinds.base import Figure
from derender.kinds.chart import edits
from derender.kinds.chart.editing.series_edits import SeriesEditor
from derender.kinds.chart.scene import with_scene
from derender.kinds.chart.structure import Chart, Element
from derender.kinds.editing import Edit, box_round, changed, given
from derender.scene.base import Box, Point
from derender.scene.boxes import bounds, gap_to, span


class ChartEditor(SeriesEditor):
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
