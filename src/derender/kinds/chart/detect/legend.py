"""The legend: each key that the network marks, with its name and what its sample looks like."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from derender.kinds.chart.looks import Look, Symbol, look_of, symbols_at
from derender.kinds.chart.page import Page, box_window, joined
from derender.scene.base import Array, Box
from derender.scene.boxes import bounds, centre, extent, middle
from derender.scene.matching import pairs_under
from derender.scene.model import Text
from derender.vision.pixels import bridged_runs, components, runs
from derender.vision.plotted.tints import commonest, distance

KEY_ODDS = 0.35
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


def find_legend(page: Page) -> list[Entry]:
    """In reading order."""
    grid, cell = page.maps.grid("key"), page.maps.cell("key")
    keys: list[Box] = [
        (x0 * cell, y0 * cell, x1 * cell, y1 * cell) for x0, y0, x1, y1 in components(grid > KEY_ODDS, 4)[1]
    ]
    names = [text for text in page.having("name", least=0.08) if abs(text.angle) < 5]
    keys = [part for key in keys for part in _rows_of(key, names)]
    # A sample stands before its name, or in some programs after each.
    options = [(_paired(page, keys, names, before), before) for before in (True, False)]
    pairs, before = max(options, key=lambda option: len(option[0]) + 0.5 * option[1])
    named = [names[column] for column in pairs.values()]
    entries = [
        entry
        for row, column in pairs.items()
        if (entry := _entry(page, keys[row], _wrapped(page, names[column], named, before), before))
    ]
    entries.sort(key=lambda entry: entry.box[1])
    rows = np.cumsum(np.diff([middle(entry.box, False) for entry in entries], prepend=0) > 0.6 * page.type_size)
    return [entry for _, entry in sorted(zip(rows, entries, strict=True), key=lambda pair: (pair[0], pair[1].box[0]))]


def _rows_of(key: Box, names: Sequence[Text]) -> list[Box]:
    """The keys of close rows run together."""
    beside = [
        t
        for t in names
        if key[1] < t.center[1] < key[3] and min(abs(t.box[0] - key[2]), abs(t.box[2] - key[0])) < WIDEST_GAP * t.height
    ]
    if len(beside) < 2 or np.ptp([text.center[1] for text in beside]) < beside[0].height:
        return [key]
    return [(key[0], text.box[1], key[2], text.box[3]) for text in beside]


def _paired(page: Page, keys: Sequence[Box], names: Sequence[Text], before: bool) -> dict[int, int]:
    def cost(key: Box, text: Text) -> float:
        size = max(text.height, 0.8 * page.type_size)
        gap = (text.box[0] - key[2] if before else key[0] - text.box[2]) / size
        drop = (middle(key, False) - text.center[1]) / size
        if not -0.9 < gap < WIDEST_GAP or not -0.75 < drop < 1.1:
            return math.inf
        return 0.15 * abs(gap) + 0.5 * abs(drop) + 0.8 * (1 - page.odds(text, "name"))

    return pairs_under(np.array([[cost(key, text) for text in names] for key in keys]), 1.2)


def _wrapped(page: Page, first: Text, named: Sequence[Text], before: bool) -> tuple[Text, ...]:
    """A name with the lines under it that have no key of their own."""
    lines, edge = [first], 0 if before else 2
    for text in page.having("name", least=0.25):
        under = 0.7 < (text.center[1] - lines[-1].center[1]) / max(text.height, lines[-1].height) < 1.9
        if under and abs(text.box[edge] - first.box[edge]) < 0.5 * first.height:
            if any(text is other for other in named):
                break
            lines.append(text)
    return tuple(lines)


def _entry(page: Page, key: Box, texts: tuple[Text, ...], before: bool) -> Entry | None:
    name, size, slack = texts[0], max(texts[0].height, 0.8 * page.type_size), 3 * page.maps.px
    y = name.center[1] if abs(middle(key, False) - name.center[1]) < 0.45 * size else middle(key, False)
    left, right = key[0] - slack, key[2] + slack
    left, right = (left, min(right, name.box[0] - 1.5)) if before else (max(left, name.box[2] + 1.5), right)
    window = box_window((left, y - size, right, y + size)).within(page.window)
    if min(window.shape) < 3:
        return None
    patch = page.pixels[window.slices]
    ground = commonest(page.pixels[box_window(name.box, 2).within(page.window).slices].reshape(-1, 3))
    strength = distance(patch, ground) * ~page.lettering[window.slices]
    inked = strength > max(page.faintest, min(0.3 * strength.max(), 60))
    rows = _nearest_run(
        runs(inked[:, 1:-1].sum(axis=1) > inked[:, 1:-1].all(axis=0).sum() % (inked.shape[1] - 2)), y - window.y0
    )
    if rows is None:
        return None
    columns = bridged_runs(inked[slice(*rows)].any(axis=0), round(0.8 * size))
    start, end = max(columns, key=lambda run: run[1] - run[0])
    inked, strength, patch = (one[slice(*rows), start:end] for one in (inked, strength, patch))
    box = window.x0 + start, window.y0 + rows[0], window.x0 + end, window.y0 + rows[1]
    return _described(page, texts, box, patch, inked, strength, ground)


def _nearest_run(stretches: Array, at: float) -> tuple[int, int] | None:
    if not len(stretches):
        return None
    start, end = stretches[np.maximum(stretches[:, 0] - at, at - stretches[:, 1]).argmin()].tolist()
    return start, end


def _described(
    page: Page, texts: tuple[Text, ...], box: Box, patch: Array, inked: Array, strength: Array, ground: Array
) -> Entry:
    height, width = inked.shape
    reach = np.where(inked.any(axis=0), height - inked[::-1].argmax(axis=0) - inked.argmax(axis=0), 0)
    ends = np.r_[reach[: max(1, width // 5)], reach[-max(1, width // 5) :]]
    stroke = float(np.median(ends[ends > 0])) if ends.any() else 1.0
    line = width > 1.5 * height and stroke < max(0.45 * texts[0].height, 0.5 * height)
    marked = not line or height > stroke + 2
    strong = strength >= np.quantile(strength[inked], 0.75)
    trim = min(2 + round(0.07 * height), (min(height, width) - 1) // 3)
    look = look_of(patch[trim : height - trim, trim : width - trim])
    symbol = None
    if marked:
        fat = np.flatnonzero(reach > (stroke + height) / 2) if line else np.array([0, width - 1])
        at = complex(box[0] + (fat[0] + fat[-1] + 1) / 2, middle(box, False)) if len(fat) else centre(box)
        symbol = symbols_at(page.pixels, page.maps, np.array([at]), np.array([extent(box, False)]), ground[None])[0]
    dashes = runs(inked.any(axis=0))
    dash = float(np.diff(dashes).max()) if line and len(dashes) > 1 and not marked else 0.0
    return Entry(texts, box, np.median(patch[strong], axis=0).astype(np.float32), look, symbol, line, dash)
