"""Edges as people draw them: short of their nodes, cut by long labels, as block arrows, and with numbered steps."""

from __future__ import annotations

import textwrap
from dataclasses import replace

import numpy as np

from derender.lab.generate.graph.paint.canvas import Canvas, Rect
from derender.lab.generate.graph.paint.drawn.style import Style
from derender.lab.generate.graph.paint.edges import Link, draw_label, draw_link, label_link
from derender.lab.generate.graph.paint.look import WHITE
from derender.lab.generate.graph.paint.outlines import ring

LONGEST_GAP_PX = 11  # over which a line is still labelled as reaching its node


def draw_edge(canvas: Canvas, link: Link, style: Style, gap: float, block: bool) -> None:
    """It stops about `gap` pixels short of each node."""
    look, path = style.look, link.path
    short = round(gap * look.rng.uniform(0.3, 1.3))
    if short > LONGEST_GAP_PX and len(path) > 4 * short + 3 * look.mark:
        link, short = replace(link, path=path[short:-short]), 0
    straight = abs(path[-1] - path[0]) > 0.98 * (len(path) - 1)
    if block and straight and len(path) > 3 * look.em:
        _draw_block_arrow(canvas, link, style)
    else:
        draw_link(canvas, link, look, min(short, LONGEST_GAP_PX))


def _draw_block_arrow(canvas: Canvas, link: Link, style: Style) -> None:
    look, (start, tip) = style.look, link.path[[2, -3]]
    along, half = (tip - start) / abs(tip - start), look.em * look.rng.uniform(0.3, 0.7)
    head = np.array([-2.2 + 1j, -2.2 + 2.1j, 0, -2.2 - 2.1j, -2.2 - 1j]) * half * along
    flat = np.array([1j, -1j]) * half * along
    ends = zip((start, tip), (-1, 1), link.marks, strict=True)
    outline = np.concatenate([at + way * (flat if mark == "none" else head) for at, way, mark in ends])
    fill, border = style.colours(look.ground)
    canvas.fill(outline, fill)
    canvas.stroke(outline, border, look.border_width, closed=True)
    first, last = ("none" if mark == "none" else "arrow" for mark in link.marks)
    link.marks, link.dashed = (first, last), False
    label_link(canvas, link)


def draw_edge_text(canvas: Canvas, link: Link, style: Style, placing: str) -> bool:
    """Whether there was room. With the placing `cut`, the line is rubbed out well round the text."""
    look = style.look
    if placing != "cut":
        return draw_label(canvas, link, look, placing, np.zeros(0, complex))
    lines = textwrap.wrap(link.text, look.rng.choice([10, 16, 26]), break_long_words=False)
    steps = np.diff(link.path)
    turns = np.abs(np.angle(steps[8:] / steps[:-8])) if len(steps) > 8 else np.zeros(1)
    middle = int(turns.argmax()) + 4 if turns.max() > 0.6 and look.chance(0.6) else len(link.path) // 2
    while lines:
        place = Rect(complex(link.path[middle]), look.pen.size(lines))
        plate = place.grown(look.em * look.rng.uniform(0, 0.6))
        if canvas.is_free(plate) and not plate.grown(look.mark + 4).holds(link.path[[0, -1]]).any():
            break
        lines.pop()
    else:
        return False
    link.text = " ".join(lines)
    canvas.fill(plate.corners, under := canvas.usual_colour(plate))
    canvas.write(lines, place.centre, look.pen_on(under), "edge")
    return True


def draw_step(canvas: Canvas, link: Link, style: Style, number: int, colours: tuple[bool, bool]) -> bool:
    """A number in a badge, on the edge or beside it. `colours` says whether badges are solid, and whether square."""
    look, rng, (solid, square) = style.look, style.look.rng, colours
    index = round((len(link.path) - 3) * rng.uniform(0.25, 0.75)) + 1
    heading = link.path[index + 1] - link.path[index - 1]
    radius = look.em * rng.uniform(0.65, 1.4)
    aside = 1j * heading / max(abs(heading), 1e-6) * radius * rng.choice([-1, 1]) * rng.choice([0, 1.1, 1.3, 1.8])
    badge = Rect(complex(link.path[index] + aside), 2 * radius * (1 + 1j))
    if not canvas.is_free(badge.grown(2)):
        return False
    outline, colour = badge.corners if square else badge.at(ring()), look.tint(0.2, 0.55)
    canvas.fill(outline, colour if solid else look.ground)
    canvas.stroke(outline, colour if solid else look.ink, look.border_width, closed=True)
    canvas.write([str(number)], badge.centre, replace(look.pen, colour=WHITE) if solid else look.pen, "edge")
    canvas.taken.append(badge)
    return True
