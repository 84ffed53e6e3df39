"""The lines of text that the network marks, each read once."""

from __future__ import annotations

import cmath
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from derender.kinds.chart.detect.channels import ATTRIBUTES, TEXT_INSET, TURNS
from derender.kinds.chart.detect.keys import find_keys, without_keys
from derender.kinds.chart.detect.maps import Maps
from derender.scene.base import Array
from derender.scene.boxes import centre
from derender.scene.model import Text
from derender.scene.outline import heading
from derender.vision.pixels import Window, components, frame_of
from derender.vision.plotted.tints import distance
from derender.vision.text.detected import LineBox, read_line

INKED, SURE = 0.42, 0.6  # the probability of each cell of a line, and of its likeliest
FAINT, CLEAR = 0.07, 0.8  # a band that is only this likely counts if it is read with this confidence
PLAINLY_READ = 0.99  # the confidence from which labels are the right way up; digits read well upside down
MOST_TRIED = 4  # labels that are read both ways
TRAILING = 0.12  # the probability down to which a line goes on at its ends
SPECK_CELLS = 20  # a band that is smaller may be a marker, which looks like a letter
MOST_LINES, MOST_FAINT = 600, 16
SHAPES, RINGS = set("口田回日曰中十一图□■△▲▽▼◇◆○●⊕"), set("oO0D")  # what the recogniser calls markers
SPACE, SLANTED_SPACE = 0.5, 1.3  # ems between two words
LONG = 2.5  # ems; a slanted line of this length shows its own angle
TALLEST_BAND = 1.05  # ems; a band that is taller is several lines that have run together


def read_words(pixels: Array, maps: Maps, ocr_model: Path | None) -> list[Text]:
    """From the top down."""
    keys = find_keys(pixels, maps)
    boxes = [_with_minus(pixels, maps, box) for box in find_lines(maps, keys)[:MOST_LINES]]
    pixels = without_keys(pixels, keys)
    texts = _best_turned(pixels, maps, boxes, [_read_label(pixels, maps, box, ocr_model) for box in boxes], ocr_model)
    for box in _faint_lines(maps, boxes):
        if (text := read_line(pixels, box, ocr_model)) and _is_clear(text, box, maps):
            texts.append(text)
    return sorted(
        (text for text in texts if text and not _is_marker(text, maps) and not _is_key(text, texts, maps)),
        key=lambda text: (round(text.center[1] / 4), text.center[0]),
    )


def _with_minus(pixels: Array, maps: Maps, box: LineBox) -> LineBox:
    """With a dash that stands by itself just before a label, if the network left it out and has no tick there."""
    start = box.centre - box.length / 2
    window = Window.around(start + box.em * np.array([-1.3 - 0.6j, 0.3 + 0.6j])).within(frame_of(pixels))
    roles = [ATTRIBUTES["text_role"].index(one) for one in ("x_label", "y_label")]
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
        if dash and placed and max(maps.at(name, np.array([at]))[0] for name in ("y_tick", "grid")) < 0.1:
            gain = (start - at).real + width / 2
            return replace(box, centre=box.centre - gain / 2, length=box.length + gain)
    return box


def _read_label(pixels: Array, maps: Maps, box: LineBox, ocr_model: Path | None) -> Text | None:
    """A tick that adjoins its label is read as a dash or a stop, but at half the label's height. It is cut off.

    Before a number it has a space after it, as a minus sign has not. A key that is read as a letter is cut off too.
    """
    text = read_line(pixels, box, ocr_model)
    if not text or len(text.characters) < 2 or text.angle:
        return text
    name = maps.attribute("text_role", np.array([box.centre]))[0, ATTRIBUTES["text_role"].index("name")]
    if name > 0.3 and text.text[0] in SHAPES | RINGS - {"0", "D"} and text.text[1] == " " and len(text.characters) > 3:
        cut = (complex(*text.characters[0]) - box.centre).real + box.length / 2 + 0.5 * box.em
        return read_line(pixels, replace(box, centre=box.centre + cut / 2, length=box.length - cut), ocr_model) or text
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
    odds = {
        name: float(maps.at(name, np.array([box.centre]))[0]) for name in ("text", "marker", "whisker", "grid", "line")
    }
    digits = text.text.isdecimal() and text.width < 0.85 * text.height * len(text.text)
    if text.text in "1Il" and max(odds["whisker"], odds["grid"], odds["line"]) > odds["text"]:
        return False
    plain = text.text.isascii() and text.text[0].isalnum() and 0.55 < text.height / box.em < 1.1
    return plain and text.confidence > CLEAR and (digits or odds["marker"] < 0.3)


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
        odds = maps.attribute("turn", np.array([boxes[k].centre for k in level])).mean(axis=0)
        groups.append((level, [0, *(turn for turn, odd in zip(TURNS, odds, strict=True) if turn and odd > FAINT)]))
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
            not (text := texts[k]) or text.confidence < least or not text.text.isascii() for k in group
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
    numeric = maps.attribute("text_role", place)[0, [roles.index(one) for one in ("x_label", "y_label", "value")]].sum()
    shaped = text.text in SHAPES or (text.text in RINGS and numeric < 0.4 and text.width > 0.8 * text.height)
    return bool(shaped and maps.at("plot", place)[0] > 0.5)


def _joined(maps: Maps, bands: list[tuple[LineBox, Array]]) -> list[tuple[LineBox, Array]]:
    """With the words of a line as one. The longest take in the rest, which may be too short to show their angle."""
    left, found = sorted(bands, key=lambda band: -band[0].length), []
    while left:
        box, places = left.pop(0)
        while (
            index := next((k for k, band in enumerate(left) if _goes_on(maps, box, places, *band)), None)
        ) is not None:
            places = np.r_[places, left.pop(index)[1]]
            box = _box(places, box.em, box.angle, maps.cell("text"))
        found.append((box, places))
    return found


def _goes_on(maps: Maps, line: LineBox, places: Array, other: LineBox, more: Array) -> bool:
    """Level labels and printed values may be as close as words are, and stay apart. Slanted ones never lie in line."""
    step = (other.centre - line.centre) / heading(line.angle)
    gap = (abs(step.real) - (line.length + other.length) / 2) / line.em
    if abs(step.imag) > 0.4 * line.em or gap > (SLANTED_SPACE if line.angle % 90 else SPACE):
        return False
    if abs(line.angle - other.angle) > 20 and (other.length > LONG * line.em or not line.angle % 90):
        return False
    roles = [ATTRIBUTES["text_role"].index(one) for one in (("x_label", "value") if not line.angle else ("y_label",))]
    if gap > -0.15 and maps.attribute("text_role", np.r_[places, more][::3])[:, roles].sum(axis=1).mean() > 0.4:
        return False
    return bool(
        maps.at("key", np.array([line.centre + np.sign(step.real) * (line.length / 2 + 0.2 * line.em)]))[0] < 0.1
    )


def find_lines(maps: Maps, keys: Sequence[Window]) -> list[LineBox]:
    inked = maps.grid("text") > INKED
    for key in keys:
        inked[Window(*(round(edge / maps.cell("text")) for edge in key)).slices] = False
    bands = list(_bands(maps, inked, INKED))
    slants = [box.angle for box, _ in bands if box.angle % 90 and box.length > LONG * box.em]
    for index, (box, places) in enumerate(bands):
        alike = [angle for angle in slants if angle * box.angle > 0]
        if box.angle % 90 and alike and (box.length <= LONG * box.em or abs(box.angle - median(alike)) < 12):
            bands[index] = _box(places, box.em, median(alike), maps.cell("text")), places
    rows = [box.centre.imag for box, _ in bands if not box.angle and box.length > 1.5 * box.em]
    for index, (box, places) in enumerate(bands):  # a lone digit lies as its neighbours do
        if box.angle and box.length < 1.3 * box.em and sum(abs(y - box.centre.imag) < 0.3 * box.em for y in rows) > 1:
            bands[index] = _box(places, box.em, 0, maps.cell("text")), places
    boxes = [box for box, _ in _joined(maps, bands)]
    return [_whole(maps, box, boxes) for box in boxes]


def _whole(maps: Maps, box: LineBox, others: Sequence[LineBox]) -> LineBox:
    """With the letters at its ends that the network is less sure of, as on a bar or beside a line."""
    way, steps = heading(box.angle), box.em * np.arange(0, 3, 0.15)
    gains = []
    for sign in (-1, 1):
        places = box.centre + sign * way * (box.length / 2 + steps)
        odds = maps.at("text", places)
        gain = float(steps[np.argmin((odds > TRAILING) & (odds > maps.at("key", places)))])
        end = box.centre + sign * way * (box.length / 2 + gain)
        free = gain > 0.4 * box.em and not any(one is not box and _holds(one, end) for one in others)
        gains.append(gain * free)
    return replace(box, centre=box.centre + way * (gains[1] - gains[0]) / 2, length=box.length + sum(gains))


def _faint_lines(maps: Maps, known: Sequence[LineBox]) -> list[LineBox]:
    """Labels that the network barely sees, such as lone pale digits. Each is in line with one that it is sure of."""
    grid, cell = maps.grid("text"), maps.cell("text")
    labels, windows, _ = components(grid > FAINT)
    found = []
    for index, window in enumerate(windows, 1):
        weights = np.where(labels[window.slices] == index, grid[window.slices], 0)
        ys, xs = np.nonzero(weights > 0.4 * weights.max())
        if len(xs) > 3 * SPECK_CELLS:
            continue
        places = (xs + 1j * ys + window.origin + (0.5 + 0.5j)) * cell
        if any(_holds(one, complex(places.mean())) for one in known):
            continue
        box = _box(places, float(np.median(maps.attribute("em", places))), 0, cell)
        beside = [
            one
            for one in known
            if not one.angle
            and min(
                abs((one.centre - box.centre).imag), abs((one.centre - box.centre).real + (one.length - box.length) / 2)
            )
            < 0.4 * one.em
        ]
        if beside or weights.max() > 2 * FAINT:
            em = min(beside, key=lambda one: abs(one.centre - box.centre)).em if beside else box.em
            found.append((float(weights.max()), replace(box, em=em, length=max(box.length, 0.6 * em))))
    return [box for _, box in sorted(found, key=lambda pair: -pair[0])[:MOST_FAINT]]


def _holds(box: LineBox, at: complex) -> bool:
    step = (at - box.centre) / heading(box.angle)
    return abs(step.real) < (box.length + box.em) / 2 and abs(step.imag) < 0.8 * box.em


def _bands(maps: Maps, mask: Array, level: float) -> Iterator[tuple[LineBox, Array]]:
    """Each with the middles of its cells. Lines that touch are parted at a higher level."""
    grid, cell = maps.grid("text"), maps.cell("text")
    labels, windows, _ = components(mask, 4)
    for index, window in enumerate(windows, 1):
        ys, xs = np.nonzero(labels[window.slices] == index)
        weights = grid[window.slices][ys, xs]
        places = (xs + 1j * ys + window.origin + (0.5 + 0.5j)) * cell
        if weights.max() < SURE or (
            len(places) < SPECK_CELLS and maps.at("marker", places).max() > 0.6 * weights.max()
        ):
            continue
        some = places[:: 1 + len(places) // 40]
        em, angle = float(np.median(maps.attribute("em", some))), _angle(maps, places, some)
        across = (places / heading(angle)).imag
        if np.ptp(across) > TALLEST_BAND * em and level < 0.85:
            yield from _bands(maps, (labels == index) & (grid > level + 0.16), level + 0.16)
        else:
            box = _box(places, em, angle, cell)
            rise = float(weights @ across / weights.sum() - (across.min() + across.max()) / 2)
            yield replace(box, centre=box.centre + 1j * rise * heading(angle)), places


def _angle(maps: Maps, places: Array, some: Array) -> float:
    """The network says which way a line reads, and a long line's own axis says exactly how it lies."""
    odds = maps.attribute("turn", some).mean(axis=0)
    spread = ((places - places.mean()) ** 2).sum()
    long = abs(spread) > 0.8 * (np.abs(places - places.mean()) ** 2).sum() and len(places) > 12
    if not long:
        return float(TURNS[int(odds.argmax())])
    axis = math.degrees(cmath.phase(spread)) / 2
    if abs(axis) > 80:
        return 90.0 if odds[TURNS.index(90)] > 2 * odds[TURNS.index(-90)] else -90.0
    if abs(axis) < (16 if len(places) < 3 * SPECK_CELLS and odds[TURNS.index(0)] > 0.8 else 8):
        return 0.0
    return float(15 * round(axis / 15)) if abs((axis + 7.5) % 15 - 7.5) < 2.5 else round(axis, 1)


def _box(places: Array, em: float, angle: float, cell: float) -> LineBox:
    way = heading(angle)
    level = places / way
    centre = complex(level.real.min() + level.real.max(), level.imag.min() + level.imag.max()) / 2
    return LineBox(centre * way, float(np.ptp(level.real)) + cell + 2 * TEXT_INSET * em, em, angle)
