"""How likely it is that a picture with a row of numbers in it is a chart."""

from __future__ import annotations

import re

from derender.kinds.base import CERTAIN
from derender.kinds.chart.axes.layout import Layout
from derender.kinds.chart.axes.rulers import Ruler
from derender.kinds.chart.page import Page
from derender.kinds.chart.pie.slices import find_pies
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Chart
from derender.scene.boxes import overlap, span
from derender.vision.check import Verdict

NO_CHART = 0.2
UNREADABLE = 0.55  # it beats plain shapes, so that the reading says that this is a chart of a type that is not read
LEAST_EXPLAINED = 0.6
PLAINLY = 0.85  # the share of the ink explained, from which no other kind need be asked
FULL = 0.93  # the share of a plot that is ink, from which it is a map of colours
MOST_SHARES = 15
MOST_CURVES = 4  # with no names


def could_be_chart(page: Page) -> bool:
    """Within milliseconds: every chart but a pie prints numbers."""
    numbers = [text.text for text in page.texts if re.match(r"\W{0,3}(?:[A-Za-z]{1,3}\W?)?\d", text.text)]
    return len(numbers) > 1 or sum(map(len, numbers)) > 8 or bool(find_pies(page))


def worth_of(layout: Layout, chart: Chart | None, plot: Plot, verdict: Verdict) -> float:
    rulers = [guide for guide in (layout.across, layout.up) if isinstance(guide, Ruler)]
    ticked = any(ruler.ticked for ruler in rulers)
    if chart is None or verdict.explained < LEAST_EXPLAINED or _is_a_field(chart, plot, verdict.explained):
        # A line beside a long axis of values is a chart's, even if the labels under it cannot be read.
        line = chart is not None and chart.type == "line" and isinstance(layout.up, Ruler) and len(layout.up.stops) > 4
        beside = isinstance(layout.up, Ruler) and layout.across is not None and _is_framed(layout, verdict)
        return UNREADABLE if ticked and (len(rulers) == 2 or line or beside) else NO_CHART
    doubts = {problem.code for problem in verdict.problems} & {"outside_frame", "doubtful_axis", "missing_labels"}
    # Numbers that happen to be in step, as in a table or on a board, have no ticks and no labelled marks.
    labelled = chart.axes[0].scale != "category" or sum(bool(tick.label) for tick in chart.axes[0].ticks) > 1
    # A number line has ticks, but only a mark or two.
    marks = sum(len(series.points) * (3 if series.mark == "box" else 1) for series in chart.series)
    plain = verdict.explained > PLAINLY and marks > 2
    if not labelled and not (ticked and plain and chart.type in ("bar", "line", "area", "box")):
        return NO_CHART
    if labelled and not doubts and verdict.explained > PLAINLY and _is_framed(layout, verdict):
        return CERTAIN
    return 0.7 + 0.2 * verdict.explained - 0.06 * len(doubts)


def _is_framed(layout: Layout, verdict: Verdict) -> bool:
    """Whether a ticked axis stands beside the marks. One that runs through them may be a geometry problem's."""
    rulers = [guide for guide in layout.guides if isinstance(guide, Ruler)]
    if not all(ruler.drawn for ruler in rulers):
        return not verdict.problems
    beside = all(
        overlap(span(ruler.gutter, not ruler.horizontal), span(layout.sure, not ruler.horizontal)) < ruler.size
        for ruler in rulers
    )
    return beside and any(ruler.ticked and len(ruler.stops) > 2 for ruler in rulers)


def _is_a_field(chart: Chart, plot: Plot, explained: float) -> bool:
    """Contours, streamlines and heat maps can be cut into marks, but into too many, and with no names."""
    unnamed = [series for series in chart.series if not series.name]
    if len(unnamed) < len(chart.series) / 2:
        return False
    if plot.inked[~plot.blind].mean() > FULL:  # or shares of a whole, stacked at a few x
        return not (explained > 0.97 and all(one.stacked and len(one.points) <= MOST_SHARES for one in unnamed))
    curves = [series for series in unnamed if series.mark in ("line", "area")]
    tangled = len(curves) > MOST_CURVES and (explained < 0.97 or any(series.closed for series in curves))
    points = [point for series in unnamed if series.mark == "scatter" for point in series.points]
    return tangled or (
        len(points) > 100 and sum(point.hidden for point in points) > 0.5 * len(points) and explained < 0.9
    )
