"""Small signs: those that BPMN gives a meaning, and others that a reader must pass over."""

from __future__ import annotations

import numpy as np

from derender.lab.generate.graph.paint.canvas import Canvas, Colour, Rect
from derender.lab.generate.graph.paint.look import Look
from derender.lab.generate.graph.paint.outlines import ring

# Each is a list of lines, within the unit circle. One that ends where it began may be filled.
SIGNS: dict[str, list[list[complex]]] = {
    "cross": [[-0.6 - 0.7j, 0.6 + 0.7j], [0.6 - 0.7j, -0.6 + 0.7j]],
    "plus": [[-0.9, 0.9], [-0.9j, 0.9j]],
    "ring": [[*(0.85 * ring(20)), 0.86]],
    "envelope": [[-0.85 - 0.6j, 0.85 - 0.6j, 0.85 + 0.6j, -0.85 + 0.6j, -0.85 - 0.6j],
                 [-0.85 - 0.6j, 0.1j, 0.85 - 0.6j]],
    "clock": [[*ring(20), 1.01], [0.2 - 0.7j, 0, 0.5], *([0.8 * hour, hour] for hour in ring(12))],
    "pentagon": [[*(0.6 * ring(5, 0.75)), -0.61j], [*(0.9 * ring(20)), 0.91], [*(1.1 * ring(20)), 1.11]],
    "bolt": [[-0.8 + 0.8j, -0.3 - 0.7j, 0.25 + 0.1j, 0.8 - 0.8j, 0.3 + 0.7j, -0.25 - 0.1j, -0.8 + 0.8j]],
    "triangle": [[-0.9j, 0.65 + 0.75j, 0.1j, -0.65 + 0.75j, -0.9j]],
    "rewind": [[-0.9, -0.1 - 0.6j, -0.1 + 0.6j, -0.9], [-0.1, 0.7 - 0.6j, 0.7 + 0.6j, -0.1]],
}  # fmt: skip


def draw_sign(canvas: Canvas, look: Look, name: str, at: complex, radius: float, ink: Colour, under: Colour) -> None:
    if name not in SIGNS:
        draw_litter(canvas, look, at, radius, ink)
        return
    heavy, solid = name in ("cross", "plus", "ring") and look.chance(0.8), look.chance(0.35)
    for index, line in enumerate(SIGNS[name]):
        points = at + radius * np.array(line)
        if solid and line[0] == line[-1]:
            canvas.fill(points, ink)
        else:
            colour = under if solid and index and name == "envelope" else ink
            canvas.stroke(points, colour, radius * look.rng.uniform(0.2, 0.36) if heavy else 1)


def draw_litter(canvas: Canvas, look: Look, at: complex, radius: float, ink: Colour) -> None:
    """Something like a person, a gear, a sheet or a logo."""
    rng, sort = look.rng, look.rng.randrange(4)
    if sort == 0:
        parts = [0.42 * ring(12) - 0.45j, np.array([-0.9 + 1j, -0.8 + 0.2j, -0.3, 0.3, 0.8 + 0.2j, 0.9 + 1j])]
    elif sort == 1:
        gear = ring(32) * np.tile([0.8, 0.8, 0.6, 0.6], 8)
        parts = [gear - 0.2 - 0.2j, gear + 0.25 + 0.25j, 0.25 * ring(10) + 0.25 + 0.25j][rng.randrange(2) :]
    elif sort == 2:
        parts = [Rect(0, 1.8 + 1.6j).corners, *(np.array([-0.6, 0.6]) + 0.4j * k for k in (-1, 0, 1))]
    else:
        parts = [ring(rng.choice([3, 4, 5, 16]), rng.random()) * rng.uniform(0.3, 0.8) + 0.4 * spot for spot in ring(3)]
    for part in parts:
        if look.chance(0.5):
            canvas.fill(at + radius * part, rng.choice([ink, look.tint(0.3, 0.9), (255, 255, 255)]))
        canvas.stroke(at + radius * part, ink, 1, closed=True)
