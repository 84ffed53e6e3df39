"""The words of a chart: each that the structure quotes is written there, whole, and beside what it names."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np

from derender.kinds.chart.detect.signs import MINUS, PLUS, is_sign
from derender.kinds.chart.doubts import parts_of
from derender.kinds.chart.numbers import MONTHS, guesses, parse, parse_interval
from derender.kinds.chart.page import Page, box_window, is_note_among, joined
from derender.kinds.chart.structure import Axis, Chart, Datum, Element, Series, Tick
from derender.kinds.chart.verify.sight import MOST_PLACES, called
from derender.scene.base import Array, Box, Problem
from derender.scene.boxes import area, bounds, centre, common, gap_between, middle, overlap, span
from derender.scene.model import Text
from derender.vision.plotted.tints import distance, mixture
from derender.vision.text.detected import LineBox, read_line

VALUE_REACH, KEY_REACH = 4.0, 3.5  # text heights from a mark to its value, and from a key to its name
GUTTER = 0.9, 3.0  # text heights from the frame, between which an axis's labels have some of their ink
MOST_LOOKS = 40  # lines that are recognised again
_LOOKALIKES = str.maketrans("oil|sbz", "0111582")
_CALENDAR = {*(month[:3] for month in MONTHS), "mon", "tue", "wed", "thu", "fri", "sat", "sun"}
_FOREIGN = {"mai", "okt", "dez", "des", "ene", "abr", "avr", "ago", "dic", "mrt", "mei", "fev", "set", "out"}


def folded(words: str) -> str:
    """Without what recognition cannot be held to: case, spaces, signs, and letters that look like digits."""
    return re.sub(r"[\W_]", "", words.casefold().translate(_LOOKALIKES))


class Words:
    """The texts that a structure says it rests on, beside the lines that the recogniser finds for itself."""

    def __init__(self, chart: Chart, claimed: Sequence[Text], page: Page) -> None:
        self.page, self._by_id, self._looks = page, {text.id: text for text in claimed}, 0
        used = [text.box for part in parts_of(chart) for text in self.of(part)]
        titles = folded(chart.title + chart.legend_title)
        self.unused = [
            line
            for line in page.texts
            if sum(area(common(box, line.box)) for box in used) < 0.3 * area(line.box)
            and not (folded(line.text) in titles and (line.text[2:] or gap_between(line.box, chart.frame)))
        ]

    def of(self, part: Element) -> list[Text]:
        return [self._by_id[ink] for ink in part.ink if ink in self._by_id]

    def is_written(self, text: Text) -> bool:
        """By a line that was found there, or else by recognising the place itself."""
        if any(_says(line, text) for line in self.page.texts if area(common(line.box, text.box))):
            return True
        boxes = (LineBox(complex(*text.center), text.width + 2, ems * text.height, text.angle) for ems in (1.4, 1.1))
        return any(line and _says(line, text) for line in map(self._read, boxes))

    def _read(self, box: LineBox) -> Text | None:
        self._looks += 1
        return read_line(self.page.pixels, box, self.page.ocr_model) if self._looks <= MOST_LOOKS else None

    def is_letter(self, box: Box) -> bool:
        """Whether a lone piece of ink is plainly a letter or a digit, and one that no marker looks like."""
        width, height = box[2] - box[0], box[3] - box[1]
        if not (0.5 * self.page.type_size < height < 2 * self.page.type_size and width < 1.3 * height):
            return False
        line = self._read(LineBox(centre(box), width, 1.3 * height, 0))
        return bool(line and line.confidence > 0.9 and re.fullmatch(r"[A-HK-NP-UWZa-hkm-npr-u2-9]", line.text))

    def quotes(self, part: Element, quote: str, whole: bool = True) -> bool:
        texts = self.of(part)
        written = folded(joined(texts))
        signs = [text.text for text in texts if is_sign(text)]
        if signs and signs != [word for word in quote.split() if word in signs or word in (PLUS, MINUS)]:
            return False
        return (folded(quote) == written if whole else folded(quote) in written) and all(map(self.is_written, texts))


def _says(line: Text, text: Text) -> bool:
    if is_sign(text) and is_sign(line):
        return text.text == line.text
    wanted, whole = folded(text.text), area(text.box) > 0.9 * area(line.box)
    readings = [folded(one) for one in (line.text, *line.alternatives)]
    if text.text.casefold() in _CALENDAR:  # its place among the others may have settled one letter
        return any(len(one) >= 3 and sum(map(str.__eq__, one, wanted)) >= 2 for one in readings)
    return any(wanted == one if whole else wanted in one for one in readings)


def _problem(code: str, message: str, parts: Sequence[Element], box: Box | None = None) -> Problem:
    return Problem(code=code, message=message, box=box, elements=tuple(part.id for part in parts))


def foot_of(text: Text, horizontal: bool) -> tuple[float, float]:
    """The stretch of its axis that a label may stand for. A slanted one points with its upper end."""
    low, high = span(text.box, horizontal)
    if horizontal and 8 < abs(text.angle) < 82:
        return (
            (high - 2 * text.height, high + text.height)
            if text.angle < 0
            else (low - text.height, low + 2 * text.height)
        )
    return low, high


def label_faults(axis: Axis, chart: Chart, words: Words) -> Iterator[Problem]:
    """For an axis of categories."""
    points = [point for series in chart.data.series for point in series.points]
    pitch = float(np.median(np.abs(np.diff([tick.at for tick in axis.ticks])))) if len(axis.ticks) > 1 else np.inf
    for tick in (one for one in axis.ticks if one.origin == "picture" and one.label):
        feet = [foot_of(text, axis.horizontal) for text in words.of(tick)]
        near = any(overlap(foot, (tick.at, tick.at)) > -0.5 * max(pitch, words.page.type_size) for foot in feet)
        if not (near and words.quotes(tick, tick.label)):
            yield _problem("wrong_label", f'The picture does not have the label "{tick.label}" there.', [tick])
    if (blank := [point for point in points if point.x == ""]) and not (
        _is_thinned(axis) or _is_bare(axis, chart, words.page)
    ):
        message = f"{len(blank)} of the marks have no label. Give them by a text hint, or in a draft."
        yield _problem("missing_labels", message, blank)
    counts, marked = Counter(tick.label for tick in axis.ticks), {point.x for point in points}
    headed = chart.type == "gantt" or any(point.subgroup for point in points)
    if not headed and (twice := [tick for tick in axis.ticks if tick.label and counts[tick.label] > 1]):
        yield _problem(
            "repeated_label", f'The label "{twice[0].label}" is on the {axis.side} axis more than once.', twice
        )
    if all(series.mark not in ("line", "area") for series in chart.data.series):
        for tick in [one for one in axis.ticks if one.label and one.label not in marked][:MOST_PLACES]:
            yield _problem("unused_text", f'No mark was found for the label "{tick.label}".', [tick])
    yield from _odd_labels(axis, chart, words)
    if chart.type != "gantt" and not any(parse_interval(point.printed) for point in points):  # whose rows have headings
        yield from _stray_labels(axis, chart, words)


def _odd_labels(axis: Axis, chart: Chart, words: Words) -> Iterator[Problem]:
    """A number that is too wide for its digits has lost one, and a lone second line may be the axis's title."""
    ticks = [(tick, texts) for tick in axis.ticks if tick.origin == "picture" and (texts := words.of(tick))]
    widths = {tick: texts[0].width / len(tick.label) for tick, texts in ticks if re.fullmatch(r"\d{3,}", tick.label)}
    odd = [tick for tick, width in widths.items() if len(widths) > 2 and width > 1.24 * median(widths.values())]
    stems = {tick: stem[0].lower() for tick, _ in ticks if (stem := re.match(r"[A-Z][a-z]{2}(?= ?'?\d)", tick.label))}
    if sum(stem in _CALENDAR for stem in stems.values()) > max(2, len(ticks) / 2):  # months, each with its year
        odd += [tick for tick, stem in stems.items() if stem not in _CALENDAR and stem not in _FOREIGN]
    odd += [tick for tick, _ in ticks if re.match(r"(19|20)\d[⁰¹²³⁴-⁹]", tick.label)]  # a year that slants
    across = span(chart.frame, not axis.horizontal)
    depths = {tick: overlap(span(texts[0].box, not axis.horizontal), across) for tick, texts in ticks}
    barred = any(series.mark == "bar" for series in chart.series) and chart.type != "gantt"
    if len(ticks) > 2 and barred and not axis.horizontal and median(depths.values()) < 1:  # one runs on over its bar
        odd += [tick for tick, depth in depths.items() if depth > 2 * words.page.type_size]
    wrapped = [(tick, texts[-1]) for tick, texts in ticks if len(texts) > 1]
    if len(wrapped) == 1 and axis.horizontal and not axis.title and len(ticks) > 2:
        odd += [tick for tick, last in wrapped if abs(last.center[0] - middle(chart.frame, True)) < last.height]
    for tick in odd:
        message = f'The label "{tick.label}" is unlike the others, and may be misread. A text hint would settle it.'
        yield _problem("doubtful_text", message, [tick], words.of(tick)[-1].box)


def _is_bare(axis: Axis, chart: Chart, page: Page) -> bool:
    """Whether an axis has no labels to be read: nothing is drawn beyond its ticks, as when a panel was cut out."""
    x0, y0, x1, y1 = chart.frame
    near, far = page.type_size * np.array(GUTTER)
    gutter = (x0, y1 + near, x1, y1 + far) if axis.horizontal else (x0 - far, y0, x0 - near, y1)
    strip = page.pixels[box_window(gutter).within(page.window).slices]
    inked = (distance(strip, page.background) > 2 * page.faintest).sum() if strip.size else 0
    return bool(inked < page.type_size and not any(tick.label for tick in axis.ticks) and len(chart.data.series) == 1)


def _is_thinned(axis: Axis) -> bool:
    """Whether labels are printed at every second or third category, as programs do when they would collide."""
    named = [k for k, tick in enumerate(axis.ticks) if tick.label]
    steps = np.diff([tick.at for tick in axis.ticks])
    even = len(named) > 2 and np.ptp(steps) < 2.5 + 0.1 * steps.min()  # or they are groups of bars, each with a label
    return bool(even and len(set(np.diff(named))) == 1 and named[1] - named[0] > 1)


def _stray_labels(axis: Axis, chart: Chart, words: Words) -> Iterator[Problem]:
    """A word among the labels that none of them has is the rest of one, or that of a mark which was missed."""
    page, labels = words.page, [(tick, text) for tick in axis.ticks for text in words.of(tick)]
    if not labels:
        return
    gutter = span(bounds(text.box for _, text in labels), not axis.horizontal)
    reach = np.diff([tick.at for tick in axis.ticks]).max(initial=0) if axis.horizontal else 0  # past a short frame
    strays = [
        text
        for text in page.having("x_label" if axis.horizontal else "y_label", among=words.unused)
        if overlap(span(text.box, not axis.horizontal), gutter) > 0
        and overlap(span(text.box, axis.horizontal), span(chart.frame, axis.horizontal)) > -reach
        and text.confidence > 0.8
        and not is_note_among(text, [one for _, one in labels])
        and len(folded(text.text)) > 1
    ]
    for text in strays[:MOST_PLACES]:
        tick, nearest = min(labels, key=lambda pair: abs(complex(*pair[1].center) - complex(*text.center)))
        if gap_between(nearest.box, text.box) < text.height:
            message = f'"{text.text}" may be a part of the label "{tick.label}". A text hint would settle it.'
            yield _problem("doubtful_text", message, [tick], text.box)
        else:
            yield Problem(code="unused_text", message=f'No mark was found for the label "{text.text}".', box=text.box)


def _are_told_by_colour(series: Series) -> bool:
    """Whether it is of bars in several colours that have no labels."""
    bare = series.mark == "bar" and all(point.x == "" for point in series.points)
    return bare and len({point.color or series.style.color for point in series.points}) > 1


def name_faults(chart: Chart, words: Words) -> Iterator[Problem]:
    page, data = words.page, chart.data.series
    loose = [text for text in words.unused if sum(map(str.isalpha, text.text)) > 1 and abs(text.angle) < 5]
    # Points in several colours with no words for them have no names to be missed.
    keyless = all(one.mark == "scatter" and not one.name for one in data) and len(loose) < len(data)
    if len(data) > 1 and (unnamed := [one for one in data if not one.name]) and not keyless and chart.type != "gantt":
        yield _problem(
            "unnamed_series", "Not every series has a name. Give them by series hints, or in a draft.", unnamed
        )
    elif len(data) == 1 and _are_told_by_colour(data[0]):
        yield _problem("unnamed_series", "The bars differ in colour, and no label or legend names them.", data)
    keyed = [one for one in chart.series if one.swatch]
    counts = Counter((one.name, one.mark) for one in data if one.swatch and one.name and one.origin == "picture")
    for name, mark in (key for key, count in counts.items() if count > 1):
        twins = [one for one in data if (one.name, one.mark) == (name, mark)]
        yield _problem("repeated_name", f'Several series are called "{name}". A sign may have been missed.', twins)
    for series in (one for one in chart.series if one.origin == "picture" and one.name):
        texts = words.of(series)
        if not words.quotes(series, series.name):
            yield _problem("wrong_name", f'The picture does not have the name "{series.name}" there.', [series])
        elif series.swatch and not _is_keyed(series, texts, keyed, page):
            message = f"The legend does not show {called(series)} as it was read."
            yield _problem("wrong_name", message, [series], series.swatch)
        elif series.swatch and _is_cut(series, texts[0], keyed, words):
            message = f'"{series.name}" may be only a part of what is written there. A text hint would settle it.'
            yield _problem("doubtful_text", message, [series], texts[0].box)


def key_gap(box: Box, colour: Sequence[int], page: Page) -> float:
    """How far a key is from showing a colour, in RGB levels. A thin key shows it only in part."""
    patch = page.pixels[box_window(box).within(page.window).slices].reshape(-1, 3)
    if not len(patch):
        return np.inf
    share, off = mixture(patch, page.background, page.background + 1.6 * (np.array(colour) - page.background))
    reach = float(distance(np.array(colour), page.background))
    thin = min(box[2] - box[0], box[3] - box[1]) < 0.45 * page.type_size
    gaps: Array = (
        np.hypot(off, (0.3 if thin else 0.6) * (1.6 * share - 1) * reach)
        if reach > 30
        else distance(patch, np.array(colour))
    )
    return float(np.quantile(gaps, 0.12))


def _is_keyed(series: Series, texts: Sequence[Text], keyed: Sequence[Series], page: Page) -> bool:
    """Whether its key is beside its name, and no exchange of two keys would suit their series' colours better."""
    swatch = series.swatch or (0, 0, 0, 0)
    name = bounds(text.box for text in texts)
    if gap_between(swatch, name) > KEY_REACH * texts[0].height or overlap(span(swatch, False), span(name, False)) < -1:
        return False
    plain = [one for one in keyed if one.role == "data" and one.mark != "box" and not one.style.hatched]

    def gap(one: Series, key: Series) -> float:
        return key_gap(key.swatch or swatch, one.style.color, page)

    others = [one for one in plain if one is not series and series in plain]
    swapped = any(gap(series, one) + gap(one, series) + 20 < gap(series, series) + gap(one, one) for one in others)
    return not swapped and not (others and gap(series, series) > 75)


def _is_cut(series: Series, name: Text, keyed: Sequence[Series], words: Words) -> bool:
    """A name starts as far from its key's start as the others do, unless it has lost its first letters."""

    def indent(one: Series, text: Text) -> float:
        return text.box[0] - (one.swatch or text.box)[0]

    whole = [one for one in keyed if one.mark == series.mark and not (one.style.hatched or one.style.dash)]
    names = [(one, texts[0]) for one in whole if (texts := words.of(one))]  # a broken key has no clear start
    # Beside a name that starts in line with this one, it is the key that was found in part.
    others = [indent(one, text) for one, text in names if abs(text.box[0] - name.box[0]) > 0.3 * name.height]
    return min(others, default=0) > 0 and indent(series, name) > min(others) + 0.75 * name.height + 1


def printed_faults(chart: Chart, words: Words) -> Iterator[Problem]:
    """A value that is given as printed is so, beside its mark. A clear value in the plot belongs to some mark."""
    page = words.page
    for series in chart.series:
        axis = chart.axis(series.y_axis)
        wrong = [p for p in series.points if p.basis not in ("measured", "typed") and not _is_printed(p, axis, words)]
        if wrong:
            message = f"{len(wrong)} of the values of {called(series)} are not printed as they are given."
            yield _problem("printed_disagrees", message, wrong)
    points = [point for series in chart.data.series for point in series.points]
    if sum(point.basis not in ("measured", "typed") for point in points) < 0.5 * len(points):
        return
    if any(parse_interval(point.printed) for point in points):
        for text in (text for text in words.unused if parse_interval(text.text)):
            yield Problem(code="unused_text", message=f'No mark was found for "{text.text}".', box=text.box)
    totals = defaultdict[int, float](float)
    for point in (p for one in chart.series if one.stacked for p in one.points):
        totals[round(point.at[not chart.axes[0].horizontal])] += point.y or 0
    measured = [point.box or (*point.at, *point.at) for point in points if point.basis == "measured"]
    for text in page.having("value", least=0.8, among=words.unused):
        numbers = parse(text.text) if text.confidence > 0.95 and text.text[0] != "." else ()
        total = any(abs(n.value - one) < 3 * n.step + 0.02 * abs(one) for n in numbers for one in totals.values())
        piece = any(gap_between(text.box, box) < VALUE_REACH * text.height for box in measured)  # of its value
        if numbers and not (total or piece or gap_between(text.box, chart.frame)):
            yield Problem(code="unused_text", message=f'No mark was found for the value "{text.text}".', box=text.box)


def _is_printed(point: Datum, axis: Axis | None, words: Words) -> bool:
    texts = words.of(point)
    if point.weight is not None and not any(n.value == point.weight for text in texts for n in guesses(text)):
        return False
    if not texts or not words.quotes(point, point.printed, whole=False):
        return False
    if interval := parse_interval(point.printed):
        level = abs(middle(texts[0].box, False) - point.at[1]) < 1.5 * words.page.type_size
        return level and (interval.estimate, interval.low, interval.high) == (point.y, point.low, point.high)
    text = texts[0] if axis else texts[0].model_copy(update={"text": point.printed})
    values = [number.value * factor for number in guesses(text) for factor in {1, axis.multiplier if axis else 1}]
    reach = VALUE_REACH * max(text.height, words.page.type_size)
    near = not axis or gap_between(text.box, point.box or (*point.at, *point.at)) < reach
    return near and bool(np.isclose(values, point.y or 0, rtol=1e-9, atol=0).any())


def task_faults(chart: Chart, words: Words) -> Iterator[Problem]:
    """Words among a Gantt chart's rows that name nothing are those of a task that was missed."""
    labelled = [text.center[1] for tick in chart.axes[1].ticks for text in words.of(tick)]
    _, top, right, bottom = chart.frame
    reach = 0.6 * row_pitch(chart.axes[0].ticks, chart.frame)
    for text in (text for text in words.unused if all(abs(text.center[1] - y) > text.height for y in labelled)):
        if (
            top - reach < text.center[1] < bottom + reach
            and abs(text.angle) < 10
            and text.center[0] < right
            and text.text[2:]
        ):
            message = f"The text \"{text.text}\" is no task's or section's name. Its bar may have been missed."
            yield Problem(code="unused_text", message=message, box=text.box)


def row_pitch(rows: Sequence[Tick], frame: Box) -> float:
    return (frame[3] - frame[1]) / max(1, len({round(tick.at / 4) for tick in rows}))
