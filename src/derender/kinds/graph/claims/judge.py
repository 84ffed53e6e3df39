"""How a claimed graph differs from the one that a picture shows."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from typing import Any

from derender.kinds.graph.claims.claim import Claim
from derender.kinds.graph.compare import edge_keys, ends_of, is_alike, letters, pair_edges, pair_nodes, points
from derender.kinds.graph.describe import called, said
from derender.kinds.graph.structure import Edge, Graph, Group
from derender.kinds.reasoning import Difference, Judgement
from derender.scene.base import Box

SAME_NODE = 0.6  # the likeness from which a text is a wrong name for a node, and not another node's
LOOK_ALIKES = str.maketrans("l1|0", "iiio")
NOTE = "Nodes, edges, directions and labels are compared. Shapes, styles, groups and members are not."


def box_of(edge: Edge) -> Box | None:
    xs, ys = [x for x, _ in edge.path], [y for _, y in edge.path]
    return (min(xs), min(ys), max(xs), max(ys)) if xs else None


def judge(graph: Graph, claim: Claim) -> Judgement:
    children = graph.children
    claimed = claim.graph_with({node.text for node in graph.nodes if node.text and children[node.id]})
    names = max((pair_nodes(each, claimed, SAME_NODE) for each in (graph, _with_members(graph))), key=len)
    ordered = graph.notation == claimed.notation or not {graph.notation, claimed.notation} & {"mindmap", "tree"}
    pairs = pair_edges(
        graph.edges,
        claimed.edges,
        [edge_keys(graph.edges, graph, None, ordered), edge_keys(claimed.edges, claimed, names, ordered)],
    )
    differences = [*_nodes(graph, claimed, claim, names), *_edges(graph, claimed, claim, names, pairs)]
    if graph.notation == claimed.notation == "sequence":
        differences += _order(graph, claimed, claim, pairs)
    renamed = sum(difference.type == "name" for difference in differences)
    return Judgement(len(names) + len(pairs) - renamed, differences, [NOTE])


def _spelling(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def _renamed(what: str, shown: str, claimed: str, **place: Any) -> Iterator[Difference]:
    """A difference in stops, quotes or letters that look alike could be the reading's."""
    if _spelling(shown) != _spelling(claimed):
        ours, theirs = (
            letters(text).translate(LOOK_ALIKES) + "".join(c for c in text if c in "<>=+*/")
            for text in (shown, claimed)
        )
        message = f"{what} says {said(shown)}, and not {said(claimed)}."
        yield Difference(type="name", message=message, shown=shown, claimed=claimed, certain=ours != theirs, **place)


def _nodes(graph: Graph, claimed: Graph, claim: Claim, names: dict[str, str]) -> Iterator[Difference]:
    parts, paired = graph.parts, set(names.values())
    for node in claimed.nodes:
        line = claim.lines.get(node.id)
        if node.id not in names:
            yield Difference(
                type="extra", message=f"The picture has no node {said(node.text)}.", line=line, claimed=node.text
            )
        elif _spelling(node.text) != _spelling(_whole(part := parts[names[node.id]])):
            yield from _renamed("The node", part.text, node.text, element=part.id, box=part.box, line=line)
    for part in ends_of(graph):
        if part.id not in paired:
            yield Difference(
                type="missing",
                message=f"The claim lacks {called(part)}.",
                element=part.id,
                box=part.box,
                shown=part.text,
            )


def _with_members(graph: Graph) -> Graph:
    """In DOT, a class's members are part of its label."""
    return graph.model_copy(
        update={"nodes": tuple(node.model_copy(update={"text": _whole(node)}) for node in graph.nodes)}
    )


def _whole(part: Group) -> str:
    return " ".join([part.text, *getattr(part, "members", ())])


def _told(edge: Edge, graph: Graph, parts: dict[str, Group]) -> str:
    words = ("from", "to") if points(edge, graph) else ("between", "and")
    return f"{words[0]} {called(parts[edge.source])} {words[1]} {called(parts[edge.target])}"


def _edges(
    graph: Graph, claimed: Graph, claim: Claim, names: dict[str, str], pairs: list[tuple[Edge, Edge]]
) -> Iterator[Difference]:
    parts, theirs = graph.parts, claimed.parts
    for ours, edge in pairs:
        place = {"element": ours.id, "box": box_of(ours), "line": claim.lines.get(edge.id)}
        yield from _renamed(f"The edge {_told(ours, graph, parts)}", ours.text, edge.text, **place)
    left, over = (_without(each.edges, [pair[k] for pair in pairs]) for k, each in enumerate((graph, claimed)))
    turned = pair_edges(left, over, [edge_keys(left, graph, None, False), edge_keys(over, claimed, names, False)])
    for ours, edge in turned:
        message = f"The edge runs {_told(ours, graph, parts)}, and not {_told(edge, claimed, theirs)}."
        yield Difference(
            type="value", message=message, element=ours.id, box=box_of(ours), line=claim.lines.get(edge.id)
        )
    for edge in _without(over, [pair[1] for pair in turned]):
        message = f"The picture has no edge {_told(edge, claimed, theirs)}."
        yield Difference(type="extra", message=message, line=claim.lines.get(edge.id))
    for edge in _without(left, [pair[0] for pair in turned]):
        message = f"The claim lacks the edge {_told(edge, graph, parts)}."
        yield Difference(type="missing", message=message, element=edge.id, box=box_of(edge))


def _without(edges: tuple[Edge, ...] | list[Edge], others: list[Edge]) -> list[Edge]:
    ids = {edge.id for edge in others}
    return [edge for edge in edges if edge.id not in ids]


def _order(graph: Graph, claimed: Graph, claim: Claim, pairs: list[tuple[Edge, Edge]]) -> Iterator[Difference]:
    times = [{edge.id: time for time, edge in enumerate(each.edges)} for each in (graph, claimed)]
    latest = -1
    for ours, edge in sorted(pairs, key=lambda pair: times[1][pair[1].id]):
        if times[0][ours.id] < latest and is_alike(ours.text, edge.text):
            message = f"The message {said(ours.text)} comes before {said(graph.edges[latest].text)}."
            yield Difference(
                type="place", message=message, element=ours.id, box=box_of(ours), line=claim.lines.get(edge.id)
            )
        latest = max(latest, times[0][ours.id])
