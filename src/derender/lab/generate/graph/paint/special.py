"""Notations with a layout of their own: sequence diagrams, mind maps and phylogenetic trees."""

from __future__ import annotations

import cmath
import math
from dataclasses import replace

import numpy as np

from derender.lab.generate.graph.paint.canvas import Canvas, Rect, resampled
from derender.lab.generate.graph.paint.edges import Link, draw_link, label_link
from derender.lab.generate.graph.paint.look import Look, mixed
from derender.lab.generate.graph.paint.nodes import Body, Trim, draw_node, sized
from derender.lab.generate.graph.paint.routes import clipped, smoothed
from derender.lab.generate.graph.paint.sheet import Sheet, litter, paper

LIFELINE = 3  # its bit among the frames


def paint_sequence(look: Look) -> Sheet:
    rng, em, trim = look.rng, look.em, Trim.of(look, roomy=False)
    shape, step = rng.choice(["rectangle", "rounded"]), em * rng.uniform(2.2, 3.6)
    bodies = [sized(Body(shape, look.name()), look, trim) for _ in range(rng.randint(2, 5))]
    if look.odd(0.3):
        bodies[0] = Body("actor", rect=Rect(0, 2 * em + 3.6j * em), captioned=True, lines=[look.word()])
    pitch = max(11 * em, *(body.rect.size.real + em for body in bodies)) * rng.uniform(1, 1.3)
    head, count = max(body.rect.size.imag for body in bodies) + 2 * em, rng.randint(2, 10)
    foot = head + (count + 1.5) * step
    sheet = Sheet(paper(complex(pitch * (len(bodies) + 0.5), foot + head), look), look, "sequence", bodies)
    canvas, footed = sheet.canvas, look.chance(0.7)
    colour, dash = (
        rng.choice([look.ink, look.border, mixed(look.ink, look.ground, 0.5)]),
        rng.choice([None, look.dash()]),
    )
    for index, body in enumerate(bodies):
        x, tall = pitch * (index + 0.5), body.rect.size.imag + 2.8 * em * body.captioned
        canvas.stroke([complex(x, head), complex(x, foot)], colour, rng.choice([0.7, 1]) * look.line, dash)
        canvas.label_frame([complex(x, head), complex(x, foot)], LIFELINE, closed=False)
        for y in [foot + tall / 2] * footed + [head - tall / 2]:
            body.move(complex(x, y))
            draw_node(canvas, body, look, trim)
            if body.captioned:
                canvas.write(
                    body.lines, complex(x, y + (tall / 2 - 0.7 * em) * (1 if y < head else -1)), look.pen, "caption"
                )
    busy = [body for body in bodies if look.odd(0.3)]
    for body in busy:
        bar = Rect(complex(body.rect.centre.real, (head + foot) / 2), complex(0.75 * em, foot - head - step))
        canvas.fill(bar.corners, rng.choice([look.ground, look.fills[0]]))
        canvas.stroke(bar.corners, look.border, 1, closed=True)
    for row in range(count):
        _send(sheet, head + (row + 1) * step, busy)
    if look.odd(0.4):
        top = head + step * (rng.randrange(count) + 0.15)
        frame = Rect.between(
            complex(0.2 * pitch, top), complex(pitch * (len(bodies) - 0.2), min(foot - 4, top + 2.05 * step))
        )
        dashed = look.chance(0.4)
        canvas.stroke(frame.corners, look.ink, look.border_width, look.dash() if dashed else None, closed=True)
        canvas.label_frame(frame.corners, 2 * dashed)
        canvas.stroke(frame.low + em * np.array([1.3j, 2.6 + 1.3j, 3.2 + 0.7j, 3.2]), look.ink, 1)
        canvas.write([rng.choice(["alt", "loop", "opt"])], frame.low + em * (1.5 + 0.6j), look.pen, "group")
    litter(canvas, look)
    return sheet


def _send(sheet: Sheet, y: float, busy: list[Body]) -> None:
    look, rng, em = sheet.look, sheet.look.rng, sheet.look.em
    source, target = rng.sample(sheet.bodies, 2) if look.chance(0.85) else [rng.choice(sheet.bodies)] * 2
    start, end = (complex(body.rect.centre.real, y) for body in (source, target))
    points = np.array([start, end])
    if source is target:
        points = start + em * np.array([-0.3j, 3 - 0.3j, 3 + 0.7j, 0.7j])
        points = smoothed(points) if look.wrap < 20 else points
    dashed, head = look.chance(0.3), rng.choice(["arrow", "arrow", "open_arrow", "cross" if look.wild else "arrow"])
    link = Link(source, target, resampled(points, 1), ("none", head), dashed, look.phrase(2).lower())
    draw_link(sheet.canvas, link, look, round(0.4 * em) if source in busy or target in busy else rng.choice([0, 1]))
    width = look.pen.size([link.text]).real
    left = min(start.real, end.real) + width / 2 + 1.2 * em
    x = left if look.wrap >= 20 or source is target else (start + end).real / 2
    sheet.canvas.write([link.text], complex(x, y - em * (0.75 + 0.3 * (source is target))), look.pen, "edge")
    sheet.links.append(link)


def paint_mindmap(look: Look) -> Sheet:
    rng, em, trim = look.rng, look.em, replace(Trim.of(look, roomy=False), least=0j, square=False)
    look.fills, look.borderless = [look.tint(0.55, 0.88) for _ in range(5)], look.chance(0.7)
    shape, branches = (
        rng.choice(["rounded", "rounded", "stadium", "rectangle", "text" if look.wild else "rounded"]),
        rng.randint(3, 6),
    )
    root = sized(Body(rng.choice(["circle", "ellipse", "rounded"]), look.phrase(2)), look, trim)
    bodies, pairs, reach = [root], [], em * rng.uniform(8, 11)

    def grow(parent: Body, angle: float, depth: int) -> None:
        child = sized(Body(shape, look.phrase(2)), look, trim)
        step = cmath.rect(reach, angle)
        child.move(parent.rect.centre + complex(1.4 * step.real, 0.85 * step.imag))
        route = resampled([parent.rect.centre, child.rect.centre], 4)
        if any(
            child.rect.grown(1.5 * em).meets(body.rect)
            or (body is not parent and body.rect.grown(em).holds(route).any())
            for body in bodies
        ):
            return
        bodies.append(child)
        pairs.append((parent, child, depth))
        for turn in rng.sample([-0.6, 0, 0.6], rng.randint(0, 3) * (depth == 1)):
            grow(child, angle + turn, depth + 1)

    for branch in range(branches):
        grow(root, math.tau * (branch + rng.uniform(0, 0.4)) / branches, 1)
    page = Rect.around([body.rect for body in bodies]).grown(em)
    for body in bodies:
        body.move(body.rect.centre - page.low)
    sheet = Sheet(paper(page.size, look), look, "mindmap", bodies)
    heavy, curved = rng.choice([0.15, 0.3, 0.7, 1.1]) * em, look.chance(0.4)
    for parent, child, depth in pairs:
        a, b = parent.rect.centre, child.rect.centre
        points = (
            smoothed(np.array([a, complex((a + b).real / 2, a.imag), complex((a + b).real / 2, b.imag), b]))
            if curved
            else np.array([a, b])
        )
        link = Link(parent, child, clipped(points, parent, child), ("none", "none"))
        sheet.canvas.stroke(
            link.path if shape == "text" else points, rng.choice(look.fills), max(1.5, heavy / depth**0.7)
        )
        label_link(sheet.canvas, link)
        sheet.links.append(link)
    for body in bodies:
        draw_node(sheet.canvas, body, look, trim)
    return sheet


def paint_tree(look: Look) -> Sheet:
    """A rectangular phylogram, with its root on the left, over a scale bar or in a pair of axes."""
    rng, em = look.rng, look.em
    leaves, step, unit = rng.randint(4, 14), em * rng.uniform(1.4, 3), em * rng.uniform(5, 9)
    sheet = Sheet(
        paper(complex(4.6 * unit + (14 if look.odd(0.5) else 20) * em, (leaves + 1) * step + 6 * em), look),
        look,
        "tree",
    )
    canvas, rows, printed = sheet.canvas, iter(range(leaves)), look.odd(0.3) and step > 2 * em

    def grow(count: int, x: float) -> Body:
        if count == 1:
            name = look.phrase(2)
            size = look.pen.size([name]) + 0.5 * em
            body = Body(
                "text", name, Rect(complex(x + size.real / 2, 2 * em + (next(rows) + 0.5) * step), size), lines=[name]
            )
            draw_node(canvas, body, look, Trim.of(look, roomy=False))
            sheet.bodies.append(body)
            return body
        first = min(count - 1, max(1, round(count * rng.uniform(0.3, 0.7))))
        lengths = [round(rng.uniform(0.25 - 0.2 * look.wild, 0.9), 2) for _ in range(2)]
        children = [grow(part, x + length * unit) for part, length in zip((first, count - first), lengths, strict=True)]
        fork = Body("point", rect=Rect(complex(x, sum(child.rect.centre.imag for child in children) / 2), 0))
        sheet.bodies.append(fork)
        for child, length in zip(children, lengths, strict=True):
            tip = child.rect.at(-1)
            link = Link(fork, child, resampled([fork.rect.centre, complex(x, tip.imag), tip], 1), ("none", "none"))
            canvas.stroke(link.path, look.ink, look.line)
            label_link(canvas, link)
            sheet.links.append(link)
            sheet.lengths[link] = length
            if printed:
                canvas.write(
                    [f"{length:g}"], tip - length * unit / 2 - 0.6j * em, replace(look.pen, em=0.8 * em), "edge"
                )
        return fork

    root = grow(leaves, 5 * em)
    if look.chance(0.6):
        stem = Link(root, root, resampled([root.rect.centre - em, root.rect.centre], 1), ("none", "none"))
        canvas.stroke(stem.path, look.ink, look.line)
        label_link(canvas, stem)
    _draw_scale(canvas, look, complex(5 * em, canvas.height - 3 * em), unit, leaves, step)
    return sheet


def _draw_scale(canvas: Canvas, look: Look, origin: complex, unit: float, leaves: int, step: float) -> None:
    em = look.em
    if look.chance(0.5):
        canvas.stroke([origin, origin + unit / 2], look.ink, look.line)
        canvas.write(["0.5"], origin + unit / 4 + 0.9j * em, look.pen, "other")
        return
    axes = Rect.between(3 * em + 1j * em, complex(canvas.width - em, origin.imag)).corners
    canvas.stroke(axes, look.ink, 1, closed=True)
    canvas.label_frame(axes, 0)
    canvas.write([look.phrase(2)], origin + 2 * unit + 2.2j * em, look.pen, "other")
    for tick in range(5):
        canvas.stroke([origin + tick * unit, origin + tick * unit + 0.3j * em], look.ink, 1)
        canvas.write([f"{tick:.1f}"], origin + tick * unit + 1j * em, look.pen, "other")
    for row in range(0, leaves * look.wild, 2):
        at = complex(3 * em, 2 * em + (row + 0.5) * step)
        canvas.stroke([at, at - 0.3 * em], look.ink, 1)
        canvas.write([str(row + 1)], at - 1.2 * em, look.pen, "other")
