"""A whole diagram: rows and columns of nodes, some of them in containers within containers."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

import numpy as np

from derender.lab.generate.graph.paint.canvas import Rect
from derender.lab.generate.graph.paint.drawn.edges import draw_edge, draw_edge_text, draw_step
from derender.lab.generate.graph.paint.drawn.nodes import (
    USUAL,
    Shape,
    draw_container,
    draw_icon_caption,
    draw_logo,
    draw_shape,
    footprint,
    make_node,
)
from derender.lab.generate.graph.paint.drawn.pictograms import TILES
from derender.lab.generate.graph.paint.drawn.style import Sketchpad, Style
from derender.lab.generate.graph.paint.edges import Link
from derender.lab.generate.graph.paint.look import Look
from derender.lab.generate.graph.paint.routes import Router
from derender.lab.generate.graph.paint.sheet import Sheet, litter, paper

LARGEST_PX = 760  # of a side, past which no more rows or columns are added


def paint_drawn(look: Look) -> Sheet:
    style, rng = Style(look), look.rng
    whole = _Layout(style).block(LARGEST_PX * (1 + 1j), depth=0)
    margin = look.em * rng.choice([0.1, 0.5, 2]) * (1 + 1j)
    whole.move(whole.rect.size / 2 + margin)
    size = whole.rect.size + 2 * margin
    parts = list(_within(whole))
    frames, nodes = ([part for part in parts if bool(part.held) == wanted] for wanted in (True, False))
    canvas = Sketchpad(size, style) if style.roughness else paper(size, look)
    sheet = Sheet(canvas, look, "flowchart", [*nodes], frames=[*frames])
    for frame in frames:
        draw_container(canvas, frame, style)
    sheet.links = _connect(sheet, style)
    palette = [style.colours(look.ground) for _ in range(rng.choice([1, 2, 5]))]
    for node in nodes:
        draw_shape(canvas, node, style, rng.choice(palette))
    gap = look.em * rng.choice([0.2, 0.5, 1.2] if style.roughness else [0, 0, 0, 0.2, 0.6]) * look.wild
    blocks = rng.choice([*[0] * 8, 0.3, 1])
    for link in sheet.links:
        draw_edge(canvas, link, style, gap, look.chance(blocks))
    for node in nodes:
        if node.captioned and node.lines:
            draw_icon_caption(canvas, node, style)
    _write_on_edges(sheet, style)
    for node in nodes:
        if not node.captioned and look.odd(0.04):
            draw_logo(canvas, node, style)
    _write_notes(sheet)
    litter(canvas, look)
    return sheet


class _Layout:
    def __init__(self, style: Style) -> None:
        rng, em = style.look.rng, style.look.em
        self._style, self._usual, self._tile = style, rng.choice(USUAL), rng.choice(TILES)
        self._nesting = rng.choice([0, 0, 0.15, 0.3, 0.45])  # the share of places that hold a container
        self._gap = em * complex(rng.uniform(1.8, 10), rng.uniform(1.8, 6))
        self._loose = rng.choice([0, 0, 0.6])

    def block(self, room: complex, depth: int) -> Shape:
        """A container about the origin, with a grid of nodes and containers in it."""
        look, rng = self._style.look, self._style.look.rng
        columns, rows = (rng.randint(2, 4), rng.randint(2, 3)) if depth == 0 else (rng.randint(1, 2), rng.randint(1, 2))
        cells = {
            (x, y): self._part(room, depth)
            for x in range(columns)
            for y in range(rows)
            if x * y == 0 or look.chance(0.8)
        }
        gap = self._gap * (1 if depth == 0 else rng.uniform(0.35, 0.9))
        lines = []
        for axis, part in enumerate((np.real, np.imag)):
            spans = np.zeros(1 + max(place[axis] for place in cells))
            for place, shape in cells.items():
                spans[place[axis]] = max(spans[place[axis]], part(footprint(shape, self._style) + gap))
            lines.append(np.concatenate([[0], np.cumsum(spans)]))
        xs, ys = lines
        cells = {
            (x, y): one
            for (x, y), one in cells.items()
            if x + y < 2 or (xs[x + 1] < room.real and ys[y + 1] < room.imag)
        }
        for (x, y), shape in cells.items():
            cell = Rect.between(complex(xs[x], ys[y]), complex(xs[x + 1], ys[y + 1]))
            slack = Rect(cell.centre, cell.size - footprint(shape, self._style) - 0.5 * gap)
            shape.move(slack.at(self._loose * complex(rng.uniform(-1, 1), rng.uniform(-1, 1))))
        return self._around(list(cells.values()), depth)

    def _part(self, room: complex, depth: int) -> Shape:
        if depth < 2 and self._style.look.chance(self._nesting / (1 + 0.5 * depth)):
            return self.block(0.55 * room, depth + 1)
        return make_node(self._style, self._usual, self._tile)

    def _around(self, held: list[Shape], depth: int) -> Shape:
        look, rng = self._style.look, self._style.look.rng
        rooms = [Rect(one.rect.centre, 2 * footprint(one, self._style) - one.rect.size) for one in held]
        inner = Rect.around([*rooms, *(one.rect for one in held)]).grown(look.em * rng.uniform(0.2, 2.2) * (depth > 0))
        rect = Rect.between(inner.low - 2j * look.em * (depth > 0), inner.high + 1j * look.em * (depth > 0))
        shape = rng.choice(["frame", "frame", "round_frame", "round_frame", "dashed_frame"])
        bend = look.em * rng.uniform(0.5, 2.2) * (shape == "round_frame" or (shape != "frame" and look.chance(0.5)))
        name = look.phrase(3) if rect.size.real > 20 * look.em else look.word().capitalize()
        return Shape(shape, name * (not look.odd(0.1)), rect, bend=bend, held=held)


def _within(container: Shape) -> Iterator[Shape]:
    """Each container before what it holds."""
    for part in container.held:
        yield part
        yield from _within(part)


def _connect(sheet: Sheet, style: Style) -> list[Link]:
    look, rng = sheet.look, sheet.look.rng
    page = Rect.between(0, complex(sheet.canvas.width, sheet.canvas.height))
    ways = (
        ["straight", "straight", "arcs", "square"]
        if style.roughness
        else ["square"] * 3 + ["straight", "straight", "arcs"]
    )
    router = Router(rng, rng.choice(ways), look.em, page, sheet.bodies, look.wild and look.chance(0.5))
    head = rng.choice(["open_arrow"] * 3 + ["arrow"] if style.roughness else ["arrow"] * 4 + ["open_arrow"])
    sorts = (
        [("none", head)] * 6 + [(head, head)] * rng.choice([0, 1, 4]) + [("none", "none")] * rng.choice([0, 0, 1, 30])
    )
    dashed, coloured = rng.choice([0, 0, 0.25, 0.8]), rng.choice([0, 0, 0.4])
    ends = sheet.bodies + [frame for frame in sheet.frames if look.chance(0.4)]
    hub = rng.choice(ends)
    for first in ends + rng.choices(ends, k=round(len(ends) * rng.uniform(0, 0.5))) + [hub] * rng.choice([0, 2, 4]):
        others = [other for other in ends if not other.rect.meets(first.rect)]
        others.sort(key=lambda other: abs(other.rect.centre - first.rect.centre) * rng.uniform(1, 2.5))
        for second in others[: 6 if first is hub else 3]:
            if any({link.source, link.target} == {first, second} for link in router.links) and not look.odd(0.15):
                continue
            if link := router.connect(*([first, second] if first is hub else rng.sample([first, second], 2))):
                link.marks, link.dashed = rng.choice(sorts), look.chance(dashed)
                link.colour = look.tint(0.35, 0.6) if look.chance(coloured) else None
                break
    return router.links


def _write_on_edges(sheet: Sheet, style: Style) -> None:
    look, rng = sheet.look, sheet.look.rng
    labelled, placing = rng.choice([0, 0.5, 0.9, 0.9]), rng.choice(["cut", "cut", "cut", "beside", "beside", "on"])
    numbered, badges = look.chance(0.2), (look.chance(0.6), look.chance(0.3))
    for number, link in enumerate(sheet.links, rng.choice([1, 1, 8])):
        if numbered and draw_step(sheet.canvas, link, style, number, badges):
            link.text = str(number)
        elif look.chance(labelled):
            link.text = look.phrase(*rng.choice([(1, 1), (2, 1), (3, 2), (8, 3)]))
            if not draw_edge_text(sheet.canvas, link, style, placing):
                link.text = ""


def _write_notes(sheet: Sheet) -> None:
    """Free text, wherever nothing else is."""
    look, rng, canvas = sheet.look, sheet.look.rng, sheet.canvas
    paths = np.concatenate([np.zeros(0, complex), *(link.path[::3] for link in sheet.links)])
    for _ in range(rng.choice([0, 0, 3, 8]) * look.wild):
        lines = textwrap.wrap(look.phrase(10), 24)
        place = Rect(complex(rng.uniform(0, canvas.width), rng.uniform(0, canvas.height)), look.pen.size(lines))
        room = place.grown(2 * look.em)
        crossed = any(room.meets(one.rect) and not one.rect.holds(room.corners).all() for one in sheet.frames)
        if canvas.is_free(room) and not crossed and not room.holds(paths).any():
            canvas.write(lines, place.centre, look.pen, "other", left=look.chance(0.6))
