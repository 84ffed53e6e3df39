"""From a drawing to a file: pixels, page furniture, stretching and compression."""

from __future__ import annotations

import io
from random import Random

from PIL import Image, ImageDraw, ImageFont

from derender.lab.fonts import font_path
from derender.lab.generate.chart.looks import FALLBACK_FONT, Look

BADGES = ("Figure 3", "Open data")
NOTES = (
    "Source: survey of 1,204 adults, March 3-17, 2021.",
    "Note: figures may not add up to 100% because of rounding.",
    "n = 48 in each group. Updated 12 May 2020.",
)


def rasterise(svg: str, look: Look) -> Image.Image:
    """With no font of the machine's, so that every machine draws the same."""
    import resvg_py

    fonts = [str(font_path(family)) for family in (look.font, FALLBACK_FONT)]
    png = resvg_py.svg_to_bytes(
        svg_string=svg, background=look.background, skip_system_fonts=True, font_files=fonts, font_family=look.font
    )
    return Image.open(io.BytesIO(bytes(png))).convert("RGB")


def furnish(chart: Image.Image, look: Look, rng: Random) -> Image.Image:
    """The chart on a page: a rule, a logo, buttons, a note full of numbers and a link."""
    left, top, right, bottom = rng.randint(8, 24), 44, rng.choice((12, 56)), 62
    page = Image.new("RGB", (chart.width + left + right, chart.height + top + bottom), look.background)
    page.paste(chart, (left, top))
    pen, accent = ImageDraw.Draw(page), rng.choice(("#2a6fdb", "#c8372d", "#1b8a6b"))
    font = ImageFont.truetype(font_path(look.font), look.font_px, layout_engine=ImageFont.Layout.BASIC)
    if rng.random() < 0.5:
        pen.rounded_rectangle((2, 2, page.width - 3, page.height - 3), 6, outline="#aaaaaa")
    else:
        pen.line((left, 8, page.width - left, 8), look.ink, 2)
    pen.rectangle((page.width - 110, 14, page.width - 16, 36), accent)
    pen.text((page.width - 63, 25), rng.choice(BADGES), "white", font, "mm")
    pen.text((left, page.height - 52), rng.choice(NOTES), "#8a8a8a", font)
    pen.text((left, page.height - 30), "Download the data", accent, font)
    for y in range(60, 200, 40) if right > 40 else ():
        pen.rounded_rectangle((page.width - 44, y, page.width - 14, y + 30), 4, outline="#aaaaaa")
        pen.regular_polygon((page.width - 29, y + 15, 7), rng.randint(3, 6), fill="#8a8a8a")
    return page


def save(image: Image.Image, stretch: float, jpeg: int | None) -> bytes:
    if stretch != 1:
        size = (round(image.width * max(stretch, 1)), round(image.height * max(1 / stretch, 1)))
        image = image.resize(size, Image.Resampling.BICUBIC)
    file = io.BytesIO()
    if jpeg is None:
        image.save(file, "PNG")
    else:
        image.save(file, "JPEG", quality=jpeg)
    return file.getvalue()
