"""Which of a diagram's shapes are nodes, groups or captions, and which of its connectors are edges.

An editor knows only shapes and lines. People also lay a text over a box, draw a frame round others, and leave an arrow
just short of its shape, and all that is told here by where things lie.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from derender.kinds.graph.embedded.routes import places_on
from derender.scene.base import Array, Box
from derender.scene.boxes import area, centre, extent
from derender.sources.embedded.model import Connector, Label, Vertex

REACH = 25.0  # units from a loose end to the shape that it points at: two lines of text
TOUCH = 8.0  # the same for a plain line that is bound to nothing, which may only be a rule
CAPTION_EM = 1.6  # from an icon to its caption
BESIDE_EM = 1.0  # from an edge to a text that labels it
HELD = 0.85  # the share of a shape that lies in another that holds it
MOST_LOOSE = 1_000_000  # pairs of a free text and an edge that are compared
_BADGE = re.compile(r"\(?\d{1,2}[a-z]?[.)]?")


@dataclass(eq=False)
class Thing:
    """A node or a group."""

    vertex: Vertex
    labels: list[Label]
    parent: Thing | None = None
    is_group: bool = False


@dataclass(eq=False)
class Link:
    connector: Connector
    course: Array
    source: Thing
    target: Thing
    labels: list[Label]


@dataclass
class Assembly:
    things: list[Thing] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    notes: list[Label] = field(default_factory=list)
    loose: list[Array] = field(default_factory=list)  # the courses of arrows with an end on no shape


class _Boxes:
    def __init__(self, boxes: Sequence[Box]) -> None:
        self.edges = np.array(boxes, float).reshape(-1, 4)
        self.areas = (self.edges[:, 2:] - self.edges[:, :2]).prod(axis=1)

    def gaps(self, box: Box) -> Array:
        """Nought where they meet."""
        apart = np.maximum(self.edges[:, :2] - box[2:], box[:2] - self.edges[:, 2:]).clip(0)
        return np.asarray(np.hypot(*apart.T))

    def depths(self, at: complex) -> Array:
        """How far within each the place lies."""
        place = at.real, at.imag
        return np.asarray(np.minimum(place - self.edges[:, :2], self.edges[:, 2:] - place).min(axis=1).clip(0))

    def holder(self, box: Box, share: float = HELD) -> int | None:
        """The smallest that is larger and holds it."""
        sides = (np.minimum(self.edges[:, 2:], box[2:]) - np.maximum(self.edges[:, :2], box[:2])).clip(0)
        holds = (sides.prod(axis=1) >= share * area(box)) & (self.areas > 1.05 * area(box)) & (self.gaps(box) == 0)
        return int(np.where(holds, self.areas, np.inf).argmin()) if holds.any() else None


def assemble(vertices: Sequence[Vertex], connectors: Sequence[Connector], courses: Sequence[Array]) -> Assembly:
    """The connectors' labels are where they are drawn."""
    bound = {end.vertex for one in connectors for end in (one.start, one.end)}
    things = {one.id: Thing(one, [one.label] if one.label.lines else []) for one in vertices}
    # What neither shows nor has an edge, such as an editor's own group, is nothing.
    things = {id: one for id, one in things.items() if one.vertex.shape != "text" or one.labels or id in bound}
    shapes = [one for one in things.values() if one.vertex.shape != "text" or not one.labels]
    stand_ins = _give_texts([one for one in things.values() if one.vertex.shape == "text" and one.labels], shapes)
    things = {id: stand_ins.get(one, one) for id, one in things.items()}
    found = Assembly(list(dict.fromkeys(things.values())))
    _link(found, things, connectors, courses)
    _fold_ornaments(found)
    _drop_unlinked(found)
    _nest(found.things)
    return found


def _give_texts(texts: Sequence[Thing], shapes: Sequence[Thing]) -> dict[Thing, Thing]:
    """Each free text goes to a bare shape: that which it is the caption of, or lies in, or heads."""
    boxes, owners = _Boxes([one.vertex.box for one in shapes]), dict[Thing, Thing]()
    holders = {shapes[k] for one in shapes if one.labels and (k := boxes.holder(one.vertex.box)) is not None}
    bare = [one for one in shapes if not one.labels and one.vertex.shape != "point"]
    icons = [one for one in bare if one.vertex.shape in ("icon", "actor", "cylinder", "page")]
    unnamed = set(bare)
    beside, inner = _Boxes([one.vertex.box for one in icons]), defaultdict[Thing, list[Thing]](list)
    for text in sorted(texts, key=lambda one: one.labels[0].box[1::-1]):
        label = text.labels[0]
        gaps, middle = beside.gaps(label.box), centre(label.box)
        in_line = (
            (beside.edges[:, :2] <= (middle.real, middle.imag)) & (beside.edges[:, 2:] >= (middle.real, middle.imag))
        ).any(axis=1)
        # A caption is under its icon more often than anywhere else.
        costs = np.where(
            in_line & (gaps < CAPTION_EM * label.em), gaps + label.em * (beside.edges[:, 1] > middle.imag), np.inf
        )
        if len(costs) and np.isfinite(costs.min()) and not (icon := icons[int(costs.argmin())]).labels:
            owners[text], icon.labels = icon, [label]
        elif (k := boxes.holder(label.box, share=0.6)) is not None and shapes[k] in unnamed:
            inner[shapes[k]].append(text)
    holders |= {shapes[k] for shape in [*inner, *owners.values()] if (k := boxes.holder(shape.vertex.box)) is not None}
    for shape, own in inner.items():
        taken = [one for one in own if _heads(one.labels[0], shape.vertex.box)][:1] if shape in holders else own
        shape.labels += [one.labels[0] for one in taken]
        owners |= dict.fromkeys(taken, shape)
    return owners


def _heads(label: Label, box: Box) -> bool:
    return min(label.box[1] - box[1], box[3] - label.box[3]) < 2.5 * label.em


def _link(found: Assembly, things: dict[str, Thing], connectors: Sequence[Connector], courses: Sequence[Array]) -> None:
    boxes = _Boxes([one.vertex.box for one in found.things])
    holders = {k for one in found.things if one.labels and (k := boxes.holder(one.vertex.box)) is not None}
    is_holder = np.isin(np.arange(len(found.things)), list(holders))
    is_text = np.array([one.vertex.shape == "text" for one in found.things], bool)
    is_bare = np.array([not one.labels for one in found.things], bool)

    def nearest(at: complex, other: Thing | None, reach: float) -> Thing | None:
        """A frame counts only near its rim. A named shape is likelier than a bare one, or than a free text."""
        gaps = boxes.gaps((at.real, at.imag) * 2) + boxes.depths(at) * is_holder
        costs = np.where(gaps <= reach, gaps + REACH / 2 * (is_text | is_bare | is_holder), np.inf)
        best = (found.things[k] for k in np.lexsort((boxes.areas, costs))[:2] if np.isfinite(costs[k]))
        return next((one for one in best if one is not other), None)

    for connector, course in zip(connectors, courses, strict=True):
        source, target = (things.get(end.vertex or "") for end in (connector.start, connector.end))
        is_meant = bool(source or target) or (connector.start.mark, connector.end.mark) != ("none", "none")
        source = source or nearest(complex(course[0]), target, REACH if is_meant else TOUCH)
        target = target or nearest(complex(course[-1]), source, REACH if is_meant else TOUCH)
        labels = [connector.label] if connector.label.lines else []
        if source and target:
            found.links.append(Link(connector, course, source, target, labels))
            continue
        found.notes += labels
        found.loose += [course] if is_meant else []


def _fold_ornaments(found: Assembly) -> None:
    """A bare box that an edge ends on, round one icon and its caption, is one node with them."""
    boxes, inner = _Boxes([one.vertex.box for one in found.things]), defaultdict[Thing, list[Thing]](list)
    for one in found.things:
        if (k := boxes.holder(one.vertex.box)) is not None:
            inner[found.things[k]].append(one)
    linked, folded = {end for link in found.links for end in (link.source, link.target)}, dict[Thing, Thing]()
    for holder, own in inner.items():
        named = [one for one in own if one.labels]
        if any(one in inner for one in own):
            continue
        if not holder.labels and holder in linked and len(named) == 1 and linked.isdisjoint(own):
            holder.labels, folded[named[0]] = named[0].labels, holder
    found.things = [one for one in found.things if one not in folded]


def _drop_unlinked(found: Assembly) -> None:
    """A text with no edge labels the edge beside it, or is a note. A bare shape stays only if it holds others."""
    linked = {end for link in found.links for end in (link.source, link.target)}
    free = [one for one in found.things if one not in linked and one.labels and _is_note(one)]
    bare = [link for link in found.links if not link.labels] if len(free) * len(found.links) <= MOST_LOOSE else []
    places = [places_on(link.course, 4, 200) for link in bare]
    for label in (label for one in free for label in one.labels):
        x0, y0, x1, y1 = label.box
        gaps = [np.abs(own - (own.real.clip(x0, x1) + 1j * own.imag.clip(y0, y1))).min() for own in places]
        near = [link for link, gap in zip(bare, gaps, strict=True) if gap < BESIDE_EM * label.em]
        if len(near) == 1 and not near[0].labels:
            near[0].labels.append(label)
        else:
            found.notes.append(label)
    kept = [one for one in found.things if one in linked or (one.labels and not _is_note(one))]
    frames = [one for one in found.things if not one.labels and one not in linked and one.vertex.shape != "icon"]
    boxes = _Boxes([one.vertex.box for one in [*frames, *kept]])
    holders = {k for one in kept if (k := boxes.holder(one.vertex.box)) is not None}
    wanted = {*kept, *(one for k, one in enumerate(frames) if k in holders)}
    found.things = [one for one in found.things if one in wanted]


def _is_note(thing: Thing) -> bool:
    vertex, label = thing.vertex, thing.labels[0]
    is_badge = (
        bool(_BADGE.fullmatch(label.text)) and max(extent(vertex.box, True), extent(vertex.box, False)) < 4 * label.em
    )
    return vertex.shape == "text" or is_badge


def _nest(things: Sequence[Thing]) -> None:
    boxes = _Boxes([one.vertex.box for one in things])
    for one in things:
        if (k := boxes.holder(one.vertex.box)) is not None and things[k].vertex.shape != "lifeline":
            one.parent, things[k].is_group = things[k], True
