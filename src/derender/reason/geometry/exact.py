"""The closed form of an answer, confirmed symbolically.

The floats suggest a closed form for every quantity in the proof. Those are put into each of its equations, in exact
arithmetic from the digits of the givens. The equations fix the answer, so if all hold then its form is proved.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from derender.reason.geometry.linear import Clash, Linear
from derender.reason.geometry.polynomial import Poly
from derender.reason.geometry.quantities import Ratio
from derender.reason.geometry.real import Real
from derender.reason.geometry.sheet import ALGEBRA, WorkingLine
from derender.reason.geometry.surds import Surd, suggested

BINARY_PLACES = 10  # a bare float with no more, such as 0.5 or 180, is a theorem's own constant
# Four times the sine, as factors of square roots.
_SINES = {0: {}, 15: {6: 1, 2: -1}, 30: {1: 2}, 45: {2: 2}, 60: {3: 2}, 75: {6: 1, 2: 1}, 90: {1: 4}}
_SINES |= {18: {5: 1, 1: -1}, 54: {5: 1, 1: 1}}


class Unconfirmed(Exception):
    """A number has no closed form that exact arithmetic bears out."""


def exact_form(proof: Sequence[WorkingLine], goal: Ratio, value: float) -> str:
    """Such as `25/4`, `7√3/2` or `64 - 16π`. Empty if there is none, as for sin 20°, or if it is not confirmed."""
    try:
        solution = ExactSolution(proof)
        for line in proof:
            if line.sides and line.theorem != ALGEBRA and solution.form(line.sides[0]) != solution.form(line.sides[1]):
                return ""
        answer = _quotient(solution.form(goal.top), solution.form(goal.bottom), value)
    except (Unconfirmed, Clash, RecursionError):
        return ""
    return "" if any(names for _, _, names in answer.terms) else str(answer)


class ExactSolution:
    """The exact value of each quantity of a proof, in terms of those that the proof leaves free."""

    def __init__(self, proof: Sequence[WorkingLine]) -> None:
        self._linear = Linear()
        self._values: dict[str | int, Surd] = {}  # by a quantity's name, or a number's id
        self._arcsines: dict[str, Real] = {}  # the angles that have no closed form, as unknowns
        for step, line in enumerate(proof):
            if line.sides and (poly := line.sides[0] - self._opened(line.sides[1])).degree == 1:
                self._linear.add(poly, step)

    def _opened(self, side: Poly) -> Poly:
        """A constant with an unknown in the place of each arcsine in it that is no whole number of degrees."""
        number = side.constant
        if side.names or not isinstance(number, Real):
            return side
        if number.operation == "asin" and abs(number - round(number)) > 1e-9:
            name = chr(0x100 + len(self._arcsines))  # one letter, as the linear solver leaves those free
            self._arcsines[name], self._values[id(number)] = number, Surd.of(1, (1, 0, (name,)))
            return Poly.of(name)
        if number.operation in ("+", "*"):
            first, second = (self._opened(Poly.of(operand)) for operand in number.operands)
            return first + second if number.operation == "+" else first * second
        return side

    def form(self, poly: Poly) -> Surd:
        result = Surd({})
        for monomial, factor in poly.terms.items():
            part = self._number(factor)
            for name in monomial:
                part *= self._quantity(name)
            result += part
        return result

    def _quantity(self, name: str) -> Surd:
        if name not in self._values:
            terms = self._linear.reduce(Poly.of(name)).terms.items()
            self._values[name] = sum((_guess(f) * Surd.of(1, (1, 0, free)) for free, f in terms), Surd({}))
        return self._values[name]

    def _number(self, number: float) -> Surd:
        if not isinstance(number, Real):
            if (number * 2**BINARY_PLACES) % 1:
                raise Unconfirmed
            return Surd.of(Fraction(number))
        if id(number) not in self._values:
            self._values[id(number)] = self._evaluate(number)
        return self._values[id(number)]

    def _evaluate(self, number: Real) -> Surd:
        match number.operation:
            case "literal":
                return Surd.of(Fraction(number.operands[0]))
            case "π":
                return Surd.of(1, (1, 1, ()))
            case "ratio":
                return _quotient(self.form(number.operands[0]), self.form(number.operands[1]), number)
        first, *others = map(self._number, number.operands)
        match number.operation:
            case "+":
                return first + others[0]
            case "*":
                return first * others[0]
            case "/":
                return _quotient(first, others[0], number)
            case "√":
                return _root(first, number)
            case "sin":
                return self._sine(first)
        if self._sine(degrees := _guess(number)) != first:
            raise Unconfirmed
        return degrees

    def _sine(self, degrees: Surd) -> Surd:
        if (plain := degrees.fraction) is not None:
            return _sine_of(plain)
        # The addition formula takes off one arcsine at a time.
        unit, factor = max(degrees.terms.items(), key=lambda term: term[0][2])
        if len(unit[2]) != 1 or unit[2][0] not in self._arcsines or factor not in (1, -1, 2, -2):
            raise Unconfirmed
        (value,), sign = self._arcsines[unit[2][0]].operands, 1 if factor > 0 else -1
        sine, rest = self._number(value) * Surd.of(sign), degrees + Surd.of(-sign, unit)
        cosine = _root(Surd.of(1) + -sine * sine, abs(1 - value**2) ** 0.5)
        return self._sine(rest) * cosine + self._sine(rest + Surd.of(90)) * sine


def _sine_of(degrees: Fraction) -> Surd:
    """One with no form in square roots is an unknown, which may yet cancel."""
    sign, acute = (1 if degrees % 360 < 180 else -1), 90 - abs(90 - degrees % 180)
    if acute.denominator > 1 or int(acute) not in _SINES:
        return Surd.of(sign, (1, 0, (f"sin {acute}",)))
    return Surd({(radicand, 0, ()): Fraction(sign * factor, 4) for radicand, factor in _SINES[int(acute)].items()})


def _guess(value: float) -> Surd:
    if (form := suggested(value)) is None:
        raise Unconfirmed
    return form


def _quotient(top: Surd, bottom: Surd, value: float) -> Surd:
    if inverse := bottom.inverse():
        return top * inverse
    if not bottom.terms or (form := _guess(value)) * bottom != top:
        raise Unconfirmed
    return form


def _root(square: Surd, value: float) -> Surd:
    if (form := _guess(value)) * form != square:
        raise Unconfirmed
    return form
