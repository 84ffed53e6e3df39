"""Theorems of area. They are applied only to the polygons whose areas a problem involves, and to their parts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

from derender.reason.geometry.layout import Corners, Layout, corners_of, sides_of
from derender.reason.geometry.linear import Support
from derender.reason.geometry.polynomial import Poly, total
from derender.reason.geometry.real import sine
from derender.reason.geometry.sheet import NONE, Sheet
from derender.reason.geometry.theorems.polygons import steps_round

MOST_AREAS = 60


def heights(sheet: Sheet, base: tuple[str, str], top: str) -> Iterator[tuple[Poly, Support]]:
    """Segments as long as a point's distance from a line."""
    layout = sheet.layout
    line = layout.line(*base)
    level = {top: NONE}
    for other in layout.lines:
        if top in other and (because := sheet.why_parallel(other, line)) is not None:
            level = dict.fromkeys(other, because) | level
    for (point, because), foot in product(level.items(), line):
        if layout.line(point, foot):
            right = sheet.equal(sheet.angle(point, foot, line[0] if foot != line[0] else line[-1]), 90)
            if right is not None:
                yield sheet.length(point, foot), because | right


def formulas(sheet: Sheet) -> None:
    for name, (base, top) in sheet.heights.items():
        for height, because in heights(sheet, base, top):
            sheet.state(Poly.of(name), height, because)
    for (name, (base, top)), polygon in product(sheet.heights.items(), list(sheet.areas)):
        _between_parallels(sheet, Poly.of(name), base, top, polygon)
    for polygon in list(sheet.areas):
        area = sheet.area(polygon)
        if len(polygon) == 3:
            _triangle(sheet, polygon, area)
        elif len(polygon) == 4:
            _quadrilateral(sheet, polygon, area)
        if len(polygon) > 3 and (found := steps_round(sheet, polygon)):
            x = y = twice = Poly({})
            for dx, dy in found[0]:
                x, y, twice = x + dx, y + dy, twice + x * dy - y * dx
            sheet.state(area, twice * 0.5, found[1])


def _between_parallels(sheet: Sheet, height: Poly, base: tuple[str, str], top: str, polygon: Corners) -> None:
    """A polygon with its corners on two parallels has their distance for its height."""
    low = sheet.layout.line(*base)
    for high in (line for line in sheet.layout.lines if top in line):
        sides = [[corner for corner in polygon if corner in line] for line in (low, high)]
        if (because := sheet.why_parallel(low, high)) is not None and sum(map(len, sides)) == len(polygon):
            across = total(sheet.length(*side) for side in sides if len(side) == 2)
            sheet.state(sheet.area(polygon), across * height * 0.5, because)


def _triangle(sheet: Sheet, triangle: Corners, area: Poly) -> None:
    for a, vertex, b in corners_of(triangle):
        for height, because in heights(sheet, (a, b), vertex):
            sheet.state(area, sheet.length(a, b) * height * 0.5, because)
    for a, vertex, b in corners_of(triangle):
        if degrees := sheet.value(angle := sheet.angle(a, vertex, b)):
            sheet.state(area, sheet.length(vertex, a) * sheet.length(vertex, b) * (sine(degrees) / 2), sheet.why(angle))


def _quadrilateral(sheet: Sheet, corners: Corners, area: Poly) -> None:
    length = sheet.length
    for a, b, c, d in (corners, corners[1:] + corners[:1]):
        if (parallel := sheet.why_parallel((a, b), (d, c))) is not None:
            for height, because in heights(sheet, (a, b), c):
                sheet.state(area, (length(a, b) + length(d, c)) * height * 0.5, parallel | because)
    a, b, c, d = corners
    middle = sheet.layout.crossing((a, c), (b, d))
    if middle and middle not in corners and (degrees := sheet.value(angle := sheet.angle(a, middle, b))):
        sheet.state(area, length(a, c) * length(b, d) * (sine(degrees) / 2), sheet.why(angle))


def parts(sheet: Sheet) -> None:
    for polygon in list(sheet.areas):
        for pieces in _splits(sheet.layout, polygon):
            if len(sheet.areas) + len(pieces) <= MOST_AREAS:
                sheet.state(sheet.area(polygon), total(map(sheet.area, pieces)))
    triangles = [polygon for polygon in sheet.areas if len(polygon) == 3]
    for first, second in combinations(triangles, 2):
        _compare(sheet, first, second)


def _splits(layout: Layout, polygon: Corners) -> Iterator[list[Corners]]:
    """Ways to cut a polygon up: along one line, or into the faces of the drawing."""
    rim = [point for a, b in sides_of(polygon) for point in (a, *layout.between(a, b))]
    whole = layout.area(polygon)
    for i, j in combinations(range(len(rim)), 2):
        halves = [tuple(rim[i : j + 1]), tuple(rim[j:] + rim[: i + 1])]
        free = len(polygon) == 4 and {rim[i], rim[j]} <= set(polygon)
        ends = rim[i], rim[j]
        cuts = (free or layout.line(*ends)) and all(
            len(half) > 2 and layout.area(half) > 0.02 * whole for half in halves
        )
        leaves = set(layout.between(*ends)) & set(rim) or any(layout.crosses(ends, side) for side in sides_of(rim))
        if cuts and not leaves and layout.holds(polygon, layout.middle(ends)):
            yield halves
    faces = [face for face in layout.loops[0] if layout.holds(polygon, layout.middle(face))]
    if len(faces) > 2 and abs(sum(map(layout.area, faces)) - whole) < 0.02 * whole:
        yield faces


def _compare(sheet: Sheet, first: Corners, second: Corners) -> None:
    """Triangles of one height are as their bases, and triangles with an equal angle as the products of its sides."""
    for one, other in product(corners_of(first), corners_of(second)):
        angles = sheet.angle(*one), sheet.angle(*other)
        because = sheet.equal(*angles)
        because = sheet.equal(angles[0], 180 - angles[1]) if because is None else because
        if because is None:
            continue
        (a, b), (c, d) = ([sheet.length(corner[1], corner[k]) for k in (0, 2)] for corner in (one, other))
        if ratio := sheet.ratio(a * b, c * d):
            sheet.state(sheet.area(first), sheet.area(second) * ratio, because | sheet.why(a, b, c, d))
