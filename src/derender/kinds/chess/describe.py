"""A position in plain words."""

from __future__ import annotations

from derender.kinds.base import Figure
from derender.kinds.chess.rules import checks
from derender.kinds.chess.structure import NAMES, SQUARES, Chess, side_of

SIDES = {
    "coordinates": "as the coordinates show",
    "assumed": "as is usual; no coordinates were read",
    "user": "as hinted",
}


def describe(figure: Figure[Chess]) -> str:
    board = figure.structure
    letters = board.letters
    lines = [f"FEN: {board.fen}", f"{board.bottom.title()} is at the bottom, {SIDES[board.side_from]}."]
    lines += [f"{8 - row} {' '.join(letters[8 * row : 8 * row + 8])}" for row in range(8)] + ["  a b c d e f g h"]
    for case in (str.upper, str.lower):
        places = {
            name: sorted(s for s, one in zip(SQUARES, letters, strict=True) if one == case(piece))
            for piece, name in NAMES.items()
        }
        men = "; ".join(f"{name}{'s' * (len(at) > 1)} {' '.join(at)}" for name, at in places.items() if at)
        lines.append(
            f"{side_of(case('k')).title()}: {men or 'nothing'}" + " (in check)" * bool(checks(letters, case("k")))
        )
    return "\n".join(lines)
