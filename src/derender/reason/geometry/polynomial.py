"""Polynomials in named quantities."""

from __future__ import annotations

from collections.abc import Iterable

Monomial = tuple[str, ...]  # sorted names; empty for the constant
ROUNDING = 1e-10  # of the terms that were added; a sum any smaller is zero


class Poly:
    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, float]) -> None:
        self.terms = terms

    @classmethod
    def of(cls, value: Poly | float | str) -> Poly:
        if isinstance(value, Poly):
            return value
        return cls(
            {(value,): 1.0}
            if isinstance(value, str)
            else {(): value if isinstance(value, float) else float(value)}
            if value
            else {}
        )

    def __add__(self, other: Poly | float) -> Poly:
        terms = dict(self.terms)
        for monomial, factor in Poly.of(other).terms.items():
            accumulate(terms, monomial, factor)
        return Poly(terms)

    def __mul__(self, other: Poly | float) -> Poly:
        terms: dict[Monomial, float] = {}
        for first, a in self.terms.items():
            for second, b in Poly.of(other).terms.items():
                accumulate(terms, tuple(sorted(first + second)), a * b)
        return Poly(terms)

    def __sub__(self, other: Poly | float) -> Poly:
        return self + Poly.of(other) * -1

    def __rsub__(self, other: float) -> Poly:
        return self * -1 + other

    __radd__, __rmul__ = __add__, __mul__

    @property
    def degree(self) -> int:
        return max(map(len, self.terms), default=0)

    @property
    def names(self) -> set[str]:
        return {name for monomial in self.terms for name in monomial}

    @property
    def name(self) -> str:
        """Of a form that is one quantity."""
        (name,) = self.names
        return name

    @property
    def constant(self) -> float:
        return self.terms.get((), 0.0)

    def __str__(self) -> str:
        text = ""
        for monomial, factor in sorted(self.terms.items(), key=lambda item: (item[1] < 0, not item[0])):
            powers = [name + ("", "", "²", "³", "⁴")[min(4, monomial.count(name))] for name in dict.fromkeys(monomial)]
            number = [decimal(abs(factor))] * (decimal(abs(factor)) != "1" or not monomial)
            text += (" - " if factor < 0 else " + ") + " × ".join(number + powers)
        return text.removeprefix(" + ").strip() or "0"


def accumulate(terms: dict[Monomial, float], monomial: Monomial, factor: float) -> None:
    before = terms.get(monomial, 0.0)
    if abs(before + factor) > ROUNDING * abs(factor):
        terms[monomial] = before + factor
    else:
        terms.pop(monomial, None)


def total(parts: Iterable[Poly]) -> Poly:
    return sum(parts, Poly({}))


def decimal(value: float) -> str:
    return f"{value + 0.0:.6g}" if abs(value) < 1e6 else f"{value:.0f}"
