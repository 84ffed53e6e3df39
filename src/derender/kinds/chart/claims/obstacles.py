"""Which of a partial reading's problems bear on a claim. The rest leave the ink free to settle it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derender.kinds.base import Figure
from derender.kinds.chart.doubts import Doubts
from derender.kinds.chart.elements import point_id
from derender.kinds.chart.structure import Chart
from derender.kinds.reasoning import Difference, Judgement
from derender.scene.boxes import extent, overlap, span
from derender.sources.sheets import Row

OF_ERROR_BARS = ("doubtful_error_bar", "unread_error_bar")
BESIDE_THE_DATA = ("unread_dots",)
DOT_SHARE = 0.025  # of an axis: how far dots and caps that lie on a mark may seem to move it
MOST_ASTRAY = 0.1  # of the values that agree
_ENDS = re.compile(r"(^| |_)(low|high)$")


def sifted(found: Judgement, figure: Figure[Chart], claim: Sequence[Row]) -> Judgement:
    """A difference is certain only where the verifier has borne out the mark, its axes and its names."""
    chart = figure.structure
    barred = any(_ENDS.search(cell) for cell in (*claim[0].cells, *(row.cells[0] for row in claim))) if claim else False
    others = {part.id for one in chart.series if one.role != "data" for part in (one, *one.points)}
    obstacles = [
        one
        for one in figure.export.problems
        if one.code not in BESIDE_THE_DATA + (() if barred else OF_ERROR_BARS)
        and not (one.elements and others.issuperset(one.elements))
        and not (one.code == "rough_values" and _is_near_enough(chart, one.elements))
    ]
    found = found._replace(differences=[_beyond_dots(one, figure) for one in found.differences])
    if not obstacles:
        return found._replace(obstacles=())
    doubts, sound = Doubts(chart, obstacles), set[str]()
    for k, series in enumerate(chart.data.series):
        sound.update(point_id(k, j) for j, point in enumerate(series.points) if not doubts.of(series, point))
    upright = not chart.axes or chart.axes[0].horizontal

    def is_settled(one: Difference) -> bool:
        """Ink that was not read may be the mark that the claim means. So may any, if several values are astray."""
        unread = any(
            problem.affects == "coverage"
            and not (problem.box and one.box and overlap(span(problem.box, upright), span(one.box, upright)) < 0)
            for problem in obstacles
        )
        few = len(found.differences) <= max(1, MOST_ASTRAY * found.matched) and found.matched > 1
        return one.type == "value" and one.element in sound and not unread and few

    differences = [one.model_copy(update={"certain": one.certain and is_settled(one)}) for one in found.differences]
    return found._replace(differences=differences, obstacles=obstacles)


def _is_near_enough(chart: Chart, ids: Sequence[str]) -> bool:
    """Whether the stated errors of some points, which a claim is allowed, are no more than dots would add."""
    points = ((chart.axis(one.y_axis), point) for one in chart.series for point in one.points if point.id in ids)
    return all(
        axis
        and axis.scale == "linear"
        and abs(axis.pixel_of(point.error) - axis.pixel_of(0))
        < DOT_SHARE * extent(chart.frame_of(axis), axis.horizontal)
        for axis, point in points
    )


def _beyond_dots(one: Difference, figure: Figure[Chart]) -> Difference:
    """Where dots or unread error bars lie about the marks, a claim that is drawn on that ink is not refuted."""
    chart, codes = figure.structure, {problem.code for problem in figure.export.problems}
    dotted = any(series.role == "individual" for series in chart.series) or codes & {*OF_ERROR_BARS, *BESIDE_THE_DATA}
    if not (dotted and chart.axes and isinstance(one.claimed, float) and isinstance(one.shown, float)):
        return one
    axis = chart.axes[1]
    if not (axis.holds(one.claimed) and axis.holds(one.shown)):
        return one
    dots = [0.7 * series.style.marker_size for series in chart.series if series.role == "individual"]
    reach = max([DOT_SHARE * extent(chart.frame, axis.horizontal), *dots])
    buried = {id for problem in figure.export.problems if problem.code in OF_ERROR_BARS for id in problem.elements}
    points = ((point_id(k, j), p) for k, series in enumerate(chart.data.series) for j, p in enumerate(series.points))
    reach *= 2 if any(id == one.element and point.id in buried for id, point in points) else 1
    near = abs(axis.pixel_of(one.claimed) - axis.pixel_of(one.shown)) < reach
    return one.model_copy(update={"certain": False}) if near else one
