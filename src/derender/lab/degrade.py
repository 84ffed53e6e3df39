"""Degradations: what a picture suffers between the program that drew it and the person who wants its data.

- `degrade` and its parts are for training. They move nothing, so labels stay true.
- `captured` does one named thing, and says how that moved the picture.
- `staged` is for figures of rows and columns, whose truth has no places, and goes as far as a photograph's perspective.
"""

from __future__ import annotations

import cmath
import io
import math
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.Image import Resampling

from derender.draw.font import load_font
from derender.lab.fonts import font_path
from derender.scene.base import Array


def degrade(pixels: Array, rng: Random, detail: float) -> Array:
    """(H, W, 3) uint8. `detail` is the size of the print in pixels, and bounds the harm so that it stays legible."""
    if rng.random() < 0.08:
        pixels = greyscale(pixels)
    if rng.random() < 0.08 and detail > 9 and _is_black_on_white(pixels):
        pixels = scan(pixels, rng)
    if rng.random() < 0.2:
        pixels = resample(pixels, rng.uniform(min(0.95, max(0.4, 7.5 / detail)), 1), rng)
    elif rng.random() < 0.2:
        pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.35, min(1.2, 0.07 * detail + 0.1)))
    if rng.random() < 0.1:
        pixels = fade(pixels, rng)
    if rng.random() < 0.06:
        pixels = add_noise(pixels, rng.uniform(2, 8), rng)
    if rng.random() < 0.25:
        pixels = compress(pixels, rng.randint(35, 92))
    return pixels


def _is_black_on_white(pixels: Array) -> bool:
    darkest, usual = np.quantile(pixels[::3, ::3, 1], (0.01, 0.5))
    return bool(darkest < 70 and usual > 220)


def greyscale(pixels: Array) -> Array:
    return cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def scan(pixels: Array, rng: Random) -> Array:
    """Ragged black and white, with strokes grown or worn thin, and specks of dust."""
    grey = add_noise(cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (0, 0), 0.6), rng.uniform(3, 16), rng)
    level, slope = rng.uniform(140, 200), rng.uniform(1.8, 5)
    grey = cv2.LUT(grey, np.clip(128 + slope * (np.arange(256) - level), 0, 255).astype(np.uint8))
    for _ in range(rng.choice((0, 0, 4, 20))):
        grey[rng.randrange(grey.shape[0]), rng.randrange(grey.shape[1])] = rng.randrange(160)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def resample(pixels: Array, scale: float, rng: Random) -> Array:
    """A small picture that was enlarged."""
    small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    method = rng.choice((cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_CUBIC, cv2.INTER_NEAREST_EXACT))
    return cv2.resize(small, pixels.shape[1::-1], interpolation=method)


def fade(pixels: Array, rng: Random) -> Array:
    """Pale ink on tinted paper."""
    black, white = rng.uniform(0, 80), np.array([rng.uniform(225, 255) for _ in range(3)])
    return cv2.LUT(pixels, np.linspace(black, white, 256).astype(np.uint8)[:, None])


def add_noise(pixels: Array, sigma: float, rng: Random) -> Array:
    noise = np.random.default_rng(rng.getrandbits(32)).standard_normal(pixels.shape[:2], np.float32) * sigma
    noisy: Array = np.clip(pixels + (noise[..., None] if pixels.ndim == 3 else noise), 0, 255).astype(np.uint8)
    return noisy


def compress(pixels: Array, quality: int) -> Array:
    decoded = cv2.imdecode(cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))[1], cv2.IMREAD_COLOR)
    return np.asarray(decoded)


def encoded(image: Image.Image, jpeg: int | None = None) -> bytes:
    """A JPEG of that quality, or else a PNG."""
    file = io.BytesIO()
    if jpeg is None:
        image.save(file, "PNG", compress_level=1)
    else:
        image.save(file, "JPEG", quality=jpeg)
    return file.getvalue()


def recompressed(image: Image.Image, quality: int) -> Image.Image:
    return Image.open(io.BytesIO(encoded(image, quality)))


class Move(NamedTuple):
    """Takes a point z to `times` z + `plus`."""

    times: complex = 1
    plus: complex = 0


Moved = tuple[Image.Image, Move]


def _rescaled(image: Image.Image, rng: Random) -> Moved:
    by = rng.uniform(0.7, 0.9) if rng.random() < 0.6 else rng.uniform(1.15, 1.7)
    size = int(image.width * by), int(image.height * by)
    method = rng.choice((Resampling.BILINEAR, Resampling.BICUBIC, Resampling.LANCZOS))
    return image.resize(size, method, (0, 0, size[0] / by - 1e-6, size[1] / by - 1e-6)), Move(by)


def _compressed(image: Image.Image, rng: Random) -> Moved:
    """The first of two times. It is then cut, so that the second time's blocks lie elsewhere."""
    image = recompressed(image, rng.randint(70, 90))
    x, y = rng.randint(1, 3), rng.randint(1, 3)
    return image.crop((x, y, *image.size)), Move(plus=-complex(x, y))


def _tilted(image: Image.Image, rng: Random) -> Moved:
    degrees = rng.choice((-1, 1)) * rng.uniform(0.8, 1.2)
    paper = image.getpixel((1, 1))
    turned = image.rotate(degrees, Resampling.BICUBIC, expand=True, fillcolor=paper)
    times = cmath.rect(1, -math.radians(degrees))
    return turned, Move(times, complex(*turned.size) / 2 - times * complex(*image.size) / 2)


def _in_browser(image: Image.Image, rng: Random) -> Moved:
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


CAPTURES: dict[str, Callable[[Image.Image, Random], Moved]] = {
    "clean": lambda image, _: (image, Move()),
    "rescaled": _rescaled,
    "jpeg twice": _compressed,
    "screenshot": _in_browser,
    "grey": lambda image, _: (image.convert("L"), Move()),
    "tilted": _tilted,
}


def captured(image: Image.Image, name: str, rng: Random) -> tuple[bytes, Move]:
    image, move = CAPTURES[name](image, rng)
    return encoded(image, rng.randint(60, 85) if name == "jpeg twice" else None), move


SETTINGS = ("plain", "jpeg", "screenshot", "turned", "photo")


def setting_for(seed: int) -> str:
    """Three in seven are plain."""
    return (*SETTINGS, "plain", "plain")[seed % 7]


def staged(figure: Image.Image, setting: str, rng: Random) -> bytes:
    """PNG or JPEG."""
    if setting not in SETTINGS:
        raise ValueError(f"no setting {setting!r}: choose from {', '.join(SETTINGS)}")
    figure = figure.convert("RGB")
    if setting == "screenshot":
        figure = _in_window(figure, rng)
    elif setting in ("turned", "photo"):
        figure = _askew(figure, rng, setting == "photo")
    return encoded(figure, rng.randint(75, 92) if setting in ("jpeg", "photo") else None)


def _in_window(figure: Image.Image, rng: Random) -> Image.Image:
    left, top = rng.randint(150, 220), rng.randint(90, 130)
    page = Image.new(
        "RGB", (left + figure.width + rng.randint(30, 200), top + figure.height + rng.randint(30, 90)), "white"
    )
    pen = ImageDraw.Draw(page)
    pen.rectangle((0, 0, page.width, 36), rng.choice(["#24292f", "#3b5998", "#dee1e6"]))
    pen.rectangle((0, 37, 120, page.height), "#f3f4f6")
    pen.text((14, 10), "Puzzle of the day", "#999999", load_font(14))
    for k, word in enumerate(("Home", "Archive", "Settings")):
        pen.text((14, 60 + 28 * k), word, "#333333", load_font(13))
    page.paste(figure, (left, top))
    return page


def _askew(figure: Image.Image, rng: Random, photographed: bool) -> Image.Image:
    width, height = figure.size
    margin, turn = round(0.12 * max(figure.size)) + 8, np.radians(rng.choice([-1, 1]) * rng.uniform(0.7, 5))
    flat = np.array([0, width, width + 1j * height, 1j * height])
    lean = 0.045 * min(figure.size) * photographed
    moved = (flat - flat[2] / 2) * np.exp(1j * turn) + flat[2] / 2 + margin * (1 + 1j)
    moved += [complex(rng.uniform(-lean, lean), rng.uniform(-lean, lean)) for _ in range(4)]
    warp = cv2.getPerspectiveTransform(*(np.c_[z.real, z.imag].astype(np.float32) for z in (flat, moved)))
    pixels = cv2.warpPerspective(
        np.asarray(figure), warp, (width + 2 * margin, height + 2 * margin), borderValue=(255,) * 3
    )
    if photographed:
        noise = np.random.default_rng(rng.getrandbits(32))
        light = cv2.resize(noise.uniform(0.76, 0.88, (2, 2)), pixels.shape[1::-1])[..., None]
        shot = 18 + cv2.GaussianBlur(pixels, (0, 0), 0.6) * light + noise.normal(0, 3, pixels.shape)
        pixels = shot.clip(0, 255).astype(np.uint8)
    return Image.fromarray(pixels)
