"""What the kind `code` gives to reasoning: nothing, as a model's word is no ground. The scene's elements serve."""

from __future__ import annotations

from collections.abc import Iterable

from derender.kinds.base import Figure
from derender.kinds.code.structure import Code
from derender.kinds.reasoning import Element, Judgement, Reasoning, Table


class CodeReasoning(Reasoning[Code, None]):
    code = "code"
    claims = ""

    def elements(self, figure: Figure[Code]) -> Iterable[Element]:
        return ()

    def tables(self, figure: Figure[Code]) -> Iterable[Table]:
        return ()

    def parse(self, text: str) -> None:
        raise ValueError("code has no claims")

    def restate(self, figure: Figure[Code]) -> None:
        return None

    def judge(self, figure: Figure[Code], claim: None, tolerance: float) -> Judgement:
        return Judgement(0, [], ["A model's code can settle no claim."])


REASONING = CodeReasoning()
