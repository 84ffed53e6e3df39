"""Reading a board, and checking its position against the squares and the rules."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from derender.kinds.base import Figure, Finding
from derender.kinds.chess.coordinates import bottom_side
from derender.kinds.chess.network import CLASSES
from derender.kinds.chess.rules import faults
from derender.kinds.chess.squares import TWIN, Squares, by_the_rules, look_at, upright
from derender.kinds.chess.structure import SQUARES, Chess, ChessHints, Doubt, compressed, name_of
from derender.scene.base import Array, Colour, Problem
from derender.scene.colours import as_colour
from derender.scene.lattice import Placed, quad_of
from derender.scene.model import Scene
from derender.vision.evidence import Evidence

SURE = 0.9  # the probability under which a square is doubtful
OTHER_TONE = 0.25  # of 2: by how much a piece may be nearer in tone to the other side's than to its own side's
MOST_DOUBTS = 24  # with more, what is on the chequer is not chess
REVERSED_ROWS = 0.8  # by how much White's men must stand above Black's, on average, to suggest Black's view


def read_board(evidence: Evidence, hints: ChessHints, named: bool) -> Finding[Chess] | Problem:
    lattices = evidence.lattices
    frame = lattices.chequer
    if frame is None and named:
        frame = next(
            (one for one in lattices.main_frames if one.framed), lattices.frames[0] if lattices.frames else None
        )
    if frame is None:
        return Problem(code="no_board", message="No board of 8 by 8 light and dark squares was found.")
    place = Placed(corners=quad_of(frame.corners))
    seen = look_at(upright(lattices.grey, frame.corners))
    odds, hinted = _with_hints(by_the_rules(seen.odds), place, hints)
    if not named and (not odds.argmax(axis=1).any() or np.sum(odds.max(axis=1) < np.log(SURE)) > MOST_DOUBTS):
        return Problem(code="no_board", message="The board has no chess pieces on it.")
    bottom = hints.bottom or bottom_side(lattices.grey, frame.corners, evidence.ocr_model)
    order = np.arange(64)[:: -1 if bottom == "black" else 1]
    board = Chess(
        corners=place.corners,
        fen=compressed([CLASSES[k] for k in odds[order].argmax(axis=1)]),
        bottom=bottom or "white",
        side_from="user" if hints.bottom else "coordinates" if bottom else "assumed",
        colors=_colours(lattices.pixels, frame.corners, odds.argmax(axis=1) == 0),
        hinted=tuple(SQUARES[order[k]] for k in hinted),
        ink=("s1",),
    )
    doubts, problems = check_board(board, replace(seen, odds=odds))
    if lattices.chequer is None:
        problems.append(
            Problem(code="no_chequer", message="No light and dark squares were found, so the board's place is a guess.")
        )
    scene = Scene(background=lattices.ground, shapes=(board.outline("s1"),))
    figure = Figure(board.model_copy(update={"doubts": tuple(doubts)}), scene, evidence.picture.size)
    return Finding(figure, 1 - len(doubts) / 64, tuple(problems))


def check_board(board: Chess, seen: Squares) -> tuple[list[Doubt], list[Problem]]:
    """A square is doubtful if the network is not sure of its piece, or if it looks just like one with another piece."""
    order, letters = np.arange(64)[:: -1 if board.bottom == "black" else 1], board.letters
    odds, classes = np.exp(seen.odds[order]), np.array([CLASSES.index(letter) for letter in letters])
    pieces = classes > 0
    unlike = (seen.likeness[np.ix_(order, order)] > TWIN) & (classes != classes[:, None]) & pieces & pieces[:, None]
    unlike |= _toned_like(letters, seen.tones[order])
    doubts, problems = [], []
    for k in np.flatnonzero((odds[np.arange(64), classes] < SURE) | unlike.any(axis=1)).tolist():
        if SQUARES[k] not in board.hinted:
            other = (
                classes[unlike[k].argmax()] if unlike[k].any() else (odds[k] * (np.arange(13) != classes[k])).argmax()
            )
            doubts.append(
                Doubt(square=SQUARES[k], probability=round(float(odds[k, classes[k]]), 3), alternative=CLASSES[other])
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


def _with_hints(odds: Array, place: Placed, hints: ChessHints) -> tuple[Array, list[int]]:
    hinted = []
    for hint in hints.pieces:
        if cell := place.cell_at(hint.at, (8, 8)):
            hinted.append(8 * cell[0] + cell[1])
            odds[hinted[-1]] = np.where(np.array(list(CLASSES)) == hint.piece, 0, -np.inf)
    return odds, hinted


def _colours(pixels: Array, corners: Array, empty: Array) -> tuple[Colour, Colour]:
    means = upright(pixels, corners, 64).reshape(8, 8, 8, 8, 3)[:, 1:-1, :, 1:-1].mean(axis=(1, 3)).reshape(64, 3)
    odd = np.indices((8, 8)).sum(axis=0).ravel() % 2 == 1
    light, dark = (
        as_colour(np.median(means[own & empty if (own & empty).any() else own], axis=0)) for own in (~odd, odd)
    )
    return light, dark
