"""The verdict on a geometry diagram, from its saved structure and the picture. Nothing here imports the reader."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import numpy as np

from derender.kinds.geometry.canvas import LETTER, Canvas, flood, paint, sample
from derender.kinds.geometry.forms import Term, parse_form
from derender.kinds.geometry.structure import Fact, Geometry, Round
from derender.scene.base import Array, Problem
from derender.scene.boxes import centre, gap_between, gap_to
from derender.scene.model import Scene, Text
from derender.vision.check import Verdict
from derender.vision.pixels import grow, runs

# In letters, which the canvas draws at one size:
OFF_LINE = 0.45  # of a point from its line or circle
GAP, DASHED_GAP = 0.8, 2.0  # in a stroke's ink
NAME_REACH, LABEL_REACH = 2.6, 1.6  # of a name from its point; of a measure, within which it may be any part's
SURE = 0.97  # the confidence from which a text is held against the structure


class _Sheet:
    """The diagram on the canvas. Places are complex numbers."""

    def __init__(self, diagram: Geometry, texts: Sequence[Text], canvas: Canvas) -> None:
        self.diagram, self.canvas, self.texts = diagram, canvas, {text.id: text for text in texts}
        self.at = {point.name: complex(*point.at) * canvas.scale for point in diagram.points}
        self.inked, written = grow(canvas.ink | (canvas.strength > 0.12), 3), canvas.blank()
        for x0, y0, x1, y1 in (text.box for text in texts):
            flood(written, np.array([x0 + 1j * y0, x1 + 1j * y0, x1 + 1j * y1, x0 + 1j * y1]) * canvas.scale)
        self.written = grow(written.view(bool), 3)

    def segment(self, a: str, b: str) -> Array:
        return np.linspace(self.at[a], self.at[b], 2 + int(min(abs(self.at[a] - self.at[b]), 5000)))

    def arcs(self, circle: Round) -> list[Array]:
        middle, radius = self.at[circle.center], circle.radius * self.canvas.scale
        ends = [np.angle([self.at[a] - middle, self.at[b] - middle]) for a, b in circle.arcs] or [np.array([0, -1e-3])]
        return [
            middle + radius * np.exp(1j * (a + np.arange(0, (b - a) % (2 * np.pi), 1 / min(radius, 2000))))
            for a, b in ends
        ]

    def gap(self, places: Array) -> float:
        """The longest stretch of a stroke that has no ink, in letters."""
        return float(np.diff(runs(~sample(self.inked | self.written, places))).max(initial=0)) / LETTER

    def fault(self, code: str, message: str, names: Sequence[str]) -> Problem:
        box, elements = (
            self.canvas.box(np.array([self.at[name] for name in names])),
            [f"Point:{name}" for name in names],
        )
        return Problem(code=code, message=message, box=box, elements=tuple(elements))


def verify_geometry(diagram: Geometry, scene: Scene, canvas: Canvas) -> Verdict:
    """`scene` is the picture's own, as it is fitted with no knowledge of the diagram."""
    sheet = _Sheet(diagram, scene.texts, canvas)
    strokes = [sheet.segment(line[0], line[-1]) for line in diagram.lines]
    drawn = canvas.blank()
    for places in (*strokes, *(arc for circle in diagram.circles for arc in sheet.arcs(circle))):
        paint(drawn, places, 0.5 * LETTER)
    left = canvas.ink & ~drawn.view(bool) & ~sheet.written
    facts = [fault for fact in diagram.facts for fault in _fact_faults(fact, sheet, left)]
    problems = (*_stroke_faults(sheet), *_missed_strokes(sheet, scene, drawn.view(bool)), *_name_faults(sheet), *facts)
    return Verdict(1 - int(np.count_nonzero(left)) / max(1, int(np.count_nonzero(canvas.ink))), problems)


def _stroke_faults(sheet: _Sheet) -> Iterator[Problem]:
    diagram, at = sheet.diagram, sheet.at
    for line in diagram.lines:
        way = at[line[-1]] - at[line[0]]
        local = np.array([at[name] - at[line[0]] for name in line]) * np.exp(-1j * np.angle(way))
        most = DASHED_GAP if any(set(ends) <= set(line) for ends in diagram.dashed) else GAP
        if np.abs(local.imag).max() > OFF_LINE * LETTER or np.diff(local.real).min() < -2:
            yield sheet.fault("no_ink", f"The points {', '.join(line)} do not lie on one line in that order.", line)
        elif bare := [pair for pair in pairwise(line) if sheet.gap(sheet.segment(*pair)) > most]:
            yield sheet.fault("no_ink", f"The picture has no line from {bare[0][0]} to {bare[0][1]}.", bare[0])
    for circle in diagram.circles:
        off = [abs(abs(at[name] - at[circle.center]) - circle.radius * sheet.canvas.scale) for name in circle.points]
        if max(off, default=0) > OFF_LINE * LETTER or max(map(sheet.gap, sheet.arcs(circle))) > DASHED_GAP:
            yield sheet.fault("no_ink", f"The picture has no such circle about {circle.center}.", [circle.center])


def _missed_strokes(sheet: _Sheet, scene: Scene, drawn: Array) -> Iterator[Problem]:
    """A stroke that joins two of the points, or a large circle, is part of the figure."""
    firm = grow(sheet.canvas.ink, 2)
    for a, b in combinations(sheet.at, 2):
        places = sheet.segment(a, b)
        fresh = ~sample(drawn | sheet.written, places)
        if fresh.sum() > max(0.8 * LETTER, 0.3 * len(places)) and sample(firm | sheet.written, places).all():
            yield sheet.fault("unexplained_ink", f"The picture has a line from {a} to {b} that was not read.", [a, b])
    for shape in (one for one in scene.shapes if one.type == "circle" and one.stroke):
        radius = (shape.box[2] - shape.box[0]) / 2
        rim = (centre(shape.box) + radius * np.exp(1j * np.linspace(0, 6.2, 60))) * sheet.canvas.scale
        if radius * sheet.canvas.scale > 2 * LETTER and sample(drawn, rim).mean() < 0.5:
            yield Problem(code="unexplained_ink", message="The picture has a circle that was not read.", box=shape.box)


def _name_faults(sheet: _Sheet) -> Iterator[Problem]:
    for point in (one for one in sheet.diagram.points if one.printed):
        texts = [sheet.texts[ink] for ink in point.ink if ink in sheet.texts]
        gaps = {
            name: min((gap_to(t.box, at / sheet.canvas.scale) for t in texts), default=0)
            for name, at in sheet.at.items()
        }
        far = (
            gaps[point.name] * sheet.canvas.scale > NAME_REACH * LETTER
            or gaps[point.name] > 3 * min(gaps.values()) + LETTER / sheet.canvas.scale
        )
        sure = [text.text for text in texts if text.confidence > SURE and re.fullmatch("[A-NP-Z]", text.text)]
        if (far and len(texts[0].text) < 3) or any(word != point.name[0] and word in sheet.at for word in sure):
            yield sheet.fault("wrong_name", f"The picture does not call this point {point.name}.", [point.name])


def _fact_faults(fact: Fact, sheet: _Sheet, left: Array) -> Iterator[Problem]:
    """A measure says what its label does, and the label stands by the part that it measures, or a leader leaves it."""
    form, texts = parse_form(fact.form), [sheet.texts[ink] for ink in fact.ink if ink in sheet.texts]
    if not (
        fact.box and texts and form.head == "Equals" and isinstance(value := form.args[1], Term) and value.is_algebra
    ):
        return
    said = [re.sub(r"\D", "", str(part)) for part in value.walk() if part.head == "Num"]
    whole = [text for text in texts if text.confidence > SURE and gap_between(text.box, fact.box) == 0]
    written = re.sub(r"\D", "", "".join(text.text for text in whole))
    if fact.origin == "picture" and len(written) == len("".join(said)) and sorted(written) != sorted("".join(said)):
        yield Problem(code="wrong_text", message=f"The label does not say {value}.", box=fact.box, affects="values")
    x0, y0, x1, y1 = (round(edge * sheet.canvas.scale) for edge in fact.box)
    margin = round(1.3 * LETTER)
    led = left[max(0, y0 - margin) : y1 + margin, max(0, x0 - margin) : x1 + margin].sum() > 0.5 * LETTER
    if not _stands_by(form.args[0], centre(fact.box) * sheet.canvas.scale, sheet, bool(led)):
        message = f"The label {value} stands by another part of the figure than the one that it was given to."
        yield Problem(code="doubtful_label", message=message, box=fact.box, affects="values")


def _stands_by(measure: Term | str, label: complex, sheet: _Sheet, led: bool) -> bool:
    """With a leader or a dimension line beside it, a label may be further off."""
    part = measure.args[0] if isinstance(measure, Term) and measure.args else None
    if (
        not isinstance(part, Term)
        or part.head not in ("Line", "Angle")
        or not all(name in sheet.at for name in part.args)
    ):
        return True
    places, slack = [sheet.at[name] for name in part.args], (2.5 if led else 1) * LABEL_REACH * LETTER
    if part.head == "Line" and len(places) == 2:
        middles = [(sheet.at[a] + sheet.at[b]) / 2 for line in sheet.diagram.lines for a, b in combinations(line, 2)]
        nearest = min((abs(label - one) for one in middles), default=np.inf)
        local = (label - places[0]) / ((places[1] - places[0]) or 1)
        beside = 0 < local.real < 1 and abs(local.imag * (places[1] - places[0])) < slack
        return abs(label - sum(places) / 2) < (2 if beside else 1.2) * nearest + (0.5 if beside or led else 0.1) * slack
    if part.head == "Angle" and len(places) == 3:
        first, second = (np.angle((end - places[1]) * (label - places[1]).conjugate()) for end in places[::2])
        within = first * second <= 0 or min(abs(first), abs(second)) * abs(label - places[1]) < 0.3 * slack
        nearest = min(abs(label - at) for at in sheet.at.values())
        return bool((within or led) and abs(label - places[1]) < 2 * nearest + slack)
    return True
