"""Leader lines, which run from a name to its curve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from derender.kinds.chart.marks.model import Trace
from derender.kinds.chart.paths.drawn import Paths, breadth
from derender.kinds.chart.plot import Plot
from derender.scene.boxes import extent, gap_to
from derender.vision.fit.geometry import polyline_distance

REACH = 1.5  # text heights from its tail to the name, and across its head
ON_CURVE_PX = 4.0


def with_leaders(plot: Plot, paths: Paths, traces: Sequence[Trace]) -> tuple[list[Trace], list[Trace]]:
    """The other traces, with each curve that a leader points at labelled; and the leaders with their heads."""
    bare = [one for one in traces if one.sort == "line" and not one.style.marker]
    straight = [one for one in bare if _is_straight(one, 0.7 * extent(plot.frame, True))]
    curves = {one: np.array([mark.at for mark in one.marks]) for one in bare if one not in straight}
    found, tips = {one: one for one in traces}, []
    for leader in straight if curves and plot.page.texts else ():
        for tail, head in permutations((leader.marks[0], leader.marks[-1])):
            name = min(plot.page.texts, key=lambda text: gap_to(text.box, tail.at))
            tip = _tip(paths, tail.at, head.at, REACH * plot.size)
            gaps = {one: float(polyline_distance(places, np.array([tip]))[0]) for one, places in curves.items()}
            curve = min(gaps, key=gaps.__getitem__)
            if gap_to(name.box, tail.at) < REACH * plot.size and gaps[curve] < ON_CURVE_PX:
                found[curve] = replace(curve, label=(name,))
                found.pop(leader, None)
                tips.append(tip)
    heads = [
        one
        for one in traces
        if one.sort == "scatter"
        and tips
        and all(np.abs(m.at - np.array(tips)).min() < REACH * plot.size for m in one.marks)
    ]
    return [new for old, new in found.items() if old not in heads], [
        one for one in traces if one not in found or one in heads
    ]


def _is_straight(line: Trace, longest: float) -> bool:
    places = np.array([mark.at for mark in line.marks])
    return bool(0 < np.abs(np.diff(places)).sum() < min(longest, 1.0001 * abs(places[-1] - places[0])))


def _tip(paths: Paths, tail: complex, end: complex, reach: float) -> complex:
    """Of the arrowhead at its end, if it has one."""
    way = (end - tail) / abs(end - tail)
    heads = [
        one for one in paths.markers_near(end, reach) if one.paint.fill and not one.curved and breadth(one) < reach
    ]
    steps = (np.concatenate([[end], *(one.corners for one in heads)]) - end) / way
    return complex(end + way * steps.real[np.abs(steps.imag) < 1].max())
