"""Sorting lines into text and shapes.

Lines that could only be writing are read first. Doubtful marks are text only if they match that writing.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from derender.vision.blobs import Blobs
from derender.vision.text.attempts import Attempt, Reader
from derender.vision.text.lines import Line, find_lines, line_of
from derender.vision.text.marks import SMALL_PRINT_PX, Mark
from derender.vision.text.phrases import Phrase, phrases_of, unread_phrase
from derender.vision.text.recogniser import load_recogniser
from derender.vision.text.spelling import LOWER_CASE_BELOW, SAME_IN_BOTH_CASES, looks_cyrillic
from derender.vision.text.strips import ink_of, signed
from derender.vision.text.style_prior import Angles, StylePrior
from derender.vision.text.suspects import Suspects, has_glyphs, is_seed, richness
from derender.vision.text.text_filter import (
    MARKERS,
    MOST_REPEATS,
    is_doubtful,
    is_glyph_alone,
    is_glyph_of_style,
    is_marker,
    is_word,
)

MOST_COLUMNS = 600_000  # of strips, in one picture: about 30,000 characters
MOST_FAILURES = 150  # lone marks that were tried and were no text; a scatter plot has thousands more like them
MOST_SCRAPS = 6  # marks in a row that touch other ink and were no text; the rest are scraps of shapes too
ANY_WAY_UP: Angles = [(0, 0), (-90, 0.15), (90, 0.2), (180, 0.25)]


class Sorter:
    def __init__(self, blobs: Blobs, suspects: Suspects, ocr_model: Path | None) -> None:
        self.blobs, self.suspects, self.ocr_model = blobs, suspects, ocr_model
        self.style_prior = StylePrior()
        self.phrases: list[Phrase] = []
        self.skipped: list[Line] = []  # left unread when the work ran out
        self._failures = self._scraps = 0
        self._read: set[Mark] = set()
        self._marker_like: dict[str, list[tuple[Line, Attempt]]] = defaultdict(list)  # by what they read as

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.blobs, load_recogniser(self.ocr_model))

    def sort(self, lines: Sequence[Line]) -> None:
        lone = [line for line in lines if line.angle is None]
        waiting = self._read_words([line for line in lines if line.angle is not None], lone, self._is_worth_reading)
        lone = self._read_strangers(sorted(lone, key=richness, reverse=True))
        if not self.style_prior:
            return
        freed = [part for line in lone if not self.style_prior.has(line) for part in self._freed(line)]
        waiting += [part for part in freed if part.angle is not None]
        lone += [part for part in freed if part.angle is None]
        for line in self._read_words(waiting, lone, self.style_prior.has):
            lone += _glyphs_of(line)
        forms = Counter(map(_form, lone))
        for line in filter(self.style_prior.has, lone):
            self._read_by_style(line, _repeats(forms, line))
        self._sift_markers()
        self.phrases = [self._with_case(phrase) for phrase in self.phrases]
        if any(not phrase.text.text for phrase in self.phrases):
            # Beside writing that could not be read, CTPAHA is more likely СТРАНА.
            self.phrases = [replace(p, doubtful=True) if looks_cyrillic(p.text.text) else p for p in self.phrases]

    def _is_worth_reading(self, line: Line) -> bool:
        return (any(map(is_seed, line.marks)) and self.style_prior.has(line)) or self.suspects.could_be_word(line)

    def _read_words(self, lines: Sequence[Line], lone: list[Line], is_worth: Callable[[Line], bool]) -> list[Line]:
        """Long lines go first, to be company for short ones. Those not worth reading yet are returned.

        A column of labels, or a label beside a mark, can pass for a word. Its glyphs are then added to `lone`.
        """
        waiting = []
        queue = sorted(filter(has_glyphs, lines), key=lambda line: -line.glyphs)
        for line in queue:
            if not is_worth(line):
                waiting.append(line)
            elif not self._is_spent(line) and not self._read_word(line):
                parts = [part for part in self._regrouped(line) if len(part.marks) < len(line.marks)]
                queue += [part for part in parts if part.angle is not None and has_glyphs(part)]
                lone += [part for part in parts if part.angle is None] if parts else _glyphs_of(line)
        return waiting

    def _read_word(self, line: Line) -> bool:
        ink = ink_of(self.blobs, line.marks)
        attempt = self.reader.best(
            line.marks, ink, self.style_prior.word_angles(line, ink), self.style_prior.capitals(line)
        )
        doubtful = is_doubtful(attempt)
        # Other scripts often pass for Latin when they are turned over.
        turned_over = doubtful and abs(signed(attempt.strip.angle)) > 135
        accepted = not turned_over and is_word(attempt, line.height, self.style_prior.has(line))
        cut = [mark.cut_from is not None for mark in line.marks if mark.lettered]
        if any(cut) and not all(cut) and (doubtful or not accepted):
            return False
        steep = 20 < (line.angle or 0) < 160
        if steep and (line.glyphs <= 4 or not accepted) and self._is_column(line, attempt):
            return False
        if accepted:
            self._accept(attempt, doubtful)
        elif not self.suspects.is_writing(line):
            return False
        elif not turned_over and len(attempt.letters) > 1 and attempt.probability > 0.7 and attempt.missed < 0.7:
            self.phrases += phrases_of(attempt, doubtful=True)
        else:
            self.phrases.append(unread_phrase(attempt))
        return True

    def _is_column(self, line: Line, turned: Attempt) -> bool:
        """Whether the glyphs of a steep line read better upright, row by row."""
        if turned.sure and turned.likeness > 0.8 and self.style_prior.writes_at(turned.strip.angle):
            return False
        rows = [row for row in find_lines(self.blobs, line.marks, level=True) if row.main.lettered][:3]
        upright = (self.reader.at(row.marks, ink_of(self.blobs, row.marks), 0) for row in rows)
        least = max(turned.score + (-0.03 if line.angle == 90 else 0.1), 1.55)
        return len(rows) > 1 and all(one.letters and one.score > least for one in upright)

    def _regrouped(self, line: Line) -> list[Line]:
        """A line that was no word, less what was cut from a shape or towers over the rest, or with level joins only."""
        free = [mark for mark in line.marks if not mark.cut_from]
        if 0 < len(free) < len(line.marks):
            return [line_of(mark) for mark in line.marks if mark.cut_from] + find_lines(self.blobs, free)
        largest = max(line.marks, key=lambda mark: mark.size)
        rest = [mark for mark in line.marks if mark is not largest]
        if any(mark.lettered for mark in rest) and largest.sides[0] > 1.5 * max(mark.sides[0] for mark in rest):
            return [line_of(largest), *find_lines(self.blobs, rest)]
        return find_lines(self.blobs, line.marks, level=True) if line.angle else []

    def _freed(self, line: Line) -> list[Line]:
        """The labels that a small drawing has taken for its dots, unless it is a root sign over them."""
        rest = [mark for mark in line.marks if mark is not line.main]
        if not any(mark.lettered for mark in rest):
            return []
        parts = [part for part in find_lines(self.blobs, rest) if self.style_prior.has(part)]
        if parts and not self._is_spent(line):
            attempt = self._read_glyph(line, [(0, 0)])
            if self._settle(attempt, "√" in attempt.text and bool(attempt.letters) and attempt.probability > 0.9):
                return []
        return parts

    def _read_strangers(self, lone: Sequence[Line]) -> list[Line]:
        """Read the glyphs that are like no text so far, trying each form once, and return all the rest."""
        rest, refused, forms = [], set(), Counter(map(_form, lone))
        for line in lone:
            if line.main.lettered and _form(line) not in refused and not self.style_prior.has(line):
                if self._failures <= MOST_FAILURES and self._read_alone(line, _repeats(forms, line)):
                    continue
                if line.size > SMALL_PRINT_PX:  # small glyphs of one size are seldom the same glyph
                    refused.add(_form(line))
            rest.append(line)
        return rest

    def _read_alone(self, line: Line, repeats: int) -> bool:
        if not self.suspects.could_stand_alone(line) or self.reader.columns > MOST_COLUMNS:
            return False
        attempt = self._read_glyph(line, ANY_WAY_UP)
        return self._settle(attempt, is_glyph_alone(attempt) and not is_marker(attempt, repeats, ()))

    def _read_by_style(self, line: Line, repeats: int) -> None:
        main = line.main
        if main.simple and line.least <= main.sides[0] + 1.5:
            if repeats <= MOST_REPEATS and self._could_be_bar_letter(line) and not self._is_spent(line):
                self._read_bar(line)
            return
        whole = main.lettered or line.size <= SMALL_PRINT_PX or (main.simple and len(line.marks) > 2)
        touching = main.crossed or main.cut_from is not None
        if whole and not (touching and self._scraps > MOST_SCRAPS) and not self._is_spent(line):
            attempt = self._read_glyph(line, self.style_prior.glyph_angles(line))
            accepted = is_glyph_of_style(attempt, main)
            self._scraps = max(0, self._scraps + touching * (-MOST_SCRAPS if accepted else 1))
            if accepted and attempt.text in MARKERS:
                self._marker_like[attempt.text.lower()].append((line, attempt))
            else:
                self._settle(attempt, accepted)

    def _with_case(self, phrase: Phrase) -> Phrase:
        """An x that was read before any capital had nothing to be measured by."""
        if len(phrase.marks) > 1 or phrase.doubtful or phrase.text.text not in set(SAME_IN_BOTH_CASES.upper()):
            return phrase
        capitals = self.style_prior.capitals(line_of(phrase.main))
        if not capitals or min(capitals) * LOWER_CASE_BELOW <= phrase.text.height:
            return phrase
        update = {"text": phrase.text.text.lower(), "alternatives": (phrase.text.text,)}
        return replace(phrase, text=phrase.text.model_copy(update=update))

    def _sift_markers(self) -> None:
        """Of the marks that read alike, those of about one size are all markers or all letters."""
        for found in self._marker_like.values():
            forms = Counter(_form(line) for line, _ in found)
            widths = {
                min(_form(line))
                for line, attempt in found
                if is_marker(attempt, _repeats(forms, line), self.style_prior.capitals(line))
            }
            for line, attempt in found:
                if all(abs(min(_form(line)) - width) > 1 for width in widths):
                    self._accept(attempt)

    def _could_be_bar_letter(self, line: Line) -> bool:
        """A bar may be I or 1 if it is upright and as high as capitals. A tick or a leader ends at something."""
        height, main = line.extent(90), line.main
        if main.crossed or main.cut_from or height < 2.2 * line.extent(0):
            return False
        window = main.window.grown(max(2, round(0.3 * line.size))).within(self.blobs.layers.frame)
        around = np.count_nonzero(self.blobs.layers.label[window.slices] != main.background)
        free = around <= 1.3 * sum(mark.area for mark in line.marks)
        return bool(free) and any(
            abs(height - capital) <= 0.1 * height + 0.6 for capital in self.style_prior.capitals(line)
        )

    def _read_bar(self, line: Line) -> None:
        attempt = self._read_glyph(line, [(0, 0)])
        if attempt.text in ("1", "l", "I", "|"):
            numeric = self.style_prior.of(line)[0].text.text[0].isdigit()
            attempt = replace(attempt, glyphs=[attempt.glyphs[0].as_("1" if numeric else "I")])
        self._settle(attempt, attempt.text in ("1", "I", "i") and attempt.probability > 0.6)

    def _read_glyph(self, line: Line, angles: Angles) -> Attempt:
        return self.reader.best(line.marks, ink_of(self.blobs, line.marks), angles, self.style_prior.capitals(line))

    def _settle(self, attempt: Attempt, accepted: bool) -> bool:
        if accepted:
            self._accept(attempt)
        self._failures += not accepted
        return accepted

    def _accept(self, attempt: Attempt, doubtful: bool = False) -> None:
        if not self._read.isdisjoint(attempt.marks):
            return
        self._read.update(attempt.marks)
        for phrase in phrases_of(attempt, doubtful):
            self.phrases.append(phrase)
            self.style_prior.add(phrase)

    def _is_spent(self, line: Line) -> bool:
        spent = self.reader.columns > MOST_COLUMNS or (line.angle is None and self._failures > MOST_FAILURES)
        if spent:
            self.skipped.append(line)
        return spent


def _glyphs_of(line: Line) -> list[Line]:
    return [line_of(mark) for mark in line.marks if mark.lettered] if 1 < len(line.marks) <= 40 else []


def _form(line: Line) -> tuple[int, int]:
    """What marks that repeat have in common, to within a pixel."""
    return line.main.window.shape


def _repeats(forms: Counter[tuple[int, int]], line: Line) -> int:
    height, width = _form(line)
    return sum(forms[height + y, width + x] for x in (-1, 0, 1) for y in (-1, 0, 1))
