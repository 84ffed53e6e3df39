"""Claims about a molecule, and what a model is given of one."""

import numpy as np
import pytest
from molecules import depicted
from rdkit import Chem
from scripted import board_of

import derender
from derender.kinds.molecule.reasoning import REASONING
from derender.pipeline.findings import figure_of

DRAWN = "C[C@H](N)C(=O)OC/C=C/c1ccccc1"


@pytest.fixture(scope="module")
def drawn():
    picture, places = depicted(DRAWN)
    return derender.read(np.asarray(picture)), places


def test_any_spelling_of_the_molecule_agrees(drawn):
    molecule = Chem.MolFromSmiles(DRAWN)
    block, kekule = Chem.MolToMolBlock(molecule), Chem.MolToSmiles(molecule, kekuleSmiles=True, rootedAtAtom=9)
    claims = [kekule, f"SMILES Name\n{DRAWN} ester\n", block, block.strip().replace("\n", "\r\n") + "\r\n$$$$\r\n"]
    claims += [Chem.MolToV3KMolBlock(molecule), Chem.MolToInchi(molecule), Chem.MolToSmiles(Chem.AddHs(molecule))]
    assert [derender.check(drawn[0], claim).verdict for claim in [*claims, drawn[0]]] == ["agrees"] * 8


@pytest.mark.parametrize(
    ("claim", "type", "message", "atoms"),
    [
        (DRAWN.replace("(N)", "(O)"), "value", "The atom is N, not O (atom 3 of the claim).", [2]),
        (DRAWN.replace("/C=C/", "CC"), "value", "The bond is double, not single.", [7, 8]),
        (DRAWN.replace("@", "@@"), "value", "The configuration is S, and the claim has R.", [1]),
        (DRAWN.replace("C/c", "C\\c"), "value", "The configuration is E, and the claim has Z.", [7, 8]),
        (DRAWN.replace("[C@H]", "C"), "missing", "The configuration is S, and the claim has none.", [1]),
        (DRAWN.replace("(=O)", ""), "missing", "The claim lacks this O.", [4]),
        (DRAWN.replace("(N)", "(NC)"), "extra", "The picture has no C for atom 4 of the claim.", [2]),
    ],
)
def test_the_atom_or_bond_that_differs_is_named(drawn, claim, type, message, atoms):
    reading, places = drawn
    verdict = derender.check(reading, claim)
    (difference,) = verdict.differences
    assert (verdict.verdict, difference.type, difference.message) == ("differs", type, message)
    assert difference.element.startswith("[Atom" if len(atoms) == 1 else "[Bond")
    (x0, y0, x1, y1), (x, y) = difference.box, np.mean([places[k] for k in atoms], axis=0)
    assert x0 <= x <= x1 and y0 <= y <= y1


def test_an_isomer_differs_where_its_group_has_moved(drawn):
    verdict = derender.check(drawn[0], "C[C@H](N)CO" + "C(=O)/C=C/c1ccccc1")
    assert sorted(one.type for one in verdict.differences) == ["extra", "missing"]


def test_an_impossible_claim_is_refused_with_its_cause(drawn):
    with pytest.raises(derender.InputError, match="no possible molecule: Explicit valence"):
        derender.check(drawn[0], "CC(C)(C)(C)C")


def test_atoms_bonds_and_rings_are_elements_and_tables(drawn):
    board = board_of(drawn[0])
    nouns = [item.element.noun for item in board.by_id.values()]
    assert [nouns.count(noun) for noun in ("Molecule", "Atom", "Bond", "Ring")] == [1, 15, 15, 1]
    tables = {table.name: table.rows for table in REASONING.tables(figure_of(drawn[0]))}
    assert sum(row[3] for row in tables["atoms"]) == 15  # the hydrogens
    assert [row[-1] for row in tables["atoms"] if row[-1]] == ["S"]
    assert [row[1:] for row in tables["rings"]] == [(6, 1)]


def test_every_record_of_a_file_is_claimed(drawn):
    molecules = [Chem.MolFromSmiles(one) for one in (DRAWN, "CCCl")]
    claims = "$$$$\n".join(map(Chem.MolToMolBlock, molecules)), "\n".join(map(Chem.MolToInchi, molecules))
    assert [derender.check(drawn[0], claim).verdict for claim in claims] == ["differs"] * 2
