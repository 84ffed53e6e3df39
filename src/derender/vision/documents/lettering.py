"""A vector file's own text as evidence. What is outlined, hidden or garbled in the file is left to recognition."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from derender.scene.base import Array
from derender.scene.boxes import area, bounds, centre, common, extent, grown
from derender.scene.model import Text
from derender.scene.outline import as_complex, as_point, heading
from derender.sources.picture import Picture
from derender.sources.vector import Outline
from derender.vision.blobs import Blobs
from derender.vision.pixels import Window, frame_of
from derender.vision.text.detected import LineBox, read_line
from derender.vision.text.writing import Writing

SURE = 0.9  # the confidence from which recognition can gainsay the file
ALIKE = 50  # of 100; a garbled font has next to nothing in common with what it shows
MOST_TRIALS, TRIAL_LETTERS = 5, 8  # fonts of which a line is recognised, and the length of line that does best
# The middle of the widest letter lies this far inside its line's end. More is left for a sign that is an outline.
END_REACH = 0.9  # text heights
SAME_WAY = 0.97  # the cosine of the angle between two lines


class Lettering:
    """The texts of a picture's file that show in it, in fonts whose letters are what the file says."""

    def __init__(self, picture: Picture, ocr_model: Path | None = None) -> None:
        vector, pixels = picture.vector, picture.pixels
        shown = [one for one in vector.texts if _is_legible(one.text) and _shows(one, pixels)] if vector else []
        fonts: dict[int, list[Text]] = {}
        for text in shown:
            fonts.setdefault(vector.fonts.get(text.text, 0) if vector else 0, []).append(text)
        usual = sorted(fonts.values(), key=len, reverse=True)[:MOST_TRIALS]
        garbled = {text for own in usual if _is_garbled(own, pixels, ocr_model) for text in own}
        dashes = [one for one in vector.outlines if _is_dash(one)] if vector and shown else []
        self.texts = _rejoined([_signed(text, dashes) for text in shown if text not in garbled], picture, ocr_model)

    @cached_property
    def _letters(self) -> tuple[Array, list[tuple[str, int]]]:
        letters = [(letter, k) for k, text in enumerate(self.texts) for letter in text.text]
        return as_complex(at for text in self.texts for at in text.characters), letters

    def spelling(self, middle: complex, size: complex, way: complex = 1) -> str:
        """The characters in a line's box, or nothing unless they reach from end to end of it.

        `size` is its length and height, and `way` its direction. The file's own lines may run across several boxes.
        """
        places, letters = self._letters
        places = (places - middle) / way
        inside = np.flatnonzero((np.abs(places.real) <= size.real / 2 + 1) & (np.abs(places.imag) <= size.imag / 2 + 1))
        inside = inside[np.array([self._may_be_on(self.texts[letters[k][1]], size, way) for k in inside], bool)]
        along = places.real[inside]
        height = max([size.imag, *(self.texts[letters[k][1]].height for k in inside[:1].tolist())])
        if not len(inside) or np.ptp(along) < size.real - 2 * END_REACH * height:
            return ""
        if np.diff(np.sort(along)).max(initial=0) > 2.2 * height:  # something between them is no text
            return ""
        runs: dict[int, str] = {}
        for letter, number in (letters[k] for k in inside[np.argsort(along, kind="stable")]):
            runs[number] = runs.get(number, "") + letter
        return " ".join(" ".join(runs.values()).split())

    def _may_be_on(self, text: Text, size: complex, way: complex) -> bool:
        """A watermark that lies across a line runs another way, or is far larger."""
        return (heading(text.angle) / way).real > SAME_WAY and text.height < 2.5 * max(size.imag, self._usual_height)

    @cached_property
    def _usual_height(self) -> float:
        return float(np.median([text.height for text in self.texts]))


def _is_garbled(texts: Sequence[Text], pixels: Array, ocr_model: Path | None) -> bool:
    """By one line of a font. Recognition has no say in a script that it does not know, nor if it is unsure."""
    known = [one for one in texts if not any(letter.isalpha() and ord(letter) > 0x24F for letter in one.text)]
    known = [one for one in known if len(set(one.text)) > 1]
    for text in sorted(known, key=lambda one: abs(len(one.text) - TRIAL_LETTERS))[:2]:
        seen = read_line(
            pixels, LineBox(complex(*text.center), text.width + 2, 1.25 * text.height, text.angle), ocr_model
        )
        if seen and _is_word(seen):
            from rapidfuzz.fuzz import partial_ratio

            return partial_ratio(*(unicodedata.normalize("NFKC", one.text).casefold() for one in (text, seen))) < ALIKE
    return False


def is_among(line: LineBox, own: Sequence[Text]) -> bool:
    """Whether most of a detected line lies on the file's own texts."""
    places = line.centre + heading(line.angle) * line.length * np.linspace(-0.4, 0.4, 5)
    held = np.zeros(len(places), bool)
    for text in (text for text in own if abs(complex(*text.center) - line.centre) < text.width + line.length):
        offsets = (places - complex(*text.center)) / heading(text.angle)
        held |= (np.abs(offsets.real) < text.width / 2 + 0.4 * line.em) & (
            np.abs(offsets.imag) < 0.5 * max(text.height, line.em)
        )
    return bool(held.mean() > 0.5)


def beside_own(recognised: Sequence[Text], own: Sequence[Text]) -> list[Text]:
    """Those that the file lacks. Where it has nearly all the words, other short finds are marks and no text."""
    others = [text for text in recognised if not any(_meet(text, one) for one in own)]
    words = [text for text in others if _is_word(text)]
    return words if len(own) > 4 * len(words) and len(own) > 2 * len(others) else others


def with_own_text(writing: Writing, own: Sequence[Text]) -> Writing:
    kept = beside_own(writing.texts, own)
    others = [ink for text, ink in zip(writing.texts, writing.ink, strict=True) if text in kept]
    inks = _inks(own, writing.blobs, frozenset[int]().union(*others))
    problems = tuple(problem for problem in writing.problems if problem.box in {text.box for text in kept})
    return replace(writing, texts=(*own, *kept), ink=(*inks, *others), problems=problems)


def _is_legible(words: str) -> bool:
    return not any(letter == "\ufffd" or unicodedata.category(letter) in ("Co", "Cc", "Cn") for letter in words)


def _is_word(text: Text) -> bool:
    return text.confidence >= SURE and len({letter for letter in text.text.lower() if letter.isalnum()}) > 1


def _shows(text: Text, pixels: Array) -> bool:
    """Whether it is not covered, clipped, or in the colour of its background."""
    window = Window(*(round(edge) for edge in grown(text.box, 1))).within(frame_of(pixels))
    if area(window) < 0.5 * area(text.box) or not min(window.shape):
        return False
    gaps = np.abs(pixels[window.slices].astype(int) - text.color).max(axis=2)
    return bool(gaps.max() > 40 and np.mean(gaps < 0.5 * gaps.max()) > 0.03)


def _meet(a: Text, b: Text) -> bool:
    """The boxes of slanted lines overlap though the lines do not."""
    aside = abs(((complex(*a.center) - complex(*b.center)) / heading(b.angle)).imag)
    return area(common(a.box, b.box)) > 0.4 * min(area(a.box), area(b.box)) and aside < max(a.height, b.height)


def _rejoined(texts: Sequence[Text], picture: Picture, ocr_model: Path | None) -> list[Text]:
    """Where a sign in a line is an outline, the file has the line as two texts. The sign is recognised."""
    found: list[Text] = []
    for text in texts:
        last = found[-1] if found else text
        way, size = heading(text.angle), max(last.height, text.height)
        start, end = complex(*last.center) + way * last.width / 2, complex(*text.center) - way * text.width / 2
        gap, middle = (end - start) / way, (start + end) / 2
        near = last.angle == text.angle and 0.3 * size < gap.real < 1.8 * size and abs(gap.imag) < 0.3 * size
        signs = [
            one
            for one in (picture.vector.outlines if near and picture.vector else ())
            if one.paint.fill == text.color and np.abs(one.course - middle).max() < 0.9 * size and not one.paint.stroke
        ]
        if not signs:
            found.append(text)
            continue
        shape = np.concatenate([one.course for one in signs]) / way
        seen = read_line(picture.pixels, LineBox(middle, float(np.ptp(shape.real)), 1.25 * size, text.angle), ocr_model)
        sign = "−" if np.ptp(shape.imag) < 0.25 * size else seen.text[:1] if seen else "?"
        first, final = start - way * last.width, end + way * text.width
        place = {
            "box": bounds([last.box, text.box]),
            "center": as_point((first + final) / 2),
            "width": abs(final - first),
        }
        letters = {
            "text": last.text + sign + text.text,
            "characters": (*last.characters, as_point(middle), *text.characters),
        }
        found[-1] = last.model_copy(update=place | letters)
    return found


def _is_dash(outline: Outline) -> bool:
    return outline.paint.stroke is None and extent(outline.box, True) > 1.5 * extent(outline.box, False)


def _signed(text: Text, dashes: Sequence[Outline]) -> Text:
    """With its minus, where the file has the digits as text and the sign as an outline."""
    if text.angle or not text.text[0].isdigit():
        return text
    for outline in dashes:
        box, size = outline.box, text.height
        if (
            -1 < text.box[0] - box[2] < 0.5 * size
            and abs(centre(box).imag - text.center[1]) < 0.25 * size
            and extent(box, False) < 0.2 * size < 0.3 * size < extent(box, True) < 1.1 * size
            and outline.paint.fill == text.color
        ):
            whole = bounds([box, text.box])
            place = {"box": whole, "center": as_point(centre(whole)), "width": extent(whole, True)}
            letters = {"text": f"−{text.text}", "characters": (as_point(centre(box)), *text.characters)}
            return text.model_copy(update=place | letters)
    return text


def _inks(texts: Sequence[Text], blobs: Blobs, taken: frozenset[int]) -> list[frozenset[int]]:
    """The blobs that lie within each."""
    edges = np.array([blob.window for blob in blobs.all]).reshape(-1, 4)
    middles = (edges[:, :2] + edges[:, 2:]) @ np.array([0.5, 0.5j])
    free = ~np.isin(np.arange(len(edges)), list(taken))
    inks = []
    for text in texts:
        box = grown(text.box, 2 + 0.1 * text.height)
        across = np.abs(((middles - complex(*text.center)) / heading(text.angle)).imag)
        inside = free & (edges[:, :2] >= box[:2]).all(axis=1) & (edges[:, 2:] <= box[2:]).all(axis=1)
        inside &= across < 0.75 * text.height + 1
        inks.append(frozenset(np.flatnonzero(inside).tolist()))
        free &= ~inside
    return inks
