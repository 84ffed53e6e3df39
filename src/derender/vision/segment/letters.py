"""The letters of a figure's panels: finding them, and giving each panel its own."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from derender.scene.base import Array, Box
from derender.scene.boxes import bounds, centre, extent, gap_between, gap_to, grown, middle, overlap, span
from derender.scene.model import Text
from derender.vision.segment.detect import Look
from derender.vision.segment.pieces import Pieces, hull
from derender.vision.text.boxes import recognise_box

LETTER = re.compile(r"\(?([A-Za-z])[).]?|\(?([A-Za-z]|\d)[).]\s+\S.*")  # alone, or before a panel's title
LEAST_PROBABILITY = 0.04  # a place that is less likely is not recognised
MOST_TRIED = 30
CASELESS = frozenset("ckopsuvwxzij")  # recognition cannot tell these from their capitals
LOOKALIKES = {"1": "i", "l": "i", "|": "i", "0": "d", "8": "b", "9": "g", "6": "b"}


class Letter(NamedTuple):
    letter: str
    box: Box
    probability: float
    alone: bool = True


def find_letters(
    pixels: Array, look: Look, pieces: Pieces, texts: Sequence[Text], em: float, ocr_model: Path | None
) -> list[Letter]:
    """All that may be one: the file's own texts that have the form, and what is recognised at the likely places."""
    rough = [one.box for one in look.detections if one.name != "legend"]
    found = []
    for text in (
        text for text in texts if abs(text.angle) < 3 and min(gap_between(text.box, b) for b in rough) < 9 * em
    ):
        if match := LETTER.fullmatch(text.text):
            at = complex(*text.characters[match.start(match.lastindex or 1)]) if text.characters else centre(text.box)
            probability = (
                look.letter_probability(at) + 0.3 * (")" in text.text[:3]) + 0.2 * _is_cornered(text.box, rough, em)
            )
            found.append(Letter(match[1] or match[2], text.box, probability, bool(match[1])))
    sides, boxes = pieces.sides, [tuple(box) for box in pieces.boxes.tolist()]
    sized = np.flatnonzero((sides[:, 1] > 0.55 * em) & (sides[:, 1] < 3.5 * em) & (sides[:, 0] < 2.2 * sides[:, 1]))
    tried: list[Box] = [text.box for text in texts]
    scored = [(look.letter_probability(centre(boxes[k])), k) for k in sized[:5000].tolist()]
    for probability, k in sorted(scored, reverse=True)[:MOST_TRIED]:
        if probability > LEAST_PROBABILITY and all(gap_to(grown(box, 1), centre(boxes[k])) for box in tried):
            tried.append(box := _word_at(pieces, k))
            if letter := _recognised(pixels, box, ocr_model):
                found.append(Letter(letter, box, probability + 0.1 * _is_cornered(box, rough, em)))
    return [one for one in found if one.probability > 2 * LEAST_PROBABILITY]


def _is_cornered(box: Box, panels: Sequence[Box], em: float) -> bool:
    return any(abs(centre(box) - complex(*panel[:2])) < 3.5 * em for panel in panels)


def _word_at(pieces: Pieces, k: int) -> Box:
    """With the brackets round it."""
    box, height = tuple(pieces.boxes[k].tolist()), pieces.sides[k, 1]
    near = (pieces.gaps_to(box) < 0.25 * height) & (pieces.sides.max(axis=1) < 2.2 * height)
    return hull(pieces.boxes[near])


def _recognised(pixels: Array, box: Box, ocr_model: Path | None) -> str:
    at = centre(box)
    for text, probability in recognise_box(
        pixels, (at.real, at.imag), extent(box, True), extent(box, False), 0, ocr_model
    )[:3]:
        if (
            probability > 0.15
            and len(bare := text.strip("()（）. ")) == 1
            and (bare := LOOKALIKES.get(bare, bare)).isalpha()
        ):
            return bare if bare.isascii() else ""
    return ""


def lettered(panels: Sequence[Box], found: Sequence[Letter], em: float) -> tuple[list[str], list[Letter]]:
    """The letter of each panel of one figure, and those of the `found` that are letters."""
    whole = grown(bounds(panels), 9 * em)
    letters = _series([one for one in found if not gap_to(whole, centre(one.box))])
    below = sum(any(_is_under(one.box, panel, em) for panel in panels) for one in letters) > 0.6 * len(letters)
    costs = [[(_below_cost if below else _corner_cost)(one.box, panel, em) for one in letters] for panel in panels]
    picks = [int(np.argmin(row)) if row and min(row) < np.inf else None for row in costs]
    used = [one for k, one in enumerate(letters) if k in picks]
    if len(used) < 2 and len(panels) > 1 and not any(one.probability > 0.5 for one in used):
        return [""] * len(panels), []
    return ["" if k is None else letters[k].letter for k in picks], used


def _series(found: Sequence[Letter]) -> list[Letter]:
    """The likeliest of each letter that is set like the others, with no long gap in the alphabet."""
    if not found:
        return []
    best = sorted(found, key=lambda one: -one.probability)
    sure = [one for one in best if one.probability > 0.5 * best[0].probability]
    telling = [one for one in sure if one.letter.isalpha() and one.letter.lower() not in CASELESS]
    capitals = sum(one.probability * (1 if one.letter.isupper() else -1) for one in telling or sure) > 0
    height, numbered = median(extent(one.box, False) for one in sure), best[0].letter.isdigit()
    kept: dict[str, Letter] = {}
    for one in best:
        cased = one.letter.isupper() == capitals or one.letter.lower() in CASELESS or numbered
        if cased and one.letter.isdigit() == numbered and 0.6 < extent(one.box, False) / height < 1.6:
            name = one.letter.upper() if capitals else one.letter.lower()
            kept.setdefault(name, one._replace(letter=name))
    runs: list[list[Letter]] = []
    for name in sorted(kept):
        if not runs or ord(name) - ord(runs[-1][-1].letter) > 3:
            runs.append([])
        runs[-1].append(kept[name])
    return max(runs, key=lambda run: sum(one.probability for one in run) + (run[0].letter in "aA1"), default=[])


def _is_under(letter: Box, panel: Box, em: float) -> bool:
    indented = letter[0] > panel[0] + 0.12 * extent(panel, True) or extent(letter, True) > 0.5 * extent(panel, True)
    return indented and letter[0] < middle(panel, True) + 4 * em and -2.5 * em < letter[1] - panel[3] < 3 * em


def _below_cost(letter: Box, panel: Box, em: float) -> float:
    drop = letter[1] - panel[3]
    aside = max(0, -overlap(span(letter, True), span(panel, True)))
    return abs(drop) + aside + 0.1 * abs(middle(letter, True) - middle(panel, True)) if drop > -3 * em else np.inf


def _corner_cost(letter: Box, panel: Box, em: float) -> float:
    """A letter stands at the top of the first of its panels, and the others lie to the right of that and below it."""
    across, down = panel[0] - letter[0], panel[1] - middle(letter, False)
    if down < -max(3 * em, 0.3 * extent(panel, False)) or across < -0.9 * extent(panel, True):
        return np.inf
    if across < -0.35 * extent(panel, True):  # over its middle, or inside it at the right
        return 6 * em + abs(down) if abs(down) < 4 * em else np.inf
    return 0.5 * abs(across) + abs(down)
