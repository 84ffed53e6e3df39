"""The verdict on a position, from its saved structure, the network's word on each square, and the rules."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from derender.kinds.chess.network import CLASSES
from derender.kinds.chess.rules import faults
from derender.kinds.chess.squares import TWIN, Squares, by_the_rules, look_at, upright
from derender.kinds.chess.structure import SQUARES, Chess, Doubt, name_of
from derender.scene.base import Array, Problem
from derender.vision.check import Verdict

SURE = 0.9  # the probability under which a square is doubtful
OTHER_TONE = 0.25  # of 2: by how much a piece may be nearer in tone to the other side's than to its own side's
REVERSED_ROWS = 0.8  # by how much White's men must stand above Black's, on average, to suggest Black's view


def verify_board(board: Chess, pixels: Array) -> Verdict:
    seen = look_at(upright(pixels, np.array(board.corners)))
    doubts, problems = check_board(board, replace(seen, log_probs=by_the_rules(seen.log_probs)))
    return Verdict(1 - len(doubts) / 64, tuple(problems))


def check_board(board: Chess, seen: Squares) -> tuple[list[Doubt], list[Problem]]:
    """A square is doubtful if the network is not sure of its piece, or if it looks just like one with another piece."""
    order, letters = np.arange(64)[:: -1 if board.bottom == "black" else 1], board.letters
    probabilities, classes = np.exp(seen.log_probs[order]), np.array([CLASSES.index(letter) for letter in letters])
    pieces = classes > 0
    unlike = (seen.likeness[np.ix_(order, order)] > TWIN) & (classes != classes[:, None]) & pieces & pieces[:, None]
    unlike |= _toned_like(letters, seen.tones[order])
    doubts, problems = [], []
    for k in np.flatnonzero((probabilities[np.arange(64), classes] < SURE) | unlike.any(axis=1)).tolist():
        if SQUARES[k] not in board.hinted:
            other = (
                classes[unlike[k].argmax()]
                if unlike[k].any()
                else (probabilities[k] * (np.arange(13) != classes[k])).argmax()
            )
            doubts.append(
                Doubt(
                    square=SQUARES[k],
                    probability=round(float(probabilities[k, classes[k]]), 3),
                    alternative=CLASSES[other],
                )
            )
            message = f"{SQUARES[k]} ({name_of(letters[k])}) may be {name_of(CLASSES[other])}. Hint `chess.pieces`."
            problems.append(Problem(code="doubtful_square", message=message, box=board.square_box(k)))
    return doubts, [*problems, *_unlawful(board)]


def _toned_like(letters: str, tones: Array) -> Array:
    """(64, 64): for a piece that is as light or dark as the other side's of its kind, and not as its fellows, those."""
    men, gaps = np.array(list(letters)), np.abs(tones - tones[:, None])
    fellows = (men == men[:, None]) & ~np.eye(64, dtype=bool)
    nearest = np.where(fellows, gaps, np.inf).min(axis=1, keepdims=True)
    rivals = (np.char.swapcase(men) == men[:, None]) & (men != ".")
    return np.asarray(rivals & np.isfinite(nearest) & (gaps + OTHER_TONE < nearest))


def _unlawful(board: Chess) -> Iterator[Problem]:
    for fault in faults(board.letters):
        yield Problem(code="impossible_position", message=f"The position is impossible: {fault}.")
    white, black = (
        [k // 8 for k, letter in enumerate(board.letters) if test(letter)] for test in (str.isupper, str.islower)
    )
    if (
        board.side_from == "assumed"
        and min(len(white), len(black)) > 3
        and np.mean(black) - np.mean(white) > REVERSED_ROWS
    ):
        message = "No coordinates were read, and the board may be seen from Black's side. Hint `chess.bottom`."
        yield Problem(code="doubtful_side", message=message)
