"""Random molecules, put together from the rings, linkers and groups that medicinal chemistry uses most."""

from __future__ import annotations

from functools import cache
from random import Random

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDepictor, rdDistGeom, rdMolDescriptors

COMMON_RINGS = "c1ccccc1 c1ccccc1 c1ccccc1 c1ccccc1 c1ccncc1 C1CCCCC1 C1CCNCC1"
RINGS = """
c1cncnc1 c1cnccn1 c1ccnnc1 c1ncncn1 c1ccsc1 c1ccoc1 c1cc[nH]c1 c1cscn1 c1cocn1 c1cnoc1 c1cn[nH]c1 c1c[nH]cn1 c1nc[nH]n1
c1nnn[nH]1 c1nnco1 c1ncsn1 C1CC1 C1CCC1 C1CCCC1 C1CCCCCC1 C1CCCCCCC1 C1CO1 C1CNC1 C1CCNC1 C1CCOC1 C1CCOCC1 C1COCCN1
C1CNCCN1 C1COCO1 C1=CCCCC1 C1=CCCC1 O=C1CCCN1 O=C1CCN1 O=C1CCCO1 O=C1C=CC(=O)N1 O=C1NC(=O)CN1 O=C1NCCO1 O=C1C=CC(=O)C=C1
O=c1cc[nH]c(=O)[nH]1 O=C1C=CC1=O O=S1(=O)CCCC1 c1ccc2ccccc2c1 c1ccc2ncccc2c1 c1ccc2ncncc2c1 c1ccc2[nH]ccc2c1
c1ccc2occc2c1 c1ccc2scnc2c1 c1ccc2[nH]cnc2c1 c1ncc2nc[nH]c2n1 c1ccc2OCOc2c1 c1ccc2CCCc2c1 c1ccc2CNCCc2c1
O=c1ccc2ccccc2o1 c1ccn2ccnc2c1 O=C1NC(=O)c2ccccc12 c1ccc2c(c1)[nH]c1ccccc12 c1ccc2c(c1)Cc1ccccc12 c1ccc2cc3ccccc3cc2c1
c1cc2ccc3cccc4ccc(c1)c2c34 O=C1CN=Cc2ccccc2N1 C1CCC2CCCCC2C1 C1CCC2C(C1)CCC1C2CCC2CCCC12 O=C1CC2SCC=CN12 C1CC2CCC1C2
C1CN2CCC1CC2 C1CC2CCC(C1)N2 C1C2CC3CC1CC(C2)C3 C1CCC2(CC1)OCCO2 C1CC2CC2C1 OC1COCC(O)C1O OC1COCC1O C1CCCCCC(=O)OCCCCC1
CC1(C)OBOC1(C)C C1=CC2CCC1C2
"""
LINKERS = """
C C C CC CCC CCCC CCCCCC O O N N S CO OC CN NC OCC OCCO C(=O) C(=O)N NC(=O) C(=O)NC C(=O)O OC(=O) NC(=O)N NC(=O)O C=C
C#C S(=O)(=O) S(=O)(=O)N NS(=O)(=O) S(=O) N=N C=N C=NN C(C) C(O) C(C)(C) C(N)C(=O)N C(C)NC(=O) C=CC=C C=CC(=O) P(=O)(O)O
SS
"""
GROUPS = """
C C C C C CC CCC CCCC C(C)C C(C)(C)C O O O OC OC OCC N N NC N(C)C F F F Cl Cl Cl Br Br I C(F)(F)F OC(F)(F)F C#N C#C C=C
C=O C(=O)O C(=O)O C(=O)OC C(=O)OCC C(=O)N C(=O)Cl C(C)=O NC(C)=O OC(C)=O [N+](=O)[O-] S SC S(C)(=O)=O S(N)(=O)=O CO CN
S(=O)(=O)O P(=O)(OC)OC B(O)O [Si](C)(C)C [Si](C)(C)C Cl C(=N)N N=C=O N=[N+]=[N-] C(=S)N C(=O)[O-] [N+](C)(C)C [NH3+]
C(=O)NO C=NO CCCCCCCC C(O)CO C(N)C(=O)O [Se]C
"""
CAGES = """
C1CC2CCC1C2 CC1CC2C=CC1C2 CC1(C)C2CCC1(C)C(=O)C2 OC1CN2CCC1CC2 C1CN2CCC1CC2 CN1C2CCC1CC(O)C2 NC12CC3CC(CC(C3)C1)C2
CC1C2CC3CC1CC(C2)C3 OC1COC(C)C(O)C1O CC1CCC(N)CC1 C1CC2CCC1O2 C1CC2CNCC1N2C C1CC2CCCC(C1)N2 O=C1OC2CC3CC1C2C3
C1CCC2CCCCC2C1
"""


@cache
def _fragments(listed: str) -> list[Chem.Mol]:
    return [Chem.MolFromSmiles(smiles) for smiles in listed.split()]


def _attach(molecule: Chem.RWMol, fragment: Chem.Mol, host: int, at: int) -> int:
    """Bond atom `at` of the fragment to `host`. Gives the new index of the fragment's first atom."""
    first = molecule.GetNumAtoms()
    molecule.InsertMol(fragment)
    molecule.AddBond(host, first + at, Chem.BondType.SINGLE)
    for index in (host, first + at):
        atom = molecule.GetAtomWithIdx(index)
        if atom.GetIsAromatic():
            atom.SetNumExplicitHs(0)
    molecule.UpdatePropertyCache(strict=False)
    return int(first)


def _free_atom(molecule: Chem.Mol, rng: Random) -> int:
    """An atom with a hydrogen to give up. Atoms with few neighbours, and with uncrowded ones, are likelier."""
    atoms = [atom for atom in molecule.GetAtoms() if atom.GetTotalNumHs() and not atom.GetFormalCharge()]
    crowding = [sum(other.GetDegree() > 2 for other in atom.GetNeighbors()) + atom.GetDegree() for atom in atoms]
    return int(rng.choices(atoms, [0.35**one for one in crowding])[0].GetIdx()) if atoms else 0


def _grow(rng: Random, size: int) -> Chem.Mol:
    def ring() -> Chem.Mol:
        return rng.choice(_fragments(COMMON_RINGS if rng.random() < 0.4 else RINGS))

    molecule = Chem.RWMol(ring() if rng.random() < 0.92 else Chem.MolFromSmiles("C" * rng.randint(3, 9)))
    while molecule.GetNumAtoms() < size:
        host = _free_atom(molecule, rng)
        if rng.random() < 0.62:
            _attach(molecule, rng.choice(_fragments(GROUPS)), host, 0)
            continue
        if rng.random() < 0.7:
            linker = rng.choice(_fragments(LINKERS))
            first = _attach(molecule, linker, host, 0)
            free = [atom.GetIdx() for atom in molecule.GetAtoms() if atom.GetIdx() >= first and atom.GetTotalNumHs()]
            host = free[-1] if free else host
        added = ring()
        _attach(molecule, added, host, _free_atom(added, rng))
    return molecule.GetMol()


def compound(rng: Random, size: int | None = None) -> Chem.Mol:
    """A molecule of at least `size` heavy atoms, with 2D coordinates. Half have their stereocentres set."""
    molecule = None
    with rdBase.BlockLogs():
        while molecule is None:
            molecule = Chem.MolFromSmiles(Chem.MolToSmiles(_grow(rng, size or rng.randint(9, 32))))
    if rng.random() < 0.5:
        for index, _ in Chem.FindMolChiralCenters(molecule, includeUnassigned=True, includeCIP=False):
            turn = rng.choice((Chem.ChiralType.CHI_TETRAHEDRAL_CW, Chem.ChiralType.CHI_TETRAHEDRAL_CCW))
            bridgehead = molecule.GetRingInfo().NumAtomRings(index) > 1 and _is_bridged(molecule)
            if molecule.GetAtomWithIdx(index).GetSymbol() == "C" and not bridgehead:
                molecule.GetAtomWithIdx(index).SetChiralTag(turn)
    rdDepictor.Compute2DCoords(molecule, useRingTemplates=True)
    return molecule


def in_perspective(rng: Random) -> Chem.Mol:
    """A cage or a puckered ring as it is seen from some side, so that its bonds are uneven and may cross."""
    molecule = Chem.Mol(_cage(rng.randrange(len(CAGES.split()))))
    turn = np.linalg.qr(np.array([[rng.gauss(0, 1) for _ in range(3)] for _ in range(3)]))[0]
    for index, (x, y, _) in enumerate(molecule.GetConformer().GetPositions() @ turn * rng.uniform(1.1, 1.35)):
        molecule.GetConformer().SetAtomPosition(index, (x, y, 0.0))
    return molecule


@cache
def _cage(index: int) -> Chem.Mol:
    molecule = Chem.AddHs(Chem.MolFromSmiles(CAGES.split()[index]))
    rdDistGeom.EmbedMolecule(molecule, randomSeed=1)
    return Chem.RemoveHs(molecule)


def _is_bridged(molecule: Chem.Mol) -> bool:
    return bool(rdMolDescriptors.CalcNumBridgeheadAtoms(molecule))
