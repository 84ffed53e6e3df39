"""The nodes and containers that people draw: their sizes, and how each is painted."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, field, replace

import numpy as np

from derender.lab.generate.graph.paint.canvas import Array, Canvas, Colour, Rect
from derender.lab.generate.graph.paint.drawn.pictograms import TILES, draw_icon
from derender.lab.generate.graph.paint.drawn.style import Style
from derender.lab.generate.graph.paint.look import BLACK, mixed
from derender.lab.generate.graph.paint.nodes import Body
from derender.lab.generate.graph.paint.outlines import outline_of, ring, rounded, size_for
from derender.vision.diagram.classes import SHAPES, SYMBOLS

# Each is painted its own way, and labelled as the shape that it is nearest to.
FORMS = {
    "pipe": "cylinder", "cloud": "ellipse", "document": "page", "person": "rounded", "stack": "rectangle",
    "cube": "rectangle",
}  # fmt: skip
USUAL = ("rectangle", "rounded")
OTHERS = (
    *FORMS,
    "person",
    "pipe",
    *["cylinder"] * 3,
    "ellipse",
    "ellipse",
    "diamond",
    "hexagon",
    "subroutine",
    "page",
    "stadium",
)
BADGE_EM = 2.0  # the side of the icon in a container's corner, or in a box


@dataclass(eq=False)
class Shape(Body):
    form: str = ""  # one of FORMS, or an icon's tile
    inlay: complex = 0  # where a box has an icon, from -1 to 1 across and down
    caption_side: complex = 1j
    held: list[Shape] = field(default_factory=list)  # by a container

    def move(self, to: complex) -> None:
        for part in self.held:
            part.move(part.rect.centre + to - self.rect.centre)
        super().move(to)


def make_node(style: Style, usual: str, tile: str) -> Shape:
    """`usual` and `tile` are what most of the picture's boxes and icons are."""
    look, rng = style.look, style.look.rng
    if look.chance(style.icons):
        side, words = style.icon_side * rng.choice([1, 1, 1, rng.uniform(0.7, 1.3)]), look.phrase(3)
        form = tile if look.chance(0.6) else rng.choice(TILES)
        size = side * complex(rng.uniform(0.75, 1.3) if form == "bare" else 1, 1)
        words *= not look.odd(0.08)
        icon = Shape(
            "icon", words, Rect(0, size), True, lines=textwrap.wrap(words, 16, break_long_words=False), form=form
        )
        return replace(icon, caption_side=rng.choice([*[1j] * 12, -1j, 1]))
    form = usual if look.chance(0.72) else rng.choice(OTHERS)
    shape, words = FORMS.get(form, form), look.phrase(rng.choice([1, 2, 2, 4, 9]))
    lines = textwrap.wrap(words, rng.choice([12, 16, 24]), break_long_words=False)
    size = size_for(shape, look.pen.size(lines), look.padding, False)
    inlay = rng.choice([-1, -1j, -1 - 1j, 1 - 1j]) if form in USUAL and look.chance(0.06 + 0.4 * style.icons) else 0
    size += (BADGE_EM + 0.6) * look.em * (1j if inlay == -1j else 1.5 if inlay else 0)
    least = style.box.real * rng.choice([1, 1, 1, 0.6, 1.5, 2.4]), style.box.imag * rng.choice([1, 1, 0.6, 1.7])
    bend = look.em * rng.uniform(0.4, 2.8 if form == "cylinder" else 1.3)
    size = complex(max(size.real, least[0]), max(size.imag + 1.5 * bend * (form == "cylinder"), least[1]))
    size += 1j * look.em * (2.5 * (form == "person") + 1.5 * (form == "cloud" or inlay != 0))
    return Shape(shape, words, Rect(0, size), lines=lines, bend=bend, form=form, inlay=inlay)


def footprint(shape: Shape, style: Style) -> complex:
    """The room that it takes with its caption, about its centre."""
    text = style.look.pen.size(shape.lines) if shape.captioned else 0j
    return complex(max(shape.rect.size.real, text.real), shape.rect.size.imag + 1.3 * text.imag)


def draw_shape(canvas: Canvas, node: Shape, style: Style, colours: tuple[Colour, Colour]) -> None:
    look = style.look
    if node.shape == "icon":
        draw_icon(canvas, look, node.rect, node.form)
        outline = node.rect.at(ring()) if node.form in ("disc", "polygon", "ringed") else node.rect.corners
    else:
        outline = _draw_box(canvas, node, style, *colours)
    canvas.label_area("shape", outline, SHAPES.index(node.shape) + 1)
    canvas.label_area("symbol", outline, SYMBOLS.index("none") + 1)
    canvas.label_line("shape", outline, 0, closed=True)
    canvas.taken.append(node.rect)
    if not node.captioned:
        _write_inside(canvas, node, style)


def _draw_box(canvas: Canvas, node: Shape, style: Style, fill: Colour, border: Colour) -> Array:
    """Gives the convex outline of all of it."""
    look, rect, em = style.look, node.rect, style.look.em
    hatched = look.chance(style.hatching)
    dash = look.dash() if look.odd(0.07) else None
    parts, lines = _parts(node, em)
    for part in parts:
        if look.shadow:
            canvas.fill(part + 0.25 * em * (1 + 1j), mixed(look.ground, BLACK, 0.25))
        if hatched and len(parts) > 1:
            canvas.fill(part, look.ground)
        style.fill(canvas, part, mixed(fill, border, 0.3) if hatched else fill, hatched)
        canvas.stroke(part, border, look.border_width, dash, closed=True)
    for line in lines:
        canvas.stroke(line, border, look.border_width)
    return rect.corners if node.form in ("pipe", "document", "person") else node.outline


def _parts(node: Shape, em: float) -> tuple[list[Array], list[Array]]:
    """The outlines that are filled, from the back, and the lines over them."""
    rect, bend = node.rect, node.bend
    a, b, c, d = rect.corners
    match node.form:
        case "pipe":
            left, right = (Rect(rect.at(side) - side * bend, complex(2 * bend, rect.size.imag)) for side in (-1, 1))
            ends = [left.at(ring(12, 0.25, 0.5)), right.at(ring(12, 0.75, 0.5))]
            return [np.concatenate(ends)], [right.at(ring(12, 0.25, 0.5))]
        case "cloud":
            return [rect.at(ring(70) * (0.82 + 0.18 * np.abs(np.sin(np.linspace(0, 7 * np.pi, 70)))))], []
        case "document":
            along = np.linspace(0, 1, 20)
            wave = c + (d - c) * along - 0.5j * bend * (1 + np.sin(2 * np.pi * along))
            return [np.concatenate([[a, b], wave])], []
        case "person":
            return [rounded(Rect.between(a + 2.3j * em, c), bend), rect.at(-1j) + 1.3 * em * (1j + ring())], []
        case "stack":
            return [Rect.between(a + 4 * k * (1 + 1j), c - 4 * (2 - k) * (1 + 1j)).corners for k in (2, 1, 0)], []
        case "cube":
            depth = 0.7 * bend * (1 + 1j)
            whole = np.array([a, b - depth.real, b + 1j * depth.imag, c, d + depth.real, d - 1j * depth.imag])
            return [whole], [np.array([whole[2], a + depth, whole[4]]), np.array([a, a + depth])]
        case "cylinder":
            return [node.outline], [Rect((a + b) / 2 + 0.5j * bend, complex(rect.size.real, bend)).at(ring(14, 0, 0.5))]
        case "subroutine":
            return [node.outline], [np.array([a, d]) + 1.2 * bend, np.array([b, c]) - 1.2 * bend]
    return [node.outline], []


def _write_inside(canvas: Canvas, node: Shape, style: Style) -> None:
    look, rng, rect = style.look, style.look.rng, node.rect
    pen, badge = (
        look.pen_on(canvas.usual_colour(rect.grown(-0.25 * min(rect.size.real, rect.size.imag)))),
        BADGE_EM * look.em,
    )
    at = rect.centre + 1.2j * look.em * (node.form == "person") + 0.3j * node.bend * (node.form == "cylinder")
    if node.inlay:
        place = Rect(rect.centre, rect.size - (badge + rng.uniform(0.1, 0.8) * look.em) * (1 + 1j)).at(node.inlay)
        draw_icon(canvas, look, Rect(place, badge * (1 + 1j)), rng.choice(TILES))
        at -= 0.5 * badge * (node.inlay.real or node.inlay)
    elif node.form in USUAL and look.chance(0.15):
        spare = rect.size - pen.size(node.lines) - look.em * (1 + 1j)
        at = Rect(at, complex(max(spare.real, 0), max(spare.imag, 0))).at(rng.choice([-1j, -1j, -1 - 1j, 1j]))
    spare = rect.size - 1.6 * pen.size(node.lines)
    if min(spare.real, spare.imag) > look.em and at == rect.centre and look.odd(0.15):
        pen = replace(pen, em=pen.em * rng.uniform(1.2, 1.6))
    canvas.write(node.lines, at, pen, "node", left=look.chance(0.1))


def draw_icon_caption(canvas: Canvas, node: Shape, style: Style) -> None:
    """An editor puts it on its side whatever runs there, with or without a plate of the ground's colour."""
    look, size = style.look, style.look.pen.size(node.lines)
    room = node.rect.size + size + look.em * look.rng.uniform(0, 1) * (1 + 1j)
    place = Rect(Rect(node.rect.centre, room).at(node.caption_side), size)
    pen = look.pen if look.chance(0.8) else replace(look.pen, colour=mixed(look.ink, look.tint(0.3, 0.6), 0.6))
    if look.odd(0.15):
        canvas.fill(place.corners, look.ground)
    canvas.write(node.lines, place.centre, pen, "caption")


def draw_logo(canvas: Canvas, node: Shape, style: Style) -> None:
    """A small icon on a box's corner, which is no node."""
    rng, side = style.look.rng, style.look.em * style.look.rng.uniform(1.5, 2.8)
    corner = node.rect.grown(side * rng.uniform(-0.3, 0.2)).at(rng.choice([-1 - 1j, 1 - 1j, 1 + 1j]))
    draw_icon(canvas, style.look, Rect(corner, side * (1 + 1j)), rng.choice(TILES))


def draw_container(canvas: Canvas, frame: Shape, style: Style) -> None:
    look, rng, rect, em = style.look, style.look.rng, frame.rect, style.look.em
    outline = outline_of("rectangle" if frame.bend == 0 else "rounded", rect, frame.bend)
    under, hue = canvas.colour_at(rect.centre), look.tint(0.3, 0.65)
    fill = rng.choice([under, under, look.ground, *[mixed(look.ground, hue, rng.uniform(0.06, 0.3))] * 3])
    hatched = fill not in (under, look.ground) and look.chance(style.hatching)
    style.fill(canvas, outline, mixed(fill, hue, rng.uniform(0, 0.7)) if hatched else fill, hatched)
    border = rng.choice([look.ink, hue, hue, mixed(look.ink, look.ground, 0.5)])
    dash = look.dash() if frame.shape == "dashed_frame" else None
    if dash or hatched or max(abs(a - b) for a, b in zip(fill, under, strict=True)) < 14 or look.chance(0.8):
        canvas.stroke(outline, border, look.border_width, dash, closed=True)
    canvas.label_frame(outline, ("frame", "round_frame", "dashed_frame").index(frame.shape))
    if look.odd(0.25 * style.icons):  # An icon on its border says what it is.
        side = min(0.7 * style.icon_side, 3.5 * em)
        draw_icon(canvas, look, Rect(rect.at(rng.choice([-1j, 1 - 1j, 1 + 1j])), side * (1 + 1j)), rng.choice(TILES))
    if not frame.text:
        return
    pen, size = look.pen_on(under if hatched else fill), look.pen.size([frame.text])
    if look.chance(0.1 + 0.6 * style.icons):
        side = BADGE_EM * rng.choice([1, 1, rng.uniform(0.8, 1.4)])
        badge = Rect(rect.low + (side / 2 + rng.choice([0, 0, 0.3])) * em * (1 + 1j), side * em * (1 + 1j))
        draw_icon(canvas, look, badge, rng.choice(["square", "square", "bare"]))
        at, pen = badge.at(1) + 0.5 * em + size.real / 2, replace(pen, colour=rng.choice([pen.colour, border]))
    else:
        room = Rect(rect.centre, rect.size - size - em * complex(1.2, rng.choice([0.8, 0.8, 1.4, -2.9])))
        at = room.at(rng.choice([-1j, -1j, -1j, -1 - 1j, -1 - 1j, 1j, -1 + 1j, 1 - 1j]))
        if frame.shape == "frame" and 0 < (at - rect.low).imag < 1.5 * em and look.chance(0.25):
            canvas.stroke(rect.corners[:2] + 2.1j * em, border, look.border_width)
    canvas.write([frame.text], at, pen, "group")
