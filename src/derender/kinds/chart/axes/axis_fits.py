"""Axes of numbers: labels in a row or a column that lie on one scale."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median

import numpy as np

from derender.kinds.chart.axes.scales import Fit, Label, Line, consensus, fit_line, measurable
from derender.kinds.chart.axes.ticks import crispness, find_root, find_ticks, is_lined
from derender.kinds.chart.numbers import (
    LOST_POINT,
    OTHER_CUSTOM,
    OTHER_SIGN,
    Number,
    guesses,
    parse,
    parse_clock,
    parse_dates,
    with_second_lines,
)
from derender.kinds.chart.page import Page
from derender.kinds.chart.structure import Origin
from derender.scene.base import Box
from derender.scene.boxes import bounds, middle, overlap, span
from derender.scene.model import Text

LEAST_SCORE = 1.6  # two labels that were plainly read
SURE = 0.9  # the confidence from which a label that disagrees is believed
MOST_LABELS = 120


@dataclass(frozen=True, eq=False)
class FittedTick:
    """A labelled place on an axis."""

    at: float
    value: float | None  # None if it was outvoted
    text: Text | None


@dataclass(frozen=True, eq=False)
class AxisFit:
    horizontal: bool
    line: Line
    ticks: tuple[FittedTick, ...]
    gutter: Box  # where its labels are
    size: float  # their height
    score: float
    unit: str = ""
    ticked: bool = False  # whether it was measured at ticks or grid lines, and not only at labels
    residual: float = 0.0
    uneven: bool = False  # whether labels that were clearly read are in order, but off the scale
    strained: bool = False  # whether it takes many labels to mean what they do not say
    dated: bool = False  # whether its values are days since 1970
    clock: bool = False  # whether they are hours, and its labels times of day
    drawn: bool = True  # False where printed values stand in for it
    origin: Origin = "picture"
    labelled: tuple[float, float] | None = None  # how far the labels go, where a user's ticks replace them
    ignored: tuple[Text, ...] = ()  # those labels
    precision: float | None = None  # in pixels, where a vector file gives its ticks
    knots: tuple[tuple[float, float], ...] = ()  # of a broken axis: the pixel and the value at each end of each part
    breaks: tuple[tuple[float, float], ...] = ()  # the pixels between which it has no scale
    bar: Box | None = None  # the scale bar that stands in for it

    @cached_property
    def reach(self) -> tuple[float, float]:
        places = [tick.at for tick in self.ticks if tick.value is not None] + list(self.labelled or ())
        return min(places), max(places)

    @cached_property
    def step(self) -> float:
        """The widest space that it may leave between ticks, in pixels."""
        gaps = np.diff([tick.at for tick in self.ticks])
        return float(gaps.max() if self.line.log else np.median(gaps))

    @property
    def texts(self) -> list[Text]:
        return [tick.text for tick in self.ticks if tick.text] + list(self.ignored)

    @property
    def doubt(self) -> float:
        """How far the scale may be out, in pixels. Ticks are rounded to whole pixels, and labels only near them."""
        if self.precision is not None:
            return self.precision
        return 0.55 + self.residual if self.ticked else 1.0 + 0.12 * self.size + self.residual


def find_axis_fits(page: Page, texts: Sequence[Text], horizontal: bool, scales: Sequence[bool]) -> list[AxisFit]:
    """The likeliest first. No label is in two."""
    fits = []
    for run in aligned([text for text in texts if guesses(text)], horizontal):
        options = [(consensus(labels, horizontal, scales), labels) for labels in _placed(run, horizontal)]
        found = [(fit, labels) for fit, labels in options if fit]
        # Where both fit alike, labels that slant steeply end at their ticks.
        toll = 0.05 if abs(run[0].angle) > 25 else -0.05
        ranks = [fit.score - 0.1 * fit.stray - toll * (k == 0) - 0.1 * (k == 1) for k, (fit, _) in enumerate(found)]
        fits += [found[int(np.argmax(ranks))]] if found else []
    axis_fits: list[AxisFit] = []
    taken: set[int] = set()
    for fit, labels in sorted(fits, key=lambda pair: -pair[0].score):
        varied = len({vote.label.text.text for vote in fit.votes}) > 0.5 * len(fit.votes)
        if len(axis_fits) < 6 and fit.score > 1.2 and varied and taken.isdisjoint(id(v.label.text) for v in fit.votes):
            axis_fit = _axis_fit(page, fit, _adjoining(fit, labels), horizontal)
            outvoted = sum(tick.value is None for tick in axis_fit.ticks)
            regular = fit.regularity > (0.5 if axis_fit.ticked else 0.7 if outvoted < 0.4 * len(axis_fit.ticks) else 1)
            # Some programs put ticks at the data's own values.
            exact = axis_fit.ticked and len(fit.votes) == len(labels) > 3 and not any(v.number.doubt for v in fit.votes)
            if axis_fit.score >= LEAST_SCORE and (regular or exact):
                axis_fits.append(axis_fit)
                taken |= {id(text) for text in axis_fit.texts}
    return sorted(axis_fits, key=lambda axis_fit: -axis_fit.score)


def aligned(texts: Sequence[Text], horizontal: bool) -> list[list[Text]]:
    """Sets of texts of one size that share an edge or a middle across the axis."""
    if len(texts) < 2:
        return []
    spans = np.array([span(text.box, not horizontal) for text in texts])
    anchors, sizes = np.c_[spans, spans.mean(axis=1)], np.array([text.height for text in texts])
    found: set[frozenset[int]] = set()
    for seed, size in enumerate(sizes.tolist()):
        level = (np.abs(anchors - anchors[seed]) <= (0.4 if horizontal else 0.9) * size).any(axis=1)
        found.add(frozenset(np.flatnonzero(level & (sizes < 1.9 * size) & (sizes > size / 1.9)).tolist()))
    kept = [one for one in found if 1 < len(one) <= MOST_LABELS and not any(one < other for other in found)]
    return [[texts[k] for k in sorted(one)] for one in sorted(kept, key=sorted)]


def anchors_of(texts: Sequence[Text], horizontal: bool) -> Iterator[list[float]]:
    """The ways in which labels may point at their ticks: by their middles, or if they slant by either end."""
    slanted = [text for text in texts if 8 < abs(text.angle) % 90 < 82]
    if 2 * len(slanted) > len(texts):
        steps = [(math.cos if horizontal else math.sin)(math.radians(text.angle)) for text in texts]
        upper = 1 if slanted[0].angle < 0 else -1
        for way in (upper, -upper):
            yield [middle(t.box, horizontal) + way * step * t.width / 2 for t, step in zip(texts, steps, strict=True)]
    yield [middle(text.box, horizontal) for text in texts]


def flush_anchors(texts: Sequence[Text], horizontal: bool) -> Iterator[list[float]]:
    """Some programs start a row's first label at its tick, and end its last one there. `texts` are in order."""
    if horizontal and len(texts) > 2 and all(abs(text.angle) < 5 for text in texts):
        yield [texts[0].box[0], *(middle(text.box, True) for text in texts[1:-1]), texts[-1].box[2]]


def _placed(texts: Sequence[Text], horizontal: bool) -> Iterator[list[Label]]:
    meanings = [guesses(text) for text in texts]
    if horizontal:  # no tick passes for a minus sign there
        meanings = [[n for n in one if n.value <= 0 or one[0].value >= 0] for one in meanings]
    # Beside a bare 0, 1.000 is a thousand: a program that printed three decimals would print 0.000.
    if any(text.text == "0" for text in texts) and not any(re.search(r"^0\.|\.\d{1,2}$", t.text) for t in texts):
        meanings = [[replace(n, doubt=n.doubt + 2 * OTHER_CUSTOM * (n.step == 0.001)) for n in one] for one in meanings]
        meanings = [sorted(one, key=lambda number: number.doubt) for one in meanings]
    if any(text.text in ("0", "O", "0%") for text in texts):  # Nor has 50 lost the point of 5.0.
        meanings = [[n for n in one if n.doubt != LOST_POINT or n.value % 1] or one for one in meanings]
    if sum(bool(re.fullmatch(r"\d\.[2-9]", text.text)) for text in texts) > 1:  # Nor is 0.01 among such tenths.
        meanings = [[n for n in one if n.value != 0.01 or n.doubt] or one for one in meanings]
    # Beside 10¹, 102 is a power too.
    if any(one[0].step == 0 and text.text.startswith("10") for one, text in zip(meanings, texts, strict=True)):
        meanings = [[replace(n, doubt=n.doubt + OTHER_SIGN * (n.step > 0)) for n in one] for one in meanings]
        meanings = [sorted(one, key=lambda number: number.doubt) for one in meanings]
    for places in list(anchors_of(texts, horizontal))[::-1]:
        yield sorted(map(Label, texts, places, meanings), key=lambda label: label.at)


def _adjoining(fit: Fit, labels: list[Label]) -> list[Label]:
    """The labels that agree, and those near them. An uneven axis goes on in even steps of pixels."""
    agreed = [vote.label for vote in fit.votes]
    step = max(b.at - a.at for a, b in pairwise(agreed))
    near = [label for label in labels if agreed[0].at - 1.3 * step <= label.at <= agreed[-1].at + 1.3 * step]
    for label in labels[::-1]:
        if 0.8 < (near[0].at - label.at) / step < 1.25:
            near.insert(0, label)
    for label in labels:
        if 0.8 < (label.at - near[-1].at) / step < 1.25:
            near.append(label)
    return near


def _axis_fit(page: Page, fit: Fit, labels: list[Label], horizontal: bool) -> AxisFit:
    votes, line = fit.votes, fit.line
    size = median(vote.label.text.height for vote in votes)
    gutter = bounds(vote.label.text.box for vote in votes)
    values = [vote.value for vote in votes]
    found = _ticks(page, fit, gutter, horizontal, size)
    known = [(vote.value, vote.label.at) for vote in measurable(fit, horizontal)]
    if found is not None:
        known = [(value, at) for value, at in zip(values, found, strict=True) if not math.isnan(at)]
        places = [at for _, at in known]
        shift = crispness(places) if is_lined(page, places, gutter, horizontal, size) else 0.0
        known = [(value, at - shift) for value, at in known]
    line = fit_line([value for value, _ in known], [at for _, at in known], line.log) or line
    residual = math.sqrt(sum((line.pixel(value) - at) ** 2 for value, at in known) / len(known))
    if found is None and not line.log and min(map(abs, values)) <= 2 * abs(values[1] - values[0]):
        line = replace(line, start=find_root(page, line.start, gutter, horizontal, size))
    ticks = [FittedTick(line.pixel(vote.value), vote.value, vote.label.text) for vote in votes]
    shift = median(line.pixel(vote.value) - vote.label.at for vote in votes)
    agreed = [vote.label for vote in votes]
    apart = [
        one for one in labels if one not in agreed and all(abs(one.at - other.at) > 0.9 * size for other in agreed)
    ]
    apart = [one for one in apart if _is_in_line(one.text, agreed, horizontal, size)]
    strays = [
        FittedTick(label.at + shift, _believed(label, line.value(label.at + shift)), label.text) for label in apart
    ]
    strays = [replace(tick, value=None) if line.log and line.sign * (tick.value or 0) <= 0 else tick for tick in strays]
    uneven = _in_order([tick for tick in ticks + strays if tick.value is not None]) and _is_uneven(ticks, strays)
    ticks += strays if uneven else [replace(tick, value=None) for tick in strays]
    units = [vote.number.unit for vote in votes if vote.number.unit]
    unit = max(units, key=units.count) if units and (2 * len(units) > len(votes) or units[0] in "%$€£") else ""
    score = fit.score * (1.3 if found is not None else 1) + 0.3 * uneven * len(strays)
    strained = sum(vote.number.doubt >= LOST_POINT for vote in votes) > 0.4 * len(votes)
    ticks.sort(key=lambda tick: tick.at)
    gutter = bounds([gutter, *(label.text.box for label in apart if uneven)])
    return AxisFit(
        horizontal, line, tuple(ticks), gutter, size, score, unit, found is not None, residual, uneven, strained
    )


def _ticks(page: Page, fit: Fit, gutter: Box, horizontal: bool, size: float) -> list[float] | None:
    """Slanted labels of one length fit a scale by either end, and only one of those has ticks."""
    places = np.array([fit.line.pixel(vote.value) for vote in fit.votes])
    used = np.array([vote.label.at for vote in fit.votes])
    shifts = [float(np.median(other - used)) for other in anchors_of([v.label.text for v in fit.votes], horizontal)]
    for minors in (False, True)[len(shifts) == 1 :]:
        found = [(find_ticks(page, (places + one).tolist(), gutter, horizontal, size, minors), one) for one in shifts]
        near = [(np.nanmean(np.abs(ticks - places - one)), ticks.tolist()) for ticks, one in found if ticks is not None]
        if near:
            return list(min(near, key=lambda pair: pair[0])[1])
    flush = (
        find_ticks(page, own, gutter, horizontal, size)
        for own in flush_anchors([v.label.text for v in fit.votes], horizontal)
    )
    return next((ticks.tolist() for ticks in flush if ticks is not None and not np.isnan(ticks).any()), None)


def _is_in_line(text: Text, agreed: Sequence[Label], horizontal: bool, size: float) -> bool:
    shared = median(overlap(span(text.box, not horizontal), span(one.text.box, not horizontal)) for one in agreed)
    return shared > 0.3 * size and 0.75 * size < text.height < 1.35 * size


def _believed(label: Label, expected: float) -> float | None:
    """The value of a label that is off the scale, unless it is unclear, or may be what was expected there."""
    plain = label.meanings[0]
    digits = [
        re.sub(r"\D", "", text) for text in (label.text.text, f"{expected:.2g}", f"{float(f'{expected:.2g}'):.0f}")
    ]
    cut = len(digits[0]) < len(digits[2]) and digits[0] != "0" and any(digits[0] in whole for whole in digits[1:])
    meant = any(math.isclose(number.value, expected, rel_tol=0.05) for number in label.meanings[1:])
    return plain.value if label.text.confidence >= SURE and not (plain.doubt or cut or meant) else None


def _in_order(ticks: Sequence[FittedTick]) -> bool:
    steps = np.diff([tick.value or 0 for tick in sorted(ticks, key=lambda tick: tick.at)])
    return bool((steps > 0).all() or (steps < 0).all())


def _is_uneven(ticks: Sequence[FittedTick], strays: Sequence[FittedTick]) -> bool:
    """One label off the scale between others on it is a misreading. Several, or one at an end, may be a break."""
    believed = [tick for tick in strays if tick.value is not None]
    return len(believed) > 1 or any(not ticks[0].at < tick.at < ticks[-1].at for tick in believed)


def dated_axis_fit(page: Page, texts: Sequence[Text], horizontal: bool, under: Sequence[Text] = ()) -> AxisFit | None:
    """From a row of labels in order, if they are dates on one scale. `under` are their second lines, often years."""
    labels = with_second_lines(texts, under)
    days = parse_dates(labels)
    dated = [label for label, day in zip(labels, days, strict=True) if day is not None]
    if len(dated) < max(2, 0.7 * len(texts)) or all(map(parse, dated)):  # years are numbers
        return None
    axis_fit = _axis_fit_of(page, texts, days, horizontal)
    return axis_fit and replace(axis_fit, dated=True, ignored=tuple(under))


def clock_axis_fit(page: Page, texts: Sequence[Text], horizontal: bool) -> AxisFit | None:
    """From a row of times of day, in hours. They go on counting past midnight."""
    hours = parse_clock([text.text for text in texts])
    if all(text.text.startswith("1:") for text in texts):  # dilutions and ratios
        return None
    axis_fit = (
        _axis_fit_of(page, texts, hours, horizontal)
        if sum(one is not None for one in hours) >= max(2, 0.7 * len(texts))
        else None
    )
    return axis_fit and replace(axis_fit, clock=True)


def _axis_fit_of(page: Page, texts: Sequence[Text], values: Sequence[float | None], horizontal: bool) -> AxisFit | None:
    options = []
    for places in [*list(anchors_of(texts, horizontal))[::-1], *flush_anchors(texts, horizontal)]:
        labels = [
            Label(text, at, [Number(value, 0)])
            for text, at, value in zip(texts, places, values, strict=True)
            if value is not None
        ]
        if (fit := consensus(labels, horizontal, (False,))) and len(fit.votes) >= 0.7 * len(labels):
            options.append((len(fit.votes), fit, labels))
    return _axis_fit(page, *max(options, key=lambda one: one[0])[1:], horizontal) if options else None
