"""A user's corrections, applied to a graph from an editor's source."""

from __future__ import annotations

import numpy as np

from derender.kinds.graph.embedded.routes import places_on
from derender.kinds.graph.hints import EdgeHint, GraphHints
from derender.kinds.graph.structure import Edge, Graph, Group, Part
from derender.scene.base import Point
from derender.scene.boxes import area, gap_to, midpoint
from derender.sources.limits import InputError

REACH_PX = 24  # from a hint's place to what it means


def with_hints(graph: Graph, hints: GraphHints) -> Graph:
    """Raises InputError if a hint is on nothing."""
    for hint in hints.edges:
        graph = _with_edge(graph, hint)
    texts = {_part_at(graph, label.at).id: label.text for label in hints.labels}

    def retyped(part: Part) -> Part:
        return part.model_copy(update={"text": texts[part.id], "origin": "user"}) if part.id in texts else part

    parts = {name: tuple(map(retyped, getattr(graph, name))) for name in ("nodes", "edges", "groups")}
    directed = any(edge.is_one_way for edge in graph.edges)
    return graph.model_copy(update={**parts, "notation": hints.notation or graph.notation, "directed": directed})


def _with_edge(graph: Graph, hint: EdgeHint) -> Graph:
    source, target = (_end_at(graph, place) for place in (hint.start, hint.end))
    old = [edge for edge in graph.edges if {edge.source, edge.target} == {source.id, target.id}]
    edges = [edge for edge in graph.edges if edge not in old]
    if not hint.absent:
        number = 1 + max((int(edge.id[1:]) for edge in graph.edges), default=0)
        straight = midpoint(source.box), midpoint(target.box)
        edge = old[0] if old else Edge(id=f"e{number}", source=source.id, target=target.id, path=straight)
        update = {"source": source.id, "target": target.id, "path": edge.path[:: 1 if edge.source == source.id else -1]}
        marks = {"tail": "none", "head": "arrow" if edge.head == "none" and graph.directed else edge.head}
        edges.append(edge.model_copy(update={**update, **marks, "text": hint.text or edge.text, "origin": "user"}))
    return graph.model_copy(update={"edges": tuple(edges)})


def _end_at(graph: Graph, place: Point) -> Group:
    """The page points at a group by its middle, where a node may lie too."""
    near = [part for part in graph.parts.values() if gap_to(part.box, complex(*place)) <= REACH_PX]
    if not near:
        raise InputError("invalid", "There is no node at ({:g}, {:g}).".format(*place))
    return min(near, key=lambda part: (midpoint(part.box) != place, gap_to(part.box, complex(*place)), area(part.box)))


def _part_at(graph: Graph, place: Point) -> Part:
    at = complex(*place)
    gaps: list[tuple[float, Part]] = [(gap_to(node.box, at), node) for node in graph.nodes]
    gaps += [(np.abs(places_on(np.array(edge.path) @ (1, 1j)) - at).min(), edge) for edge in graph.edges]
    gap, part = min(gaps, key=lambda pair: pair[0], default=(np.inf, None))
    return part if part and gap <= REACH_PX else _end_at(graph, place)
