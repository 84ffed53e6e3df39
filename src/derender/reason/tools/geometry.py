"""Tools about where things lie: measure, test a relation, and zoom."""

from __future__ import annotations

import cmath
import math
import re
from typing import Literal, NamedTuple

from pydantic import Field

from derender.kinds.reasoning import Item, Result
from derender.reason.board import Board
from derender.reason.pictures import clipped
from derender.reason.tools.base import figure
from derender.scene.base import Value
from derender.scene.body import Body
from derender.scene.compose import compose
from derender.scene.gaps import gap, paint_of
from derender.scene.meeting import meet
from derender.scene.outline import outline
from derender.scene.shapes import Line, Polygon, Shape

Relation = Literal[
    "touches", "overlaps", "encloses", "inside", "crosses", "tangent", "parallel", "perpendicular", "equal_length",
    "concentric", "left_of", "right_of", "above", "below",
]  # fmt: skip
PLACE = "a token such as [Circle 1], a corner such as [Triangle 2].3, or a pixel such as 120,45"
MOST_LISTED = 40


class Place(NamedTuple):
    at: complex
    item: Item | None = None  # where it is a whole element
    picture: int | None = None


def _place(board: Board, text: str) -> Place:
    if pixel := re.fullmatch(r"\s*[(\[]?\s*(-?\d{1,6}(?:\.\d+)?)\s*,\s*(-?\d{1,6}(?:\.\d+)?)\s*[)\]]?\s*", text):
        return Place(complex(float(pixel[1]), float(pixel[2])))
    corner = re.fullmatch(r"(.*\]|[a-z]\d+)\.(\d{1,6})", text.strip())
    item = board.need(corner[1] if corner else text)
    if not corner:
        return Place(complex(*item.element.at), item, item.picture)
    vertices = getattr(_shape(item), "vertices", ())
    if not 1 <= int(corner[2]) <= len(vertices):
        raise ValueError(f"{item.token} has {len(vertices)} corners, numbered from 1.")
    return Place(complex(*vertices[int(corner[2]) - 1]), None, item.picture)


def _shape(item: Item) -> Shape:
    x0, y0, x1, y1 = box = item.element.box
    corners = ((x0, y0), (x1, y0), (x1, y1), (x0, y1))
    return item.element.shape or Polygon(type="rectangle", vertices=corners, box=box, fill=(0, 0, 0))


def _px(value: float) -> str:
    return figure(round(value, 2))


class Measure(Value):
    what: Literal["distance", "angle", "size"] = Field(
        description=(
            "distance: of two places. angle: at the middle of three places, or of two lines. size: of one element."
        )
    )
    places: list[str] = Field(min_length=1, max_length=3, description=f"Each is {PLACE}.")


def measure(board: Board, arguments: Measure) -> Result:
    places = [_place(board, text) for text in arguments.places]
    match arguments.what, places:
        case "size", [Place(item=Item() as item)]:
            named = item.element.quantities.items()
            sizes = (f"{name} {' '.join(figure(float(f'{v:.6g}')) for v in one.values)}" for name, one in named)
            return Result(f"{item.token}: {', '.join(sizes)}.")
        case "distance", [a, b]:
            _together(a.picture, b.picture)
            step = b.at - a.at
            apart = f" The gap between their edges is {_px(_gap(a, b))} px." * bool(a.item or b.item)
            return Result(
                f"{_px(abs(step))} px, centre to centre: {_px(step.real)} in x and {_px(step.imag)} in y.{apart}"
            )
        case "angle", [a, corner, b]:
            _together(a.picture, corner.picture, b.picture)
            return Result(f"{_px(_between(a.at - corner.at, b.at - corner.at))}° at the middle place.")
        case "angle", [Place(item=Item() as first), Place(item=Item() as second)]:
            return Result(_of_lines(first, second))
    raise ValueError("A size takes one element, a distance two places, and an angle three places or two lines.")


def _together(*pictures: int | None) -> None:
    if len(set(pictures) - {None}) > 1:
        raise ValueError("These are in different pictures.")


def _between(a: complex, b: complex) -> float:
    if not a or not b:
        raise ValueError("Two of the places coincide, so there is no angle.")
    return abs(math.degrees(cmath.phase(b / a)))


def _of_lines(first: Item, second: Item) -> str:
    ends = []
    for item in (first, second):
        if not (isinstance(shape := item.element.shape, Line) and len(shape.vertices) == 2):
            raise ValueError(f"{item.token} is no straight line. Give three places, such as its corners.")
        ends.append([complex(*vertex) for vertex in shape.vertices])
    ways = [(p, q) for p in (ends[0], ends[0][::-1]) for q in (ends[1], ends[1][::-1])]
    p, q = min(ways, key=lambda way: abs(way[0][0] - way[1][0]))
    angle = _between(p[1] - p[0], q[1] - q[0])
    if abs(p[0] - q[0]) <= 1 + _shape(first).line_width + _shape(second).line_width:
        return f"{_px(angle)}° at the end that they share."
    return f"Their directions make {_px(min(angle, 180 - angle))}° and {_px(max(angle, 180 - angle))}°."


def _gap(a: Place, b: Place) -> float:
    return gap(*(paint_of(_shape(place.item) if place.item else place.at) for place in (a, b)))


class Relate(Value):
    a: str = Field(description="A token.")
    relation: Relation = Field(description="left_of, right_of, above and below compare centres.")
    b: str = Field(description="Another token.")


def relations(a: Item, b: Item) -> set[str]:
    """All that hold of `a` to `b`. The scene itself lists only the nearest encloser, and chains of likenesses."""
    pair = compose((255, 255, 255), [_shape(a), _shape(b)])
    first, second = pair.shapes
    found: set[str] = {one.type for one in pair.relations if one.type != "encloses"}
    if a.picture != b.picture:
        return found & {"parallel", "perpendicular", "equal_length"}
    bodies = Body(first, outline(first)), Body(second, outline(second))
    outer, step = meet(*bodies).outer, complex(*b.element.at) - complex(*a.element.at)
    facts = {"encloses": outer is bodies[0], "inside": outer is bodies[1]}
    slack = 0.5 + first.error + second.error
    facts |= {"left_of": step.real > slack, "right_of": step.real < -slack}
    facts |= {"above": step.imag > slack, "below": step.imag < -slack}
    return found | {name for name, holds in facts.items() if holds}


def relate(board: Board, arguments: Relate) -> Result:
    a, b = board.need(arguments.a), board.need(arguments.b)
    if a is b:
        raise ValueError("Name two different elements.")
    if arguments.relation in ("parallel", "perpendicular", "equal_length"):
        if bent := [one.token for one in (a, b) if len(getattr(one.element.shape, "vertices", ())) != 2]:
            raise ValueError(f"{bent[0]} is no straight line. Measure between its corners instead.")
    else:
        _together(a.picture, b.picture)
    holding = relations(a, b)
    verdict = "Yes" if arguments.relation in holding else "No"
    return Result(f"{verdict}. All that holds of {a.token} to {b.token}: {', '.join(sorted(holding)) or 'nothing'}.")


class Zoom(Value):
    box: list[float] = Field(min_length=4, max_length=4, description="x0, y0, x1, y1, in pixels.")
    picture: int = Field(default=1, description="Which picture, from 1.")


def within(board: Board, picture: int, box: tuple[float, float, float, float]) -> list[Item]:
    x0, y0, x1, y1 = box
    boxes = ((item, item.element.box) for item in board.items if item.picture == picture)
    return [item for item, (a, b, c, d) in boxes if a <= x1 and x0 <= c and b <= y1 and y0 <= d]


def zoom(board: Board, arguments: Zoom) -> Result:
    box = clipped(arguments.box, board.exhibit(arguments.picture).reading.size)
    items = within(board, arguments.picture, box)
    lines = [f"{len(items)} elements reach into ({box[0]}, {box[1]}) to ({box[2]}, {box[3]})."]
    lines += [f"{item.token} {item.element.words}" for item in items[:MOST_LISTED]]
    lines += [f"Only the first {MOST_LISTED} are shown. Take a smaller box."] * (len(items) > MOST_LISTED)
    return Result("\n".join(lines), (arguments.picture, box))
