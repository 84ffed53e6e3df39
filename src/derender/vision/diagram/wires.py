"""A diagram's lines as wires between junctions, with gaps mended, and sorted into edges, frames and lifelines."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, count

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.diagram.areas import Area
from derender.vision.diagram.badges import Badge
from derender.vision.diagram.bodies import Body
from derender.vision.diagram.following import follow_ink
from derender.vision.diagram.labels import Label
from derender.vision.diagram.maps import LINES, Maps
from derender.vision.fit.geometry import as_xy
from derender.vision.pixels import grow, lookup, square
from derender.vision.strokes.skeleton import chains, thin

CLEARANCE_PX = 1  # lines are cut this far outside a node, which parts those that meet on its border
TOUCH_PX = 4.5  # a tip this near a node ends there
PINHOLE_PX = 36  # round a hole that is only the inside of a mark
SPUR_PX = 7  # thinning leaves whiskers up to this long
LOOK_BACK_PX = 14  # over which a tip's heading is taken
BRIDGE_EM, LANDING_EM = 5.0, 2.4  # the longest gap between two tips, and between a tip and a node
STRAIGHT = 0.9  # the cosine from which a line runs on through a junction
MOST_TIPS = 600  # that are mended


@dataclass(eq=False)
class Wire:
    points: Array
    knots: list[int]  # at its first and last point. Wires that meet share a knot
    sort: str = "edge"

    def tip(self, end: int) -> complex:
        return complex(self.points[-end])

    def heading(self, end: int) -> complex:
        """Outwards."""
        points = self.points[::-1] if end else self.points
        step = points[min(2, len(points) // 4)] - points[min(LOOK_BACK_PX, len(points) - 1)]
        return complex(step / max(abs(step), 1e-9))


End = tuple[Wire, int]


class Nearness:
    """Which node is near a point."""

    def __init__(self, bodies: Sequence[Body], shape: tuple[int, ...]) -> None:
        self.bodies = bodies
        self.covered = np.zeros(shape, np.uint8)
        for body in bodies:
            outline = as_xy(body.outline - (0.5 + 0.5j)).round().astype(np.int32)
            cv2.fillConvexPoly(self.covered, outline, 1)
            cv2.polylines(self.covered, [outline], True, 1, 2 * CLEARANCE_PX)
        self._boxes = np.array([[body.area.low, body.area.high] for body in bodies], complex).reshape(-1, 2)

    def nearest(self, point: complex, reach: float) -> Body | None:
        low, high = (point - self._boxes[:, 0]), (self._boxes[:, 1] - point)
        near = np.flatnonzero(np.min([low.real, low.imag, high.real, high.imag], axis=0) > -reach).tolist()
        gaps = {self.bodies[k]: self.bodies[k].beyond(point) for k in near}
        best = min(gaps, key=lambda body: abs(gaps[body]), default=None)
        return best if best and gaps[best] <= reach else None


def meetings(wires: Sequence[Wire]) -> dict[int, list[End]]:
    found = defaultdict(list)
    for wire in wires:
        for end, knot in enumerate(wire.knots):
            found[knot].append((wire, end))
    return found


def find_wires(
    maps: Maps, near: Nearness, labels: Sequence[Label], branches: Array, steps: Sequence[Badge], em: float
) -> list[Wire]:
    """The rings of `steps` are no lines. An edge that runs under one is mended, as under any label."""
    mask = (_with_branches(maps, near, branches, em) > near.covered).view(np.uint8)
    for centre, radius in steps:
        cv2.circle(mask, (int(centre.real), int(centre.imag)), round(radius + CLEARANCE_PX), 0, cv2.FILLED)
    mask[[0, -1]] = mask[:, [0, -1]] = 0
    _fill_pinholes(mask)
    wires = _traced(mask, near)
    if _follow(mask, wires, near, maps):
        wires = _traced((mask > near.covered).view(np.uint8), near)
    if _mend(mask, wires, near, labels, em):
        mask[[0, -1]] = mask[:, [0, -1]] = 0
        wires = _traced((mask > near.covered).view(np.uint8), near)
    _sort(wires, maps, near)
    return wires


def _with_branches(maps: Maps, near: Nearness, branches: Array, em: float) -> Array:
    """In a wide branch, its own middle takes the place of the scraps that the network saw there."""
    if not branches.any():
        return maps.masks["line"]
    whole = branches | (near.covered & grow(branches, round(em))).view(bool)
    whole = cv2.morphologyEx(whole.view(np.uint8), cv2.MORPH_CLOSE, square(2))
    whole[[0, -1]] = whole[:, [0, -1]] = 0
    return np.asarray((maps.masks["line"] > grow(branches, 2)) | grow(thin(whole, round(em)) > 0))


def _fill_pinholes(mask: Array) -> None:
    contours, tree = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    for contour, links in zip(contours, tree[0] if contours else [], strict=True):
        if links[3] >= 0 and len(contour) < PINHOLE_PX:
            cv2.fillPoly(mask, [contour], 1)


def _traced(mask: Array, near: Nearness) -> list[Wire]:
    skeleton = thin(mask, 8)
    stretches = [points for points, _ in chains(skeleton.copy())]
    for points in stretches:
        skeleton[points.imag.astype(int), points.real.astype(int)] = 0
    total, crossings = cv2.connectedComponents(skeleton)
    fresh = count(total)

    def knot(tip: complex) -> int:
        x, y = int(tip.real), int(tip.imag)
        number = int(crossings[y - 1 : y + 2, x - 1 : x + 2].max())
        return number if number and not near.nearest(tip, TOUCH_PX) else next(fresh)

    wires = [Wire(points, [knot(points[0]), knot(points[-1])]) for points in stretches]
    met = meetings(wires)

    def is_spur(wire: Wire) -> bool:
        free = [
            len(met[knot]) == 1 and not near.nearest(wire.tip(end), TOUCH_PX) for end, knot in enumerate(wire.knots)
        ]
        return len(wire.points) <= SPUR_PX and (any(free) or wire.knots[0] == wire.knots[1])

    return spliced([wire for wire in wires if not is_spur(wire)])


def spliced(wires: Sequence[Wire]) -> list[Wire]:
    """With no knot at which just two wires meet."""
    met, kept = meetings(wires), dict.fromkeys(wires)
    for knot in list(met):
        if len(met[knot]) != 2 or met[knot][0][0] is met[knot][1][0]:
            continue
        (first, a), (second, b) = met[knot]
        points = np.concatenate(
            [first.points if a else first.points[::-1], second.points[::-1] if b else second.points]
        )
        whole = Wire(points, [first.knots[1 - a], second.knots[1 - b]], first.sort)
        for end, old in enumerate([(first, 1 - a), (second, 1 - b)]):
            ends = met[whole.knots[end]]
            ends[ends.index(old)] = (whole, end)
        del kept[first], kept[second]
        kept[whole] = None
    return list(kept)


def _loose(wires: Sequence[Wire], near: Nearness) -> list[End]:
    tips = [ends[0] for ends in meetings(wires).values() if len(ends) == 1]
    return [(wire, end) for wire, end in tips if not near.nearest(wire.tip(end), TOUCH_PX)][:MOST_TIPS]


def _follow(mask: Array, wires: Sequence[Wire], near: Nearness, maps: Maps) -> bool:
    """Carry each loose tip on along its own ink. The map may lose a long line where nothing else is in sight."""
    followed, blocked = False, near.covered | maps.masks["text"]
    for wire, end in _loose(wires, near):
        if len(wire.points) > LOOK_BACK_PX:
            trail = follow_ink(maps.pixels, wire.tip(end), wire.heading(end), mask, blocked)
            if len(trail) > 2:
                cv2.polylines(mask, [as_xy(trail).astype(np.int32)], False, 1, 2)
                followed = True
    mask[[0, -1]] = mask[:, [0, -1]] = 0
    return followed


def _mend(mask: Array, wires: Sequence[Wire], near: Nearness, labels: Sequence[Label], em: float) -> bool:
    """Draw a line from each loose tip to another that faces it, or else to the node or line just ahead."""
    loose = _loose(wires, near)
    tips, headings = (np.array([take(wire, end) for wire, end in loose], complex) for take in (Wire.tip, Wire.heading))
    offers: list[tuple[float, int, int, complex]] = []
    for k, (tip, heading) in enumerate(zip(tips, headings, strict=True)):
        steps = tips - tip
        gaps = np.maximum(np.abs(steps), 1e-9)
        facing = np.minimum((steps / gaps / heading).real, (-steps / gaps / headings).real)
        for j in np.flatnonzero(
            ((facing > 0.5) | (gaps < 6)) & (gaps < 4 * BRIDGE_EM * em) & (np.arange(len(tips)) > k)
        ).tolist():
            way = tip + steps[j] * np.linspace(0, 1, 24)
            bare = np.all(
                [label.area.beyond(way) > 2 for label in labels if label.area.beyond(tip) < gaps[j]] or [[True]], axis=0
            ).mean()
            cost = gaps[j] * (0.15 + 0.85 * bare) * (1 + 6 * (1 - max(facing[j], 0.5)))
            if (
                cost < BRIDGE_EM * em
                and not lookup(near.covered, way, 0).any()
                and (loose[j][0] is not loose[k][0] or len(loose[k][0].points) > 8 * em)
            ):
                offers.append((cost / 2, k, j, tips[j]))
        for bend in (1, 0.9 + 0.43j, 0.9 - 0.43j):
            ray = tip + heading * bend * np.arange(3, LANDING_EM * em)
            hits = np.flatnonzero(
                lookup(near.covered, ray, 0)
                | lookup(mask, ray, 0) * (np.abs(ray - tip) < 0.8 * em) * (np.abs(ray - tip) > 4)
            )
            if len(hits):
                offers.append(((hits[0] + 6) * (1 if bend == 1 else 1.6), k, k, ray[hits[0]] + 2 * heading))
    mended: set[int] = set()
    for _, k, j, to in sorted(offers, key=lambda offer: offer[:3]):
        if not mended & {k, j}:
            mended |= {k, j}
            cv2.line(mask, (int(tips[k].real), int(tips[k].imag)), (int(to.real), int(to.imag)), 1, 2)
    return bool(mended)


def _sort(wires: Sequence[Wire], maps: Maps, near: Nearness) -> None:
    """Wires that run straight on through junctions are one stroke, whose surest parts say what it is."""
    strokes = {wire: [wire] for wire in wires}
    for ends in _junctions(wires):
        pairs = [((-a.heading(i) / (b.heading(j) or 1)).real, a, b) for (a, i), (b, j) in combinations(ends, 2)]
        used: set[Wire] = set()
        for straightness, a, b in sorted(pairs, key=lambda pair: -pair[0]):
            if straightness > STRAIGHT and not used & {a, b} and strokes[a] is not strokes[b]:
                used |= {a, b}
                strokes[a] += strokes[b]
                strokes.update(dict.fromkeys(strokes[b], strokes[a]))
    votes = {wire: _votes(wire, maps, near) for wire in wires}
    for wire, stroke in strokes.items():
        own, whole = votes[wire], np.sum([votes[part] for part in stroke], axis=0)
        tally = own if own.max() > 0.9 * own.sum() and own.max() > 30 else whole
        if Area.around(np.concatenate([part.points for part in stroke])).width > SPUR_PX * 2:
            tally = np.array([tally[0] + tally[-1], *tally[1:-1], 0])  # a lifeline is upright
        frames = tally[1:-1]
        wire.sort = LINES[[0, 1 + int(frames.argmax()), -1][int(np.argmax([tally[0], frames.sum(), tally[-1]]))]]


def _junctions(wires: Sequence[Wire]) -> list[list[End]]:
    """The ends at each. Thinning can draw one crossing out into two junctions, with a stub between them."""
    met = meetings(wires)
    for wire in wires:
        a, b = (met[knot] for knot in wire.knots)
        if len(wire.points) <= SPUR_PX and a is not b and min(len(a), len(b)) > 2:
            a[:] = [end for end in a + b if end[0] is not wire]
            met.update({other.knots[end]: a for other, end in a} | dict.fromkeys(wire.knots, a))
    return [ends for ends in {id(ends): ends for ends in met.values()}.values() if len(ends) > 2]


def _votes(wire: Wire, maps: Maps, near: Nearness) -> Array:
    """The network knows best near a node, where it can see the line's end."""
    weights = np.ones(len(wire.points))
    for end, part in enumerate((slice(None, 40), slice(-40, None))):
        if near.nearest(wire.tip(end), TOUCH_PX):
            weights[part] = 8
    return np.asarray(maps.sort(wire.points) ** 3 @ weights)
