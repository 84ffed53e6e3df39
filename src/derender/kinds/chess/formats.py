"""A position as FEN and as SVG."""

from __future__ import annotations

import re

import numpy as np

from derender.kinds.base import Figure
from derender.kinds.chess.structure import Chess, compressed, expanded
from derender.scene.boxes import midpoint
from derender.scene.lattice import upright_quad
from derender.scene.model import Scene

SIDE_PX = 400  # of a board that comes with no picture
SOLID, OUTLINED = dict(zip("kqrbnp", "♚♛♜♝♞♟", strict=True)), dict(zip("KQRBNP", "♔♕♖♗♘♙", strict=True))
PLACEMENT = re.compile(r"(?<![\w/])(?:[A-Za-z0-9]{1,12}/){7}[A-Za-z0-9]{1,12}(?![\w/])")


def placement_in(text: str) -> str:
    """The first field of the FEN in a text, such as a line of EPD or a PGN header. Raises ValueError."""
    found = {one[0] for one in PLACEMENT.finditer(text[:100_000])}
    if len(found) != 1:
        raise ValueError(f"it has {len(found)} positions" if found else "it has no eight ranks with / between them")
    return compressed(expanded(found.pop()))


def is_fen(text: str) -> bool:
    """Whether an argument is a position itself, and no file's name."""
    return bool(re.fullmatch(r"(?:[KQRBNPkqrbnp1-8]{1,9}/){7}[KQRBNPkqrbnp1-8]{1,9}(?: [wb].{0,30})?", text.strip()))


def parse_fen(text: str) -> Figure[Chess]:
    return Figure(Chess(fen=placement_in(text), corners=upright_quad(SIDE_PX, SIDE_PX)), Scene(), (SIDE_PX, SIDE_PX))


def write_svg(figure: Figure[Chess]) -> str:
    """The pieces are the characters of the shipped font, whatever set the picture has."""
    from derender.draw.cells import cell_patches, layered_svg
    from derender.draw.font import FAMILY
    from derender.draw.svg import element

    board, odd = figure.structure, np.indices((8, 8)).sum(axis=0) % 2 == 1
    parts = [cell_patches(board, own, colour) for own, colour in zip((~odd, odd), board.colors, strict=True)]
    for index, letter in enumerate(board.letters):
        box = board.square_box(index)
        (x, y), size = midpoint(box), 1.05 * (box[3] - box[1])
        place: dict[str, str | float | None] = {
            "x": x,
            "y": y + 0.36 * size,
            "font-size": size,
            "text-anchor": "middle",
            "font-family": FAMILY,
        }
        if letter != ".":
            parts.append(
                element("text", place | {"fill": "#fff" if letter.isupper() else "#000"}, SOLID[letter.lower()])
            )
        if letter in OUTLINED:
            parts.append(element("text", place | {"fill": "#000"}, OUTLINED[letter]))
    return layered_svg(figure.scene, figure.size, over=parts)
