"""Theorems of quadrilaterals and other polygons."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from derender.reason.geometry.layout import Corners
from derender.reason.geometry.linear import Support
from derender.reason.geometry.polynomial import Poly, total
from derender.reason.geometry.real import cosine, sine
from derender.reason.geometry.sheet import Sheet
from derender.reason.geometry.theorems.triangles import angle_between


def _polygons(sheet: Sheet) -> list[Corners]:
    faces, outlines = sheet.layout.loops
    return [p for p in dict.fromkeys([*sheet.layout.quadrilaterals, *faces, *outlines, *sheet.areas]) if len(p) > 3]


def angle_sum(sheet: Sheet) -> None:
    for polygon in _polygons(sheet):
        sheet.state(total(sheet.inner_angles(polygon)), 180 * (len(polygon) - 2))


def state_parallelogram(sheet: Sheet, corners: Corners, because: Support) -> None:
    a, b, c, d = corners
    for first, second in (((a, b), (d, c)), ((a, d), (b, c))):
        sheet.make_parallel(first, second, because)
        sheet.state(sheet.length(*first), sheet.length(*second), because)
    if middle := sheet.layout.crossing((a, c), (b, d)):
        for p, q in ((a, c), (b, d)):
            sheet.state(sheet.length(p, middle), sheet.length(middle, q), because)


def parallelograms(sheet: Sheet) -> None:
    for a, b, c, d in sheet.layout.quadrilaterals:
        pairs = ((a, b), (d, c)), ((a, d), (b, c))
        parallel = [sheet.why_parallel(*pair) for pair in pairs]
        equal = [sheet.equal(sheet.length(*first), sheet.length(*second)) for first, second in pairs]
        for why, too in (parallel, equal, *zip(parallel, equal, strict=True)):
            if why is not None and too is not None:
                state_parallelogram(sheet, (a, b, c, d), why | too)
                break


def kites(sheet: Sheet) -> None:
    for quadrilateral in sheet.layout.quadrilaterals:
        for a, b, c, d in (quadrilateral, quadrilateral[1:] + quadrilateral[:1]):
            why, too = (sheet.equal(sheet.length(tip, b), sheet.length(tip, d)) for tip in (a, c))
            if why is not None and too is not None:
                sheet.state(sheet.angle(a, b, c), sheet.angle(a, d, c), why | too)


def trapezoids(sheet: Sheet) -> Iterator[tuple[Corners, Support]]:
    """Quadrilaterals abcd with ab parallel to dc, in each way that they can be so named."""
    for quadrilateral, turn in product(sheet.layout.quadrilaterals, range(4)):
        a, b, c, d = quadrilateral[turn:] + quadrilateral[:turn]
        if (because := sheet.why_parallel((a, b), (d, c))) is not None:
            yield (a, b, c, d), because


def trapezoid_sections(sheet: Sheet) -> None:
    layout, length = sheet.layout, sheet.length
    for (a, b, c, d), because in list(trapezoids(sheet)):
        for p, q in product(layout.between(a, d), layout.between(b, c)):
            if not layout.line(p, q):
                continue
            shares = length(a, p) * length(b, c), length(b, q) * length(a, d)
            if (why := sheet.equal(*shares)) is not None:
                sheet.make_parallel((p, q), (a, b), because | why)
            if (why := sheet.why_parallel((p, q), (a, b))) is not None:
                mean = length(a, b) * length(p, d) + length(d, c) * length(a, p)
                share = sheet.ratio(length(a, p), length(a, d))
                if share:
                    known = sheet.why(length(a, p) - length(a, d) * share)
                    sheet.state(length(p, q), length(a, b) * (1 - share) + length(d, c) * share, because | why | known)
                else:
                    sheet.state(length(p, q) * length(a, d), mean, because | why)


def trapezoid_sides(sheet: Sheet) -> None:
    layout, length = sheet.layout, sheet.length
    for (a, b, c, d), because in list(trapezoids(sheet)):
        if layout.pixels(a, b) < 1.08 * layout.pixels(d, c) or sheet.why_parallel((a, d), (b, c)) is not None:
            continue
        overhang = length(a, b) - length(d, c)
        ends = (sheet.angle(d, a, b), length(a, d), length(b, c)), (sheet.angle(c, b, a), length(b, c), length(a, d))
        for angle, leg, other in ends:
            degrees, p, q = sheet.value(angle), sheet.ratio(leg, other), sheet.ratio(overhang, other)
            if degrees is not None:
                third = leg * leg + overhang * overhang - leg * overhang * (2 * cosine(degrees))
                sheet.state(other * other, third, because | sheet.why(angle))
            elif p and q:
                sheet.state(
                    angle, angle_between(sheet, (leg, overhang, other), p, q), because | sheet.why(leg, overhang, other)
                )
        # Legs that are equal and not parallel lean in by the same angle.
        if (why := sheet.equal(length(a, d), length(b, c))) is not None:
            sheet.state(ends[0][0], ends[1][0], because | why)


def steps_round(sheet: Sheet, polygon: Corners) -> tuple[list[tuple[Poly, Poly]], Support] | None:
    """Each side as its run along the first side and across it, if all the angles are known."""
    angles = sheet.inner_angles(polygon)
    heading, steps = 0.0, []
    for side, angle in zip(sheet.sides(polygon), [*angles[1:], angles[0]], strict=True):
        if (degrees := sheet.value(angle)) is None:
            return None
        steps.append((side * cosine(heading), side * sine(heading)))
        heading += 180 - degrees
    return steps, sheet.why(*angles)


def closure(sheet: Sheet) -> None:
    for polygon in _polygons(sheet):
        if found := steps_round(sheet, polygon):
            for parts in zip(*found[0], strict=True):
                sheet.state(total(parts), 0, found[1])
