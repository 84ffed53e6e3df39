"""Exact numbers: sums of fractions times square roots, powers of π and unknowns. A float can suggest one."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from derender.reason.geometry.polynomial import Monomial

AGREEMENT = 2e-12  # the working is good to about 13 digits
DENOMINATORS, LARGEST_RADICAND = (2000, 1_000_000), 10**10
_DENOMINATOR = 24  # two-term forms are sought in halves, thirds, quarters and so on
Unit = tuple[int, int, Monomial]  # a square-free radicand, a power of π, and unknowns
ONE: Unit = 1, 0, ()
_UNITS: list[Unit] = [ONE, (1, 1, ()), *((n, 0, ()) for n in (2, 3, 5, 6, 7, 10, 11, 13))]


@dataclass(frozen=True)
class Surd:
    """The units are linearly independent over the rationals, so two are equal just if their terms are."""

    terms: dict[Unit, Fraction]

    @classmethod
    def of(cls, factor: Fraction | int, unit: Unit = ONE) -> Surd:
        return cls({unit: Fraction(factor)} if factor else {})

    def __add__(self, other: Surd) -> Surd:
        sums = {unit: self.terms.get(unit, 0) + other.terms.get(unit, Fraction()) for unit in self.terms | other.terms}
        return Surd({unit: factor for unit, factor in sums.items() if factor})

    def __mul__(self, other: Surd) -> Surd:
        product = Surd({})
        for (m, p, names), a in self.terms.items():
            for (n, q, more), b in other.terms.items():
                shared = math.gcd(m, n)
                product += Surd.of(a * b * shared, (m * n // shared**2, p + q, tuple(sorted(names + more))))
        return product

    def __neg__(self) -> Surd:
        return self * Surd.of(-1)

    @property
    def fraction(self) -> Fraction | None:
        return self.terms.get(ONE, Fraction()) if self.terms.keys() <= {ONE} else None

    def inverse(self) -> Surd | None:
        """None unless it is one term with no unknown."""
        if len(self.terms) != 1:
            return None
        (((radicand, power, names), factor),) = self.terms.items()
        return None if names else Surd.of(1 / (factor * radicand), (radicand, -power, ()))

    def __str__(self) -> str:
        """Such as `12`, `25/4`, `7√3/2` or `64 - 16π`."""
        parts = sorted(self.terms.items(), key=lambda item: (item[1] < 0, item[0][:2]))
        text = "".join(f" {'-' if factor < 0 else '+'} {_term(abs(factor), unit)}" for unit, factor in parts)
        return "0" if not text else text[3:] if parts[0][1] > 0 else f"-{text[3:]}"


def _term(factor: Fraction, unit: Unit) -> str:
    radicand, power, _ = unit
    signs = (f"√{radicand}" if radicand > 1 else "") + "π" * power
    top = signs if signs and factor.numerator == 1 else f"{factor.numerator}{signs}"
    bottom = (str(factor.denominator) if factor.denominator > 1 else "") + "π" * -power
    return top if not bottom else f"{top}/({bottom})" if power < 0 and len(bottom) > 1 else f"{top}/{bottom}"


def suggested(value: float) -> Surd | None:
    """The simplest closed form that agrees with a float. It is a guess until an exact check confirms it."""
    return next(_forms(float(value)), None) if math.isfinite(value * value) else None


def _forms(value: float) -> Iterator[Surd]:
    for largest in DENOMINATORS:
        for power in (0, 1, -1):
            if (factor := _fraction(value / math.pi**power, largest)) is not None:
                yield Surd.of(factor, (1, power, ()))
        square = _fraction(value * value, largest)
        if square and (radicand := square.numerator * square.denominator) < LARGEST_RADICAND:
            outside = next(k for k in range(math.isqrt(radicand), 0, -1) if radicand % (k * k) == 0)
            factor = Fraction(outside if value > 0 else -outside, square.denominator)
            yield Surd.of(factor, (radicand // outside**2, 0, ()))
        if largest == DENOMINATORS[0]:
            yield from _two_terms(value)


def _fraction(value: float, largest: int) -> Fraction | None:
    """Large denominators are those of decimals, since some fraction of that size is near to any number."""
    near = Fraction(value).limit_denominator(largest) if largest == DENOMINATORS[0] else Fraction(f"{value:.6f}")
    return near if abs(near - value) <= AGREEMENT * max(1, min(abs(value), 1e4)) else None


def _two_terms(value: float) -> Iterator[Surd]:
    steps = np.arange(1, 400 * _DENOMINATOR)
    steps = np.concatenate([steps, -steps])
    sizes = {unit: math.sqrt(unit[0]) * math.pi ** unit[1] for unit in _UNITS}
    for first, second in ((a, b) for k, a in enumerate(_UNITS[:4]) for b in _UNITS[k + 1 :]):
        rest = (value * _DENOMINATOR - steps * sizes[second]) / sizes[first]
        near = np.abs(rest - np.rint(rest)) < AGREEMENT * _DENOMINATOR * max(10, min(abs(value), 300))
        for hit in np.flatnonzero(near)[:1]:
            one, other = Fraction(round(rest[hit]), _DENOMINATOR), Fraction(int(steps[hit]), _DENOMINATOR)
            yield Surd.of(one, first) + Surd.of(other, second)
