"""Edges from wires: through each tangle of crossings and shared trunks, the smoothest paths that use every wire."""

from __future__ import annotations

import cmath
import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from derender.scene.base import Array
from derender.vision.diagram.bodies import Body
from derender.vision.diagram.classes import MARKS, POINTED
from derender.vision.diagram.maps import Maps
from derender.vision.diagram.trunks import stem_of, trees_in
from derender.vision.diagram.wires import SPUR_PX, TOUCH_PX, End, Nearness, Wire, meetings, spliced
from derender.vision.pixels import lookup

TURN_REACH_PX = 20  # a turn at a junction is measured this far to each side
SHARPEST_TURN = 2.0  # radians; a trunk branches at a right angle at most
SURE_MARK = 0.3  # the probability of no mark, under which there is one
LONGEST_GAP_PX = 40  # between an arrowhead and its node
MARK_PX = 7  # the stretch at each end that tells its mark
# Costs are in squared radians of turning at junctions.
REUSE, LIKE_ENDS, AGAINST_FLOW, CHANGE_OF_DASH, LOOSE_END, LOOP = 0.8, 3.0, 3.0, 1.0, 2.5, 1.0
DEAR = 2.0
CLOSE_CALL = 0.12  # another way through a tangle that costs only this much more makes a link doubtful
SURE_FLOW = 0.3  # the mean flow along a link from which it points that way
SHARP_BULGE = 0.45  # the sine of half a sharp turn
GRAZE_EM, STEM_EM = 0.9, 4.0  # how far from their node two edges may meet, with no stem and with one
SAME_LINE_PX = 4
MOST_STEPS, MOST_PATHS = 150, 8  # of the search from one tip
MOST_WIRES = 4000


@dataclass(eq=False)
class Link:
    points: Array
    ends: list[Body | None]  # what it touches at its first and last point
    marks: list[str]
    dashed: bool
    doubtful: bool = False  # whether it could as well run otherwise through a junction


@dataclass(frozen=True, eq=False)
class Route:
    cost: float
    wires: tuple[Wire, ...]
    tips: tuple[int, int]  # knots
    points: Array


def find_links(wires: Sequence[Wire], maps: Maps, near: Nearness, em: float) -> list[Link]:
    edges = spliced(wires)[:MOST_WIRES]
    met = meetings(edges)
    tips = {knot: ends[0] for knot, ends in met.items() if len(ends) == 1}
    bodies = {knot: near.nearest(wire.tip(end), TOUCH_PX) for knot, (wire, end) in tips.items()}
    routes = {}
    for start in tips.values():
        for route in _routes(start, met):
            if (key := frozenset(route.wires)) not in routes:
                cost = route.cost + _mismatch(route, maps, [bodies[tip] for tip in route.tips])
                routes[key] = Route(cost, route.wires, route.tips, route.points)
    trunks = _trunk_routes(met, bodies, maps)
    taken = {wire for route in trunks for wire in route.wires}
    chosen = _cover([route for route in routes.values() if taken.isdisjoint(route.wires)], bodies, em)
    chosen = _from_stems(chosen, list(routes.values()), bodies, maps)
    links = [_link(route, maps, [bodies[tip] for tip in route.tips]) for route in chosen]
    for link, route in zip(links, chosen, strict=True):
        link.doubtful = len(route.wires) > 1 and (
            _is_unclear(route, chosen, em)
            or _is_rung(route, chosen)
            or _has_rival(route, chosen, list(routes.values()), bodies)
        )
    links += [_link(route, maps, [bodies[tip] for tip in route.tips]) for route in trunks]
    links = [part for link in links for part in _unfolded(link, maps, near, em)]
    links = [part for link in links for part in _ungrazed(link, maps, near, em)]
    links = [part for link in links for part in _fanned(link, links, maps, em)]
    _share_heads(links, maps)
    return [link for link in links if len(link.points) > (2 * em if link.ends[0] is link.ends[1] else 2)]


def _trunk_routes(met: dict[int, list[End]], bodies: dict[int, Body | None], maps: Maps) -> list[Route]:
    """From the stem of each plain trunk to each of its branches. The smoothest ways would join the branches instead."""
    routes: list[Route] = []
    for knots in trees_in(met):
        tips = [met[knot][0] for knot in knots]
        plain = all(mark_probabilities(wire.points[::-1] if end else wire.points, maps)[0] > 0.5 for wire, end in tips)
        distinct = len({bodies[knot] for knot in knots} - {None}) == len(knots)
        if plain and distinct and (stem := stem_of(tips)) is not None:
            routes += _routes(tips[stem], met, len(tips))
    return routes


def _routes(start: End, met: dict[int, list[End]], most: int = MOST_PATHS) -> Iterator[Route]:
    """The smoothest ways from one tip to others."""
    wire, end = start
    order, found = count(), 0
    queue: list[tuple[float, int, tuple[Wire, ...], int, Array]]
    queue = [(0.0, 0, (wire,), wire.knots[1 - end], wire.points[::-1] if end else wire.points)]
    for _ in range(MOST_STEPS):
        if not queue or found == most:
            return
        cost, _, used, knot, points = heapq.heappop(queue)
        if len(met[knot]) == 1:
            found += 1
            yield Route(_turning(points, used), used, (wire.knots[end], knot), points)
        for onward, side in met[knot]:
            if onward not in used:
                longer = np.concatenate([points, onward.points[::-1] if side else onward.points])
                turn = _turn(longer, len(points))
                if turn < SHARPEST_TURN:
                    heapq.heappush(
                        queue, (cost + turn**2, next(order), (*used, onward), onward.knots[1 - side], longer)
                    )


def _turn(points: Array, at: int) -> float:
    """The pixels next to a junction are left out, since thinning bends them."""
    marks = points[np.clip(at + np.array([-TURN_REACH_PX, -3, 2, TURN_REACH_PX]), 0, len(points) - 1)]
    before, after = marks[1] - marks[0], marks[3] - marks[2]
    return abs(cmath.phase(after / before)) if min(abs(before), abs(after)) > 2 else 0.0


def _turning(points: Array, wires: Sequence[Wire]) -> float:
    """Of two lines that run together for a while, each more likely leaves on the side that it did not come from."""
    joints = np.cumsum([len(wire.points) for wire in wires])[:-1].tolist()
    cost = sum(_turn(points, joint) ** 2 for joint in joints)
    if len(joints) > 1:
        cost += 0.5 * _turn(np.concatenate([points[: joints[0]], points[joints[-1] :]]), joints[0]) ** 2
    return cost


def mark_probabilities(points: Array, maps: Maps) -> Array:
    """At the first point's end. An arrow that stops short of its node has its head before the gap."""
    probabilities = _mark_probabilities_at(points, maps)
    gap = int(lookup(maps.masks["line"], points[: min(LONGEST_GAP_PX, len(points) // 3 + 1)], 0).argmax())
    if (
        gap > MARK_PX / 2
        and probabilities[0] > 0.5
        and (before := _mark_probabilities_at(points[gap:], maps))[0] < SURE_MARK
    ):
        return before
    return probabilities


def _mark_probabilities_at(points: Array, maps: Maps) -> Array:
    """The map may lose a line inside its arrowhead, so a little beyond the end counts too."""
    stretch = points[: max(1, min(MARK_PX, len(points) // 4))]
    step = points[0] - points[min(6, len(points) - 1)]
    beyond = points[0] + step / max(abs(step), 1e-9) * np.arange(1, 3)
    return np.asarray(maps.marks(np.concatenate([beyond, stretch])).mean(axis=1))


def pointedness(probabilities: Array) -> float:
    return float(sum(probabilities[MARKS.index(mark)] for mark in POINTED))


def flow_along(points: Array, maps: Maps) -> Array:
    """For each point, how far the flow runs with the path, from -1 to 1."""
    steps = (
        np.concatenate([points[3:], np.repeat(points[-1], 3)])[: len(points)]
        - np.concatenate([np.repeat(points[0], 3), points])[: len(points)]
    )
    return np.asarray((maps.flow(points) * steps.conj()).real / np.maximum(np.abs(steps), 1e-9))


def _mismatch(route: Route, maps: Maps, bodies: Sequence[Body | None]) -> float:
    """What speaks against a route beside its turns."""
    if len(route.wires) == 1:
        return 0.0
    first, last = (pointedness(mark_probabilities(points, maps)) for points in (route.points, route.points[::-1]))
    along = flow_along(route.points, maps)
    against = min(np.maximum(along - 0.3, 0).sum(), np.maximum(-along - 0.3, 0).sum())
    directed = min(1.0, 2 * float(np.abs(along).mean()))
    dashes = [maps.dashed(wire.points).mean() for wire in route.wires if len(wire.points) > TURN_REACH_PX] or [0]
    cost = LIKE_ENDS * (0.5 * first * last + directed * (1 - first) * (1 - last)) + AGAINST_FLOW * min(
        1.0, against / 25
    )
    cost += CHANGE_OF_DASH * (max(dashes) - min(dashes)) + LOOSE_END * bodies.count(None)
    return float(cost + LOOP * (bodies[0] is bodies[1]))


def _cover(routes: Sequence[Route], bodies: dict[int, Body | None], em: float) -> list[Route]:
    """The cheapest first, while they bring a new wire. A tip that is used again has a price.

    A short fork into a node that is reached already is only the two sides of a mark.
    """
    ends = {route: frozenset(bodies[tip] or tip for tip in route.tips) for route in routes}
    joined: set[object] = set()
    chosen: list[Route] = []
    covered: set[Wire] = set()
    tips: set[int] = set()
    queue = [(route.cost, index) for index, route in enumerate(routes)]
    heapq.heapify(queue)
    while queue:
        offered, index = heapq.heappop(queue)
        route = routes[index]
        reused = sum(tip in tips for tip in route.tips)
        fresh = sum(len(wire.points) for wire in route.wires if wire not in covered)
        if route.cost + REUSE * reused > offered:
            heapq.heappush(queue, (route.cost + REUSE * reused, index))
        elif fresh > (0, SPUR_PX / 2, 2 * em)[reused] and not (reused and fresh < 1.5 * em and ends[route] in joined):
            joined.add(ends[route])
            chosen.append(route)
            covered.update(route.wires)
            tips.update(route.tips)
    return chosen


def _from_stems(
    chosen: list[Route], routes: Sequence[Route], bodies: dict[int, Body | None], maps: Maps
) -> list[Route]:
    """Two branches of one trunk make a smooth way from head to head. Each is an edge from the trunk's stem instead."""
    tangled = [
        route for route in chosen if len(route.wires) > 1 and len({bodies[tip] for tip in route.tips} - {None}) == 2
    ]
    ends = (zip(route.tips, (route.points, route.points[::-1]), strict=True) for route in tangled)
    pointed = {tip: pointedness(mark_probabilities(way, maps)) > 0.5 for pair in ends for tip, way in pair}
    arrows = [route for route in tangled if pointed[route.tips[0]] != pointed[route.tips[1]]]
    by_tips = {frozenset(route.tips): route for route in sorted(routes, key=lambda route: -route.cost)}
    for route in (route for route in tangled if all(pointed[tip] for tip in route.tips)):
        stems = {tip for other in arrows if set(other.tips) & set(route.tips) for tip in other.tips if not pointed[tip]}
        offers = ([by_tips.get(frozenset((stem, tip))) for tip in route.tips] for stem in sorted(stems))
        if branches := next((offer for offer in offers if all(offer)), None):
            chosen = list(dict.fromkeys(one for one in (*chosen, *branches) if one and one is not route))
    return chosen


def _is_unclear(route: Route, chosen: Sequence[Route], em: float) -> bool:
    """Whether it is dear, or runs with another and parts again. A trunk's square branches are neither."""
    steps = route.points[6:] - route.points[:-6]
    if np.all(np.abs(steps) == 0) or np.mean(np.minimum(np.abs(steps.real), np.abs(steps.imag)) <= 1) > 0.8:
        return False
    others = (other for other in chosen if other is not route and not set(other.tips) & set(route.tips))
    return route.cost > DEAR or any(
        sum(len(wire.points) for wire in set(route.wires) & set(other.wires)) > 1.5 * em for other in others
    )


def _is_rung(route: Route, chosen: Sequence[Route]) -> bool:
    """Whether it turns off one edge and on to another, as the bar of an H does. That could be run either way."""
    ends = [{other for other in chosen if other is not route and tip in other.tips} for tip in route.tips]
    return len(route.wires) > 2 and route.cost > DEAR and all(ends) and ends[0].isdisjoint(ends[1])


def _has_rival(route: Route, chosen: Sequence[Route], routes: Sequence[Route], bodies: dict[int, Body | None]) -> bool:
    taken = {frozenset(bodies[tip] for tip in each.tips) for each in chosen}
    uses = Counter(tip for each in chosen for tip in each.tips)
    own = {tip for tip in route.tips if uses[tip] == 1}
    return any(
        own & set(other.tips) and other.cost < route.cost + CLOSE_CALL
        for other in routes
        if frozenset(bodies[tip] for tip in other.tips) not in taken
    )


def _link(route: Route, maps: Maps, ends: list[Body | None]) -> Link:
    probabilities = [mark_probabilities(points, maps) for points in (route.points, route.points[::-1])]
    marks = [MARKS[1 + int(each[1:].argmax())] if each[0] < 0.5 else "none" for each in probabilities]
    inner = route.points[len(route.points) // 8 : len(route.points) - len(route.points) // 8]
    return Link(route.points, ends, marks, bool(maps.dashed(inner).mean() > 0.5))


def _unfolded(link: Link, maps: Maps, near: Nearness, em: float) -> list[Link]:
    """A line that doubles back just before another node is two edges, whose heads lie on each other."""
    points, reach = link.points, 2 * TURN_REACH_PX
    if len(points) < 3 * reach:
        return [link]
    spans = np.abs(points[2 * reach :] - points[: -2 * reach])
    fold = int(spans.argmin()) + reach
    body = near.nearest(complex(points[fold]), 5 * em) if spans.min() < 0.4 * reach else None
    if body is None or body in link.ends:
        return [link]
    back = points[fold] - (points[fold - reach] + points[fold + reach]) / 2
    ray = points[fold] + back / max(abs(back), 1e-9) * np.arange(1, 6 * em)
    hits = np.flatnonzero(body.area.beyond(ray) < 0)
    if not len(hits):
        return [link]
    return _parted(link, fold, ray[: hits[0]], body, maps)


def _bends(points: Array) -> tuple[Array, Array]:
    """The indices of the points at which a line turns sharply, and the way in which it bulges at each."""
    reach, inner = TURN_REACH_PX, np.arange(TURN_REACH_PX, len(points) - TURN_REACH_PX)
    bulges = points[inner] - (points[inner - reach] + points[inner + reach]) / 2
    sharp = np.abs(bulges) > SHARP_BULGE * reach
    return inner[sharp], bulges[sharp] / np.abs(bulges[sharp])


def _parted(link: Link, fold: int, onward: Array, body: Body | None, maps: Maps) -> list[Link]:
    """Its two halves, each carried on from the fold to the body."""
    halves = (np.concatenate([half, onward]) for half in (link.points[: fold + 1], link.points[fold:][::-1]))
    return [_link(Route(0, (), (0, 0), half), maps, [end, body]) for half, end in zip(halves, link.ends, strict=True)]


def _ungrazed(link: Link, maps: Maps, near: Nearness, em: float) -> list[Link]:
    """A line that runs up to a third node and turns sharply away is two edges, which meet there."""
    points, (bends, ways) = link.points, _bends(link.points)
    for bend in bends[lookup(near.covered, points[bends] + ways * GRAZE_EM * em, 0) > 0][::5].tolist():
        body = near.nearest(complex(points[bend]), GRAZE_EM * em)
        if body and body not in link.ends:
            gaps = [body.beyond(complex(point)) for point in points[bend - TURN_REACH_PX : bend + TURN_REACH_PX]]
            return _parted(link, bend - TURN_REACH_PX + int(np.argmin(gaps)), points[:0], body, maps)
    return [link]


def _fanned(link: Link, links: Sequence[Link], maps: Maps, em: float) -> list[Link]:
    """Plain lines that fan out from one stem all belong to its node, though two of them make a smooth turn."""
    plain = ["none", "none"]
    bends, ways = _bends(link.points if link.doubtful and link.marks == plain else link.points[:0])
    for other in (other for other in links if len(bends) and other.marks == plain):
        for body, way in zip(other.ends, (other.points, other.points[::-1]), strict=True):
            stem = way[: round(STEM_EM * em)]
            gaps = np.abs(stem[:, None] - link.points[bends])
            fork, bend = np.unravel_index(gaps.argmin(), gaps.shape)
            ahead = ((stem[0] - stem[fork]) / ways[bend]).real > 0.7 * abs(stem[0] - stem[fork])
            if body and body not in link.ends and gaps.min() < SAME_LINE_PX and ahead:
                halves = _parted(link, int(bends[bend]), stem[:fork][::-1], body, maps)
                return [half for half in halves if all(set(half.ends) != set(each.ends) for each in links)]
    return [link]


def _share_heads(links: Sequence[Link], maps: Maps) -> None:
    """An edge that leaves a node from under another's arrowhead has no head of its own there.

    Nor has a short edge two, where the network's one mark covers all of it.
    """
    tips = np.array([[link.points[0], link.points[-1]] for link in links], complex).reshape(-1, 2)
    usage = Counter(mark for link in links for mark in link.marks)
    for link, own in zip(links, tips, strict=True):
        flow = float(flow_along(link.points, maps).mean())
        if link.marks[0] in POINTED and link.marks[1] in POINTED:
            shared = [int(np.count_nonzero(np.abs(tips - tip) < 1.5 * MARK_PX)) > 1 for tip in own]
            tail = shared.index(True) if shared.count(True) == 1 and abs(flow) < SURE_FLOW else int(flow < 0)
            if any(shared) or abs(flow) > SURE_FLOW or len(link.points) < 3 * MARK_PX:
                link.marks[tail] = "none"
            elif link.marks[0] != link.marks[1]:  # Two heads of one line are alike.
                link.marks[usage[link.marks[1]] < usage[link.marks[0]]] = "none"
