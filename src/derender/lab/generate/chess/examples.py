"""Degraded boards as batches of squares for the chess network."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

import cv2
import numpy as np
from numpy.random import Generator

from derender.kinds.chess.network import CLASSES, SQUARE_PX, tiles_of
from derender.lab.generate.chess.boards import GROUNDS, cast_shadows, draw_arrow, highlight, put_pieces, squares, varied
from derender.lab.generate.chess.pieces import PIECES, PieceSet, installed_sets
from derender.scene.base import Array

DRAWN_PX = 48  # a square's side before degradation


def batch(seed: str, count: int) -> list[Array]:
    """The squares of so many boards, (64 N, 1, 32, 32), and their classes."""
    rng, sets = np.random.default_rng(Random(seed).getrandbits(64)), list(installed_sets().values())
    return [np.concatenate(part) for part in zip(*(labelled_tiles(sets, rng) for _ in range(count)), strict=True)]


def labelled_tiles(sets: Sequence[PieceSet], rng: Generator) -> tuple[Array, Array]:
    """The 64 squares of one degraded board, and their classes."""
    labels = np.where(rng.random(64) < 0.16, 0, rng.integers(1, len(CLASSES), 64))
    ground = rng.choice(GROUNDS, p=(0.3, 0.15, 0.42, 0.13))
    printed = ground in ("hatched", "dithered")
    board = squares(ground, DRAWN_PX, rng)
    board = board[:, ::-1].copy() if rng.random() < 0.1 else board
    if not printed:
        highlight(board, int(rng.integers(0, 6)), rng)
    _scribble(board, rng, int(rng.integers(0, 12)))
    own = sets[int(rng.integers(len(sets)))]
    pieces = {
        p: varied((own if rng.random() < 0.4 else sets[int(rng.integers(len(sets)))])[p], p.islower(), rng)
        for p in PIECES
    }
    tints = np.array([[rng.uniform(0, 45)] * 3, [rng.uniform(205, 255)] * 3], np.float32)
    rows = ["".join(CLASSES[k] for k in row) for row in labels.reshape(8, 8)]
    if not printed and rng.random() < 0.3:
        cast_shadows(board, rows, pieces, rng)
    put_pieces(board, rows, pieces, int(rng.integers(0, 4)) * printed, None if printed or rng.random() < 0.5 else tints)
    _scribble(board, rng, int(rng.integers(0, 3)))
    for _ in range(rng.integers(3, 10) if not printed and rng.random() < 0.5 else 0):
        start, end = rng.integers(0, 8, (2, 2)) @ np.array([1, 1j])
        draw_arrow(board, start, end, rng)
    grey = cv2.cvtColor(board, cv2.COLOR_RGB2GRAY)
    if rng.random() < 0.5:
        cv2.rectangle(grey, (0, 0), (len(grey) - 1,) * 2, (rng.uniform(0, 90),), int(rng.integers(1, 6)))
    return tiles_of(_misplaced(_degraded(grey, printed, rng), rng)), labels


def _scribble(board: Array, rng: Generator, count: int) -> None:
    """What is drawn on boards beside pieces: coordinates, arrows, dots and crosses."""
    marks, ink = np.zeros(board.shape[:2], np.uint8), (255,)
    for _ in range(count):
        sort, (x, y) = rng.random(), (rng.integers(0, 8, 2) * DRAWN_PX + DRAWN_PX // 2).tolist()
        if sort < 0.55:
            at = (x + int(rng.choice([-22, 14])), y + int(rng.choice([-12, 21])))
            cv2.putText(marks, str(rng.choice(list("abcdefgh12345678"))), at, 0, rng.uniform(0.3, 0.5), ink)
        elif sort < 0.7:
            end = np.add((x, y), rng.integers(-3, 4, 2) * DRAWN_PX).tolist()
            cv2.arrowedLine(marks, (x, y), end, (170,), int(rng.integers(1, 8)), tipLength=0.15)
        elif sort < 0.78:  # a dashed line, as shows a move in old books
            for at in np.linspace((x, y), np.add((x, y), rng.integers(-2, 3, 2) * DRAWN_PX), 12).astype(int).tolist():
                cv2.circle(marks, at, int(rng.integers(1, 3)), ink, cv2.FILLED)
        elif sort < 0.87:
            cv2.circle(marks, (x, y), int(rng.integers(3, 8)), (170,), cv2.FILLED)
        else:
            cv2.drawMarker(
                marks, (x, y), ink, int(rng.integers(0, 3)), int(rng.integers(8, 20)), int(rng.integers(2, 5))
            )
    drawn = np.nonzero(marks)
    board[drawn] += marks[drawn][:, None] / 255 * (rng.uniform(0, 255 * rng.random(), 3) - board[drawn])


def _degraded(grey: Array, printed: bool, rng: Generator) -> Array:
    """Scanned, shrunk, photographed from a screen, or compressed."""
    if printed and rng.random() < 0.25:  # The press has left specks of the solid ink bare.
        grain = cv2.resize(rng.standard_normal((int(rng.integers(100, 260)),) * 2, np.float32), grey.shape)
        grey = np.maximum(grey, 255 * (2 * (grain - rng.uniform(0.3, 1.3))).clip(0, 1))
    if printed and rng.random() < 0.4:
        rough = cv2.GaussianBlur(
            grey + rng.standard_normal(grey.shape, np.float32) * rng.uniform(0, 45), (0, 0), rng.uniform(0.4, 0.9)
        )
        grey = ((rough - rng.uniform(115, 185)) * 4 + 128).clip(0, 255)
    side = round(8 * np.exp(rng.uniform(np.log(15), np.log(64))))
    grey = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA if rng.random() < 0.8 else cv2.INTER_LINEAR)
    if rng.random() < 0.4:
        grey = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.3, 0.35 + side / 280))
    if rng.random() < 0.4:
        ys, xs = np.indices(grey.shape, np.float32)
        light = cv2.resize(rng.uniform(0.7, 1, (3, 3)).astype(np.float32), grey.shape)
        moire = rng.uniform(0, 0.1) * np.sin(xs * rng.normal(0, 1.2) + ys * rng.normal(0, 1.2) + 25 * light)
        grey = (25 + 0.85 * grey) * (light + moire) + rng.standard_normal(grey.shape, np.float32) * rng.uniform(0, 8)
    levels: Array = (255 * (grey.clip(0, 255) / 255) ** np.exp(rng.normal(0, 0.2))).astype(np.uint8)
    if rng.random() < 0.4:
        packed = cv2.imencode(".jpg", levels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 90))])[1]
        return np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
    return levels


def _misplaced(grey: Array, rng: Generator) -> Array:
    """At the network's size, with the corners as far off as the board's finder may leave them."""
    side = 8 * SQUARE_PX
    grey = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA if len(grey) > side else cv2.INTER_CUBIC)
    corners = np.array([[0, 0], [side, 0], [side, side], [0, side]], np.float32)
    moved = corners + rng.normal(0, rng.uniform(0.3, 2), (4, 2)).astype(np.float32)
    return cv2.warpPerspective(
        grey, cv2.getPerspectiveTransform(corners, moved), (side, side), borderMode=cv2.BORDER_REPLICATE
    )
