"""A table of tasks, with their starts and ends, beside a Gantt chart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from derender.kinds.chart.claims.names import name_likeness, to_day
from derender.kinds.chart.claims.values import DOUBT_ERRORS, Custom, Outcome, quoted
from derender.kinds.chart.elements import point_id
from derender.kinds.chart.formats.tables import show
from derender.kinds.chart.structure import Chart, Datum, to_days
from derender.kinds.reasoning import Difference
from derender.scene.matching import best_pairs
from derender.sources.sheets import Row, is_blank, to_number

# Each field, and the first words of the headers that it may have.
HEADERS = {
    "x": ("task", "x", "name", "activity"),
    "start": ("start", "begin", "from"),
    "end": ("end", "finish", "to"),
    "y": ("length", "y", "duration"),
    "section": ("section", "series"),
}


def task_columns(header: Row) -> dict[str, int] | None:
    """Where each field is, if the table has a start or an end."""
    firsts = [(cell.casefold().split() or [""])[0] for cell in header.cells]
    found = {field: firsts.index(word) for field, words in HEADERS.items() for word in words[::-1] if word in firsts}
    return {"x": 0} | found if found.keys() & {"start", "end"} else None


def judge_tasks(chart: Chart, rows: Sequence[Row], columns: dict[str, int], custom: Custom) -> Outcome:
    tasks = [(str(point_id(k, j)), one.name, p) for k, one in enumerate(chart.series) for j, p in enumerate(one.points)]
    claims = [{field: row.cells[k] for field, k in columns.items() if not is_blank(row.cells[k])} for row in rows]
    fits = np.array([[name_likeness(claim.get("x", ""), show(p.x)) for *_, p in tasks] for claim in claims])
    # Of tasks that have one name, each takes the one that it differs from least.
    for i, j in np.argwhere(fits).tolist():
        fits[i, j] += 0.1 / (1 + len(list(_faults(claims[i], *tasks[j][1:], custom))))
    pairs, outcome = dict(best_pairs(fits)), Outcome()
    for i, (row, claim) in enumerate(zip(rows, claims, strict=True)):
        if i not in pairs:
            message = f"The claim's task {quoted(claim.get('x', ''))} is not in the picture."
            outcome.differences.append(Difference(type="extra", message=message, line=row.line))
            continue
        id, section, point = tasks[pairs[i]]
        place = {"element": id, "box": point.box, "line": row.line}
        faults = [fault.model_copy(update=place) for fault in _faults(claim, section, point, custom)]
        outcome.add(Outcome(not faults, faults))
    for id, _, point in (task for j, task in enumerate(tasks) if j not in pairs.values()):
        message = f"The claim lacks the task {quoted(show(point.x))}."
        outcome.differences.append(Difference(type="missing", message=message, element=id, box=point.box))
    return outcome


def _faults(claim: dict[str, str], section: str, point: Datum, custom: Custom) -> Iterator[Difference]:
    for field, text in claim.items():
        shown = section if field == "section" else getattr(point, field)
        word = {"x": "name", "y": "length"}.get(field, field)
        message = f"The {word} of {quoted(show(point.x))} is {quoted(show(shown))}, and not {quoted(text)}."
        facts = {"message": message, "claimed": text, "shown": shown}
        if field in ("x", "section"):
            if shown and (like := name_likeness(text, shown)) < 1:
                yield Difference.model_validate(facts | {"type": "name", "certain": not like})
        elif (gap := _gap(text, shown, custom)) > point.error:
            yield Difference.model_validate(facts | {"type": "value", "certain": gap > DOUBT_ERRORS * point.error})


def _gap(text: str, shown: float | str, custom: Custom) -> float:
    if isinstance(shown, str):
        day = to_day(text, custom.day_first)
        return np.inf if day is None else abs(day - to_days(shown))
    number = to_number(text, custom.point)
    return abs(number.value - shown) if number else np.inf
