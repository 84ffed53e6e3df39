"""A scene in short plain words, a line for each thing."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from derender.scene.base import Point
from derender.scene.colours import colour_name
from derender.scene.dashes import distances
from derender.scene.ends import ends_of
from derender.scene.model import Relation, Scene, Text
from derender.scene.outline import as_points, is_closed, outline
from derender.scene.shapes import Arc, Circle, Curve, Ellipse, Grid, Line, Network, Polygon, Region, Shape

# A longer list is cut, and says how much is missing; the JSON has all of it.
LONGEST_LIST = 40
CURVE_POINTS = 7
SHARED = {"parallel": "are parallel", "equal_length": "are equally long", "concentric": "are concentric"}
VERBS = {"perpendicular": "is perpendicular to", "tangent": "is tangent to"}
MARKS = {"arrow": "arrowhead", "open_arrow": "open arrowhead", "dot": "dot"}


def describe(scene: Scene) -> str:
    lines = [f"Background {colour_name(scene.background)}. Pixels from the top left, y down; angles turn clockwise."]
    sections = {
        "Shapes, back to front:": [f"{shape.id} {describe_shape(shape)}" for shape in scene.shapes],
        "Text:": [f"{text.id} {describe_text(text)}" for text in scene.texts],
        "Relations:": list(_relations(scene.relations)),
    }
    for heading, body in sections.items():
        if body:
            lines += [heading, *body]
    return "\n".join(lines if len(lines) > 1 else [*lines, "No shapes or text."])


def quoted(text: str) -> str:
    """As a JSON string, with everything escaped that could break the line, reorder it or hide in it."""
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in json.dumps(text, ensure_ascii=False))


def _number(value: float) -> str:
    return f"{round(value, 1) + 0.0:.1f}".removesuffix(".0")


def _point(point: Point) -> str:
    return f"({_number(point[0])}, {_number(point[1])})"


def _list(items: Iterable[str]) -> str:
    words = list(items)
    more = f" and {len(words) - LONGEST_LIST} more" if len(words) > LONGEST_LIST else ""
    return " ".join(words[:LONGEST_LIST]) + more


def _points(points: Iterable[Point]) -> str:
    return _list(map(_point, points))


def describe_shape(shape: Shape) -> str:
    return f"{_look(shape)}: {', '.join([*_geometry(shape), *_measures(shape), *_pen(shape)])}"


def _look(shape: Shape) -> str:
    name, dashed = shape.name or shape.type, "dashed " if shape.dash else ""
    if name == "arrow" and isinstance(shape, Arc | Curve):
        name = "curved arrow"
    if shape.fill:
        edged = f" with {dashed}{colour_name(shape.stroke)} outline" if shape.stroke else ""
        return f"{colour_name(shape.fill)} filled {name}{edged}"
    return f"{dashed}{colour_name(shape.stroke)} {'outlined ' if is_closed(shape) else ''}{name}".strip()


def _geometry(shape: Shape) -> list[str]:
    match shape:
        case Circle():
            return [f"centre {_point(shape.center)}", f"radius {_number(shape.radius)}"]
        case Ellipse():
            radii = " and ".join(map(_number, shape.radii))
            return [f"centre {_point(shape.center)}", f"radii {radii}", f"long axis at {_number(shape.rotation)}°"]
        case Arc():
            turn = f"from {_number(shape.start)}° through {_number(shape.sweep)}°"
            return [f"centre {_point(shape.center)}", f"radius {_number(shape.radius)}", turn]
        case Polygon():
            x, y = np.mean(shape.vertices, axis=0).tolist()
            rounded = [f"rounded by {_number(shape.corner_radius)}"] if shape.corner_radius else []
            return [f"centre {_point((x, y))}", f"corners {_points(shape.vertices)}", *rounded]
        case Line() | Curve():
            return [_route(route_of(shape))]
        case Grid():
            return _grid(shape)
        case Network():
            edges = _list(f"{i + 1}-{j + 1}" for i, j in shape.edges)
            return [f"points {_points(shape.vertices)}", f"joined {edges}"]
        case Region():
            outlines = [f"{len(shape.outlines)} outlines"] if len(shape.outlines) > 1 else []
            return [f"within {_point(shape.box[:2])} to {_point(shape.box[2:])}", *outlines]


def route_of(shape: Line | Curve | Arc) -> Sequence[Point]:
    """A line's vertices, or some points evenly along a curve."""
    if isinstance(shape, Line):
        return shape.vertices
    line = outline(shape)[0]
    along = distances(line)
    return as_points(np.interp(np.linspace(0, along[-1], CURVE_POINTS), along, line))


def _route(points: Sequence[Point]) -> str:
    through = f" through {_points(points[1:-1])}" if len(points) > 2 else ""
    return f"from {_point(points[0])}{through} to {_point(points[-1])}"


def _grid(grid: Grid) -> list[str]:
    heights, widths = (_all_or_each(np.diff(lines).tolist()) for lines in (grid.row_lines, grid.column_lines))
    turned = [f"turned {_number(grid.rotation)}°"] if round(grid.rotation, 1) else []
    cells = f"{grid.rows} rows by {grid.columns} columns"
    return [cells, f"top left {_point(grid.origin)}", f"row heights {heights}", f"column widths {widths}", *turned]


def _all_or_each(values: Sequence[float], unit: str = "") -> str:
    words = [_number(value) + unit for value in values]
    return f"all {words[0]}" if len(words) > 1 and len(set(words)) == 1 else _list(words)


def _measures(shape: Shape) -> Iterator[str]:
    measures = shape.measures
    if measures is None:
        return
    if shape.type == "rectangle" and len(measures.sides) == 4:
        yield f"{_number(measures.sides[0])} by {_number(measures.sides[1])}"
    elif measures.sides:
        yield f"sides {_all_or_each(measures.sides)}"
        yield f"angle{'s' * (len(measures.angles) > 1)} {_all_or_each(measures.angles, '°')}"
    if measures.area is not None:
        yield f"area {measures.area:.0f}"
    elif measures.length is not None and not isinstance(shape, Grid):
        yield f"length {_number(measures.length)}"
    if measures.direction is not None:
        yield f"direction {_number(measures.direction)}°"


def _pen(shape: Shape) -> Iterator[str]:
    if shape.stroke:
        yield f"line width {_number(shape.line_width)}"
    for end, place in zip(ends_of(shape), ("start", "end"), strict=True):
        if end:
            yield f"{MARKS[end.type]} at the {place}"


def describe_text(text: Text) -> str:
    facts = [colour_name(text.color), f"centre {_point(text.center)}", f"{text.width:.0f} by {text.height:.0f}"]
    if round(text.angle):
        facts.append(f"turned {text.angle:.0f}°")
    return f"{quoted(text.text) if text.text else 'unread writing'}: {', '.join(facts)}"


def _relations(relations: Sequence[Relation]) -> Iterator[str]:
    inside: dict[str, list[str]] = defaultdict(list)
    for relation in relations:
        if relation.type == "encloses":
            inside[relation.a].append(f"{quoted(relation.text)} of {relation.b}" if relation.text else relation.b)
    yield from (f"{outer} encloses {', '.join(inner)}" for outer, inner in inside.items())
    touches = {(r.a, r.b, r.points) for r in relations if r.type == "touches"}
    for relation in relations:
        if relation.type != "encloses" and relation.type not in SHARED:
            said = relation.type == "tangent" and (relation.a, relation.b, relation.points) in touches
            where = f" at {_points(relation.points)}" if relation.points and not said else ""
            yield f"{relation.a} {VERBS.get(relation.type, relation.type)} {relation.b}{where}"
    for kind, words in SHARED.items():
        yield from (f"{', '.join(chain)} {words}" for chain in chains(r for r in relations if r.type == kind))


def chains(links: Iterable[Relation]) -> list[list[str]]:
    chains: list[list[str]] = []
    for link in links:
        if not chains or chains[-1][-1] != link.a:
            chains.append([link.a])
        chains[-1].append(link.b)
    return chains
