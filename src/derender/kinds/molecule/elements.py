"""A drawing's atoms, bonds and rings as elements and tables."""

from __future__ import annotations

from collections.abc import Iterator

from derender.kinds.base import Figure
from derender.kinds.molecule.chemistry import SOURCE, Chemistry, has_rdkit, rdkit
from derender.kinds.molecule.graph import box_of, named_rings
from derender.kinds.molecule.structure import ORDERS, Molecule
from derender.kinds.reasoning import Element, Id, Quantity, Table
from derender.scene.boxes import midpoint

WHOLE = "molecule"


class _Facts:
    """What RDKit adds to the drawing, by the id of an atom or a bond. Without RDKit there is nothing."""

    def __init__(self, molecule: Molecule) -> None:
        self.configurations: dict[str, str] = {}
        self.aromatic: set[str] = set()
        self.atoms: list[tuple[Id, str, int, int]] = []  # each with its element, hydrogens and charge
        self.mass: float | None = None
        if not has_rdkit() or not (chemistry := Chemistry(molecule)).sound:
            return
        mol = chemistry.mol
        rdkit("Chem.rdCIPLabeler").AssignCIPLabels(mol, maxRecursiveIterations=100_000)
        for part in (one for one in (*mol.GetAtoms(), *mol.GetBonds()) if one.HasProp(SOURCE)):
            if part.HasProp("_CIPCode"):
                self.configurations[part.GetProp(SOURCE)] = part.GetProp("_CIPCode")
        self.aromatic = {one.GetProp(SOURCE) for one in mol.GetBonds() if one.GetIsAromatic() and one.HasProp(SOURCE)}
        self.atoms = [
            (Id(one.GetProp(SOURCE)), one.GetSymbol(), one.GetTotalNumHs(), one.GetFormalCharge())
            for one in mol.GetAtoms()
        ]
        if all(one.GetAtomicNum() for one in mol.GetAtoms()):
            self.mass = round(rdkit("Chem.Descriptors").MolWt(mol), 2)

    def is_aromatic(self, molecule: Molecule, ring: tuple[str, ...]) -> bool:
        return all(bond.id in self.aromatic for bond in molecule.bonds if set(bond.atoms) <= set(ring))


def molecule_elements(figure: Figure[Molecule]) -> Iterator[Element]:
    molecule = figure.structure
    if not molecule.atoms:
        return
    facts, rings, atoms = _Facts(molecule), named_rings(molecule), {atom.id: atom for atom in molecule.atoms}
    box, counts = box_of(molecule.atoms), {"rings": Quantity((len(rings),))}
    counts |= {"mass": Quantity((facts.mass,), 0.01)} if facts.mass else {}
    yield Element(WHOLE, "Molecule", "1", box, midpoint(box), molecule.smiles, counts, essential=True)
    for atom, bonds in zip(molecule.atoms, molecule.bonds_by_atom().values(), strict=True):
        words = " ".join(filter(None, (atom.label or "C", facts.configurations.get(atom.id))))
        yield Element(
            atom.id, "Atom", atom.id[1:], atom.box, atom.at, words, {"bonds": Quantity((len(bonds),))}, atom.ink
        )
    for bond in molecule.bonds:
        first, second = (f"{atoms[id].label or 'C'} {id[1:]}" for id in bond.atoms)
        words = f"{bond.type}, from {first} to {second} {facts.configurations.get(bond.id, '')}".strip()
        order = {"order": Quantity((1.5 if bond.type == "aromatic" else ORDERS[bond.type],))}
        yield Element(bond.id, "Bond", bond.id[1:], bond.box, midpoint(bond.box), words, order, bond.ink)
    for number, (id, ring) in enumerate(rings.items(), 1):
        box, sort = box_of(atoms[one] for one in ring), "aromatic, " * facts.is_aromatic(molecule, ring)
        words = f"{sort}of atoms {', '.join(one[1:] for one in ring)}"
        yield Element(id, "Ring", str(number), box, midpoint(box), words, {"size": Quantity((len(ring),))})


def molecule_tables(figure: Figure[Molecule]) -> Iterator[Table]:
    molecule, facts = figure.structure, _Facts(figure.structure)
    labels = {atom.id: atom.label for atom in molecule.atoms}
    atoms = [(row[0], labels[row[0]], *row[1:], facts.configurations.get(row[0])) for row in facts.atoms]
    bonds = [
        (Id(one.id), Id(one.atoms[0]), Id(one.atoms[1]), one.type, int(one.id in facts.aromatic))
        for one in molecule.bonds
    ]
    rings = [(Id(id), len(ring), int(facts.is_aromatic(molecule, ring))) for id, ring in named_rings(molecule).items()]
    yield Table("atoms", ("token", "label", "element", "hydrogens", "charge", "configuration"), atoms)
    yield Table("bonds", ("token", "first", "second", "type", "aromatic"), bonds)
    yield Table("rings", ("token", "size", "aromatic"), rings)
