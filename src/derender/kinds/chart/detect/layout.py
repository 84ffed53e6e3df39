"""What the network says a chart is made of: its plot area, the labels along its axes, and its legend."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from statistics import median

import numpy as np

from derender.kinds.chart.detect.legend import Entry, find_legend
from derender.kinds.chart.detect.maps import Maps
from derender.kinds.chart.numbers import parse, parse_interval
from derender.kinds.chart.page import HINTED, Page, box_window, cut_text, is_note_among
from derender.scene.base import Array, Box
from derender.scene.boxes import area, bounds, centre, gap_to, middle, overlap, span
from derender.scene.model import Text
from derender.vision.pixels import Window, components

# What parts a forest plot's interval from a weight before or after it.
_WEIGHT = re.compile(r"^[\d.]+% +(?=[-−]?\d)|[)\]] *(?=[\d.]+%?$)")
SECOND_PLOT = 0.3  # of the largest plot's area, from which another is a plot too
LIKELY, POSSIBLE = 0.45, 0.04  # the probability of a label that stands alone, and of one in line with others


@dataclass(frozen=True, eq=False)
class Row:
    """The labels along one side of a plot."""

    horizontal: bool
    texts: tuple[Text, ...]  # in order along the axis; in a horizontal row, only the first line of each label
    more: tuple[Text, ...] = ()  # the other lines

    @property
    def gutter(self) -> Box:
        return bounds(text.box for text in self.texts)

    @property
    def size(self) -> float:
        return median(text.height for text in self.texts)

    @property
    def feet(self) -> list[float]:
        return [foot_of(text, self.horizontal) for text in self.texts]


@dataclass(frozen=True, eq=False)
class Layout:
    frame: Box | None
    other_frames: tuple[Box, ...]
    legend: tuple[Entry, ...]
    rows: dict[bool, Row]  # by whether their axis is horizontal


def foot_of(text: Text, horizontal: bool) -> float:
    """About where a label meets its axis. A slanted one does so with its upper end."""
    if horizontal and 8 < abs(text.angle) < 82:
        return text.box[2] - text.height / 2 if text.angle < 0 else text.box[0] + text.height / 2
    return middle(text.box, horizontal)


def label_probability(page: Page, text: Text, horizontal: bool) -> float:
    """That a text is a label of an axis. Under a plot, a tick close by says so too."""
    if not horizontal:
        return page.probability(text, "y_label")
    above = (
        foot_of(text, True)
        + page.type_size * (np.array([[-0.3], [0], [0.3]]) - 1j * np.linspace(0.2, 2, 10))
        + 1j * text.box[1]
    )
    ticked = float(page.maps.at("x_tick", above).max()) * (1 - page.probability(text, "y_label", "value", "axis_title"))
    return min(1.0, page.probability(text, "x_label") + 0.5 * page.probability(text, "group") + 0.6 * ticked)


def detect_layout(page: Page) -> Layout:
    frames, legend = _frames(page), find_legend(page)
    free = [text for text in page.texts if not any(text.box == name.box for entry in legend for name in entry.texts)]
    if frames and (wider := _with_further_bars(page, free, frames[0])) != frames[0]:
        frames = [wider, *(one for one in frames[1:] if gap_to(wider, centre(one)))]
    rows = {way: row for way in (True, False) if frames and (row := _row(page, free, frames[0], way))}
    return Layout(frames[0] if frames else None, tuple(frames[1:]), tuple(legend), rows)


def _frames(page: Page) -> list[Box]:
    """The largest first. Each side is where half of the plot's rows or columns end."""
    maps = min(page.maps, page.overview, key=lambda one: one.zoom)
    other, cell = page.maps if maps is page.overview else page.overview, maps.cell("plot")
    middles = maps.places("plot", -1).reshape(maps.grid("plot").shape)
    grid = 0.6 * maps.grid("plot") + 0.4 * other.at("plot", middles)
    grid = np.maximum(grid, maps.at("bar", middles) * (grid > 0.03))  # bars with no axes make their own plot
    for whole in _rows_of_bars(maps, middles):
        if (grid[whole.slices] > 0.25).mean() < 0.9:
            grid[whole.slices] = np.maximum(grid[whole.slices], 0.6)
    labels, windows, areas = components(grid > 0.25, 4)
    # Nothing but bars joins them.
    if len(windows) > 1 and np.count_nonzero(maps.at("bar", middles) > 0.5) > 0.75 * np.count_nonzero(grid > 0.5):
        whole = reduce(
            Window.joined, [one for one, size in zip(windows, areas, strict=True) if size > 0.2 * areas.max()]
        )
        grid[whole.slices] = np.maximum(grid[whole.slices], 0.6)
        labels, windows, areas = components(grid > 0.25, 4)
    frames = []
    for index in np.argsort(-areas).tolist():
        if areas[index] < max(SECOND_PLOT * areas.max(), 30):
            break
        own = (labels[windows[index].slices] == index + 1) & (grid[windows[index].slices] > 0.5)
        if own.sum() < 0.3 * areas[index]:
            continue
        xs, ys = (np.flatnonzero(count > 0.3 * count.max()) for count in (own.sum(axis=0), own.sum(axis=1)))
        x, y = windows[index].x0, windows[index].y0
        frames.append(tuple(float(edge * cell) for edge in (x + xs[0], y + ys[0], x + xs[-1] + 1, y + ys[-1] + 1)))
    return sorted(((a, b, c, d) for a, b, c, d in frames), key=area, reverse=True)


def _with_further_bars(page: Page, texts: Sequence[Text], frame: Box) -> Box:
    """With no line along it, a plot may seem to end at a gap. It goes on while its labels do, each under bars."""
    row, size = _row(page, texts, frame, True), page.type_size
    if row is None or len(row.texts) < 2:
        return frame
    pitch, last, right = float(np.median(np.diff(row.feet))), row.feet[-1], frame[2]
    labels = [
        text for text in page.having("x_label", among=texts) if abs(text.box[1] - row.texts[-1].box[1]) < size / 2
    ]
    rows = box_window(frame).within(page.window).slices[0]
    barred = np.flatnonzero((page.maps.mask("bar") | page.maps.mask("edge"))[rows].sum(axis=0) > size)
    for foot in sorted(foot_of(text, True) for text in labels):
        own = barred[np.abs(barred - foot) < pitch / 2]
        if abs(foot - last - pitch) < 0.1 * pitch and len(own):
            last, right = foot, max(right, float(own.max()))
    between = [text for text in page.having("y_label") if frame[2] < text.center[0] < right]
    return frame if len(between) > 1 else (frame[0], frame[1], right, frame[3])


def _rows_of_bars(maps: Maps, middles: Array) -> Iterator[Window]:
    """Like bars on one baseline, with no axis between them, are one plot. `middles` are those of the coarse cells."""
    _, windows, sizes = components(maps.at("bar", middles) > 0.5, 4)
    bars = [bar for bar, size in zip(windows, sizes, strict=True) if size > 12]
    for edge, ticks in ((0, "x_tick"), (3, "y_tick")):
        own = [bar for bar in bars if abs(bar[edge] - median(one[edge] for one in bars)) <= 1]
        if len(own) > 1 and np.ptp([bar.shape[edge > 0] for bar in own]) <= 2:
            whole = reduce(Window.joined, own)
            if maps.at(ticks, middles[whole.grown(-3).slices]).max(initial=0) < 0.3:
                yield whole


def beside(text: Text, frame: Box, horizontal: bool, size: float) -> bool:
    """Whether a text is within the length of an axis."""
    low, high = span(frame, horizontal)
    return low - 2 * size <= foot_of(text, horizontal) <= high + 2 * size


def _row(page: Page, texts: Sequence[Text], frame: Box, horizontal: bool) -> Row | None:
    size = page.type_size
    texts = [text for text in texts if beside(text, frame, horizontal, size)]
    likely = [text for text in texts if label_probability(page, text, horizontal) > LIKELY]
    sides: list[list[Text]] = [[], []]
    for text in likely:
        sides[middle(text.box, not horizontal) > middle(frame, not horizontal)].append(text)
    after = len(sides[1]) > len(sides[0]) * (0.8 if horizontal else 1.2)
    if not (seeds := sides[after]):
        return None
    # Labels share the edge that faces the plot, or in a column the one that faces away.
    edges = [1 if after else 3] if horizontal else [0, 2]
    shared = [max(_sharing(seeds, edge, size), key=len) for edge in edges]
    edge, seeds = max(zip(edges, shared, strict=True), key=lambda pair: len(pair[1]))
    at, height = median(text.box[edge] for text in seeds), median(text.height for text in seeds)
    gutter = span(bounds(text.box for text in seeds), not horizontal)

    def is_in_line(text: Text) -> bool:
        probability = 1.0 if text.id == HINTED else label_probability(page, text, horizontal)
        if (
            probability > LIKELY
            and gutter[0] - 0.3 * size <= middle(text.box, not horizontal) <= gutter[1] + 0.3 * size
        ):
            return True
        if probability > LIKELY and horizontal and text.angle % 90 and overlap(gutter, span(text.box, False)) > 0:
            return True
        alike = 0.6 * height < text.height < 1.6 * height and abs(text.angle - seeds[0].angle) < 20
        return probability > POSSIBLE and alike and abs(text.box[edge] - at) < 0.6 * size

    members = [text for text in texts if is_in_line(text)]
    members = [text for text in members if not is_note_among(text, members)]
    more = _further_lines(page, members, texts) if horizontal and after else []
    members = [text for text in members if not any(text is line for line in more)]
    return Row(horizontal, tuple(sorted(members, key=lambda text: foot_of(text, horizontal))), tuple(more))


def _sharing(texts: Sequence[Text], edge: int, size: float) -> list[list[Text]]:
    """For each text, those that have an edge in line with its own. Those nearest to the plot's side come first."""
    ordered = sorted(texts, key=lambda text: text.box[edge], reverse=edge > 1)
    sets = [[other for other in ordered if abs(other.box[edge] - text.box[edge]) < 0.7 * size] for text in ordered]
    most = max(map(len, sets))
    return [next(one for one in sets if len(one) >= 0.6 * most)]


def _further_lines(page: Page, firsts: Sequence[Text], texts: Sequence[Text]) -> list[Text]:
    """Level lines that are each centred just under a label, or under another such line.

    An axis's title may be so too, but then it is alone on its line, and the network does not take it for a label.
    """
    lines, found, size = [text for text in firsts if abs(text.angle) < 5], [], page.type_size

    def is_under(text: Text) -> bool:
        return abs(text.angle) < 5 and any(
            0.6 * size < text.center[1] - line.center[1] < 2.4 * max(line.height, 0.9 * size)
            and abs(text.center[0] - line.center[0]) < max(0.7 * size, 0.2 * max(line.width, text.width))
            and not _is_ruled_off(page, line, text)
            for line in lines
        )

    def is_wrapped(line: Text, text: Text) -> bool:
        """Whether a text follows closely under a line, on which there was no room for it."""
        room = min((abs(one.center[0] - line.center[0]) for one in firsts if one.box[0] > line.box[2]), default=np.inf)
        close = 0 < text.center[1] - line.center[1] < 1.6 * size and abs(text.center[0] - line.center[0]) < 0.3 * size
        return close and line.width + text.width > 0.85 * room and text.height < 1.2 * size

    def continues(text: Text) -> bool:
        """Whether it is one more line of a label of several, at their pitch."""
        own = [line.box[1] for line in lines if abs(line.center[0] - text.center[0]) < 0.3 * size]
        pitches = np.diff([*sorted(own), text.box[1]])
        return len(pitches) > 1 and np.ptp(pitches) < 0.2 * size + 1 and text.width < np.diff(feet).min(initial=np.inf)

    feet = sorted(text.center[0] for text in firsts if text.box[1] < min(one.box[3] for one in firsts))
    for text in sorted(texts, key=lambda text: text.center[1]):
        if not is_under(text) or page.probability(text, "name") > 0.6:
            continue
        company = any(
            one is not text and abs(one.center[1] - text.center[1]) < 0.5 * size and is_under(one) for one in texts
        )
        centred = abs(text.center[0] - middle(bounds(one.box for one in firsts), True)) < 0.5 * size and len(firsts) > 1
        labelled, other = (
            page.probability(text, "x_label"),
            page.probability(text, "axis_title", "group", "note") + 1e-6,
        )
        wrapped = any(is_wrapped(line, text) for line in lines)
        apart = text.box[1] - max(line.box[3] for line in lines) > 0.9 * size
        least = (0.15 if wrapped else np.inf if apart else 20) if centred else 0.5
        if (company and page.probability(text, "note", "value") < 0.6) or labelled > least * other or continues(text):
            lines.append(text)
            found.append(text)
    return found


def _is_ruled_off(page: Page, upper: Text, lower: Text) -> bool:
    """Whether a rule runs between two lines, as between the cells of a table."""
    left, _, right, _ = box_window(bounds([upper.box, lower.box]), 2).within(page.window)
    between = page.ridges(False)[int(upper.box[3]) + 1 : int(lower.box[1]), left:right]
    return bool(between.size and (between > page.faintest).all(axis=1).any())


def with_labels_parted(page: Page) -> Page:
    """Close labels, printed values and columns can be detected as one line. Each is cut into its own."""
    ticks, heights = page.maps.peaks("x_tick", 0.35)
    ticks = ticks[heights > 0.6 * heights.max(initial=0)]
    texts = []
    for text in page.texts:
        near = np.sort(ticks.real[np.abs(ticks.imag - text.center[1]) < 4 * text.height]).tolist()
        words = text.text.split()
        # Thousands are grouped by spaces too, but steps of a scale are not all of the same few digits.
        steps = len(words) > 2 and all(map(str.isdecimal, words)) and np.ptp(np.diff(list(map(float, words)))) == 0
        numbers = len(words) > 1 and all(map(parse, words)) and (not parse(text.text) or "," in words[0] or steps)
        probability = (
            page.probability(text, "y_label", "axis_title")
            if text.angle
            else page.probability(text, "x_label", "value")
        )
        if text.angle % 90 or len(text.characters) != len(text.text):
            texts.append(text)
        elif parse_interval(text.text) and (cuts := [one.end() for one in _WEIGHT.finditer(text.text)]):
            texts += cut_text(text, cuts)
        elif numbers and probability > 0.3:
            texts += cut_text(text, [match.end() for match in re.finditer(" +(?!000| )", text.text)])
        else:
            texts += cut_at(text, near) if page.probability(text, "x_label") > 0.5 and " " in text.text else [text]
    return replace(page, texts=tuple(texts))


def cut_at(text: Text, places: Sequence[float]) -> list[Text]:
    """Labels that touch are cut where each part is best centred on its place."""
    held = [at for at in places if text.box[0] + 0.3 * text.height < at < text.box[2] - 0.3 * text.height]
    centred = len(held) % 2 and abs(text.center[0] - held[len(held) // 2]) < 0.3 * text.height
    xs = np.array([at[0] for at in text.characters])
    if len(held) < 2 or abs(text.angle) > 5 or len(xs) != len(text.text) or (centred and len(xs) < 3.5 * len(held)):
        return [text]
    if len(xs) < len(held) or min(abs(text.center[0] - at) for at in held) < 0.25 * text.height * (len(held) % 2 == 0):
        return [text]
    cuts, left = [], text.box[0]
    for at in held[:-1]:
        spaces = np.array([" " in pair for pair in pairwise(text.text)])
        cuts.append(1 + int((np.abs((xs[:-1] + xs[1:]) / 2 - (2 * at - left)) - 0.6 * text.height * spaces).argmin()))
        left = float(xs[cuts[-1] + (text.text[cuts[-1]] == " " and cuts[-1] + 1 < len(xs))]) - 0.35 * text.height
    if text.text[0].isupper() and any(text.text[cut - 1].isalpha() and text.text[cut].islower() for cut in cuts):
        return [text]  # labels that start with a capital do not start inside a word
    return cut_text(text, cuts) if len(set(cuts)) == len(cuts) and cuts == sorted(cuts) else [text]
