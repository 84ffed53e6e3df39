"""What printing, scanning and saving do to a picture. None of it moves anything, so labels stay true."""

from __future__ import annotations

from random import Random

import cv2
import numpy as np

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
