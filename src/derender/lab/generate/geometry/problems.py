"""Families of problems. Each draws its figure, and gives the question and its answer."""

from __future__ import annotations

import math
from collections.abc import Callable
from random import Random

from derender.lab.generate.geometry import harder
from derender.lab.generate.geometry.sketch import Asked, Sketch, apex, heading


def angle_sum(sketch: Sketch, rng: Random) -> Asked:
    a, b = rng.randint(48, 70), rng.randint(48, 70)
    sketch.place(0.38, A=0, B=1, C=apex(a, b))
    sketch.line("AB", "BC", "CA")
    sketch.name("ABC")
    for angle, value in (("CAB", str(a)), ("ABC", str(b)), ("BCA", "x")):
        sketch.angle(angle, value)
    return "Find x.", 180 - a - b


def right_triangle(sketch: Sketch, rng: Random) -> Asked:
    a, b = rng.randint(8, 14), rng.randint(8, 14)
    sketch.place(A=a, B=-1j * b, C=0)
    sketch.line("AB", "BC", "CA")
    sketch.right("ACB")
    sketch.length("CA", str(a))
    sketch.length("CB", f"√{b * b + 1}", rf"\sqrt{{{b * b + 1}}}")
    sketch.length("AB", "x")
    return "Find x.", math.sqrt(a * a + b * b + 1)


def isosceles(sketch: Sketch, rng: Random) -> Asked:
    base = rng.randint(50, 68)
    sketch.place(A=0, B=1, C=apex(base, base))
    sketch.line("AB", "BC", "CA")
    sketch.name("ABC")
    sketch.ticks("CA", "CB", rng.randint(1, 2))
    sketch.angle("CAB", str(base))
    return "Find the measure of angle ACB.", 180 - 2 * base


def transversal(sketch: Sketch, rng: Random) -> Asked:
    slope = rng.randint(55, 75)
    up = heading(-slope)
    sketch.place(0.44, A=-2 + up, B=up, C=2 + up, D=-2 - up, E=-up, F=2 - up, G=2 * up, H=-2 * up)
    sketch.line("ABC", "DEF", "GBEH")
    sketch.parallel("BA", "ED")
    sketch.angle("BEF", str(slope))
    sketch.angle("ABG", "y")
    return "Find y.", 180 - slope


def inscribed(sketch: Sketch, rng: Random) -> Asked:
    half = rng.randint(48, 62)
    sketch.place(0.38, O=0, A=heading(90 - half), B=heading(90 + half), C=heading(rng.uniform(255, 285)))
    sketch.circle("ABC")
    sketch.line("OA", "OB", "CA", "CB")
    sketch.name("ABCO")
    return f"Points A, B and C are on circle O, and ∠ACB = {half}°. Find ∠AOB.", 2 * half


def shaded_corners(sketch: Sketch, rng: Random) -> Asked:
    side = rng.randint(4, 30)
    sketch.place(0.36, O=0, A=-1 - 1j, B=1 - 1j, C=1 + 1j, D=-1 + 1j, E=-1j, F=1, G=1j, H=-1)
    sketch.shade("ABCD", hole="E")
    for sides in (("A", "E~", "H"), ("B", "F~", "E"), ("C", "G~", "F"), ("D", "H~", "G")):
        sketch.region(*sides)
    sketch.circle("EFGH")
    sketch.line("AEB", "BFC", "CGD", "DHA")
    sketch.name("ABCD")
    sketch.length("DC", str(side))
    return "ABCD is a square. Find the area of the shaded region.", side**2 * (1 - math.pi / 4)


def height(sketch: Sketch, rng: Random) -> Asked:
    base, tall = rng.randint(14, 18), rng.randint(10, 12)
    lean = rng.uniform(5, 6)
    sketch.place(0.36, A=0, B=base, C=base + lean - 1j * tall, D=lean - 1j * tall, E=lean)
    sketch.line("AEB", "BC", "CD", "DA")
    sketch.line("DE", dashed=True)
    sketch.right("DEB")
    sketch.length("DC", f"{base} cm", dimension=True)
    sketch.length("DE", str(tall))
    return "Find the area of the parallelogram.", base * tall


def bisector(sketch: Sketch, rng: Random) -> Asked:
    left, right, part = rng.randint(10, 13), rng.randint(10, 13), rng.randint(6, 8)
    base = part * (left + right) / left
    along = (base**2 + left**2 - right**2) / (2 * base)
    sketch.place(0.38, A=0, B=base, C=along - 1j * math.sqrt(left**2 - along**2), D=part)
    sketch.line("ADB", "BC", "CA", "CD")
    sketch.name("ABCD")
    sketch.equal_angles("ACD", "DCB")
    for ends, value in (("AC", str(left)), ("CB", str(right)), ("AD", str(part)), ("DB", "x")):
        sketch.length(ends, value)
    return "Find x.", part * right / left


def fine_angle(sketch: Sketch, rng: Random) -> Asked:
    fine = rng.randint(24, 34)
    sketch.place(A=0, B=1, C=apex(fine, 90))
    sketch.line("AB", "BC", "CA")
    sketch.name("ABC")
    sketch.right("ABC")
    sketch.angle("CAB", str(fine), leader=True)
    return "Find m∠ACB.", 90 - fine


def midpoints(sketch: Sketch, rng: Random) -> Asked:
    x, more = rng.randint(2, 9), rng.randint(1, 9)
    top = apex(rng.randint(50, 65), rng.randint(50, 65))
    sketch.place(0.38, A=0, B=1, C=top, D=top / 2, E=(1 + top) / 2)
    sketch.line("AB", "BEC", "CDA", "DE")
    sketch.name("ABCDE")
    sketch.ticks("AD", "DC")
    sketch.ticks("BE", "EC", 2)
    sketch.length("AB", f"4x+{2 * more}")
    return f"DE = {2 * x + more}. Find x.", x


_FAMILIES = (
    angle_sum,
    right_triangle,
    isosceles,
    transversal,
    inscribed,
    shaded_corners,
    height,
    bisector,
    fine_angle,
    midpoints,
    *harder.FAMILIES,
)
PROBLEMS: dict[str, Callable[[Sketch, Random], Asked]] = {family.__name__: family for family in _FAMILIES}
