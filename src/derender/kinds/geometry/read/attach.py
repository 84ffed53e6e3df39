"""Giving every label its place, all at once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from derender.kinds.geometry.read.labels import Label
from derender.kinds.geometry.read.slots import Option, Slot, Slots
from derender.scene.matching import assign

UNPLACED = 3.4  # the cost of leaving a label out
RUNNER_UP = 1.6  # how much dearer than its place another may be, and still be kept
MOST_RUNNERS_UP = 3


class Placing(NamedTuple):
    label: Label
    option: Option | None
    runners_up: list[Option]


def _key(option: Option) -> tuple[object, ...]:
    """An angle can have both a name and a measure."""
    slot: Slot = option.slot
    ends = frozenset(slot.points) if slot.type == "length" else slot.points
    return slot.type, ends, slot.stroke if slot.type != "length" else -1, option.naming


def attach(labels: Sequence[Label], slots: Slots, zoom: float) -> list[Placing]:
    """Twice, since a figure that numbers some of its angles does not use the same run of numbers for lengths.

    On a smaller canvas everything is nearer, so less cost is allowed, or a label that is of nothing would find a place.
    """
    most = UNPLACED * min(zoom, 1) ** 2
    placings = _cheapest(labels, slots, most)
    named = [label.text for label, option, _ in placings if option and option.naming and option.slot.type == "angle"]
    slots.numbering = {int(text) for text in named if text.isdecimal()}
    return _cheapest(labels, slots, most) if slots.numbering else placings


def _cheapest(labels: Sequence[Label], slots: Slots, most: float) -> list[Placing]:
    """The cheapest way to give each label a slot of its own."""
    options = [[option for option in slots.options(label) if option.cost < most] for label in labels]
    columns = {key: k for k, key in enumerate(dict.fromkeys(_key(option) for row in options for option in row))}
    costs = np.full((len(labels), len(columns) + len(labels)), most)
    for k, row in enumerate(options):
        for option in reversed(row):
            costs[k, columns[_key(option)]] = option.cost
    chosen = assign(costs)
    picks = [next((o for o in row if columns[_key(o)] == chosen[k]), None) for k, row in enumerate(options)]
    taken = {_key(pick) for pick in picks if pick}
    placings = []
    for label, row, pick in zip(labels, options, picks, strict=True):
        others = [o for o in row if pick and _key(o) not in taken and o.cost < pick.cost + RUNNER_UP]
        placings.append(Placing(label, pick, others[:MOST_RUNNERS_UP]))
    return placings
