"""A diagram drawn again from its structure alone."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from derender.draw.svg import Attributes, document, element, escaped
from derender.kinds.geometry.describe import fact_in_words, in_words
from derender.kinds.geometry.forms import Term, parse_form
from derender.kinds.geometry.structure import Fact, Geometry, Side
from derender.scene.boxes import midpoint

LETTERS_ACROSS = 17
SHADE = "#d5dbe3"


def geometry_to_svg(diagram: Geometry, size: tuple[int, int]) -> str:
    pen = _Pen(diagram, max(size) / LETTERS_ACROSS)
    stroke: Attributes = {
        "fill": "none",
        "stroke": "black",
        "stroke-width": _number(pen.letter / 14),
        "stroke-linecap": "round",
    }
    words: Attributes = {
        "font-family": "DejaVu Sans, sans-serif",
        "font-size": _number(pen.letter),
        "text-anchor": "middle",
    }
    marks, texts = zip(*map(pen.fact, diagram.facts), strict=True) if diagram.facts else ((), ())
    shades = (" ".join(map(pen.boundary, (shade.boundary, *shade.holes))) for shade in diagram.shaded)
    parts = [
        element("rect", {"width": "100%", "height": "100%", "fill": "white"}),
        *(element("path", {"d": path, "fill": SHADE, "fill-rule": "evenodd"}) for path in shades),
        element("g", stroke, "\n".join(["", *pen.strokes(), *(element("path", {"d": d}) for d in marks if d), ""])),
        element("g", words, "\n".join(["", *pen.names(), *filter(None, texts), ""])),
    ]
    return document(size, {}, parts)


def _number(value: float) -> str:
    return f"{value:.2f}"


def _xy(place: complex) -> str:
    return f"{place.real:.2f} {place.imag:.2f}"


def _path(*places: complex) -> str:
    return "M" + " L".join(map(_xy, places))


def _unit(step: complex) -> complex:
    return step / abs(step) if step else 1


class _Pen:
    def __init__(self, diagram: Geometry, letter: float) -> None:
        self.diagram, self.letter = diagram, letter
        self.at = {point.name: complex(*point.at) for point in diagram.points}
        self.marked: dict[str, dict[frozenset[str], int]] = {}

    def _arc(self, centre: complex, start: complex, end: complex, clockwise: bool = True) -> str:
        radius = abs(start - centre)
        sweep = (cmath.phase(end - centre) - cmath.phase(start - centre)) % math.tau
        return f"A{radius:.2f} {radius:.2f} 0 {int((sweep > math.pi) == clockwise)} {int(clockwise)} {_xy(end)}"

    def _ring(self, centre: complex, radius: float) -> str:
        left, right = centre - radius, centre + radius
        return f"M{_xy(left)} {self._arc(centre, left, right)} {self._arc(centre, right, left)} Z"

    def boundary(self, sides: Sequence[Side]) -> str:
        if not sides[0].start:
            radii = [circle.radius for circle in self.diagram.circles if circle.center == sides[0].center]
            return self._ring(self.at[sides[0].center], max(radii, default=0))
        path = f"M{_xy(self.at[sides[0].start])}"
        for side, after in pairwise([*sides, sides[0]]):
            start, end = self.at[side.start], self.at[after.start]
            path += (
                f" {self._arc(self.at[side.center], start, end, side.clockwise)}" if side.center else f" L{_xy(end)}"
            )
        return path + " Z"

    def strokes(self) -> Iterator[str]:
        for line in self.diagram.lines:
            spans = [sorted(map(line.index, ends)) for ends in self.diagram.dashed if set(ends) <= set(line)]
            for k, (a, b) in enumerate(pairwise(line)):
                dashed = any(first <= k < last for first, last in spans)
                dashes = {"stroke-dasharray": f"{self.letter / 2:.2f} {self.letter / 3:.2f}"} if dashed else {}
                yield element("path", {"d": _path(self.at[a], self.at[b]), **dashes})
        for circle in self.diagram.circles:
            centre = self.at[circle.center]
            arcs = [f"M{_xy(self.at[a])} {self._arc(centre, self.at[a], self.at[b])}" for a, b in circle.arcs]
            yield element("path", {"d": " ".join(arcs) or self._ring(centre, circle.radius)})
            yield element("path", {"d": self._ring(centre, self.letter / 9), "fill": "black"})

    def _text(self, words: str, place: complex, scale: float = 1) -> str:
        at: Attributes = {"x": _number(place.real), "y": _number(place.imag + 0.36 * scale * self.letter)}
        return element("text", at | ({"font-size": _number(scale * self.letter)} if scale != 1 else {}), escaped(words))

    def names(self) -> Iterator[str]:
        for point in self.diagram.points:
            if point.printed:
                yield self._text(point.name, self.at[point.name] + 0.8 * self.letter * self._clearing(point.name))
        for name, (a, b) in self.diagram.line_names.items():
            yield self._text(name, self.at[b] + self.letter * _unit(self.at[b] - self.at[a]) * (-0.4 + 0.6j))

    def _clearing(self, point: str) -> complex:
        """The direction of the widest gap between the strokes at a point."""
        here = self.at[point]
        ways = [self.at[p] - here for line in self.diagram.lines if point in line for p in line if p != point]
        ways += [
            (self.at[c.center] - here) * k for c in self.diagram.circles if point in c.points for k in (1j, 1, -1j)
        ]
        bearings = sorted(map(cmath.phase, ways)) or [0.0]
        first, last = max(pairwise([*bearings, bearings[0] + math.tau]), key=lambda gap: gap[1] - gap[0])
        return cmath.rect(1, (first + last) / 2)

    def fact(self, fact: Fact) -> tuple[str, str]:
        """Its mark, as a path, and its label."""
        try:
            form = parse_form(fact.form)
            first, second = form.args
            if form.head == "Perpendicular":
                return self._box(first.args, second.args), ""
            if form.head == "Parallel":
                return self._alike("arrow", first.args, second.args), ""
            figure = first.args[0]
            if first.head == second.head and figure.head == second.args[0].head in ("Line", "Angle"):
                return self._alike(figure.head, figure.args, second.args[0].args), ""
            return "", self._label(fact, figure, second)
        except (ValueError, AttributeError, IndexError, KeyError):  # facts that users write may be about anything
            return "", ""

    def _label(self, fact: Fact, figure: Term, value: Term) -> str:
        places, words = [self.at[point] for point in figure.args], fact_in_words(fact.form)
        words = words.rpartition(" = ")[2] if figure.head in ("Line", "Angle", "Arc") else words
        place = sum(places) / len(places)
        if fact.box and not (figure.head == "Angle" and abs(complex(*fact.box[:2]) - places[1]) > 5 * self.letter):
            place = complex(*midpoint(fact.box))
        elif figure.head == "Angle":
            place = places[1] + 1.8 * self.letter * _unit(_unit(places[0] - places[1]) + _unit(places[2] - places[1]))
        else:
            place += 0.8j * self.letter * _unit(places[0] - places[-1])
        return self._text(in_words(value).lstrip("∠") if value.head == "MeasureOf" else words, place, 0.85)

    def _box(self, first: Sequence[str], second: Sequence[str]) -> str:
        (corner,) = set(first) & set(second)
        vertex = self.at[corner]
        u, v = (0.5 * self.letter * _unit(self.at[p] - vertex) for p in (*first, *second) if p != corner)
        return _path(vertex + u, vertex + u + v, vertex + v)

    def _alike(self, mark: str, *figures: Sequence[str]) -> str:
        """Each new set of like things gets one more stroke to its mark."""
        counts = self.marked.setdefault(mark, {})
        keys = [frozenset((*figure, figure[1] * 2) if mark == "Angle" else figure) for figure in figures]
        count = next((counts[key] for key in keys if key in counts), max(counts.values(), default=0) + 1)
        fresh = [figure for figure, key in zip(figures, keys, strict=True) if key not in counts]
        counts |= dict.fromkeys(keys, count)
        return " ".join(self._stroke(mark, [self.at[p] for p in figure], k) for figure in fresh for k in range(count))

    def _stroke(self, mark: str, places: Sequence[complex], k: int) -> str:
        size = 0.3 * self.letter
        if mark == "Angle":
            u, v = (_unit(place - places[1]) * size * (3 + 0.8 * k) for place in (places[0], places[2]))
            return f"M{_xy(places[1] + u)} {self._arc(places[1], places[1] + u, places[1] + v, (v / u).imag > 0)}"
        way = size * _unit(places[1] - places[0])
        way = -way if (way * (1 - 0.1j)).real < 0 else way
        middle = (places[0] + places[1]) / 2 + 0.8 * k * way
        if mark == "arrow":
            return _path(middle + way * (2 + 1j), middle + 3.2 * way, middle + way * (2 - 1j))
        return _path(middle + 1j * way, middle - 1j * way)
