"""The tasks on lines: a line or an angle, acute or obtuse, and equal or unequal."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from random import Random

import numpy as np

from derender.lab.cases import Question
from derender.lab.generate.shapes.layout import Ink, Item, Sheet

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
Task = tuple[Sheet, Question]


def stroke(points: Sequence[complex], width: float = 2) -> Item:
    ink = Ink(np.array(points), stroke=BLACK, width=width, round_joins=True)
    return Item("segment" if len(points) == 2 else "path", [ink], ink.spine)


def choice(question: str, choices: tuple[str, ...], answer: str) -> Question:
    return Question(question=question, choices=choices, answer=answer)


def _bent(rng: Random, degrees: float) -> Sheet:
    sheet, lean = Sheet(rng, (400, 400), WHITE), rng.uniform(0, math.tau)
    vertex = complex(rng.uniform(165, 235), rng.uniform(165, 235))
    a, b = (vertex + cmath.rect(rng.uniform(60, 155), way) for way in (lean, lean + math.radians(degrees)))
    sheet.items.append(stroke([a, b] if degrees == 180 else [a, vertex, b]))
    return sheet


def line_or_angle(rng: Random) -> Task:
    answer = rng.choice(choices := ("line", "angle"))
    sheet = _bent(rng, 180 if answer == "line" else rng.uniform(15, 165))
    return sheet, choice("Does the picture show one straight line, or an angle?", choices, answer)


def angle(rng: Random) -> Task:
    answer = rng.choice(choices := ("acute", "obtuse"))
    sheet = _bent(rng, rng.uniform(15, 85) if answer == "acute" else rng.uniform(95, 165))
    return sheet, choice("Is the angle acute or obtuse?", choices, answer)


def length(rng: Random) -> Task:
    """Each is level or upright. Lengths that differ do so by over 15% of the shorter."""
    sheet, answer, shorter = Sheet(rng, (400, 400), WHITE), rng.choice(("yes", "no")), rng.uniform(60, 170)
    for reach in (shorter, shorter * (1 if answer == "yes" else rng.uniform(1.16, 1.9))):
        while not sheet.is_clear(item := stroke([start := sheet.spot(), start + reach * rng.choice((1, 1j))])):
            pass
        sheet.items.append(item)
    return sheet, choice("Are the two segments equally long, to within 5%?", ("yes", "no"), answer)
