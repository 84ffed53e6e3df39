"""PlantUML: classes, entities and sequences as such, and any other graph as boxes and arrows."""

from __future__ import annotations

import re

from derender.kinds.graph.formats.common import INDENT, nested, short_ids
from derender.kinds.graph.formats.mermaid import CLASS_HEADS, FEET, class_link
from derender.kinds.graph.structure import ARROWS, Edge, Graph, Node
from derender.scene.words import one_line

HEADS = CLASS_HEADS | FEET | {"circle_plus": "+", "cross": "x"}
KEYWORDS = {"interface": "interface", "enum": "enum", "abstract": "abstract class", "entity": "entity"}
BOXES = {
    "ellipse": "usecase",
    "circle": "usecase",
    "stadium": "usecase",
    "cylinder": "database",
    "actor": "actor",
    "page": "file",
}
# Creole's markup, the preprocessor's signs, and what would end a string or a body.
_SPECIAL = re.compile(r"""["#$%&'*<>\[\\\]{|}~]|([-_/=.])(?=\1)|^[-=@!:.]""")


def escaped(text: str) -> str:
    """A backslash and a dollar are given by code point, since PlantUML fails on their entities."""
    return _SPECIAL.sub(
        lambda found: f"<U+{ord(found[0]):04X}>" if found[0] in "\\$" else f"&#{ord(found[0])};", one_line(text)
    )


def quoted(text: str) -> str:
    return f'"{escaped(text) or " "}"'


def write(graph: Graph) -> str:
    ids = short_ids(graph)
    lines = _sequence(graph, ids) if graph.notation == "sequence" else _boxes(graph, ids)
    return "\n".join(["@startuml", *lines, "@enduml"])


def _after_colon(text: str) -> str:
    return f" : {escaped(text)}" if one_line(text) else ""


def _sequence(graph: Graph, ids: dict[str, str]) -> list[str]:
    def message(edge: Edge) -> str:
        line = "-" * (1 + edge.dashed) + {"open_arrow": ">>", "cross": ">x"}.get(edge.head, ">")
        return f"{ids[edge.source]} {line} {ids[edge.target]}{_after_colon(edge.text)}"

    parties = [node for node in graph.nodes if node.type != "note"]
    declared = [
        f"{'actor' if node.type == 'actor' else 'participant'} {quoted(node.text)} as {ids[node.id]}"
        for node in parties
    ]
    return [*declared, *map(message, graph.edges)]


def _boxes(graph: Graph, ids: dict[str, str]) -> list[str]:
    tables = graph.notation in ("class", "er")
    heads = HEADS if tables else dict.fromkeys(ARROWS, ">")

    def leaf(node: Node) -> list[str]:
        named = f"{quoted(node.text)} as {ids[node.id]}"
        if not tables:
            return [f"{BOXES.get(node.shape, 'rectangle')} {named}"]
        signs = [text[:1] if text[:1] in "+-#~" else "" for text in node.members]
        rows = [INDENT + sign + escaped(text[len(sign) :]) for sign, text in zip(signs, node.members, strict=True)]
        return [f"{KEYWORDS.get(node.type, 'class')} {named} {{", *rows, "}"]

    def link(edge: Edge) -> str:
        return class_link(edge, ids, heads, quoted) + _after_colon(edge.text)

    frame = "package" if tables else "rectangle"
    return [
        *nested(graph, leaf, lambda group: [f"{frame} {quoted(group.text)} as {ids[group.id]} {{"], "}"),
        *map(link, graph.edges),
    ]
