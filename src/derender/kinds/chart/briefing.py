"""A chart as a model is given it. Each value stands once, under the words that its token is made of."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from derender.kinds.base import Figure
from derender.kinds.chart.elements import point_id, series_id
from derender.kinds.chart.formats.tables import series_names, show
from derender.kinds.chart.structure import Chart
from derender.kinds.reasoning import Item
from derender.scene.colours import shade_names
from derender.scene.words import one_line

_TOLD_BY_ELEMENTS = re.compile(r"\||$|Not in the table|Of the \d+ points")
_FOOTER = re.compile(r"(?i)(?:details|(?:data )?sources?) ?:")


def brief_chart(figure: Figure[Chart], items: Sequence[Item], description: str) -> str:
    chart, by_id = figure.structure, {item.element.id: item for item in items}
    lines = [line for line in description.split("\n") if not _TOLD_BY_ELEMENTS.match(line)]
    for axis in (axis for axis in chart.axes if axis.drawn):
        labels = [tick.label for tick in sorted(axis.ticks, key=lambda tick: tick.value or 0) if tick.label]
        span = f", {labels[0]} to {labels[-1]}." if labels and axis.scale != "category" else "."
        lead, token = f"{axis.role} axis (", by_id[f"axis-{axis.id}"].token
        lines = [
            f"{token} {line[len(lead) : -1].replace('):', ',', 1)}{span}" if line.startswith(lead + axis.side) else line
            for line in lines
        ]
    colours = shade_names(series.style.color for series in chart.series)
    for k, series in enumerate(chart.series):
        item = by_id[series_id(k)]
        look = f"{colours[series.style.color]} {series.mark}" if series.mark != "pie" else series.mark
        lines.append(
            f"{item.token} {look}" + (item.element.words.partition("points")[2] if series.role == "fit" else "")
        )
    return "\n".join([*lines, *_values(chart, by_id), *_notes(figure, by_id)])


def _notes(figure: Figure[Chart], by_id: dict[str, Item]) -> Iterator[str]:
    """Without the footer that tells the source, and the page's icons beside the plot. The tools still have those."""
    _, _, right, bottom = figure.structure.frame
    texts = [text for text in figure.scene.texts if text.id in by_id and not by_id[text.id].element.essential]
    footer = min((text.box[1] for text in texts if text.box[1] > bottom and _FOOTER.match(text.text)), default=math.inf)
    for text in texts:
        if text.center[1] < footer and not (len(text.text) < 3 and text.box[0] > right + 2 * text.height):
            yield f'{by_id[text.id].token} "{one_line(text.text)}" at {text.center[0]:.0f},{text.center[1]:.0f}'


def _values(chart: Chart, by_id: dict[str, Item]) -> Iterator[str]:
    """Series with the same x make one table."""
    tables: dict[tuple[str, ...], list[tuple[str, list[Item]]]] = defaultdict(list)
    for k, (name, series) in enumerate(zip(series_names(chart), chart.series, strict=True)):
        marks = [by_id[id] for j in range(len(series.points)) if (id := point_id(k, j)) in by_id]
        if marks:
            tables[tuple(show(point.x) or str(j + 1) for j, point in enumerate(series.points))].append((name, marks))
    told = set()
    for xs, columns in tables.items():
        first = columns[0][1][0]
        if first.element.noun not in told:
            told.add(first.element.noun)
            yield f"Tokens are like {first.token}."
        yield "; ".join(["x", *(name for name, _ in columns)])
        for x, *marks in zip(xs, *(marks for _, marks in columns), strict=True):
            yield "; ".join([one_line(x), *map(_cell, marks)])


def _cell(item: Item) -> str:
    """With its token, if that was cut short, changed or numbered."""
    plain = re.fullmatch(rf"\[{item.element.noun} {re.escape(item.element.label)}(?: @\d+)?\]", item.token)
    return item.element.words if plain else f"{item.element.words} {item.token}"
