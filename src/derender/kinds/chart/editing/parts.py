"""Finding the element of a chart that an edit names, and putting the changed one back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

from derender.kinds.base import Figure
from derender.kinds.chart.doubts import parts_of
from derender.kinds.chart.editing.points import Plane
from derender.kinds.chart.structure import Axis, Chart, Datum, Series
from derender.kinds.editing import Editor, changed, replaced
from derender.scene.base import Point
from derender.scene.model import Text

SIDES = ("left", "top", "right", "bottom")  # in the order of a box's edges


class PartEditor(Editor[Chart]):
    def __init__(self, figure: Figure[Chart]) -> None:
        super().__init__(figure)
        self._typed = defaultdict[str, set[str]](set)  # each point's parts that a new scale must leave alone

    def _on(self, axis: Axis, pixel: float) -> Point:
        edge = self.structure.frame_of(axis)[SIDES.index(axis.side)]
        return (pixel, edge) if axis.horizontal else (edge, pixel)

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
