"""Which of a chart's elements a problem touches, and so which points the outputs mark."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from derender.kinds.base import Figure
from derender.kinds.chart.structure import Chart, Datum, Element, Series
from derender.scene.base import Box, Problem
from derender.scene.boxes import area, common, gap_to


def parts_of(chart: Chart) -> Iterator[Element]:
    for axis in chart.axes:
        yield from (axis, *axis.ticks)
    for series in chart.series:
        yield from (series, *series.points)
    yield from (*chart.at_risk, *chart.annotations, *chart.size_keys)


def touched(figure: Figure[Chart], box: Box) -> tuple[str, ...]:
    """The ids of the elements that are written in a box, or else of the marks that are drawn in it."""
    chart = figure.structure
    texts = {text.id for text in figure.scene.texts if area(common(text.box, box)) > 0.5 * area(text.box)}
    if area(common(box, chart.frame)) > 0.9 * area(chart.frame):
        return ()
    written = [part.id for part in parts_of(chart) if texts.intersection(part.ink)]
    drawn = (point.id for series in chart.series for point in series.points if gap_to(box, complex(*point.at)) < 1)
    return tuple(filter(None, written or drawn))


class Doubts:
    """A point is in doubt if it is touched, or its series, its label or one of its axes is."""

    def __init__(self, chart: Chart, problems: Sequence[Problem]) -> None:
        self._chart, self._by_id = chart, defaultdict[str | None, list[Problem]](list)
        scales = {tick.id: axis.id for axis in chart.axes if axis.scale != "category" for tick in axis.ticks}
        for problem in (one for one in problems if one.affects != "coverage"):
            for id in problem.elements or [None]:  # with none, it is about the whole chart
                self._by_id[scales.get(id or "", id)].append(problem)

    def of(self, series: Series, point: Datum) -> str:
        """`values`, `names`, both with a space between, or nothing."""
        return " ".join(sorted({problem.affects for problem in self.problems(series, point)}, reverse=True))

    def problems(self, series: Series, point: Datum) -> list[Problem]:
        if not self._by_id:
            return []
        ids = [None, series.id, series.x_axis, series.y_axis, *point.id.split()]  # one that is resampled has two
        if (axis := self._chart.axis(series.x_axis)) and axis.scale == "category" and axis.ticks:
            ids.append(min(axis.ticks, key=lambda tick: abs(tick.at - point.at[not axis.horizontal])).id)
        return [problem for id in ids for problem in self._by_id.get(id, ())]


def doubts_of(figure: Figure[Chart]) -> Doubts:
    return Doubts(figure.structure, figure.export.problems)
