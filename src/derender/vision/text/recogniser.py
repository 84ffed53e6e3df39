"""Recognition models, run through onnxruntime: a strip of one line in, characters and their probabilities out."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import runs
from derender.vision.runtime import open_session, run_network
from derender.vision.text import quick

BUNDLED_MODEL = "PP-OCRv6_rec_small.onnx"
STRIP_HEIGHT_PX = 48  # what every PP-OCR recogniser since version 3 takes
SPACE_PX = 7  # of a strip; few letters of one word stand so far apart
RUNNERS_UP = 5
LEAST_PROBABILITY = 0.002  # rarer readings of a character are not kept
TRIANGLES = ("Δ", "△", "∆")
MOST_REMEMBERED = 4096  # strips


@dataclass(frozen=True)
class Character:
    """One character of a strip. `options` are its readings with their probabilities, the chosen one first."""

    options: tuple[tuple[str, float], ...]
    place: float  # px along the strip, good to about a third of a character

    @property
    def text(self) -> str:
        return self.options[0][0]

    @property
    def probability(self) -> float:
        return self.options[0][1]


class Recogniser:
    """The model that the user names. Without one, the quick network, and the bundled model where that is in doubt."""

    def __init__(self, path: Path | None) -> None:
        self._named = path and _Model(path)
        self._remembered: dict[bytes, tuple[Character, ...]] = {}

    def read(self, strip: Array, detected: bool = False) -> tuple[Character, ...]:
        """`strip` is (48, W) uint8, 255 for ink and 0 for none. `detected` says that a detector took it for a line."""
        key = hashlib.blake2b(strip.tobytes(), digest_size=16).digest() + bytes(detected)
        found = self._remembered.get(key)
        if found is None:
            if len(self._remembered) >= MOST_REMEMBERED:
                self._remembered.clear()
            found = self._named.read(strip) if self._named else read_quickly(strip, detected)
            self._remembered[key] = found = _with_deltas(_bundled().read(strip) if found is None else found)
        return found


class _Model:
    """A PP-OCR recognition model."""

    def __init__(self, path: Path) -> None:
        self._session = open_session(path)
        self._input = self._session.get_inputs()[0]
        shape = self._input.shape
        if len(shape) != 4 or shape[1] != 3 or len(self._session.get_outputs()[0].shape) != 3:
            raise ValueError(f"{path} is no text recogniser: it does not take a strip of pixels and give characters.")
        self._height = shape[2] if isinstance(shape[2], int) else STRIP_HEIGHT_PX
        self._alphabet = ["", *_characters(self._session, path), " "]  # CTC's blank comes first
        try:
            classes = self._run(np.zeros((STRIP_HEIGHT_PX, 2 * STRIP_HEIGHT_PX), np.uint8)).shape[1]
        except Exception as error:  # onnxruntime's errors share no other base
            raise ValueError(f"{path} is no text recogniser: it does not take strips of any width.") from error
        if len(self._alphabet) - classes not in (0, 1):
            raise ValueError(f"{path} tells {classes} characters apart, but its list has {len(self._alphabet) - 2}.")

    def read(self, strip: Array) -> tuple[Character, ...]:
        return _decode(self._run(strip), self._alphabet, strip.shape[1])

    def _run(self, strip: Array) -> Array:
        """(steps, classes) probabilities."""
        if self._height != len(strip):
            import cv2

            size = strip.shape[1] * self._height // len(strip), self._height
            strip = cv2.resize(strip, size, interpolation=cv2.INTER_AREA)
        levels = 1 - strip.astype(np.float32) / 127.5
        probability: Array = self._session.run(None, {self._input.name: np.repeat(levels[None, None], 3, axis=1)})[0][0]
        return probability


def read_quickly(strip: Array, detected: bool = False) -> tuple[Character, ...] | None:
    """None unless the quick network is sure of every character, or that a detected line has none."""
    scores = run_network(quick.WEIGHTS, strip[None, None] * np.float32(1 / 255))[0][0]
    probability = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    probability /= probability.sum(axis=1, keepdims=True)
    if not quick.is_sure(probability, detected):
        return () if detected and quick.is_drawing(probability) else None
    characters = _decode(probability, quick.ALPHABET, strip.shape[1])
    return None if _joins_words(characters, strip) else characters


def _joins_words(characters: Sequence[Character], strip: Array) -> bool:
    """Whether there is room for a space between two of its letters."""
    gaps = runs(strip.max(axis=0) < 100)
    middles = gaps[gaps[:, 1] - gaps[:, 0] >= SPACE_PX].mean(axis=1).tolist()
    pairs = ((a.place, b.place) for a, b in pairwise(characters) if (a.text + b.text).isalpha())
    return any(left < middle < right for left, right in pairs for middle in middles)


def _with_deltas(characters: Sequence[Character]) -> tuple[Character, ...]:
    """A triangle that leads straight into a word is the Greek letter. The networks split their probability."""
    found = list(characters)
    for k, (one, following) in enumerate(pairwise(characters)):
        if one.text in TRIANGLES and following.text.isalnum():
            probability = sum(odd for text, odd in one.options if text in TRIANGLES)
            found[k] = Character(
                (("Δ", probability), *(pair for pair in one.options if pair[0] not in TRIANGLES)), one.place
            )
    return tuple(found)


def _decode(probability: Array, alphabet: Sequence[str], width: int) -> tuple[Character, ...]:
    """Greedy CTC: a run of steps with one winner is one character."""
    best = probability.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1)).tolist()
    characters = []
    for start, end in zip(starts, [*starts[1:], len(best)], strict=True):
        if not best[start]:
            continue
        peak = probability[start + int(probability[start:end, best[start]].argmax())]
        likely = np.flatnonzero(peak[1:] >= min(LEAST_PROBABILITY, peak[best[start]])) + 1
        likely = likely[np.argsort(-peak[likely], kind="stable")[:RUNNERS_UP]]
        # A character that falls between two steps shares each with the blank, and is no less sure for that.
        total = max(1 - float(peak[0]), float(peak[likely].sum()))
        options = tuple((alphabet[k], float(peak[k]) / total) for k in likely.tolist())
        characters.append(Character(options, (start + end) / 2 * width / len(best)))
    return tuple(characters)


def load_recogniser(path: Path | None = None) -> Recogniser:
    """The model at `path`, or else our own with the one that comes with RapidOCR. Each is loaded once in a process."""
    if path is None:
        return _load(None, 0)
    if not (path := Path(path)).is_file():
        raise ValueError(f"There is no OCR model at {path}.")
    return _load(path.absolute(), path.stat().st_mtime_ns)


def check_recogniser(path: Path) -> None:
    """Raise `ValueError`, with the cause, unless `path` is a PP-OCR recognition model in ONNX form."""
    load_recogniser(path)


@cache
def _load(path: Path | None, _changed: int) -> Recogniser:
    return Recogniser(path)


@cache
def _bundled() -> _Model:
    # Importing rapidocr takes a second, and finding it takes no time.
    spec = find_spec("rapidocr")
    if spec is None or spec.origin is None:
        raise ValueError("The rapidocr package, which holds the OCR model, is not installed.")
    return _Model(Path(spec.origin).parent / "models" / BUNDLED_MODEL)


def _characters(session: Any, path: Path) -> list[str]:
    listed: str | None = session.get_modelmeta().custom_metadata_map.get("character")
    beside = path.with_suffix(".txt")
    if listed is None and beside.is_file():
        listed = beside.read_text(encoding="utf-8-sig", errors="replace")
    if not listed:
        raise ValueError(f"{path} has no list of characters. Put them in {beside.name} beside it, one to a line.")
    return listed.removesuffix("\n").split("\n")
