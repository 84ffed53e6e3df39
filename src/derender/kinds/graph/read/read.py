"""One reader for every notation."""

from __future__ import annotations

import numpy as np

from derender.kinds.base import Figure, Finding, judged
from derender.kinds.graph.hints import GraphHints
from derender.kinds.graph.read.direction import point_the_rest
from derender.kinds.graph.read.draft import Arc, Draft
from derender.kinds.graph.read.finish import Finisher
from derender.kinds.graph.read.hinted import hint_edges, hint_labels
from derender.kinds.graph.read.joining import (
    drop_bare_texts,
    drop_scraps,
    find_things,
    join,
    nest,
    splice,
)
from derender.kinds.graph.read.landing import further_thing, nearest_thing, stop_at_frames
from derender.kinds.graph.read.notations import NAMERS, tell_notation
from derender.kinds.graph.read.sequence import is_sequence, join_messages, name_sequence
from derender.kinds.graph.read.tree import is_tree, read_tree
from derender.kinds.graph.read.wording import doubt_unplaced, place_texts, read_blanks
from derender.kinds.graph.structure import Graph
from derender.kinds.graph.verify import MOST_OF_A_CODE, SOLID, verify_graph
from derender.scene.base import Problem
from derender.vision.diagram.areas import Area
from derender.vision.diagram.bodies import ROUND
from derender.vision.diagram.diagram import Diagram

MOST_NODES = 1000
STUB_EM = 1.6
SIGNS = (*ROUND, "point", "icon")  # shapes that often have no text


def read_graph(diagram: Diagram, size: tuple[int, int], hints: GraphHints) -> Finding[Graph] | Problem:
    if len(diagram.bodies) > MOST_NODES:
        return Problem(code="too_many_nodes", message=f"It has over {MOST_NODES} nodes. Crop it, and read the parts.")
    draft = find_things(diagram)
    layout = hints.notation or ("sequence" if is_sequence(draft) else "tree" if is_tree(draft) else None)
    if layout == "tree":
        read_tree(draft)
    elif layout == "sequence":
        join_messages(draft)
        place_texts(draft)
        name_sequence(draft)
    else:
        join(draft, nearest_thing, further_thing)
        splice(draft)
        point_the_rest(draft)
        stop_at_frames(draft)
        drop_bare_texts(draft)
        place_texts(draft)
        drop_scraps(draft)
        _drop_echoes(draft)
        nest(draft)
    if not draft.nodes:
        return Problem(code="no_graph", message="No nodes were found.")
    hint_edges(draft, hints)
    draft.notation = layout or tell_notation(draft)
    if draft.notation != "bpmn":
        read_blanks(draft)
    if namer := NAMERS.get(draft.notation):
        namer(draft)
    hint_labels(draft, hints)
    doubt_unplaced(draft)
    _doubt_nodes(draft)
    _doubt_plain_edges(draft)
    _doubt_stubs(draft)
    graph, scene = Finisher(draft).finish()
    return judged(Figure(graph, scene, size), verify_graph(graph, scene, diagram), draft.problems)


def _drop_echoes(draft: Draft) -> None:
    """A line that is followed round both sides of its label gives a second edge, with the same start and no text."""

    def echoes(arc: Arc, other: Arc) -> bool:
        same = (arc.source, arc.target, arc.marks) == (other.source, other.target, other.marks)
        gaps = np.abs(arc.points[[0, -1]] - other.points[[0, -1]]) / draft.em
        return bool(same and gaps.min() < 0.1 and gaps.max() < 1)

    labelled = [arc for arc in draft.arcs if arc.labels]
    draft.arcs = [arc for arc in draft.arcs if arc.labels or not any(echoes(arc, other) for other in labelled)]


def _doubt_nodes(draft: Draft) -> None:
    hosts = {node.host for node in draft.nodes}
    read = [label for label, text in draft.diagram.texts.items() if not text.text and label.length > 1.5 * label.em]
    for label in [*read, *draft.diagram.labels[len(draft.diagram.texts) :][:1]]:
        draft.doubt("unread_text", "Some writing could not be read.", label.area)
    named = sum(bool(node.text) for node in draft.nodes) > len(draft.nodes) / 2
    for node in draft.nodes:
        ragged = (
            node.body
            and node.body.solidity < SOLID
            and node not in hosts
            and node.shape not in ("text", "actor", "icon")
        )
        if ragged or (
            named
            and not node.text
            and node.shape not in SIGNS + ("diamond", "page", "cylinder") * (draft.notation in ("bpmn", "state"))
        ):
            draft.doubt("doubtful_node", "This may be several nodes, or none.", node.area)


def _doubt_plain_edges(draft: Draft) -> None:
    """A bare line among arrows has more likely lost its head."""
    plain = [arc for arc in draft.arcs if arc.marks[1] == "none" and arc.type != "annotation" and not arc.by_user]
    mixed = draft.notation not in ("class", "er") and len(plain) < len(draft.arcs)
    few = len(plain) < len(draft.arcs) / 6 or draft.notation in ("flowchart", "state", "network")
    for arc in plain[:MOST_OF_A_CODE] if mixed and few else ():
        message = "Other edges have an arrowhead, and this has none. A hint can give its direction."
        draft.doubt("doubtful_direction", message, Area.around(arc.points))


def _doubt_stubs(draft: Draft) -> None:
    """Where two nodes all but touch, their own corners pass for a line with two heads."""
    for arc in draft.arcs:
        short = np.abs(np.diff(arc.points)).sum() < STUB_EM * draft.em
        if short and "none" not in arc.marks and not arc.by_user:
            message = "This edge is no longer than its two heads, and may be none. A hint can remove it."
            draft.doubt("tangled_edge", message, Area.around(arc.points))
