"""A file's characters, joined into lines of text by where they stand."""

from __future__ import annotations

import cmath
import math
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from derender.scene import boxes
from derender.scene.base import Box, Colour
from derender.scene.model import Text
from derender.scene.outline import as_point, as_points

# Ems between two characters: a space, the end of a label, and the end of a line however it is justified.
SPACE, LABEL_GAP, PROSE_GAP = 0.17, 0.62, 1.3
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


class Glyph(NamedTuple):
    character: str
    box: Box  # of its ink
    origin: complex  # on its baseline
    em: complex  # its type's size, in the direction of reading
    colour: Colour = (0, 0, 0)
    spaced: bool = False  # whether the file has a space before it
    parted: bool = False  # whether its font's widths leave room for one
    run: int = 0  # the same for characters that the file shows by one command
    font: int = 0  # the same for those of one font

    @property
    def advance(self) -> float:
        """In ems, taking the blanks on its two sides to be equal."""
        return 2 * ((boxes.centre(self.box) - self.origin) / self.em).real

    def scaled(self, by: float) -> Glyph:
        x0, y0, x1, y1 = (edge * by for edge in self.box)
        return self._replace(box=(x0, y0, x1, y1), origin=self.origin * by, em=self.em * by)


def lines_of(glyphs: Iterable[Glyph], prose: bool = False) -> Iterator[list[Glyph]]:
    """Characters that follow each other in the file and on the page, as labels or as lines of prose."""
    line: list[Glyph] = []
    for glyph in glyphs:
        if line and not _follows(line[-1], glyph, prose):
            yield line
            line = []
        line.append(glyph)
    if line:
        yield line


def _follows(last: Glyph, glyph: Glyph, prose: bool) -> bool:
    step = (glyph.origin - last.origin) / last.em
    gap = PROSE_GAP if prose else LABEL_GAP if glyph.run == last.run else 2 * SPACE
    most = gap * max(1, abs(glyph.em / last.em)) + 0.4 * glyph.spaced
    aligned = abs(cmath.phase(glyph.em / last.em)) < 0.05 and abs(step.imag) < 0.65
    return aligned and -0.1 < step.real < last.advance + most


def as_text(line: Sequence[Glyph]) -> Text:
    """Raised digits become superscripts, so that 10³ is not 103."""
    base = max(line, key=lambda glyph: round(abs(glyph.em), 1))
    letters: list[tuple[str, complex]] = []
    for last, glyph in zip([None, *line], line, strict=False):
        at, character = boxes.centre(glyph.box), glyph.character
        apart = ((glyph.origin - last.origin) / last.em).real - last.advance if last else 0
        if last and (apart > 2 * SPACE or glyph.spaced or glyph.parted):
            letters.append((" ", (at + letters[-1][1]) / 2))
        if ((glyph.origin - base.origin) / base.em).imag < -0.2 and abs(glyph.em) < 0.95 * abs(base.em):
            character = character.translate(_RAISED)
        elif unicodedata.decomposition(character).startswith("<compat>") and character.isalpha() and character != "µ":
            character = unicodedata.normalize("NFKC", character)  # a ligature
        letters += [(letter, at) for letter in character]
    return _placed("".join(letter for letter, _ in letters), [at for _, at in letters], line, base)


def _placed(words: str, places: Sequence[complex], line: Sequence[Glyph], base: Glyph) -> Text:
    box, way = boxes.bounds(glyph.box for glyph in line), base.em / abs(base.em)
    size = complex(boxes.extent(box, True), boxes.extent(box, False))
    if abs(way.real * way.imag) < 0.02:
        width, height = (size.real, size.imag) if abs(way.real) > 0.5 else (size.imag, size.real)
    else:
        width, height = float(np.ptp((np.array(places) / way).real)) + 0.55 * abs(base.em), 0.78 * abs(base.em)
    return Text(
        text=words,
        box=(*as_point(complex(*box[:2])), *as_point(complex(*box[2:]))),
        center=as_point(boxes.centre(box)),
        width=round(width, 2),
        height=round(height, 2),
        angle=round(math.degrees(cmath.phase(way)), 1) + 0.0,
        color=base.colour,
        characters=as_points(places),
    )
