"""Finding in the diagram what a statement names: "the trapezoid", "angle B", "arc ABC", "the circle"."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise

from derender.kinds.geometry.forms import Term
from derender.kinds.geometry.structure import Shade
from derender.reason.geometry.layout import Corners, Layout, Ring, Unknown, corners_of, sides_of

SIDES = {
    "Triangle": 3,
    **dict.fromkeys(("Quadrilateral", "Parallelogram", "Rectangle", "Rhombus", "Square", "Kite", "Trapezoid"), 4),
    **{"Pentagon": 5, "Hexagon": 6, "Heptagon": 7, "Octagon": 8, "Nonagon": 9, "Decagon": 10, "Polygon": 0, "Shape": 0},
}
QUALITIES = ("Isosceles", "Equilateral", "Equiangular", "Regular", "Right", "Cyclic", "Big", "Small")
_PARALLELOGRAMS = ("Parallelogram", "Rhombus", "Rectangle", "Square")
LOOKS_EQUAL = 1.15  # the ratio of two sides that are drawn about equal
LOOKS_SO_DEGREES = 7  # for telling which drawn figure is meant; no measure rests on it
SET_SQUARE_DEGREES = 4
SQUARE_DEGREES, SKETCHED_DEGREES = 5, 15  # from square: a corner that is ruled so, and one that is sketched
MOST_SIDES = 12


def points_of(figure: Term) -> Corners:
    return tuple(arg for arg in figure.args if isinstance(arg, str))


def bare(figure: Term) -> Term:
    while figure.head in QUALITIES:
        figure = figure.args[0]
    return figure


def qualities(figure: Term) -> list[str]:
    return [figure.head, *qualities(figure.args[0])] if figure.head in QUALITIES else []


class Figures:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.named: dict[Corners, set[str]] = {}  # the polygons that the problem names, and what it calls each

    def segment(self, line: Term) -> tuple[str, str]:
        if line.head == "Line" and len(ends := points_of(line)) == 2:
            self.layout.require(*ends)
            return ends[0], ends[1]
        if line.head == "Diagonal" and len(corners := self.polygon(line.args[0])) == 4:
            first = int(str(line.args[1]))
            return corners[first], corners[first + 2]
        name = str(line.args[0] if line.head == "Line" else line)
        if name not in self.layout.diagram.line_names:
            raise Unknown(f"the figure has no line {name}")
        return self.layout.diagram.line_names[name]

    def parallels(self, *lines: Term) -> Sequence[Sequence[str]]:
        """Lines said to be parallel. If a name was not read, they are the only family that is drawn so.

        Lines that run on past the figure come before the sides of polygons, and long ones before short.
        """
        layout, names = self.layout, self.layout.diagram.line_names
        known = [self.segment(line) for line in lines if points_of(line) or str(line.args[0]) in names]
        if len(known) == len(lines):
            return known
        loose = [line for line in layout.drawn if any(len(layout.rays(line[k], drawn=True)) == 1 for k in (0, -1))]
        longest = max((layout.pixels(line[0], line[-1]) for line in layout.drawn), default=0)
        long = [line for line in layout.drawn if layout.pixels(line[0], line[-1]) > 0.6 * longest]
        for drawn in (layout.drawn, loose, long):
            families = {tuple(b for b in drawn if layout.skew(a, b) < LOOKS_SO_DEGREES) for a in drawn}
            fitting = [
                family
                for family in families
                if len(family) > 1 and all(any(set(ends) <= set(line) for line in family) for ends in known)
            ]
            if len(fitting) == 1 and len(fitting[0]) == len(lines):
                return fitting[0]
        raise Unknown("it is not clear which lines are parallel")

    def rings_like(self, circle: Term) -> list[Ring]:
        """Those that are drawn whole for a circle, and the others for a part of one."""
        pairs = zip(self.layout.rings, self.layout.diagram.circles, strict=True)
        return [ring for ring, drawn in pairs if bool(drawn.arcs) != (circle.head == "Circle")]

    def ring(self, circle: Term | None = None, through: Sequence[str] = ()) -> Ring:
        rings = [ring for ring in self.layout.rings if set(through) <= set(ring.points)]
        if circle and circle.head == "Small" and len(self.layout.rings) == 1:
            raise Unknown("the figure has no smaller circle")
        if circle and rings and circle.head in ("Big", "Small"):
            return (max if circle.head == "Big" else min)(rings, key=lambda ring: ring.size)
        if circle and circle.head in ("Circle", "Semicircle", "Sector") and len(rings) > 1 and not points_of(circle):
            rings = [ring for ring in rings if ring in self.rings_like(circle)] or rings
        if circle and (centre := points_of(circle)):
            rings = [ring for ring in rings if ring.centre == centre[0]] or [
                ring
                for ring in rings
                if not next(p.printed for p in self.layout.diagram.points if p.name == ring.centre)
            ]
        if len(rings) != 1:
            which = f" through {' and '.join(through)}" * bool(through)
            raise Unknown(f"the figure has {'several circles' if rings else 'no such circle'}{which}")
        return rings[0]

    def arc(self, arc: Term) -> tuple[Ring, str, str]:
        """The circle, and the ends in clockwise order. Two letters name the shorter way round."""
        points = points_of(arc)
        self.layout.require(*points)
        if len(points) not in (2, 3):
            raise Unknown(f"arc {''.join(points)} needs two or three points")
        ring = self.ring(through=points)
        a, b = points[0], points[-1]
        sweep = self.layout.sweep(a, ring.centre, b)
        onward = self.layout.sweep(a, ring.centre, points[1]) < sweep if len(points) == 3 else sweep <= 180
        onward ^= arc.head == "MajorArc" and len(points) == 2
        return (ring, a, b) if onward else (ring, b, a)

    def corner(self, vertex: str) -> tuple[str, str, str]:
        """The angle that one letter names: the only one there, or that of a named polygon or of the outline."""
        layout = self.layout
        layout.require(vertex)
        rays = layout.rays(vertex, drawn=True)
        if len(rays) == 2 and not layout.collinear(rays[0], vertex, rays[1]):
            return rays[0], vertex, rays[1]
        for polygons in (list(self.named), layout.loops[1], layout.loops[0]):
            found = {
                frozenset(layout.ray(vertex, p) for p in (a, b))
                for polygon in polygons
                for a, v, b in corners_of(polygon)
                if v == vertex
            }
            if len(found) == 1:
                a, b = sorted(found.pop())
                return a, vertex, b
        raise Unknown(f"there are several angles at {vertex}: name one by three letters")

    def shades(self, figure: Term) -> list[Shade]:
        """All the shaded regions, or those of the colour that is named."""
        colours = [arg.args[0] for arg in figure.args if isinstance(arg, Term) and arg.head == "Var"]
        found = [shade for shade in self.layout.diagram.shaded if all(colour in shade.color for colour in colours)]
        if not found:
            raise Unknown(f"no {' '.join(colours) or 'shaded'} region was found in the figure")
        return found

    def polygon(self, figure: Term) -> Corners:
        """Its corners, in the order of its name if it has one."""
        said, figure = qualities(figure), bare(figure)
        if figure.head not in SIDES and figure.head != "Shaded":
            raise Unknown(f"{figure} is no polygon")
        count = SIDES.get(figure.head, 0)
        if corners := points_of(figure) or self._shaded_corners(figure):
            self.layout.require(*corners)
            if len(corners) != (count or len(corners)) or not 3 <= len(corners) <= MOST_SIDES:
                raise Unknown(f"{''.join(corners)} is no {figure.head.lower()}")
            self.layout.clockwise(corners := self._uncrossed(corners))
            self.named.setdefault(corners, set()).add(figure.head)
            return corners
        named = [polygon for polygon in self.named if len(polygon) == (count or len(polygon))]
        called = [polygon for polygon in named if figure.head in self.named[polygon]]
        if figure.head == "Rectangle":  # beside squares, it is the one that they make up
            named = [polygon for polygon in named if "Square" not in self.named[polygon]]
        named = called or [polygon for polygon in named if self._looks_like(polygon, figure.head)]
        sized = bool({"Big", "Small"} & set(said))
        if sized or (figure.head == "Shape" and len(self.layout.loops[1]) == 1):
            named = []  # "the figure" is the whole, of which those may be parts
        found = named or [polygon for polygon in self._drawn(count) if self._looks_like(polygon, figure.head)]
        if not found and count == 4:  # one with a dashed side
            found = [polygon for polygon in self.layout.quadrilaterals if self._looks_like(polygon, figure.head)]
        if figure.head == "Square":
            found = [polygon for polygon in found if self._looks(polygon, "Equilateral")] or found
        for quality in said:
            found = [polygon for polygon in found if self._looks(polygon, quality)] or (
                found if len(found) == 1 else []
            )
        if "Small" in said and len(found) == 1:
            raise Unknown(f"the figure has no smaller {figure.head.lower().replace('shape', 'figure')}")
        if not found or (not sized and not named and self._are_rivals(found, count)):
            raise Unknown(f"it is not clear which {figure.head.lower().replace('shape', 'figure')} is meant")
        return (min if "Small" in said else max)(found, key=lambda polygon: abs(self.layout.area(polygon)))

    def _are_rivals(self, polygons: list[Corners], count: int) -> bool:
        """Whether the largest cannot stand for them, since another lies outside it and is of another size."""
        layout = self.layout
        *others, largest = sorted(polygons, key=layout.area)
        apart = [one for one in others if not layout.holds(largest, layout.middle(one))]
        return any(layout.area(one) < 0.8 * layout.area(largest) for one in apart) if count else bool(others)

    def all_like(self, figure: Term) -> list[Corners]:
        """The drawn polygons that look like this one, and that hold no other such."""
        layout, kind = self.layout, bare(figure).head
        every = self._drawn_polygons(layout.triangles) if kind == "Triangle" else layout.quadrilaterals
        said = [*qualities(figure), *(["Equilateral"] if kind == "Square" else [])]
        found = [p for p in every if self._looks_like(p, kind) and all(self._looks(p, quality) for quality in said)]
        inner = [(p, q) for p in found for q in found if layout.area(q) < 0.9 * layout.area(p)]
        return [p for p in found if not any(p == one and layout.holds(p, layout.middle(q)) for one, q in inner)]

    def by_size(self, segments: Iterable[Sequence[str]]) -> list[Sequence[str]]:
        return sorted(segments, key=lambda ends: self.layout.pixels(*ends))

    def centre_of_dilation(self, point: str, image: str) -> str:
        """It is in line with the two, where more lines meet than at any other such point."""
        ranked = sorted(
            (len(self.layout.rays(p)), p) for p in self.layout.join(point, image) if p not in (point, image)
        )
        if not ranked or ranked[-1][0] < 3 or any(count == ranked[-1][0] for count, _ in ranked[:-1]):
            raise Unknown("it is not clear which point is the centre of the dilation")
        return ranked[-1][1]

    def _shaded_corners(self, figure: Term) -> Corners:
        """Of "the shaded triangle"; nothing if the figure is not said to be shaded."""
        shaded = next((part for part in figure.walk() if part.head == "Shaded"), None)
        if shaded is None:
            return ()
        first, *others = self.shades(shaded)
        if others or first.holes or any(side.center for side in first.boundary):
            raise Unknown("the shaded region is no polygon")
        return self.layout.clockwise([side.start for side in first.boundary])

    def _uncrossed(self, corners: Corners) -> Corners:
        """A quadrilateral whose letters are not in order round it."""
        if len(corners) != 4:
            return corners
        a, b, c, d = corners
        crosses = self.layout.crosses
        return (a, b, d, c) if crosses((b, c), (d, a)) else (a, c, b, d) if crosses((a, b), (c, d)) else corners

    def _looks(self, corners: Corners, quality: str) -> bool:
        sides = sorted(self.layout.pixels(*side) for side in sides_of(corners))
        if quality in ("Equilateral", "Regular"):
            return sides[-1] < LOOKS_EQUAL * sides[0]
        if quality == "Right":
            return any(abs(self.layout.spread(*corner) - 90) < LOOKS_SO_DEGREES for corner in corners_of(corners))
        return quality != "Isosceles" or any(long < LOOKS_EQUAL * short for short, long in pairwise(sides))

    def right_corners(self, corners: Corners) -> list[tuple[str, str, str]]:
        """Of a polygon that is called right: those drawn square, or a sketched triangle's that is plainly widest."""
        spread = self.layout.spread
        square = [corner for corner in corners_of(corners) if abs(spread(*corner) - 90) < SQUARE_DEGREES]
        if len(square) == len(corners) - 2:
            return square
        *_, second, widest = sorted(corners_of(corners), key=lambda corner: spread(*corner))
        plain = abs(spread(*widest) - 90) < SKETCHED_DEGREES < spread(*widest) - spread(*second)
        return [widest] if plain and len(corners) == 3 else []

    def set_squares(self) -> list[tuple[tuple[str, str, str], int]]:
        """The triangles of three whole lines that are drawn as one is: its sharpest corner, and that angle.

        The corner is given as (right angle, vertex, third), and the angle is 30 or 45, as there are no others.
        """
        layout, found = self.layout, []
        ends = {frozenset((line[0], line[-1])) for line in layout.drawn}
        for triangle in layout.triangles:
            sharp, _, square = sorted(corners_of(triangle), key=lambda corner: layout.spread(*corner))
            whole = sum(frozenset(side) in ends for side in sides_of(triangle))
            if whole > 1 and all(layout.is_drawn(*side) for side in sides_of(triangle)):
                (third,) = set(triangle) - {sharp[1], square[1]}
                found += [
                    ((square[1], sharp[1], third), degrees)
                    for degrees in (30, 45)
                    if abs(layout.spread(*square) - 90) < SET_SQUARE_DEGREES > abs(layout.spread(*sharp) - degrees)
                ]
        return found

    def _drawn(self, count: int) -> list[Corners]:
        layout = self.layout
        whole = [self._without_height(outline) for outline in layout.loops[1]]
        if count in (3, 4) and not all(len(polygon) == count == 3 for polygon in whole or [()]):
            every = layout.triangles if count == 3 else layout.quadrilaterals
            return self._drawn_polygons(every)
        return [polygon for polygon in whole if len(polygon) == (count or len(polygon))]

    def _drawn_polygons(self, polygons: list[Corners]) -> list[Corners]:
        solid = [
            p for p in polygons if all(self.layout.is_drawn(*side) and not self._dashed(*side) for side in sides_of(p))
        ]
        return [corners for polygon in solid if len(corners := self.layout.clockwise(polygon)) == len(polygon)]

    def _dashed(self, a: str, b: str) -> bool:
        along = {a, b, *self.layout.between(a, b)}
        return any(set(ends) <= along for ends in self.layout.diagram.dashed)

    def _without_height(self, outline: Corners) -> Corners:
        """An outline less the right triangle that a height outside it makes with a side produced."""
        layout = self.layout
        for face in (face for face in layout.loops[0] if len(face) == 3):
            for a, foot, b in corners_of(face):
                others = [other for other in layout.loops[0] if other != face and {a, b} <= set(other)]
                if foot not in outline or len(layout.loops[0]) != 2 or not others:
                    continue
                produced = any(layout.collinear(foot, end, p) for end in (a, b) for p in others[0] if p not in face)
                dashed = self._dashed(a, foot) or self._dashed(foot, b)
                plain = len(others[0]) == 3 or self._looks_like(others[0], "Parallelogram")
                if dashed or (not layout.diagram.dashed and produced and plain and self._is_bare(a, foot, b)):
                    return others[0]
        return outline

    def _is_bare(self, a: str, foot: str, b: str) -> bool:
        return (
            abs(self.layout.spread(a, foot, b) - 90) < LOOKS_SO_DEGREES and len(self.layout.rays(foot, drawn=True)) == 2
        )

    def parallel_sides(self, corners: Corners) -> list[tuple[tuple[str, str], tuple[str, str]]]:
        """The pairs of a quadrilateral's opposite sides that are drawn about parallel."""
        a, b, c, d = corners
        return [pair for pair in (((a, b), (d, c)), ((a, d), (b, c))) if self.layout.skew(*pair) < LOOKS_SO_DEGREES]

    def _looks_like(self, corners: Corners, kind: str) -> bool:
        if kind in (*_PARALLELOGRAMS, "Trapezoid"):
            square = abs(self.layout.spread(*corners[:3]) - 90) < LOOKS_SO_DEGREES or kind not in (
                "Rectangle",
                "Square",
            )
            return len(corners) == 4 and square and len(self.parallel_sides(corners)) == 2 - (kind == "Trapezoid")
        return True

    def centre_of(self, corners: Corners) -> str | None:
        middle, reach = (
            self.layout.middle(corners),
            0.08 * abs(self.layout.at[corners[0]] - self.layout.middle(corners)),
        )
        return next((point for point, at in self.layout.at.items() if abs(at - middle) < reach + 2), None)

    def like_pair(self) -> tuple[Corners, Corners]:
        """The two polygons that are said to be similar, the left one first, with matching corners in order."""
        layout = self.layout
        for polygons in (layout.loops[1], self._drawn_polygons(layout.triangles), layout.loops[0]):
            pairs = [two for two in combinations(polygons, 2) if len(two[0]) == len(two[1])]
            if len(pairs) == 1:
                first, second = sorted(pairs[0], key=lambda polygon: layout.middle(polygon).real)
                orders = [way[k:] + way[:k] for way in (second, second[::-1]) for k in range(len(second))]
                return first, min(orders, key=lambda order: round(self._unlikeness(first, order) / 8))
        raise Unknown("it is not clear which two figures are similar")

    def _unlikeness(self, first: Corners, second: Corners) -> float:
        layout = self.layout
        angles = sum(
            abs(layout.spread(*a) - layout.spread(*b))
            for a, b in zip(corners_of(first), corners_of(second), strict=True)
        )
        sides = [[layout.pixels(*side) for side in sides_of(polygon)] for polygon in (first, second)]
        return angles + 200 * sum(abs(a / sum(sides[0]) - b / sum(sides[1])) for a, b in zip(*sides, strict=True))
