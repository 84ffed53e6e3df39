"""Linear equations, kept solved, each solution with the equations that it rests on."""

from __future__ import annotations

from collections import defaultdict

from derender.reason.geometry.polynomial import Monomial, Poly, accumulate

# Textbook figures round their labels, so equations that agree this nearly are taken to say the same thing.
LABEL_ROUNDING = 0.02
Support = frozenset[int]
Weights = dict[int, float]


class Clash(Exception):
    """Facts that cannot all hold. `support` is the steps that clash."""

    def __init__(self, support: Support, why: str) -> None:
        super().__init__(why)
        self.support = support


class Linear:
    def __init__(self) -> None:
        # A solved name's value in the free names, and the sum of equations that says so.
        self.solved: dict[str, tuple[Poly, Weights]] = {}
        self.users: dict[str, dict[str, None]] = defaultdict(dict)  # the solved names that each free one is in

    def reduce(self, poly: Poly) -> Poly:
        """The same in free names only."""
        terms: dict[Monomial, float] = {}
        for monomial, factor in poly.terms.items():
            product = self._value(monomial[0]) if monomial else Poly.of(1)
            for name in monomial[1:]:
                product = product * self._value(name)
            for reduced, part in product.terms.items():
                accumulate(terms, reduced, float(factor) * part)
        return Poly(terms)

    def _value(self, name: str) -> Poly:
        return self.solved[name][0] if name in self.solved else Poly.of(name)

    def support(self, poly: Poly) -> Support:
        """The equations that `reduce` uses. For a linear form, those that cancel are left out."""
        if poly.degree <= 1:
            return frozenset(self._weights(poly))
        return frozenset(step for name in poly.names if name in self.solved for step in self.solved[name][1])

    def _weights(self, poly: Poly) -> Weights:
        weights: Weights = {}
        for monomial, factor in poly.terms.items():
            if monomial and monomial[0] in self.solved:
                _add_weights(weights, self.solved[monomial[0]][1], float(factor))
        return weights

    def is_rounding(self, poly: Poly, reduced: Poly) -> bool:
        """Whether all that is left of a form is small beside the terms that cancelled."""
        sizes: dict[Monomial, float] = defaultdict(float)
        for monomial, factor in poly.terms.items():
            for part, size in self.reduce(Poly({monomial: factor})).terms.items():
                sizes[part] += abs(size)
        return all(
            abs(factor) <= LABEL_ROUNDING / 2 * max(1, poly.degree) * sizes[part]
            for part, factor in reduced.terms.items()
        )

    def add(self, poly: Poly, step: int) -> bool:
        """Record that a linear form is zero. False if that was known; raises Clash if it cannot be."""
        reduced = self.reduce(poly)
        if not reduced.terms or self.is_rounding(poly, reduced):
            return False
        # poly = reduced + weights · equations, so reduced is this equation less those.
        weights = {step: 1.0}
        _add_weights(weights, self._weights(poly), -1)
        if not reduced.names:
            raise Clash(frozenset(weights), "these cannot all hold")
        # Geometric quantities are solved for first, so that the problem's own letters stay free.
        name = max(
            reduced.names, key=lambda n: (len(n) > 1, round(abs(reduced.terms[n,]), 6) == 1, -len(self.users[n]), n)
        )
        scale = 1 / reduced.terms[name,]
        value = Poly({m: -f * scale for m, f in reduced.terms.items() if m != (name,)})
        weights = {k: w * scale for k, w in weights.items()}
        for user in self.users.pop(name, {}):
            old, because = self.solved[user]
            if factor := old.terms.pop((name,), 0.0):
                _add_weights(because, weights, factor)
                self._set(user, old + value * factor, because)
        self._set(name, value, weights)
        return True

    def _set(self, name: str, value: Poly, weights: Weights) -> None:
        self.solved[name] = value, weights
        for free in sorted(value.names):
            self.users[free][name] = None


def _add_weights(weights: Weights, more: Weights, factor: float) -> None:
    for step, weight in more.items():
        added = weights.get(step, 0.0) + factor * weight
        if abs(added) > 1e-9 * abs(factor * weight):
            weights[step] = added
        else:
            weights.pop(step, None)
