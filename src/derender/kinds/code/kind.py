"""The kind `code`. It has no reader of its own: only a model that the user names can write one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from derender.kinds.base import Figure, Format, Kind, Structure
from derender.scene.base import Point, Problem

if TYPE_CHECKING:
    from derender.vision.evidence import Evidence


class Code(Structure):
    """What a model wrote for a diagram. It is not held against the picture, so its reading is never checked."""

    language: str = Field(description="Such as Mermaid, SMILES or PlantUML.")
    text: str
    valid: bool | None = Field(default=None, description="Whether a real renderer draws it. Null if none was tried.")
    origin: Literal["model"] = "model"

    def moved(self, by: Point) -> Self:
        return self


FORMATS = {"code": Format[Code](".code", lambda figure: figure.structure.text)}


class CodeKind(Kind[Code, None, Code]):
    name = "code"
    peer = "vtracer"
    structure = Code
    formats = FORMATS

    def likelihood(self, evidence: Evidence) -> float:
        return 0.0

    def read(self, evidence: Evidence, hints: None) -> Problem:
        return Problem(code="no_model", message="Only a model writes a diagram's code. Name one with --model.")

    def describe(self, figure: Figure[Code]) -> str:
        return f"{figure.structure.language}, as a model wrote it:\n{figure.structure.text}"

    def compare(self, truth: Code, figure: Figure[Code]) -> dict[str, float]:
        from derender.kinds.code.language import compare_code

        likeness = compare_code(truth.language, truth.text, figure.structure.text)
        return {"fidelity": likeness.fidelity, "exact": float(likeness.same), "parsed": float(not likeness.fault)}


KIND = CodeKind()
