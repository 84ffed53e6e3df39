"""A figure's truth, moved along with its picture."""

from __future__ import annotations

from collections.abc import Sequence

from derender.kinds.geometry.structure import Geometry
from derender.kinds.shapes.compare import Truth as ShapesTruth
from derender.lab.degrade import Move
from derender.scene.base import Array, Value


def carried(truth: Value, move: Move, outlines: Sequence[Array]) -> Value:
    """With the places that are scored where the capture has put them."""
    if isinstance(truth, ShapesTruth):
        spines = [move.times * outline + move.plus for outline in outlines]
        boxes = [tuple(map(float, (z.real.min(), z.imag.min(), z.real.max(), z.imag.max()))) for z in spines]
        objects = (one.model_copy(update={"box": box}) for one, box in zip(truth.objects, boxes, strict=True))
        return truth.model_copy(update={"objects": tuple(objects)})
    if isinstance(truth, Geometry):
        places = [move.times * complex(*point.at) + move.plus for point in truth.points]
        points = (one.model_copy(update={"at": (z.real, z.imag)}) for one, z in zip(truth.points, places, strict=True))
        circles = (one.model_copy(update={"radius": one.radius * abs(move.times)}) for one in truth.circles)
        return truth.model_copy(update={"points": tuple(points), "circles": tuple(circles)})
    return truth
