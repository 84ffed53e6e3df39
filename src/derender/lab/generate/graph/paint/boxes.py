"""Diagrams whose nodes stand in rows and columns, with frames and lanes round them."""

from __future__ import annotations

import textwrap
from itertools import pairwise

import numpy as np

from derender.lab.generate.graph.paint.canvas import Array, Canvas, Rect
from derender.lab.generate.graph.paint.casts import CASTS, Cast
from derender.lab.generate.graph.paint.edges import PLACINGS, Link, draw_label, draw_link
from derender.lab.generate.graph.paint.look import WHITE, Look, mixed
from derender.lab.generate.graph.paint.nodes import Body, Trim, draw_caption, draw_frame, draw_node, sized
from derender.lab.generate.graph.paint.routes import Router
from derender.lab.generate.graph.paint.sheet import Sheet, litter, paper

LONGEST_SIDE_PX = 1300


def paint_boxes(notation: str, look: Look) -> Sheet:
    rng, cast, trim = look.rng, CASTS[notation](look), Trim.of(look, roomy=notation == "bpmn")
    style, laned = rng.choice(cast.styles), look.chance(0.55 if notation == "bpmn" else 0.04 * look.wild)
    framed = look.chance(0.5 if notation in ("bpmn", "class") else 0.25 * (notation in ("flowchart", "state")))
    gap = complex(rng.uniform(2.2, 6), rng.uniform(2.2, 5.5)) * look.em + (1 + 1j) * look.em * (
        3 * framed * (not look.odd(0.5)) + 3 * (not look.wild) + 2 * (cast.labelled > 0.6)
    )
    if look.odd(0.25):
        gap = complex(gap.real * rng.uniform(0.3, 2.2), gap.imag * rng.uniform(0.5, 3))
    margin = (
        (1 + 1j)
        * look.em
        * (rng.choice([0.1, 0.6, 2, 5]) + 3 * framed + 6 * laned + 3 * (not look.wild or notation == "bpmn"))
    )
    cells, xs, ys = _arrange(look, cast, trim, gap, margin, loose=style != "square" and not laned)
    page = Rect.between(0, complex(xs[-1], ys[-1]) + margin - gap / 2)
    sheet = Sheet(paper(page.size, look), look, notation, list(cells.values()))
    if laned:
        _draw_pools(sheet, xs, ys, page)
    for _ in range(rng.randint(1, 2) * framed):
        _add_frame(sheet, cells, trim)
    if notation == "bpmn" and look.wild:
        _attach_events(sheet)
    router = Router(rng, style, look.em, page, sheet.bodies, look.wild)
    router.down = rng.choice([1, 1j, 1j])
    _connect(sheet, router, cast)
    _draw(sheet, trim)
    return sheet


def _arrange(
    look: Look, cast: Cast, trim: Trim, gap: complex, margin: complex, loose: bool
) -> tuple[dict[tuple[int, int], Body], Array, Array]:
    """The nodes by column and row, and the lines between the columns and between the rows."""
    rng, least = look.rng, 1 if look.odd(0.35) else 2
    columns, rows = rng.randint(least, 6 if look.wild else 4), rng.randint(least, 6 if look.wild else 4)
    places = [(x, y) for x in range(max(columns, 3 * (rows == 1))) for y in range(rows)]
    places = rng.sample(places, max(min(4, len(places)), round(len(places) * rng.uniform(0.5, 0.95))))
    cells = {place: sized(cast.node(), look, trim) for place in places}
    lines = []
    for axis, part in enumerate((np.real, np.imag)):
        spans = np.zeros(1 + max(place[axis] for place in cells))
        for place, body in cells.items():
            spans[place[axis]] = max(spans[place[axis]], part(body.rect.size + gap))
        lines.append(np.concatenate([[0], np.cumsum(spans)]) + part(margin - gap / 2))
    xs, ys = lines
    near = {(x, y): body for (x, y), body in cells.items() if max(xs[x + 1], ys[y + 1]) < LONGEST_SIDE_PX}
    cells = near if len(near) > 2 and look.wild else cells
    for (x, y), body in cells.items():
        cell = Rect.between(complex(xs[x], ys[y]), complex(xs[x + 1], ys[y + 1]))
        slack = Rect(cell.centre, cell.size - body.rect.size - gap)
        body.move(slack.at(complex(rng.uniform(-1, 1), rng.uniform(-1, 1)) * loose))
    return cells, xs[: 2 + max(x for x, _ in cells)], ys[: 2 + max(y for _, y in cells)]


def _draw_pools(sheet: Sheet, xs: Array, ys: Array, page: Rect) -> None:
    """Lanes lie between rows, or between columns, and each has its name on a strip at its start."""
    look, rng, canvas = sheet.look, sheet.look.rng, sheet.canvas
    upright, strip = look.chance(0.25), look.em * rng.uniform(1.7, 2.6)
    rules, end = (xs, page.high.imag) if upright else (ys, page.high.real)
    cuts = sorted({rules[0] - look.em, rules[-1] + look.em, *(rule for rule in rules[1:-1] if look.chance(0.5))})
    ink = rng.choice([look.ink, look.border, mixed(look.ink, look.ground, 0.7)])
    parted, closed = len(cuts) > 2 and look.chance(0.5), look.chance(0.6)
    pools = [[cuts[0], cuts[1] - 0.6 * look.em], [cuts[1] + 0.6 * look.em, *cuts[2:]]] if parted else [cuts]

    def box(x0: float, y0: float, x1: float, y1: float) -> Rect:
        return (
            Rect.between(complex(y0, x0), complex(y1, x1))
            if upright
            else Rect.between(complex(x0, y0), complex(x1, y1))
        )

    def band(start: float, low: float, high: float, type: str, ruled: bool) -> None:
        whole, head = box(start, low, end - 3, high), box(start, low, start + strip, high)
        fill = mixed(look.ground, look.tint(0.3, 0.8), rng.choice([0, 0, 0.1, 0.25]))
        canvas.fill(whole.corners, fill, (mixed(fill, WHITE, 0.7), look.fade) if look.fade else None)
        if look.shadow:
            canvas.fill(head.corners, mixed(fill, look.ink, 0.15))
        canvas.stroke(whole.corners, ink, look.border_width, closed=True)
        canvas.label_frame(whole.corners, 0)
        if ruled:
            canvas.stroke(head.corners, ink, look.border_width, closed=True)
        name = look.phrase(2 if high - low > 12 * look.em else 1)
        canvas.write([name], head.centre, look.pen, "group", 0 if upright else -90)
        sheet.frames.append(Body("frame", name, whole, type=type))

    for pool in pools:
        band(3, pool[0], pool[-1], "pool", True)
        for low, high in pairwise(pool) if len(pool) > 2 else ():
            band(3 + strip, low, high, "lane", closed)


def _add_frame(sheet: Sheet, cells: dict[tuple[int, int], Body], trim: Trim) -> None:
    look, rng = sheet.look, sheet.look.rng
    (x, y), wide, tall = rng.choice(list(cells)), rng.randint(1, 3), rng.randint(1, 3)
    held = [body for (i, j), body in cells.items() if x <= i < x + wide and y <= j < y + tall]
    if sheet.notation == "class" and look.chance(0.6):
        held = list(cells.values())
    room = Rect.around([body.rect for body in held]).grown(look.em * rng.uniform(0.7 - 0.45 * look.wild, 2))
    room = Rect.between(
        room.low - 1.4j * look.em * (not look.odd(0.3)), room.high + 1j * look.em * (sheet.notation == "bpmn")
    )
    outside = [body.rect for body in sheet.bodies if body not in held]
    lanes = [frame.rect for frame in sheet.frames if not (frame.type and frame.rect.holds(room.corners).all())]
    if any(room.grown(4).meets(other) for other in outside + lanes):
        return
    shapes = (
        ["round_frame"] * 4 + ["dashed_frame"]
        if sheet.notation == "bpmn"
        else ["frame"] * 5 + ["round_frame", "dashed_frame"]
    )
    shape = rng.choice(shapes if look.wild else shapes[:1])
    name = look.phrase(3) if room.size.real > 16 * look.em else look.word().capitalize()
    sheet.frames.append(
        Body(shape, name, room, bend=max(trim.bend, 5), type="subProcess" if sheet.notation == "bpmn" else "")
    )
    draw_frame(sheet.canvas, sheet.frames[-1], look)


def _attach_events(sheet: Sheet) -> None:
    look, rng = sheet.look, sheet.look.rng
    side = next((body.rect.size for body in sheet.bodies if body.shape == "circle"), 2.5 * look.em * (1 + 1j))
    for host in [body for body in (*sheet.bodies, *sheet.frames) if body.shape in ("rounded", "round_frame")]:
        for _ in range(rng.choice([0, 0, 0, 1, 2]) if sheet.look.wrap < 30 else 0):
            at = host.rect.at(complex(rng.uniform(-0.3, 1), rng.choice([1, 1, -1])))
            symbol = rng.choice(["envelope", "clock", "bolt", "triangle", "rewind", "other", "none"])
            words, rect = look.phrase(7), Rect(at, side)
            if not any(rect.meets(body.rect) for body in sheet.bodies if body is not host):
                sheet.bodies.append(Body("double_circle", words, rect, True, symbol, lines=textwrap.wrap(words, 16)))


def _connect(sheet: Sheet, router: Router, cast: Cast) -> None:
    """Each node to one that is near it, and then some more."""
    look, rng = sheet.look, sheet.look.rng
    ends = sheet.bodies + [frame for frame in sheet.frames if frame.shape == "round_frame"]
    forward = rng.choice([0.5, 0.85, 1])
    for first in ends + rng.choices(
        ends, k=round(len(ends) * rng.uniform(0, 0.3 if not look.wild else 3 if sheet.notation == "network" else 0.9))
    ):
        others = [other for other in ends if not other.rect.meets(first.rect)]
        chance = 20 if look.odd(0.25) else 2.5
        others.sort(key=lambda other: abs(other.rect.centre - first.rect.centre) * rng.uniform(1, chance))
        looped = (
            look.chance(0.1) and sheet.notation in ("state", "class", "flowchart" * look.wild) and not first.captioned
        )
        for second in [first] * looped + others[:4]:
            if any({link.source, link.target} == {first, second} for link in router.links) and not look.odd(0.15):
                continue
            ahead = ((second.rect.centre - first.rect.centre) / router.down).real > 0
            source, target = (first, second) if ahead == look.chance(forward) else (second, first)
            if source.shape in ("thick_circle", "bullseye") or target.shape == "dot" or target.type == "startEvent":
                source, target = target, source
            if link := router.connect(source, target):
                _dress(link, cast, look)
                break
    sheet.links = router.links


def _dress(link: Link, cast: Cast, look: Look) -> None:
    link.type, link.marks, link.dashed = look.rng.choice(cast.sorts)
    if {link.source.type, link.target.type} & {"data", "annotation"}:
        link.type, link.dashed, link.marks = "annotation", True, ("none", look.rng.choice(["none", "open_arrow"]))
    if look.wild and look.wrap == 30:
        link.width = look.rng.choice([1, 1, 1.8])
    if look.wild and look.wrap == 20 and look.chance(0.3):
        link.colour = look.tint(0.3, 0.6)
    if look.chance(cast.labelled):
        link.text = look.label()


def _points(links: list[Link]) -> Array:
    return np.concatenate([np.zeros(0, complex), *(link.path[::3] for link in links)])


def _draw(sheet: Sheet, trim: Trim) -> None:
    canvas: Canvas = sheet.canvas
    look, rng = sheet.look, sheet.look.rng
    gap = rng.choice([2, 3, 4, 5, 8]) if look.odd(0.3) else 0
    for body in sheet.bodies:
        draw_node(canvas, body, look, trim)
    for link in sheet.links:
        draw_link(canvas, link, look, gap)
    for body in sheet.bodies:
        if body.captioned and body.lines:
            draw_caption(canvas, body, look, _points(sheet.links))
    placing = (
        rng.choices(PLACINGS, [3, 3, 5, 1])[0] if sheet.notation != "bpmn" else rng.choice(["on", *["beside"] * 3])
    )
    for link in sheet.links:
        others = _points([other for other in sheet.links if other is not link])
        if link.text and not draw_label(canvas, link, look, "along" if look.odd(0.04) else placing, others):
            link.text = ""
    litter(canvas, look)
