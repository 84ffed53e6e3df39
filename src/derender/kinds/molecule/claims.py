"""Someone else's SMILES, InChI or molfile, and the atoms and bonds in which it differs from a drawing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from derender.kinds.base import Figure
from derender.kinds.molecule.chemistry import SOURCE, Chemistry, quietly, rdkit
from derender.kinds.molecule.elements import WHOLE
from derender.kinds.molecule.notation import is_smiles
from derender.kinds.molecule.schemes import steps
from derender.kinds.molecule.structure import Molecule
from derender.kinds.reasoning import Difference, Judgement

MOST_ATOMS = 1000
MOST_MATCHES = 500  # ways of laying one skeleton on the other that are compared
MOST_SEARCH_STEPS = 5000  # for the largest part that two skeletons share
ROLES = ("reactants", "agents", "products")


class Claim(NamedTuple):
    """One RDKit molecule, which may have several pieces, or for each reaction one in each of ROLES."""

    molecule: Any = None
    reactions: tuple[tuple[Any, ...], ...] = ()


def judge(figure: Figure[Molecule], claim: Claim, tolerance: float) -> Judgement:
    molecule = figure.structure
    if not claim.reactions:
        return compare(molecule, None, claim.molecule)
    if len(found := steps(molecule)) != len(claim.reactions):
        message = f"The picture has {len(found)} reactions, and the claim has {len(claim.reactions)}."
        return Judgement(0, [Difference(type="value", message=message, element=WHOLE)])
    matched, differences, notes = 0, list[Difference](), list[str]()
    for number, (step, claimed) in enumerate(zip(found, claim.reactions, strict=True), 1):
        for role, atoms, mol in zip(ROLES, step, claimed, strict=True):
            if role == "agents" and not atoms:
                notes += ["Agents that are written and not drawn are not compared."] * bool(mol.GetNumAtoms())
                continue
            own, place = compare(molecule, atoms, mol), f"In the {role} of reaction {number}: "
            matched, notes = matched + own.matched, [*notes, *own.notes]
            differences += [one.model_copy(update={"message": place + one.message}) for one in own.differences]
    return Judgement(matched, differences, list(dict.fromkeys(notes)))


def _checked(mol: Any, notation: str) -> Any:
    chem = rdkit()
    if mol is None:
        raise ValueError(f"it is no valid {notation}")
    if mol.GetNumAtoms() > MOST_ATOMS:
        raise ValueError(f"it has over {MOST_ATOMS:,} atoms")
    if faults := chem.DetectChemistryProblems(mol):
        raise ValueError(f"it is no possible molecule: {faults[0].Message()}")
    chem.SanitizeMol(mol)
    for atom in mol.GetAtoms():
        # Numbers that map atoms say nothing of the structure, but an R group's number is its name.
        number = atom.GetIsotope() or atom.GetAtomMapNum()
        atom.SetAtomMapNum(0 if atom.GetAtomicNum() else number)
        atom.SetIsotope(atom.GetIsotope() if atom.GetAtomicNum() else 0)
    return chem.MolFromSmiles(chem.MolToSmiles(mol)) if notation != "SMILES" else _in_own_order(mol)


def _in_own_order(mol: Any) -> Any:
    mol = rdkit().RemoveHs(mol)
    rdkit().AssignStereochemistry(mol, cleanIt=True, force=True)
    return mol


def _from_smiles(smiles: str) -> Any:
    return _checked(rdkit().MolFromSmiles(smiles, sanitize=False), "SMILES")


def parse_claim(text: str) -> Claim:
    """A file of SMILES may have a header, names after each, and several lines. Raises ValueError."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    rows = [line.split() for line in text.splitlines() if line.strip() and not line.startswith("#")]
    rows = rows[1:] if rows and rows[0][0].casefold() == "smiles" else rows
    counts = list(re.finditer(r"^[ \d]{3,39}.*V[23]000[ \t]*$", text, re.MULTILINE))
    inchi = text.strip().startswith("InChI=")
    # A sentence may start with a word that is a SMILES, as "I cannot tell" does.
    if not (counts or inchi or (rows and all(is_smiles(row[0]) and len(row[0]) > 2 * (len(row) > 1) for row in rows))):
        raise ValueError("it is no SMILES, InChI or molfile")
    with quietly():
        try:
            if counts:
                # A molfile's first line is often empty, and is then lost with the space round a pasted text.
                ends = [*(one.start() for one in counts[1:]), len(text)]
                blocks = ("\n\n\n" + text[one.start() : end] for one, end in zip(counts, ends, strict=True))
                claim = _of_records(map(rdkit().MolFromMolBlock, blocks), "molfile")
            elif inchi:
                claim = _of_records(
                    (rdkit().MolFromInchi(row[0]) for row in rows if row[0].startswith("InChI=")), "InChI"
                )
            else:
                claim = _of_smiles([row[0] for row in rows])
        except RuntimeError as error:  # RDKit's own checks of a molecule's invariants
            raise ValueError("RDKit cannot make a molecule of it") from error
    if not claim.reactions and not (claim.molecule and claim.molecule.GetNumAtoms()):
        raise ValueError("it has no atom")
    return claim


def _of_records(mols: Iterable[Any], notation: str) -> Claim:
    """All the molecules of a file are claimed, as all the lines of SMILES are."""
    whole = None
    for mol in (_checked(one, notation) for one in mols):
        whole = mol if whole is None else _checked(rdkit().CombineMols(whole, mol), notation)
    return Claim(whole)


def _of_smiles(lines: list[str]) -> Claim:
    if not any(">" in line for line in lines):
        return Claim(_from_smiles(".".join(lines)))
    if any(line.count(">") != 2 for line in lines):
        raise ValueError("a reaction is reactants>agents>products")
    return Claim(reactions=tuple(tuple(map(_from_smiles, line.split(">"))) for line in lines))


def _skeleton(mol: Any) -> Any:
    """With every atom a wildcard, and every bond single."""
    chem = rdkit()
    bare = chem.RWMol()
    for _ in mol.GetAtoms():
        bare.AddAtom(chem.Atom(0))
    for bond in mol.GetBonds():
        bare.AddBond(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), chem.BondType.SINGLE)
    bare.UpdatePropertyCache(strict=False)
    chem.FastFindRings(bare)
    return bare


def _shared_part(shown: Any, claimed: Any) -> Any:
    """The maximum common substructure, by a search that is bounded by steps and not by the clock."""
    fmcs, steps = rdkit("Chem.rdFMCS"), count()
    settings = fmcs.MCSParameters()
    settings.BondTyper = fmcs.BondCompare.CompareAny
    go_on = {"__call__": lambda *_: next(steps) < MOST_SEARCH_STEPS}
    settings.ProgressCallback = type("Progress", (fmcs.MCSProgress,), go_on)()
    return fmcs.FindMCS([shown, claimed], settings).queryMol


def _pairings(shown: Any, claimed: Any) -> Iterator[dict[int, int]]:
    """Ways of giving atoms of the drawing their partners in the claim."""

    def matches(mol: Any, query: Any) -> Any:
        return mol.GetSubstructMatches(query, uniquify=False, maxMatches=MOST_MATCHES)

    yield {}
    if not (shown.GetNumAtoms() and claimed.GetNumAtoms()):
        return
    found = False
    for ours, theirs in ((shown, claimed), (_skeleton(shown), _skeleton(claimed))):
        for match in matches(theirs, ours):
            found = True
            yield dict(enumerate(match))
        for match in matches(ours, theirs):
            found = True
            yield {own: other for other, own in enumerate(match)}
    if not found and (shared := _shared_part(shown, claimed)):
        for own in matches(shown, shared)[:20]:
            yield from (dict(zip(own, other, strict=True)) for other in matches(claimed, shared)[:20])


def _atom_text(atom: Any) -> str:
    charge, number = atom.GetFormalCharge(), atom.GetAtomMapNum()
    symbol = atom.GetSymbol() if atom.GetAtomicNum() else f"R{number or ''}"
    return f"{atom.GetIsotope() or ''}{symbol}{f'({charge:+})' if charge else ''}"


def _descriptor(part: Any) -> str:
    return str(part.GetProp("_CIPCode")) if part.HasProp("_CIPCode") else ""


def _differences(shown: Any, claimed: Any, pairing: dict[int, int]) -> list[Difference]:
    """Hydrogens and configurations are compared last, since they follow from any other difference."""
    found, taken = list[Difference](), set(pairing.values())

    def tell(type: Any, part: Any, message: str, ours: str | None = None, theirs: str | None = None) -> None:
        drawer = part if part is None or part.HasProp(SOURCE) else part.GetBeginAtom()
        element = "" if drawer is None else drawer.GetProp(SOURCE)
        found.append(Difference(type=type, message=message, element=element, shown=ours, claimed=theirs))

    atoms = [(shown.GetAtomWithIdx(own), claimed.GetAtomWithIdx(other)) for own, other in pairing.items()]
    for own, other in atoms:
        if (ours := _atom_text(own)) != (theirs := _atom_text(other)):
            tell(
                "value",
                own,
                f"The atom is {ours}, not {theirs} (atom {other.GetIdx() + 1} of the claim).",
                ours,
                theirs,
            )
    for own in (one for one in shown.GetAtoms() if one.GetIdx() not in pairing):
        tell("missing", own, f"The claim lacks this {_atom_text(own)}.", _atom_text(own))
    for other in (one for one in claimed.GetAtoms() if one.GetIdx() not in taken):
        host = next((own for own, one in atoms if claimed.GetBondBetweenAtoms(one.GetIdx(), other.GetIdx())), None)
        tell(
            "extra",
            host,
            f"The picture has no {_atom_text(other)} for atom {other.GetIdx() + 1} of the claim.",
            None,
            _atom_text(other),
        )
    bonds, met = [], set()
    for own in (one for one in shown.GetBonds() if {one.GetBeginAtomIdx(), one.GetEndAtomIdx()} <= pairing.keys()):
        other = claimed.GetBondBetweenAtoms(pairing[own.GetBeginAtomIdx()], pairing[own.GetEndAtomIdx()])
        ours = str(own.GetBondType()).lower()
        if other is None:
            tell("missing", own, f"The claim lacks this {ours} bond.", ours)
            continue
        bonds.append((own, other))
        met.add(other.GetIdx())
        if ours != (theirs := str(other.GetBondType()).lower()):
            tell("value", own, f"The bond is {ours}, not {theirs}.", ours, theirs)
    for other in (one for one in claimed.GetBonds() if one.GetIdx() not in met):
        if (ends := {other.GetBeginAtomIdx(), other.GetEndAtomIdx()}) <= taken:
            host = next(own for own, one in atoms if one.GetIdx() in ends)
            tell(
                "extra",
                host,
                f"The picture has no bond between atoms {min(ends) + 1} and {max(ends) + 1} of the claim.",
            )
    for own, other in () if found else atoms:
        if own.GetTotalNumHs() != other.GetTotalNumHs():
            tell("value", own, f"The atom's hydrogens number {own.GetTotalNumHs()}, not {other.GetTotalNumHs()}.")
    for own, other in () if found else (*atoms, *bonds):
        ours, theirs = _descriptor(own), _descriptor(other)
        if ours != theirs:
            message = f"The configuration is {ours or 'not drawn'}, and the claim has {theirs or 'none'}."
            tell(
                "value" if ours and theirs else "missing" if ours else "extra",
                own,
                message,
                ours or None,
                theirs or None,
            )
    return found


def compare(molecule: Molecule, only: set[str] | None, claimed: Any) -> Judgement:
    """The claim against all the atoms of a drawing, or `only` some. What matches is counted in atoms."""
    chem, chemistry = rdkit(), Chemistry(molecule, only)
    if not chemistry.sound:
        return Judgement(0, [], ["The valences of the reading do not hold, so it cannot be compared."])
    if chemistry.respelled(chemistry.smiles) == chemistry.respelled(chem.MolToSmiles(claimed)):
        return Judgement(claimed.GetNumAtoms(), [])
    with quietly():
        shown, claimed = chem.RemoveHs(chemistry.mol), chem.Mol(claimed)
        for mol in (shown, claimed):
            rdkit("Chem.rdCIPLabeler").AssignCIPLabels(mol, maxRecursiveIterations=100_000)
        pairing, found = min(
            ((one, _differences(shown, claimed, one)) for one in _pairings(shown, claimed)), key=lambda one: len(one[1])
        )
    boxes = {part.id: part.box for parts in (molecule.atoms, molecule.bonds) for part in parts}
    found = found or [Difference(type="value", message=f"The stereochemistry differs. It is {chemistry.smiles}.")]
    wrong = {one.element for one in found if one.type == "value"}
    matched = sum(shown.GetAtomWithIdx(index).GetProp(SOURCE) not in wrong for index in pairing)
    return Judgement(matched, [one.model_copy(update={"box": boxes.get(one.element)}) for one in found])
