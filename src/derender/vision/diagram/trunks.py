"""Shared connectors with no arrowheads, as in an organisation chart: one stem that branches at right angles."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from derender.vision.diagram.wires import End, Wire

SQUARE = 0.9  # the share of a trunk that is level or upright
LOOK_PX = 6  # over which its direction is taken


def trees_in(met: Mapping[int, Sequence[End]]) -> Iterator[list[int]]:
    """The tips of each connected set of wires that branches at right angles and has no cycle."""
    seen: set[int] = set()
    for first in (knot for knot in met if knot not in seen):
        knots = [first]
        seen.add(first)
        for knot in knots:
            fresh = {wire.knots[1 - end] for wire, end in met[knot]} - seen
            seen |= fresh
            knots += sorted(fresh)
        wires = list(dict.fromkeys(wire for knot in knots for wire, _ in met[knot]))
        tips = [knot for knot in knots if len(met[knot]) == 1]
        if len(tips) > 2 and len(wires) == len(knots) - 1 and _is_square(wires):
            yield tips


def _is_square(wires: Sequence[Wire]) -> bool:
    steps = np.concatenate([wire.points[LOOK_PX:] - wire.points[:-LOOK_PX] for wire in wires])
    return len(steps) > 0 and float(np.mean(np.minimum(np.abs(steps.real), np.abs(steps.imag)) <= 2)) > SQUARE


def stem_of(tips: Sequence[End]) -> int | None:
    """The index of the one tip that leads away from all the others. None for lines that only cross."""
    ways = [1j ** round(np.angle(wire.heading(end)) / (np.pi / 2)) for wire, end in tips]
    ways = [complex(round(way.real), round(way.imag)) for way in ways]
    counts = Counter(ways)
    lone = [way for way in (-1j, -1, 1j, 1) if counts[way] == 1]
    against = [way for way in lone if counts[-way] > 1]
    across = [way for way in lone if not counts[-way]]
    return ways.index(stems[0]) if (stems := against or across) else None
