"""Nodes, groups and the edges between them, from a diagram's bodies, frames and links."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import combinations

import numpy as np

from derender.kinds.graph.read.direction import head_last
from derender.kinds.graph.read.draft import Arc, Draft, Thing
from derender.kinds.graph.read.landing import DOT_LEVELS, FAINT_LEVELS, outside_texts
from derender.scene.base import Array
from derender.vision.diagram.areas import Area
from derender.vision.diagram.bodies import ROUND
from derender.vision.diagram.diagram import Diagram
from derender.vision.diagram.links import SAME_LINE_PX, Link
from derender.vision.pixels import Window, contrast, frame_of, grow, lookup, runs

LABEL_GAP_EM = 1.3  # from a label to the ends of the edge that it cuts
LEAST_DOTTED = 0.45  # the share of a dotted line that has ink within two pixels
GHOST_EM = 0.9  # a gap between dashes is shorter
CUT_EM = 1.5  # between the two ends of an edge that a frame or a speck has cut
BEND_EM, MOST_HALVES = 2.5, 40  # the longest stretch of a loop that the map may lose, and the halves that are tried
SCRAP_EM = 2.5  # a loose line that is shorter is left to the check of the ink


Landing = Callable[[Draft, Array], Thing | None]  # The points start from the end in question.


def find_things(diagram: Diagram) -> Draft:
    things = [Thing(body.area, body.shape, body) for body in diagram.bodies]
    for frame in diagram.frames:
        titled = any(label.role == "group" and frame.area.holds(label.area) for label in diagram.labels)
        if titled or any(frame.area.holds(body.area, 2) for body in diagram.bodies):
            things.append(Thing(frame.area, frame.sort, is_group=True))
    return Draft(diagram, things=things)


def join(draft: Draft, landing: Landing, further: Landing | None = None) -> None:
    """`landing` gives what a line that touches no node ends at, and `further` that of one which is still loose."""
    things = {thing.body: thing for thing in draft.things if thing.body}
    landed: dict[Link, list[Thing | None]] = {}
    for link in (link for link in draft.diagram.links if _is_inked(draft, link) and not _is_ghost(draft, link)):
        ways = zip(link.ends, (link.points, link.points[::-1]), strict=True)
        landed[link] = [things.get(body) if body else landing(draft, way) for body, way in ways]
    _pair_halves(draft, landed)
    _join_branches(draft, landed)
    for link, ends in landed.items():
        for end, way in enumerate((link.points, link.points[::-1])):
            ends[end] = ends[end] or (further(draft, way) if further else None)
    loose = []
    for link, (source, target) in landed.items():
        if source and target and (_is_seam(draft, link, source, target) or _is_lettering(draft, link, landed)):
            continue
        if source and target and not (source is target and _is_no_loop(draft, link, source)):
            _add(draft, link, source, target)
        else:
            loose.append(link)
    for link in loose:
        if outside_texts(draft, _unclaimed(draft, link.points)) > SCRAP_EM * draft.em:
            message = "A line does not end at a node. If it is an edge, give it as a hint."
            draft.doubt("dangling_edge", message, Area.around(link.points))


def _unclaimed(draft: Draft, points: Array) -> Array:
    """The points of a line that lie on no edge, and on no node's outline."""
    around = Area.around(points)
    for body in (node.body for node in draft.nodes if node.body and node.area.gap(around) < SAME_LINE_PX):
        points = points[[body.beyond(point) > SAME_LINE_PX for point in points.tolist()]]
    for arc in (arc for arc in draft.arcs if Area.around(arc.points).gap(around) < 1):
        points = points[np.abs(points[:, None] - arc.points[::2]).min(axis=1) > 2]
    return points


def _is_lettering(draft: Draft, link: Link, links: Iterable[Link]) -> bool:
    """Whether it is a branch of an arrow with no head of its own, and only runs through a caption."""
    if link.marks != ["none", "none"]:
        return False
    tips, marked = link.points[[0, -1]], (one for one in links if one.marks != link.marks)
    others = [one for one in marked if np.abs(one.points[[0, -1], None] - tips).min() < 1]
    if not others:
        return False
    own = link.points[
        np.abs(link.points[:, None] - np.concatenate([one.points[::2] for one in others])).min(axis=1) > 2
    ]
    return outside_texts(draft, own) < min(len(own) / 2, 1.5 * draft.em)


def _is_seam(draft: Draft, link: Link, source: Thing, target: Thing) -> bool:
    """Where two parts of one drawing touch, as a head does its body, a bit of their outline passes for an edge.

    So do the letters of a caption between a node and the frame around it.
    """
    held = any(one.is_frame and one.area.holds(other.area) for one, other in ((source, target), (target, source)))
    if held and link.marks == ["none", "none"] and outside_texts(draft, link.points) < 0.5 * draft.em:
        return True
    touching = source.body and target.body and source is not target and source.area.gap(target.area) < 2
    return bool(touching and len(link.points) < 2 * draft.em and {source.shape, target.shape} & {*ROUND, "icon"})


def _is_no_loop(draft: Draft, link: Link, thing: Thing) -> bool:
    """The barbs of another edge's head may touch a node at both their ends, and so may a part of its outline."""
    if thing.is_frame or len(link.points) < SCRAP_EM * draft.em:
        return True
    if link.marks == ["none", "none"] and any(other.marks != link.marks for other in draft.diagram.links):
        return True
    return thing.body is not None and max(map(thing.body.beyond, link.points[::3].tolist())) < 0.7 * draft.em


def _pair_halves(draft: Draft, landed: dict[Link, list[Thing | None]]) -> None:
    """Two lines from nodes whose loose ends are close, or under one label, are an edge that was lost at a bend."""
    halves = [(link, 1 if ends[0] else -1) for link, ends in landed.items() if ends.count(None) == 1]
    halves = [(link, way) for link, way in halves if link.marks[::way][1] == "none" and len(link.points) > draft.em / 2]
    for (first, a), (second, b) in combinations(halves[:MOST_HALVES], 2):
        out, back = first.points[::a], second.points[::-b]
        if first in landed and second in landed and _is_bridged(draft, out, back):
            points = np.concatenate([out, np.linspace(out[-1], back[0], round(abs(back[0] - out[-1]))), back])
            marks = [first.marks[::a][0], second.marks[::b][0]]
            whole = Link(points, [None, None], marks, first.dashed or second.dashed, first.doubtful or second.doubtful)
            landed[whole] = [landed.pop(first)[::a][0], landed.pop(second)[::b][0]]


def _join_branches(draft: Draft, landed: dict[Link, list[Thing | None]]) -> None:
    """An arrow that begins at the label of another, where their shared trunk forks, has the other's source."""
    whole = [(link, ends) for link, ends in landed.items() if all(ends) and link.marks.count("none") == 1]
    for link, ends in list(landed.items()):
        if ends.count(None) != 1 or link.marks[ends.index(None)] != "none" or link.marks.count("none") != 1:
            continue
        way = 1 if ends[0] is None else -1
        branch = link.points[::way]
        for other, others in whole:
            tail = other.marks.index("none")
            trunk = other.points[:: 1 - 2 * tail]
            fork = int(np.abs(trunk - branch[0]).argmin())
            through = any(area.beyond(trunk[fork]) < 0 for area in draft.edge_texts)
            if (
                through
                and link.dashed == other.dashed
                and _at_one_label(draft, complex(branch[0]), complex(trunk[fork]))
            ):
                bridge = np.linspace(trunk[fork], branch[0], round(abs(trunk[fork] - branch[0])))
                points = np.concatenate([trunk[:fork], bridge, branch])
                landed[replace(link, points=points, marks=link.marks[::way])] = [
                    others[tail],
                    landed.pop(link)[::way][1],
                ]
                break


def _at_one_label(draft: Draft, *tips: complex) -> bool:
    return any(area.beyond(np.array(tips)).max() < LABEL_GAP_EM * draft.em for area in draft.edge_texts)


def _is_bridged(draft: Draft, out: Array, back: Array) -> bool:
    """From the last point of one line to the first of the other. Under a label, neither may have to turn back."""
    one, other = complex(out[-1]), complex(back[0])
    steps = one - out[-min(12, len(out))], back[min(12, len(back) - 1)] - other
    onward = abs(one - other) < draft.em or all(((other - one) * np.conj(step)).real > 0 for step in steps)
    if (labelled := onward and _at_one_label(draft, one, other)) or abs(one - other) > BEND_EM * draft.em:
        return labelled
    pixels = draft.diagram.maps.pixels
    window = Window.around(np.array([one, other]), draft.em).within(frame_of(pixels))
    ranges = contrast(pixels[window.slices], round(0.3 * draft.em))
    return bool((lookup(ranges, np.linspace(one, other, 12) - window.origin, 0) > DOT_LEVELS / 2).mean() > 0.8)


def _is_inked(draft: Draft, link: Link) -> bool:
    """The map may bridge a gap between two nodes where nothing is drawn, or only an ellipsis."""
    pixels = draft.diagram.maps.pixels
    middle = link.points[len(link.points) // 4 : 3 * len(link.points) // 4 + 1]
    window = Window.around(middle, draft.em).within(frame_of(pixels))
    if link.marks != ["none", "none"] or lookup(draft.diagram.branches, middle, 0).mean() > 0.5:
        return True
    bare = middle[
        ~lookup(
            grow(draft.diagram.maps.masks["text"][window.slices], round(draft.em)), middle - window.origin, 0
        ).astype(bool)
    ]
    if (
        len(bare) > draft.em
        and (lookup(contrast(pixels[window.slices], 2), bare - window.origin, 0) > FAINT_LEVELS).mean() < LEAST_DOTTED
    ):
        return False
    return bool(
        (lookup(contrast(pixels[window.slices], round(draft.em / 2)), middle - window.origin, 0) > FAINT_LEVELS).mean()
        > 0.6
    )


def _is_ghost(draft: Draft, link: Link) -> bool:
    """A letter's stem may be taken for a branch of an edge, and carried over bare background to the next node."""
    tips = np.array([other.points[[0, -1]] for other in draft.diagram.links if other is not link]).reshape(-1, 1)
    shared = (np.abs(tips - link.points[[0, -1]]) < 1).any(axis=0)
    if shared[0] == shared[1] or link.dashed:
        return False
    pixels, own = draft.diagram.maps.pixels, link.points[:: -1 if shared[0] else 1][: round(2.5 * draft.em)]
    window = Window.around(own, draft.em).within(frame_of(pixels))
    bare = lookup(contrast(pixels[window.slices], 2), own - window.origin, 0) <= FAINT_LEVELS
    bare &= ~lookup(draft.diagram.branches, own, 0).astype(bool)
    return bool(np.diff(runs(bare), axis=1).max(initial=0) > GHOST_EM * draft.em)


def splice(draft: Draft) -> None:
    """An edge runs on through a frame that it crosses, a speck too small to be a node, and a box that it grazes."""
    for thing in list(draft.things):
        speck = thing.shape not in ROUND and thing.body and max(thing.area.width, thing.area.height) < draft.em
        passed = bool(thing.is_frame or speck or _is_label(draft, thing))
        if passed or thing.shape in ("rectangle", "rounded"):
            while pair := _facing(draft, thing, passed):
                first, second = pair
                first.points, first.target = np.concatenate([first.points, second.points]), second.target
                # Where an arrow crosses a frame, the network may see a head. It counts only if there is no other.
                ends = [first.marks[0], second.marks[1]]
                first.marks = [second.marks[0], first.marks[1]] if ends == ["none", "none"] else ends
                first.dashed = first.dashed or second.dashed
                draft.arcs.remove(second)
                head_last(first)


def _is_label(draft: Draft, thing: Thing) -> bool:
    """Bare text at which a line ends with no head, and an arrow begins, is the label of the one edge that they are.

    So is the only bare text among outlined nodes, if two arrows begin at it.
    """
    ends = [(arc, end) for arc in draft.arcs for end, owner in enumerate((arc.source, arc.target)) if owner is thing]
    headed = sum(arc.marks[1 - end] != "none" for arc, end in ends)
    bare = thing.shape == "text" or _is_step(draft, thing)
    if not (bare and len(ends) == 2 and all(arc.marks[end] == "none" for arc, end in ends)):
        return False
    outlined = all(node.shape != "text" for node in draft.nodes if node is not thing)
    return headed == 1 or (headed == 2 and outlined and len(draft.nodes) > 3)


def _is_step(draft: Draft, thing: Thing) -> bool:
    """Whether it is a number in a badge, among nodes of other shapes."""
    badges = draft.diagram.badges.values() if thing.body else ()
    if not any(
        abs(one.centre - thing.area.centre) + abs(one.radius - thing.area.width / 2) < 0.6 * draft.em for one in badges
    ):
        return False
    return sum(node.shape not in ROUND for node in draft.nodes) > max(1, len(draft.nodes) / 3)


def _facing(draft: Draft, thing: Thing, passed: bool) -> tuple[Arc, Arc] | None:
    """Two arcs that end at the thing, turned so that the first leads on.

    If edges may be `passed` through it, they are in one line or at one label. Else they run along one of its sides.
    """
    ends = [
        (arc, end, arc.points[:: 1 - 2 * end])
        for arc in draft.arcs
        for end, owner in enumerate((arc.source, arc.target))
        if owner is thing
    ]
    for (first, a, one), (second, b, other) in combinations(ends, 2):
        steps = [way[min(round(draft.em), len(way) - 1)] - way[0] for way in (one, other)]
        straight = (steps[0] * steps[1].conjugate()).real < -0.7 * abs(steps[0] * steps[1])
        if not passed and not (straight and _is_grazing(draft, thing, one, other)):
            continue
        gap = one[0] - other[0]
        in_line = abs((gap * steps[0].conjugate()).imag) < 0.3 * draft.em * abs(steps[0])
        cut = passed and straight and abs(gap) < CUT_EM * draft.em * (2 if in_line else 1)
        unmarked = first.marks[a] == second.marks[b] == "none" or (passed and not thing.is_frame)
        labelled = (
            not passed or thing.shape == "text" or _is_step(draft, thing) or _at_one_label(draft, one[0], other[0])
        )
        if first is not second and (cut or (unmarked and labelled)):
            for arc in [first] * (a == 0) + [second] * (b == 1):
                arc.turn()
            return first, second
    return None


def _is_grazing(draft: Draft, thing: Thing, one: Array, other: Array) -> bool:
    near = np.concatenate([one[: round(1.5 * draft.em)], other[: round(1.5 * draft.em)]])
    between = np.linspace(one[0], other[0], 9)
    level = min(np.ptp(near.real), np.ptp(near.imag)) < 0.25 * draft.em
    return bool(level and np.abs(thing.area.beyond(between)).max() < 0.4 * draft.em)


def _is_same(draft: Draft, arc: Arc, other: Arc) -> bool:
    """A line can part and meet again, at a wide fork or round an arrowhead, which gives one edge twice."""
    plain = {*arc.marks, *other.marks} == {"none"}
    if {arc.source, arc.target} != {other.source, other.target} or not (plain or arc.source is other.source):
        return False
    apart = np.abs(arc.points[::3, None] - other.points[::3]).min(axis=1)
    return bool(np.mean(apart < 3) > (0.5 if plain else 0.75) and apart.max() < (1 if plain else 1.5) * draft.em)


def _add(draft: Draft, link: Link, source: Thing, target: Thing) -> None:
    arc = Arc(link.points, source, target, list(link.marks), link.dashed)
    head_last(arc)
    if any(_is_same(draft, arc, other) for other in draft.arcs):
        return
    draft.arcs.append(arc)
    if link.doubtful:
        message = "Lines run together here, and an edge could as well lead elsewhere. A hint can give the edge."
        draft.doubt("tangled_edge", message, Area.around(link.points))


def drop_bare_texts(draft: Draft) -> None:
    """Text with no edge is a caption or a title if it has no outline, and an edge's if it is a step's number."""
    ends = {end for arc in draft.arcs for end in (arc.source, arc.target)}
    draft.things = [
        one
        for one in draft.things
        if one in ends or not (one.shape == "text" or _is_unwalled(draft, one) or _is_step(draft, one))
    ]


def _is_unwalled(draft: Draft, thing: Thing) -> bool:
    """Whether nothing is drawn at a box's two sides. The map takes the gap between two boxes for a third."""
    if thing.shape not in ("rectangle", "rounded"):
        return False
    pixels, (low, high) = draft.diagram.maps.pixels, thing.area
    sides = np.array([[low.real], [high.real]]) + 1j * np.linspace(low.imag, high.imag, 14)[2:-2]
    window = Window.around(sides.ravel(), draft.em).within(frame_of(pixels))
    lettered = grow(draft.diagram.maps.masks["text"][window.slices], 5)
    walled = (contrast(pixels[window.slices], 3) > FAINT_LEVELS / 2) & ~lettered
    crossed = any(
        label.area.gap(thing.area) <= 0 and not thing.area.holds(label.area) for label in draft.diagram.labels
    )
    return crossed and bool(lookup(walled, sides - window.origin, 0).mean(axis=1).max() < 0.25)


def drop_scraps(draft: Draft) -> None:
    """A patch with neither text nor edge is a logo or a button, and what it covers is left to the check of the ink."""
    ends = {end for arc in draft.arcs for end in (arc.source, arc.target)}
    kept = [thing for thing in draft.things if thing.is_group or thing in ends or thing.labels]
    sizes = np.array([(thing.area.width, thing.area.height) for thing in kept if not thing.is_group]).reshape(-1, 2)

    def is_like_another(thing: Thing) -> bool:
        return bool((np.abs(sizes - (thing.area.width, thing.area.height)).max(axis=1) < 3).any())

    draft.things = [thing for thing in draft.things if thing in kept or is_like_another(thing)]


def nest(draft: Draft) -> None:
    frames = sorted((thing for thing in draft.things if thing.is_frame), key=lambda frame: frame.area.extent)
    for thing in draft.things:
        inner = thing.area if thing.is_frame else thing.area.grown(-0.25 * min(thing.area.width, thing.area.height))
        larger = (frame for frame in frames if frame.area.extent > thing.area.extent)
        thing.parent = next((frame for frame in larger if frame.area.holds(inner, 3)), None)
