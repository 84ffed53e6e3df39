"""Bars: upright or level, grouped, stacked or diverging, told into series by their looks."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from derender.kinds.chart.legend import Entry
from derender.kinds.chart.looks import Look
from derender.kinds.chart.marks.columns import Stand, find_columns
from derender.kinds.chart.marks.model import Mark, Proposal, Trace, along
from derender.kinds.chart.marks.stacks import read_stack
from derender.kinds.chart.marks.whiskers import on_bars
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.scene.colours import as_colour
from derender.scene.matching import assign
from derender.vision.pixels import grow
from derender.vision.plotted.tints import distance

SAME_LOOK = 24.0  # the gap between the looks of two bars of one series, on a clean picture
LEGEND_LOOK = 95.0  # the same between a bar and its sample, which is small and so less sure
OUTLINE_PX = 2.5
GRID_PX = 4  # the stub of a grid line beyond the baseline is no broader
MOST_BARS = 1500


def propose_bars(plot: Plot, legend: Sequence[Entry], upright: bool, baseline: float) -> Proposal | None:
    entries = [entry for entry in legend if not entry.line] or list(legend)
    fills = [entry.look.fill for entry in entries]
    plot = _unlined(plot, [entry.colour for entry in legend if entry not in entries], fills)
    low, high = plot.frame[upright::2]
    stands = [
        Stand(plot, upright, baseline, sign)
        for sign, room in ((-1, baseline - low), (1, high - baseline))
        if room > 3.5
    ]
    columns = [(stand, column) for stand in stands for column in find_columns(stand)]
    stacks = _plausible(
        [
            stack
            for stand, column in columns[:MOST_BARS]
            if _is_level(stand, column) and (stack := read_stack(stand, column, fills))
        ],
        upright,
    )
    if not stacks:
        return None
    stacks = _unoutlined(stacks)
    if entries and not any(entry.look.hatched for entry in entries):  # so what seems hatching is writing
        stacks = [[replace(mark, look=mark.look and mark.look.plain) for mark in stack] for stack in stacks]
    stacks.sort(key=lambda stack: along(stack[0].at, upright))
    tips = on_bars(plot, [stack[-1] for stack in stacks])
    stacks = [[*stack[:-1], tip] for stack, tip in zip(stacks, tips, strict=True)]
    return Proposal(bar_traces(stacks, entries, upright, plot.noise), upright)


def bar_traces(
    stacks: Sequence[Sequence[Mark]], entries: Sequence[Entry], upright: bool, noise: float
) -> tuple[Trace, ...]:
    """Stacks in the order of their axis, told into series."""
    stacked = any(len(stack) > 1 for stack in stacks)
    series = _by_legend(stacks, entries, upright, noise) if entries else _by_look(stacks, upright, noise)
    if stacked:
        series.sort(key=lambda one: _depth(one[1], stacks))
    return tuple(Trace("bar", style_of(marks), tuple(marks), entry, stacked) for entry, marks in series)


def _unlined(plot: Plot, inks: Sequence[Array], fills: Sequence[Array]) -> Plot:
    """With the lines that the legend names painted over from below, since they wall in the gaps between bars."""
    inks = [ink for ink in inks if np.ptp(ink) > 40 and min(math.dist(ink, fill) for fill in fills) > 80]
    if not inks:
        return plot
    lined = grow(np.any([distance(plot.pixels, ink) < 50 for ink in inks], axis=0))
    rows = np.where(lined, len(lined) - 1, np.arange(len(lined))[:, None])
    under = np.minimum.accumulate(rows[::-1], axis=0)[::-1], np.arange(lined.shape[1])
    return replace(plot, pixels=plot.pixels[under], inked=plot.inked[under])


def _plausible(stacks: list[list[Mark]], upright: bool) -> list[list[Mark]]:
    """Without ticks, grid lines and crumbs on the baseline, and the soft edge that a bar has beyond it."""

    def length(stack: list[Mark]) -> float:
        return abs(stack[-1].at - (stack[0].base or 0))

    if not stacks:
        return []
    usual = median(
        stack[0].breadth for stack in sorted(stacks, key=lambda s: -length(s) * s[0].breadth)[: 1 + len(stacks) // 3]
    )
    kept = [stack for stack in stacks if length(stack) > 6 or abs(stack[0].breadth - usual) <= 0.3 * usual + 1]
    kept = [stack for stack in kept if stack[0].breadth > min(GRID_PX, 0.2 * usual)]
    places = [(along(stack[0].at, upright), length(stack)) for stack in kept]
    return [
        stack
        for stack, (at, own) in zip(kept, places, strict=True)
        if own > 2.5 or (own > 0.3 and not any(abs(at - other) < 0.75 * usual and more > own for other, more in places))
    ]


def _unoutlined(stacks: list[list[Mark]]) -> list[list[Mark]]:
    """Where no bar has two parts of any size, the slivers at their ends are outlines."""
    bodies = [[mark for mark in stack if abs(mark.at - (mark.base or 0)) > OUTLINE_PX] or stack[:1] for stack in stacks]
    if any(len(own) > 1 for own in bodies) or sum(len(stack) > 1 for stack in stacks) > 0.8 * len(stacks):
        return stacks
    return [
        [replace(own[0], base=stack[0].base, at=(own[0].at + stack[-1].at) / 2)]
        for own, stack in zip(bodies, stacks, strict=True)
    ]


def style_of(marks: Sequence[Mark]) -> Style:
    looks = [mark.look for mark in marks if mark.look]
    usual = min(looks[:40], key=lambda look: sum(min(look.gap(other), SAME_LOOK) for other in looks[:40]))
    return Style(color=as_colour(usual.fill), hatched=usual.hatched)


def _depth(marks: Sequence[Mark], stacks: Sequence[Sequence[Mark]]) -> float:
    return float(np.mean([stack.index(mark) / len(stack) for stack in stacks for mark in stack if mark in marks]))


def _bunches(stacks: Sequence[Sequence[Mark]], upright: bool, most: int) -> list[list[Mark]]:
    """The bars of each stack or group that touches. No two in one are of the same series."""
    bunches = [list(stacks[0])]
    for before, stack in pairwise(stacks):
        gap = along(stack[0].at - before[0].at, upright) - (stack[0].breadth + before[0].breadth) / 2
        if gap <= 0.4 * stack[0].breadth + 1 and len(stack) == len(before) == 1:
            bunches[-1] += stack
        else:
            bunches.append(list(stack))
    return [part for bunch in bunches for part in ([bunch] if len(bunch) <= most else [[mark] for mark in bunch])]


def _by_legend(
    stacks: Sequence[Sequence[Mark]], entries: Sequence[Entry], upright: bool, noise: float
) -> list[tuple[Entry | None, list[Mark]]]:
    found: dict[int, list[Mark]] = {}
    for bunch in _bunches(stacks, upright, len(entries)):
        gaps = np.array([[mark.look.gap(entry.look) for entry in entries] for mark in bunch if mark.look])
        # Where looks say little, bars stand in the legend's order.
        order = np.abs(np.arange(len(bunch))[:, None] - np.arange(len(entries))) * (len(bunch) == len(entries))
        picks = assign(gaps + 4.0 * np.minimum(order, 2))
        for row, mark in enumerate(bunch):
            pick = (
                picks[row]
                if gaps[row, picks[row]] < gaps[row].min() + 12 + noise + 30 * bool(mark.look and mark.look.hatched)
                else int(gaps[row].argmin())
            )
            found.setdefault(
                pick if gaps[row, pick] < LEGEND_LOOK + 2 * noise + 40 * entries[pick].look.hatched else -1, []
            ).append(mark)
    strangers = [[mark] for mark in found.pop(-1, [])]
    named: list[tuple[Entry | None, list[Mark]]] = [(entries[k], found[k]) for k in sorted(found)]
    return named + (_by_look(strangers, upright, noise) if strangers else [])


def _by_look(stacks: Sequence[Sequence[Mark]], upright: bool, noise: float) -> list[tuple[Entry | None, list[Mark]]]:
    """With no legend, bars are several series only if their looks take turns or are stacked."""
    looks: list[Look] = []
    groups: list[list[Mark]] = []
    sequence = []
    for mark in (mark for stack in stacks for mark in stack if mark.look):
        assert mark.look
        gaps = [mark.look.gap(look) for look in looks]
        if min(gaps, default=np.inf) > SAME_LOOK + noise + 25 * mark.look.hatched:
            looks.append(mark.look)
            groups.append([])
            gaps.append(0)
        sequence.append(int(np.argmin(gaps)))
        groups[sequence[-1]].append(mark)
    period = len(groups)
    turns = period > 1 and len(sequence) >= 2 * period - 1 and np.mean(np.diff(sequence) != 0) > 0.75
    places = [along(stack[0].at, upright) for stack in stacks]
    even = len(places) < 3 or np.ptp(np.diff(places)) < 0.15 * np.median(np.diff(places)) + 1.5
    if (turns and not even) or any(len(stack) > 1 for stack in stacks) or min(np.diff(places), default=9) < 2:
        return [(None, group) for group in groups]
    return [(None, [stack[0] for stack in stacks])]


def _is_level(stand: Stand, column: tuple[int, int]) -> bool:
    """A bar's end is flat, but for a word, a cap or a line on it. An area's is not."""
    heights = stand.heights[slice(*column)]
    if len(heights) < 8 * stand.plot.size:
        return True
    if len(heights) > 0.7 * len(stand.heights):  # Areas that sum to a whole are flat on top, but not inside.
        inside = stand.pixels[: int(heights.min()) + 1 : 2, column[0] : column[1] : 8]
        if np.mean(distance(inside - np.median(inside, axis=1, keepdims=True), np.zeros(3)) > 40) > 0.03:
            return False
    return bool(np.mean(np.abs(heights - np.median(heights)) <= 1.5) > 0.45)
