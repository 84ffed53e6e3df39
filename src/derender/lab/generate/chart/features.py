"""What a generated chart may have, and which features go together."""

from __future__ import annotations

from collections.abc import Collection
from random import Random
from typing import NamedTuple

from derender.kinds.chart.structure import ChartType

TYPES: dict[ChartType, int] = {  # each with its weight in a random draw
    "bar": 7, "line": 6, "scatter": 3, "pie": 2, "area": 2, "histogram": 1, "box": 1, "combination": 1,
}  # fmt: skip
RENDERERS = {
    "matplotlib": tuple(TYPES),
    "vega": tuple(TYPES),
    "pygal": ("bar", "line", "scatter", "pie", "area", "histogram"),
}
AXED = "bar line scatter area histogram box combination"
ALL = AXED + " pie"
TWO = "matplotlib vega"


class Feature(NamedTuple):
    types: str
    chance: float
    claims: str = ""  # two features that claim the same thing never come together; "!" only forbids the claim
    renderers: str = "matplotlib vega pygal"
    needs: str = ""  # any one of these, where the type has it


FEATURES = {
    # marks
    "stacked": Feature("bar area", 0.3, "series !errors scale"),
    "multiple": Feature("bar line scatter area", 0.6, "series"),
    "horizontal": Feature("bar box", 0.3, "turn labels twin"),
    "negative": Feature("bar line scatter", 0.15, "scale"),
    "diverging": Feature("bar", 0.15, "series !errors scale"),
    "hatched": Feature("bar", 0.25, renderers="matplotlib"),
    "loop": Feature("line", 0.1, "path x !printed errors ends scale", TWO),
    "smooth": Feature("line", 0.2, "path x !printed errors", TWO),
    "markers": Feature("line scatter combination", 0.5, "path"),
    "dashed": Feature("line", 0.3),
    "hollow": Feature("line scatter", 0.3, renderers=TWO, needs="markers"),
    "dense": Feature("scatter", 0.25, "errors x_errors"),
    "donut": Feature("pie", 0.4),
    "errors": Feature("bar line scatter", 0.15, "errors !printed", TWO, "markers"),
    "one_sided": Feature("bar", 0.15, "errors !printed scale", TWO),
    "x_errors": Feature("scatter", 0.12, "x_errors", TWO),
    # axes
    "dates": Feature("line area", 0.25, "x !printed labels"),
    "numeric": Feature("line area", 0.4, "x labels"),
    "log": Feature("bar line scatter box", 0.12, "scale numbers log", TWO),
    "log_x": Feature("scatter", 0.12, renderers=TWO),
    "reversed": Feature("line scatter", 0.06, "scale legend", TWO),
    "broken": Feature("bar", 0.04, "scale errors turn side numbers legend", "matplotlib"),
    "twin": Feature("line combination", 0.25, "twin side ends !errors !printed !scale", TWO, "multiple"),
    "far_side": Feature(AXED, 0.08, "side ends labels", TWO),
    "no_axis": Feature("bar", 0.1, "!errors side !numbers !log", TWO, "printed"),
    # numbers: 1,234.5  1.234,5  1 234  45%  $2k  1.5 billion  ×10⁻³  1e6
    "commas": Feature(AXED, 0.1, "numbers"),
    "european": Feature(AXED, 0.07, "numbers"),
    "spaces": Feature(AXED, 0.07, "numbers"),
    "percent": Feature(AXED, 0.15, "numbers"),
    "currency": Feature(AXED, 0.1, "numbers"),
    "words": Feature(AXED, 0.07, "numbers !printed"),
    "multiplier": Feature(AXED, 0.08, "numbers !printed", "matplotlib"),
    "offset": Feature(AXED, 0.08, "numbers !printed", "matplotlib"),
    # text and looks
    "printed": Feature("bar line pie", 0.5, "printed"),
    "end_labels": Feature("line pie", 0.3, "legend ends", TWO, "multiple"),
    "legend_inside": Feature("bar line scatter area combination", 0.25, "legend", TWO, "multiple stacked"),
    "rotated": Feature("bar line area box combination", 0.15, "labels"),
    "wrapped": Feature("bar box combination", 0.15, "labels", TWO),
    "grey": Feature("bar line scatter histogram box", 0.12, "theme", TWO),
    "dark": Feature(ALL, 0.15, "theme"),
    "panel": Feature(AXED, 0.15, "theme"),
    "furniture": Feature(ALL, 0.2),
}


def _fits(name: str, type: str, renderer: str) -> bool:
    if (renderer, type) == ("pygal", "area") and name in ("dates", "numeric"):  # It stacks only over categories.
        return False
    return type in FEATURES[name].types.split() and renderer in FEATURES[name].renderers.split()


def _clash(name: str, others: Collection[str]) -> str | None:
    def bars(a: str, b: str) -> bool:
        return bool({claim.lstrip("!") for claim in FEATURES[a].claims.split()} & set(FEATURES[b].claims.split()))

    return next((other for other in others if other != name and (bars(name, other) or bars(other, name))), None)


def _lacks(name: str, type: str, chosen: Collection[str]) -> list[str]:
    needs = [need for need in FEATURES[name].needs.split() if type in FEATURES[need].types.split()]
    return [] if set(needs) & set(chosen) else needs


def choose(
    rng: Random, renderer: str | None, type: str | None, features: Collection[str] | None
) -> tuple[str, ChartType, frozenset[str]]:
    """Draw whatever is not given. Raises ValueError for a name that is unknown, or a mix that cannot be drawn."""
    for what, names, known in (
        ("renderer", [renderer], RENDERERS),
        ("type", [type], TYPES),
        ("feature", features, FEATURES),
    ):
        if unknown := [name for name in names or () if name is not None and name not in known]:
            raise ValueError(f"no {what} {unknown[0]!r}: choose from {', '.join(known)}")
    wanted = sorted(features or ())
    pairs = [
        (by, sort)
        for by, sorts in RENDERERS.items()
        for sort in sorts
        if renderer in (None, by) and type in (None, sort) and all(_fits(name, sort, by) for name in wanted)
    ]
    if not pairs:
        raise ValueError(f"these cannot be drawn together: {', '.join(filter(None, [renderer, type, *wanted]))}")
    by, sort = rng.choices(pairs, [TYPES[sort] for _, sort in pairs])[0]
    return by, sort, frozenset(_drawn(rng, sort, by) if features is None else _completed(wanted, sort))


def _drawn(rng: Random, type: str, renderer: str) -> list[str]:
    chosen: list[str] = []
    for name in rng.sample(list(FEATURES), len(FEATURES)):
        if _fits(name, type, renderer) and rng.random() < FEATURES[name].chance:
            group = [*_lacks(name, type, chosen)[:1], name]
            if not any(_clash(one, chosen) for one in group):
                chosen += group
    return chosen


def _completed(wanted: list[str], type: str) -> list[str]:
    chosen = wanted + [need for name in wanted for need in _lacks(name, type, wanted)[:1]]
    for name in chosen:
        if other := _clash(name, chosen):
            raise ValueError(f"these cannot be drawn together: {name}, {other}")
    return chosen
