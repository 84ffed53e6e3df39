"""Newick, for a graph that is one tree."""

from __future__ import annotations

import re

from derender.kinds.graph.formats.common import branches
from derender.kinds.graph.structure import Graph
from derender.scene.words import one_line


def quoted(text: str) -> str:
    """An underscore outside quotes would read as a space."""
    name = one_line(text)
    return name if re.fullmatch(r"[A-Za-z0-9.-]*", name) else "'" + name.replace("'", "''") + "'"


def write(graph: Graph) -> str:
    if not (tree := branches(graph)):
        raise ValueError("Only a tree has a Newick form: one root, and one edge into every other node.")
    (root, leaving), parts = tree, graph.parts
    order = [root.id]
    for id in order:
        order += [graph.edges[index].target for index in leaving[id]]
    into, written = {edge.target: edge for edge in graph.edges}, dict[str, str]()
    for id in reversed(order):
        inner = ",".join(written.pop(graph.edges[index].target) for index in leaving[id])
        edge = into.get(id)
        name = parts[id].text or (edge.text if edge and leaving[id] else "")  # a fork's label is its support
        length = f":{edge.length:g}" if edge and edge.length is not None else ""
        written[id] = (f"({inner})" if leaving[id] else "") + quoted(name) + length
    return written[root.id] + ";"
