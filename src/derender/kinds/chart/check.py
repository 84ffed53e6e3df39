"""Checking a chart: it must redraw the plot from its values, and its text and calibration must hold together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from derender.kinds.chart.axes.notes import factor_in
from derender.kinds.chart.marks.model import Marks, Trace
from derender.kinds.chart.marks.paint import Redraw
from derender.kinds.chart.naming import MOST_PLACES, OTHER_COLOUR, called, cut_labels, name_faults, text_faults
from derender.kinds.chart.numbers import guesses
from derender.kinds.chart.oddities import odd_marks
from derender.kinds.chart.page import Page, box_window
from derender.kinds.chart.placing import placed
from derender.kinds.chart.plot import Plot, colours_at
from derender.kinds.chart.structure import Axis, Chart, Series
from derender.scene.base import Array, Box, Problem
from derender.scene.boxes import around, bounds, gap_between
from derender.scene.model import Text
from derender.vision.check import Verdict
from derender.vision.pixels import components, grow, shrink
from derender.vision.plotted.tints import distance, mixture

STRONG_LEVELS = 40.0  # RGB distance from the background; paler ink is shading or a faint grid
MOST_RESIDUAL_PX = 1.6  # of ticks or labels from their scale


def check_plot(chart: Chart, plot: Plot, texts: Sequence[Text]) -> Verdict:
    """For a chart with axes. `texts` are the scene's, with their ids."""
    page, marks = plot.page, placed(chart)
    redraw = Redraw(plot, marks.traces, marks.upright)
    ink = plot.inked & ~plot.ignored & (plot.strength > STRONG_LEVELS + 1.5 * plot.noise)
    missed = redraw.missed & ink
    explained = 1 - (np.count_nonzero(missed) + np.count_nonzero(redraw.phantom)) / max(1, int(ink.sum()))
    ticks, points = (t for axis in chart.axes for t in axis.ticks), (p for one in chart.series for p in one.points)
    used = {ink for part in (*chart.axes, *chart.series, *ticks, *points) for ink in part.ink}
    near = [text for text in texts if gap_between(text.box, chart.frame) < 8 * page.type_size]
    unused = [text for text in near if text.id not in used and text.text not in chart.title]
    problems = [*_pixel_faults(plot, marks, missed, redraw)]
    for series, trace in zip(chart.series, marks.traces, strict=True):
        problems += _colour_faults(plot, series, trace, marks.upright) if series.role == "data" else ()
    for axis in chart.axes:
        problems += axis_faults(axis, chart.data, page.type_size)
    problems += [
        *odd_marks(chart.data, plot),
        *_covered_summaries(marks),
        *name_faults(chart, page, plot.legend, unused),
        *cut_labels(chart, plot.legend, texts),
        *_unread_axes(chart, page, unused),
        *text_faults(chart, texts),
    ]
    return Verdict(max(0.0, float(explained)), tuple(problems))


def _pixel_faults(plot: Plot, marks: Marks, missed: Array, redraw: Redraw) -> Iterator[Problem]:
    """Patches that are as large as a mark, or as a change in one."""
    sizes = [trace.style.marker_size for trace in marks.data if trace.sort == "scatter" and trace.style.marker]
    least = min([0.45 * plot.size**2] + [0.25 * size**2 for size in sizes])
    solid = all(trace.sort in ("bar", "area") for trace in marks.data)
    if solid:  # the outer half of an outline
        missed = missed & (~grow(redraw.covered) | grow(missed & ~grow(redraw.covered)))
    for box in _patches(missed, least, plot, solid):
        message = "Some ink in the plot is not accounted for: a mark may be missing or wrong."
        yield Problem(code="unexplained_ink", message=message, box=box)
    for box in _patches(redraw.phantom, 1 if sizes else 0.6 * plot.size, plot, False):
        yield Problem(code="no_ink", message="The values put a mark where the picture has none.", box=box)


def _covered_summaries(marks: Marks) -> Iterator[Problem]:
    """Dots redraw just as well whatever lies under them, so a mean or a whisker's end among them is unproved."""
    for dots in (trace for trace in marks.traces if trace.role == "individual"):
        places = np.array([mark.at for mark in dots.marks])
        ends = [end for trace in marks.data for mark in trace.marks for end in mark.whiskers or (mark.at,)]
        covered = [end for end in ends if np.abs(places - end).min() < dots.style.marker_size]
        if len(covered) > 0.2 * len(ends):
            message = "Dots lie on the ends of error bars or on the means, so that those are uncertain."
            yield Problem(code="hidden_marks", message=message, box=around(np.array(covered)))
            return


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
    return [(w.x0, w.y0, w.x1, w.y1) for _, w in sorted(found, key=lambda pair: -pair[0])[:MOST_PLACES]]


def _colour_faults(plot: Plot, series: Series, trace: Trace, upright: bool) -> Iterator[Problem]:
    """A redraw in one colour would not notice marks that have changed series."""
    if trace.sort == "bar" and not trace.style.hatched:
        for point, mark in zip(series.points, trace.marks, strict=False):
            part = plot.pixels[box_window(mark.box(upright), -2).within(plot.page.window).slices]
            colour = np.array(point.color or series.style.color)
            if min(part.shape[:2]) > 1 and (distance(part[::2, ::2], colour) < 45 + plot.noise).mean() < 0.2:
                yield Problem(
                    code="wrong_colour", message=f"A bar of {called(series)} is not in its colour.", box=point.box
                )
    elif trace.sort in ("line", "scatter") and not trace.style.dash and not trace.style.hollow and len(trace.marks) > 1:
        places = np.array([mark.at for point, mark in zip(series.points, trace.marks, strict=False) if not point.color])
        near = (places[:, None] + np.array([0, 1, -1, 1j, -1j, 2j, -2j])) if len(places) else np.zeros((0, 1))
        seen = colours_at(plot.pixels, near)
        share, off = mixture(seen, plot.ground, plot.ground + 1.5 * (np.array(series.style.color) - plot.ground))
        held = ((share > 0.25) & (off < OTHER_COLOUR / 2)).max(axis=1, initial=False)
        if len(held) and held.mean() < 0.6:
            yield Problem(code="hidden_marks", message=f"Much of {called(series)} is hidden, or not in its colour.")
    if any(point.hidden for point in series.points):
        message = (
            f"Some marks of {called(series)} are covered or do not show, so that their values or number are uncertain."
        )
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


def _unread_axes(chart: Chart, page: Page, unused: Sequence[Text]) -> Iterator[Problem]:
    """Numbers beside the plot that nothing explains may be a second axis, or a factor."""
    for text in unused:
        if factor_in(text.text):
            yield Problem(
                code="unused_factor",
                message=f'"{text.text}" may be the factor of an axis, and was not applied.',
                box=text.box,
            )
    (x0, y0, x1, y1), size = chart.frame, page.type_size
    unused = page.having("y_label", least=0.2, among=unused)
    beside = [
        t
        for t in unused
        if guesses(t) and y0 - size < t.center[1] < y1 + size and gap_between(t.box, chart.frame) < 2 * size
    ]
    for column in ([t for t in beside if t.center[0] < x0], [t for t in beside if t.center[0] > x1]):
        if len(column) > 2 and len({text.text for text in column}) > 2:
            message = "Some numbers beside the plot were not understood. If they are an axis, give two of its ticks."
            yield Problem(code="unread_axis", message=message, box=bounds(text.box for text in column))
