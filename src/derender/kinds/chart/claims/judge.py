"""A table is tried in each layout and custom that it may be in, and judged in the one that fits the chart best."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, islice, pairwise, product

import numpy as np

from derender.kinds.chart.claims.headings import swapped
from derender.kinds.chart.claims.layouts import Claimed, Layout, layouts
from derender.kinds.chart.claims.names import name_likeness
from derender.kinds.chart.claims.tasks import judge_tasks, task_columns
from derender.kinds.chart.claims.values import Comparison, Custom, Outcome, quoted
from derender.kinds.chart.elements import series_box, series_id
from derender.kinds.chart.structure import Chart
from derender.kinds.reasoning import Difference, Judgement
from derender.scene.matching import best_pairs
from derender.sources.sheets import Row, decimal_marks

# Unnamed series are paired by trying each with each, up to this many pairs.
MOST_TRIALS = 400
CORNER_CELLS = 40  # down and across


def judge(chart: Chart, rows: Sequence[Row], tolerance: float) -> Judgement:
    cells = [cell for row in rows for cell in row.cells]
    points = decimal_marks(cells)
    dated = any(axis.scale == "date" for axis in chart.axes)
    customs = [Custom(point, day_first) for point in points for day_first in (False, True)[: 1 + dated]]
    if chart.type == "gantt" and (columns := task_columns(rows[0])):
        outcome = max((judge_tasks(chart, rows[1:], columns, custom) for custom in customs), key=_fit)
        return Judgement(outcome.matched, outcome.differences)
    tried = []
    for layout, custom in ((one, way) for one in _worth_trying(chart, rows, customs, tolerance) for way in customs):
        outcome = _judge(chart, layout.series, custom, tolerance)
        outcome.differences += swapped(chart, layout) if outcome.matched else []
        tried.append((outcome, custom))
        if not outcome.differences:
            break
    if not tried:
        return Judgement(0, [], ["The table has no values."])
    outcome, custom = max(tried, key=lambda trial: _fit(trial[0]))
    if len(points) > 1:
        outcome.notes.append(
            f'The claim\'s numbers can be read in two ways. "{custom.point}" was taken as the decimal mark.'
        )
    return Judgement(outcome.matched, outcome.differences, list(dict.fromkeys(outcome.notes)))


def _worth_trying(chart: Chart, rows: Sequence[Row], customs: Sequence[Custom], tolerance: float) -> Iterable[Layout]:
    """All the layouts of a small table. A large one has the layout whose top left corner fits best."""
    if len(rows) <= CORNER_CELLS and len(rows[0].cells) <= CORNER_CELLS:
        return layouts(rows)

    def fit(claimed: Claimed) -> tuple[int, int]:
        corner = {name: entries[:CORNER_CELLS] for name, entries in islice(claimed.items(), CORNER_CELLS)}
        return max(_fit(_judge(chart, corner, custom, tolerance))[:2] for custom in customs)

    best, most = list[Layout](), (-1, -1)
    # The same layout with no header comes next, and a corner cannot tell the two apart.
    for layout, after in pairwise(chain(layouts(rows), [None])):
        if layout and (found := fit(layout.series)) > most:
            best, most = [layout, after] if after and after.x == layout.x._replace(text="") else [layout], found
        if most[0] >= 0.9 * CORNER_CELLS:
            break
    return best


def _fit(outcome: Outcome) -> tuple[int, int, int]:
    """Values that agree, then values that at least found their mark, then few complaints."""
    placed = sum(one.type == "value" and not isinstance(one.claimed, str) for one in outcome.differences)
    return outcome.matched, placed, -len(outcome.differences)


def _judge(chart: Chart, claimed: Claimed, custom: Custom, tolerance: float) -> Outcome:
    comparisons = [Comparison(chart, k, custom, tolerance) for k in range(len(chart.series))]
    names, outcome = list(claimed), Outcome()
    pairs = _paired(chart, claimed, comparisons)
    for i, name in enumerate(names):
        if i not in pairs:
            message = f"The claim's series {quoted(name)} is not in the picture."
            outcome.differences.append(
                Difference(type="extra", message=message, line=claimed[name][0].line, claimed=name)
            )
            continue
        outcome.add(comparisons[pairs[i]].judge(claimed[name]))
        series = chart.series[pairs[i]]
        if len(chart.series) > 1 and series.name and name.strip() and (like := name_likeness(name, series.name)) < 1:
            message = f"The claim calls this series {quoted(name)}, and the picture {quoted(series.name)}."
            outcome.differences.append(_of_series(chart, pairs[i], "name", message, name, certain=not like))
    for k in sorted(set(range(len(chart.series))) - set(pairs.values())):
        message = f"The claim lacks the series {quoted(chart.series[k].name or str(k + 1))}."
        outcome.differences.append(_of_series(chart, k, "missing", message, None))
    return outcome


def _of_series(chart: Chart, k: int, type: str, message: str, claimed: str | None, certain: bool = True) -> Difference:
    series = chart.series[k]
    place = {"element": str(series_id(k)), "box": series.swatch or series_box(chart, series)}
    facts = {"type": type, "message": message, "certain": certain, "claimed": claimed, "shown": series.name}
    return Difference.model_validate(facts | place)


def _paired(chart: Chart, claimed: Claimed, comparisons: Sequence[Comparison]) -> dict[int, int]:
    """By name where names meet, and the rest by their values."""
    names = list(claimed)
    likes = np.array([[name_likeness(name, one.name) * bool(one.name) for one in chart.series] for name in names])
    pairs = dict(best_pairs(likes))
    theirs = [i for i in range(len(names)) if i not in pairs]
    ours = [k for k in range(len(chart.series)) if k not in pairs.values()]
    if len(theirs) == len(ours) == 1 and not (pairs and chart.series[ours[0]].name):
        return pairs | {theirs[0]: ours[0]}
    if len(theirs) * len(ours) > MOST_TRIALS:
        return pairs
    fits = np.zeros((len(theirs), len(ours)))
    for (a, i), (b, k) in product(enumerate(theirs), enumerate(ours)):
        matched, placed, _ = _fit(comparisons[k].judge(claimed[names[i]]))
        fits[a, b] = matched + 1e-3 * placed * (not chart.series[k].name)
    return pairs | {theirs[a]: ours[b] for a, b in best_pairs(fits)}
