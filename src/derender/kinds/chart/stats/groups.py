"""A chart with what its caption and its dots say of each group."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from derender.kinds.base import Finding
from derender.kinds.chart.stats.caption import Caption, Drawing
from derender.kinds.chart.stats.dots import Witness, dots_by_group, witness
from derender.kinds.chart.structure import Chart, Datum, Series
from derender.scene.base import Problem

_DRAWINGS: dict[str, Drawing] = {"bar": "bar", "box": "box"}
_MESSAGES = {
    "dots_disagree": "As many dots show as the caption's n, and they do not give the value or the error bar of {}.",
    "meaning_disagrees": "The dots give the error bars of {} only with another meaning than the one stated.",
    "n_disagrees": "The number of dots is not the caption's n for {}, so n is unknown.",
}


def with_statistics(finding: Finding[Chart], text: str, panel: str | None) -> Finding[Chart]:
    chart, caption = finding.figure.structure, Caption(text, panel)
    dots = dots_by_group(chart)
    summaries = {k: one for k, one in enumerate(chart.series) if _is_summary(one, any(k == key[0] for key in dots))}
    names = list({name for one in summaries.values() for point in one.points for name in _names(one, point)})
    series, faults = list(chart.series), dict[str, list[str]]()
    largest = caption.largest_size() if dots else None
    for k, given in summaries.items():
        one = _described(given, caption)
        groups = {own: caption.size(own, names) for own in dict.fromkeys(_names(one, point) for point in one.points)}
        points, contradicted = [], False
        for j, point in enumerate(one.points):
            seen = witness(chart, one, point, dots[k, j]) if (k, j) in dots else None
            fields, code = _sized(one, point, groups[_names(one, point)].value, largest, seen)
            points.append(point.model_copy(update=fields))
            contradicted |= code == "meaning_disagrees"
            if code:
                faults.setdefault(code, []).append(point.id)
        words = tuple(dict.fromkeys([*one.stated, *(word for size in groups.values() for word in size.words)]))
        undone = {"error_bars": given.error_bars, "ci_level": None} if contradicted else {}
        series[k] = one.model_copy(update={"points": tuple(points), "stated": words} | undone)
    figure = replace(finding.figure, structure=chart.model_copy(update={"series": tuple(series)}))
    return replace(finding, figure=figure, problems=(*finding.problems, *(_problem(*one) for one in faults.items())))


def _is_summary(series: Series, dotted: bool) -> bool:
    barred = any((point.low, point.high) != (None, None) for point in series.points)
    return series.role == "data" and (barred or dotted or series.mark == "box")


def _names(series: Series, point: Datum) -> tuple[str, ...]:
    return tuple(name for name in (series.name, point.x) if isinstance(name, str) and name)


def _described(series: Series, caption: Caption) -> Series:
    """A meaning that a hint or the file has given is kept."""
    drawing: Drawing = "band" if series.band else _DRAWINGS.get(series.mark, "marker")
    interval, stated = caption.interval(drawing), caption.average(drawing)
    meaning, level = interval.value or ("unknown", None)
    if series.error_bars not in ("unknown", meaning):
        meaning, level = series.error_bars, None
    level = series.ci_level or level
    average = stated.value or "unknown"
    if drawing == "box":  # whose line is the median by convention
        average = "unknown" if stated.words and average != "median" else "median"
    elif not stated.words and meaning in ("sd", "se"):
        average = "mean"
    words = tuple(dict.fromkeys([*interval.words, *stated.words]))
    words = tuple(one for one in words if not any(one != other and one in other for other in words))
    return series.model_copy(update={"error_bars": meaning, "ci_level": level, "average": average, "stated": words})


def _sized(
    series: Series, point: Datum, n: int | None, largest: int | None, seen: Witness | None
) -> tuple[dict[str, Any], str]:
    """A point's n and what its dots say, and the code of any problem. Too few dots are none: some may be hidden.

    None is hidden among as many as the `largest` n of the caption.
    """
    if point.n_basis == "user":
        return {}, ""
    fields: dict[str, Any] = {"n": n, "n_basis": "caption" if n else None}
    if seen is None:
        return fields | {"dots": None, "dots_agree": None}, ""
    stated = series.mark != "box" and series.error_bars != "unknown" and (point.low, point.high) != (None, None)
    agree = seen.centred and (not stated or series.error_bars in seen.meanings)
    fields |= {"dots": seen.count, "dots_agree": agree}
    if n and n != seen.count and (seen.complete or seen.count > n):
        return fields | {"n": None, "n_basis": None}, "n_disagrees"
    if not agree and seen.meanings and n in (None, seen.count):
        return fields, "meaning_disagrees"
    if n is None and agree and seen.count == largest:
        return fields | {"n": largest, "n_basis": "both"}, ""
    if n == seen.count:
        return fields | {"n_basis": "both"}, "" if agree or n < 2 else "dots_disagree"
    return (fields | {"n": seen.count, "n_basis": "dots"} if seen.complete else fields), ""


def _problem(code: str, ids: Sequence[str]) -> Problem:
    groups = f"{len(ids)} group{'s' * (len(ids) > 1)}"
    return Problem(code=code, message=_MESSAGES[code].format(groups), elements=tuple(ids))
