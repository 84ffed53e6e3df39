"""Whether a picture is a chemical drawing at all. The network finds bonds in any lines, so its reading must earn it."""

from __future__ import annotations

import numpy as np

from derender.kinds.base import CERTAIN, Finding
from derender.kinds.molecule.graph import group_of, rings
from derender.kinds.molecule.ink import Ink
from derender.kinds.molecule.network.channels import BOND_PX
from derender.kinds.molecule.network.maps import Maps
from derender.kinds.molecule.read.scale import Outline
from derender.kinds.molecule.structure import Molecule

PROBE_BONDS = 2.2  # the reach of the part of a picture that is looked at first
SKELETAL_BONDS, CONDENSED_BONDS = 0.15, 0.02  # the least share of its ink that is bonds, among few letters and many
LEAST_EXPLAINED, WELL_EXPLAINED = 0.8, 0.93
MOST_FAULTY, FEW_FAULTY = 0.25, 0.1  # the share of the atoms and bonds that the verifier finds fault with
FEWEST_SIGNS, LEAST_SIGNS, MANY_SIGNS = 2, 3, 5  # ethanol has two
LIKELY = 0.8
NO_FAULTS = "needs_extra", "unread_radical"  # these say nothing against its being a molecule
HETEROATOMS = ("N", "O", "S", "F")  # single letters that are likelier an atom than the name of a point


def shows_bonds(ink: Ink, outline: Outline, bond: float) -> bool:
    """Whether the network sees atoms and bonds in one small part of the picture."""
    maps = Maps(ink.around(outline.heart(bond), PROBE_BONDS * bond), BOND_PX / bond)
    rows, columns = np.nonzero(maps.seen > 80)
    if not len(rows):
        return False
    on_bonds = 1 - maps.fields_at((columns + 0.5 + 1j * (rows + 0.5))[:: 1 + len(rows) // 300])[:, 0]
    vertices, letters = len(maps.peaks("vertex", 0.5)[0]), sum(glyph.note < 0.3 for glyph in maps.glyphs)
    return bool(vertices + letters > 2 and on_bonds.mean() > (CONDENSED_BONDS if letters > 4 else SKELETAL_BONDS))


def signs_of_chemistry(molecule: Molecule, faulty: set[str]) -> int:
    """A count of what other line drawings seldom have: formulas at the ends of lines, multiple bonds, and rings."""
    bonds, signs = molecule.bonds_by_atom(), 0
    for atom in molecule.atoms:
        if bonds[atom.id] and atom.id not in faulty and (group := group_of(atom, bonds[atom.id])):
            named = any(part.name for part in group.parts)
            signs += 2 if len(atom.label) > 1 and not named else atom.label in HETEROATOMS
    signs += sum(
        bond.type in ("double", "triple", "aromatic", "hash") for bond in molecule.bonds if bond.id not in faulty
    )
    return signs + sum(len(ring) in (5, 6) for ring in rings(molecule)) * bool(signs)


def is_promising(finding: Finding[Molecule]) -> bool:
    """Whether it is worth a second look at another scale."""
    return finding.explained > 0.6 and signs_of_chemistry(finding.figure.structure, set()) >= FEWEST_SIGNS


def likelihood_of(finding: Finding[Molecule]) -> float:
    molecule = finding.figure.structure
    faults = [problem for problem in finding.problems if problem.code not in NO_FAULTS]
    faulty = {id for problem in faults for id in problem.elements}
    share, signs = len(faulty) / (len(molecule.atoms) + len(molecule.bonds)), signs_of_chemistry(molecule, faulty)
    if not faults and len(molecule.bonds) > 1 and signs >= FEWEST_SIGNS and any(atom.label for atom in molecule.atoms):
        return CERTAIN
    if finding.explained < LEAST_EXPLAINED or share > MOST_FAULTY or signs < LEAST_SIGNS or len(molecule.bonds) < 2:
        return 0.0
    # Outlines that cross, as of overlapping polygons, pass for carbons with too many bonds.
    if share > FEW_FAULTY / 2 and not any(atom.label and atom.id not in faulty for atom in molecule.atoms):
        return 0.0
    if finding.explained > WELL_EXPLAINED and share < FEW_FAULTY and (signs >= MANY_SIGNS or not faulty):
        return CERTAIN
    return LIKELY if signs >= MANY_SIGNS else 0.0
