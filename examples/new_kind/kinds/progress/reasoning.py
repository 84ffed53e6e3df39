"""The elements that `ask` may name, the tables for `query`, and how `check` judges a claim."""

from collections.abc import Iterator

from derender.kinds.progress.kind import Progress

from derender.kinds.base import Figure
from derender.kinds.reasoning import Difference, Element, Id, Judgement, Quantity, Reasoning, Table
from derender.scene.boxes import midpoint


class ProgressReasoning(Reasoning[Progress, int]):
    code = "value"
    claims = "a progress bar's value"

    def elements(self, figure: Figure[Progress]) -> Iterator[Element]:
        bar = figure.structure
        quantities = {"value": Quantity((bar.value,), error=0.5)}
        yield Element("bar", "Bar", "1", bar.box, midpoint(bar.box), f"at {bar.value}", quantities, bar.ink)

    def tables(self, figure: Figure[Progress]) -> Iterator[Table]:
        yield Table("progress", ("token", "value"), [(Id("bar"), figure.structure.value)])

    def parse(self, text: str) -> int:
        return int(text)

    def restate(self, figure: Figure[Progress]) -> int:
        return figure.structure.value

    def judge(self, figure: Figure[Progress], claim: int, tolerance: float) -> Judgement:
        bar = figure.structure
        if abs(claim - bar.value) <= tolerance * bar.total:
            return Judgement(1, [])
        return Judgement(0, [Difference(type="value", message=f"It is at {bar.value}, not {claim}.", element="bar")])


REASONING = ProgressReasoning()
