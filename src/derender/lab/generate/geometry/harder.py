"""Families of problems on circles, similar triangles, trigonometry and quadrilaterals."""

from __future__ import annotations

import cmath
import math
from random import Random

from derender.lab.generate.geometry.sketch import Asked, Sketch, apex, heading


def exterior_angle(sketch: Sketch, rng: Random) -> Asked:
    a, c = rng.randint(45, 65), rng.randint(50, 68)
    sketch.place(0.4, A=0, B=1, C=apex(a, 180 - a - c), D=1.6)
    sketch.line("ABD", "BC", "CA")
    sketch.name("ABCD")
    sketch.angle("CAB", str(a))
    sketch.angle("CBD", str(a + c))
    return "Find m∠ACB.", c


def crossing(sketch: Sketch, rng: Random) -> Asked:
    times, x = rng.randint(2, 5), rng.randint(14, 20)
    whole = rng.randint(max(times * x + 1, 95), 125)
    way = heading(-whole)
    sketch.place(0.42, A=1, B=-1, C=way, D=-way, E=0)
    sketch.line("AEB", "CED")
    sketch.name("ABCD")
    sketch.angle("AEC", str(whole))
    sketch.angle("BED", f"({times}x+{whole - times * x})")
    return "Find x.", x


def sine(sketch: Sketch, rng: Random) -> Asked:
    angle, long = rng.randint(36, 54), rng.randint(6, 40)
    sketch.place(0.38, A=0, B=1, C=apex(angle, 90))
    sketch.line("AB", "BC", "CA")
    sketch.name("ABC")
    sketch.right("ABC")
    sketch.angle("CAB", str(angle))
    sketch.length("CA", str(long))
    side, ratio = rng.choice((("BC", math.sin), ("AB", math.cos)))
    return f"Find {side}.", long * ratio(math.radians(angle))


def similar(sketch: Sketch, rng: Random) -> Asked:
    upper, lower, short = rng.randint(6, 9), rng.randint(5, 8), rng.randint(6, 9)
    top, share = apex(rng.randint(55, 65), rng.randint(55, 65)), lower / (upper + lower)
    sketch.place(0.38, A=0, B=1, C=top, D=share * top, E=1 + share * (top - 1))
    sketch.line("AB", "BEC", "CDA", "DE")
    sketch.name("ABCDE")
    sketch.parallel("AB", "DE")
    sketch.length("CD", str(upper))
    sketch.length("DA", str(lower))
    return f"DE = {short}. Find AB.", short * (upper + lower) / upper


def tangent(sketch: Sketch, rng: Random) -> Asked:
    radius = rng.randint(5, 9)
    reach = round(radius * rng.uniform(1.4, 1.9))
    far = reach - 1j * radius
    sketch.place(0.42, O=0, A=-1j * radius, B=far, C=radius * far / abs(far))
    sketch.circle("AC")
    sketch.line("OA", "AB", "BCO")
    sketch.name("ABO")
    sketch.length("AB", str(reach))
    return f"AB is tangent to circle O, and OA = {radius}. Find OB.", math.hypot(radius, reach)


def sector(sketch: Sketch, rng: Random) -> Asked:
    radius, angle = rng.randint(3, 20), 5 * rng.randint(14, 28)
    sketch.place(0.36, O=0, A=1, B=heading(angle))
    sketch.circle("AB")
    sketch.line("OA", "OB")
    sketch.name("ABO")
    sketch.angle("AOB", str(angle))
    if rng.random() < 0.5:
        return f"In circle O, OA = {radius}. Find the length of arc AB.", math.radians(angle) * radius
    return f"In circle O, OA = {radius}. Find the area of sector AOB.", math.radians(angle) * radius**2 / 2


def cyclic(sketch: Sketch, rng: Random) -> Asked:
    angle = rng.choice((rng.randint(66, 84), rng.randint(96, 114)))
    sketch.place(0.38, O=0, A=-1, B=heading(angle), C=heading(rng.uniform(-15, 15)), D=heading(-angle))
    sketch.circle("ABCD")
    sketch.line("AB", "BC", "CD", "DA")
    sketch.name("ABCD")
    sketch.angle("DAB", str(angle))
    return "Find m∠BCD.", 180 - angle


def parallelogram(sketch: Sketch, rng: Random) -> Asked:
    base, side, angle = rng.randint(12, 16), rng.randint(8, 11), rng.randint(55, 78)
    lean = cmath.rect(side, -math.radians(angle))
    sketch.place(0.4, A=0, B=base, C=base + lean, D=lean)
    sketch.line("AB", "BC", "CD", "DA")
    sketch.name("ABCD")
    sketch.length("AB", str(base))
    sketch.length("BC", str(side))
    sketch.angle("DAB", str(angle))
    goal, answer = rng.choice((("m∠ADC", 180 - angle), ("m∠BCD", angle), ("the perimeter of ABCD", 2 * (base + side))))
    return f"ABCD is a parallelogram. Find {goal}.", answer


FAMILIES = (exterior_angle, crossing, sine, similar, tangent, sector, cyclic, parallelogram)
