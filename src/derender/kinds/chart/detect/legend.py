"""The legend: each key that the network marks, with its name and what its sample looks like."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from derender.kinds.chart.detect.closeup import look_closely, zoom_for
from derender.kinds.chart.detect.samples import (
    SIBLING_REACH,
    Sample,
    find_sample,
    name_probability,
)
from derender.kinds.chart.looks import Look, Symbol, look_of, symbol_of
from derender.kinds.chart.numbers import is_bare_number, parse
from derender.kinds.chart.page import HINTED, Page, box_window, joined
from derender.scene.base import Array, Box
from derender.scene.boxes import area, bounds, centre, common, extent, gap_between, gap_to, middle
from derender.scene.model import Text
from derender.vision.pixels import Window, runs
from derender.vision.plotted.tints import distance

_NAME = re.compile(r"[^=]*?[^\W一十二口]|[-+−]$")  # a lone sign may be one, but not the end of an equation
SURE_KEY, LIKELY_KEY = 0.2, 0.04  # the probability of a key times that of its name, alone and beside a like one
LONE_KEY, LONE_REACH = 0.3, 6.5  # the same for the only entry, and its text heights from the plot


@dataclass(frozen=True, eq=False)
class Entry:
    texts: tuple[Text, ...]
    box: Box  # of its sample
    colour: Array  # of the sample's line or marker, or of its fill
    look: Look  # of the sample as a patch
    symbol: Symbol | None  # of the sample as a marker; None for a bare line
    line: bool  # whether a line is part of it
    dash: float  # the length of its longest dash; 0 if the line is solid

    @property
    def name(self) -> str:
        return joined(self.texts)

    @property
    def extent(self) -> Box:
        return bounds([self.box, *(text.box for text in self.texts)])

    def differs(self, other: Entry) -> bool:
        if self.look.gap(other.look) > 18 or math.dist(self.colour, other.colour) > 40 or self.line != other.line:
            return True
        if bool(self.dash) != bool(other.dash) or abs(self.dash - other.dash) > 2.5 + 0.2 * self.dash:
            return True
        if self.symbol and other.symbol:
            return math.dist(self.symbol.features, other.symbol.features) > 0.8
        return self.symbol is not other.symbol


def find_legend(page: Page) -> list[Entry]:
    """In reading order."""
    names = [
        text
        for text in page.texts
        if abs(text.angle) < 5 and _NAME.match(text.text) and name_probability(page, text) > 0.03
    ]
    # A sample stands before its name, or in some programs after each.
    options = [(_keys(page, [one for text in names if (one := find_sample(page, text, way))]), way) for way in (-1, 1)]
    options[1] = options[1] if all(_is_near_plot(page, key) for key in options[1][0][:1]) else ([], 1)
    keys, way = max(
        options, key=lambda option: sum(0.3 + one.probability * one.named for one in option[0]) - 0.15 * option[1]
    )
    wrapped = [_wrapped(page, key.text, [one.text for one in keys], way < 0) for key in keys]
    free = [text for text in names if not any(text is line for lines in wrapped for line in lines)]
    entries = [_entry(page, key, _with_lines_above(lines, free)) for key, lines in zip(keys, wrapped, strict=True)]
    if (
        len(entries) > 1
        and all(one.line and not one.differs(entries[0]) for one in entries)
        and np.ptp([one.box[0] for one in entries]) > page.type_size
    ):
        return []  # they are the stubs of curves between their labels
    if _is_colour_bar(page, entries):
        return []
    entries = sorted(_at_full_strength(page, entries), key=lambda entry: entry.box[1])
    rows = np.cumsum(np.diff([middle(entry.box, False) for entry in entries], prepend=0) > 0.6 * page.type_size)
    return [entry for _, entry in sorted(zip(rows, entries, strict=True), key=lambda pair: (pair[0], pair[1].box[0]))]


def _is_colour_bar(page: Page, entries: Sequence[Entry]) -> bool:
    """Whether numbers stand beside one strip, whose colour changes with no edge from key to key."""
    if len(entries) < 3 or not all(parse(one.name) for one in entries):
        return False
    first, *_, last = sorted((centre(one.box) for one in entries), key=lambda at: at.real + at.imag)
    places = np.linspace(first, last, max(2, round(abs(last - first))))
    colours = page.pixels[places.imag.astype(int), places.real.astype(int)].astype(float)
    steps = np.linalg.norm(np.diff(colours, axis=0), axis=1)
    return bool(np.mean(steps > 0) > 0.5 and steps.max() < 15 + page.quality.noise)


def _at_full_strength(page: Page, entries: list[Entry]) -> list[Entry]:
    """A thin sample that lies between two rows of pixels is paler than its line. One gain brings all to their lines."""
    thin = [one for one in entries if one.line and not one.symbol and extent(one.box, False) <= 3]
    if len(thin) < 2:
        return entries
    inks = page.pixels[page.maps.mask("line", 0.6) & page.maps.mask("plot")] - page.background
    inks = inks[:: 1 + len(inks) // 5000]

    def seen(gain: float) -> int:
        """The pixels of the rarest line that have its sample's colour."""
        return min(int((distance(inks, gain * (one.colour - page.background)) < 14).sum()) for one in thin)

    gains = [gain for gain in np.arange(1.1, 1.9, 0.05).tolist() if seen(gain) > max(8, 0.7 * seen(1))]
    if not gains:
        return entries
    full = {one: np.clip(page.background + gains[-1] * (one.colour - page.background), 0, 255) for one in thin}
    return [replace(one, colour=full[one]) if one in full else one for one in entries]


def _keys(page: Page, samples: Sequence[Sample]) -> list[Sample]:
    """Those that the network is sure of, and those that it is less sure of if they are set like another."""

    def is_key(one: Sample) -> bool:
        name = one.named
        siblings = [other for other in samples if other is not one and one.is_like(other)]
        support = max((other.probability * other.named for other in siblings), default=0.0)
        return (
            one.probability * name > SURE_KEY
            or (name > 0.25 and max(support, one.probability * name * bool(siblings)) > LIKELY_KEY)
            or (one.probability > 0.3 and support > SURE_KEY)
        )

    found: list[Sample] = []
    keys = [one for one in samples if is_key(one) and not _is_bar(page, one)]
    for one in sorted((one for one in keys if not _is_dash(one, keys)), key=lambda one: one.text.box[1]):
        # A key that is found twice is beside the two lines of one name.
        twin = next((other for other in found if area(common(one.window, other.window))), None)
        if (
            twin
            and not twin.window.y0 < twin.text.center[1] < twin.window.y1
            and twin.probability < 0.5 * one.probability
        ):
            found[found.index(twin)] = one
        elif not twin or area(common(one.window, twin.window)) < 0.3 * area(one.window):
            found.append(one)
    # A sign before a link or a note looks like a key, but it is far from any other.
    groups: list[list[Sample]] = []
    for one in found:
        near = [
            group
            for group in groups
            if any(one.gap(other) < (2 if one.is_in_line(other) else 0.6) * SIBLING_REACH for other in group)
        ]
        groups = [
            *(group for group in groups if group not in near),
            [*(other for group in near for other in group), one],
        ]
    scores = [float(np.mean([one.probability * one.named for one in group])) * (len(group) > 1) for group in groups]
    if any(scores):
        best = groups[int(np.argmax(scores))]
        others = [
            group
            for group, score in zip(groups, scores, strict=True)
            if score > 0.85 * max(scores) and group is not best
        ]
        return [*best, *(one for group in others if _is_near_plot(page, group[0]) for one in group)]
    return [
        one
        for one in found
        if one.probability * one.named > LONE_KEY
        and not is_bare_number(one.text.text)
        and _is_near_plot(page, one)
        # A sign in the middle of a sentence is no key.
        and sum(
            gap_between(text.box, one.window) < one.text.height
            and abs(text.center[1] - one.text.center[1]) < 0.4 * text.height
            for text in page.texts
        )
        < 2
    ]


def _is_bar(page: Page, one: Sample) -> bool:
    """Whether a sample is a short bar: it has a row's label before it, and its printed value after it."""
    y, size = one.text.center[1], one.text.height
    labels = page.having("y_label") if parse(one.text.text) else []
    return any(
        abs(text.center[1] - y) < 1.2 * size and 0 < one.window.x0 - text.box[2] < 3 * size
        for text in labels
        if not parse(text.text)
    )


def _is_dash(one: Sample, keys: Sequence[Sample]) -> bool:
    """Whether a sample is only a dash in the name before it: short and thin, where the other keys are not."""
    size = one.text.height
    before = [other for other in keys if one.is_in_line(other) and 0 <= one.window.x0 - other.text.box[2] < 0.8 * size]
    return one.window.shape[1] < size and any(other.window.shape[0] > 3 * one.window.shape[0] for other in before)


def _is_near_plot(page: Page, sample: Sample) -> bool:
    places = centre(bounds([sample.window, sample.text.box])) + LONE_REACH * page.type_size * np.outer(
        [0, 0.5, 1], [1, -1, 1j, -1j]
    )
    return bool(max(page.maps.at(name, places).max() for name in ("plot", "pie")) > 0.5)


def _trimmed(page: Page, text: Text, key: Window) -> Text:
    """Without the edge of its own key or of the next one, which is read as a sign. A minus stands clear of its key."""
    signed = re.match(r"[-–−]\w", text.text) and gap_between(key, text.box) > 0.3 * text.height
    if signed or text in page.own_texts:
        return text
    words = re.sub(r"^[-–—=|\]•·■□]+ ?(?=[^\W\d])|^[|\])]+ ?| ?[\[|=—•·■□]+$| [-–]+$", "", text.text)
    return text if words in (text.text, "") or text.id == HINTED else text.model_copy(update={"text": words})


def _wrapped(page: Page, first: Text, named: Sequence[Text], before: bool) -> tuple[Text, ...]:
    """A name with the lines under it that have no key of their own."""
    lines, edge = [first], 0 if before else 2
    for text in sorted(page.having("name", "note", least=0.25), key=lambda text: text.box[0]):
        beside = (
            abs(text.center[1] - first.center[1]) < 0.4 * first.height
            and 0 <= text.box[0] - lines[-1].box[2] < 2 * first.height
        )
        if before and beside and not any(text is other for other in named) and _goes_on(page, lines[-1], text):
            lines.append(text)
    for text in page.having("name", least=0.25):
        under = 0.7 < (text.center[1] - lines[-1].center[1]) / max(text.height, lines[-1].height) < 1.9
        if under and abs(text.box[edge] - first.box[edge]) < 0.5 * first.height:
            if any(text is other for other in named):
                break
            lines.append(text)
    return tuple(lines)


def _goes_on(page: Page, name: Text, text: Text) -> bool:
    """Whether the next words on a line belong to a name: they are a space away, or a dash lies between."""
    gap = (text.box[0] - name.box[2]) / name.height
    between = box_window((name.box[2], name.box[1], text.box[0], name.box[3]), -1).within(page.window)
    rows = distance(page.pixels[between.slices], page.background).max(axis=1, initial=0) > 3 * page.faintest
    return gap < (1 if text.text[0].islower() else 0.6) or 0 < rows.sum() < 0.3 * len(rows)


def _with_lines_above(lines: tuple[Text, ...], free: Sequence[Text]) -> tuple[Text, ...]:
    """A key may stand at the middle of a name of several lines."""
    for text in sorted(free, key=lambda text: -text.center[1]):
        size = max(text.height, lines[0].height)
        if (
            0.7 < (lines[0].center[1] - text.center[1]) / size < 1.6
            and abs(text.box[0] - lines[0].box[0]) < 0.25 * size
        ):
            lines = (text, *lines)
    return lines


def _entry(page: Page, sample: Sample, texts: tuple[Text, ...]) -> Entry:
    box, inked, background, patch = sample.window, sample.inked, sample.background, page.pixels[sample.window.slices]
    strength = distance(patch, background)
    height, width = inked.shape
    reach = np.where(inked.any(axis=0), height - inked[::-1].argmax(axis=0) - inked.argmax(axis=0), 0)
    ends = np.r_[reach[: max(1, width // 5)], reach[-max(1, width // 5) :]]
    stroke = float(np.median(ends[ends > 0])) if ends.any() else 1.0
    least = float(np.quantile(reach[reach > 0], 0.2))
    stroke = least if width > 1.7 * height and least < 0.4 * height and (reach > 0).mean() > 0.9 else stroke
    line = width > 1.5 * height and stroke < max(0.45 * texts[0].height, 0.5 * height)
    marked = not line or height > stroke + 2
    strong = strength >= np.quantile(strength[inked], 0.75)
    trim = min(2 + round(0.07 * height), (min(height, width) - 1) // 3)
    look = look_of(patch[trim : height - trim, trim : width - trim])
    # An error bar makes a sample taller than its marker.
    size = min(height, 1.2 * np.diff(runs(reach > stroke + 1.5)).max(initial=4) + 1) if line else height
    symbol = _symbol(page, sample, size, line) if marked else None
    dashes = runs(reach > 0)
    dash = float(np.diff(dashes).max()) if line and len(dashes) > 1 and not marked else 0.0
    return Entry(
        tuple(_trimmed(page, text, box) for text in texts),
        (box.x0, box.y0, box.x1, box.y1),
        np.median(patch[strong], axis=0).astype(np.float32),
        look,
        symbol,
        line,
        dash,
    )


def _symbol(page: Page, sample: Sample, size: float, line: bool) -> Symbol | None:
    window = sample.window.grown(round(2 * size)).within(page.window)
    seen = look_closely(page.pixels, window, zoom_for(size, window), sample.background)
    own = [one for one in seen if gap_to(sample.window, one.at) == 0 and one.mass > 0.45 * line]
    return symbol_of(max(own, key=lambda one: one.mass), sample.background) if own else None
