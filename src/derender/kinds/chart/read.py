"""Reading a chart: find its axes and legend, let the proposers explain its ink, measure the winner, and check it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from derender.kinds.base import CERTAIN, Figure, Finding
from derender.kinds.chart.assemble import Draft, assemble
from derender.kinds.chart.axes.given import given_rulers
from derender.kinds.chart.axes.implied import implied_layout
from derender.kinds.chart.axes.layout import Layout, find_layouts
from derender.kinds.chart.axes.rulers import Ruler
from derender.kinds.chart.check import check_plot
from derender.kinds.chart.gantt.check import check_gantt
from derender.kinds.chart.gantt.read import date_rulers, read_gantt, spans_along
from derender.kinds.chart.hints import ChartHints
from derender.kinds.chart.keys import find_keys, is_regular
from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.legend import Entry, deepened, find_legend
from derender.kinds.chart.marks.critic import Setting, choose_marks, prefer_drawn
from derender.kinds.chart.marks.edits import edited
from derender.kinds.chart.marks.model import Proposal
from derender.kinds.chart.page import Page, corrected, could_be_marks
from derender.kinds.chart.pie.check import check_pie
from derender.kinds.chart.pie.read import read_pie
from derender.kinds.chart.pie.slices import find_pies
from derender.kinds.chart.placing import baseline_of
from derender.kinds.chart.plot import Plot, make_plot
from derender.kinds.chart.positions import lattices_of
from derender.kinds.chart.scene import with_scene
from derender.kinds.chart.structure import Chart
from derender.kinds.chart.tidy import tidied
from derender.kinds.chart.worth import PLAINLY, UNREADABLE, could_be_chart, worth_of
from derender.scene.base import Problem
from derender.scene.boxes import gap_between, span
from derender.scene.colours import as_colour
from derender.scene.model import Text
from derender.vision.check import Verdict

GOOD_ENOUGH = 0.85  # the likelihood of a reading after which no other layout is tried
IMPLIED_IN_DOUBT = 0.835  # a scale from printed values that disagree loses to a drawn axis with one doubt
MOST_LAYOUTS = 2
NAMING = {"unnamed_series", "unused_legend", "wrong_name", "doubtful_text"}


@dataclass(frozen=True)
class Outcome:
    likelihood: float  # that the picture is a chart, whether or not it could be read
    result: Finding[Chart] | Problem


def read_chart(page: Page, hints: ChartHints) -> Outcome:
    message = "No axis, printed values or pie was found. A hint with two ticks would give an axis."
    best = Outcome(0.0, Problem(code="no_axes", message=message))
    for axis in hints.axes:
        length = page.window.shape[axis.side in ("top", "bottom")]
        if axis.ticks and not any(-length <= tick.at <= 2 * length for tick in axis.ticks):
            message = f"The ticks given for the {axis.side} axis lie far outside the picture. Give them in its pixels."
            return Outcome(0.0, Problem(code="unread_axis", message=message))
    if not (hints.axes or hints.texts or could_be_chart(page)):
        return best
    page = replace(page, texts=corrected(tidied(page).texts, hints.texts))
    for outcome in _attempts(page, hints) if page.texts or hints.axes else ():
        best = max(best, outcome, key=lambda one: one.likelihood)
        if best.likelihood >= GOOD_ENOUGH:
            break
    return best


def _attempts(page: Page, hints: ChartHints) -> Iterator[Outcome]:
    legend, lone = find_legend(page)
    texts = [text for text in page.texts if not any(text in entry.texts for entry in legend)]
    rulers = given_rulers(page, texts, hints) if hints.mark != "pie" else []
    level = (
        [ruler for ruler in rulers if ruler.horizontal and not ruler.line.log] if hints.mark in (None, "bar") else []
    )
    # With an upright axis of numbers, dates are the x of some other chart.
    if hints.mark in (None, "bar") and not any(not ruler.horizontal and ruler.ticked for ruler in rulers):
        yield from _read_gantts(page, [ruler for ruler in level if ruler.dated] or date_rulers(page, texts), legend)
    for layout in find_layouts(page, texts, rulers)[:MOST_LAYOUTS]:
        yield _with_keys(page, legend, partial(_read_plot, layout=layout, lone=lone, hints=hints))
    yield from _read_gantts(page, [ruler for ruler in level[:1] if ruler.ticked and not ruler.dated], legend)
    if hints.mark in (None, "pie"):
        yield _with_keys(page, legend, _read_pie)
    if hints.mark in (None, "bar") and (implied := implied_layout(page, texts)):
        yield _read_plot(page, legend, implied, lone, hints)


def _with_keys(page: Page, legend: Sequence[Entry], read: Callable[[Page, Sequence[Entry]], Outcome]) -> Outcome:
    """Where the names are in doubt, the marks' colours may lead to a better legend."""
    first = read(page, legend)
    if not isinstance(first.result, Finding):
        return first
    chart, problems = first.result.figure.structure, first.result.problems
    wanted = NAMING | ({"missing_labels"} if chart.disc else set())
    if is_regular(legend) and wanted.isdisjoint(problem.code for problem in problems):
        return first
    colours = [point.color for point in chart.series[0].points] if chart.disc else [s.style.color for s in chart.series]
    found = find_keys(
        page, [np.array(colour, np.float32) for colour in colours if colour], chart.frame, chart.type == "line"
    )
    second = read(*found) if found and (len(found[1]) >= len(legend) or not is_regular(legend)) else first
    return second if isinstance(second.result, Finding) and len(second.result.problems) <= len(problems) else first


def _read_plot(
    page: Page, legend: Sequence[Entry], layout: Layout, lone: Sequence[Entry], hints: ChartHints
) -> Outcome:
    lone = [entry for entry in lone if not legend and all(entry.texts[0] not in guide.texts for guide in layout.guides)]
    keys = [entry for entry in lone if _is_key(entry, page)]
    plot = make_plot(page, layout, [*legend, *keys])
    legend = deepened(legend, plot.pixels[plot.inked], plot.ground)
    plot = replace(plot, known=tuple(entry.colour for entry in (*legend, *keys)))
    setting = _setting(page, plot, layout, legend, hints)
    proposal = choose_marks(setting)
    if page.vector and not setting.only:
        from derender.kinds.chart.exact.proposer import propose_drawn

        proposal = prefer_drawn(plot, proposal, propose_drawn(page.vector, page, plot, legend, setting.baselines))
    ledger = Ledger(page)
    marks, unused = edited((proposal or Proposal(())).moved(plot.window.origin), hints.points)
    draft = assemble(ledger, layout, marks, legend, lone, hints) if marks.traces else None
    if draft is None:
        return Outcome(worth_of(layout, None, plot, Verdict(0.0, ())), _unreadable(layout))
    draft = replace(draft, problems=(*draft.problems, *unused))
    strays = [text for text in ledger.free if could_be_marks(text) and gap_between(text.box, layout.frame) == 0]
    texts = ledger.numbered(strays)
    swatches = [series.swatch for series in draft.chart.series]
    verdict = check_plot(draft.chart, page, plot, [*legend, *(one for one in lone if one.box in swatches)], texts)
    likelihood = worth_of(layout, draft.chart, plot, verdict)
    if likelihood <= UNREADABLE and not (hints.mark or hints.axes or hints.points):
        return Outcome(likelihood, _unreadable(layout))
    if draft.problems and not all(axis.drawn for axis in draft.chart.axes):
        likelihood = min(likelihood, IMPLIED_IN_DOUBT)
    if layout.others:
        message = "The picture has the axes of more than one plot, and only one was read. Crop it to read another."
        draft = replace(
            draft,
            problems=(*draft.problems, Problem(code="several_plots", message=message, box=layout.others[0].gutter)),
        )
    return Outcome(likelihood, _finding(page, draft, verdict, ledger, strays))


def _is_key(entry: Entry, page: Page) -> bool:
    """Whether a sample with no others is plainly a legend's, and no labelled point."""
    return entry.cover.shape[1] > 1.8 * page.type_size and len(entry.name) > 1 and not entry.name[0].isdigit()


def _setting(page: Page, plot: Plot, layout: Layout, legend: Sequence[Entry], hints: ChartHints) -> Setting:
    baselines = {}
    for upright in (True, False):
        if isinstance(ruler := layout.guide(not upright), Ruler) and not ruler.dated:
            zero = ruler.line.pixel(0)
            low, high = span(layout.frame, not upright)
            if not low <= zero <= high:
                low, high = (
                    _foot(plot, edge, upright, way)
                    for edge, way in zip(span(layout.sure, not upright), (1, -1), strict=True)
                )
            baselines[upright] = baseline_of(zero, low, high, ruler.line.slope > 0) - plot.window[upright]
    lattices = [lattice - plot.window.x0 for lattice in lattices_of(page, layout.across, layout.frame)]
    drawn = all(guide.drawn for guide in layout.guides if isinstance(guide, Ruler))
    return Setting(plot, legend, baselines, lattices, hints.mark if drawn else "bar")


def _unreadable(layout: Layout) -> Problem:
    if not all(isinstance(guide, Ruler) for guide in (layout.across, layout.up)):
        message = "Its marks or their labels were not understood. If both axes are scales, give two ticks of each."
        return Problem(code="unread_axis", message=message, box=layout.frame)
    message = (
        "It has axes, but its marks are not bars, lines, areas, points or boxes. "
        "Plots such as contours, fields and heat maps are not read."
    )
    return Problem(code="unknown_chart", message=message, box=layout.frame)


def _read_gantts(page: Page, rulers: Iterable[Ruler], legend: Sequence[Entry]) -> Iterator[Outcome]:
    for ruler in rulers:
        spans = spans_along(page, ruler, legend)
        if spans and ruler.dated and ruler.strained:
            message = "The dates of this Gantt chart have no year. A text hint that adds it to one of them would do."
            yield Outcome(UNREADABLE + 0.1, Problem(code="unread_axis", message=message, box=ruler.gutter))
        elif spans:
            ledger = Ledger(page)
            draft = read_gantt(ledger, ruler, spans, legend)
            verdict = check_gantt(draft.chart, page, ledger.numbered())
            named = sum(bool(point.x) for series in draft.chart.series for point in series.points) > len(spans) / 2
            likelihood = (CERTAIN if ruler.dated else 0.88) if named and verdict.explained > PLAINLY else 0.3
            yield Outcome(likelihood, _finding(page, draft, verdict, ledger, []))


def _read_pie(page: Page, legend: Sequence[Entry]) -> Outcome:
    pies = find_pies(page)
    if not pies:
        return Outcome(0.0, Problem(code="no_axes", message="No pie was found."))
    ledger = Ledger(page)
    draft = read_pie(ledger, pies[0], legend)
    verdict = check_pie(draft.chart, page, ledger.numbered(), legend)
    if len(pies) > 1:
        message = "The picture has more than one pie, and only the largest was read. Crop it to read another."
        draft = replace(draft, problems=(*draft.problems, Problem(code="several_plots", message=message)))
    points = draft.chart.series[0].points
    told = sum(
        len(str(point.x)) > 1 or point.basis == "both" or (bool(point.x) and len(points) > 2) for point in points
    )
    likelihood = 0.9 if told >= max(2, 0.5 * len(points)) and verdict.explained > 0.7 else 0.3
    if likelihood > UNREADABLE and len(points) > 2 and not verdict.problems:
        likelihood = CERTAIN
    return Outcome(likelihood, _finding(page, draft, verdict, ledger, []))


def _finding(page: Page, draft: Draft, verdict: Verdict, ledger: Ledger, strays: Sequence[Text]) -> Finding[Chart]:
    chart, scene = with_scene(draft.chart, ledger.numbered(strays), as_colour(page.ground))
    size = page.window.x1, page.window.y1
    return Finding(Figure(chart, scene, size), verdict.explained, (*draft.problems, *verdict.problems))


def _foot(plot: Plot, edge: float, upright: bool, inward: int) -> float:
    """Where solid ink starts, if that is near an edge which only labels vouch for."""
    shares = plot.inked.mean(axis=int(upright))
    rows = np.clip(
        round(edge) - plot.window[upright] + inward * np.arange(-round(plot.size), round(plot.size)), 0, len(shares) - 1
    )
    step = int(np.diff(shares[rows]).argmax())
    start = rows[step + 1] + (inward < 0) + plot.window[upright]
    return float(start) if shares[rows[step + 1]] - shares[rows[step]] > 0.1 and abs(start - edge) > 2 else edge
