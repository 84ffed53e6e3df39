"""The kind `geometry`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derender.kinds.base import Figure, Finding, Kind, once
from derender.kinds.geometry.describe import describe
from derender.kinds.geometry.edits import EDITS
from derender.kinds.geometry.formats import FORMATS
from derender.kinds.geometry.hints import GeometryHints
from derender.kinds.geometry.structure import Geometry
from derender.scene.base import Problem
from derender.scene.model import Scene

if TYPE_CHECKING:
    from derender.vision.check import Verdict
    from derender.vision.evidence import Evidence


class GeometryKind(Kind[Geometry, GeometryHints, Geometry]):
    name = "geometry"
    structure = Geometry
    hints = GeometryHints
    fitted = True
    edits = EDITS
    formats = FORMATS

    def likelihood(self, evidence: Evidence) -> float:
        from derender.kinds.geometry.score import could_be_diagram, score_of

        if not could_be_diagram(evidence.writing.texts):
            return 0.0
        found = _unhinted(evidence)
        return score_of(found) if isinstance(found, Finding) else 0.0

    def read(self, evidence: Evidence, hints: GeometryHints | None) -> Finding[Geometry] | Problem:
        from derender.kinds.geometry.read.read import looked_again

        first = _read(evidence, hints) if hints and hints.texts else _unhinted(evidence)
        return looked_again(first, lambda zoom: _read(evidence, hints or GeometryHints(), zoom))

    def verify(self, figure: Figure[Geometry], evidence: Evidence, hints: GeometryHints | None = None) -> Verdict:
        from derender.kinds.geometry.canvas import canvas_of
        from derender.kinds.geometry.verify import verify_geometry

        return verify_geometry(figure.structure, evidence.scene, canvas_of(evidence.picture.pixels, evidence.scene))

    def empty(self, evidence: Evidence) -> Figure[Geometry]:
        return Figure(Geometry(), evidence.scene, evidence.picture.size)

    def describe(self, figure: Figure[Geometry]) -> str:
        return describe(figure.structure)

    def compare(self, truth: Geometry, figure: Figure[Geometry]) -> dict[str, float]:
        from derender.kinds.geometry.compare import compare_diagrams

        return compare_diagrams(truth, figure.structure)

    def missed(self, truth: Geometry) -> dict[str, float]:
        return dict.fromkeys(self.compare(truth, Figure(Geometry(), Scene(), (1, 1))), 0.0)


def _read(evidence: Evidence, hints: GeometryHints, zoom: float = 1.0) -> Finding[Geometry] | Problem:
    from derender.kinds.geometry.read.read import read_geometry

    return read_geometry(evidence.picture.pixels, evidence.scene, evidence.ocr_model, hints.texts, zoom)


@once
def _unhinted(evidence: Evidence) -> Finding[Geometry] | Problem:
    return _read(evidence, GeometryHints())


KIND = GeometryKind()
