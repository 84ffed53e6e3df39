"""The kind `code`. It has no reader of its own: only a model that the user names can write one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derender.kinds.base import Figure, Format, Kind
from derender.kinds.code.structure import Code
from derender.scene.base import Problem

if TYPE_CHECKING:
    from derender.vision.evidence import Evidence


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
