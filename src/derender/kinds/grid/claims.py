"""Someone else's grids, judged against those that were read."""

from __future__ import annotations

import re
from collections import Counter
from itertools import zip_longest

import numpy as np

from derender.kinds.base import Figure
from derender.kinds.grid.formats import MOST_GRIDS, Rows, checked_rows, examples_in
from derender.kinds.grid.structure import MOST_SIDE, Grid, Panel
from derender.kinds.reasoning import Difference, Judgement

MOST_DIFFERENCES = 1000
_TITLE = re.compile(r"\A(?:[\s,;]*+[#\"]? ?[^\W\d].*\n){1,5}")
# A spreadsheet, pandas and NumPy save 3 as 3.0 or 3.00e+00.
_WHOLE = re.compile(r"(?<![\w.])\d{1,9}\.\d{1,20}(?:[eE]\+?\d\d?)?(?![\w.])")


def parse_claim(text: str) -> list[Rows]:
    """ARC's JSON, or a line of numbers for each row, with a blank line between grids, under any title."""
    text = _WHOLE.sub(lambda number: f"{float(number[0]):.9g}", _TITLE.sub("", text))
    if text.lstrip().startswith("{") or re.match(r"\s*\[\s*\[[^\]]*,", text):
        return [rows for example in examples_in(re.sub(r",\s*\]", "]", text)) for rows in example]
    if text.count("\n") > MOST_GRIDS * MOST_SIDE or re.search(r"[^\d\s,;|\[\]\"-]|-\d", text):
        raise ValueError("it has more than whole numbers")
    if text.count("[") != text.count("]"):
        raise ValueError("its brackets do not match")
    blocks = [
        [line for line in block.split("\n") if re.search(r"\d", line)] for block in re.split(r"\n[\s,;]*\n", text)
    ]
    words = [
        [re.findall(r"\d{1,9}", line) if re.search(r"\d\D+\d", line) else re.findall(r"\d", line) for line in block]
        for block in blocks
        if block
    ]
    grids = [[list(map(int, row)) for row in block] for block in words]
    if len(grids) > 1 and all(len(rows) == 1 for rows in grids):  # a blank line after every row
        grids = [[rows[0] for rows in grids]]
    return [checked_rows(rows) for rows in grids or [[]]]


def judge(figure: Figure[Grid], claim: list[Rows], tolerance: float) -> Judgement:
    grid, matched, differences = figure.structure, 0, list[Difference]()
    joined = [row for rows in claim for row in rows]
    if not grid.others and [len(row) for row in joined] == [len(row) for row in grid.cells]:
        claim = [joined]  # an empty row within it
    for panel, rows in zip_longest(grid.panels, claim):
        if panel is None:
            differences.append(Difference(type="extra", message="The claim has a grid more than the picture."))
        elif rows is None:
            differences.append(
                Difference(type="missing", message="The claim lacks this grid.", element=panel.id, box=panel.box_of())
            )
        elif (len(rows), len(rows[0])) != panel.shape:
            differences.append(_other_size(grid, panel, rows))
        else:
            wrong = np.argwhere(_renumbered(grid, panel, rows) != np.array(panel.cells)).tolist()
            matched += len(rows) * len(rows[0]) - len(wrong)
            differences += [_other_cell(grid, panel, rows, *cell) for cell in wrong[:MOST_DIFFERENCES]]
    notes = ["The colours are not ARC's, so any numbering of them is accepted."] * (not grid.arc)
    return Judgement(matched, differences, notes)


def _renumbered(grid: Grid, panel: Panel, rows: Rows) -> np.ndarray:
    """The claim in the reading's numbers, each of its own standing for one colour."""
    if grid.arc:
        return np.array(rows, object)
    meaning: dict[int, int] = {}
    pairs = Counter(
        pair for theirs, ours in zip(rows, panel.cells, strict=True) for pair in zip(theirs, ours, strict=True)
    )
    for (claimed, shown), _ in pairs.most_common():
        if claimed not in meaning and shown not in meaning.values():
            meaning[claimed] = shown
    return np.array([[meaning.get(number, -1) for number in row] for row in rows])


def _other_size(grid: Grid, panel: Panel, rows: Rows) -> Difference:
    """A finer grid that looks the same cannot be ruled out where there are no lines."""
    (height, width), factor = panel.shape, len(rows) // panel.shape[0]
    finer = panel.model_copy(update={"cells": np.kron(panel.cells, np.ones((factor, factor), int)).tolist()})
    same = (
        factor > 1
        and finer.shape == (len(rows), len(rows[0]))
        and (_renumbered(grid, finer, rows) == finer.cells).all()
    )
    claimed, shown = f"{len(rows)} x {len(rows[0])}", f"{height} x {width}"
    message, certain = f"The grid is {shown}, and the claim {claimed}.", not (same and panel.size_from == "edges")
    return Difference(type="value", message=message, certain=certain, element=panel.id, claimed=claimed, shown=shown)


def _other_cell(grid: Grid, panel: Panel, rows: Rows, row: int, column: int) -> Difference:
    claimed, shown = rows[row][column], panel.cells[row][column]
    message = f"({row}, {column}) is {shown} ({grid.name_of(shown)}), not {claimed}."
    box = panel.cell_box((row, column), panel.shape)
    return Difference(type="value", message=message, element=panel.id, box=box, claimed=str(claimed), shown=str(shown))
