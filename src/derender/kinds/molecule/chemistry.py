"""A drawing as an RDKit molecule: labels expanded, valences checked, and stereochemistry taken from the wedges."""

from __future__ import annotations

import cmath
import re
from collections.abc import Collection, Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from derender.kinds.molecule.formulas import Group, Part
from derender.kinds.molecule.graph import group_of
from derender.kinds.molecule.structure import ORDERS, Atom, Bond, Molecule
from derender.scene.base import Problem
from derender.scene.boxes import centre

NEEDS_RDKIT = "SMILES and valences need RDKit, which the extra `chem` has. Run `pip install rdkit`, and read it again."
BOND_UNITS = 1.5  # the length of a bond in a molfile
SOURCE = "derender_id"  # the property of an RDKit atom or bond that holds the id of what drew it
STRAIGHT = 0.17  # radians from a straight line, within which a substituent is on neither side of a double bond


def has_rdkit() -> bool:
    return find_spec("rdkit") is not None


def rdkit(module: str = "Chem") -> Any:
    """Raises ValueError, which says what to install."""
    if not has_rdkit():
        raise ValueError(NEEDS_RDKIT)
    return import_module(f"rdkit.{module}")


def quietly() -> Any:
    """A context in which RDKit prints no warnings."""
    return rdkit("rdBase").BlockLogs()


def are_same(first: str, second: str, stereo: bool) -> bool:
    """Whether two SMILES are of one molecule."""
    chem = rdkit()
    with quietly():
        mols = [chem.MolFromSmiles(smiles) for smiles in (first, second)]
        return all(mols) and len({chem.MolToSmiles(mol, isomericSmiles=stereo) for mol in mols}) == 1


class Chemistry:
    """Of all the atoms of a drawing, or `only` some. A label that cannot be expanded becomes a wildcard atom.

    `mol` is sanitised unless `problems` has a `bad_valence`. Its coordinates are the picture's, with y upward, scaled
    so that the usual bond is as long as in any molfile. Atoms inside a label lie beyond it.
    """

    def __init__(self, molecule: Molecule, only: Collection[str] | None = None) -> None:
        self._chem, self._drawing, self.problems = rdkit(), molecule, list[Problem]()
        self._atoms = {atom.id: atom for atom in molecule.atoms if only is None or atom.id in only}
        self._bonds = [bond for bond in molecule.bonds if bond.atoms[0] in self._atoms]
        self._places: list[complex] = []
        self._ports: dict[tuple[str, str], int] = {}  # by the ids of an atom and one of its bonds
        self.inner: set[int] = set()  # the atoms that have no place of their own in the picture
        self.mol = self._chem.RWMol()
        with quietly():
            for id, bonds in molecule.bonds_by_atom().items():
                if id in self._atoms:
                    self._add_atom(self._atoms[id], bonds)
            for bond in self._bonds:
                self._add_bond(bond)
            self._add_coordinates()
            self.sound = self._sanitise()
            if self.sound:
                self._assign_stereo()
                self._doubt_oddities()

    @property
    def smiles(self) -> str:
        """Canonical. An R group is a wildcard, with its number if it has one."""
        with quietly():
            mol = self._chem.RemoveHs(self.mol) if self.sound else self.mol
            return str(self._chem.MolToSmiles(mol))

    def respelled(self, smiles: str) -> str:
        """As this release of RDKit spells it, since a saved reading may be from another."""
        with quietly():
            mol = self._chem.MolFromSmiles(smiles)
            return str(self._chem.MolToSmiles(mol)) if mol else smiles

    def _add_atom(self, atom: Atom, bonds: list[Bond]) -> None:
        if not (group := group_of(atom, bonds)):
            message = f"{atom.name} is no atom or group that can have these bonds. Hint `molecule.atoms`."
            self.problems.append(atom.problem("unknown_label", message))
            group = Group((Part("*", name=atom.label),), (), (0,) * len(bonds))
        firsts = [self._add_part(part, atom) for part in group.parts]
        for a, b, order in group.links:
            self.mol.AddBond(firsts[a], firsts[b], self._chem.BondType.values[order])
        own = range(firsts[0], self.mol.GetNumAtoms())
        self.inner.update(set(own) - {firsts[port] for port in group.ports or (0,)})
        at = complex(*atom.at)
        away = sum(at - sum(bond.line) / 2 for bond in bonds) or 1
        self._places += [
            at + away / abs(away) * self._drawing.bond_length * (1 + 0.3j * (k % 2)) * k for k in range(len(own))
        ]
        for bond, port in zip(bonds, group.ports, strict=True):
            self._ports[atom.id, bond.id] = firsts[port]
            lettered = len(atom.characters) == len(atom.label) > 0 and len(bonds) > 1
            self._places[firsts[port]] = centre(atom.characters[group.parts[port].character]) if lettered else at

    def _add_part(self, part: Part, atom: Atom) -> int:
        first: int = self.mol.GetNumAtoms()
        self.mol.InsertMol(self._chem.MolFromSmiles(part.smiles, sanitize=False))
        for index in range(first, self.mol.GetNumAtoms()):
            self.mol.GetAtomWithIdx(index).SetProp(SOURCE, atom.id)
        if part.name:
            added = self.mol.GetAtomWithIdx(first)
            added.SetProp("molFileAlias", part.name)
            if number := re.fullmatch(r"R(\d+)", part.name):
                added.SetAtomMapNum(int(number[1]))
        return first

    def _add_bond(self, bond: Bond) -> None:
        ends, chem = [self._ports[id, bond.id] for id in bond.atoms], self._chem
        aromatic = bond.type == "aromatic"
        count = self.mol.AddBond(*ends, chem.BondType.AROMATIC if aromatic else chem.BondType.values[ORDERS[bond.type]])
        added = self.mol.GetBondWithIdx(count - 1)
        added.SetProp(SOURCE, bond.id)
        if aromatic:
            for one in (added, added.GetBeginAtom(), added.GetEndAtom()):
                one.SetIsAromatic(True)

    def _add_coordinates(self) -> None:
        conformer, scale = self._chem.Conformer(len(self._places)), BOND_UNITS / self._drawing.bond_length
        for index, at in enumerate(self._places):
            conformer.SetAtomPosition(index, (at.real * scale, -at.imag * scale, 0.0))
        conformer.Set3D(False)
        self.mol.AddConformer(conformer)

    def _sanitise(self) -> bool:
        faults = self._chem.DetectChemistryProblems(self.mol)
        for fault in faults:
            index = fault.GetAtomIdx() if hasattr(fault, "GetAtomIdx") else [*fault.GetAtomIndices(), 0][0]
            atom = self._atoms[self.mol.GetAtomWithIdx(index).GetProp(SOURCE)]
            why = "has too many bonds" if "Valence" in fault.GetType() else "is drawn as aromatic, and cannot be"
            self.problems.append(atom.problem("bad_valence", f"{atom.name} {why}."))
        if faults:
            self.mol.UpdatePropertyCache(strict=False)
            self._chem.FastFindRings(self.mol)
        else:
            self._chem.SanitizeMol(self.mol)
        return not faults

    def _doubt_oddities(self) -> None:
        """What RDKit allows, and is likelier a misread label: no known isotope, S for Si, or a lost charge."""
        masses = self._chem.GetPeriodicTable().GetMassForIsotope
        for own in self.mol.GetAtoms():
            atom, carbons = self._atoms[own.GetProp(SOURCE)], sum(one.GetAtomicNum() == 6 for one in own.GetNeighbors())
            if own.GetIsotope() and own.GetAtomicNum() and not masses(own.GetAtomicNum(), own.GetIsotope()):
                self.problems.append(atom.problem("unknown_label", f"{atom.name} is no known isotope."))
            elif own.GetSymbol() == "S" and carbons > 2 and own.GetDegree() > 3 and not atom.hinted:
                self.problems.append(atom.problem("doubtful_atom", f"{atom.name} has the bonds of a silicon atom."))
            elif self._may_have_lost_minus(own, atom):
                self.problems.append(atom.problem("doubtful_atom", f"{atom.name} may have a negative charge."))

    def _may_have_lost_minus(self, own: Any, atom: Atom) -> bool:
        """Whether it is the end of a nitro group, an N-oxide or an azide, with hydrogens that are not written."""
        ends = own.GetDegree() == 1 and atom.label in ("O", "N") and own.GetTotalNumHs() == 1
        return bool(ends and not atom.hinted and own.GetNeighbors()[0].GetFormalCharge() > 0)

    def _drawn_bonds(self) -> Iterator[tuple[Bond, Any]]:
        for bond in self._bonds:
            yield bond, self.mol.GetBondBetweenAtoms(*(self._ports[id, bond.id] for id in bond.atoms))

    def _assign_stereo(self) -> None:
        chem, ways = self._chem, self._chem.BondDir
        directions = {"wedge": ways.BEGINWEDGE, "hash": ways.BEGINDASH, "wavy": ways.UNKNOWN}
        wavy = set()
        for bond, own in self._drawn_bonds():
            if bond.type in directions:
                own.SetBondDir(directions[bond.type])
            elif bond.type == "bold" and not own.IsInRing():
                own.SetBondDir(ways.BEGINWEDGE)
            if bond.type == "crossed":
                own.SetStereo(chem.BondStereo.STEREOANY)
            if bond.type == "wavy":
                wavy |= {own.GetBeginAtomIdx(), own.GetEndAtomIdx()}
        chem.AssignChiralTypesFromBondDirs(self.mol)
        for index in wavy:
            self.mol.GetAtomWithIdx(index).SetChiralTag(chem.ChiralType.CHI_UNSPECIFIED)
        for own in self.mol.GetBonds():
            own.SetBondDir(ways.NONE)
        for own in self.mol.GetBonds():
            if own.GetBondType() == chem.BondType.DOUBLE and not self._shows_geometry(own, wavy):
                own.SetStereo(chem.BondStereo.STEREOANY)
        chem.DetectBondStereochemistry(self.mol)
        chem.AssignStereochemistry(self.mol, cleanIt=True, force=True, flagPossibleStereoCenters=True)
        self._doubt_stereocentres(wavy)

    def _shows_geometry(self, double: Any, wavy: set[int]) -> bool:
        """Whether the picture says which side of a double bond each substituent is on."""
        ends = double.GetBeginAtomIdx(), double.GetEndAtomIdx()
        for near, far in (ends, ends[::-1]):
            others = {atom.GetIdx() for atom in self.mol.GetAtomWithIdx(near).GetNeighbors()} - {far}
            if near in wavy or self.inner & {near, *others}:
                return False
            axis = self._places[near] - self._places[far]
            if others and all(
                abs(cmath.phase((self._places[one] - self._places[near]) * axis.conjugate())) < STRAIGHT
                for one in others
            ):
                return False
        return True

    def _doubt_stereocentres(self, wavy: set[int]) -> None:
        """A stereocentre is doubtful if a wedge touches it and yet does not settle it."""
        unspecified, doubted = self._chem.ChiralType.CHI_UNSPECIFIED, dict[str, str]()
        for bond, own in self._drawn_bonds():
            narrow, wide = own.GetBeginAtom(), own.GetEndAtom()
            if bond.type not in ("wedge", "hash", "bold") or narrow.GetChiralTag() != unspecified:
                continue
            for end, why in ((narrow, "its wedges do not settle it"), (wide, "only the wide end of a wedge is at it")):
                if end.HasProp("_ChiralityPossible") and end.GetChiralTag() == unspecified and end.GetIdx() not in wavy:
                    doubted.setdefault(end.GetProp(SOURCE), why)
        for id, why in doubted.items():
            atom = self._atoms[id]
            self.problems.append(
                atom.problem("doubtful_stereo", f"The stereocentre {atom.name} is left open, since {why}.")
            )
