"""Pictures for a model to look at: whole or zoomed, plain or with elements marked."""

from __future__ import annotations

import math
from collections.abc import Sequence

from PIL import Image, ImageDraw

from derender.draw.font import load_font
from derender.kinds.reasoning import Item
from derender.pipeline.outputs import to_png
from derender.scene.base import Array, Box

# Providers scale anything larger down to about this.
LONGEST_SIDE_PX = 1568
ZOOMED_SIDE_PX = 768
MOST_ZOOM = 8
# In base64 this is 1 MB, the most that some MCP clients take.
MOST_BYTES = 750_000
MOST_MARKS = 60
MARK_COLOUR, LABEL_PX = (220, 0, 120), 13


def clipped(box: Sequence[float], size: tuple[int, int]) -> tuple[int, int, int, int]:
    """Widened to whole pixels. Raises ValueError if none of it is in the picture."""
    x0, y0 = max(0, math.floor(box[0])), max(0, math.floor(box[1]))
    x1, y1 = min(size[0], math.ceil(box[2])), min(size[1], math.ceil(box[3]))
    if x0 >= x1 or y0 >= y1:
        raise ValueError(f"The box holds none of the picture, which is {size[0]} x {size[1]}. A box is x0, y0, x1, y1.")
    return x0, y0, x1, y1


def view(pixels: Array, box: Box | None = None, marked: Sequence[Item] = ()) -> tuple[bytes, float]:
    """A PNG, and how many of its pixels there are to one of the picture's."""
    import numpy as np

    size = pixels.shape[1], pixels.shape[0]
    x0, y0, x1, y1 = clipped(box or (0, 0, *size), size)
    part = Image.fromarray(pixels[y0:y1, x0:x1])
    wanted = min(MOST_ZOOM, max(1, ZOOMED_SIDE_PX / max(part.size))) if box or marked else 1
    scale = min(wanted, LONGEST_SIDE_PX / max(part.size))
    while True:
        image = part.resize(
            (max(1, round(part.width * scale)), max(1, round(part.height * scale))), Image.Resampling.LANCZOS
        )
        _mark(image, marked[:MOST_MARKS], (x0, y0), scale)
        if len(data := to_png(np.asarray(image))) <= MOST_BYTES:
            return data, scale
        scale *= 0.9 * math.sqrt(MOST_BYTES / len(data))


def _mark(image: Image.Image, items: Sequence[Item], corner: tuple[int, int], scale: float) -> None:
    draw, font = ImageDraw.Draw(image), load_font(LABEL_PX)
    boxes = [[(side - corner[k % 2]) * scale for k, side in enumerate(item.element.box)] for item in items]
    for x0, y0, x1, y1 in boxes:
        draw.rectangle((x0 - 2, y0 - 2, x1 + 2, y1 + 2), outline=MARK_COLOUR, width=1)
    taken: list[Box] = []
    for item, (x0, y0, _, _) in zip(items, boxes, strict=True):
        width, height = font.getlength(item.token), LABEL_PX + 3
        x, y = max(0, min(x0, image.width - width)), max(0, min(y0 - 3, image.height) - height)
        while y + height < image.height and any(
            a < x + width and x < c and b < y + height and y < d for a, b, c, d in taken
        ):
            y += height
        taken.append((x, y, x + width, y + height))
        draw.text((x, y), item.token, MARK_COLOUR, font, stroke_width=2, stroke_fill="white")
