"""Mutations of chemical drawings. Each has its SMILES spelled again, so that only the picture can give it away."""

from __future__ import annotations

from dataclasses import replace
from random import Random

from derender.kinds.base import Figure
from derender.kinds.editing import replaced
from derender.kinds.molecule.graph import group_of
from derender.kinds.molecule.schemes import with_smiles
from derender.kinds.molecule.structure import Molecule
from derender.lab.bench.mutations.changes import Mutation, changed, pick

OTHER_TYPES = {"single": "double", "double": "single", "triple": "double", "wedge": "hash", "hash": "wedge"}


def _with(figure: Figure[Molecule], **fields: object) -> Figure[Molecule]:
    return replace(figure, structure=with_smiles(changed(figure.structure, **fields)))


def retype_a_bond(figure: Figure[Molecule], chance: Random) -> Figure[Molecule]:
    bonds = figure.structure.bonds
    bond = pick((one for one in bonds if one.type in OTHER_TYPES), chance)
    return _with(figure, bonds=replaced(bonds, bond, changed(bond, type=OTHER_TYPES[bond.type])))


def flatten_a_wedge(figure: Figure[Molecule], chance: Random) -> Figure[Molecule]:
    bond = pick((one for one in figure.structure.bonds if one.type in ("wedge", "hash")), chance)
    return _with(figure, bonds=replaced(figure.structure.bonds, bond, changed(bond, type="single")))


def reverse_a_wedge(figure: Figure[Molecule], chance: Random) -> Figure[Molecule]:
    bond = pick((one for one in figure.structure.bonds if one.type in ("wedge", "hash")), chance)
    turned = changed(bond, atoms=bond.atoms[::-1], ends=bond.ends[::-1])
    return _with(figure, bonds=replaced(figure.structure.bonds, bond, turned))


def drop_a_bond(figure: Figure[Molecule], chance: Random) -> Figure[Molecule]:
    return _with(figure, bonds=replaced(figure.structure.bonds, pick(figure.structure.bonds, chance)))


def change_an_element(figure: Figure[Molecule], chance: Random) -> Figure[Molecule]:
    """To one that can have the same bonds."""
    molecule, bonds = figure.structure, figure.structure.bonds_by_atom()
    pairs = (
        (atom, changed(atom, label=atom.label.replace(old, new, 1)))
        for atom in molecule.atoms
        for old, new in ("OS", "SO", "NP", "ON", "FI", ("Cl", "Br"), ("Br", "Cl"))
        if old in atom.label
    )
    atom, other = pick((pair for pair in pairs if group_of(pair[1], bonds[pair[0].id])), chance)
    return _with(figure, atoms=replaced(molecule.atoms, atom, other))


def drop_a_label(figure: Figure[Molecule], chance: Random) -> Figure[Molecule]:
    atom = pick((one for one in figure.structure.atoms if one.label), chance)
    return _with(figure, atoms=replaced(figure.structure.atoms, atom, changed(atom, label="", characters=())))


def change_the_smiles(figure: Figure[Molecule], chance: Random) -> Figure[Molecule]:
    return replace(figure, structure=changed(figure.structure, smiles=chance.choice("CNO") + figure.structure.smiles))


MUTATIONS: list[Mutation] = [
    retype_a_bond,
    flatten_a_wedge,
    reverse_a_wedge,
    drop_a_bond,
    change_an_element,
    drop_a_label,
    change_the_smiles,
]
