"""The relations among a scene's shapes and text. Their number grows in step with the scene's size.

A relation has a `type` and the ids `a` and `b`. It is about whole shapes, hidden parts included. Two edges coincide if
they are within 0.25 px plus both shapes' `error`, and never beyond 0.8 px, so a gap of one pixel is always a gap.

- Of two filled shapes, at most one of `encloses`, `overlaps` and `touches` holds. An outline can both enclose and
  touch.
- Paint reaches half the line's width beyond the centre line. Mitres, arrowheads and end dots are not counted, and a
  dashed line counts as solid.
- Strokes that merge without crossing touch. Two filled and stroked shapes touch if their outer edges meet or they share
  a centre line; between those they overlap.
- A line that ends within another's stroke touches it, and crosses it only if it comes out on the far side.

These bounds keep the number down:

- `parallel`, `equal_length`, `concentric`: a class is a chain: `s1`-`s4` and `s4`-`s7`, but not `s1`-`s7`.
- `perpendicular`: one between the first segments of two parallel classes, and one for each pair that meets.
- `encloses`: one for each enclosed shape, among the 12 smallest whose boxes hold it.
- `overlaps`, `crosses`, `touches`, `tangent`: every pair in a scene of up to 33 shapes. Beyond that, pairs whose
  outlines pass through one cell of a spatial hash: a shape is paired with the next 16 in a cell, and a scene has at
  most 16 pairs a shape.
- `points`: 64 in one relation.

So a mesh of 30 by 30 separate segments has all its crossings, and one of 100 by 100 has only some. In a crowd, the lack
of a relation does not prove that two shapes are apart.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from derender.scene.body import Body
from derender.scene.likeness import likenesses
from derender.scene.meeting import Meeting, meet
from derender.scene.model import Relation, RelationType, Text
from derender.scene.nearby import Enclosers, near_pairs
from derender.scene.outline import as_complex, as_points

# So many of the smallest shapes whose boxes hold a thing are tried as its encloser.
ENCLOSERS_TRIED = 12
POINTS_PER_RELATION = 64


def relate(bodies: Sequence[Body], texts: Sequence[Text]) -> tuple[Relation, ...]:
    pairs = near_pairs(bodies)
    meetings = {(bodies[i], bodies[j]): meet(bodies[i], bodies[j]) for i, j in pairs}
    met = [pair for pair, meeting in zip(pairs, meetings.values(), strict=True) if meeting.crossings or meeting.touches]
    enclosers = Enclosers(bodies)

    def meeting_of(a: Body, b: Body) -> Meeting:
        return meetings.get((a, b)) or meetings.get((b, a)) or meet(a, b)

    return (
        *_enclosed_shapes(bodies, enclosers, meeting_of),
        *(relation for text in texts for relation in _enclosed_text(text, enclosers)),
        *(relation for (a, b), meeting in meetings.items() for relation in _contacts(a, b, meeting)),
        *likenesses(bodies, met),
    )


def _contacts(a: Body, b: Body, meeting: Meeting) -> Iterator[Relation]:
    if meeting.overlaps:
        yield Relation(type="overlaps", a=a.shape.id, b=b.shape.id)
    placed: tuple[tuple[RelationType, tuple[complex, ...]], ...] = (
        ("crosses", meeting.crossings),
        ("touches", meeting.touches),
        ("tangent", meeting.tangents),
    )
    for kind, points in placed:
        if points:
            distinct = sorted(set(as_points(points)))[:POINTS_PER_RELATION]
            yield Relation(type=kind, a=a.shape.id, b=b.shape.id, points=tuple(distinct))


def _enclosed_shapes(
    bodies: Sequence[Body], enclosers: Enclosers, meeting_of: Callable[[Body, Body], Meeting]
) -> Iterator[Relation]:
    for body in bodies:
        for outer in enclosers.round(body.box, body.area)[:ENCLOSERS_TRIED]:
            if meeting_of(outer, body).outer is outer:
                yield Relation(type="encloses", a=outer.shape.id, b=body.shape.id)
                break


def _enclosed_text(text: Text, enclosers: Enclosers) -> Iterator[Relation]:
    """A relation for each shape that is the nearest round some character, with all the characters inside it."""
    spelt = bool(text.text) and len(text.characters) == len(text.text)
    letters, centres = (list(text.text), text.characters) if spelt else ([text.text], (text.center,))
    candidates: dict[Body, list[int]] = defaultdict(list)
    for k, (x, y) in enumerate(centres):
        for outer in enclosers.round((x, y, x, y))[:ENCLOSERS_TRIED]:
            candidates[outer].append(k)
    unclaimed = {k for k, letter in enumerate(letters) if not letter.isspace()}
    for outer in sorted(candidates, key=lambda body: body.area):
        if unclaimed.isdisjoint(candidates[outer]):
            continue
        inside = outer.contains(as_complex(centres)).nonzero()[0].tolist()
        if not unclaimed.isdisjoint(inside):
            unclaimed.difference_update(inside)
            yield Relation(
                type="encloses", a=outer.shape.id, b=text.id, text="".join(letters[k] for k in inside).strip()
            )
