"""A position's pieces as elements and tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derender.kinds.base import Figure
from derender.kinds.chess.rules import attacked
from derender.kinds.chess.structure import NAMES, SQUARES, Chess, name_of, side_of
from derender.kinds.reasoning import Element, Id, Quantity, Table
from derender.scene.boxes import midpoint

POINTS = {"q": 9, "r": 5, "b": 3, "n": 3, "p": 1, "k": 0}


def chess_elements(figure: Figure[Chess]) -> Iterator[Element]:
    board = figure.structure
    box, men = board.box_of(), {"pieces": Quantity((64 - board.letters.count("."),))}
    yield Element("board", "Board", "1", box, midpoint(box), board.fen, men, board.ink, essential=True)
    for index, letter in enumerate(board.letters):
        if letter != ".":
            box, square, worth = (
                board.square_box(index),
                SQUARES[index],
                {"value": Quantity((POINTS[letter.lower()],))},
            )
            yield Element(
                square, NAMES[letter.lower()].title(), square, box, midpoint(box), name_of(letter), worth, board.ink
            )


def chess_tables(figure: Figure[Chess]) -> Iterable[Table]:
    letters = figure.structure.letters
    men = [(k, SQUARES[k], letter) for k, letter in enumerate(letters) if letter != "."]
    pieces = [
        (Id(at), at, at[0], int(at[1]), side_of(one), NAMES[one.lower()], POINTS[one.lower()]) for _, at, one in men
    ]
    attacks = [(Id(at), SQUARES[other], Id(SQUARES[other])) for k, at, _ in men for other in attacked(letters, k)]
    return [
        Table("pieces", ("token", "square", "file", "rank", "side", "piece", "points"), pieces),
        Table("attacks", ("attacker", "square", "target"), attacks),
    ]
