"""What the kind `shapes` gives to reasoning."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from derender.kinds.base import Figure
from derender.kinds.reasoning import Element, Item, Judgement, Reasoning, Table
from derender.kinds.shapes.briefing import brief_scene
from derender.kinds.shapes.claims import Claim, claim_of, judge, parse_claim
from derender.kinds.shapes.elements import scene_elements, scene_tables
from derender.kinds.shapes.structure import Shapes


class ShapesReasoning(Reasoning[Shapes, Claim]):
    code = "svg"
    claims = "a scene"

    def elements(self, figure: Figure[Shapes]) -> Iterable[Element]:
        return scene_elements(figure.scene)

    def brief(self, figure: Figure[Shapes], items: Sequence[Item], description: str) -> str:
        return brief_scene(figure.scene, figure.size, {item.element.id: item.token for item in items})

    def tables(self, figure: Figure[Shapes]) -> Iterable[Table]:
        return scene_tables(figure.scene)

    def parse(self, text: str) -> Claim:
        return parse_claim(text)

    def restate(self, figure: Figure[Shapes]) -> Claim:
        return claim_of(figure.scene)

    def judge(self, figure: Figure[Shapes], claim: Claim, tolerance: float) -> Judgement:
        return judge(figure.scene, figure.size, claim, tolerance)


REASONING = ShapesReasoning()
