"""DBML. A reference joins two columns, which the picture seldom says, so they are found by their names."""

from __future__ import annotations

import re

from derender.kinds.graph.formats.common import INDENT, Column, columns, unique
from derender.kinds.graph.formats.mermaid import foot
from derender.kinds.graph.structure import Graph
from derender.scene.words import one_line

ADDED = "not in the picture"
SIGNS = {(False, False): "-", (False, True): "<", (True, False): ">", (True, True): "<>"}  # by which ends are many


def quoted(text: str, quote: str = '"') -> str:
    return quote + (one_line(text) or "_").replace("\\", "\\\\").replace(quote, "\\" + quote) + quote


def write(graph: Graph) -> str:
    if graph.notation not in ("er", "class"):
        raise ValueError(f"Only entities or classes have a DBML form, and this was read as a {graph.notation} graph.")
    names = unique({node.id: one_line(node.text) or "table" for node in graph.nodes})
    tables = {node.id: _distinct(columns(node)) or [Column("id", "", (), ADDED)] for node in graph.nodes}
    references, joined = [], set()
    for edge in (edge for edge in graph.edges if edge.source in names and edge.target in names):
        many = foot(edge.tail, edge.tail_text).endswith("{"), foot(edge.head, edge.head_text).endswith("{")
        parent, child = (edge.target, edge.source) if many == (True, False) else (edge.source, edge.target)
        key = (parent, _key(tables[parent]))
        free = [
            column.name
            for column in tables[child]
            if (child, column.name) != key and frozenset((key, (child, column.name))) not in joined
        ]
        pointer = (child, _pointer(tables[child], free, names[parent]))
        joined.add(frozenset((key, pointer)))
        ends = [
            f"{quoted(names[id])}.{quoted(name)}"
            for id, name in ((pointer, key) if many == (True, False) else (key, pointer))
        ]
        references.append(f"Ref{f' {quoted(edge.text)}' * bool(edge.text)}: {ends[0]} {SIGNS[many]} {ends[1]}")
    blocks = ["\n".join([f"Table {quoted(names[id])} {{", *map(_row, table), "}"]) for id, table in tables.items()]
    return "\n\n".join([*blocks, "\n".join(references)]).rstrip()


def _distinct(table: list[Column]) -> list[Column]:
    names = unique({str(index): one_line(column.name) or "_" for index, column in enumerate(table)})
    return [column._replace(name=name) for column, name in zip(table, names.values(), strict=True)]


def _key(table: list[Column]) -> str:
    return max(table, key=lambda column: ("PK" in column.keys, column.name.lower() == "id")).name


def _pointer(table: list[Column], free: list[str], parent: str) -> str:
    """The column that names the other table. If there is none, one is added, with a note that says so."""
    stem = re.sub(r"[\W_]|s$", "", parent.casefold())
    if named := [name for name in free if stem and stem in re.sub(r"[\W_]", "", name.casefold())]:
        return named[0]
    table[:] = _distinct([*table, Column(f"{parent}_id", "", (), ADDED)])
    return table[-1].name


def _row(column: Column) -> str:
    settings = ["pk"] * ("PK" in column.keys) + ["unique"] * ("UK" in column.keys)
    listed = ", ".join(settings + ["note: " + quoted(column.note, "'")] * bool(column.note))
    return f"{INDENT}{quoted(column.name)} {quoted(column.type or 'unknown')}{f' [{listed}]' * bool(listed)}"
