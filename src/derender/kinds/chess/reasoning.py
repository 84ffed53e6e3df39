"""What the kind `chess` gives to reasoning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derender.kinds.base import Figure
from derender.kinds.chess.formats import placement_in
from derender.kinds.chess.rules import attacked
from derender.kinds.chess.structure import NAMES, SQUARES, Chess, expanded, name_of, side_of
from derender.kinds.reasoning import Difference, Element, Id, Judgement, Quantity, Reasoning, Table
from derender.scene.boxes import midpoint

POINTS = {"q": 9, "r": 5, "b": 3, "n": 3, "p": 1, "k": 0}


class ChessReasoning(Reasoning[Chess, str]):
    code = "fen"
    claims = "FEN"

    def elements(self, figure: Figure[Chess]) -> Iterator[Element]:
        board = figure.structure
        box, men = board.box_of(), {"pieces": Quantity((64 - board.letters.count("."),))}
        yield Element("board", "Board", "1", box, midpoint(box), board.fen, men, board.ink, essential=True)
        for index, letter in enumerate(board.letters):
            if letter != ".":
                box, square, worth = (
                    board.square_box(index),
                    SQUARES[index],
                    {"value": Quantity((POINTS[letter.lower()],))},
                )
                yield Element(
                    square, NAMES[letter.lower()].title(), square, box, midpoint(box), name_of(letter), worth, board.ink
                )

    def tables(self, figure: Figure[Chess]) -> Iterable[Table]:
        letters = figure.structure.letters
        men = [(k, SQUARES[k], letter) for k, letter in enumerate(letters) if letter != "."]
        pieces = [
            (Id(at), at, at[0], int(at[1]), side_of(one), NAMES[one.lower()], POINTS[one.lower()]) for _, at, one in men
        ]
        attacks = [(Id(at), SQUARES[other], Id(SQUARES[other])) for k, at, _ in men for other in attacked(letters, k)]
        return [
            Table("pieces", ("token", "square", "file", "rank", "side", "piece", "points"), pieces),
            Table("attacks", ("attacker", "square", "target"), attacks),
        ]

    def parse(self, text: str) -> str:
        return placement_in(text)

    def restate(self, figure: Figure[Chess]) -> str:
        return figure.structure.fen

    def judge(self, figure: Figure[Chess], claim: str, tolerance: float) -> Judgement:
        board, claimed = figure.structure, expanded(claim)
        notes = ["Only the pieces are compared. A picture does not show the turn, castling rights or move counts."]
        if claimed != board.letters == claimed[::-1]:
            message = "The claim is the position as seen from the other side."
            return Judgement(
                0,
                [Difference(type="place", message=message, certain=board.side_from != "assumed", element="board")],
                notes,
            )
        differences = [
            Difference(
                type="extra" if ours == "." else "missing" if theirs == "." else "value",
                message=f"{SQUARES[k]}: {name_of(ours)}, not {name_of(theirs)}.",
                element=SQUARES[k],
                box=board.square_box(k),
                claimed=theirs,
                shown=ours,
            )
            for k, (theirs, ours) in enumerate(zip(claimed, board.letters, strict=True))
            if theirs != ours
        ]
        return Judgement(64 - len(differences), differences, notes)


REASONING = ChessReasoning()
