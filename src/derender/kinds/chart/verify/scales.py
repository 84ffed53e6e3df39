"""An axis of numbers or dates, held to the labels that the picture prints along it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from derender.kinds.chart.numbers import (
    factor_in,
    guesses,
    parse,
    parse_clock,
    parse_dates,
    parse_quantity,
    with_second_lines,
)
from derender.kinds.chart.page import box_window
from derender.kinds.chart.structure import Axis, Chart, Tick
from derender.kinds.chart.verify.words import Words, foot_of
from derender.scene.base import Box, Problem
from derender.scene.boxes import bounds, extent, gap_between, middle, overlap, span
from derender.scene.model import Text
from derender.vision.plotted.tints import distance

MOST_RESIDUAL_PX = 1.6  # of ticks from their scale
AGREED_SHARE = 0.79  # of an axis's labels; the rest may be misread
LABEL_REACH = 1.2  # text heights from a tick to its label, along the axis
ADVICE = "Give two of its ticks with --tick."


def scale_faults(axis: Axis, chart: Chart, words: Words) -> Iterator[Problem]:
    def problem(code: str, message: str) -> Problem:
        return Problem(code=code, message=message.format(f"the {axis.side} axis"), elements=(axis.id,))

    size = words.page.type_size
    if len(axis.calibration) > 2 + 2 * len(axis.breaks):
        message = "The ticks of {} are not on one scale: it is broken or uneven, or a label was misread. "
        yield problem("uneven_axis", message + "Values are taken between neighbouring ticks.")
    if axis.scale_bar and axis.origin == "picture":
        if not _fits_its_bar(axis, axis.scale_bar, words):
            yield problem("doubtful_axis", f"The scale bar does not give the scale of {{}}. {ADVICE}")
    elif not axis.drawn:  # its printed values hold it
        if not any(point.basis != "measured" for series in chart.series for point in series.points):
            yield problem("doubtful_axis", f"Nothing in the picture gives the scale of {{}}. {ADVICE}")
    elif axis.origin != "picture":
        if _is_contradicted(axis, chart, words):
            yield problem("doubtful_axis", "The ticks that were given for {} are not those that the picture prints.")
    elif not _is_labelled_so(axis, _witnesses(axis, chart), words):
        yield problem("doubtful_axis", f"Too few labels of {{}} agree on its scale. {ADVICE}")
    elif _has_ticks_as_ones(axis):
        yield problem("doubtful_axis", f"The labels of {{}} end in 1, which may be their ticks. {ADVICE}")
    elif _misses_ticks(axis, chart, words):
        yield problem("doubtful_axis", f"The scale of {{}} is off the ticks that are drawn. {ADVICE}")
    strays = [_gap(axis, tick.value, tick.at) for tick in axis.ticks if tick.value is not None]
    if axis.residual > MOST_RESIDUAL_PX + 0.06 * size or max(strays, default=0) > 1:
        yield problem("doubtful_axis", f"The ticks of {{}} lie off its scale. {ADVICE}")


def _fits_its_bar(axis: Axis, bar: Box, words: Words) -> bool:
    """Whether the bar is ink, and is worth what is written beside it."""
    page, (start, end) = words.page, span(bar, axis.horizontal)
    inked = distance(page.pixels[box_window(bar).within(page.window).slices], page.background) > page.faintest
    said = [found[0] for text in words.of(axis) if words.is_written(text) and (found := parse_quantity(text.text))]
    length = abs(axis.pixel_of(said[0]) - axis.pixel_of(0)) if said else 0
    return bool(inked.size and inked.mean() > 0.6 and -1 < end - start - length < extent(bar, not axis.horizontal) + 2)


def _gap(axis: Axis, value: float, at: float) -> float:
    return abs(axis.pixel_of(value) - at) if axis.holds(value) else np.inf


def _meanings(axis: Axis, ticks: Sequence[Tick], words: Words) -> list[list[float]]:
    """What each label may mean, the likeliest first, under the factor that is printed at the axis's end."""
    labels, texts = [tick.label for tick in ticks], [text for tick in ticks for text in words.of(tick)]
    if axis.scale == "date" and len(texts) == len(ticks) > 0:
        under = [t for t in words.page.texts if 0.7 < (t.center[1] - texts[0].center[1]) / texts[0].height < 2.5]
        labels = max(labels, with_second_lines(texts, under), key=lambda some: sum(map(bool, parse_dates(some))))
    if axis.scale == "date" or axis.clock:
        values = parse_dates(labels) if axis.scale == "date" else parse_clock(labels)
        return [[] if value is None else [value] for value in values]
    notes = (
        factor_in(form) for text in words.of(axis) if words.is_written(text) for form in (text.text, *text.alternatives)
    )
    factor, offset = next(filter(None, notes), (1.0, 0.0))
    return [[n.value * factor + offset for text in words.of(tick) for n in guesses(text)] for tick in ticks]


def _witnesses(axis: Axis, chart: Chart) -> int:
    """How many values on an axis are both printed and measured. Each holds its scale as a label does."""
    return sum(point.basis == "both" for series in chart.series if series.y_axis == axis.id for point in series.points)


def _is_labelled_so(axis: Axis, witnesses: int, words: Words) -> bool:
    """Whether most labels are written at their ticks and say what the scale does, with no plainer scale on offer."""
    ticks = [tick for tick in axis.ticks if tick.label and not any(a < tick.at < b for a, b in axis.breaks)]
    size = words.page.type_size
    meanings, agreed = _meanings(axis, ticks, words), 0
    for tick, values in zip(ticks, meanings, strict=True):
        near = any(overlap(foot_of(t, axis.horizontal), (tick.at,) * 2) > -LABEL_REACH * size for t in words.of(tick))
        said = any(_gap(axis, value, tick.at) <= 1.5 for value in values)
        if said and near and (tick.origin != "picture" or words.quotes(tick, tick.label)):
            agreed += 1
        elif tick.value is not None and not near:
            return False
    plain = [(tick.at, values[0]) for tick, values in zip(ticks, meanings, strict=True) if values]
    rival = axis.scale == "linear" and _are_in_step(plain) and np.median([_gap(axis, v, at) for at, v in plain]) > 3
    return agreed >= max(3 - (axis.scale == "log" or witnesses > 1), AGREED_SHARE * len(ticks)) and not rival


def _has_ticks_as_ones(axis: Axis) -> bool:
    """A spine that touches the labels is read as a digit of each, and 201, 401 and 601 are on a scale too."""
    ones = [tick.value for tick in axis.ticks if tick.label.endswith("1") and tick.value and tick.label[1:]]
    many = len(ones) > 1 and len(ones) >= len(axis.ticks) - 2
    return (
        axis.side == "left"
        and axis.role == "y"
        and axis.scale == "linear"
        and many
        and not all(1900 < v < 2100 for v in ones)
    )


def _misses_ticks(axis: Axis, chart: Chart, words: Words) -> bool:
    """Whether the network sees ticks along an axis, and not where it has them. Spreadsheets set all between labels."""
    maps, size, stated = words.page.maps, words.page.type_size, np.array([tick.at for tick in axis.ticks])
    peaks, _ = maps.peaks("x_tick" if axis.horizontal else "y_tick", 0.5)
    along, across = (peaks.real, peaks.imag) if axis.horizontal else (peaks.imag, peaks.real)
    seen = along[
        np.abs(across - chart.frame_of(axis)[("left", "top", "right", "bottom").index(axis.side)]) < 1.5 * size
    ]
    steps = np.diff(np.sort(seen))
    if len(seen) < max(3, 0.8 * len(stated)) or np.quantile(np.abs(steps - np.median(steps)), 0.7) > 2 * maps.px:
        return False
    gaps = np.abs(stated[:, None] - seen).min(axis=1)
    between = axis.role == "x" and np.median(gaps) > 0.35 * np.median(steps)
    return bool(np.mean(gaps > 1 + 1.3 * maps.px) > 0.4 and not between)


def _are_in_step(pairs: Sequence[tuple[float, float]]) -> bool:
    """Whether three or more pixels and their values lie on one linear scale."""
    return len(pairs) > 2 and bool(np.ptp(pairs, axis=0).all()) and abs(np.corrcoef(np.array(pairs).T)[0, 1]) > 0.9995


def _numbers_beside(chart: Chart, side: str, texts: Sequence[Text], words: Words) -> list[Text]:
    horizontal, size = side in ("top", "bottom"), words.page.type_size
    low, high = span(chart.frame, not horizontal)
    return [
        text
        for text in words.page.having("x_label" if horizontal else "y_label", least=0.2, among=texts)
        if parse(text.text)
        and overlap(span(text.box, horizontal), span(chart.frame, horizontal)) > -size
        and gap_between(text.box, chart.frame) < 2 * size
        and (
            middle(text.box, not horizontal) < low
            if side in ("left", "top")
            else middle(text.box, not horizontal) > high
        )
    ]


def _is_contradicted(axis: Axis, chart: Chart, words: Words) -> bool:
    """Whether the labels make a clear scale of their own, which is not the given one in any unit."""
    texts = _numbers_beside(chart, axis.side, words.page.texts, words)
    pairs = [(middle(text.box, axis.horizontal), parse(text.text)[0].value) for text in texts if text.confidence > 0.9]
    if axis.scale == "date" or not _are_in_step(pairs):
        return False
    (_, first), (far, last) = sorted(pairs, key=lambda pair: abs(pair[1]))[:: len(pairs) - 1]
    unit = 10.0 ** round(np.log10(abs(axis.value_at(far) / last) or 1)) if last != first else 1
    return bool(np.median([_gap(axis, unit * value, at) for at, value in pairs]) > LABEL_REACH * words.page.type_size)


def unread_scales(chart: Chart, words: Words) -> Iterator[Problem]:
    """Numbers beside the plot that nothing explains may be a second axis, or a factor."""
    for text in words.unused:
        if factor_in(text.text) and gap_between(text.box, chart.frame) < 8 * words.page.type_size:
            message = f'"{text.text}" may be the factor of an axis, and was not applied.'
            yield Problem(code="unused_factor", message=message, box=text.box)
    given = {axis.side for axis in chart.axes if axis.origin != "picture"}
    for side in sorted({"left", "right"} - given):
        column = _numbers_beside(chart, side, words.unused, words)
        if len({text.text for text in column}) > 2:
            message = f"Some numbers beside the plot were not understood, and may be an axis. {ADVICE}"
            yield Problem(code="unread_axis", message=message, box=bounds(text.box for text in column))
