"""Results summed up by kind and group."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from statistics import fmean
from typing import Literal

from derender.lab.bench.intervals import mean_of, share
from derender.lab.bench.run import Result
from derender.pipeline.describe import printable
from derender.scene.base import Value

# A checked reading whose main score is under this counts as wrong.
WRONG_BELOW = 0.95
WORST_SHOWN = 5


class Row(Value):
    kind: str
    group: str | None  # none for all of the kind
    cases: int
    scores: dict[str, float]
    checked: float
    checked_wrong: float | None  # the share of the checked ones
    cpu_s: float
    peer: str
    cpu_ratio: float | None
    peer_scores: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # at 95%, of each score and share


class Report(Value):
    version: Literal[1] = 1
    rows: tuple[Row, ...]
    cases: tuple[Result, ...]


def sum_up(results: list[Result]) -> Report:
    rows = []
    for kind in dict.fromkeys(result.kind for result in results):
        members = [result for result in results if result.kind == kind]
        groups = defaultdict(list)
        for result in members:
            groups[result.group].append(result)
        rows += [_row(kind, name, groups[name]) for name in sorted(groups) if len(groups) > 1]
        rows.append(_row(kind, None, members))
    return Report(rows=tuple(rows), cases=tuple(results))


def _row(kind: str, group: str | None, results: list[Result]) -> Row:
    checked = [result for result in results if result.status == "checked"]
    peer_s = sum(result.peer_cpu_s or 0 for result in results)
    return Row(
        kind=kind,
        group=group,
        cases=len(results),
        scores=_means([result.scores for result in results]) or {"score": 0},
        checked=len(checked) / len(results),
        checked_wrong=fmean(result.main < WRONG_BELOW for result in checked) if checked else None,
        intervals=_intervals(results),
        cpu_s=fmean(result.cpu_s for result in results),
        peer=results[0].peer,
        peer_scores=_means([result.peer_scores for result in results]),
        cpu_ratio=sum(result.cpu_s for result in results if result.peer_cpu_s is not None) / peer_s if peer_s else None,
    )


def _intervals(results: list[Result]) -> dict[str, tuple[float, float]]:
    """Wilson's where every case has 0 or 1, and else Student's."""
    main, *others = _means([result.scores for result in results]) or {"score": 0}
    values = {main: [result.scores.get(main, 0) for result in results]}
    values |= {name: [result.scores[name] for result in results if name in result.scores] for name in others}
    values["checked"] = [result.status == "checked" for result in results]
    values["checked_wrong"] = [result.main < WRONG_BELOW for result in results if result.status == "checked"]
    found = {}
    for name, own in values.items():
        cases, most = list(enumerate(own)), math.inf if name.endswith("_px") or max(own, default=0) > 1 else 1
        if (set(own) <= {0, 1} and (one := share(cases))) or (len(own) > 1 and (one := mean_of(cases, 0, most))):
            found[name] = one.low, one.high
    return found


def _means(cases: list[dict[str, float]]) -> dict[str, float]:
    """An unread figure has 0 as its main score. Any other score is the mean of the cases that have it."""
    names = list(dict.fromkeys(name for scores in cases for name in scores))
    main = {name: fmean(scores.get(name, 0) for scores in cases) for name in names[:1]}
    return main | {name: fmean(scores[name] for scores in cases if name in scores) for name in names[1:]}


def to_markdown(report: Report) -> str:
    """A table for each kind; with several kinds, one of them all and one of how they were told; and the worst cases."""
    kinds = dict.fromkeys(row.kind for row in report.rows)
    parts = [_table([row for row in report.rows if row.kind == kind]) for kind in kinds]
    parts += [_overview(report.cases), _confusion(report.cases)] if len(kinds) > 1 else []
    if worst := sorted((case for case in report.cases if case.main < 1), key=lambda case: case.main)[:WORST_SHOWN]:
        parts.append("Worst: " + ", ".join(f"{printable(c.id)} ({c.main:.2f}, {c.status})" for c in worst))
    return "\n\n".join(parts) + "\n"


def _overview(cases: tuple[Result, ...]) -> str:
    groups = {"all": list(cases)}
    lines = [["every kind", "cases", "right", "checked", "checked wrong", "of those checked, 95%"]]
    named = dict.fromkeys(case.group for case in cases)
    shared = [name for name in named if len({case.kind for case in cases if case.group == name}) > 1 and name]
    for name, own in ({name: [case for case in cases if case.group == name] for name in shared} | groups).items():
        wrong = [case.main < WRONG_BELOW for case in own if case.status == "checked"]
        right, span = fmean(case.main >= WRONG_BELOW for case in own), share(list(enumerate(wrong)))
        shares = [_number(right, 3), _number(len(wrong) / len(own), 3), f"{sum(wrong)} of {len(wrong)}"]
        lines.append([name, str(len(own)), *shares, f"{span.low:.3f} to {span.high:.3f}" if span else ""])
    return markdown_table(lines)


def _confusion(cases: tuple[Result, ...]) -> str:
    counts = Counter((case.kind, case.read_as or case.status) for case in cases)
    kinds = list(dict.fromkeys(kind for kind, _ in counts))
    told = list(dict.fromkeys([*kinds, *(name for _, name in counts)]))
    rows = [[kind, *(str(counts[kind, name] or "") for name in told)] for kind in kinds]
    return markdown_table([["read as", *told], *rows])


def _table(rows: list[Row]) -> str:
    whole = rows[-1]
    lines = [[whole.kind, "cases", *whole.scores, "checked", "checked wrong", "CPU s", f"x {whole.peer or 'peer'}"]]
    main = next(iter(whole.scores))
    lines[0].append(f"{main}, 95%")
    for row in rows:
        label = "all" if row.group is None else row.group or "(no group)"
        shares = [*map(row.scores.get, whole.scores), row.checked, row.checked_wrong, row.cpu_s]
        lines.append([label, str(row.cases), *(_number(value, 3) for value in shares), _number(row.cpu_ratio, 2)])
        lines[-1].append("{:.3f} to {:.3f}".format(*row.intervals[main]) if main in row.intervals else "")
    if whole.peer_scores:
        theirs = [_number(whole.peer_scores.get(name), 3) for name in whole.scores]
        lines.append([whole.peer, str(whole.cases), *theirs, "", "", "", "", ""])
    return markdown_table(lines)


def markdown_table(rows: list[list[str]]) -> str:
    """The first row is the header."""
    lines = [[printable(cell).replace("|", "\\|").replace("<", "\\<") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def _number(value: float | None, places: int) -> str:
    return "" if value is None else f"{value:.{places}f}"
