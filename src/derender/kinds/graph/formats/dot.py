"""Graphviz's DOT."""

from __future__ import annotations

import re

from derender.kinds.graph.formats.common import INDENT, direction, lines_of, nested
from derender.kinds.graph.formats.names import readable_ids
from derender.kinds.graph.structure import Edge, Graph, Group, Node

SHAPES = {
    "rounded": "box, style=rounded", "stadium": "box, style=rounded", "ellipse": "ellipse", "circle": "circle",
    "double_circle": "doublecircle", "thick_circle": "circle, penwidth=3", "diamond": "diamond",
    "parallelogram": "parallelogram", "trapezoid": "trapezium", "hexagon": "hexagon", "cylinder": "cylinder",
    "page": "note", "text": "plaintext", "dot": "point, width=0.2", "bullseye": "point, width=0.2, peripheries=2",
    "point": "point",
}  # fmt: skip
HEADS = {
    "none": "none", "arrow": "normal", "open_arrow": "vee", "triangle": "empty", "diamond": "odiamond",
    "filled_diamond": "diamond", "circle": "odot", "dot": "dot", "circle_plus": "odot", "cross": "tee",
    "one": "teetee", "zero_or_one": "teeodot", "one_or_many": "crowtee", "zero_or_many": "crowodot",
}  # fmt: skip


def escaped(text: str) -> str:
    """Graphviz reads entities in plain strings too."""
    return "\\n".join(re.sub(r"&(?=#?\w+;)", "&amp;", re.sub(r'[\\"]', r"\\\g<0>", line)) for line in lines_of(text))


def write(graph: Graph) -> str:
    ids, children = readable_ids(graph), graph.children
    clusters = {id for id, part in graph.parts.items() if children[id] or not isinstance(part, Node)}
    anchored = clusters & {end for edge in graph.edges for end in (edge.source, edge.target)}

    def opening(group: Group) -> list[str]:
        anchor = [f"{INDENT}{ids[group.id]} [shape=point, style=invis];"] * (group.id in anchored)
        return [f"subgraph cluster_{ids[group.id]} {{", f'{INDENT}label="{escaped(group.text)}";', *anchor]

    def link(edge: Edge) -> str:
        ends = [
            f"{name}=cluster_{ids[id]}"
            for name, id in (("ltail", edge.source), ("lhead", edge.target))
            if id in anchored
        ]
        listed = ", ".join(_attributes(edge, graph.directed) + ends)
        return (
            f"{ids[edge.source]} {'->' if graph.directed else '--'} {ids[edge.target]}{f' [{listed}]' * bool(listed)};"
        )

    lines = [f"rankdir={direction(graph)};", *["compound=true;"] * bool(anchored)]
    lines += [*nested(graph, lambda node: [f"{ids[node.id]} [{_label(node)}];"], opening, "}"), *map(link, graph.edges)]
    return "\n".join([f"{'digraph' if graph.directed else 'graph'} {{", *(INDENT + line for line in lines), "}"])


def _label(node: Node) -> str:
    if not node.members:
        shape = SHAPES.get(node.shape, "box")
        place = "xlabel" if shape.startswith("point") and node.text else "label"  # A point has no room for one.
        return f'{place}="{escaped(node.text)}", shape={shape}'
    rows = "".join(escaped(member) + "\\l" for member in node.members)
    return f'label="{escaped(node.text)}\\n\\n{rows}", shape=box'


def _attributes(edge: Edge, directed: bool) -> list[str]:
    texts = {"label": edge.text, "taillabel": edge.tail_text, "headlabel": edge.head_text}
    listed = [f'{name}="{escaped(text)}"' for name, text in texts.items() if text] + ["style=dashed"] * edge.dashed
    if (edge.tail, edge.head) != ("none", "arrow" if directed else "none"):
        listed += ["dir=both", f"arrowtail={HEADS[edge.tail]}", f"arrowhead={HEADS[edge.head]}"]
    return listed
