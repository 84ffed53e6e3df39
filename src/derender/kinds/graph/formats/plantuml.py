"""PlantUML: classes, entities and sequences as such, and any other graph as boxes and arrows."""

from __future__ import annotations

import re

from derender.kinds.graph.formats.common import INDENT, lines_of, nested
from derender.kinds.graph.formats.mermaid import CLASS_HEADS, FEET, class_link
from derender.kinds.graph.formats.names import readable_ids
from derender.kinds.graph.formats.timeline import parties_of, timeline
from derender.kinds.graph.structure import ARROWS, Edge, Graph, Group, Node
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
_SPECIAL = re.compile(
    r"""["\\~{}]|<(?=[^\s=\d])|&(?=#)|[$%](?=[A-Za-z_])|([-_/=.*\[])(?=\1)|(?<=/)'|'(?=/)|^[-+=@!:.*#|'](?=.)|[<>]$|^[<>]"""
)


def escaped(text: str) -> str:
    """A backslash and a dollar are given by code point, since PlantUML fails on their entities."""

    def code(found: re.Match[str]) -> str:
        return f"<U+{ord(found[0]):04X}>" if found[0] in "\\$" else f"&#{ord(found[0])};"

    return "\\n".join(_SPECIAL.sub(code, line) for line in lines_of(text))


def _named(part: Group, ids: dict[str, str]) -> str:
    return part.text if part.text == ids[part.id] else f"{quoted(part.text)} as {ids[part.id]}"


def quoted(text: str) -> str:
    return f'"{escaped(text) or " "}"'


def write(graph: Graph) -> str:
    ids = readable_ids(graph)
    lines = _sequence(graph, ids) if graph.notation == "sequence" else _boxes(graph, ids)
    return "\n".join(["@startuml", *lines, "@enduml"])


def _after_colon(text: str, signed: bool = False) -> str:
    return f" : {_signed(text) if signed else escaped(text)}" if one_line(text) else ""


def _signed(text: str) -> str:
    """A member's or a role's first character may be its visibility, which PlantUML draws as an icon."""
    return text[0] + escaped(text[1:]) if re.match(r"[-+#~] ?\w", text) else escaped(text)


def _sequence(graph: Graph, ids: dict[str, str]) -> list[str]:
    def message(edge: Edge) -> str:
        line = "-" * (1 + edge.dashed) + {"open_arrow": ">>", "cross": ">x"}.get(edge.head, ">")
        return f"{ids[edge.source]} {line} {ids[edge.target]}{_after_colon(edge.text)}"

    def note(node: Node, over: Node) -> str:
        return f"note over {ids[over.id]} : {escaped(node.text) or '<U+0020>'}"

    def opening(operator: str, guard: str) -> str:
        return f"{operator or 'group'} {escaped(guard)}"

    declared = [f"{'actor' if one.type == 'actor' else 'participant'} {_named(one, ids)}" for one in parties_of(graph)]
    return [*declared, *timeline(graph, message, note, opening)]


def _boxes(graph: Graph, ids: dict[str, str]) -> list[str]:
    tables = graph.notation in ("class", "er")
    heads = HEADS if tables else dict.fromkeys(ARROWS, ">")

    def leaf(node: Node) -> list[str]:
        named = _named(node, ids)
        if not tables:
            return [f"{BOXES.get(node.shape, 'rectangle')} {named}"]
        rows = [INDENT + _signed(one_line(text)) for text in node.members]
        head = f"{KEYWORDS.get(node.type, 'class')} {named}"
        return [f"{head} {{", *rows, "}"] if rows else [head]

    def link(edge: Edge) -> str:
        return class_link(edge, ids, heads, quoted) + _after_colon(edge.text, tables and " " not in edge.text)

    frame = "package" if tables else "rectangle"
    return [
        *nested(graph, leaf, lambda group: [f"{frame} {_named(group, ids)} {{"], "}"),
        *map(link, graph.edges),
    ]
