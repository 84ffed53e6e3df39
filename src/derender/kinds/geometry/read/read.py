"""Reading a diagram: survey the ink, attach the labels, and say what is left over."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from string import ascii_uppercase

import numpy as np

from derender.kinds.base import Figure, Finding, TextHint
from derender.kinds.geometry.canvas import LETTER, canvas_of
from derender.kinds.geometry.formats.logic import MOST_POINTS
from derender.kinds.geometry.read.attach import Placing, attach
from derender.kinds.geometry.read.facts import (
    Statement,
    Wording,
    box_statements,
    common_unit,
    label_statements,
    notch_statements,
    sweep_statements,
)
from derender.kinds.geometry.read.labels import corrected
from derender.kinds.geometry.read.plan import Plan
from derender.kinds.geometry.read.regions import Regions
from derender.kinds.geometry.read.slots import Slots
from derender.kinds.geometry.read.strokes import Straight
from derender.kinds.geometry.read.survey import Survey, survey
from derender.kinds.geometry.structure import Fact, Geometry, NamedPoint, Round
from derender.kinds.geometry.verify import verify_geometry
from derender.kinds.geometry.wording import point_name
from derender.scene.base import Array, Problem
from derender.scene.model import Scene

RESIDUAL_PX = 20  # pixels: half a tick
OTHER_ZOOMS, MOST_MENDED = (0.83, 1.17), 8  # a reading with more problems is of something else
CLOSE_CALL = 0.12  # in cost, between a label's place and its runner-up


def read_geometry(
    pixels: Array, scene: Scene, ocr_model: Path | None = None, texts: Sequence[TextHint] = (), zoom: float = 1.0
) -> Finding[Geometry] | Problem:
    """`zoom` enlarges the canvas beyond its standard scale. The verdict is always given at the standard one."""
    found = survey(canvas_of(pixels, scene, zoom), scene, ocr_model)
    if texts and (labels := corrected(found.labels, texts, found.canvas.scale)):
        found.leaders.follow(labels)
        residual = [
            piece for piece in found.residual if all(x.gap(piece).max() > LETTER / 4 for x in labels if x.given)
        ]
        found = replace(found, labels=labels, residual=residual)
    if not found.plan.strokes:
        return Problem(code="no_figure", message="The picture has no lines or circles.")
    if len(found.plan.at) > MOST_POINTS:
        return Problem(code="too_many_points", message=f"The figure has more than {MOST_POINTS} points.")
    placings = attach(found.labels, Slots(found.plan, found.labels, found.leaders, found.sweeps), zoom)
    plan, placings = _with_spots(found.plan, placings)
    printed = _printed(placings)
    names = _names(plan, printed)
    words, regions = Wording(plan, names), Regions(plan)
    statements = [
        *label_statements(words, placings, regions.figures(names)),
        *box_statements(words, found.boxes),
        *notch_statements(words, found.notches),
        *sweep_statements(words, found.sweeps, placings),
    ]
    diagram = Geometry(
        points=tuple(_points(found, plan, names, printed)),
        lines=tuple(tuple(names[p] for p in plan.on[line]) for line in plan.lines),
        circles=tuple(_rounds(plan, names, found.canvas.scale)),
        facts=tuple(_facts(found, scene, statements)),
        unit=common_unit(placings),
        dashed=tuple(_dashed(plan, names)),
        line_names=_line_names(plan, names, placings),
        shaded=tuple(regions.shades(found.canvas, names)),
    )
    explained = 1 - sum(map(len, found.residual)) / max(int(found.canvas.ink.sum()), 1)
    standard = found.canvas if zoom == 1 else canvas_of(pixels, scene)
    doubts = (*_problems(found, placings, printed, statements), *_lost_zeros(diagram))
    problems = (*doubts, *verify_geometry(diagram, scene, standard).problems)
    return Finding(Figure(diagram, scene, (pixels.shape[1], pixels.shape[0])), float(explained), problems, doubts)


def looked_again(
    first: Finding[Geometry] | Problem, read: Callable[[float], Finding[Geometry] | Problem]
) -> Finding[Geometry] | Problem:
    """A mark or a leader that is missed at one scale is often found at another. The fewest problems win."""
    best = first
    for zoom in OTHER_ZOOMS:
        if (
            isinstance(best, Finding)
            and 0 < len(best.problems) <= MOST_MENDED
            and isinstance(other := read(zoom), Finding)
        ):
            # To see less of the figure is no way to have fewer problems.
            whole = len(other.figure.structure.facts) >= len(best.figure.structure.facts) - len(best.problems)
            best = other if whole and len(other.problems) < len(best.problems) else best
    if isinstance(first, Finding) and isinstance(best, Finding):
        before, after = (sorted(map(len, one.figure.structure.lines)) for one in (first, best))
        if before != after:
            doubt = Problem(code="unsteady_lines", message="The lines read differently at another scale.")
            return replace(best, problems=(*best.problems, doubt), doubts=(*best.doubts, doubt))
    return best


def _lost_zeros(diagram: Geometry) -> Iterator[Problem]:
    """A diagram need not be to scale, but where 70° is drawn, 7° has lost a small zero to its degree sign."""
    at = {point.name: complex(*point.at) for point in diagram.points}
    for fact in diagram.facts:
        found = re.fullmatch(r"Equals\(MeasureOf\(Angle\((\S+), (\S+), (\S+)\)\), (1?\d)\)", fact.form)
        if found and fact.origin == "picture" and at.keys() >= set(found.groups()[:3]):
            start, vertex, end = (at[name] for name in found.groups()[:3])
            drawn = abs(float(np.angle((start - vertex) * (end - vertex).conjugate(), deg=True)))
            if abs(drawn - 10 * int(found[4])) < min(12, 3 * int(found[4])):
                message = f"An angle of {found[4]}° is drawn as about {found[4]}0°. A text hint would settle it."
                yield Problem(code="doubtful_text", message=message, box=fact.box)


def _with_spots(plan: Plan, placings: Sequence[Placing]) -> tuple[Plan, list[Placing]]:
    """A letter beside a stroke, with no point near, names a new point on it."""
    at, on, result = list(plan.at), [list(row) for row in plan.on], []
    for placing in placings:
        option = placing.option
        if option and option.slot.type == "spot":
            stroke = plan.strokes[option.slot.stroke]
            at.append(complex(stroke.place(stroke.local(placing.label.centre).real)))
            along = stroke.local(np.array(at)).real
            on[option.slot.stroke] = sorted([*on[option.slot.stroke], len(at) - 1], key=along.__getitem__)
            placing = placing._replace(
                option=option._replace(slot=option.slot._replace(type="point", points=(len(at) - 1,)))
            )
        result.append(placing)
    return replace(plan, at=at, on=on), result


def _name(placing: Placing) -> str:
    return (point_name(placing.label.text) or ("",))[0]


def _printed(placings: Sequence[Placing]) -> dict[int, Placing]:
    """The label of each point that has one. Of two with one name, the surer keeps it."""
    naming = [(p.option, p) for p in placings if p.option and p.option.slot.type == "point"]
    by_name: dict[str, tuple[int, Placing]] = {}
    for option, placing in sorted(naming, key=lambda pair: pair[0].cost - pair[1].label.probability):
        by_name.setdefault(_name(placing), (option.slot.points[0], placing))
    return dict(by_name.values())


def _names(plan: Plan, printed: dict[int, Placing]) -> list[str]:
    """Made-up names have a number if any name is printed, so that a question's letter never finds one by chance."""
    taken = {_name(placing) for placing in printed.values()}
    numbered = (f"P{k}" for k in count(1))
    spare = (name for source in ("" if taken else ascii_uppercase, numbered) for name in source if name not in taken)
    names = {point: _name(placing) for point, placing in printed.items()}
    for point in sorted(range(len(plan.at)), key=lambda p: (round(plan.at[p].imag / LETTER), plan.at[p].real)):
        names[point] = names.get(point) or next(spare)
    return [names[point] for point in range(len(plan.at))]


def _points(found: Survey, plan: Plan, names: Sequence[str], printed: dict[int, Placing]) -> Iterator[NamedPoint]:
    for k, (name, at) in enumerate(zip(names, plan.at, strict=True)):
        ink = printed[k].label.ink if k in printed else ()
        yield NamedPoint(name=name, at=found.canvas.point(at), printed=k in printed, ink=ink)


def _line_names(plan: Plan, names: Sequence[str], placings: Sequence[Placing]) -> dict[str, tuple[str, str]]:
    """The two ends of each line that has a name of its own."""
    named = (
        (label, plan.on[option.slot.stroke]) for label, option, _ in placings if option and option.slot.type == "line"
    )
    return {label.text.strip().replace("ℓ", "l"): (names[on[0]], names[on[-1]]) for label, on in named}


def _rounds(plan: Plan, names: Sequence[str], scale: float) -> Iterator[Round]:
    """Arcs of one circle are given together."""
    groups: list[list[int]] = []
    for k, bow in plan.bows.items():
        same = (
            g for g in groups if plan.centres[g[0]] == plan.centres[k] and abs(plan.bows[g[0]].radius - bow.radius) < 5
        )
        if group := next(same, None):
            group.append(k)
        else:
            groups.append([k])
    for group in groups:
        bows, rows = [plan.bows[k] for k in group], [[names[p] for p in plan.on[k]] for k in group]
        yield Round(
            center=names[plan.centres[group[0]]],
            radius=round(bows[0].radius / scale, 2),
            points=tuple(dict.fromkeys(name for row in rows for name in row)),
            arcs=() if any(bow.whole for bow in bows) else tuple((row[0], row[-1]) for row in rows if len(row) > 1),
            ink=tuple(dict.fromkeys(ink for bow in bows for ink in bow.ink)),
        )


def _dashed(plan: Plan, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    for line in plan.lines:
        stroke = plan.strokes[line]
        for ends in stroke.dashes if isinstance(stroke, Straight) else ():
            a, b = (min(plan.on[line], key=lambda p, e=end: abs(plan.at[p] - e)) for end in ends)  # type: ignore[misc]
            if a != b:
                yield names[a], names[b]


def _facts(found: Survey, scene: Scene, statements: Sequence[Statement]) -> Iterator[Fact]:
    for number, (form, places, alternatives, ink) in enumerate((s for s in statements if s.form), 1):
        box = found.canvas.box(places)
        xs, ys = places.real / found.canvas.scale, places.imag / found.canvas.scale
        under = (
            shape.id
            for shape in scene.shapes
            if max(shape.box[2] - shape.box[0], shape.box[3] - shape.box[1]) * found.canvas.scale < 4 * LETTER
            and ((xs >= shape.box[0]) & (ys >= shape.box[1]) & (xs <= shape.box[2]) & (ys <= shape.box[3])).any()
        )
        others = tuple(other for other in dict.fromkeys(alternatives) if other != form)
        typed = any(label.given and np.array_equal(label.corners(), places) for label in found.labels)
        fact = Fact(id=f"f{number}", form=form, alternatives=others, box=box, ink=ink or tuple(under))
        yield fact.model_copy(update={"origin": "user"}) if typed else fact


def _problems(
    found: Survey, placings: Sequence[Placing], printed: dict[int, Placing], statements: Sequence[Statement]
) -> Iterator[Problem]:
    box = found.canvas.box
    for statement in statements:
        if not statement.form:
            label = next((x for x in found.labels if np.array_equal(x.corners(), statement.places)), None)
            if label:
                message = f'The label "{label.text}" could not be given to any part of the figure.'
                yield Problem(code="unplaced_label", message=message, box=box(statement.places))
            else:
                yield Problem(
                    code="unpaired_mark", message="A tick or arrow has no like one.", box=box(statement.places)
                )
    for placing in placings:
        label, option, others = placing
        if option and option.slot.type == "point" and not any(placing is kept for kept in printed.values()):
            yield Problem(
                code="repeated_name", message=f"Two points are read as {_name(placing)}.", box=box(label.corners())
            )
        elif option and others and others[0].cost < option.cost + CLOSE_CALL:
            message = f'The label "{label.text}" fits another part of the figure about as well.'
            yield Problem(code="doubtful_label", message=message, box=box(label.corners()))
    if residual := [piece for piece in found.residual if len(piece) >= RESIDUAL_PX]:
        message = "Some ink is no line, circle, mark or label of the figure."
        yield Problem(code="unexplained_ink", message=message, box=box(np.concatenate(residual)))
