"""The kind `table`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derender.kinds.base import Figure, Finding, Format, LatticeKind
from derender.kinds.table.compare import compare_tables
from derender.kinds.table.describe import describe
from derender.kinds.table.edits import EDITS
from derender.kinds.table.formats.text import write_csv, write_html, write_markdown
from derender.kinds.table.hints import TableHints
from derender.kinds.table.structure import Table
from derender.scene.base import Problem
from derender.scene.lattice import upright_quad
from derender.scene.model import Scene

if TYPE_CHECKING:
    from derender.vision.check import Verdict
    from derender.vision.evidence import Evidence

FORMATS: dict[str, Format[Table]] = {
    "csv": Format(".csv", write_csv, resamples=True),
    "markdown": Format(".md", write_markdown),
    "html": Format(".html", write_html),
}


class TableKind(LatticeKind[Table, TableHints]):
    name = "table"
    in_text = True
    structure = Table
    hints = TableHints
    edits = EDITS
    formats = FORMATS

    def find(self, evidence: Evidence, hints: TableHints | None, named: bool) -> Finding[Table] | Problem:
        from derender.kinds.table.read.read import read_table

        return read_table(evidence, hints or TableHints(), named)

    def verify(self, figure: Figure[Table], evidence: Evidence, hints: TableHints | None = None) -> Verdict:
        from derender.kinds.table.verify import verify_table

        return verify_table(figure.structure, figure.scene, evidence.picture.pixels, evidence.ocr_model)

    def empty(self, evidence: Evidence) -> Figure[Table]:
        read = (text for text in evidence.writing.texts if text.text)
        texts = tuple(text.model_copy(update={"id": f"t{number}"}) for number, text in enumerate(read, 1))
        corners = upright_quad(*evidence.picture.size)
        table = Table(corners=corners, rows=(("",),), row_lines=(0, 1), column_lines=(0, 1))
        return Figure(table, Scene(texts=texts), evidence.picture.size)

    def read_embedded(self, evidence: Evidence, hints: TableHints | None) -> Finding[Table]:
        from derender.kinds.table.embedded import read_embedded

        return read_embedded(evidence.picture, hinted=hints is not None)

    def describe(self, figure: Figure[Table]) -> str:
        return describe(figure)

    def compare(self, truth: Table, figure: Figure[Table]) -> dict[str, float]:
        return compare_tables(truth, figure.structure)

    def missed(self, truth: Table) -> dict[str, float]:
        return {"cells": 0.0, "size": 0.0, "spans": 0.0}


KIND = TableKind()
