"""Office's own charts, from their XML (ECMA-376 part 1, section 21.2).

A chart keeps a copy of its values, which is what Word and PowerPoint draw. Excel draws the cells themselves. Series and
categories that a chart's filter hides are kept in its extensions, which are never read.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean, stdev
from typing import Any, Literal, NamedTuple
from xml.etree.ElementTree import Element

from derender.scene.base import Colour
from derender.scene.words import one_line
from derender.sources.embedded.model import StoredAxis, StoredChart, StoredPoint, StoredSeries
from derender.sources.limits import InputError
from derender.sources.markup import local_name
from derender.sources.office.attributes import child, children, is_on, number, share, value, whole_number
from derender.sources.office.tables import text_in
from derender.sources.office.workbook import DAYS_TO_1970, MOST_CELLS, Cell, Workbook, is_date, is_percentage, text_of

Mark = Literal["bar", "line", "area", "scatter", "pie"]
MARKS: dict[str, Mark] = {
    "bar": "bar", "line": "line", "area": "area", "scatter": "scatter", "pie": "pie", "doughnut": "pie", "ofPie": "pie",
    "bubble": "scatter", "radar": "line", "stock": "scatter", "surface": "line",
}  # fmt: skip
MOST_SERIES, MOST_POINTS, MOST_LEVELS = 255, 100_000, 10  # Office's own limit; in all; of categories
ACCENTS: list[Colour] = [(68, 114, 196), (237, 125, 49), (165, 165, 165), (255, 192, 0), (91, 155, 213), (112, 173, 71)]
_SCHEME = {"tx1": "dk1", "bg1": "lt1", "tx2": "dk2", "bg2": "lt2"}
_SIDES: dict[tuple[bool, bool], Any] = {
    (True, False): "bottom", (True, True): "top", (False, False): "left", (False, True): "right"
}  # fmt: skip


class Plot(NamedTuple):
    """One group of series of one type."""

    element: Element
    type: str
    x_axis: int
    y_axis: int

    @property
    def is_stacked(self) -> bool:
        return value(child(self.element, "grouping")) in ("stacked", "percentStacked")

    @property
    def is_of_shares(self) -> bool:
        return value(child(self.element, "grouping")) == "percentStacked"


def parse_chart(space: Element, theme: Element | None, book: Workbook | None) -> StoredChart | None:
    """None if it shows no value. Raises InputError."""
    return _Parser(space, theme, book).chart()


class _Parser:
    def __init__(self, space: Element, theme: Element | None, book: Workbook | None) -> None:
        self._chart, self._book = child(space, "chart"), book
        self._from_1904 = book.from_1904 if book else is_on(child(space, "date1904"))
        self._scheme = {local_name(one.tag): _rgb(child(one, "*")) for one in children(theme, ".//clrScheme/*")}
        self._axes: list[StoredAxis] = []
        self._indices: dict[str, int] = {}  # of the axes, by their ids in the file
        self._piles: dict[tuple[Element, float, bool], float] = {}
        self._left = MOST_POINTS

    def chart(self) -> StoredChart | None:
        if len(children(self._chart, "plotArea/*/ser")) > MOST_SERIES:
            raise InputError("too_large", f"A chart is past the limit of {MOST_SERIES} series.")
        series, hole = list[StoredSeries](), 0.0
        for group in children(self._chart, "plotArea/*"):
            type = re.sub(r"(3D)?Chart$", "", local_name(group.tag))
            members = sorted(children(group, "ser"), key=lambda one: whole_number(value(child(one, "order"))))
            # Of a pie's series only the first is drawn, and a pie is drawn only on its own.
            if type in MARKS and members and all((one.mark == "pie") == (MARKS[type] == "pie") for one in series):
                plot = self._plot(group, type, members[0])
                drawn = members[:1] if type in ("pie", "ofPie") else members
                series += [one for member in drawn for one in self._series(member, plot) if one.points]
                hole = share(value(child(group, "holeSize")) or "50", 100) if type == "doughnut" else hole
        title = self._text(child(self._chart, "title/tx"))
        return StoredChart(title, tuple(self._axes), tuple(series), min(max(hole, 0), 0.9)) if series else None

    def _plot(self, group: Element, type: str, first: Element) -> Plot:
        if MARKS[type] == "pie":
            self._axes = self._axes or [StoredAxis("x", "bottom", "category", categories=self._labels(first))]
            return Plot(group, type, 0, 0)
        named = {
            value(child(one, "axId")): one for one in children(self._chart, "plotArea/*") if one.tag.endswith("Ax")
        }
        ids = [*(value(one) for one in children(group, "axId")), "x", "y"][:2]
        upright, plot = value(child(group, "barDir")) != "bar", Plot(group, type, 0, 0)
        for id, role in zip(ids, ("x", "y"), strict=True):
            if role + id not in self._indices:
                axis = self._x_axis(named.get(id), first) if role == "x" else self._y_axis(named.get(id), first, plot)
                is_second = any(other.role == role for other in self._axes)
                axis = replace(axis, side=_SIDES[(role == "x") == upright, is_second])
                # A second axis of values comes with a second axis of the same categories, which is not drawn.
                twins = [k for k, other in enumerate(self._axes) if role == "x" and _is_twin(other, axis)]
                self._indices[role + id] = twins[0] if twins else len(self._axes)
                self._axes += [] if twins else [axis]
        return Plot(group, type, self._indices[f"x{ids[0]}"], self._indices[f"y{ids[1]}"])

    def _axis(self, element: Element | None, role: Literal["x", "y"], format: str) -> StoredAxis:
        """Of numbers. One that is formatted as per cents has its values so."""
        own = child(element, "numFmt")
        format = format if own is None or value(own, "sourceLinked") in ("1", "true") else value(own, "formatCode")
        unit, factor = ("%", 100) if is_percentage(format) else ("", 1)
        low, high = (number(value(child(element, f"scaling/{end}"))) for end in ("min", "max"))
        title = "" if is_on(child(element, "delete")) else self._text(child(element, "title/tx"))
        reverse = value(child(element, "scaling/orientation")) == "maxMin"
        scale: Any = "linear" if child(element, "scaling/logBase") is None else "log"
        if role == "x" and is_date(format):
            scale = "date"
            low, high = (None if end is None else end - DAYS_TO_1970[self._from_1904] for end in (low, high))
        return StoredAxis(role, "left", scale, title, unit, low and low * factor, high and high * factor, reverse)

    def _y_axis(self, element: Element | None, first: Element, plot: Plot) -> StoredAxis:
        """Stacks of shares keep their own values, which the axis's per cents and limits are not of."""
        axis = self._axis(element, "y", _format(self._values(first, "val", "yVal")))
        return replace(axis, unit="", low=None, high=None) if plot.is_of_shares else axis

    def _x_axis(self, element: Element | None, first: Element) -> StoredAxis:
        cells, name = self._values(first, "cat", "xVal"), "" if element is None else local_name(element.tag)
        axis, has_text = self._axis(element, "x", _format(cells)), any(isinstance(one.content, str) for one in cells)
        if name == "dateAx" and is_date(_format(cells)) and not has_text:
            return self._axis(_without_format(element), "x", "yyyy")
        if name == "valAx":
            return axis
        return replace(axis, scale="category", unit="", low=None, high=None, categories=self._labels(first))

    def _labels(self, series: Element) -> tuple[str, ...]:
        """The outer levels come first. Each of their labels stands until the next."""
        count, levels = len(self._values(series, "val")), []
        for depth, cells in enumerate(self._levels(child(series, "cat"))):
            texts = [one_line(text_of(cell, self._from_1904)) for cell in cells]
            texts += [""] * (count - len(texts))
            for k in range(1, len(texts) if depth else 0):
                texts[k] = texts[k] or texts[k - 1]
            levels.append(texts)
        labels = [" ".join(filter(None, parts)) for parts in zip(*reversed(levels), strict=False)]
        return tuple(labels or map(str, range(1, count + 1)))

    def _levels(self, source: Element | None) -> list[list[Cell]]:
        """The innermost first. Any but a range of categories has one."""
        formula, levelled = _formula(source), child(source, "multiLvlStrRef") is not None
        hidden_too = (only := child(self._chart, "plotVisOnly")) is not None and not is_on(only)
        if self._book and (rows := self._book.cells(formula, hidden_too)) is not None:
            if rows and min(len(rows), len(rows[0])) > 1 and (levelled or len({len(row) for row in rows}) == 1):
                lines = rows if len(rows[0]) > len(rows) and not levelled else zip(*rows, strict=False)
                return [list(line) for line in lines][::-1][:MOST_LEVELS]
            return [[cell for row in rows for cell in row]]
        holder = next((one for path in ("*/*", "*") for one in children(source, path) if _is_cache(one)), None)
        count = whole_number(value(child(holder, "ptCount")))
        parts = children(holder, "lvl")[:MOST_LEVELS] or ([] if holder is None else [holder])
        return [_cached(part, count, local_name(part.tag).startswith("num")) for part in parts]

    def _values(self, holder: Element | None, *names: str) -> list[Cell]:
        sources = [source for name in names for source in children(holder, name)]
        return next(iter(self._levels(sources[0])), []) if sources else []

    def _text(self, holder: Element | None) -> str:
        own = [one.text or "" for one in children(holder, "v")]
        own += [text_of(cell, self._from_1904) for cell in next(iter(self._levels(holder)), [])]
        return text_in(child(holder, "rich")) or one_line(" ".join(own))

    def _series(self, series: Element, plot: Plot) -> Iterator[StoredSeries]:
        """A series that is drawn with no fill and no line only holds others up, as in a waterfall."""
        mark, lined = MARKS[plot.type], child(series, "spPr/ln/noFill") is None
        marked = value(child(series, "marker/symbol")) != "none"
        if plot.type == "scatter" and lined and value(child(plot.element, "scatterStyle")) != "marker":
            mark = "line"
        elif plot.type == "line" and not lined:
            mark = "scatter"
        points = tuple(self._points(series, plot))
        filled = child(series, "spPr/noFill") is None and _opacity(child(series, "spPr/solidFill")) > 0
        outlined = child(series, "spPr/ln/solidFill") is not None
        is_solid = plot.type == "bubble" or mark in ("bar", "area")
        if not (filled or outlined if is_solid else lined or marked or plot.type == "stock"):
            return
        colour = self._colour(series) or self._accent(whole_number(value(child(series, "idx"))))
        meanings: dict[str, Any] = {"stdDev": "sd", "stdErr": "se"}
        meaning = meanings.get(value(child(_bars(series, "y"), "errValType")), "unknown")
        name = self._text(child(series, "tx"))
        yield (
            own := StoredSeries(name, mark, plot.x_axis, plot.y_axis, points, colour, plot.is_stacked, marked, meaning)
        )
        if plot.type == "bubble":
            yield self._sizes(series, own)

    def _sizes(self, series: Element, own: StoredSeries) -> StoredSeries:
        """A bubble's third value is a series of its own."""
        axis = StoredAxis("y", "right", "linear", "size")
        self._axes += [] if axis in self._axes else [axis]
        sizes, shown = _numbers(self._values(series, "bubbleSize")), {(point.x, point.y) for point in own.points}
        places = zip(self._xs(series, self._axes[own.x_axis]), self._ys(series, self._axes[own.y_axis]), strict=False)
        points = [
            StoredPoint(x or 0, size) for (x, y), size in zip(places, sizes, strict=False) if size and (x, y) in shown
        ]
        return replace(own, name=f"{own.name} size".strip(), y_axis=self._axes.index(axis), points=tuple(points))

    def _ys(self, series: Element, axis: StoredAxis) -> list[float | None]:
        return _numbers(self._values(series, "val", "yVal"), axis.unit)

    def _xs(self, series: Element, axis: StoredAxis) -> list[float | None]:
        """With any text among the x of a scatter plot, Office counts the points instead."""
        cells, count = self._values(series, "xVal", "cat"), len(self._values(series, "val", "yVal"))
        if axis.scale == "category":
            return list(map(float, range(min(count, len(axis.categories)))))
        if not cells or any(
            isinstance(cell.content, str) and cell.content.strip() not in ("", "#N/A") for cell in cells
        ):
            return list(map(float, range(1, count + 1)))
        origin = DAYS_TO_1970[self._from_1904] if axis.scale == "date" else 0
        return [None if x is None else x - origin for x in _numbers(cells, axis.unit)]

    def _points(self, series: Element, plot: Plot) -> Iterator[StoredPoint]:
        """A point beyond an axis's fixed limits is not drawn. A bar is, as far as the limit."""
        x_axis, y_axis, mark = self._axes[plot.x_axis], self._axes[plot.y_axis], MARKS[plot.type]
        xs, ys = self._xs(series, x_axis), self._ys(series, y_axis)
        self._left -= len(ys)
        if self._left < 0:
            raise InputError("too_large", f"A chart is past the limit of {MOST_POINTS:,} points.")
        y_bars, x_bars = self._ends(_bars(series, "y"), ys, y_axis), self._ends(_bars(series, "x"), xs, x_axis)
        looks = {whole_number(value(child(one, "idx"))): one for one in children(series, "dPt")}
        bridged, gap = value(child(self._chart, "dispBlanksAs")) == "span", False
        for k, (x, y) in enumerate(zip(xs, ys, strict=False)):
            base = self._piles.get(pile := (plot.element, x or 0, mark == "bar" and (y or 0) < 0), 0.0)
            if plot.is_stacked and y:
                self._piles[pile] = base + y
            is_clear = mark in ("bar", "pie") and _is_clear(looks.get(k))
            if x is None or y is None or is_clear or not (_holds(x_axis, x) and _shows(y_axis, mark, base, y)):
                gap = gap or not (bridged and y is None)
                continue
            colour = self._colour(looks.get(k)) or (self._accent(k) if mark == "pie" else None)
            yield StoredPoint(x, y, *y_bars.get(k, (None, None)), *x_bars.get(k, (None, None)), gap, base, colour)
            gap = False

    def _ends(
        self, bars: Element | None, values: Sequence[float | None], axis: StoredAxis
    ) -> Mapping[int, tuple[float | None, float | None]]:
        """The ends of the error bar of each point. Bars of the standard deviation all stand about the mean."""
        known = {k: one for k, one in enumerate(values) if one is not None}
        if bars is None or not known or axis.scale == "category" or child(bars, "spPr/ln/noFill") is not None:
            return {}
        type, sides = value(child(bars, "errValType")) or "fixedVal", value(child(bars, "errBarType")) or "both"
        amount, mean = number(value(child(bars, "val"))), fmean(known.values())
        spread = stdev(known.values()) if len(known) > 1 and type.startswith("std") else 0.0
        own = {side: _numbers(self._values(bars, side), axis.unit) for side in ("minus", "plus")}

        def end(k: int, side: str) -> float | None:
            reach = {
                "fixedVal": (amount or 0) * (100 if axis.unit == "%" else 1),
                "percentage": abs(known[k]) * (amount or 0) / 100,
                "stdDev": spread * (1 if amount is None else amount),
                "stdErr": spread / math.sqrt(len(known)),
            }.get(type, own[side][0] if len(own[side]) == 1 else own[side][k] if k < len(own[side]) else None)
            if reach is None or sides not in ("both", side):
                return None
            return _tidy((mean if type == "stdDev" else known[k]) + (reach if side == "plus" else -reach))

        return {k: (end(k, "minus"), end(k, "plus")) for k in known}

    def _colour(self, holder: Element | None) -> Colour | None:
        paths = "spPr/solidFill/*", "spPr/ln/solidFill/*", "marker/spPr/solidFill/*"
        colour = next((one for path in paths for one in children(holder, path)), None)
        return _rgb(colour) or self._scheme.get(_SCHEME.get(value(colour), value(colour)))

    def _accent(self, index: int) -> Colour:
        return self._scheme.get(f"accent{index % len(ACCENTS) + 1}") or ACCENTS[index % len(ACCENTS)]


def _formula(source: Element | None) -> str:
    return "".join(one.text or "" for one in children(source, "*/f"))


def _is_cache(element: Element) -> bool:
    return local_name(element.tag).endswith(("Cache", "Lit"))


def _cached(holder: Element, count: int, numeric: bool) -> list[Cell]:
    points = {whole_number(point.get("idx")): point for point in children(holder, "pt")}
    if (count := max(count, max(points, default=-1) + 1)) > MOST_CELLS:
        raise InputError("too_large", f"A chart is past the limit of {MOST_POINTS:,} points.")
    cells, format = [Cell()] * count, "".join(one.text or "" for one in children(holder, "formatCode"))
    for k, point in points.items():
        text = "".join(one.text or "" for one in point)
        cells[k] = Cell(number(text) if numeric and number(text) is not None else text, point.get("formatCode", format))
    return cells


def _format(cells: Sequence[Cell]) -> str:
    return next((cell.format for cell in cells if isinstance(cell.content, float)), "")


def _without_format(axis: Element | None) -> Element:
    plain = Element("")
    plain.extend(part for part in children(axis, "*") if local_name(part.tag) != "numFmt")
    return plain


def _numbers(cells: Sequence[Cell], unit: str = "") -> list[float | None]:
    numbers = [cell.content if isinstance(cell.content, float) else None for cell in cells]
    return [one and _tidy(100 * one) for one in numbers] if unit == "%" else numbers


def _tidy(value: float) -> float:
    """Without the noise that arithmetic leaves in its last places."""
    return float(f"{value:.15g}")


def _rgb(colour: Element | None) -> Colour | None:
    digits = value(colour, "lastClr") or value(colour)
    if not re.fullmatch("[0-9A-Fa-f]{6}", digits):
        return None
    red, green, blue = bytes.fromhex(digits)
    return red, green, blue


def _opacity(fill: Element | None) -> float:
    return min((share(value(alpha), 100_000) for alpha in children(fill, "*/alpha")), default=1)


def _is_clear(point: Element | None) -> bool:
    return child(point, "spPr/noFill") is not None and child(point, "spPr/ln/solidFill") is None


def _bars(series: Element, direction: str) -> Element | None:
    return next((one for one in children(series, "errBars") if (value(child(one, "errDir")) or "y") == direction), None)


def _is_twin(first: StoredAxis, second: StoredAxis) -> bool:
    return not second.title and replace(second, side=first.side, title=first.title) == first


def _holds(axis: StoredAxis, value: float) -> bool:
    within = (axis.low is None or value >= axis.low) and (axis.high is None or value <= axis.high)
    return within and (axis.scale != "log" or value > 0) and (axis.scale != "date" or abs(value) < 700_000)


def _shows(axis: StoredAxis, mark: Mark, base: float, value: float) -> bool:
    return _holds(replace(axis, low=None, high=None) if mark in ("bar", "area", "pie") else axis, base + value)
