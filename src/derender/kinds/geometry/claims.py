"""Someone else's logic forms, judged against the diagram that was read."""

from __future__ import annotations

from collections.abc import Iterator

from derender.kinds.base import Figure
from derender.kinds.geometry.compare import layout_of, paired_points, stated, statement_key
from derender.kinds.geometry.describe import fact_in_words
from derender.kinds.geometry.formats.logic import read_logic
from derender.kinds.geometry.forms import parse_form
from derender.kinds.geometry.structure import Geometry
from derender.kinds.reasoning import Difference, Judgement


def parse_claim(text: str) -> Geometry:
    claim = read_logic(text)
    if not claim.points and not claim.facts:
        raise ValueError("it has no logic forms")
    return claim


def judge(figure: Figure[Geometry], claim: Geometry, tolerance: float) -> Judgement:
    """Labels are exact, so `tolerance` plays no part. A claim with no points is judged by the picture's names."""
    shown = figure.structure
    names = paired_points(shown, claim) if claim.points else {point.name: point.name for point in shown.points}
    whole = claim if claim.points else shown.model_copy(update={"facts": claim.facts})

    def name(point: str) -> str:
        return names.get(point, f"?{point}")

    own, theirs = stated(shown), stated(whole, names)
    extra = [f for f in claim.facts if statement_key(parse_form(f.form), whole, name) not in own]
    missing = [f for f in shown.facts if statement_key(parse_form(f.form), shown, str) not in theirs]
    differences = [
        *_layout_differences(shown, whole, names),
        *(
            Difference(type="extra", message=f"No label or mark says {fact_in_words(f.form)}.", claimed=f.form)
            for f in extra
        ),
        *(
            Difference(type="missing", message=f"The picture says {fact_in_words(f.form)}.", box=f.box, shown=f.form)
            for f in missing
        ),
    ]
    return Judgement(len(claim.facts) - len(extra) + len(names) * bool(claim.points), differences)


def _layout_differences(shown: Geometry, claim: Geometry, names: dict[str, str]) -> Iterator[Difference]:
    printed = {point.name for point in shown.points if point.printed}
    for point in claim.points:
        if (true := names.get(point.name)) is None:
            yield Difference(type="extra", message=f"The picture has no point where {point.name} is claimed.")
        elif true in printed and true != point.name:
            message = f"The point called {point.name} is {true} in the picture."
            yield Difference(type="name", message=message, element=f"Point:{true}", claimed=point.name, shown=true)
    for point in shown.points:
        if point.name not in names.values():
            yield Difference(type="missing", message=f"Point {point.name} is left out.", element=f"Point:{point.name}")
    own, theirs = layout_of(shown, str), layout_of(claim, lambda point: names.get(point, "?"))
    for sort, words in (
        ("lines", "a line through {}"),
        ("circles", "a circle by its centre and a point, {}"),
        ("shades", "shading within {}"),
    ):
        for parts, extra in ((theirs[sort] - own[sort], True), (own[sort] - theirs[sort], False)):
            rows = [
                part if isinstance(part, tuple) else sorted(part)
                for part in parts
                if isinstance(part, tuple | frozenset)
            ]
            for row in sorted(", ".join(row) for row in rows if set(row) <= set(names.values())):
                message = f"Only the {'claim' if extra else 'picture'} has {words.format(row)}."
                yield Difference(type="extra" if extra else "missing", message=message)
