"""Right-angle boxes, ticks, parallel arrows and angle arcs, looked for where each can stand."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from derender.kinds.geometry.canvas import LETTER, Canvas, flood, paint, sample
from derender.kinds.geometry.read.plan import Plan, Wedge
from derender.kinds.geometry.read.strokes import distance
from derender.scene.base import Array
from derender.vision.pixels import bridged_runs

BOX_SIDES = np.arange(6, 1.7 * LETTER)
SQUARE_RADIANS = 0.3  # how far from a right angle a boxed one may be drawn
TOUCH_PX = 3.5  # from a stroke's edge to ink that was cut from it


class Boxed(NamedTuple):
    wedge: Wedge
    ink: Array


class Notch(NamedTuple):
    """A mark on a stroke."""

    type: Literal["tick", "arrow"]
    stroke: int
    along: float
    count: int  # type: ignore[assignment]
    ink: Array


class Sweep(NamedTuple):
    """An arc across an angle, and the ticks through it."""

    wedge: Wedge
    radius: float
    ticks: int
    ink: Array


def find_boxes(canvas: Canvas, plan: Plan, left: Array, covered: Array) -> list[Boxed]:
    """Each is wiped from `left`. Two boxes that stand side by side may share their ink."""
    found = []
    for skipping in range(3):
        for wedge in plan.wedges(skipping):
            if (
                abs(wedge.size - math.pi / 2) < SQUARE_RADIANS
                and (corner := _box_in(canvas, plan, wedge, left, covered)) is not None
            ):
                found.append(Boxed(wedge, corner))
    wiped = canvas.blank()
    for box in found:
        paint(wiped, box.ink, 7)
        flood(wiped, np.array([*box.ink, plan.at[box.wedge.vertex]]))
    left &= ~wiped.view(bool)
    return found


def _box_in(canvas: Canvas, plan: Plan, wedge: Wedge, left: Array, covered: Array) -> Array | None:
    vertex, u, v = plan.at[wedge.vertex], wedge.first.direction, wedge.second.direction
    steps = np.arange(0, BOX_SIDES[-1] + 8)
    grid = vertex + steps[:, None] * u + steps * v
    own, hidden = sample(left, grid), sample(covered, grid)
    if np.count_nonzero(own) < 8:
        return None
    own = own | sample(left, grid + 0.6 * (u + v)) | sample(left, grid - 0.6 * (u + v))
    sides = BOX_SIDES.astype(int)
    a, b = sides[:, None], sides[None, :]
    seen = [np.cumsum(own & ~hidden, axis=1)[a, b], np.cumsum(own & ~hidden, axis=0)[a, b]]
    room = [np.cumsum(~hidden, axis=1)[a, b], np.cumsum(~hidden, axis=0)[a, b]]
    whole = np.minimum(*(s / np.maximum(r, 1) * (r >= 3) for s, r in zip(seen, room, strict=True)))
    # An arc of the same size passes inside the corner, and a blot or a letter runs on beyond it.
    fits = (whole > 0.88) & (own | hidden)[a, b] & (np.abs(a - b) <= 2 + 0.22 * np.maximum(a, b))
    fits &= ~(own[a + 5, b] & own[a + 7, b]) & ~(own[a, b + 5] & own[a, b + 7])
    fits &= (np.minimum(a, b) > 8) | ~own[a - 3, b - 3]
    fits &= np.minimum(a, b) > sample(canvas.depth, np.array([vertex]))[0] + 1  # or it is the rim of a point's dot
    if not fits.any():
        return None
    i, j = np.unravel_index(np.argmax(fits * (whole + 0.002 * (a + b))), fits.shape)
    return np.array([vertex + sides[i] * u, vertex + sides[i] * u + sides[j] * v, vertex + sides[j] * v])


def without_heads(plan: Plan, pieces: Sequence[Array]) -> list[Array]:
    """Leaves out the ink of dots, and of arrowheads on the ends of lines."""

    def is_head(piece: Array) -> bool:
        if any(np.abs(piece - plan.at[dot]).max() < 0.5 * LETTER for dot in plan.dots):
            return True
        for line in plan.lines:
            for end in (plan.on[line][0], plan.on[line][-1]):
                if len(plan.through(end)) == 1 and np.abs(piece - plan.at[end]).max() < 1.3 * LETTER:
                    across = np.abs(plan.strokes[line].local(piece).imag)
                    if across.min() < 5 and across.max() < 0.55 * LETTER:
                        return True
        return False

    return [piece for piece in pieces if not is_head(piece)]


def find_sweeps(plan: Plan, pieces: Sequence[Array]) -> tuple[list[Sweep], list[Array]]:
    """The pieces that run from one arm of an angle to the other, and the rest."""
    wedges = [wedge for wedge in plan.wedges() if abs(wedge.size - math.pi) > 0.05]
    found, rest = [], []
    for piece in pieces:
        sweeps = [sweep for wedge in wedges if (sweep := _sweep_of(plan, wedge, piece))]
        if sweeps:
            found.append(min(sweeps, key=lambda sweep: sweep.radius))
        else:
            rest.append(piece)
    return found, rest


def _sweep_of(plan: Plan, wedge: Wedge, piece: Array) -> Sweep | None:
    vertex = plan.at[wedge.vertex]
    if not 6 < abs(piece[0] - vertex) < 7 * LETTER:
        return None
    local = (piece - vertex) / wedge.first.direction
    bearings, reach = np.angle(local) % math.tau, np.abs(local)
    if (bearings < wedge.size).mean() < 0.95:
        return None
    first, last = bearings.argmin(), np.where(bearings < wedge.size, bearings, 0).argmax()
    gaps = bearings[first] * reach[first], (wedge.size - bearings[last]) * reach[last]
    radius = float(np.median(reach))
    if max(gaps) > plan.strokes[wedge.first.line].width / 2 + TOUCH_PX + 1 or radius < 8:
        return None
    if (
        abs(reach[first] - reach[last]) > 0.3 * radius + 3
        or np.percentile(np.abs(reach - radius), 60) > 0.2 * radius + 2
    ):
        return None
    if len(piece) > 7 * wedge.size * radius + 70:
        return None
    columns = (bearings * radius / 1.5).astype(int)
    depths = np.array([np.ptp(reach[columns == k]) if (columns == k).any() else 0 for k in range(columns.max() + 1)])
    return Sweep(wedge, radius, len(bridged_runs(depths > max(7.5, 2.2 * np.percentile(depths, 30)))), piece)


def find_notches(plan: Plan, pieces: Sequence[Array], types: Sequence[str]) -> tuple[list[Notch], list[Array]]:
    """Pairs of pieces that face each other across a stroke, and the rest."""
    found: list[Notch] = []
    used: set[int] = set()
    for k, stroke in enumerate(plan.strokes):
        touching = {
            n: stroke.local(piece)
            for n, piece in enumerate(pieces)
            if len(piece) < LETTER**2 and distance(stroke, piece).min() < stroke.width / 2 + TOUCH_PX
        }
        for n, m in _facing(touching):
            notch = None if {n, m} & used else _notch(k, touching[n], touching[m], stroke.width)
            if notch and notch.type in types:
                found.append(notch._replace(ink=np.concatenate([pieces[n], pieces[m]])))
                used |= {n, m}
    return found, [piece for n, piece in enumerate(pieces) if n not in used]


def _foot(local: Array) -> Array:
    return np.asarray(local.real[np.abs(local.imag) < np.abs(local.imag).min() + 1.5])


def _lean(local: Array) -> float:
    """How far along the stroke a piece's top is from its foot."""
    heights = np.abs(local.imag)
    band = min(1.5, 0.5 * float(np.ptp(heights)) + 0.1)
    return float(local.real[heights > heights.max() - band].mean() - local.real[heights < heights.min() + band].mean())


def _facing(touching: dict[int, Array]) -> Iterator[tuple[int, int]]:
    feet = {n: float(_foot(local).mean()) for n, local in touching.items()}
    above = [n for n, local in touching.items() if local.imag.min() > 0]
    below = [n for n, local in touching.items() if local.imag.max() < 0]
    for apart, n, m in sorted((abs(feet[n] - feet[m]), n, m) for n in above for m in below):
        if apart < 7:
            yield n, m


def _notch(stroke: int, above: Array, below: Array, width: float) -> Notch | None:
    heights = float(above.imag.max()), float(-below.imag.min())
    if max(heights) > 1.1 * LETTER or min(heights) < max(width / 2 + 2, 0.4 * max(heights)):
        return None
    height, both = sum(heights) / 2, np.concatenate([above, below])
    along, foot = float(both.real.mean()), float(np.ptp(_foot(above)) + np.ptp(_foot(below))) / 2 + 1
    leans = [_lean(above), _lean(below)]
    # An arrowhead's halves lean the same way along the line, and a tick's in opposite ways or not at all.
    if abs(sum(leans)) / 2 > 0.17 * max(height, 4) and leans[0] * leans[1] > 0:
        columns = (above.real - above.real.min()).astype(int)
        profile = np.array([above.imag[columns == k].max(initial=0) for k in range(columns.max() + 1)])
        count = len(bridged_runs(profile > 0.78 * profile.max(), 1)) if foot > 2.2 * height else 1
        return Notch("arrow", stroke, along, count, both)
    if foot < 0.75 * height + 1:
        return Notch("tick", stroke, along, 1, both)
    return None
