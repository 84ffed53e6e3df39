"""Applying a user's edits and hints to a chemical drawing."""

from __future__ import annotations

from derender.kinds.base import Figure
from derender.kinds.editing import Edit, Editor, changed, replaced
from derender.kinds.molecule.drawing import LETTER, drawn
from derender.kinds.molecule.edits import AddBond, RemoveFromMolecule, SetAtom, SetBond, SetRing
from derender.kinds.molecule.formulas import normalised
from derender.kinds.molecule.graph import box_of, named_rings, sides_of
from derender.kinds.molecule.hints import AtomHint, BondHint, MoleculeHints
from derender.kinds.molecule.schemes import with_smiles
from derender.kinds.molecule.structure import Atom, Bond, BondType, Molecule
from derender.scene.base import Box, Point, Problem
from derender.scene.boxes import centre, gap_between, gap_to, grown, midpoint
from derender.scene.model import Scene

ATOM_REACH = 0.35  # bond lengths from a place, within which an atom is the one that is meant


class MoleculeEditor(Editor[Molecule]):
    def places(self) -> dict[str, Box]:
        molecule = self.structure
        atoms = {atom.id: atom for atom in molecule.atoms}
        rings = {id: box_of(atoms[one] for one in ring) for id, ring in named_rings(molecule).items()}
        return {part.id: part.box for parts in (molecule.atoms, molecule.bonds) for part in parts} | rings

    def apply(self, edit: Edit) -> None:
        if isinstance(edit, SetAtom):
            self.set_label(self._atom(edit.id), edit.label)
        elif isinstance(edit, SetBond):
            bond = self._bond(edit.id)
            turned = {"atoms": bond.atoms[::-1], "ends": bond.ends[::-1]} if edit.reverse else {}
            self._put(bond, changed(bond, type=edit.type or bond.type, hinted=True, **turned))
        elif isinstance(edit, AddBond):
            self.join(edit.start, edit.end, edit.type)
        elif isinstance(edit, SetRing):
            self._set_ring(edit.id, edit.aromatic)
        elif isinstance(edit, RemoveFromMolecule):
            if edit.id in named_rings(self.structure):
                raise ValueError("A ring is opened by removing one of its bonds.")
            self._remove(edit.id)

    def finished(self) -> Figure[Molecule]:
        molecule, scene = drawn(with_smiles(self.structure), self.scene.background)
        return Figure(molecule, scene, self.size)

    def _atom(self, id: str) -> Atom:
        if atom := next((one for one in self.structure.atoms if one.id == id), None):
            return atom
        raise ValueError("That is no atom.")

    def _bond(self, id: str) -> Bond:
        if bond := next((one for one in self.structure.bonds if one.id == id), None):
            return bond
        raise ValueError("That is no bond.")

    def _put(self, old: Bond, new: Bond) -> None:
        self.structure = changed(self.structure, bonds=replaced(self.structure.bonds, old, new))

    def atom_at(self, at: Point) -> Atom | None:
        nearest = min(self.structure.atoms, key=lambda atom: gap_to(atom.box, complex(*at)), default=None)
        return (
            nearest if nearest and gap_to(nearest.box, complex(*at)) < ATOM_REACH * self.structure.bond_length else None
        )

    def set_label(self, atom: Atom, label: str) -> None:
        """A note at the atom was its label all along, and gives it its ink."""
        molecule, label = self.structure, normalised("".join(label.split()))
        own = [
            note
            for note in molecule.notes
            if label and gap_between(note.box, atom.box) < ATOM_REACH * molecule.bond_length
        ]
        boxes = (*atom.characters, *(note.box for note in own))
        if label and not boxes:
            boxes = (grown(atom.at * 2, LETTER * molecule.bond_length / 2),)
        new = changed(atom, label=label, characters=tuple(sorted(boxes)) if own else boxes, hinted=True)
        notes = tuple(note for note in molecule.notes if note not in own)
        self.structure = changed(molecule, atoms=replaced(molecule.atoms, atom, new), notes=notes)

    def _end_at(self, at: Point) -> tuple[str, Point]:
        if atom := self.atom_at(at):
            nearest = min(atom.characters, key=lambda box: abs(centre(box) - complex(*at)), default=None)
            return atom.id, midpoint(nearest) if nearest else atom.at
        atom = Atom(id=self.new_id("a"), at=at)
        self.structure = changed(self.structure, atoms=(*self.structure.atoms, atom))
        return atom.id, at

    def join(self, start: Point, end: Point, type: BondType) -> None:
        """In the place of any bond that the two atoms have."""
        (first, a), (second, b) = self._end_at(start), self._end_at(end)
        if first == second:
            raise ValueError("Both ends of the bond are at one atom.")
        old = next((one for one in self.structure.bonds if set(one.atoms) == {first, second}), None)
        new = Bond(id=old.id if old else self.new_id("b"), atoms=(first, second), type=type, ends=(a, b), hinted=True)
        bonds = replaced(self.structure.bonds, old, new) if old else (*self.structure.bonds, new)
        self.structure = changed(self.structure, bonds=bonds)

    def part(self, start: Point, end: Point) -> None:
        ids = {atom.id for at in (start, end) if (atom := self.atom_at(at))}
        if not (bond := next((one for one in self.structure.bonds if set(one.atoms) == ids), None)):
            raise ValueError("No bond was read there.")
        self._remove(bond.id)

    def _set_ring(self, id: str, aromatic: bool) -> None:
        if not (ring := named_rings(self.structure).get(id)):
            raise ValueError("That is no ring.")
        sides = sides_of(ring)
        for bond in (one for one in self.structure.bonds if frozenset(one.atoms) in sides):
            self._put(bond, changed(bond, type="aromatic" if aromatic else "single", hinted=True))
        if not aromatic:
            box = self.places()[id]
            circles = tuple(one for one in self.structure.circles if gap_to(box, complex(*one.center)))
            self.structure = changed(self.structure, circles=circles)

    def _remove(self, id: str) -> None:
        molecule = self.structure
        bonds = tuple(bond for bond in molecule.bonds if id not in (bond.id, *bond.atoms))
        bonded = {end for bond in bonds for end in bond.atoms}
        atoms = tuple(atom for atom in molecule.atoms if atom.id != id and (atom.label or atom.id in bonded))
        self.structure = changed(molecule, atoms=atoms, bonds=bonds)


def with_hints(molecule: Molecule, hints: MoleculeHints) -> tuple[Molecule, list[Problem]]:
    """Bonds come first, since they may add the atoms that other hints label. An unused hint gives a problem."""
    if not (hints.atoms or hints.bonds):
        return molecule, []
    editor, unused = MoleculeEditor(Figure(molecule, Scene(), (0, 0))), []
    ordered: list[BondHint | AtomHint] = [*hints.bonds, *hints.atoms]
    for hint in ordered:
        before, at = editor.structure, hint.start if isinstance(hint, BondHint) else hint.at
        try:
            if isinstance(hint, BondHint) and hint.type:
                editor.join(hint.start, hint.end, hint.type)
            elif isinstance(hint, BondHint):
                editor.part(hint.start, hint.end)
            elif atom := editor.atom_at(at):
                editor.set_label(atom, hint.label)
            else:
                raise ValueError("No atom was read there.")
        except ValueError as error:
            editor.structure = before
            unused.append(Problem(code="unused_hint", message=f"A hint was not used. {error}", box=grown(at * 2, 3)))
    return editor.structure, unused


EDITOR = MoleculeEditor
