"""The lines of text that the network marks, each read once."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from derender.kinds.chart.detect.bands import (
    CLEAR,
    FAINT,
    LONG,
    MOST_LINES,
    faint_lines,
    find_lines,
)
from derender.kinds.chart.detect.channels import ATTRIBUTES, TURNS
from derender.kinds.chart.detect.keys import find_keys, without_keys
from derender.kinds.chart.detect.maps import Maps
from derender.scene.base import Array
from derender.scene.boxes import centre
from derender.scene.model import Text
from derender.scene.outline import heading
from derender.scene.words import is_ideograph
from derender.vision.documents.lettering import beside_own, is_among
from derender.vision.pixels import Window, components, frame_of
from derender.vision.plotted.tints import distance
from derender.vision.text.detected import LineBox, read_line
from derender.vision.text.quick import ALPHABET

PLAINLY_READ = 0.99  # the confidence from which labels are the right way up; digits read well upside down
PLAIN_PRINT = set(ALPHABET)  # what else is read in a turned line is often its letters upside down
MOST_TRIED = 4  # labels that are read both ways
SHAPES, RINGS = set("口田回日曰中十一图□■△▲▽▼◇◆○●⊕"), set("oO0D")  # what the recogniser calls markers


def read_words(pixels: Array, maps: Maps, ocr_model: Path | None, own: Sequence[Text] = ()) -> list[Text]:
    """From the top down. Only the lines that are not among a vector file's `own` are recognised."""
    keys = find_keys(pixels, maps)
    lines = find_lines(maps, keys)[:MOST_LINES]
    boxes = [_with_minus(pixels, maps, box) for box in lines if not is_among(box, own)]
    pixels = without_keys(pixels, keys)
    texts = _best_turned(pixels, maps, boxes, [_read_label(pixels, maps, box, ocr_model) for box in boxes], ocr_model)
    for box in [] if len(boxes) < len(lines) / 2 else faint_lines(maps, [*lines, *boxes] if own else boxes):
        if (text := read_line(pixels, box, ocr_model)) and _is_clear(text, box, maps):
            texts.append(text)
    read = [text for text in texts if text and not _is_marker(text, maps) and not _is_key(text, texts, maps)]
    read = [text for text in read if text.text[2:] or not any(_is_part(text, other) for other in read)]
    return sorted([*own, *beside_own(read, own)], key=lambda text: (round(text.center[1] / 4), text.center[0]))


def _is_part(text: Text, other: Text) -> bool:
    """Whether a text lies within a longer one, so that it is only some of its letters, read again."""
    step = (complex(*text.center) - complex(*other.center)) / heading(other.angle)
    return len(other.text) > len(text.text) and abs(step.real) < other.width / 2 and abs(step.imag) < other.height / 2


def _with_minus(pixels: Array, maps: Maps, box: LineBox) -> LineBox:
    """With a dash that stands by itself just before a label or a name, unless it is a tick or a part of a key."""
    start = box.centre - box.length / 2
    window = Window.around(start + box.em * np.array([-1.3 - 0.6j, 0.3 + 0.6j])).within(frame_of(pixels))
    roles = [ATTRIBUTES["text_role"].index(one) for one in ("x_label", "y_label", "name")]
    if box.angle or min(window.shape) < 4 or maps.attribute("text_role", np.array([box.centre]))[0, roles].sum() < 0.5:
        return box
    strength = distance(pixels[window.slices], np.median(pixels[window.slices], axis=(0, 1)))
    for piece in components(strength > max(0.3 * strength.max(), 30))[1]:
        (height, width), at = piece.shape, window.origin + centre(piece)
        dash = height < 0.2 * box.em + 1 and max(0.25 * box.em, 1.4 * height) < width < 0.95 * box.em and piece.x0 > 0
        placed = (
            abs((at - start).imag) < 0.25 * box.em
            and width / 2 < (start - at).real + 0.2 * box.em < width / 2 + 0.6 * box.em
        )
        other = max(maps.at(name, np.array([at]))[0] for name in ("y_tick", "grid", "line"))
        if dash and placed and other < 0.1 and maps.at("key", np.array([at]))[0] < 0.3:
            gain = (start - at).real + width / 2
            return replace(box, centre=box.centre - gain / 2, length=box.length + gain)
    return box


def _read_label(pixels: Array, maps: Maps, box: LineBox, ocr_model: Path | None) -> Text | None:
    """A tick that adjoins its label is read as a dash or a stop, but at half the label's height. It is cut off.

    Before a number it has a space after it, as a minus sign has not. A key that the line took in is cut off too.
    """
    text = read_line(pixels, box, ocr_model)
    if not text or len(text.characters) < 2 or text.angle:
        return text
    name = maps.attribute("text_role", np.array([box.centre]))[0, ATTRIBUTES["text_role"].index("name")]
    keyed = text.text[0] in SHAPES | RINGS - {"0", "D"} and text.text[1:2] == " " and len(text.characters) > 3
    start = text.characters[2 * keyed][0] - 0.45 * box.em
    if name > 0.3 and start - text.box[0] > 0.55 * box.em:
        cut = start - box.centre.real + box.length / 2
        key = Window.around(np.array([complex(*text.box[:2]), complex(start, text.box[3])])).within(frame_of(pixels))
        rest = replace(box, centre=box.centre + cut / 2, length=box.length - cut)
        return read_line(without_keys(pixels, [key]), rest, ocr_model) or text
    for way, end, signs in ((1, -1, text.text[-1] in "-–—.·"), (-1, 0, re.match(r"[-–—−][- –—−]", text.text))):
        at = complex(*text.characters[end])
        ticked = signs and maps.at("y_tick", at + way * text.height * np.linspace(0, 0.8, 5)).max() > 0.3
        if ticked and abs(at.imag - text.center[1]) < 0.25 * text.height:
            cut = min(max(way * (box.centre - at).real + box.length / 2 + 0.3 * box.em, 0), box.length / 2)
            rest = replace(box, centre=box.centre - way * cut / 2, length=box.length - cut)
            return read_line(pixels, rest, ocr_model) or text
    return text


def _is_clear(text: Text, box: LineBox, maps: Maps) -> bool:
    """Whether a faint band is plainly writing. Where the network sees a marker or a stem, only a digit will do."""
    probability = {
        name: float(maps.at(name, np.array([box.centre]))[0]) for name in ("text", "marker", "whisker", "grid", "line")
    }
    digits = text.text.isdecimal() and text.width < 0.85 * text.height * len(text.text)
    if (
        text.text in "1Il"
        and max(probability["whisker"], probability["grid"], probability["line"]) > probability["text"]
    ):
        return False
    plain = text.text.isascii() and text.text[0].isalnum() and 0.55 < text.height / box.em < 1.1
    return plain and text.confidence > CLEAR and (digits or probability["marker"] < 0.3)


def _best_turned(
    pixels: Array, maps: Maps, boxes: Sequence[LineBox], texts: list[Text | None], ocr_model: Path | None
) -> list[Text | None]:
    """The network is unsure whether a line reads up or down, and whether lone letters under an axis are turned.

    The lines of one axis all take the way in which they read best.
    """
    roles = [int(maps.attribute("text_role", np.array([box.centre]))[0].argmax()) for box in boxes]
    labels = [k for k, role in enumerate(roles) if ATTRIBUTES["text_role"][role] == "x_label"]
    short = [k for k in labels if boxes[k].length < 1.3 * boxes[k].em]
    short = short if len(short) >= max(2, 0.7 * len(labels)) else []
    groups: list[tuple[list[int], Sequence[float]]] = [(short, (0, -90))]
    if (
        not short
        and (level := [k for k in labels if not boxes[k].angle and boxes[k].length < LONG * boxes[k].em])
        and len(level) > 0.7 * len(labels)
    ):
        probability = maps.attribute("turn", np.array([boxes[k].centre for k in level])).mean(axis=0)
        groups.append(
            (level, [0, *(turn for turn, odd in zip(TURNS, probability, strict=True) if turn and odd > FAINT)])
        )
    for role in set(roles):
        own = [k for k, box in enumerate(boxes) if roles[k] == role and abs(box.angle) == 90 and k not in short]
        parts = [own] if ATTRIBUTES["text_role"][role] in ("x_label", "y_label") else [[k] for k in own]
        ways = [math.copysign(90, sum(boxes[k].angle for k in part) - 1) for part in parts]
        groups += [(part, (way, -way)) for part, way in zip(parts, ways, strict=True)]

    def read(index: int, angle: float) -> Text | None:
        box = replace(boxes[index], angle=angle, length=max(boxes[index].length, 0.9 * boxes[index].em))
        return texts[index] if angle == boxes[index].angle else read_line(pixels, box, ocr_model)

    def merit(indices: Sequence[int], angle: float) -> float:
        found = [read(index, angle) for index in indices]
        return sum(one.confidence**2 * len(re.findall("[A-Za-z0-9]", one.text)) for one in found if one)

    found = list(texts)
    for group, angles in groups:
        least = PLAINLY_READ if len(group) > 1 else CLEAR
        if len(angles) > 1 and any(
            not (text := texts[k]) or text.confidence < least or not set(text.text) <= PLAIN_PRINT for k in group
        ):
            sample = group if group is short else sorted(group, key=lambda k: -boxes[k].length)[:MOST_TRIED]
            best = max(angles, key=lambda angle: merit(sample, angle) * (1.03 if angle == angles[0] else 1))
            for index in group:
                found[index] = read(index, best)
    return found


def _is_key(text: Text, texts: Sequence[Text | None], maps: Maps) -> bool:
    """A hatched key, or a part of one, is read as a sign or two. It stands before a name."""
    if len(text.text) > 2 or text.angle % 90:
        return False
    place, role = np.array([complex(*text.center)]), ATTRIBUTES["text_role"].index("name")
    keyed = maps.at("key", place)[0] > 0.3 or not text.text.isascii() or text.confidence < 0.8
    return keyed and any(
        one is not None
        and len(one.text) > 2
        and abs(one.center[1] - text.center[1]) < 0.5 * one.height
        and 0 < one.box[0] - text.box[2] < 3.5 * one.height
        and maps.attribute("text_role", np.array([complex(*one.center)]))[0, role] > 0.3
        for one in texts
    )


def _is_marker(text: Text, maps: Maps) -> bool:
    """A lone ring or square is a marker or a key, unless it stands where a zero would. Dots are hatching or a line."""
    if not text.text.strip(".。·•:,、 "):
        return True
    along = complex(*text.center) + heading(text.angle) * text.width * np.linspace(-0.5, 0.5, 9)
    if text.confidence < 0.7 and np.maximum(maps.at("line", along), maps.at("rule", along)).mean() > 0.2:
        return True
    place, roles = np.array([complex(*text.center)]), ATTRIBUTES["text_role"]
    if text.text in "T1Il|┬" and maps.at("x_tick", place - 0.4j * text.height * np.arange(2)).max() > 0.5:
        return True  # a tick, with a bit of its axis
    numeric = maps.attribute("text_role", place)[0, [roles.index(one) for one in ("x_label", "y_label", "value")]].sum()
    drawn = max(maps.at(name, place)[0] for name in ("marker", "whisker")) > 0.1
    shaped = (
        (is_ideograph(text.text) and drawn)
        or text.text in SHAPES
        or (text.text in RINGS and numeric < 0.4 and text.width > 0.8 * text.height)
    )
    return bool(shaped and maps.at("plot", place)[0] > 0.5)
