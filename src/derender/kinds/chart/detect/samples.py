"""The ink beside a name that may be its key."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from derender.kinds.chart.page import Page, box_window
from derender.scene.base import Array
from derender.scene.boxes import bounds, centre, gap_between, middle
from derender.scene.model import Text
from derender.vision.pixels import Window, bridged_runs, grow, linked_to
from derender.vision.plotted.tints import commonest, distance

SAMPLE_REACH, SIBLING_REACH = 7.5, 5.0  # text heights to the far end of a sample, and between two entries
SEEN_KEY = 0.08  # the probability from which the network says where a key is
# RGB levels from a name's colour, and the probability of a key that this alone gives.
OTHER_HUE, TINTED_KEY = (25.0, 0.12)
TILE_LEVELS = 45.0  # RGB distance from the background, under which a square is only the backing of a key
KEY_SLACK = 0.6  # text heights by which a key may be longer than the network says
WIDEST_GAP = 3.0  # text heights between a sample and its name


@dataclass(frozen=True, eq=False)
class Sample:
    """The ink beside a text, which may be its key."""

    text: Text
    window: Window
    inked: Array
    background: Array
    probability: float  # that it is a key
    named: float  # and that the text is a name

    def gap(self, other: Sample) -> float:
        """Between their entries, in text heights."""
        return gap_between(*(bounds([one.window, one.text.box]) for one in (self, other))) / self.text.height

    def is_in_line(self, other: Sample) -> bool:
        size, a, b = self.text.height, self.window, other.window
        return (
            min(abs(middle(a, True) - middle(b, True)), abs(a.x0 - b.x0)) < 0.6 * size
            or abs(middle(a, False) - middle(b, False)) < 0.5 * size
        )

    def is_like(self, other: Sample) -> bool:
        """Whether both are set alike, in one row or one column."""
        size, a, b = self.text.height, self.window, other.window
        gaps = [gap_between(one.window, one.text.box) for one in (self, other)]
        near = self.gap(other) < SIBLING_REACH
        sized = (
            abs(a.shape[1] - b.shape[1]) < 0.6 * size + 0.3 * a.shape[1]
            or min(self.probability, other.probability) > 0.15
        )
        return self.is_in_line(other) and near and sized and abs(gaps[0] - gaps[1]) < 0.7 * size


def name_probability(page: Page, text: Text) -> float:
    """A sure key beside a text makes it a name, whatever else the network took it for."""
    steps = page.type_size * np.linspace(0.3, WIDEST_GAP, 8)
    key = float(page.maps.at("key", np.r_[text.box[0] - steps, text.box[2] + steps] + 1j * text.center[1]).max())
    return max(
        page.probability(text, "name"), 0.7 * key * (1 - 0.7 * page.probability(text, "x_label", "y_label", "value"))
    )


def find_sample(page: Page, text: Text, way: int) -> Sample | None:
    """Before a text (-1) or after it (1): the ink under the network's key, or where it sees none, the nearest ink."""
    size, y = max(text.height, 0.8 * page.type_size), text.center[1]
    near = text.box[0] - 1.5 if way < 0 else text.box[2] + 1.5
    left, right = sorted((near, near + way * SAMPLE_REACH * size))
    window = box_window((left, y - 1.5 * size, right, y + 1.5 * size)).within(page.window)
    if min(window.shape) < 4:
        return None
    background = commonest(page.pixels[box_window(text.box, 2).within(page.window).slices].reshape(-1, 3))
    strength = _without_rules(distance(page.pixels[window.slices], background) * ~page.lettering[window.slices], size)
    drops = (np.arange(len(strength)) + 0.5 + window.y0 - y) / size
    probability = page.maps.image("key")[window.slices] / 255 * ((drops > -0.45) & (drops < 0.9))[:, None]
    inked = strength > page.faintest
    if not (seed := _seed(probability, inked & (np.abs(drops) < 0.45)[:, None], way, size)):
        return None
    (start, end), sure = seed, float(probability[:, slice(*seed)].max())
    if sure > SEEN_KEY:  # it may stand at the middle of a name of several lines
        drops = drops - np.average(drops, weights=probability[:, start:end].sum(axis=1) ** 2)
    elif (start if way < 0 else window.shape[1] - end) == 0:  # it is the line that the text names
        return None
    core = np.zeros_like(inked)
    core[np.abs(drops) < 0.3, start:end] = True
    if not (inked & core).any():
        return None
    # A grid line, a frame or the next key may touch it.
    inked &= strength > min(*np.quantile(strength[inked & core], (0.9, 0.5)) * (0.35, 0.8), 70)
    if (tint := np.median(strength[core])) < TILE_LEVELS and strength[core].max() > 3 * TILE_LEVELS:
        inked &= strength > 2 * tint  # it is drawn on a pale tile
    if _runs_on(inked, core, way, size):
        return None
    inked &= (np.abs(drops) < 0.95)[:, None] & grow(core, round(KEY_SLACK * size)).any(axis=0)
    inked = linked_to(inked, core)
    x, top, width, height = cv2.boundingRect(inked.view(np.uint8))
    tile = 1.5 * size < width < 2.5 * size and inked[top : top + height, x : x + width].mean() > 0.9
    if tile:  # a large square, which may touch the next
        inked[np.abs(drops) * size > width / 2] = False
    elif inked[np.abs(drops) > 0.85].any():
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
    return Sample(
        text, own, inked[own.inside(window)], background, sure * (1 - 0.8 * max(marks)), name_probability(page, text)
    )


def _runs_on(inked: Array, core: Array, way: int, size: float) -> bool:
    """Whether a sample is only the near end of a curve, which its text names or interrupts."""
    columns = linked_to(inked, core).max(axis=0)
    return bool(columns[0 if way < 0 else -1] and not core[:, 0 if way < 0 else -1].max() and columns.sum() > 5 * size)


def _without_rules(strength: Array, size: float) -> Array:
    """Thin lines that run right through a window are a grid's or a frame's. What is stronger than they are stays."""
    broad = np.ones((round(0.5 * size) | 1, 1), np.uint8)
    rows, columns = (
        cv2.morphologyEx(np.sort(lines)[:, round(0.07 * (lines.shape[1] - 1))], cv2.MORPH_TOPHAT, broad).ravel()
        for lines in (strength, strength.T)
    )
    return np.asarray(strength * (strength > 1.5 * np.maximum(rows[:, None], columns)))


def _seed(probability: Array, inked: Array, way: int, size: float) -> tuple[int, int] | None:
    """The columns of the key nearest to the end of a window that adjoins the name."""

    def nearest(stretches: Sequence[tuple[int, int]]) -> tuple[int, int] | None:
        gaps = {(a, b): a if way > 0 else inked.shape[1] - b for a, b in stretches if b - a > 2}
        return min((one for one in gaps if gaps[one] < WIDEST_GAP * size), key=gaps.__getitem__, default=None)

    levels = probability.max(axis=0)
    keyed = nearest(bridged_runs(levels > max(SEEN_KEY, 0.35 * levels.max()), round(0.3 * size)))
    return keyed or nearest(bridged_runs(inked.max(axis=0), round(0.6 * size)))
