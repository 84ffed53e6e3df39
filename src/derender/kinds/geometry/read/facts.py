"""Placed labels and marks, as logic forms."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from derender.kinds.geometry.read.attach import Placing
from derender.kinds.geometry.read.marks import Boxed, Notch, Sweep
from derender.kinds.geometry.read.plan import Plan, Wedge
from derender.kinds.geometry.read.slots import Option
from derender.kinds.geometry.read.strokes import Straight
from derender.kinds.geometry.wording import METRES, Value, value_of
from derender.scene.base import Array

# Figures are not to scale, but marks on things drawn this unlike are only there to point at them.
UNLIKE_RADIANS, UNPARALLEL_SINE = 0.45, 0.3


class Statement(NamedTuple):
    """A form of "" stands for a mark or label that could not be made to state anything."""

    form: str
    places: Array
    alternatives: tuple[str, ...] = ()
    ink: tuple[str, ...] = ()


class Wording:
    """Writes forms about the points of a plan."""

    def __init__(self, plan: Plan, names: Sequence[str]) -> None:
        self.plan, self.names = plan, names

    def of(self, head: str, *points: int) -> str:
        return f"{head}({', '.join(self.names[point] for point in points)})"

    def angle(self, wedge: Wedge) -> str:
        return f"MeasureOf({self.of('Angle', *wedge.points)})"

    def measure(self, option: Option, algebra: str) -> str:
        type, points = option.slot.type, option.slot.points
        if option.naming and type == "angle":
            return f"Equals(MeasureOf({self.of('Angle', *points)}), MeasureOf(angle {algebra}))"
        if type == "diameter":
            return f"Equals(DiameterOf({self.of('Circle', *points)}), {algebra})"
        if type == "length":
            return f"Equals(LengthOf({self.of('Line', *points)}), {algebra})"
        if type == "reflex" or (type == "arc" and -1 in points):
            algebra = f"360-({algebra})"
        elif -1 in points:
            circle = self.of("Circle", self.plan.centres[option.slot.stroke])
            algebra = f"CircumferenceOf({circle})-({algebra})"
        head = "Arc" if type.startswith("arc") else "Angle"
        quantity = "LengthOf" if type == "arc length" else "MeasureOf"
        return f"Equals({quantity}({self.of(head, *(p for p in points if p >= 0))}), {algebra})"


def common_unit(placings: Sequence[Placing]) -> str:
    units = [p.label.value.unit for p in placings if p.label.value and p.label.value.unit in METRES]
    return max(units, key=lambda unit: (units.count(unit), -METRES[unit]), default="")


def label_statements(
    words: Wording, placings: Sequence[Placing], faces: Sequence[tuple[Array, str]]
) -> Iterator[Statement]:
    """`faces` are the outlines of the figures that an area can be of, and their forms."""
    common = common_unit(placings)
    for label, option, others in placings:
        if option and option.slot.type in ("point", "spot", "line"):
            continue
        value = label.value and _converted(label.value, common)
        if not value:
            yield Statement("", label.corners(), ink=label.ink)
        elif option is None:
            for subject in value.subject.split("="):
                form = _caption(words, replace(value, subject=subject), label.centre, faces)
                yield Statement(form, label.corners(), ink=label.ink)
        else:
            forms = [words.measure(o, value.algebra) for o in others if o.slot.type not in ("point", "spot", "line")]
            rereadings = [other for text in label.others[:1] if (other := value_of(text)) and other != label.value]
            forms += [words.measure(option, _converted(other, common).algebra) for other in rereadings]
            yield Statement(words.measure(option, value.algebra), label.corners(), tuple(forms), label.ink)
            if value.subject:
                yield Statement(f"Equals({value.subject}, {value.algebra})", label.corners(), ink=label.ink)


def _converted(value: Value, unit: str) -> Value:
    if value.unit not in METRES or value.unit == unit or not unit:
        return value
    factor = (METRES[value.unit] / METRES[unit]) ** (1 + value.square)
    number = f"{(value.number or 1) * factor:.10f}".rstrip("0").rstrip(".")
    return replace(value, algebra=number if value.number else f"{number}*({value.algebra})", unit=unit)


def _caption(words: Wording, value: Value, place: complex, faces: Sequence[tuple[Array, str]]) -> str:
    """A label that says for itself what it measures, such as `A = 24 cm²` or `AB = 5`."""
    subject = value.subject
    if re.fullmatch(r"[A-Z]{2}", subject) and set(subject) <= set(words.names):
        return f"Equals(LengthOf(Line({subject[0]}, {subject[1]})), {value.algebra})"
    if (angle := re.fullmatch(r"m?[∠<]([A-Z]{3})", subject)) and set(angle[1]) <= set(words.names):
        return f"Equals(MeasureOf(Angle({', '.join(angle[1])})), {value.algebra})"
    if angle := re.fullmatch(r"m?[∠<]([0-9]{1,2})", subject):
        return f"Equals(MeasureOf(angle {angle[1]}), {value.algebra})"
    heads = {"A": "AreaOf", "S": "AreaOf", "Area": "AreaOf", "P": "PerimeterOf", "C": "PerimeterOf"}
    heads |= {"r": "RadiusOf", "d": "DiameterOf"}
    head = "AreaOf" if value.square else heads.get(subject)
    fitting = [face for face in faces if head in ("AreaOf", "PerimeterOf") or face[1].startswith("Circle")]
    if not head or not fitting:
        return f"Equals({subject}, {value.algebra})" if re.fullmatch("[a-z]", subject) else ""
    nearest = min(fitting, key=lambda face: abs(face[0].mean() - place))
    return f"Equals({head}({nearest[1]}), {value.algebra})"


def box_statements(words: Wording, boxes: Sequence[Boxed]) -> Iterator[Statement]:
    for wedge, ink in boxes:
        a, vertex, b = wedge.points
        yield Statement(f"Perpendicular({words.of('Line', a, vertex)}, {words.of('Line', vertex, b)})", ink)


def notch_statements(words: Wording, notches: Sequence[Notch]) -> Iterator[Statement]:
    plan = words.plan
    groups: dict[tuple[str, int, int, int], list[Notch]] = defaultdict(list)
    for notch in notches:
        stroke = plan.strokes[notch.stroke]
        for a, b in plan.steps(notch.stroke):
            start, end = (float(stroke.local(plan.at[p]).real) for p in (a, b))
            if start < notch.along < end if start < end else not end < notch.along < start:
                groups[notch.type, notch.stroke, a, b].append(notch)
    alike: dict[tuple[str, int, bool], list[tuple[int, int, int, Array]]] = defaultdict(list)
    for (type, k, a, b), group in groups.items():
        look = type, sum(notch.count for notch in group), k in plan.bows
        alike[look].append((k, a, b, np.concatenate([notch.ink for notch in group])))
    for (type, _, curved), marked in alike.items():
        if type == "arrow":
            yield from _parallels(words, marked)
            continue
        if len(marked) == 1:
            yield Statement("", marked[0][3])
        spans = [_ticked(words, *mark, curved) for mark in marked]
        for (first, second), (mark, other) in zip(pairwise(spans), pairwise(marked), strict=True):
            forms = [f"Equals({p}, {q})" for p in first for q in second]
            yield Statement(forms[0], np.concatenate([mark[3], other[3]]), tuple(forms[1:4]))


def _ticked(words: Wording, stroke: int, a: int, b: int, ink: Array, curved: bool) -> list[str]:
    """What a tick may mark, the likeliest first: it stands at the middle, which may be of a longer stretch."""
    if curved:
        return [f"MeasureOf({words.of('Arc', a, b)})"]
    row, at = words.plan.on[stroke], words.plan.at
    ranked = []
    for i in range(row.index(a) + 1):
        for j in range(row.index(b), len(row)):
            off = abs(ink.mean() - (at[row[i]] + at[row[j]]) / 2) / abs(at[row[i]] - at[row[j]])
            ranked.append((off + 0.17 * (j - i - 1), f"LengthOf({words.of('Line', row[i], row[j])})"))
    return [form for cost, form in sorted(ranked)[:2] if cost < min(ranked)[0] + 0.2]


def _parallels(words: Wording, marked: Sequence[tuple[int, int, int, Array]]) -> Iterator[Statement]:
    plan = words.plan
    lines = {k: (stroke, ink) for k, _, _, ink in marked if isinstance(stroke := plan.strokes[k], Straight)}
    for k, (stroke, ink) in lines.items():
        mates = [
            j
            for j, (other, _) in lines.items()
            if j != k and abs((other.direction / stroke.direction).imag) < UNPARALLEL_SINE
        ]
        if not mates:
            yield Statement("", ink)
        elif later := [j for j in mates if j > k]:
            pair = (words.of("Line", plan.on[j][0], plan.on[j][-1]) for j in (k, min(later)))
            yield Statement(f"Parallel({', '.join(pair)})", np.concatenate([ink, lines[min(later)][1]]))


def sweep_statements(words: Wording, sweeps: Sequence[Sweep], placings: Sequence[Placing]) -> Iterator[Statement]:
    """Angles with like arcs are equal, unless the arcs only show which angle a number belongs to."""
    numbered = {o.slot.points for x, o, _ in placings if o and x.value and x.value.number is not None}
    labelled = {o.slot.points for _, o, _ in placings if o}
    by_wedge: dict[Wedge, list[Sweep]] = defaultdict(list)
    for sweep in sweeps:
        by_wedge[sweep.wedge].append(sweep)
    alike: dict[tuple[int, int], list[Wedge]] = defaultdict(list)
    for wedge, arcs in by_wedge.items():
        if wedge.size < math.pi:
            alike[len(arcs), max(arc.ticks for arc in arcs)].append(wedge)
    for mark, wedges in alike.items():
        pointing = mark == (1, 0) and sum(wedge.points in numbered for wedge in wedges) > 1
        pointing |= mark == (1, 0) and all(w.points in labelled for w in wedges) and len(wedges) > 2
        for first, second in pairwise([] if pointing else sorted(wedges, key=lambda wedge: wedge.size)):
            if second.size - first.size < (
                UNLIKE_RADIANS / 2 if {first.points, second.points} & labelled else UNLIKE_RADIANS
            ):
                ink = np.concatenate([arc.ink for arc in by_wedge[first] + by_wedge[second]])
                yield Statement(f"Equals({words.angle(first)}, {words.angle(second)})", ink)
