"""PVD primitives painted by Pillow on a clear background, with the paper's two augmentations."""

from __future__ import annotations

import io
from collections.abc import Sequence
from random import Random

import cv2
import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFilter

from derender.lab.generate.vdlm.primitives import Index, Primitive
from derender.scene.base import Array

DOTTED_SHARE = 0.2  # of segments and paths have dots at their ends, which PVD does not mention


def coverage_of(shapes: Sequence[Primitive], size: Index, rng: Random) -> Image.Image:
    """Without anti-aliasing. They are of one colour, so one channel holds them."""
    image = Image.new("L", size)
    pen = ImageDraw.Draw(image)
    for shape in shapes:
        width = shape.get("line_width", 0)
        if shape["type"] == "circle":
            pen.circle(shape["center"], shape["radius"], None if width else 255, 255, width)
        elif "style" in shape:
            _closed(pen, shape, width)
        else:
            for edge in shape.get("edges", [shape["vertices"]]):
                pen.line(edge, 255, width)
            for corner in shape["vertices"] if "edges" in shape else ():  # or thick strokes would part at a bend
                pen.circle(corner, (width - 1) / 2, 255)
            if shape["type"] in ("line_segment", "path") and len(shapes) == 1 and rng.random() < DOTTED_SHARE:
                for end in (shape["vertices"][0], shape["vertices"][-1]):
                    pen.circle(end, 1.5 * width, 255)
    return image


def _closed(pen: ImageDraw.ImageDraw, shape: Primitive, width: int) -> None:
    """A polygon's stroke is centred on its vertices. Every other grows inwards."""
    if shape["type"] == "ellipse":
        turns = np.linspace(0, 2 * np.pi, 120, endpoint=False)
        rim = shape["major_axis_length"] * np.cos(turns) + 1j * shape["minor_axis_length"] * np.sin(turns)
        rim = complex(*shape["center"]) + rim * np.exp(-1j * np.radians(shape["rotation"]))
        corners = [(round(z.real), round(z.imag)) for z in rim]
    else:
        corners = shape["vertices"]
    if not width:
        pen.polygon(corners, 255)
    elif shape["type"] == "polygon":
        pen.line([*corners, *corners[:2]], 255, width, joint="curve")
    else:
        # As one ring with a slit: Pillow's own outline takes a mask as large as the picture.
        outer = shapely.Polygon(corners)
        inner = shapely.get_coordinates(outer.buffer(1 - width, join_style="mitre")).round().tolist()
        pen.polygon([*corners, corners[0], *map(tuple, inner), corners[0]], 255)
        # Pixels that meet only at their corners are traced apart.
        middle = shapely.get_coordinates(outer.buffer(-width / 2, join_style="mitre")).round().ravel().tolist()
        pen.line(middle, 255, 2)


def with_noise(coverage: Image.Image, rng: Random) -> Image.Image:
    """Specks of 1 to 3 px, on 1% to 5% of a band that reaches 1 to 3 px from the edges."""
    pixels, noise = np.array(coverage), np.random.default_rng(rng.getrandbits(32))
    kernel = np.ones((2 * rng.randint(1, 3) + 1,) * 2, np.uint8)
    band: Array = cv2.findNonZero(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, kernel)).reshape(-1, 2)
    specks = band[noise.random(len(band)) < rng.uniform(0.01, 0.05)]
    for (x, y), side, level in zip(
        specks, noise.integers(1, 4, len(specks)), noise.uniform(0.1, 1, len(specks)), strict=True
    ):
        pixels[y : y + side, x : x + side] = round(255 * level)
    return Image.fromarray(pixels)


def with_blur(coverage: Image.Image, rng: Random) -> Image.Image:
    return coverage.filter(ImageFilter.GaussianBlur(rng.uniform(0.1, 0.5)))


def png_of(coverage: Image.Image, colour: Sequence[int]) -> bytes:
    """With a palette, whose entry k is the colour at opacity k. That is a quarter of the bytes to compress."""
    image, file = coverage.copy(), io.BytesIO()
    image.putpalette([0, 0, 0, *list(colour) * 255])
    image.save(file, "PNG", transparency=bytes(range(256)), compress_level=1)
    return file.getvalue()
