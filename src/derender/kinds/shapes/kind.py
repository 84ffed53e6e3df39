"""The kind `shapes`. The fitted scene is a stage of the evidence, and this kind only presents it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derender.kinds.base import Figure, Finding, Kind
from derender.kinds.shapes.formats import FORMATS
from derender.kinds.shapes.structure import Shapes

if TYPE_CHECKING:
    from derender.kinds.shapes.compare import Truth
    from derender.vision.check import Verdict
    from derender.vision.evidence import Evidence

# Every flat drawing is shapes, so this is the mark that any other kind has to beat.
LIKELIHOOD = 0.5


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
