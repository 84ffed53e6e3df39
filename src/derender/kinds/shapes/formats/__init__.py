"""A scene as SVG and as PVD."""

from __future__ import annotations

from derender.kinds.base import Figure, Format
from derender.kinds.shapes.structure import Shapes


def _write_svg(figure: Figure[Shapes]) -> str:
    from derender.draw.svg import scene_to_svg

    return scene_to_svg(figure.scene, figure.size)


def _write_pvd(figure: Figure[Shapes]) -> str:
    from derender.kinds.shapes.formats.pvd import write_pvd

    return write_pvd(figure.scene, figure.size)


def _parse_pvd(text: str) -> Figure[Shapes]:
    from derender.kinds.shapes.formats.pvd import read_pvd

    return Figure(Shapes(), *read_pvd(text))


FORMATS = {"svg": Format(".svg", _write_svg), "pvd": Format(".pvd", _write_pvd, _parse_pvd)}
