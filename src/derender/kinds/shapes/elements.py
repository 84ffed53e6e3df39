"""A scene's shapes and text as elements and tables. `[Circle 3]` is the shape whose id is s3."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from derender.kinds.reasoning import Element, Id, Quantity, Table
from derender.kinds.shapes.describe import describe_shape, describe_text
from derender.scene.base import Box, Point
from derender.scene.boxes import midpoint
from derender.scene.colours import colour_name
from derender.scene.model import Scene, Text
from derender.scene.shapes import Arc, Circle, Ellipse, Grid, Line, Measures, Network, Polygon, Shape

# Descriptions are rounded to a tenth of a pixel, and PVD to whole pixels.
LEAST_ERROR_PX = 0.5
ANGLE_ERROR_DEGREES = 0.5
BOX_COLUMNS = ("x0", "y0", "x1", "y1")


def scene_elements(scene: Scene) -> Iterator[Element]:
    for number, shape in enumerate(scene.shapes, 1):
        noun, at = (shape.name or shape.type).capitalize(), centre_of(shape)
        quantities = _placed(at, shape.box, LEAST_ERROR_PX + 2 * shape.error) | _sized(shape)
        yield Element(shape.id, noun, str(number), shape.box, at, describe_shape(shape), quantities, (shape.id,), shape)
    for number, text in enumerate(scene.texts, 1):
        quantities = _placed(text.center, text.box, 2 * LEAST_ERROR_PX)
        yield Element(text.id, "Text", str(number), text.box, text.center, describe_text(text), quantities, (text.id,))


def centre_of(shape: Shape) -> Point:
    if isinstance(shape, Circle | Ellipse | Arc):
        return shape.center
    x, y = np.mean(shape.vertices, axis=0).tolist() if isinstance(shape, Polygon) else midpoint(shape.box)
    return x, y


def _placed(at: Point, box: Box, error: float) -> dict[str, Quantity]:
    x0, y0, x1, y1 = box
    sizes = {"x": at[0], "y": at[1], "width": x1 - x0, "height": y1 - y0}
    sizes |= {"left": x0, "top": y0, "right": x1, "bottom": y1}
    return {"centre": Quantity(at, error)} | {name: Quantity((size,), error) for name, size in sizes.items()}


def _sized(shape: Shape) -> dict[str, Quantity]:
    error, measures = LEAST_ERROR_PX + 2 * shape.error, shape.measures or Measures()
    lengths: dict[str, tuple[float, ...]] = {"sides": measures.sides}
    angles: dict[str, tuple[float, ...]] = {"angles": measures.angles}
    found = {}
    if measures.length is not None:
        found["length" if measures.area is None else "perimeter"] = Quantity((measures.length,), 2 * error)
        if measures.area is not None:
            found["area"] = Quantity((measures.area,), measures.length * error / 2)
    if measures.direction is not None:
        angles["direction"] = (measures.direction,)
    if shape.stroke:
        lengths["line_width"] = (shape.line_width,)
    if isinstance(shape, Circle | Arc):
        lengths |= {"radius": (shape.radius,), "diameter": (2 * shape.radius,)}
    if isinstance(shape, Arc):
        angles |= {"start": (shape.start,), "sweep": (shape.sweep,)}
    if isinstance(shape, Ellipse):
        lengths["radii"], angles["rotation"] = shape.radii, (shape.rotation,)
    if isinstance(shape, Grid):
        found |= {"rows": Quantity((shape.rows,)), "columns": Quantity((shape.columns,))}
    lengths["coordinates"] = tuple(number for vertex in _vertices(shape) for number in vertex)
    found |= {name: Quantity(values, error) for name, values in lengths.items() if values}
    return found | {name: Quantity(values, ANGLE_ERROR_DEGREES) for name, values in angles.items() if values}


def _vertices(shape: Shape) -> tuple[Point, ...]:
    return shape.vertices if isinstance(shape, Polygon | Line | Network) else ()


def scene_tables(scene: Scene) -> list[Table]:
    columns = ("token", "type", "name", "fill", "stroke", "line_width", "dashed", "x", "y", "radius", "area", "length")
    corners = [(Id(s.id), k, *vertex) for s in scene.shapes for k, vertex in enumerate(_vertices(s), 1)]
    relations = [(r.type, Id(r.a), Id(r.b), len(r.points), r.text) for r in scene.relations]
    return [
        Table("shapes", (*columns, "direction", *BOX_COLUMNS), [_shape_row(shape) for shape in scene.shapes]),
        Table("vertices", ("token", "number", "x", "y"), corners),
        Table("texts", ("token", "text", "color", "x", "y", *BOX_COLUMNS), [_text_row(text) for text in scene.texts]),
        Table("relations", ("type", "a", "b", "points", "text"), relations),
    ]


def _shape_row(shape: Shape) -> tuple[str | float | None, ...]:
    measures = shape.measures or Measures()
    look = (colour_name(shape.fill) or None, colour_name(shape.stroke) or None, shape.line_width, bool(shape.dash))
    sizes = (getattr(shape, "radius", None), measures.area, measures.length, measures.direction)
    return Id(shape.id), shape.type, shape.name, *look, *centre_of(shape), *sizes, *shape.box


def _text_row(text: Text) -> tuple[str | float | None, ...]:
    return Id(text.id), text.text, colour_name(text.color), *text.center, *text.box
