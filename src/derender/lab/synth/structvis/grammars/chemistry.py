"""Molecules and reactions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from random import Random

from derender.draw.outside.needs import library
from derender.kinds.code.diagram import Diagram
from derender.lab.synth.structvis.subject import Asked, Subject, amount, detail, parts, problem, words, yes

# A star is a place for a group, and # the number that closes a ring.
RINGS = words(
    "c#cc(*)c(*)cc#*, c#c(*)cc(*)cc#, c#ccc(*)nc#*, c#cc(*)oc#*, c#cc(*)sc#, c#ncc(*)cn#, C#CC(*)C(*)CC#, "
    "C#CC(*)CC#*, C#CCN(C*)CC#, C#CC(*)OC#, C#CC#*, C#=CC(*)CCC#"
)
CHAINS = words("C(*)C*, CC(*)C(C)*, C=CC*, CC(=O)NC*, COC*, CC(=O)C*, CC(*)CC*")
GROUPS = words("C, C, CC, C(C)C, O, O, OC, N, N(C)C, F, Cl, Br, C(=O)O, C(=O)OC, C(=O)N, C=O, C#N, C(F)(F)F, SC, C=C")
FUNCTIONS = {
    "a carboxylic acid group": "[CX3](=O)[OH]",
    "an ester group": "[#6][CX3](=O)O[#6]",
    "an amide group": "[CX3](=O)[NX3]",
    "a nitrile group": "C#N",
    "a halogen atom": "[F,Cl,Br,I]",
    "an aromatic ring": "a",
}
ELEMENTS = {"C": "carbon", "N": "nitrogen", "O": "oxygen", "S": "sulfur", "F": "fluorine", "Cl": "chlorine"}
ELEMENTS |= {"Br": "bromine"}
# A and B are alkyl groups, and Z an aryl one.
REACTIONS = words(
    "OC(=O)A.OCB>>O=C(A)OCB.O, ClC(=O)Z.NCA>>O=C(Z)NCA.Cl, O=C(A)OCB.O>>OC(=O)A.OCB, BrCA.OZ>>C(A)OZ.Br, "
    "C=CA.BrBr>>BrCC(Br)A, C=CA.Br>>CC(Br)A, O=CZ.NCA>>C(Z)=NCA.O, O=C(A)Z.C#N>>N#CC(O)(A)Z, "
    "C=CC=C.C=CC(=O)A>>C1=CCCC(C1)C(=O)A, O=CZ.CC(=O)A>>C(Z)=CC(=O)A.O, BrZ.C=CC(=O)OA>[Pd]>C(Z)=CC(=O)OA.Br, "
    "OC(A)B.OO>>O=C(A)B.O.O, O=C=NZ.OCA>>O=C(NZ)OCA, C1OC1A.NCB>>OC(A)CNCB"
)
ALKYLS = words("C, CC, CCC, C(C)C, CCCC, CC(C)C, C5CCCC5, C5CCCCC5, Cc5ccccc5, CCOC, CC5CC5, CCc5ccco5")
ARYLS = words("c6ccccc6, c6ccc(C)cc6, c6cccnc6, c6ccc(F)cc6, c6cccs6, c6ccc(OC)cc6, c6cccc(Cl)c6, c6ccc7ccccc7c6")


def _spelt(smiles: str) -> str:
    chemistry = library("rdkit.Chem")
    return ".".join(chemistry.MolToSmiles(chemistry.MolFromSmiles(one)) for one in smiles.split(".") if one)


def write_molecule(chance: Random, level: int) -> str:
    smiles = "C*"
    for ring in range(1, amount(chance, level, 1, 5) + 1):
        piece = chance.choice(RINGS if chance.random() < 0.65 else CHAINS).replace("#", str(ring))
        at = chance.choice([found.start() for found in re.finditer(r"\*", smiles)])
        smiles = smiles[:at] + piece + smiles[at + 1 :]
    return _spelt(re.sub(r"\*", lambda _: chance.choice(GROUPS), smiles))


def write_reaction(chance: Random, level: int) -> str:
    """Each is balanced."""
    groups = {"A": chance.choice(ALKYLS[: 4 * level + 4]), "B": chance.choice(ALKYLS[: 4 * level + 4])}
    groups["Z"] = chance.choice(ARYLS[: 3 * level + 3])
    reaction = re.sub(r"[AZ]|B(?!r)", lambda found: groups[found[0]], chance.choice(REACTIONS))
    return ">".join(map(_spelt, reaction.split(">")))


def _formula(smiles: str) -> str:
    """Empty for a pattern that is no molecule."""
    with library("rdkit.rdBase").BlockLogs():
        molecule = library("rdkit.Chem").MolFromSmiles(smiles)
    return str(library("rdkit.Chem.rdMolDescriptors").CalcMolFormula(molecule)) if molecule else ""


def _functions(diagram: Diagram) -> dict[str, bool]:
    chemistry = library("rdkit.Chem")
    molecule = chemistry.MolFromSmiles(diagram.form)
    return {name: molecule.HasSubstructMatch(chemistry.MolFromSmarts(pattern)) for name, pattern in FUNCTIONS.items()}


def _atoms(diagram: Diagram, sort: str) -> Counter[str]:
    return Counter(ELEMENTS[symbol] for symbol in map(diagram.label, diagram.of(sort)) if symbol in ELEMENTS)


def ask_molecule(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    name, present = chance.choice(list(_functions(diagram).items()))
    yield detail(f"Does the molecule have {name}?", yes(present))
    if atoms := list(_atoms(diagram, "atom").items()):
        name, count = chance.choice(atoms)
        yield detail(f"How many {name} atoms does the molecule have?", count)
    yield problem("What is the molecular formula, in Hill order?", _formula(diagram.form))


def tell_molecule(diagram: Diagram) -> list[str]:
    present = [f"it has {name}" for name, found in _functions(diagram).items() if found]
    return [f"the formula is {_formula(diagram.form)}", *present]


def ask_reaction(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    if atoms := list(_atoms(diagram, "reactant atom").items()):
        name, count = chance.choice(atoms)
        yield detail(f"How many {name} atoms are there in all the reactants?", count)
    made = len(diagram.of("product ring")) - len(diagram.of("reactant ring"))
    yield problem("How many more rings do the products have than the reactants? It may be 0 or less.", made)
    if len(products := sorted(map(diagram.label, diagram.of("product")), key=len)) == 1 or len(products[-2]) < 3:
        yield problem("What is the molecular formula of the main product, in Hill order?", _formula(products[-1]))


def tell_reaction(diagram: Diagram) -> list[str]:
    found = sorted((diagram.parts[k] for k in diagram.of("product", "reactant")), key=lambda part: -len(part.label))
    return [f"a {part.sort} is {_formula(part.label) or part.label}" for part in found]


def _patterns(diagram: Diagram) -> int:
    """They stand for many molecules, so they have no formula or count of atoms."""
    return sum(part.detail == "pattern" for part in diagram.parts)


def _heavy(diagram: Diagram, sort: str) -> int:
    return sum(diagram.label(k) != "H" for k in diagram.of(sort))


SUBJECTS = {
    "molecule": Subject(
        "a molecule",
        "chemistry",
        write_molecule,
        ask_molecule,
        tell_molecule,
        {"non-hydrogen atoms": lambda diagram: _heavy(diagram, "atom"), "rings": parts("ring")},
        {"characters": (lambda diagram: len(diagram.form), 2, 1000)},
        "One line.",
    ),
    "reaction": Subject(
        "a chemical reaction",
        "chemistry",
        write_reaction,
        ask_reaction,
        tell_reaction,
        {
            "non-hydrogen reactant atoms": lambda diagram: _heavy(diagram, "reactant atom"),
            "reactants": parts("reactant"),
            "products": parts("product"),
        },
        {"characters": (lambda diagram: len(diagram.form), 14, 1000), "wildcards or open bonds": (_patterns, 0, 0)},
        "One line of reactants>agents>products, with real molecules.",
    ),
}
