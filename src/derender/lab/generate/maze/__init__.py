"""Seeded mazes of thin walls, thick walls and blocks, drawn by Pillow and by matplotlib."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from derender.draw.font import load_font
from derender.kinds.maze.formats import blocks_of, wall_lines
from derender.kinds.maze.structure import STEPS, Basis, Maze, Opening
from derender.lab.cases import Question
from derender.lab.degrade import setting_for, staged
from derender.lab.generate.plotting import plotted
from derender.lab.generate.samples import Sample
from derender.scene.lattice import Cell

STYLES = ("thin", "thick", "blocks", "tiles", "matplotlib", "imshow")
COLOURS = (
    ("black", "white"),
    ("black", "white"),
    ("#1d3557", "#f1faee"),
    ("#eeeeee", "#202020"),
    ("#5b3a1a", "#fff8e7"),
)
GREEN, RED = "#16b030", "#e02020"


def random_maze(rng: Random, shape: Cell, ends: Basis = "markers") -> Maze:
    """By depth-first search. One in five then gets loops, and one in ten a wall across its only path."""
    cells = list(product(range(shape[0]), range(shape[1])))
    walls = {(a, b) for a in cells for b in ((a[0] + 1, a[1]), (a[0], a[1] + 1)) if b[0] < shape[0] and b[1] < shape[1]}
    trail, left = [(0, 0)], set(cells[1:])
    while trail:
        if near := [cell for r, c in STEPS.values() if (cell := (trail[-1][0] + r, trail[-1][1] + c)) in left]:
            trail.append(rng.choice(near))
            left.remove(trail[-1])
            walls.remove((min(trail[-2:]), max(trail[-2:])))
        else:
            trail.pop()
    (start, end), openings = rng.sample(cells, 2), tuple[Opening, ...]()
    if ends == "openings" and rng.random() < 0.5:
        start, end = (0, rng.randrange(shape[1])), (shape[0] - 1, rng.randrange(shape[1]))
        openings = (Opening(cell=start, side="top"), Opening(cell=end, side="bottom"))
    elif ends == "openings":
        start, end = (rng.randrange(shape[0]), 0), (rng.randrange(shape[0]), shape[1] - 1)
        openings = (Opening(cell=start, side="left"), Opening(cell=end, side="right"))
    maze = Maze(
        rows=shape[0],
        columns=shape[1],
        walls=tuple(sorted(walls)),
        openings=openings,
        start=start,
        end=end,
        ends_from=ends,
    )
    if (luck := rng.random()) < 0.2:
        walls -= set(rng.sample(maze.walls, len(walls) // 8))
    elif luck < 0.3:
        path = maze.route().cells
        step = path[len(path) // 2 - 1 :][:2]
        walls.add((min(step), max(step)))
    return maze.model_copy(update={"walls": tuple(sorted(walls))})


def random_tiles(rng: Random, shape: Cell) -> Maze:
    start, end, *blocked = rng.sample(
        list(product(range(shape[0]), range(shape[1]))), 2 + shape[0] * shape[1] * 3 // 10
    )
    return Maze(
        rows=shape[0], columns=shape[1], blocked=tuple(sorted(blocked)), start=start, end=end, ends_from="markers"
    )


def draw_walls(
    maze: Maze, pitch: float, width: int, colours: tuple[str, str] = COLOURS[0], pale: bool = False
) -> Image.Image:
    margin, (wall, floor) = 12 + width, colours
    size = np.array([maze.columns, maze.rows]) * pitch
    image = Image.new("RGB", (round(size[0] + 2 * margin), round(size[1] + 2 * margin)), floor)
    pen = ImageDraw.Draw(image)
    for x, y in product(range(maze.columns), range(maze.rows)) if pale else ():
        pen.rectangle([round(margin + k * pitch) for k in (x, y, x + 1, y + 1)], outline="#d8d8d8")
    for row, column in maze.blocked:
        pen.rectangle([round(margin + k * pitch) for k in (column, row, column + 1, row + 1)], wall)
    for ends in wall_lines(maze, 0):
        x0, y0, x1, y1 = (np.rint(margin + np.array(ends) * size).astype(int).ravel() - width // 2).tolist()
        pen.rectangle((x0, y0, x1 + width - 1, y1 + width - 1), wall)
    for cell, letter, colour in ((maze.start, "S", GREEN), (maze.end, "E", RED)):
        if cell and maze.ends_from != "openings":
            at = (margin + (cell[1] + 0.5) * pitch, margin + (cell[0] + 0.5) * pitch)
            if maze.ends_from == "letters":
                pen.text(at, letter, wall, load_font(round(0.7 * (pitch - width)), True), "mm")
            else:
                pen.circle(at, 0.3 * (pitch - width), colour)
    return image


def draw_blocks(maze: Maze, pitch: float, colours: tuple[str, str] = COLOURS[0]) -> Image.Image:
    blocks = blocks_of(maze)
    image = Image.new("RGB", blocks.shape[::-1], colours[1])
    image.paste(colours[0], mask=Image.fromarray(blocks))
    for cell, colour in ((maze.start, GREEN), (maze.end, RED)):
        if cell and maze.ends_from != "openings":
            image.paste(colour, (2 * cell[1] + 1, 2 * cell[0] + 1, 2 * cell[1] + 2, 2 * cell[0] + 2))
    image = image.resize((round(image.width * pitch), round(image.height * pitch)), Image.Resampling.NEAREST)
    return ImageOps.expand(image, 14 * (colours == COLOURS[3]), colours[1])  # pale walls would not show on a page


def plot_maze(maze: Maze, pitch: float, rng: Random, raster: bool) -> Image.Image:
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure

    size = np.array([maze.columns, maze.rows]) * pitch
    figure = Figure(tuple((size + 80) / 72), dpi=72)
    axes = figure.add_axes((*(40 / (size + 80)), *(size / (size + 80))))
    if raster:
        edge = 0.25
        axes.imshow(
            ~blocks_of(maze),
            cmap="gray",
            extent=(-edge, maze.columns + edge, maze.rows + edge, -edge),
            interpolation="nearest",
        )
    else:
        lines = np.array(wall_lines(maze, 0)) * (maze.columns, maze.rows)
        axes.add_collection(
            LineCollection(
                list(lines),
                colors="black",
                linewidths=rng.uniform(1, max(1, pitch / 7)),
                capstyle="projecting",
                clip_on=False,
            )
        )
        axes.set(xlim=(0, maze.columns), ylim=(maze.rows, 0))
    axes.set_axis_off()
    for cell, marker, grown in ((maze.start, "o", 0.4), (maze.end, "*", 0.62)):
        if cell and maze.ends_from != "openings":
            colour = GREEN if marker == "o" and pitch * (0.5 if raster else 1) < 24 else RED
            axes.plot(
                cell[1] + 0.5, cell[0] + 0.5, marker, color=colour, markersize=grown * pitch * (0.6 if raster else 1)
            )
    return plotted(figure)


def generate(seed: int, style: str, setting: str | None = None) -> tuple[bytes, Maze]:
    rng, setting = Random(f"{style} {seed}"), setting or setting_for(seed)
    clean = setting in ("plain", "screenshot")
    side = rng.choice([2, 3, 5, 8, 12, 20, 30, *[50, 100] * clean][2 * (style == "tiles") :])
    shape = (side, side if rng.random() < 0.6 else max(2, round(side * rng.uniform(0.6, 1))))
    pitch = max(rng.uniform(300, 700) / side, (8 if clean else 16) + rng.random())
    ends: Basis = rng.choice(
        [
            "markers",
            "markers",
            "openings" if min(shape) > 2 else "markers",
            "letters" if style in ("thin", "thick") and pitch > 28 else "markers",
        ]
    )
    maze, colours = random_tiles(rng, shape) if style == "tiles" else random_maze(rng, shape, ends), rng.choice(COLOURS)
    if style in ("matplotlib", "imshow"):
        image = plot_maze(maze, pitch, rng, style == "imshow")
    elif style == "blocks":
        image = draw_blocks(maze, pitch / 2, colours)
    else:
        colours = COLOURS[0] if style == "tiles" else colours
        width = round(pitch * rng.uniform(0.15, 0.4)) if style == "thick" else rng.randint(1, 2)
        image = draw_walls(maze, pitch, width, colours, colours == COLOURS[0] and rng.random() < 0.5)
    return staged(image, setting, rng), maze


def samples(seeds: range) -> Iterator[Sample]:
    for style, seed in product(STYLES, seeds):
        picture, truth = generate(seed, style)
        question = Question(
            question="Which cells lead by the shortest way from the start to the end?",
            answer=str(truth.route()),
            marking="path",
        )
        yield Sample(f"{style}-{seed}", f"{style} {setting_for(seed)}", picture, truth, (question,))
