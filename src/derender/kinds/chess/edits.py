"""The edits of a chess position."""

from __future__ import annotations

from typing import ClassVar, Literal

from derender.kinds.chess.structure import Letter, Side
from derender.kinds.editing import Edit, ElementEdit


class SetPiece(ElementEdit):
    """On the square `id`, such as e4."""

    kind: ClassVar[str] = "chess"
    do: Literal["set_piece"] = "set_piece"
    piece: Letter


class SetBottom(Edit):
    """The pieces stay where the picture has them, so their squares get other names."""

    kind: ClassVar[str] = "chess"
    settles: ClassVar[tuple[str, ...]] = ("doubtful_side",)
    do: Literal["set_bottom"] = "set_bottom"
    bottom: Side


EDITS = SetPiece, SetBottom
