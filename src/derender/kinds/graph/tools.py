"""Neighbours and paths in a graph."""

from __future__ import annotations

from collections import defaultdict
from typing import Literal, NamedTuple

from pydantic import Field

from derender.kinds.graph.describe import said
from derender.kinds.graph.structure import Edge, Graph
from derender.kinds.reasoning import Figures, Item, OwnTool, Result
from derender.scene.base import Value


class Neighbours(Value):
    node: str = Field(description="A node's token.")
    direction: Literal["out", "in", "any"] = Field(default="any", description="Where its edges lead, or come from.")
    steps: int = Field(default=1, ge=1, description="How many edges to follow. Give a large number for all in reach.")


class Path(Value):
    start: str = Field(description="A node's token.")
    end: str = Field(description="A node's token. With the same as `start`, the shortest cycle is found.")
    direction: Literal["out", "any"] = Field(default="out", description="`any` also runs against the arrows.")


class Step(NamedTuple):
    edge: Edge
    before: str
    away: int  # of edges from the start


def _graph(figures: Figures, token: str) -> tuple[Graph, Item]:
    item = figures.need(token)
    graph = figures.structure(item.picture)
    if not isinstance(graph, Graph) or item.element.id not in graph.parts:
        raise ValueError(f"{item.token} is no node of a graph.")
    return graph, item


def _reach(graph: Graph, start: str, direction: str) -> dict[str, Step]:
    """Breadth first. The start is in it only if a cycle leads back to it."""
    onward: dict[str, list[tuple[Edge, str]]] = defaultdict(list)
    for edge in graph.edges:
        both = direction == "any" or not (edge.is_one_way or graph.notation in ("mindmap", "tree"))
        onward[edge.source] += [(edge, edge.target)] * (both or direction == "out")
        onward[edge.target] += [(edge, edge.source)] * (both or direction == "in")
    reached: dict[str, Step] = {}
    queue: list[tuple[str, Edge | None, int]] = [(start, None, 0)]
    for id, came_by, count in queue:
        for edge, other in onward[id]:
            if other not in reached and edge is not came_by:
                reached[other] = Step(edge, id, count + 1)
                queue += [(other, edge, count + 1)] * (other != start)
    return reached


def _by(figures: Figures, picture: int, edge: Edge) -> str:
    return figures.token(picture, edge.id) + f" {said(edge.text)}" * bool(edge.text)


def neighbours(figures: Figures, arguments: Neighbours) -> Result:
    graph, item = _graph(figures, arguments.node)
    near = {
        id: step
        for id, step in _reach(graph, item.element.id, arguments.direction).items()
        if step.away <= arguments.steps
    }
    lines = [
        f"{figures.token(item.picture, id)}: {step.away} away, by {_by(figures, item.picture, step.edge)}"
        for id, step in near.items()
    ]
    return Result(
        "\n".join([f"Nodes found: {len(near)}.", *lines]),
        numbers=(len(near), *sorted({step.away for step in near.values()})),
    )


def path(figures: Figures, arguments: Path) -> Result:
    (graph, start), (_, end) = _graph(figures, arguments.start), _graph(figures, arguments.end)
    if start.picture != end.picture:
        raise ValueError("The two nodes are in different pictures.")
    reached, at = _reach(graph, start.element.id, arguments.direction), end.element.id
    if at not in reached:
        return Result(f"No path leads from {start.token} to {end.token}.", numbers=())
    words, edges = [], []
    for _ in range(reached[at].away):
        words.append(f"by {_by(figures, start.picture, reached[at].edge)} to {figures.token(start.picture, at)}")
        edges.append(reached[at].edge)
        at = reached[at].before
    lengths = [edge.length for edge in edges if edge.length is not None]
    total = [sum(lengths)] * (len(lengths) == len(edges))
    told = f"Edges on the shortest path: {len(edges)}." + "".join(f" Its length: {length:.10g}." for length in total)
    return Result(f"{told}\nFrom {start.token} {', '.join(reversed(words))}.", numbers=(len(edges), *total))


TOOLS = (
    OwnTool(
        "neighbours",
        "List the nodes that a node of a graph leads to or comes from, within some steps.",
        Neighbours,
        neighbours,
    ),
    OwnTool("path", "Find a shortest path between two nodes of a graph.", Path, path),
)
