"""Mermaid. Each notation that it knows is written as that, and any other as a flowchart."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from derender.kinds.graph.formats.common import INDENT, branches, columns, direction, nested, unique
from derender.kinds.graph.formats.mermaid_text import BARE, MARKDOWN, escaped, quoted
from derender.kinds.graph.formats.names import readable_ids
from derender.kinds.graph.formats.timeline import parties_of, timeline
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
# A class's body, a generic type, an annotation, and the signs of what is static or abstract.
MEMBER = r"[{}~]|^<|[$*]$|(?<=\))[$*]|\[(?=\*)"
SPOKEN = r"[#;]|(?<=wrap):"  # in a sequence: a comment, the end of a statement, and a setting
_MIRROR = str.maketrans("<>{}", "><}{")
# Mermaid's own limits, which a diagram cannot raise. That on edges holds for flowcharts alone.
MOST_FLOWCHART_EDGES, MOST_CHARACTERS = 500, 50_000


def _marked(text: str) -> str:
    return quoted(text, MARKDOWN)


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
    """Raises ValueError if Mermaid would not draw so much."""
    head, *lines = WRITERS.get(graph.notation, _flowchart)(graph, readable_ids(graph))
    code = "\n".join([head, *(INDENT + line for line in lines)])
    if len(code) >= MOST_CHARACTERS:
        raise ValueError(f"Mermaid draws at most {MOST_CHARACTERS:,} characters of code. Write this graph as dot.")
    return code


def _flowchart(graph: Graph, ids: dict[str, str]) -> list[str]:
    if len(graph.edges) > MOST_FLOWCHART_EDGES:
        raise ValueError(f"Mermaid draws a flowchart of at most {MOST_FLOWCHART_EDGES} edges. Write this graph as dot.")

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
    """Mermaid's state diagrams have no accepting states, and one start and one end at the top level.

    No edge can lead to the start or from the end, since both are written alike.
    """
    ends = [node for node in graph.nodes if node.type in ("initial", "final")]
    types = {node.id: node.type for node in ends}
    if (
        any(node.type == "accepting" for node in graph.nodes)
        or len({node.type for node in ends}) < len(ends)
        or any(node.parent for node in ends)
        or any(types.get(edge.target) == "initial" or types.get(edge.source) == "final" for edge in graph.edges)
    ):
        return _flowchart(graph, ids)
    names = ids | {node.id: "[*]" for node in ends}

    def leaf(node: Node) -> list[str]:
        if node.type == "choice" and not node.text:
            return [f"state {ids[node.id]} <<choice>>"]
        return [] if node in ends else [f"state {_marked(node.text)} as {ids[node.id]}"]

    parts = nested(graph, leaf, lambda group: [f"state {_marked(group.text)} as {ids[group.id]} {{"], "}")
    links = [f"{names[edge.source]} --> {names[edge.target]}{_after_colon(edge.text)}" for edge in graph.edges]
    return ["stateDiagram-v2", *parts, *links]


def _after_colon(text: str) -> str:
    return f" : {escaped(text, MARKDOWN, BARE)}" if one_line(text) else ""


def _word(text: str) -> str:
    word = re.sub(r"[^A-Za-z0-9_]+", "_", text).strip("_")
    return word if word[:1].isalpha() else f"x{word}"


def _classes(graph: Graph, ids: dict[str, str]) -> list[str]:
    def leaf(node: Node) -> list[str]:
        inside = [f"<<{_word(node.type)}>>"] * (node.type not in ("", "class")) + [
            _member(text) for text in node.members
        ]
        head = f"class {_labelled(node, ids)}"
        return [f"{head} {{", *(INDENT + line for line in inside), "}"] if inside else [head]

    def link(edge: Edge) -> str:
        return class_link(edge, ids, CLASS_HEADS, _marked) + _after_colon(edge.text)

    lines, children = ["classDiagram"], graph.children
    spaces = unique({part.id: f"{_word(part.text)}_" for part in graph.groups})
    for id, held in children.items():
        own = [line for part in held if isinstance(part, Node) for line in leaf(part)]
        lines += [f"namespace {spaces[id]} {{", *(INDENT + line for line in own), "}"] if own and id in spaces else own
    ends = {end for edge in graph.edges for end in (edge.source, edge.target)}
    lines += [f"class {_labelled(group, ids)}" for group in graph.groups if group.id in ends]  # no link ends on one
    return [*lines, *map(link, graph.edges)]


def _labelled(part: Group, ids: dict[str, str], *more: str) -> str:
    """Mermaid cannot lay out a class whose name is a plain space."""
    label = escaped(part.text, MARKDOWN, *more) or "#nbsp;"
    return label if label == ids[part.id] else f'{ids[part.id]}["{label}"]'


def _member(text: str) -> str:
    """Mermaid takes one with a closing bracket for a method, and fails on it unless it has an opening one before."""
    sign = text[:1] if text[:1] in "+-#~" else ""
    rest = one_line(text[len(sign) :])
    if method := re.fullmatch(r"([^()]+\([^()]*\))\s*:?\s*([^()]*)", rest):
        return sign + escaped(f"{method[1]} {method[2]}", MARKDOWN, MEMBER)  # Mermaid puts the colon back.
    return sign + escaped(rest, MARKDOWN, MEMBER, r"\)")


def _sequence(graph: Graph, ids: dict[str, str]) -> list[str]:
    def party(node: Group) -> str:
        role = "actor" if node.type == "actor" else "participant"
        alias = "" if node.text == ids[node.id] else f" as {escaped(node.text, SPOKEN, '@') or '#32;'}"
        return f"{role} {ids[node.id]}{alias}"

    def message(edge: Edge) -> str:
        line = "-" * (1 + edge.dashed) + MESSAGE_HEADS.get(edge.head, ">>")
        return f"{ids[edge.source]}{line}{ids[edge.target]}: {escaped(edge.text, SPOKEN) or '#32;'}"

    def note(node: Node, over: Node) -> str:
        return f"Note over {ids[over.id]}: {escaped(node.text, SPOKEN) or '#32;'}"

    def opening(operator: str, guard: str) -> str:
        """Mermaid has no frame without an operator, so one that was not read is a tint, with its words in a comment."""
        words = escaped(guard, SPOKEN, "[{%]")
        return (
            f"{operator} {words}"
            if operator
            else "rect rgb(240, 240, 240)" + (f"\n{INDENT}%% {words}" if words else "")
        )

    return ["sequenceDiagram", *map(party, parties_of(graph)), *timeline(graph, message, note, opening)]


def _entities(graph: Graph, ids: dict[str, str]) -> list[str]:
    def word(text: str) -> str:
        return _word(text) + "_" * (text.upper() in ("PK", "FK", "UK"))

    lines = ["erDiagram"]
    for node in graph.nodes:
        lines.append(f"{_labelled(node, ids, '%')} {{")
        for name, type, keys, note in columns(node):
            said = " ".join(filter(None, [f"{name} {type}" * (word(name) != name or word(type) != type != ""), note]))
            lines.append(
                INDENT
                + " ".join(
                    filter(
                        None,
                        [word(type or "unknown"), word(name), ", ".join(keys), said and quoted(said, MARKDOWN, "~")],
                    )
                )
            )
        lines.append("}")
    for edge in graph.edges:
        line = (
            mirrored(foot(edge.tail, edge.tail_text))
            + (".." if edge.dashed else "--")
            + foot(edge.head, edge.head_text)
        )
        lines.append(f"{ids[edge.source]} {line} {ids[edge.target]} : {_marked(edge.text)}")
    return lines


def _mindmap(graph: Graph, ids: dict[str, str]) -> list[str]:
    if not (tree := branches(graph)):
        return _flowchart(graph, ids)
    nodes, lines, stack = {node.id: node for node in graph.nodes}, ["mindmap"], [(tree[0], 0)]
    while stack:
        node, depth = stack.pop()
        before, after = BRACKETS[node.shape if node.shape in ("circle", "rectangle", "hexagon") else "rounded"]
        lines.append(f"{INDENT * depth}{ids[node.id]}{before}{_marked(node.text)}{after}")
        stack += [(nodes[graph.edges[index].target], depth + 1) for index in reversed(tree[1][node.id])]
    return lines


WRITERS: dict[str, Callable[[Graph, dict[str, str]], list[str]]] = {
    "state": _states,
    "class": _classes,
    "sequence": _sequence,
    "er": _entities,
    "mindmap": _mindmap,
}
