"""Mermaid. Each notation that it knows is written as that, and any other as a flowchart."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from derender.kinds.graph.formats.common import INDENT, branches, columns, direction, nested, short_ids, unique
from derender.kinds.graph.structure import ARROWS, Edge, Graph, Group, Node
from derender.scene.words import one_line

BRACKETS = {
    "rectangle": ("[", "]"), "rounded": ("(", ")"), "stadium": ("([", "])"), "circle": ("((", "))"),
    "double_circle": ("(((", ")))"), "diamond": ("{", "}"), "parallelogram": ("[/", "/]"), "trapezoid": ("[/", "\\]"),
    "hexagon": ("{{", "}}"), "cylinder": ("[(", ")]"), "subroutine": ("[[", "]]"),
}  # fmt: skip
STANDS_IN = {
    "ellipse": "stadium",
    "thick_circle": "double_circle",
    "bullseye": "double_circle",
    "dot": "circle",
    "point": "circle",
}
FLOW_HEADS = dict.fromkeys(ARROWS, ">") | {"circle": "o", "dot": "o", "cross": "x"}
CLASS_HEADS = {"triangle": "|>", "arrow": ">", "open_arrow": ">", "diamond": "o", "filled_diamond": "*"}
FEET = {"one": "||", "zero_or_one": "o|", "one_or_many": "|{", "zero_or_many": "o{"}
MESSAGE_HEADS = {"none": ">", "open_arrow": ")", "cross": "x"}
# Markup, HTML, entities, icons, mathematics, the start of a list, and the one statement that Mermaid finds in quotes.
_SPECIAL = re.compile(r"""["#$%&*:;<>\[\\\]_`{|}~]|^[-+=]|(?<=\d)[.)](?= |$)|(?<=direction) """, re.IGNORECASE)
_MIRROR = str.maketrans("<>{}", "><}{")


def escaped(text: str, more: str = "") -> str:
    safe = _SPECIAL.sub(lambda found: f"#{ord(found[0])};", one_line(text))
    return "".join(f"#{ord(c)};" if c in more else c for c in safe)


def quoted(text: str) -> str:
    return f'"{escaped(text) or " "}"'


def mirrored(head: str) -> str:
    return head[::-1].translate(_MIRROR)


def class_link(edge: Edge, ids: dict[str, str], heads: Mapping[str, str], quote: Callable[[str], str]) -> str:
    """A line of a class diagram, without its label. PlantUML writes it the same way."""
    tail, head = (f" {quote(text)}" if text else "" for text in (edge.tail_text, edge.head_text))
    start, end = mirrored(heads.get(edge.tail, "")), heads.get(edge.head, ">" * edge.is_one_way)
    return f"{ids[edge.source]}{tail} {start}{'..' if edge.dashed else '--'}{end}{head} {ids[edge.target]}"


def foot(mark: str, text: str) -> str:
    """The crow's foot for an end that has one, or else a multiplicity."""
    return (
        FEET.get(mark)
        or FEET["zero_or_many" if re.search("[*nNmM]", text) else "zero_or_one" if text.startswith("0") else "one"]
    )


def write(graph: Graph) -> str:
    head, *lines = WRITERS.get(graph.notation, _flowchart)(graph, short_ids(graph))
    return "\n".join([head, *(INDENT + line for line in lines)])


def _flowchart(graph: Graph, ids: dict[str, str]) -> list[str]:
    def leaf(node: Node) -> list[str]:
        before, after = BRACKETS.get(STANDS_IN.get(node.shape, node.shape), BRACKETS["rectangle"])
        label = "<br>".join(map(escaped, (node.text, *node.members))) or " "
        return [f'{ids[node.id]}{before}"{label}"{after}']

    def link(edge: Edge) -> str:
        head = FLOW_HEADS.get(edge.head, ">" * edge.is_one_way)
        tail = mirrored(head) if FLOW_HEADS.get(edge.tail) == head else ""
        line = "-.-" if edge.dashed else "--" if head else "---"
        label = f"|{quoted(edge.text)}|" if edge.text else ""
        return f"{ids[edge.source]} {tail}{line}{head}{label} {ids[edge.target]}"

    parts = nested(graph, leaf, lambda group: [f"subgraph {ids[group.id]}[{quoted(group.text)}]"], "end")
    return [f"flowchart {direction(graph)}", *parts, *map(link, graph.edges)]


def _states(graph: Graph, ids: dict[str, str]) -> list[str]:
    """Mermaid's state diagrams have no accepting states, and one start and one end at the top level."""
    ends = [node for node in graph.nodes if node.type in ("initial", "final")]
    if (
        any(node.type == "accepting" for node in graph.nodes)
        or len({node.type for node in ends}) < len(ends)
        or any(node.parent for node in ends)
    ):
        return _flowchart(graph, ids)
    names = ids | {node.id: "[*]" for node in ends}

    def leaf(node: Node) -> list[str]:
        if node.type == "choice" and not node.text:
            return [f"state {ids[node.id]} <<choice>>"]
        return [] if node in ends else [f"state {quoted(node.text)} as {ids[node.id]}"]

    parts = nested(graph, leaf, lambda group: [f"state {quoted(group.text)} as {ids[group.id]} {{"], "}")
    links = [f"{names[edge.source]} --> {names[edge.target]}{_after_colon(edge.text)}" for edge in graph.edges]
    return ["stateDiagram-v2", *parts, *links]


def _after_colon(text: str) -> str:
    return f" : {escaped(text)}" if one_line(text) else ""


def _word(text: str) -> str:
    word = re.sub(r"[^A-Za-z0-9_]+", "_", text).strip("_")
    return word if word[:1].isalpha() else f"x{word}"


def _classes(graph: Graph, ids: dict[str, str]) -> list[str]:
    def member(text: str) -> str:
        sign = text[:1] if text[:1] in "+-#~" else ""
        return sign + escaped(re.sub(r"\)\s*:\s*", ") ", text[len(sign) :])).replace("#58;", ":")  # it adds the colon

    def leaf(node: Node) -> list[str]:
        inside = [f"<<{_word(node.type)}>>"] * (node.type not in ("", "class")) + [
            member(text) for text in node.members
        ]
        head = f"class {ids[node.id]}[{quoted(node.text)}]"
        return [f"{head} {{", *(INDENT + line for line in inside), "}"] if inside else [head]

    def link(edge: Edge) -> str:
        return class_link(edge, ids, CLASS_HEADS, quoted) + _after_colon(edge.text)

    lines, children = ["classDiagram"], graph.children
    spaces = unique({part.id: f"{_word(part.text)}_" for part in graph.groups})
    for id, held in children.items():
        own = [line for part in held if isinstance(part, Node) for line in leaf(part)]
        lines += [f"namespace {spaces[id]} {{", *(INDENT + line for line in own), "}"] if own and id in spaces else own
    return [*lines, *map(link, graph.edges)]


def _sequence(graph: Graph, ids: dict[str, str]) -> list[str]:
    def party(node: Group) -> str:
        role = "actor" if node.type == "actor" else "participant"
        return f"{role} {ids[node.id]} as {escaped(node.text, '@') or '#32;'}"

    def message(edge: Edge) -> str:
        line = "-" * (1 + edge.dashed) + MESSAGE_HEADS.get(edge.head, ">>")
        return f"{ids[edge.source]}{line}{ids[edge.target]}: {escaped(edge.text) or '#32;'}"

    return [
        "sequenceDiagram",
        *(party(node) for node in graph.nodes if node.type != "note"),
        *map(message, graph.edges),
    ]


def _entities(graph: Graph, ids: dict[str, str]) -> list[str]:
    def word(text: str) -> str:
        return _word(text) + "_" * (text.upper() in ("PK", "FK", "UK"))

    lines = ["erDiagram"]
    for node in graph.nodes:
        lines.append(f"{ids[node.id]}[{quoted(node.text)}] {{")
        for name, type, keys, note in columns(node):
            said = " ".join(filter(None, [f"{name} {type}" * (word(name) != name or word(type) != type != ""), note]))
            lines.append(
                INDENT
                + " ".join(filter(None, [word(type or "unknown"), word(name), ", ".join(keys), said and quoted(said)]))
            )
        lines.append("}")
    for edge in graph.edges:
        line = (
            mirrored(foot(edge.tail, edge.tail_text))
            + (".." if edge.dashed else "--")
            + foot(edge.head, edge.head_text)
        )
        lines.append(f"{ids[edge.source]} {line} {ids[edge.target]} : {quoted(edge.text)}")
    return lines


def _mindmap(graph: Graph, ids: dict[str, str]) -> list[str]:
    if not (tree := branches(graph)):
        return _flowchart(graph, ids)
    nodes, lines, stack = {node.id: node for node in graph.nodes}, ["mindmap"], [(tree[0], 0)]
    while stack:
        node, depth = stack.pop()
        before, after = BRACKETS[node.shape if node.shape in ("circle", "rectangle", "hexagon") else "rounded"]
        lines.append(f"{INDENT * depth}{ids[node.id]}{before}{quoted(node.text)}{after}")
        stack += [(nodes[graph.edges[index].target], depth + 1) for index in reversed(tree[1][node.id])]
    return lines


WRITERS: dict[str, Callable[[Graph, dict[str, str]], list[str]]] = {
    "state": _states,
    "class": _classes,
    "sequence": _sequence,
    "er": _entities,
    "mindmap": _mindmap,
}
