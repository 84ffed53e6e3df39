"""What each label may be the label of, and how badly it would be placed if it were.

A cost of 1 is about that of standing one letter's height too far away.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from derender.kinds.geometry.canvas import LETTER, turn
from derender.kinds.geometry.read.labels import Label
from derender.kinds.geometry.read.leaders import Leaders
from derender.kinds.geometry.read.marks import Sweep
from derender.kinds.geometry.read.plan import ON_PX, Plan, Wedge
from derender.kinds.geometry.read.strokes import Bow, Straight, distance
from derender.kinds.geometry.wording import point_name


class Slot(NamedTuple):
    """Something that takes one label."""

    type: Literal["point", "spot", "line", "length", "diameter", "angle", "reflex", "arc", "arc length"]
    points: tuple[int, ...]
    stroke: int = -1


class Option(NamedTuple):
    cost: float
    slot: Slot
    naming: bool = False  # whether the label is a name, which may stand beside a measure


class Slots:
    def __init__(self, plan: Plan, labels: Sequence[Label], leaders: Leaders, sweeps: Sequence[Sweep]) -> None:
        self.plan, self.leaders = plan, leaders
        self.numbers = {int(label.text) for label in labels if re.fullmatch(r"[0-9]{1,2}", label.text)}
        self.named = {p for p, at in enumerate(plan.at) if any(x.is_name and x.gap(at) < 0.8 * LETTER for x in labels)}
        self.lettered = sum(label.is_name for label in labels)
        values = [label.value for label in labels if label.value and not label.is_name]
        self.angular = all(value.degrees or (value.is_bare and value.algebra.isdigit()) for value in values)
        self.arced = {sweep.wedge for sweep in sweeps}
        lengths = [x for x in labels if x.value and not (x.value.degrees or x.is_name or x in leaders.spans)]
        self.crowd = Counter(
            min(plan.lines, key=lambda k, x=x: float(distance(plan.strokes[k], x.centre)), default=-1)  # type: ignore[misc]
            for x in lengths
        )
        self.late = any(label.text in "HJ" for label in labels)
        self.numbering: set[int] = set()  # the numbers that are known to name angles
        self.measured = any(label.value and not point_name(label.text) for label in labels)

    def options(self, label: Label) -> list[Option]:
        """The best first."""
        best: dict[tuple[Slot, bool], Option] = {}
        for option in sorted([*self._as_name(label), *self._as_value(label)]):
            best.setdefault((option.slot, option.naming), option)
        return list(best.values())

    def _as_name(self, label: Label) -> Iterator[Option]:
        plan = self.plan
        if re.fullmatch(r"[a-zℓ]", label.text.strip()):
            for line in plan.lines:
                for end in (plan.on[line][0], plan.on[line][-1]):
                    if len(plan.through(end)) == 1 and end not in plan.dots:
                        yield Option(0.1 + 0.8 * self._gap(label, end), Slot("line", (), line))
        if not (name := point_name(label.text)) or label in self.leaders.tips:
            return
        doubt = (0.0 if name[1] else self._doubt(label)) + 1.2 * (name[0] == "I" and not self.late)
        for point, at in enumerate(plan.at):
            if (gap := self._gap(label, point)) < 2.5:
                degree = len(plan.through(point))
                plain = 0.0 if point in plan.dots or degree > 1 else 0.25 if degree else 0.5
                plain += 1.0 if plain and not label.gap(at) else 0.0  # a stroke has run on into the letter
                yield Option(doubt + gap + plain + 0.3 * self._blocked(label.centre, at), Slot("point", (point,)))
        for k, stroke in enumerate(plan.strokes):
            gap = (float(distance(stroke, label.centre)) - LETTER / 2) / LETTER
            if name[1] and gap < 0.8:
                yield Option(1.9 + gap, Slot("spot", (id(label),), k))

    def _doubt(self, label: Label) -> float:
        """The cost of taking a small letter or a digit for a capital."""
        if label.text[0] in "0oOθΘ":
            return 0.1
        tall = 2 * label.half.imag > 0.88 * LETTER and label.text[0] in "cpsuvwxzk"
        return (0.2 if tall else 1.6 if self.measured else 0.7) + 1.5 * (self.lettered < 2)

    def _gap(self, label: Label, point: int) -> float:
        at = self.plan.at[point]
        return (0.5 * float(label.gap(at)) + 0.5 * max(abs(label.centre - at) - LETTER / 2, 0)) / LETTER

    def _as_value(self, label: Label) -> Iterator[Option]:
        value = label.value
        if not value or value.square or (value.subject and not re.fullmatch("[a-z]", value.subject)):
            return
        capital = (
            0.0
            if not label.is_name or label.text == "I"
            else 0.2
            if 2 * label.half.imag < 0.85 * LETTER or self.lettered < 3
            else 1.2
        )
        if label in self.leaders.spans:
            yield from self._spanned(*self.leaders.spans[label])
            return
        if value.degrees:
            yield from self._angles(label, value.number)
            yield from self._arcs(label, "arc", value.number)
            return
        listed = value.is_bare and self._in_numbering(value.algebra)
        for option in self._lengths(label):
            yield option._replace(cost=option.cost + capital + 1.5 * listed)
            if re.fullmatch("[a-z]", label.text):
                yield Option(option.cost + 1.5, option.slot, True)
        yield from (o._replace(cost=o.cost + capital + 0.9) for o in self._arcs(label, "arc length", None))
        if value.unit:
            return
        if re.fullmatch(r"[0-9]{1,2}", value.algebra) and (number := int(value.algebra)) <= 20:
            run = sum(number + step in self.numbers for step in (-2, -1, 1, 2))
            odd = (
                -0.3
                if (number == 1 or 1 in self.numbers) and run
                else 0.0
                if number == 1 or run > 2
                else 0.6
                if run
                else 1.3
            )
            odd = min(odd, -0.3) if listed else odd
            odd -= 0.35 * odd * self.angular + 0.5 * (self.angular and len(self.numbers) == 1)
            yield from (Option(o.cost + odd, o.slot, True) for o in self._angles(label, None) if o.slot.type == "angle")
        elif value.number is None or value.number > 20:
            greek = bool(re.search("[α-ορ-ω]", value.algebra))
            odd = capital + (-0.3 if greek else 0.9 if value.number is None else 1.3)
            yield from (o._replace(cost=o.cost + odd) for o in self._angles(label, value.number))

    def _in_numbering(self, text: str) -> bool:
        """Whether a number is one of a run in which others name angles."""
        if not text.isdecimal():
            return False
        run = {int(text)}
        while more := {n + step for n in run for step in (-1, 1)} & self.numbers - run:
            run |= more
        named = len(run & self.numbering)
        return len(run) > 1 and (2 * named >= len(run) or (1 in run and named > 0))

    def _blocked(self, start: complex, end: complex) -> int:
        """How many strokes lie across the way from one place to another."""
        if abs(end - start) < 8:
            return 0
        way = np.linspace(start, end - 6 * (end - start) / abs(end - start), 12)
        count = 0
        for stroke in self.plan.strokes:
            local = stroke.local(way)
            crossing = (local.imag[1:] * local.imag[:-1] < 0) & (local.real[1:] > 0) & (local.real[1:] < stroke.length)
            count += bool(crossing.any()) and float(distance(stroke, end)) > 4
        return count

    def _lengths(self, label: Label) -> Iterator[Option]:
        plan, tip = self.plan, self.leaders.tips.get(label)
        for line in plan.lines:
            row, stroke = plan.on[line], plan.strokes[line]
            assert isinstance(stroke, Straight)
            local = complex(stroke.local(tip[0] if tip else label.centre))
            gap = max(abs(local.imag) - (0 if tip else label.reach(1j * stroke.direction)), 0) / LETTER
            if gap > 3:
                continue
            along = stroke.local(np.array([plan.at[p] for p in row])).real
            foot = complex(stroke.place(min(max(local.real, along[0]), along[-1])))
            cost = 2 * gap if tip else 0.9 * gap + 1.2 * self._blocked(label.centre, foot)
            cost -= 0.3 * bool(stroke.dashes)  # a line is dashed in for the sake of its length
            # An outer side's label stands outside, where there is room.
            others = stroke.local(np.array(plan.at)).imag * np.sign(local.imag)
            cost += 0.4 * bool(not tip and others.min() > -ON_PX and others.max() > abs(local.imag))
            # A wide label beside a slanting line is set level with the middle, and not square to it.
            play = 0 if tip else 0.5 * label.half.real * abs((stroke.direction / label.turn).real)
            for i, j in combinations(range(len(row)), 2):
                length = along[j] - along[i]
                off = max(abs(local.real - (along[i] + along[j]) / 2) - play, 0) / max(length, 1)
                inner = sum(
                    self._parting(line, p, stroke.direction * 1j * local.imag) for k, p in enumerate(row) if i < k < j
                )
                loose = sum(
                    len(plan.through(p)) == 1 and p not in self.named | plan.dots and p not in plan.centres.values()
                    for p in (row[i], row[j])
                )
                if off < 0.8:
                    yield Option(
                        cost + 2.2 * off + 5 * max(off - 0.35, 0) + inner + 0.5 * loose,
                        Slot("length", (row[i], row[j]), line),
                    )

    def _parting(self, line: int, point: int, side: complex) -> float:
        """The cost of a length that runs on through a point, with its label on one side."""
        rays = [ray for ray in self.plan.rays[point] if ray.line != line]
        this_side = any((ray.direction * side.conjugate()).real > 0 for ray in rays)
        on_circle = any(k in self.plan.bows for k in self.plan.through(point))
        if not rays and not on_circle and point not in self.named:
            return 0.05  # a centre's dot
        if not (this_side or on_circle or point in self.named) and self.crowd[line] < 2:
            return -0.25 if all(getattr(self.plan.strokes[ray.line], "dashes", ()) for ray in rays) else 0.1
        return 0.22 + 0.3 * (this_side or on_circle) + 0.25 * (point in self.named)

    def _spanned(self, start: complex, end: complex) -> Iterator[Option]:
        """The pairs of points that stand square to the two ends of a dimension line."""
        plan, span = self.plan, Straight(start, end)
        local = span.local(np.array(plan.at))
        for k, bow in plan.bows.items():
            miss = abs(local[plan.centres[k]].real - span.length / 2) + abs(2 * bow.radius - span.length)
            if miss < 0.6 * LETTER:
                yield Option(1.0 + miss / LETTER, Slot("diameter", (plan.centres[k],), k))
        for a in np.flatnonzero(np.abs(local.real) < 0.6 * LETTER).tolist():
            for b in np.flatnonzero(np.abs(local.real - span.length) < 0.6 * LETTER).tolist():
                if a != b and abs(local[a].imag - local[b].imag) < 0.06 * span.length + 3:
                    miss = abs(local[a].real) + abs(local[b].real - span.length)
                    cost = miss / LETTER + min(0.12 * abs(local[a].imag) / LETTER, 1.5)
                    yield Option(cost - 0.5, Slot("length", (a, b), -1))
        # Beside a slanting side the bars may be level, so that the line is the side's copy, moved along a little.
        for a, b in (ends for line in plan.lines for ends in combinations(plan.on[line], 2)):
            first, last = sorted(local[[a, b]].tolist(), key=lambda place: place.real)
            if abs(last - first - span.length) < 0.3 * LETTER and abs(first.real) < 0.6 * abs(first.imag) < 2 * LETTER:
                yield Option(1.0 + abs(first) / LETTER / 3, Slot("length", (a, b), -1))

    def _angles(self, label: Label, degrees: float | None) -> Iterator[Option]:
        for skipping in range(3):
            for wedge in self.plan.wedges(skipping):
                cost = self._in_wedge(label, wedge)
                if cost is None or abs(wedge.size - math.pi) < 0.04:
                    continue
                if degrees is not None:
                    cost += min(max(abs(degrees - math.degrees(wedge.size)) - 8, 0) / 25, 2.0)
                reflex = wedge.size > math.pi
                arced = wedge in self.arced
                cost += 0.9 * skipping - 0.4 * arced
                if reflex and not arced and (degrees or 0) < 180:
                    cost += 1.5 if wedge.vertex in self.plan.centres.values() else 2.8
                yield Option(cost, Slot("reflex" if reflex else "angle", wedge.points))

    def _in_wedge(self, label: Label, wedge: Wedge) -> float | None:
        vertex, tip = self.plan.at[wedge.vertex], self.leaders.tips.get(label)
        place = tip[0] if tip else label.centre
        reach, size = abs(place - vertex), wedge.size
        if reach > 9 * LETTER or not reach:
            return None
        bearing = (turn(wedge.first.direction, place - vertex) - size / 2 + math.pi) % math.tau - math.pi
        outside = (abs(bearing) - size / 2) * reach / LETTER
        arms = [abs(self.plan.at[ray.points[-1]] - vertex) for ray in (wedge.first, wedge.second)]
        if tip:
            return (
                None
                if outside > 0.4
                else 0.3 * reach / LETTER + 5 * max(outside + 0.05, 0) + self._blocked(place, vertex)
            )
        if outside > 0:
            # A label that does not fit in a fine angle stands beside it.
            return 2.0 + float(label.gap(vertex)) / LETTER if size < 0.8 and outside < 1.5 else None
        room = sum(label.reach(1j * ray.direction) + 2 for ray in (wedge.first, wedge.second)) / 2
        snug = room / math.sin(min(size, math.pi) / 2)
        cost = 0.55 * max(reach - snug, 0) / LETTER + 0.08 * reach / LETTER + 0.5 * (2 * bearing / size) ** 2
        return cost + 1.3 * self._blocked(place, vertex) + 0.8 * (reach > 0.8 * max(arms))

    def _arcs(self, label: Label, type: Literal["arc", "arc length"], degrees: float | None) -> Iterator[Option]:
        plan, tip = self.plan, self.leaders.tips.get(label)
        place = tip[0] if tip else label.centre
        for k, bow in plan.bows.items():
            outwards = (place - bow.centre) / (abs(place - bow.centre) or 1)
            height = abs(place - bow.centre) - bow.radius
            gap = max(abs(height) - (0 if tip else label.reach(outwards)), 0) / LETTER
            cost = 2 * gap if tip else 0.8 * gap + (0.9 if height < 0 else 0)
            cost += 0 if tip else 0.8 * self._blocked(place, bow.centre + bow.radius * outwards)
            for a, b, inner in _arcs_of(plan.on[k], bow) if gap < 3 else ():
                size, at = (
                    turn(plan.at[a] - bow.centre, plan.at[b] - bow.centre),
                    turn(plan.at[a] - bow.centre, outwards),
                )
                if at < size:
                    miss = 0 if degrees is None else min(max(abs(degrees - math.degrees(size)) - 10, 0) / 35, 1.5)
                    parted = sum(0.55 if len(plan.through(p)) > 1 else 0.2 for p in inner)
                    through = (inner[0],) if inner and size > math.pi - 0.1 else (-1,) if size > math.pi + 0.1 else ()
                    yield Option(cost + 1.5 * abs(at / size - 0.5) + miss + parted, Slot(type, (a, *through, b), k))


def _arcs_of(row: Sequence[int], bow: Bow) -> Iterator[tuple[int, int, list[int]]]:
    """The ends of each arc, clockwise, and the points within it."""
    ring = [*row, *row] if bow.whole else list(row)
    for i in range(len(row)):
        for j in range(i + 1, min(i + len(row), len(ring), i + 5)):
            yield ring[i], ring[j], ring[i + 1 : j]
