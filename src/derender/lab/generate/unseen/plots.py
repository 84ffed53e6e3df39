"""The data of an everyday chart. Its axes, colours and layout are left to the program that draws it."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

from derender.kinds.chart.truth import Truth
from derender.lab.generate.chart.data import make_plan
from derender.lab.generate.chart.plan import Plan, Trace
from derender.lab.generate.unseen.programs import FONTS

# Each with its weight in a random draw: a type, and its features.
SORTS = {
    "bar": 3, "bar multiple": 3, "bar stacked": 2, "bar horizontal": 2, "bar horizontal multiple": 1, "bar negative": 1,
    "bar printed": 2, "line": 1, "line markers": 1, "line multiple": 1, "line multiple markers": 2,
    "line numeric multiple": 2, "line numeric markers log": 1, "scatter": 2, "scatter multiple": 2, "pie": 2,
}  # fmt: skip


@dataclass(frozen=True)
class Plot:
    plan: Plan
    font: str

    @property
    def type(self) -> str:
        return self.plan.type

    @property
    def traces(self) -> tuple[Trace, ...]:
        return self.plan.traces

    @property
    def size(self) -> tuple[int, int]:
        return self.plan.look.size

    @property
    def labels(self) -> list[str]:
        """Empty unless x is a category."""
        return list(self.plan.x.names)

    @property
    def names(self) -> list[str]:
        """Empty for a lone series, which has no legend."""
        return [trace.name for trace in self.traces if trace.name]

    @property
    def titles(self) -> tuple[str, str, str]:
        """Of the chart, of the bottom axis and of the left one."""
        x, y = self.plan.x_title, self.plan.y_titles[0]
        x = x.replace("°C", "K")
        return (self.plan.title, y, x) if self.has("horizontal") else (self.plan.title, x, y)

    def has(self, feature: str) -> bool:
        return self.plan.has(feature)

    def truth(self, program: str) -> Truth:
        return self.plan.truth(program)


def random_plot(rng: Random, pies: bool = True) -> Plot:
    sorts = [sort for sort in SORTS if pies or sort != "pie"]
    type, *features = rng.choices(sorts, [SORTS[sort] for sort in sorts])[0].split()
    font = rng.choice(FONTS)
    while True:
        plan = make_plan(rng, type, frozenset(features))  # type: ignore[arg-type]
        # Programs differ in what they do to labels that do not fit, and some leave every other one out.
        if (
            "horizontal" in features
            or max(map(len, plan.x.names), default=0) * len(plan.x.names) < plan.look.size[0] / 14
        ):
            return Plot(plan, font)
