"""What the kind `chess` gives to reasoning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derender.kinds.base import Figure
from derender.kinds.chess.claims import judge
from derender.kinds.chess.elements import chess_elements, chess_tables
from derender.kinds.chess.formats import placement_in
from derender.kinds.chess.structure import Chess
from derender.kinds.reasoning import Element, Judgement, Reasoning, Table


class ChessReasoning(Reasoning[Chess, str]):
    code = "fen"
    claims = "FEN"

    def elements(self, figure: Figure[Chess]) -> Iterator[Element]:
        return chess_elements(figure)

    def tables(self, figure: Figure[Chess]) -> Iterable[Table]:
        return chess_tables(figure)

    def parse(self, text: str) -> str:
        return placement_in(text)

    def restate(self, figure: Figure[Chess]) -> str:
        return figure.structure.fen

    def judge(self, figure: Figure[Chess], claim: str, tolerance: float) -> Judgement:
        return judge(figure, claim, tolerance)


REASONING = ChessReasoning()
