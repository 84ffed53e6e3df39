"""Bars, and the lines that stand for means, from a file's rectangles and rules."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from derender.kinds.chart.looks import Look, flat_look
from derender.kinds.chart.marks.bars import solid_traces
from derender.kinds.chart.marks.blocks import Upright
from derender.kinds.chart.marks.model import EXACT_PX, Mark, Trace, along, place_at
from derender.kinds.chart.page import box_window
from derender.kinds.chart.paths.drawn import THINNEST_PX, Paths, Rules
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Style
from derender.scene.base import Box, Colour
from derender.scene.boxes import area, around, bounds, centre, common, extent, gap_to, grown, middle, span
from derender.sources.vector import Outline

JOIN_PX = 1.6  # within which two ends meet
BAR_PROBABILITY = 0.3  # the network's mean over a rectangle, from which it is a bar
HELD_SHARE = 0.85  # of what the network takes for bars, that the rectangles must account for
MOST_BARS, MOST_PARTS = 3000, 24  # in all, and in a stack; more are the slices of a gradient


@dataclass(frozen=True, eq=False)
class _Rectangle:
    box: Box
    fill: Colour | None
    stroke: Colour | None


def bars_of(
    view: Upright, drawn: Paths, zero: float, feet: Sequence[float], breaks: Sequence[tuple[float, float]]
) -> list[Trace]:
    """The rectangles that stand on one baseline or on each other. None, unless those are all that the network sees.

    `zero` is where the baseline would be expected.
    """
    plot, way = view.plot, view.upright
    every = _rectangles(plot, drawn)
    for gap in breaks:
        every = _across_break(every, gap, way)
    seen = [one for one in every if _probability(plot, one.box) > BAR_PROBABILITY and extent(one.box, way) > 2]
    # An axis or a cap that was turned into a fill lies under bars, and is not as broad as they are.
    seen = [one for one in seen if extent(one.box, not way) > THINNEST_PX] or seen
    seen = [one for one in seen if extent(one.box, not way) > 2 * THINNEST_PX or not _is_cap(one, every, way)]
    if not seen:
        return []
    ends = np.array([span(one.box, not way) for one in seen]).ravel()
    baseline = max(ends.tolist(), key=lambda at: np.sum(np.abs(ends - at) < JOIN_PX) - abs(at - zero) / plot.size)
    breadths = np.array([extent(one.box, way) for one in seen if _gap(one, baseline, way) < JOIN_PX])
    if abs(baseline - zero) > plot.size and len(breadths) < max(2, len(seen) / 2):  # they float, as boxes do
        return []
    # The network misses a bar that is flat, blank or under dots, but it is as broad as the others.
    bars = [one for one in every if one in seen or np.abs(breadths - extent(one.box, way)).min() < 0.5]
    bars = [one for one in bars if extent(one.box, way) > min(THINNEST_PX, 0.5 * breadths.max())]
    rooted = sorted((one for one in bars if _gap(one, baseline, way) < JOIN_PX), key=lambda one: middle(one.box, way))
    rooted = sorted([*rooted, *_flat_bars(drawn, rooted, baseline, way)], key=lambda one: middle(one.box, way))
    stacks = _stacks(rooted, bars, baseline, way)
    if not _hold_all(plot, [one.box for stack in stacks for one in stack]) or max(map(len, stacks)) > MOST_PARTS:
        return []
    looks = _looks(view, [one for stack in stacks for one in stack])
    marks = [[_mark(one, baseline, way, looks[one]) for one in stack] for stack in stacks]
    stacked = max(map(len, stacks)) > 1
    return [replace(trace, stacked=trace.stacked and stacked) for trace in solid_traces("bar", marks, view, feet)]


def _across_break(every: Sequence[_Rectangle], gap: tuple[float, float], way: bool) -> list[_Rectangle]:
    """With the two parts of each bar that a break in the axis cuts made one."""
    before, after = (
        [one for one in every if abs(span(one.box, not way)[1 - k] - gap[k]) < THINNEST_PX] for k in (0, 1)
    )
    pairs = [(a, b) for a in before for b in after if math.dist(span(a.box, way), span(b.box, way)) < JOIN_PX]
    rest = [one for one in every if not any(one in pair for pair in pairs)]
    return [*rest, *(replace(a, box=bounds([a.box, b.box])) for a, b in pairs)]


def _flat_bars(drawn: Paths, others: Sequence[_Rectangle], baseline: float, way: bool) -> Iterator[_Rectangle]:
    """A bar that is lower than its outline is thick is drawn as one line, as broad as the others."""
    if not others:
        return
    rules, breadth = drawn.rules(not way), float(np.median([extent(one.box, way) for one in others]))
    taken = [middle(one.box, way) for one in others]
    near = (np.abs(rules.at - baseline) < THINNEST_PX) & (np.abs(rules.high - rules.low - breadth) < THINNEST_PX)
    for k in np.flatnonzero(near).tolist():
        at, outline = (rules.low[k] + rules.high[k]) / 2, drawn.outlines[rules.owner[k]]
        if all(abs(at - other) > 0.8 * breadth for other in taken) and extent(outline.box, not way) < THINNEST_PX:
            taken.append(at)
            corners = [place_at(at - breadth / 2, baseline, way), place_at(at + breadth / 2, rules.at[k], way)]
            yield _Rectangle(around(np.array(corners)), None, ink_of(outline))


def _is_cap(one: _Rectangle, every: Sequence[_Rectangle], way: bool) -> bool:
    """Whether a broader one has the same middle."""
    return any(
        abs(middle(other.box, way) - middle(one.box, way)) < 0.5 and extent(other.box, way) > 1.2 * extent(one.box, way)
        for other in every[:300]
    )


def _rectangles(plot: Plot, drawn: Paths) -> list[_Rectangle]:
    """Those in the plot. A fill and the outline round it are one."""
    frame, keys = grown(plot.frame, plot.size), [entry.box for entry in plot.legend]
    inside = {
        one: box
        for one, box in drawn.rectangles.items()
        if not gap_to(frame, centre(box))
        and area(box) < 0.8 * area(plot.frame)
        and all(gap_to(k, centre(box)) for k in keys)
    }
    if len(inside) > MOST_BARS:
        return []
    boxes, found = np.zeros((len(inside), 4)), list[_Rectangle]()
    for one in sorted(inside, key=lambda outline: not _is_filled(outline)):
        filled, box = _is_filled(one), inside[one]
        misses = np.abs(boxes[: len(found)] - box).max(axis=1)
        if len(found) and misses.min() < (0.05 if filled else THINNEST_PX):
            old = found[misses.argmin()]
            edged = replace(old, stroke=one.paint.stroke or one.paint.fill)
            found[misses.argmin()] = replace(old, fill=one.paint.fill) if filled else edged
        else:
            boxes[len(found)] = box
            stroke = one.paint.stroke if filled else one.paint.stroke or one.paint.fill
            found.append(_Rectangle(box, one.paint.fill if filled else None, stroke))
    return found


def _is_filled(outline: Outline) -> bool:
    return outline.paint.fill is not None and len(outline.corners) <= 5


def _probability(plot: Plot, box: Box) -> float:
    seen = plot.maps.image("bar")[box_window(box).within(plot.page.window).slices]
    return float(seen.mean()) / 255 if seen.size else 0.0


def _gap(one: _Rectangle, at: float, way: bool) -> float:
    return min(abs(edge - at) for edge in span(one.box, not way))


def _ends(one: _Rectangle, baseline: float, way: bool) -> list[float]:
    return sorted(span(one.box, not way), key=lambda edge: abs(edge - baseline))


def _stacks(
    rooted: Sequence[_Rectangle], bars: Sequence[_Rectangle], baseline: float, way: bool
) -> list[list[_Rectangle]]:
    """Each from the baseline outward. A bar in front of another is a stack of its own."""
    upper = sorted(set(bars) - set(rooted), key=lambda one: [abs(end - baseline) for end in _ends(one, baseline, way)])
    stacks, spans = [[one] for one in rooted], np.array([span(one.box, way) for one in rooted]).reshape(-1, 2)
    for one in upper:
        for k in np.flatnonzero(np.abs(spans - span(one.box, way)).max(axis=1) < JOIN_PX).tolist():
            if abs(_ends(stacks[k][-1], baseline, way)[1] - _ends(one, baseline, way)[0]) < 2 * JOIN_PX:
                stacks[k].append(one)
                break
    return stacks


def _hold_all(plot: Plot, boxes: Sequence[Box]) -> bool:
    seen, held = plot.maps.mask("bar") & plot.inside, np.zeros_like(plot.inside)
    for box in boxes:
        held[box_window(box, 3 * plot.maps.px).within(plot.page.window).slices] = True
    return bool(seen.any() and held[seen].mean() > HELD_SHARE)


def _looks(view: Upright, bars: Sequence[_Rectangle]) -> dict[_Rectangle, Look]:
    """Hatching is known only from the picture. A bar that is too small to show it looks like its paint's largest."""
    looks, usual = {}, dict[object, Look]()
    for one in sorted(bars, key=lambda bar: -area(bar.box)):
        (left, right), (top, bottom) = span(one.box, view.upright), span(one.box, not view.upright)
        covered = any(
            area(common(one.box, other.box)) > 0.2 * area(one.box) for other in bars[:200] if other is not one
        )
        plain = flat_look(np.array(one.fill or view.plot.background, float))
        if min(right - left, bottom - top) < view.plot.size or covered:
            looks[one] = usual.get((one.fill, one.stroke), plain)
        else:
            looks[one] = view.look(left, right, top, bottom, THINNEST_PX / 2 if one.stroke else 0)
            usual.setdefault((one.fill, one.stroke), looks[one])
    return looks


def _mark(one: _Rectangle, baseline: float, way: bool, look: Look) -> Mark:
    foot, end = (place_at(middle(one.box, way), edge, way) for edge in _ends(one, baseline, way))
    rim = None if one.stroke is None else np.array(one.stroke, float)
    return Mark(end, foot, breadth=extent(one.box, way), look=replace(look, rim=rim), error=EXACT_PX)


def means_of(view: Upright, drawn: Paths, feet: Sequence[float]) -> list[Trace]:
    """The line across each error bar that is longer than its caps, or lies between them, and others of that length."""
    plot, way = view.plot, view.upright
    across, stems = drawn.rules(not way), drawn.rules(way)
    lengths, middles = across.high - across.low, (across.high + across.low) / 2
    widest = 1.1 * float(np.diff(feet).min()) if len(feet) > 1 else 0.6 * extent(plot.frame, way)
    places = np.array([place_at(x, y, way) for x, y in zip(middles.tolist(), across.at.tolist(), strict=True)])
    outlines = [drawn.outlines[k] for k in across.owner.tolist()]
    boxed = np.array([one in drawn.rectangles and extent(one.box, not way) > THINNEST_PX for one in outlines], bool)
    free = (lengths < widest) & ~boxed & np.array([not gap_to(plot.frame, at) for at in places.tolist()], bool)
    found: dict[int, int] = {}
    for x in np.unique(stems.at.round(1)).tolist():
        own = np.flatnonzero(free & (np.abs(middles - x) < JOIN_PX))
        if len(own) > 1 and (mean := _mean_among(own, across, stems, x)) is not None:
            found[round(middles[mean] / 2)] = mean
    if not found or np.any(boxed & (np.abs(lengths - np.median(lengths[list(found.values())])) < 1)):
        return []  # those of a box plot are its medians
    for k in np.flatnonzero(free & (np.abs(lengths - np.median(lengths[list(found.values())])) < 0.1)).tolist():
        if all(abs(middles[k] - middles[other]) > 0.5 * lengths[k] for other in found.values()):
            found[round(middles[k] / 2)] = k
    if len(found) < 0.5 * len(feet):
        return []
    marks = [
        Mark(
            complex(places[k]),
            breadth=float(lengths[k]),
            look=flat_look(np.array(ink_of(outlines[k]), float)),
            error=EXACT_PX,
        )
        for k in found.values()
    ]
    traces = solid_traces("scatter", [[mark] for mark in sorted(marks, key=lambda m: along(m.at, way))], view, feet)
    return [replace(one, style=Style(color=one.style.color, line_width=1.5)) for one in traces]


def _mean_among(own: np.ndarray, across: Rules, stems: Rules, x: float) -> int | None:
    """Of the rules that are centred on one column."""
    column = np.abs(stems.at - x) < JOIN_PX
    held = (across.at[own, None] > stems.low[column] - JOIN_PX) & (across.at[own, None] < stems.high[column] + JOIN_PX)
    own = own[held.any(axis=1)]
    own = own[np.unique(across.at[own].round(1), return_index=True)[1]]
    lengths = across.high[own] - across.low[own]
    if len(own) > 1 and lengths.max() > 1.15 * np.sort(lengths)[-2]:
        return int(own[lengths.argmax()])
    return int(own[1]) if len(own) == 3 else None


def ink_of(outline: Outline) -> Colour:
    return outline.paint.stroke or outline.paint.fill or (0, 0, 0)
