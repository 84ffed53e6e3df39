"""The legend: names that each have a sample beside them, in rows or columns."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import cv2
import numpy as np

from derender.kinds.chart.looks import Look, flat_look, look_of
from derender.kinds.chart.numbers import is_bare_number, parse
from derender.kinds.chart.page import Page, box_window, could_be_marks, joined
from derender.scene.base import Array, Box
from derender.scene.boxes import bounds, gap_between, middle, span
from derender.scene.model import Text
from derender.vision.pixels import Window, components, runs, shrink
from derender.vision.plotted.markers import filled
from derender.vision.plotted.tints import commonest, distance

# All in heights of the text.
SAMPLE_REACH = 7.5  # the longest sample and the gap after it
WIDEST_GAP = 3.5  # between a sample and its name
DASH_GAP = 0.75  # within a dashed sample
ROW_PITCH = 4.5  # between entries of a column, one of which may be wrapped


@dataclass(frozen=True, eq=False)
class Entry:
    texts: tuple[Text, ...]
    box: Box  # of its sample
    colour: Array  # of the sample's line or marker, or of its fill
    look: Look
    cover: Array  # the sample's ink, from 0 to 1
    line: bool  # whether a line is part of it
    dash: float  # the length of its longest dash; 0 if the line is solid

    @property
    def name(self) -> str:
        return joined(self.texts)

    @property
    def extent(self) -> Box:
        return bounds([self.box, *(text.box for text in self.texts)])

    def differs(self, other: Entry) -> bool:
        if self.look.gap(other.look) > 18 or np.linalg.norm(self.colour - other.colour) > 40:
            return True
        if bool(self.dash) != bool(other.dash) or abs(self.dash - other.dash) > 2.5 + 0.2 * self.dash:
            return True
        a, b = (cv2.resize(one.cover, (24, 12), interpolation=cv2.INTER_AREA) for one in (self, other))
        return min(self.cover.shape) > 4 and float(np.abs(a - b).sum()) > 0.2 * float(np.maximum(a, b).sum())


def find_legend(page: Page) -> tuple[list[Entry], list[Entry]]:
    """The entries of the legend in reading order, and other texts with something like a sample beside them."""
    lone: list[Entry] = []
    best: list[Entry] = []
    for before in (True, False):
        entries = _without_twins([entry for text in page.texts if (entry := _entry(page, text, before))])
        found = max(filter(_is_legend, _groups(entries)), key=lambda group: sum(map(_weight, group)), default=[])
        # In a row, each name but the first has a sample before it even if its own comes after.
        in_row = all(
            gap_between(one.extent, bounds(e.extent for e in best)) < 4 * page.type_size for one in found if best
        )
        best, lone = found if len(found) > len(best) and in_row else best, lone or entries
        if best and not _follows_name(page, best):
            break
    return (in_order([_wrapped(entry, best, page) for entry in best]), []) if best else ([], lone)


def _follows_name(page: Page, legend: Sequence[Entry]) -> bool:
    first = min(legend, key=lambda entry: entry.box[0])
    level = (text for text in page.texts if abs(text.center[1] - middle(first.box, False)) < 0.5 * text.height)
    return any(0 < first.box[0] - text.box[2] < 2 * text.height and not parse(text.text) for text in level)


def _weight(entry: Entry) -> float:
    """Printed values beside grid lines can pass for a legend, so words count for more."""
    letters = sum(map(str.isalpha, entry.name))
    return 4 + min(len(entry.name), 6) if letters or re.fullmatch(r"\d{4}", entry.name) else 4


def _entry(page: Page, text: Text, before: bool) -> Entry | None:
    """With its sample before it, or else after it."""
    if abs(text.angle) > 5 or not text.text or (could_be_marks(text) and not text.text.isalnum()):
        return None
    size = max(min(text.height, 1.3 * page.type_size), 0.8 * page.type_size)
    (left, right), y = span(text.box, True), text.center[1]
    xs = (left - SAMPLE_REACH * size, left - 1) if before else (right + 1, right + SAMPLE_REACH * size)
    window = box_window((xs[0], y - 1.7 * size, xs[1], y + 1.7 * size)).within(page.window)
    if min(window.shape) < 4:
        return None
    ground = commonest(page.pixels[box_window(text.box, 2).within(page.window).slices].reshape(-1, 3))
    strength = distance(page.pixels[window.slices], ground)
    for other in page.texts:
        if (
            other is not text
            and gap_between(other.box, (window.x0, window.y0, window.x1, window.y1)) == 0
            and _is_word(other, text)
        ):
            strength[box_window(other.box, 1).within(window).inside(window)] = 0
    # A pale sample needs a low threshold, and one that is close to its neighbours or the border a high one.
    levels = dict.fromkeys((page.faintest + 3, max(page.faintest + 3, 0.3 * float(strength.max()))))
    found = [(part, least) for least in levels if (part := _sample(strength > least, y - window.y0, size, before))]
    if not found:
        return None
    part, least = min(found, key=lambda one: round(abs((one[0].y0 + one[0].y1) / 2 + window.y0 - y) / size * 1.5))
    at = Window(part.x0 + window.x0, part.y0 + window.y0, part.x1 + window.x0, part.y1 + window.y0)
    return described(page, text, at, strength[part.slices], least)


def _sample(inked: Array, row: float, size: float, before: bool) -> Window | None:
    """The free-standing ink that is level with a text and nearest to it."""
    height, width = inked.shape
    _, pieces, areas = components(inked)
    level = [
        piece
        for piece, area in zip(pieces, areas, strict=True)
        if abs((piece.y0 + piece.y1) / 2 - row) <= 1.05 * size
        and piece.y0 > 0
        and piece.y1 < height
        and (area > 1 or piece.y0 - 2 < row < piece.y1 + 3)
    ]
    level = [piece for piece in level if (piece.x1 < width if before else piece.x0 > 0)]  # not the legend's border
    if not level:
        return None
    nearest = min(level, key=lambda p: (width - p.x1 if before else p.x0) + 2 * abs((p.y0 + p.y1) / 2 - row))
    if (width - nearest.x1 if before else nearest.x0) > WIDEST_GAP * size:
        return None
    found, broad = nearest, min(nearest.shape) > 0.5 * size and nearest.shape[1] > 1.5 * size
    for piece in sorted(level, key=lambda piece: -piece.x1 if before else piece.x0):
        near = max(found.x0 - piece.x1, piece.x0 - found.x1) <= (0 if broad else DASH_GAP * size)
        if near and abs(piece.y0 + piece.y1 - found.y0 - found.y1) <= 0.5 * size + 2:
            found = found.joined(piece)
    whole = found.x0 > 0 if before else found.x1 < width
    return found if whole and max(found.shape) >= 3 else None


def described(page: Page, text: Text, window: Window, strength: Array, least: float) -> Entry:
    pixels = page.pixels[window.slices]
    inked = strength > max(least, 0.3 * float(strength.max()))
    body = filled(strength > least)
    heights = filled(inked).sum(axis=0)
    height, width = window.shape
    thin = heights <= max(3, 0.5 * height)
    line = width >= 1.5 * height and (height <= 0.55 * page.type_size + 1 or thin.mean() > 0.35)
    colour = np.median(pixels[strength >= 0.85 * np.quantile(strength[inked], 0.9)], axis=0)
    rim = 2 if min(height, width) >= 9 else 1
    inner = shrink(np.pad(body, 1), rim)[1:-1, 1:-1]
    look = flat_look(colour)
    if inner.sum() >= 2:
        ys, xs = np.nonzero(inner)
        part = np.s_[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]
        look = look_of(pixels[part], inner[part])
        # A marker's ink is its fill, unless it is hollow. A line keeps its own, which a thin one shows only in part.
        solid = np.median(strength[inner]) > least
        colour = (
            look.fill
            if solid and not (line and (thin.all() or np.ptp(heights[2:-2] if width > 5 else heights) <= 2))
            else colour
        )
    dashes = runs(inked.max(axis=0))
    dash = float(np.diff(dashes).max()) if line and len(dashes) > 1 else 0.0
    cover = np.clip(strength / max(float(np.median(strength[inked])), 1), 0, 1).astype(np.float32)
    return Entry((text,), (window.x0, window.y0, window.x1, window.y1), colour, look, cover, line, dash)


def _without_twins(entries: Sequence[Entry]) -> list[Entry]:
    """Lines that share a sample are one wrapped name. A text that is itself part of a sample is none."""
    by_sample: dict[Box, Entry] = {}
    for entry in entries:
        text = entry.texts[0]
        if could_be_marks(text) and any(gap_between(text.box, other.box) == 0 for other in entries):
            continue
        first = next((known for box, known in by_sample.items() if gap_between(box, entry.box) == 0), None)
        by_sample[first.box if first else entry.box] = (
            replace(first, texts=first.texts + entry.texts) if first else entry
        )
    return list(by_sample.values())


def _groups(entries: Sequence[Entry]) -> list[list[Entry]]:
    groups: list[list[Entry]] = []
    for entry in entries:
        near = [group for group in groups if any(_are_neighbours(entry, other) for other in group)]
        groups = [group for group in groups if group not in near] + [[e for group in near for e in group] + [entry]]
    return groups


def _are_neighbours(a: Entry, b: Entry) -> bool:
    size = max(a.texts[0].height, b.texts[0].height)
    if min(a.texts[0].height, b.texts[0].height) < 0.55 * size:
        return False
    across, down = (abs(middle(a.box, way) - middle(b.box, way)) for way in (True, False))
    if down <= 0.45 * size:
        same = max(abs(p - q) for p, q in zip(a.cover.shape, b.cover.shape, strict=True)) <= 1
        same &= not is_bare_number(a.name)
        return gap_between(a.extent, b.extent) <= (40 if same else 12) * size
    wrapped = len(a.texts) + len(b.texts) - 2
    in_column = across <= 0.45 * size and abs(a.texts[0].box[0] - b.texts[0].box[0]) <= 0.5 * size
    alike = a.cover.shape == b.cover.shape and not (parse(a.name) and parse(b.name))
    return (in_column and down <= (ROW_PITCH + wrapped) * size) or (
        alike and gap_between(a.extent, b.extent) <= 1.5 * size
    )


def _is_legend(group: Sequence[Entry]) -> bool:
    """Ticks beside their labels are all alike, and samples are not."""
    pairs = list(combinations(group[:12], 2))
    if not pairs or all(could_be_marks(entry.texts[0]) for entry in group):
        return False
    patches = [
        entry.cover.shape[1] for entry in group if not entry.line and entry.cover.shape[1] > 2.5 * entry.texts[0].height
    ]
    if patches and max(patches) > 1.15 * min(patches) + 2:  # bars beside their labels
        return False
    if all(parse(entry.name) for entry in group):
        widths = [entry.cover.shape[1] for entry in group]
        if max(widths) > 1.3 * min(widths) + 2 or all(
            min(e.cover.shape) < 4 and max(e.cover.shape) < 12 for e in group
        ):
            return False
    # In greyscale, colours that were plainly different may be all but the same.
    worded = all(len(entry.name) > 1 and not is_bare_number(entry.name) for entry in group)
    swatches = all(not entry.line and min(entry.cover.shape) > 0.6 * entry.texts[0].height for entry in group)
    shaded = worded and swatches and np.ptp([entry.look.fill for entry in group], axis=0).max() > 2
    return bool(shaded) or sum(a.differs(b) for a, b in pairs) >= 0.7 * len(pairs)


def _wrapped(entry: Entry, legend: Sequence[Entry], page: Page) -> Entry:
    """With the lines over and under its name that have no sample of their own."""
    taken = [text for other in legend for text in other.texts]
    lines = list(entry.texts)
    for text in sorted(page.texts, key=lambda text: text.box[0]):  # its words, where they were read apart
        follows = 0 <= text.box[0] - lines[-1].box[2] <= 1.3 * lines[-1].height and text not in taken
        if follows and abs(text.center[1] - lines[-1].center[1]) < 0.5 * lines[-1].height and not could_be_marks(text):
            lines.append(text)
    for _ in range(3):
        for text in page.texts:
            close = min(gap_between(text.box, line.box) for line in lines) <= 0.75 * text.height
            close &= not (text.text.isdigit() and text.center[1] < lines[0].box[1])  # the label of a tick
            if close and abs(text.box[0] - lines[0].box[0]) <= 0.4 * text.height and text not in taken + lines:
                owner = min(
                    legend,
                    key=lambda other: (
                        abs(middle(other.box, False) - text.center[1] + 0.4 * text.height)
                        + abs(other.box[0] - entry.box[0])
                    ),
                )
                lines += [text] * (owner is entry)
    return replace(
        entry,
        texts=tuple(
            sorted(
                lines, key=lambda text: (round((text.center[1] - lines[0].center[1]) / lines[0].height), text.box[0])
            )
        ),
    )


def in_order(entries: list[Entry]) -> list[Entry]:
    size = entries[0].texts[0].height
    top = min(middle(entry.box, False) for entry in entries)
    return sorted(entries, key=lambda entry: (round((middle(entry.box, False) - top) / size), entry.box[0]))


def _is_word(other: Text, name: Text) -> bool:
    """Whether a text beside a name is writing too, and not its sample read as a letter."""
    if len(other.text) > 1:
        return not could_be_marks(other) and other.confidence > 0.6
    return (
        other.text.isalnum()
        and other.text.isascii()
        and other.text not in "Oo0xX"
        and math.dist(other.color, name.color) < 60
    )


def deepened(legend: Sequence[Entry], pixels: Array, ground: Array) -> list[Entry]:
    """With its colours as strong as those of the (N, 3) pixels of the marks, if its swatches are translucent."""
    if not legend or not len(pixels) or any(entry.cover.mean() < 0.75 for entry in legend):
        return list(legend)
    offsets, inks = pixels[:: 1 + len(pixels) // 5000] - ground, np.array([entry.colour for entry in legend]) - ground
    strengths = np.linalg.norm(inks, axis=1).clip(1)
    along = offsets @ (inks / strengths[:, None]).T
    own = along > 0.997 * np.linalg.norm(offsets, axis=1)[:, None]
    gains = [np.quantile(along[held, k], 0.9) / strengths[k] for k, held in enumerate(own.T) if held.sum() > 20]
    gain = float(min(gains)) if len(gains) == len(legend) else 1.0
    if not 1.08 < gain < 2:
        return list(legend)
    return [
        replace(entry, colour=np.clip(ground + gain * ink, 0, 255)) for entry, ink in zip(legend, inks, strict=True)
    ]
