"""A chart's table, and questions whose answers are computed from it."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator
from random import Random
from statistics import fmean

from derender.kinds.chart.truth import TruePoint, TrueSeries, Truth
from derender.lab.cases import Question

# A comparison is asked only where the eye can settle it: of the axis, or of a pie's whole.
CLEAR_SHARE = 0.03
MOST_COUNTED = 15  # points
# Relaxed accuracy allows 5% of the answer, which no reader can meet for a number that is near 0 on its axis.
LEAST_ANSWER = 0.1


def table_of(truth: Truth) -> str:
    """CSV, with a row for each point."""
    points = [(series.name, point.model_dump(exclude_none=True)) for series in truth.series for point in series.points]
    columns = [name for name in TruePoint.model_fields if any(name in point for _, point in points)]
    file = io.StringIO()
    writer = csv.DictWriter(file, ["series", *columns], lineterminator="\n")
    writer.writeheader()
    writer.writerows({"series": name} | {key: _shown(value) for key, value in point.items()} for name, point in points)
    return file.getvalue()


def _shown(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.10g}"


def questions_on(truth: Truth, rng: Random, count: int) -> tuple[Question, ...]:
    """Up to `count`, each of another type."""
    series = rng.choice(truth.series)
    found = list(_on_series(truth, series, rng))
    if len(truth.series) > 1:
        found.append(_asked("count", "How many series does the chart show?", str(len(truth.series))))
    return tuple(rng.sample(found, min(count, len(found))))


def _asked(type: str, question: str, answer: float | str) -> Question:
    marking = "exact" if isinstance(answer, str) else "relaxed"
    shown = answer if isinstance(answer, str) else _shown(float(f"{answer:.5g}"))
    return Question(question=question, answer=shown, marking=marking, tags={"type": type})  # type: ignore[arg-type]


def _on_series(truth: Truth, series: TrueSeries, rng: Random) -> Iterator[Question]:
    of = f" of {series.name}" if len(truth.series) > 1 else ""
    word = {"box": "median", "pie": "share in percent"}.get(series.mark, "value")
    ys = [point.y for point in series.points]
    ys = [100 * y / sum(ys) for y in ys] if series.mark == "pie" else ys
    span = 100 if series.mark == "pie" else abs(series.y_range[1] - series.y_range[0]) if series.y_range else max(ys)
    numbers = [
        ("extreme", f"What is the highest {word}{of}?", max(ys)),
        ("range", f"By how much does the highest {word}{of} exceed the lowest?", max(ys) - min(ys)),
    ]
    if series.x_scale == "category" and 1 < len(ys) <= MOST_COUNTED:
        values = {str(point.x): y for point, y in zip(series.points, ys, strict=True)}
        a, b = rng.sample(list(values), 2)
        numbers += [
            ("lookup", f"What is the {word}{of} for {a}?", values[a]),
            ("sum", f"What is the {word}{of} for {a} plus that for {b}?", values[a] + values[b]),
            ("difference", f"How far apart are the {word}{of} for {a} and that for {b}?", abs(values[a] - values[b])),
            ("mean", f"What is the mean {word}{of}?", fmean(ys)),
        ]
        yield from _compared(values, a, b, f"{word}{of}", CLEAR_SHARE * span, rng)
    yield from (_asked(*one) for one in numbers if abs(one[2]) >= LEAST_ANSWER * span)


def _compared(values: dict[str, float], a: str, b: str, what: str, clear: float, rng: Random) -> Iterator[Question]:
    word = rng.choice(("highest", "lowest"))
    first, second, *_ = sorted(values, key=values.__getitem__, reverse=word == "highest")
    if abs(values[first] - values[second]) > clear:
        yield _asked("which", f"Which category has the {word} {what}?", first)
    if abs(values[a] - values[b]) > clear:
        yield _asked(
            "compare", f"Is the {what} greater for {a} than for {b}?", "yes" if values[a] > values[b] else "no"
        )
    if all(abs(value - values[a]) > clear for name, value in values.items() if name != a):
        above = sum(value > values[a] for value in values.values())
        yield _asked("above", f"How many categories have a greater {what} than {a} has?", str(above))
