"""Calibrating a plot's axes from their labels, with a user's ticks in the place of any that they give."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations, product
from statistics import fmean

import numpy as np

from derender.kinds.chart.axes.axis_fits import AxisFit, FittedTick, clock_axis_fit, find_axis_fits
from derender.kinds.chart.axes.breaks import broken_axis_fit
from derender.kinds.chart.axes.insets import find_inset
from derender.kinds.chart.axes.scales import fit_line
from derender.kinds.chart.detect.layout import Layout, Row, beside, label_probability
from derender.kinds.chart.hints import AxisHint, ChartHints
from derender.kinds.chart.page import HINTED, Page
from derender.kinds.chart.plot import colours_at
from derender.scene.base import Array, Box
from derender.scene.boxes import bounds, centre, gap_to, middle, overlap, span
from derender.vision.pixels import bridged_runs

AXIS_PROBABILITY = 0.3  # the mean probability of labels, from which they need no ticks
SURELY_VALUE, SURE_MARKER = 0.97, 0.3
SAME_LEVELS, MOST_MARKERS = 60.0, 500  # the RGB distance within one series' markers, and how many are compared
MOST_BEYOND = 1.1  # steps by which a frame is grown past its last label
GIVEN_SCORE = 1000.0  # beyond that of any axis that is found
EVEN_PX = 1.5  # how far given ticks may lie from one scale


@dataclass(frozen=True, eq=False)
class Axes:
    """Each is keyed by whether it is horizontal."""

    frame: Box
    axis_fits: dict[bool, list[AxisFit]]  # none for categories, and two for twin axes
    rows: dict[bool, Row]
    inset: Box | None = None

    def axis_fit(self, horizontal: bool) -> AxisFit | None:
        return next(iter(self.axis_fits[horizontal]), None)


def calibrate_axes(page: Page, layout: Layout, hints: ChartHints) -> Axes:
    assert layout.frame
    named = [text.box for entry in layout.legend for text in entry.texts]
    whole = bounds([layout.frame, *layout.other_frames])
    found, every = {}, list[AxisFit]()

    def refined(axis_fit: AxisFit) -> AxisFit:
        if not page.drawn:
            return axis_fit
        from derender.kinds.chart.paths.scales import on_paths

        return on_paths(axis_fit, page.drawn, layout.frame or page.window)

    for horizontal in (False, True):
        own = [hint for hint in hints.axes if (hint.side in ("top", "bottom")) == horizontal]
        scales = {hint.scale == "log" for hint in own if hint.scale in ("linear", "log") and not hint.ticks}
        row = layout.rows.get(horizontal)
        labels = [t for t in page.texts if beside(t, whole, horizontal, page.type_size) and t.box not in named]
        labels = [
            t
            for t in labels
            if page.probability(t, "value") < SURELY_VALUE or t.id == HINTED or (row and t in row.texts)
        ]
        clock = row and clock_axis_fit(page, row.texts, horizontal)
        axis_fits = [clock] if clock else find_axis_fits(page, labels, horizontal, sorted(scales) or (False, True))
        every += axis_fits
        axis_fits = (
            []
            if any(hint.scale == "category" for hint in own)
            else [r for r in axis_fits if _is_axis(page, r, row, layout.frame)]
        )
        axis_fits.sort(key=lambda axis_fit: not _is_labelled(page, axis_fit))
        axis_fits = list(map(refined, axis_fits))
        if row and not own and (broken := broken_axis_fit(page, row, next(iter(axis_fits), None), refined)):
            axis_fits = [broken, *(one for one in axis_fits if not any(text in row.texts for text in one.texts))]
        for hint in (hint for hint in own if hint.ticks):
            old = next((axis_fit for axis_fit in axis_fits if _is_on(axis_fit, hint, page)), None)
            axis_fits = [_axis_fit(page, hint, old), *(axis_fit for axis_fit in axis_fits if axis_fit is not old)]
        found[horizontal] = _one_a_side(axis_fits, layout.frame)
    if inset := find_inset(page, layout.frame, every):
        found = {way: [one for one in some if gap_to(inset, centre(one.gutter))] for way, some in found.items()}
    axis_fits = [*found[False], *found[True]]
    frame = _holding(_joined(_ruled(page, layout), layout.other_frames, axis_fits), axis_fits)
    return Axes(_past_inner_axes(page, frame, axis_fits), found, layout.rows, inset)


def _past_inner_axes(page: Page, frame: Box, axis_fits: Sequence[AxisFit]) -> Box:
    """Where an axis runs through the plot, there may be markers beyond its labels. The frame takes them in."""
    peaks = page.maps.peaks("marker", SURE_MARKER)[0].tolist()
    for inner, other in permutations(axis_fits, 2):
        if (
            inner.horizontal != other.horizontal
            and other.reach[0] < middle(inner.gutter, other.horizontal) < other.reach[1]
        ):
            reach = MOST_BEYOND * other.step * np.array([other.horizontal, inner.horizontal] * 2) * [-1, -1, 1, 1]
            near = [at for at in peaks if not gap_to(tuple(np.add(frame, reach).tolist()), at)]
            frame = bounds([frame, *((at.real, at.imag) * 2 for at in near)])
    return frame


def _joined(frame: Box, others: Sequence[Box], axis_fits: Sequence[AxisFit]) -> Box:
    """With the parts that an axis through the plot cuts off: the scale of the other axis runs on into them."""
    for other, axis_fit in product(others, axis_fits):
        in_line = overlap(span(frame, not axis_fit.horizontal), span(other, not axis_fit.horizontal)) > 0
        if in_line and overlap(axis_fit.reach, span(other, axis_fit.horizontal)) > 0:
            frame = bounds([frame, other])
    return frame


def _is_labelled(page: Page, axis_fit: AxisFit) -> bool:
    """Whether the network takes its numbers for an axis's labels."""
    texts = [tick.text for tick in axis_fit.ticks if tick.text and tick.value is not None]
    return (
        fmean(1 if text.id == HINTED else label_probability(page, text, axis_fit.horizontal) for text in texts)
        > AXIS_PROBABILITY
    )


def _is_axis(page: Page, axis_fit: AxisFit, row: Row | None, frame: Box) -> bool:
    """A few numbers among other labels are no scale, and nor are printed values that happen to be in step."""
    texts = [tick.text for tick in axis_fit.ticks if tick.text and tick.value is not None]
    evident = (axis_fit.ticked and len(texts) > 2) or (row is None and len(texts) > 3)
    ticked = evident and not axis_fit.strained and fmean(page.probability(t, "value") for t in texts) < 0.7
    if not (_is_labelled(page, axis_fit) or ticked) or overlap(axis_fit.reach, span(frame, axis_fit.horizontal)) <= 0:
        return False
    return not row or not any(text in row.texts for text in texts) or len(texts) >= min(0.5 * len(row.texts), 4)


def _one_a_side(axis_fits: Sequence[AxisFit], frame: Box) -> list[AxisFit]:
    """The likeliest, and one on the other side of the plot unless that only repeats it."""

    def is_after(axis_fit: AxisFit) -> bool:
        return middle(axis_fit.gutter, not axis_fit.horizontal) > middle(frame, not axis_fit.horizontal)

    first = axis_fits[:1]
    for other in axis_fits[1:]:
        same = all(abs(first[0].line.pixel(s.value) - s.at) < 3 for s in other.ticks if s.value is not None)
        plain = other.origin == "user" or sum(tick.value is not None for tick in other.ticks) > 2 * (1 + other.strained)
        if is_after(other) != is_after(first[0]) and plain and not same:
            return [*first, other]
    return list(first)


def _ruled(page: Page, layout: Layout) -> Box:
    """The frame, taken to where its spines or grid lines end if they run along all labels, but past all its marks."""
    assert layout.frame
    edges, cell = list(layout.frame), page.maps.cell("grid")
    for horizontal, row in layout.rows.items():
        low, high = span(layout.frame, not horizontal)
        lined = page.maps.grid("grid") > 0.3
        marked = np.maximum.reduce([page.maps.grid(name) for name in ("bar", "line", "edge")]) > 0.6
        lined, marked = (
            (one if horizontal else one.T)[max(0, int(low / cell) - 3) : int(high / cell) + 4]
            for one in (lined, marked)
        )
        first, last = min(row.feet) / cell, max(row.feet) / cell
        rows = (
            lined[lined[:, max(0, int(first)) : int(last) + 1].mean(axis=1) > 0.7] if last - first > 10 else lined[:0]
        )
        if len(rows):
            stretches = bridged_runs((rows.mean(axis=0) > 0.25) | marked.any(axis=0), 3)
            start, end = max(stretches, key=lambda run: min(run[1], last) - max(run[0], first))
            low, high = (max(0, round(edge / cell)) for edge in span(layout.frame, horizontal))
            markers = _markers_along(page, layout.frame, row) / cell
            held = [
                start,
                end,
                *markers.tolist(),
                *(low + np.flatnonzero(marked[:, low:high].sum(axis=0) > 3)).tolist(),
            ]
            start, end = min(held), max(held)
            reach = max(MOST_BEYOND * (last - first) / (len(row.feet) - 1), 6)  # a rule may go on under other things
            for side, at, limit in ((0, min(start, first), first - reach), (2, max(end, last), last + reach)):
                inward = (at * cell - edges[side + (not horizontal)]) * (1 - side) > 0
                if inward or (limit - at) * (1 - side) < 0:
                    edges[side + (not horizontal)] = at * cell
    return (edges[0], edges[1], edges[2], edges[3]) if edges[0] < edges[2] and edges[1] < edges[3] else layout.frame


def _markers_along(page: Page, frame: Box, row: Row) -> Array:
    """The places of the markers along an axis. Beyond its labels, a lone stack of them is a column of icons or keys."""
    peaks = np.array(
        [at for at in page.maps.peaks("marker", SURE_MARKER)[0].tolist() if not gap_to(frame, at)], complex
    )
    places = peaks.real if row.horizontal else peaks.imag
    within = (places > min(row.feet) - row.size) & (places < max(row.feet) + row.size)
    inks = colours_at(page.pixels, peaks)
    alike = (
        np.linalg.norm(inks[:, None] - inks[within][:MOST_MARKERS], axis=2).min(axis=1, initial=np.inf) < SAME_LEVELS
    )
    stacked = np.count_nonzero(~within) > 2 and np.ptp(places[~within]) < row.size
    return np.asarray(places[within | (alike & (not stacked))])


def _holding(frame: Box, axis_fits: Sequence[AxisFit]) -> Box:
    """The frame, with each side moved on to a tick that is near it or beyond it."""
    edges = list(frame)
    for axis_fit in axis_fits:
        low, high = (0, 2) if axis_fit.horizontal else (1, 3)
        near = 0.4 * axis_fit.size + 2
        edges[low] = axis_fit.reach[0] if axis_fit.reach[0] < edges[low] + near else edges[low]
        edges[high] = axis_fit.reach[1] if axis_fit.reach[1] > edges[high] - near else edges[high]
    return edges[0], edges[1], edges[2], edges[3]


def _is_on(axis_fit: AxisFit, hint: AxisHint, page: Page) -> bool:
    after = middle(axis_fit.gutter, not axis_fit.horizontal) > page.window.shape[not axis_fit.horizontal] / 2
    return axis_fit.origin == "picture" and after == (hint.side in ("right", "bottom"))


def _axis_fit(page: Page, hint: AxisHint, old: AxisFit | None) -> AxisFit:
    horizontal = hint.side in ("top", "bottom")
    given = sorted(hint.ticks, key=lambda tick: tick.at)
    log = hint.scale == "log" or (
        hint.scale is None and old is not None and old.line.log and min(t.number for t in given) > 0
    )
    line = fit_line([tick.number for tick in given], [tick.at for tick in given], log)
    assert line
    strays = [line.pixel(tick.number) - tick.at for tick in given]
    uneven = max(map(abs, strays)) > EVEN_PX
    ticks = tuple(FittedTick(tick.at if uneven else line.pixel(tick.number), tick.number, None) for tick in given)
    gutter = old.gutter if old else _edge(page, hint, (given[0].at, given[-1].at))
    residual = 0.0 if uneven else math.sqrt(sum(stray**2 for stray in strays) / len(strays))
    dated = isinstance(given[0].value, str)
    extent = old.reach if old else None
    return AxisFit(
        horizontal,
        line,
        ticks,
        gutter,
        page.type_size,
        GIVEN_SCORE,
        old.unit if old else "",
        True,
        residual,
        uneven,
        dated=dated,
        origin="user",
        labelled=extent,
        ignored=tuple(old.texts) if old else (),
    )


def _edge(page: Page, hint: AxisHint, reach: tuple[float, float]) -> Box:
    """Where labels are taken to be, when none was found: along that side of the picture."""
    height, width = page.window.shape
    return {
        "left": (0, reach[0], 1, reach[1]),
        "right": (width - 1, reach[0], width, reach[1]),
        "top": (reach[0], 0, reach[1], 1),
        "bottom": (reach[0], height - 1, reach[1], height),
    }[hint.side]
