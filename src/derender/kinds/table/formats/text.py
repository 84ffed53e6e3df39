"""A table as CSV, Markdown and HTML. In none of them can a cell's text be a formula, a tag or a link."""

from __future__ import annotations

import html
import re

from derender.kinds.base import Figure
from derender.kinds.table.structure import Table, cell_id
from derender.scene.words import one_line
from derender.sources.sheets import write_rows

_MARKUP = re.compile(r"[\\|*_`\[\]<>&~]")


def write_csv(figure: Figure[Table]) -> str:
    return write_rows(figure.structure.rows)


def write_markdown(figure: Figure[Table]) -> str:
    """The first row is the header, since Markdown needs one. It has no merged cells."""
    rows = [[_MARKUP.sub(r"\\\g<0>", one_line(text)) for text in row] for row in figure.structure.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def write_html(figure: Figure[Table]) -> str:
    rows = [""] * len(figure.structure.rows)
    doubts = {id: problem.affects for problem in figure.export.problems for id in problem.elements}
    for span, text in figure.structure.entries():
        sizes = "".join(
            f' {name}="{size}"' for name, size in (("rowspan", span.rows), ("colspan", span.columns)) if size > 1
        )
        doubt = f' data-doubt="{affects}"' if (affects := doubts.get(cell_id(span.row, span.column))) else ""
        rows[span.row] += f"<td{sizes}{doubt}>{html.escape(one_line(text))}</td>"
    return "\n".join(["<table>", *(f"<tr>{row}</tr>" for row in rows), "</table>"])
