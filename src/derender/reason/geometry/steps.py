"""Checking the logic of a step, a model's or the solver's own: its equations must follow by the table of theorems."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from derender.kinds.geometry.forms import parse_form
from derender.kinds.geometry.structure import Geometry
from derender.reason.answer import Check, Standing
from derender.reason.geometry.layout import Ring, check_diagram
from derender.reason.geometry.linear import Clash, Support
from derender.reason.geometry.polynomial import Poly, decimal
from derender.reason.geometry.quantities import Quantities, Ratio
from derender.reason.geometry.question import read_question
from derender.reason.geometry.search import solve_problem
from derender.reason.geometry.sheet import ALGEBRA, Exhausted
from derender.reason.geometry.solver import deduce, trace
from derender.reason.steps.equations import ROUGHLY

ROUNDED = 0.006  # of its terms; a step that gives three figures is right to this
_ELEMENT = r"\[(Segment|Line|Angle|Major arc|Arc|Radius|Area) ([^\[\]]{1,40})\]"
_FUNCTION = r"\\?(?<![A-Za-z])(sin|cos|tan)(?![a-z]{2})"
_ALGEBRA = rf"(?:{_ELEMENT}|{_FUNCTION}|\\[a-z]+|(?<![A-Za-z])[a-zπ](?![A-Za-z])|\.(?=\d)|[\d\s()+*/^=≈×·√²°{{}}−-])+"
_POINT = r"[A-Z][0-9]*'*"
_PARALLEL = rf"{_ELEMENT} (?:is parallel to|∥) {_ELEMENT}"
_PERPENDICULAR = rf"\[Segment ({_POINT})({_POINT})\] (?:is perpendicular to|⊥) \[Segment ({_POINT})({_POINT})\]"
_ASSERTED = (
    r"[⊥∥≅∼]|\bbisects\b|\b(?:is|are) (?:not |an? |the )*"
    r"(?:perpendicular|parallel|congruent|similar|tangent|equal|midpoint|diameter|isosceles|equilateral|right)\b"
)


class Logic:
    """Everything that follows from a diagram and the givens of a question."""

    def __init__(self, diagram: Geometry, question: str) -> None:
        self._diagram, self._question = diagram, question
        self._saturated: tuple[int, ...] = ()

    @cached_property
    def _known(self) -> Quantities | None:
        """None if the facts clash, since anything would then follow."""
        if check_diagram(self._diagram):
            return None
        with contextlib.suppress(ValueError):
            attempt = solve_problem(self._diagram, read_question(self._question, self._diagram.unit))
            return None if attempt.clash else attempt.quantities
        return None

    def check(self, text: str) -> list[Check]:
        """One for each equation and claim of parallels, and one for whatever else the step asserts of the figure."""
        text = _as_signs(text)
        checks = [self._parallel(claim[1], claim[3]) for claim in re.findall(_PARALLEL, text)]
        rest = text = re.sub(_PARALLEL, ";", text)
        sums: list[Check] = []
        for run in re.finditer(_ALGEBRA, text):
            sides = [side for side in map(str.strip, re.split("[=≈]", run[0])) if side]
            named = re.search(r"\[|[a-z]", re.sub(r"\\[a-z]+", "", run[0]))
            if len(sides) > 1 and (named or _is_sum(sides[0], text[: run.start()])):
                (checks if named else sums).extend(self._equation(*pair) for pair in pairwise(sides))
                rest = rest.replace(run[0], ";", 1)
        # Arithmetic alone is left to the checker that knows where each number came from.
        checks += sums if checks else []
        rest = re.sub(r"\[[^\[\]]*\]|(?i:steps? \d+(?:(?:,| and) \d+)*)|->|=>", " ", rest)
        loose = re.search(r"(?<![\w.])\d+(?:\.\d+)?|[<>≤≥≠]", rest) if checks else None
        if found := re.search(_ASSERTED, rest) or loose:
            checks.append(_check("unverified", f'What the step says with "{found[0]}" is in no equation.'))
        return checks

    def _parallel(self, first: str, second: str) -> Check:
        known, ends = self._known, [re.findall(_POINT, name) for name in (first, second)]
        because = known.sheet.why_parallel(*ends) if known and all(ends) else None
        claim = f"{first} ∥ {second}"
        return _check("unverified", f"{claim} is not known.") if because is None else self._passed(claim, because)

    def _equation(self, left: str, right: str) -> Check:
        claim, known = f"{left} = {right}", self._known
        if known is None:
            return _check("unverified", f"{claim} cannot be checked, as the facts of the figure clash.")
        try:
            sides = _side(known, left), _side(known, right)
            self._saturate(known)
        except Clash:
            return _check("unverified", f"{claim} cannot be checked, as the facts of the figure clash.")
        except (ValueError, IndexError, AttributeError) as error:
            status: Standing = "failed" if "no point" in str(error) else "unverified"
            return _check(status, f"{claim} was not understood: {error}.")
        sheet, poly = known.sheet, sides[0].top * sides[1].bottom - sides[1].top * sides[0].bottom
        first, second = map(known.value, sides)
        if first is not None and second is not None and (rounds := _rounds(first, second, right)) is not None:
            if rounds:
                return self._passed(claim, sheet.why(poly))
            return _check("failed", f"{claim} is false: its sides are {decimal(first)} and {decimal(second)}.")
        for candidate, because in self._differences(known, poly):
            if _is_small(
                sheet.linear.reduce(candidate), [sheet.linear.reduce(Poly({m: f})) for m, f in poly.terms.items()]
            ):
                return self._passed(claim, because | sheet.why(candidate))
        if first is not None and second is not None:
            return _check("failed", f"{claim} is false: its sides are {decimal(first)} and {decimal(second)}.")
        return _check("unverified", f"{claim} does not follow by any theorem in the table.")

    def _saturate(self, known: Quantities) -> None:
        """Deduce all that follows, and again whenever a step draws in a line, or names an area or a sine."""
        if self._saturated != _extent(known):
            with contextlib.suppress(Exhausted):
                for _ in deduce(known):
                    pass
            self._saturated = _extent(known)

    @staticmethod
    def _differences(known: Quantities, poly: Poly) -> Iterator[tuple[Poly, Support]]:
        """The form itself, and it less a multiple of each equation that is not linear."""
        yield poly, frozenset()
        reduced = known.sheet.linear.reduce(poly)
        lead = max(reduced.terms, key=len, default=())
        for step, other in known.sheet.curved.items():
            if lead and (factor := known.sheet.linear.reduce(other).terms.get(lead)):
                yield poly - other * (reduced.terms[lead] / factor), frozenset([step])

    def _passed(self, claim: str, because: Support) -> Check:
        assert self._known is not None
        sheet = self._known.sheet
        used = dict.fromkeys(sheet.lines[step].theorem for step in trace(sheet, because))
        return _check("passed", f"{claim} follows by: {', '.join(used) or ALGEBRA}.")


def _as_signs(text: str) -> str:
    """Words that are an equation, as in "[Angle A] is 30 degrees", are written as one."""

    def square(found: re.Match[str]) -> str:
        first, second = {*found.groups()[:2]}, {*found.groups()[2:]}
        corner = [*(first - second), *(first & second), *(second - first)]
        return f"[Angle {''.join(corner)}] = 90" if len(first & second) == 1 else found[0]

    text = re.sub(r"\bdegrees\b", "°", re.sub(_PERPENDICULAR, square, text))
    text = re.sub(r"\] is (?:equal|congruent) to (?=\[(?:Segment|Angle) )|\] equals ", "] = ", text)
    says = r"(?:is|measures|has (?:an? )?(?:length|measure)(?: of)?)(?: about| approximately)?"
    # In "the sum of A and B is 5" or "A is 5 more than B", the 5 is no measure of the element beside it.
    alone = r"(?=\d[\d.√/π]*(?: ?°| [cm]?m| units)?(?:[.,;]?$|[.,;] | and ))"
    return re.sub(rf"((?:^|[.,;:] |\d°? and |\b(?i:so|then|thus|hence) )\[[^\[\]]+\]) {says} {alone}", r"\1 = ", text)


def _is_sum(side: str, before: str) -> bool:
    """Whether it is arithmetic that is whole, unlike the ends of "AB + 30 = 90" and "half of 50 = 25"."""
    whole = re.match(r"[\d(√]", side) and not re.search(r"(?:[A-Z%]|\bof)$", before)
    return bool(whole) and not re.fullmatch(r"[\d.° ]+", side)


def _rounds(value: float, said: float, text: str) -> bool | None:
    """Whether what is said is the value, where their digits settle it: 12 is 12.1 rounded, and 179 is never 180."""
    off = abs(value - said)
    if off > 1e-6 and all(abs(2 * one - round(2 * one)) < 1e-9 for one in (value, said)):
        return False
    digits = re.fullmatch(r"\d+(?:\.(\d+))? ?°?", text)
    return True if digits and 1e-6 < off <= min(0.5 * 10.0 ** -len(digits[1] or ""), ROUGHLY * abs(value)) else None


def _extent(known: Quantities) -> tuple[int, ...]:
    return len(known.layout.lines), len(known.sheet.areas), len(known.functions)


def _check(status: Standing, message: str) -> Check:
    return Check(type="logic", status=status, message=message)


def _is_small(left: Poly, parts: list[Poly]) -> bool:
    return all(
        abs(f) <= ROUNDED / 2 * sum(abs(part.terms.get(m, 0)) for part in parts) + 1e-9 for m, f in left.terms.items()
    )


def _element(known: Quantities, noun: str, label: str) -> Poly:
    name, _, circle = label.partition(" of ")
    points = ", ".join(found := re.findall(_POINT, name))
    if noun == "Radius":
        return known.sheet.radius(_ring(known, name))
    if noun in ("Arc", "Major arc") and len(found) == 2:
        ring = _ring(known, circle) if circle else known.figures.ring(through=found)
        a, b = found if (known.layout.sweep(found[0], ring.centre, found[1]) > 180) == (noun != "Arc") else found[::-1]
        return known.sheet.arc(ring, a, b)
    forms = {
        "Angle": f"Angle({points})" if found else f"angle {name}",
        "Arc": f"Arc({points})",
        "Area": f"AreaOf(Polygon({points}))",
    }
    return known.of(parse_form(forms.get(noun, f"Line({points})"))).top


def _ring(known: Quantities, name: str) -> Ring:
    for ring in known.layout.rings:
        if ring.name == name:
            return ring
    raise ValueError(f"the figure has no circle {name}")


def _side(known: Quantities, text: str) -> Ratio:
    """Each element stands in the algebra as a point with a number."""
    known.stand_ins = {}

    def stand_in(found: re.Match[str]) -> str:
        name = f"Z{len(known.stand_ins)}"
        known.stand_ins[name] = _element(known, found[1], found[2])
        return f" {name} "

    algebra = re.sub(rf"{_FUNCTION}\s*(Z\d+|[\d.]+|[a-z])", r"\1(\2)", re.sub(_ELEMENT, stand_in, text))
    return known.of(parse_form(re.sub(rf"{_FUNCTION}\s*\(", lambda found: f" {found[1].title()}Of(", algebra)))
