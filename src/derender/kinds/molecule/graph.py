"""The graph of a drawing: its separate pieces, its rings, and the visible part of each bond."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping, Sequence

from derender.kinds.molecule.formulas import Group, Part, expand
from derender.kinds.molecule.structure import ORDERS, Atom, Bond, Molecule
from derender.scene.base import Box
from derender.scene.boxes import bounds, grown

LARGEST_RING = 40


def _neighbours(molecule: Molecule) -> dict[str, list[str]]:
    return {
        id: [other for bond in own for other in bond.atoms if other != id]
        for id, own in molecule.bonds_by_atom().items()
    }


def fragments(molecule: Molecule) -> list[list[Atom]]:
    """The sets of atoms that are joined by bonds, in the order of their first atoms."""
    neighbours, found, seen = _neighbours(molecule), [], set[str]()
    for atom in molecule.atoms:
        if atom.id not in seen:
            reached = _search(neighbours, atom.id)
            seen.update(reached)
            found.append([one for one in molecule.atoms if one.id in reached])
    return found


def _search(neighbours: Mapping[str, Sequence[str]], start: str, barred: str | None = None) -> dict[str, str]:
    """Breadth first. Gives the atom from which each was reached. The bond from `start` to `barred` is not taken."""
    parents, waiting = {start: start}, deque([start])
    while waiting and barred not in parents:
        at = waiting.popleft()
        for other in neighbours[at]:
            if other not in parents and (at, other) != (start, barred):
                parents[other] = at
                waiting.append(other)
    return parents


def rings(molecule: Molecule) -> list[tuple[str, ...]]:
    """The smallest ring through each bond, as atoms in order, and each ring once."""
    neighbours, found = _neighbours(molecule), dict[frozenset[str], tuple[str, ...]]()
    for start, end in (bond.atoms for bond in molecule.bonds):
        if end in (parents := _search(neighbours, start, end)):
            ring = [end]
            while ring[-1] != start:
                ring.append(parents[ring[-1]])
            found.setdefault(frozenset(ring), tuple(ring))
    return [ring for ring in found.values() if len(ring) <= LARGEST_RING]


def sides_of(ring: Sequence[str]) -> set[frozenset[str]]:
    """The atoms of each of its bonds."""
    return {frozenset((ring[k - 1], id)) for k, id in enumerate(ring)}


def box_of(atoms: Iterable[Atom]) -> Box:
    return bounds(atom.box for atom in atoms)


def attachments(atom: Atom, bonds: Sequence[Bond]) -> tuple[tuple[int, int], ...]:
    """Each bond of an atom as the character that it points at, and its order."""
    return tuple((atom.character_at(bond.ends[bond.atoms.index(atom.id)]), ORDERS[bond.type]) for bond in bonds)


def group_of(atom: Atom, bonds: Sequence[Bond]) -> Group | None:
    """What an atom stands for, or None if its label cannot have these bonds."""
    if not atom.label:
        return Group((Part("C"),), (), (0,) * len(bonds))
    if any(bond.type == "aromatic" for bond in bonds):
        # Whether such an atom has a double bond depends on the whole ring. Its hydrogens are those that are written.
        ends = attachments(atom, bonds)
        return expand(atom.label, (*ends[:-1], (ends[-1][0], 2))) or expand(atom.label, ends)
    return expand(atom.label, attachments(atom, bonds))


def leaving(characters: Iterable[Box], start: complex, end: complex, margin: float) -> complex:
    """Where a line from `start` to `end` leaves the last of some boxes that are grown by `margin`."""
    along, leaves = end - start, 0.0
    for x0, y0, x1, y1 in (grown(box, margin) for box in characters):
        across = sorted((edge - start.real) / (along.real or 1e-9) for edge in (x0, x1))
        down = sorted((edge - start.imag) / (along.imag or 1e-9) for edge in (y0, y1))
        if max(across[0], down[0], 0) < (leave := min(across[1], down[1], 1)):
            leaves = max(leaves, leave)
    return start + leaves * along


def visible(bond: Bond, atoms: Mapping[str, Atom], margin: float) -> tuple[complex, complex]:
    """The part of a bond that lies between its atoms' labels. It is never shorter than a tenth of the bond."""
    (first, second), (a, b) = (atoms[id] for id in bond.atoms), bond.line
    start, end = leaving(first.characters, a, b, margin), leaving(second.characters, b, a, margin)
    if a == b or ((end - start) / (b - a)).real < 0.1:
        reach = 0.05 * (b - a) or 0.5
        return (start + end) / 2 - reach, (start + end) / 2 + reach
    return start, end


def named_rings(molecule: Molecule) -> dict[str, tuple[str, ...]]:
    """By an id that is made of three of its atoms' ids, and so outlasts edits elsewhere."""
    return {f"ring-{'-'.join(sorted(ring)[:3])}": ring for ring in rings(molecule)}


def cross(first: tuple[complex, complex], second: tuple[complex, complex]) -> bool:
    """Whether two lines pass through each other, away from the ends of the first."""
    start, end = first
    near, far = ((at - start) / ((end - start) or 1) for at in second)
    return (
        near.imag * far.imag < -1e-3 and 0.05 < (near + (far - near) * near.imag / (near.imag - far.imag)).real < 0.95
    )
