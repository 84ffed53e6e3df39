"""A chart's values measured again, from the places that its file gives."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from derender.kinds.base import Finding
from derender.kinds.chart.exact.drawn import LARGEST_MARKER_PX, Drawn, breadth, is_rectangle
from derender.kinds.chart.exact.pies import exact_pie
from derender.kinds.chart.exact.places import line_places, marker_places, nearest
from derender.kinds.chart.exact.scales import REACH_PX, Scale, exact_scale, rough_scale
from derender.kinds.chart.marks.model import along
from derender.kinds.chart.scene import with_scene
from derender.kinds.chart.structure import Axis, Chart, Datum, Series, to_iso
from derender.scene.base import Array, Box, Point
from derender.scene.boxes import gap_to, middle, span
from derender.scene.outline import as_complex, as_point
from derender.sources.vector import Vector


def exact_chart(finding: Finding[Chart], vector: Vector) -> Finding[Chart]:
    """Whatever has no like in the file keeps the value and the error that the picture gave it."""
    chart, scene, drawn = finding.figure.structure, finding.figure.scene, Drawn(vector.outlines)
    unmeasured = any(point.y is None for series in chart.series for point in series.points)
    if not vector.outlines or unmeasured or chart.type == "gantt":
        return finding
    read = _untied(chart, {shape.id for shape in scene.shapes})
    chart = exact_pie(read, drawn) if chart.disc else _exact_plot(read, drawn, not finding.problems)
    chart, scene = with_scene(chart, scene.texts, scene.background)
    return replace(finding, figure=replace(finding.figure, structure=chart, scene=scene))


def _untied(chart: Chart, shapes: set[str]) -> Chart:
    """Without the links to shapes, which are drawn again from the new values."""

    def untied(part: Any, **more: Any) -> Any:
        return part.model_copy(update={"ink": tuple(ink for ink in part.ink if ink not in shapes), **more})

    series = tuple(untied(one, points=tuple(map(untied, one.points))) for one in chart.series)
    return chart.model_copy(update={"axes": tuple(map(untied, chart.axes)), "series": series})


def _exact_plot(chart: Chart, drawn: Drawn, whole: bool) -> Chart:
    """`whole` is whether the points that were read account for all the ink."""
    scales = {axis.id: exact_scale(axis, drawn, chart.frame, _foot(chart, axis, drawn)) for axis in chart.axes}
    series = []
    for one in chart.series:
        x, y = chart.axis(one.x_axis), scales.get(one.y_axis)
        reader = _Reader(chart, one, drawn, x, scales[x.id] or rough_scale(x), y, whole) if x and y else None
        series.append(reader.series() if reader else one)
    drawn_bars = [one for one in series if _has_rectangles(one, drawn)]
    # Where the file has the bars of one series, those of another that it lacks were only edges or ticks.
    series = [one for one in series if one.mark != "bar" or one.name or one in drawn_bars or not drawn_bars]
    axes = tuple(scale.gauge.axis if (scale := scales[axis.id]) else axis for axis in chart.axes)
    return chart.model_copy(update={"axes": axes, "series": tuple(series)})


def _rectangle(box: Box | None, drawn: Drawn) -> Box | None:
    if box is None or not drawn.rectangles:
        return None
    # One side may have been taken from a neighbour that stands close by.
    sides = np.sort(np.abs(np.array(drawn.rectangles) - box), axis=1)
    misses = np.maximum(sides[:, 2], sides[:, 3] / 2)
    return drawn.rectangles[misses.argmin()] if misses.min() < 2 * REACH_PX else None


def _has_rectangles(series: Series, drawn: Drawn) -> bool:
    return series.mark == "bar" and any(_rectangle(point.box, drawn) for point in series.points)


def _foot(chart: Chart, axis: Axis, drawn: Drawn) -> float | None:
    bars = [one for one in chart.series if one.mark == "bar" and one.y_axis == axis.id and axis.scale == "linear"]
    box = _rectangle(bars[0].points[0].box, drawn) if bars and bars[0].points else None
    return min(span(box, axis.horizontal), key=lambda edge: abs(edge - axis.pixel_of(0))) if box else None


@dataclass(frozen=True)
class _Reader:
    chart: Chart
    old: Series
    drawn: Drawn
    x_axis: Axis
    x: Scale | None
    y: Scale
    whole: bool

    @property
    def upright(self) -> bool:
        return self.x_axis.horizontal

    def series(self) -> Series:
        mark, old = self.old.mark, self.old
        if mark in ("bar", "box"):
            points = [self._bar(point) for point in old.points]
        elif mark == "area":
            points = list(self._area())
        elif stretches := self._stretches():
            points = list(self._at_places(stretches))
        else:
            return old
        return old.model_copy(update={"points": tuple(map(self._whiskered, points))})

    def _stretches(self) -> list[Array] | None:
        """Markers are the data where there are any, since a line may leave out vertices that it runs through."""
        lines = line_places(self.old, self.chart, self.drawn) if self.old.mark == "line" else None
        places = marker_places(self.old, self.chart, self.drawn) if self.old.style.marker else None
        if places is not None and self.whole:  # Then any other is under one of them, or is no part of the plot.
            seen = as_complex(point.at for point in self.old.points)
            places = places[nearest(seen, places)[0] < self.old.style.marker_size + REACH_PX]
        if places is None or (lines and (len(lines) > 1 or len(lines[0]) >= len(places))):
            return lines
        return [places if self.old.mark == "line" else np.sort_complex(places)]

    def _at_places(self, stretches: Sequence[Array]) -> Iterator[Datum]:
        """A place takes over the point that was read there, with its printed value and its error bars."""
        places, starts = np.concatenate(stretches), np.cumsum([len(one) for one in stretches]).tolist()
        gaps, indices = nearest(places, as_complex(point.at for point in self.old.points))
        reach = REACH_PX + 0.25 * self.old.style.marker_size
        known = {k: point for gap, k, point in zip(gaps, indices.tolist(), self.old.points, strict=True) if gap < reach}
        for k, at in enumerate(places.tolist()):
            point = known.get(k, Datum(x=0, y=0))
            fields = {"id": f"{self.old.id}.{k + 1}", "gap": k in starts, "at": as_point(at), "hidden": False}
            position = self._position(along(at, self.upright))
            fields |= {} if k in known and 0 < point.x_error <= position.get("x_error", 0) else position
            fields |= self._value(point, along(at, not self.upright))
            yield point.model_copy(update=fields)

    def _position(self, at: float) -> dict[str, Any]:
        if self.x is None:
            return {"x": min(self.x_axis.ticks, key=lambda tick: abs(tick.at - at)).label}
        value, error = self.x.measure(at)
        if self.x_axis.scale == "date":
            return {"x": to_iso(value, timed=abs(value - round(value)) > error), "x_error": error}
        return {"x": value, "x_error": error}

    def _value(self, point: Datum, at: float, start: float | None = None) -> dict[str, Any]:
        """A printed value stands if the mark bears it out to the last digit. Else it was rounded, and the mark wins."""
        value, error = self.y.measure(at, start)
        if point.basis != "measured" and abs(value - (point.y or 0)) <= error:
            return {}
        return {"y": value, "error": error, "basis": "measured"}

    def _bar(self, point: Datum) -> Datum:
        box = _rectangle(point.box, self.drawn)
        if box is None:
            return point
        seen = point.at[self.upright]
        end, start = sorted(span(box, not self.upright), key=lambda edge: abs(edge - seen))
        fields: dict[str, Any] = {"box": tuple(round(edge, 2) for edge in box), "hidden": False}
        if self.old.mark == "box":
            fields["q1"], fields["q3"] = sorted(self.y.measure(edge)[0] for edge in (start, end))
            fields["outliers"] = tuple(self._outlier(point, value) for value in point.outliers)
            median = self._end(middle(box, self.upright), seen, not self.upright, crossing=True)
            return point.model_copy(update=fields | ({} if median is None else self._value(point, median)))
        stacked = self.old.stacked and self.y.gauge.axis.scale != "log"
        if self.x and point.x_low is not None:
            fields["x_low"], fields["x_high"] = sorted(self.x.measure(edge)[0] for edge in span(box, self.upright))
            fields |= self._position(middle(box, self.upright))
        return point.model_copy(update=fields | self._value(point, end, start if stacked else None))

    def _outlier(self, point: Datum, value: float) -> float:
        place = [point.at[not self.upright], self.y.gauge.axis.pixel_of(value)][:: 1 if self.upright else -1]
        middles = np.array([complex(middle(o.box, True), middle(o.box, False)) for o in self.drawn.markers] or [0j])
        gaps = np.abs(middles - complex(*place))
        found = complex(middles[gaps.argmin()])
        return self.y.measure(along(found, not self.upright))[0] if gaps.min() < REACH_PX else value

    def _area(self) -> Iterator[Datum]:
        """The upper edge of the fill that has the most of the points as corners, and the edge under it."""
        seen = as_complex(point.at for point in self.old.points)
        fills = [o.corners for o in self.drawn.outlines if o.paint.fill and len(o.corners) > 3 and not o.curved]
        fills = [corners for corners in fills if np.mean(nearest(corners, seen)[0] < 2 * REACH_PX) > 0.4]
        # An edge is also the foot of the area that is stacked on it.
        corners = max(fills, key=lambda corners: float(corners.imag.mean()), default=None)
        if corners is None or not self.upright:
            yield from self.old.points
            return
        for k, x in enumerate(np.unique(corners.real.round(2)).tolist()):
            column = corners[np.abs(corners.real - x) < 0.02]
            ends = sorted((float(column.imag.min()), float(column.imag.max())), key=self._from_zero)
            point = Datum(id=f"{self.old.id}.{k + 1}", x=0, y=0, at=as_point(complex(x, ends[1])))
            value = self._value(point, ends[1], ends[0] if self.old.stacked else None)
            yield point.model_copy(update=self._position(float(column[0].real)) | value)

    def _from_zero(self, at: float) -> float:
        return abs(self.y.gauge.axis.value_at(at))

    def _whiskered(self, point: Datum) -> Datum:
        fields: dict[str, Any] = {}
        in_x = self.x if self.old.mark != "bar" else None
        for name, scale in (("low", self.y), ("high", self.y), ("x_low", in_x), ("x_high", in_x)):
            if scale and (value := getattr(point, name)) is not None:
                axis = scale.gauge.axis
                end = self._end(point.at[axis.horizontal], axis.pixel_of(value), axis.horizontal, crossing=False)
                if end is not None:
                    fields[name] = scale.measure(end)[0]
                elif self.old.mark == "line" and not self._may_have_range(point.at, axis.horizontal):
                    fields[name] = None  # It was a steep stretch of the line itself.
        return point.model_copy(update=fields)

    def _may_have_range(self, at: Point, horizontal: bool) -> bool:
        """Whether the file has a whisker through this place, or a band round it."""
        rules, (across, along_) = self.drawn.rules(not horizontal), at[:: -1 if horizontal else 1]
        near = (np.abs(rules.at - across) < REACH_PX) & (rules.low < along_ + self.old.style.marker_size + REACH_PX)
        near &= rules.high > along_ - self.old.style.marker_size - REACH_PX
        bands = (o for o in self.drawn.outlines if o.paint.fill and breadth(o) > LARGEST_MARKER_PX)
        return bool(near.any()) or any(not gap_to(o.box, complex(*at)) and not is_rectangle(o) for o in bands)

    def _end(self, across: float, at: float, horizontal: bool, crossing: bool) -> float | None:
        """Along an axis, near `at`: where a line that runs along it ends, or where one crosses it."""
        rules = self.drawn.rules(horizontal == crossing)
        if crossing:
            ends = rules.at[rules.stroked & (rules.low < across) & (rules.high > across)]
        else:
            own = rules.stroked & (np.abs(rules.at - across) < REACH_PX)
            ends = np.r_[rules.low[own], rules.high[own]]
        found = float(ends[np.abs(ends - at).argmin()]) if len(ends) else math.inf
        return found if abs(found - at) < 2 * REACH_PX else None
