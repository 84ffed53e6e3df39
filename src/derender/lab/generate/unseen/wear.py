"""What a picture suffers between the program that drew it and the person who wants its data."""

from __future__ import annotations

import cmath
import io
import math
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from derender.kinds.geometry.structure import Geometry
from derender.kinds.shapes.compare import Truth as ShapesTruth
from derender.lab.generate.chart.looks import font_path
from derender.scene.base import Array, Value

Resampling = Image.Resampling


class Move(NamedTuple):
    """Takes a point z to `times` z + `plus`."""

    times: complex = 1
    plus: complex = 0


Worn = tuple[Image.Image, Move]


def _rescaled(image: Image.Image, rng: Random) -> Worn:
    by = rng.uniform(0.7, 0.9) if rng.random() < 0.6 else rng.uniform(1.15, 1.7)
    size = int(image.width * by), int(image.height * by)
    method = rng.choice((Resampling.BILINEAR, Resampling.BICUBIC, Resampling.LANCZOS))
    return image.resize(size, method, (0, 0, size[0] / by - 1e-6, size[1] / by - 1e-6)), Move(by)


def _compressed(image: Image.Image, rng: Random) -> Worn:
    """The first of two times. It is then cut, so that the second time's blocks lie elsewhere."""
    image.save(file := io.BytesIO(), "JPEG", quality=rng.randint(70, 90))
    x, y = rng.randint(1, 3), rng.randint(1, 3)
    return Image.open(file).crop((x, y, *image.size)), Move(plus=-complex(x, y))


def _tilted(image: Image.Image, rng: Random) -> Worn:
    degrees = rng.choice((-1, 1)) * rng.uniform(0.8, 1.2)
    paper = image.getpixel((1, 1))
    turned = image.rotate(degrees, Resampling.BICUBIC, expand=True, fillcolor=paper)
    times = cmath.rect(1, -math.radians(degrees))
    return turned, Move(times, complex(*turned.size) / 2 - times * complex(*image.size) / 2)


def _in_browser(image: Image.Image, rng: Random) -> Worn:
    """Under tabs, an address and a heading, and over a line of the page's text."""
    left, top = rng.randint(20, 160), rng.randint(140, 170)
    size = max(760, left + image.width + rng.randint(40, 200)), top + image.height + rng.randint(50, 110)
    strip, bar, field, ink = rng.choice((
        ("#dee1e6", "#ffffff", "#f1f3f4", "#3c4043"), ("#202124", "#35363a", "#202124", "#e8eaed"),
        ("#f0f0f4", "#f9f9fb", "#ededf0", "#15141a"), ("#d3e3fd", "#ffffff", "#edf2fa", "#1f1f1f"),
    ))  # fmt: skip
    fine = 2  # Pillow does not anti-alias
    page = Image.new("RGB", (size[0] * fine, size[1] * fine), "white")
    pen, font = ImageDraw.Draw(page), font_path(rng.choice(("Roboto", "Source Sans Pro")))

    def box(x0: float, y0: float, x1: float, y1: float, colour: str, radius: float = 0) -> None:
        pen.rounded_rectangle((x0 * fine, y0 * fine, x1 * fine - 1, y1 * fine - 1), radius * fine, colour)

    def write(x: float, y: float, text: str, px: int, colour: str) -> None:
        pen.text((x * fine, y * fine), text, colour, ImageFont.truetype(font, px * fine), "lm")

    box(0, 0, size[0], 40, strip)
    box(80, 7, 300, 52, bar, 8)
    box(0, 40, size[0], 82, bar)
    box(0, 82, size[0], 83, "#c8cacd")
    box(110, 46, size[0] - 80, 76, field, 15)
    box(size[0] - 14, 83, *size, "#f1f1f1")
    box(size[0] - 11, 100, size[0] - 3, 300, "#c1c1c1", 4)
    for k, colour in enumerate(("#ff5f57", "#febc2e", "#28c840")):
        box(14 + 20 * k, 15, 26 + 20 * k, 27, colour, 6)
    write(96, 24, "Field notes 2024", 13, ink)
    write(278, 23, "×      +", 17, ink)
    write(18, 60, "‹      ›      o", 19, ink)
    write(134, 61, "example.org/reports/2024/figure-3", 14, ink)
    write(left, 114, rng.choice(("What the survey found", "Appendix B", "Part 2: the results")), 22, "#111111")
    write(left, top + image.height + 26, "Published 12 March. The method is described on the next page.", 14, "#444444")
    page = page.reduce(fine)
    page.paste(image, (left, top))
    return page, Move(plus=complex(left, top))


WEARS: dict[str, Callable[[Image.Image, Random], Worn]] = {
    "clean": lambda image, _: (image, Move()),
    "rescaled": _rescaled,
    "jpeg twice": _compressed,
    "screenshot": _in_browser,
    "grey": lambda image, _: (image.convert("L"), Move()),
    "tilted": _tilted,
}


def worn(image: Image.Image, wear: str, rng: Random) -> tuple[bytes, Move]:
    image, move = WEARS[wear](image, rng)
    if WEARS[wear] is _compressed:
        image.save(file := io.BytesIO(), "JPEG", quality=rng.randint(60, 85))
    else:
        image.save(file := io.BytesIO(), "PNG", compress_level=3)
    return file.getvalue(), move


def carried(truth: Value, move: Move, outlines: Sequence[Array]) -> Value:
    """With the places that are scored where the wear has put them."""
    if isinstance(truth, ShapesTruth):
        spines = [move.times * outline + move.plus for outline in outlines]
        boxes = [tuple(map(float, (z.real.min(), z.imag.min(), z.real.max(), z.imag.max()))) for z in spines]
        objects = (one.model_copy(update={"box": box}) for one, box in zip(truth.objects, boxes, strict=True))
        return truth.model_copy(update={"objects": tuple(objects)})
    if isinstance(truth, Geometry):
        places = [move.times * complex(*point.at) + move.plus for point in truth.points]
        points = (one.model_copy(update={"at": (z.real, z.imag)}) for one, z in zip(truth.points, places, strict=True))
        circles = (one.model_copy(update={"radius": one.radius * abs(move.times)}) for one in truth.circles)
        return truth.model_copy(update={"points": tuple(points), "circles": tuple(circles)})
    return truth
