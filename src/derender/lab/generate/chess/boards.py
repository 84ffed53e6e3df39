"""Drawing a board: plain, wooden, hatched or dithered squares, highlights, coordinates and pieces."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.random import Generator

from derender.lab.generate.chess.pieces import SPRITE_PX, PieceSet
from derender.scene.base import Array

THEMES = (
    ((240, 217, 181), (181, 136, 99)), ((238, 238, 210), (118, 150, 86)), ((222, 227, 230), (140, 162, 173)),
    ((255, 206, 158), (209, 139, 71)), ((255, 255, 255), (190, 190, 190)), ((215, 175, 115), (130, 85, 45)),
    ((160, 160, 160), (120, 120, 120)), ((255, 255, 255), (40, 160, 60)), ((150, 110, 90), (95, 55, 45)),
)  # fmt: skip
HIGHLIGHTS = ((255, 255, 0), (155, 199, 0), (255, 60, 60), (60, 120, 255), (20, 85, 30))
GROUNDS = ("plain", "wood", "hatched", "dithered")


def squares(ground: str, side: int, rng: Generator) -> Array:
    """(8 side, 8 side, 3) float32: an empty board with a light top left square."""
    dark = np.kron(np.indices((8, 8)).sum(axis=0) % 2, np.ones((side, side))).astype(np.float32)
    if ground in ("hatched", "dithered"):
        shade = _hatching(side, rng) if ground == "hatched" else _dither(side, rng)
        return np.repeat((255 - 255 * dark * shade)[..., None], 3, axis=2)
    light, deep = np.array(THEMES[rng.integers(len(THEMES))], np.float32) + rng.uniform(-12, 12, (2, 3)).astype(
        np.float32
    )
    board: Array = light + dark[..., None] * (deep - light)
    if ground == "wood":
        grain = rng.standard_normal((rng.integers(6, 40), rng.integers(80, 300)), np.float32)
        board *= (
            1 + rng.uniform(0.02, 0.08) * cv2.resize(grain.T if rng.random() < 0.4 else grain, dark.shape)[..., None]
        )
    return board.clip(0, 255)


def _hatching(side: int, rng: Generator) -> Array:
    ys, xs = np.indices((side, side), np.float32)
    pitch, cover = side / rng.uniform(3.5, 11), rng.uniform(0.08, 0.42)
    lean = rng.choice([1, 1, 1, 1, -1])
    lines = (0.5 + (cover / 2 - np.abs((xs + lean * ys) / pitch % 1 - 0.5)) * pitch).clip(0, 1)
    if rng.random() < 0.1:
        lines = 0.6 * np.maximum(lines, lines[::-1])
    return np.tile(lines * rng.uniform(0.7, 1), (8, 8)).astype(np.float32)


def _dither(side: int, rng: Generator) -> Array:
    if rng.random() < 0.5:
        dots = rng.random((round(8 * side / rng.uniform(1, 2.5)),) * 2) < rng.uniform(0.15, 0.4)
        return cv2.resize(dots.astype(np.float32), (8 * side, 8 * side))
    wave = np.sin(np.arange(8 * side, dtype=np.float32) * rng.uniform(1, 2.2))
    return (np.outer(wave, wave) > rng.uniform(0.1, 0.6)).astype(np.float32)


def highlight(board: Array, count: int, rng: Generator) -> None:
    side = len(board) // 8
    for row, column in rng.integers(0, 8, (count, 2)) * side:
        patch = board[row : row + side, column : column + side]
        patch += rng.uniform(0.3, 0.7) * (np.array(HIGHLIGHTS[rng.integers(len(HIGHLIGHTS))]) - patch)


def put_pieces(board: Array, rows: list[str], pieces: PieceSet, halo: int, tints: Array | None = None) -> None:
    """`rows` has a letter or a dot for each square. `halo` is the paper cleared round a piece, in pixels."""
    side = len(board) // 8
    darkest, lightest = np.array([[0] * 3, [255] * 3], np.float32) if tints is None else tints
    for piece in sorted(set("".join(rows)) - {"."}):
        sprite = cv2.resize(pieces[piece], (side, side), interpolation=cv2.INTER_AREA)
        paint, cover = sprite[..., :1] * (lightest - darkest) + sprite[..., 1:] * darkest, sprite[..., 1:]
        if halo:
            wider = cv2.dilate(cover, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * halo + 1,) * 2))[..., None]
            paint, cover = paint + 255 * (wider - cover), wider
        for row, column in np.argwhere(np.array([list(row) for row in rows]) == piece) * side:
            patch = board[row : row + side, column : column + side]
            patch *= 1 - cover
            patch += paint


def cast_shadows(board: Array, rows: list[str], pieces: PieceSet, rng: Generator) -> None:
    """Under the pieces that are yet to be put there: drop shadows, or glows such as mark a check."""
    side = len(board) // 8
    shift = np.array([[1, 0, rng.uniform(-0.05, 0.11) * side], [0, 1, rng.uniform(0, 0.09) * side]])
    blur, strength = rng.uniform(0.01, 0.07) * side, rng.uniform(0.4, 1.6)
    colours = [np.zeros(3), *rng.uniform(0, 255, (int(rng.choice([0, 0, 2])), 3))]
    for (row, column), piece in np.ndenumerate(np.array([list(row) for row in rows])):
        if piece != ".":
            cover = cv2.warpAffine(cv2.resize(pieces[piece][..., 1], (side, side)), shift, (side, side))
            shade = (strength * cv2.GaussianBlur(cover, (0, 0), blur)).clip(0, 1)[..., None]
            patch = board[row * side : (row + 1) * side, column * side : (column + 1) * side]
            patch += shade * (colours[rng.integers(len(colours))] - patch)


def draw_arrow(board: Array, start: complex, end: complex, rng: Generator) -> None:
    """A broad, translucent one over the pieces, as analysis boards have. Its ends are a column and a row."""
    if start == end:
        return
    side, way = len(board) / 8, (end - start) / abs(end - start)
    half = rng.uniform(0.05, 0.12)
    length, wing = half * rng.uniform(3.5, 6), half * rng.uniform(2, 3.2)
    tail = start + way * rng.choice([0, 0.3])
    left = np.array([tail + 1j * way * half, end + way * (1j * half - length), end + way * (1j * wing - length)])
    outline = np.concatenate([left, [end], start + ((left[::-1] - start) / way).conj() * way])
    corners = np.column_stack([outline.real, outline.imag]) * side + side / 2
    inside = cv2.fillPoly(np.zeros(board.shape[:2], np.uint8), [corners.round().astype(np.int32)], (1,)).view(bool)
    board[inside] += rng.uniform(0.45, 0.9) * (rng.uniform(0, 255 * rng.uniform(0.4, 1), 3) - board[inside])


def varied(sprite: Array, black: bool, rng: Generator) -> Array:
    """The piece as another designer might have drawn it: other proportions, weight, detail and shading."""
    ys, xs = np.indices((SPRITE_PX, SPRITE_PX), np.float32) / SPRITE_PX - 0.5
    size = rng.uniform(0.9, 1.2)

    def wave(spread: float, knots: int) -> Array:
        return cv2.resize(
            rng.normal(0, spread, (knots, 1)).astype(np.float32), (1, SPRITE_PX), interpolation=cv2.INTER_CUBIC
        )

    across = xs * (size * rng.uniform(0.9, 1.15) + wave(0.1, 6)) * (-1 if rng.random() < 0.15 else 1)
    down = ys * size + wave(0.022, 5) + rng.uniform(-0.03, 0.02)
    maps = ((np.asarray(v, np.float32) + 0.5) * SPRITE_PX for v in (across, down))
    light, cover = cv2.split(cv2.remap(sprite, next(maps), next(maps), cv2.INTER_LINEAR))
    ink: Array = cover - light
    style, pen = rng.random(), np.ones((rng.integers(2, 5),) * 2, np.uint8)
    inside = cv2.erode(cover, np.ones((rng.integers(4, 9),) * 2, np.uint8))
    if style < 0.2:  # a heavier pen
        ink = cv2.dilate(ink, pen[:3, :3])
        cover = np.maximum(cover, ink)
    elif style < 0.3 and not black:
        ink = (ink + cv2.erode(ink, pen[:2, :2])) / 2
    elif style < 0.5:  # an outline, and little or nothing inside
        kept = rng.uniform(0, 0.6)
        ink = cover - kept * light if black else cover - inside + kept * ink * inside
    if rng.random() < 0.35:  # a body that is not quite black or white, lit from one side
        shade = (rng.uniform(0.05, 0.33) + rng.normal(0, 0.25) * xs + rng.normal(0, 0.1) * ys).clip(0, 0.45)
        ink = ink * (1 - shade * inside) if black else ink + (cover - ink) * shade
    return np.dstack([cover - ink, cover]).astype(np.float32)
