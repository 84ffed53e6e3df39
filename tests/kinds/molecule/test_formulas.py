"""Labels, and the chemistry of a structure, with no picture."""

import pytest
from molecules import canonical, sketched

from derender.kinds.molecule.abbreviations import COUNTERPARTS, GROUPS
from derender.kinds.molecule.chemistry import Chemistry
from derender.kinds.molecule.drawing import label_boxes
from derender.kinds.molecule.formulas import expand, is_counterpart
from derender.kinds.molecule.structure import Atom, Bond, Molecule
from derender.scene.boxes import midpoint


def spelled(label, left="", right=""):
    """The SMILES of a label, with an iodine on a bond at its left, and a bromine on one at its right."""
    boxes = label_boxes(label, (100, 0), 40)
    atoms, bonds = [Atom(id="a", at=(100, 0), label=label, characters=boxes)], []
    for type, element, box, x in ((left, "I", boxes[0], 50), (right, "Br", boxes[-1], 400)):
        if type:
            atoms.append(Atom(id=element, at=(x, 0), label=element))
            bonds.append(Bond(id=f"to {element}", atoms=("a", element), type=type, ends=(midpoint(box), (x, 0))))
    chemistry = Chemistry(Molecule(atoms=atoms, bonds=bonds))
    return None if chemistry.problems else chemistry.smiles


def pairs(listed):
    return [row.split() for row in listed.strip().replace("\n", ";").split(";")]


RIGHTWARD = """
OH O; N N; CO2H C(=O)O; COOH C(=O)O; CO₂Et C(=O)OCC; CHO C=O; CN C#N; NO2 [N+](=O)[O-]; CF3 C(F)(F)F; OCOCH3 OC(C)=O
CONH2 C(N)=O; SO3H S(=O)(=O)O; SO2NH2 S(N)(=O)=O; SO3Na S(=O)(=O)O[Na]; NHBoc NC(=O)OC(C)(C)C; OTBS O[Si](C)(C)C(C)(C)C
N(CH3)2 N(C)C; P(O)(OEt)2 P(=O)(OCC)OCC; B(OH)2 B(O)O; (CH2)3CH3 CCCC; CH(OH)CH3 C(C)O; CH=CH2 C=C; NCO N=C=O; SCN SC#N
C12H25 CCCCCCCCCCCC; t-C4H9 C(C)(C)C; n-C3H7 CCC; C2F5 C(F)(F)C(F)(F)F; NH3+ [NH3+]; NMe3+ [N+](C)(C)C; COO- C(=O)[O-]
¹³CH3 [13CH3]; CD3 C([2H])([2H])[2H]; R¹ [*:1]; OR2 O[*:2]; Ar *; N3 N=[N+]=[N-]; CH2COOC2H5 CC(=O)OCC
OSO2CH3 OS(C)(=O)=O; SiMe3 [Si](C)(C)C; NHCOCH3 NC(C)=O; COCl C(=O)Cl; OCH2Ph OCc1ccccc1; OiPr OC(C)C
CO2tBu C(=O)OC(C)(C)C; C(=O)NH2 C(N)=O
NC [N+]#[C-]; NH2·HCl N.Cl; OPO3H2 OP(=O)(O)O; OOCCH3 OC(C)=O; OOH OO; N2+ [N+]#N; CH(CO2Et)2 C(C(=O)OCC)C(=O)OCC
"""
LEFTWARD = """
HO O; H2N N; HOOC C(=O)O; MeO2C C(=O)OC; EtOOC C(=O)OCC; OHC C=O; NC C#N; CN C#N; O2N [N+](=O)[O-]; F3CO OC(F)(F)F
H3CO OC; CH3O OC; OCH3 OC; HOCH2 CO; HOH2C CO; H3CH2C CC; CH3CH2O OCC; CH3CO C(C)=O; CH3COO OC(C)=O; H2NOC C(N)=O
H2NCO C(N)=O; HO3S S(=O)(=O)O; H2NO2S S(N)(=O)=O; (H3C)2N N(C)C; (CH3)3C C(C)(C)C; BocHN NC(=O)OC(C)(C)C
C2H5OOC C(=O)OCC; CH3(CH2)3 CCCC; (HO)2B B(O)O; +H3N [NH3+]; -O [O-]; -OOC C(=O)[O-]; H5C2 CC; CH3CONH NC(C)=O
H3COOC C(=O)OC; CH2=CH C=C; H3COC C(C)=O; HOOCCH2 CC(=O)O; (EtO)2(O)P P(=O)(OCC)OCC; H3CO2S S(C)(=O)=O; OCN N=C=O
H5C2O OCC; H3CHN NC; Me3Si [Si](C)(C)C
COOH C(=O)O; CH2OH CO; SO3H S(=O)(=O)O; COOCH3 C(=O)OC; H3COCHN NC(C)=O; MeOCO C(=O)OC; CH3OCH2 COC; NCCH2 CC#N
"""
BETWEEN = """
CHOH C(O); OCO OC(=O)
CH2 C; NH N; CO C(=O); COO C(=O)O; CONH C(=O)N; NHCO NC(=O); SO2 S(=O)(=O); (CH2)3 CCC; OCH2 OC; C2H4 CC; CH(CH3) C(C)
"""


def test_labels_are_expanded_from_the_side_of_their_bonds():
    wanted = [(label, "single", "", f"I{group}") for label, group in pairs(RIGHTWARD)]
    wanted += [(label, "", "single", f"Br{group}") for label, group in pairs(LEFTWARD)]
    wanted += [(label, "single", "single", f"I{group}Br") for label, group in pairs(BETWEEN)]
    found = {(label, bool(left)): (spelled(label, left, right), canonical(true)) for label, left, right, true in wanted}
    assert {key: pair for key, pair in found.items() if pair[0] != pair[1]} == {}


def test_every_abbreviation_and_counterpart_is_a_molecule():
    assert [name for name, (_, bonds) in GROUPS.items() if not spelled(name, "single", "single" * (bonds - 1))] == []
    assert {name: spelled(name) for name in COUNTERPARTS} == {
        name: canonical(one) for name, one in COUNTERPARTS.items()
    }


@pytest.mark.parametrize("label", ["NH", "CH2", "OH2", "Xyz", "C6H4", "CH0", "(((", "H99", "+", "(CH2)99(CH2)99CH3"])
def test_a_label_that_leaves_a_valence_open_or_is_no_formula_is_refused(label):
    assert expand(label, ((0, 1),)) is None


def test_ions_and_acids_stand_alone_and_other_words_do_not():
    assert [spelled(label) for label in ("Na+", "Cl-", "Ca²+", "·2HCl", "Br2")] == [
        "[Na+]",
        "[Cl-]",
        "[Ca+2]",
        "Cl.Cl",
        "BrBr",
    ]
    assert [is_counterpart(word) for word in ("K+", ".H2O", "+", "(II)", "C", "THF")] == [True, True, *[False] * 4]


def test_wedges_give_the_stereocentre_and_a_wavy_bond_leaves_it_open():
    wedge, hash, wavy = (sketched(["Me", "", "CO2H", "NH2"], f"1-0 1-2 1{sign}3").smiles for sign in ">:~")
    assert (wedge, hash, wavy) == tuple(map(canonical, ("C[C@@H](N)C(=O)O", "C[C@H](N)C(=O)O", "CC(N)C(=O)O")))


def test_a_stereocentre_that_only_the_wide_end_of_a_wedge_touches_is_named():
    (problem,) = Chemistry(sketched(["Me", "", "CO2H", "NH2"], "1-0 1-2 3>1")).problems
    assert (problem.code, problem.elements) == ("doubtful_stereo", ("a1",))


def test_a_double_bond_has_its_drawn_geometry_unless_it_is_set_in_a_row():
    labels, bonds = ["Cl", "", "", "Br"], "0-1 1=2 2-3"
    ends = {"Cl/C=C/Br": (20, -20), "Cl/C=C\\Br": (20, 20), "ClC=CBr": (0, 0)}
    for smiles, (first, last) in ends.items():
        assert sketched(labels, bonds, [(0, first), (35, 0), (75, 0), (110, last)]).smiles == canonical(smiles)


def test_a_carbon_with_five_bonds_is_named():
    (problem,) = Chemistry(sketched(["O", "", "O", "F"], "1=0 1=2 1-3")).problems
    assert (problem.code, problem.elements) == ("bad_valence", ("a1",))


@pytest.mark.parametrize(
    ("labels", "bonds", "message"),
    [
        (["Me", "N+", "O", "O"], "1-0 1=2 1-3", "a3 (O) may have a negative charge."),
        (["Me", "¹C"], "1-0", "a1 (¹C) is no known isotope."),
        (["", "S", "", "", ""], "1-0 1-2 1-3 1-4", "a1 (S) has the bonds of a silicon atom."),
    ],
)
def test_chemistry_that_is_likelier_a_misread_label_is_doubted(labels, bonds, message):
    assert [problem.message for problem in Chemistry(sketched(labels, bonds)).problems] == [message]
