"""Several molecules in one picture: which belong together, and what part each has in a reaction."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from derender.kinds.molecule.abbreviations import SALT_ACIDS
from derender.kinds.molecule.chemistry import Chemistry, are_same, has_rdkit
from derender.kinds.molecule.formulas import normalised
from derender.kinds.molecule.graph import box_of, fragments
from derender.kinds.molecule.structure import Arrow, Atom, Molecule
from derender.scene.base import Box
from derender.scene.boxes import area, bounds, centre, common, gap_between, grown
from derender.sources.panels import Panel

LEAST_ATOMS = 4  # of a molecule that stands on its own. A smaller piece is the other part of a salt
# In bond lengths:
LEAST_GAP = 1.1  # between two compounds. Pieces that are nearer may be one whose bond was missed
NOTE_REACH = 1.5  # from a compound to its number or name
MARGIN = 0.3  # round a compound that is cut out
AGENT_REACH = 3.0  # from an arrow, within which a molecule that is drawn beside it is an agent


class Step(NamedTuple):
    """The ids of the atoms in each role."""

    reactants: set[str]
    agents: set[str]
    products: set[str]


def net_charge(atoms: Sequence[Atom]) -> int:
    """By the signs in their labels."""
    labels = (normalised(atom.label) for atom in atoms)
    return sum(("+" in label) - (label.startswith("-") or label.endswith("-")) for label in labels)


def compounds(molecule: Molecule) -> list[list[Atom]]:
    """The drawing's fragments, with each small or charged one joined to its nearest partner."""
    found = sorted(fragments(molecule), key=len)
    while len(found) > 1:
        needy = [one for one in found if len(one) < LEAST_ATOMS]
        needy += [one for one in found if any(net_charge(one) * net_charge(other) < 0 for other in found)]
        if not needy:
            break
        found.remove(own := needy[0])
        partners = [other for other in found if net_charge(own) * net_charge(other) < 0] or found
        min(partners, key=lambda other: gap_between(box_of(own), box_of(other))).extend(own)
    return found


def _near_ones_joined(pieces: Sequence[list[Atom]], reach: float) -> list[list[Atom]]:
    joined: list[list[Atom]] = []
    for piece in pieces:
        near = [one for one in joined if any(gap_between(a.box, b.box) < reach for a in piece for b in one)]
        joined = [*(one for one in joined if one not in near), [atom for one in (*near, piece) for atom in one]]
    return joined


def _is_salt(molecule: Molecule, found: Sequence[Sequence[Atom]]) -> bool:
    """Whether the drawing is one base and one of the usual acids, with no charges written."""
    if len(found) != 2 or not has_rdkit():
        return False
    acid, base = sorted(
        (Chemistry(molecule, {atom.id for atom in atoms}).smiles for atoms in found),
        key=lambda smiles: "N" in smiles.upper(),
    )
    return "N" in base.upper() and any(are_same(acid, usual, stereo=False) for usual in SALT_ACIDS.values())


def separate_compounds(molecule: Molecule, size: tuple[int, int]) -> list[Panel]:
    """A panel for each compound with the notes nearest to it, if there are several and they are not of one scheme."""
    from derender.vision.segment.panels import reading_order

    unit = molecule.bond_length
    found = _near_ones_joined(compounds(molecule), LEAST_GAP * unit)
    if molecule.arrows or len(found) < 2 or _is_salt(molecule, found):
        return []
    owned = [[atom.box for atom in atoms] for atoms in found]
    for own, atoms in zip(owned, found, strict=True):
        ids = {atom.id for atom in atoms}
        own += [bond.box for bond in molecule.bonds if bond.atoms[0] in ids]
    others: list[Box] = []
    for note in molecule.notes:
        gap, nearest = min((gap_between(note.box, box_of(atoms)), k) for k, atoms in enumerate(found))
        (owned[nearest] if gap < NOTE_REACH * unit else others).append(note.box)
    boxes = [common(grown(bounds(own), MARGIN * unit), (0, 0, *size)) for own in owned]
    panels = []
    for k in reading_order(boxes):
        foreign = (grown(box, 0.1 * unit) for own in (others, *owned) if own is not owned[k] for box in own)
        erased = tuple(common(box, boxes[k]) for box in foreign if area(common(box, boxes[k])))
        panels.append(Panel(boxes[k], erased=erased))
    return panels


def _along(arrow: Arrow, box: Box) -> tuple[float, float]:
    """Where a box's middle lies, from 0 at the tail to 1 at the head, and the pixels from the arrow's line to it."""
    tail, head = complex(*arrow.tail), complex(*arrow.head)
    length = abs(head - tail) or 1.0
    turn = (head - tail).conjugate() / length
    sides = [((complex(x, y) - tail) * turn).imag for x in box[::2] for y in box[1::2]]
    return ((centre(box) - tail) * turn).real / length, max(min(sides), -max(sides), 0)


def steps(molecule: Molecule) -> list[Step]:
    """One for each arrow. What lies on its line is a reactant or a product, as far as the next arrow on that line.

    An arrow that starts a row takes up the products of the one before it.
    """
    pieces, reach, found = fragments(molecule), molecule.bond_length, list[Step]()
    for arrow in molecule.arrows:
        others = (
            _along(arrow, (*end, *end)) for one in molecule.arrows if one is not arrow for end in (one.tail, one.head)
        )
        stops = [place for place, aside in others if aside < reach]
        first, last = (
            max((one for one in stops if one < 0), default=-1e9),
            min((one for one in stops if one > 1), default=1e9),
        )
        step = Step(set(), set(), set())
        for piece in pieces:
            place, aside = _along(arrow, box_of(piece))
            if 0 <= place <= 1 and aside < AGENT_REACH * reach:
                step.agents.update(atom.id for atom in piece)
            elif first < place < last and aside < reach:
                (step.reactants if place < 0 else step.products).update(atom.id for atom in piece)
        if found and not step.reactants:
            step.reactants.update(found[-1].products)
        found.append(step)
    for step, following in pairwise(found):
        if not step.products:
            step.products.update(following.reactants)
    return found


def with_smiles(molecule: Molecule) -> Molecule:
    """With the SMILES of the drawing and of its reactions, as its atoms and bonds now are."""
    if not has_rdkit():
        return molecule
    arrows = tuple(
        arrow.model_copy(update={"reaction": ">".join(Chemistry(molecule, role).smiles for role in step)})
        for arrow, step in zip(molecule.arrows, steps(molecule), strict=True)
    )
    return molecule.model_copy(update={"smiles": Chemistry(molecule).smiles, "arrows": arrows})
