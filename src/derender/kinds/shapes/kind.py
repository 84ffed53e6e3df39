"""The kind `shapes`. The fitted scene is a stage of the evidence, and this kind only presents it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from derender.kinds.base import Figure, Finding, Format, Kind, Structure
from derender.scene.base import Point

if TYPE_CHECKING:
    from derender.kinds.shapes.compare import Truth
    from derender.vision.check import Verdict
    from derender.vision.evidence import Evidence

# Every flat drawing is shapes, so this is the mark that any other kind has to beat.
LIKELIHOOD = 0.5


class Shapes(Structure):
    """Empty: the scene says it all."""

    def moved(self, by: Point) -> Self:
        return self


def _write_svg(figure: Figure[Shapes]) -> str:
    from derender.draw.svg import scene_to_svg

    return scene_to_svg(figure.scene, figure.size)


def _write_pvd(figure: Figure[Shapes]) -> str:
    from derender.kinds.shapes.pvd import write_pvd

    return write_pvd(figure.scene, figure.size)


def _parse_pvd(text: str) -> Figure[Shapes]:
    from derender.kinds.shapes.pvd import read_pvd

    return Figure(Shapes(), *read_pvd(text))


FORMATS = {"svg": Format(".svg", _write_svg), "pvd": Format(".pvd", _write_pvd, _parse_pvd)}


class ShapesKind(Kind[Shapes, None, "Truth"]):
    name = "shapes"
    peer = "vtracer"
    structure = Shapes
    formats = FORMATS

    @property
    def truth(self) -> type[Truth]:
        from derender.kinds.shapes.compare import Truth

        return Truth

    def likelihood(self, evidence: Evidence) -> float:
        return LIKELIHOOD

    def read(self, evidence: Evidence, hints: None) -> Finding[Shapes]:
        figure = Figure(Shapes(), evidence.scene, evidence.picture.size)
        return Finding(figure, evidence.verdict.explained, evidence.verdict.problems)

    def verify(self, figure: Figure[Shapes], evidence: Evidence, hints: None = None) -> Verdict:
        return evidence.judge(figure.scene)

    def describe(self, figure: Figure[Shapes]) -> str:
        from derender.kinds.shapes.describe import describe

        return describe(figure.scene)

    def compare(self, truth: Truth, figure: Figure[Shapes]) -> dict[str, float]:
        from derender.kinds.shapes.compare import compare_scenes

        return compare_scenes(truth, figure.scene, figure.size)


KIND = ShapesKind()
