"""Edges: their lines, the marks on their ends, and their labels."""

from __future__ import annotations

import cmath
import math
import textwrap
from dataclasses import dataclass, replace

import numpy as np

from derender.lab.generate.graph.paint.canvas import Array, Canvas, Colour, Rect, resampled
from derender.lab.generate.graph.paint.look import Look, mixed
from derender.lab.generate.graph.paint.nodes import Body
from derender.lab.generate.graph.paint.outlines import ring
from derender.vision.diagram.classes import MARKS, POINTED

MARK_ZONE_PX = 17  # the stretch at each end that is labelled with its mark
TUCK_PX = 3  # a line is labelled this far into its nodes
PLACINGS = ("on", "boxed", "beside", "along")


@dataclass(eq=False)
class Link:
    source: Body
    target: Body
    path: Array  # a point to a pixel, from one outline to the other
    marks: tuple[str, str] = ("none", "arrow")
    dashed: bool = False
    text: str = ""
    type: str = ""
    width: float = 1  # in the look's lines
    colour: Colour | None = None


def draw_link(canvas: Canvas, link: Link, look: Look, gap: int = 0) -> None:
    """The line stops `gap` pixels short of each node."""
    path, colour, width = link.path, link.colour or look.ink, look.line * link.width
    shown = path[gap : len(path) - gap] if len(path) > 4 * gap + 2 * look.mark else path
    length = min(max(look.mark, 2.6 * width + 2), (0.7 if "none" in link.marks else 0.3) * len(shown))
    first, last = (round((0.3 if look.setback else 0.7) * length) * (mark == "arrow") for mark in link.marks)
    dash = look.pattern and (max(look.pattern[0], width), max(look.pattern[1], 0.8 * width))
    body = shown[first : len(shown) - last]
    canvas.stroke(np.append(body[::2], body[-1]), colour, width, dash if link.dashed else None)
    for mark, end in zip(link.marks, (shown, shown[::-1]), strict=True):
        size = length if mark in ("arrow", "open_arrow") else min(length * look.hollow, 1.9 * look.em, 0.5 * len(shown))
        back = end[min(3 if look.setback else round(size), len(end) - 1)] - end[0]
        back /= max(abs(back), 1e-6)
        _draw_mark(canvas, mark, end[0] + look.setback * back, size * back, look, colour, min(width, 2))
    label_link(canvas, link)


def label_link(canvas: Canvas, link: Link) -> None:
    path = link.path
    tucks = [end[0] + TUCK_PX * np.exp(1j * np.angle(end[0] - end[min(3, len(end) - 1)])) for end in (path, path[::-1])]
    path = resampled(np.concatenate([tucks[:1], path, tucks[1:]]), 2)
    before = canvas.planes["mark"].copy()
    canvas.label_line("mark", path, 1)
    np.maximum(canvas.planes["mark"], before, out=canvas.planes["mark"])
    canvas.label_line("dashed", path, int(link.dashed))
    zone = max(2, min((MARK_ZONE_PX + TUCK_PX) // 2, round(0.48 * len(path))))
    for mark, end in zip(link.marks, (path, path[::-1]), strict=True):
        if mark != "none":
            canvas.label_line("mark", end[:zone], MARKS.index(mark) + 1)
    sense = (link.marks[1] in POINTED) - (link.marks[0] in POINTED)
    for start in range(0, len(path) - 1, 3) if sense else ():
        piece = path[start : start + 4]
        canvas.label_line("flow", piece, 1 + int(cmath.phase(sense * (piece[-1] - piece[0])) / math.tau % 1 * 254))


def _draw_mark(canvas: Canvas, mark: str, tip: complex, back: complex, look: Look, ink: Colour, width: float) -> None:
    """`back` leads from the tip along the line, as far as an arrowhead is long."""
    wing = 1j * look.mark_width

    def closed(points: Array, solid: bool) -> None:
        if solid or not look.see_through:
            canvas.fill(tip + back * points, ink if solid else look.ground)
        canvas.stroke(tip + back * points, ink, 1 if solid else width, closed=True)

    def lines(*parts: list[complex]) -> None:
        for part in parts:
            canvas.stroke(tip + back * np.array(part), ink, width)

    if mark == "arrow":
        closed(np.array([0, 1 + wing, 1 - look.notch, 1 - wing]), True)
    elif mark == "open_arrow":
        lines([0.9 + wing, 0, 0.9 - wing])
    elif mark == "triangle":
        closed(np.array([0, 1 + wing, 1 - wing]), False)
    elif mark in ("diamond", "filled_diamond"):
        closed(np.array([0, 0.75 + 0.9 * wing, 1.5, 0.75 - 0.9 * wing]), mark != "diamond")
    elif mark in ("circle", "dot"):
        closed(0.38 / look.hollow * (ring(14) + look.chance(0.6)), mark == "dot")
    elif mark == "circle_plus":
        closed(0.55 * (ring(18) + 1), False)
        lines([0, 1.1], [0.55 - 0.55j, 0.55 + 0.55j])
    elif mark == "cross":
        lines([0.2 - 0.4j, 1 + 0.4j], [0.2 + 0.4j, 1 - 0.4j])
    elif mark != "none":
        back *= 0.8 / look.hollow**0.5
        foot = [0.55j, 1.1, -0.55j] if look.wrap < 30 else [0.5j, 0.7 + 0.4j, 1.5, 0.7 - 0.4j, -0.5j]
        lines(foot if mark.endswith("many") else [0.6 - 0.5j, 0.6 + 0.5j])
        beyond = foot[len(foot) // 2].real if mark.endswith("many") else 1.1
        if mark.startswith("zero"):
            closed(beyond + 0.55 + 0.45 * ring(14), False)
        elif look.wrap > 10 or mark != "one":
            lines([beyond + 0.1 - 0.5j, beyond + 0.1 + 0.5j])


def draw_label(canvas: Canvas, link: Link, look: Look, placing: str, others: Array) -> bool:
    """Whether there was room for it, clear of the points of `others` edges."""
    rng, pen, path = look.rng, look.pen, link.path
    lines = textwrap.wrap(link.text, max(12, look.wrap) if placing != "along" else 99, break_long_words=False)
    size = pen.size(lines)
    if placing in ("on", "boxed") and look.odd(0.3):
        size += 0.4j * look.em
    for attempt in range(6):
        index = round((len(path) - 3) * (rng.uniform(0.15, 0.85) if attempt else 0.5)) + 1
        heading = path[index + 1] - path[index - 1]
        heading /= max(abs(heading), 1e-6)
        at, angle = complex(path[index]), 0.0
        if placing == "beside":
            across = 1j * heading * rng.choice([-1, 1])
            reach = (abs(across.real) * size.real + abs(across.imag) * size.imag) / 2
            at += across * (reach * (rng.uniform(0.3, 1) if look.odd(0.25) else 1) + rng.uniform(0.05, 0.4) * look.em)
        elif placing == "along":
            angle = (math.degrees(cmath.phase(heading)) + 90.01) % 180 - 90.01
        corners = at + Rect(0, size).corners * cmath.rect(1, math.radians(angle))
        box = Rect.around([Rect(corner, 0) for corner in corners])
        on_end = placing != "beside" and box.grown(look.mark).holds(path[[0, -1]]).any()
        if canvas.is_free(box) and not on_end and (look.odd(0.3) or not box.grown(look.em / 2).holds(others).any()):
            break
    else:
        return False
    if placing != "beside" and not look.odd(0.12):
        backing = mixed(look.ground, look.ink, 0.12 * (placing == "boxed"))
        canvas.fill(corners, backing)
        if look.odd(0.25):
            canvas.stroke(
                path[box.holds(path)] if box.holds(path).any() else path[:1], mixed(backing, look.ink, 0.25), look.line
            )
    canvas.write(lines, at, replace(pen, em=pen.em * (0.85 if look.odd(0.2) else 1)), "edge", angle)
    return True
