"""What the words in an atom's label stand for."""

from __future__ import annotations

_METALS = {
    1: "Li Na K Rb Cs Ag", 2: "Be Mg Ca Sr Ba Zn Cd Hg Cu Ni Pd Pt Mn Co", 3: "Al Ga In Fe Au Bi Cr Rh Ir Ru",
    4: "Ti Zr Pb",
}  # fmt: skip
METALS = frozenset(" ".join(_METALS.values()).split())
# The valences of each neutral element, the commonest first.
VALENCES: dict[str, tuple[int, ...]] = {
    "H": (1,), "D": (1,), "B": (3,), "C": (4,), "N": (3,), "O": (2,), "F": (1,), "Si": (4,), "P": (3, 5),
    "S": (2, 4, 6), "Cl": (1,), "Br": (1,), "I": (1,), "Se": (2, 4, 6), "Te": (2, 4), "As": (3, 5),
    "Sb": (3, 5), "Ge": (4,), "Sn": (4, 2),
} | {symbol: (valence,) for valence, symbols in _METALS.items() for symbol in symbols.split()}  # fmt: skip

# The spellings of a group, and its SMILES. It is bonded by its first atom.
_GROUPS = """
Me C; Et CC; Pr,nPr,n-Pr CCC; iPr,i-Pr,Pri,Pr-i,i-C3H7,iso-C3H7,C3H7-i C(C)C; cPr,c-Pr C1CC1
Bu,nBu,n-Bu,Bu-n CCCC; iBu,i-Bu,i-C4H9,iso-C4H9 CC(C)C; sBu,s-Bu,sec-Bu,sec-C4H9 C(C)CC
Hex,n-Hex CCCCCC; Cy,cHex,C6H11 C1CCCCC1
tBu,t-Bu,But,Bu-t,tert-Bu,t-C4H9,tert-C4H9,C4H9-t,C4H9(t),(t)C4H9 C(C)(C)C; Allyl,allyl CC=C; Ad C12CC3CC(CC(C3)C1)C2
Ph,C6H5,H5C6 c1ccccc1; C6F5 c1c(F)c(F)c(F)c(F)c1F; Bn,Bzl Cc1ccccc1; Bz C(=O)c1ccccc1; Tol,p-Tol c1ccc(C)cc1
Mes c1c(C)cc(C)cc1C; PMB,MPM Cc1ccc(OC)cc1; PMP c1ccc(OC)cc1; Tr,Trt C(c1ccccc1)(c1ccccc1)c1ccccc1
DMT,DMTr C(c1ccccc1)(c1ccc(OC)cc1)c1ccc(OC)cc1; Ac C(C)=O; Piv C(=O)C(C)(C)C; Tfa C(=O)C(F)(F)F
Boc,BOC,t-Boc,tBoc C(=O)OC(C)(C)C; Cbz,CBz,CBZ C(=O)OCc1ccccc1; Fmoc,FMOC C(=O)OCC1c2ccccc2-c2ccccc12
Alloc C(=O)OCC=C; Troc C(=O)OCC(Cl)(Cl)Cl; Ms S(C)(=O)=O; Ts,Tos S(=O)(=O)c1ccc(C)cc1; Tf S(=O)(=O)C(F)(F)F
TMS [Si](C)(C)C; TES [Si](CC)(CC)CC; TBS,TBDMS [Si](C)(C)C(C)(C)C; TIPS [Si](C(C)C)(C(C)C)C(C)C
TBDPS [Si](c1ccccc1)(c1ccccc1)C(C)(C)C; MOM COC; MEM COCCOC; SEM COCC[Si](C)(C)C; BOM COCc1ccccc1; THP C1CCCCO1
Bpin,BPin B1OC(C)(C)C(C)(C)O1; Su N1C(=O)CCC1=O; NPhth,PhthN N1C(=O)c2ccccc2C1=O; NO2,O2N [N+](=O)[O-]; N3 N=[N+]=[N-]
PO3H2,H2O3P P(=O)(O)O
"""
_LINKERS = "SO2,O2S S(=O)=O; SO S=O"


def _parsed(listed: str, valence: int) -> dict[str, tuple[str, int]]:
    rows = (row.split() for row in listed.strip().replace("\n", ";").split(";"))
    return {name: (smiles, valence) for names, smiles in rows for name in names.split(",")}


# Each spelling's SMILES, and the number of bonds that it takes.
GROUPS = _parsed(_GROUPS, 1) | _parsed(_LINKERS, 2)

# What stands beside a molecule with no bond to it, as the other part of a salt or a solvate.
COUNTERPARTS = {
    "HCl": "Cl", "ClH": "Cl", "HBr": "Br", "HI": "I", "HF": "F", "H2O": "O", "NH3": "N", "H2SO4": "OS(=O)(=O)O",
    "HNO3": "O[N+](=O)[O-]", "H3PO4": "OP(=O)(O)O", "HClO4": "OCl(=O)(=O)=O", "TFA": "OC(=O)C(F)(F)F",
    "CF3COOH": "OC(=O)C(F)(F)F", "CF3CO2H": "OC(=O)C(F)(F)F", "CH3SO3H": "CS(=O)(=O)O", "BF4-": "F[B-](F)(F)F",
    "PF6-": "F[P-](F)(F)(F)(F)F", "SbF6-": "F[Sb-](F)(F)(F)(F)F", "ClO4-": "[O-]Cl(=O)(=O)=O",
    "NO3-": "[O-][N+](=O)[O-]", "SO4²-": "[O-]S(=O)(=O)[O-]", "HSO4-": "OS(=O)(=O)[O-]",
}  # fmt: skip

# The acids that the salts of drugs are usually made with, and that are drawn in full beside their base.
SALT_ACIDS = {
    "acetic": "CC(=O)O", "trifluoroacetic": "OC(=O)C(F)(F)F", "oxalic": "OC(=O)C(=O)O", "lactic": "CC(O)C(=O)O",
    "succinic": "OC(=O)CCC(=O)O", "maleic or fumaric": "OC(=O)C=CC(=O)O", "malic": "OC(=O)CC(O)C(=O)O",
    "tartaric": "OC(=O)C(O)C(O)C(=O)O", "citric": "OC(=O)CC(O)(CC(=O)O)C(=O)O", "methanesulfonic": "CS(=O)(=O)O",
    "benzenesulfonic": "OS(=O)(=O)c1ccccc1", "toluenesulfonic": "Cc1ccc(cc1)S(=O)(=O)O", "sulfuric": "OS(=O)(=O)O",
    "phosphoric": "OP(=O)(O)O",
}  # fmt: skip
