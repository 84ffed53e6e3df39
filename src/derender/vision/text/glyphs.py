"""Which ink of a strip each character is, and how much that ink looks like the character."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from string import ascii_letters, digits

import cv2
import numpy as np

from derender.draw.font import load_font
from derender.scene.base import Array
from derender.vision.text.recogniser import Character

INK_LEVEL = 90  # of a strip's 255
THUMB_PX = 14  # glyphs are compared this small, where fonts differ least
THUMB_SPREADS = 3.8  # standard deviations of the ink across a thumb
MOST_SLANT = 0.4  # x for each y
SLANT = 0.22  # of italics, in x for each y
MODEL_SIZE_PX = 40
FORMLESS = "IJijl"  # mere strokes in one font, and hooked or footed in the next


@dataclass(frozen=True)
class Glyph:
    """A character and the box of its ink in the strip. A space has the box of its gap."""

    options: tuple[tuple[str, float], ...]
    left: int
    right: int
    top: int
    bottom: int

    @property
    def text(self) -> str:
        return self.options[0][0]

    @property
    def probability(self) -> float:
        return self.options[0][1]

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def as_(self, text: str) -> Glyph:
        """Settled as `text`, which takes over the probability of the reading that it displaces."""
        if text == self.text:
            return self
        probability = self.probability + dict(self.options).get(text, 0.0)
        others = [(other, p / 4) for other, p in self.options if other != text]
        return replace(self, options=((text, min(probability, 1.0)), *others))


def space_between(before: Glyph, after: Glyph, probability: float = 1.0) -> Glyph:
    top, bottom = min(before.top, after.top), max(before.bottom, after.bottom)
    return Glyph(((" ", probability),), before.right, max(before.right, after.left), top, bottom)


def locate(strip: Array, characters: Sequence[Character]) -> list[Glyph]:
    """Cut the strip between characters, where there is least ink near the place that the recogniser suggests."""
    printed = [character for character in characters if not character.text.isspace()]
    inked = strip >= INK_LEVEL
    if not printed or not inked.any():
        return []
    cuts = _cuts(strip, printed)
    boxes = iter(_box(inked, start, end) for start, end in itertools.pairwise(cuts))
    glyphs: list[Glyph] = []
    spaced = 0.0
    for character in characters:
        if character.text.isspace():
            spaced = character.probability if glyphs else 0.0
            continue
        glyph = Glyph(character.options, *next(boxes))
        glyphs += [space_between(glyphs[-1], glyph, spaced), glyph] if spaced else [glyph]
        spaced = 0.0
    return glyphs


def _cuts(strip: Array, printed: Sequence[Character]) -> list[int]:
    """By dynamic programming over columns: cuts avoid ink, and each piece has its character's place and width."""
    profile = strip.sum(axis=0, dtype=np.float32) / 255
    filled = strip.max(axis=0) >= INK_LEVEL
    columns = np.arange(len(profile) + 1)
    # For a cut before each column: where the ink after it starts, and where the ink before it ends.
    starts = np.minimum.accumulate(np.where(np.append(filled, True), columns, len(profile))[::-1])[::-1]
    ends = np.maximum.accumulate(np.where(np.append(True, filled), columns, 0))
    severed = np.minimum(np.append(profile, 0), np.append(0, profile))
    toll = (0.4 * np.minimum(severed, 8) + 1.5 * (severed > 0.5)).astype(np.float32)
    starts, ends = starts.astype(np.float32), ends.astype(np.float32)
    widths = np.array([_width(character.text) for character in printed])
    widths *= np.count_nonzero(filled) / widths.sum()
    places = [character.place for character in printed]
    limits = [(0, 1)]
    limits += [(max(0, int(a) - 8), min(len(profile), int(b) + 9)) for a, b in itertools.pairwise(places)]
    limits += [(len(profile), len(profile) + 1)]
    costs, steps = np.zeros(1, np.float32), []
    for place, width, before, after in zip(places, widths.tolist(), limits, limits[1:], strict=False):
        start, end = starts[slice(*before), None], ends[None, slice(*after)]
        # Widths differ much between fonts: an i in monospace is as wide as an o.
        spans = end - start
        own = np.square((start - 2 * place + end) / 14) + np.log1p(np.square((spans - width) / (3 + 0.25 * width)))
        total = costs[:, None] + np.minimum(own, 6 + 0.1 * own)
        total[spans <= 0] += 20
        steps.append(total.argmin(axis=0))
        costs = total.min(axis=0) + toll[slice(*after)]
    cuts, choice = [len(profile)], 0
    for step, (first, _) in zip(steps[::-1], limits[-2::-1], strict=True):
        choice = int(step[choice])
        cuts.append(min(first + choice, cuts[-1]))
    return cuts[::-1]


def _box(inked: Array, start: int, end: int) -> tuple[int, int, int, int]:
    x, y, width, height = cv2.boundingRect(inked[:, start:end].view(np.uint8)) if end > start else (0, 0, 0, 0)
    if not width:
        return (start + end) // 2, (start + end) // 2, len(inked) // 2, len(inked) // 2
    return start + x, start + x + width, y, y + height


def likeness(strip: Array, glyph: Glyph) -> float | None:
    """The correlation of a letter or digit with its form in a plain font, or None where that would tell nothing."""
    models = _models(glyph.text) if glyph.text.isalnum() and glyph.text not in FORMLESS else None
    if models is None or min(glyph.width, glyph.height) < 3:
        return None
    return float((models @ _thumb(strip[glyph.top : glyph.bottom, glyph.left : glyph.right])).max())


def resembles_a_letter(mask: Array, margin: float = 0) -> bool:
    """Whether a shape, turned by some right angle, is like any Latin letter or digit. It costs no recognition."""
    thumb = _thumb(mask).reshape(THUMB_PX, THUMB_PX)
    turns = np.array([np.rot90(thumb, k).ravel() for k in range(4)])
    return bool(((_alphabet() @ turns.T).max(axis=0) - margin > [0.72, 0.82, 0.82, 0.82]).any())


@cache
def _alphabet() -> Array:
    models = (_models(character) for character in ascii_letters + digits + "αβγδθλμπσφω" if character not in FORMLESS)
    return np.vstack([model for model in models if model is not None])


def _thumb(ink: Array) -> Array:
    """Centred, scaled and set upright by its moments, which serifs and slant change less than they do its box."""
    pixels = ink.astype(np.float32)
    m = cv2.moments(pixels)
    mass = max(m["m00"], 1e-6)
    slant = float(np.clip(m["mu11"] / max(m["mu02"], 1e-6), -MOST_SLANT, MOST_SLANT))
    wide = math.sqrt(max(m["mu20"] - 2 * slant * m["mu11"] + slant**2 * m["mu02"], 0) / mass + 0.1)
    high = math.sqrt(m["mu02"] / mass + 0.1)
    side = 2 * THUMB_PX
    x, y, middle = THUMB_SPREADS * wide / side, THUMB_SPREADS * high / side, (side - 1) / 2
    matrix = [[x, slant * y, m["m10"] / mass - middle * (x + slant * y)], [0, y, m["m01"] / mass - middle * y]]
    large = cv2.warpAffine(pixels, np.array(matrix), (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    thumb = cv2.GaussianBlur(large, (7, 7), 1.4)[::2, ::2].ravel()
    thumb = thumb - thumb.mean()
    return np.asarray(thumb / max(float(np.sqrt(thumb @ thumb)), 1e-6))


@cache
def _width(character: str) -> float:
    """Of its ink, in ems."""
    drawn = _drawn(character, False)
    return 0.85 if drawn is None else drawn.shape[1] / MODEL_SIZE_PX


@lru_cache(maxsize=1024)
def _drawn(character: str, bold: bool) -> Array | None:
    if len(character) != 1 or ord(character) >= 0x2E80:  # the font has no East Asian scripts
        return None
    mask = load_font(MODEL_SIZE_PX, bold).getmask(character)
    pixels = np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1])
    return _tight(pixels) if pixels.size and pixels.max() >= INK_LEVEL else None


@lru_cache(maxsize=1024)
def _models(character: str) -> Array | None:
    forms = [form for bold in (False, True) if (form := _drawn(character, bold)) is not None]
    if not forms:
        return None
    if character == "1":  # most fonts give it no foot
        forms += [_tight(form[: 4 * len(form) // 5]) for form in forms]
    if character == "a":  # in italics it has one storey
        forms += [form for bold in (False, True) if (form := _drawn("ɑ", bold)) is not None]
    forms += [_slanted(form) for form in forms]
    return np.array([_thumb(form) for form in forms])


def _slanted(form: Array) -> Array:
    height, width = form.shape
    shear = np.array([[1, -SLANT, SLANT * height], [0, 1, 0]])
    return _tight(cv2.warpAffine(form, shear, (width + int(SLANT * height) + 2, height)))


def _tight(pixels: Array) -> Array:
    x, y, width, height = cv2.boundingRect((pixels >= INK_LEVEL).view(np.uint8))
    return pixels[y : y + height, x : x + width]
