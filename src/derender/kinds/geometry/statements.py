"""A fact as people write it, such as `AB = 2x + 1`, and back to its logic form."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from derender.kinds.geometry.describe import in_words
from derender.kinds.geometry.forms import Term, parse_form, term
from derender.kinds.geometry.wording import value_of

HEADS = {"=": "Equals", "⊥": "Perpendicular", "∥": "Parallel"}
_POINT = r"[A-Z][0-9]*'*"
_PART = re.compile(
    rf"(?i:(m?[∠<]|angle|arc|length of arc|(?:area|perimeter|circumference|radius|diameter) of(?: circle)?))?"
    rf"\s*((?:{_POINT}\s*)+)"
)


class Statement(NamedTuple):
    part: str
    relation: str  # empty for a fact that has no two sides. `part` is then all of it
    value: str


def statement_of(form: str) -> Statement:
    parsed = parse_form(form)
    relation = next((sign for sign, head in HEADS.items() if head == parsed.head and len(parsed.args) == 2), "")
    if not relation:
        return Statement(in_words(parsed), "", "")
    return Statement(in_words(parsed.args[0]), relation, in_words(parsed.args[1]))


def form_of(statement: Statement, points: Collection[str], old: str = "") -> str:
    """A side that reads as in the `old` form is taken from that. Raises ValueError."""
    before = statement_of(old) if old else None
    sides = []
    for index, words in enumerate((statement.part, statement.value)):
        if before and before.relation == statement.relation and words == before[2 * index]:
            sides.append(str(parse_form(old).args[index]))
        else:
            sides.append(_side(words.strip(), points, lines=statement.relation != "="))
    return f"{HEADS[statement.relation]}({sides[0]}, {sides[1]})"


def _side(words: str, points: Collection[str], lines: bool) -> str:
    if found := _PART.fullmatch(words):
        noun, names = (found[1] or "").lower(), re.findall(_POINT, found[2])
        if unknown := [name for name in names if name not in points]:
            raise ValueError(f"The diagram has no point {unknown[0]}.")
        if len(set(names)) == len(names) and (part := _part(noun, names)):
            if not lines:
                return str(part)
            if part.head == "LengthOf" and part.args[0].head == "Line":
                return str(part.args[0])
    elif not lines and (number := re.fullmatch(r"(?i:m?[∠<]|angle)\s*(\d{1,2})", words)):
        return f"MeasureOf(angle {number[1]})"
    elif not lines and (value := value_of(words.replace("·", "*"))):
        return value.algebra
    if lines:
        raise ValueError(f'"{words}" is no line. Name it by two points, as AB.')
    raise ValueError(f'"{words}" is neither a measure, as 14 or 2x + 1, nor a part, as AB, angle ABC or arc AB.')


def _part(noun: str, names: list[str]) -> Term | None:
    count = len(names)
    if not noun:
        return term("LengthOf", term("Line", *names)) if count == 2 else None
    if noun.endswith("arc"):
        return term("MeasureOf" if noun == "arc" else "LengthOf", term("Arc", *names)) if count in (2, 3) else None
    if " of" not in noun:
        return term("MeasureOf", term("Angle", *names)) if count == 3 else None
    head = f"{noun.split()[0].capitalize()}Of"
    if count == 1:
        return term(head, term("Circle", *names))
    return term(head, term("Polygon", *names)) if count > 2 and head in ("AreaOf", "PerimeterOf") else None
