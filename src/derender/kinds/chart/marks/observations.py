"""Dots that are single observations, and what they tell of the bars, boxes and means that they are drawn over."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.axes.calibrate import Axes
from derender.kinds.chart.marks.blocks import Upright
from derender.kinds.chart.marks.boxes import mean_lines
from derender.kinds.chart.marks.markers import Spot, group_spots, scatter_trace
from derender.kinds.chart.marks.model import Mark, Trace, along, place_at

COVERED_ERROR = 0.18  # of a dot's size: how far out a bar's end may be that lies under one


def means_or_boxes(
    view: Upright, axes: Axes, boxes: list[Trace], feet: Sequence[float], spots: Sequence[Spot]
) -> list[Trace]:
    """The lines that stand for means, or else the `boxes`: a mean between two caps may pass for one."""
    count = sum(len(trace.marks) for trace in boxes)
    if count > 0.5 * len(feet) or view.plot.maps.grid("median").max() < 0.3:
        return boxes
    means = mean_lines(view, feet, spots)
    found = sum(len(trace.marks) for trace in means)
    observed = not spots or (
        len(spots) > 2 * found and (not axes.axis_fit(view.upright) or _are_swarms(view, means, spots))
    )
    observed = observed and not _are_means(view, spots)
    enough = found >= (0.3 if spots and np.mean([spot.individual for spot in spots]) > 0.7 else 0.5) * len(feet)
    return means if observed and found > count and enough else boxes


def _are_swarms(view: Upright, means: Sequence[Trace], spots: Sequence[Spot]) -> bool:
    """Whether markers on a scale of numbers are observations: they stand in the columns of lines that plainly show."""
    marks = [mark for trace in means for mark in trace.marks]
    if not marks or np.mean([spot.individual for spot in spots]) < 0.4:
        return False
    way = place_at(1, 0, view.upright) * np.linspace(-0.4, 0.4, 9)
    shown = [view.plot.maps.at("median", mark.at + mark.breadth * way).max() > 0.3 for mark in marks]
    held = [any(abs(along(spot.at - mark.at, view.upright)) < 0.7 * mark.breadth for mark in marks) for spot in spots]
    return bool(np.mean(shown) >= 0.5 and np.mean(held) > 0.8)


def _are_means(view: Upright, spots: Sequence[Spot]) -> bool:
    """Whether most markers have an error bar of their own, on both sides."""
    way = place_at(0, 1, view.upright) * np.array([-1, 1])
    stems = [view.plot.maps.at("whisker", one.at + way * (0.7 * one.symbol.size + 1)).min() > 0.4 for one in spots]
    return float(np.mean(stems or [0])) > 0.6


def find_individuals(view: Upright, spots: Sequence[Spot], summaries: Sequence[Trace], categorical: bool) -> list[Spot]:
    """The markers that are observations: those in the column of a bar, a box or a mean, and on no line."""
    columns = [mark for trace in summaries if trace.sort != "area" for mark in trace.marks]
    if not columns:
        means = [spot for spot in spots if spot.individual < 0.5]
        others = [spot for spot in spots if spot.individual >= 0.5]
        summed = categorical and means and len(others) > 2 * len(means) and not _are_means(view, others)
        return others if summed and np.median([spot.individual for spot in means]) < 0.3 else []
    places = np.array([spot.at for spot in spots])
    lined = np.array(
        [
            view.plot.maps.at("line", at + view.plot.size * np.exp(1j * np.linspace(0, 6.2, 32))).max() > 0.6
            for at in places.tolist()
        ]
    )
    return [] if len(spots) > 2 and lined.mean() > 0.6 else list(spots)


def with_buried_bars(view: Upright, trace: Trace, spots: Sequence[Spot], feet: Sequence[float]) -> Trace:
    """With a bar at the mean of each label's observations, where those lie on the baseline and hide it."""
    if trace.sort != "bar" or len(feet) <= len(trace.marks):
        return trace
    like, upright, marks = trace.marks[0], view.upright, list(trace.marks)
    baseline = along(like.base or 0, not upright)
    for foot in feet:
        own = [one for one in spots if abs(along(one.at, upright) - foot) < 0.75 * like.breadth]
        levels = np.array([along(one.at, not upright) for one in own])
        free = all(abs(along(mark.at, upright) - foot) > like.breadth for mark in marks)
        if free and len(own) > 1 and np.abs(levels - baseline).max() < own[0].symbol.size:
            ends = [along(one.at, upright) for one in own]
            at, base = (place_at((min(ends) + max(ends)) / 2, level, upright) for level in (levels.mean(), baseline))
            marks.append(Mark(at, base, breadth=like.breadth, error=view.px))
    return replace(trace, marks=tuple(sorted(marks, key=lambda mark: along(mark.at, upright))))


def with_ends_under_dots(view: Upright, trace: Trace, spots: Sequence[Spot]) -> Trace:
    """Observations that are all but equal hide the end of their bar, which is at their mean.

    An end that any dot touches is less sure.
    """

    def moved(mark: Mark) -> Mark:
        own = [one for one in spots if abs(along(one.at - mark.at, view.upright)) < 0.6 * mark.breadth]
        levels = np.array([along(one.at - mark.at, not view.upright) for one in own])
        size = float(np.mean([one.symbol.size for one in own] or [0]))
        tight = len(own) > 1 and np.ptp(levels) < 0.6 * size and len(own) * size > 0.45 * mark.breadth
        # Nor can a mean lie beyond all of them.
        tight |= len(own) > 2 and bool((levels > 0).all() or (levels < 0).all()) and np.ptp(levels) < size
        if tight and 0.12 * size < abs(levels.mean()) < size:
            mark = replace(mark, at=mark.at + place_at(0, levels.mean(), view.upright), error=view.px)
        covered = np.abs(levels).min(initial=np.inf) < size
        return replace(mark, error=max(mark.error, COVERED_ERROR * size)) if covered else mark

    return replace(trace, marks=tuple(map(moved, trace.marks)))


def with_individuals(view: Upright, traces: Sequence[Trace], spots: Sequence[Spot]) -> list[Trace]:
    """A series of observations for each series of summaries. Those beyond a box's whiskers are its outliers."""
    owners = [(index, mark) for index, trace in enumerate(traces) if trace.role == "data" for mark in trace.marks]
    if not owners:
        return [*traces, *(scatter_trace(own, entry) for own, entry in group_spots(spots, view.plot.legend))]
    places = np.array([along(mark.at, view.upright) for _, mark in owners])
    by_mark: dict[int, list[Spot]] = {}
    for spot in spots:
        nearest = int(np.abs(places - along(spot.at, view.upright)).argmin())
        mark = owners[nearest][1]
        if (
            traces[owners[nearest][0]].sort == "scatter"
            or abs(places[nearest] - along(spot.at, view.upright)) < 0.8 * mark.breadth
        ):
            by_mark.setdefault(nearest, []).append(spot)
    found, extra = list(traces), []
    for index, trace in enumerate(traces):
        own = [by_mark.get(k, []) for k, (owner, _) in enumerate(owners) if owner == index]
        dots = [spot for some in own for spot in some]
        if trace.sort == "box" and own:
            beyond = [
                [s.at for s in some if _is_beyond(s.at, [m.base, m.top, *m.whiskers], view.upright)]
                for some, m in zip(own, trace.marks, strict=True)
            ]
            if sum(map(len, beyond)) > 0.5 * len(dots) or len(dots) <= 2 * len(trace.marks):
                found[index] = replace(
                    trace,
                    marks=tuple(replace(m, outliers=tuple(far)) for m, far in zip(trace.marks, beyond, strict=True)),
                )
                continue
        # A lone dot on a short error bar is that error bar.
        stubs = all(
            len(some) < 2 and all(_is_on_stem(one, m) for one in some)
            for some, m in zip(own, trace.marks, strict=False)
        )
        if len(dots) > 0.7 * len(own) > 0 and not stubs:
            extra.append(replace(scatter_trace(dots, trace.entry), role="individual"))
    return found + extra


def _is_on_stem(spot: Spot, mark: Mark) -> bool:
    return bool(mark.whiskers) and max(abs(spot.at - end) for end in mark.whiskers) < 1.2 * spot.symbol.size


def _is_beyond(at: complex, ends: Sequence[complex | None], upright: bool) -> bool:
    values = [along(end, not upright) for end in ends if end is not None]
    return not min(values) - 1 <= along(at, not upright) <= max(values) + 1
