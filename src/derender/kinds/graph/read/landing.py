"""What a line ends at where it touches no node: one just ahead, a frame's border, a dot or a bare text."""

from __future__ import annotations

from itertools import product

import cv2
import numpy as np

from derender.kinds.graph.read.draft import Draft, Thing
from derender.scene.base import Array
from derender.vision.diagram.areas import Area
from derender.vision.diagram.arrowheads import SURE_MATCH, arrowhead_match
from derender.vision.diagram.links import SAME_LINE_PX
from derender.vision.pixels import Window, contrast, frame_of, lookup

DOT_LEVELS, FAINT_LEVELS = 60, 10
REACH_EM = 1.2  # from an edge's end to what it points at
SHORT_EM, CAPTION_EM = 2.6, 5.0  # and if it points straight at that, over bare background and through its caption


def nearest_thing(draft: Draft, way: Array) -> Thing | None:
    """A node just ahead, or a frame's border. `way` starts at the end in question."""
    tip, reach = complex(way[0]), REACH_EM * draft.em
    gaps = {
        thing: abs(thing.body.beyond(tip) if thing.body else thing.area.beyond(tip)) + 2 * thing.is_frame
        for thing in draft.things
        if abs(thing.area.beyond(tip)) < reach or thing.area.beyond(tip) < 0
    }
    if gaps and gaps[best := min(gaps, key=gaps.__getitem__)] < reach:
        return (
            _node_ahead(draft, way, 2 * reach) if best.is_frame and not _stops_at(draft, way, best) else None
        ) or best
    return None


def _stops_at(draft: Draft, way: Array, frame: Thing) -> bool:
    """Whether there is no line just beyond the frame's border."""
    pixels, step = draft.diagram.maps.pixels, way[0] - way[min(12, len(way) - 1)]
    ray = way[0] + step / max(abs(step), 1e-9) * np.arange(2 * draft.em)
    inside = frame.area.beyond(ray) * np.sign(frame.area.beyond(way[min(12, len(way) - 1)]))
    window = Window.around(ray, 3).within(frame_of(pixels))
    beyond = ray[inside < -4][: round(0.6 * draft.em)]
    inked = beyond[lookup(contrast(pixels[window.slices], 2), beyond - window.origin, 0) > DOT_LEVELS]
    return not len(inked) or outside_texts(draft, inked) < 0.5 * len(beyond)


def further_thing(draft: Draft, way: Array) -> Thing | None:
    """The node that the line points at, past a gap or a caption; or a dot or a bare text, which becomes a node."""
    tip, reach = complex(way[0]), REACH_EM * draft.em
    captioned = any(label.role == "caption" and label.area.beyond(tip) < reach for label in draft.diagram.labels)
    if node := _node_ahead(draft, way, (CAPTION_EM if captioned else SHORT_EM) * draft.em):
        return node
    if dot := _dot_ahead(draft, way):
        draft.things.append(dot)
        return dot
    bare = [
        label for label in draft.diagram.labels if label.roles["node"] > 0.3 and label.area.beyond(tip) < 1.5 * reach
    ]
    bare = [label for label in bare if not draft.diagram.near.nearest(label.centre, 0)]
    if not bare:
        return None
    label = min(bare, key=lambda label: float(label.area.beyond(tip)))
    draft.things.append(Thing(label.area.grown(2), "text"))
    return draft.things[-1]


def _node_ahead(draft: Draft, way: Array, reach: float) -> Thing | None:
    """The first that the line would run into."""
    step = way[0] - way[min(12, len(way) - 1)]
    ray = way[0] + step / max(abs(step), 1e-9) * np.arange(0, reach, 3)
    hits = {node: inside.argmax() for node in draft.nodes if (inside := node.area.beyond(ray) < 0).any()}
    return min(hits, key=hits.__getitem__, default=None)


def _dot_ahead(draft: Draft, way: Array) -> Thing | None:
    """A state machine's start or end, which can be too small for the map of nodes."""
    pixels, em = draft.diagram.maps.pixels, draft.em
    window = Window.around(way[:1], 3 * em).within(frame_of(pixels))
    part = pixels[window.slices]
    inked = (np.abs(part - np.median(part, axis=(0, 1))).max(axis=2) > DOT_LEVELS).view(np.uint8)
    filled = inked.copy()
    contours, tree = cv2.findContours(inked, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for hole, links in zip(contours, tree[0] if contours else [], strict=True):
        if links[3] >= 0:
            cv2.fillPoly(filled, [hole], 1)
    _, radius, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(filled, cv2.DIST_L2, 5))
    centre = window.origin + complex(x + 0.5, y + 0.5)
    if (
        not 0.38 * em < radius < em
        or abs(way[0] - centre) > radius + REACH_EM * em
        or draft.diagram.near.nearest(centre, radius)
    ):
        return None
    if not lookup(inked, centre - window.origin + 0.3 * radius * np.exp(1j * np.arange(6)), 0).all():
        return None
    solid = lookup(inked, centre - window.origin + 0.7 * radius * np.exp(1j * np.arange(6)), 0).all()
    return Thing(Area(centre, centre).grown(radius), "dot" if solid else "bullseye")


def stop_at_frames(draft: Draft) -> None:
    """An arrow whose ink ends on a container's border ends there, though a node stands just behind that."""
    maps, frames = draft.diagram.maps, [thing for thing in draft.things if thing.is_frame]
    for arc, frame in product(draft.arcs, frames):
        if not frame.area.holds(arc.target.area) or arc.target is frame or frame.area.beyond(arc.points[0]) <= 0:
            continue
        crossing = int(np.flatnonzero(frame.area.beyond(arc.points) > 0)[-1])
        behind = arc.points[crossing + SAME_LINE_PX : -SAME_LINE_PX]
        if crossing > draft.em and 0.4 * draft.em < len(behind) < CAPTION_EM * draft.em:
            inked = [lookup(maps.ranges, behind + step, 0) > DOT_LEVELS for step in (0, 2, -2, 2j, -2j)]
            bare = outside_texts(draft, behind[np.any(inked, axis=0)]) < 0.25 * len(behind)
            if bare and arrowhead_match(arc.points[crossing::-1], maps) > SURE_MATCH:
                arc.points, arc.target = arc.points[: crossing + 1], frame


def outside_texts(draft: Draft, points: Array) -> int:
    """How many of the points lie in no text. The map may take the edge of a label's plate for a line."""
    if not len(points):
        return 0
    around = Area.around(points)
    near = [label.area.beyond(points) < 0.3 * draft.em for label in draft.diagram.labels if label.area.gap(around) < 1]
    return len(points) - int(np.count_nonzero(np.any(near, axis=0)))
