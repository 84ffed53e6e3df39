"""What stands on each square as the picture shows it: the network's probabilities, pooled over views and over twins."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from derender.kinds.chess.network import CLASSES, SQUARE_PX, classify_tiles, tiles_of
from derender.scene.base import Array
from derender.vision.lattice.frames import resampled, shift
from derender.vision.pixels import chroma, grow

SIDE_PX = 8 * SQUARE_PX
SURE = 0.985  # a square under this is looked at again, from a pixel aside
NUDGES_PX = ((1.2, 0.6), (-1.2, -0.6), (0.6, -1.2), (-0.6, 1.2))
MOST_LOOKED_AGAIN = 16
MARK_CHROMA = 30  # levels
OTHER_TONE, UNLIKE_PX = 0.5, 12  # a quarter of black to white, and the pixels that differ so between two sorts of piece
UNLIKE = 3.0  # nats against a class that a square does not look like
MOST_KINGS = 3  # of one side; with more, the picture is of no game
TWIN = 0.93  # the correlation from which two squares show the same piece
BODY = slice(11, 25), slice(13, 19)  # the rows and columns of a square that any piece covers
# In nats, what the picture must say against the rules to be believed:
BACK_RANK_PAWN, ODD_KING, PROMOTED = 3.0, 3.5, 2.0
MEN = {"Q": 1, "R": 2, "B": 2, "N": 2, "P": 8}  # that a side starts with


@dataclass(frozen=True, eq=False)
class Squares:
    log_probs: Array  # (64, 13) log probabilities, row by row from the picture's top left
    likeness: Array  # (64, 64) correlations
    tones: Array  # (64,) how light the middle of each square is, from about -1 to 1


def upright(image: Array, corners: Array, side: int = SIDE_PX) -> Array:
    """The board alone. It is warped at about its own size and then shrunk, or hatching would alias."""
    own = int(np.clip(np.linalg.norm(corners[1] - corners[0]), side, 4 * side))
    flat = np.array([[0, 0], [own, 0], [own, own], [0, own]], np.float32)
    board = resampled(image, cv2.getPerspectiveTransform(flat, corners.astype(np.float32)), (own, own))
    return cv2.resize(board, (side, side), interpolation=cv2.INTER_AREA)


def look_at(coloured: Array) -> Squares:
    """Of an upright board in RGB."""
    board = cv2.cvtColor(coloured, cv2.COLOR_RGB2GRAY)
    tiles = tiles_of(board)
    log_probs = classify_tiles(tiles)
    unsure = np.argsort(log_probs.max(axis=1), kind="stable")[:MOST_LOOKED_AGAIN]
    if len(unsure := unsure[np.exp(log_probs[unsure].max(axis=1)) < SURE]):
        nudged = [tiles_of(resampled(board, shift(*nudge), (SIDE_PX, SIDE_PX)))[unsure] for nudge in NUDGES_PX]
        views = classify_tiles(np.concatenate(nudged)).reshape(len(NUDGES_PX), len(unsure), -1)
        log_probs[unsure] = (log_probs[unsure] + views.sum(axis=0)) / (1 + len(views))
    vivid = _vivid(coloured)
    if len(marked := np.flatnonzero(vivid[:, BODY[0], BODY[1]].mean(axis=(1, 2)) > 0.1)):
        # A coloured arrow hides least in the channel in which it is brightest.
        brightest = classify_tiles(tiles_of(coloured.max(axis=2))[marked])
        log_probs[marked] = np.logaddexp(log_probs[marked], brightest) - np.log(2)
        log_probs[marked] -= UNLIKE * np.array([_ruled_out(k, tiles[:, 0], vivid, log_probs) for k in marked.tolist()])
    likeness = _likeness(board)
    twins = (likeness > TWIN) & (log_probs.argmax(axis=1) > 0) & (log_probs.argmax(axis=1) > 0)[:, None] | np.eye(
        64, dtype=bool
    )
    tones = tiles[:, 0, BODY[0], BODY[1]].mean(axis=(1, 2))
    return Squares(_normal(twins @ log_probs / twins.sum(axis=1, keepdims=True)), likeness, tones)


def _vivid(coloured: Array) -> Array:
    """(64, 32, 32): where something is far more saturated than the board is, as an arrow over a piece."""
    ranges = chroma(coloured)
    vivid = ranges > np.quantile(ranges, 0.85) + MARK_CHROMA
    return np.asarray(vivid.reshape(8, SQUARE_PX, 8, SQUARE_PX).swapaxes(1, 2).reshape(64, SQUARE_PX, SQUARE_PX))


def _ruled_out(square: int, tiles: Array, vivid: Array, log_probs: Array) -> Array:
    """For each class, whether what shows of a marked square differs from pieces of it that stand clear and alike."""
    shades = np.indices((8, 8)).sum(axis=0).ravel() % 2
    clear = (shades == shades[square]) & ~vivid.any(axis=(1, 2))
    shown = ~grow(vivid[square], 2)[3:-3, 3:-3]

    def misfit(first: int, second: int) -> int:
        moved = (tiles[second, 3 + y : y - 3, 3 + x : x - 3] for x in (-1, 0, 1) for y in (-1, 0, 1))
        return min(int(((np.abs(one - tiles[first, 3:-3, 3:-3]) > OTHER_TONE) & shown).sum()) for one in moved)

    fellows = (np.flatnonzero(clear & (np.exp(column) > SURE)).tolist() for column in log_probs.T)
    return np.array([len(own) > 1 and misfit(square, own[0]) > UNLIKE_PX + 3 * misfit(*own[:2]) for own in fellows])


def by_the_rules(log_probs: Array) -> Array:
    """The same, given that pawns avoid the back ranks, that a side has one king, and that promotion is rare."""
    log_probs = log_probs.copy()
    log_probs[np.ix_([*range(8), *range(56, 64)], [CLASSES.index("P"), CLASSES.index("p")])] -= BACK_RANK_PAWN
    for king in map(CLASSES.index, "Kk"):
        lead = log_probs[:, king] - np.delete(log_probs, king, axis=1).max(axis=1)
        if np.count_nonzero(lead > 0) > MOST_KINGS:
            continue
        first, second = np.argsort(-lead, kind="stable")[:2]
        log_probs[:, king] -= np.clip(lead[first], 0, ODD_KING) * (np.arange(64) != first)
        log_probs[first, king] += np.clip(-lead[second], 0, ODD_KING)
    for piece, usual in MEN.items():
        for own in map(CLASSES.index, (piece, piece.lower())):
            lead = log_probs[:, own] - np.delete(log_probs, own, axis=1).max(axis=1)
            surplus = np.argsort(-lead, kind="stable")[usual:]
            log_probs[surplus[(lead[surplus] > 0) & (lead[surplus] < PROMOTED)], own] -= PROMOTED
    return _normal(log_probs)


def _normal(log_probs: Array) -> Array:
    return np.asarray(log_probs - np.logaddexp.reduce(log_probs, axis=1, keepdims=True))


def _likeness(board: Array) -> Array:
    """Of the middles of the squares, at the best of a few offsets."""
    tiles = tiles_of(cv2.GaussianBlur(board, (0, 0), 0.8))[:, 0]

    def unit(x: int, y: int) -> Array:
        flat = tiles[:, 3 + y : y - 3, 3 + x : x - 3].reshape(64, -1)
        flat = flat - flat.mean(axis=1, keepdims=True)
        return np.asarray(flat / (np.linalg.norm(flat, axis=1, keepdims=True) + 1))

    best = np.max([unit(0, 0) @ unit(x, y).T for x in (-1, 0, 1) for y in (-1, 0, 1)], axis=0)
    return np.asarray(np.maximum(best, best.T))
