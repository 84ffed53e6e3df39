"""From a line that has been read to `Text`: which marks are really its own, and its measures."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import fmean

import cv2
import numpy as np

from derender.scene.base import Point
from derender.scene.colours import as_colour
from derender.scene.model import Text
from derender.vision.pixels import components
from derender.vision.text.attempts import Attempt
from derender.vision.text.glyphs import INK_LEVEL, Glyph
from derender.vision.text.marks import Mark
from derender.vision.text.spelling import alternatives, capital_height, labels, sureness
from derender.vision.text.strips import INK_HEIGHT_PX, INKED, signed, turn

BOLD_FROM = 0.128  # a stroke's mean width over the height of a capital; regular type has up to 0.11
HAIRLINE_PX = 1.6  # what the finest stroke measures, since its edges are a pixel apart at least
SWATCHES = "■□▪▫▬▲△▶▷▼▽◀◆◇◉◊○◎●◐◻◼◽◾★☆•·█▁━─|口~」「¬"
POWERS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
DASHES = "-−–—_"


@dataclass(frozen=True, eq=False)
class Phrase:
    text: Text
    marks: list[Mark]
    capital: float | None = None  # the height of its capitals in px, where a character shows it
    doubtful: bool = False

    @cached_property
    def main(self) -> Mark:
        return max(self.marks, key=lambda mark: mark.area)


def phrases_of(attempt: Attempt, doubtful: bool = False) -> list[Phrase]:
    squeeze = attempt.strip.scale.real / attempt.strip.scale.imag
    glyphs = _trimmed(_with_powers(attempt, _with_points(attempt, _completed(attempt))), squeeze)
    return [phrase for part in labels(glyphs, squeeze) if (phrase := _phrase(attempt, part, doubtful))]


def line_text(attempt: Attempt) -> Text | None:
    """For a line that a detector has marked out, so that all of its ink is its own."""
    squeeze = attempt.strip.scale.real / attempt.strip.scale.imag
    glyphs = _trimmed(_with_powers(attempt, _with_points(attempt, _completed(attempt))), squeeze)
    return _text(attempt, glyphs, False) if glyphs else None


def unread_phrase(attempt: Attempt) -> Phrase:
    text = _measured(attempt, -math.inf, math.inf, None).model_copy(update={"confidence": 0.0})
    return Phrase(text, list(attempt.marks), doubtful=True)


def _completed(attempt: Attempt) -> list[Glyph]:
    """With a minus sign before a number, or a degree sign after it, that the recogniser passed over."""
    glyphs = list(attempt.glyphs)
    if len(attempt.boxes) < 2 or not glyphs:
        return glyphs
    first, last = glyphs[0], glyphs[-1]
    (left, right, top, bottom), following = sorted(attempt.boxes)[:2]
    middle = abs((top + bottom - first.top - first.bottom) / 2) < 0.22 * first.height
    flat = bottom - top < 0.3 * first.height and right - left > 1.2 * (bottom - top)
    if first.text.isdigit() and middle and flat and right + 1 < following[0] < first.right:
        dash = Glyph((("-", 0.9),), first.left, round(right), round(top), round(bottom))
        glyphs[:1] = dash, Glyph(first.options, round(following[0]), first.right, first.top, first.bottom)
    before, (left, right, top, bottom) = sorted(attempt.boxes, key=lambda box: box[1])[-2:]
    raised = bottom < last.top + 0.5 * last.height and 0.2 * last.height < bottom - top < 1.6 * (right - left)
    ends = max(zip(attempt.boxes, attempt.marks, strict=False), key=lambda pair: pair[0][1], default=None)
    ringed = ends is not None and ends[1].whole.borders[1].any()
    apart = last.left < before[1] < left + 2 and right - left < 0.6 * last.height
    if last.text.isalnum() and last.text.isascii() and ringed and raised and apart:
        digit = Glyph(last.options, glyphs[-1].left, round(before[1]), round(before[2]), last.bottom)
        glyphs[-1:] = digit, Glyph((("°", 0.8),), round(left), last.right, round(top), round(bottom))
    return glyphs


def _with_points(attempt: Attempt, glyphs: list[Glyph]) -> list[Glyph]:
    """With each decimal point that stands free between two digits, and that the recogniser passed over."""
    if not any((before.text + after.text).isdecimal() for before, after in pairwise(glyphs)):
        return glyphs
    _, pieces, _ = components(attempt.strip.pixels >= INK_LEVEL)
    dots = [piece for piece in pieces if 3 <= min(piece.shape) <= max(piece.shape) <= 0.3 * INK_HEIGHT_PX]
    result = glyphs[:1]
    for before, after in pairwise(glyphs):
        for left, top, right, bottom in dots if (before.text + after.text).isdecimal() else ():
            between = before.left + 0.3 * after.height < left and right < after.right - 0.3 * after.height
            free = sum(other.x0 < right + 1 and other.x1 > left - 1 for other in pieces) == 1
            if between and free and abs(bottom - after.bottom) <= 2:
                result[-1] = replace(result[-1], right=min(result[-1].right, left))
                result.append(Glyph(((".", 0.7),), left, right, top, bottom))
                after = replace(after, left=max(after.left, right))
                break
        result.append(after)
    return result


def _with_powers(attempt: Attempt, glyphs: list[Glyph]) -> list[Glyph]:
    """With the minus of each negative power, which the recogniser drops or takes for a space or a hyphen."""
    for index in range(len(glyphs) - 1, 0, -1):
        power = glyphs[index]
        first = index - 1 - (index > 1 and glyphs[index - 1].text in DASHES + " ⁻")
        base = glyphs[first]
        if power.text not in POWERS or base.text in POWERS or not (base.text.isalnum() or base.text == ")"):
            continue
        _, pieces, _ = components(attempt.strip.pixels >= INK_LEVEL)
        for left, top, right, bottom in pieces:
            flat = right - left > 1.3 * (bottom - top) and bottom < base.bottom - 0.4 * base.height
            if flat and base.left + 0.4 * base.height < left and right < power.right - 0.25 * power.height:
                minus = Glyph((("⁻", 0.9),), left, right, top, bottom)
                base, power = replace(base, right=min(base.right, left)), replace(power, left=max(power.left, right))
                glyphs = [*glyphs[:first], base, minus, power, *glyphs[index + 1 :]]
                break
    return glyphs


def _trimmed(glyphs: list[Glyph], squeeze: float) -> list[Glyph]:
    """Without a legend's swatch before it, or an axis's tick beside it."""
    if hatching := re.search(r"[/\\|]{3,}$", "".join(glyph.text[0] for glyph in glyphs)):
        glyphs = glyphs[: max(1, hatching.start())]
    while len(glyphs) > 1:
        first, last = glyphs[0], glyphs[-1]
        height = max(glyph.height for glyph in glyphs) * squeeze
        numeric = not any(glyph.text.isalpha() for glyph in glyphs)
        rule = first.text in DASHES and (first.width > 1.25 * height or (glyphs[1].text == " " and not numeric))
        ring = first.text in "Oo©" and glyphs[1].text == " " and glyphs[1].width > 0.9 * first.height * squeeze
        if first.text in SWATCHES + " " or rule or (ring and len(glyphs) > 3):
            glyphs = glyphs[1:]
        elif last.text in SWATCHES + " “‘" or (last.text in DASHES and (numeric or glyphs[-2].text == " ")):
            glyphs = glyphs[:-1]
        else:
            break
    return glyphs


def _phrase(attempt: Attempt, glyphs: Sequence[Glyph], doubtful: bool) -> Phrase | None:
    start, end = glyphs[0].left - 2, glyphs[-1].right + 2
    marks = [mark for mark, box in zip(attempt.marks, attempt.boxes, strict=True) if box[0] < end and box[1] > start]
    if not marks:
        return None
    return Phrase(_text(attempt, glyphs, doubtful), marks, _capital(attempt, glyphs), doubtful)


def _capital(attempt: Attempt, glyphs: Sequence[Glyph]) -> float | None:
    capital = capital_height(glyphs)
    return capital and capital / attempt.strip.scale.imag


def _text(attempt: Attempt, glyphs: Sequence[Glyph], doubtful: bool) -> Text:
    probability = [sureness(glyph) for glyph in glyphs if glyph.text != " "]
    centres = [attempt.strip.place((g.left + g.right) / 2, (g.top + g.bottom) / 2) for g in glyphs]
    read = {
        "text": "".join(glyph.text for glyph in glyphs),
        "confidence": round(
            (fmean(probability) + min(probability)) / 2 * (1 - attempt.missed) * (0.5 if doubtful else 1), 3
        ),
        "characters": tuple(_point(centre) for glyph, centre in zip(glyphs, centres, strict=True) for _ in glyph.text),
        "alternatives": tuple(text for text, _ in alternatives(glyphs)),
    }
    return _measured(attempt, glyphs[0].left - 2, glyphs[-1].right + 2, _capital(attempt, glyphs)).model_copy(
        update=read
    )


def _measured(attempt: Attempt, start: float, end: float, capital: float | None) -> Text:
    """The ink between two columns of the strip, as a text with no characters."""
    ink, strip = attempt.ink, attempt.strip
    strength = ink.strength[ink.strength >= min(INKED, ink.strength.max())]
    points = (ink.points - strip.origin) / turn(strip.angle)
    held = (points.real * strip.scale.real >= start) & (points.real * strip.scale.real <= end)
    points, reach = (points[held], strength[held] - 0.5) if held.any() else (points, strength - 0.5)
    # A pixel that is partly inked holds the edge that far into it.
    low = complex((points.real - reach).min(), (points.imag - reach).min())
    high = complex((points.real + reach).max(), (points.imag + reach).max())
    size = complex(max((high - low).real, 1), max((high - low).imag, 1))
    direction = turn(strip.angle)
    centre = strip.origin + (low + high) / 2 * direction
    cos, sin = abs(direction.real), abs(direction.imag)
    half = complex(size.real * cos + size.imag * sin, size.real * sin + size.imag * cos) / 2
    return Text(
        text="",
        box=(*_point(centre - half), *_point(centre + half)),
        center=_point(centre),
        width=round(size.real, 2),
        height=round(size.imag, 2),
        angle=signed(strip.angle),
        color=as_colour(ink.colour),
        bold=_is_bold(attempt, capital or size.imag),
    )


def _is_bold(attempt: Attempt, capital: float) -> bool:
    """By the mean width of its strokes: twice their area over the length of their edges."""
    strength = attempt.ink.strength
    edges = np.hypot(cv2.Sobel(strength, cv2.CV_32F, 1, 0, ksize=1), cv2.Sobel(strength, cv2.CV_32F, 0, 1, ksize=1))
    width = 4 * float(strength.sum()) / max(float(edges.sum()), 1e-6)
    # In the smallest print, strokes run together and regular type measures as wide as bold.
    return width > max(math.hypot(HAIRLINE_PX, BOLD_FROM * capital), float(np.interp(capital, [6.5, 8], [2.6, 2.07])))


def _point(place: complex) -> Point:
    return round(place.real, 2), round(place.imag, 2)
