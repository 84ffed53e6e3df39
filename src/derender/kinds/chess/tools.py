"""What bears on a square of a board."""

from __future__ import annotations

from pydantic import Field

from derender.kinds.chess.rules import attacked, attackers
from derender.kinds.chess.structure import SQUARES, Chess, name_of
from derender.kinds.reasoning import PICTURE, Figures, OwnTool, Result
from derender.scene.base import Value


class Square(Value):
    square: str = Field(pattern="^[a-h][1-8]$", description="Such as e4.")
    picture: int = PICTURE


def attacks(figures: Figures, arguments: Square) -> Result:
    if not isinstance(position := figures.structure(arguments.picture), Chess):
        raise ValueError("That picture was not read as a chess board.")
    letters, index = position.letters, SQUARES.index(arguments.square)

    def told(k: int) -> str:
        return (
            SQUARES[k]
            if letters[k] == "."
            else f"{figures.token(arguments.picture, SQUARES[k])} ({name_of(letters[k])})"
        )

    lines = [f"{arguments.square}: {name_of(letters[index])}."]
    lines.append(f"Attacked or defended by: {', '.join(map(told, attackers(letters, index))) or 'nothing'}.")
    lines += [f"It bears on: {', '.join(map(told, attacked(letters, index))) or 'nothing'}."] * (letters[index] != ".")
    return Result("\n".join(lines))


TOOLS = (
    OwnTool(
        "attacks", "List the chess pieces that bear on a square, and what the piece on it bears on.", Square, attacks
    ),
)
