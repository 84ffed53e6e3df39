"""One claimed series beside one that was read."""

from __future__ import annotations

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from derender.kinds.chart.claims.layouts import Entry
from derender.kinds.chart.claims.names import TOTALS, likeness, spellings, to_day
from derender.kinds.chart.elements import box_of, point_id
from derender.kinds.chart.formats.tables import digits, show
from derender.kinds.chart.numbers import parse_clock
from derender.kinds.chart.structure import Axis, Chart, Datum, to_clock
from derender.kinds.reasoning import Difference
from derender.scene.base import Array
from derender.sources.sheets import Number, to_number

# A renderer snaps marks to whole pixels, so no measured value is surer than this.
LEAST_ERROR_PX = 0.75
# A claim may round a measured value, by as much as moves its mark this far.
MOST_ROUNDING_PX = 1.5
# Within this many times its error, a measured value is too near to be called wrong.
DOUBT_ERRORS = 2.0
SAME_X_PX = 2.5
SAME_MARKER_PX = 10.0  # a scatter point that is further off is another one
SLICE_ERROR_SHARE = 0.003  # of the whole pie: about a degree
SCALE_WORDS = {1e3: r"thousand|\b000|\bk(?:[a-z]{1,2})?\b", 1e6: r"million|\bm(?:n|io)?\b", 1e9: r"billion|\bbn?\b"}
MOST_NEAR_LABELS = 250_000  # pairs of labels that are compared letter by letter


class Custom(NamedTuple):
    """How the claim writes numbers and dates."""

    point: str = "."
    day_first: bool = False


@dataclass
class Outcome:
    matched: int = 0
    differences: list[Difference] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, other: Outcome) -> None:
        self.matched += other.matched
        self.differences += other.differences
        self.notes += other.notes


def quoted(text: str) -> str:
    return json.dumps(text.strip()[:80], ensure_ascii=False)


def _per_pixel(axis: Axis, pixel: float) -> float:
    return abs(axis.value_at(pixel + 0.5) - axis.value_at(pixel - 0.5))


class Comparison:
    def __init__(self, chart: Chart, index: int, custom: Custom, tolerance: float) -> None:
        self.chart, self.index, self.custom, self.tolerance = chart, index, custom, tolerance
        self.series = chart.series[index]
        self.points = self.series.points
        self.x, self.y = chart.axis(self.series.x_axis), chart.axis(self.series.y_axis)
        self.joined = self.series.mark in ("line", "area") and len(self.points) > 1

    def judge(self, entries: Sequence[Entry]) -> Outcome:
        outcome = self._judge(entries)
        counts = not any("%" in entry.fields.get("y", "") for entry in entries)
        if outcome.differences and self.series.mark == "pie" and self.chart.unit == "%" and counts:
            shared = self._judge(self._as_shares(entries))
            if not shared.differences:
                return Outcome(
                    shared.matched, [], ["The pie shows shares, so the claim's values were taken as shares."]
                )
        return outcome

    def _as_shares(self, entries: Sequence[Entry]) -> list[Entry]:
        numbers = (self._number(entry.fields.get("y", "")) or Number(0, 0) for entry in entries)
        values = [number.value * number.factor for number in numbers]
        total = sum(values) or 1
        shares = (f"{100 * value / total:.6f}".replace(".", self.custom.point) for value in values)
        return [entry._replace(fields={"y": share}) for entry, share in zip(entries, shares, strict=True)]

    def _judge(self, entries: Sequence[Entry]) -> Outcome:
        labelled = self.x is None or self.x.scale == "category"
        places = np.array(self._on_clock(entries) or [self._across(entry.x) for entry in entries])
        pairs = self._by_label(entries) if labelled else self._by_place(entries, places)
        outcome = Outcome()
        for i, entry in enumerate(entries):
            if i in pairs:
                faults = list(self._faults(entry, pairs[i], self.points[pairs[i]]))
                faults += self._misspelt(entry, pairs[i]) if labelled else []
                # On a steep line, a small difference in x is a large one in y.
                between = self._on_line(entry, places[i]) if faults and not labelled else None
                faults = [] if between and not list(self._faults(entry, *between)) else faults
            elif between := self._on_line(entry, places[i]):
                faults = list(self._faults(entry, *between))
            elif self._is_too_small(entry, places[i]):
                continue
            elif entry.x.casefold() in TOTALS:
                outcome.notes.append(f"The claim's {quoted(entry.x)} is not in the picture, and was not compared.")
                continue
            else:
                message = (
                    f"The claim's {quoted(entry.fields.get('y', ''))} at {quoted(entry.x)} has no mark in the picture."
                )
                certain = not self._is_covered(places[i], self._up(entry))
                faults = [Difference(type="extra", message=message, line=entry.line, claimed=entry.x, certain=certain)]
            outcome.matched += not faults
            outcome.differences += faults
        for j in self._unclaimed(set(pairs.values()), entries, places):
            point = self.points[j]
            message = f"The claim lacks {show(point.y) or 'the mark'} at {quoted(show(point.x))}."
            # A line that ends in a cap or a marker may be read as running on a little.
            beside = self.joined and (np.abs(places - self._line[0][j]) <= SAME_MARKER_PX).any()
            certain = not (beside and j in (0, len(self.points) - 1))
            outcome.differences.append(self._at(j, type="missing", message=message, shown=point.y, certain=certain))
        return outcome

    def _is_covered(self, place: float, height: float) -> bool:
        """Whether another series' marker or vertex lies where a claimed one would, and may hide it."""
        at = (place, height) if self.x and self.x.horizontal else (height, place)
        others = (one for one in self.chart.series if one is not self.series and one.mark in ("line", "scatter"))
        return any(math.dist(at, point.at) < SAME_MARKER_PX for one in others for point in one.points)

    def _is_too_small(self, entry: Entry, place: float) -> bool:
        """A bar or a slice of nothing leaves no ink."""
        number = self._number(entry.fields.get("y", ""))
        if number is None or self.series.mark not in ("bar", "pie"):
            return False
        if self.y is None:
            return number.value == 0
        return math.isfinite(place) and (not number.value or abs(self._up(entry) - _pixel(self.y, 0)) <= LEAST_ERROR_PX)

    def _at(self, j: int, **facts: Any) -> Difference:
        box = box_of(self.chart, self.series, self.points[j])
        return Difference.model_validate({"element": str(point_id(self.index, j)), "box": box} | facts)

    def _number(self, text: str) -> Number | None:
        """A cell that can only be read by the other custom is read by that."""
        return to_number(text, self.custom.point) or to_number(text, "," if self.custom.point == "." else ".")

    def _on_clock(self, entries: Sequence[Entry]) -> list[float]:
        """The pixels of times of day, if they are such. One that is there twice is a day later the second time."""
        times = [parse_clock([entry.x])[0] for entry in entries] if self.x and self.x.clock else []
        if not self.x or None in times:
            return []
        firsts = [self.x.number_of(to_clock(time or 0, seconds=True)) for time in times]
        return [_pixel(self.x, hours + 24 * firsts[:k].count(hours)) for k, hours in enumerate(firsts)]

    def _across(self, label: str) -> float:
        """The pixel along the x axis, or NaN."""
        if self.x is None:
            return math.nan
        if self.x.scale == "category":
            return next((tick.at for tick in self.x.ticks if spellings(tick.label) & spellings(label)), math.nan)
        if self.x.scale == "date":
            return _pixel(self.x, to_day(label, self.custom.day_first))
        if ends := [self._number(end) for end in label.replace("–", "-").split("-")] * (not self._number(label)):
            middle = sum(end.value for end in ends if end) / 2  # of a bin, as in 10-20
            return _pixel(self.x, middle if len(ends) == 2 and all(ends) else None)
        number = self._number(label)
        return _pixel(self.x, number and number.value * number.factor)

    def _place(self, point: Datum) -> float:
        if self.x is None or self.x.scale == "category":
            return point.at[0 if self.x is None or self.x.horizontal else 1]
        return _pixel(self.x, self.x.number_of(point.x, point.at))

    def _up(self, entry: Entry) -> float:
        number = self._number(entry.fields.get("y", ""))
        return _pixel(self.y, number and number.value * number.factor)

    def _by_label(self, entries: Sequence[Entry]) -> dict[int, int]:
        """The same label first, then the likest, and last the marks that have none, in their order."""
        waiting: dict[str, list[int]] = defaultdict(list)
        for j, point in enumerate(self.points):
            for spelling in spellings(show(point.x)):
                waiting[spelling].append(j)
        pairs: dict[int, int] = {}
        free = dict.fromkeys(range(len(self.points)))
        for i, entry in enumerate(entries):
            if same := [j for spelling in spellings(entry.x) for j in waiting.get(spelling, ()) if j in free]:
                pairs[i] = min(same)
                del free[pairs[i]]
        rest = [i for i in range(len(entries)) if i not in pairs]
        if len(rest) * len(free) <= MOST_NEAR_LABELS:
            near = [(likeness(entries[i].x, show(self.points[j].x)), i, j) for i in rest for j in free]
            for like, i, j in sorted(near, key=lambda found: -found[0]):
                if like and i not in pairs and j in free:
                    pairs[i] = j
                    del free[j]
        unlabelled = [j for j in free if self.points[j].x == ""]
        return pairs | dict(zip((i for i in rest if i not in pairs), unlabelled, strict=False))

    def _misspelt(self, entry: Entry, j: int) -> list[Difference]:
        shown = show(self.points[j].x)
        if not shown or likeness(entry.x, shown) == 1:
            return []
        message = f"The claim says {quoted(entry.x)}, where the picture was read as {quoted(shown)}."
        return [self._at(j, type="name", message=message, certain=False, line=entry.line, claimed=entry.x, shown=shown)]

    def _by_place(self, entries: Sequence[Entry], places: Array) -> dict[int, int]:
        """The nearest pairs first. A bar or a vertex is the same one if its x is, whatever its value."""
        ours, heights, _ = self._line
        order, reach = np.argsort(ours), SAME_X_PX + self.tolerance * (self.chart.frame[2] - self.chart.frame[0])
        rising, candidates = ours[order], []
        for i in np.flatnonzero(np.isfinite(places)).tolist():
            near = order[rising.searchsorted(places[i] - reach) : rising.searchsorted(places[i] + reach, "right")]
            apart = np.hypot(ours[near] - places[i], np.nan_to_num(heights[near] - self._up(entries[i])))
            best = np.argsort(apart)[:4]
            candidates += [(float(apart[k]), i, int(near[k])) for k in best]
        pairs: dict[int, int] = {}
        taken = set()
        for apart_px, i, j in sorted(candidates):
            far = self.series.mark == "scatter" and apart_px > SAME_MARKER_PX + reach and len(entries) != len(ours)
            if i not in pairs and j not in taken and not far:
                pairs[i] = j
                taken.add(j)
        return pairs

    def _on_line(self, entry: Entry, place: float) -> tuple[int, Datum] | None:
        """The point of the line at this x that is nearest to the claim, and the index of a vertex beside it."""
        if not self.joined or self.y is None or not math.isfinite(place):
            return None
        xs, ys, gaps = self._line
        run, rise = np.diff(xs), np.diff(ys)
        shares = np.divide(place - xs[:-1], run, out=np.full_like(run, np.nan), where=run != 0)
        passing = np.flatnonzero((shares >= 0) & (shares <= 1) & ~gaps[1:] & np.isfinite(rise))
        if not passing.size:
            return None
        heights = ys[passing] + shares[passing] * rise[passing]
        best = int(np.nan_to_num(np.abs(heights - self._up(entry))).argmin())
        k, height = int(passing[best]), float(heights[best])
        slope = LEAST_ERROR_PX * abs(rise[k] / run[k]) * _per_pixel(self.y, height)
        error = max(self.points[k].error, self.points[k + 1].error) + float(slope)
        at = (place, height) if self.x and self.x.horizontal else (height, place)
        return k + int(shares[k] > 0.5), Datum(x=entry.x, y=self.y.value_at(height), error=error, at=at)

    @cached_property
    def _line(self) -> tuple[Array, Array, Array]:
        """Each point's pixel along the x axis and along the y axis, and whether the line breaks off before it."""
        xs, ys = [self._place(point) for point in self.points], [_pixel(self.y, point.y) for point in self.points]
        return np.array(xs), np.array(ys), np.array([point.gap for point in self.points])

    def _unclaimed(self, taken: set[int], entries: Sequence[Entry], places: Array) -> list[int]:
        """A plain line's vertex need not be claimed if the claim's own line passes through it."""
        rest = [j for j in range(len(self.points)) if j not in taken]
        ups = np.array([self._up(entry) for entry in entries])
        known = np.isfinite(places) & np.isfinite(ups)
        if not self.joined or self.series.style.marker or known.sum() < 2:
            return rest
        xs, ys, _ = self._line
        order = np.argsort(places[known])
        across, up = places[known][order], ups[known][order]
        within = (xs >= across[0] - SAME_X_PX) & (xs <= across[-1] + SAME_X_PX)
        passed = np.abs(np.interp(xs, across, up) - ys) <= SAME_X_PX
        # A smooth curve has no points of its own: its samples are ours.
        return [j for j in rest if not (within[j] and (self.series.smooth or passed[j]))]

    def _faults(self, entry: Entry, j: int, point: Datum) -> Iterator[Difference]:
        for name, text in entry.fields.items():
            number, shown = self._number(text), getattr(point, name)
            what = f"{text[:40]} at {quoted(entry.x)}" if name == "y" else f"{name} {text[:40]} at {quoted(entry.x)}"
            facts = {"type": "value", "line": entry.line, "claimed": number.value if number else text, "shown": shown}
            facts["box"] = box_of(self.chart, self.series, point)
            if number is None or shown is None:
                why = "which is no number" if number is None else "where no value could be read"
                yield self._at(j, message=f"The claim has {what}, {why}.", certain=number is None, **facts)
                continue
            printed = name == "y" and point.basis in ("printed", "both")
            error, rounding = self._slack(point, name, number, printed)
            off = min(abs(number.value * factor - shown) for factor in (1, number.factor))
            off -= rounding + (self.tolerance + 1e-9) * abs(shown)
            if off > error:
                seen = f"prints {digits(shown)}" if printed else f"shows {shown:.6g} ± {error:.2g}"
                certain = off > DOUBT_ERRORS * error  # Some publishers cut a number off, and do not round it.
                yield self._at(j, message=f"The claim has {what}, and the picture {seen}.", certain=certain, **facts)
            elif abs(number.value - shown) < abs(number.value * number.factor - shown) and not self._is_in(number):
                message = f"The claim has {what}, and the picture shows {shown:.6g}. No title gives the factor."
                yield self._at(j, message=message, certain=False, **facts)

    def _is_in(self, number: Number) -> bool:
        """Whether a title says that the values are in this number's thousands, millions or billions."""
        titles = " ".join([self.chart.title, self.chart.unit, self.series.name, *(x.title for x in self.chart.axes)])
        return bool(re.search(SCALE_WORDS[number.factor], titles, re.IGNORECASE))

    def _slack(self, point: Datum, name: str, claimed: Number, printed: bool) -> tuple[float, float]:
        """The reading's error, and how much the claim may have rounded."""
        if point.basis == "file":
            return 0, claimed.step * claimed.factor / 2
        if printed:
            # The data behind a printed 45.3 may be 45.27.
            step = _printed_step(point)
            return step / 2 * (claimed.step * claimed.factor < step * 0.99), 0
        if name in ("magnitude", "weight"):
            return point.magnitude_error, claimed.step * claimed.factor / 2
        axis = self.x if name.startswith("x_") else self.y
        if axis is None or axis.scale == "category":
            unit = SLICE_ERROR_SHARE * sum(abs(other.y or 0) for other in self.points)
        else:
            unit = _per_pixel(axis, point.at[0 if axis.horizontal else 1])
        error = max(point.x_error if name.startswith("x_") else point.error, LEAST_ERROR_PX * unit)
        return error, min(claimed.step * claimed.factor / 2, MOST_ROUNDING_PX * unit)


def _printed_step(point: Datum) -> float:
    """What the last printed digit counts, in the units of `y`."""
    numbers = (to_number(point.printed or show(point.y), mark) for mark in ".,")
    steps = [n.step * abs((point.y or 0) / n.value) if n.value else n.step for n in numbers if n]
    return min(steps, default=0.0)


def _pixel(axis: Axis | None, value: float | None) -> float:
    if axis is None or value is None or axis.scale == "category" or not axis.holds(value):
        return math.nan
    return axis.pixel_of(value)
