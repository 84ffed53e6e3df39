"""Reading one line of a diagram's text from the picture at its own resolution, clear of the lines that cross it."""

from __future__ import annotations

import cmath
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

import cv2
import numpy as np

from derender.scene.base import Array, Colour
from derender.scene.boxes import gap_to
from derender.scene.model import Text
from derender.vision.diagram.areas import Area
from derender.vision.diagram.badges import Badge
from derender.vision.diagram.labels import Label
from derender.vision.diagram.maps import Maps
from derender.vision.documents.lettering import Lettering
from derender.vision.pixels import Window, components, frame_of, grow, lookup, quantile
from derender.vision.text.glyphs import Glyph, locate
from derender.vision.text.recogniser import STRIP_HEIGHT_PX, Character, load_recogniser
from derender.vision.text.spelling import SAME_IN_BOTH_CASES, settle, sureness
from derender.vision.text.strips import signed

ABOVE_EM, BELOW_EM = 0.66, 0.54  # how far ascenders and descenders reach from the middle of the band
CAPITAL_EM = 0.68
SPILL_EM = 0.25  # how far ink may run past a band's ends
STRIP_EM_PX = 32
INNER_ROWS = round((ABOVE_EM + BELOW_EM) / 2 * STRIP_EM_PX)  # of a strip, to each side of its middle
SQUEEZE = 0.75  # time goes with width, and narrow type reads as well as wide
LONGEST_STRIP_PX = 4000
OTHER_HUE_LEVELS = 22
CRUMBS = frozenset("'`’‘,~|⁻_´¡")  # what the rest of a line reads as
FROM_A_LINE = re.compile(r'\\|^-\d|^[^"]*"[^"]*$')  # and what it may: a backslash, a minus or one quote
ACCENTED = re.compile("[À-ÿ]")  # or an accent, where it is
RING_PX = 1.8  # half the width of a badge's outline, with its blur
BORDER_EM, BORDER_LEVELS = 0.4, 60  # how far a line's band may overrun its node's border, and the faintest border
THICKER = 1.25  # ink that is this much thicker than any stroke of the other letters is an arrowhead
DOUBTFUL = 0.6
DOTTED_EM_PX = 10  # in smaller type an i's dot may run into its stem
UNBROKEN = 0.9  # of a stem's ink, that is left at its faintest: under a dot it is far less
SURE_I = 0.97  # the probability under which an i is held against its ink; one with a dot is read more surely
STEM_EM = 0.25  # a wider letter has more than one stroke, or touches the next
ZERO_FOR_O = re.compile(r"(?<!\S)0(?=(?!x)[a-z]{3})")  # a typewriter's O is as narrow as a zero
LONE_LETTER = re.compile(rf"(?i)(?<!\w)[{SAME_IN_BOTH_CASES}](?!\w)")  # only its height tells its case


def read_label(
    pixels: Array, maps: Maps, label: Label, ocr_model: Path | None, badge: Badge | None = None, accented: bool = True
) -> Text:
    """In the picture's coordinates. Its text is empty if nothing could be read.

    `badge` is the circle round it, and `accented` says whether the diagram's language may have accents.
    """
    centre, length, em = complex(maps.place(label.centre)), label.length / maps.scale, label.em / maps.scale
    along = min(STRIP_EM_PX / em * (SQUEEZE if length > 4 * em else 1), LONGEST_STRIP_PX / length)
    strip, foreign, colour = _strip(pixels, centre, complex(length, em), label.heading, along)
    places = _places(strip, label, along / maps.scale)
    _clear_borders(strip, places, label)
    if badge:
        strip[badge.beyond(label.centre + places * label.heading) > -RING_PX] = 0
    whole, lined = strip.copy(), lookup(maps.masks["line"], label.centre + places * label.heading, 0).astype(bool)
    if crossed := bool(lined.any()) and not badge:  # A badge covers its line.
        _clear_lines(strip, foreign, lined, places, label)
    characters = list(load_recogniser(ocr_model).read(strip))
    for end in (0, -1) if crossed else ():
        if len(characters) > 1 and characters[end].text in CRUMBS:
            del characters[end]
    if crossed:
        characters = [
            _unaccented(one, maps, label, (one.place - strip.shape[1] / 2) * maps.scale / along, accented)
            for one in characters
        ]
    dotless = em > DOTTED_EM_PX and any(map(_is_doubtful_i, characters)) and _dotless(characters, strip, lined)
    for k in dotless or ():  # An I looks the same, so this is in doubt.
        characters[k] = replace(characters[k], options=(("l", DOUBTFUL),))
    letters: Sequence[Character | Glyph] = characters
    if LONE_LETTER.search("".join(character.text for character in characters)):
        letters = settle(locate(strip, characters), along * em / STRIP_EM_PX, CAPITAL_EM * STRIP_EM_PX)
    probabilities = [
        sureness(one) if isinstance(one, Glyph) else one.probability for one in letters if one.text != " "
    ] or [0.0]
    text, confidence = (
        " ".join("".join(one.text for one in letters).split()),
        min(1.0, (fmean(probabilities) + min(probabilities)) / 2),
    )
    text = ZERO_FOR_O.sub("O", unicodedata.normalize("NFKC", text) if badge else text)
    if crossed:
        text = re.sub(r"^(\w+)\.$", r"\1", _with_descenders(text, whole, ocr_model))
        touched = np.flatnonzero(lined.any(axis=0))
        accents = [one.place for one in characters if ACCENTED.search(one.text)]
        spoilt = FROM_A_LINE.search(text) or any(np.abs(touched - place).min() < 0.6 * along * em for place in accents)
        hidden = _is_under_a_mark(whole, _marked(places, maps, label), text, ocr_model)
        confidence = min(confidence, DOUBTFUL if spoilt or hidden else 1)
    return _as_text(maps, label, text, colour, min(confidence, DOUBTFUL) if dotless else confidence)


def _is_doubtful_i(character: Character) -> bool:
    return character.text == "i" and character.probability < SURE_I


def _dotless(characters: Sequence[Character], strip: Array, lined: Array) -> list[int]:
    """The indices of those that were doubtfully read as i, and are one tall stroke with no dot."""
    printed = [k for k, one in enumerate(characters) if not one.text.isspace()]
    glyphs, found = (one for one in locate(strip, characters) if one.text != " "), []
    for k, glyph in zip(printed, glyphs, strict=False):
        is_stroke = glyph.height > CAPITAL_EM * STRIP_EM_PX and glyph.width < STEM_EM * STRIP_EM_PX
        if _is_doubtful_i(characters[k]) and is_stroke and not lined[len(lined) // 2, glyph.left : glyph.right].any():
            stem = strip[glyph.top : glyph.bottom, glyph.left : glyph.right].max(axis=1)
            filled = np.minimum(np.maximum.accumulate(stem), np.maximum.accumulate(stem[::-1])[::-1])
            if (stem >= UNBROKEN * filled).all():
                found.append(k)
    return found


def _unaccented(character: Character, maps: Maps, label: Label, offset: float, accented: bool) -> Character:
    """The plain letter, if a line comes down on it. Whether that hides a true accent is then in doubt."""
    plain = unicodedata.normalize("NFD", character.text)[:1]
    over = offset + label.em * (np.linspace(-0.4, 0.4, 9) - 1j * np.linspace(0.5, 1.2, 6)[:, None])
    lined = lookup(maps.masks["line"], label.centre + label.heading * over, 0).astype(bool)
    if plain == character.text or not plain.isascii() or lined.any(axis=1).mean() < 0.6:
        return character
    either = sum(
        probabilities for text, probabilities in character.options if unicodedata.normalize("NFD", text)[:1] == plain
    )
    return replace(character, options=((plain, min(either, DOUBTFUL / 2 if accented else 1)), *character.options))


def _marked(places: Array, maps: Maps, label: Label) -> Array:
    """The strip's columns at which the network sees an arrowhead, or the stretch behind one, amid the letters."""
    middle = label.centre + label.heading * np.arange(-label.length / 2 + label.em, label.length / 2 - label.em)
    lined = middle[lookup(maps.masks["line"], middle, 0).astype(bool)]
    marked = ((lined[maps.marks(lined)[0] < 0.3] - label.centre) / label.heading).real
    return np.asarray((np.abs(places[0].real[:, None] - marked) < 0.3 * label.em).any(axis=1))


def _is_under_a_mark(whole: Array, marked: Array, text: str, ocr_model: Path | None) -> bool:
    """Whether an arrowhead may hide a letter: the ink is thick there, or read otherwise with its lines in."""
    if not marked.any():
        return False
    depths = cv2.distanceTransform((whole > 128).view(np.uint8), cv2.DIST_L2, 5).max(axis=0)
    if depths[marked].max() > THICKER * depths[~marked].max(initial=0):
        return True
    return "".join(character.text for character in load_recogniser(ocr_model).read(whole)).split() != text.split()


def is_ellipsis(maps: Maps, label: Label) -> bool:
    """Whether all the ink about the label is three dots in a row, which the recogniser does not read."""
    window = Window.around(np.array([label.centre]), 0.9 * label.em).within(frame_of(maps.pixels))
    grey = cv2.cvtColor(maps.pixels[window.slices], cv2.COLOR_RGB2GRAY)
    ink = np.abs(grey - np.median(grey))
    dots = components(ink > max(BORDER_LEVELS / 2, ink.max() / 2))[1]
    small = all(max(dot.shape) < 0.35 * label.em for dot in dots)
    return len(dots) == 3 and small and bool(np.ptp([dot.y0 for dot in dots]) <= 1)


def own_label(lettering: Lettering, maps: Maps, label: Label) -> Text | None:
    """As a vector file spells it, if that has all of it as text."""
    centre, em = complex(maps.place(label.centre)), label.em / maps.scale
    if not (words := lettering.spelling(centre, complex(label.length / maps.scale + 0.4 * em, em), label.heading)):
        return None
    return _as_text(maps, label, words, min(lettering.texts, key=lambda one: gap_to(one.box, centre)).color, 1.0)


def _as_text(maps: Maps, label: Label, text: str, colour: Colour, confidence: float) -> Text:
    centre, length, em = complex(maps.place(label.centre)), label.length / maps.scale, label.em / maps.scale
    area = Area.around(maps.place(label.corners))
    return Text(
        text=text,
        box=(round(area.low.real, 1), round(area.low.imag, 1), round(area.high.real, 1), round(area.high.imag, 1)),
        center=(round(centre.real, 1), round(centre.imag - 0.05 * em, 1)),
        width=round(length, 1),
        height=round(0.9 * em, 1),
        angle=signed(math.degrees(cmath.phase(label.heading))),
        color=colour,
        confidence=round(confidence, 3),
    )


def _with_descenders(text: str, whole: Array, ocr_model: Path | None) -> str:
    """Rubbing out a line may take the tail of a y with it. `whole` is the strip before that."""
    if "v" not in text:
        return text
    before = "".join(character.text for character in load_recogniser(ocr_model).read(whole))
    at = before.replace("y", "v").find(text.replace("y", "v"))
    return before[at : at + len(text)] if at >= 0 else text


def _places(strip: Array, label: Label, along: float) -> Array:
    """Where each pixel of the strip is from the label's centre, along and across it, in the pixels of the maps."""
    xs, ys = ((np.arange(side) + 0.5 - side / 2) for side in strip.shape[::-1])
    return np.asarray(xs / along + 1j * label.em * (ys[:, None] / STRIP_EM_PX - 0.06))


def _clear_borders(strip: Array, places: Array, label: Label) -> None:
    """Rub out a node's border at either end, which would read as a bracket. It is taller than any letter."""
    xs, reach = places[0].real, label.length / 2 - BORDER_EM * label.em
    rows = strip[STRIP_HEIGHT_PX // 2 - INNER_ROWS : STRIP_HEIGHT_PX // 2 + INNER_ROWS]
    tall = np.abs(xs) > max(reach, 0.3 * label.em)
    tall &= rows.min(axis=0) > BORDER_LEVELS
    strip[:, np.convolve(tall, np.ones(3), "same") > 0] = 0


def _clear_lines(strip: Array, foreign: Array, lined: Array, places: Array, label: Label) -> None:
    """Rub out lines, which would read as accents or letters, but not where they may hide a letter."""
    xs, ys = places.real / label.em, places.imag / label.em
    lettered = (np.abs(xs) < label.length / label.em / 2 - 0.1) & (ys > -0.5) & (ys < 0.3)
    strip[grow(lined, 2) & (foreign | ~lettered)] = 0


def _strip(
    pixels: Array, centre: complex, size: complex, heading: complex, along: float
) -> tuple[Array, Array, Colour]:
    """The line's ink for the recogniser, where that is of another hue than the text, and the text's colour.

    `size` is the line's length and em, and `along` its stretch.
    """
    length, em, across = size.real, size.imag, STRIP_EM_PX / size.imag
    width = max(STRIP_HEIGHT_PX, 8 * math.ceil(((length + 2 * SPILL_EM * em) * along + 12) / 8))
    reach = complex(width / along, STRIP_HEIGHT_PX / across) / 2
    window = Window.around(centre + Area(-reach, reach).corners * heading, 2).within(frame_of(pixels))
    if not min(window.shape):
        return np.zeros((STRIP_HEIGHT_PX, width), np.uint8), np.zeros((STRIP_HEIGHT_PX, width), bool), (0, 0, 0)
    patch = pixels[window.slices] if along > 0.7 else cv2.GaussianBlur(pixels[window.slices], (0, 0), 0.4 / along)
    x, y = heading / along, 1j * heading / across
    first = centre - (reach + 0.06j * em) * heading + (x + y) / 2 - window.origin - (0.5 + 0.5j)
    matrix = np.array([[x.real, y.real, first.real], [x.imag, y.imag, first.imag]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    level = cv2.warpAffine(patch, matrix, (width, STRIP_HEIGHT_PX), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    rows, margin = INNER_ROWS, int((width - (length + 2 * SPILL_EM * em) * along) / 2)
    inner = slice(STRIP_HEIGHT_PX // 2 - rows, STRIP_HEIGHT_PX // 2 + rows), slice(margin, width - margin)
    colours = level[inner].astype(np.float32)
    background = np.array([median(channel) for channel in colours[::3, ::5].reshape(-1, 3).T.tolist()], np.float32)
    offsets = colours - background
    band = offsets[rows // 2 : -rows // 2].reshape(-1, 3)
    distances = np.abs(band).sum(axis=1)
    ink = np.median(band[distances >= quantile(distances, 0.93)], axis=0)
    strip, foreign = np.zeros(level.shape[:2], np.uint8), np.zeros(level.shape[:2], bool)
    shares = offsets @ ink / max(float(ink @ ink), 1.0)
    strip[inner] = np.clip(255 * shares, 0, 255)
    foreign[inner] = np.abs(offsets - shares[..., None] * ink).max(axis=2) > OTHER_HUE_LEVELS
    red, green, blue = np.clip(background + ink, 0, 255).astype(int).tolist()
    return strip, foreign, (red, green, blue)
