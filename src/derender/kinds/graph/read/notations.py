"""Telling a graph's notation, and naming its parts in that notation's words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable

from derender.kinds.graph.read.bpmn import is_bpmn, name_bpmn
from derender.kinds.graph.read.draft import Draft, Thing
from derender.kinds.graph.read.tables import has_members, is_schema, name_classes, name_entities
from derender.kinds.graph.read.wording import ANSWER
from derender.kinds.graph.structure import ARROWS

FLOW_TYPES = {
    "diamond": "decision", "stadium": "terminator", "parallelogram": "input_output", "cylinder": "database",
    "page": "document", "subroutine": "subroutine", "hexagon": "preparation", "trapezoid": "manual",
}  # fmt: skip
LAYERS = re.compile(
    r"(?i)\b(conv|relu|gelu|sigmoid|tanh|softmax|\w*pool|gemm|matmul|dense|linear|dropout|flatten|concat|reshape"
    r"|(batch|layer) ?norm|embedding|lstm|attention)"
)
CIRCLES = ("circle", "double_circle")
STEP = re.compile(r"\(?\d+[.):]?(\s|$)")


def tell_notation(draft: Draft) -> str:
    """For a diagram that is no tree and no sequence, which are told before their edges are read."""
    nodes, arcs = draft.nodes, draft.arcs
    shapes, half = Counter(node.shape for node in nodes), len(nodes) / 2
    arrows = sum(arc.marks[1] in ARROWS for arc in arcs)
    labelled = sum(bool(arc.text) for arc in arcs)
    if shapes["table"] >= half and has_members(draft) and sum(bool(LAYERS.match(node.text)) for node in nodes) < half:
        return "er" if is_schema(draft) else "class"
    if is_bpmn(draft):
        return "bpmn"
    if arrows <= len(arcs) / 4:
        return "mindmap" if _is_mindmap(draft) else "network"
    if sum(bool(LAYERS.search(node.text)) for node in nodes) >= half:
        return "neural"
    circles = sum(shapes[shape] for shape in CIRCLES)
    joined = {end for arc in arcs for end in (arc.source, arc.target)}
    if not shapes["icon"] and any(node.shape in ("dot", "bullseye") and not node.text for node in joined):
        return "state"
    if circles > 0.8 * len(nodes):
        return "state" if shapes["double_circle"] or labelled > len(arcs) / 2 else "network"
    return "knowledge" if labelled > 0.8 * len(arcs) and _states_facts(draft) else "flowchart"


def _states_facts(draft: Draft) -> bool:
    """Round nodes are no exception among a flowchart's shapes, and the edges name relations, not steps or answers."""
    shapes = Counter(node.shape for node in draft.nodes)
    rounds = sum(shapes[shape] for shape in (*CIRCLES, "ellipse"))
    flowing = sum(shapes[shape] for shape in FLOW_TYPES if shape != "stadium")  # A flat ellipse passes for one.
    steps = sum(bool(STEP.match(arc.text) or ANSWER.fullmatch(arc.text)) for arc in draft.arcs)
    mostly_round = rounds >= 0.3 * len(draft.nodes) and rounds > 2 * flowing and not shapes["diamond"]
    return mostly_round and steps < len(draft.arcs) / 2


def _is_mindmap(draft: Draft) -> bool:
    """A tree of named ideas, with no labels on its branches, that spreads from a hub."""
    nodes = draft.nodes
    if (
        len(draft.arcs) != len(nodes) - 1
        or any(arc.text for arc in draft.arcs)
        or sum(not node.text for node in nodes) > 1
    ):
        return False
    rounds = sum(node.shape in (*CIRCLES, "ellipse") for node in nodes)
    return len(nodes) > 3 and rounds < len(nodes) / 2 and len(_depths(draft, nodes[0])) == len(nodes)


def _depths(draft: Draft, root: Thing) -> dict[Thing, int]:
    neighbours: dict[Thing, list[Thing]] = {thing: [] for thing in draft.things}
    for arc in draft.arcs:
        neighbours[arc.source].append(arc.target)
        neighbours[arc.target].append(arc.source)
    depths, queue = {root: 0}, [root]
    for thing in queue:
        for other in neighbours[thing]:
            if other not in depths:
                depths[other] = depths[thing] + 1
                queue.append(other)
    return depths


def _name_mindmap(draft: Draft) -> None:
    """The root is the top of a hierarchy, or a node whose shape no other has, or else the one nearest to all."""
    shapes = Counter(node.shape in (*CIRCLES, "ellipse") for node in draft.nodes)

    def rank(node: Thing) -> tuple[bool, int]:
        depths = _depths(draft, node)
        return shapes[node.shape in (*CIRCLES, "ellipse")] > 1, sum(
            depths.get(other, len(draft.nodes)) for other in draft.nodes
        )

    depths = _depths(draft, min(draft.nodes, key=lambda node: node.area.centre.imag))
    if not all(
        _hangs_from(*sorted((arc.source, arc.target), key=lambda end: depths.get(end, 0))) for arc in draft.arcs
    ):
        depths = _depths(draft, min(draft.nodes, key=rank))
    for node in draft.nodes:
        node.type = "root" if depths.get(node) == 0 else "idea"
    for arc in draft.arcs:
        if depths.get(arc.source, 0) > depths.get(arc.target, 0):
            arc.turn()


def _hangs_from(parent: Thing, child: Thing) -> bool:
    return child.area.low.imag > parent.area.high.imag


def _name_flowchart(draft: Draft) -> None:
    for node in draft.nodes:
        node.shape = "rectangle" if node.shape == "table" else node.shape
        node.type = FLOW_TYPES.get(node.shape, "process")


def _name_states(draft: Draft) -> None:
    sources = {arc.source for arc in draft.arcs}
    for node in draft.nodes:
        blank = not node.text and node.shape in ("dot", "bullseye", "thick_circle", *CIRCLES)
        if blank:
            node.type = "initial" if node in sources else "final"
        else:
            node.type = {"double_circle": "accepting", "diamond": "choice"}.get(node.shape, "state")


def _name_all(type: str, boxes: str = "") -> Callable[[Draft], None]:
    def name(draft: Draft) -> None:
        mixed = any(node.shape == "ellipse" for node in draft.nodes)
        for node in draft.nodes:
            node.type = boxes if boxes and mixed and node.shape == "rectangle" else type

    return name


NAMERS: dict[str, Callable[[Draft], None]] = {
    "flowchart": _name_flowchart,
    "state": _name_states,
    "network": _name_all("node"),
    "neural": _name_all("layer"),
    "knowledge": _name_all("resource", boxes="literal"),
    "bpmn": name_bpmn,
    "class": name_classes,
    "er": name_entities,
    "mindmap": _name_mindmap,
}
