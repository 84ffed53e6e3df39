"""Piece sets as sprites: from chess fonts, and from folders of SVG or PNG files."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from derender.draw.font import REGULAR
from derender.scene.base import Array

PIECES = "KQRBNPkqrbnp"
SPRITE_PX = 96
PieceSet = dict[str, Array]  # (96, 96, 2) float32: brightness times cover, and cover

# The characters that stand for PIECES in each family of fonts.
UNICODE, MARROQUIN, CHEQ = "♔♕♖♗♘♙♚♛♜♝♞♟", "kqrbnplwtvmo", "kqrbhplwtnjo"
# Where Debian's packages put their chess fonts, under /usr/share.
FONTS = {
    "pychess/pieces/ttf/cheq.ttf": CHEQ,
    **{
        f"pychess/pieces/ttf/{name}.ttf": MARROQUIN
        for name in ("adventurer", "cases", "condal", "kingdom", "leipzig", "lucena", "maya", "merida", "usual")
    },
    "texlive/texmf-dist/fonts/opentype/public/skaknew/SkakNew-Diagram.otf": PIECES,
    "texlive/texmf-dist/fonts/opentype/public/skaknew/AlphaDia.otf": PIECES,
    "fonts/truetype/freefont/FreeSerif.ttf": UNICODE,
    "fonts/truetype/ancient-scripts/Symbola_hint.ttf": UNICODE,
    "fonts/truetype/noto/NotoSansSymbols2-Regular.ttf": UNICODE,
}
UNLIKE = (
    "ada",
    "makruk",
    "sittuyin",
    "metaltops",
    "Bauhaus",
    "Blindfold",
    "alfonso",
    "Fantasy2",
)  # other games' pieces, and abstract ones
NAMES = dict(zip("kqrbnp", ("King", "Queen", "Rook", "Bishop", "Knight", "Pawn"), strict=True))


@cache
def shipped_set() -> PieceSet:
    return font_set(REGULAR, UNICODE)


@cache
def installed_sets() -> dict[str, PieceSet]:
    """The shipped font's set, and those of the packages that the system has, by name."""
    shares = os.environ.get("XDG_DATA_DIRS", "/usr/share").split(os.pathsep)
    return {"shipped": shipped_set()} | {name: one for share in shares for name, one in _sets_in(Path(share))}


def _sets_in(share: Path) -> Iterator[tuple[str, PieceSet]]:
    for name, keys in FONTS.items():
        if (share / name).is_file():
            yield Path(name).stem, font_set(share / name, keys)
    short = {piece: "wb"[piece.islower()] + piece.lower() for piece in PIECES}
    for folder in sorted(path.parent for path in share.glob("pychess/pieces/*/wk.svg")):
        if folder.name not in UNLIKE:
            yield f"pychess-{folder.name}", {piece: _from_svg(folder / f"{short[piece]}.svg") for piece in PIECES}
    if (folder := share / "games/xboard/themes/default").is_dir():
        files = {piece: f"{'Black' if piece.islower() else 'White'}{NAMES[piece.lower()]}.svg" for piece in PIECES}
        yield "xboard", {piece: _from_svg(folder / file) for piece, file in files.items()}
    for folder in sorted(share.glob("scid/img/pieces/*")):
        strips = [Image.open(path) for path in sorted(folder.glob("*.png"))]
        if strips and folder.name not in UNLIKE:
            yield f"scid-{folder.name}", _from_strip(max(strips, key=lambda strip: strip.height))


def font_set(path: Path, keys: str) -> PieceSet:
    font, glyphs = ImageFont.truetype(path, 160), []
    for key in keys:
        page = Image.new("L", (320, 320))
        ImageDraw.Draw(page).text((60, 220), key, 255, font, anchor="ls")
        glyphs.append(np.asarray(page))
    return _fitted([np.dstack([255 - glyph, np.maximum(glyph, _silhouette(glyph))]) for glyph in glyphs])


def _silhouette(glyph: Array) -> Array:
    closed = cv2.morphologyEx(glyph, cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5)))
    outer = cv2.findContours((closed > 127).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.erode(cv2.drawContours(np.zeros_like(glyph), outer, -1, (255,), cv2.FILLED), np.ones((3, 3), np.uint8))


def _from_svg(path: Path) -> Array:
    import resvg_py

    png = resvg_py.svg_to_bytes(
        svg_path=str(path), width=2 * SPRITE_PX, height=2 * SPRITE_PX, skip_system_fonts=True, dpi=96
    )
    return _sprite(np.asarray(Image.open(io.BytesIO(bytes(png))).convert("LA")))


def _from_strip(strip: Image.Image) -> PieceSet:
    return dict(zip("PNBRQKpnbrqk", map(_sprite, np.hsplit(np.asarray(strip.convert("LA")), 12)), strict=True))


def _fitted(layers: list[Array]) -> PieceSet:
    """A font's pieces on one baseline, each centred, with the largest filling most of a square."""
    boxes = [cv2.boundingRect(np.ascontiguousarray(layer[..., 1])) for layer in layers]
    side = max(max(box[2:]) for box in boxes) / 0.84
    base = float(np.median([y + height for _, y, _, height in boxes]))
    sprites = {}
    for piece, layer, (x, _, width, _) in zip(PIECES, layers, boxes, strict=True):
        move = np.array([[1, 0, side / 2 - x - width / 2], [0, 1, 0.91 * side - base]])
        moved = cv2.warpAffine(layer, move, (round(side), round(side)), borderValue=(255, 0))
        sprites[piece] = _sprite(moved)
    return sprites


def _sprite(layer: Array) -> Array:
    levels = layer.astype(np.float32) / 255
    levels[..., 0] *= levels[..., 1]
    return cv2.resize(levels, (SPRITE_PX, SPRITE_PX), interpolation=cv2.INTER_AREA)
