"""A vector file's own text in the place of what was recognised, wherever the picture bears it out."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz.fuzz import partial_ratio

from derender.scene.base import Array
from derender.scene.boxes import area, bounds, centre, common, extent, grown
from derender.scene.model import Text
from derender.scene.outline import as_point, heading
from derender.sources.vector import Vector
from derender.vision.blobs import Blobs
from derender.vision.pixels import Window, frame_of
from derender.vision.text.writing import Writing

SURE = 0.9  # the confidence from which recognition can gainsay the file
ALIKE = 50  # of 100; a garbled font has next to nothing in common with what it shows
MOSTLY = 0.8  # of the recognised words; if the file has these, other short finds are marks and no text


def own_texts(recognised: Sequence[Text], vector: Vector, pixels: Array) -> tuple[list[Text], list[int]]:
    """The file's texts that show, and the indices of the recognised ones that stand beside them.

    Text that is hidden, outlined or garbled in the file is left to recognition.
    """
    own = [_signed(text, vector) for text in vector.texts if _is_legible(text.text) and _shows(text, pixels)]
    votes = {text: vote for text in own if (vote := _agrees(text, recognised)) is not None}
    if not own or 2 * sum(votes.values()) < len(votes):
        return [], list(range(len(recognised)))
    own = [text for text in own if votes.get(text, True)]
    others = [k for k, text in enumerate(recognised) if not any(_meet(text, one) for one in own)]
    words = [k for k, text in enumerate(recognised) if _is_word(text)]
    if len(set(words) - set(others)) >= MOSTLY * len(words):
        others = [k for k in others if k in words]
    return own, others


def with_own_text(writing: Writing, vector: Vector) -> Writing:
    own, others = own_texts(writing.texts, vector, writing.blobs.layers.pixels)
    if not own:
        return writing
    kept = [writing.texts[k] for k in others]
    inks = _inks(own, writing.blobs, frozenset[int]().union(*(writing.ink[k] for k in others)))
    problems = tuple(problem for problem in writing.problems if problem.box in {text.box for text in kept})
    return replace(writing, texts=(*own, *kept), ink=(*inks, *(writing.ink[k] for k in others)), problems=problems)


def _is_legible(words: str) -> bool:
    return not any(letter == "\ufffd" or unicodedata.category(letter) in ("Co", "Cc", "Cn") for letter in words)


def _is_word(text: Text) -> bool:
    return text.confidence >= SURE and len({letter for letter in text.text.lower() if letter.isalnum()}) > 1


def _shows(text: Text, pixels: Array) -> bool:
    """Whether it is not covered, clipped, or in the colour of its ground."""
    window = Window(*(round(edge) for edge in grown(text.box, 1))).within(frame_of(pixels))
    if area(window) < 0.5 * area(text.box) or not min(window.shape):
        return False
    gaps = np.abs(pixels[window.slices].astype(int) - text.color).max(axis=2)
    return bool(gaps.max() > 40 and np.mean(gaps < 0.5 * gaps.max()) > 0.03)


def _meet(a: Text, b: Text) -> bool:
    return area(common(a.box, b.box)) > 0.4 * min(area(a.box), area(b.box))


def _agrees(text: Text, recognised: Sequence[Text]) -> bool | None:
    """None where recognition has no say, as in a script that it does not know."""
    same = [one for one in recognised if _is_word(one) and area(common(one.box, text.box)) > 0.7 * area(text.box)]
    same = [one for one in same if area(one.box) < 1.5 * area(text.box)]
    if not same or any(letter.isalpha() and ord(letter) > 0x24F for letter in text.text):
        return None
    return partial_ratio(*(unicodedata.normalize("NFKC", one.text).casefold() for one in (text, same[0]))) >= ALIKE


def _signed(text: Text, vector: Vector) -> Text:
    """With its minus, where the file has the digits as text and the sign as an outline."""
    if text.angle or not text.text[0].isdigit():
        return text
    for outline in vector.outlines:
        box, size = outline.box, text.height
        if (
            -1 < text.box[0] - box[2] < 0.5 * size
            and abs(centre(box).imag - text.center[1]) < 0.25 * size
            and extent(box, False) < 0.2 * size < 0.3 * size < extent(box, True) < 1.1 * size
            and (outline.paint.fill, outline.paint.stroke) == (text.color, None)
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
