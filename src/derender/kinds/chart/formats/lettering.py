"""A chart's texts in SVG. The structure says what each is, and the scene where and how it was written."""

from __future__ import annotations

import math
from collections import defaultdict

from derender.draw.svg import Attributes, element, escaped, text_element
from derender.kinds.base import Figure
from derender.kinds.chart.formats.tables import show
from derender.kinds.chart.structure import Axis, Chart, Datum, Series, Tick
from derender.scene.base import Point
from derender.scene.model import Text

FONT_PX = 11  # of a text that the scene lacks, such as a name from a hint


class Lettering:
    """Hands out each of the scene's texts once."""

    def __init__(self, figure: Figure[Chart], ink: str) -> None:
        self._chart, self._ink = figure.structure, ink
        self._free = {text.id or f" {k}": text for k, text in enumerate(figure.scene.texts) if text.text}
        self._by_first_word = defaultdict[str, list[str]](list)
        for key, text in self._free.items():
            self._by_first_word["".join(text.text.split()[:1])].append(key)

    def tick(self, axis: Axis, tick: Tick, at: Point) -> str:
        facts: Attributes = {"data-role": "tick-label", "data-value": show(tick.value) or None}
        anchor = {"left": "end", "right": "start"}.get(axis.side, "middle")
        drop = {"top": 0, "bottom": 0.8 * FONT_PX}.get(axis.side, 0.35 * FONT_PX)
        # A label that was outvoted or corrected is still written where its ink is.
        return self._write(tick.label, facts, (at[0], at[1] + drop), tick.ink, {"text-anchor": anchor}, replace=True)

    def axis_title(self, axis: Axis, at: Point) -> str:
        turn = None if axis.horizontal else f"rotate(-90 {at[0]:.1f} {at[1]:.1f})"
        return self._write(axis.title, {"data-role": "axis-title"}, at, axis.ink, {"transform": turn})

    def title(self) -> str:
        x0, y0, x1, _ = self._chart.frame
        return self._write(self._chart.title, {"data-role": "title"}, ((x0 + x1) / 2, max(y0 - FONT_PX, FONT_PX)))

    def legend_title(self) -> str:
        at = next((one.swatch[:2] for one in self._chart.series if one.swatch), self._chart.frame[:2])
        return self._write(self._chart.legend_title, {"data-role": "legend-title"}, (at[0], at[1] - FONT_PX))

    def series_name(self, series: Series) -> str:
        x, y = series.swatch[2:] if series.swatch else series.points[-1].at if series.points else (0, 0)
        return self._write(series.name, {"data-role": "series-name"}, (x + 5, y), series.ink, {"text-anchor": "start"})

    def labels(self, point: Datum, named: bool) -> str:
        x, y = point.at
        name = self._write(show(point.x), {"data-role": "slice-name"}, (x, y + FONT_PX), point.ink) if named else ""
        facts: Attributes = {"data-role": "value-label", "data-value": show(point.y) or None}
        return name + self._write(point.printed, facts, (x, y - 4), point.ink)

    def first_line(self, point: Datum) -> Text | None:
        """Of a point's label, which stays free."""
        keys = self._spelling(show(point.x), point.at, point.ink)
        return self._free[keys[0]] if keys else None

    def notes(self) -> list[str]:
        """All that has not been handed out."""
        return [text_element(text, {"data-role": "note"}) for text in self._free.values()]

    def _write(
        self, words: str, facts: Attributes, at: Point, ink: tuple[str, ...] = (), look: Attributes | None = None,
        replace: bool = False,
    ) -> str:  # fmt: skip
        if not words.strip():
            return ""
        own = [key for key in ink if key in self._free]
        lines = [self._free.pop(key) for key in self._spelling(words, at, ink)]
        if not lines and replace and len(ink) > 2:  # rows of signs, whose headings are written once
            return "".join(text_element(self._free.pop(key), facts) for key in own)
        if not lines and replace and own:
            lines = [self._free[own[0]].model_copy(update={"text": words})]
            self._free = {key: text for key, text in self._free.items() if key not in own}
        if lines:
            return "".join(text_element(line, facts) for line in lines)
        place: Attributes = {"x": at[0], "y": at[1], "font-size": FONT_PX, "fill": self._ink, "text-anchor": "middle"}
        return element("text", facts | place | (look or {}), escaped(words))

    def _spelling(self, words: str, at: Point, own: tuple[str, ...]) -> list[str]:
        """The free texts that spell `words`, line by line: the element's own if they do, or else the nearest."""
        rest, keys = " ".join(words.split()) + " ", list[str]()
        while rest.strip():
            starts = (key for key in self._by_first_word[rest.split()[0]] if key in self._free and key not in keys)
            fitting = [key for key in starts if rest.startswith(self._free[key].text + " ")]
            if not fitting:
                return []
            keys.append(min(fitting, key=lambda key: (key not in own, math.dist(self._free[key].center, at))))
            rest, at = rest[len(self._free[keys[-1]].text) + 1 :], self._free[keys[-1]].center
        return keys
