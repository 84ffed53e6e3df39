"""A painted diagram, with what it shows."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import cv2

from derender.lab.degrade import degrade
from derender.lab.generate.graph.paint.canvas import Array, Canvas, Rect
from derender.lab.generate.graph.paint.edges import Link
from derender.lab.generate.graph.paint.icons import draw_litter
from derender.lab.generate.graph.paint.look import Look, mixed
from derender.lab.generate.graph.paint.nodes import Body


@dataclass
class Sheet:
    canvas: Canvas
    look: Look
    notation: str = ""  # none for a picture that is no diagram
    bodies: list[Body] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    frames: list[Body] = field(default_factory=list)
    lengths: dict[Link, float] = field(default_factory=dict)  # of a tree's branches

    def picture(self) -> Array:
        """A wild look may be jagged, blurred, sharpened or badly compressed."""
        look, rng = self.look, self.look.rng
        pixels = self.canvas.picture(aliased=look.em > 11 and look.odd(0.12))
        if look.odd(0.15):
            pixels = cv2.addWeighted(pixels, 2, cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.4, 0.8)), -1, 0)
        return degrade(pixels, rng, look.em) if look.odd(0.8) else pixels


def paper(size: complex, look: Look) -> Canvas:
    """Blank, or ruled or dotted as an editor's canvas is."""
    canvas = Canvas(size, look.ground)
    if look.odd(0.1):
        step, faint = look.rng.randint(8, 24), mixed(look.ground, look.ink, look.rng.uniform(0.04, 0.14))
        dash = (1.2, step - 1.2) if look.chance(0.5) else None
        for y in range(0, canvas.height, step):
            canvas.stroke([1j * y, canvas.width + 1j * y], faint, 1, dash)
        for x in range(0, canvas.width * (not dash), step):
            canvas.stroke([x, x + 1j * canvas.height], faint, 1)
    return canvas


def litter(canvas: Canvas, look: Look) -> None:
    """Titles, logos and buttons, near the picture's edge."""
    rng, page = look.rng, Rect.between(0, complex(canvas.width, canvas.height))
    for _ in range(rng.choice([0, 0, 1, 2, 5]) * look.wild):
        pen = replace(
            look.pen,
            em=look.em * rng.uniform(0.8, 1.8),
            colour=mixed(look.pen.colour, look.ground, rng.choice([0, 0.5])),
        )
        words = [look.phrase(5)]
        size = pen.size(words) if look.chance(0.6) else 1.6 * look.em * (1 + 1j)
        place = Rect(
            Rect(page.centre, page.size - size - 4 - 4j).at(complex(rng.uniform(-1, 1), rng.choice([-1, 1]))), size
        )
        if not canvas.is_free(place.grown(1)):
            continue
        if size.real == size.imag:
            draw_litter(canvas, look, place.centre, size.real / 2, look.tint(0.2, 0.7))
        else:
            canvas.write(words, place.centre, pen, "other")
