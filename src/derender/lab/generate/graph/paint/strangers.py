"""Rough pictures of other sorts, from which the networks learn what is no diagram."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from derender.lab.generate.graph.paint.canvas import Canvas, Rect
from derender.lab.generate.graph.paint.icons import draw_litter
from derender.lab.generate.graph.paint.look import Look, mixed
from derender.lab.generate.graph.paint.outlines import ring, rounded
from derender.lab.generate.graph.paint.routes import smoothed
from derender.lab.generate.graph.paint.sheet import Sheet, litter, paper


def _anywhere(look: Look, room: Rect) -> complex:
    return complex(room.at(complex(look.rng.uniform(-1, 1), look.rng.uniform(-1, 1))))


def _say(canvas: Canvas, look: Look, words: object, at: complex, angle: float = 0) -> None:
    canvas.write([str(words)], at, look.pen, "other", angle)


def _axes(canvas: Canvas, look: Look, room: Rect, named: int = 0) -> None:
    """`named` is the number of categories down the left side, if it has those and no numbers."""
    rng, em, (a, b, c, d) = look.rng, look.em, room.corners
    grid, ticks, dash = look.chance(0.6) and not named, rng.randint(3, 8), rng.choice([None, look.dash()])
    if look.chance(0.2):
        canvas.fill(room.corners, mixed(look.ground, look.ink, 0.1))
    canvas.stroke(rng.choice([[a, d, c], [a, b, c, d, a], [d, c], [a, d], [d, d]]), look.ink, 1)
    sided, slant = look.chance(0.85) and not named, rng.choice([0, 0, 0, -40, -90])
    for tick, share in enumerate(np.linspace(0, 1, ticks)):
        up, along = d + (a - d) * share, d + (c - d) * share
        if sided:
            canvas.stroke([up - 3, up + grid * room.size.real], mixed(look.ink, look.ground, 0.75 * grid), 1, dash)
            _say(canvas, look, tick * 25, up - 1.5 * em)
        if look.borderless:
            canvas.stroke(
                [along + 3j, along - 1j * grid * room.size.imag], mixed(look.ink, look.ground, 0.75 * grid), 1
            )
        if not named or look.borderless:
            _say(canvas, look, 2000 + tick if look.wrap < 20 else look.word(), along + 1.4j * em, slant)
    for row in range(named):
        words = look.phrase(2)
        _say(
            canvas,
            look,
            words,
            room.at(-1 + 1j * ((2 * row + 1) / named - 1)) - look.pen.size([words]).real / 2 - em / 2,
        )
    if look.chance(0.5) and not named:
        _say(canvas, look, look.phrase(3), room.at(-1) - 3.4 * em, -90)
    _legend(canvas, look, room)


def _legend(canvas: Canvas, look: Look, room: Rect) -> None:
    rng, em, rows = look.rng, look.em, look.rng.choice([0, 0, 2, 2, 4])
    corner, step = rng.choice(
        [
            (_anywhere(look, room), 1.4j),
            (room.at(1 - 0.4j) + em, 1.4j),
            (room.at(-0.5 - 1j) - 1j * em, 8),
            (room.at(-0.7 + 1j) + 3j * em, 8),
        ]
    )
    if rows and look.chance(0.4):
        frame = Rect.between(corner - em * (1 + 0.8j), corner + em * (8 + 0.8j + step * (rows - 1)))
        canvas.stroke(rounded(frame, 3), mixed(look.ink, look.ground, rng.random()), 1, closed=True)
    for row in range(rows):
        at, colour = corner + step * em * row, look.tint(0.3, 0.7)
        canvas.stroke([at - em / 2, at + em], colour, look.line * (1 + 4 * look.shadow))
        canvas.fill(at + em / 4 + 0.3 * em * ring(8), colour)
        _say(canvas, look, look.word(), at + 4 * em)


def _prose(canvas: Canvas, look: Look, room: Rect) -> None:
    """A heading above and notes below."""
    for side in (-1j, 1j):
        pen = replace(look.pen, em=look.em * look.rng.uniform(0.8, 1.5))
        lines = [look.phrase(8, 2) for _ in range(look.rng.randint(0, 3))]
        canvas.write(lines, room.at(side) + side * (2.2 * look.em + pen.size(lines).imag / 2), pen, "other", left=True)


def _bars(canvas: Canvas, look: Look, room: Rect) -> None:
    rng, lying, count = look.rng, look.chance(0.5), look.rng.randint(2, look.rng.choice([6, 12, 24]))
    _axes(canvas, look, room, count * lying)
    hatched = look.chance(0.12)
    colours, width = [look.tint(0.2, 0.75) for _ in range(rng.choice([1, 1, 2, 3]))], rng.uniform(0.25, 1) / count
    floating = look.chance(0.2)
    for bar in range(count):
        middle = (2 * bar + 1) / count - 1
        stops = sorted([rng.uniform(-1, 0) if floating else -1, *(rng.uniform(-0.9, 1) for _ in colours)])
        for colour, (low, high) in zip(colours, pairwise(stops), strict=True):
            corners = Rect.between(complex(low, middle - width), complex(high, middle + width)).corners
            corners = room.at(corners if lying else -1j * corners)
            canvas.fill(corners, colour)
            for share in np.arange(0, 1, 5 / max(5, abs(corners[1] - corners[0]))) if hatched else ():
                canvas.stroke(corners[[0, 3]] + share * (corners[1] - corners[0]), look.ink, 1)
            if floating and look.wrap < 20:
                canvas.stroke(corners, look.ink, 1, closed=True)
                canvas.stroke(
                    room.at(np.array([low - 0.2 + 1j * middle, high + 0.2 + 1j * middle]) * (1 if lying else -1j)),
                    look.ink,
                    1,
                )
            elif look.wrap > 10:
                at = complex(
                    corners.mean() if look.wrap < 70 else corners[1:3].mean() + look.em * (1.5 if lying else -1j)
                )
                canvas.write(
                    [f"{rng.uniform(1, 99):.1f}"], at, look.pen_on(colour) if look.wrap < 70 else look.pen, "other"
                )


def _curves(canvas: Canvas, look: Look, room: Rect) -> None:
    _axes(canvas, look, room)
    rng, count = look.rng, look.rng.choice([4, 7, 12, 40, 90])
    for _ in range(rng.randint(1, 4)):
        heights = np.clip(
            rng.uniform(-0.6, 0.6) + np.cumsum([rng.gauss(0, 0.7 / count**0.5) for _ in range(count)]), -1, 1
        )
        points, colour = room.at(np.linspace(-0.95, 0.95, count) + 1j * heights), look.tint(0.1, 0.65)
        if look.wrap > 10:
            canvas.stroke(points, colour, look.line * 1.3, look.dash() if look.chance(0.2) else None)
        if look.wrap == 70:
            canvas.fill([*points, room.at(0.95 + 1j), room.at(-0.95 + 1j)], colour)
        if look.chance(0.15):
            canvas.write([look.word()], _anywhere(look, room), replace(look.pen, colour=colour), "other")
        marker = ring(rng.choice([3, 4, 12, 12])) * rng.uniform(2, 7)
        for point in points if look.wrap < 70 else ():
            canvas.fill(point + marker, colour)
            if look.fade:
                canvas.fill(point + 0.6 * marker, look.ground)
            if count < 13 and look.hollow == 1:
                _say(canvas, look, rng.randint(1, 999), point - 1j * look.em)


def _pie(canvas: Canvas, look: Look, room: Rect) -> None:
    radius = min(room.size.real, room.size.imag) * 0.42
    for start, end in pairwise(sorted([0, 1, *(look.rng.random() for _ in range(look.rng.randint(1, 7)))])):
        arc = radius * ring(21, start, 0.999 * (end - start))
        canvas.fill(room.centre + np.append(arc, 0), look.tint(0.25, 0.75))
        if look.wrap > 14:
            canvas.stroke(room.centre + arc[10] * np.array([1, 1.2]), look.ink, 1)
        _say(
            canvas,
            look,
            f"{look.word()} {100 * (end - start):.0f}%",
            room.centre + arc[10] * (1.35 if look.wrap > 10 else 0.6),
        )
    if look.chance(0.3):
        canvas.fill(room.centre + 0.55 * radius * ring(), look.ground)


def _construction(canvas: Canvas, look: Look, room: Rect) -> None:
    rng, radius = look.rng, min(room.size.real, room.size.imag) / 2
    points = [
        room.centre + radius * ring(1, turn)[0] for turn in sorted(rng.random() for _ in range(rng.randint(3, 6)))
    ]
    if look.chance(0.3):
        points = list(Rect(room.centre, complex(room.size.real, room.size.imag * rng.uniform(0.4, 1))).corners)[
            rng.randrange(2) :
        ]
    if look.chance(0.25):
        canvas.fill(points, look.tint(0.7, 0.9))
    if look.chance(0.2):
        span = room.corners[2:] + 1.2j * look.em
        canvas.stroke(span, look.ink, 1)
        for tip, way in zip(span, (-1, 1), strict=True):
            canvas.fill(tip + way * look.mark * np.array([0, 1 + 0.3j, 1 - 0.3j]), look.ink)
    for a, b, c in zip(points, np.roll(points, 1), np.roll(points, -1), strict=True):
        arms = [look.em * np.exp(1j * np.angle(other - a)) for other in (b, c)]
        if look.chance(0.25):
            canvas.stroke([a + arms[0], a + rng.choice([0.7, 1]) * sum(arms), a + arms[1]], look.border, 1)
        if look.chance(0.4):
            _say(
                canvas,
                look,
                rng.choice(["8", "y", "14 cm", "60°"]),
                rng.choice([(a + b) / 2 - 1j * arms[0], a + 2 * sum(arms)]),
            )
    canvas.stroke(points, look.border if look.chance(0.5) else look.ink, look.line, closed=True)
    if look.chance(0.35):
        canvas.stroke(room.centre + radius * ring(80), look.ink, look.line, closed=True)
    for point in points:
        _say(canvas, look, rng.choice("ABCDEFMNPQRS"), point + (point - room.centre) / radius * look.em)
        if look.wrap < 20:
            canvas.fill(point + 3 * ring(10), look.ink)
        if look.chance(0.4):
            other = rng.choice([*points, room.centre])
            canvas.stroke([point, other], look.ink, look.line, look.dash() if look.chance(0.2) else None)
            _say(canvas, look, rng.choice(["12", "x", "35°", "2x + 1"]), (point + other) / 2 + look.em * (1 + 1j))


def _molecule(canvas: Canvas, look: Look, room: Rect) -> None:
    rng, bond = look.rng, look.em * look.rng.uniform(2, 4)
    atoms, headings = [room.centre], ring(6, 1 / 12)
    for _ in range(rng.randint(5, 18)):
        start, heading = rng.choice(atoms[-4:]), rng.choice(list(headings))
        path = start + bond * (heading * (1 - ring(6)) if look.chance(0.25) else np.array([0, heading]))
        canvas.stroke(path, look.ink, look.line, closed=True)
        if look.chance(0.3):
            canvas.stroke(path[:2] + 3j * heading, look.ink, look.line)
        atoms += list(path[1:])
    for atom in rng.sample(atoms, len(atoms) // 4):
        canvas.fill(atom + 0.7 * look.em * ring(12), look.ground)
        canvas.write(
            [rng.choice(["O", "N", "OH", "NH", "Cl", "S", "F"])],
            atom,
            replace(look.pen, colour=look.tint(0, 0.5)),
            "other",
        )


def _circuit(canvas: Canvas, look: Look, room: Rect) -> None:
    rng, em = look.rng, look.em
    columns, rows = (2 + int(side / em / rng.uniform(9, 14)) for side in (room.size.real, room.size.imag))
    knots = room.at(np.linspace(-1, 1, columns)[:, None] + 1j * np.linspace(-1, 1, rows))
    zigzag = np.linspace(-1, 1, 9) + 0.3j * np.array([0, 1, -1, 1, -1, 1, -1, 1, 0])
    plates = [np.array([-1, -0.2, -0.2 - 0.6j, -0.2 + 0.6j]), np.array([1, 0.2, 0.2 - 0.6j, 0.2 + 0.6j])]
    parts = [
        [zigzag],
        plates,
        [np.append(ring(20), 1), np.array([-0.5, 0.5])],
        [np.array([-1, -1 - 0.6j, 1, -1 + 0.6j, -1])],
        [np.array([-1, -1 - 0.3j, 1 - 0.3j, 1 + 0.3j, -1 + 0.3j, -1])],
        [np.array([-1, 1])],
    ]
    for a, b in [
        pair for line in (*knots, *knots.T) for pair in pairwise(line) if look.chance(0.5 + 0.3 * (look.wrap > 14))
    ]:
        half, middle = (b - a) / abs(b - a) * 1.4 * em, (a + b) / 2
        for line in [[a, middle - half], [middle + half, b], *(middle + half * part for part in rng.choice(parts))]:
            canvas.stroke(line, look.ink, look.line)
        canvas.fill(a + 0.25 * em * ring(8), look.ink)
        if look.chance(0.25):
            canvas.stroke(b + 0.3 * em * ring(10), look.ink, look.line, closed=True)
        elif look.chance(0.3):
            for rung in (1, 2, 3):
                canvas.stroke(b + em * (0.3j * (rung - 1) + np.array([-0.8, 0.8]) / rung), look.ink, 1.5 * look.line)
        if look.chance(0.3):
            gate = np.array([-0.7 + 0.9j, 0.7 + 0.9j, 0.9j, 1.8j])
            canvas.stroke(middle + half * gate, look.ink, 1.6 * look.line)
            canvas.fill(middle + half * np.array([0.7, 0.5 + 0.5j, 0.9 + 0.5j]), look.ink)
        _say(canvas, look, rng.choice(["R1", "10 V", "C2", "4.7k", "L", "2 A"]), middle - 1.5j * half)


def _board(canvas: Canvas, look: Look, room: Rect, tables: bool = True) -> None:
    """A table, a maze, a chessboard or a grid of colours."""
    rng, sort = look.rng, look.rng.randrange(0 if tables else 1, 4)
    columns, rows = (rng.randint(2, 6), rng.randint(3, 10)) if sort == 0 else (rng.randint(4, 14),) * 2
    size, colours = complex(room.size.real / columns, room.size.imag / rows), [look.tint(0.1, 0.9) for _ in range(4)]
    for x, y in np.ndindex(columns, rows):
        cell = Rect(room.low + complex((x + 0.5) * size.real, (y + 0.5) * size.imag), size)
        if sort > 1 or (sort == 0 and y == 0):
            canvas.fill(
                cell.corners, colours[(x + y) % 2 * (sort > 0)] if sort < 3 else rng.choices(colours, [6, 1, 1, 1])[0]
            )
        if sort == 1:
            canvas.stroke(cell.corners[rng.randrange(2) :][:2], look.ink, 2 * look.line)
        elif look.wrap > 10:
            canvas.stroke(cell.corners[: 2 if look.wrap == 14 else 4], look.ink, 1, closed=True)
        if sort == 0:
            _say(canvas, look, look.word() if x * y == 0 else rng.randint(0, 999), cell.centre)
        elif sort == 2 and look.chance(0.3):
            draw_litter(canvas, look, cell.centre, 0.4 * min(size.real, size.imag), look.ink)


def _shapes(canvas: Canvas, look: Look, room: Rect) -> None:
    rng = look.rng
    for _ in range(rng.randint(1, 9)):
        outline = _anywhere(look, room) + ring(
            rng.choice([2, 3, 4, 4, 5, 40, 40]), rng.choice([1 / 8, rng.random()])
        ) * rng.uniform(8, 110)
        if len(outline) > 2 and look.chance(0.6):
            canvas.fill(outline, look.tint(0.1, 0.8))
        else:
            canvas.stroke(outline, look.tint(0, 0.6), look.line * rng.uniform(1, 3), closed=True)
    if look.chance(0.25):
        draw_litter(canvas, look, room.centre, room.size.imag / 2, look.ink)
    elif look.chance(0.3):
        canvas.write([look.phrase(9) for _ in range(rng.randint(1, 12))], room.centre, look.pen, "other", left=True)


def _blobs(canvas: Canvas, look: Look, room: Rect) -> None:
    """A pictogram, or the tangled curves of a field."""
    rng, filled = look.rng, look.chance(0.7)
    if not filled:
        _axes(canvas, look, room)
    for _ in range(rng.randint(2, 12 if filled else 40)):
        spot, spread = _anywhere(look, room), rng.uniform(0.15, 1)
        points = smoothed(
            np.array([spot + (_anywhere(look, room) - spot) * spread for _ in range(rng.randint(3, 7))]),
            rng.choice([0, 3]),
        )
        canvas.fill(points, look.tint(0.2, 0.85)) if filled else canvas.stroke(points, look.border, look.line)


PAINTERS: tuple[Callable[[Canvas, Look, Rect], None], ...] = (
    _bars, _bars, _curves, _curves, _pie, _construction, _molecule, _circuit, _board, _shapes,
    _bars, _construction, _circuit, _blobs,
)  # fmt: skip
SCHEMATICS = (_molecule, _circuit)
DRAWINGS = (_construction, _construction, partial(_board, tables=False), partial(_board, tables=False), _shapes)


def paint_stranger(look: Look) -> Sheet:
    rng, painter = look.rng, look.rng.choice(PAINTERS)
    charted = painter in (_bars, _curves, _pie)
    if not charted:
        larger = rng.choice([1, rng.uniform(1, 2.2)])
        look.em, look.line = look.em * larger, look.line * larger * rng.uniform(1, 1.5)
        look.pen = replace(look.pen, em=look.em)
    room = complex(rng.uniform(9, 50), rng.uniform(9, 32)) * look.em * (1 if charted else 0.55)
    before, after = (
        complex(rng.uniform(2, 10), rng.uniform(2, 8)) * look.em * (1 if charted else 0.35) for _ in range(2)
    )
    canvas = paper(before + room + after, look)
    canvas.framing = True
    painter(canvas, look, Rect.between(before, before + room))
    if charted:
        _prose(canvas, look, Rect.between(before, before + room))
    litter(canvas, look)
    return Sheet(canvas, look)
