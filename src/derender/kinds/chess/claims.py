"""Someone else's position, judged against the one that was read."""

from __future__ import annotations

from derender.kinds.base import Figure
from derender.kinds.chess.structure import SQUARES, Chess, expanded, name_of
from derender.kinds.reasoning import Difference, Judgement


def judge(figure: Figure[Chess], claim: str, tolerance: float) -> Judgement:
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
