"""The parts of a polygon that are named by their role: its height, its width, its upper base."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derender.reason.geometry.figures import LOOKS_SO_DEGREES, Figures
from derender.reason.geometry.layout import Corners, Unknown, corners_of, sides_of
from derender.reason.geometry.polynomial import Poly, total
from derender.reason.geometry.sheet import FORMULA, Sheet

Side = tuple[str, str]


def distance(sheet: Sheet, point: str, line: Side) -> Poly:
    """From a point to a line, as the height of the triangle that they make."""
    sheet.layout.require(point, *line)
    height = Poly.of(f"[Distance {point} to {''.join(sorted(line))}]")
    sheet.state(sheet.area((point, *line)), sheet.length(*line) * height * 0.5, theorem=FORMULA)
    sheet.heights[height.name] = line, point
    return height


def height_on(sheet: Sheet, corners: Corners, base: Side) -> Poly:
    others = [corner for corner in corners if corner not in base]
    if len(others) != len(corners) - 2 or not (len(others) == 1 or sheet.why_parallel(base, others) is not None):
        raise Unknown(f"{''.join(base)} is no base of {''.join(corners)}")
    height = Poly.of(f"[Height {''.join(corners)} on {''.join(sorted(base))}]")
    across = sheet.length(*base) + (sheet.length(*others) if others[1:] else 0)
    sheet.state(sheet.area(corners), across * height * 0.5, theorem=FORMULA)
    sheet.heights[height.name] = base, others[0]
    return height


def _drawn_heights(sheet: Sheet, corners: Corners) -> list[tuple[Poly, Poly]]:
    """Each height that is drawn and marked square, and the base that it stands on."""
    layout = sheet.layout
    return [
        (sheet.length(top, foot), sheet.length(*base))
        for base in sides_of(corners)
        for foot in layout.line(*base)
        for top in layout.joined_to(foot)
        if top not in layout.line(*base) and layout.is_drawn(top, foot)
        if top in corners
        or (
            len(corners) == 4
            and any(top in layout.line(*side) for side in sides_of(corners) if not set(side) & set(base))
        )
        if not ({top, foot} <= set(corners)) or len(corners) == 4
        if any(sheet.equal(sheet.angle(top, foot, end), 90) is not None for end in base if end != foot)
    ]


def _any_height(sheet: Sheet, corners: Corners) -> list[tuple[Poly, Poly]]:
    """Where none is drawn, a height and its base are still tied by the area of a triangle or a parallelogram."""
    opposite = [(corners[:2], corners[2:]), (corners[1:3], corners[::3])] if len(corners) == 4 else []
    if len(corners) > 4 or any(sheet.why_parallel(*pair) is None for pair in opposite):
        return []
    height, base = (Poly.of(f"[{noun} {''.join(corners)}]") for noun in ("Height", "Base"))
    sheet.state(sheet.area(corners), base * height * (1 if opposite else 0.5), theorem=FORMULA)
    return [(height, base)]


def _height(sheet: Sheet, figures: Figures, corners: Corners) -> Poly:
    """A trapezoid has one height. Any other polygon's is the one that is drawn."""
    if len(corners) == 4 and len(bases := figures.parallel_sides(corners)) == 1:
        return height_on(sheet, corners, bases[0][0])
    found = _drawn_heights(sheet, corners) or _any_height(sheet, corners)
    if len({str(sheet.linear.reduce(height)) for height, _ in found}) != 1:
        raise Unknown("it is not clear which height is meant")
    return found[0][0]


def _base(sheet: Sheet, figures: Figures, corners: Corners) -> Poly:
    found = _drawn_heights(sheet, corners) or _any_height(sheet, corners)
    if len({str(sheet.linear.reduce(base)) for _, base in found}) != 1:
        raise Unknown("it is not clear which base is meant")
    return found[0][1]


def _common(sheet: Sheet, parts: list[Poly], name: str) -> Poly:
    if any(sheet.equal(parts[0], part) is None for part in parts):
        raise Unknown(f"it is not clear which {name} is meant")
    return parts[0]


def _angle(sheet: Sheet, figures: Figures, corners: Corners) -> Poly:
    return _common(sheet, [sheet.angle(*corner) for corner in corners_of(corners)], "angle")


def _bases(sheet: Sheet, figures: Figures, corners: Corners) -> list[Poly]:
    """A trapezoid's, the upper one first; if it stands on end, that is the shorter."""
    layout = sheet.layout
    if len(corners) != 4 or len(pairs := figures.parallel_sides(corners)) != 1:
        raise Unknown("it is not clear which sides are the bases")
    level = abs(90 - layout.bearing(*pairs[0][0]) % 180) > 45
    bases = sorted(pairs[0], key=lambda side: layout.middle(side).imag if level else layout.pixels(*side))
    return [sheet.length(*side) for side in bases]


def _rectangle(sheet: Sheet, figures: Figures, corners: Corners) -> list[Poly]:
    """Its width and then its length, which is the side that is drawn longer."""
    if len(corners) != 4 or len(figures.parallel_sides(corners)) != 2:
        raise Unknown(f"{''.join(corners)} has no length and width")
    return [sheet.length(*side) for side in sorted((corners[:2], corners[1:3]), key=lambda s: sheet.layout.pixels(*s))]


def _diagonals(sheet: Sheet, figures: Figures, corners: Corners) -> list[Poly]:
    if len(corners) != 4:
        raise Unknown("it is not clear which diagonal is meant")
    return [sheet.length(*ends) for ends in figures.by_size([corners[::2], corners[1::2]])]


def _diagonal(sheet: Sheet, figures: Figures, corners: Corners) -> Poly:
    if any(sheet.equal(sheet.angle(*corner), 90) is None for corner in corners_of(corners)):
        raise Unknown("it is not clear which diagonal is meant")
    return _diagonals(sheet, figures, corners)[0]


def _hypotenuse(sheet: Sheet, corners: Corners) -> Side:
    facing = [(a, b) for a, v, b in corners_of(corners) if sheet.equal(sheet.angle(a, v, b), 90) is not None]
    if len(corners) != 3 or not facing:
        raise Unknown("it is not clear which side is the hypotenuse")
    return facing[0]


def _apex(sheet: Sheet, corners: Corners) -> tuple[str, str, str]:
    """The corner between a triangle's equal sides."""
    found = [
        (a, v, b) for a, v, b in corners_of(corners) if sheet.equal(sheet.length(a, v), sheet.length(v, b)) is not None
    ]
    if len(corners) != 3 or not found:
        raise Unknown("it is not clear which sides are equal")
    return found[0]


def _legs(sheet: Sheet, figures: Figures, corners: Corners) -> list[Poly]:
    """Of a trapezoid, or of a right or an isosceles triangle."""
    if len(corners) == 4 and len(pairs := figures.parallel_sides(corners)) == 1:
        others: Sequence[Sequence[str]] = pairs[0]
    else:
        square = any(sheet.equal(sheet.angle(*corner), 90) is not None for corner in corners_of(corners))
        others = [_hypotenuse(sheet, corners) if square else _apex(sheet, corners)[::2]]
    legs = [side for side in sides_of(corners) if set(side) not in map(set, others)]
    return [sheet.length(*side) for side in figures.by_size(legs)]


def _angles(sheet: Sheet, figures: Figures, corners: Corners) -> list[Poly]:
    return [sheet.angle(*corner) for corner in sorted(corners_of(corners), key=lambda one: sheet.layout.spread(*one))]


def slope(sheet: Sheet, line: Side) -> Poly:
    """The angle that a line makes, at its foot, with the level line that is drawn there."""
    layout = sheet.layout
    top, foot = sorted(line, key=lambda point: layout.at[point].imag)
    level = [
        p for p in layout.rays(foot, drawn=True) if abs(layout.bearing(foot, p) % 180 - 90) > 90 - LOOKS_SO_DEGREES
    ]
    if not (acute := [p for p in level if layout.spread(top, foot, p) < 90]):
        raise Unknown(f"no level line meets {''.join(line)}")
    return sheet.angle(top, foot, acute[0])


def _apothem(sheet: Sheet, figures: Figures, corners: Corners) -> Poly:
    _angle(sheet, figures, corners)
    side, apothem = _common(sheet, sheet.sides(corners), "side"), Poly.of(f"[Apothem {''.join(corners)}]")
    sheet.state(sheet.area(corners), side * apothem * (len(corners) / 2), theorem=FORMULA)
    return apothem


# Parts of which a polygon has several, from the one that is drawn least.
PARTS: dict[str, Callable[[Sheet, Figures, Corners], list[Poly]]] = {
    "LegOf": _legs,
    "DiagonalOf": _diagonals,
    "BaseOf": lambda sheet, figures, corners: [
        sheet.length(*s) for s in figures.by_size(figures.parallel_sides(corners)[0])
    ],
    "SideOf": lambda sheet, figures, corners: [sheet.length(*side) for side in figures.by_size(sides_of(corners))],
    "InteriorAngleOf": _angles,
}
DIMENSIONS: dict[str, Callable[[Sheet, Figures, Corners], Poly]] = {
    "SideOf": lambda sheet, _, corners: _common(sheet, sheet.sides(corners), "side"),
    "HeightOf": _height,
    "BaseOf": _base,
    "UpperBaseOf": lambda *place: _bases(*place)[0],
    "LowerBaseOf": lambda *place: _bases(*place)[1],
    "WidthOf": lambda *place: _rectangle(*place)[0],
    "LongSideOf": lambda *place: _rectangle(*place)[1],
    "DiagonalOf": _diagonal,
    "DiagonalSumOf": lambda *place: total(_diagonals(*place)),
    "HypotenuseOf": lambda sheet, _, corners: sheet.length(*_hypotenuse(sheet, corners)),
    "HypotenuseHeightOf": lambda sheet, _, corners: height_on(sheet, corners, _hypotenuse(sheet, corners)),
    "LegOf": lambda sheet, figures, corners: _common(sheet, _legs(sheet, figures, corners), "leg"),
    "MedianOf": lambda *place: total(_bases(*place)) * 0.5,
    "VertexAngleOf": lambda sheet, _, corners: sheet.angle(*_apex(sheet, corners)),
    "BaseAngleOf": lambda sheet, _, corners: 90 - sheet.angle(*_apex(sheet, corners)) * 0.5,
    "ApothemOf": _apothem,
    "InteriorAngleOf": _angle,
    "ExteriorAngleOf": lambda *place: 180 - _angle(*place),
}
