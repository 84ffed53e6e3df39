"""The reader's own doubts of a chart's words: those that it read unsurely or in part, and keys that it left over."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import median

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.doubts import parts_of
from derender.kinds.chart.page import HINTED, Page
from derender.kinds.chart.structure import Chart, Series
from derender.scene.base import Problem
from derender.scene.boxes import bounds, centre, gap_between, gap_to
from derender.scene.model import Text

MOST_PLACES = 5  # problems of one kind that are listed
SURE_TEXT = 0.75  # the confidence under which a name or a label is doubted
SMALL_PRINT_PX, SURE_SMALL_TEXT = 7, 0.95  # in lower lines than this, the recogniser is too sure of itself
ENTRY_GAP = 4  # text heights, between the entries of a row
STROKES = ("1", "I", "l", "|", "-", "_", "0", "O", "o")


def word_doubts(chart: Chart, page: Page, legend: Sequence[Entry], texts: Sequence[Text]) -> Iterator[Problem]:
    """`texts` are the scene's, with their ids."""
    used = {ink for part in parts_of(chart) for ink in part.ink}
    if chart.disc:  # the stubs of leader lines can pass for a legend
        legend = [one for one in legend if any(text.id in used and text.box == one.texts[0].box for text in texts)]
    else:
        yield from _legend_doubts(chart, legend)
    free = [text for text in texts if text.id not in used and text.text not in chart.title + chart.legend_title]
    yield from missed_entries(page, legend, free)
    yield from cut_labels(chart, legend, texts) if chart.type != "gantt" else ()
    yield from text_faults(chart, texts)


def _legend_doubts(chart: Chart, legend: Sequence[Entry]) -> Iterator[Problem]:
    for a, b in [pair for pair in combinations(legend, 2) if not pair[0].differs(pair[1])][:1]:
        message = f'"{a.name}" and "{b.name}" look all but the same, so their marks may be mixed up.'
        yield Problem(code="alike_series", message=message, box=bounds([a.extent, b.extent]))
    for entry in legend:
        if not any(_has_sample(one, entry) for one in chart.series):
            message = f'No marks were found for "{entry.name}" in the legend.'
            yield Problem(code="unused_legend", message=message, box=entry.extent)


def missed_entries(page: Page, legend: Sequence[Entry], unused: Sequence[Text]) -> Iterator[Problem]:
    """Names beside a legend that no key was found for."""
    names = [
        t
        for t in unused
        if any(gap_between(t.box, one.extent) < ENTRY_GAP * t.height for one in legend)
        and (
            page.probability(t, "name") > 0.5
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
        and max(abs(text.angle), abs(name.angle)) < 5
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
    for text in doubtful[:MOST_PLACES]:
        yield Problem(
            code="doubtful_text",
            message=f'The text read as "{text.text}" is doubtful. A text hint would settle it.',
            box=text.box,
        )


def _out_of_line(labels: Sequence[Text]) -> list[Text]:
    """A lone character among words, or a number among ranges, is more likely a piece of its label."""
    lone = [text for text in labels if len(text.text) == 1 and text.text not in "+-−–"]
    words = sum(len(text.text) > 1 and not text.text[0].isdigit() for text in labels)
    ranges = sum(bool(re.fullmatch(r"\d+ ?[-–] ?\d+", text.text)) for text in labels)
    numbers = [text for text in labels[1:-1] if text.text.isdigit()]
    return (lone if len(lone) == 1 and words >= max(3, len(labels) - 1) else []) + (
        numbers if len(numbers) == 1 and ranges >= max(3, len(labels) - 3) else []
    )
