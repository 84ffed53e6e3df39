"""Which way each edge points, where the network's marks leave that open."""

from __future__ import annotations

import numpy as np

from derender.kinds.graph.read.draft import Arc, Draft
from derender.kinds.graph.structure import ARROWS
from derender.vision.diagram.arrowheads import POOR_MATCH, SURE_MATCH, arrowhead_match
from derender.vision.diagram.barbs import barbed_end
from derender.vision.diagram.links import flow_along, mark_probabilities

FAINT_ARROW = 0.12  # of at most 2: the marks at the two ends, and the flow between them
CLEAR_MARK = 0.9  # the probability from which the network's word on an end is taken
SHARED_TIP_EM = 1.0  # two edges that end this close may have one head between them
MOST_BARBED = 300
# Of an edge's two marks, the later in this list is its head.
HEADS = (
    "none", "circle", "dot", "cross", "one", "zero_or_one", "one_or_many", "zero_or_many", "diamond",
    "filled_diamond", "circle_plus", *ARROWS,
)  # fmt: skip


def head_last(arc: Arc) -> None:
    """An edge with an arrow at both ends runs in the order of reading: to the right, or down."""
    step = arc.points[-1] - arc.points[0]
    if arc.marks[0] == arc.marks[1] and arc.marks[0] in ARROWS:
        if (step.real if abs(step.real) > abs(step.imag) else step.imag) < 0:
            arc.turn()
    elif HEADS.index(arc.marks[0]) > HEADS.index(arc.marks[1]):
        arc.turn()


def point_the_rest(draft: Draft) -> None:
    """Where many edges have an arrow, one with some sign of an arrow has one too. The check still judges it."""
    _point_by_templates(draft)
    _point_by_barbs(draft)
    plain, maps = [arc for arc in draft.arcs if arc.marks[1] == "none"], draft.diagram.maps
    for arc in plain if len(plain) <= 0.6 * len(draft.arcs) else ():
        tail, head = (1 - float(mark_probabilities(way, maps)[0]) for way in (arc.points, arc.points[::-1]))
        sign = head - tail + float(flow_along(arc.points, maps).mean())
        if abs(sign) > FAINT_ARROW:
            if sign < 0:
                arc.turn()
            arc.marks[1] = "arrow"


def _point_by_barbs(draft: Draft) -> None:
    """One end in ten of plain lines seems barbed, so most must be."""
    plain = [arc for arc in draft.arcs if arc.marks[1] == "none"][:MOST_BARBED]
    barbed = {arc: end for arc in plain if (end := barbed_end(arc.points, draft.diagram.maps))}
    for arc, end in barbed.items() if len(barbed) > 1 and len(plain) - len(barbed) < 0.4 * len(draft.arcs) else ():
        if end < 0:
            arc.turn()
        arc.marks[1] = "open_arrow"


def _point_by_templates(draft: Draft) -> None:
    """An end that has the shape of an arrowhead has one. Then a head at the other end must have that shape too."""
    maps, tips = draft.diagram.maps, np.array([arc.points[[0, -1]] for arc in draft.arcs])
    for arc in (arc for arc in draft.arcs if set(arc.marks) <= {"none", "arrow", "open_arrow"}):
        ways = arc.points, arc.points[::-1]
        tail, head = (1 - float(mark_probabilities(way, maps)[0]) for way in ways)
        if min(head, 1 - tail) > CLEAR_MARK:
            continue
        matches = [arrowhead_match(way, maps) for way in ways]
        for end, (way, match, marked) in enumerate(zip(ways, matches, (tail, head), strict=True)):
            alone = np.count_nonzero(np.abs(tips - way[0]) < SHARED_TIP_EM * draft.em) == 1
            other_is_plain = matches[1 - end] < POOR_MATCH
            if match > SURE_MATCH and arc.marks[end] == "none" and (other_is_plain or (alone and marked > 0.5)):
                arc.marks[end] = "arrow" if arc.marks[1 - end] == "none" else arc.marks[1 - end]
            if match > SURE_MATCH and other_is_plain and (head, tail)[end] < CLEAR_MARK:
                arc.marks[1 - end] = "none"
        head_last(arc)
