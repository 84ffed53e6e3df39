"""The outline of each shape of node, and the room that it needs for its text."""

from __future__ import annotations

import numpy as np

from derender.lab.generate.graph.paint.canvas import Array, Rect

ROUND = ("circle", "double_circle", "thick_circle", "dot", "bullseye")
LONG_SLANT_FROM_PX = 11  # with a larger bend, a slant goes by the width


def ring(sides: int = 40, start: float = 0, sweep: float = 1) -> Array:
    """Points on the unit circle. `start` and `sweep` are in turns."""
    return np.asarray(np.exp(2j * np.pi * (start + np.linspace(0, sweep, sides, endpoint=sweep != 1))))


def rounded(rect: Rect, radius: float) -> Array:
    radius = min(radius, rect.size.real / 2, rect.size.imag / 2)
    centres = rect.grown(-radius).corners
    return np.concatenate([centre + radius * ring(8, 0.5 + k / 4, 0.25) for k, centre in enumerate(centres)])


def outline_of(shape: str, rect: Rect, bend: float) -> Array:
    """`bend` is in pixels: the radius of a corner, the slant of a side, or the depth of a fold."""
    a, b, c, d = rect.corners
    if shape in (*ROUND, "ellipse"):
        return np.asarray(rect.at(ring()))
    if shape in ("rounded", "stadium"):
        return rounded(rect, bend if shape == "rounded" else rect.size.imag)
    if shape == "cylinder":
        caps = [
            Rect(rect.centre + side * (rect.size.imag / 2 - bend / 2) * 1j, rect.size.real + bend * 1j)
            for side in (-1, 1)
        ]
        return np.concatenate([caps[0].at(ring(14, 0.5, 0.5)), caps[1].at(ring(14, 0, 0.5))])
    slant = min(1.5 * bend, rect.size.imag / 2) if bend < LONG_SLANT_FROM_PX else 0.16 * rect.size.real
    corners = {
        "diamond": rect.at(ring(4)),
        "parallelogram": [a + slant, b, c - slant, d],
        "trapezoid": [a + slant, b - slant, c, d],
        "hexagon": [a + slant, b - slant, (b + c) / 2, c - slant, d + slant, (a + d) / 2],
        "page": [a, b - bend, b + 1j * bend, c, d],
    }
    return np.array(corners.get(shape, [a, b, c, d]))


def size_for(shape: str, text: complex, padding: complex, square: bool) -> complex:
    """A `square` diamond is as tall as it is wide."""
    room = text + 2 * padding
    if shape in ROUND:
        return (abs(text) + 2 * padding.imag + 6 * (shape != "circle")) * (1 + 1j)
    if shape == "diamond":
        return (
            (room.real + room.imag) * (1 + 1j)
            if square
            else 1.9 * text + 2.5 * padding.real + 1j * padding.imag + 0.3j * text.imag
        )
    if shape == "ellipse":
        return 1.3 * text + 2 * padding
    if shape == "text":
        return text + padding
    wide = shape in ("parallelogram", "trapezoid", "hexagon", "stadium", "subroutine")
    return (
        room
        + wide * max(0.7 * room.imag, 0.3 * text.real * (not square))
        + 1.3j * (shape == "cylinder") * min(room.imag, 24)
    )
