"""What the painter is to draw: skeletal formulas, and condensed ones that are set on a grid like text.

A label is a string in which digits are subscripts, and `^` raises the next character. The network learns ink and not
chemistry, so a sketch's labels and wedges need not make a stable molecule.
"""

from __future__ import annotations

import cmath
import math
import string
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

import numpy as np
from rdkit import Chem

from derender.lab.generate.molecule.compounds import compound, in_perspective

RDKIT_BOND = 1.5
# Each as it is written right of its bond, and left of it.
END_LABELS = """
CH3/H3C CH3/H3C CH3/CH3 Me/Me Me/Me Et/Et OMe/MeO OEt/EtO OCH3/H3CO OCH3/CH3O CF3/F3C CF3/CF3 OCF3/F3CO NO2/O2N NO2/NO2
CN/NC COOH/HOOC CO2H/HO2C CO2Me/MeO2C CO2Et/EtO2C COOCH3/H3COOC COOC2H5/C2H5OOC CHO/OHC Ph/Ph OPh/PhO Bn/Bn OBn/BnO
Ac/Ac OAc/AcO NHAc/AcHN Boc/Boc NHBoc/BocHN Cbz/Cbz NHCbz/CbzHN Fmoc/Fmoc Ts/Ts OTs/TsO OMs/MsO OTf/TfO OTBS/TBSO
TMS/TMS Bz/Bz OTBDMS/TBDMSO OTIPS/TIPSO OPMB/PMBO OMOM/MOMO OTHP/THPO tBu/tBu t-Bu/t-Bu ^tBu/^tBu iPr/iPr i-Pr/i-Pr
^iPr/^iPr n-Bu/n-Bu C2H5/C2H5 C3H7/C3H7 C4H9/C4H9 C6H13/C6H13 C8H17/C8H17 C12H25/C12H25 C6H5/C6H5 OC2H5/C2H5O
CH2CH3/H3CH2C CH2OH/HOH2C CH2OH/HOCH2 SO3H/HO3S SO3Na/NaO3S SO2NH2/H2NO2S SO2Me/MeO2S SO2CH3/H3CO2S SCH3/H3CS SMe/MeS
NMe2/Me2N NEt2/Et2N NH2/H2N N(CH3)2/(H3C)2N C(CH3)3/(CH3)3C CH(CH3)2/(CH3)2CH Si(CH3)3/(H3C)3Si (CH2)3CH3/CH3(CH2)3
CONH2/H2NOC COCH3/H3COC N3/N3 B(OH)2/(HO)2B PPh2/Ph2P PPh3/Ph3P P(O)(OEt)2/(EtO)2(O)P CCl3/Cl3C CHF2/F2HC CH2Cl/ClH2C
CH2Br/BrH2C SnBu3/Bu3Sn MgBr/BrMg R/R R/R R^1/R^1 R^2/R^2 R^3/R^3 R4/R4 R5/R5 R^6/R^6 R^7/R^7 R^9/R^9 R^1^0/R^1^0 R'/R'
OR/RO X/X Y/Y Z/Z Ar/Ar A/A H/H H/H H/H D/D CD3/D3C ^1^8F/^1^8F ^1^3CH3/H3^1^3C ^1^2^5I/^1^2^5I O^-/^-O O^⊖/^⊖O
NH3^+/^+H3N COO^-/^-OOC ONa/NaO OK/KO OLi/LiO */* COOC4H9/C4H9OOC OC8H17/C8H17O C18H37/C18H37 C5H11/C5H11 C7H15/C7H15
C10H21/C10H21 C9H19/C9H19 C4H9(t)/(t)C4H9 t-C4H9/t-C4H9 CH=CH2/CH2=CH OCH2CH3/CH3CH2O CH2COOH/HOOCCH2 NHCH3/CH3HN
NHCOCH3/CH3CONH N(C2H5)2/(C2H5)2N OCOCH3/CH3COO SiMe3/Me3Si OMe/OMe OH/OH NH2/NH2 COOH/COOH CN/CN NHMe/MeHN COOEt/EtOOC
COOMe/MeOOC COCl/ClOC Bu/Bu OBu/BuO NCO/OCN SO2Cl/ClO2S Cl/Cl Cl/Cl Si/Si Si/Si Se/Se SiH3/H3Si O^-/O^- O^-/O^- S^-/S^-
I/I I/I Cl/Cl Cl/Cl Br/Br SH/HS OH/HO
"""
CHAIN_LABELS = "C C C C CH CH CH2 CH2 CH2 CH2 O O N N NH S P Si CO SO2 (CH2)2 (CH2)4 CH2CH2 CONH NHCO COO CF2 OCH2 N^+"
SALTS = (
    "HCl HCl .HCl .2HCl HBr .H2O Na^+ K^+ Li^+ Cl^- Br^- I^- Cl^⊖ Na^⊕ BF4^- PF6^- Ca^2^+ Mg^2^+ Zn^2^+ H2SO4 CF3COOH"
)


@dataclass(frozen=True)
class Label:
    text: str
    leftward: bool = False  # its last element is on the atom, and not its first
    stacked: str = ""  # a second row, such as the H under an N
    above: bool = False
    sign: str = ""  # a charge that is set apart
    sign_at: complex = 0j  # its direction from the atom


@dataclass
class Sketch:
    """Places are in bond lengths. A bond is two atoms and its stroke."""

    places: list[complex] = field(default_factory=list)
    labels: list[Label | None] = field(default_factory=list)
    bonds: list[tuple[int, int, str]] = field(default_factory=list)
    rings: list[tuple[int, ...]] = field(default_factory=list)
    circled: list[tuple[int, ...]] = field(default_factory=list)

    def add(self, place: complex, label: Label | None) -> int:
        self.places.append(place)
        self.labels.append(label)
        return len(self.places) - 1


@dataclass(frozen=True)
class Skeleton:
    """A molecule as plain data. An atom is its symbol, its hydrogens and its charge."""

    places: list[complex]
    atoms: list[tuple[str, int, int]]
    bonds: list[tuple[int, int, str]]
    rings: list[tuple[int, ...]]
    aromatic: list[tuple[int, ...]]


def skeleton_of(molecule: Chem.Mol) -> Skeleton:
    """The molecule is one that RDKit has prepared for drawing, with Kekulé bonds and wedges."""
    wedges = {Chem.BondDir.BEGINWEDGE: "wedge", Chem.BondDir.BEGINDASH: "hash"}
    rings = list(molecule.GetRingInfo().AtomRings())
    return Skeleton(
        [complex(x, -y) / RDKIT_BOND for x, y, _ in molecule.GetConformer().GetPositions()],
        [(atom.GetSymbol(), atom.GetTotalNumHs(), atom.GetFormalCharge()) for atom in molecule.GetAtoms()],
        [
            (one.GetBeginAtomIdx(), one.GetEndAtomIdx(), wedges.get(one.GetBondDir(), str(one.GetBondType()).lower()))
            for one in molecule.GetBonds()
        ],
        rings,
        [ring for ring in rings if all(molecule.GetAtomWithIdx(index).GetIsAromatic() for index in ring)],
    )


def prepared(rng: Random, perspective: bool = False) -> Chem.Mol:
    """A molecule with Kekulé bonds and wedges, none of whose atoms lies on another."""
    while True:
        molecule = in_perspective(rng) if perspective else compound(rng)
        places = np.array([complex(x, y) for x, y, _ in molecule.GetConformer().GetPositions()]) / RDKIT_BOND
        ends = np.array([(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in molecule.GetBonds()])
        along = places[ends[:, 0], None] + np.diff(places[ends]) * np.linspace(0.3, 0.7, 5)
        apart = np.abs(places[:, None] - places) + np.eye(len(places))
        if apart.min() > 0.5 and np.abs(along[..., None] - places).min() > 0.15 + 0.03 * perspective:
            Chem.Kekulize(molecule)
            Chem.WedgeMolBonds(molecule, molecule.GetConformer())
            return molecule


def as_drawn(molecule: Chem.Mol) -> Chem.Mol:
    """With the geometry that its coordinates give to its double bonds."""
    drawn = Chem.Mol(molecule)
    for bond in drawn.GetBonds():
        bond.SetBondDir(Chem.BondDir.NONE)
    Chem.SetDoubleBondNeighborDirections(drawn, drawn.GetConformer())
    Chem.SanitizeMol(drawn)
    Chem.AssignStereochemistry(drawn, cleanIt=True, force=True)
    return drawn


def end_label(rng: Random, leftward: bool) -> Label:
    if rng.random() < 0.025:
        mass = "".join(f"^{digit}" for digit in str(rng.choice((2, 3, 11, 13, 14, 15, 18, rng.randint(10, 135)))))
        return Label(mass + rng.choice(("H", "C", "CH3", "N", "NH2", "O", "F", "S", "I", "Br")), leftward)
    if rng.random() < 0.07:
        rest = rng.choices(string.ascii_letters + string.digits, k=rng.randint(0, 3))
        return Label(rng.choice(string.ascii_uppercase) + "".join(rest), leftward)
    stop = rng.choice(",.;") if not leftward and rng.random() < 0.08 else ""
    return Label(rng.choice(END_LABELS.split()).split("/")[leftward] + stop, leftward)


def _atom_label(atom: tuple[str, int, int], away: complex, degree: int, rng: Random) -> Label:
    symbol, hydrogens, charge = atom
    count = "H" * bool(hydrogens) + (str(hydrogens) if hydrogens > 1 else "")
    sign = "^" + rng.choice("+++⊕" if charge > 0 else "---⊖") if charge else ""
    if sign and not count and rng.random() < 0.4:
        return Label(symbol, sign=sign, sign_at=away / (abs(away) or 1) if abs(away) > 0.5 else -1j)
    if count and degree > 1 and abs(away.imag) > 1.5 * abs(away.real) and rng.random() < 0.85:
        return Label(symbol + sign, stacked=count, above=away.imag < 0)
    if away.real < -0.1 and count:
        return Label(count + symbol + sign, leftward=True)
    return Label(
        symbol + count + sign + (rng.choice(",.;") if degree == 1 and away.real > 0.4 and rng.random() < 0.06 else "")
    )


def _placed(skeleton: Skeleton, rng: Random) -> list[complex]:
    """Turned, perhaps mirrored, and perhaps as uneven as a drawing by hand or in perspective."""
    a, b, _ = rng.choice(skeleton.bonds)
    angle = rng.randrange(12) * math.pi / 6 - cmath.phase(skeleton.places[a] - skeleton.places[b])
    turn = cmath.rect(1, angle if rng.random() < 0.75 else rng.uniform(0, math.tau))
    wide = rng.choice((1, -1)) * (rng.uniform(0.75, 1.35) if rng.random() < 0.2 else 1)
    jitter = rng.choice((0, 0, 0, 0, 0.02, 0.05, 0.11))
    turned = (at * turn for at in skeleton.places)
    return [complex(at.real * wide + rng.gauss(0, jitter), at.imag + rng.gauss(0, jitter)) for at in turned]


def _stretch(sketch: Sketch, rng: Random) -> None:
    """Make one bond outside the rings longer or shorter, and perhaps swing what hangs on it."""
    a, b, _ = rng.choice(sketch.bonds)
    if any(a in ring and b in ring for ring in sketch.rings):
        return
    side, grown = set[int](), {b}
    while grown != side:
        side = grown
        grown = side | {atom for *pair, _ in sketch.bonds if side & set(pair) for atom in pair} - {a}
    pivot = sketch.places[a]
    shift = (sketch.places[b] - pivot) * rng.choice((-0.3, -0.2, 0.3, 0.5, 1.0, 1.6))
    turn = cmath.rect(1, rng.choice((0, 0, -0.5, 0.5)))
    places = [pivot + (at + shift - pivot) * turn if i in side else at for i, at in enumerate(sketch.places)]
    if all(abs(places[i] - at) > 0.55 for i in side for j, at in enumerate(places) if j not in side):
        sketch.places = places


def skeletal(skeleton: Skeleton, rng: Random) -> Sketch:
    sketch = Sketch(_placed(skeleton, rng), [], list(skeleton.bonds), skeleton.rings)
    for _ in range(rng.choice((0, 0, 2, 6))):
        _stretch(sketch, rng)
    abbreviated, methyls, carbons = rng.choice((0, 0.3, 0.6, 0.9)), rng.random() < 0.3, rng.choice((0,) * 7 + (0.3, 1))
    for index, atom in enumerate(skeleton.atoms):
        bonds = [bond for bond in sketch.bonds if index in bond[:2]]
        away = sum(sketch.places[index] - sketch.places[a + b - index] for a, b, _ in bonds) + 0j
        end, chain = len(bonds) == 1, not any(index in ring for ring in sketch.rings)
        if end and bonds[0][2] in ("single", "wedge", "hash") and rng.random() < abbreviated:
            sketch.labels.append(end_label(rng, away.real < -0.1))
        elif atom[0] == "C" and len(bonds) == 4 and rng.random() < 0.15:
            sketch.labels.append(Label(rng.choice(("Si", "Si", "Sn", "P", "N^+"))))
        elif atom[0] != "C" or (end and methyls) or (chain and rng.random() < carbons):
            sketch.labels.append(_atom_label(atom, away, len(bonds), rng))
        else:
            sketch.labels.append(None)
    _restyle_bonds(sketch, skeleton.aromatic, rng)
    if rng.random() < 0.15:
        beside = max(sketch.places, key=lambda at: at.real) + complex(rng.uniform(1.5, 2.2), rng.uniform(-1, 1))
        sketch.add(beside, Label(rng.choice(SALTS.split())))
    return sketch


def _restyle_bonds(sketch: Sketch, aromatic: list[tuple[int, ...]], rng: Random) -> None:
    """Aromatic rings may get circles or dashes, and the rare strokes are made less rare."""
    style, stereo = rng.choices(("", "single", "aromatic"), (84, 13, 3))[0], rng.choice((0, 0, 0.08, 0.25))
    degrees = Counter(atom for bond in sketch.bonds for atom in bond[:2])
    sketch.circled = aromatic if style == "single" else []
    for index, (a, b, stroke) in enumerate(sketch.bonds):
        if any(a in ring and b in ring for ring in aromatic):
            sketch.bonds[index] = (a, b, style or stroke)
        elif stroke == "single" and rng.random() < stereo * (3 if min(degrees[a], degrees[b]) == 1 else 0.7):
            inward = (degrees[a] - bool(sketch.labels[a]) + rng.gauss(0, 0.6)) < degrees[b] - bool(sketch.labels[b])
            ends = (b, a) if inward else (a, b)
            sketch.bonds[index] = (*ends, rng.choices(("wedge", "hash", "wavy", "bold"), (4, 5, 1.5, 1.5))[0])


def condensed(rng: Random, width: Callable[[str], float], height: float) -> Sketch:
    """A row of groups and rings, with branches up and down. `width` and `height` measure text, in bond lengths."""
    sketch, gap = Sketch(), rng.uniform(0.3, 0.85)
    rise, x, last, count = height + gap * rng.uniform(0.8, 1.2), 0.0, None, rng.randint(4, 8)
    for place in range(count):
        if rng.random() < 0.18:
            first, latest = _add_hexagon(sketch, x, rng)
            x = sketch.places[latest].real
        else:
            text = rng.choice(CHAIN_LABELS.split())
            if place in (0, count - 1):
                text = end_label(rng, place == 0).text
            bare = 0 < place < count - 1 and rng.random() < 0.12
            first = latest = sketch.add(x + (0.3 if bare else height / 2), None if bare else Label(text))
            x += 0.6 if bare else width(text)
            for side in (-1, 1):
                if rng.random() < (0.8 if bare or text in ("C", "P", "Si", "N^+") else 0.3 * (text[0] in "CNS")):
                    _add_branch(sketch, first, side * rise, rng, narrow=place % 2 == 1)
        if last is not None:
            sketch.bonds.append((last, first, rng.choices(("single", "double", "triple"), (20, 3, 1))[0]))
        last, x = latest, x + gap * rng.uniform(1, 1.3)
    return sketch


def _add_branch(sketch: Sketch, host: int, rise: float, rng: Random, narrow: bool) -> None:
    double = rng.random() < 0.3
    label = Label(rng.choice(("CH3", "CH3", "H", "OH", "F", "Cl", "CH2"))) if narrow else end_label(rng, False)
    at = sketch.places[host] + 1j * rise
    if all(abs(other.imag - at.imag) > 0.4 or other.real + 0.42 * len(one.text if one else "") < at.real - 0.2
           for other, one in zip(sketch.places, sketch.labels, strict=True)):  # fmt: skip
        branch = sketch.add(at, Label(rng.choice("OOOS")) if double else label)
        sketch.bonds.append((host, branch, "double" if double else "single"))


def _add_hexagon(sketch: Sketch, x: float, rng: Random) -> tuple[int, int]:
    """Gives its left and right corners."""
    radius, flat = rng.uniform(0.7, 1.0), rng.choice((1, 1, 0.8))
    corners = [-cmath.rect(radius, k * math.pi / 3) for k in range(6)]
    ring = tuple(sketch.add(complex(x + radius + at.real, at.imag * flat), None) for at in corners)
    sketch.rings.append(ring)
    style, phase = rng.choices(("kekule", "circle", "plain"), (6, 3, 1))[0], rng.randrange(2)
    sketch.bonds += [
        (ring[k - 1], ring[k], "double" if style == "kekule" and k % 2 == phase else "single") for k in range(6)
    ]
    if style == "circle":
        sketch.circled.append(ring)
    return ring[0], ring[3]
