"""Auxiliary constructions: the lines that a proof may add to a figure, the likeliest first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count, product, zip_longest

from derender.kinds.geometry.formats.logic import merged_lines
from derender.kinds.geometry.forms import Term, term
from derender.kinds.geometry.structure import Geometry, NamedPoint
from derender.reason.geometry.layout import Corners, Layout, corners_of, sides_of
from derender.reason.geometry.sheet import Sheet

CONSTRUCTION = "construction"
CLEAR = 0.03  # of the figure's size: a new point that is nearer to an old one may truly be on either side of it
FARTHEST = 1.0  # of the figure's size, from the nearest point
LEAST_SKEW = 10  # degrees between lines that are made to meet


@dataclass(frozen=True)
class Construction:
    text: str
    rows: tuple[Corners, ...]  # the lines that it draws or lengthens
    point: str = ""
    place: complex = 0j
    statements: tuple[Term, ...] = ()

    def drawn_on(self, diagram: Geometry) -> Geometry:
        new = [NamedPoint(name=self.point, at=(self.place.real, self.place.imag), printed=False)] if self.point else []
        figure = diagram.model_copy(update={"points": (*diagram.points, *new)})
        lines = map(Layout(figure).ordered, merged_lines([*diagram.lines, *self.rows]))
        return figure.model_copy(update={"lines": tuple(lines)})


def constructions(sheet: Sheet, wanted: set[str], given: set[str]) -> list[Construction]:
    """Each sort in turn, and of one sort first those that touch most points of the goal and the givens."""
    layout = sheet.layout
    names = (name for source in ("HMNKGQ", (f"H{k}" for k in count(1))) for name in source)
    new = next(name for name in names if name not in layout.at)
    size = max(layout.pixels(*two) for two in combinations(layout.at, 2))

    def is_clear(one: Construction) -> bool:
        return not one.point or CLEAR < min(abs(one.place - at) for at in layout.at.values()) / size < FARTHEST

    def rank(one: Construction) -> tuple[float, str]:
        points = {point for row in one.rows for point in row} - {new}
        return -(2 * len(points & wanted) + len(points & given)) / len(points), one.text

    sorts = _diagonals(layout), _altitudes(layout, new), _extensions(layout, new), _parallels(sheet, new)
    ranked = [sorted(filter(is_clear, sort), key=rank) for sort in (*sorts, _midpoints(sheet, new))]
    return list({one.text: one for turn in zip_longest(*ranked) for one in turn if one}.values())


def _segment(ends: Sequence[str]) -> str:
    return f"[Segment {min(ends[0], ends[-1])}{max(ends[0], ends[-1])}]"


def _line(ends: Sequence[str]) -> Term:
    return term("Line", ends[0], ends[-1])


def _meeting(layout: Layout, start: str, way: Sequence[str], line: Sequence[str]) -> complex:
    """Where a line is met by the one through `start` that runs in the direction of `way`."""
    at = layout.at
    step, along = at[way[-1]] - at[way[0]], at[line[-1]] - at[line[0]]
    return at[start] + step * ((at[line[0]] - at[start]) / along).imag / (step / along).imag


def _diagonals(layout: Layout) -> Iterator[Construction]:
    corners = [point for point in layout.at if len(layout.rays(point, drawn=True)) > 1]
    for ends in combinations(corners, 2):
        if not layout.line(*ends):
            yield Construction(f"Draw {_segment(ends)}.", (ends,))


def _altitudes(layout: Layout, foot: str) -> Iterator[Construction]:
    """From a vertex to a side, and from a circle's centre to a chord."""
    for top, line in product(layout.at, layout.drawn):
        start, along = layout.at[line[0]], layout.at[line[-1]] - layout.at[line[0]]
        if top not in line and along and any(layout.line(top, point) for point in line):
            place = start + along * ((layout.at[top] - start) / along).real
            text = f"Draw {_segment((top, foot))} at right angles to {_segment(line)}, with {foot} on that line."
            square = term("Perpendicular", _line((top, foot)), _line(line))
            yield Construction(text, ((top, foot), (*line, foot)), foot, place, (square,))


def _extensions(layout: Layout, new: str) -> Iterator[Construction]:
    for first, second in combinations(layout.drawn, 2):
        if not set(first) & set(second) and layout.skew(first, second) > LEAST_SKEW:
            text = f"Extend {_segment(first)} and {_segment(second)} to meet at {new}."
            yield Construction(text, ((*first, new), (*second, new)), new, _meeting(layout, first[0], first, second))


def _parallels(sheet: Sheet, new: str) -> Iterator[Construction]:
    """Through a point that divides a line, or a corner of a quadrilateral, to another line."""
    layout = sheet.layout
    starts = {point for line in layout.drawn for point in line[1:-1]} | {p for q in layout.quadrilaterals for p in q}
    for start, way, line in product(sorted(starts), layout.drawn, layout.drawn):
        if start not in way + line and set(way) & set(line) and layout.skew(way, line) > LEAST_SKEW:
            text = f"Draw {_segment((start, new))} in the direction of {_segment(way)}, with {new} on {_segment(line)}."
            parallel = term("Parallel", _line((start, new)), _line(way))
            yield Construction(text, ((start, new), (*line, new)), new, _meeting(layout, start, way, line), (parallel,))


def _midpoints(sheet: Sheet, new: str) -> Iterator[Construction]:
    """Of a side or diagonal, joined to the midpoints of the sides beside it."""
    layout = sheet.layout
    halved = {
        frozenset((a, b)): middle
        for line in layout.drawn
        for a, middle, b in combinations(line, 3)
        if sheet.equal(sheet.length(a, middle), sheet.length(middle, b)) is not None
    }
    spans = {frozenset(side) for triangle in layout.triangles for side in sides_of(triangle)}
    spans |= {frozenset(corner[::2]) for four in layout.quadrilaterals for corner in corners_of(four)}
    for ends in sorted(map(sorted, spans - halved.keys())):
        beside = [m for side, m in halved.items() if side & set(ends) and m not in layout.line(*ends)]
        if beside:
            joins = " and ".join(_segment((new, middle)) for middle in beside)
            rows = ((*ends, new), *((new, middle) for middle in beside))
            middle = term("IsMidpointOf", new, _line(ends))
            text = f"Take {new} halfway along {_segment(ends)}, and draw {joins}."
            yield Construction(text, rows, new, layout.middle(ends), (middle,))
