"""What the marks' places along the x axis mean: numbers, dates or categories."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from derender.kinds.chart.axes.axis_fits import AxisFit, dated_axis_fit
from derender.kinds.chart.axes.calibrate import Axes
from derender.kinds.chart.axes.calibrated_axes import CalibratedAxis, category_axis, number_axis
from derender.kinds.chart.axes.categories import (
    Category,
    even_places,
    find_categories,
    outer_level,
    parted,
    row_beside,
    sign_categories,
    with_missed_labels,
)
from derender.kinds.chart.detect.layout import Row, foot_of
from derender.kinds.chart.detect.signs import is_sign
from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.looks import flat_look
from derender.kinds.chart.marks.model import Mark, Marks, Trace, along
from derender.kinds.chart.page import Page
from derender.scene.base import Array
from derender.scene.boxes import centre, gap_to, span
from derender.scene.colours import as_colour
from derender.scene.model import Text

DODGE_PX = 4.0  # between series that are set side by side at a label, at least
STEP_SLACK_PX = 2.5
FINEST_PITCH_PX = 4.0  # of a lattice on which a line's vertices can still be told apart


def lattices_of(page: Page, axes: Axes) -> list[Array]:
    """Sets of x at which the points of a line may well lie, the coarsest first: the ticks, and parts of their step."""
    guide, row, frame = axes.axis_fit(True), axes.rows.get(True), axes.frame
    if guide and not (guide.uneven or guide.line.log or guide.dated):
        values = np.array([tick.value for tick in guide.ticks if tick.value is not None])
        step = float(np.abs(np.diff(values)).min())
        start, pitch = guide.line.pixel(values[0]), abs(guide.line.slope) * step
        parts = [part for part in range(1, 13) if part == 1 or (step / part).is_integer()]
    else:
        places = even_places(page, row) if row else None
        if places is None:
            return []
        start, pitch, parts = places[0], places[1] - places[0], [1, 2, 3, 4]
    low, high = span(frame, True)
    pitches = [pitch / part for part in parts if pitch / part >= FINEST_PITCH_PX]
    return [start + one * np.arange(np.ceil((low - 3 - start) / one), (high + 3 - start) / one) for one in pitches]


def position_axis(ledger: Ledger, axes: Axes, marks: Marks, scale: str | None) -> tuple[CalibratedAxis, Marks]:
    """The x axis, and the marks with each line taken at the categories if it has any. `scale` is a user's word."""
    page, frame, horizontal = ledger.page, axes.frame, marks.upright
    axis_fit, row = axes.axis_fit(horizontal), axes.rows.get(horizontal)
    if axis_fit and (axis_fit.origin == "user" or not row):
        return number_axis(ledger, axis_fit, frame, "x", "x"), marks
    data = replace(marks, traces=tuple(marks.data))
    places = _places(data, row) if data.traces else None
    signed = _signed(ledger, data, places, row) if horizontal and not axis_fit else None
    if signed:
        places = [one.at for one in signed]
        row = Row(True, tuple(one.texts[-1] for one in signed if one.texts))
    if places and not signed and not axis_fit and (not row or len(row.texts) < 0.8 * len(places)):
        bases = [
            along(mark.base, not horizontal)
            for trace in data.traces
            if trace.sort == "bar"
            for mark in trace.marks
            if mark.base
        ]
        edge = max([frame[3], *bases]) if horizontal else min(bases or [frame[0]])
        beside = row_beside(page, ledger.free, places, edge, horizontal)
        if beside and len(beside.texts) > max(len(row.texts) if row else 0, 0.5 * len(places)):
            row = replace(beside, more=row.more if row else ())
            ledger.take(
                text
                for text in ledger.free
                if any(gap_to(text.box, centre(one.box)) == 0 for one in row.texts) and text not in row.texts
            )
    if row and scale != "category":
        dates = dated_axis_fit(page, row.texts, horizontal, row.more)
        if dates and (scale == "date" or _is_continuous(data, row, places, page)):
            return number_axis(ledger, dates, frame, "x", "x"), marks
        few = places if len(places or ()) < 3 * len(row.texts) else None  # more would cut labels into their digits
        if axis_fit and (scale or not _is_listed(axis_fit, parted(row, few or []), data, places)):
            return number_axis(ledger, _aligned(axis_fit, places), frame, "x", "x"), marks
    if places is None or (not signed and _are_strewn(data, places, row)):
        even = even_places(page, row) if row else None
        places = [] if row is None else row.feet if even is None else even.tolist()
        places = places or sorted(along(mark.at, horizontal) for trace in data.traces[:1] for mark in trace.marks)
    categories = signed or with_missed_labels(page, find_categories(row, places), horizontal)
    traces = [
        _taken_at(one, np.array(places)) if one.sort in ("line", "area") and horizontal else one for one in marks.traces
    ]
    traces = _merged([trace for trace in traces if trace.marks], categories, horizontal)
    if not horizontal:  # rows are listed from the top
        traces = [_by_rows(one) if one.sort == "scatter" else one for one in traces]
    if row and (groups := outer_level(page, ledger.free, row, categories)):
        categories, traces = _regrouped(ledger, categories, groups, traces)
    calibrated = category_axis(ledger, categories, frame, horizontal, row.size if row else page.type_size)
    return calibrated, replace(marks, traces=tuple(traces))


def _signed(ledger: Ledger, data: Marks, places: list[float] | None, row: Row | None) -> list[Category] | None:
    """Rows of signs stand under the groups, or under each bar, or under columns of strewn points."""
    signs = [text for text in ledger.free if is_sign(text)]
    if len(signs) < 2:
        return None
    columns = np.sort([text.center[0] for text in signs])
    own = [float(part.mean()) for part in np.split(columns, np.flatnonzero(np.diff(columns) > signs[0].height) + 1)]
    strewn = all(trace.sort == "scatter" for trace in data.traces)
    return sign_categories(ledger.free, own if strewn else places or own, row)


def _by_rows(trace: Trace) -> Trace:
    return replace(trace, marks=tuple(sorted(trace.marks, key=lambda mark: mark.at.imag)))


def _are_strewn(data: Marks, places: Sequence[float], row: Row | None) -> bool:
    """Whether points are spread about their labels, as observations and dodged means are."""
    points = all(trace.sort == "scatter" for trace in data.traces)
    return bool(
        points and row and len(row.texts) > 1 and len(places) > 1.4 * len(row.texts) and np.ptp(np.diff(places)) > 3
    )


def _category_of(mark: Mark, categories: Sequence[Category], horizontal: bool) -> int:
    return int(np.abs(np.array([one.at for one in categories]) - along(mark.at, horizontal)).argmin())


def _merged(traces: list[Trace], categories: Sequence[Category], horizontal: bool) -> list[Trace]:
    """Unnamed series of points that share no category are one, whose looks only tell the categories apart."""
    loose = [trace for trace in traces if trace.sort == "scatter" and trace.role == "data" and not trace.entry]
    taken = [{_category_of(mark, categories, horizontal) for mark in trace.marks} for trace in loose]
    if len(loose) < 2 or sum(map(len, taken)) > len(set[int]().union(*taken)):
        return traces
    marks = [replace(mark, look=flat_look(np.array(one.style.color))) for one in loose for mark in one.marks]
    whole = replace(
        max(loose, key=lambda trace: len(trace.marks)),
        marks=tuple(sorted(marks, key=lambda mark: along(mark.at, horizontal))),
    )
    return [whole, *(trace for trace in traces if trace not in loose)]


def _regrouped(
    ledger: Ledger, categories: Sequence[Category], groups: Sequence[Text], traces: Sequence[Trace]
) -> tuple[list[Category], list[Trace]]:
    """Under two levels of labels, the one under each mark names its series, and the other is its category."""
    if sum(trace.role == "data" for trace in traces) > 1 and any(trace.entry for trace in traces):
        return [replace(one, texts=(group, *one.texts)) for one, group in zip(categories, groups, strict=True)], list(
            traces
        )
    ledger.take(text for category in categories for text in category.texts)
    found: dict[tuple[str, str], Trace] = {}
    for trace in traces:
        for mark in trace.marks:
            category = categories[_category_of(mark, categories, True)]
            style = trace.style.model_copy(update={"color": as_colour(mark.look.fill)} if mark.look else {})
            old = found.get((trace.role, category.label)) or replace(
                trace, marks=(), entry=None, style=style, label=category.texts
            )
            found[trace.role, category.label] = replace(
                old, marks=tuple(sorted((*old.marks, mark), key=lambda one: one.at.real))
            )
    outer = []
    for group in dict.fromkeys(groups):
        places = [one.at for one, own in zip(categories, groups, strict=True) if own is group]
        outer.append(Category((places[0] + places[-1]) / 2, (group,)))
    return outer, list(found.values())


def _places(marks: Marks, row: Row | None) -> list[float] | None:
    """The middles of the groups of marks, or None if the marks are a line that does not show its points."""
    horizontal = marks.upright
    solid = [(k, mark) for k, trace in enumerate(marks.traces) if trace.sort in ("bar", "box") for mark in trace.marks]
    if solid:
        return _groups(sorted(solid, key=lambda pair: along(pair[1].at, horizontal)), horizontal, row)
    xs = np.sort([along(mark.at, horizontal) for trace in marks.traces if not trace.smooth for mark in trace.marks])
    places = [float(np.median(part)) for part in np.split(xs, np.flatnonzero(np.diff(xs) > 3) + 1) if len(part)]
    if len(places) < 2:
        return places or None
    counts = np.diff(places) / np.quantile(np.diff(places), 0.3)
    if all(trace.sort == "scatter" for trace in marks.traces) and row and len(places) <= 1.4 * len(row.texts):
        return places
    even = np.mean(np.abs(counts - np.rint(counts)) < 0.2) > 0.9 and counts.min() > 0.7
    if not even and all(trace.style.marker for trace in marks.traces) and (regular := _on_lattice(np.array(places))):
        return regular
    if even and all(trace.style.marker for trace in marks.traces):
        return places
    whole = counts.max() < 1.5 or all(trace.marks[0].exact for trace in marks.traces)
    return places if even and row and len(places) >= len(row.texts) - 1 and whole else None


def _groups(marks: Sequence[tuple[int, Mark]], horizontal: bool, row: Row | None) -> list[float]:
    """Bars are one group while no series repeats among them, and they are close or share their nearest label."""
    feet = np.array([foot_of(text, horizontal) for text in row.texts] if row else [])
    slanted = bool(row) and any(8 < abs(text.angle) < 82 for text in (row.texts if row else ()))
    groups: list[list[tuple[int, Mark]]] = []
    for series, mark in marks:
        at = along(mark.at, horizontal)
        if groups:
            last = along(groups[-1][-1][1].at, horizontal)
            fresh = all(series != other for other, _ in groups[-1])
            shared = (
                len(feet) > 0
                and horizontal
                and not slanted
                and np.abs(feet - at).argmin() == np.abs(feet - last).argmin()
            )
            apart = (
                len(feet) > 1
                and horizontal
                and not slanted
                and not shared
                and len(feet) >= len(marks) / (1 + max(k for k, _ in marks))
            )
            close = at - last <= 1.5 * mark.breadth + 2
            if at - last < 0.5 * mark.breadth or (
                fresh and (close or shared) and not (apart and at - last > 1.08 * mark.breadth + 1)
            ):
                groups[-1].append((series, mark))
                continue
        groups.append([(series, mark)])
    return _centres(groups, horizontal)


def _centres(groups: Sequence[Sequence[tuple[int, Mark]]], horizontal: bool) -> list[float]:
    """A group that lacks a bar is centred as if it had it. Halves of a group that lacks its middle are joined so."""
    fullest = max(groups, key=len)
    spots = [along(mark.at, horizontal) for _, mark in fullest]
    offsets = {series: at - (spots[0] + spots[-1]) / 2 for (series, _), at in zip(fullest, spots, strict=True)}
    centres = sorted(
        float(
            np.median(
                [along(mark.at, horizontal) - offsets.get(series, 0) for series, mark in group if series in offsets]
                or [along(group[0][1].at, horizontal)]
            )
        )
        for group in groups
    )
    return centres[:1] + [b for a, b in pairwise(centres) if b - a > 0.5 * fullest[0][1].breadth]


def _is_listed(axis_fit: AxisFit, row: Row, marks: Marks, places: list[float] | None) -> bool:
    """Whether labels that are numbers only name their marks: 2000, 2005, 2010, 2011 in even steps are no scale."""
    sorts = {trace.sort for trace in marks.traces}
    feet = np.array([foot_of(text, row.horizontal) for text in row.texts])
    agreed = sum(tick.value is not None for tick in axis_fit.ticks)
    gaps = np.diff(feet)
    even = len(gaps) > 0 and np.quantile(gaps, 0.8) - np.quantile(gaps, 0.2) < 0.15 * np.median(gaps) + 1.5
    if sorts & {"bar", "box"} and places:
        pitch = float(np.median(np.diff(places))) if len(places) > 1 else np.inf
        labelled = np.abs(np.array(places)[:, None] - feet).min(axis=1) < min(0.35 * pitch, 0.35 * np.median(gaps))
        return (
            bool(labelled.mean() > 0.8)
            or axis_fit.uneven
            or agreed < 0.75 * len(feet)
            or len(feet) >= len(places) > agreed
        )
    zero = axis_fit.line.log and any(text.text == "0" for text in row.texts)  # which is on no log scale
    if even and axis_fit.line.log and places and len(places) == len(feet) == len(axis_fit.ticks):
        # Doses such as 2, 5, 10 and 20 in even steps are nearly on a log scale.
        strays = np.abs(np.subtract(places, [tick.at for tick in axis_fit.ticks]))
        if np.ptp(np.diff(places)) < STEP_SLACK_PX < strays.max():
            return True
    if even and (offsets := _offsets(marks, feet)) is not None and (zero or np.ptp(offsets) > DODGE_PX):
        return True
    if sorts <= {"scatter"} and (places is None or len(places) > len(feet)):
        return False
    named = sum(
        text not in axis_fit.texts
        and text.confidence > 0.8
        and bool(re.search(r"[^\d.,]", text.text[1:]))
        and len(text.text) > 2
        for text in row.texts
    )
    astray = sum(tick.value is None and tick.text is not None and tick.text.confidence > 0.9 for tick in axis_fit.ticks)
    return bool(even and (axis_fit.uneven or named > 0 or astray > 0.25 * agreed))


def _offsets(marks: Marks, feet: Array) -> list[float] | None:
    """How far each series is dodged from the labels, if each has its markers at one distance from theirs."""
    found = []
    for trace in marks.traces:
        places = np.array([along(mark.at, marks.upright) for mark in trace.marks])
        owners = np.abs(places[:, None] - feet).argmin(axis=1)
        offsets = places - feet[owners]
        if not trace.style.marker or len(set(owners.tolist())) < max(len(owners), 0.5 * len(feet)):
            return None
        if np.ptp(offsets) > DODGE_PX or np.abs(offsets).max() > 0.35 * np.diff(feet).min():
            return None
        found.append(float(offsets.mean()))
    return found


def _is_continuous(marks: Marks, row: Row | None, places: list[float] | None, page: Page) -> bool:
    """Whether labels that are dates are the ticks of a scale, and do not each name a mark."""
    if row is None or any(trace.sort in ("bar", "box") for trace in marks.traces):
        return False
    full = all(re.match(r"\d{4}-\d\d", text.text) for text in row.texts)
    mixed = len({text.text.isdigit() for text in row.texts}) > 1
    sparse = places is None or len(places) > 2.5 * len(row.texts)
    astray = places is not None and np.mean(np.abs(np.array(places)[:, None] - row.feet).min(axis=1) > row.size) > 0.3
    return (
        full or mixed or sparse or bool(astray and len(places or ()) < len(row.texts)) or even_places(page, row) is None
    )


def _taken_at(trace: Trace, places: Array) -> Trace:
    """A line with one point at each category that it reaches."""
    xs = np.array([mark.at.real for mark in trace.marks])
    reach = max(3.0, 0.3 * float(np.diff(places).min())) if len(places) > 1 else 3.0
    marks = []
    for x in places[(places > xs.min() - reach) & (places < xs.max() + reach)].tolist():
        nearest = int(np.abs(xs - x).argmin())
        after = min(int(np.searchsorted(xs, x)), len(xs) - 1)
        if abs(xs[nearest] - x) <= (reach if not trace.smooth or not xs.min() < x < xs.max() else 0):
            marks.append(trace.marks[nearest])
        elif not trace.marks[after].gap and not (trace.style.marker and trace.marks[after].exact):
            at = complex(np.interp(x, xs, [mark.at for mark in trace.marks]))
            base = None if trace.sort == "line" else complex(np.interp(x, xs, [mark.base or 0 for mark in trace.marks]))
            marks.append(
                Mark(at, base, error=0.3 + max(mark.error for mark in trace.marks[max(0, after - 1) : after + 1]))
            )
    return replace(trace, marks=tuple(marks), smooth=False)


def _aligned(axis_fit: AxisFit, places: list[float] | None) -> AxisFit:
    """An axis moved on to the marks, if its labels stand at them. Spreadsheets put the ticks between categories."""
    labelled = [tick for tick in axis_fit.ticks if tick.text]
    if not places or len(places) < 3 or not labelled:
        return axis_fit
    feet = np.array([foot_of(tick.text, axis_fit.horizontal) for tick in labelled if tick.text])
    own = np.array(places)[np.abs(np.array(places)[:, None] - feet).argmin(axis=0)]
    near = np.abs(own - feet) < min(axis_fit.size, 0.3 * float(np.diff(places).min()) + 1)
    offsets = (own - [tick.at for tick in labelled])[near]
    if len(offsets) < max(2, min(0.6 * len(feet), 0.35 * len(places))):
        return axis_fit
    shift = float(np.median(offsets))
    astray = np.mean(np.abs(own - feet)[near]) < 0.5 * abs(shift) and abs(shift) > 2.5
    if np.mean(np.abs(offsets - shift) < 1.5 + 0.05 * axis_fit.size) < 0.7 or (axis_fit.ticked and not astray):
        return axis_fit
    ticks = tuple(replace(tick, at=tick.at + shift) for tick in axis_fit.ticks)
    return replace(axis_fit, ticks=ticks, line=replace(axis_fit.line, start=axis_fit.line.start + shift))


def _on_lattice(places: Array) -> list[float] | None:
    """The even steps that most places are on, if they are. The rest are where words or other lines disturbed one."""
    gaps = np.diff(places)
    pitch = float(gaps[((np.abs(gaps[:, None] - gaps) < 1.5) @ gaps).argmax()])
    pitch = float(gaps[np.abs(gaps - pitch) < 1.5].mean())
    counts = (places[:, None] - places) / pitch
    near = np.abs(counts - np.rint(counts)) * pitch < 1.5 + 0.02 * pitch
    best = int(near.sum(axis=0).argmax())
    steps, held = np.rint(counts[near[:, best], best]), places[near[:, best]]
    if len(held) < max(3, 0.6 * len(places)) or len(held) < 0.7 * (np.ptp(steps) + 1):
        return None
    return [float(at) for at in np.polyval(np.polyfit(steps, held, 1), np.arange(steps.min(), steps.max() + 1))]
