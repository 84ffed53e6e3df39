"""What several writers share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from derender.kinds.base import Figure
from derender.kinds.graph.structure import Graph, Group, Node, Part
from derender.scene.words import one_line

INDENT = "    "
DATA_TYPE = re.compile(
    r"(?i)((tiny|small|big)?int(eger)?\d*|(var)?char|string|text|bool(ean)?|float\d*|double|decimal|numeric|number"
    r"|date(time)?|time(stamp)?|uuid|json|blob|serial|real|enum)([(\[].*)?"
)
KEYS = ("PK", "FK", "UK")


def short_ids(graph: Graph) -> dict[str, str]:
    """Names that are no keyword in any language, whatever ids a saved reading has."""
    lists = (("n", graph.nodes), ("g", graph.groups), ("e", graph.edges))
    return {part.id: f"{letter}{number}" for letter, parts in lists for number, part in enumerate(parts, 1)}


def with_line_breaks(figure: Figure[Graph]) -> Graph:
    """Each text with its lines as the picture has them, unless it has been corrected since."""
    graph, texts = figure.structure, {text.id: text.text for text in figure.scene.texts}

    def broken(part: Part) -> Part:
        lines = [texts[id] for id in part.ink if id in texts]
        return part.model_copy(update={"text": "\n".join(lines)}) if " ".join(lines) == part.text else part

    parts = {name: tuple(map(broken, getattr(graph, name))) for name in ("nodes", "edges", "groups")}
    return graph.model_copy(update=parts)


def lines_of(text: str) -> list[str]:
    return [line for line in map(one_line, text.split("\n")) if line]


def unique(names: dict[str, str]) -> dict[str, str]:
    """The same names, with a number after any that is taken."""
    taken: dict[str, int] = {}  # each name given, and the last number tried after it
    result = {}
    for id, wanted in names.items():
        name, key = wanted, wanted.casefold()
        while name.casefold() in taken:
            taken[key] += 1
            name = f"{wanted}_{taken[key]}"
        taken[name.casefold()] = 1
        result[id] = name
    return result


def nested(
    graph: Graph, leaf: Callable[[Node], list[str]], opening: Callable[[Group], list[str]], closing: str
) -> list[str]:
    """The lines of the nodes, within those of what holds them."""
    children = graph.children

    def within(parent: str | None) -> Iterator[str]:
        for part in children[parent]:
            if isinstance(part, Node) and not children[part.id]:
                yield from leaf(part)
            else:
                yield from (*opening(part), *(INDENT + line for line in within(part.id)), closing)

    return list(within(None))


def direction(graph: Graph) -> str:
    """TB, BT, LR or RL: the way that most edges run."""
    steps = [
        (edge.path[-1][0] - edge.path[0][0], edge.path[-1][1] - edge.path[0][1]) for edge in graph.edges if edge.path
    ]
    across, down = (sum(step[axis] / (abs(complex(*step)) or 1) for step in steps) for axis in (0, 1))
    return ("LR" if across > 0 else "RL") if abs(across) > abs(down) else "BT" if down < 0 else "TB"


def branches(graph: Graph) -> tuple[Node, dict[str, list[int]]] | None:
    """If it is one tree: its root, and the indices of the edges that leave each node."""
    leaving: dict[str, list[int]] = {id: [] for id in graph.parts}
    for index, edge in enumerate(graph.edges):
        leaving[edge.source].append(index)
    targets = {edge.target for edge in graph.edges}
    roots = [node for node in graph.nodes if node.id not in targets]
    if len(roots) != 1 or not len(targets) == len(graph.edges) == len(graph.nodes) - 1:
        return None
    reached = [roots[0].id]
    for id in reached:
        reached += [graph.edges[index].target for index in leaving[id]]
    return (roots[0], leaving) if set(reached) == {node.id for node in graph.nodes} else None


class Column(NamedTuple):
    name: str
    type: str
    keys: tuple[str, ...]
    note: str


def columns(node: Node) -> list[Column]:
    """Tools put the type before the name or after it. The rows of one entity agree on which."""
    members = [member for member in node.members if member.strip()]
    rows = [[word for word in member.replace(":", " ").split() if word.strip(",") not in KEYS] for member in members]
    first, second = (sum(len(row) > 1 and bool(DATA_TYPE.fullmatch(row[k])) for row in rows) for k in (0, 1))
    found = []
    for member, row in zip(members, rows, strict=True):
        name, type = [*(row[1::-1] if first > second else row[:2]), "", ""][:2]
        keys = tuple(key for key in KEYS if key in member.replace(",", " ").split())
        found.append(Column(name or member, type, keys, " ".join(row[2:])))
    return found
