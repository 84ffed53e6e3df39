"""Checking a chart's words: each is whole and surely read, and each name is on the marks that the legend shows."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import median

import numpy as np

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import colour_gap
from derender.kinds.chart.page import HINTED, Page, joined
from derender.kinds.chart.structure import Chart, Series
from derender.scene.base import Problem
from derender.scene.boxes import bounds, centre, gap_between, gap_to
from derender.scene.model import Text

MOST_PLACES = 5  # problems of one kind that are listed
SURE_TEXT = 0.75  # the confidence under which a name or a label is doubted
SMALL_PRINT_PX, SURE_SMALL_TEXT = 7, 0.95  # in lower lines than this, the recogniser is too sure of itself
ENTRY_GAP = 4  # text heights, between the entries of a row
STROKES = ("1", "I", "l", "|", "-", "_", "0", "O", "o")
OTHER_COLOUR = 75.0  # the gap between a series' colour and ink that is not its own
NEARER_COLOUR = 12.0  # by which another sample must be likelier, for a name to be doubted


def called(series: Series) -> str:
    return f'the series "{series.name}"' if series.name else "a series"


def name_faults(chart: Chart, page: Page, legend: Sequence[Entry], unused: Sequence[Text]) -> Iterator[Problem]:
    # Points in several colours with no words for them have no names to be missed.
    words = [text for text in unused if sum(map(str.isalpha, text.text)) > 1 and abs(text.angle) < 5]
    data = chart.data.series
    keyless = chart.type == "scatter" and not legend and len(words) < len(data)
    if len(data) > 1 and not all(series.name for series in data) and not keyless:
        message = "There are several series, and not all have names. A series hint can give one."
        yield Problem(code="unnamed_series", message=message)
    for a, b in [pair for pair in combinations(legend, 2) if not pair[0].differs(pair[1])][:1]:
        message = f'"{a.name}" and "{b.name}" look all but the same, so their marks may be mixed up.'
        yield Problem(code="alike_series", message=message, box=bounds([a.extent, b.extent]))
    for entry in legend:
        series = next((one for one in chart.series if _has_sample(one, entry)), None)
        if series is None:
            message = f'No marks were found for "{entry.name}" in the legend.'
            yield Problem(code="unused_legend", message=message, box=entry.extent)
        elif series.origin == "picture" and not _is_shown_by(series, entry, legend, page):
            message = f"The legend does not show {called(series)} as it was read."
            yield Problem(code="wrong_name", message=message, box=entry.extent)
    yield from missed_entries(page, legend, [text for text in unused if text.text != chart.legend_title])


def missed_entries(page: Page, legend: Sequence[Entry], unused: Sequence[Text]) -> Iterator[Problem]:
    """Names beside a legend that no key was found for."""
    names = [
        t
        for t in unused
        if any(gap_between(t.box, one.extent) < ENTRY_GAP * t.height for one in legend)
        and (
            page.odds(t, "name") > 0.5
            or (len(legend) > 1 and not gap_to(bounds([one.extent for one in legend]), centre(t.box)))
        )
    ]
    for text in names[:MOST_PLACES]:
        message = f'"{text.text}" seems to be in the legend, and no marks were found for it.'
        yield Problem(code="unused_legend", message=message, box=text.box)


def _has_sample(series: Series, entry: Entry) -> bool:
    return bool(
        series.swatch and gap_between(series.swatch, entry.box) == 0 and abs(series.swatch[1] - entry.box[1]) < 2
    )


def _is_shown_by(series: Series, entry: Entry, legend: Sequence[Entry], page: Page) -> bool:
    def gap(colour: Sequence[int], sample: Entry) -> float:
        return min(
            colour_gap(one, np.array(colour), page.ground)
            for one in (sample.colour, sample.look.fill, *([sample.symbol.colour] if sample.symbol else []))
        )

    colours = {series.style.color, *(point.color for point in series.points if point.color and series.mark == "bar")}
    if series.mark == "box" or series.style.hatched:  # its key may show its outline or its fill
        return series.name == entry.name
    return series.name == entry.name and all(
        gap(colour, entry) <= min(OTHER_COLOUR, NEARER_COLOUR + min(gap(colour, other) for other in legend))
        for colour in colours
    )


def cut_labels(chart: Chart, legend: Sequence[Entry], texts: Sequence[Text]) -> Iterator[Problem]:
    """A word beside a name or a label that nothing accounts for is a part of it that was missed."""
    used = {ink for axis in chart.axes for tick in axis.ticks for ink in tick.ink}
    labels = {ink for axis in chart.axes if axis.scale == "category" for tick in axis.ticks for ink in tick.ink}
    used |= {ink for one in chart.series for part in (one, *one.points) for ink in part.ink}
    loose = [text for text in texts if text.id not in used and text.text.isalpha()]
    names = [
        *(text for entry in legend for text in entry.texts if text.id != HINTED),
        *(t for t in texts if t.id in labels),
    ]
    cut = [name for name in names if any(_follows(text, name) or _follows(name, text) for text in loose)]
    for text in cut[:MOST_PLACES]:
        message = f'"{text.text}" may be only a part of what is written there. A text hint would settle it.'
        yield Problem(code="doubtful_text", message=message, box=text.box)


def _follows(text: Text, name: Text) -> bool:
    return (
        0 < text.box[0] - name.box[2] < 1.2 * name.height
        and abs(text.angle) < 5
        and name.box[1] < text.center[1] < name.box[3]
    )


def text_faults(chart: Chart, texts: Sequence[Text]) -> Iterator[Problem]:
    """Names and labels must be what the recogniser surely read."""
    by_id = {text.id: text for text in texts}
    labels = [tick for axis in chart.axes if axis.scale == "category" for tick in axis.ticks]
    points = [point for series in chart.series for point in series.points]
    named = [*labels, *(series for series in chart.series if len(chart.series) > 1), *(points if chart.disc else ())]
    own = [by_id[ink] for one in named for ink in one.ink if ink in by_id]
    small = bool(own) and median(text.height for text in own) < SMALL_PRINT_PX
    units = {match[1] for text in own if (match := re.fullmatch(r"\d+ ?([^\W\d]{2,3})", text.text))}
    lost = [text for text in own if any(re.fullmatch(rf"\D{{0,2}}{unit}", text.text) for unit in units)]  # its number
    if sum(len(series.name) > 2 for series in chart.series) == len(chart.series) - 1 > 0:  # a sample's edge, as a name
        lost += [text for text in own if text.text in STROKES and any(text.id in one.ink for one in chart.series)]
    lost += _out_of_line([text for tick in labels for ink in tick.ink[:1] if (text := by_id.get(ink))])
    doubtful = [text for text in own if text.confidence < (SURE_SMALL_TEXT if small else SURE_TEXT) or text in lost]
    yield from _misquoted(chart, by_id)
    for text in doubtful[:MOST_PLACES]:
        yield Problem(
            code="doubtful_text",
            message=f'The text read as "{text.text}" is doubtful. A text hint would settle it.',
            box=text.box,
        )


def _out_of_line(labels: Sequence[Text]) -> list[Text]:
    """A lone character among words, or a number among ranges, is more likely a piece of its label."""
    lone = [text for text in labels if len(text.text) == 1]
    words = sum(len(text.text) > 1 and not text.text[0].isdigit() for text in labels)
    ranges = sum(bool(re.fullmatch(r"\d+ ?[-–] ?\d+", text.text)) for text in labels)
    numbers = [text for text in labels[1:-1] if text.text.isdigit()]
    return (lone if len(lone) == 1 and words >= max(3, len(labels) - 1) else []) + (
        numbers if len(numbers) == 1 and ranges >= max(3, len(labels) - 3) else []
    )


def _misquoted(chart: Chart, texts: dict[str, Text]) -> Iterator[Problem]:
    """A label must be the text that it is tied to, and a slice's name a part of its texts."""
    quotes = [(tick.label, tick.ink) for axis in chart.axes for tick in axis.ticks]
    quotes += [(str(point.x), point.ink) for series in chart.series if series.mark == "pie" for point in series.points]
    for quote, ink in quotes:
        if quote not in joined(texts[name] for name in ink if name in texts):
            yield Problem(code="wrong_label", message=f'The picture does not have the label "{quote}" there.')
