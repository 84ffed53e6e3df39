"""Bars and boxes as series."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.looks import Look, flat_look
from derender.kinds.chart.marks.blocks import Block, Upright
from derender.kinds.chart.marks.model import Mark, Trace, along, place_at
from derender.kinds.chart.marks.series import cluster, distances, match_keys
from derender.kinds.chart.marks.stacks import WRONG_LEVELS, Stack
from derender.kinds.chart.structure import Mark as Sort
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.scene.colours import as_colour

SAME_LOOK, FARTHEST_KEY = 0.9, 5.0
RIM_LEVELS = 40.0  # between two hues
SLIVER_SHARE = 0.02  # of all bars' length; a look that has less is a blur or a word on another


def bar_traces(view: Upright, stacks: Sequence[Stack], baseline: float, feet: Sequence[float]) -> list[Trace]:
    """`feet` are where the labels of the categories stand."""
    marks = [[_mark(view, block, baseline) for block in stack] for stack in stacks]
    upper = [
        mark for own in marks for mark in own[1:] if _length(mark) > 2 * (view.px if len(view.plot.legend) < 2 else 1)
    ]
    if len(view.plot.legend) < 2 and upper:  # the parts of stacks then show themselves by repeating
        features = np.array([mark.look.features for mark in upper if mark.look])
        if np.bincount(cluster(features, SAME_LOOK)).max() < min(max(2, 0.4 * len(stacks)), len(stacks)):
            upper = []
    lengths = sum(map(_length, upper)), sum(_length(own[0]) for own in marks)
    stacked = len(upper) > 0.1 * len(stacks) and (lengths[0] > 0.02 * lengths[1] or len(upper) > 0.6 * len(stacks))
    if not stacked:  # the odd seam in a plain bar is a word or a line on it
        marks = [[replace(max(own, key=_length), at=own[-1].at, base=own[0].base)] for own in marks]
    traces = [replace(trace, marks=_whole_bars(trace.marks)) for trace in solid_traces("bar", marks, view, feet)]
    parts = sum(len(trace.marks) for trace in traces)
    return traces if parts > len(stacks) or not stacked else [replace(trace, stacked=False) for trace in traces]


def _whole_bars(marks: Sequence[Mark]) -> tuple[Mark, ...]:
    """Parts of one series that stand on each other are one bar, which level hatching has cut."""
    found: list[Mark] = []
    for mark in marks:
        last = found[-1] if found else None
        alike = last and last.look and mark.look and math.dist(last.look.fill, mark.look.fill) < 3 * WRONG_LEVELS
        if last and alike and abs((mark.base or 0) - last.at) < 0.3 * min(mark.breadth, _length(last) + 3):
            found.pop()
            mark = replace(max(last, mark, key=_length), at=mark.at, base=last.base)
        found.append(mark)
    return tuple(found)


def _length(mark: Mark) -> float:
    return abs(mark.at - (mark.base or 0))


def _mark(view: Upright, block: Block, baseline: float) -> Mark:
    base, end = sorted((block.top, block.bottom), key=lambda edge: abs(edge - baseline))
    at, foot = (place_at(block.at, edge, view.upright) for edge in (end, base))
    look = replace(block.look, rim=block.outline.colour) if block.outline else block.look
    return Mark(at, foot, breadth=block.breadth, look=look, error=view.px if block.rough else 0.4)


def solid_traces(sort: Sort, stacks: Sequence[Sequence[Mark]], view: Upright, feet: Sequence[float]) -> list[Trace]:
    """Bars or boxes, each with its look, as series. They are listed upward in a stack, and else as the legend does."""
    marks = [mark for stack in stacks for mark in stack]
    looks = [mark.look or flat_look(view.plot.background) for mark in marks]
    legend = [entry for entry in view.plot.legend if not entry.line or sort == "box"]
    keys = [entry.look for entry in legend]
    if hollow := _are_told_by_rims(looks, view.plot.background):
        looks = [flat_look(view.plot.background if look.rim is None else look.rim) for look in looks]
        marks = [replace(mark, look=look) for mark, look in zip(marks, looks, strict=True)]
        keys = [flat_look(entry.colour) for entry in legend]
    features, samples = (np.array([look.features for look in some]) for some in (looks, keys))
    places = np.array([along(mark.at, view.upright) for mark in marks])
    stacked = len(marks) > len(stacks) or len(set(np.rint(places / 3).tolist())) < 0.75 * len(marks)
    labels = None if stacked else _by_rank(places, feet, len(legend), features)
    if labels is None and not stacked:
        labels = _by_lane(places, feet, len(legend), features)
    if labels is None:
        labels = _by_look(features, samples, marks, view.plot.noise)
    if not stacked and len(legend) < 2 and _is_one_series(places, labels, feet, marks):
        labels = np.zeros(len(marks), int)
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    heights = np.array([rank for stack in stacks for rank in range(len(stack))])
    groups.sort(key=lambda own: (heights[own].mean(), places[own].min()) if stacked else (0, places[own].min()))
    centres = np.array([np.median(features[own], axis=0) for own in groups])
    picks = match_keys(centres, samples, FARTHEST_KEY + 4 * (len(groups) == len(legend)))
    traces = []
    for index, own in enumerate(groups):
        typical = looks[own[distances(features[own], features[own]).sum(axis=0).argmin()]]
        style = Style(color=as_colour(typical.fill), hatched=typical.hatched, hollow=hollow)
        entry = legend[picks[index]] if index in picks else None
        traces.append(Trace(sort, style, tuple(marks[k] for k in own), entry, stacked and len(groups) > 1))
    return traces


def _are_told_by_rims(looks: Sequence[Look], background: Array) -> bool:
    """Whether all are blank inside, and their outlines differ in hue."""
    rims = np.array([look.rim for look in looks if look.rim is not None])
    blank = np.mean([not look.hatched and math.dist(look.fill, background) < WRONG_LEVELS for look in looks]) > 0.7
    hues = rims - rims.mean(axis=-1, keepdims=True) if len(rims) else rims
    return bool(blank and len(rims) > 0.8 * len(looks) and np.ptp(hues, axis=0).max() > RIM_LEVELS)


def _by_rank(places: Array, feet: Sequence[float], keys: int, features: Array) -> Array | None:
    """Each bar's place in its group, if every label has the same number, and those at one place look alike."""
    if not feet or len(places) % len(feet) or (count := len(places) // len(feet)) < 2 or keys not in (0, count):
        return None
    owners = np.abs(places[:, None] - np.array(feet)).argmin(axis=1)
    if (np.bincount(owners, minlength=len(feet)) != count).any():
        return None
    return _if_alike(np.argsort(np.argsort(places)) % count, count, features)


def _by_lane(places: Array, feet: Sequence[float], keys: int, features: Array) -> Array | None:
    """Each bar's lane under its label, where some groups lack a bar: the lanes are even, and centred on the label."""
    if keys < 2 or len(feet) < 2 or len(places) <= keys:
        return None
    owners = np.abs(places[:, None] - np.array(feet)).argmin(axis=1)
    lanes = (places - np.array(feet)[owners]) / np.quantile(np.diff(np.sort(places)), 0.3).clip(1) + (keys - 1) / 2
    ranks = np.rint(lanes).astype(int)
    apart = len(set(zip(owners, ranks, strict=True))) == len(ranks)
    fitting = np.abs(lanes - ranks).max() < 0.3 and set(ranks.tolist()) == set(range(keys))
    return _if_alike(ranks, keys, features) if apart and fitting else None


def _if_alike(ranks: Array, count: int, features: Array) -> Array | None:
    centres = np.array([np.median(features[ranks == rank], axis=0) for rank in range(count)])
    gaps = distances(features, centres)
    return ranks if np.mean(gaps[np.arange(len(ranks)), ranks] > gaps.min(axis=1) + SAME_LOOK) < 0.2 else None


def _by_look(features: Array, legend: Array, marks: Sequence[Mark], noise: float) -> Array:
    """Keys are too small to show a look well. So if the marks have as many looks as there are keys, those count."""
    radius = SAME_LOOK * (1 + noise / 20) * (1.8 if any(mark.look and mark.look.hatched for mark in marks) else 1)
    if len(legend) < 2:
        return cluster(features, radius)
    gaps = distances(features, legend)
    labels, strange = gaps.argmin(axis=1), gaps.min(axis=1) > 3 * radius
    lengths = np.array([_length(mark) + 1 for mark in marks])
    for share in (1, 0.5) if len(set(labels.tolist())) < len(legend) or strange.mean() > 0.12 else ():
        own = cluster(features, share * radius)
        large = np.flatnonzero(np.bincount(own, lengths) > SLIVER_SHARE * lengths.sum())
        if len(large) == len(legend):
            centres = np.array([np.median(features[own == k], axis=0) for k in large])
            return np.asarray(distances(features, centres).argmin(axis=1))
    if strange.mean() > 0.12 and len(set(labels[~strange].tolist())) == len(legend):
        labels[strange] = len(legend) + cluster(features[strange], radius)
    return np.asarray(labels)


def _is_one_series(places: Array, labels: Array, feet: Sequence[float], marks: Sequence[Mark]) -> bool:
    """Whether colours only tell categories apart, or highlight some: each bar then has a label or a step of its own."""
    gaps = np.diff(np.sort(places))
    if not len(gaps):
        return True
    if (
        len(feet) > 0.75 * len(places)
        or len(set(labels.tolist())) == len(places)
        or (not feet and np.ptp(gaps) < 0.15 * np.median(gaps) + 2)
    ):
        return True
    even = np.ptp(gaps) < 0.15 * np.median(gaps) + 2 or np.median(gaps) > 1.3 * marks[0].breadth + 2
    return bool(even and np.bincount(labels).max() > 0.6 * len(labels))
