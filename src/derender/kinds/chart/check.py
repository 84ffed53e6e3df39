"""Checking a chart: it must redraw the plot from its values, and its text and calibration must hold together."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from derender.kinds.chart.axes.notes import factor_in
from derender.kinds.chart.legend import Entry
from derender.kinds.chart.marks.model import Proposal, Trace
from derender.kinds.chart.marks.paint import Redraw
from derender.kinds.chart.marks.samples import colour_gap
from derender.kinds.chart.naming import MOST_PLACES, OTHER_COLOUR, called, cut_labels, name_faults, text_faults
from derender.kinds.chart.numbers import guesses
from derender.kinds.chart.oddities import odd_marks
from derender.kinds.chart.page import Page, box_window
from derender.kinds.chart.placing import placed
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Axis, Chart, Series
from derender.scene.base import Array, Box, Problem
from derender.scene.boxes import bounds, gap_between, span
from derender.scene.model import Text
from derender.vision.check import Verdict
from derender.vision.pixels import components, grow, runs, shrink
from derender.vision.plotted.tints import distance

MOST_RESIDUAL_PX = 1.6  # of ticks or labels from their scale


def check_plot(chart: Chart, page: Page, plot: Plot, legend: Sequence[Entry], texts: Sequence[Text]) -> Verdict:
    """For a chart with axes. `texts` are the scene's, with their ids."""
    marks = placed(chart).moved(-plot.window.origin)
    redraw = Redraw(plot, marks.traces, marks.upright)
    missed = redraw.missed & ~plot.blind
    explained = 1 - (np.count_nonzero(missed) + np.count_nonzero(redraw.phantom)) / max(1, int(plot.inked.sum()))
    parts = [
        *chart.axes,
        *chart.series,
        *(t for axis in chart.axes for t in axis.ticks),
        *(p for s in chart.series for p in s.points),
    ]
    used = {ink for part in parts for ink in part.ink}
    unused = [
        t
        for t in texts
        if t.id not in used and gap_between(t.box, chart.frame) < 8 * page.type_size and t.text not in chart.title
    ]
    problems = [
        *_pixel_faults(plot, marks, missed, redraw),
        *(
            problem
            for series, trace in zip(chart.series, marks.traces, strict=True)
            for problem in _colour_faults(plot, series, trace, marks.upright)
        ),
        *(problem for axis in chart.axes for problem in axis_faults(axis, chart, page.type_size)),
        *odd_marks(chart, plot),
        *_cut_faults(chart, page, plot, legend),
        *name_faults(chart, page, legend, unused),
        *cut_labels(chart, page, legend, texts),
        *_unread_axes(chart, unused, page.type_size),
        *text_faults(chart, texts),
    ]
    return Verdict(max(0.0, float(explained)), tuple(problems))


def _pixel_faults(plot: Plot, marks: Proposal, missed: Array, redraw: Redraw) -> Iterator[Problem]:
    """Patches that are as large as a mark, or as a change in one. Crumbs of text and furniture are neither."""
    sizes = [trace.style.marker_size for trace in marks.traces if trace.sort == "scatter"]
    least = min([0.45 * plot.size**2] + [0.25 * size**2 for size in sizes])
    strong = distance(plot.pixels, plot.ground) > 45 + 1.5 * plot.noise
    own = np.isin(plot.tints.label, _own_tints(plot, marks.traces)) if missed.any() else missed
    solid = all(trace.sort in ("bar", "area") for trace in marks.traces)
    letters = [k for k, colour in enumerate(plot.tints.colours) if plot.is_lettering(colour)] if missed.any() else []
    crumbs = (np.isin(plot.tints.label, letters) if letters else False) | (_near_text(plot) & ~own)
    faults = missed & (strong | shrink(missed)) & (~crumbs | grow(shrink(missed, 2), 2))
    if solid:  # the outer half of an outline
        faults &= ~grow(redraw.covered) | grow(faults & ~grow(redraw.covered))
    for box in _patches(faults, least, plot, solid):
        yield Problem(
            code="unexplained_ink",
            message="Some ink in the plot is not accounted for: a mark may be missing or wrong.",
            box=box,
        )
    for box in _patches(redraw.phantom, 1 if sizes else 0.6 * plot.size, plot, False):
        yield Problem(code="no_ink", message="The values put a mark where the picture has none.", box=box)


def _own_tints(plot: Plot, traces: Sequence[Trace]) -> list[int]:
    colours = [np.array(trace.style.color) for trace in traces]
    return [k for k, tint in enumerate(plot.tints.colours) if min(math.dist(tint, colour) for colour in colours) < 30]


def _near_text(plot: Plot) -> Array:
    return grow(plot.blind, 2)


def _patches(mask: Array, least: float, plot: Plot, solid: bool) -> list[Box]:
    """Among solid marks, only a patch that is itself solid or long can be one."""
    labels, windows, _ = components(grow(mask))
    areas = np.bincount(labels[mask], minlength=len(windows) + 1)[1:]
    thick = np.bincount(labels[shrink(mask)], minlength=len(windows) + 1)[1:]
    found = [
        (area, window)
        for area, core, window in zip(areas, thick, windows, strict=True)
        if area >= least and (not solid or core > 0.2 * least or max(window.shape) > 4 * plot.size)
    ]
    x, y = plot.window.x0, plot.window.y0
    return [(w.x0 + x, w.y0 + y, w.x1 + x, w.y1 + y) for _, w in sorted(found, key=lambda pair: -pair[0])[:MOST_PLACES]]


def _colour_faults(plot: Plot, series: Series, trace: Trace, upright: bool) -> Iterator[Problem]:
    """A redraw in one colour would not notice marks that have changed series."""
    if trace.sort == "bar":
        for point, mark in zip(series.points, trace.marks, strict=False):
            part = plot.pixels[box_window(mark.box(upright), -2).within(plot.window._replace(x0=0, y0=0)).slices]
            colour = np.array(point.color or series.style.color)
            if min(part.shape[:2]) > 1 and (distance(part[::2, ::2], colour) < 45 + plot.noise).mean() < 0.2:
                yield Problem(
                    code="wrong_colour", message=f"A bar of {called(series)} is not in its colour.", box=point.box
                )
    elif trace.sort in ("line", "scatter") and not trace.style.dash and not trace.style.hollow and len(trace.marks) > 1:
        places = np.array([mark.at for point, mark in zip(series.points, trace.marks, strict=False) if not point.color])
        tints = [
            k
            for k, tint in enumerate(plot.tints.colours)
            if colour_gap(tint, np.array(series.style.color), plot.ground) < OTHER_COLOUR / 2
        ]
        shown = grow(np.isin(plot.tints.label, tints), 2) | plot.blind
        held = shown[
            places.imag.astype(int).clip(0, len(shown) - 1), places.real.astype(int).clip(0, shown.shape[1] - 1)
        ]
        if len(held) and held.mean() < 0.6:
            yield Problem(code="hidden_marks", message=f"Much of {called(series)} is hidden, or not in its colour.")
    if any(point.hidden for point in series.points):
        message = f"Some marks of {called(series)} are covered, so that their values or number are uncertain."
        yield Problem(code="hidden_marks", message=message)


def axis_faults(axis: Axis, chart: Chart, size: float) -> Iterator[Problem]:
    where = f"the {axis.side} axis"
    advice = "A hint with two of its ticks would settle it."
    if axis.scale == "category":
        used = Counter(point.x for series in chart.series for point in series.points)
        labels = Counter(tick.label for tick in axis.ticks)
        if used[""] and not _is_thinned(axis):
            yield Problem(
                code="missing_labels", message=f"Some marks have no label on {where}. A text hint can give one."
            )
        if twice := [label for label, count in labels.items() if label and count > 1]:
            yield Problem(code="repeated_label", message=f'The label "{twice[0]}" is on {where} more than once.')
        return
    known = [tick for tick in axis.ticks if tick.value is not None]
    if len(axis.calibration) > 2:
        yield Problem(
            code="uneven_axis",
            message=f"The ticks of {where} are not on one scale: it is broken or uneven, or a label was misread. "
            "Values are taken between neighbouring ticks.",
        )
    outvoted = [tick for tick in axis.ticks if tick.value is None]
    if (
        axis.origin == "picture"
        and axis.drawn
        and (len(outvoted) > 0.26 * len(known) or len(known) < 3 - (axis.scale == "log"))
    ):
        yield Problem(code="doubtful_axis", message=f"Too few labels of {where} agree on its scale. {advice}")
    strays = [abs(axis.pixel_of(tick.value or 0) - tick.at) for tick in known]
    if axis.residual > MOST_RESIDUAL_PX + 0.06 * size or max(strays, default=0) > 1:
        yield Problem(code="doubtful_axis", message=f"The ticks of {where} lie off its scale. {advice}")


def _is_thinned(axis: Axis) -> bool:
    """Whether labels are printed at every second or third category, as programs do when they would collide."""
    named = [k for k, tick in enumerate(axis.ticks) if tick.label]
    steps = np.diff([tick.at for tick in axis.ticks])
    even = len(named) > 2 and np.ptp(steps) < 2.5 + 0.1 * steps.min()  # or they are groups of bars, each with a label
    return bool(even and len(set(np.diff(named))) == 1 and named[1] - named[0] > 1)


def _cut_faults(chart: Chart, page: Page, plot: Plot, legend: Sequence[Entry]) -> Iterator[Problem]:
    """Bars in a series' colour that stand on the baseline beyond the frame were missed."""
    lines = [
        np.array(series.style.color)
        for series in chart.series
        if series.mark == "line" and np.ptp(series.style.color) > 40
    ]
    rim = np.concatenate([*plot.pixels[[0, -1]], plot.pixels[:, 0], plot.pixels[:, -1]])
    if any((distance(rim, colour) < 30).any() for colour in lines):
        yield Problem(code="outside_frame", message="A line goes on beyond the plot that was read.", box=chart.frame)
    bars = [point.box for series in chart.series if series.mark == "bar" for point in series.points if point.box]
    if not bars:
        return
    upright = chart.axes[0].horizontal
    breadth = float(np.median([np.ptp(span(bar, upright)) for bar in bars]))
    ends = [round(end) for bar in bars for end in span(bar, not upright)]
    base = max(set(ends), key=lambda end: (sum(abs(end - other) <= 1 for other in ends), end if upright else -end))
    pixels = page.pixels if upright else page.pixels.swapaxes(0, 1)
    rows = pixels[np.clip([base - 4, base + 3], 0, len(pixels) - 1)]
    colours = [
        np.array(series.style.color) for series in chart.series if math.dist(series.style.color, page.ground) > 60
    ]
    low, high = span(chart.frame, upright)
    for row in rows if colours and breadth > 3 else ():
        for start, end in runs(
            np.min([distance(row, colour) for colour in colours], axis=0) < 15 + plot.noise
        ).tolist():
            box = (start, base - 4, end, base + 4) if upright else (base - 4, start, base + 4, end)
            keyed = any(gap_between(box, entry.extent) == 0 for entry in legend)
            if (start < low - 3 or end > high + 3) and end - start > max(0.7 * breadth, 0.6 * plot.size) and not keyed:
                yield Problem(code="outside_frame", message="There are bars beyond the plot that was read.", box=box)
                return


def _unread_axes(chart: Chart, unused: Sequence[Text], size: float) -> Iterator[Problem]:
    """Numbers beside the plot that nothing explains may be a second axis, or a factor."""
    for text in unused:
        if factor_in(text.text):
            yield Problem(
                code="unused_factor",
                message=f'"{text.text}" may be the factor of an axis, and was not applied.',
                box=text.box,
            )
    x0, y0, x1, y1 = chart.frame
    beside = [
        t
        for t in unused
        if guesses(t) and y0 - size < t.center[1] < y1 + size and gap_between(t.box, chart.frame) < 2 * size
    ]
    for column in ([t for t in beside if t.center[0] < x0], [t for t in beside if t.center[0] > x1]):
        if len(column) > 2 and len({text.text for text in column}) > 2:
            message = "Some numbers beside the plot were not understood. If they are an axis, give two of its ticks."
            yield Problem(code="unread_axis", message=message, box=bounds(text.box for text in column))
