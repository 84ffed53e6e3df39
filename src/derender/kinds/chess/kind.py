"""The kind `chess`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derender.kinds.base import Figure, Finding, Format, LatticeKind
from derender.kinds.chess.compare import compare_positions
from derender.kinds.chess.describe import describe
from derender.kinds.chess.edits import EDITS
from derender.kinds.chess.formats import parse_fen, write_svg
from derender.kinds.chess.hints import ChessHints
from derender.kinds.chess.structure import Chess
from derender.scene.base import Problem

if TYPE_CHECKING:
    from derender.vision.check import Verdict
    from derender.vision.evidence import Evidence

MOST_ASPECT = 1.25  # of a picture that is little more than its board

FORMATS: dict[str, Format[Chess]] = {
    "svg": Format(".svg", write_svg),
    "fen": Format(".fen", lambda figure: figure.structure.fen, parse_fen),
}


class ChessKind(LatticeKind[Chess, ChessHints]):
    name = "chess"
    structure = Chess
    hints = ChessHints
    edits = EDITS
    formats = FORMATS

    def goes_first(self, evidence: Evidence) -> bool:
        """A board passes for a heat map, whose reading takes ten times as long. Most charts are too wide to ask."""
        sides = evidence.picture.size
        return max(sides) < MOST_ASPECT * min(sides) and evidence.lattices.chequer is not None

    def find(self, evidence: Evidence, hints: ChessHints | None, named: bool) -> Finding[Chess] | Problem:
        from derender.kinds.chess.read.read import read_board

        return read_board(evidence, hints or ChessHints(), named)

    def verify(self, figure: Figure[Chess], evidence: Evidence, hints: ChessHints | None = None) -> Verdict:
        from derender.kinds.chess.verify import verify_board

        return verify_board(figure.structure, evidence.picture.pixels)

    def describe(self, figure: Figure[Chess]) -> str:
        return describe(figure)

    def compare(self, truth: Chess, figure: Figure[Chess]) -> dict[str, float]:
        return compare_positions(truth, figure.structure)

    def missed(self, truth: Chess) -> dict[str, float]:
        return {"exact": 0.0, "squares": 0.0}


KIND = ChessKind()
