"""Reading a chart: detect its layout, calibrate its axes, fit its marks, measure them and check the result."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from derender.kinds.base import CERTAIN, UNKNOWN_CHART, Figure, Finding, judged
from derender.kinds.chart.assemble import Draft, assemble, with_sizes
from derender.kinds.chart.axes.axis_fits import AxisFit
from derender.kinds.chart.axes.calibrate import Axes, calibrate_axes
from derender.kinds.chart.axes.implied import implied_axis_fit, relative_axis_fit
from derender.kinds.chart.axes.scale_bars import from_first_point, scale_bar_axes
from derender.kinds.chart.detect.layout import Layout, detect_layout, with_labels_parted
from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.detect.maps import Maps
from derender.kinds.chart.drafts.proposals import drafted_marks
from derender.kinds.chart.forest import find_studies, fit_forest, with_columns
from derender.kinds.chart.gantt.read import date_axis_fits, read_gantt, spans_along
from derender.kinds.chart.gantt.words import with_words_on
from derender.kinds.chart.heat.bar import find_colour_bar
from derender.kinds.chart.heat.cells import find_cells
from derender.kinds.chart.heat.read import read_heat_map
from derender.kinds.chart.hints import ChartHints
from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.marks.bubbles import Key, bubble_traces, find_bubbles, without_size_keys
from derender.kinds.chart.marks.edits import edited
from derender.kinds.chart.marks.fit import fit_marks
from derender.kinds.chart.marks.model import Marks
from derender.kinds.chart.marks.paint import Redraw
from derender.kinds.chart.naming import word_doubts
from derender.kinds.chart.numbers import parse, parse_interval
from derender.kinds.chart.page import Page, corrected
from derender.kinds.chart.pie.exploded import find_exploded_pie
from derender.kinds.chart.pie.read import read_pie
from derender.kinds.chart.pie.slices import Pie, find_pies
from derender.kinds.chart.plot import Plot, make_plot
from derender.kinds.chart.scene import with_scene
from derender.kinds.chart.structure import Chart
from derender.kinds.chart.verify.chart import verify_chart
from derender.scene.base import Problem
from derender.scene.boxes import area, centre, gap_to, grown
from derender.scene.colours import as_colour

# How likely a picture is to be a chart. From UNREADABLE up it beats plain shapes, so that the reading says what it is.
NO_CHART, UNREADABLE, LIKELY = 0.2, 0.55, 0.88
PLAINLY = 0.85  # the share of the ink explained, from which no other kind need be asked
NEARLY_ALL = 0.97  # likewise, from which no other way of reading it is tried
MOST_CURVES = 5  # with no names; contours and streamlines can be cut into curves, but into more than this
LEAST_CELLS = 0.03  # of a picture, for a colour bar to be looked for
CELLS_SHARE = 0.5  # of a plot that is a map of colours


@dataclass(frozen=True, eq=False)
class Outcome:
    likelihood: float
    result: Finding[Chart] | Problem


_NO_AXES = Outcome(0.0, Problem(code="no_axes", message="No axes and no pie were found."))


def read_chart(page: Page, hints: ChartHints) -> Outcome:
    if problem := _ticks_astray(page, hints):
        return Outcome(0.0, problem)
    page = hinted_page(page, hints)
    layout = detect_layout(page)
    if hints.mark == "pie" or (not hints.mark and not hints.axes and page.maps.share("pie") > page.maps.share("plot")):
        return _read_pie(page, layout.legend)
    celled = hints.mark == "cell" or (not hints.mark and page.overview.share("cells") > LEAST_CELLS)
    if celled and (heat_map := _read_heat_map(page)):
        return heat_map
    found = _read_axes(page, layout, hints)
    heat_map = None if celled or hints.mark or not _may_be_cells(found.result) else _read_heat_map(page)
    if heat_map is None or not isinstance(found.result, Finding):
        return heat_map or found
    # Marks give way only to cells whose colours and scale hold, or if they explain the picture, that leave no doubt.
    codes = () if found.result.explained >= PLAINLY else ("wrong_colour", "doubtful_axis")
    return found if _has_doubts(heat_map.result, *codes) else heat_map


def _has_doubts(result: Finding[Chart] | Problem, *codes: str) -> bool:
    """Of one of these codes, if any are given."""
    return isinstance(result, Problem) or any(one.code in codes or not codes for one in result.problems)


def _may_be_cells(result: Finding[Chart] | Problem) -> bool:
    """The network takes some heat maps for stacks of bars, or for nothing."""
    if isinstance(result, Problem) or result.explained < PLAINLY:
        return True
    return bool(result.problems) and any(one.stacked for one in result.figure.structure.series)


def _read_axes(page: Page, layout: Layout, hints: ChartHints) -> Outcome:
    if layout.frame is None and not hints.axes:
        return _NO_AXES
    layout = replace(layout, frame=layout.frame or page.window)
    axes = calibrate_axes(page, layout, hints)
    if not any(axes.axis_fits.values()) and (traces := read_traces(page, hints)):
        return traces
    blanks = [axes.inset] if axes.inset else []
    if hints.mark in (None, "scatter") and (bubbles := find_bubbles(page, axes.frame)):
        plot = make_plot(page, axes.frame, without_size_keys(layout.legend, bubbles), blanks)
        marks = Marks(tuple(bubble_traces(plot, bubbles)), bool(axes.axis_fit(False)))
        found = _read_plot(plot, replace(layout, legend=tuple(plot.legend)), axes, marks, hints, bubbles.keys)
        if isinstance(found.result, Finding) and found.result.explained > NEARLY_ALL:  # else they are large markers
            return found
    plot = make_plot(page, axes.frame, layout.legend, blanks)
    if (
        hints.mark in (None, "scatter")
        and (studies := find_studies(page))
        and (forest := fit_forest(plot, axes, studies))
    ):
        return _read_plot(plot, replace(layout, other_frames=()), *forest, hints)
    marks = fit_marks(plot, axes, hints.mark)
    if hints.mark in (None, "bar") and (gantt := _read_gantt(page, axes, marks, layout.legend)):
        return gantt
    if hints.draft:
        marks = drafted_marks(lambda one: _read_plot(plot, layout, axes, one, hints).result, plot, axes, marks, hints)
    return _read_plot(plot, layout, axes, marks, hints)


def read_traces(page: Page, hints: ChartHints) -> Outcome | None:
    """Lines with scale bars in the place of axes."""
    if (axes := scale_bar_axes(page)) is None:
        return None
    layout = replace(detect_layout(page), other_frames=())
    bars = [grown(axis_fit.bar, 2) for axis_fit in _axis_fits(axes) if axis_fit.bar]
    plot = make_plot(page, axes.frame, layout.legend, bars)
    marks = fit_marks(plot, axes, "line")
    found = _read_plot(plot, layout, from_first_point(axes, marks), marks, hints)
    return replace(found, likelihood=CERTAIN) if isinstance(found.result, Finding) else None


def _read_heat_map(page: Page) -> Outcome | None:
    if not (ramp := find_colour_bar(page)) or not (cells := find_cells(page, ramp)):
        return None
    ledger = Ledger(page)
    found = _finding(page, read_heat_map(ledger, ramp, cells), ledger, (), page.maps)
    if found.explained <= 0.5:
        return None
    return Outcome(LIKELY if _has_doubts(found, "doubtful_axis") or found.explained < PLAINLY else CERTAIN, found)


def hinted_page(page: Page, hints: ChartHints) -> Page:
    page = with_labels_parted(page)
    return replace(page, texts=corrected(page.texts, hints.texts))


def _ticks_astray(page: Page, hints: ChartHints) -> Problem | None:
    for axis in hints.axes:
        length = page.window.shape[axis.side in ("top", "bottom")]
        if not all(-length <= tick.at <= 2 * length for tick in axis.ticks):
            message = f"The ticks given for the {axis.side} axis lie far outside the picture. Give them in its pixels."
            return Problem(code="unread_axis", message=message)
    return None


def _read_plot(
    plot: Plot, layout: Layout, axes: Axes, marks: Marks, hints: ChartHints, keys: Sequence[Key] = ()
) -> Outcome:
    page = plot.page
    marks, problems = edited(marks, hints.points)
    if not axes.axis_fit(not marks.upright):
        axis_fit = implied_axis_fit(page, marks, axes.frame)
        if axis_fit is None:
            if unscaled := _read_unscaled(plot, layout, axes, marks, hints.model_copy(update={"points": ()})):
                return unscaled
            message = "The axis of its values was not understood. Give two of its ticks."
            seen = bool(marks.data) and len(axes.rows) == 2 and all(len(row.texts) > 1 for row in axes.rows.values())
            return Outcome(
                UNREADABLE if seen else NO_CHART, Problem(code="unread_axis", message=message, box=axes.frame)
            )
        axes = replace(axes, axis_fits=axes.axis_fits | {not marks.upright: [axis_fit]})
    if not marks.data or (not hints.mark and _is_field(plot, marks)):
        message = (
            "It has axes, but no bars, lines, areas, points, boxes, or cells with a colour bar. Contours are not read."
        )
        unknown = Problem(code=UNKNOWN_CHART, message=message, box=axes.frame)
        return Outcome(
            UNREADABLE if len(axes.rows) == 2 and any(map(_is_sound, _axis_fits(axes))) else NO_CHART, unknown
        )
    if others := [frame for frame in layout.other_frames if gap_to(axes.frame, centre(frame))]:
        message = "The picture has the axes of more than one plot, and only one was read. Crop it to read another."
        problems.append(Problem(code="several_plots", message=message, box=others[0]))
    if axes.inset:
        message = "The plot has an inset, which was not read. Crop the picture to it to read it."
        problems.append(Problem(code="inset", message=message, box=axes.inset))
    ledger = Ledger(page)
    ledger.take(key.text for key in keys)
    draft = assemble(ledger, axes, marks, layout.legend, hints)
    chart = with_sizes(ledger, draft.chart, keys) if keys else draft.chart
    if not marks.upright and sum(bool(parse_interval(point.printed)) for point in chart.series[0].points) > 2:
        chart = with_columns(ledger, chart)
    draft = Draft(chart, (*problems, *draft.problems))
    found = _finding(page, draft, ledger, layout.legend, plot.maps)
    return Outcome(_likelihood(axes, draft, found), found)


def _read_unscaled(plot: Plot, layout: Layout, axes: Axes, marks: Marks, hints: ChartHints) -> Outcome | None:
    """Curves beside an axis that has a title and no numbers, as spectra and chromatograms are drawn."""
    page, size = plot.page, plot.size
    left = [
        text for text in page.texts if text.center[0] < axes.frame[0] + size and text.center[1] < axes.frame[3] + size
    ]
    titled = any(abs(text.angle) > 80 for text in page.having("axis_title", among=left))
    if (
        not titled
        or any(parse(text.text) for text in left)
        or not marks.data
        or any(one.sort != "line" for one in marks.data)
    ):
        return None
    axis_fits = {way: axes.axis_fits[way] or [relative_axis_fit(axes.frame, way, size)] for way in (True, False)}
    found = _read_plot(
        plot, layout, replace(axes, axis_fits=axis_fits, rows={}), replace(marks, upright=True), hints
    ).result
    return Outcome(UNREADABLE, found) if isinstance(found, Finding) and found.explained > 0.5 else None


def _is_field(plot: Plot, marks: Marks) -> bool:
    cells = plot.maps.share("cells") * plot.pixels[..., 0].size / area(plot.frame)
    curves = [
        trace for trace in marks.data if trace.sort in ("line", "area") and not trace.entry and not trace.style.marker
    ]
    stubs = [
        one
        for one in curves
        if abs(one.marks[-1].at.real - one.marks[0].at.real) < 0.6 * (plot.frame[2] - plot.frame[0])
    ]
    lines = [trace for trace in marks.traces if trace.sort == "line" and trace.role != "reference"]
    if len(lines) > 2 and not plot.legend and (lined := plot.maps.mask("line", 0.6) & plot.inked).any():
        # Contours and streamlines turn back, so that curves from left to right leave much of them out.
        followed = Redraw(plot, marks.traces, True).covered[lined].mean()
        if followed < (0.85 if len(lines) > 2 * MOST_CURVES else 0.6):
            return True
    if areas := [one for one in curves if one.sort == "area"]:
        filled = plot.maps.mask("area") & plot.inside
        if len(areas) > MOST_CURVES and Redraw(plot, areas, True).covered[filled].mean() < 0.7:
            return True
    return cells > CELLS_SHARE or (len(curves) > MOST_CURVES and len(stubs) > 0.3 * len(curves))


def _axis_fits(axes: Axes) -> list[AxisFit]:
    return [axis_fit for some in axes.axis_fits.values() for axis_fit in some[:1]]


def _is_sound(axis_fit: AxisFit) -> bool:
    return axis_fit.drawn and (axis_fit.ticked or len(axis_fit.ticks) > 3)


def _likelihood(axes: Axes, draft: Draft, verdict: Finding[Chart]) -> float:
    """A calibrated axis makes it a chart. Numbers in step by chance, as on a board, have no marks beside them."""
    axis_fits = _axis_fits(axes)
    sound = any(map(_is_sound, axis_fits))
    x = draft.chart.axes[0]
    labelled = x.scale != "category" or sum(bool(tick.label) for tick in x.ticks) > 1
    if not labelled and len(x.ticks) < 2 and draft.chart.type == "scatter":  # a number line
        return NO_CHART
    ranks = any(
        {tick.value for tick in axis_fit.ticks} - {None} <= set(range(1, 9)) and len(axis_fit.ticks) > 4
        for axis_fit in axis_fits
    )
    if ranks and x.scale == "category" and np.mean([len(tick.label) < 2 for tick in x.ticks]) > 0.7:  # a chess board's
        return 0.6
    if not labelled and _has_doubts(verdict, "doubtful_axis"):
        return 0.6
    if not sound:
        implied = not all(axis_fit.drawn for axis_fit in axis_fits)
        return CERTAIN if labelled and verdict.explained > PLAINLY else LIKELY if labelled and not implied else 0.6
    return CERTAIN if verdict.explained > (0.5 if labelled else PLAINLY) else LIKELY if labelled else 0.6


def _read_gantt(page: Page, axes: Axes, marks: Marks, legend: Sequence[Entry]) -> Outcome | None:
    """Level bars that stand on no baseline, along dates or numbers."""
    axis_fit, rooted = axes.axis_fit(True), sum(len(trace.marks) for trace in marks.data if trace.sort == "bar")
    if axes.axis_fit(False) or max(page.maps.share("bar"), page.maps.share("edge")) < 0.002:
        return None
    # Bars and milestones before their names look like keys, but do not stand in a row or a column.
    legend = legend if min(np.ptp([one.box[edge] for one in legend] or [0]) for edge in (0, 1)) < page.type_size else []
    dates = [axis_fit] if axis_fit and axis_fit.dated else list(date_axis_fits(page, page.texts))
    numbers = [axis_fit] if axis_fit and not axis_fit.dated and not axis_fit.line.log and rooted < 3 else []
    return next(_gantts(page, [*dates, *numbers], legend), None)


def _gantts(page: Page, axis_fits: Iterable[AxisFit], legend: Sequence[Entry]) -> Iterator[Outcome]:
    for axis_fit in axis_fits:
        spans = spans_along(page, axis_fit, legend)
        if spans and axis_fit.dated and axis_fit.strained:
            message = "The dates of this Gantt chart have no year. A text hint that adds it to one of them would do."
            yield Outcome(UNREADABLE + 0.1, Problem(code="unread_axis", message=message, box=axis_fit.gutter))
        elif spans:
            ledger = Ledger(with_words_on(page, spans))
            draft = read_gantt(ledger, axis_fit, spans, legend)
            found = _finding(page, draft, ledger, (), page.maps)
            named = sum(bool(point.x) for series in draft.chart.series for point in series.points) > len(spans) / 2
            if named and (found.explained > PLAINLY or (axis_fit.dated and not found.problems)):  # dark grid lines
                yield Outcome(CERTAIN if axis_fit.dated else LIKELY, found)


def _read_pie(page: Page, legend: Sequence[Entry]) -> Outcome:
    """As a whole disc, or if that leaves faults with slices that are drawn out."""
    whole = _read_slices(page, pies, legend) if (pies := find_pies(page)) else _NO_AXES
    explained = whole.result.explained if isinstance(whole.result, Finding) else 0
    if explained < NEARLY_ALL and (exploded := find_exploded_pie(page)):
        parted = _read_slices(page, [exploded], legend)
        if isinstance(parted.result, Finding) and parted.result.explained > max(PLAINLY, explained):
            return parted
    return whole


def _read_slices(page: Page, pies: list[Pie], legend: Sequence[Entry]) -> Outcome:
    if page.drawn and not any(one.offset for one in pies[0].slices):
        from derender.kinds.chart.paths.pies import pie_on_paths

        pies[0] = pie_on_paths(pies[0], page.drawn)
    ledger = Ledger(page)
    draft = read_pie(ledger, pies[0], legend)
    if len(pies) > 1:
        message = "The picture has more than one pie, and only the largest was read. Crop it to read another."
        draft = replace(draft, problems=(*draft.problems, Problem(code="several_plots", message=message)))
    found, points = _finding(page, draft, ledger, legend, page.maps), draft.chart.series[0].points
    told = sum(
        len(str(point.x)) > 1 or point.basis == "both" or (bool(point.x) and len(points) > 2) for point in points
    )
    likelihood = 0.9 if told >= max(2, 0.5 * len(points)) and found.explained > 0.7 else 0.3
    if likelihood > UNREADABLE and len(points) > 2 and not found.problems:
        likelihood = CERTAIN
    return Outcome(likelihood, found)


def _finding(page: Page, draft: Draft, ledger: Ledger, legend: Sequence[Entry], maps: Maps) -> Finding[Chart]:
    chart, scene = with_scene(draft.chart, ledger.numbered(), as_colour(page.background))
    figure = Figure(chart, scene, (page.window.x1, page.window.y1))
    doubts = (*draft.problems, *word_doubts(chart, page, legend, scene.texts))
    return judged(figure, verify_chart(figure, page, maps), doubts)
