"""The kind `molecule`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from derender.kinds.base import Figure, Finding, Format, Kind, once
from derender.kinds.molecule.edits import EDITS
from derender.kinds.molecule.hints import MoleculeHints
from derender.kinds.molecule.structure import NO_MOLECULE, Molecule
from derender.scene.base import Problem

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from derender.scene.base import Array
    from derender.sources.panels import Panel
    from derender.vision.check import Verdict
    from derender.vision.evidence import Evidence


def _format(ending: str, writer: str) -> Format[Molecule]:
    """Its writer is imported when it is called, since the grammar of labels takes a moment to compile."""
    return Format(ending, lambda figure: getattr(import_module("derender.kinds.molecule.formats"), writer)(figure))


FORMATS = {
    "smiles": _format(".smi", "write_smiles"),
    "inchi": _format(".inchi", "write_inchi"),
    "mol": _format(".mol", "write_molfile"),
}


class MoleculeKind(Kind[Molecule, MoleculeHints, Molecule]):
    name = "molecule"
    peer = "osra"
    unclassified = True
    structure = Molecule
    hints = MoleculeHints
    edits = EDITS
    formats = FORMATS

    def likelihood(self, evidence: Evidence) -> float:
        if not isinstance(found := _unnamed(evidence), Finding):
            return 0.0
        from derender.kinds.molecule.read.likelihood import likelihood_of

        return likelihood_of(found)

    def read(self, evidence: Evidence, hints: MoleculeHints | None) -> Finding[Molecule] | Problem:
        if not hints and self.likelihood(evidence):
            return _unnamed(evidence)
        return _read(evidence, hints or MoleculeHints(), named=True)

    def verify(self, figure: Figure[Molecule], evidence: Evidence, hints: MoleculeHints | None = None) -> Verdict:
        from derender.kinds.molecule.sight import sight_of
        from derender.kinds.molecule.verify.drawing import verify_molecule

        return verify_molecule(figure.structure, sight_of(evidence))

    def parts(self, finding: Finding[Molecule]) -> Sequence[Panel]:
        from derender.kinds.molecule.schemes import separate_compounds

        return separate_compounds(finding.figure.structure, finding.figure.size)

    def stages(self, evidence: Evidence) -> Iterator[tuple[str, Array]]:
        from derender.kinds.molecule.sight import sight_of
        from derender.kinds.molecule.stages import draw_stages

        if isinstance(found := _unnamed(evidence), Finding):
            yield from draw_stages(found.figure.structure, sight_of(evidence))

    def describe(self, figure: Figure[Molecule]) -> str:
        from derender.kinds.molecule.describe import describe

        return describe(figure)

    def compare(self, truth: Molecule, figure: Figure[Molecule]) -> dict[str, float]:
        from derender.kinds.molecule.compare import compare_molecules

        return compare_molecules(truth, figure.structure)

    def missed(self, truth: Molecule) -> dict[str, float]:
        return {"exact": 0.0, "skeleton": 0.0}


def _read(evidence: Evidence, hints: MoleculeHints, named: bool) -> Finding[Molecule] | Problem:
    """Most other pictures are turned away by their outlines, before the reader is even imported."""
    from derender.kinds.molecule.read.scale import outline_of
    from derender.kinds.molecule.sight import sight_of

    outline = outline_of((sight := sight_of(evidence)).ink)
    if outline is None or not (named or outline.may_be_molecule):
        return NO_MOLECULE
    from derender.kinds.molecule.read.read import read_molecule

    return read_molecule(sight, outline, hints, named)


@once
def _unnamed(evidence: Evidence) -> Finding[Molecule] | Problem:
    return _read(evidence, MoleculeHints(), named=False)


KIND = MoleculeKind()
