"""Finding the points that a question names and the picture does not, where a letter was missed or none is printed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product

from derender.kinds.geometry.forms import Term
from derender.kinds.geometry.structure import Geometry
from derender.reason.geometry.figures import SIDES, points_of
from derender.reason.geometry.givens import mentioned_lines
from derender.reason.geometry.layout import Corners, Layout

MOST_NAMINGS, MOST_MISSING, MOST_TRIES = 16, 5, 4000
_LEAVES = ("Num", "Var", "AngleName")


def letters_in(terms: Sequence[Term]) -> set[str]:
    return {p for form in terms for part in form.walk() if part.head not in _LEAVES for p in points_of(part)} - {""}


def namings(diagram: Geometry, terms: Sequence[Term]) -> list[dict[str, str]]:
    """Each way to give the missing letters to points that the question does not name, so that its lines are drawn.

    The keys are the question's letters. There are none if there would be too many to try them all.
    """
    letters = letters_in(terms)
    printed = {point.name for point in diagram.points if point.printed}
    missing = sorted(letters - printed)
    if not 0 < len(missing) <= MOST_MISSING:
        return []
    layout = Layout(diagram)
    rows = {frozenset(row) for form in terms for row in mentioned_lines(form) if set(row) & set(missing)}
    parts = [part for form in terms for part in form.walk()]
    centres = {p for part in parts if part.head == "Circle" for p in points_of(part)}
    rims = {part.args[0] for part in parts if part.head == "PointLiesOnCircle"}
    polygons = [corners for part in parts if part.head in SIDES and len(corners := points_of(part)) > 2]
    tries = iter(range(MOST_TRIES))

    def fits(chosen: dict[str, str], letter: str, lines: Sequence[Corners]) -> bool:
        at, point = {name: name for name in letters & printed} | chosen, chosen[letter]
        known = [{at[name] for name in row} for row in rows if letter in row and row <= at.keys()]
        closed = [
            [at[name] for name in corners] for corners in polygons if letter in corners and set(corners) <= at.keys()
        ]
        return (
            (letter not in centres or any(point == ring.centre for ring in layout.rings))
            and (letter not in rims or any(point in ring.points for ring in layout.rings))
            and all(any(row <= set(line) for line in lines) for row in known)
            and not any(layout.collinear(c[k - 2], c[k - 1], c[k]) for c in closed for k in range(len(c)))
        )

    def extended(chosen: dict[str, str], free: Sequence[str], lines: Sequence[Corners]) -> Iterator[dict[str, str]]:
        if len(chosen) == len(missing):
            yield chosen
            return
        letter = missing[len(chosen)]
        for point in (point for point in free if point not in chosen.values()):
            next(tries)
            if fits(more := chosen | {letter: point}, letter, lines):
                yield from extended(more, free, lines)

    # A point with no name comes before one whose letter may have been misread, and a drawn line before a chord.
    unnamed, unused = layout.at.keys() - printed, layout.at.keys() - (letters & printed)
    for free, lines in product((unnamed, unused), (layout.drawn, layout.lines)):
        try:
            found = list(islice(extended({}, sorted(free), lines), MOST_NAMINGS + 1))
        except RuntimeError:  # the tries ran out
            return []
        if found:
            return found if len(found) <= MOST_NAMINGS else []
    return []


def renamed(diagram: Geometry, naming: dict[str, str]) -> Geometry:
    """With the question's letters on their points. A point that had such a letter by chance gets a spare name."""
    new = {point: letter for letter, point in naming.items()}
    names = {point.name for point in diagram.points}
    spare = (name for k in range(1, 200) if (name := f"P{k}") not in names | naming.keys())
    new |= {letter: next(spare) for letter in sorted(naming.keys() & names - new.keys())}

    def named(value: object) -> object:
        if isinstance(value, dict):
            return {key: part if key in ("id", "ink") else named(part) for key, part in value.items()}
        if isinstance(value, list | tuple):
            return [named(part) for part in value]
        if isinstance(value, str):
            return re.sub(r"(?<![A-Za-z])[A-Z][0-9]*'*(?![a-z])", lambda found: new.get(found[0], found[0]), value)
        return value

    return Geometry.model_validate(named(diagram.model_dump()))
