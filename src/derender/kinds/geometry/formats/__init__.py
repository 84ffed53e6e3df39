"""A diagram as SVG and as logic forms."""

from __future__ import annotations

from derender.kinds.base import Figure, Format
from derender.kinds.geometry.formats.logic import read_logic, write_logic
from derender.kinds.geometry.structure import Geometry
from derender.scene.model import Scene

MARGIN_PX = 30  # beyond the points of a diagram that comes with no picture


def _write_svg(figure: Figure[Geometry]) -> str:
    from derender.kinds.geometry.formats.svg import geometry_to_svg

    return geometry_to_svg(figure.structure, figure.size)


def _parse_logic(text: str) -> Figure[Geometry]:
    if not (diagram := read_logic(text)).points and not diagram.facts:
        raise ValueError("it has no logic forms")
    at = {point.name: point.at for point in diagram.points}
    reaches = [(*place, 0.0) for place in at.values()] + [(*at[c.center], c.radius) for c in diagram.circles]
    width, height = (max([0, *(round(r[axis] + r[2]) for r in reaches)]) + MARGIN_PX for axis in (0, 1))
    return Figure(diagram, Scene(), (width, height))


FORMATS: dict[str, Format[Geometry]] = {
    "svg": Format(".svg", _write_svg),
    "logic": Format(".logic", lambda figure: write_logic(figure.structure), _parse_logic),
}
