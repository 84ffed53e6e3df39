"""A chart that was read, scored against its truth."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from derender.kinds.chart.formats.tables import EXTRAS, SPAN, show, wide
from derender.kinds.chart.rms import rms_f1
from derender.kinds.chart.structure import Chart, Datum, Scale, Series, to_days
from derender.kinds.chart.truth import TruePoint, TrueSeries, Truth
from derender.scene.base import Array
from derender.scene.matching import best_pairs

__all__ = ["Truth", "compare_charts"]

TOLERANCE = 0.01  # of an axis's length, which is 3 to 6 pixels in most pictures
SAME_POINT = 0.02  # of the axes: a scatter point that is further off is another one
LEAST_LIKENESS = 0.8  # of two names: one letter in five may be misread
AXIS_OVER_DATA = 1.25  # where an axis's range is not known, it is taken to be this much wider than the data
ROUNDING = 1e-9  # relative: what a float may lose on its way


@dataclass
class Tally:
    true: float = 0
    read: float = 0
    right: int = 0
    exact: int = 0
    inside: list[bool] = field(default_factory=list)  # for each true point that was found

    def __add__(self, other: Tally) -> Tally:
        return Tally(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.true + self.read) if self.true + self.read else 1.0


def compare_charts(truth: Truth, chart: Chart) -> dict[str, float]:
    """docs/bench.md defines the scores. One that does not apply is left out.

    Names are compared without case, spaces or punctuation, and one letter in five may differ, but no digit. An axis
    with no stated range is taken to be a quarter wider than the data and zero. A table is also tried transposed.
    """
    chart = chart.data
    versions = (
        [_columns(truth.table), _columns(list(zip(*truth.table, strict=True)))] if truth.table else [truth.series]
    )
    tally = max((_tally(series, chart.series) for series in versions), key=lambda tally: tally.f1)
    scores = {"cell_f1": tally.f1}
    if truth.table or all(one.x_scale == "category" for one in truth.series):
        scores["rms_f1"] = rms_f1(*_tables(truth, chart))
    scores["exact"] = tally.exact / tally.true if tally.true else 1.0
    return scores | ({"inside": sum(tally.inside) / len(tally.inside)} if tally.inside else {})


def _number(cell: str) -> float | None:
    plain = re.sub(r"[\s,%$€£*]", "", cell).replace("−", "-")
    return float(plain) if re.fullmatch(r"[-+]?(\d{1,30}(\.\d*)?|\.\d+)([eE][-+]?\d\d?)?", plain) else None


def _columns(table: Sequence[Sequence[str]]) -> list[TrueSeries]:
    if not table:
        return []
    values = [0.0, *(value for row in table[1:] for value in map(_number, row[1:]) if value is not None)]
    ends = (AXIS_OVER_DATA * min(values), AXIS_OVER_DATA * max(values)) if any(values) else (0, 1)
    series = []
    for k, name in enumerate(table[0][1:], 1):
        points = tuple(TruePoint(x=row[0], y=y) for row in table[1:] if (y := _number(row[k])) is not None)
        series.append(TrueSeries(name=name, mark="bar", points=points, y_range=ends, x_scale="category"))
    return [one for one in series if one.points]


def _tables(truth: Truth, chart: Chart) -> tuple[Sequence[Sequence[str]], Sequence[Sequence[str]]]:
    table = wide(chart, extras=())
    names = [one.name or header for one, header in zip(chart.series, table.header[1:], strict=True)]
    # The metric takes 45% for 0.45, so a value keeps the sign if it was printed with it.
    signs = ["%" * (bool(truth.table) and any("%" in p.printed for p in one.points)) for one in chart.series]
    rows = [
        [show(x), *(show(y) and show(y) + sign for y, sign in zip(ys, signs, strict=True))] for x, *ys in table.rows
    ]
    if truth.table:
        return truth.table, [["", *names], *rows]
    columns = [{show(point.x): show(point.y) for point in one.points} for one in truth.series]
    labels = dict.fromkeys(label for column in columns for label in column)
    true = [["", *(one.name for one in truth.series)], *([x, *(col.get(x, "") for col in columns)] for x in labels)]
    return true, [["", *(one.name for one in chart.series)], *rows]


def _likeness(true: str, read: str) -> float:
    """Case, spaces and punctuation do not count, and digits must agree: 2018 is not nearly 2019."""
    from rapidfuzz.distance import Indel

    a, b = (re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold()) for text in (true, read))
    if read.endswith(("…", "..")) and len(b) >= 3:
        a = a[: len(b)]
    likeness = float(Indel.normalized_similarity(a, b))
    return likeness if likeness >= LEAST_LIKENESS and re.sub(r"\D", "", a) == re.sub(r"\D", "", b) else 0.0


def _tally(true: Sequence[TrueSeries], read: Sequence[Series]) -> Tally:
    """Series pair by name. One that has no name to go by, or is alone, takes whichever fits it best."""

    def fit(a: TrueSeries, b: Series) -> float:
        return _series(a, b).f1 + ROUNDING if len(true) == 1 or not a.name else _likeness(a.name, b.name)

    pairs = dict(best_pairs(np.array([[fit(a, b) for b in read] for a in true])))
    tallies = [_series(a, read[pairs[i]]) if i in pairs else Tally(len(a.points)) for i, a in enumerate(true)]
    tallies += [
        Tally(read=sum(p.y is not None for p in b.points)) for j, b in enumerate(read) if j not in pairs.values()
    ]
    return sum(tallies, Tally())


class _Calibrated:
    """Gives values as shares of an axis, and NaN for what has no place on it."""

    def __init__(
        self, scale: Scale, ends: tuple[float, float] | None, values: Sequence[float | str], zero: bool = False
    ) -> None:
        self._scale = scale
        known = self._straight(values if ends is None else ends)
        known = np.append(known[np.isfinite(known)], [0] if zero and not ends and scale == "linear" else [])
        self._length = (float(np.ptp(known)) if known.size else 0) * (1 if ends else AXIS_OVER_DATA) or 1

    def __call__(self, values: Sequence[float | str | None]) -> Array:
        return self._straight(values) / self._length

    def _straight(self, values: Sequence[float | str | None]) -> Array:
        numbers = np.array([self._plain(value) for value in values], float)
        return np.log(np.where(numbers > 0, numbers, np.nan)) if self._scale == "log" else numbers

    def _plain(self, value: float | str | None) -> float | None:
        if isinstance(value, str):
            return to_days(value[:16]) if re.match(r"\d{4}-(0[1-9]|1[012])-\d\d", value) else _number(value)
        return value


def _series(true: TrueSeries, read: Series) -> Tally:
    points = [point for point in read.points if point.y is not None]
    x = _Calibrated(true.x_scale, true.x_range, [point.x for point in true.points])
    y = _Calibrated(true.y_scale, true.y_range, [point.y for point in true.points], zero=True)
    tallies = [_judged(_paired(true, points, x, y), len(true.points), len(points), x, y)]
    if read.mark in ("line", "area") and true.mark != "scatter" and len(points) > 1 and true.points:
        tallies.append(_followed(true, points, x, y))
    return max(tallies, key=lambda tally: tally.f1)


def _paired(true: TrueSeries, read: list[Datum], x: _Calibrated, y: _Calibrated) -> list[tuple[TruePoint, Datum]]:
    dx = np.abs(x([p.x for p in true.points])[:, None] - x([p.x for p in read]))
    dy = np.nan_to_num(np.abs(y([p.y for p in true.points])[:, None] - y([p.y for p in read])), nan=1)
    if true.x_scale == "category":
        fits = np.array([[_likeness(show(a.x), show(b.x)) for b in read] for a in true.points]).reshape(dx.shape)
        numeric = np.array([not isinstance(point.x, str) for point in read], bool)
        fits = np.where(numeric & np.isfinite(dx), _same_number(true.points, read, x), fits)
    else:
        fits = (dx <= TOLERANCE) & ((dy <= SAME_POINT) | (true.mark != "scatter"))
    nearness = 1 / (1 + np.hypot(np.nan_to_num(dx), dy) / TOLERANCE)
    return [(true.points[i], read[j]) for i, j in best_pairs(fits * (1 + TOLERANCE * nearness))]


def _same_number(true: Sequence[TruePoint], read: list[Datum], x: _Calibrated) -> Array:
    """Whether a number that was read is a label's, to a small part of the step between labels."""
    places = x([point.x for point in true])
    steps = np.diff(np.unique(places[np.isfinite(places)]))
    return np.asarray(np.abs(places[:, None] - x([p.x for p in read])) <= (0.2 * steps.min() if steps.size else 0))


def _judged(pairs: list[tuple[TruePoint, Datum]], true: float, read: float, x: _Calibrated, y: _Calibrated) -> Tally:
    tally = Tally(true, read)
    for wanted, found in pairs:
        fields = [name for name in ("y", *EXTRAS, *SPAN) if getattr(wanted, name, None) is not None]
        ends = ((x if name.startswith("x_") else y)([getattr(wanted, name), getattr(found, name)]) for name in fields)
        off, noise = abs(wanted.y - (found.y or 0)), ROUNDING * abs(wanted.y)
        tally.right += all(abs(a - b) <= TOLERANCE + ROUNDING for a, b in ends)
        tally.exact += off <= noise
        tally.inside.append(off <= found.error + noise)
    return tally


def _followed(true: TrueSeries, read: list[Datum], x: _Calibrated, y: _Calibrated) -> Tally:
    """A line is right wherever it passes through a true point, whichever vertices it was given by."""
    xs, ys, wanted = x([p.x for p in read]), y([p.y for p in read]), x([p.x for p in true.points])
    if not np.isfinite([*xs, *ys, *wanted]).all():
        return Tally(len(true.points), len(read))
    pairs, run = [], np.diff(xs)
    for point, at, height in zip(true.points, wanted, y([p.y for p in true.points]), strict=True):
        shares = np.clip(np.divide(at - xs[:-1], run, out=np.zeros_like(run), where=run != 0), 0, 1)
        dx, dy = np.abs(xs[:-1] + shares * run - at), np.abs(ys[:-1] + shares * np.diff(ys) - height)
        if (near := dx <= TOLERANCE).any():
            # The crossing itself, unless the line turns back just short of it, as a loop does.
            k = int(np.where(near, dy + np.where(dx > ROUNDING, TOLERANCE, 0), np.inf).argmin())
            pairs.append((point, _between(read[k], read[k + 1], float(shares[k]), true.y_scale)))
    beyond = np.mean((xs < wanted.min() - SAME_POINT) | (xs > wanted.max() + SAME_POINT))
    return _judged(pairs, len(true.points), len(pairs) + float(beyond) * len(true.points), x, y)


def _between(a: Datum, b: Datum, share: float, scale: Scale) -> Datum:
    first, last = a.y or 0, b.y or 0
    y = first * (last / first) ** share if scale == "log" else first + share * (last - first)
    return (a if share < 0.5 else b).model_copy(update={"y": y, "error": a.error + share * (b.error - a.error)})
