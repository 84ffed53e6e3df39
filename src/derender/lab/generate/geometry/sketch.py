"""A sheet that draws a figure as a textbook would, and keeps the truth of what it drew."""

from __future__ import annotations

import cmath
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations
from random import Random

from PIL import Image, ImageDraw, ImageFont

from derender.draw.font import REGULAR
from derender.kinds.geometry.structure import Fact, Geometry, NamedPoint, Round, Shade, Side
from derender.lab.degrade import recompressed

FINER = 4  # it is drawn this much larger, and scaled down for anti-aliasing
LETTERS = "ABCDEFGHKMNPQRSTUVWXYZ"
Asked = tuple[str, float]  # a question and its answer


@dataclass(frozen=True)
class Look:
    side: int  # px
    letter: float  # px: the font's size
    line: float  # px
    clearance: float = 0.85  # letters, from a point to the middle of its name
    paper: str = "white"
    strokes: str = "black"
    marks: str = "black"
    writing: str = "black"
    shade: str = "#c8c8c8"
    jpeg: int | None = None


LOOKS = {
    "print": Look(440, 24, 2),
    "colour": Look(520, 30, 3, paper="#fffdf0", strokes="#1b75bc", marks="#e0218a", shade="#bfe3c0"),
    "tiny": Look(150, 11, 1, clearance=0.62),
    "slate": Look(480, 26, 2.5, paper="#1e2327", strokes="white", marks="#ffd75e", writing="white", shade="#4b6075"),
    "scan": Look(400, 22, 2, paper="#f4f1ea", strokes="#222222", marks="#222222", writing="#222222", jpeg=70),
}


def heading(degrees: float) -> complex:
    return cmath.rect(1, math.radians(degrees))


def apex(at_a: float, at_b: float) -> complex:
    """Of the triangle on 0 and 1 that has these base angles."""
    return heading(-at_a) * math.sin(math.radians(at_b)) / math.sin(math.radians(at_a + at_b))


def _unit(step: complex) -> complex:
    return step / abs(step)


class Sketch:
    """Points are called A, B, C and so on here, and get other letters in the picture. O stays O."""

    def __init__(self, look: Look, rng: Random) -> None:
        self.look, self.rng, self.letter = look, rng, look.letter
        self.image = Image.new("RGB", (look.side * FINER,) * 2, look.paper)
        self.pen = ImageDraw.Draw(self.image)
        self.names = dict(zip("ABCDEFGH", rng.sample(LETTERS, 8), strict=True)) | {"O": "O"}
        self.at: dict[str, complex] = {}
        self.printed: set[str] = set()
        self.lines: list[str] = []
        self.circles: list[tuple[str, float, str]] = []
        self.forms: list[str] = []
        self.dashed: list[str] = []
        self.shaded: list[Shade] = []

    def renamed(self, text: str) -> str:
        return re.sub(r"\b[A-HO]+\b", lambda word: "".join(self.names[letter] for letter in word[0]), text)

    def place(self, reach: float = 0.33, **points: complex) -> None:
        """Turns the points at random, and fits them within `reach` of the sheet's side from its middle."""
        spin = cmath.rect(1, self.rng.choice((0, 0, math.pi, self.rng.uniform(0, math.tau))))
        middle = points.get("O", sum(points.values()) / len(points))
        scale = reach * self.look.side / max(abs(place - middle) for place in points.values())
        centre = self.look.side * (0.5 + 0.5j)
        self.at = {name: centre + (place - middle) * spin * scale for name, place in points.items()}

    def _stroke(self, places: Sequence[complex], colour: str | None = None, weight: float = 1.0) -> None:
        width = round(self.look.line * weight * FINER)
        self.pen.line(_fine(places), colour or self.look.strokes, width, joint="curve")

    def _arc(self, centre: complex, start: complex, sweep: float) -> list[complex]:
        return [centre + (start - centre) * cmath.rect(1, sweep * k / 90) for k in range(91)]

    def _head(self, tip: complex, way: complex, colour: str) -> None:
        back = -way * self.letter * 0.5
        self.pen.polygon(_fine([tip, tip + back * (1 + 0.4j), tip + back * (1 - 0.4j)]), colour)

    def _write(self, words: str, place: complex) -> None:
        font = ImageFont.truetype(REGULAR, self.letter * FINER)
        self.pen.text(_fine([place])[0], words, self.look.writing, font, "mm")

    def _room(self, words: str, way: complex) -> float:
        """From a label's middle to its edge, with a margin."""
        return self.letter * (0.32 * len(words) * abs(way.real) + 0.4 * abs(way.imag) + 0.22)

    def line(self, *rows: str, dashed: bool = False) -> None:
        for row in rows:
            a, b = self.at[row[0]], self.at[row[-1]]
            count = 2 * round(abs(b - a) / self.letter / 0.8) + 1 if dashed else 1
            for k in range(0, count, 2):
                self._stroke([a + (b - a) * k / count, a + (b - a) * (k + 1) / count])
            self.lines.append(row)
            self.dashed += [row] * dashed

    def circle(self, points: str) -> None:
        centre, dot = self.at["O"], self.look.line + 0.1 * self.letter
        self._stroke(self._arc(centre, self.at[points[0]], math.tau))
        self.pen.polygon(_fine(self._arc(centre, centre + dot, math.tau)), self.look.strokes)
        self.circles.append(("O", abs(self.at[points[0]] - centre), points))

    def shade(self, corners: str, hole: str = "") -> None:
        """A polygon, less the circle through the point `hole`. It goes under the strokes, so it comes first."""
        self.pen.polygon(_fine([self.at[corner] for corner in corners]), self.look.shade)
        if hole:
            self.pen.polygon(_fine(self._arc(self.at["O"], self.at[hole], math.tau)), self.look.paper)

    def region(self, *sides: str) -> None:
        """The truth of one shaded region, clockwise. `A~` is an arc that leaves A anticlockwise about O."""
        bound = [Side(start=self.names[s[0]], center="O" * ("~" in s), clockwise="~" not in s) for s in sides]
        self.shaded.append(Shade(boundary=tuple(bound)))

    def name(self, points: str) -> None:
        """Each name goes in the widest gap between the strokes at its point."""
        for point in points:
            here = self.at[point]
            ways = [self.at[p] - here for row in self.lines if point in row for p in row if p != point]
            ways += [(self.at[c] - here) * k for c, _, on in self.circles if point in on for k in (1j, 1, -1j)]
            bearings = sorted(map(cmath.phase, ways)) or [0.0]
            gap = max(pairwise([*bearings, bearings[0] + math.tau]), key=lambda gap: round(gap[1] - gap[0], 3))
            self._write(self.names[point], here + cmath.rect(self.look.clearance * self.letter, sum(gap) / 2))
            self.printed.add(point)

    def _outwards(self, ends: str) -> tuple[complex, complex]:
        a, b = self.at[ends[0]], self.at[ends[1]]
        way, middle = 1j * _unit(b - a), (a + b) / 2
        return middle, way if ((middle - sum(self.at.values()) / len(self.at)) / way).real > 0 else -way

    def length(self, ends: str, words: str, algebra: str = "", dimension: bool = False) -> None:
        middle, way = self._outwards(ends)
        offset = 1.5 * self.letter * way * dimension
        for near, far in permutations(ends) if dimension else ():
            tip = self.at[near] + offset
            self._stroke([tip, middle + offset], self.look.writing, 0.6)
            self._stroke([tip - 0.4 * self.letter * way, tip + 0.4 * self.letter * way], self.look.writing, 0.6)
            self._head(tip, _unit(self.at[near] - self.at[far]), self.look.writing)
        self._write(words, middle + offset + way * self._room(words, way))
        self.forms.append(f"Equals(LengthOf(Line({', '.join(ends)})), {algebra or words.split(' ')[0]})")

    def _arms(self, angle: str) -> tuple[complex, complex, complex]:
        a, vertex, b = (self.at[point] for point in angle)
        return vertex, _unit(a - vertex), _unit(b - vertex)

    def angle(self, angle: str, algebra: str, leader: bool = False) -> None:
        vertex, u, v = self._arms(angle)
        words, way = f"{algebra}°", _unit(u + v)
        if leader:
            tip, out = vertex + 1.4 * self.letter * way, _unit(u - v)
            tail = tip + 2.4 * self.letter * out
            self._stroke([tail, tip + 0.3 * self.letter * out], self.look.writing, 0.6)
            self._head(tip, -out, self.look.writing)
            self._write(words, tail + out * self._room(words, out))
        else:
            room = max(self._room(words, 1j * arm) for arm in (u, v))
            self._write(words, vertex + way * room / abs((way / u).imag))
        self.forms.append(f"Equals({_measure(angle)}, {algebra})")

    def right(self, angle: str) -> None:
        vertex, u, v = self._arms(angle)
        self._stroke([vertex + 0.55 * self.letter * step for step in (u, u + v, v)], self.look.marks, 0.8)
        self.forms.append(f"Perpendicular(Line({angle[0]}, {angle[1]}), Line({angle[1]}, {angle[2]}))")

    def ticks(self, first: str, second: str, count: int = 1) -> None:
        for middle, way in map(self._outwards, (first, second)):
            for k in range(count):
                at = middle + 0.3j * self.letter * way * (k - (count - 1) / 2)
                self._stroke([at - 0.35 * self.letter * way, at + 0.35 * self.letter * way], self.look.marks, 0.8)
        self.forms.append(f"Equals(LengthOf(Line({', '.join(first)})), LengthOf(Line({', '.join(second)})))")

    def parallel(self, first: str, second: str) -> None:
        for a, b in ((self.at[ends[0]], self.at[ends[1]]) for ends in (first, second)):
            self._head(a + 0.7 * (b - a), _unit(b - a), self.look.marks)
        self.forms.append(f"Parallel(Line({', '.join(first)}), Line({', '.join(second)}))")

    def equal_angles(self, first: str, second: str) -> None:
        for angle, radius in ((first, 1.3), (second, 1.7)):
            vertex, u, v = self._arms(angle)
            self._stroke(self._arc(vertex, vertex + radius * self.letter * u, cmath.phase(v / u)), self.look.marks, 0.8)
        self.forms.append(f"Equals({_measure(first)}, {_measure(second)})")

    def picture(self) -> Image.Image:
        image = self.image.resize((self.look.side,) * 2, Image.Resampling.BOX)
        return recompressed(image, self.look.jpeg) if self.look.jpeg else image

    def truth(self) -> Geometry:
        def row(points: str) -> tuple[str, ...]:
            return tuple(self.names[point] for point in points)

        return Geometry(
            points=tuple(
                NamedPoint(name=self.names[p], at=(round(at.real, 2), round(at.imag, 2)), printed=p in self.printed)
                for p, at in self.at.items()
            ),
            lines=tuple(map(row, self.lines)),
            circles=tuple(Round(center=c, radius=round(radius, 2), points=row(on)) for c, radius, on in self.circles),
            facts=tuple(Fact(id=f"f{k}", form=self.renamed(form)) for k, form in enumerate(self.forms, 1)),
            dashed=tuple((self.names[ends[0]], self.names[ends[-1]]) for ends in self.dashed),
            shaded=tuple(self.shaded),
        )


def _measure(angle: str) -> str:
    return f"MeasureOf(Angle({', '.join(angle)}))"


def _fine(places: Sequence[complex]) -> list[tuple[float, float]]:
    return [(place.real * FINER, place.imag * FINER) for place in places]
