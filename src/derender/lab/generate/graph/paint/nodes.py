"""Nodes and frames: their sizes, and how each is painted."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, field, replace

import numpy as np

from derender.lab.generate.graph.paint.canvas import Array, Canvas, Colour, Pen, Rect
from derender.lab.generate.graph.paint.icons import draw_litter, draw_sign
from derender.lab.generate.graph.paint.look import BLACK, WHITE, Look, lightness, mixed
from derender.lab.generate.graph.paint.outlines import ROUND, outline_of, ring, rounded, size_for
from derender.vision.diagram.classes import SHAPES, SYMBOLS


@dataclass(eq=False)
class Body:
    """A node, or a frame round others if its shape is one of the maps of frames."""

    shape: str
    text: str = ""
    rect: Rect = Rect(0, 0)  # noqa: RUF009
    captioned: bool = False  # whether its text stands beside it
    symbol: str = "none"
    type: str = ""
    sections: list[list[str]] = field(default_factory=list)  # of a table, under its title
    lines: list[str] = field(default_factory=list)
    bend: float = 0

    @property
    def outline(self) -> Array:
        return outline_of("rounded" if self.shape == "round_frame" else self.shape, self.rect, self.bend)

    def move(self, to: complex) -> None:
        self.rect = Rect(to, self.rect.size)


@dataclass(frozen=True)
class Trim:
    """What the nodes of one picture share."""

    bend: float
    least: complex  # the least size of a box
    square: bool
    icons: bool
    bullets: bool
    ruled: bool  # whether a table has a rule under each row
    headed: Colour | None  # the colour behind a table's title
    pitch: float  # the room between ruled rows, in ems
    high: bool  # whether text sits at the top of a box

    @classmethod
    def of(cls, look: Look, roomy: bool) -> Trim:
        rng = look.rng
        least = complex(rng.uniform(6, 10), rng.uniform(3.8, 7)) * look.em if roomy or look.chance(0.2) else 0j
        headed = look.tint(0.25, 0.9) if look.chance(0.4) else None
        odds = (0.5, 0.6 * roomy, 0.5, 0.35)
        square, icons, bullets, ruled = (look.chance(each) for each in odds)
        return cls(
            look.em * rng.uniform(0.3, 1),
            least,
            square,
            icons,
            bullets,
            ruled,
            headed,
            rng.uniform(0.2, 1.5),
            roomy and look.chance(0.2),
        )


def sized(body: Body, look: Look, trim: Trim) -> Body:
    narrow = body.captioned or body.shape in ROUND or trim.least
    body.lines = textwrap.wrap(body.text, min(look.wrap, 16) if narrow else look.wrap, break_long_words=False)
    body.bend, text = trim.bend, look.pen.size(body.lines)
    if body.shape == "table":
        body.lines = [body.text]
        rows = [row for section in body.sections for row in section]
        width = (
            max(look.pen.size(rows).real, look.pen.size(body.lines).real + look.em) + (3 + 1.5 * trim.ruled) * look.em
        )
        size = complex(width, _title_height(look) + sum(_section_height(rows, look, trim) for rows in body.sections))
    elif body.rect.size:
        size = body.rect.size
    else:
        size = size_for(body.shape, text, look.padding, trim.square)
        if body.shape in ("rectangle", "rounded"):
            size = complex(max(size.real, trim.least.real), max(size.imag, trim.least.imag))
    body.rect = Rect(0, size)
    return body


def _title_height(look: Look) -> float:
    return 1.3 * look.em + 1.7 * look.padding.imag


def _row_height(look: Look, trim: Trim) -> float:
    return look.em * (look.pen.leading + trim.pitch * trim.ruled)


def _section_height(rows: list[str], look: Look, trim: Trim) -> float:
    return len(rows) * _row_height(look, trim) + (0.3 + trim.pitch) * look.em * (not trim.ruled)


def draw_node(canvas: Canvas, body: Body, look: Look, trim: Trim) -> None:
    fill = look.fills[SHAPES.index(body.shape) % len(look.fills)] if trim.square else look.rng.choice(look.fills)
    if body.captioned and len(look.fills) > 1:
        fill = look.tint(0.35, 0.9)
    if body.shape in ("text", "bracket", "actor"):
        fill = look.ground
        _draw_bare(canvas, body, look)
    else:
        _draw_solid(canvas, body, look, fill)
    canvas.label_area("shape", body.outline, SHAPES.index(body.shape) + 1)
    canvas.label_area("symbol", body.outline, SYMBOLS.index(body.symbol) + 1)
    canvas.label_line("shape", body.outline, 0, closed=True)
    canvas.taken.append(body.rect)
    pen = look.pen_on(fill)
    _draw_signs(canvas, body, look, trim, pen, fill)
    if body.shape == "table":
        _draw_table(canvas, body, look, trim, pen)
    elif not body.captioned and body.lines:
        spare = (body.rect.size - pen.size(body.lines)).imag / 2 - 0.4 * look.em
        canvas.write(body.lines, body.rect.centre - 1j * spare * (trim.high and body.shape == "rounded"), pen, "node")


def _draw_bare(canvas: Canvas, body: Body, look: Look) -> None:
    a, _, _, d = body.rect.corners
    if body.shape == "bracket":
        canvas.stroke([a + look.em, a, d, d + look.em], look.ink, look.line)
    elif body.shape == "actor":
        head = body.rect.at(-0.72j) + 0.14 * body.rect.size.imag * ring(16)
        canvas.fill(head, look.fills[0])
        canvas.stroke(head, look.ink, look.line, closed=True)
        for limb in ([-0.44j, 0.4j], [-1 - 0.2j, 1 - 0.2j], [-1 + 1j, 0.4j, 1 + 1j]):
            canvas.stroke(body.rect.at(np.array(limb)), look.ink, look.line)


def _draw_solid(canvas: Canvas, body: Body, look: Look, fill: Colour) -> None:
    rect, shape, width, border = body.rect, body.shape, look.border_width, look.border
    if look.shadow:
        for reach, share in ((0.35, 0.1), (0.22, 0.28)):
            canvas.fill(body.outline + reach * look.em * (1 + 1j), mixed(look.ground, BLACK, share))
    fade = (mixed(fill, WHITE if lightness(fill) < 0.9 else BLACK, 0.3), look.fade) if look.fade else None
    canvas.fill(body.outline, look.ink if shape == "dot" else fill, None if shape == "dot" else fade)
    apart = max(abs(a - b) for a, b in zip(fill, look.ground, strict=True)) > (14 if look.wild else 40)
    if look.borderless and apart and shape not in (*ROUND[1:], "cylinder", "subroutine"):
        return
    if shape == "thick_circle" or (shape == "rounded" and look.odd(0.06)):
        width = max(2.6, width * look.rng.uniform(2, 3))
    dash = look.dash() if look.odd(0.25 if shape == "double_circle" else 0.02) else None
    canvas.stroke(body.outline, border, min(width, 0.13 * rect.size.imag), dash, closed=True)
    inset = max(2.5, width + 0.14 * look.em)
    a, b, c, d = rect.corners
    if shape == "double_circle":
        canvas.stroke(rect.grown(-inset).at(ring()), border, min(width, 1.5), dash, closed=True)
    elif shape == "bullseye":
        canvas.fill(rect.at(look.rng.uniform(0.5, 0.7) * ring()), look.ink)
    elif shape == "cylinder":
        for rim in range(look.rng.choice([1, 1, 3]) if body.captioned else 1):
            lid = Rect((a + b) / 2 + 1j * (body.bend / 2 + 3 * rim), rect.size.real + 1j * body.bend)
            canvas.stroke(lid.at(ring(14, 0, 0.5)), border, width)
    elif shape == "page":
        canvas.stroke([b - body.bend, b - body.bend * (1 - 1j), b + 1j * body.bend], border, width)
    elif shape == "subroutine":
        canvas.stroke([a + 2 * inset, d + 2 * inset], border, width)
        canvas.stroke([b - 2 * inset, c - 2 * inset], border, width)
    elif shape == "diamond" and look.odd(0.05):
        for before, corner, after in (np.roll(body.outline, k)[:3] for k in range(4)):
            canvas.stroke(corner + 0.2 * np.array([before - corner, after - corner]), border, width)
    elif shape == "rectangle" and look.odd(0.03):
        for corner, turn in zip((a, b, c, d), ring(4), strict=True):
            canvas.stroke([corner + 0.7 * look.em * turn, corner + 0.7j * look.em * turn], border, width)


def _draw_signs(canvas: Canvas, body: Body, look: Look, trim: Trim, pen: Pen, fill: Colour) -> None:
    rect, ink = body.rect, look.rng.choice([pen.colour, look.border])
    if body.shape == "rounded" and body.symbol == "plus":
        box = Rect(rect.at(1j) - 0.65j * look.em, look.em * (1 + 1j))
        canvas.stroke(box.corners, pen.colour, 1, closed=True)
        draw_sign(canvas, look, "plus", box.centre, 0.33 * look.em, pen.colour, fill)
    elif body.symbol != "none":
        share = look.rng.uniform(0.2, 0.27) if body.shape == "diamond" else look.rng.uniform(0.24, 0.33)
        draw_sign(canvas, look, body.symbol, rect.centre, share * rect.size.real, ink, fill)
    if body.shape == "rounded" and trim.icons and look.chance(0.7):
        sign = look.rng.choice(["other", "other", "other", "envelope"])
        draw_sign(canvas, look, sign, rect.low + look.em * (1 + 1j), 0.65 * look.em, ink, fill)
    if look.odd(0.02):
        draw_litter(canvas, look, look.rng.choice(list(rect.corners)), 0.5 * look.em, look.tint(0.3, 0.7))


def _draw_table(canvas: Canvas, body: Body, look: Look, trim: Trim, pen: Pen) -> None:
    rect, em = body.rect, look.em
    title = Rect.between(rect.low, rect.low + complex(rect.size.real, _title_height(look)))
    if trim.headed:
        canvas.fill(title.grown(-look.border_width / 2).corners, trim.headed)
    spotted = trim.bullets and not trim.ruled
    name = canvas.write(
        body.lines, title.centre + 0.9 * em * spotted, look.pen_on(trim.headed) if trim.headed else pen, "node"
    )
    if spotted:
        _draw_spot(canvas, look, complex(name.low.real - look.rng.uniform(1.05, 1.3) * em, name.centre.imag))
    if look.odd(0.12):
        tag = Rect(rect.corners[1] - 0.3 * em + 0.3j * em, 1.1 * em + 1.2j * em)
        canvas.fill(tag.corners, look.ground)
        canvas.stroke(tag.corners, look.ink, 1, (2, 2), closed=True)
        canvas.write(["T"], tag.centre, replace(look.pen, em=0.85 * em), "other")
    corner = title.corners[3]
    for section in body.sections:
        canvas.stroke([corner, corner + rect.size.real], look.border, look.border_width)
        for index, row in enumerate(section):
            at = corner + 1j * (
                (index + 0.5) * _row_height(look, trim) + (0.3 + trim.pitch) / 2 * em * (not trim.ruled)
            )
            _draw_row(
                canvas,
                row,
                Rect(at + rect.size.real / 2, rect.size.real + 1j * _row_height(look, trim)),
                look,
                trim,
                pen,
            )
        corner += 1j * _section_height(section, look, trim)


def _draw_spot(canvas: Canvas, look: Look, at: complex) -> None:
    """A letter in a disc, which is a sign and no part of the title."""
    disc = at + 0.8 * look.em * ring(20)
    canvas.fill(disc, look.tint(0.6, 0.8))
    canvas.stroke(disc, look.border, 1, closed=True)
    canvas.write([look.rng.choice("CCIEA")], at, replace(look.pen, colour=BLACK, em=1.2 * look.em), "other")
    canvas.label_area("role", disc, 0)


def _draw_row(canvas: Canvas, row: str, rect: Rect, look: Look, trim: Trim, pen: Pen) -> None:
    em, left, width = look.em, rect.at(-1), pen.size([row]).real
    if trim.ruled:
        if trim.square:
            canvas.fill(rect.grown(-1).corners, look.rng.choice([look.ground, look.fills[0]]))
        pen = look.pen_on(canvas.colour_at(rect.centre))
        canvas.stroke(rect.corners[2:], look.border, 1)
        name, _, rest = row.partition(" ")
        canvas.write([name], left + 0.7 * em + pen.size([name]).real / 2, pen, "node")
        second = rect.at(1) - max(pen.size([rest]).real + 0.6 * em, 3.6 * em * trim.bullets)
        if rest:
            canvas.write([rest], second + pen.size([rest]).real / 2, pen, "node")
        if trim.bullets and len(rest) < 8:
            canvas.stroke(second - 0.6 * em + rect.size.imag * np.array([-0.5j, 0.5j]), look.border, 1)
        return
    if trim.bullets and look.wild:
        bullet = left + 0.9 * em + 0.33 * em * look.rng.choice([ring(12), ring(4), ring(4, 1 / 8), ring(3, 0.75)])
        if look.chance(0.5):
            canvas.fill(bullet, look.tint(0.4, 0.7))
        canvas.stroke(bullet, look.tint(0.25, 0.45), 1, closed=True)
    start = left + em * (1.8 if trim.bullets else 0.5)
    canvas.write([row], start + width / 2, pen, "node")
    if look.odd(0.15):
        canvas.stroke([start + 0.48j * em, start + width + 0.48j * em], pen.colour, 0.9)


def draw_caption(canvas: Canvas, body: Body, look: Look, paths: Array) -> None:
    """Below its node, or elsewhere if that place is taken. `paths` are points on all the edges."""
    pen = look.pen
    room = body.rect.size + pen.size(body.lines) + look.em * look.rng.uniform(0.1, 0.8) * (1 + 1j)
    sides = [1j, -1j, 0.85 + 0.85j, -0.85 - 0.85j, 0.85 - 0.85j, 1, -1]
    places = [Rect(Rect(body.rect.centre, room).at(side), pen.size(body.lines)) for side in sides[look.chance(0.15) :]]
    careless = look.odd(0.4)
    if look.odd(0.12):
        places = [Rect(place.centre + (body.rect.centre - place.centre) * 0.35, place.size) for place in places[:2]]
    best = min(places, key=lambda place: 2 * (not canvas.is_free(place)) + (not careless and place.holds(paths).any()))
    canvas.write(body.lines, best.centre, pen, "caption")


def draw_frame(canvas: Canvas, frame: Body, look: Look) -> None:
    rng, rect, em = look.rng, frame.rect, look.em
    outline, pen = frame.outline, look.pen
    fill = rng.choice([look.ground, look.ground, mixed(look.ground, look.tint(0.3, 0.8), rng.uniform(0.1, 0.5))])
    if frame.shape == "round_frame" and look.chance(0.4):
        fill = look.fills[0]
    if frame.shape == "dashed_frame":
        outline = rounded(rect, frame.bend * look.chance(0.6))
    else:
        if look.shadow:
            canvas.fill(outline + 0.3 * em * (1 + 1j), mixed(look.ground, BLACK, 0.25))
        canvas.fill(outline, fill, (mixed(fill, WHITE, 0.6), look.fade) if look.fade else None)
        pen = look.pen_on(fill)
    title = pen.size([frame.text])
    at = rect.low + 1j * em * rng.uniform(0.65, 1.1) + rng.choice([rect.size.real / 2, title.real / 2 + 0.6 * em])
    if frame.shape == "frame" and look.chance(0.35):
        tab = rect.low + np.array([0, -1.6j * em, title.real + em - 1.6j * em, title.real + 1.6 * em])
        canvas.stroke(tab, look.ink, look.border_width * rng.choice([1, 1.5]))
        at = rect.low + title.real / 2 + 0.5 * em - 0.8j * em
    if frame.shape != "frame" or fill == look.ground or look.chance(0.7):
        colour = look.border if frame.shape == "round_frame" else rng.choice([look.ink, look.border])
        canvas.stroke(outline, colour, look.border_width, look.dash() if frame.shape == "dashed_frame" else None, True)
    canvas.label_frame(outline, ("frame", "round_frame", "dashed_frame").index(frame.shape))
    if frame.shape == "round_frame" and look.odd(0.15):
        canvas.stroke(rect.low + 1.8j * em + np.array([0, rect.size.real]), look.border, look.border_width)
    if frame.text:
        canvas.write([frame.text], at, pen, "group")
