"""Lines of text as the reader cuts them from pictures, with each character's place."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np

from derender.lab.generate.lettering.drawings import drawing
from derender.lab.generate.lettering.materials import fonts, glyph, has, words
from derender.lab.generate.lettering.wording import FORMS, LOWERED, RAISED, line
from derender.scene.base import Array
from derender.vision.pixels import Window
from derender.vision.text.quick import ALPHABET, DRAWING, OTHER
from derender.vision.text.strips import Ink, strip_of, turn

SIZES_PX = (8, 9, 10, 10, *[11, 12, 13, 14] * 4, 15, 16, 16, 18, 18, 20, 22, 24, 28, 34)
MASTER_PX = 40  # unhinted text is drawn at this size, and shrunk
# What a character passes for upside down. To name these OTHER would make the network doubt every upright 0.
TURNED = dict(zip("0869IlHNOSXZosxzundpbq-+%=()[]<>/:#$×* ", "0896IlHNOSXZosxznupdqb-+%=)(][></:#$×* ", strict=True))
ALIKE_SIDEWAYS = "OoXxNZz*+" + DRAWING


@dataclass(frozen=True)
class Labelled:
    pixels: Array  # (48, W) uint8
    text: str  # in the quick recogniser's alphabet
    places: list[float]  # px along the strip, for each character


def _set(text: str, size: int, rng: Random) -> tuple[Array, str, list[complex]]:
    """The line's coverage from 0 to 255, its label, and its characters' centres."""
    font = rng.choice(fonts())
    page = np.zeros((3 * size, int(1.6 * size * (len(text) + 3))), np.uint8)
    tracking, jitter = (
        rng.choice((0, 0, rng.uniform(-0.05, 0.07))) * size,
        rng.choice((0, 0, 0.025, 0.025, 0.07)) * size,
    )
    space = rng.uniform(0.2, 0.38) * size if rng.random() < 0.3 else 0
    # Raised letters are left to the full recogniser.
    raised = range(start := rng.randrange(1, len(text) + 1), start + rng.randint(1, 3) * (rng.random() < 0.015))
    small, up, down = rng.uniform(0.58, 0.75) * size, rng.uniform(0.28, 0.45) * size, rng.uniform(0.1, 0.22) * size
    pen, label, centres = float(size), "", []
    for k, character in enumerate(text):
        odd = k in raised and character.isalpha()
        lift = up if odd or character in RAISED else -down if character in LOWERED else 0
        character = LOWERED.get(character, character)
        plain = RAISED.get(character, character)
        drawn = rng.choice(FORMS.get(plain, plain))
        own = font if has(font, drawn) else rng.choice(_fonts_with(drawn) or [font])
        coverage, x, y, advance = glyph(own, round(small) if lift else size, drawn)
        left, top = round(pen + rng.uniform(-jitter, jitter)) + x, 2 * size + y - round(lift)
        place = page[max(0, top) : top + len(coverage), left : left + coverage.shape[1]]
        place += np.minimum(coverage[: len(place), : place.shape[1]], 255 - place)
        advance = max(advance, space) if character == " " else advance
        label += character if character in ALPHABET and not odd else OTHER
        centres.append(complex(left + coverage.shape[1] / 2 if coverage.any() else pen + advance / 2, 1.7 * size))
        kerned = character in "TVWYAFPL" and text[k + 1 : k + 2] in tuple("aeoAVYT.,") and rng.random() < 0.5
        pen += advance + tracking - kerned * rng.uniform(0.02, 0.11) * size
    if rng.random() < 0.08:  # a line's box may cut off the ends of its descenders
        page[round(rng.uniform(2.07, 2.2) * size) :] = 0
    return page[:, : int(pen) + size], label, centres


@cache
def _fonts_with(character: str) -> list[Path]:
    return [font for font in fonts() if has(font, character)]


def _degraded(coverage: Array, size: float, rng: Random) -> Array:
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


def labelled_strip(rng: Random) -> Labelled:
    size, angle = rng.choice(SIZES_PX), rng.choice((0,) * 9 + (rng.uniform(-70, 70),))
    hinted = not angle and rng.random() < 0.45
    if rng.random() < 0.07:
        page, label, centres, hinted = drawing(rng), DRAWING, [45 + 45j], False
    else:
        page, label, centres = _set(line(rng, words()), size if hinted else MASTER_PX, rng)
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
    strength = _damaged(_degraded(page, size, rng), size, rng)
    if rng.random() < 0.04 and label != DRAWING:
        angle, label, centres = angle + 180, "".join(TURNED.get(one, OTHER) for one in label[::-1]), centres[::-1]
    elif len(label) == 1 and label not in ALIKE_SIDEWAYS and rng.random() < 0.15:
        angle, label = angle + rng.choice((90, -90)), OTHER
    elif 1 < len(label) < 6 and DRAWING not in label and rng.random() < 0.05:
        angle, label, centres = angle + rng.choice((1, -1)) * rng.uniform(25, 90), OTHER, [sum(centres) / len(centres)]
    ink = Ink(strength, Window(0, 0, strength.shape[1], len(strength)), np.zeros(3))
    strip = strip_of(ink, angle + rng.gauss(0, 0.7) * bool(angle % 180), rng.choice((*[0.8] * 7, 1, 1.2, 1.4)))
    points = (shift + at.real * x + at.imag * y for at in centres)
    places = [((point - strip.origin) / turn(strip.angle)).real * strip.scale.real for point in points]
    if label == DRAWING:  # it is named all along, since it has no characters
        inked = np.flatnonzero(strip.pixels.max(axis=0) > 60)
        places = [float(part.mean()) for part in np.array_split(inked, 1 + len(inked) // 40) if len(part)]
        label *= len(places)
    return Labelled(strip.pixels, label, places)
