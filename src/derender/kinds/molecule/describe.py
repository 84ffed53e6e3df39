"""A chemical drawing in plain words."""

from __future__ import annotations

from collections import Counter

from derender.kinds.base import Figure
from derender.kinds.molecule.chemistry import NEEDS_RDKIT, Chemistry, has_rdkit, rdkit
from derender.kinds.molecule.graph import rings
from derender.kinds.molecule.structure import Molecule


def _counted(names: list[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in Counter(names).most_common())


def formula_of(chemistry: Chemistry) -> str:
    return str(rdkit("Chem.rdMolDescriptors").CalcMolFormula(chemistry.mol))


def describe(figure: Figure[Molecule]) -> str:
    molecule = figure.structure
    lines = [f"SMILES: {molecule.smiles}" if molecule.smiles else f"A molecule. {NEEDS_RDKIT}"]
    lines += [f"Reaction: {arrow.reaction}" for arrow in molecule.arrows if arrow.reaction]
    if has_rdkit() and (chemistry := Chemistry(molecule)).sound and not molecule.arrows:
        lines.append(f"Formula: {formula_of(chemistry)}")
    parts: dict[str, list[str]] = {
        "Atoms as drawn": [atom.label or "C" for atom in molecule.atoms],
        "Bonds": [bond.type for bond in molecule.bonds],
        "Rings": [f"of {len(ring)}" for ring in rings(molecule)],
    }
    lines += [f"{heading}: {_counted(names)}." for heading, names in parts.items() if names]
    if notes := [note.text for note in molecule.notes if note.text]:
        lines.append(f"Other writing: {' '.join(notes)}")
    return "\n".join(lines)
