"""Theorems of one triangle."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from derender.reason.geometry.layout import corners_of
from derender.reason.geometry.linear import LABEL_ROUNDING, Clash
from derender.reason.geometry.polynomial import Poly, decimal, total
from derender.reason.geometry.real import arcsine, cosine, sine
from derender.reason.geometry.sheet import Sheet

PLAINLY_DEGREES = 5  # an angle drawn this far from square is plainly acute or obtuse


def each_corner(sheet: Sheet) -> Iterator[tuple[str, str, str]]:
    """Every corner of every triangle, with its vertex in the middle."""
    for triangle in sheet.layout.triangles:
        yield from corners_of(triangle)


def angle_sum(sheet: Sheet) -> None:
    for triangle in sheet.layout.triangles:
        sheet.state(total(sheet.angle(*corner) for corner in corners_of(triangle)), 180)


def isosceles(sheet: Sheet) -> None:
    for a, apex, b in each_corner(sheet):
        sides, angles = (
            (sheet.length(apex, a), sheet.length(apex, b)),
            (sheet.angle(apex, a, b), sheet.angle(apex, b, a)),
        )
        if (because := sheet.equal(*sides)) is not None:
            sheet.state(*angles, because)
        elif (because := sheet.equal(*angles)) is not None:
            sheet.state(*sides, because)


def pythagoras(sheet: Sheet) -> None:
    for a, vertex, b in each_corner(sheet):
        if (because := sheet.equal(sheet.angle(a, vertex, b), 90)) is not None:
            x, y, z = sheet.length(vertex, a), sheet.length(vertex, b), sheet.length(a, b)
            sheet.state(x * x + y * y, z * z, because)


def _cevians(sheet: Sheet) -> Iterator[tuple[str, str, str, str]]:
    """Each corner, and a point in the side that it faces to which its vertex is joined."""
    for a, vertex, b in each_corner(sheet):
        yield from ((a, vertex, b, foot) for foot in sheet.layout.between(a, b) if sheet.layout.line(vertex, foot))


def bisectors(sheet: Sheet) -> None:
    for a, vertex, b, foot in _cevians(sheet):
        halves = sheet.angle(a, vertex, foot), sheet.angle(foot, vertex, b)
        products = sheet.length(a, foot) * sheet.length(vertex, b), sheet.length(foot, b) * sheet.length(vertex, a)
        if (because := sheet.equal(*halves)) is not None:
            sheet.state(*products, because)
        elif (because := sheet.equal(*products)) is not None:
            sheet.state(*halves, because)


def right_medians(sheet: Sheet) -> None:
    for a, vertex, b, foot in _cevians(sheet):
        right, halved = (
            sheet.equal(sheet.angle(a, vertex, b), 90),
            sheet.equal(sheet.length(a, foot), sheet.length(foot, b)),
        )
        if right is not None and halved is not None:
            sheet.state(sheet.length(vertex, foot), sheet.length(a, foot), right | halved)


def centroids(sheet: Sheet) -> None:
    medians = [
        (frozenset((a, vertex, b)), vertex, foot, because)
        for a, vertex, b, foot in _cevians(sheet)
        if (because := sheet.equal(sheet.length(a, foot), sheet.length(foot, b))) is not None
    ]
    for (triangle, v, foot, why), (other, w, base, too) in combinations(medians, 2):
        if triangle == other and v != w and (centre := sheet.layout.crossing((v, foot), (w, base))):
            for vertex in sorted(triangle):
                a, b = sorted(triangle - {vertex})
                if middle := sheet.layout.crossing((vertex, centre), (a, b)):
                    sheet.state(sheet.length(vertex, centre), sheet.length(centre, middle) * 2, why | too)
                    sheet.state(sheet.length(a, middle), sheet.length(middle, b), why | too)


def sines(sheet: Sheet) -> None:
    for a, vertex, b in each_corner(sheet):
        angles = sheet.angle(vertex, a, b), sheet.angle(vertex, b, a)
        at_a, at_b = map(sheet.value, angles)
        if at_a is not None and at_b is not None and min(at_a, at_b, 180 - at_a - at_b) > 1e-6:
            sheet.state(
                sheet.length(vertex, b), sheet.length(vertex, a) * (sine(at_a) / sine(at_b)), sheet.why(*angles)
            )


def facing_angles(sheet: Sheet) -> None:
    """Two sides and the angle that faces one leave two triangles. Which is meant is a matter of order."""
    for a, vertex, b in each_corner(sheet):
        for near, far in ((a, b), (b, a)):
            known, wanted = sheet.angle(vertex, near, far), sheet.angle(vertex, far, near)
            sides = sheet.length(vertex, near), sheet.length(vertex, far)
            degrees, ratio, drawn = sheet.value(known), sheet.ratio(*sides), sheet.layout.spread(vertex, far, near)
            if (
                degrees
                and ratio
                and sheet.value(wanted) is None
                and 0 < ratio * sine(degrees) < 1
                and abs(drawn - 90) > PLAINLY_DEGREES
            ):
                acute = arcsine(ratio * sine(degrees))
                obtuse = drawn > 90 and ratio > 1
                sheet.state(wanted, 180 - acute if obtuse else acute, sheet.why(known, sides[0] - sides[1] * ratio))


def cosines(sheet: Sheet) -> None:
    for a, vertex, b in each_corner(sheet):
        angle, x, y, z = sheet.angle(a, vertex, b), sheet.length(vertex, a), sheet.length(vertex, b), sheet.length(a, b)
        degrees, p, q = sheet.value(angle), sheet.ratio(x, z), sheet.ratio(y, z)
        if degrees is None and p and q:
            sheet.state(angle, angle_between(sheet, (x, y, z), p, q), sheet.why(x - z * p, y - z * q))
        elif degrees is not None and abs(degrees - 90) > 1e-6 and not (p and q):
            sheet.state(z * z, x * x + y * y - x * y * (2 * cosine(degrees)), sheet.why(angle))


def angle_between(sheet: Sheet, sides: tuple[Poly, Poly, Poly], p: float, q: float) -> float:
    """The angle between sides of `p` and `q` times the third."""
    value = (p * p + q * q - 1) / (2 * p * q)
    if abs(value) > 1 + LABEL_ROUNDING or min(p, q) < 0:
        raise Clash(sheet.why(*sides), f"no triangle has sides in the ratio {decimal(p)} : {decimal(q)} : 1")
    return 90 - arcsine(value)
