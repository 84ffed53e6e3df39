"""Seeded tables, drawn by Pillow and by matplotlib: ruled, partly ruled, striped, unruled, sudoku and heat maps."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from itertools import accumulate, product
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from derender.kinds.table.structure import Table
from derender.lab.cases import Question
from derender.lab.degrade import setting_for, staged
from derender.lab.generate.plotting import plotted
from derender.lab.generate.samples import Sample
from derender.lab.generate.table.content import random_heat, random_sudoku, random_table

STYLES = ("ruled", "rows", "booktabs", "striped", "unruled", "sudoku", "matplotlib", "heat")
FONTS = ("DejaVuSans", "DejaVuSerif", "STIXGeneral", "DejaVuSansMono")
WRAP, MARGIN_PX = 18, 24  # characters, pixels


def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    from matplotlib import get_data_path

    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", f"{name}.ttf"), size)


def draw_table(table: Table, style: str, rng: Random, least_px: int = 13) -> Image.Image:
    size = rng.randint(least_px, 22)
    font, leading = _font(rng.choice(FONTS), size), round(1.2 * size)
    lines = [[textwrap.wrap(text, WRAP) for text in row] for row in table.rows]
    pad = size * rng.uniform(0.4 if style == "ruled" else 0.7, 1.2), size * rng.uniform(0.25, 0.6)
    widths = [
        max(font.getlength(line) for cell in column for line in [*cell, "0"]) + 2 * pad[0]
        for column in zip(*lines, strict=True)
    ]
    heights = [max(1, *map(len, row)) * leading + 2 * pad[1] for row in lines]
    if style == "sudoku":
        widths = heights = [size * rng.uniform(1.5, 2.2)] * 9
    xs, ys = (
        [round(at) for at in accumulate(sizes, initial=start)]
        for sizes, start in ((widths, MARGIN_PX), (heights, 2 * MARGIN_PX + size))
    )
    image = Image.new("RGB", (xs[-1] + MARGIN_PX, ys[-1] + MARGIN_PX), "white")
    pen, rule, head = (
        ImageDraw.Draw(image),
        rng.choice(["black", "#777777", "#c8c8c8"]),
        rng.choice(["#1f4e79", "#dddddd"]),
    )
    if rng.random() < 0.5:
        pen.text((xs[0], MARGIN_PX), "Table 2. Trade", "black", font)
    sides, top = (
        ["m"] * 9 if style == "sudoku" else ["l", *(rng.choice("lmr") for _ in widths[1:])],
        rng.random() < 0.4 and style != "sudoku",
    )
    for span, _ in table.entries():
        x0, y0, x1, y1 = xs[span.column], ys[span.row], xs[span.column + span.columns], ys[span.row + span.rows]
        fill = (head if not span.row else "#eef1f5" if span.row % 2 == 0 else None) if style == "striped" else None
        pen.rectangle((x0, y0, x1, y1), fill, rule if style in ("ruled", "sudoku") else None)
        own, side = lines[span.row][span.column], "m" if span.columns > 1 else sides[span.column]
        x = {"l": x0 + pad[0], "m": (x0 + x1) / 2, "r": x1 - pad[0]}[side]
        y = y0 + pad[1] if top else (y0 + y1 - len(own) * leading) / 2
        for k, line in enumerate(own):
            pen.text((x, y + (k + 0.5) * leading), line, "white" if fill == "#1f4e79" else "black", font, side + "m")
    for y in {"rows": ys[1:], "booktabs": [*ys[:2], ys[-1]], "sudoku": ys[::3]}.get(style, []):
        pen.line((xs[0], y, xs[-1], y), rule if style == "rows" else "black", 1 + (style != "rows" and y != ys[1]))
    for x in xs[::3] if style == "sudoku" else []:
        pen.line((x, ys[0], x, ys[-1]), "black", 2)
    return image


def _by_matplotlib(table: Table, rng: Random, least_px: int) -> Image.Image:
    from matplotlib.figure import Figure
    from matplotlib.transforms import Bbox

    figure = Figure((1.7 * table.shape[1], 0.5 * table.shape[0] + 0.4), dpi=rng.randint(7 * least_px, 130))
    axes = figure.add_axes((0.03, 0.05, 0.94, 0.9))
    axes.set_axis_off()
    texts = [[textwrap.fill(text, WRAP) for text in row] for row in table.rows]
    drawn = axes.table(
        texts,
        cellLoc=rng.choice(("left", "center", "right")),
        edges=rng.choice(("closed", "closed", "horizontal", "open")),
        bbox=Bbox.unit(),
    )
    drawn.auto_set_font_size(False)
    drawn.set_fontsize(10)
    return plotted(figure)


def _heat_map(table: Table, rng: Random, least_px: int) -> Image.Image:
    from matplotlib.figure import Figure

    values = np.array([row[1:] for row in table.rows[:-1]], float)
    figure = Figure(
        (2.4 + 0.7 * values.shape[1], 1 + 0.6 * len(values)), dpi=rng.randint(7 * least_px, 130), layout="constrained"
    )
    axes = figure.subplots()
    shown = axes.imshow(values, cmap=rng.choice(["viridis", "Blues", "coolwarm", "YlOrRd"]), aspect="auto")
    axes.set_xticks(range(values.shape[1]), table.rows[-1][1:])
    axes.set_yticks(range(len(values)), [row[0] for row in table.rows[:-1]])
    shades = np.asarray(shown.to_rgba(values))[..., :3] @ np.array([0.3, 0.6, 0.1])
    for (row, column), shade in np.ndenumerate(shades):
        axes.text(
            column,
            row,
            table.rows[row][column + 1],
            ha="center",
            va="center",
            color="black" if shade > 0.5 else "white",
        )
    if rng.random() < 0.5:
        figure.colorbar(shown)
    return plotted(figure)


def generate(seed: int, style: str, setting: str | None = None) -> tuple[bytes, Table]:
    rng, setting = Random(f"{style} {seed}"), setting or setting_for(seed)
    least = 13 if setting in ("plain", "screenshot") else 17
    table = (
        random_sudoku(rng)
        if style == "sudoku"
        else random_heat(rng)
        if style == "heat"
        else random_table(rng, style == "ruled")
    )
    if style in ("matplotlib", "heat"):
        return staged((_heat_map if style == "heat" else _by_matplotlib)(table, rng, least), setting, rng), table
    return staged(draw_table(table, style, rng, least), setting, rng), table


def samples(seeds: range) -> Iterator[Sample]:
    for style, seed in product(STYLES, seeds):
        picture, truth = generate(seed, style)
        question = Question(question="How many columns has the table?", answer=str(truth.shape[1]))
        yield Sample(f"{style}-{seed}", f"{style} {setting_for(seed)}", picture, truth, (question,))
