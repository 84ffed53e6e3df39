"""Where the ends of strands could meet."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from derender.vision.fit.geometry import cross, meet
from derender.vision.strokes.ink import Ink
from derender.vision.strokes.strands import Strand, Tip

End = tuple[int, int]  # a strand's index, and 0 or 1 for which end
CELL_PX = 48
CROWD = 40  # ends in one cell; more than this is texture


@dataclass(frozen=True)
class Joint:
    ends: tuple[End, End]
    at: complex
    cost: float
    hidden: float  # px of the two strands that must be under something for them to meet
    smooth: bool


def joints(ink: Ink, strands: Sequence[Strand]) -> list[Joint]:
    """Every pair of ends that could meet, the likeliest first."""
    found = []
    for a, b in _near_ends(strands):
        first, second = strands[a[0]], strands[b[0]]
        if (a[0] != b[0] or not first.straight) and ink.alike(first.pen, second.pen):
            width = max(first.pen.width, second.pen.width)
            tips = first.tips[a[1]], second.tips[b[1]]
            smooth = None if first.straight and second.straight else _smooth((a, b), *tips, width)
            if joint := smooth or _corner((a, b), *tips, width, ink.slack):
                found.append(joint)
    return sorted(found, key=lambda joint: (joint.cost, joint.ends))


def _near_ends(strands: Sequence[Strand]) -> Iterator[tuple[End, End]]:
    """Pairs of ends whose reaches pass through one cell of a coarse grid."""
    cells: dict[tuple[int, int], set[End]] = defaultdict(set)
    for index, strand in enumerate(strands):
        margin = strand.pen.width + 10
        for side, tip in enumerate(strand.tips):
            steps = 1 + int(tip.reach / 12)
            for step in range(steps + 1):
                at = tip.at(tip.reach * step / steps)
                columns, rows = ({int((v + d) // CELL_PX) for d in (-margin, 0, margin)} for v in (at.real, at.imag))
                for cell in product(columns, rows):
                    cells[cell].add((index, side))
    yield from sorted({pair for ends in cells.values() if len(ends) <= CROWD for pair in combinations(sorted(ends), 2)})


def _corner(ends: tuple[End, End], a: Tip, b: Tip, width: float, slack: float) -> Joint | None:
    at = meet(a.point, a.direction, b.point, b.direction)
    if at is None:
        return None
    # At a shallow bend each line follows the other's ink for a way past the corner.
    overrun = 1.5 + width / 2 + 2 * slack / abs(float(cross(a.direction, b.direction)))
    cost = hidden = 0.0
    for tip in (a, b):
        distance = ((at - tip.point) / tip.direction).real
        if not -overrun < distance < tip.reach + 1.5 + width / 2:
            return None
        hidden += max(0.0, distance - tip.ink)
        cost += 0.3 * abs(distance) + max(0.0, tip.ink - distance - width) / 4
    return Joint(ends, at, cost + hidden, hidden, False)


def _smooth(ends: tuple[End, End], a: Tip, b: Tip, width: float) -> Joint | None:
    """A bend goes on as another strand if the gap between them points evenly between their directions."""
    gap = b.point - a.point
    turn = abs(float(np.angle(-b.direction / a.direction)))
    middle = a.direction - b.direction
    if turn > 0.35 + min(0.6, abs(gap) / 25):
        return None
    step = gap * middle.conjugate() / abs(middle)
    if abs(step.imag) > 1 + 0.12 * abs(gap) or not -3 - width < step.real < a.reach + b.reach + 2:
        return None
    hidden = max(0.0, step.real - a.ink - b.ink)
    return Joint(ends, a.point + gap / 2, 0.1 * abs(gap) + 3 * turn + abs(step.imag), min(hidden, width), True)
