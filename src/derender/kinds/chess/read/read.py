"""Reading a board, and checking its position against the squares and the rules."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from derender.kinds.base import Figure, Finding
from derender.kinds.chess.hints import ChessHints
from derender.kinds.chess.network import CLASSES
from derender.kinds.chess.read.coordinates import bottom_side
from derender.kinds.chess.squares import by_the_rules, look_at, upright
from derender.kinds.chess.structure import SQUARES, Chess, compressed
from derender.kinds.chess.verify import SURE, check_board
from derender.scene.base import Array, Colour, Problem
from derender.scene.colours import as_colour
from derender.scene.lattice import Placed, quad_of
from derender.scene.model import Scene
from derender.vision.evidence import Evidence

MOST_DOUBTS = 24  # with more, what is on the chequer is not chess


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
    seen = look_at(upright(lattices.pixels, frame.corners))
    log_probs, hinted = _with_hints(by_the_rules(seen.log_probs), place, hints)
    if not named and (not log_probs.argmax(axis=1).any() or np.sum(log_probs.max(axis=1) < np.log(SURE)) > MOST_DOUBTS):
        return Problem(code="no_board", message="The board has no chess pieces on it.")
    bottom = hints.bottom or bottom_side(lattices.grey, frame.corners, evidence.ocr_model)
    order = np.arange(64)[:: -1 if bottom == "black" else 1]
    board = Chess(
        corners=place.corners,
        fen=compressed([CLASSES[k] for k in log_probs[order].argmax(axis=1)]),
        bottom=bottom or "white",
        side_from="user" if hints.bottom else "coordinates" if bottom else "assumed",
        colors=_colours(lattices.pixels, frame.corners, log_probs.argmax(axis=1) == 0),
        hinted=tuple(SQUARES[order[k]] for k in hinted),
        ink=("s1",),
    )
    doubts, problems = check_board(board, replace(seen, log_probs=log_probs))
    if lattices.chequer is None:
        problems.append(
            Problem(code="no_chequer", message="No light and dark squares were found, so the board's place is a guess.")
        )
    scene = Scene(background=lattices.background, shapes=(board.outline("s1"),))
    figure = Figure(board.model_copy(update={"doubts": tuple(doubts)}), scene, evidence.picture.size)
    return Finding(figure, 1 - len(doubts) / 64, tuple(problems))


def _with_hints(log_probs: Array, place: Placed, hints: ChessHints) -> tuple[Array, list[int]]:
    hinted = []
    for hint in hints.pieces:
        if cell := place.cell_at(hint.at, (8, 8)):
            hinted.append(8 * cell[0] + cell[1])
            log_probs[hinted[-1]] = np.where(np.array(list(CLASSES)) == hint.piece, 0, -np.inf)
    return log_probs, hinted


def _colours(pixels: Array, corners: Array, empty: Array) -> tuple[Colour, Colour]:
    means = upright(pixels, corners, 64).reshape(8, 8, 8, 8, 3)[:, 1:-1, :, 1:-1].mean(axis=(1, 3)).reshape(64, 3)
    odd = np.indices((8, 8)).sum(axis=0).ravel() % 2 == 1
    light, dark = (
        as_colour(np.median(means[own & empty if (own & empty).any() else own], axis=0)) for own in (~odd, odd)
    )
    return light, dark
