"""Error bars, from the straight lines of a file that run through a mark."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.marks.model import Mark, Trace, along, place_at
from derender.kinds.chart.marks.whiskers import growth_of, to_outer_edges
from derender.kinds.chart.paths.drawn import THINNEST_PX, Paths, breadth, nearest
from derender.kinds.chart.paths.solids import JOIN_PX, ink_of
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array, Colour
from derender.scene.boxes import extent, span
from derender.sources.vector import Outline

MOST_MARKS = 1000  # of a series that may have error bars
SAME_INK_LEVELS = 60
LEAST_SHARE = 0.15  # of a series' marks that have them, if any really has
ROUNDED_PX = 0.25  # between two places that are meant to be one, where a program rounds to its own grid
AGREEING = 0.7  # of the bars with error bars, that must show where the value is
SAME_LENGTH_PX = 0.02  # of two caps, which are copies of one path


def with_stems(plot: Plot, drawn: Paths, trace: Trace, upright: bool, others: Sequence[Trace] = ()) -> Trace:
    """With the error bars that run up and down if `upright`, and else with those that run across.

    One in the hue of one of the `others` is that one's. Black and grey ones may be anyone's.
    """
    if len(trace.marks) > MOST_MARKS:
        return trace
    hues = {one.style.color for one in others if np.ptp(one.style.color) > SAME_INK_LEVELS}
    free = ~drawn.ticks(upright, plot.frame)
    if trace.style.marker:
        free &= ~_caps(drawn, upright, np.array([mark.at for one in (trace, *others) for mark in one.marks]))
    ends = [_ends(plot, drawn, trace, mark, upright, hues, free) for mark in trace.marks]
    if sum(map(bool, ends)) < LEAST_SHARE * len(ends) and trace.sort != "bar":
        return trace
    ends = _with_bare_caps(plot, drawn, trace, ends, upright)
    marks = [replace(mark, whiskers=(*mark.whiskers, *own)) for mark, own in zip(trace.marks, ends, strict=True)]
    return replace(trace, marks=_at_values(drawn, marks, upright) if trace.sort == "bar" else tuple(marks))


def _caps(drawn: Paths, upright: bool, marks: Array) -> Array:
    """Which rules are the caps of error bars that run the other way.

    A stem ends at a cap's middle, where no mark is. An error of nothing leaves only caps, as long as the others.
    """
    rules, stems = drawn.rules(upright), drawn.rules(not upright)
    if not (len(rules.at) and len(stems.at) and len(marks)):
        return np.zeros(len(rules.at), bool)
    middles, lengths = rules.places((rules.low + rules.high) / 2, upright), rules.high - rules.low
    before, after = (
        nearest(stems.places(end, not upright), middles)[0] < ROUNDED_PX for end in (stems.low, stems.high)
    )
    caps = (before != after) & (nearest(marks, middles)[0] > ROUNDED_PX)
    if caps.sum() < 2:
        return np.asarray(caps)
    return np.asarray(caps | (np.abs(lengths - np.sort(lengths[caps])[caps.sum() // 2]) < SAME_LENGTH_PX))


def _at_values(drawn: Paths, bars: Sequence[Mark], upright: bool) -> tuple[Mark, ...]:
    """Some programs draw a bar's outline inside it. Its error bar then starts from that line's outer edge."""
    shown = [(bar, anchor) for bar in bars if (anchor := _anchor(drawn, bar, upright)) is not None]
    rims = np.array([_rim(drawn, bar, upright) for bar, _ in shown])
    misses = np.abs(np.real([(anchor - bar.at) / growth_of(bar) for bar, anchor in shown]) - rims)
    agree = misses < np.minimum(ROUNDED_PX, rims / 2)
    if not shown or agree.mean() < AGREEING:
        return to_outer_edges(bars, THINNEST_PX, 0.15)
    rim, error = float(np.median(rims[agree])), float(misses[agree].max())
    return tuple(replace(bar, at=bar.at + rim * growth_of(bar), error=max(bar.error, error)) for bar in bars)


def _anchor(drawn: Paths, bar: Mark, upright: bool) -> complex | None:
    """The middle of its error bar, or the start of its only arm."""
    if len(bar.whiskers) != 1:
        return sum(bar.whiskers) / 2 if bar.whiskers else None
    stems, position, value = drawn.rules(upright), along(bar.at, upright), along(bar.at, not upright)
    starts = stems.low if along(bar.whiskers[0], not upright) > value else stems.high
    own = starts[(np.abs(stems.at - position) < JOIN_PX) & (np.abs(starts - value) < THINNEST_PX / 2)]
    return place_at(position, float(own[0]), upright) if len(own) and np.ptp(own) < ROUNDED_PX else None


def _rim(drawn: Paths, bar: Mark, upright: bool) -> float:
    """How far its outline reaches beyond its end."""
    outlines, boxes = list(drawn.rectangles), np.array(list(drawn.rectangles.values())).reshape(-1, 4)
    own = [outlines[k] for k in np.flatnonzero(np.abs(boxes - bar.box(upright)).max(axis=1) < THINNEST_PX)]
    way, value = along(growth_of(bar), not upright), along(bar.at, not upright)
    reaches = (
        way * (edge - value) + one.paint.width / 2 * bool(one.paint.stroke)
        for one in own
        for edge in span(one.box, not upright)
    )
    return max(reaches, default=0.0)


def _with_bare_caps(
    plot: Plot, drawn: Paths, trace: Trace, ends: Sequence[list[complex]], upright: bool
) -> list[list[complex]]:
    """A short arm may have only its cap, which is like those of the others."""
    caps = drawn.rules(not upright)
    places = np.array([place_at(x, y, upright) for x, y in zip((caps.low + caps.high) / 2, caps.at, strict=True)])
    known = np.array([end for own in ends for end in own])
    if not len(known) or not len(places):
        return list(ends)
    lengths = caps.high - caps.low
    inks = np.array([ink_of(drawn.outlines[k]) for k in caps.owner.tolist()])
    theirs = nearest(known, places)[0] < JOIN_PX / 2
    if not theirs.any():
        return list(ends)
    alike = ~theirs & (np.abs(lengths - np.median(lengths[theirs])) < 0.2) & ~drawn.ticks(not upright, plot.frame)
    if trace.sort != "bar":
        alike &= (np.abs(inks - np.median(inks[theirs], axis=0)).max(axis=1) < 2) & (lengths > 0)
    found, up = [], place_at(0, 1, upright)
    for mark, own in zip(trace.marks, ends, strict=True):
        steps = (places[alike] - mark.at) / up
        reach = trace.style.marker_size / 2 + THINNEST_PX
        steps = steps.real[
            (np.abs(steps.imag) < max(JOIN_PX / 2, 0.25 * trace.style.marker_size)) & (np.abs(steps.real) < reach)
        ]
        sides = [way for way in (-1, 1) if not any(way * ((end - mark.at) / up).real > 0 for end in own)]
        bare = [steps[way * steps > 0.05] for way in sides]
        found.append([*own, *(mark.at + up * float(one[0]) for one in bare if len(one) and np.ptp(one) < 0.1)])
    return found


def _ends(
    plot: Plot, drawn: Paths, trace: Trace, mark: Mark, upright: bool, hues: set[Colour], free: Array
) -> list[complex]:
    """`free` says which rules are no ticks."""
    rules, position, value = drawn.rules(upright), along(mark.at, upright), along(mark.at, not upright)
    clear = trace.style.marker_size / 2 + THINNEST_PX / 2  # a stem may stop at its marker's rim
    aside = max(JOIN_PX, 0.25 * trace.style.marker_size)  # an illustrator may have set the marker by eye
    near = (np.abs(rules.at - position) < aside) & (rules.low < value + clear) & (rules.high > value - clear)
    near &= free & (
        rules.high - rules.low < 0.95 * extent(plot.frame, not upright)
    )  # a grid line or a spine is as long
    stems = [k for k in np.flatnonzero(near).tolist() if _is_stem(plot, drawn, k, trace, upright)]
    inks = {k: ink_of(drawn.outlines[rules.owner[k]]) for k in stems}
    unlike = {k: math.dist(ink, trace.style.color) > SAME_INK_LEVELS for k, ink in inks.items()}
    stems = [k for k in stems if not (unlike[k] and inks[k] in hues)]

    def cost(k: int) -> float:
        """Other series' error bars may run through the mark too. Its own starts there or is centred there."""
        low, high = rules.low[k] - value, rules.high[k] - value
        return float(
            min(abs(low), abs(high), abs(low + high) / 2, clear) + unlike[k] * clear / 2 + abs(rules.at[k] - position)
        )

    ends = []
    for sign, tips in ((-1, rules.low), (1, rules.high)):
        if own := [k for k in stems if sign * (tips[k] - value) > 0.05]:
            best = min(own, key=lambda k: (round(cost(k), 1), -abs(tips[k] - value)))
            if cost(best) <= min(map(cost, stems)) + 0.3:
                low, high = span(drawn.outlines[rules.owner[best]].paint.clip, not upright)
                tip = _capped(drawn, position, float(tips[best]), upright)
                ends.append(place_at(position, min(max(tip, low), high), upright))
    return [end for end in ends if abs(end - mark.at) > 0.05 and _shows(plot, mark, end)]


def _is_stem(plot: Plot, drawn: Paths, k: int, trace: Trace, upright: bool) -> bool:
    """Not a tick, a marker or its side, a lone dash, nor a step of a line or a bracket."""
    rules = drawn.rules(upright)
    outline = drawn.outlines[rules.owner[k]]
    if outline in drawn.dashes:
        return bool(rules.high[k] - rules.low[k] > 2 * breadth(outline))
    if _is_marker(outline, trace):
        return False
    if extent(outline.box, upright) < 0.01:
        ends = np.array([place_at(rules.at[k], edge[k], upright) for edge in (rules.low, rules.high)])
        ticks = plot.maps.at("x_tick" if upright else "y_tick", ends)
        return bool(breadth(outline) > plot.size or ticks.max() < 0.3 or _are_capped(drawn, ends, upright))
    centred = abs(along(complex(*outline.box[:2]) + complex(*outline.box[2:]), upright) / 2 - rules.at[k]) < JOIN_PX
    return centred or (len(outline.steps) <= 6 and trace.sort == "bar" and breadth(outline) < 2 * plot.size)


def _is_marker(outline: Outline, trace: Trace) -> bool:
    side = trace.style.marker_size - outline.paint.width * bool(outline.paint.stroke)
    return outline.is_loop and all(abs(extent(outline.box, way) - side) < ROUNDED_PX for way in (True, False))


def _are_capped(drawn: Paths, ends: Array, upright: bool) -> bool:
    caps = drawn.rules(not upright)
    middles = caps.places((caps.low + caps.high) / 2, not upright)
    return all(np.abs(middles - end).min(initial=np.inf) < ROUNDED_PX for end in ends)


def _capped(drawn: Paths, position: float, end: float, upright: bool) -> float:
    """The middle of the cap at a stem's end. A stem that is a fill runs to one of the cap's edges."""
    caps = drawn.rules(not upright)
    own = (caps.low < position) & (caps.high > position) & (np.abs(caps.at - end) < THINNEST_PX / 2)
    own &= np.abs(caps.low + caps.high - 2 * position) < 0.6 * (caps.high - caps.low)
    return float(caps.at[own][np.abs(caps.at[own] - end).argmin()]) if own.any() else end


def _shows(plot: Plot, mark: Mark, end: complex) -> bool:
    """An end inside a bar may lie behind it."""
    if mark.base is None or ((end - mark.at) / growth_of(mark)).real > 0:
        return True
    patch = plot.pixels[max(0, int(end.imag) - 4) : int(end.imag) + 5, max(0, int(end.real) - 4) : int(end.real) + 5]
    return bool(patch.size and np.ptp(patch, axis=(0, 1)).max() > 8)
