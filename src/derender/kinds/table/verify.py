"""The verdict on a table, from its saved structure, the places of its texts, and the picture."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

import numpy as np

from derender.kinds.table.structure import Span, Table, cell_id
from derender.kinds.table.values import are_stacked_values
from derender.scene.base import Array, Problem
from derender.scene.boxes import bounds, gap_between, gap_to
from derender.scene.lattice import Cell
from derender.scene.model import Scene, Text
from derender.scene.outline import heading
from derender.vision.check import Verdict
from derender.vision.lattice.probes import colours_on
from derender.vision.pixels import components, runs
from derender.vision.text.boxes import recognise_box

SURE = 0.8  # a recogniser's probability, under which a line is doubtful
MOST_PROBLEMS = 40
JUST_READ = 0.97  # a line that was recognised so surely a moment ago would only be read the same again
INK_LEVELS = 70  # of any channel, from a cell's fill
COLUMN_GAP = 0.6  # text heights; a narrower lane may be spaces that happen to be in line
GUTTER = 0.8  # text heights: twice a space of type that is not of fixed width
WIDEST_SPACE = 1.3  # text heights, in a font of fixed width
LETTER_PX = 10  # the height of text at which the cells are looked at


def verify_table(
    table: Table, scene: Scene, pixels: Array, ocr_model: Path | None = None, fresh: bool = False
) -> Verdict:
    """The texts are recognised again, but for the surest if they are `fresh` from the recogniser."""
    explained, problems = check_table(table, scene)
    held, height = _by_cell(table, scene), median([text.height for text in scene.texts] or [LETTER_PX])
    hinted = {one.cell for one in table.writing if one.origin == "user"}
    for span, _ in table.entries():
        own, where = held.get(span.cells[0], []), f"row {span.row}, column {span.column}"
        place = {"box": table.box_of(table.shares_of(span)), "elements": (cell_id(span.row, span.column),)}
        if span.cells[0] in hinted:
            continue
        if not all(_is_written(text, pixels, ocr_model) for text in own if text.confidence < JUST_READ or not fresh):
            facts = {
                "code": "doubtful_text",
                "message": f"The digits in {where} can be read otherwise. Hint `table.texts`.",
            }
            problems.append(Problem.model_validate(facts | place | {"affects": "values"}))
        if are_stacked_values([text.text for text in own]):
            message = f"The cell in {where} holds one value over another, and seems to be several rows."
            problems.append(Problem.model_validate({"code": "doubtful_layout", "message": message} | place))
        if _has_more(table, span, own, pixels, height):
            facts = {
                "code": "unread_text",
                "message": f"There is more writing in {where} than was read. Hint `table.texts`.",
            }
            problems.append(Problem.model_validate(facts | place | {"affects": "values"}))
    problems += [*_merged_columns(table, held, pixels, height), *_merged_cells(table, held, pixels, height)]
    return Verdict(explained, (*problems, *_split_columns(table, held, height))[:MOST_PROBLEMS])


def _is_written(text: Text, pixels: Array, ocr_model: Path | None) -> bool:
    """Letters are spelt by their column too, so only digits are held to a second reading. 0 and 1 may be letters."""
    if not (digits := re.sub("[^2-9]", "", text.text)):
        return True
    found = recognise_box(pixels, text.center, text.width + 2, text.height + 2, text.angle, ocr_model)
    return (
        not found
        or found[0].probability < SURE / 2
        or any(re.sub("[^2-9]", "", one.text) == digits for one in found[:2])
    )


def _has_more(table: Table, span: Span, own: Sequence[Text], pixels: Array, height: float) -> bool:
    """Whether a cell has a piece of ink as tall as a letter, clear of its sides, that none of its texts covers."""
    x0, y0, x1, y1 = table.shares_of(span)
    corners = np.array(table.part((x0, y0, x1, y1)).corners)
    columns, rows = (min(400, round(LETTER_PX / height * math.dist(corners[0], corners[k]))) for k in (1, 3))
    if min(rows, columns) < LETTER_PX:
        return False
    shares = np.stack(np.meshgrid(np.linspace(x0, x1, columns), np.linspace(y0, y1, rows)), axis=-1)
    seen = colours_on(pixels, table, shares)
    ink = np.abs(seen - np.median(seen[::2, ::2], axis=(0, 1))).max(axis=2) > INK_LEVELS
    for part in components(ink)[1] if ink[2:-2, 2:-2].any() else ():
        clear = min(part.x0, part.y0, columns - part.x1, rows - part.y1) > 0
        if clear and 0.6 * LETTER_PX < part.shape[0] < 1.6 * LETTER_PX and part.shape[1] > 0.3 * LETTER_PX:
            at = complex(*table.to_picture(shares[(part.y0 + part.y1) // 2, (part.x0 + part.x1) // 2]))
            if all(gap_to(text.box, at) > 0.3 * height for text in own):
                return True
    return False


def _merged_columns(table: Table, held: dict[Cell, list[Text]], pixels: Array, height: float) -> Iterator[Problem]:
    """A column is two if a blank lane parts its texts, and it is ruled or most rows have text on both its sides."""
    merged = {cell for span in table.spans if span.columns > 1 for cell in span.cells}
    width = math.dist(*table.corners[:2])
    for column in range(table.shape[1]):
        every = sorted(
            (middle - text.width / width / 2, middle + text.width / width / 2, row)
            for (row, k), own in held.items()
            if k == column and (row, k) not in merged
            for text in own
            if _is_level(text, table) and (middle := table.to_shares(text.center)[0])
        )
        # A long heading may reach over the lane, so the body is tried alone too.
        for spans, k in ((own, k) for own in (every, [one for one in every if one[2]]) for k in range(1, len(own))):
            start, end = max(one[1] for one in spans[:k]), spans[k][0]
            left, right = ({one[2] for one in side} for side in (spans[:k], spans[k:]))
            if (end - start) * width > COLUMN_GAP * height and (
                len(left & right) > len(left | right) / 2 or _is_ruled(table, start, end, pixels)
            ):
                box = table.box_of(table.shares_of(Span(row=0, column=column, rows=table.shape[0])))
                yield Problem(code="doubtful_layout", message=f"Column {column} seems to be two columns.", box=box)
                break


def _merged_cells(table: Table, held: dict[Cell, list[Text]], pixels: Array, height: float) -> Iterator[Problem]:
    """A cell over several columns is as many cells, if its one line has a gutter in each column line, and no other."""
    width = math.dist(*table.corners[:2])
    for span in (span for span in table.spans if span.columns > 1):
        own = held.get(span.cells[0], [])
        if len(own) != 1 or not _is_level(text := own[0], table):
            continue
        along = np.arange(-text.width / 2, text.width / 2)
        places = along + 1j * np.linspace(-0.5, 0.5, LETTER_PX)[:, None] * text.height
        shares = np.stack([places.real / width, places.imag / math.dist(*table.corners[1:3])], axis=-1)
        seen = colours_on(pixels, table, shares + table.to_shares(text.center))
        blank = np.abs(seen - np.median(seen, axis=(0, 1))).max(axis=(0, 2)) < INK_LEVELS
        gaps = [along[[a, b - 1]] for a, b in runs(blank).tolist() if b - a > GUTTER * height]
        lines = np.array(table.column_lines[span.column + 1 : span.column + span.columns])
        lines = (lines - table.to_shares(text.center)[0]) * width
        if len(gaps) == len(lines) and all(
            start - height < at < end + height for (start, end), at in zip(gaps, lines, strict=True)
        ):
            message = f"The cell in row {span.row}, column {span.column} seems to be {span.columns} cells."
            yield Problem(code="doubtful_layout", message=message, box=table.box_of(table.shares_of(span)))


def _is_level(text: Text, table: Table) -> bool:
    along = complex(*table.corners[1]) - complex(*table.corners[0])
    return (heading(text.angle) / along).real * abs(along) > 0.9


def _split_columns(table: Table, held: dict[Cell, list[Text]], height: float) -> Iterator[Problem]:
    """A column with no heading, whose words each follow a line of the last cell by a space, is the end of that one."""
    for column in (k for k in range(1, table.shape[1]) if not table.rows[0][k] and not table.spans):
        own = [(row, text) for (row, k), texts in held.items() if k == column for text in texts]
        follows = [
            text.text[:1].islower()
            and any(gap_between(text.box, one.box) < WIDEST_SPACE * height for one in held.get((row, column - 1), ()))
            for row, text in own
        ]
        if own and all(follows):
            message = f"Column {column} seems to be the end of the one before it."
            yield Problem(code="doubtful_layout", message=message, box=bounds(text.box for _, text in own))


def _is_ruled(table: Table, start: float, end: float, pixels: Array) -> bool:
    """Whether a line runs down a lane, between two shares of the table's width."""
    across = np.linspace(start, end, 5 + round((end - start) * math.dist(*table.corners[:2])))[2:-2]
    seen = colours_on(pixels, table, np.stack(np.meshgrid(across, np.linspace(0.03, 0.97, 40)), axis=-1))
    return bool((np.ptp(seen, axis=1).max(axis=1) > INK_LEVELS / 2).mean() > 0.8)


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
    unplaced = [one for own in held.values() for one in own]
    problems += [Problem(code="misplaced_text", message="This writing is in no cell.", box=one.box) for one in unplaced]
    explained = 1 - (wrong + sum(one.width for one in unplaced)) / max(sum(one.width for one in scene.texts), 1)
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
