"""Icons, from the system's icon fonts. With none of those, they are simple signs."""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from derender.lab.generate.graph.paint.canvas import FINE, Array, Canvas, Rect
from derender.lab.generate.graph.paint.drawn.style import system_fonts
from derender.lab.generate.graph.paint.icons import draw_litter
from derender.lab.generate.graph.paint.look import BLACK, WHITE, Look, mixed
from derender.lab.generate.graph.paint.outlines import ring, rounded

# The stem of each font's file, and the code points of its pictures.
ICON_FONTS = {
    "materialdesignicons-webfont": range(0xF002, 0xF660),
    "fontawesome-webfont": range(0xF000, 0xF2E0),
    "Symbola_hint": range(0x1F300, 0x1F6C5),
    "NotoColorEmoji": range(0x1F300, 0x1F6C5),
}
GLYPH_PX = 109  # the only size that the emoji have
TILES = ("square", "square", "square", "rounded", "disc", "polygon", "ringed", "bare", "bare", "bare", "bare")


@cache
def _face(stem: str) -> ImageFont.FreeTypeFont | None:
    paths = system_fonts((stem,))
    return ImageFont.truetype(paths[0], GLYPH_PX, layout_engine=ImageFont.Layout.BASIC) if paths else None


def _glyph(look: Look, coloured: bool) -> Array | None:
    """(H, W, 4) bytes, cut to its ink. Unless it is an emoji it is white."""
    stem = "NotoColorEmoji" if coloured else look.rng.choices(list(ICON_FONTS)[:3], [3, 1, 3])[0]
    face, image = _face(stem), Image.new("RGBA", (2 * GLYPH_PX, 2 * GLYPH_PX))
    for _ in range(5 if face else 0):
        character = chr(look.rng.choice(ICON_FONTS[stem]))
        ImageDraw.Draw(image).text((GLYPH_PX, GLYPH_PX), character, WHITE, face, "mm", embedded_color=coloured)
        box = image.getbbox()
        if box and min(box[2] - box[0], box[3] - box[1]) > 0.55 * GLYPH_PX:
            return np.array(image.crop(box))
    return None


def draw_glyph(canvas: Canvas, look: Look, room: Rect, ink: tuple[int, int, int] | None) -> None:
    """It is stretched to fill the room. With no `ink` it has its own colours."""
    glyph = _glyph(look, coloured=ink is None)
    x, y = round(room.low.real * FINE), round(room.low.imag * FINE)
    part = canvas.fine[max(y, 0) : round(room.high.imag * FINE), max(x, 0) : round(room.high.real * FINE)]
    if glyph is None or not part.size:
        draw_litter(canvas, look, room.centre, min(room.size.real, room.size.imag) / 2, ink or look.ink)
        return
    glyph = cv2.resize(glyph, part.shape[1::-1])
    inked = (glyph[..., 3] > 127).view(np.uint8)
    if ink and min(part.shape[:2]) > 25 * FINE and look.chance(0.65):  # Only the outlines of its solid parts stay.
        pen = np.ones((2 * look.rng.randint(2, 6) + 1,) * 2, np.uint8)
        inked[cv2.erode(inked, pen, borderValue=(0,)) > 0] = 0
    part[inked.view(bool)] = ink or glyph[inked.view(bool), :3]


def draw_icon(canvas: Canvas, look: Look, rect: Rect, tile: str) -> None:
    """A glyph by itself, or on one of the `TILES`."""
    rng, colour = look.rng, look.tint(0.15, 0.6)
    bright = mixed(colour, WHITE, 0.5) if look.dark else colour
    if tile == "bare":
        canvas.fill(rect.grown(-0.15 * rect.size.imag).corners, canvas.colour_at(rect.low + 1 + 1j))
        draw_glyph(canvas, look, rect, rng.choice([None, None, bright, bright, bright, look.ink]))
        return
    outlines = {"square": rect.corners, "rounded": rounded(rect, 0.15 * rect.size.real)}
    outline = outlines.get(tile, rect.at(ring(rng.choice([6, 7, 8]), 0.75) * 1.05 if tile == "polygon" else ring()))
    if tile == "ringed":
        canvas.fill(outline, look.ground)
        canvas.stroke(outline, bright, rng.uniform(1, 3), closed=True)
    else:
        canvas.fill(outline, colour, (mixed(colour, rng.choice([WHITE, BLACK]), 0.3), 1j) if look.chance(0.5) else None)
    share = rng.uniform(0.6, 0.82) if tile in outlines else rng.uniform(0.5, 0.68)
    draw_glyph(canvas, look, Rect(rect.centre, share * rect.size), bright if tile == "ringed" else WHITE)
