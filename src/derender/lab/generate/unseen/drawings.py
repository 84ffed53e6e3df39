"""Shapes, geometry diagrams, grids and mazes as lists of inks, which TikZ, R and a browser each draw."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, NamedTuple

import numpy as np
import shapely
from PIL import ImageColor

from derender.kinds.chess.structure import Chess, compressed
from derender.kinds.grid.structure import ARC_COLOURS, Grid
from derender.kinds.maze.formats import wall_lines
from derender.kinds.shapes.compare import Truth
from derender.lab.generate.chess import random_position
from derender.lab.generate.geometry.problems import PROBLEMS
from derender.lab.generate.geometry.sketch import FINER, LOOKS, Sketch
from derender.lab.generate.grid import random_cells
from derender.lab.generate.maze import random_maze
from derender.lab.generate.shapes import labels_of
from derender.lab.generate.shapes.layout import Ink, Sheet
from derender.lab.generate.shapes.styles import RECIPES
from derender.lab.generate.unseen import programs
from derender.lab.generate.unseen.programs import FONTS, Job, Maker
from derender.lab.generate.unseen.scripted import vector
from derender.scene.base import Array, Colour, Value

WHITE, MARGIN_PX = (255, 255, 255), 20


class Word(NamedTuple):
    text: str
    at: complex  # its middle
    px: float
    colour: Colour


@dataclass(frozen=True)
class Drawing:
    size: tuple[int, int]
    inks: list[Ink]
    truth: Value
    background: Colour = WHITE
    words: list[Word] = field(default_factory=list)
    outlines: tuple[Array, ...] = ()

    @property
    def painted(self) -> list[Ink]:
        return [Ink(_box(-2 - 2j, complex(*self.size) + 4 + 4j), True, self.background), *self.inks]


def _box(corner: complex, size: complex) -> Array:
    return np.asarray(corner + np.array([0, size.real, size, 1j * size.imag]))


def _hex(colour: Colour | None, lacking: str) -> str:
    return f'"#{bytes(colour).hex()}"' if colour else lacking


def shapes(rng: Random) -> Drawing:
    recipe = RECIPES[rng.choice(("apart", "dark", "covered", "filled_and_outlined", "merged_outlines"))]
    sheet = Sheet(rng, (rng.randint(*recipe.sides), rng.randint(*recipe.sides)), rng.choice(recipe.backgrounds))
    recipe.arrange(sheet)
    outlines = tuple(shapely.get_coordinates(item.spine) @ np.array([1, 1j]) for item in sheet.items)
    inks = [ink for item in sheet.items for ink in item.inks]
    return Drawing(sheet.size, inks, Truth(objects=labels_of(sheet)), sheet.background, outlines=outlines)


class _Recorder:
    """Takes the calls that a sketch makes to Pillow's pen."""

    def __init__(self) -> None:
        self.inks: list[Ink] = []
        self.words: list[Word] = []

    def line(self, points: Sequence[Any], colour: str, width: float, joint: str) -> None:
        self.inks.append(
            Ink(
                np.array(points) @ np.array([1, 1j]) / FINER, False, None, _rgb(colour), width / FINER, round_joins=True
            )
        )

    def polygon(self, points: Sequence[Any], colour: str) -> None:
        self.inks.append(Ink(np.array(points) @ np.array([1, 1j]) / FINER, True, _rgb(colour)))

    def text(self, at: tuple[float, float], words: str, colour: str, font: Any, anchor: str) -> None:
        self.words.append(Word(words, complex(*at) / FINER, font.size / FINER, _rgb(colour)))


def _rgb(name: str) -> Colour:
    red, green, blue, *_ = ImageColor.getrgb(name)
    return red, green, blue


def geometry(rng: Random) -> Drawing:
    look = LOOKS[rng.choice(("print", "print", "colour", "slate"))]
    sketch, pen = Sketch(replace(look, line=rng.uniform(1.2, 2.5)), rng), _Recorder()
    sketch.pen = pen  # type: ignore[assignment]
    rng.choice(list(PROBLEMS.values()))(sketch, rng)
    return Drawing((look.side, look.side), pen.inks, sketch.truth(), _rgb(look.paper), pen.words)


def grid(rng: Random) -> Drawing:
    cells, pitch = random_cells(rng, sides=(4, 20)), rng.uniform(14, 30)
    rule = rng.choice(((85, 85, 85), WHITE, (128, 128, 128)))
    inks = [
        Ink(_box((1 + 1j) * MARGIN_PX + complex(c, r) * pitch, (1 + 1j) * pitch), True, ARC_COLOURS[number], rule, 1)
        for (r, c), number in np.ndenumerate(cells)
    ]
    height, width = (round(count * pitch + 2 * MARGIN_PX) for count in cells.shape)
    return Drawing((width, height), inks, Grid(cells=cells.tolist()))


def maze(rng: Random) -> Drawing:
    rows, columns, pitch = rng.randint(4, 16), rng.randint(4, 16), rng.uniform(20, 40)
    truth, width = random_maze(rng, (rows, columns), rng.choice(("markers", "openings"))), rng.uniform(1.5, 5)
    corner, wall = (1 + 1j) * MARGIN_PX, rng.choice(((0, 0, 0), (40, 60, 110), (90, 90, 90)))
    inks = [
        Ink(corner + pitch * np.array(ends) @ np.array([columns, 1j * rows]), stroke=wall, width=width)
        for ends in wall_lines(truth, width / pitch / 2)
    ]
    for cell, colour in ((truth.start, (0, 160, 60)), (truth.end, (220, 40, 40))):
        if cell and truth.ends_from == "markers":
            ring = 0.28 * np.exp(1j * np.linspace(0, 2 * np.pi, 40, endpoint=False))
            inks.append(Ink(corner + pitch * (complex(*cell[::-1]) + 0.5 + 0.5j + ring), True, colour))
    return Drawing((round(columns * pitch + 2 * MARGIN_PX), round(rows * pitch + 2 * MARGIN_PX)), inks, truth)


def chess(rng: Random) -> Job:
    from chess import BaseBoard, svg

    fen, side, white = compressed(random_position(rng)), rng.randint(320, 560), rng.random() < 0.6
    light, dark = rng.choice(
        (("#ffce9e", "#d18b47"), ("#eeeed2", "#769656"), ("#dee3e6", "#8ca2ad"), ("#e8e0f0", "#957ab0"))
    )
    board = svg.board(BaseBoard(fen), orientation=white, size=side, colors={"square light": light, "square dark": dark})
    truth = Chess(fen=fen, bottom="white" if white else "black")
    return Job(programs.browser, f'<div style="padding:12px">{board}</div>', truth, (side + 24, side + 24))


def _by_tikz(drawing: Drawing, font: str) -> str:
    def paint(colour: Colour | None) -> str:
        return "{{rgb,255:red,{};green,{};blue,{}}}".format(*colour) if colour else "none"

    lines = [rf"\useasboundingbox (0,0) rectangle {drawing.size};"]
    for ink in drawing.painted:
        path = "--".join([*(f"({z.real:.2f},{z.imag:.2f})" for z in ink.points), *["cycle"] * ink.closed])
        look = f"fill={paint(ink.fill)},draw={paint(ink.stroke)},line width={ink.width:.2f}bp"
        look += ",line join=round" * ink.round_joins + (
            ",dash pattern=on {:.2f}bp off {:.2f}bp".format(*ink.dash) if ink.dash else ""
        )
        lines.append(rf"\path[{look}]{path};")
    for text, at, px, colour in drawing.words:
        text = re.sub(r"√(\d+)", r"\\sqrt{\1}", text).replace("°", r"^\circ").replace("π", r"\pi ")
        text = re.sub(r" ([a-z]+)$", r"\\;\\mathrm{\1}", text)
        lines.append(rf"\node[text={paint(colour)},scale={px / 10}] at ({at.real:.2f},{at.imag:.2f}) {{${text}$}};")
    return "\n".join([r"\begin{tikzpicture}[x=1bp,y=-1bp]", *lines, r"\end{tikzpicture}"])


def _by_r(drawing: Drawing, font: str) -> str:
    width, height = drawing.size
    lines = [
        f'png("@FILE", {width}, {height}, type="cairo", family="{font}"); par(mar=rep(0, 4), lend=1); plot.new()',
        f'plot.window(c(0, {width}), c({height}, 0), xaxs="i", yaxs="i")',
    ]
    for ink in drawing.painted:
        places = ", ".join(vector(part.round(2).tolist()) for part in (ink.points.real, ink.points.imag))
        dash = (
            "".join(f"{min(15, max(1, round(length / ink.width))):X}" for length in ink.dash) if ink.dash else "solid"
        )
        look = f'lwd={ink.width * 96 / 72 or 1}, ljoin={int(not ink.round_joins)}, lty="{dash}"'
        fill, stroke = _hex(ink.fill, "NA"), _hex(ink.stroke, "NA")
        lines.append(
            f"polygon({places}, col={fill}, border={stroke}, {look})"
            if ink.closed
            else f"lines({places}, col={stroke}, {look})"
        )
    lines += [
        f'text({at.real}, {at.imag}, "{text}", cex={px / 12}, col={_hex(colour, "")})'
        for text, at, px, colour in drawing.words
    ]
    return "\n".join(lines)


def _by_browser(drawing: Drawing, font: str) -> str:
    parts = ['<svg style="display:block" width="{}" height="{}">'.format(*drawing.size)]
    for ink in drawing.painted:
        points = " ".join(f"{z.real:.2f},{z.imag:.2f}" for z in ink.points)
        look = (
            f"fill={_hex(ink.fill, 'none')} stroke={_hex(ink.stroke, 'none')} "
            f'stroke-width="{ink.width}" stroke-miterlimit="10"'
        )
        look += ' stroke-linejoin="round"' * ink.round_joins + (
            ' stroke-dasharray="{} {}"'.format(*ink.dash) if ink.dash else ""
        )
        parts.append(f'<{"polygon" if ink.closed else "polyline"} points="{points}" {look} />')
    for text, at, px, colour in drawing.words:
        look = (
            f'font-size="{px}" font-family="{font}" text-anchor="middle" '
            f'dominant-baseline="central" fill={_hex(colour, "")}'
        )
        parts.append(f'<text x="{at.real}" y="{at.imag}" {look}>{text}</text>')
    return "".join([*parts, "</svg>"])


def makers(draw: Callable[[Random], Drawing]) -> dict[str, Maker]:
    def maker(program: Any, write: Callable[[Drawing, str], str]) -> Maker:
        def make(rng: Random) -> Job:
            drawing = draw(rng)
            return Job(
                program, write(drawing, rng.choice(FONTS)), drawing.truth, drawing.size, outlines=drawing.outlines
            )

        return make

    return {
        "tikz": maker(programs.latex, _by_tikz),
        "r": maker(programs.r, _by_r),
        "chromium": maker(programs.browser, _by_browser),
    }
