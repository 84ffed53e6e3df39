"""All the marks of a plot: each sort that the network shows, fitted to the ink and put into series."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.axes.calibrate import Axes
from derender.kinds.chart.looks import flat_look
from derender.kinds.chart.marks.areas import area_traces
from derender.kinds.chart.marks.bars import bar_traces
from derender.kinds.chart.marks.blocks import Block, Upright, find_blocks, find_boxes
from derender.kinds.chart.marks.boxes import box_traces, float_between_whiskers
from derender.kinds.chart.marks.censoring import with_censoring
from derender.kinds.chart.marks.columns import one_a_column
from derender.kinds.chart.marks.curves import find_courses
from derender.kinds.chart.marks.false_markers import are_signs, without_crossings, without_ticks
from derender.kinds.chart.marks.floating import floating_traces
from derender.kinds.chart.marks.grid import without_grid_lines
from derender.kinds.chart.marks.lines import lines_and_points
from derender.kinds.chart.marks.loops import find_loops
from derender.kinds.chart.marks.markers import find_spots
from derender.kinds.chart.marks.model import Marks, Trace, along, place_at
from derender.kinds.chart.marks.observations import (
    find_individuals,
    means_or_boxes,
    with_buried_bars,
    with_ends_under_dots,
    with_individuals,
)
from derender.kinds.chart.marks.roles import reference_lines, with_bands, with_roles
from derender.kinds.chart.marks.stacks import JOINED, across_break, find_stacks, lane_indices, shared_end, shared_seam
from derender.kinds.chart.marks.survival import with_staircases
from derender.kinds.chart.marks.violins import Violin, find_violins, median_traces
from derender.kinds.chart.marks.whiskers import to_outer_edges, with_whiskers
from derender.kinds.chart.page import box_window
from derender.kinds.chart.placing import baseline_of
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.positions import lattices_of
from derender.kinds.chart.structure import Mark as Sort
from derender.scene.boxes import area, span
from derender.vision.pixels import components, frame_of, grow

LEAST_AREA = 0.03  # the share of a plot that areas fill
LEAST_SOLID = 25  # cells of the network's maps, for there to be bars or boxes


def fit_marks(plot: Plot, axes: Axes, only: Sort | None = None) -> Marks:
    """`only` is a user's word for the sort of mark to look for."""
    view = Upright(plot, _is_upright(plot, axes))
    row = axes.rows.get(view.upright)
    violins = find_violins(view, row.feet) if row and only != "bar" and not axes.axis_fit(view.upright) else []
    if row and violins:
        return Marks(tuple(_in_violins(view, axes, violins, row.feet)), view.upright, tuple(one.box for one in violins))
    if drawn := plot.page.drawn:
        from derender.kinds.chart.paths.marks import traces_of

        found = traces_of(view, axes, drawn, lambda: _fit_to_pixels(view, axes, only), not only)
    else:
        found = _fit_to_pixels(view, axes, only)
    if found and not only:
        lines = [trace for trace in found if trace.sort == "line"]
        rules = reference_lines(plot, view.upright, bool(axes.axis_fit(view.upright)))
        found += without_grid_lines(
            [one for one in rules if not any(_runs_along(line, one) for line in lines)], plot, axes
        )
    found = with_censoring(plot, found)
    return Marks(tuple(sorted(found, key=lambda trace: _rank(plot, trace))), view.upright)


def _in_violins(view: Upright, axes: Axes, violins: Sequence[Violin], feet: Sequence[float]) -> list[Trace]:
    """Boxes if each violin has one, and else medians, with the dots over them."""
    found = [one for one in _fit_to_pixels(view, axes, None) if one.sort in ("box", "scatter")]
    if sum(len(one.marks) for one in found if one.sort == "box") != len(violins):
        found = [*median_traces(view, violins, feet), *(one for one in found if one.role == "individual")]
    if not view.plot.page.drawn:
        return found
    from derender.kinds.chart.paths.fitting import fit_to_paths

    return [fit_to_paths(view.plot, view.plot.page.drawn, one, view.upright) for one in found]


def _runs_along(line: Trace, rule: Trace) -> bool:
    start, end = rule.marks[0].at, rule.marks[-1].at
    return all(abs(((mark.at - start) / (end - start)).imag * (end - start)) < 2 for mark in line.marks)


def _fit_to_pixels(view: Upright, axes: Axes, only: Sort | None) -> list[Trace]:
    plot, row = view.plot, axes.rows.get(view.upright)
    feet = row.feet if row else []
    traced = any(axis_fit.bar for axis_fit in axes.axis_fits[True])  # a recording, whose noise would pass for markers
    lattices = [] if traced else lattices_of(plot.page, axes)
    solid = _solids(view, axes, feet, only)
    if only == "area" or (not only and not solid and _share(plot, "area") > LEAST_AREA):
        solid = area_traces(plot, _baseline(view, axes, []), lattices)
    spots = find_spots(plot, all(axes.axis_fits.values())) if only in (None, "line", "scatter") and not traced else []
    spots = without_ticks(plot, without_crossings(plot, spots), axes)
    if only in (None, "scatter") and not any(trace.sort in ("bar", "area") for trace in solid):
        solid = means_or_boxes(view, axes, solid, feet, spots)
    if spots and are_signs(plot, [one.at for one in spots], spots[0].symbol.size, solid, view.upright):
        spots = []
    individuals = [] if only else find_individuals(view, spots, solid, not axes.axis_fit(view.upright))
    spots = [spot for spot in spots if spot not in individuals]
    solid = [with_buried_bars(view, solid[0], individuals, feet)] if len(solid) == 1 else solid
    drawn = view.upright and only in (None, "line") and not any(trace.sort in ("area", "box") for trace in solid)
    drawn = drawn and not any(trace.floating for trace in solid)  # whose connectors are no line
    loops = find_loops(plot) if drawn and not solid and not spots else []
    courses = find_courses(plot, [*spots, *individuals]) if drawn and not loops else []
    if any(trace.sort == "area" for trace in solid):
        spots = []
    found = [*loops, *lines_and_points(plot, spots, courses, lattices)]
    found = found if solid or loops else with_staircases(plot, found, _origin(axes))
    found = _beside(solid, with_roles(plot, [*solid, *found]), plot)
    found = [one_a_column(plot, trace, view.upright) if _is_function(view, trace, feet) else trace for trace in found]
    found = [_whiskered(view, trace, axes, bool(individuals)) for trace in found]
    found = [with_ends_under_dots(view, trace, individuals) if trace.sort == "bar" else trace for trace in found]
    return with_individuals(view, with_bands(plot, found), individuals)


def _origin(axes: Axes) -> float:
    """The x of 0, or of the plot's left side if 0 is not near that."""
    axis_fit, (left, _, right, _) = axes.axis_fit(True), axes.frame
    zero = axis_fit.line.pixel(0) if axis_fit else left
    return zero if abs(zero - left) < 0.12 * (right - left) else left


def _share(plot: Plot, name: str) -> float:
    return plot.maps.share(name) * math.prod(plot.maps.shape) / area(plot.frame)


def _cells(plot: Plot, name: str) -> float:
    """The area of the plot that a map is sure of, in cells at the fine stride."""
    window = box_window(tuple(np.divide(plot.frame, plot.maps.cell(name))), 2).within(frame_of(plot.maps.grid(name)))
    sure = plot.maps.grid(name)[window.slices] > 0.5
    if name == "bar":  # a thick line that is nearly level looks like one
        sure = sure & ~grow(plot.maps.grid("line")[window.slices] > 0.3)
    return float(np.count_nonzero(sure) * (plot.maps.cell(name) / plot.maps.cell("bar")) ** 2)


def _boxed_medians(plot: Plot) -> float:
    """The cells of medians that have a box's edge near them."""
    return float(np.count_nonzero((plot.maps.grid("median") > 0.5) & grow(plot.maps.grid("edge") > 0.6, 5)))


def _is_upright(plot: Plot, axes: Axes) -> bool:
    """Whether values run up and down. Where the axes do not say, the bars do: they share a breadth and a baseline."""
    across, up = axes.axis_fit(True), axes.axis_fit(False)
    name = max(("bar", "box"), key=lambda one: _cells(plot, one))
    if across and up and _cells(plot, name) < _cells(plot, "line"):  # a thick step looks like a bar
        return True
    if _cells(plot, name) < LEAST_SOLID:
        return bool(up) or not across or False not in axes.rows or _is_long(plot, "line")
    if name == "box" and (medians := components(plot.maps.grid("median") > 0.5)[1]):  # which lie across the values
        height, width = np.sum([window.shape for window in medians], axis=0)
        if max(height, width) > 2 * min(height, width):
            return bool(width > height)
    _, windows, areas = components(
        (plot.maps.grid("bar") > 0.5) & (plot.maps.grid("edge") < 0.5) if name == "bar" else plot.maps.grid(name) > 0.5
    )
    boxes = np.array([window for window, size in zip(windows, areas, strict=True) if size > 3]).reshape(-1, 4)

    def alike(values: np.ndarray) -> float:
        return float((np.abs(values[:, None] - values) <= 1).mean()) if len(values) else 0.0

    standing = alike(boxes[:, 2] - boxes[:, 0]) + max(alike(boxes[:, 3]), alike(boxes[:, 1]))
    lying = alike(boxes[:, 3] - boxes[:, 1]) + max(alike(boxes[:, 0]), alike(boxes[:, 2]))
    standing += 0.3 * float(np.mean(np.diff(boxes[:, 1::2]) > np.diff(boxes[:, ::2])) - 0.5) if len(boxes) else 0
    return standing + 0.6 * (bool(up) - bool(across)) >= lying


def _is_long(plot: Plot, name: str) -> bool:
    """Whether a map has something in most of the plot's columns."""
    return float((plot.maps.grid(name) > 0.6).any(axis=0).sum()) * plot.maps.cell(name) > 0.6 * (
        plot.frame[2] - plot.frame[0]
    )


def _baseline(view: Upright, axes: Axes, blocks: Sequence[Block]) -> float:
    """Where bars start: at zero if the plot has it, and else where most of them do."""
    axis_fit, (low, high) = axes.axis_fit(not view.upright), span(axes.frame, not view.upright)
    zero = axis_fit.line.pixel(0) if axis_fit and not axis_fit.dated else math.inf
    rising = axis_fit.line.slope > 0 if axis_fit else not view.upright
    end, count = shared_end(blocks, view.px, not rising) if blocks else (low if rising else high, 0)
    if (
        not axis_fit
        and count < 0.7 * len(set(lane_indices(blocks)))
        and (seam := shared_seam(view, blocks)) is not None
    ):
        return seam
    at_zero = sum(min(abs(block.top - zero), abs(block.bottom - zero)) < 4.5 * view.px + 1 for block in blocks)
    return (
        zero
        if low - view.plot.size <= zero <= high + view.plot.size
        and at_zero >= (0.6 if low + view.plot.size < zero < high - view.plot.size else 0.2) * count
        else end
    )


def _solids(view: Upright, axes: Axes, feet: Sequence[float], only: Sort | None) -> list[Trace]:
    """Bars or boxes, whichever the network sees more of."""
    plot = view.plot
    name = only or ("box" if _cells(plot, "box") + 3 * _boxed_medians(plot) > _cells(plot, "bar") else "bar")
    if (
        name == "box"
        and (only or _cells(plot, "box") + _boxed_medians(plot) > LEAST_SOLID)
        and (blocks := find_boxes(view))
    ):
        return box_traces(view, blocks, feet)
    if name != "bar" or (
        not only and (_cells(plot, "bar") < LEAST_SOLID or _share(plot, "bar") < _share(plot, "area"))
    ):
        return []
    if not (blocks := find_blocks(view)):
        return []
    if not only and float_between_whiskers(view, blocks) and (boxes := find_boxes(view, "bar")):
        return box_traces(view, boxes, feet)
    # The network may fill blank room beside a bar. With no outline, it counts only where it stands on the baseline.
    inked = [
        one for one in blocks if one.outline or one.look.gap(flat_look(plot.background)) > plot.page.faintest
    ] or blocks
    axis_fit = axes.axis_fit(not view.upright)
    if axis_fit and not axis_fit.breaks and not axis_fit.dated:
        zero = baseline_of(axis_fit.line.pixel(0), *span(axes.frame, not view.upright), axis_fit.line.slope > 0)
        if floating := floating_traces(view, blocks, zero, feet):
            return floating
    baseline = _baseline(view, axes, inked)
    blocks = [
        one for one in blocks if one in inked or min(abs(one.top - baseline), abs(one.bottom - baseline)) < plot.size
    ]
    stacks = find_stacks(view, blocks, baseline)
    # A patch or two among the points or lines of a plot with two scales is a note or a span.
    stray = len(stacks) < 3 and len(feet) > len(stacks)
    # Stubs that are all narrower and shorter than a letter are ticks.
    stubs = all(max(one.breadth, one.bottom - one.top) < plot.size for stack in stacks for one in stack)
    stray = bool((stray or stubs) and axes.axis_fit(view.upright) and not only)
    for gap in axis_fit.breaks if axis_fit else ():
        stacks = [across_break(stack, blocks, baseline, gap, 2 * JOINED * view.px) for stack in stacks]
    return bar_traces(view, stacks, baseline, feet) if stacks and not stray else []


def _beside(solid: Sequence[Trace], traces: Sequence[Trace], plot: Plot) -> list[Trace]:
    """Among bars or means, a scrap of line is a bracket or an outline."""

    def is_scrap(trace: Trace) -> bool:
        width = np.ptp([mark.at.real for mark in trace.marks])
        least = (0.45 if solid else 0.2) * (plot.frame[2] - plot.frame[0])
        others = any(other is not trace and other.role == "data" for other in traces)
        return trace.sort == "line" and not trace.entry and not trace.style.marker and others and width < least

    return [trace for trace in traces if not is_scrap(trace)]


def _is_function(view: Upright, trace: Trace, feet: Sequence[float]) -> bool:
    """Whether a series of markers has one value for each x: it is a line, or means with error bars at the labels."""
    if not trace.style.marker or trace.role != "data" or trace.sort == "line":
        return bool(trace.style.marker) and trace.sort == "line" and not trace.closed
    reach = place_at(0, 0.7 * trace.style.marker_size + 1, view.upright) * np.array([-1, 1])
    stems = view.plot.maps.at("whisker", np.array([mark.at for mark in trace.marks])[:, None] + reach).max(axis=1)
    places = np.sort([along(mark.at, view.upright) for mark in trace.marks])
    return bool(np.mean(stems > 0.3) > 0.5 and np.sum(np.diff(places) > trace.style.marker_size) < len(feet))


def _whiskered(view: Upright, trace: Trace, axes: Axes, dotted: bool) -> Trace:
    bare = trace.sort == "line" and not trace.style.marker
    if trace.sort in ("area", "box") or len(trace.marks) > 300 or (bare and (trace.smooth or trace.role != "data")):
        return trace
    ways = [place_at(0, 1, view.upright)]
    if trace.sort != "bar" and not bare and axes.axis_fit(view.upright):
        ways.append(place_at(1, 0, view.upright))
    trace = with_whiskers(view.plot, trace, ways, dotted)
    if trace.sort != "bar" or trace.stacked:
        return trace
    return replace(trace, marks=to_outer_edges(trace.marks, 0.25 * view.plot.size, 0.6))


def _rank(plot: Plot, trace: Trace) -> tuple[bool, int]:
    """Data first. A stack keeps its order, and other series take the legend's."""
    keyed = trace.entry is not None and not trace.stacked and trace.sort != "area"
    return trace.role != "data", list(plot.legend).index(
        trace.entry
    ) if keyed and trace.entry else -1 if trace.stacked else 99
