"""A whole small kind, which reads a progress bar. Paths under examples/new_kind are those under src/derender.

The pipeline asks the kinds for their `likelihood` in the order of the registry, and stops at one that is `CERTAIN`.

- `hints` becomes the field of `Hints` that has the kind's name. Any `Point` in it is moved into a crop for the reader.
- A kind also has the formats `svg` and `pvd` of plain shapes, unless it gives its own.
- The panel network has no class for a new kind. One that sets `unclassified` is asked about each panel that is not a
  chart, and its `parts` may cut a figure into things that each get a reading.
- Every command imports this module, so a large reader belongs in another, imported where it is called. `once` in
  `kinds/base.py` keeps the reading that `likelihood` has made for `read`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from pydantic import Field

from derender.kinds.base import CERTAIN, Figure, Finding, Format, Hint, Kind, Structure
from derender.scene.base import Box, Colour, Point, Problem
from derender.scene.boxes import bounds, extent, moved
from derender.scene.compose import compose
from derender.scene.shapes import Polygon

if TYPE_CHECKING:
    from derender.vision.evidence import Evidence

LEAST_LENGTH = 5  # of a bar, in its heights


class Progress(Structure):
    share: float = Field(ge=0, le=1)
    total: float = 100
    box: Box = (0, 0, 0, 0)
    colours: tuple[Colour, ...] = Field(default=(), description="Of the part that is done, and of the rest.")
    ink: tuple[str, ...] = ()

    def moved(self, by: Point) -> Self:
        return self.model_copy(update={"box": moved(self.box, complex(*by))})

    @property
    def value(self) -> int:
        return round(self.share * self.total)

    def shapes(self) -> list[Polygon]:
        left, top, right, bottom = self.box
        cut = left + self.share * (right - left)
        return [
            Polygon(type="rectangle", vertices=((x0, top), (x1, top), (x1, bottom), (x0, bottom)), fill=colour)
            for (x0, x1), colour in zip(((left, cut), (cut, right)), self.colours, strict=True)
        ]


class ProgressHints(Hint):
    total: float = Field(default=100, gt=0, description="What a full bar stands for.")


FORMATS = {"value": Format[Progress](".value", lambda figure: str(figure.structure.value))}


class ProgressKind(Kind[Progress, ProgressHints, Progress]):
    name = "progress"
    structure = Progress
    hints = ProgressHints
    formats = FORMATS

    def likelihood(self, evidence: Evidence) -> float:
        return CERTAIN if isinstance(self.read(evidence, None), Finding) else 0.0

    def read(self, evidence: Evidence, hints: ProgressHints | None) -> Finding[Progress] | Problem:
        scene = evidence.scene
        parts = sorted((shape for shape in scene.shapes if shape.type == "rectangle"), key=lambda shape: shape.box)
        colours = tuple(part.fill for part in parts if part.fill)
        if not len(parts) == len(colours) == 2:
            return Problem(code="no_bar", message="There is no bar of two parts.")
        box = bounds(part.box for part in parts)
        if extent(box, horizontal=True) < LEAST_LENGTH * extent(box, horizontal=False):
            return Problem(code="no_bar", message="This is too short for a bar.", box=box)
        share = extent(parts[0].box, horizontal=True) / extent(box, horizontal=True)
        total, ink = (hints or ProgressHints()).total, tuple(part.id for part in parts)
        bar = Progress(share=share, total=total, box=box, colours=colours, ink=ink)
        verdict = evidence.judge(compose(scene.background, bar.shapes()))
        return Finding(Figure(bar, scene, evidence.picture.size), verdict.explained, verdict.problems)

    def describe(self, figure: Figure[Progress]) -> str:
        return f"A progress bar at {figure.structure.value} of {figure.structure.total:g}."

    def compare(self, truth: Progress, figure: Figure[Progress]) -> dict[str, float]:
        return {"right": float(abs(truth.share - figure.structure.share) < 0.005)}


KIND = ProgressKind()
