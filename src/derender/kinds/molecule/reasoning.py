"""What the kind `molecule` gives to reasoning."""

from __future__ import annotations

from collections.abc import Iterator

from derender.kinds.base import Figure
from derender.kinds.molecule.claims import Claim, judge, parse_claim
from derender.kinds.molecule.elements import molecule_elements, molecule_tables
from derender.kinds.molecule.formats import write_smiles
from derender.kinds.molecule.structure import Molecule
from derender.kinds.reasoning import Element, Judgement, Reasoning, Table


class MoleculeReasoning(Reasoning[Molecule, Claim]):
    code = "smiles"
    claims = "a SMILES or a molfile"
    longest_claim = 200_000

    def elements(self, figure: Figure[Molecule]) -> Iterator[Element]:
        return molecule_elements(figure)

    def tables(self, figure: Figure[Molecule]) -> Iterator[Table]:
        return molecule_tables(figure)

    def parse(self, text: str) -> Claim:
        return parse_claim(text)

    def restate(self, figure: Figure[Molecule]) -> Claim:
        return parse_claim(write_smiles(figure))

    def judge(self, figure: Figure[Molecule], claim: Claim, tolerance: float) -> Judgement:
        return judge(figure, claim, tolerance)


REASONING = MoleculeReasoning()
