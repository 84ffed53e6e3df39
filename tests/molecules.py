"""Molecules for tests: structures that are made without a picture, and pictures that RDKit draws."""

import io

from PIL import Image
from rdkit import Chem
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from derender.kinds.molecule.drawing import label_boxes
from derender.kinds.molecule.schemes import with_smiles
from derender.kinds.molecule.structure import Atom, Bond, Molecule

TYPES = {"-": "single", "=": "double", ">": "wedge", ":": "hash", "~": "wavy"}
PLACES = [(50, 100), (85, 80), (120, 100), (85, 40), (120, 20), (155, 80)]


def sketched(labels, bonds, places=PLACES):
    """A bond is two digits with one of TYPES between them."""
    atoms = [
        Atom(id=f"a{k}", at=at, label=label, characters=label_boxes(label, at, 40))
        for k, (label, at) in enumerate(zip(labels, places, strict=False))
    ]
    joined = [
        Bond(id=f"b{k}", atoms=(f"a{a}", f"a{b}"), type=TYPES[sign], ends=(places[int(a)], places[int(b)]))
        for k, (a, sign, b) in enumerate(bonds.split())
    ]
    return with_smiles(Molecule(atoms=atoms, bonds=joined, bond_length=40))


def canonical(smiles):
    return Chem.MolToSmiles(Chem.MolFromSmiles(smiles))


def depicted(smiles, bond=40, legend="", change=None, **options):
    """A picture, and the place of each atom in it. `change` may alter the molecule before it is drawn."""
    molecule = Chem.MolFromSmiles(smiles)
    if not molecule.GetNumConformers():
        rdDepictor.Compute2DCoords(molecule)
    molecule = rdMolDraw2D.PrepareMolForDrawing(molecule)
    if change:
        change(molecule)
    drawer = rdMolDraw2D.MolDraw2DCairo(-1, -1)
    settings = {"scalingFactor": bond / 1.5, "prepareMolsBeforeDrawing": False, "padding": 0.08}
    for name, value in (settings | options).items():
        setattr(drawer.drawOptions(), name, value)
    drawer.DrawMolecule(molecule, legend=legend)
    drawer.FinishDrawing()
    places = [tuple(drawer.GetDrawCoords(index)) for index in range(molecule.GetNumAtoms())]
    return Image.open(io.BytesIO(drawer.GetDrawingText())).convert("RGB"), places


def in_a_row(*pictures, gap=70):
    """Gives the sheet, and the middle of each gap."""
    size = sum(one.width + gap for one in pictures), max(one.height for one in pictures) + 40
    sheet, x, gaps = Image.new("RGB", size, "white"), gap // 2, []
    for one in pictures:
        sheet.paste(one, (x, (sheet.height - one.height) // 2))
        x += one.width + gap
        gaps.append((x - gap // 2, sheet.height // 2))
    return sheet, gaps[:-1]
