"""Where a DrawingML shape lies, and its outline. A placement is the 3 x 3 matrix from the unit square to the sheet."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import shapely
from shapely.affinity import affine_transform

from derender.scene.base import Array
from derender.sources.markup import local_name
from derender.sources.office.attributes import YES, child, children, share, value

Region = Any  # of Shapely
SQUARE = shapely.box(0, 0, 1, 1)
GROUPS = ("grpSp", "wgp")
# The corners of the presets, in shares of the frame.
POLYGONS = {
    "triangle": [(0.5, 0), (1, 1), (0, 1)],
    "rtTriangle": [(0, 0), (1, 1), (0, 1)],
    "diamond": [(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)],
}
ROUNDING = 16_667  # the default radius of a corner, in 100,000ths of the shorter side


def upright(x: float, y: float, width: float, height: float) -> Array:
    return np.array([[width, 0, x], [0, height, y], [0, 0, 1]], float)


def pair(frame: Element | None, name: str) -> tuple[float, float]:
    part = child(frame, name)
    x, y = (share(value(part, side) or value(part, f"c{side}"), 1) for side in "xy")
    return x, y


def frame_of(shape: Element) -> Element | None:
    return next((frame for path in ("spPr/xfrm", "grpSpPr/xfrm", "xfrm") for frame in children(shape, path)), None)


def placement(frame: Element) -> Array:
    """It is flipped and then turned, about its middle."""
    (x, y), (width, height), turn = (
        pair(frame, "off"),
        pair(frame, "ext"),
        math.radians(share(frame.get("rot"), 60_000)),
    )
    across, down = (-1 if frame.get(flip) in YES else 1 for flip in ("flipH", "flipV"))
    cos, sin = math.cos(turn), math.sin(turn)
    turned = np.array([[cos, -sin, x + width / 2], [sin, cos, y + height / 2], [0, 0, 1]])
    return np.asarray(turned @ upright(-across * width / 2, -down * height / 2, across * width, down * height))


def leaves(shape: Element, placed: Array) -> Iterator[tuple[Element, Array]]:
    """The shape, or those of a group from back to front, each with its placement."""
    if local_name(shape.tag) not in GROUPS:
        yield shape, placed
        return
    (x, y), (width, height) = pair(frame_of(shape), "chOff"), pair(frame_of(shape), "chExt")
    if min(width, height) > 0:
        yield from members(shape, placed @ np.linalg.inv(upright(x, y, width, height)))


def members(group: Element, to_sheet: Array) -> Iterator[tuple[Element, Array]]:
    """`to_sheet` is from the coordinates that their frames are given in."""
    for shape in group:
        if local_name(shape.tag) in ("AlternateContent", "Choice"):
            yield from members(shape, to_sheet)
        elif not shape.tag.endswith("Pr") and (frame := frame_of(shape)) is not None:
            yield from leaves(shape, to_sheet @ placement(frame))


def mapped(region: Region, matrix: Array) -> Region:
    return affine_transform(region, [*matrix[0, :2], *matrix[1, :2], *matrix[:2, 2]])


def outline_of(shape: Element, aspect: float = 1) -> Region | None:
    """In shares of its frame, whose width over its height is `aspect`. None for a geometry that is not known here."""
    if (paths := child(shape, "spPr/custGeom/pathLst")) is not None:
        return _freeform(paths)
    preset = child(shape, "spPr/prstGeom")
    name = value(preset, "prst") or "rect"
    adjusted = [share(value(guide, "fmla").removeprefix("val "), 100_000) for guide in children(preset, "avLst/gd")]
    if name.endswith("Rect") and name.startswith(("round", "snip")):
        radius = min(max(adjusted, default=ROUNDING / 100_000), 0.499) * min(aspect, 1)
        inner = shapely.box(0, 0, aspect, 1).buffer(-max(radius, 0))
        return mapped(inner.buffer(max(radius, 0), quad_segs=1 if "snip" in name else 8), upright(0, 0, 1 / aspect, 1))
    if name in ("ellipse", "flowChartConnector"):
        return shapely.Point(0.5, 0.5).buffer(0.5)
    if name in POLYGONS and not adjusted:
        return shapely.Polygon(POLYGONS[name])
    return SQUARE if name in ("rect", "flowChartProcess") else None


def _freeform(paths: Element) -> Region | None:
    """Of straight steps only."""
    parts = []
    for path in paths:
        width, height = (share(path.get(side), 1) for side in "wh")
        steps = [local_name(step.tag) for step in path]
        corners = [(share(at.get("x"), 1), share(at.get("y"), 1)) for at in path.iterfind("*/{*}pt")]
        if min(width, height) <= 0 or len(corners) < 3 or set(steps[1:]) - {"lnTo", "close"}:
            return None
        parts.append(shapely.make_valid(shapely.Polygon(np.array(corners) / (width, height))))
    return shapely.union_all(parts) if parts else None
