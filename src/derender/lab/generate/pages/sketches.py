"""Panels that the painters of charts and graphs lack: trees, diagrams of pictures and blocks, and bare traces."""

from __future__ import annotations

import cmath
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from derender.lab.generate.chart.paint import words
from derender.lab.generate.chart.paint.notes import paint_arrow
from derender.lab.generate.chart.paint.sheet import Brush, Font, Pen, corners, ring
from derender.lab.generate.chart.paint.styles import any_colour, mix
from derender.lab.generate.pages.pictures import paint_picture, place
from derender.lab.generate.pages.sheets import BLACK, EM, WHITE, Tile, fitted, light_theme, trimmed
from derender.scene.base import Array, Colour


def paint_tree(rng: Random, ems: complex) -> Array:
    """A phylogeny, with named leaves, collapsed clades and bars that name groups."""
    tile, font, pen = Tile(ems), light_theme(rng).font, Pen(BLACK, rng.uniform(0.6, 1.5))
    right, pitch = tile.extent.real * rng.uniform(0.5, 0.75), EM * rng.uniform(0.9, 2)
    even, collapsed, colour = rng.random() < 0.4, rng.choice((0, 0, 0.5)), font.colour
    font, nodes = replace(font, em=min(font.em, pitch), italic=rng.random() < 0.4), []
    for y in np.arange(EM, tile.extent.imag - EM / 2, pitch).tolist():
        at = complex(right * (1 if even else rng.uniform(0.65, 1)), y)
        colour = rng.choice((font.colour, any_colour(rng))) if rng.random() < 0.15 else colour
        name = fitted(words.phrase(rng, 1, 4), font, 0.9 * (tile.extent.real - at.real))
        tile.write(name, at + 3, replace(font, colour=colour), "name", 0)
        if rng.random() < collapsed:
            tile.stroke([at - 2 * EM, at - 0.4j * pitch, at + 0.4j * pitch], pen, closed=True)
            at -= 2 * EM
        nodes.append(at)
    step = right / len(nodes) ** 0.75
    while len(nodes) > 1:
        k = max(rng.sample(range(len(nodes) - 1), min(2, len(nodes) - 1)), key=lambda one: nodes[one].real)
        a, b = nodes[k : k + 2]
        x = max(0.8 * min(a.real, b.real) - 1, min(a.real, b.real) - step * rng.uniform(0.2, 1.5), 2)
        tile.stroke([a, complex(x, a.imag), complex(x, b.imag), b], pen)
        nodes[k : k + 2] = [complex(x, (a + b).imag / 2)]
    for top in np.arange(EM, tile.extent.imag - 5 * EM, 6 * EM).tolist() if rng.random() < 0.4 else ():
        tile.stroke(tile.extent.real - 3 + 1j * np.array([top, top + 5 * EM]), Pen(any_colour(rng), 2.5))
    return trimmed(tile.pixels)


def paint_collage(rng: Random, ems: complex) -> Array:
    """As slides and papers on machine learning have them: blocks, stacks, pictures and words, joined by arrows."""
    tile, font = Tile(ems), light_theme(rng).font
    columns, rows = (max(least, int(side / rng.uniform(7, 13))) for side, least in ((ems.real, 2), (ems.imag, 1)))
    cell = complex(tile.extent.real / columns, tile.extent.imag / rows)
    colours = [mix(any_colour(rng), WHITE, rng.uniform(0.1, 0.75)) for _ in range(rng.randint(1, 4))]
    broad, fill = rng.random() < 0.35, rng.uniform(0.24, 0.36)
    half = complex(fill * cell.real, min(fill * cell.imag, rng.uniform(1, 4) * EM))
    nodes = {
        (x, y): complex((x + 0.5) * cell.real, (y + 0.5) * cell.imag)
        for x, y in np.ndindex(columns, rows)
        if y == rows // 2 or rng.random() < 0.75
    }
    for _ in range(rng.choice((0, 0, 1, 2, 3))):  # groups
        x, y = rng.choice(list(nodes))
        end = min(columns, x + rng.randint(1, 3)) * cell.real - 3, min(rows, y + rng.randint(1, 3)) * cell.imag - 3
        outline = corners((x * cell.real + 3, y * cell.imag + 3, *end))
        tile.fill(outline, Brush(mix(rng.choice(colours), WHITE, rng.choice((0.7, 1)))))
        tile.stroke(outline, Pen((90, 90, 90), 0.8, rng.choice(((), (4, 3)))), closed=True)
    for (x, y), at in nodes.items():
        _node(tile, rng, at, half, rng.choice(colours), font)
        for key, chance in (((x + 1, y), 0.85), ((x, y + 1), 0.5), ((x + 1, y + 1), 0.1)):
            if key in nodes and rng.random() < chance:
                out = complex((key[0] - x) * (half.real + 2), (key[1] - y) * (half.imag + 2))
                start, stop = rng.choice(((at + out, nodes[key] - out),) * 3 + ((nodes[key] - out, at + out),))
                _arrow(tile, start, stop, colours[0] if broad else None)
    return trimmed(tile.pixels)


def _node(tile: Tile, rng: Random, at: complex, half: complex, colour: Colour, font: Font) -> None:
    sort = rng.choices(("block", "stack", "picture", "icon", "words", "cells"), (6, 2, 1.5, 2, 2, 1.5))[0]
    box = np.array(corners((-half.real, -half.imag, half.real, half.imag)))
    pen, name = Pen(mix(colour, BLACK, 0.6), 0.8), fitted(words.phrase(rng, 1, 3), font, 2 * half.real)
    if sort == "picture":
        size = max(4, int(2 * half.real)), max(4, int(2 * half.imag))
        place(tile, cv2.resize(paint_picture(rng, 9 + 7j), size), (at - half).real, (at - half).imag)
        return
    outlines = {
        "block": [box],
        "stack": [0.75 * box + k * (2.5 - 2j) for k in range(3, -3, -1)],
        "icon": [rng.uniform(0.3, 0.8) * min(half.real, half.imag) * ring(rng.choice((3, 4, 6, 20))) for _ in "ab"],
        "cells": [box.real / 5 + 0.4j * box.imag + 0.4 * k * half.real for k in range(-2, 3)],
    }
    for outline in outlines.get(sort, []):
        tile.fill(at + outline, Brush(colour, fade_to=rng.choice((None, None, WHITE))))
        tile.stroke(at + outline, pen, closed=True)
    tile.write(name, at + (0 if sort in ("block", "words") else 1j * half.imag), font, "name")


def _arrow(tile: Tile, start: complex, end: complex, broad: Colour | None) -> None:
    if broad is None:
        paint_arrow(tile, start, end, Pen(BLACK, 1), 0.7 * EM)
        return
    way, neck = cmath.rect(0.5 * EM, cmath.phase(end - start)), end - 0.4 * (end - start)
    sides = [[start + k * way, neck + k * way, neck + 2 * k * way] for k in (1j, -1j)]
    tile.fill([*sides[0], end, *sides[1][::-1]], Brush(mix(broad, BLACK, 0.2)))


def paint_traces(rng: Random, ems: complex) -> Array:
    """Recordings or spectra, one over another, with only a scale bar or one axis."""
    tile, font = Tile(ems), light_theme(rng).font
    count, random = rng.randint(1, max(1, int(ems.imag / 6))), np.random.default_rng(rng.getrandbits(32))
    xs, height = np.arange(2, tile.extent.real - 3 * EM), (tile.extent.imag - 3 * EM) / count
    for row in range(count):
        peaks = (random.random(len(xs)) < rng.choice((0.01, 0.03, 0.1))) * random.random(len(xs))
        tail = np.exp(-((np.arange(-20, 21) / rng.choice((0.7, 2, 8))) ** 2))
        ys = np.convolve(peaks, tail, "same")[: len(xs)] + random.normal(0, rng.choice((0.003, 0.03)), len(xs))
        ys = (ys - ys.min()) / np.ptp(ys) * 0.85 * height
        pen = Pen(rng.choice((BLACK, BLACK, any_colour(rng))), rng.uniform(0.5, 1.2))
        tile.stroke(xs + 1j * (EM + (row + 1) * height - ys), pen)
        tile.write(words.phrase(rng, 1, 2), complex(2, EM + row * height), font, "name", 0)
    end = tile.extent - EM * (2.5 + 1.5j)
    if rng.random() < 0.5:
        tile.stroke([end - 3 * EM, end, end - 2.5j * EM], Pen(BLACK, 1.2))
        tile.write("20 ms", end + EM * (-1.5 + 0.8j), font, "name")
    else:
        tile.stroke([complex(2, end.imag), end], Pen(BLACK, 1))
        for k, x in enumerate(np.linspace(EM, end.real, 6).tolist()):
            tile.write(str(k), complex(x, end.imag + 0.8 * EM), font, "name")
    return trimmed(tile.pixels)


def paint_bare_bars(rng: Random, ems: complex) -> Array:
    """A few bars or stacks that stand far apart with no axis line, so that nothing joins them."""
    tile, font = Tile(ems), light_theme(rng).font
    left, foot, count, parts = 4 * EM, tile.extent.imag - 2 * EM, rng.randint(2, 6), rng.choice((1, 1, 2, 3))
    colours, pitch = [any_colour(rng) for _ in range(parts)], (tile.extent.real - left) / count
    breadth, stacked, numbered = pitch * rng.uniform(0.35, 0.8), rng.random() < 0.5, rng.random() < 0.7
    for k, y in enumerate(np.linspace(foot, EM, rng.randint(4, 7)).tolist() if numbered else ()):
        tile.write(str(10 * k), complex(left - EM, y), font, "name", 1)
    for k in range(count):
        x, base = left + (k + 0.5) * pitch - breadth / 2, foot
        tile.write(fitted(words.phrase(rng, 1, 2), font, pitch), complex(x + breadth / 2, foot + EM), font, "name")
        for part, colour in enumerate(colours):
            top = base - (foot - 2 * EM) * rng.uniform(0.3, 1) / (parts if stacked else 1)
            sides = (x, x + breadth) if stacked else (x + breadth * part / parts, x + breadth * (part + 1) / parts)
            tile.fill(corners((sides[0], top, sides[1], base)), Brush(colour))
            if not numbered:
                tile.write(str(round(base - top)), complex(sum(sides) / 2, top - 0.7 * EM), font, "name")
            base = top if stacked else foot
    return trimmed(tile.pixels)
