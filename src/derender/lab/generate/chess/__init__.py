"""Seeded boards in the shipped font. The network has seen that set, so these test the finder and the coordinates."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from derender.draw.font import load_font
from derender.kinds.chess.rules import faults
from derender.kinds.chess.structure import Chess, Side, compressed
from derender.lab.cases import Question
from derender.lab.degrade import setting_for, staged
from derender.lab.generate.chess.boards import GROUNDS, highlight, put_pieces, squares
from derender.lab.generate.chess.pieces import shipped_set
from derender.lab.generate.samples import Sample

STYLES = GROUNDS


def random_position(rng: Random) -> str:
    """A letter or a dot for each square. It is lawful, and each side keeps mostly to its own half."""
    while True:
        letters = ["."] * 64
        for men in ("QRRBBNNPPPPPPPP", "qrrbbnnpppppppp"):
            for piece in [*rng.sample(men, rng.randint(2, 15)), "K" if men.isupper() else "k"]:
                row = min(int(rng.expovariate(0.5)) + (piece in "Pp"), 6)
                letters[8 * (7 - row if men.isupper() else row) + rng.randrange(8)] = piece
        if not any(faults("".join(letters))):
            return "".join(letters)


def draw_board(letters: str, style: str, side: int, bottom: Side, labels: str | None, seed: int = 0) -> Image.Image:
    """`side` is a square's, in pixels. `labels` puts the coordinates `beside` the board, or `inside` its squares."""
    rng, step = np.random.default_rng(seed), 1 if bottom == "white" else -1
    board, printed = squares(style, side, rng), style in ("hatched", "dithered")
    highlight(board, 2 * (not printed), rng)
    put_pieces(board, [letters[::step][k : k + 8] for k in range(0, 64, 8)], shipped_set(), printed * (1 + side // 40))
    margin = side * 2 // 3 if labels == "beside" else 3 * printed
    image = Image.new("RGB", (8 * side + 2 * margin,) * 2, "white")
    pen, end = ImageDraw.Draw(image), margin + 8 * side
    pen.rectangle((margin - 2, margin - 2, end + 1, end + 1), "black")
    image.paste(Image.fromarray(board.round().astype(np.uint8)), (margin, margin))
    for k, (rank, file) in enumerate(zip("87654321"[::step], "abcdefgh"[::step], strict=True)):
        if labels == "beside":
            pen.text((margin / 2, margin + (k + 0.5) * side), rank, "black", load_font(side // 3), "mm")
            pen.text((margin + (k + 0.5) * side, end + margin / 2), file, "black", load_font(side // 3), "mm")
        elif labels == "inside":
            ink = tuple(board[(k ^ 1) * side + 1, side - 2].astype(int).tolist())
            pen.text((margin + 0.05 * side, margin + (k + 0.07) * side), rank, ink, load_font(side // 5, True), "lt")
    return image


def generate(seed: int, style: str, setting: str | None = None) -> tuple[bytes, Chess]:
    rng = Random(f"{style} {seed}")
    letters, labels = (
        random_position(rng),
        rng.choice([None, "beside", "inside" if style in ("plain", "wood") else "beside"]),
    )
    bottom: Side = "black" if labels and rng.random() < 0.5 else "white"
    image = draw_board(letters, style, rng.randint(48 if labels == "inside" else 28, 72), bottom, labels, seed)
    return staged(image, setting or setting_for(seed), rng), Chess(fen=compressed(letters), bottom=bottom)


def samples(seeds: range) -> Iterator[Sample]:
    for style, seed in product(STYLES, seeds):
        picture, truth = generate(seed, style)
        question = Question(question="How many white pawns are there?", answer=str(truth.fen.count("P")))
        yield Sample(f"{style}-{seed}", f"{style} {setting_for(seed)}", picture, truth, (question,))
