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

MOST_MARKS = 1000  # of a series that may have error bars
SAME_INK_LEVELS = 60
LEAST_SHARE = 0.15  # of a series' marks that have them, if any really has


def with_stems(plot: Plot, drawn: Paths, trace: Trace, upright: bool, others: Sequence[Trace] = ()) -> Trace:
    """With the error bars that run up and down if `upright`, and else with those that run across.

    One in the hue of one of the `others` is that one's. Black and grey ones may be anyone's.
    """
    if len(trace.marks) > MOST_MARKS:
        return trace
    hues = {one.style.color for one in others if np.ptp(one.style.color) > SAME_INK_LEVELS}
    free = ~drawn.ticks(upright, plot.frame)
    ends = [_ends(plot, drawn, trace, mark, upright, hues, free) for mark in trace.marks]
    if sum(map(bool, ends)) < LEAST_SHARE * len(ends) and trace.sort != "bar":
        return trace
    ends = _with_bare_caps(plot, drawn, trace, ends, upright)
    marks = [replace(mark, whiskers=(*mark.whiskers, *own)) for mark, own in zip(trace.marks, ends, strict=True)]
    return replace(trace, marks=to_outer_edges(marks, THINNEST_PX, 0.15) if trace.sort == "bar" else tuple(marks))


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
    """Not a tick, a marker's own side, nor a step of a line or a bracket."""
    rules = drawn.rules(upright)
    outline = drawn.outlines[rules.owner[k]]
    if extent(outline.box, upright) < 0.01:
        ends = np.array([place_at(rules.at[k], edge[k], upright) for edge in (rules.low, rules.high)])
        ticks = plot.maps.at("x_tick" if upright else "y_tick", ends)
        return bool(breadth(outline) > plot.size or ticks.max() < 0.3)
    centred = abs(along(complex(*outline.box[:2]) + complex(*outline.box[2:]), upright) / 2 - rules.at[k]) < JOIN_PX
    return centred or (len(outline.steps) <= 6 and trace.sort == "bar" and breadth(outline) < 2 * plot.size)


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
