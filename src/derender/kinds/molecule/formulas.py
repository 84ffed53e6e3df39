"""The grammar of atom labels: abbreviations and condensed formulas, expanded so that every valence is filled.

A label does not say how its atoms are joined. CO2H and CH2OH are told apart by a search, in which each atom in turn is
bonded to the latest one that has a valence to spare. A label left of its bond, such as MeO2C, is also tried backwards.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, product

from derender.kinds.molecule.abbreviations import COUNTERPARTS, GROUPS, METALS, VALENCES

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_PLAIN = str.maketrans("₀₁₂₃₄₅₆₇₈₉⁺⁻⊕⊖−–·[]′’ⁱᵗⁿ", "0123456789+-+---.()''itn")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_RAISED_DIGIT = "[⁰¹²³⁴⁵⁶⁷⁸⁹]"
ISOCYANIDE = "[N+]#[C-]"
MOST_PARTS = 120  # of one label, hydrogens included
MOST_READINGS = 8  # of one label, among which the least odd is taken
MOST_TRIES = 3000  # steps of the search for one way of reading it


def _any_of(words: Sequence[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_TOKEN = re.compile(
    rf"""(?P<order>[=≡])?(?:
      (?P<group>(?:{_any_of([name for name in GROUPS if name[-1].isdigit() or name == "SO"])})(?!\d|(?<=NO2)S)
               |{_any_of([name for name in GROUPS if not name[-1].isdigit() and name != "SO"])})(?![a-z])
    | (?:n-?|\(n\))?C(?P<carbons>[1-9]\d?)(?P<filler>[HFD])(?P<fillers>[1-9]\d?)(?:-n|\(n\))?
    | (?P<isotope>{_RAISED_DIGIT}{{1,3}})?(?P<element>{_any_of(list(VALENCES))})(?![a-hj-mo-rv-z])
    | (?P<variable>(?:Ar|R[a-f]?|[AXYZQ*])(?:\d\d?|{_RAISED_DIGIT}{{1,2}})?'*)
    | \((?P<inner>(?:[^()]|\([^()]*\))+)\)
    )(?P<early>[+-](?=\d))?(?P<count>[1-9]\d?)?(?P<charge>{_RAISED_DIGIT}?[+-])?""",
    re.VERBOSE,
)
_BACKWARD_ALKYL = re.compile(r"^([HF]\d\d?)(C\d\d?)")


@dataclass(frozen=True)
class Part:
    """An atom, or an abbreviation that is bonded by its first atom. `character` is where the label has it."""

    smiles: str
    character: int = 0
    name: str = ""  # of an R group


@dataclass(frozen=True)
class Group:
    """An expanded label. A link is two parts and an order, and each bond to the label has its part in `ports`."""

    parts: tuple[Part, ...]
    links: tuple[tuple[int, int, int], ...] = ()
    ports: tuple[int, ...] = ()


@dataclass(frozen=True)
class _Unit:
    """A token with its count. It is an `element`, a group's `smiles`, or the `inner` text of brackets."""

    span: tuple[int, int]
    valences: tuple[int, ...]
    element: str = ""
    smiles: str = ""
    inner: str = ""
    name: str = ""
    isotope: str = ""
    count: int = 1
    charge: int = 0
    order: int = 0  # of the bond to it, if that is written
    branch: bool = False  # whether it must hang on the same atom as the unit before it

    @property
    def is_terminal(self) -> bool:
        return self.valences == (1,)


def normalised(label: str) -> str:
    """With subscripts, charges and brackets in plain characters. Its length is kept."""
    return label.translate(_PLAIN)


def _valences(element: str, charge: int) -> tuple[int, ...]:
    if element in METALS or element in ("C", "Si", "H"):
        return (max(VALENCES[element][0] - abs(charge), 0),)
    return tuple(valence + (-charge if element == "B" else charge) for valence in VALENCES[element])


def _units_of(token: re.Match[str]) -> list[_Unit]:
    sign = token["early"] or token["charge"] or ""
    charge = int(sign[-1] + (sign[:-1].translate(_LOWERED) or "1")) if sign else 0
    order = {"=": 2, "≡": 3}.get(token["order"], 0)
    unit = _Unit(token.span(), (1,), count=int(token["count"] or 1), charge=charge, order=order)
    if element := token["element"]:
        return [replace(unit, element=element, isotope=(token["isotope"] or "").translate(_LOWERED))]
    if token["carbons"]:
        carbons, spare = int(token["carbons"]), int(token["fillers"]) - 2 * int(token["carbons"])
        if carbons < 2 or spare not in (0, 1) or token["count"] or charge:
            raise ValueError("no alkyl group")
        if token["filler"] == "H" and spare:
            return [replace(unit, smiles="C" * carbons)]
        if spare:
            filler = {"F": "F", "D": "[2H]"}[token["filler"]]
            return [replace(unit, smiles=f"C({filler})({filler})" * carbons + filler)]
        return [replace(unit, inner=f"C{token['filler']}2", count=carbons)]
    if token["group"]:
        return [replace(unit, smiles=GROUPS[token["group"]][0], valences=(GROUPS[token["group"]][1],))]
    if token["variable"]:
        return [replace(unit, smiles="*", name=token["variable"].translate(_LOWERED), valences=(1, 2, 3, 4))]
    return [replace(unit, inner=token["inner"])]


def _tokenised(text: str) -> list[_Unit]:
    """Raises ValueError."""
    text = _BACKWARD_ALKYL.sub(r"\2\1", text)
    at = 1 if text[:1] in ("+", "-") else 0
    units: list[_Unit] = []
    leading = int(text[0] + "1") if at else 0
    while at < len(text):
        if not (token := _TOKEN.match(text, at)) or int(token["count"] or 2) < 2:
            raise ValueError(f"{text[at:]} is no element or group")
        units += _units_of(token)
        at = token.end()
    if not units:
        raise ValueError("no element")
    if leading:
        units[0] = replace(units[0], charge=units[0].charge + leading)
    heavy = [index for index, unit in enumerate(units) if unit.element not in ("", "H")]
    # A charge that is written after hydrogens or groups, as in NH3+ and NMe3+, is the nearest heavy atom's.
    for index, unit in enumerate(units):
        if unit.charge and index not in heavy and (heavy or not unit.element):
            if not heavy:
                raise ValueError("a charge on no atom")
            owner = min(heavy, key=lambda one: abs(one - index + 0.1))
            units[owner], units[index] = replace(units[owner], charge=unit.charge), replace(unit, charge=0)
    return [replace(unit, valences=_valences(unit.element, unit.charge)) if unit.element else unit for unit in units]


def _part(unit: _Unit, hydrogens: int = 0) -> Part:
    if not unit.element:
        return Part(unit.smiles, unit.span[0], unit.name)
    symbol = "2H" if unit.element == "D" else unit.isotope + unit.element
    smiles = f"[{symbol}{f'H{hydrogens}' if hydrogens else ''}{f'{unit.charge:+}' if unit.charge else ''}]"
    return Part(smiles, unit.span[0] + len(unit.isotope))


def _flattened(units: Sequence[_Unit]) -> list[_Unit]:
    """With a unit for each atom. Brackets become a branch if they can be one, and else a stretch of the chain."""
    flat: list[_Unit] = []
    for unit in units:
        if unit.inner and (branch := _as_branch(unit)):
            unit = branch
        if unit.inner:
            flat += [replace(one, span=unit.span) for one in _flattened(_tokenised(unit.inner))] * unit.count
        else:
            neutral = replace(unit, charge=0, valences=VALENCES[unit.element]) if unit.element else unit
            copies = [neutral] * (unit.count - 1) + [unit]
            flat += [replace(one, count=1, branch=index > 0) for index, one in enumerate(copies)]
        if len(flat) > MOST_PARTS:
            raise ValueError("too long")
    return flat


def _as_branch(unit: _Unit) -> _Unit | None:
    if unit.inner.removeprefix("=") in ("O", "S", "NH"):
        return replace(unit, inner="", smiles=unit.inner.removeprefix("=")[0], valences=(2,), order=2)
    group = next(_expansions(unit.inner, ((0, 1),), strict=True), None)
    return replace(unit, inner="", smiles=_spelled(group, group.ports[0])) if group else None


def _spelled(group: Group, part: int, parent: int | None = None) -> str:
    """A group's SMILES, from one of its parts."""
    smiles, branches = group.parts[part].smiles, ""
    for a, b, order in group.links:
        if part in (a, b) and parent not in (a, b):
            branches += f"({' -=#'[order]}{_spelled(group, a + b - part, part)})"
    first = re.match(r"(\[.*?\]|.)\d*", smiles)
    return smiles[: first.end()] + branches + smiles[first.end() :] if first else smiles


def _orderings(units: list[_Unit], leftward: bool) -> Iterator[list[_Unit]]:
    """The orders in which a label's atoms may be meant. Terminal atoms come after the atom that bears them."""
    backward = units[::-1]
    # CH3CH2O is read backwards by its groups, and H3CH2CO by its letters.
    starts = [index for index, unit in enumerate(units) if not unit.is_terminal or unit.smiles or not index]
    by_groups = [
        unit for a, b in reversed(list(zip(starts, [*starts[1:], len(units)], strict=True))) for unit in units[a:b]
    ]
    tried = (units, backward, by_groups) if leftward else (units, backward)
    if leftward and units[0].element == "H" and units[0].count == 3:  # H3C begins only a label that is all backwards
        tried = (backward, units, by_groups)
    for ordered in tried:
        flat = _flattened(ordered)
        bearer = next((index for index, unit in enumerate(flat) if not unit.is_terminal and unit.order != 2), 0)
        yield [flat[bearer], *flat[:bearer], *flat[bearer + 1 :]]


def _linked(units: Sequence[_Unit], outside: Sequence[int]) -> list[tuple[int, int, int]] | None:
    """Links that fill every valence, given the orders of the bonds that each unit has to the rest of the molecule."""
    tries = 0

    def search(index: int, spare: list[int], links: list[tuple[int, int, int]]) -> list[tuple[int, int, int]] | None:
        nonlocal tries
        if index == len(units):
            return None if any(spare) else links
        unit, tries = units[index], tries + 1
        host = next((one for one in reversed(range(index)) if spare[one]), None)
        if unit.branch and links:
            host = links[-1][0]
        if tries > MOST_TRIES or (index and (host is None or (unit.branch and not links and len(units) > 2))):
            return None
        bearer = next(
            (one for one in reversed(range(index)) if units[one].element and not units[one].is_terminal), host
        )
        if unit.element == "H" and host != bearer:  # a hydrogen is written next to its own atom
            return None
        for valence in unit.valences:
            free = valence - outside[index]
            if host is None:
                if free >= 0 and (found := search(1, [free], [])) is not None:
                    return found
                continue
            for order in range(min(free, spare[host], 3), 0, -1):
                left = [one - order * (at == host) for at, one in enumerate(spare)] + [free - order]
                if unit.order in (0, order) and (found := search(index + 1, left, [*links, (host, index, order)])):
                    return found
        return None

    return search(0, [], [])


def _grouped(units: Sequence[_Unit], links: Sequence[tuple[int, int, int]], ports: Sequence[int]) -> Group:
    """With each hydrogen counted into the atom that bears it."""
    counted = {b: a for a, b, _ in links if units[b].element == "H" and not units[b].isotope and units[a].element}
    kept = {old: new for new, old in enumerate(index for index in range(len(units)) if index not in counted)}
    return Group(
        tuple(_part(units[index], list(counted.values()).count(index)) for index in kept),
        tuple((kept[a], kept[b], order) for a, b, order in links if b in kept),
        tuple(kept[port] for port in ports),
    )


def _lone(unit: _Unit, bonds: Sequence[tuple[int, int]]) -> Group | None:
    """One element with no hydrogens written has as many as it needs, as in a molfile."""
    used, valences = sum(order for _, order in bonds), unit.valences
    if unit.element in METALS or (unit.charge and not bonds):
        valences = (used,)
    elif unit.element in ("N", "I", "Cl") and not unit.charge:  # nitro groups and oxides are drawn so
        valences += tuple(one for one in {"N": (5,), "I": (3, 5), "Cl": (7,)}[unit.element] if one == used)
    fitting = [one for one in valences if one == used or (used < one == valences[0] and unit.element and bonds)]
    return Group((_part(unit, min(fitting) - used),), (), (0,) * len(bonds)) if fitting else None


def _expansions(text: str, bonds: Sequence[tuple[int, int]], strict: bool = False) -> Iterator[Group]:
    """Raises ValueError if the text is no formula. If `strict`, no hydrogens go unwritten."""
    units = _tokenised(text)
    if not strict and len(units) == 1 and units[0].count == 1 and not units[0].inner:
        yield from filter(None, [_lone(units[0], bonds)])
        return
    leftward = len(bonds) < 2 and (not bonds or bonds[0][0] >= units[0].span[1])
    orderings = list(_orderings(units, leftward))
    for flat in orderings:
        # Each bond goes to the atom that it points at, or else to the nearest that has room for it.
        able = [index for index, unit in enumerate(flat) if max(unit.valences) > (len(flat) > 1)]
        nearest = [sorted(able, key=lambda one: (_gap(flat[one].span, at), not flat[one].branch)) for at, _ in bonds]
        for ports in islice(product(*nearest), 64):
            outside = [sum(o for port, (_, o) in zip(ports, bonds, strict=True) if port == k) for k in range(len(flat))]
            if (links := _linked(flat, outside)) is not None:
                yield _grouped(flat, links, ports)


def _gap(span: tuple[int, int], character: int) -> float:
    return max(span[0] - character + 0.5, character - span[1] + 1, 0) if not span[0] <= character < span[1] else 0


def _oddness(group: Group, bonds: Sequence[tuple[int, int]]) -> tuple[bool, bool]:
    """Whether a label's one bond goes to an atom that it seems not to be written for, and whether it has a peroxide."""
    peroxide = any(group.parts[a].smiles[:2] == group.parts[b].smiles[:2] == "[O" for a, b, _ in group.links)
    if len(bonds) != 1:
        return False, peroxide
    at = group.parts[group.ports[0]].character
    before = any(part.character < at for part in group.parts)
    after = any(part.character > at and not part.smiles.startswith(("[O", "O", "[F", "[Cl")) for part in group.parts)
    after |= any(part.character == at and part.smiles.startswith("[OH") for part in group.parts)  # as in SO3H
    return before and (after or bonds[0][0] == 0), peroxide


def _counterparts(text: str) -> tuple[Part, ...]:
    """Of text such as 2HCl, or none."""
    count, name = (int(text[0]), text[1:]) if text[:1].isdigit() and text[:1].isascii() else (1, text)
    return (Part(COUNTERPARTS[name]),) * count if name in COUNTERPARTS else ()


@lru_cache(4096)
def expand(label: str, bonds: tuple[tuple[int, int], ...]) -> Group | None:
    """What a label stands for, or None. A bond is the index of the character that it points at, and its order."""
    text = normalised(label)
    if not bonds and (parts := _counterparts(text := text.removeprefix("."))):
        return Group(parts)
    if "." in text:  # a salt, as NH2·HCl
        own, _, rest = text.partition(".")
        group, parts = expand(own, bonds), _counterparts(rest)
        return replace(group, parts=group.parts + parts) if group and parts else None
    if (text, bonds) == ("NC", ((0, 1),)):
        return Group((Part(ISOCYANIDE),), (), (0,))
    copies = int(text[0]) if not bonds and re.match("[2-9][A-Z]", text) else 1
    try:
        readings = islice(_expansions(text[1:] if copies > 1 else text, bonds), MOST_READINGS)
        group = min(readings, key=lambda one: _oddness(one, bonds), default=None)
    except (ValueError, RecursionError):
        return None
    return group if group is None or copies == 1 else Group((Part(_spelled(group, 0)),) * copies)


def is_counterpart(label: str) -> bool:
    """Whether a label with no bond is an ion, an acid or water, and so belongs to the molecule beside it."""
    text = re.sub(r"^\.?[1-9]?", "", normalised(label))
    return text in COUNTERPARTS or (bool(re.search(r"^[+-].|.[+-]$", text)) and expand(label, ()) is not None)
