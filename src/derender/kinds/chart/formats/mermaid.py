"""A Gantt chart as Mermaid. Any character that could be syntax is written as an entity, so labels stay text."""

from __future__ import annotations

import re

from derender.kinds.base import Figure
from derender.kinds.chart.doubts import doubts_of
from derender.kinds.chart.structure import Chart, Datum

# What Mermaid's lexer takes for a keyword or a date at the start of a line, whatever follows it.
_KEYWORD = re.compile(
    r"\d|acc(title|descr)|axisformat|call|click|dateformat|excludes|gantt|href|includes|inclusiveenddates|section"
    r"|tickinterval|title|todaymarker|topaxis|week(day|end)|(mon|tues|wednes|thurs|fri|satur|sun)day",
    re.IGNORECASE,
)


def write_mermaid(figure: Figure[Chart]) -> str:
    chart, doubts = figure.structure, doubts_of(figure)
    if chart.type != "gantt":
        raise ValueError(f"Of charts, only a Gantt chart has a mermaid form, and this is a {chart.type} chart.")
    points = [point for series in chart.series for point in series.points]
    if any(isinstance(point.start, str) for point in points):
        timed = any("T" in str(end) for point in points for end in (point.start, point.end))
        settings = ["dateFormat YYYY-MM-DD" + "THH:mm" * timed] + ["axisFormat %Y-%m-%d %H:%M"] * timed
    elif all(0 <= float(end or 0) < 1e9 for point in points for end in (point.start, point.end)):
        settings = ["dateFormat x", "axisFormat %s"]  # Mermaid knows only time, so numbers are seconds.
    else:
        raise ValueError("Mermaid's Gantt chart has no axis for negative or such large numbers.")
    lines = [f"title {_text(chart.title)}"] * bool(chart.title) + [*settings, "todayMarker off"]
    for series in chart.series:
        lines += [f"section {_text(series.name)}"] * (bool(series.name) or len(chart.series) > 1)
        for point in series.points:
            doubt = doubts.of(series, point)
            lines += [f"%% in doubt: {doubt}", _task(point)] if doubt else [_task(point)]
    return "gantt\n" + "".join(f"    {line}\n" for line in lines)


def _task(point: Datum) -> str:
    start, end = (at if isinstance(at, str) else round(1000 * (at or 0)) for at in (point.start, point.end))
    length = end if isinstance(end, str) else f"{end - int(start)}ms"
    return f"{_text(str(point.x))} :{'milestone, ' * (start == end)}{start}, {length}"


def _text(words: str) -> str:
    words = " ".join("".join(c if c.isprintable() else " " for c in words).split()) or "\N{NO-BREAK SPACE}"
    risky = bool(_KEYWORD.match(words))
    return "".join(
        c if (c.isalnum() or c in " ,.()/?!'+") and not (risky and k == 0) else f"#{ord(c)};"
        for k, c in enumerate(words)
    )
