"""Reading a line of text whose rough place a detector has given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from derender.scene.base import Array
from derender.scene.model import Text
from derender.vision.pixels import Window, frame_of, grow, quantile
from derender.vision.text.attempts import Attempt
from derender.vision.text.glyphs import locate
from derender.vision.text.phrases import line_text
from derender.vision.text.recogniser import load_recogniser
from derender.vision.text.spelling import is_eastern, settle
from derender.vision.text.strips import SQUEEZE, Ink, strip_of, turn

# All in ems, from the middle of the line or beyond its ends.
CORE, BODY, REACH = 0.3, 0.62, 0.85  # what all letters cross; descenders and brackets; the patch that is looked at
END_SLACK, END_REACH = 0.22, 0.7
LEAST_LEVELS = 22.0  # RGB distance of the faintest print from its background
INKED = 0.3
SPINE_REACH = 0.35  # ems by which a line's box may take in an axis
TICK_SHARE = 0.25  # of the height of the letters' body, that a tick is thick at most
SURE = 0.9  # the confidence from which no other ink or width is tried
WIDEST_DIGIT = 0.92  # of its height
WIDE = 1.2  # the squeeze at which narrow and crowded print is tried again


@dataclass(frozen=True)
class LineBox:
    """About where the ink of one line lies. `centre` is at half the height of its capitals."""

    centre: complex
    length: float
    em: float
    angle: float


def read_line(pixels: Array, box: LineBox, ocr_model: Path | None = None) -> Text | None:
    """None if the box has no ink, or none that is writing."""
    recogniser, found = load_recogniser(ocr_model), []
    for ink in _inks(pixels, box):
        for squeeze in (SQUEEZE, WIDE):
            strip = strip_of(ink, box.angle, squeeze)
            characters = recogniser.read(strip.pixels, detected=True)
            glyphs = settle(locate(strip.pixels, characters), squeeze, None)
            if text := line_text(Attempt((), ink, strip, characters, glyphs)):
                found.append(text)
                if (text.confidence >= SURE and not _is_short(text)) or len(text.text) > 24:
                    return text
                if any(map(is_eastern, text.text)):  # such characters are square, so no clearer for being stretched
                    break
    if not found:
        return None
    best = max(
        found, key=lambda text: text.confidence * min(1.0, 0.3 + text.width / box.length) - 0.2 * _is_short(text)
    )
    others = dict.fromkeys([*(text.text for text in found if text.text != best.text), *best.alternatives])
    return best.model_copy(update={"alternatives": tuple(others)})


def _is_short(text: Text) -> bool:
    """Whether a number has too few digits for its width. In small print the recogniser takes 00 for one."""
    return len(text.text) > 1 and text.text.isdecimal() and text.width > WIDEST_DIGIT * text.height * len(text.text)


def _inks(pixels: Array, box: LineBox) -> Iterator[Ink]:
    """The line's own ink. Letters with an outline, or on two backgrounds, give one that is darker and one lighter."""
    half = complex(box.length / 2 + END_REACH * box.em, REACH * box.em + 1)
    corners = box.centre + np.array([half, -half, half.conjugate(), -half.conjugate()]) * turn(box.angle)
    window = Window.around(corners).within(frame_of(pixels))
    if min(window.shape) < 3:
        return
    ys, xs = np.ogrid[window.slices]
    way = turn(box.angle) / box.em
    dx, dy = ((steps + 0.5 - at).astype(np.float32) for steps, at in ((xs, box.centre.real), (ys, box.centre.imag)))
    beyond = np.abs(dx * way.real + dy * way.imag) - np.float32(box.length / 2 / box.em)
    across = np.abs(dy * way.real - dx * way.imag)
    core, seen = (beyond <= 0) & (across <= CORE + 0.5 / box.em), (beyond <= END_REACH) & (across <= REACH)
    if not core.any():
        return
    planes = np.moveaxis(pixels[window.slices], 2, 0).astype(np.float32, order="C").reshape(3, -1)
    around = np.sort(planes.compress((seen & (beyond <= 0.3) & ((across > 0.42) | ~core)).ravel(), axis=1))
    background = around[:, around.shape[1] // 2] if around.size else planes[:, 0]
    offsets = planes - background[:, None]
    lengths = np.sqrt((offsets * offsets).sum(axis=0)).reshape(core.shape)
    lighter = offsets.sum(axis=0).reshape(core.shape) > 0
    sides = [side for side in (core & lighter, core & ~lighter) if side.sum() > 0.12 * core.sum()]
    powers = [quantile(lengths[side], 0.85) for side in sides]
    haloed = len(sides) > 1 and min(powers) > max(60, 0.4 * max(powers))
    for side, power in zip(sides, powers, strict=True):
        if power < LEAST_LEVELS or (power < max(powers) and not haloed):
            continue
        colour = offsets[:, (side & (lengths >= max(power, quantile(lengths[side], 0.94)))).ravel()].mean(axis=1)
        full = float(np.linalg.norm(colour))
        strength = (colour / full**2 @ offsets).reshape(core.shape)
        # Ink of another hue, such as a line through the text, is left out.
        aside = np.sqrt(np.maximum(lengths**2 - (strength * full) ** 2, 0))
        strength = np.clip(strength, 0, 1) * np.clip(1.6 - aside / (45 + 0.1 * full), 0, 1) * seen
        if not box.angle:
            strength = _without_spines(strength, beyond[0], across[:, 0])
        own = _own(strength >= INKED, beyond, across, core)
        if own.any():
            kept = grow(own, 2) & ((strength < INKED) | own) | (
                (beyond <= 0) & (across < BODY) & ~grow(strength >= INKED)
            )
            yield Ink((strength * kept).astype(np.float32), window, background + colour)


def _own(inked: Array, beyond: Array, across: Array, core: Array) -> Array:
    """Without ticks, markers and the neighbouring lines. What touches the letters is cut off near the line's box."""
    count, found = cv2.connectedComponents(inked.view(np.uint8))
    labels = np.asarray(found, np.int32)
    body = (beyond <= END_SLACK) & (across <= BODY)
    areas, inside, crossing = (np.bincount(labels[part & inked], minlength=count) for part in (inked, body, core))
    foreign = np.bincount(labels[inked & ((beyond > END_REACH - 0.12) | (across > REACH - 0.1))], minlength=count) > 0
    whole = ~foreign & (inside > 0.4 * areas)
    cut = foreign & (crossing > np.where(inside > 0.6 * areas, 0.05, 0.15) * inside)
    whole[0] = cut[0] = False
    return np.asarray(whole.take(labels) | (cut.take(labels) & (beyond <= 0.1) & (across <= BODY)))


def _without_spines(strength: Array, beyond: Array, across: Array) -> Array:
    """An upright line at an end of a level text, and the tick that leaves it, would be read as a digit and a dash."""
    inked, middle, half = strength >= INKED, int(across.argmin()), int(beyond.argmin())
    halves = inked[: middle + 1][across[: middle + 1] <= REACH], inked[middle:][across[middle:] <= REACH]
    tall = [part.all(axis=0) for part, rows in zip(halves, (across[0], across[-1]), strict=True) if rows >= REACH - 0.1]
    spines = np.flatnonzero(np.any(tall, axis=0) & (beyond > -SPINE_REACH)) if tall else np.zeros(0, int)
    heights, kept = inked[across <= BODY].mean(axis=0), np.ones(len(beyond), bool)
    for columns, way in ((spines[spines > half][:1], -1), (spines[spines < half][-1:], 1)):
        for column in columns.tolist():
            column += way
            while column != half and 0 < heights[column] < TICK_SHARE:
                column += way
            kept[slice(column + 1, None) if way < 0 else slice(column)] = False
    return np.asarray(strength * kept) if inked[:, kept].any() else strength
