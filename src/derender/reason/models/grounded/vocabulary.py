"""The vocabulary of one problem: every element of its diagram that a step may name, and where each lies."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice, permutations

import numpy as np

from derender.kinds.base import Figure
from derender.kinds.geometry.describe import fact_in_words
from derender.kinds.geometry.elements import ARM_PX
from derender.kinds.geometry.reasoning import GeometryReasoning
from derender.kinds.geometry.structure import Geometry
from derender.reason.geometry.layout import Layout, Ring, check_diagram
from derender.scene.base import Array
from derender.scene.model import Scene

NOUNS = ("Point", "Circle", "Radius", "Segment", "Arc", "Major arc", "Angle", "Triangle", "Area")
TOKEN = re.compile(r"\[([A-Za-z]+(?: arc)?) ([^\[\]]{1,40})\]")
MOST_ELEMENTS = 400
MOST_JOINED = 6  # points; in so small a diagram, a proof may draw in any line
PLACES = 48  # that stand for an element's region
_POINT = re.compile(r"[A-Z][0-9]*'*")
_SAME_NOUN = {"Line": "Segment", "Chord": "Segment", "Side": "Segment"}


@dataclass(frozen=True, eq=False)
class Entry:
    noun: str
    names: tuple[str, ...]
    places: Array  # (PLACES,) complex, in pixels, spread evenly over its region
    turn: float = 0  # degrees: of an angle or arc as it is drawn, or a segment's direction

    @property
    def token(self) -> str:
        return f"[{self.noun} {''.join(self.names)}]"


class Vocabulary:
    """It comes from the diagram alone, and so tells nothing of the proof. Names are the solver's."""

    def __init__(self, diagram: Geometry) -> None:
        self._diagram = Geometry() if check_diagram(diagram) else diagram
        self._layout = layout = Layout(self._diagram)
        for a, b in combinations(layout.at, 2) if len(layout.at) <= MOST_JOINED else ():
            layout.join(a, b)
        self.entries = list(islice(_entries(layout), MOST_ELEMENTS))
        self._numbers = {self._key(one.noun, one.names): k for k, one in enumerate(self.entries)}

    def find(self, token: str) -> int | None:
        """Its place in `entries`, under any of its names."""
        if not (found := TOKEN.fullmatch(token)):
            return None
        noun, names = found[1].capitalize(), tuple(_POINT.findall(found[2].partition(" of ")[0]))
        keys = (self._key(_SAME_NOUN.get(noun, noun), order) for order in (names, names[::-1]))
        return next((self._numbers[key] for key in keys if key in self._numbers), None)

    def _key(self, noun: str, names: tuple[str, ...]) -> Hashable:
        if noun == "Angle" and len(set(names)) == len(names) == 3:
            a, vertex, b = names
            if self._layout.line(vertex, a) and self._layout.line(vertex, b):
                return noun, vertex, frozenset(self._layout.ray(vertex, end) for end in (a, b))
        return noun, tuple(sorted(names)) if noun in ("Segment", "Triangle", "Area") else names

    @cached_property
    def givens(self) -> str:
        """What the labels and marks say, with a token for each thing that is measured."""
        drawn = GeometryReasoning().elements(Figure(self._diagram, Scene(), (0, 0)))
        labelled = (one for one in drawn if one.essential and " = " in one.words)
        tokens = {(f"[{one.noun} {one.label}]", one.words.partition(" = ")[2]): one for one in labelled}
        said = [f"{token} = {value}" for token, value in tokens]
        for words in (fact_in_words(fact.form) for fact in self._diagram.facts):
            name, _, value = words.partition(" = ")
            noun = "Angle" if "∠" in name else "Segment"
            own = self.find(f"[{noun} {name}]") if re.fullmatch(r"m?∠?[A-Z0-9']+", name) else None
            if own is None or not any(self.find(token) == own and value == shown for token, shown in tokens):
                said.append(words)
        return "; ".join(said)


@dataclass(frozen=True, eq=False)
class Task:
    pixels: Array
    diagram: Geometry
    question: str

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.diagram)


def _entries(layout: Layout) -> Iterator[Entry]:
    at = layout.at
    yield from (Entry("Point", (name,), _along([place, place])) for name, place in at.items())
    for ring in layout.rings:
        yield Entry("Circle", (ring.name,), _round(layout, ring, 0, 360), 360)
        end_at = at[ring.points[0]] if ring.points else at[ring.centre] + ring.size
        yield Entry("Radius", (ring.name,), _along([at[ring.centre], end_at]))
    for a, b in (sorted(two) for line in layout.lines for two in combinations(line, 2)):
        yield Entry("Segment", (a, b), _along([at[a], at[b]]), 2 * layout.bearing(a, b))
    for ring in layout.rings:
        for a, b in permutations(ring.points, 2):
            sweep, start = layout.sweep(a, ring.centre, b), layout.bearing(ring.centre, a)
            yield Entry("Major arc" if sweep > 180 else "Arc", (a, b), _round(layout, ring, start, sweep), sweep)
    for vertex, place in at.items():
        for a, b in combinations(sorted(layout.ray_name(vertex, ray) for ray in layout.rays(vertex)), 2):
            if not layout.collinear(a, vertex, b):
                first, second = (place + ARM_PX * np.exp(1j * np.angle(at[end] - place)) for end in (a, b))
                yield Entry("Angle", (a, vertex, b), _along([first, place, second]), layout.spread(a, vertex, b))
    for corners in (*layout.triangles, *layout.quadrilaterals):
        rim = [at[name] for name in (*corners, corners[0])]
        if len(corners) == 3:
            yield Entry("Triangle", tuple(sorted(corners)), _along(rim))
        middle = np.mean(rim[1:])
        inside = middle + (_along(rim) - middle) * np.resize([0.3, 0.6, 0.9], PLACES)
        yield Entry("Area", layout.clockwise(corners), inside)


def _along(corners: Sequence[complex]) -> Array:
    places: Array = np.interp(np.linspace(0, len(corners) - 1, PLACES), range(len(corners)), np.array(corners))
    return places


def _round(layout: Layout, ring: Ring, start: float, sweep: float) -> Array:
    places: Array = layout.at[ring.centre] + ring.size * np.exp(
        1j * np.linspace(math.radians(start), math.radians(start + sweep), PLACES)
    )
    return places
