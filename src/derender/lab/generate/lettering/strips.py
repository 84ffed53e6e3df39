"""Lines of text as the reader cuts them from pictures, with each character's place."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import ImageFont

from derender.lab.generate.lettering.wording import FORMS, line
from derender.scene.base import Array
from derender.vision.pixels import Window
from derender.vision.text.quick import ALPHABET, OTHER
from derender.vision.text.strips import Ink, strip_of, turn

SIZES_PX = (8, 9, 10, 10, *[11, 12, 13, 14] * 4, 15, 16, 16, 18, 22, 28)
MASTER_PX = 40  # unhinted text is drawn at this size, and shrunk
# What a character passes for upside down. To name these OTHER would make the network doubt every upright 0.
TURNED = dict(zip("0869IlHNOSXZosxzundpbq-+%=()[]<>/:#$ ", "0896IlHNOSXZosxznupdqb-+%=)(][></:#$ ", strict=True))


@dataclass(frozen=True)
class Labelled:
    pixels: Array  # (48, W) uint8
    text: str  # in the quick recogniser's alphabet
    places: list[float]  # px along the strip, for each character


@cache
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(200_000)
def _glyph(path: Path, size: int, text: str) -> tuple[Array, int, int, float]:
    """Its coverage, that array's offset from the pen on the baseline, and its advance."""
    font = _font(path, size)
    mask, (x, y) = font.getmask2(text, "L", anchor="ls")  # type: ignore[no-untyped-call, unused-ignore]
    return np.array(mask, np.uint8).reshape(mask.size[::-1]), x, y, font.getlength(text)


@cache
def has(path: Path, character: str) -> bool:
    try:
        drawn, missing = (_glyph(path, 17, one)[0] for one in (character, "\U0010fffd"))
    except OSError:  # a font of bitmaps
        return False
    return character == " " or (bool(drawn.any()) and not np.array_equal(drawn, missing))


def _set(text: str, fonts: Sequence[Path], size: int, rng: Random) -> tuple[Array, str, list[complex]]:
    """The line's coverage from 0 to 255, its label, and its characters' centres."""
    font = rng.choice(fonts)
    page = np.zeros((3 * size, int(1.6 * size * (len(text) + 3))), np.uint8)
    tracking, jitter = rng.choice((0, 0, rng.uniform(-0.05, 0.07))) * size, rng.choice((0, 0.025)) * size
    space = rng.uniform(0.2, 0.38) * size if rng.random() < 0.3 else 0
    # Powers and indices are left to the full recogniser.
    shifted = range(start := rng.randrange(1, len(text) + 1), start + rng.randint(1, 3) * (rng.random() < 0.05))
    lift, pen, label, centres = rng.choice((0.4, 0.3, -0.18)) * size, float(size), "", []
    for k, character in enumerate(text):
        drawn = rng.choice(FORMS.get(character, character))
        own = (
            next((one for one in (font, *rng.sample(fonts, len(fonts))) if has(one, drawn)), font)
            if drawn > "~"
            else font
        )
        coverage, x, y, advance = _glyph(own, round(0.7 * size) if k in shifted else size, drawn)
        left, top = round(pen + rng.uniform(-jitter, jitter)) + x, 2 * size + y - round(lift) * (k in shifted)
        place = page[max(0, top) : top + len(coverage), left : left + coverage.shape[1]]
        place += np.minimum(coverage[: len(place), : place.shape[1]], 255 - place)
        advance = max(advance, space) if character == " " else advance
        label += character if character in ALPHABET and (k not in shifted or character == " ") else OTHER
        centres.append(complex(left + coverage.shape[1] / 2 if coverage.any() else pen + advance / 2, 1.7 * size))
        kerned = character in "TVWYAFPL" and text[k + 1 : k + 2] in tuple("aeoAVYT.,") and rng.random() < 0.5
        pen += advance + tracking - kerned * rng.uniform(0.02, 0.11) * size
    return page[:, : int(pen) + size], label, centres


def _worn(coverage: Array, size: float, rng: Random) -> Array:
    """From 0 to 1, as the colour layers measure it after blur, sharpening or compression."""
    ink = coverage.astype(np.float32) / 255
    if size >= 11 and rng.random() < 0.04:
        ink = (ink > rng.uniform(0.3, 0.5)).astype(np.float32)
    if rng.random() < 0.25:
        soft = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.3, 0.25 + size / 30))
        ink = np.clip(soft if rng.random() < 0.7 else 2 * ink - soft, 0, 1)
    ink = ink ** math.exp(rng.gauss(0, 0.25))
    if rng.random() < 0.2:
        quality = [cv2.IMWRITE_JPEG_QUALITY, rng.randint(45, 92)]
        ink = np.asarray(cv2.imdecode(cv2.imencode(".jpg", (255 * ink).astype(np.uint8), quality)[1], 0), np.float32)
    ink = ink / max(float(ink.max()), 1e-6)
    return np.asarray(np.clip(ink / np.quantile(ink[ink >= min(0.3, ink.max())], 0.95).clip(0.1), 0, 1), np.float32)


def _damaged(strength: Array, size: int, rng: Random) -> Array:
    """Crossed by a line that was taken out or left in, or with a speck beside it. The network must learn to doubt."""
    ys, xs = np.nonzero(strength > 0.5)
    if (sort := 1.6 * rng.random()) > 0.14 or not len(xs):
        return strength
    at, mark = complex(xs[k := rng.randrange(len(xs))], ys[k]), np.zeros(strength.shape, np.uint8)
    reach = (
        turn(rng.choice((0, 90, rng.uniform(0, 180))))
        * size
        * (rng.uniform(0.5, 4) if sort < 0.08 else rng.random() / 3)
    )
    at += (sort > 0.11) * size * complex(rng.uniform(-1, 1), rng.uniform(-1, 1))
    ends = [(round(end.real), round(end.imag)) for end in (at - reach, at + reach)]
    cv2.line(mark, ends[0], ends[1], (255,), rng.randint(1, 2) if sort < 0.06 else 1, cv2.LINE_AA)
    cover = mark * np.float32(1 / 255)
    return np.asarray(strength * (1 - cover) if sort < 0.07 else np.maximum(strength, cover * rng.uniform(0.2, 1)))


def _scribbles(rng: Random) -> Array:
    """Markers, dashes and scraps of lines, which the reader may take for a word."""
    page = np.zeros((90, 330), np.uint8)
    for k in range(rng.randint(1, 5)):
        at, reach, width = (45 + 55 * k, rng.randint(35, 55)), rng.randint(10, 28), rng.choice((2, 3, 5, 8))
        if (sort := rng.random()) < 0.25:
            cv2.circle(page, at, reach, (255,), cv2.FILLED)
        elif sort < 0.4:
            cv2.drawMarker(page, at, (255,), rng.randint(2, 6), 2 * reach, width)
        else:
            corners = np.array([[v + rng.randint(-35, 35) for v in at] for _ in range(rng.randint(4, 7))], np.int32)
            cv2.polylines(page, [corners], False, (255,), width)
            cv2.fillPoly(page, [corners] * (sort < 0.7), (255,))
    return page


def labelled_strip(fonts: Sequence[Path], words: Sequence[str], rng: Random) -> Labelled:
    size, angle = rng.choice(SIZES_PX), rng.choice((0,) * 9 + (rng.uniform(-70, 70),))
    hinted = not angle and rng.random() < 0.45
    if rng.random() < 0.02:
        page, label, centres, hinted = _scribbles(rng), OTHER, [45 + 45j], False
    else:
        page, label, centres = _set(line(rng, words), fonts, size if hinted else MASTER_PX, rng)
    # A hinted line may have been rescaled with its picture.
    scale = (rng.uniform(0.85, 1.5) if rng.random() < 0.25 else 1) if hinted else size * rng.uniform(1, 1.1) / MASTER_PX
    if not hinted:
        page = cv2.GaussianBlur(page, (0, 0), 0.33 / scale)
    wide = math.exp(rng.gauss(0, 0.17)) if scale != 1 and size > 10 else 1
    x, y = scale * wide * turn(angle), scale * 1j * turn(angle)
    corners = np.array([0, len(page) * y, page.shape[1] * x, page.shape[1] * x + len(page) * y])
    shift = -complex(corners.real.min(), corners.imag.min()) + complex(rng.random(), rng.random()) * (scale != 1)
    matrix = np.array([[x.real, y.real, shift.real], [x.imag, y.imag, shift.imag]])
    page = cv2.warpAffine(page, matrix, (int(np.ptp(corners.real)) + 2, int(np.ptp(corners.imag)) + 2))
    strength = _damaged(_worn(page, size, rng), size, rng)
    if rng.random() < 0.04:
        angle, label, centres = angle + 180, "".join(TURNED.get(one, OTHER) for one in label[::-1]), centres[::-1]
    ink = Ink(strength, Window(0, 0, strength.shape[1], len(strength)), np.zeros(3))
    strip = strip_of(ink, angle + rng.gauss(0, 0.7) * bool(angle % 180), rng.choice((0.8, 0.8, 0.8, 0.8, 1, 1.15, 1.4)))
    points = (shift + at.real * x + at.imag * y for at in centres)
    places = [((point - strip.origin) / turn(strip.angle)).real * strip.scale.real for point in points]
    return Labelled(strip.pixels, label, places)
