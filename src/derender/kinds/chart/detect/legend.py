"""The legend: each key that the network marks, with its name and what its sample looks like."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from derender.kinds.chart.looks import Look, Symbol, look_of, symbols_at
from derender.kinds.chart.numbers import is_bare_number
from derender.kinds.chart.page import HINTED, Page, box_window, joined
from derender.scene.base import Array, Box
from derender.scene.boxes import area, bounds, centre, common, extent, gap_between, middle
from derender.scene.model import Text
from derender.vision.pixels import Window, bridged_runs, components, grow, runs
from derender.vision.plotted.tints import commonest, distance

_NAME = re.compile(r"[^=]*?[^\W一十二口]|[-+−]$")  # a lone sign may be one, but not the end of an equation
SURE_KEY, LIKELY_KEY = 0.2, 0.04  # the probability of a key times that of its name, alone and beside a like one
LONE_KEY, LONE_REACH = 0.3, 6.5  # the same for the only entry, and its text heights from the plot
SAMPLE_REACH, SIBLING_REACH = 7.5, 5.0  # text heights to the far end of a sample, and between two entries
SEEN_KEY = 0.08  # the probability from which the network says where a key is
OTHER_HUE, TINTED_KEY = 25.0, 0.12  # RGB levels from a name's colour, and the odds of a key that this alone gives
KEY_SLACK = 0.6  # text heights by which a key may be longer than the network says
WIDEST_GAP = 3.0  # text heights between a sample and its name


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


@dataclass(frozen=True, eq=False)
class _Sample:
    """The ink beside a text, which may be its key."""

    text: Text
    window: Window
    inked: Array
    ground: Array
    odds: float  # that it is a key
    named: float  # and that the text is a name

    def gap(self, other: _Sample) -> float:
        """Between their entries, in text heights."""
        return gap_between(*(bounds([one.window, one.text.box]) for one in (self, other))) / self.text.height

    def is_in_line(self, other: _Sample) -> bool:
        size, a, b = self.text.height, self.window, other.window
        return (
            min(abs(middle(a, True) - middle(b, True)), abs(a.x0 - b.x0)) < 0.6 * size
            or abs(middle(a, False) - middle(b, False)) < 0.5 * size
        )

    def is_like(self, other: _Sample) -> bool:
        """Whether both are set alike, in one row or one column."""
        size, a, b = self.text.height, self.window, other.window
        gaps = [gap_between(one.window, one.text.box) for one in (self, other)]
        near = self.gap(other) < SIBLING_REACH
        sized = abs(a.shape[1] - b.shape[1]) < 0.6 * size + 0.3 * a.shape[1] or min(self.odds, other.odds) > 0.15
        return self.is_in_line(other) and near and sized and abs(gaps[0] - gaps[1]) < 0.7 * size


def find_legend(page: Page) -> list[Entry]:
    """In reading order."""
    names = [
        text for text in page.texts if abs(text.angle) < 5 and _NAME.match(text.text) and _name_odds(page, text) > 0.03
    ]
    # A sample stands before its name, or in some programs after each.
    options = [(_keys(page, [one for text in names if (one := _sample(page, text, way))]), way) for way in (-1, 1)]
    options[1] = options[1] if all(_is_near_plot(page, key) for key in options[1][0][:1]) else ([], 1)
    keys, way = max(options, key=lambda option: sum(0.3 + one.odds * one.named for one in option[0]) - 0.15 * option[1])
    wrapped = [_wrapped(page, key.text, [one.text for one in keys], way < 0) for key in keys]
    free = [text for text in names if not any(text is line for lines in wrapped for line in lines)]
    entries = [_entry(page, key, _with_lines_above(lines, free)) for key, lines in zip(keys, wrapped, strict=True)]
    if (
        len(entries) > 1
        and all(one.line and not one.differs(entries[0]) for one in entries)
        and np.ptp([one.box[0] for one in entries]) > page.type_size
    ):
        return []  # they are the stubs of curves between their labels
    entries = sorted(_at_full_strength(page, entries), key=lambda entry: entry.box[1])
    rows = np.cumsum(np.diff([middle(entry.box, False) for entry in entries], prepend=0) > 0.6 * page.type_size)
    return [entry for _, entry in sorted(zip(rows, entries, strict=True), key=lambda pair: (pair[0], pair[1].box[0]))]


def _at_full_strength(page: Page, entries: list[Entry]) -> list[Entry]:
    """A thin sample that lies between two rows of pixels is paler than its line. One gain brings all to their lines."""
    thin = [one for one in entries if one.line and not one.symbol and extent(one.box, False) <= 3]
    if len(thin) < 2:
        return entries
    inks = page.pixels[page.maps.mask("line", 0.6) & page.maps.mask("plot")] - page.ground
    inks = inks[:: 1 + len(inks) // 5000]

    def seen(gain: float) -> int:
        """The pixels of the rarest line that have its sample's colour."""
        return min(int((distance(inks, gain * (one.colour - page.ground)) < 14).sum()) for one in thin)

    gains = [gain for gain in np.arange(1.1, 1.9, 0.05).tolist() if seen(gain) > max(8, 0.7 * seen(1))]
    if not gains:
        return entries
    full = {one: np.clip(page.ground + gains[-1] * (one.colour - page.ground), 0, 255) for one in thin}
    return [replace(one, colour=full[one]) if one in full else one for one in entries]


def _name_odds(page: Page, text: Text) -> float:
    """A sure key beside a text makes it a name, whatever else the network took it for."""
    steps = page.type_size * np.linspace(0.3, WIDEST_GAP, 8)
    key = float(page.maps.at("key", np.r_[text.box[0] - steps, text.box[2] + steps] + 1j * text.center[1]).max())
    return max(page.odds(text, "name"), 0.7 * key * (1 - 0.7 * page.odds(text, "x_label", "y_label", "value")))


def _keys(page: Page, samples: Sequence[_Sample]) -> list[_Sample]:
    """Those that the network is sure of, and those that it is less sure of if they are set like another."""

    def is_key(one: _Sample) -> bool:
        name = one.named
        siblings = [other for other in samples if other is not one and one.is_like(other)]
        support = max((other.odds * other.named for other in siblings), default=0.0)
        return (
            one.odds * name > SURE_KEY
            or (name > 0.25 and max(support, one.odds * name * bool(siblings)) > LIKELY_KEY)
            or (one.odds > 0.3 and support > SURE_KEY)
        )

    found: list[_Sample] = []
    for one in sorted(filter(is_key, samples), key=lambda one: one.text.box[1]):
        # A key that is found twice is beside the two lines of one name.
        if not any(area(common(one.window, other.window)) > 0.3 * area(one.window) for other in found):
            found.append(one)
    # A sign before a link or a note looks like a key, but it is far from any other.
    groups: list[list[_Sample]] = []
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
    scores = [float(np.mean([one.odds * one.named for one in group])) * (len(group) > 1) for group in groups]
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
        if one.odds * one.named > LONE_KEY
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


def _is_near_plot(page: Page, sample: _Sample) -> bool:
    places = centre(bounds([sample.window, sample.text.box])) + LONE_REACH * page.type_size * np.outer(
        [0, 0.5, 1], [1, -1, 1j, -1j]
    )
    return bool(max(page.maps.at(name, places).max() for name in ("plot", "pie")) > 0.5)


def _sample(page: Page, text: Text, way: int) -> _Sample | None:
    """Before a text (-1) or after it (1): the ink under the network's key, or where it sees none, the nearest ink."""
    size, y = max(text.height, 0.8 * page.type_size), text.center[1]
    near = text.box[0] - 1.5 if way < 0 else text.box[2] + 1.5
    left, right = sorted((near, near + way * SAMPLE_REACH * size))
    window = box_window((left, y - 1.5 * size, right, y + 1.5 * size)).within(page.window)
    if min(window.shape) < 4:
        return None
    ground = commonest(page.pixels[box_window(text.box, 2).within(page.window).slices].reshape(-1, 3))
    strength = _without_rules(distance(page.pixels[window.slices], ground) * ~page.lettering[window.slices], size)
    drops = (np.arange(len(strength)) + 0.5 + window.y0 - y) / size
    odds = page.maps.image("key")[window.slices] / 255 * ((drops > -0.45) & (drops < 0.9))[:, None]
    inked = strength > page.faintest
    if not (seed := _seed(odds, inked & (np.abs(drops) < 0.45)[:, None], way, size)):
        return None
    (start, end), sure = seed, float(odds[:, slice(*seed)].max())
    if sure > SEEN_KEY:  # it may stand at the middle of a name of several lines
        drops = drops - np.average(drops, weights=odds[:, start:end].sum(axis=1) ** 2)
    elif (start if way < 0 else window.shape[1] - end) == 0:  # it is the line that the text names
        return None
    core = np.zeros_like(inked)
    core[np.abs(drops) < 0.3, start:end] = True
    if not (inked & core).any():
        return None
    # A grid line, a frame or the next key may touch it.
    inked &= strength > min(*np.quantile(strength[inked & core], (0.9, 0.5)) * (0.35, 0.8), 70)
    if _runs_on(inked, core, way, size):
        return None
    inked &= (np.abs(drops) < 0.95)[:, None] & grow(core, round(KEY_SLACK * size)).any(axis=0)
    labels = components(inked)[0]
    inked = np.isin(labels, labels[inked & core])
    if inked[np.abs(drops) > 0.85].any():
        inked[np.abs(drops) > 0.55] = False
    x, top, width, height = cv2.boundingRect(inked.view(np.uint8))
    own = Window(window.x0 + x, window.y0 + top, window.x0 + x + width, window.y0 + top + height)
    if width < 3:
        return None
    glyph, *marks = (float(page.maps.at(one, np.array([centre(own)]))[0]) for one in ("text", "bar", "pie", "line"))
    sure = max(sure, 0.3 * glyph * (width < 1.5 * size))  # the network may take a key for a letter
    if (
        np.ptp(np.median(page.pixels[window.slices][inked] - np.array(text.color), axis=0)) > OTHER_HUE
        and width < 4 * size
    ):
        sure = max(sure, TINTED_KEY)
    return _Sample(text, own, inked[own.inside(window)], ground, sure * (1 - 0.8 * max(marks)), _name_odds(page, text))


def _runs_on(inked: Array, core: Array, way: int, size: float) -> bool:
    """Whether a sample is only the near end of a curve, which its text names or interrupts."""
    labels = components(inked)[0]
    columns = np.isin(labels, labels[inked & core]).any(axis=0)
    return bool(columns[0 if way < 0 else -1] and not core[:, 0 if way < 0 else -1].any() and columns.sum() > 5 * size)


def _without_rules(strength: Array, size: float) -> Array:
    """Thin lines that run right through a window are a grid's or a frame's. What is stronger than they are stays."""
    broad = np.ones((round(0.5 * size) | 1, 1), np.uint8)
    rows, columns = (
        cv2.morphologyEx(np.quantile(strength, 0.07, axis=axis).astype(np.float32), cv2.MORPH_TOPHAT, broad).ravel()
        for axis in (1, 0)
    )
    return np.asarray(strength * (strength > 1.5 * np.maximum(rows[:, None], columns)))


def _seed(odds: Array, inked: Array, way: int, size: float) -> tuple[int, int] | None:
    """The columns of the key nearest to the end of a window that adjoins the name."""

    def nearest(stretches: Sequence[tuple[int, int]]) -> tuple[int, int] | None:
        gaps = {(a, b): a if way > 0 else inked.shape[1] - b for a, b in stretches if b - a > 2}
        return min((one for one in gaps if gaps[one] < WIDEST_GAP * size), key=gaps.__getitem__, default=None)

    levels = odds.max(axis=0)
    keyed = nearest(bridged_runs(levels > max(SEEN_KEY, 0.35 * levels.max()), round(0.3 * size)))
    return keyed or nearest(bridged_runs(inked.any(axis=0), round(0.6 * size)))


def _trimmed(text: Text) -> Text:
    """Without the edge of its own key or of the next one, which is read as a sign."""
    words = re.sub(r"^[-–—=|\]•·■□]+ ?(?=[^\W\d])|^[|\])]+ ?| ?[\[|=—•·■□]+$| [-–]+$", "", text.text)
    return text if words in (text.text, "") or text.id == HINTED else text.model_copy(update={"text": words})


def _wrapped(page: Page, first: Text, named: Sequence[Text], before: bool) -> tuple[Text, ...]:
    """A name with the lines under it that have no key of their own."""
    lines, edge = [first], 0 if before else 2
    for text in sorted(page.having("name", "note", least=0.25), key=lambda text: text.box[0]):
        beside = (
            abs(text.center[1] - first.center[1]) < 0.4 * first.height
            and 0 <= text.box[0] - lines[-1].box[2] < first.height
        )
        if (
            before
            and beside
            and not any(text is other for other in named)
            and (text.text[0].islower() or text.box[0] - lines[-1].box[2] < 0.6 * first.height)
        ):
            lines.append(text)
    for text in page.having("name", least=0.25):
        under = 0.7 < (text.center[1] - lines[-1].center[1]) / max(text.height, lines[-1].height) < 1.9
        if under and abs(text.box[edge] - first.box[edge]) < 0.5 * first.height:
            if any(text is other for other in named):
                break
            lines.append(text)
    return tuple(lines)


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


def _entry(page: Page, sample: _Sample, texts: tuple[Text, ...]) -> Entry:
    box, inked, ground, patch = sample.window, sample.inked, sample.ground, page.pixels[sample.window.slices]
    strength = distance(patch, ground)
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
    symbol = None
    if marked:
        fat = runs(reach > (stroke + height) / 2) if line else np.array([[0, width]])
        if len(fat):  # some programs draw two markers, or a marker between the caps of an error bar
            fat = fat[np.diff(fat).ravel() >= 0.5 * np.diff(fat).max()]
        at = (
            complex(box[0] + fat[np.abs(fat.mean(axis=1) - width / 2).argmin()].mean(), middle(box, False))
            if len(fat)
            else centre(box)
        )
        # An error bar makes a sample taller than its marker.
        size = min(height, 1.2 * np.diff(runs(reach > stroke + 1.5)).max(initial=4) + 1) if line else height
        symbol = symbols_at(page.pixels, page.maps, np.array([at]), np.array([size]), ground[None], line)[0]
    dashes = runs(reach > 0)
    dash = float(np.diff(dashes).max()) if line and len(dashes) > 1 and not marked else 0.0
    return Entry(
        tuple(map(_trimmed, texts)),
        (box.x0, box.y0, box.x1, box.y1),
        np.median(patch[strong], axis=0).astype(np.float32),
        look,
        symbol,
        line,
        dash,
    )
