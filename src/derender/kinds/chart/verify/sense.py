"""Marks that redraw the plot, and yet are not as data would be: doubled, merged, parted or unlike their series."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_high

import numpy as np

from derender.kinds.chart.formats.tables import nearest_tick
from derender.kinds.chart.marks.model import Mark, along
from derender.kinds.chart.page import box_window
from derender.kinds.chart.placing import censored_places
from derender.kinds.chart.structure import Chart, Datum, Series
from derender.kinds.chart.verify.marks import Drawn, dots_on
from derender.kinds.chart.verify.sight import Sight, called
from derender.kinds.chart.verify.words import Words
from derender.scene.base import Array, Problem
from derender.scene.boxes import gap_between, gap_to, span
from derender.vision.pixels import runs

ROUGH_LINE, ROUGH_BAR = 0.01, 0.02  # the error from which a value is rough: of the axis, and of the bars' reach
STRAIGHT_PX = 2.0
DWARFING = 1.4  # times the next longest bar
MOST_ROUGH = 0.1  # of a series' points


def odd_marks(chart: Chart, drawn: Sequence[Drawn], sight: Sight, words: Words) -> Iterator[Problem]:
    data = [one for one in drawn if one.series.role == "data" and one.points]
    for one in drawn:
        hidden = [k for k, point in enumerate(one.points) if point.hidden and one in data]
        yield from one.problem("hidden_marks", "{} are covered or do not show, so they are guesses.", hidden)
    if chart.type == "gantt":
        return
    for one in data:
        yield from _series_faults(one, chart.data, drawn, sight)
        yield from one.problem("hidden_marks", "{} reach the end of the axis, and may go on.", _at_the_end(one, sight))
        yield from idle_vertices(one.series)
        yield from _lines_run_under(one, data)
        over = np.array(censored_places(chart, one.series)) - 1j * (one.trace.style.line_width / 2 + 1.2)
        if len(over) and not sight.inked(over[:, None] + np.arange(-1, 2)).any(axis=1).all():
            message = f"The picture has no mark at a censored time of {called(one.series)}."
            yield Problem(code="no_ink", message=message, elements=(one.series.id,))
    yield from _covered_summaries(data, [one for one in drawn if one.series.role == "individual"], sight)
    for violin in chart.violins:
        if sum(not gap_to(violin, at) for one in data for at in one.places.tolist()) != 1:
            message = "No median was found in this violin, or more than one."
            yield Problem(code="unexplained_ink", message=message, box=violin)
    yield from _parted_groups(chart.data)
    yield from _stack_faults(chart.data, sight)
    count, lone = sum(len(one.points) for one in data), all(one.trace.sort == "scatter" for one in data)
    if lone and count < 3 and sum(not gap_between(text.box, chart.frame) for text in words.unused) > 3 * count:
        yield Problem(code="doubtful_chart", message="There are few marks and many words, so this may be no chart.")


def break_faults(chart: Chart, drawn: Drawn) -> Iterator[Problem]:
    for axis in (
        one
        for one in chart.axes
        if one.breaks and drawn.series.role == "data" and one.id in (drawn.series.x_axis, drawn.series.y_axis)
    ):
        rim = 2 if drawn.trace.sort == "bar" else -1  # a bar that ends in the break is cut off at its edge
        inside = [
            k
            for k, mark in enumerate(drawn.trace.marks)
            if any(
                start - rim < along(at, axis.horizontal) < end + rim
                for start, end in axis.breaks
                for at in (mark.at, *mark.whiskers)
            )
        ]
        yield from drawn.problem(
            "uneven_axis", "{} lie where a broken axis has no scale, so their values are not known.", inside
        )


def _series_faults(drawn: Drawn, chart: Chart, every: Sequence[Drawn], sight: Sight) -> Iterator[Problem]:
    """A mark that is unlike the rest of its series was likely misread, although it redraws."""
    series, points = drawn.series, drawn.points
    arms = [(point.low is not None) + (point.high is not None) for point in points]
    usual = min(1, median_high(arms)) if series.mark == "bar" else median_high(arms)  # a dark bar hides one arm
    bare = [k for k, count in enumerate(arms) if count < usual and not series.band and _may_have_arm(drawn, k, sight)]
    bare = [k for k in bare if not _are_equal(drawn.trace.marks[k], every, sight)]
    yield from drawn.problem("unread_error_bar", "{} lack an error bar, or half of one. It may be hidden.", bare)
    outside = [k for k, point in enumerate(points) if not (series.band or series.stacked) and _is_outside(point)]
    yield from drawn.problem("doubtful_error_bar", "{} lie outside their own error bars.", outside)
    places = np.array([along(mark.at, drawn.upright) for mark in drawn.trace.marks])
    breadths = np.array([mark.breadth for mark in drawn.trace.marks])
    if series.mark in ("bar", "box") and len(points) > 2:
        odd = (np.abs(places[:, None] - places) < 0.7 * breadths).sum(axis=1) > 1
        odd |= breadths < 0.4 * np.median(breadths) * (chart.type != "histogram")
        yield from drawn.problem("doubtful_mark", "{} are slivers, or lie on others.", np.flatnonzero(odd))
    one_each = series.mark in ("bar", "box") or all(point.low is not None for point in points)  # as in a forest plot
    ticks = [nearest_tick(chart.axes[0], point) if one_each else None for point in points]
    counts = Counter(ticks)
    twice = [k for k, tick in enumerate(ticks) if tick is not None and counts[tick] > 1]
    yield from drawn.problem("repeated_label", "{} share their category with another.", twice)
    if series.mark == "line" and series.style.marker and not series.closed and len(points) > 3:
        stacked = np.flatnonzero(np.abs(np.diff(places)) < np.where(drawn.proof.placed[1:], 0.01, 1))
        yield from drawn.problem("doubtful_mark", "{} stand over others of the same line.", stacked[: len(points) // 3])
    if series.stacked and series.name and 3 * len(points) < max(len(one.points) for one in chart.series):
        message = f"Most stacks show no part of {called(series)}. It may be too thin to see, or lie under text."
        yield Problem(code="hidden_marks", message=message, affects="coverage")
    if len(rough := _rough(series, chart)) > MOST_ROUGH * len(points):
        yield from drawn.problem("rough_values", "{} are too small, steep or crowded to be measured well.", rough)


def _is_outside(point: Datum) -> bool:
    value = point.y or 0
    return (point.low is not None and point.low > value + point.error) or (
        point.high is not None and point.high < value - point.error
    )


def _lines_run_under(drawn: Drawn, data: Sequence[Drawn]) -> Iterator[Problem]:
    """A line of markers that stops on another, which goes on, may go on beneath it."""
    style = drawn.trace.style
    if drawn.trace.sort != "line" or not style.marker or drawn.proof.placed.all() or not drawn.upright:
        return
    for end, way in ((min(drawn.places, key=np.real), -1), (max(drawn.places, key=np.real), 1)):
        for other in (one for one in data if one is not drawn and one.trace.sort == "line"):
            beyond = np.count_nonzero(way * (other.places.real - end.real) > style.marker_size)
            if beyond > 1 and np.abs(other.places - end).min() < 0.8 * style.marker_size:
                message = f"The line of {called(drawn.series)} ends on another, and may go on under it."
                yield Problem(code="hidden_marks", message=message, affects="coverage", elements=(drawn.series.id,))
                return


def _at_the_end(drawn: Drawn, sight: Sight) -> list[int]:
    """The few bars that run to the plot's far side and dwarf the rest. A share of 1 or 100% ends there by right."""
    marks, level = drawn.trace.marks, not drawn.upright
    if drawn.trace.sort != "bar" or drawn.series.stacked:
        return []
    ending = [min(abs(along(m.at, level) - side) for side in span(sight.frame, level)) < sight.slack for m in marks]
    lengths = np.array([abs(mark.at - (mark.base or mark.at)) for mark in marks])
    rest = lengths[~np.array(ending, bool)].max(initial=0)
    return [
        k
        for k, point in enumerate(drawn.points)
        if ending[k] and lengths[k] > DWARFING * rest > 0
        if not (point.printed or drawn.proof.placed[k] or k in drawn.proof.cut)
        if not (any(abs((point.y or 0) / top - 1) < 0.01 for top in (1, 100)))
    ]


def _are_equal(mark: Mark, every: Sequence[Drawn], sight: Sight) -> bool:
    """Whether a mean's observations all lie level with it, so that it has no error bar to speak of."""
    dots = dots_on(mark, every)
    return bool(len(dots) > 1 and np.abs(dots).max() < 1.3 * sight.slack)


def _may_have_arm(drawn: Drawn, index: int, sight: Sight) -> bool:
    """Whether there is ink just beyond a mark on a side that has no error bar. With none, it has no arm to be read."""
    if drawn.proof.placed[index] and drawn.proof.arms and drawn.proof.armed is not None:
        return bool(drawn.proof.armed[index])
    mark, reach = drawn.trace.marks[index], drawn.trace.style.marker_size / 2 + sight.slack
    ways = [way for way in (drawn.up, -drawn.up) if not any(((end - mark.at) / way).real > 0 for end in mark.whiskers)]
    if drawn.trace.sort == "bar":
        ways = [way for way in ways if ((mark.at - (mark.base or 0)) / way).real >= 0]
    beyond = mark.at + np.outer(ways, reach + np.arange(2))
    return bool(sight.inked(beyond).all(axis=1).any())


def _covered_summaries(data: Sequence[Drawn], individuals: Sequence[Drawn], sight: Sight) -> Iterator[Problem]:
    """Dots redraw just as well whatever lies under them, so a whisker's end among them needs other proof.

    That is another arm of its length, or the dots' own SD or SE. A box's whisker ends at an observation by right.
    """
    dots = np.concatenate([np.zeros(0), *(one.places for one in individuals)])
    reach = max((one.trace.style.marker_size for one in individuals), default=0) * 0.7
    for one in (one for one in data if len(dots) and one.trace.sort != "box"):
        marks = {k: mark for k, mark in enumerate(one.trace.marks) if mark.whiskers}
        arms = {k: np.abs(np.array(mark.whiskers) - mark.at) for k, mark in marks.items()}
        spreads = {k: _spreads(dots_on(mark, individuals)) for k, mark in marks.items()}
        # All of a series' error bars mean the same.
        meaning = int(
            np.sum([np.abs(arms[k].mean() - spreads[k]) < sight.slack for k in marks] or [0], axis=0).argmax()
        )
        covered = []
        for k, mark in marks.items():
            under = np.abs(dots - np.array(mark.whiskers)[:, None]).min(axis=1) < reach
            lengths = (*arms[k][~under], spreads[k][meaning])
            held = not under.any() or any(
                np.abs(arms[k][under] - length).max() < 0.7 * sight.slack for length in lengths
            )
            covered += [] if held or one.proof.arms.issuperset(mark.whiskers) else [k]
        yield from one.problem("doubtful_error_bar", "Dots lie on the ends of the error bars of {}.", covered)


def _spreads(dots: Array) -> Array:
    """Their SD and their SE."""
    return np.asarray(dots.std(ddof=1) / np.array([1, len(dots) ** 0.5]) if len(dots) > 2 else np.full(2, np.inf))


def idle_vertices(series: Series) -> Iterator[Problem]:
    """Points with no label, at none of which the line bends, were only put in between the true ones."""
    named = np.array([point.at for point in series.points if point.x != ""])
    blank = np.array([point.at for point in series.points if point.x == ""])
    if series.mark == "line" and len(blank) > len(named) > 3 and np.abs(np.diff(named[:, 1], 2)).max() > 8:
        inner = blank[(blank[:, 0] > named[0, 0]) & (blank[:, 0] < named[-1, 0])]
        if np.abs(np.interp(inner[:, 0], *named.T) - inner[:, 1]).max(initial=0) < STRAIGHT_PX:
            message = f"The points of {called(series)} that have no label may be none: it runs straight through them."
            yield Problem(code="missing_labels", message=message)


def _parted_groups(chart: Chart) -> Iterator[Problem]:
    """Where bars side by side make groups, a label that was read in pieces gives one group several names."""
    bars = [
        (span(p.box, chart.axes[0].horizontal), p.x) for s in chart.series if s.mark == "bar" for p in s.points if p.box
    ]
    pairs = [
        (a, b)
        for (left, a), (right, b) in pairwise(sorted(bars, key=lambda bar: bar[0]))
        if abs(right[0] - left[1]) < 2
    ]
    parted = [(a, b) for a, b in pairs if a != b]
    gapped = len(pairs) < len(bars) - 1 and len(parted) < len(pairs)
    if parted and gapped and chart.axes[0].scale == "category" and not any(series.stacked for series in chart.series):
        message = 'One group of bars has both the labels "{}" and "{}". A text hint would settle it.'
        yield Problem(code="doubtful_text", message=message.format(*parted[0]))


def _stack_faults(chart: Chart, sight: Sight) -> Iterator[Problem]:
    """Two parts in like colours redraw well as one. It then has the colour of another series along some of it."""
    stacked = [
        series for series in chart.series if series.stacked and series.mark == "bar" and not series.style.hatched
    ]
    colours, upright = np.array([series.style.color for series in stacked]), chart.axes[0].horizontal
    for index, series in enumerate(stacked):
        for point in series.points if len(series.points) < len(chart.axes[0].ticks) else ():
            window = box_window(point.box or (0, 0, 0, 0), -3)
            part = sight.page.pixels[window.within(sight.page.window).slices]
            if part.size and not point.color:
                gaps = np.linalg.norm(np.median(part, axis=int(upright))[:, None] - colours, axis=2)
                if np.diff(runs(gaps.min(axis=1) < 0.4 * gaps[:, index] - 4)).max(initial=0) > 0.5 * sight.size:
                    message = f"A bar of {called(series)} is partly in the colour of another series."
                    yield Problem(code="wrong_colour", message=message, box=point.box, elements=(point.id,))
                    break


def _rough(series: Series, chart: Chart) -> list[int]:
    x, y, points = chart.axis(series.x_axis), chart.axis(series.y_axis), series.points
    if not (x and y) or series.mark not in ("line", "bar") or series.smooth:
        return []
    errors = np.array([abs(y.pixel_of((p.y or 1) + p.error) - y.pixel_of(p.y or 1)) for p in points])
    if series.mark == "bar":
        ends = [end for one in chart.series for p in one.points if p.box for end in span(p.box, y.horizontal)]
        return [k for k, error in enumerate(errors) if error > ROUGH_BAR * np.ptp(ends)]
    steps = np.diff([point.at for point in points], axis=0).reshape(-1, 2)
    if len(steps) > 1 and x.scale == "linear" and not series.style.marker and np.ptp(steps[:, 0]) > 3:
        # Nothing but the ink says at which x its corners are, and on a slope that doubt is one in y.
        slopes = np.abs(steps[:, 1]) / np.abs(steps[:, 0]).clip(1)
        slopes *= np.mean(steps[:, 1] == 0) < 0.4  # each corner of a staircase has a tread that gives its height
        slips = np.array([abs(x.pixel_of(p.x_error) - x.pixel_of(0)) for p in points])
        errors = np.hypot(errors, slips * np.maximum(np.r_[slopes, 0], np.r_[0, slopes])) * (errors > 0)
    most = ROUGH_LINE * np.ptp(span(chart.frame, y.horizontal))
    return [k for k, error in enumerate(errors) if error > most]
