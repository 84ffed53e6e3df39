"""A table's cells as elements and tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from derender.kinds import reasoning
from derender.kinds.base import Figure
from derender.kinds.reasoning import Element, Id, Quantity
from derender.kinds.table.structure import Table, cell_id
from derender.scene.boxes import midpoint
from derender.sources.sheets import decimal_marks, to_number


def decimal_mark(rows: Sequence[Sequence[str]]) -> str:
    return decimal_marks(text for row in rows for text in row)[0]


def table_elements(figure: Figure[Table]) -> Iterator[Element]:
    table = figure.structure
    (rows, columns), box, point = table.shape, table.box_of(), decimal_mark(table.rows)
    sizes, ink = (
        {"rows": Quantity((rows,)), "columns": Quantity((columns,))},
        {one.cell: one.ink for one in table.writing},
    )
    yield Element("table", "Table", "1", box, midpoint(box), f"{rows} rows by {columns} columns", sizes, essential=True)
    for span, text in table.entries():
        if text:
            box, number = table.box_of(table.shares_of(span)), to_number(text, point)
            value = {"value": Quantity((number.value * number.factor,))} if number else {}
            words, own = f'"{text}"', ink.get(span.cells[0], ())
            yield Element(
                cell_id(span.row, span.column),
                "Cell",
                f"{span.row},{span.column}",
                box,
                midpoint(box),
                words,
                value,
                own,
                essential=0 in span.cells[0],
            )


def table_tables(figure: Figure[Table]) -> Iterable[reasoning.Table]:
    table, rows = figure.structure, []
    point, texts = decimal_mark(table.rows), {cell: text for span, text in table.entries() for cell in span.cells}
    for span, text in table.entries():
        number, (r, c) = to_number(text, point), span.cells[0]
        rows.append(
            (
                Id(cell_id(r, c)),
                r,
                c,
                text,
                number.value * number.factor if number else None,
                texts[r, 0],
                texts[0, c],
            )
        )
    return [reasoning.Table("table_cells", ("token", "row", "col", "text", "value", "row_head", "col_head"), rows)]
