"""Every proposer has its say, and the proposal that redraws the plot at the least cost wins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from derender.kinds.chart.legend import Entry
from derender.kinds.chart.looks import flat_look
from derender.kinds.chart.marks.areas import propose_areas
from derender.kinds.chart.marks.bars import propose_bars
from derender.kinds.chart.marks.boxes import propose_boxes
from derender.kinds.chart.marks.lines import propose_lines
from derender.kinds.chart.marks.loops import propose_loops
from derender.kinds.chart.marks.model import Proposal, Trace
from derender.kinds.chart.marks.paint import Redraw
from derender.kinds.chart.marks.points import (
    SAME_PLACE_PX,
    Piece,
    find_forms,
    find_pieces,
    propose_points,
    propose_whiskered,
)
from derender.kinds.chart.marks.samples import SAMPLE_LEVELS, colour_gap, entries_of
from derender.kinds.chart.marks.whiskers import with_whiskers
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Mark as Sort
from derender.scene.base import Array
from derender.vision.pixels import grow, shrink

SETTLED = 0.04  # the share of the ink that a proposal may cost, for no other to be worth trying
FAINT = 0.2  # of the main ink's strength; thin ink any fainter is what is left of a grid
SPECK_PX = 2.5  # JPEG leaves specks of this size along a grid
MOST_SERIES = 8  # of unnamed points; more colours than this are a colour scale


@dataclass(frozen=True, eq=False)
class Setting:
    """What the axes tell the proposers. Places are relative to the plot."""

    plot: Plot
    legend: Sequence[Entry]
    baselines: dict[bool, float]  # for each way that values may run, upright or not
    lattices: Sequence[Array]
    only: Sort | None = None

    def allows(self, sort: Sort) -> bool:
        return self.only in (None, sort)


def choose_marks(setting: Setting) -> Proposal | None:
    plot = setting.plot
    total = float(np.count_nonzero(plot.inked))

    def cost(proposal: Proposal) -> float:
        return Redraw(plot, proposal.traces, proposal.upright).cost(plot.inked)

    best, least = None, total
    for proposal in _proposals(setting):
        if proposal and proposal.traces and (price := cost(proposal)) < least:
            best, least = proposal, price
        if least < min(SETTLED * total, 5 * plot.size**2):
            break
    if best and best.traces[0].sort in ("bar", "area") and best.upright and not setting.only:
        best = _with_overlay(setting, best)
    return best


def prefer_drawn(plot: Plot, traced: Proposal | None, drawn: Proposal | None) -> Proposal | None:
    """A file's own marks, if they leave no more ink unexplained. They pay no price, since none of them is a guess."""

    def misfit(proposal: Proposal) -> int:
        redraw = Redraw(plot, proposal.traces, proposal.upright)
        return int(np.count_nonzero(redraw.missed & ~plot.blind) + 2 * np.count_nonzero(redraw.phantom))

    if not (traced and drawn):
        return traced or drawn
    # Error bars, hatching and boxes are thin ink that the file's proposer does not look for.
    fine = any(t.style.hatched or t.sort == "box" or all(mark.whiskers for mark in t.marks) for t in traced.traces)
    return drawn if not fine and misfit(drawn) <= misfit(traced) + plot.size**2 / 2 else traced


def _proposals(setting: Setting) -> Iterator[Proposal | None]:
    """The quick ones first."""
    plot, legend = setting.plot, setting.legend
    for upright, baseline in setting.baselines.items() if setting.allows("bar") else ():
        yield propose_bars(plot, legend, upright, baseline)
    if True in setting.baselines and setting.allows("area"):
        yield propose_areas(plot, legend, setting.baselines[True], setting.lattices)
    for upright in setting.baselines if setting.allows("box") else ():
        yield propose_boxes(plot, legend, upright)
    if setting.allows("line") or setting.allows("scatter"):
        broad = shrink(plot.inked, round(1.2 * plot.size)).sum() > 0.25 * plot.inked.sum()
        if not broad:
            traces = _strokes(setting, np.zeros_like(plot.inked), range(len(plot.tints.colours)))
            yield Proposal(_one_scale(plot, traces), True in setting.baselines)


def _strokes(setting: Setting, taken: Array, tints: Sequence[int]) -> list[Trace]:
    """Each ink as lines or as points, whichever costs less. Inks in the legend, and then broad ones, come first."""
    plot, legend = setting.plot, setting.legend
    pieces = {tint: find_pieces(plot, tint, taken) for tint in tints} if setting.allows("scatter") else {}
    shared = find_forms([piece for found in pieces.values() for piece in found], plot.size)
    flat = np.bincount(plot.tints.label[shrink(plot.inked)], minlength=len(plot.tints.colours))
    strengths = np.linalg.norm(plot.tints.colours - plot.ground, axis=1)
    traces: list[Trace] = []
    covered, lined = taken.copy(), taken.copy()
    for tint in sorted(tints, key=lambda tint: (not entries_of(plot, tint, legend), -flat[tint])):
        own = plot.tints.coverage(tint) * ~lined
        named = bool(entries_of(plot, tint, legend))
        faint = strengths[tint] < FAINT * strengths[0] and not flat[tint]
        if not named and faint:
            continue
        if (
            not named
            and own[~covered].sum()
            < (0.12 if tint in pieces and traces and traces[0].sort == "scatter" else 0.35) * own.sum() + 1
        ):
            continue
        own = plot.tints.coverage(tint) * ~taken if named else own * ~(covered & bool(legend))
        best, least = [], float(own.sum())
        for option in _options(setting, tint, taken if named else lined, pieces.get(tint), shared):
            if option and (cost := Redraw(plot, option, True).cost(own)) < least:
                best, least = option, cost
            if least < 2 * SETTLED * own.sum():
                break
        if len(best) == 1 and best[0].sort == "scatter" and not any(mark.whiskers for mark in best[0].marks[:50]):
            best = [_with_foreign_whiskers(plot, best[0])]
        if best and not named:
            best = [kept for trace in best if (kept := _without_furniture(plot, trace, traces))]
        if best:
            painted = Redraw(plot, best, True).covered
            covered, lined = covered | painted, lined | (painted & (best[0].sort == "line"))
            traces += best
    traces = _without_letters(plot, _adopted(plot, traces, legend))
    order = {id(entry): k for k, entry in enumerate(legend)}
    return sorted(traces, key=lambda trace: order.get(id(trace.entry), len(order)))


def _without_letters(plot: Plot, traces: list[Trace]) -> list[Trace]:
    """Beside lines of other colours, unnamed points in the colour of the text are words that were not read."""
    lettered = [trace for trace in traces if plot.is_lettering(np.array(trace.style.color))]
    if all(trace.sort != "line" for trace in traces if trace not in lettered):
        return traces
    return [trace for trace in traces if trace.entry or trace.sort != "scatter" or trace not in lettered]


def _options(
    setting: Setting, tint: int, taken: Array, pieces: Sequence[Piece] | None, shared: Sequence[Piece]
) -> Iterator[list[Trace]]:
    plot = setting.plot
    if setting.allows("line") and True in setting.baselines:
        yield propose_lines(plot, tint, taken, setting.legend, setting.lattices)
        yield propose_loops(plot, tint, taken, setting.legend)
    if pieces:
        yield propose_points(plot, tint, pieces, shared, setting.legend)
        yield propose_whiskered(plot, tint, pieces, setting.legend)


def _one_scale(plot: Plot, traces: list[Trace]) -> tuple[Trace, ...]:
    """Points in very many colours, or in a colour each, are one series."""
    points = [trace for trace in traces if trace.sort == "scatter" and not trace.entry]
    shades = all(
        colour_gap(np.array(one.style.color), np.array(points[0].style.color), plot.ground) < 18 for one in points
    )
    if len(points) < 2 or (len(points) <= MOST_SERIES and min(len(trace.marks) for trace in points) > 2 and not shades):
        return tuple(traces)
    marks = [replace(mark, look=flat_look(np.array(trace.style.color))) for trace in points for mark in trace.marks]
    places = np.array([mark.at for mark in marks])  # the halves of a cut marker may differ in shade
    marks = [mark for k, mark in enumerate(marks) if not (np.abs(places[:k] - mark.at) < SAME_PLACE_PX).any()]
    merged = replace(points[0], marks=tuple(sorted(marks, key=lambda mark: mark.at.real)))
    return (*(trace for trace in traces if trace not in points), merged)


def _with_overlay(setting: Setting, proposal: Proposal) -> Proposal:
    """With the lines that are drawn over bars or areas, in inks of their own."""
    plot = setting.plot
    left = Redraw(plot, proposal.traces, True).missed
    lines = [entry for entry in setting.legend if all(t.entry is not entry for t in proposal.traces)]
    if not lines and np.count_nonzero(left) < 8 * plot.size:
        return proposal
    fills = [mark.look.fill for trace in proposal.traces for mark in trace.marks if mark.look]
    fills += [np.array(trace.style.color) for trace in proposal.traces]
    tints = [
        k for k, colour in enumerate(plot.tints.colours) if min(np.linalg.norm(colour - fill) for fill in fills) > 40
    ]
    tints = [k for k in tints if (left & (plot.tints.label == k)).sum() > 4 * plot.size or entries_of(plot, k, lines)]
    traces = _strokes(replace(setting, legend=lines, only="line"), np.zeros_like(left), tints)
    wide = 0.4 * (plot.frame[2] - plot.frame[0])
    fresh = grow(left, 1)

    def is_own(trace: Trace) -> bool:
        """Whether it is more than the outlines, hatching or grid that are left beside the bars."""
        path = trace.path
        if path is None or np.ptp(path.imag) < 2:
            return bool(trace.entry)
        shown = int(fresh[path.imag.astype(int), path.real.astype(int)].sum())
        return len(path) > 0.3 * wide if trace.entry else len(path) > wide and shown > 0.2 * len(path)

    traces = [trace for trace in traces if is_own(trace)]
    return replace(proposal, traces=(*proposal.traces, *traces))


def _without_furniture(plot: Plot, trace: Trace, others: Sequence[Trace]) -> Trace | None:
    """Unnamed marks that nearly all lie on the rules are what is left of those, and on other markers part of them."""
    places = np.array([mark.at for mark in trace.marks])
    x0, y0, x1, y1 = plot.frame
    levels, uprights = (
        [rule.at for rule in rules] + ends for rules, ends in zip(plot.rules, ([y0, y1], [x0, x1]), strict=True)
    )
    reach = 1.5 + 0.5 * trace.style.marker_size * (trace.sort == "scatter")
    if others and plot.is_lettering(np.array(trace.style.color)):
        slight = trace.sort == "scatter" or trace.path is None or len(trace.path) < 0.4 * (x1 - x0)
        if slight and (trace.sort != others[0].sort or len(places) < 0.3 * len(others[0].marks)):
            return None
    colour = np.array(trace.style.color)
    if others and trace.sort == "scatter" and plot.noise and np.median([m.breadth for m in trace.marks]) < SPECK_PX:
        return None
    aside = np.abs(places.real[:, None] - (x0, x1)).min(axis=1) < 0.4 * plot.size
    if others and trace.sort == "scatter" and len(places) > 6 and aside.mean() > 0.9:  # minor ticks in a colour
        return None
    grey = np.ptp(colour - plot.ground) < 35 + plot.noise
    grey |= any(colour_gap(colour, rule.colour, plot.ground) < 30 for rules in plot.rules for rule in rules)
    grey |= (
        bool(others)
        and len(places) > 6
        and np.ptp(places.imag) < 2
        and min(abs(places[0].imag - y) for y in (y0, y1)) < plot.size
    )
    on_level = np.abs(places.imag[:, None] - levels).min(axis=1) <= reach
    if trace.sort == "line":
        if others and np.ptp(places.real) < 0.15 * (x1 - x0) and not trace.smooth:
            return None
        faint = np.linalg.norm(np.array(trace.style.color) - plot.ground) < 80
        return None if grey and (on_level.all() or faint or bool(others)) and np.ptp(places.imag) < 3 else trace
    ticks = trace.style.marker_size < 0.7 * plot.size and bool((places.imag > y1 - 1.2 * plot.size).all())
    if grey and others and others[0].sort == "line" and (others[0].entry or ticks):  # the legend has no such points
        return None
    ruled = on_level | (np.abs(places.real[:, None] - uprights).min(axis=1) <= reach)
    crumbs = grey and trace.style.marker_size < 0.55 * plot.size and ruled.mean() > 0.85 and len(places) > 3
    known = [(mark.at, one.style.marker_size) for one in others if one.style.marker for mark in one.marks]
    shared = np.array(
        [any(abs(at - other) < 0.45 * size for other, size in known) for at in places.tolist()]
        if len(known) * len(places) < 200_000
        else np.zeros(len(places), bool)
    )
    gone = (ruled & crumbs) | (shared & (shared.mean() > 0.5))
    return (
        None
        if gone.all()
        else replace(trace, marks=tuple(mark for mark, out in zip(trace.marks, gone, strict=True) if not out))
    )


def _with_foreign_whiskers(plot: Plot, trace: Trace) -> Trace:
    """Error bars in another ink than their markers, as black ones often are."""
    if len(trace.marks) > 100 or len(plot.tints.colours) < 2 or any(mark.hidden for mark in trace.marks):
        return trace
    marks = with_whiskers(plot, trace.marks, [1j, 1], trace.style.marker_size / 2, np.array(trace.style.color))
    return replace(trace, marks=marks) if sum(bool(mark.whiskers) for mark in marks) > 0.75 * len(marks) > 1 else trace


def _adopted(plot: Plot, traces: list[Trace], legend: Sequence[Entry]) -> list[Trace]:
    """A thin line's sample may be paler than the line, and so have gone to no line, or only to its palest stretch."""
    for entry in legend:
        owner = next((trace for trace in traces if trace.entry is entry), None)
        for trace in (one for one in traces if not one.entry and one.path is not None):
            assert trace.path is not None
            places = np.array([mark.at for mark in owner.marks] if owner else [], complex)
            along = np.abs(np.interp(places.real, trace.path.real, trace.path.imag) - places.imag) < 4
            longer = owner is None or owner.path is None or len(owner.path) < len(trace.path)
            if (
                along.all()
                and longer
                and colour_gap(entry.colour, np.array(trace.style.color), plot.ground) < SAMPLE_LEVELS
            ):
                traces = [replace(one, entry=entry) if one is trace else one for one in traces if one is not owner]
                break
    return traces
