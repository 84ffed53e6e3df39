"""Applying a user's edits to a chess position."""

from __future__ import annotations

from derender.kinds.chess.edits import SetBottom, SetPiece
from derender.kinds.chess.structure import SQUARES, Chess, compressed
from derender.kinds.editing import Edit, Editor, changed
from derender.scene.base import Box

OPPOSITE = dict(zip(SQUARES, SQUARES[::-1], strict=True))


class ChessEditor(Editor[Chess]):
    def places(self) -> dict[str, Box]:
        return {square: self.structure.square_box(index) for index, square in enumerate(SQUARES)}

    def apply(self, edit: Edit) -> None:
        board = self.structure
        if isinstance(edit, SetPiece):
            letters = [edit.piece if one == edit.id else old for one, old in zip(SQUARES, board.letters, strict=True)]
            doubts = tuple(doubt for doubt in board.doubts if doubt.square != edit.id)
            hinted = tuple(dict.fromkeys([*board.hinted, edit.id]))
            self.structure = changed(board, fen=compressed(letters), hinted=hinted, doubts=doubts)
        elif isinstance(edit, SetBottom):
            if edit.bottom != board.bottom:
                doubts = tuple(changed(doubt, square=OPPOSITE[doubt.square]) for doubt in board.doubts)
                hinted = tuple(OPPOSITE[square] for square in board.hinted)
                board = changed(board, fen=compressed(board.letters[::-1]), hinted=hinted, doubts=doubts)
            self.structure = changed(board, bottom=edit.bottom, side_from="user")


EDITOR = ChessEditor
