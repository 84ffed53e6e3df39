"""A graph that someone wrote, with the line of each of its parts."""

from __future__ import annotations

import html
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from derender.kinds.graph.structure import Edge, Graph, Node, Notation

MOST_CHARACTERS, MOST_NODES, MOST_EDGES = 1_000_000, 2000, 10_000


@dataclass
class Claim:
    notation: Notation = "flowchart"
    texts: dict[str, str] = field(default_factory=dict)  # of each node, by its name
    frames: dict[str, str] = field(default_factory=dict)  # likewise of each subgraph
    edges: list[Edge] = field(default_factory=list)
    lines: dict[str, int | None] = field(default_factory=dict)

    @classmethod
    def of(cls, graph: Graph) -> Claim:
        frames = {group.id: group.text for group in graph.groups}
        return cls(graph.notation, {node.id: node.text for node in graph.nodes}, frames, list(graph.edges))

    def node(self, name: str, line: int | None, text: str | None = None) -> str:
        """A node with no label shows its name."""
        if text is not None or name not in self.texts:
            self.texts[name], self.lines[name] = name if text is None else text, line
        if len(self.texts) > MOST_NODES:
            raise ValueError(f"it has over {MOST_NODES} nodes")
        return name

    def edge(self, source: str, target: str, line: int | None, tail: str, head: str, text: str = "") -> None:
        if head == "none" != tail:
            source, target, tail, head = target, source, head, tail
        marks: dict[str, Any] = {"tail": tail, "head": head}
        self.edges.append(Edge(id=f"\0{len(self.edges)}", source=source, target=target, text=text, **marks))
        self.lines[self.edges[-1].id] = line
        if len(self.edges) > MOST_EDGES:
            raise ValueError(f"it has over {MOST_EDGES} edges")

    @property
    def graph(self) -> Graph:
        return self.graph_with(())

    def graph_with(self, holders: Collection[str]) -> Graph:
        """A subgraph counts only where an edge ends at it, or its text is one of `holders`, as a sub-process's is."""
        counted = {end for edge in self.edges for end in (edge.source, edge.target)}
        counted |= {name for name, text in self.frames.items() if text in holders}
        texts = {
            name: text
            for name, text in (self.texts | self.frames).items()
            if name not in self.frames or name in counted
        }
        return Graph(
            notation=self.notation,
            nodes=tuple(Node(id=name, text=text) for name, text in texts.items()),
            edges=tuple(self.edges),
        )


def plain(label: str) -> str:
    """Without HTML's tags and entities."""
    return " ".join(html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", " ", label)).split())
