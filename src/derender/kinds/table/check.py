"""Checking a table against the writing in its picture, from the structure and the scene alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from derender.kinds.table.structure import Table
from derender.scene.base import Problem
from derender.scene.lattice import Cell
from derender.scene.model import Scene, Text

SURE = 0.8  # a recogniser's probability, under which a line is doubtful
MOST_PROBLEMS = 40


def check_table(table: Table, scene: Scene) -> tuple[float, list[Problem]]:
    """Every text lies in a cell, and a cell says just what lies in it. The share is of the writing, by its width."""
    held, problems, wrong = _by_cell(table, scene), [], 0.0
    hinted = {one.cell for one in table.writing if one.origin == "user"}
    for span, text in table.entries():
        own, place = held.pop(span.cells[0], []), f"row {span.row}, column {span.column}"
        if span.cells[0] in hinted:
            continue
        if text != " ".join(one.text for one in own if one.text):
            code, message = "misplaced_text", f"The cell in {place} does not say what is written there."
        elif not all(one.text for one in own):
            code, message = "unread_text", f"Some writing in {place} could not be read. Hint `table.texts`."
        elif any(one.confidence < SURE for one in own):
            code, message = "doubtful_text", f'The text read as "{text}" in {place} is doubtful. Hint `table.texts`.'
        else:
            continue
        wrong += sum(one.width for one in own if code == "misplaced_text" or not one.text)
        problems.append(Problem(code=code, message=message, box=table.box_of(table.shares_of(span)), affects="values"))
    strays = [one for own in held.values() for one in own]
    problems += [Problem(code="misplaced_text", message="This writing is in no cell.", box=one.box) for one in strays]
    explained = 1 - (wrong + sum(one.width for one in strays)) / max(sum(one.width for one in scene.texts), 1)
    return max(explained, 0), [*problems, *_sudoku_clashes(table)][:MOST_PROBLEMS]


def _by_cell(table: Table, scene: Scene) -> dict[Cell, list[Text]]:
    owners, held = {cell: span.cells[0] for span in table.spans for cell in span.cells}, defaultdict(list)
    for text in scene.texts:
        x, y = table.to_shares(text.center)
        cell = int(np.searchsorted(table.row_lines, y)) - 1, int(np.searchsorted(table.column_lines, x)) - 1
        held[owners.get(cell, cell)].append(text)
    return held


def _sudoku_clashes(table: Table) -> Iterator[Problem]:
    """Nine by nine digits that nearly obey sudoku's rules have been misread where they do not."""
    if table.shape != (9, 9) or not all(text in ("", *"123456789") for row in table.rows for text in row):
        return
    groups = defaultdict(list)
    for span, text in table.entries():
        for group in (("row", span.row), ("column", span.column), ("box", span.row // 3 * 3 + span.column // 3)):
            groups[group, text].append(span)
    clashes = [(group, text, spans) for (group, text), spans in groups.items() if text and len(spans) > 1]
    for (name, number), text, spans in clashes if len(clashes) <= 6 else []:
        message = f"If this is a sudoku, a digit is misread: {name} {number} has {text} twice."
        yield Problem(code="sudoku_clash", message=message, box=table.box_of(table.shares_of(spans[0])))
