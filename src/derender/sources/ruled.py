"""A table's extent, from the level rules of one length that a page has round it. Lengths are points."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from derender.scene.base import Box
from derender.scene.boxes import area, bounds, centre, common, extent, gap_between, gap_to, overlap, span
from derender.sources.layout import RULE_PT, Caption, Line

SAME_END_PT = 4
SEED_REACH_PT = 28  # from a caption to its table's first rule
SHORTEST_PT = 70
FULL_SHARE = 0.8  # of a table's width: the rule under a spanner is shorter
MOST_RULES = 3000


def ruled_table(seed: Box, graphics: Sequence[Box], lines: Sequence[Line], captions: Sequence[Caption]) -> Box | None:
    """From a rule in or beside `seed`, through the like rules above and below it for as long as rows lie between."""
    rules = _level_rules(graphics)
    near = [
        one
        for one in rules
        if gap_between(one, seed) < SEED_REACH_PT
        and overlap(span(one, True), span(seed, True)) > 0.5 * min(extent(seed, True), extent(one, True))
    ]
    best: Box | None = None
    for rule in sorted(near, key=lambda one: gap_between(one, seed) - 0.05 * extent(one, True))[:3]:
        alike = [one for one in rules if max(abs(one[0] - rule[0]), abs(one[2] - rule[2])) < SAME_END_PT]
        first = last = alike.index(rule)
        while first and _holds_rows(alike[first - 1], alike[first], lines, captions):
            first -= 1
        while last + 1 < len(alike) and _holds_rows(alike[last], alike[last + 1], lines, captions):
            last += 1
        box = bounds(alike[first : last + 1])
        rows = {round(line.box[3] / line.em) for line in lines if not gap_to(box, centre(line.box))}
        inside = (
            gap_between(box, seed) or area(common(box, seed)) > 0.6 * area(seed) or any(c.box == seed for c in captions)
        )
        if len(rows) > 2 and inside and (not best or area(box) > area(best)):
            best = box
    return best


def stacked_tables(seed: Box, graphics: Sequence[Box], lines: Sequence[Line], captions: Sequence[Caption]) -> list[Box]:
    """The tables in `seed`, if it has several grids over each other, with no row and no upright rule between them."""
    rules = [
        one
        for one in _level_rules(graphics)
        if not gap_between(one, seed) and overlap(span(one, True), span(seed, True)) > FULL_SHARE * extent(seed, True)
    ]
    upright = [one for one in graphics if extent(one, True) < RULE_PT < extent(one, False) / 2]

    def is_gridded(upper: Box, lower: Box) -> bool:
        between = upper[0] - RULE_PT, upper[3] + RULE_PT, upper[2] + RULE_PT, lower[1] - RULE_PT
        return any(not gap_between(one, between) for one in upright)

    runs = [[one] for one in rules[:1]]
    for upper, lower in pairwise(rules):
        if not (is_gridded(upper, lower) or _holds_rows(upper, lower, lines, captions)):
            runs.append([])
        runs[-1].append(lower)
    runs = [run for run in runs if len(run) > 1]
    return list(map(bounds, runs)) if len(runs) > 1 and all(is_gridded(run[0], run[-1]) for run in runs) else []


def _level_rules(graphics: Sequence[Box]) -> list[Box]:
    """From the top. Some programs draw a rule cell by cell."""
    thin = sorted((one for one in graphics if extent(one, False) < RULE_PT), key=lambda one: (round(one[1]), one[0]))
    found: list[Box] = []
    for one in thin[:MOST_RULES]:
        if found and abs(found[-1][1] - one[1]) < 1 and gap_between(found[-1], one) < 1.5:
            one = bounds([found.pop(), one])
        found.append(one)
    return [one for one in found if extent(one, True) > SHORTEST_PT]


def _holds_rows(upper: Box, lower: Box, lines: Sequence[Line], captions: Sequence[Caption]) -> bool:
    """Whether what lies between two rules is nothing much, or lines of which most do not run across as prose does."""
    between = upper[0], upper[3], upper[2], lower[1]
    if extent(between, False) < 2 * RULE_PT:
        return True
    inside = [line for line in lines if not gap_to(between, centre(line.box))]
    if not inside or any(not gap_to(between, centre(caption.lines[0].box)) for caption in captions):
        return False
    levels = sorted([upper[3], *(centre(line.box).imag for line in inside), lower[1]])
    long = [line for line in inside if line.is_long and extent(line.box, True) > 0.42 * extent(between, True)]
    blank = max(b - a for a, b in pairwise(levels))
    return len(long) <= 0.5 * len(inside) and blank < 2.6 * max(line.em for line in inside)
