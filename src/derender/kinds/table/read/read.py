"""Reading a table: find its plan, read its cells, and check the result against the writing that was seen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.base import Figure, Finding, judged
from derender.kinds.table.hints import TableHints
from derender.kinds.table.read.draft import Draft
from derender.kinds.table.read.headers import with_spanners
from derender.kinds.table.read.plan import DRAWN, Plan, outer_labels, plan_of
from derender.kinds.table.read.regions import find_regions, with_gutters, with_spaces, within
from derender.kinds.table.read.rows import join_wrapped, split_stacked_values, with_row_groups
from derender.kinds.table.read.views import has_rules, views_of, without_watermark
from derender.kinds.table.read.words import TextLine, read_cells, read_line
from derender.kinds.table.score import could_be_table, is_table
from derender.kinds.table.structure import Table, Writing
from derender.kinds.table.verify import verify_table
from derender.scene.base import Array, Point, Problem
from derender.scene.boxes import midpoint
from derender.scene.colours import as_colour
from derender.scene.lattice import Cell, bounds
from derender.scene.model import Scene, Text
from derender.scene.shapes import Shape
from derender.vision.evidence import Evidence
from derender.vision.lattice.frames import View
from derender.vision.lattice.layout import Layout, find_layout


def read_table(evidence: Evidence, hints: TableHints, named: bool) -> Finding[Table] | Problem:
    views = list(views_of(evidence))
    found = _read_in(views, evidence, hints, named)
    if (isinstance(found, Finding) or named or has_rules(views[-1])) and (cleared := without_watermark(views[-1])):
        again = _read_in([cleared], evidence, hints, named)
        if isinstance(again, Finding) and (isinstance(found, Problem) or len(again.problems) <= len(found.problems)):
            return again
    return found


def _read_in(views: Sequence[View], evidence: Evidence, hints: TableHints, named: bool) -> Finding[Table] | Problem:
    tried = []
    for layout in filter(None, map(find_layout, views)):
        for region in find_regions(layout):
            likely = could_be_table(region, layout)
            if not (likely or named):
                continue
            if plan := plan_of(with_spaces(with_gutters(region, layout), layout.height), layout.height):
                tried.append((layout, plan))
                cells = read_cells(layout, plan.lines, evidence, named) if likely and is_table(plan, layout) else None
                if cells is not None:
                    return _finding(evidence, layout, plan, cells, hints, ())
    if not (named and tried):
        return Problem(code="no_table", message="No writing or rules were found in two or more rows and columns.")
    layout, plan = max(tried, key=lambda one: len(one[1].lines))
    doubt = Problem(code="doubtful_layout", message="The rules and writing do not make clear rows and columns.")
    return _finding(evidence, layout, plan, read_cells(layout, plan.lines, evidence, True) or {}, hints, (doubt,))


def _finding(
    evidence: Evidence,
    layout: Layout,
    plan: Plan,
    cells: dict[Cell, list[TextLine]],
    hints: TableHints,
    doubts: tuple[Problem, ...],
) -> Finding[Table]:
    draft = Draft([cut.at for cut in plan.columns], [cut.at for cut in plan.rows], cells, plan.spans)
    draft = split_stacked_values(join_wrapped(draft, plan, layout.height), layout.height)
    draft = with_spanners(with_row_groups(draft, plan), plan, layout.height)
    draft = _labelled(draft, layout, plan, evidence) if plan.region.closed and cells else draft
    table, texts = _table(draft, layout.view)
    table = _with_hints(table, hints)
    scene = Scene(
        background=evidence.lattices.background, shapes=tuple(_shapes(table, draft, layout, plan)), texts=tuple(texts)
    )
    problems = list(doubts)
    for code, message, boxes in (
        (
            "unexplained_ink",
            "This is neither writing nor a rule.",
            layout.clutter[within(layout.clutter, plan.region.box)],
        ),
        ("crossed_text", "This writing lies across a rule.", plan.crossed),
    ):
        problems += [Problem(code=code, message=message, box=_placed(layout.view, box)) for box in boxes]
    verdict = verify_table(table, scene, evidence.picture.pixels, evidence.ocr_model, fresh=True)
    return judged(Figure(table, scene, evidence.picture.size), verdict, problems)


def _placed(view: View, box: Array) -> tuple[float, float, float, float]:
    return bounds(np.array(view.quad(tuple(box.tolist()))))


def _labelled(draft: Draft, layout: Layout, plan: Plan, evidence: Evidence) -> Draft:
    """With a heat map's labels as a first column, and as a first or last row, where the picture has them."""
    for axis, side in ((1, 0), (1, 1), (0, 0)):
        if len(draft.ys) < len(plan.rows) or not (boxes := outer_labels(layout, plan, axis, side)):
            continue
        down = int(axis == 0 and draft.ys[0] < plan.rows[0].at)
        lines = [read_line(layout, box, evidence) for box in boxes]
        step = (0, 0) if side else (axis, 1 - axis)
        cells = {(row + step[0], column + step[1]): own for (row, column), own in draft.cells.items()}
        cells |= {((len(draft.ys) - 1) * side, k) if axis else (k + down, 0): [line] for k, line in enumerate(lines)}
        spans = [
            span.model_copy(update={"row": span.row + step[0], "column": span.column + step[1]}) for span in draft.spans
        ]
        far = max(box[axis + 2] for box in boxes) + 2 if side else min(box[axis] for box in boxes) - 2
        draft = replace(
            draft,
            cells=cells,
            spans=spans,
            **{"xy"[axis] + "s": sorted([float(far), *(draft.ys if axis else draft.xs)])},
        )
    return draft


def _table(draft: Draft, view: View) -> tuple[Table, list[Text]]:
    rows, texts, writing = [[""] * (len(draft.xs) - 1) for _ in draft.ys[1:]], list[Text](), []
    for (row, column), lines in sorted(draft.cells.items()):
        rows[row][column] = " ".join(filter(None, (line.text for line in lines)))
        texts += [_text(line, view, f"t{len(texts) + k}") for k, line in enumerate(lines, 1)]
        others = texts[-1].alternatives if len(lines) == 1 else ()
        writing.append(
            Writing(cell=(row, column), ink=tuple(text.id for text in texts[-len(lines) :]), alternatives=others)
        )
    across, down = (
        tuple(np.round((np.array(own) - own[0]) / (own[-1] - own[0]), 5).tolist()) for own in (draft.xs, draft.ys)
    )
    corners = view.quad((draft.xs[0], draft.ys[0], draft.xs[-1], draft.ys[-1]))
    return Table(
        corners=corners,
        rows=tuple(map(tuple, rows)),
        spans=tuple(sorted(draft.spans, key=lambda span: span.cells[0])),
        row_lines=down,
        column_lines=across,
        writing=tuple(writing),
    ), texts


def _text(line: TextLine, view: View, id: str) -> Text:
    corners = np.array(view.quad(tuple(line.box.tolist()))) @ np.array([1, 1j])
    sides, box = np.abs([corners[1] - corners[0], corners[3] - corners[0]]).round(2).tolist(), _placed(view, line.box)
    width, height = sides[::-1] if line.angle else sides
    angle = round(float(np.degrees(np.angle(corners[1] - corners[0]))) + line.angle, 2)
    others = tuple(one.text for one in line.readings[1:4])
    return Text(
        id=id,
        text=line.text,
        box=box,
        center=midpoint(box),
        width=width,
        height=height,
        angle=angle,
        color=line.colour,
        confidence=line.confidence,
        alternatives=others,
    )


def _with_hints(table: Table, hints: TableHints) -> Table:
    rows, writing = [list(row) for row in table.rows], {one.cell: one for one in table.writing}
    for hint in hints.texts:
        x, y = table.to_shares(hint.at)
        for span, _ in table.entries():
            x0, y0, x1, y1 = table.shares_of(span)
            if x0 <= x < x1 and y0 <= y < y1:
                cell, rows[span.row][span.column] = span.cells[0], hint.text
                writing[cell] = Writing(cell=cell, ink=writing[cell].ink if cell in writing else (), origin="user")
    return table.model_copy(update={"rows": tuple(map(tuple, rows)), "writing": tuple(writing.values())})


def _shapes(table: Table, draft: Draft, layout: Layout, plan: Plan) -> Iterator[Shape]:
    """The cells that are filled, and then the rules."""
    pixels, fills = layout.view.pixels, []
    for span, _ in table.entries():
        (x0, x1), (y0, y1) = (
            np.take(draft.xs, [span.column, span.column + span.columns]),
            np.take(draft.ys, [span.row, span.row + span.rows]),
        )
        ys, xs = (
            np.linspace(a, b, 9)[1:-1].astype(int).clip(0, n - 1)
            for a, b, n in ((y0, y1, len(pixels)), (x0, x1, pixels.shape[1]))
        )
        fills.append((span, as_colour(np.median(pixels[np.ix_(ys, xs)], axis=(0, 1)))))
    background, count = np.median(pixels[[0, -1]], axis=(0, 1)), 0
    for count, (span, fill) in enumerate(
        (one for one in fills if np.abs(one[1] - background).max() > layout.view.grain.floor + 2), 1
    ):
        yield table.part(table.shares_of(span)).outline(f"s{count}", fill)
    low, size = np.array([draft.xs[0], draft.ys[0]]), np.array([draft.xs[-1] - draft.xs[0], draft.ys[-1] - draft.ys[0]])
    ends, shades = list[tuple[Point, Point]](), []
    for axis, (own, other) in enumerate(((plan.columns, plan.rows), (plan.rows, plan.columns))):
        for along, k in np.argwhere((plan.covers[0] if axis == 0 else plan.covers[1].T) > DRAWN).tolist():
            pair = np.array([(own[k].at, other[along + end].at)[:: 1 - 2 * axis] for end in (0, 1)])
            (a, b), (c, d) = ((pair - low) / size).tolist()
            x, y = pair.mean(axis=0).astype(int).clip(0, np.array(pixels.shape[1::-1]) - 1)
            ends.append(((a, b), (c, d)))
            shades.append(pixels[y, x])
    yield from table.rules(f"s{count + 1}", ends, as_colour(np.median(shades or [background], axis=0)), 1)
