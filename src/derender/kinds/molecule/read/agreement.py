"""Comparing two readings of one picture."""

from __future__ import annotations

from derender.kinds.molecule.structure import Atom, Bond, Molecule
from derender.scene.base import Problem
from derender.scene.boxes import centre

SAME_PLACE = 0.3  # bond lengths


def _parts(molecule: Molecule) -> list[tuple[Atom | Bond, str]]:
    return [*((atom, atom.label) for atom in molecule.atoms), *((bond, bond.type) for bond in molecule.bonds)]


def agree(first: Molecule, second: Molecule) -> bool:
    """By their SMILES, or without RDKit by the labels and the types of bond that they have."""
    if first.smiles:
        return first.smiles == second.smiles and len(first.arrows) == len(second.arrows)
    return sorted(word for _, word in _parts(first)) == sorted(word for _, word in _parts(second))


def disagreement(kept: Molecule, rival: Molecule) -> Problem:
    """It names the atoms and bonds that the rival does not have."""
    theirs, reach = [(centre(part.box), word) for part, word in _parts(rival)], SAME_PLACE * kept.bond_length
    differing = [
        part
        for part, word in _parts(kept)
        if not any(word == other and abs(centre(part.box) - at) < reach for at, other in theirs)
    ]
    message = f"At another scale it reads as {rival.smiles or 'another molecule'}."
    box, elements = differing[0].box if differing else None, tuple(part.id for part in differing[:3])
    return Problem(code="doubtful_molecule", message=message, box=box, elements=elements)
