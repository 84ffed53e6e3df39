"""Seeded grids, sheets of them and pixel art, drawn by Pillow and by matplotlib."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from derender.draw.font import load_font
from derender.kinds.grid.structure import ARC_COLOURS, Grid, Panel
from derender.lab.cases import Question
from derender.lab.degrade import setting_for, staged
from derender.lab.generate.plotting import plotted
from derender.lab.generate.samples import Sample
from derender.scene.base import Array, Colour

STYLES = ("ruled", "unruled", "matplotlib", "art", "sheet")
INKS: tuple[Colour, ...] = (
    (250, 250, 245), (40, 30, 60), (200, 60, 90), (250, 190, 140), (60, 130, 120), (110, 70, 30), (150, 150, 230),
)  # fmt: skip


def random_cells(rng: Random, colours: int = 10, sides: tuple[int, int] = (3, 30)) -> Array:
    """Boxes, rings and dots on a background. One cell differs from all round it, so no coarser grid looks the same."""
    rows, columns = rng.randint(*sides), rng.randint(*sides)
    cells = np.full((rows, columns), 0 if rng.random() < 0.75 else rng.randrange(colours))
    for _ in range(rng.randint(2, 4 + rows * columns // 25)):
        row, column = rng.randrange(rows), rng.randrange(columns)
        part = cells[row : row + rng.randint(1, 1 + rows // 3), column : column + rng.randint(1, 1 + columns // 3)]
        part[:] = rng.randrange(1, colours)
        part[1:-1, 1:-1] = rng.choice([0, part[0, 0]])
    row, column = rng.randrange(1, rows - 1), rng.randrange(1, columns - 1)
    cells[row, column] = rng.choice(
        sorted(
            set(range(colours))
            - set(cells[[row - 1, row + 1, row, row], [column, column, column - 1, column + 1]].tolist())
        )
    )
    return cells


def draw_cells(
    cells: Array, pitch: float, line: Colour | None, width: int = 1, palette: Sequence[Colour] = ARC_COLOURS
) -> Image.Image:
    xs, ys = (np.rint(np.arange(count + 1) * pitch).astype(int).tolist() for count in cells.shape[::-1])
    gap = width if line else 0
    image = Image.new("RGB", (xs[-1] + gap, ys[-1] + gap), line or "white")
    pen = ImageDraw.Draw(image)
    for (row, column), number in np.ndenumerate(cells):
        pen.rectangle((xs[column] + gap, ys[row] + gap, xs[column + 1] - 1, ys[row + 1] - 1), palette[number])
    return image


def _by_matplotlib(cells: Array, pitch: float, rng: Random) -> Image.Image:
    from matplotlib.figure import Figure

    figure = Figure(((cells.shape[1] * pitch + 40) / 100, (cells.shape[0] * pitch + 40) / 100), dpi=100)
    width, height = figure.get_size_inches() * 100
    axes = figure.add_axes((20 / width, 20 / height, 1 - 40 / width, 1 - 40 / height))
    axes.imshow(np.array(ARC_COLOURS, np.uint8)[cells], interpolation="nearest")
    axes.set_xticks(np.arange(cells.shape[1] + 1) - 0.5, [])
    axes.set_yticks(np.arange(cells.shape[0] + 1) - 0.5, [])
    axes.grid(color=rng.choice(["lightgrey", "white", "#555555"]), linewidth=rng.choice([0.5, 0.8]))
    return plotted(figure)


def draw_sheet(grids: Sequence[Array], pitch: float, downward: bool) -> Image.Image:
    """Inputs and outputs in turn. Each output is right of its input, or if `downward` under it."""
    images = [draw_cells(cells, pitch, (85, 85, 85)) for cells in grids]
    width, height = (max(image.size[axis] for image in images) + 44 for axis in (0, 1))
    counts = ((len(grids) + 1) // 2, 2)[:: 1 if downward else -1]
    sheet = Image.new("RGB", (width * counts[0] + 20, height * counts[1] + 10), "white")
    for k, image in enumerate(images):
        x, y = divmod(k, 2)[:: 1 if downward else -1]
        sheet.paste(image, (20 + x * width, 30 + y * height))
        ImageDraw.Draw(sheet).text(
            (20 + x * width, 10 + y * height), ("Input", "Output")[k % 2], "black", load_font(12)
        )
    return sheet


def generate(seed: int, style: str, setting: str | None = None) -> tuple[bytes, Grid]:
    rng, setting = Random(f"{style} {seed}"), setting or setting_for(seed)
    least = 4 if setting in ("plain", "screenshot") else 10
    pitch = rng.uniform(least, 26) if rng.random() < 0.7 else rng.uniform(least, least + 3)
    if style == "sheet":
        inputs = [random_cells(rng, sides=(3, 12)) for _ in range(rng.randint(3, 4))]
        grids = [cells for one in inputs for cells in (one, np.where(one == one.max(), one.max() % 9 + 1, one))][:-1]
        panels = [Panel(cells=cells.tolist()) for cells in grids]
        image = draw_sheet(grids, pitch + 3, rng.random() < 0.5)
        return staged(image, setting, rng), Grid(cells=panels[0].cells, others=tuple(panels[1:]))
    if style == "art":
        cells = random_cells(rng, len(INKS), (12, 32))
        cells[[0, -1]] = cells[:, [0, -1]] = 1
        dots = np.random.default_rng(seed).integers(0, 6 * len(INKS), cells[1:-1, 1:-1].shape)
        cells[1:-1, 1:-1] = np.where(dots < len(INKS), dots, cells[1:-1, 1:-1])
        return staged(draw_cells(cells, pitch, None, palette=INKS), setting, rng), Grid(
            cells=cells.tolist(), palette=INKS, arc=False
        )
    cells = random_cells(rng)
    if style == "matplotlib":
        image = _by_matplotlib(cells, pitch + 1, rng)
    else:
        shades = [
            (r, g, b)
            for r, g, b in np.add(ARC_COLOURS, np.random.default_rng(seed).integers(-12, 13, (10, 3)))
            .clip(0, 255)
            .tolist()
        ]
        line = rng.choice([(85, 85, 85), (255, 255, 255), (128, 128, 128)]) if style == "ruled" else None
        image = draw_cells(cells, pitch, line, rng.randint(1, 1 + int(pitch / 9)), shades)
    return staged(image, setting, rng), Grid(cells=cells.tolist())


def samples(seeds: range) -> Iterator[Sample]:
    for style, seed in product(STYLES, seeds):
        picture, truth = generate(seed, style)
        question = Question(question="How many rows has the first grid?", answer=str(truth.shape[0]))
        yield Sample(f"{style}-{seed}", f"{style} {setting_for(seed)}", picture, truth, (question,))
