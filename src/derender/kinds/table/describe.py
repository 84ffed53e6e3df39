"""A table in plain words."""

from __future__ import annotations

from derender.kinds.base import Figure
from derender.kinds.table.formats.text import write_markdown
from derender.kinds.table.structure import Span, Table


def describe(figure: Figure[Table]) -> str:
    table = figure.structure
    heading = "Table of {} rows by {} columns".format(*table.shape)
    merged = [f"Merged cells, as (row, column) from 0: {'; '.join(map(_told, table.spans))}."] * bool(table.spans)
    if not any(map(any, table.rows)):
        return "\n".join([f"{heading}, all empty.", *merged])
    return "\n".join([f"{heading}:", write_markdown(figure), *merged])


def _told(span: Span) -> str:
    return f"{span.cells[0]} to {span.cells[-1]}"
