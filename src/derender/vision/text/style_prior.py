"""What the text read so far says of the next line: the sizes, colours and angles that this picture writes in."""

from __future__ import annotations

from collections import Counter

from derender.vision.text.lines import Line
from derender.vision.text.marks import Mark, same_ink
from derender.vision.text.phrases import Phrase
from derender.vision.text.strips import Ink, signed, true_angle
from derender.vision.text.suspects import is_seed

# A glyph's height over that of its company's capitals: from a small letter to a bracket.
LEAST_SHARE, MOST_SHARE = 0.62, 1.45

Angles = list[tuple[float, float]]  # to try in order, each with the score that it must win by


class StylePrior:
    def __init__(self) -> None:
        self._styles: dict[tuple[int, int, int], Phrase] = {}  # one phrase for each size, colour and angle
        self._letters_at: Counter[float] = Counter()

    def __bool__(self) -> bool:
        return bool(self._styles)

    def add(self, phrase: Phrase) -> None:
        text = phrase.text
        if len(text.text) > 1:
            self._letters_at[text.angle] += len(text.text)
        if not phrase.doubtful and (phrase.capital or len(text.text) > 1 or not self._styles):
            self._styles.setdefault((round(_height(phrase)), phrase.main.blobs[0].layer, round(text.angle / 5)), phrase)

    def of(self, line: Line) -> list[Phrase]:
        """The texts whose letters are of this line's size and colour, the nearest first."""
        # What seems one glyph may be two or three that touch.
        most, least = (line.size, max(line.least, 0.4 * line.size)) if line.angle is None else (line.tallest,) * 2
        found = [
            phrase
            for phrase in (self._styles.values() if line.size >= 4 else ())
            if most >= LEAST_SHARE * _height(phrase) - 0.5
            and least <= MOST_SHARE * _height(phrase) + 0.5
            and (same_ink(line.main, phrase.main) or _is_ornate(line.main, phrase))
        ]
        centre = line.centre
        return sorted(found, key=lambda phrase: abs(complex(*phrase.text.center) - centre))

    def has(self, line: Line) -> bool:
        return bool(self.of(line))

    def capitals(self, line: Line) -> list[float]:
        """Heights by which to tell the case of a short line's letters."""
        return [phrase.capital for phrase in self.of(line) if phrase.capital] if line.glyphs <= 3 else []

    def writes_at(self, angle: float) -> int:
        """How many characters of words have been read at about this angle."""
        return sum(count for at, count in self._letters_at.items() if abs(signed(at - angle)) < 12)

    def word_angles(self, line: Line, ink: Ink) -> Angles:
        usual = (self._slope(line, ink) + 100) % 180 - 100  # from a little past upwards to nearly downwards
        other = signed(usual + 180)
        if self.writes_at(other) > self.writes_at(usual):
            return [(other, 0), (usual, 0.05)]
        open_question = abs(usual) > 60 and not self.writes_at(usual)
        return [(usual, 0), (other, 0.05 if open_question else 0.25 if line.glyphs < 4 else 0.1)]

    def glyph_angles(self, line: Line) -> Angles:
        angles = {phrase.text.angle for phrase in self.of(line)}
        turned = sorted(angles - {0}, key=lambda angle: (angle % 45, angle))[:3]
        if line.main.cut_from:
            return [(0, 0)]
        if turned and (0 not in angles or line.extent(0) > 1.15 * line.extent(90)):
            return [*((angle, 0) for angle in turned), (0, 0.05)]
        if line.main.simple:
            return [(0, 0)]
        return [(0, 0), *((angle, 0.1) for angle in turned), *([] if -90 in turned else [(-90, 0.2)])]

    def _slope(self, line: Line, ink: Ink) -> float:
        """A short line shows its own poorly, so it takes that of longer ones where it fits."""
        about = line.angle or 0
        seen = [angle for angle, _ in self._letters_at.most_common(6) if abs(signed(2 * (angle - about))) <= 50]
        fitting = min(seen, key=lambda angle: line.extent(round(angle) + 90), default=None)
        slack = 0.1 * line.height + 0.5 if about % 90 else -0.3
        if fitting is not None and line.glyphs < 8 and line.extent(round(fitting) + 90) <= line.height + slack:
            return fitting
        if about % 90:
            return true_angle(ink, about)
        if line.glyphs > 3 and line.height > 1.1 * line.least + 1:
            angle = true_angle(ink, line.narrowest)
            return angle if abs(signed(2 * (angle - about))) >= 12 else about
        return about


def _height(phrase: Phrase) -> float:
    return phrase.capital or phrase.text.height


def _is_ornate(mark: Mark, phrase: Phrase) -> bool:
    """Whether a mark has stroke enough to be a glyph in a colour of its own, such as a value on a bar."""
    return mark.size <= 1.2 * _height(phrase) + 1 and is_seed(mark) and mark.area > 1.4 * mark.size * mark.stroke
