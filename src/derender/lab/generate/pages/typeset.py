"""The typeset parts of a page: prose, tables and legends."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np

from derender.lab.generate.chart.paint import words
from derender.lab.generate.chart.paint.sheet import Brush, Font, Pen, corners
from derender.lab.generate.chart.paint.styles import any_colour, mix, pick_looks
from derender.lab.generate.pages.sheets import BLACK, EM, WHITE, Tile, fitted, light_theme, trimmed
from derender.scene.base import Array

LEADING = 1.25  # ems, so that a block of prose can be cut between any two lines


def paint_prose(rng: Random, ems: complex) -> Array:
    """Paragraphs, justified or ragged, with headings, lists, links and displayed formulas."""
    tile, font = Tile(ems), replace(light_theme(rng).font, bold=False, italic=False)
    justified, listed, left = rng.random() < 0.65, rng.random() < 0.15, 0
    for y in np.arange(0.6 * EM, tile.extent.imag, LEADING * EM).tolist():
        width, start, own, chance = tile.extent.real - 2, 0.0, font, rng.random()
        text = words.phrase(rng, 30, 30).lower()
        if left == 0 and y > EM and chance < 0.2:
            continue
        if left == 0 and y > EM and chance < 0.27:
            formula = f"{words.code(rng)} = {words.remark(rng)} + {words.code(rng)}"
            tile.write(formula, complex(width / 2, y), replace(font, italic=True), "note")
            tile.write(f"({rng.randint(1, 30)})", complex(width, y), font, "note", 1)
            continue
        if left == 0 and chance < 0.45:
            own = replace(font, bold=True, colour=rng.choice((font.colour, font.colour, any_colour(rng))))
            width *= rng.uniform(0.2, 0.9)
        elif left == 0:
            left, start = rng.randint(1, 3) if listed else rng.randint(3, 16), rng.choice((0, 1.5 * EM))
            text, start = (f"{rng.choice(('•', '12.', '[7]'))}   {text}", 0) if listed else (text, start)
        else:
            left, start = left - 1, 2 * EM * listed
            width *= rng.uniform(0.15, 0.9) if left == 0 else 1 if justified else rng.uniform(0.82, 1)
        if rng.random() < 0.015:
            own = replace(own, colour=(30, 60, 200))
        tile.write(fitted(text, own, width - start), complex(start, y), own, "note", 0)
    return tile.pixels


def paint_listing(rng: Random, ems: complex) -> Array:
    """Numbered, indented lines of an algorithm between three rules, or of code in a frame. It is no table."""
    tile, font, depth = Tile(ems), replace(light_theme(rng).font, bold=False), 0
    width, height, ruled = tile.extent.real - 1, tile.extent.imag - 1, rng.random() < 0.6
    for y in (1, 1.8 * EM, height) if ruled else ():
        tile.stroke([complex(0, y), complex(width, y)], Pen(BLACK, 0.9))
    if not ruled:
        tile.fill(corners((1, 1, width, height)), Brush(mix(WHITE, any_colour(rng), rng.choice((0, 0.1)))))
        tile.stroke(corners((1, 1, width, height)), Pen(BLACK, 0.7), closed=True)
    tile.write(fitted(words.phrase(rng, 3, 6), font, width), complex(3, EM), replace(font, bold=True), "note", 0)
    for k, y in enumerate(np.arange(2.7 * EM, height - 0.6 * EM, LEADING * EM).tolist()):
        depth = min(max(depth + rng.choice((-1, 0, 0, 1)), 0), 4)
        text = f"{k + 1}:" * ruled + "    " * (1 + depth) + f"{words.phrase(rng, 1, 6).lower()} {words.remark(rng)}"
        tile.write(fitted(text, font, width - EM), complex(4, y), font, "note", 0)
    return tile.pixels


def _cell_writer(rng: Random) -> Callable[[], str]:
    values = words.values(rng, 40)
    return rng.choice((
        lambda: rng.choice(values),
        lambda: rng.choice(values),
        lambda: rng.choice(values),
        lambda: f"{rng.choice(values)} ({rng.choice(values)})",
        lambda: f"{rng.choice(values)} ± {rng.choice(values)}",
        lambda: words.code(rng),
        lambda: words.phrase(rng, 1, 2),
        lambda: words.phrase(rng, 2, 9),
    ))  # fmt: skip


def paint_table(rng: Random, ems: complex) -> Array:
    """With three level rules, a rule for each row, a full grid, stripes or nothing, and cells that wrap or span."""
    tile, font = Tile(ems), replace(light_theme(rng).font, bold=False, italic=False)
    style = rng.choices(("booktabs", "rows", "grid", "columns", "stripes", "bare"), (8, 3, 6, 2, 3, 0.6))[0]
    count = int(np.clip(ems.real / rng.uniform(4, 11), 2, 14))
    shares = np.cumsum([0, rng.uniform(1, 3), *(rng.choice((1, 1, 1, 1.4, 2.4)) for _ in range(count - 1))])
    xs = (2 + shares / shares[-1] * (tile.extent.real - 4)).tolist()
    pitch, wraps, empty = EM * rng.uniform(1.15, 2), rng.choice((0, 0, 0.15, 0.6)), rng.choice((0, 0, 0.1, 0.4))
    ys, heads = [2.0], rng.choice((1, 1, 2))
    while ys[-1] + pitch < tile.extent.imag - 1 or len(ys) < 3:
        ys.append(min(ys[-1] + pitch + 1.15 * EM * rng.randint(1, 3) * (rng.random() < wraps), tile.extent.imag - 1))
    tint, pen = any_colour(rng), Pen(rng.choice((BLACK, BLACK, (150, 150, 150))), rng.uniform(0.35, 1.2))
    tint = rng.choice((tint, (90, 90, 90)))
    head = mix(WHITE, tint, rng.choice((0.3, 1))) if style == "stripes" or rng.random() < 0.25 else WHITE
    stripes = [mix(WHITE, tint, share) for share in (rng.choice((0, 0, 0.1)), rng.uniform(0.08, 0.3))]
    same = _cell_writer(rng)
    writers = [lambda: words.phrase(rng, 1, 5), *(rng.choice((same, same, _cell_writer(rng))) for _ in xs[2:])]
    align, sections = rng.choice((0, 0.5, 0.5, 1)), rng.choice((0, 0, 0.2))
    for row, (top, bottom) in enumerate(pairwise(ys)):
        ground = head if row < heads else stripes[row % 2] if style == "stripes" else WHITE
        tile.fill(corners((xs[0], top, xs[-1], bottom)), Brush(ground))
        section = row >= heads and rng.random() < sections
        bold = (row < heads or section) and pitch % 1 < 0.7
        own = replace(font, bold=bold, colour=WHITE if sum(ground) < 380 else font.colour)
        for column, (left, right) in enumerate(pairwise(xs[:2] if section else xs)):
            if rng.random() >= (0.5 if row < heads - 1 else empty * (row >= heads)):
                writer = (lambda: words.phrase(rng, 1, 2)) if row < heads else writers[column]
                _write_cell(tile, rng, writer, own, (left, top, right, bottom), align * bool(column), pitch)
        if row == heads - 1 or section or style in ("rows", "grid") or rng.random() < 0.04:
            tile.stroke([complex(xs[0], top if section else bottom), complex(xs[-1], top if section else bottom)], pen)
    for y in () if style == "bare" or (style == "stripes" and rng.random() < 0.6) else (ys[0], ys[-1]):
        tile.stroke([complex(xs[0], y), complex(xs[-1], y)], replace(pen, width=pen.width * 1.4))
    for x in xs if style == "grid" else rng.choice((xs, xs[1:-1], xs[1:2])) if style == "columns" else ():
        tile.stroke([complex(x, ys[0]), complex(x, ys[-1])], pen)
    return trimmed(tile.pixels)


def _write_cell(
    tile: Tile, rng: Random, writer: Callable[[], str], font: Font, box: tuple[float, ...], align: float, pitch: float
) -> None:
    left, top, right, bottom = box
    room, lines = right - left - 0.9 * EM, 1 + round((bottom - top - pitch) / (1.15 * EM))
    for line in range(rng.choice((1, lines)) if align else lines):
        at = complex(left + 0.45 * EM + align * room, top + pitch / 2 + 1.15 * EM * line)
        tile.write(fitted(writer(), font, room), at, font, "value", align)


def paint_legend(rng: Random, ems: complex) -> Array:
    """A row of keys and names if it is wide, and else a column."""
    tile, theme = Tile(ems), light_theme(rng)
    wide, filled, lined = ems.real > 2 * ems.imag, rng.random() < 0.4, rng.random() < 0.6
    count = int(np.clip(ems.real / rng.uniform(7, 12) if wide else ems.imag / 1.5, 2, 8))
    step = tile.extent.real / count if wide else 1.4j * EM
    for index, look in enumerate(pick_looks(rng, theme, count, filled)):
        at = complex(0.4 * EM, EM) + index * step
        if filled:
            tile.fill(at + EM * np.array(corners((0.6, -0.35, 1.6, 0.35))), look.brush)
        elif lined:
            tile.stroke([at, at + 1.8 * EM], look.pen)
        if not filled and (not lined or theme.rule > 0.7):
            tile.markers([at + 0.9 * EM], look.symbol, None)
        room = (step.real if wide else tile.extent.real) - 3.2 * EM
        tile.write(fitted(words.phrase(rng, 1, 2), theme.font, room), at + 2.2 * EM, theme.font, "name", 0)
    if rng.random() < 0.35:
        bottom = 1.9 * EM + (count - 1) * complex(step).imag
        tile.stroke(corners((1, 1, tile.extent.real - 1, bottom)), Pen(theme.ink, 0.6), closed=True)
    return trimmed(tile.pixels)
