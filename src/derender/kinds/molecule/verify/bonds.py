"""Checks of the bonds, the aromatic circles and the unlabelled carbons against the ink."""

from __future__ import annotations

import cmath
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from derender.kinds.molecule.graph import cross, rings, sides_of
from derender.kinds.molecule.sections import INKED, Profiler
from derender.kinds.molecule.structure import Bond, Molecule
from derender.scene.base import Problem
from derender.scene.boxes import gap_to, grown
from derender.vision.pixels import grow

STRAIGHT = 0.15  # radians of bend, under which two bonds of a carbon may be one line
LEAST_INKED = 0.7  # of a circle
SECOND_LINE = 2.5  # line widths that a bond spans if it has dashes beside it
# In bond lengths:
AT_ATOM = 0.13  # from an atom, within which a bond ends
OFF_CIRCLE = 0.05
SHORTEST_BOND, HALF_BOND = 0.3, 0.6


def wrong_bonds(molecule: Molecule, profiler: Profiler) -> Iterator[Problem]:
    atoms, bonds = {atom.id: atom for atom in molecule.atoms}, molecule.bonds_by_atom()
    for bond in molecule.bonds:
        section, name = profiler.sections[bond.id], f"The bond {bond.id}"
        first, second = own = [atoms[id] for id in bond.atoms]
        if any(
            gap_to(atom.box, end) > AT_ATOM * molecule.bond_length for atom, end in zip(own, bond.line, strict=True)
        ):
            yield bond.problem("wrong_bond", f"{name} does not end at its atoms.")
        elif bond.hinted and section.lines:
            continue
        elif bond.type not in section.types:
            shown = " or ".join(sorted(section.types - {"aromatic"})) or "no clear bond"
            yield bond.problem(
                "wrong_bond", f"{name} is {bond.type}, and the ink shows {shown}. Hint `molecule.bonds`."
            )
        elif bond.type in ("wedge", "hash") and section.taper < 0:
            yield bond.problem("doubtful_stereo", f"{name} is narrow at {second.name}, and not at {first.name}.")
        elif bond.type == "hash" and not section.taper and len(bonds[second.id]) > 2:
            yield bond.problem(
                "doubtful_stereo", f"{name} has no narrow end, so it may be for {first.name} or {second.name}."
            )


def wrong_circles(molecule: Molecule, profiler: Profiler) -> Iterator[Problem]:
    """Each circle is on the ink and in a ring of aromatic bonds. Such a bond has a circle, or a dashed second line."""
    places, circled = {atom.id: complex(*atom.at) for atom in molecule.atoms}, set[frozenset[str]]()
    types, found = {frozenset(bond.atoms): bond.type for bond in molecule.bonds}, rings(molecule)
    for circle in molecule.circles:
        inked = grow(profiler.darkness > INKED, round(OFF_CIRCLE * profiler.bond))
        middle, line = complex(*circle.center), np.zeros(inked.shape, np.uint8)
        profiler.ring(line, middle, circle.radius, 1, 1)
        ring = min(found, key=lambda one: abs(sum(places[id] for id in one) / len(one) - middle), default=())
        circled |= sides_of(ring)
        if {types[side] for side in sides_of(ring)} != {"aromatic"} or inked[
            line > 0
        ].sum() <= LEAST_INKED * line.sum():
            box = grown(circle.center * 2, circle.radius)
            yield Problem(code="wrong_bond", message="This is no circle in a ring of aromatic bonds.", box=box)
    for bond in molecule.bonds:
        low, high = profiler.sections[bond.id].extent
        one_line = high - low < SECOND_LINE * molecule.line_width
        if bond.type == "aromatic" and one_line and not bond.hinted and frozenset(bond.atoms) not in circled:
            yield bond.problem("wrong_bond", f"The bond {bond.id} is aromatic, and has no circle or dashes.")


def doubtful_carbons(molecule: Molecule) -> Iterator[Problem]:
    """Carbons that the ink would look the same without, and ends of lines that may mean something else."""
    bonds, found = molecule.bonds_by_atom(), rings(molecule)
    for atom in (one for one in molecule.atoms if not one.label):
        own, sizes = bonds[atom.id], [len(ring) for ring in found if atom.id in ring]
        ways = [(sum(bond.line) - 2 * bond.line[bond.atoms.index(atom.id)]) / molecule.bond_length for bond in own]
        singles = [way for way, bond in zip(ways, own, strict=True) if way and bond.type == "single"]
        straight = sum(abs(cmath.phase(-a / b)) < STRAIGHT for a, b in combinations(singles, 2))
        # A line that passes behind a corner of a cage makes small rings that are not there.
        caged = straight and len(sizes) > 1 and min(sizes) < 5
        if atom.characters and not atom.hinted:
            yield atom.problem("doubtful_atom", f"{atom.id} has writing at it, and no label.")
        elif not own or (len(own) == 2 and straight) or (straight == 2 and min(map(abs, ways)) < HALF_BOND) or caged:
            yield atom.problem("doubtful_atom", f"A straight line may only pass by {atom.name}.")
        elif min(map(abs, ways)) < SHORTEST_BOND:
            yield atom.problem("doubtful_atom", f"{atom.name} has a bond that is far shorter than the others.")
        elif len(own) == 1 and not own[0].hinted and _crosses_another(own[0], molecule):
            yield atom.problem(
                "doubtful_atom", f"The bond to {atom.name} crosses another, and may stand for any place in a ring."
            )


def _crosses_another(bond: Bond, molecule: Molecule) -> bool:
    return any(cross(bond.line, other.line) for other in molecule.bonds if not set(other.atoms) & set(bond.atoms))
