"""What the kind `geometry` gives to reasoning. Measures come from labels alone, never from pixels."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from derender.kinds.base import Figure
from derender.kinds.geometry.claims import judge, parse_claim
from derender.kinds.geometry.elements import geometry_elements, geometry_tables
from derender.kinds.geometry.structure import Geometry
from derender.kinds.reasoning import Element, Item, Judgement, Reasoning, Table


class GeometryReasoning(Reasoning[Geometry, Geometry]):
    code = "logic"
    claims = "logic forms"

    def elements(self, figure: Figure[Geometry]) -> Iterable[Element]:
        return geometry_elements(figure)

    def brief(self, figure: Figure[Geometry], items: Sequence[Item], description: str) -> str:
        """An angle has many names and one token, so those are listed."""
        firsts = {item.element.noun: item.token for item in reversed(items)}
        angles = " ".join(item.element.label for item in items if item.element.noun == "Angle")
        lines = [description, f"Tokens are like {' '.join(reversed(firsts.values()))}."]
        return "\n".join([*lines, *([f"The angles: {angles}"] if angles else [])])

    def tables(self, figure: Figure[Geometry]) -> Iterable[Table]:
        return geometry_tables(figure)

    def parse(self, text: str) -> Geometry:
        return parse_claim(text)

    def restate(self, figure: Figure[Geometry]) -> Geometry:
        return figure.structure

    def judge(self, figure: Figure[Geometry], claim: Geometry, tolerance: float) -> Judgement:
        return judge(figure, claim, tolerance)


REASONING = GeometryReasoning()
