"""The panels that hold no data to read: micrographs, photographs, blots and illustrations."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from random import Random

import cv2
import numpy as np
import skia

from derender.lab.generate.chart.paint import words
from derender.lab.generate.chart.paint.notes import paint_arrow
from derender.lab.generate.chart.paint.sheet import Brush, Font, Pen, corners, ring
from derender.lab.generate.chart.paint.styles import any_colour, mix
from derender.lab.generate.pages.sheets import BLACK, EM, WHITE, Tile, fitted, light_theme, trimmed
from derender.scene.base import Array, Box


def paint_picture(rng: Random, ems: complex) -> Array:
    tile, font = Tile(ems), light_theme(rng).font
    painters = _micrographs, _blot, _cartoon, _tangle, _tracks, _venn
    rng.choices(painters, (5, 8, 2.5, 1.5, 2, 0.6))[0](tile, rng, font)
    return trimmed(tile.pixels)


def _noise(rng: Random, size: tuple[int, int], finest: int) -> Array:
    """At several scales, with a spread of about 1."""
    random, slope = np.random.default_rng(rng.getrandbits(32)), rng.uniform(0, 0.7)
    counts = [count for count in (3, 7, 16, 40, 90) if count <= finest]
    octaves = (random.normal(size=(count, count)).astype(np.float32) / count**slope for count in counts)
    field = np.sum([cv2.resize(one, size, interpolation=cv2.INTER_CUBIC) for one in octaves], axis=0)
    return np.asarray(field / (field.std() + 1e-6))


def place(tile: Tile, pixels: Array, x: float, y: float) -> None:
    opaque = cv2.cvtColor(pixels.clip(0, 255).astype(np.uint8), cv2.COLOR_RGB2RGBA)
    tile.canvas.drawImage(skia.Image.fromarray(opaque, colorType=skia.kRGBA_8888_ColorType), x, y)


def _micrographs(tile: Tile, rng: Random, font: Font) -> None:
    """Fluorescent, stained or grey tiles in rows and columns, or one photograph."""
    side, gap = EM * rng.uniform(5, 26), rng.choice((0, 1, 2, 3, 6))
    left, top = (EM * rng.choice((0, 0, 1.6, most)) for most in (4, 2.8))
    columns, rows = (max(1, round(room / side)) for room in (tile.extent.real - left, tile.extent.imag - top))
    width, height = (tile.extent.real - left) / columns, (tile.extent.imag - top) / rows
    size = max(4, int(width - gap)), max(4, int(height - gap))
    grey = mix(BLACK, WHITE, rng.uniform(0.3, 0.9))
    ground = rng.choice((BLACK, BLACK, BLACK, WHITE, (240, 225, 235), grey, grey, any_colour(rng)))
    stains = [rng.choice((BLACK, WHITE)) if ground == grey else any_colour(rng) for _ in range(3)]
    level, sharpness, finest = rng.uniform(-0.6, 1.4), rng.uniform(0.4, 3), rng.choice((7, 16, 40, 90, 90))
    for column, row in np.ndindex(columns, rows):
        pixels = np.full((*size[::-1], 3), ground, np.float32)
        for stain in rng.sample(stains, rng.randint(1, 3)):
            pixels += ((_noise(rng, size, finest) - level) * sharpness).clip(0, 1)[..., None] * (stain - pixels)
        x, y = left + column * width, top + row * height
        place(tile, pixels, x, y)
        if rng.random() < 0.3:
            end = complex(x + size[0] - 4, y + size[1] - 5)
            tile.stroke([end - 0.2 * width, end], Pen(WHITE, 1.5))
            tile.write(words.code(rng), complex(x + 3, y + EM), replace(font, colour=WHITE), "name", 0)
        if top and not row:
            tile.write(fitted(words.phrase(rng, 1, 2), font, width), complex(x + width / 2, y - 6), font, "name")
        if left and not column:
            name, angle = (
                fitted(words.phrase(rng, 1, 2), font, height if left < 2 * EM else left),
                -90 * (left < 2 * EM),
            )
            tile.write(name, complex(left / 2, y + height / 2), font, "name", angle=angle)


def _blot(tile: Tile, rng: Random, font: Font) -> None:
    """Strips of dark bands in lanes, under slanted names or rows of signs, with weights and antibodies beside."""
    left, right = EM * rng.uniform(2, 5), tile.extent.real - EM * rng.choice((0.2, 2.5, 4))
    top = min(EM * rng.uniform(1.5, 6), 0.45 * tile.extent.imag)
    lanes, strips = max(2, int((right - left) / EM / rng.uniform(1.3, 3.5))), rng.choice((1, 0, 0, 0, 0))
    strips = strips or max(1, int((tile.extent.imag - top) / EM / rng.uniform(2, 5)))
    pitch, angle = (right - left) / lanes, rng.choice((0, 0, -45, -90))
    for lane in range(lanes):
        x = left + (lane + 0.5) * pitch
        if angle:
            tile.write(fitted(words.phrase(rng, 1, 2), font, top), complex(x, top - 3), font, "name", 0, angle)
        for y in () if angle else np.arange(top - 0.7 * EM, 0.4 * EM, -1.25 * EM).tolist():
            tile.write(rng.choice(("+", "−", "+", "−", "0", "24", "WT")), complex(x, y), font, "name")
    dark, framed, blocks = rng.random() < 0.12, rng.random() < 0.7, rng.choice((1, 1, 2, 3))
    for block in range(blocks) if not angle and rng.random() < 0.6 else ():
        ends = left + (right - left) * (block + np.array([0.03, 0.97])) / blocks + 1j * (1.2 * EM + 0.2 * top % EM)
        tile.stroke(ends, Pen(BLACK, 0.8))
    cuts = top + (tile.extent.imag - top) * np.cumsum([0, *(rng.choice((1, 1, 1.8)) for _ in range(strips))])
    cuts = top + (cuts - top) / (cuts[-1] - top) * (tile.extent.imag - top)
    for start, end in pairwise(cuts.tolist()):
        counted = end - start > 2.6 * EM and rng.random() < 0.35  # with each band's strength under it
        box = left, start, right, end - (1.2 * EM if counted else rng.uniform(2, 5))
        _strip(tile, rng, box, lanes, dark, framed, blocks)
        for lane in range(lanes * counted):
            tile.write(f"{rng.random():.1f}", complex(left + (lane + 0.5) * pitch, end - 0.6 * EM), font, "name")
        y = (box[1] + box[3]) / 2
        tile.write(words.code(rng), complex(left - 3, y), font, "name", 1)
        tile.write(rng.choice(("– 55", "–130", "GAPDH", "Actin", "37")), complex(right + 2, y), font, "name", 0)


def _strip(tile: Tile, rng: Random, box: Box, lanes: int, dark: bool, framed: bool, blocks: int) -> None:
    width, height = max(8, int(box[2] - box[0])), max(4, int(box[3] - box[1]))
    bands, thickness = np.zeros((height, width), np.float32), rng.uniform(0.4, 2.8)
    for _ in range(rng.randint(1, 1 + height // 14)):
        y = rng.uniform(0.3, 0.7) * height if height < 30 else rng.uniform(0.1, 0.9) * height
        for lane in range(lanes):
            at, axes = (int((lane + 0.5) * width / lanes), int(y)), (int(0.4 * width / lanes), round(thickness))
            cv2.ellipse(bands, at, axes, 0, 0, 360, rng.choice((0, 1.3, 1.3, rng.random())), -1)
    shade = cv2.GaussianBlur(bands, (0, 0), rng.uniform(0.6, 1.5)).clip(0, 1)
    grey = rng.choice((rng.uniform(150, 240), rng.uniform(235, 254))) * (1 - shade) + rng.uniform(0, 7) * _noise(
        rng, (width, height), 16
    )
    place(tile, np.repeat((255 - grey if dark else grey)[..., None], 3, axis=2), box[0], box[1])
    for block in range(blocks):
        x0, x1 = box[0] + block * width / blocks, box[0] + (block + 1) * width / blocks - 3 * (blocks > 1)
        tile.fill(corners((x1, box[1], x1 + 3 * (blocks > 1), box[3])), Brush(WHITE))
        if framed:
            tile.stroke(corners((x0, box[1], x1, box[3])), Pen(BLACK, rng.choice((0.6, 1, 1.4))), closed=True)


def _anywhere(tile: Tile, rng: Random) -> complex:
    return complex(rng.uniform(0.12, 0.88) * tile.extent.real, rng.uniform(0.12, 0.88) * tile.extent.imag)


def _cartoon(tile: Tile, rng: Random, font: Font) -> None:
    """Shaded bodies with parts, as of cells, organs and apparatus, and a few names and arrows."""
    for _ in range(rng.randint(2, 7)):
        middle, size = _anywhere(tile, rng), min(tile.extent.real, tile.extent.imag) * rng.uniform(0.1, 0.35)
        for part in range(rng.randint(2, 12)):
            waves = sum(
                rng.uniform(0, 0.35) / k * np.cos(k * np.angle(ring(40)) + rng.uniform(0, 6)) for k in (1, 2, 3, 5)
            )
            outline = middle + size / (1 + part) ** 0.7 * ring(40) * (1 + waves)
            outline += 0.5 * size * bool(part) * complex(rng.uniform(-1, 1), rng.uniform(-1, 1))
            colour = mix(any_colour(rng), WHITE, rng.uniform(0, 0.7))
            tile.fill(outline, Brush(colour, fade_to=rng.choice((None, None, WHITE))))
            tile.stroke(outline, Pen(mix(colour, BLACK, 0.4), 0.7), closed=True)
        tile.write(words.phrase(rng, 1, 2), middle + 1j * size, font, "name")
        if rng.random() < 0.3:
            paint_arrow(tile, middle + size, middle + size + 3 * EM, Pen(BLACK, 1), 0.7 * EM)


def _tangle(tile: Tile, rng: Random, font: Font) -> None:
    """Coloured ribbons or beads, as of a protein."""
    colours, random = [any_colour(rng) for _ in range(rng.randint(1, 4))], np.random.default_rng(rng.getrandbits(32))
    count, width = max(1, round(tile.extent.real / tile.extent.imag)), rng.uniform(1.5, 6)
    for strand in range(rng.randint(25, 70) * count):
        middle = complex((strand % count + 0.5) * tile.extent.real / count, tile.extent.imag / 2)
        start = middle + complex(*random.normal(size=2) * (tile.extent.real / count, tile.extent.imag)) / 6
        path = start + np.cumsum(3 * np.exp(1j * (rng.uniform(0, 6) + np.cumsum(random.normal(0, 0.8, 14)))))
        tile.stroke(path, Pen(mix(rng.choice(colours), rng.choice((WHITE, BLACK)), rng.uniform(0, 0.5)), width))
    for _ in range(rng.randint(0, 5)):
        tile.write(words.code(rng), _anywhere(tile, rng), font, "name")


def _tracks(tile: Tile, rng: Random, font: Font) -> None:
    """Genes, domains or a schedule: blocks along level lines."""
    for y in np.arange(1.8 * EM, tile.extent.imag - EM, EM * rng.uniform(3, 6)).tolist():
        x, end = rng.uniform(3, 5) * EM, tile.extent.real * rng.uniform(0.8, 1)
        tile.write(words.code(rng), complex(x - 3, y), font, "name", 1)
        tile.stroke([complex(x, y), complex(end, y)], Pen(BLACK, rng.uniform(0.6, 2)))
        while (x := x + EM * rng.uniform(0, 3)) < end - 2 * EM:
            length = min(EM * rng.uniform(0.5, 6), end - x)
            tile.fill(corners((x, y - 0.5 * EM, x + length, y + 0.5 * EM)), Brush(any_colour(rng, 0.6)))
            if rng.random() < 0.6:
                tile.write(words.code(rng), complex(x + length / 2, y + rng.choice((0, -1.2)) * EM), font, "name")
            x += length
        for _ in range(rng.choice((0, 0, 1, 3))):  # loops between distant parts
            low, high = sorted(rng.uniform(5 * EM, end) for _ in "ab")
            turns = np.linspace(0, np.pi, 20)
            arc = (low + high) / 2 + (high - low) / 2 * np.cos(turns) + 1j * (y - 1.6 * EM * np.sin(turns))
            tile.stroke(arc, Pen(BLACK, 0.8, rng.choice(((), (2, 2)))))


def _venn(tile: Tile, rng: Random, font: Font) -> None:
    radius = 0.27 * min(tile.extent.real, tile.extent.imag)
    for way in ring(rng.randint(2, 3), rng.choice((0, 30))).tolist():
        middle = tile.extent / 2 + 0.55 * radius * way
        tile.fill(middle + radius * ring(40), Brush(any_colour(rng), rng.uniform(0.2, 0.6)))
        tile.stroke(middle + radius * ring(40), Pen(BLACK, 0.8), closed=True)
        tile.write(str(rng.randint(1, 900)), middle + 0.4 * radius * way, font, "name")
        tile.write(words.phrase(rng, 1, 1), middle + 1.15 * radius * way, font, "name")
