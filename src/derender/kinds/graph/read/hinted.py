"""A user's corrections, applied to a draft."""

from __future__ import annotations

import numpy as np

from derender.kinds.graph.hints import GraphHints
from derender.kinds.graph.read.draft import Arc, Draft, Thing
from derender.scene.base import Point, Problem
from derender.sources.limits import InputError
from derender.vision.diagram.areas import Area
from derender.vision.fit.geometry import resample

REACH_EM = 2  # from a hint's place to what it means
SETTLED = ("dangling_edge", "tangled_edge")  # by an edge that the user gives or takes away


def hint_edges(draft: Draft, hints: GraphHints) -> None:
    for hint in hints.edges:
        source, target = (_node_at(draft, place) for place in (hint.start, hint.end))
        old = [arc for arc in draft.arcs if {arc.source, arc.target} == {source, target}]
        draft.arcs = [arc for arc in draft.arcs if arc not in old]
        if not hint.absent:
            arc = (
                old[0]
                if old
                else Arc(
                    resample(np.array([source.area.centre, target.area.centre + 1]))[0],
                    source,
                    target,
                    ["none", "none"],
                )
            )
            if arc.source is not source:
                arc.turn()
            head = next(
                (mark for mark in arc.marks[::-1] if mark != "none"),
                "arrow" if any(other.marks[1] != "none" for other in draft.arcs) else "none",
            )
            arc.marks, arc.text, arc.by_user = ["none", head], hint.text or arc.text, True
            draft.arcs.append(arc)
        _settle(draft, Area.joining([source.area, target.area]).grown(REACH_EM * draft.em))


def _settle(draft: Draft, room: Area) -> None:
    def is_settled(problem: Problem) -> bool:
        box = problem.box or (0, 0, 0, 0)
        corners = draft.diagram.maps.seen_at(np.array([complex(*box[:2]), complex(*box[2:])]))
        return problem.code in SETTLED and room.holds(Area(*corners))

    draft.problems = [problem for problem in draft.problems if not is_settled(problem)]


def hint_labels(draft: Draft, hints: GraphHints) -> None:
    for hint in hints.labels:
        at = complex(draft.diagram.maps.seen_at(complex(*hint.at)))
        gaps: dict[Thing | Arc, float] = {arc: float(np.abs(resample(arc.points)[0] - at).min()) for arc in draft.arcs}
        gaps |= {
            thing: abs(thing.area.beyond(at)) if thing.is_frame else thing.area.beyond(at) for thing in draft.things
        }
        gaps = {part: min([gap, *(label.area.beyond(at) for label in part.labels)]) for part, gap in gaps.items()}
        part = min(gaps, key=gaps.__getitem__)
        if gaps[part] > REACH_EM * draft.em:
            raise InputError("invalid", "There is no node, edge or group at ({:g}, {:g}).".format(*hint.at))
        part.text, part.by_user = hint.text, True


def _node_at(draft: Draft, place: Point) -> Thing:
    at = complex(draft.diagram.maps.seen_at(complex(*place)))
    near = [node for node in draft.nodes if node.area.beyond(at) < REACH_EM * draft.em]
    if not near:
        raise InputError("invalid", "There is no node at ({:g}, {:g}).".format(*place))
    return min(near, key=lambda node: (max(node.area.beyond(at), 0), node.area.extent))
