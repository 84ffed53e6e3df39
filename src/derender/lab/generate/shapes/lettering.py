"""Text written onto a drawn sheet, by Pillow in the fonts that matplotlib ships."""

from __future__ import annotations

from pathlib import Path
from random import Random

import shapely
from PIL import Image, ImageDraw, ImageFont

from derender.kinds.shapes.compare import LabelledText
from derender.lab.generate.shapes.layout import MARGIN_PX, TRIES, Geometry, Sheet

FONTS = ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "DejaVuSansMono", "DejaVuSans-Oblique", "STIXGeneral")
WORDS = (
    "Start", "End", "north", "Area", "radius", "Figure 3", "Step two", "height", "Output", "water", "Speed (m/s)",
    "Total", "gap", "ABC", "Node B", "pressure", "Yes", "Time", "12 cm", "45°", "78%", "3.14", "2048", "x = 7",
)  # fmt: skip
SIZES_PX = (11, 12, 14, 16, 20, 26, 34)  # of the em; capitals of the smallest are 8 px high
# Turned text is drawn this much larger and shrunk, as turning a small bitmap would blur it.
OVERSAMPLING = 4


def write(image: Image.Image, sheet: Sheet) -> tuple[LabelledText, ...]:
    """Lines of text on the background and inside outlines, clear of all ink and of each other."""
    taken = [item.paint for item in sheet.items]
    middles = [item.hull.centroid for item in sheet.items]
    labels = []
    for words in sheet.rng.sample(WORDS, sheet.rng.randint(4, 7)):
        mask = _mask(sheet.rng, words)
        spots = [complex(middle.x, middle.y) for middle in middles] + [sheet.spot() for _ in range(TRIES)]
        for spot in spots:
            x, y = round(spot.real - mask.width / 2), round(spot.imag - mask.height / 2)
            box = (x, y, x + mask.width, y + mask.height)
            if _is_free(shapely.box(*box), sheet, taken):
                image.paste(sheet.rng.choice([(0, 0, 0), sheet.colour((255, 255, 0), (0, 255, 255))]), box, mask)
                # Two lines closer than this could be read as one.
                taken.append(shapely.box(*box).buffer(1.5 * min(*mask.size, max(SIZES_PX))))
                labels.append(LabelledText(text=words, box=box))
                break
    return tuple(labels)


def _is_free(box: Geometry, sheet: Sheet, taken: list[Geometry]) -> bool:
    return sheet.holds(box) and all(box.distance(ink) >= MARGIN_PX for ink in taken)


def _mask(rng: Random, words: str) -> Image.Image:
    import matplotlib

    angle = rng.choice([0, 0, 0, 0, 90, -90, rng.uniform(15, 70), -rng.uniform(15, 70)])
    scale = OVERSAMPLING if angle % 90 else 1
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", rng.choice(FONTS) + ".ttf")
    font = ImageFont.truetype(path, rng.choice(SIZES_PX) * scale, layout_engine=ImageFont.Layout.BASIC)
    em = round(font.size)
    mask = Image.new("L", (round(font.getlength(words)) + 2 * em, 3 * em))
    ImageDraw.Draw(mask).text((em, em), words, 255, font)
    mask = mask.rotate(angle, Image.Resampling.BICUBIC, expand=True).reduce(scale)
    return mask.crop(mask.getbbox())
