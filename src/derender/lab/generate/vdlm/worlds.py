"""Scenes after ShapeWorld and NLVR, each with a statement whose truth is computed from what was drawn."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import numpy as np

from derender.lab.generate.shapes.figures import CLOSED, closed_figure
from derender.lab.generate.shapes.layout import Ink, Item, Sheet
from derender.lab.generate.vdlm.measures import Task, choice
from derender.scene.base import Colour

COLOURS: dict[str, Colour] = {
    "red": (255, 0, 0), "green": (0, 255, 0), "blue": (0, 0, 255), "yellow": (255, 255, 0),
    "magenta": (255, 0, 255), "cyan": (0, 255, 255), "grey": (128, 128, 128),
}  # fmt: skip
SHAPES = ("circle", "ellipse", "square", "rectangle", "triangle", "pentagon", "cross", "semicircle")
# Which way each word points. Places that differ by less than CLEAR_PX that way are never asked about.
RELATIONS = {"to the left of": -1, "to the right of": 1, "above": -1j, "below": 1j}
EXTREMES = {"leftmost": -1, "rightmost": 1, "highest": -1j, "lowest": 1j}
CLEAR_PX = 14
ALSO = {"square": "rectangle", "circle": "ellipse"}
BOX_COLOURS: dict[str, Colour] = {"black": (0, 0, 0), "blue": (0, 153, 255), "yellow": (255, 255, 0)}
BOX_PX, GAP_PX = 100, 50


def _judged(sheet: Sheet, statement: str, holds: bool) -> Task:
    return sheet, choice(f"Is this true or false of the picture? {statement}", ("true", "false"), str(holds).lower())


def _world(rng: Random, count: int) -> tuple[Sheet, dict[str, complex]]:
    """No two shapes have the same description."""
    sheet, places = Sheet(rng, (256, 256), (0, 0, 0)), dict[str, complex]()
    while len(places) < count:
        colour, shape = rng.choice(list(COLOURS)), rng.choice(SHAPES)
        item = closed_figure(rng, [shape], sheet.spot(), rng.uniform(16, 28), fill=COLOURS[colour])
        if f"{colour} {shape}" not in places and sheet.is_clear(item):
            sheet.items.append(item)
            places[f"{colour} {shape}"] = complex(*item.paint.centroid.coords[0])
    return sheet, places


def _is_plain(name: str, places: dict[str, complex]) -> bool:
    """Beside a red square, "the red rectangle" may be either."""
    return not any(name == f"{other.split()[0]} {ALSO.get(other.split()[1])}" for other in places)


def spatial(rng: Random, count: int) -> Task:
    while True:
        sheet, places = _world(rng, count)
        (a, b), (words, way) = rng.sample(list(places), 2), rng.choice(list(RELATIONS.items()))
        lead = ((places[a] - places[b]) / way).real
        if abs(lead) > CLEAR_PX and _is_plain(a, places) and _is_plain(b, places):
            return _judged(sheet, f"The {a} is {words} the {b}.", lead > 0)


def superlative(rng: Random) -> Task:
    while True:
        sheet, places = _world(rng, rng.randint(4, 7))
        word, way = rng.choice(list(EXTREMES.items()))
        first, *others = sorted(places, key=lambda name: -(places[name] / way).real)
        # A large shape may reach further than a small one whose centre is ahead.
        reaches = {name: (item.inks[0].points / way).real.max() for name, item in zip(places, sheet.items, strict=True)}
        if ((places[first] - places[others[0]]) / way).real > CLEAR_PX and reaches[first] == max(reaches.values()):
            named = first if rng.random() < 0.5 else rng.choice(others)
            if _is_plain(named, places):
                return _judged(sheet, f"The {word} shape is the {named}.", named == first)


@dataclass(frozen=True)
class _Thing:
    colour: str
    shape: str
    touching: bool  # a wall of its box


def _square(corner: complex, side: float, colour: Colour) -> Item:
    ink = Ink(corner + side * np.array([0, 1, 1 + 1j, 1j]), True, colour)
    return Item("square", [ink], ink.spine)


def _boxes(rng: Random) -> tuple[Sheet, list[list[_Thing]]]:
    """A thing touches a wall, or stands well clear of them all."""
    sheet, boxes = Sheet(rng, (3 * BOX_PX + 2 * GAP_PX + 40, BOX_PX + 40), (128, 128, 128)), []
    for left in range(20, 3 * (BOX_PX + GAP_PX), BOX_PX + GAP_PX):
        sheet.items.append(_square(left + 20j, BOX_PX, (211, 211, 211)))
        things, items = [], list[Item]()
        for _ in range(rng.randint(1, 6)):
            thing = _Thing(
                rng.choice(list(BOX_COLOURS)), rng.choice(("circle", "square", "triangle")), rng.random() < 0.35
            )
            side = rng.choice((10, 20, 30))
            offset = [rng.randint(12, BOX_PX - side - 12) for _ in "xy"]
            if thing.touching:
                offset[rng.randrange(2)] = rng.choice((0, BOX_PX - side))
            unit = {"circle": (CLOSED["circle"](rng) + 1 + 1j) / 2, "triangle": np.array([0.5, 1 + 1j, 1j])}
            outline = unit.get(thing.shape, np.array([0, 1, 1 + 1j, 1j]))
            ink = Ink(left + 20j + complex(*offset) + side * outline, True, BOX_COLOURS[thing.colour])
            item = Item(thing.shape, [ink], ink.spine)
            if all(item.paint.distance(other.paint) > 3 for other in items):
                things.append(thing)
                items.append(item)
        sheet.items += items
        boxes.append(things)
    return sheet, boxes


def _claim(rng: Random) -> tuple[str, Callable[[list[list[_Thing]]], bool]]:
    colour, shape, count = (
        rng.choice(("", *BOX_COLOURS)),
        rng.choice(("item", "circle", "square", "triangle")),
        rng.randint(1, 3),
    )
    name = f"{colour} {shape}".strip()
    counted = f"{count} {name}{'s' * (count > 1)}"

    def among(box: list[_Thing]) -> list[_Thing]:
        return [thing for thing in box if colour in ("", thing.colour) and shape in ("item", thing.shape)]

    claims: list[tuple[str, Callable[[list[list[_Thing]]], bool]]] = [
        (f"Some box holds exactly {counted}.", lambda boxes: any(len(among(box)) == count for box in boxes)),
        (f"Every box holds at least {counted}.", lambda boxes: all(len(among(box)) >= count for box in boxes)),
        (f"The boxes hold exactly {counted} in all.", lambda boxes: sum(len(among(box)) for box in boxes) == count),
        (f"Some {name} touches a wall of its box.", lambda boxes: any(t.touching for box in boxes for t in among(box))),
        (f"Exactly one box holds no {name}.", lambda boxes: sum(not among(box) for box in boxes) == 1),
        (
            "Some box holds items of all three colours.",
            lambda boxes: any(len({t.colour for t in b}) == 3 for b in boxes),
        ),
    ]
    return rng.choice(claims)


def boxes(rng: Random) -> Task:
    (sheet, things), wanted = _boxes(rng), rng.random() < 0.5
    while True:
        statement, holds = _claim(rng)
        if holds(things) == wanted:
            return _judged(sheet, statement, wanted)
