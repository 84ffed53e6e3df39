"""The legend found from the other end: by the marks' colours, and then by what is written beside each sample.

It serves where the text stage ran samples and names together, or the names into each other.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from derender.kinds.chart.legend import DASH_GAP, ROW_PITCH, SAMPLE_REACH, Entry, described, in_order
from derender.kinds.chart.page import Page, box_window, could_be_marks
from derender.scene.base import Array, Box
from derender.scene.boxes import area, bounds, gap_between, middle
from derender.scene.colours import as_colour
from derender.scene.model import Text
from derender.vision.pixels import Window, bridged_runs, components, grow
from derender.vision.plotted.tints import SHADE_TOLL, distance

MOST_SERIES, MOST_CANDIDATES = 12, 150
GREY_LEVELS = 45  # the range between the channels of a colour that text may have too
OUTLINE_PX = 4
WORD_GAP, LONGEST_NAME = 1.5, 30  # text heights


def find_keys(page: Page, colours: Sequence[Array], frame: Box, lined: bool) -> tuple[Page, list[Entry]] | None:
    """An entry for each colour, outside the frame, and the page with their names for what was read there.

    `lined` is whether the marks are lines.
    """
    if not 1 < len(colours) <= MOST_SERIES:
        return None
    strength = distance(page.pixels, page.ground)
    rows = _lined_up(_candidates(page, strength, colours, frame), page.type_size)
    for samples, horizontal in sorted(rows, key=lambda row: -min(map(area, row[0])))[:2]:
        for way in (1, -1):
            if names := _names(page, strength, samples, horizontal, way):
                entries = [
                    replace(described(page, name, sample, strength[sample.slices], page.faintest + 3), colour=colour)
                    for name, sample, colour in zip(names, samples, colours, strict=True)
                ]
                entries = [replace(entry, line=entry.line and lined) for entry in entries]
                whole = bounds(entry.extent for entry in entries)
                others = [
                    text
                    for text in page.texts
                    if gap_between(whole, (*text.center, *text.center)) > 0 or _is_another_name(text, entries)
                ]
                return replace(page, texts=(*others, *names)), in_order(entries)
    return None


def _is_another_name(text: Text, entries: Sequence[Entry]) -> bool:
    """Its marks may have been taken for another series', so it is left for the check to find."""
    return len(text.text) > 1 and not could_be_marks(text) and all(gap_between(text.box, e.extent) > 0 for e in entries)


def _candidates(page: Page, strength: Array, colours: Sequence[Array], frame: Box) -> list[list[Window]]:
    """For each colour, the pieces of it that are as large as a sample."""
    inked, size = strength > 1.3 * page.faintest, page.type_size
    inked[box_window(frame, 1).within(page.window).slices] = False
    inks = np.array(colours) - page.ground
    labels = np.full(inked.shape, -1, np.int8)
    labels[inked] = _by_hue(page.pixels[inked] - page.ground, inks, page.quality.noise)
    found = []
    for k, ink in enumerate(inks):
        gap = round(DASH_GAP * size) | 1 if np.ptp(ink) > GREY_LEVELS else 1
        own = cv2.morphologyEx((labels == k).view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, gap), np.uint8))
        solid = cv2.morphologyEx(own, cv2.MORPH_OPEN, np.ones((4, 4), np.uint8))  # the edges of letters are any grey
        _, pieces, areas = components((solid if gap == 1 and ink @ ink < 200**2 and solid.any() else own).view(bool))
        sized = [
            (-count, piece)
            for piece, count in zip(pieces, areas.tolist(), strict=True)
            if count > size and 0.45 * size < piece.shape[1] < SAMPLE_REACH * size and piece.shape[0] < 3 * size
        ]
        found.append([piece for _, piece in sorted(sized)[:MOST_CANDIDATES]])
    return found


def _by_hue(offsets: Array, inks: Array, noise: float) -> Array:
    """The ink of each pixel, or -1 for the grey of text. Strength decides only between inks of one hue."""
    lengths = np.linalg.norm(inks, axis=1).clip(1)
    hues = inks / lengths[:, None]
    along, twinned = offsets @ hues.T, (hues @ hues.T > 0.995).sum(axis=1) > 1
    costs = (offsets**2).sum(axis=1)[:, None] - along**2 + twinned * (SHADE_TOLL * (along - lengths)) ** 2
    from_grey = offsets.var(axis=1) * 3
    coloured = np.ptp(inks, axis=1) > 0.15 * lengths
    costs[np.ix_(from_grey < (4 + 0.3 * noise) ** 2, coloured)] = np.inf
    best = costs.argmin(axis=1)
    return np.where(coloured[best] & (costs.min(axis=1) > from_grey), -1, best)


def _lined_up(candidates: Sequence[Sequence[Window]], size: float) -> Iterator[tuple[list[Window], bool]]:
    """A piece of each colour, alike and in a row or an even column; and whether it is a row."""
    for seed in min(candidates, key=len):
        for horizontal in (False, True):

            def fits(piece: Window, seed: Window = seed, horizontal: bool = horizontal) -> bool:
                alike = abs(piece.shape[1] - seed.shape[1]) <= 3 + 0.3 * seed.shape[1]
                alike &= abs(piece.shape[0] - seed.shape[0]) <= 0.7 * size
                return alike and abs(middle(piece, not horizontal) - middle(seed, not horizontal)) <= 1.5 + 0.15 * size

            options = [[piece for piece in pieces if fits(piece)] for pieces in candidates]
            if all(options):
                row = [max(pieces, key=area) for pieces in options]
                steps = np.diff(sorted(middle(piece, horizontal) for piece in row))
                even = np.ptp(steps) < 0.4 * size and steps.max() < ROW_PITCH * size
                if steps.min() > (seed.shape[1] + size if horizontal else 0.8 * size) and (horizontal or even):
                    yield row, horizontal


def _names(page: Page, strength: Array, samples: Sequence[Window], horizontal: bool, way: int) -> list[Text]:
    """None, unless there is writing on that side of every sample."""
    pitch = np.inf if horizontal else float(np.diff(sorted(middle(sample, False) for sample in samples)).min())
    names = []
    for sample in samples:
        name = _name(page, strength, _band(page, strength, sample, samples, min(pitch, 2 * page.type_size), way), way)
        if not name or name.confidence < 0.5 or not any(map(str.isalnum, name.text)):
            return []
        names.append(name)
    return names if len({name.text for name in names}) == len(names) else []


def _band(page: Page, strength: Array, sample: Window, samples: Sequence[Window], height: float, way: int) -> Window:
    """From the sample's outline to the next sample, and between the names over and under its own."""
    size, edge = page.type_size, max(one.x1 for one in samples if one.x0 < sample.x1) if way > 0 else sample.x0
    columns = np.clip(edge - (way < 0) + way * np.arange(OUTLINE_PX), 0, strength.shape[1] - 1)
    outline = (strength[sample.y0 : sample.y1, columns] > 2 * page.faintest).mean(axis=0) > 0.8
    edge += way * (1 + int(np.r_[outline, False].argmin()))
    stops = [way * (middle(one, True) - edge) - one.shape[1] / 2 - 2 for one in samples]
    x0, x1 = sorted((edge, edge + way * round(min([LONGEST_NAME * size, *(stop for stop in stops if stop > 0)]))))
    top, play = round(middle(sample, False) - height / 2), round(0.3 * size)
    near = slice(max(0, edge - round(8 * size) * (way < 0)), max(0, edge + round(8 * size) * (way > 0)))

    def cut(y: int) -> tuple[float, int]:
        rows = np.clip([y - 1, y, y + round(height) - 1, y + round(height)], 0, len(strength) - 1)
        return round(float(strength[rows, near].sum()) / 500), abs(y - top)

    y = min(range(top - play, top + play + 1), key=cut)
    return Window(x0, y, x1, y + round(height)).within(page.window)


def _name(page: Page, strength: Array, band: Window, way: int) -> Text | None:
    size, y = page.type_size, middle(band, False)
    tall = band._replace(y0=round(y - 0.9 * size), y1=round(y + 0.9 * size)).within(page.window)
    if min(*band.shape, *tall.shape) < 4:
        return None
    least = max(2.5 * page.faintest, 0.25 * float(strength[band.slices].max()))
    inked, ruled = strength[band.slices][:, ::way] > least, (strength[tall.slices][:, ::way] > 0.7 * least).min(axis=0)
    if (borders := np.flatnonzero(ruled[2:]) + 2).size:
        inked[:, borders[0] - 1 :] = False
    inked[inked[:, : round(2.5 * size)].mean(axis=1) > 0.97] = False  # a border over or under it
    labels, pieces, _ = components(inked)
    tips = [k for k, one in enumerate(pieces, 1) if one.shape[0] < 0.4 * size and (one.y0 == 0 or one.y1 == len(inked))]
    inked[np.isin(labels, tips)] = False  # of the letters of the names over and under it
    words = bridged_runs(inked.max(axis=0), round(WORD_GAP * size))
    if not words or words[0][0] > SAMPLE_REACH * size:
        return None
    start, end = words[0] if way > 0 else (band.shape[1] - words[0][1], band.shape[1] - words[0][0])
    top, bottom = max(bridged_runs(inked[:, slice(*words[0])].max(axis=1), 1), key=np.ptp)
    own = np.pad(strength[band.slices] * grow(np.ascontiguousarray(inked[:, ::way])), 3)
    box = start + 3, top + 3, end + 3, bottom + 3
    name = page.read_ink((own / own.max()).clip(0, 1), band.origin - 3 - 3j, box) if bottom - top > 3 else None
    colour = page.pixels[band.slices].reshape(-1, 3)[own[3:-3, 3:-3].argmax()]
    return name and name.model_copy(update={"color": as_colour(colour)})


def is_regular(legend: Sequence[Entry]) -> bool:
    """Whether samples of one sort are equally large. One that has taken in a letter of its name is not."""
    sorts = ([entry.cover.shape[1] for entry in legend if entry.line == line] for line in (False, True))
    return all(max(widths) <= 1.15 * min(widths) + 3 for widths in sorts if widths)
