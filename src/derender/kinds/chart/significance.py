"""Significance marks, and the groups that each stands over or that its bracket joins."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.page import Page
from derender.kinds.chart.structure import Annotation, Chart, Datum
from derender.scene.boxes import extent, middle, span
from derender.scene.model import Text
from derender.vision.pixels import runs
from derender.vision.plotted.tints import distance

BRACKET_REACH = 1.6  # type sizes from a mark to the bracket under it
INK_LEVELS = 90.0  # RGB distance from the background; a bracket is dark, and grid lines are not
LEAST_ANNOTATION = 0.2  # the network's mean probability along a bracket, which is thin for its coarse map
LEAST_BRACKET = 0.7  # of the distance between groups; the cap of an error bar is shorter
END_SLACK = 0.35  # of the distance between groups: brackets that meet over a group each stop short of it
CENTRE_SLACK = 0.15  # of a bracket's length, from its middle to its mark's
_PLAIN = re.compile(r"(?i)[*∗✱#†‡§]{1,5}|n\.? ?s\.?|(?:[*∗]+ ?)?p ?[<=>≤] ?[\d.,]+(?:e[−-]?\d+| ?[×x] ?10\S+)?")
_SIGNED = re.compile(r"[a-hA-H]{1,4}|[$&+^]{1,4}|[<>]? ?0?\.\d+")  # these are marks only if the network says so


def read_significance(ledger: Ledger, chart: Chart) -> tuple[Annotation, ...]:
    page, upright = ledger.page, chart.axes[0].horizontal
    grouped = [one for one in chart.data.series if one.mark in ("bar", "box") or chart.axes[0].scale == "category"]
    points = [point for one in grouped for point in one.points]
    low, high = span(chart.frame, upright)
    found: list[Annotation] = []
    for text in ledger.free:
        signed = _SIGNED.fullmatch(text.text) and page.probability(text, "sign") > 0.5
        beside = text.center[1] < chart.frame[3] if upright else text.center[0] > chart.frame[0]
        if not ((signed or _PLAIN.fullmatch(text.text)) and beside and low < middle(text.box, upright) < high):
            continue
        if ends := _bracket(page, text, points, upright):
            sides = [_groups_at(end, points, upright) for end in ends]
            centred = abs(sum(ends) / 2 - middle(text.box, upright)) < CENTRE_SLACK * (ends[1] - ends[0])
            sides = sides if centred and all(sides) and set(sides[0]).isdisjoint(sides[1]) else []
        else:
            sides = [own] if (own := _group_under(text, points, upright)) else []
        id = f"sign{len(found) + 1}"
        found.append(Annotation(id=id, ink=ledger.take([text]), text=text.text, box=text.box, groups=tuple(sides)))
    return tuple(found)


def _pitch(points: Sequence[Datum], upright: bool) -> float:
    steps = np.diff(np.unique([round(point.at[not upright]) for point in points]))
    return float(np.median(steps[steps > 2])) if (steps > 2).any() else np.inf


def _bracket(page: Page, text: Text, points: Sequence[Datum], upright: bool) -> tuple[float, float] | None:
    """The ends of the nearest rule between a mark and the groups, if it is longer than one group is wide."""
    pixels, marked = page.pixels, page.maps.image("annotation")
    pixels, marked = (pixels, marked) if upright else (pixels.swapaxes(0, 1), marked.T)
    start, way = (round(text.box[3]), 1) if upright else (round(text.box[0]) - 1, -1)
    at, least = middle(text.box, upright), LEAST_BRACKET * _pitch(points, upright)
    for row in range(start, start + way * round(BRACKET_REACH * page.type_size), way):
        if not 0 <= row < len(pixels):
            break
        for first, last in runs(distance(pixels[row], page.background) > INK_LEVELS).tolist():
            if first < at < last and last - first > least and marked[row, first:last].mean() > 255 * LEAST_ANNOTATION:
                return first, last
    return None


def _groups_at(place: float, points: Sequence[Datum], upright: bool) -> tuple[str, ...]:
    """One bar, or all of a category if the place is nearer to their common middle."""
    options: list[list[Datum]] = [[point] for point in points]
    options += [[point for point in points if point.x == x] for x in dict.fromkeys(point.x for point in points)]
    gaps = [abs(float(np.mean([point.at[not upright] for point in own])) - place) for own in options]
    nearest = [own for own, gap in zip(options, gaps, strict=True) if gap < min(gaps) + 1]
    if not nearest or min(gaps) > END_SLACK * _pitch(points, upright):
        return ()
    alone = [own for own in nearest if len(own) == 1]  # several, if they are stacked or share an x
    return tuple(point.id for point in (alone[0] if len(alone) == 1 else max(nearest, key=len)))


def _group_under(text: Text, points: Sequence[Datum], upright: bool) -> tuple[str, ...]:
    """Only for a mark that is no wider than a group: a wider one may be of the whole plot."""
    fits = extent(text.box, upright) < 1.2 * _pitch(points, upright)
    return _groups_at(middle(text.box, upright), points, upright) if fits else ()
