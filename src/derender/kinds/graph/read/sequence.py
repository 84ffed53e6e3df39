"""Sequence diagrams: participants head lifelines, and messages run between those in the order of time."""

from __future__ import annotations

import numpy as np

from derender.kinds.graph.read.draft import Arc, Draft, Thing
from derender.kinds.graph.read.joining import join
from derender.scene.base import Array
from derender.vision.diagram.areas import Area
from derender.vision.diagram.labels import Label

LEAST_LIFELINE_EM = 2
REACH_EM = 1.5  # from a message's end to its lifeline, across an activation bar
ABOVE_EM = 1.6  # from a message to the middle of its text's last line


def find_lifelines(draft: Draft) -> dict[Thing, Area]:
    """For each node at the head of one."""
    wires = [wire for wire in draft.diagram.wires if wire.sort == "lifeline"]
    points = np.concatenate([np.zeros(0, complex), *(wire.points for wire in wires)])
    found: dict[Thing, Area] = {}
    for node in sorted(draft.nodes, key=lambda node: node.area.low.imag):
        x = node.area.centre.real
        own = points[(np.abs(points.real - x) < 0.6 * draft.em) & (points.imag > node.area.high.imag)]
        if len(own) > LEAST_LIFELINE_EM * draft.em and all(
            abs(other.centre.real - x) > draft.em for other in found.values()
        ):
            found[node] = Area(complex(x, node.area.high.imag), complex(x, own.imag.max()))
    return found


def is_sequence(draft: Draft) -> bool:
    lifelines = find_lifelines(draft)
    loose = sum(link.ends == [None, None] for link in draft.diagram.links)
    # A lifeline that is missed comes back as a link.
    return len(lifelines) > 1 and (loose > len(draft.diagram.links) / 2 or (len(lifelines) > 2 and loose > 1))


def join_messages(draft: Draft) -> None:
    lifelines = find_lifelines(draft)

    def landing(draft: Draft, way: Array) -> Thing | None:
        gaps = {node: abs(line.centre.real - way[0].real) for node, line in lifelines.items()}
        return min((node for node in gaps if gaps[node] < REACH_EM * draft.em), key=gaps.__getitem__, default=None)

    join(draft, landing)
    draft.arcs = [arc for arc in draft.arcs if Area.around(arc.points).width > draft.em]
    draft.arcs.sort(key=lambda arc: float(arc.points.imag.min()))
    draft.notation_lines += [np.array([line.low, line.high]) for line in lifelines.values()]
    for arc in draft.arcs:
        arc.type = "reply" if arc.dashed else "message"


def name_sequence(draft: Draft) -> None:
    """A participant may be drawn again at its lifeline's foot, and a message's text stands above it."""
    lifelines = find_lifelines(draft)
    for node in draft.nodes:
        head = next(
            (head for head, line in lifelines.items() if abs(line.centre.real - node.area.centre.real) < draft.em), None
        )
        node.type = "note" if node not in lifelines else "actor" if node.shape == "actor" else "participant"
        if head and head is not node and node.area.centre.imag > lifelines[head].high.imag:
            head.twins.append(node)
            draft.things.remove(node)
    draft.arcs = [arc for arc in draft.arcs if {arc.source, arc.target} <= set(draft.things)]
    labels = [label for block in (*draft.notes, *(arc.labels for arc in draft.arcs)) for label in block]
    draft.notes = []
    for arc in draft.arcs:
        arc.labels = []
    for label in sorted(labels, key=lambda label: -label.centre.imag):
        if owner := _message_under(draft, label):
            owner.labels.append(label)
        else:
            draft.notes.append([label])
    for arc in draft.arcs:
        arc.text = draft.words(arc.labels)
    for thing in draft.things:
        thing.parent, thing.type = None, "fragment" if thing.is_group else thing.type


def _message_under(draft: Draft, label: Label) -> Arc | None:
    def drop(arc: Arc) -> float:
        top = min([float(arc.points.imag.min()), *(other.centre.imag for other in arc.labels)])
        return top - label.centre.imag

    beside = [
        arc
        for arc in draft.arcs
        if Area.around(arc.points).grown(draft.em).gap(Area(label.area.low, label.area.high + 9j * draft.em)) < 0
    ]
    reach = ABOVE_EM * draft.em
    return min(
        (arc for arc in beside if -0.3 * draft.em < drop(arc) < reach * (1 + 0.5 * (not arc.labels))),
        key=drop,
        default=None,
    )
