"""Reading a line at one angle, weighing the result, and choosing between angles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import fmean

import numpy as np

from derender.vision.blobs import Blobs
from derender.vision.pixels import components
from derender.vision.text.covered import made_whole
from derender.vision.text.glyphs import INK_LEVEL, Glyph, likeness, locate
from derender.vision.text.marks import Mark
from derender.vision.text.recogniser import Character, Recogniser
from derender.vision.text.spelling import is_eastern, settle, sureness
from derender.vision.text.strips import INK_HEIGHT_PX, SQUEEZE, Ink, Strip, ink_of, strip_of, turn

UNKNOWN_LIKENESS = 0.6  # stands in where there is no model of a character; true letters have 0.6 to 0.95
# The recogniser reads text that is upside down nearly as surely as upright, so only likeness tells the two apart.
SURE_PROBABILITY, SURE_LIKENESS = 0.93, 0.66
MOST_COMPARED = 12  # glyphs of a line


@dataclass(frozen=True, eq=False)
class Attempt:
    marks: Sequence[Mark]
    ink: Ink
    strip: Strip
    characters: Sequence[Character]
    glyphs: list[Glyph]

    @property
    def text(self) -> str:
        return "".join(glyph.text for glyph in self.glyphs)

    @cached_property
    def printed(self) -> list[Glyph]:
        return [glyph for glyph in self.glyphs if glyph.text != " "]

    @cached_property
    def letters(self) -> list[Glyph]:
        return [glyph for glyph in self.glyphs if glyph.text.isalnum()]

    @cached_property
    def probability(self) -> float:
        return fmean(sureness(glyph) for glyph in self.letters or self.printed) if self.printed else 0.0

    @property
    def least_probability(self) -> float:
        return min(map(sureness, self.printed), default=0.0)

    @cached_property
    def likeness(self) -> float:
        found = [likeness(self.strip.pixels, glyph) for glyph in self.letters[:MOST_COMPARED]]
        return fmean([value for value in found if value is not None] or [UNKNOWN_LIKENESS])

    @cached_property
    def boxes(self) -> list[tuple[float, float, float, float]]:
        """The left, right, top and bottom of each mark in the strip. With no marks, of each piece of its ink."""
        if not self.marks:
            return [(x0, x1, y0, y1) for x0, y0, x1, y1 in components(self.strip.pixels >= INK_LEVEL)[1]]
        origin, back, scale = self.strip.origin, 1 / turn(self.strip.angle), self.strip.scale
        boxes = []
        for mark in self.marks:
            points = [(complex(x, y) - origin) * back for x, y in mark.hull.tolist()]
            xs, ys = [point.real for point in points], [point.imag for point in points]
            along = (min(xs) - 0.5) * scale.real, (max(xs) + 0.5) * scale.real
            boxes.append((*along, (min(ys) - 0.5) * scale.imag, (max(ys) + 0.5) * scale.imag))
        return boxes

    @cached_property
    def missed(self) -> float:
        """The share of the ink that is no character's. The recogniser passes silently over what it does not know."""
        places = np.array([character.place for character in self.characters if not character.text.isspace()])
        if not len(places):
            return 1.0
        profile = np.count_nonzero(self.strip.pixels >= INK_LEVEL, axis=0)
        far = np.abs(np.arange(len(profile))[:, None] - places).min(axis=1) > 0.65 * INK_HEIGHT_PX
        if len(self.printed) > 1 and not any(is_eastern(glyph.text) or glyph.text in "%‰" for glyph in self.printed):
            for mark, (left, right, top, bottom) in zip(self.marks, self.boxes, strict=False):
                whole = mark.lettered and not mark.crossed and bottom - top > 0.55 * INK_HEIGHT_PX and right - left > 9
                if whole and np.abs(places - (left + right) / 2).min() > (right - left) / 2 + 6:
                    far[max(0, int(left)) : int(right) + 1] = True
        return float(profile[far].sum() / max(1, profile.sum()))

    @property
    def score(self) -> float:
        return self.probability + self.likeness - self.missed if self.printed else 0.0

    @property
    def sure(self) -> bool:
        least = SURE_LIKENESS + (0.1 if len(self.letters) < 3 else 0)
        return self.probability >= SURE_PROBABILITY and self.missed < 0.05 and self.likeness >= least


class Reader:
    """Reads lines, and counts the work. Columns of strips are what recognition costs."""

    def __init__(self, blobs: Blobs, recogniser: Recogniser) -> None:
        self.blobs = blobs
        self.recogniser = recogniser
        self.columns = 0

    def at(self, marks: Sequence[Mark], ink: Ink, angle: float, capitals: Sequence[float] = ()) -> Attempt:
        """`capitals` are the heights of capitals and digits elsewhere in the picture, the nearest first."""
        if ink.hidden is None:
            return self._once(marks, ink, angle, capitals, SQUEEZE)
        attempt = self._once(marks, ink, angle, capitals, 1)
        if len(attempt.letters) > 1 and attempt.probability > 0.7 and attempt.least_probability < 0.99:
            # Three guesses at what is hidden vote. Only the ink that shows is measured.
            stroke = max(mark.stroke for mark in marks)
            guesses = [
                self._once(marks, guess, angle, capitals, 1) for guess in (ink.veiled(stroke), ink.mended(stroke))
            ]
            votes = [attempt, *guesses]
            winner = max(
                votes, key=lambda one: sum(other.least_probability for other in votes if other.text == one.text)
            )
            if winner.text != attempt.text and winner.strip.pixels.shape == attempt.strip.pixels.shape:
                glyphs = settle(locate(attempt.strip.pixels, winner.characters), 1, None)
                attempt = replace(attempt, characters=winner.characters, glyphs=glyphs)
        return replace(attempt, glyphs=made_whole(attempt.glyphs, attempt.strip, ink))

    def best(
        self, marks: Sequence[Mark], ink: Ink, angles: Sequence[tuple[float, float]], capitals: Sequence[float] = ()
    ) -> Attempt:
        """`angles` are in order of likelihood, each with what it must win by. A sure reading ends the search."""
        tried = []
        for angle, handicap in angles:
            attempt = self.at(marks, ink, angle, capitals)
            if attempt.probability > 0.9 and attempt.missed > 0.02 and (kept := _without_bystanders(attempt)):
                attempt = self.at(kept, ink_of(self.blobs, kept), angle, capitals)
            tried.append((attempt.score - handicap, attempt))
            unrivalled = len(angles) == 2 and angles[1][1] >= 0.1 and attempt.missed < 0.05 and attempt.likeness > 0.6
            if attempt.sure or (attempt.probability > 0.97 and unrivalled and len(attempt.letters) > 1):
                break
            if attempt.probability > 0.97 and _stands_upright(attempt, len(angles)):
                break
        attempt = max(tried, key=lambda pair: pair[0])[1]
        shaky = (attempt.missed > 0.02 or attempt.least_probability < 0.8) and not _is_sure_but_for_a_sign(attempt)
        if shaky and len(attempt.printed) > 1 and attempt.probability > 0.6 and ink.hidden is None:
            wider = self._once(attempt.marks, attempt.ink, attempt.strip.angle, capitals, 1.15)
            attempt = max(attempt, wider, key=lambda one: one.score)
        elif _may_hide_a_point(attempt):
            wider = self._once(attempt.marks, attempt.ink, attempt.strip.angle, capitals, 1.4)
            if wider.text.replace(".", "", 1) == attempt.text and wider.least_probability > 0.8:
                attempt = wider
        return attempt

    def _once(
        self, marks: Sequence[Mark], ink: Ink, angle: float, capitals: Sequence[float], squeeze: float
    ) -> Attempt:
        strip = strip_of(ink, angle, squeeze)
        self.columns += strip.pixels.shape[1]
        characters = self.recogniser.read(strip.pixels)
        heights = (height * strip.scale.imag for height in capitals)
        capital = next((height for height in heights if 0.88 <= height / INK_HEIGHT_PX <= 1.6), None)
        return Attempt(marks, ink, strip, characters, settle(locate(strip.pixels, characters), squeeze, capital))


def _is_sure_but_for_a_sign(attempt: Attempt) -> bool:
    """A bullet or an icon before some words gets no clearer by a second reading, which is dear for a long line."""
    rest = attempt.printed[1:]
    if len(rest) < 10 or attempt.printed[0].text.isalnum() or not rest[0].text.isalpha():
        return False
    return attempt.missed <= 0.02 and min(map(sureness, rest)) >= 0.8


def _may_hide_a_point(attempt: Attempt) -> bool:
    """In narrow or faint figures the recogniser misses a decimal point, unless they are stretched."""
    digits = attempt.letters
    if not 2 <= len(digits) <= 4 or not attempt.text.lstrip("-−").rstrip("%").isdecimal():
        return False
    widest = sorted(glyph.width for glyph in digits)
    narrow = widest[-1] < 0.62 * SQUEEZE * digits[0].height
    gap = max(after.left - before.right for before, after in pairwise(digits))
    uneven = widest[-1] > 1.18 * widest[0] and "1" not in attempt.text
    return narrow or uneven or (gap > 0.3 * SQUEEZE * digits[0].height and "1" not in attempt.text)


def _without_bystanders(attempt: Attempt) -> list[Mark]:
    """The marks less an icon, swatch or arrow at either end that was not read. Empty if there is none."""
    places = [character.place for character in attempt.characters if not character.text.isspace()]
    placed = list(zip(attempt.marks, attempt.boxes, strict=True))
    before = [mark for mark, box in placed if box[1] < places[0] - 0.35 * INK_HEIGHT_PX]
    after = [mark for mark, box in placed if box[0] > places[-1] + 0.35 * INK_HEIGHT_PX]
    # Several glyphs that were not read are writing in another script.
    idle = {mark for end in (before, after) if sum(mark.lettered for mark in end) < 2 for mark in end}
    if not any(
        box[1] - box[0] > 0.5 * INK_HEIGHT_PX or box[3] - box[2] > 0.6 * INK_HEIGHT_PX
        for mark, box in placed
        if mark in idle
    ):
        return []
    return [mark for mark in attempt.marks if mark not in idle]


def _stands_upright(attempt: Attempt, choices: int) -> bool:
    """Whether a word in an unfamiliar font is still more like its letters this way up than the other."""
    if choices > 2 or len(attempt.letters) < 2 or attempt.missed > 0.05:
        return False
    pixels = np.ascontiguousarray(attempt.strip.pixels[::-1, ::-1])
    strip = Strip(pixels, attempt.strip.angle, attempt.strip.origin, attempt.strip.scale)
    turned = Attempt(attempt.marks, attempt.ink, strip, attempt.characters, locate(pixels, attempt.characters))
    return attempt.likeness > max(0.45, turned.likeness + 0.1)
