"""A table that its file holds as data, laid out so that it can be drawn and pointed at."""

from __future__ import annotations

from itertools import accumulate

from derender.draw.font import typeset
from derender.kinds.base import UNUSED_HINTS, Figure, Finding
from derender.kinds.table.structure import Span, Table, Writing
from derender.scene.base import Point
from derender.scene.boxes import extent, midpoint
from derender.scene.lattice import upright_quad
from derender.scene.model import Scene, Text
from derender.sources.embedded.model import StoredTable
from derender.sources.picture import Picture

MARGIN_LETTERS = 3  # beside a column's longest text
EM_SHARE = 0.5  # of a row's height


def read_embedded(picture: Picture, hinted: bool) -> Finding[Table]:
    stored, size = picture.embedded and picture.embedded.figures[0], picture.size
    assert isinstance(stored, StoredTable)
    widths = [MARGIN_LETTERS + max(map(len, column)) for column in zip(*stored.rows, strict=True)]
    table = Table(
        corners=upright_quad(*size),
        rows=stored.rows,
        spans=tuple(
            Span(row=row, column=column, rows=rows, columns=columns) for row, column, rows, columns in stored.spans
        ),
        row_lines=tuple(k / len(stored.rows) for k in range(len(stored.rows) + 1)),
        column_lines=tuple(edge / sum(widths) for edge in (0, *accumulate(widths))),
    )
    texts, writing, rules = list[Text](), list[Writing](), list[tuple[Point, Point]]()
    for span, words in table.entries():
        x0, y0, x1, y1 = table.shares_of(span)
        rules += [((x0, y1), (x1, y1)), ((x1, y0), (x1, y1))]
        if words:
            box = x0 * size[0], y0 * size[1], x1 * size[0], y1 * size[1]
            text = typeset(words, midpoint(box), EM_SHARE * size[1] / len(stored.rows), extent(box, True))
            texts.append(text.model_copy(update={"id": f"t{len(texts) + 1}"}))
            writing.append(Writing(cell=(span.row, span.column), ink=(texts[-1].id,), origin="file"))
    shapes = table.rules("s1", [((0, 0), (1, 0)), ((0, 0), (0, 1)), *rules], (128, 128, 128), 1)
    scene = Scene(shapes=tuple(shapes), texts=tuple(texts))
    return Finding(
        Figure(table.model_copy(update={"writing": tuple(writing)}), scene, size),
        1.0,
        (UNUSED_HINTS,) if hinted else (),
    )
