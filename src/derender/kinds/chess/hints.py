"""What a user knows about a board."""

from __future__ import annotations

from pydantic import Field

from derender.kinds.base import Hint
from derender.kinds.chess.structure import Letter, Side
from derender.scene.base import Point


class PieceHint(Hint):
    at: Point
    piece: Letter


class ChessHints(Hint):
    bottom: Side | None = Field(default=None, description="The side at the bottom of the picture.")
    pieces: tuple[PieceHint, ...] = ()
