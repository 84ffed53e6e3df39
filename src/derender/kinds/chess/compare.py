"""A position scored against the true one."""

from __future__ import annotations

from derender.kinds.chess.structure import Chess


def compare_positions(truth: Chess, board: Chess) -> dict[str, float]:
    same = sum(a == b for a, b in zip(truth.letters, board.letters, strict=True))
    return {"exact": float(same == 64), "squares": same / 64}
