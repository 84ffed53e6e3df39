"""A chemical drawing as SMILES, InChI and a molfile."""

from __future__ import annotations

from typing import Any

from derender.kinds.base import Figure
from derender.kinds.molecule.chemistry import BOND_UNITS, NEEDS_RDKIT, Chemistry, quietly, rdkit
from derender.kinds.molecule.structure import Molecule


def write_smiles(figure: Figure[Molecule]) -> str:
    """A scheme has a line for each reaction."""
    molecule = figure.structure
    if not molecule.smiles:
        raise ValueError(NEEDS_RDKIT if molecule.atoms else "There is no atom.")
    return "\n".join(arrow.reaction for arrow in molecule.arrows) or molecule.smiles


def write_inchi(figure: Figure[Molecule]) -> str:
    chemistry = Chemistry(figure.structure)
    if any(not atom.GetAtomicNum() for atom in chemistry.mol.GetAtoms()):
        raise ValueError("InChI cannot hold an R group or a label that was not understood. Use smiles or mol.")
    with quietly():
        chem = rdkit()
        # From the SMILES, since InChI would take stereochemistry from coordinates that a label's atoms do not have.
        if inchi := chemistry.sound and chem.MolToInchi(chem.MolFromSmiles(chemistry.smiles)):
            return str(inchi)
    raise ValueError("The valences do not hold, so there is no InChI. Use smiles or mol.")


def _lay_out_labels(chemistry: Chemistry) -> Any:
    """The molecule with a place for each atom inside a label, and the drawn atoms where the picture has them."""
    mol, geometry = rdkit().Mol(chemistry.mol), rdkit("Geometry")
    places = mol.GetConformer().GetPositions()
    drawn = [index for index in range(len(places)) if index not in chemistry.inner]
    if chemistry.inner and len(drawn) > 1:
        fixed = {index: geometry.Point2D(*places[index, :2]) for index in drawn}
        rdkit("Chem.rdDepictor").Compute2DCoords(mol, canonOrient=False, coordMap=fixed, bondLength=BOND_UNITS)
        for index in drawn:
            mol.GetConformer().SetAtomPosition(index, places[index].tolist())
    return mol


def write_molfile(figure: Figure[Molecule]) -> str:
    """A place in the picture is (x, -y) times the pixels per unit that the comment line gives."""
    molecule, chem = figure.structure, rdkit()
    with quietly():
        mol = _lay_out_labels(chemistry := Chemistry(molecule))
        for atom in mol.GetAtoms():
            if number := atom.GetAtomMapNum():
                chem.SetAtomRLabel(atom, min(number, 99))
                atom.SetAtomMapNum(0)
        mol.SetProp("MolFileComments", f"{molecule.bond_length / BOND_UNITS:.4f} pixels per unit")
        return str(chem.MolToMolBlock(mol, kekulize=chemistry.sound))
