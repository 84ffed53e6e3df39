"""A molecule scored against the true one."""

from __future__ import annotations

from derender.kinds.molecule.chemistry import are_same
from derender.kinds.molecule.structure import Molecule


def compare_molecules(truth: Molecule, molecule: Molecule) -> dict[str, float]:
    pair = truth.smiles, molecule.smiles
    return {"exact": float(are_same(*pair, stereo=True)), "skeleton": float(are_same(*pair, stereo=False))}
