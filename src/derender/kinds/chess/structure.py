"""A position on a board."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from derender.kinds.base import Structure
from derender.scene.base import Box, Colour, Value
from derender.scene.lattice import Placed

Side = Literal["white", "black"]
Letter = Annotated[str, Field(pattern=r"^[KQRBNPkqrbnp.]$", description="A piece as in FEN, or a dot for none.")]
NAMES = dict(zip("kqrbnp", ("king", "queen", "rook", "bishop", "knight", "pawn"), strict=True))
SQUARES = tuple(file + rank for rank in "87654321" for file in "abcdefgh")  # in FEN's order


def expanded(placement: str) -> str:
    """A letter or a dot for each of SQUARES. Raises ValueError."""
    if not re.fullmatch(r"[KQRBNPkqrbnp1-8/]{1,80}", placement) or placement.count("/") != 7:
        raise ValueError("a position is eight ranks of piece letters and digits, with / between them")
    ranks = re.sub(r"\d", lambda digit: "." * int(digit[0]), placement).split("/")
    for number, rank in zip("87654321", ranks, strict=True):
        if len(rank) != 8:
            raise ValueError(f"rank {number} has {len(rank)} squares")
    return "".join(ranks)


def compressed(letters: Sequence[str]) -> str:
    ranks = "/".join("".join(letters[k : k + 8]) for k in range(0, 64, 8))
    return re.sub(r"\.+", lambda run: str(len(run[0])), ranks)


def side_of(letter: str) -> Side:
    return "white" if letter.isupper() else "black"


def name_of(letter: str) -> str:
    return "empty" if letter == "." else f"{side_of(letter)} {NAMES[letter.lower()]}"


class Doubt(Value):
    square: str = Field(pattern=r"^[a-h][1-8]$")
    probability: float = Field(ge=0, le=1, description="Of what the position has there.")
    alternative: Letter


class Chess(Placed, Structure):
    fen: Annotated[str, AfterValidator(lambda fen: compressed(expanded(fen)))] = Field(
        description="FEN's first field. A picture does not show the others."
    )
    bottom: Side = Field(default="white", description="The side whose first rank is at the bottom of the picture.")
    side_from: Literal["coordinates", "assumed", "user"] = "assumed"
    colors: tuple[Colour, Colour] = Field(default=((240, 217, 181), (181, 136, 99)), description="Of a8 and of b8.")
    doubts: tuple[Doubt, ...] = ()
    hinted: tuple[str, ...] = Field(default=(), description="The squares that a user has set.")
    ink: tuple[str, ...] = ()

    @property
    def letters(self) -> str:
        return expanded(self.fen)

    def square_box(self, index: int) -> Box:
        """Of one of SQUARES."""
        return self.cell_box(divmod(index if self.bottom == "white" else 63 - index, 8), (8, 8))
