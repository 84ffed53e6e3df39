"""Trees, sequence logos and RNA folds."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from random import Random

from derender.draw.outside.libraries import SHORTEST_LABELLED
from derender.kinds.code.diagram import Diagram
from derender.lab.synth.structvis.subject import (
    Asked,
    Subject,
    amount,
    detail,
    labels,
    links,
    listed,
    only_best,
    parts,
    problem,
    unique,
    words,
    yes,
)

TAXA = (
    words("Wolf, Fox, Bear, Otter, Lynx, Tiger, Seal, Badger, Horse, Tapir, Camel, Bison, Deer, Whale, Lemur, Bat"),
    words("Oak, Beech, Birch, Maple, Pine, Cedar, Fern, Moss, Rice, Wheat, Maize, Lily, Rose, Willow, Poplar, Ivy"),
    words("Heron, Crane, Swift, Finch, Raven, Owl, Eagle, Falcon, Duck, Swan, Gull, Tern, Wren, Robin, Emu, Kiwi"),
    words("Cod, Pike, Perch, Trout, Salmon, Carp, Eel, Tuna, Shark, Ray, Herring, Sole, Plaice, Bream, Gar, Hake"),
)


def write_tree(chance: Random, level: int) -> str:
    measured = chance.random() < 0.6

    def branch(clade: str) -> str:
        return f"{clade}:{chance.randint(3, 12) / 10:g}" if measured else clade

    clades = chance.sample(chance.choice(TAXA), amount(chance, level, 3, 14))
    while len(clades) > 1:
        chance.shuffle(clades)
        clades.append(f"({branch(clades.pop())},{branch(clades.pop())})")
    return f"{clades[0]};"


def _lineage(diagram: Diagram, index: int) -> list[int]:
    return [index, *(one for parent in diagram.before(index) for one in _lineage(diagram, parent))]


def _sisters(diagram: Diagram) -> list[list[int]]:
    leaves = set(unique(diagram, "leaf"))
    return [pair for k in diagram.of("inner node") if len(pair := diagram.after(k)) == 2 and set(pair) <= leaves]


def ask_tree(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    for pair in _sisters(diagram):
        one, other = chance.sample(pair, 2)
        yield detail(f"Which taxon is the closest relative of {diagram.label(one)}?", diagram.label(other))
    if len(leaves := unique(diagram, "leaf")) > 1:
        a, b = chance.sample(leaves, 2)
        ancestor = next(one for one in _lineage(diagram, a) if one in _lineage(diagram, b))
        below = sum(ancestor in _lineage(diagram, leaf) for leaf in diagram.of("leaf"))
        yield problem(f"How many taxa are in the smallest clade that holds {labels(diagram, [a, b])}?", below)
        lengths = [diagram.parts[k].detail for k in set(_lineage(diagram, a)) ^ set(_lineage(diagram, b))]
        whole = sum(float(part.detail or 0) for part in diagram.parts)
        if all(float(one or 0) > SHORTEST_LABELLED * whole for one in lengths):
            total = round(sum(sorted(map(float, lengths))), 6)
            yield problem(f"What is the total length of the branches between {labels(diagram, [a, b])}?", f"{total:g}")


def tell_tree(diagram: Diagram) -> list[str]:
    pairs = [f"{labels(diagram, pair)} are sister taxa" for pair in _sisters(diagram)]
    return [*pairs, f"the taxa are {labels(diagram, diagram.of('leaf'))}"]


def write_logo(chance: Random, level: int) -> str:
    alphabet = chance.choice(("ACGT", "ACGT", "ACGU", "ACDEFGHKLMNPRSTVWY"))
    columns, rows = [], chance.randint(4, 8)
    for _ in range(amount(chance, level, 5, 20)):
        weights = chance.choice(((1, 0, 0), (6, 1, 0), (3, 2, 0), (4, 2, 1)))
        columns.append(chance.choices(chance.sample(alphabet, 3), weights, k=rows))
    return "\n".join(f">seq{k}\n{''.join(row)}" for k, row in enumerate(zip(*columns, strict=True), 1))


def _shares(diagram: Diagram) -> list[dict[str, float]]:
    columns = (diagram.after(position) for position in diagram.of("position"))
    return [{diagram.label(k): float(diagram.parts[k].detail) for k in column} for column in columns]


def _conserved(diagram: Diagram) -> int:
    return sum(len(column) == 1 for column in _shares(diagram))


def ask_logo(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    columns = _shares(diagram)
    tallest = [only_best(column) for column in columns]
    for place, letter in enumerate(tallest, 1):
        yield from [detail(f"Which letter is the most frequent at position {place}?", letter)] * bool(letter)
    place = chance.randrange(len(columns))
    yield problem(f"How many different letters occur at position {place + 1}?", len(columns[place]))
    if all(tallest):
        yield problem("What is the consensus sequence?", "".join(filter(None, tallest)))


def tell_logo(diagram: Diagram) -> list[str]:
    columns = _shares(diagram)
    mixed = [f"position {k} has {listed(sorted(one))}" for k, one in enumerate(columns, 1) if len(one) > 1]
    return [f"the consensus is {''.join(only_best(column) or '?' for column in columns)}", *mixed]


def write_rna(chance: Random, level: int) -> str:
    def loose(least: int, most: int) -> list[str]:
        return [f"{base}." for base in chance.choices("AACGU", k=chance.randint(least, most))]

    def stem(inner: list[str]) -> list[str]:
        pairs = chance.choices(("GC", "CG", "AU", "UA", "GU"), (3, 3, 2, 2, 1), k=chance.randint(2, 5))
        return [*(f"{pair[0]}(" for pair in pairs), *inner, *(f"{pair[1]})" for pair in reversed(pairs))]

    arms = [one for _ in range(chance.randint(max(1, level), level + 1)) for one in (*loose(1, 2), *stem(loose(3, 6)))]
    strand = [*stem([*arms, *loose(1, 2)]), *loose(0, 2)] if level or chance.random() < 0.5 else arms
    return "\n".join(map("".join, zip(*strand, strict=True)))


def _pairs(diagram: Diagram) -> list[str]:
    ends = sorted(link[:2] for link in diagram.links if link.label == "pair")
    return ["-".join(sorted(map(diagram.label, pair), key="GAUCT".find)) for pair in ends]


def _hairpins(diagram: Diagram) -> list[int]:
    """The size of each hairpin loop."""
    marks = [(k, mark) for k, mark in enumerate(diagram.form.split()[1]) if mark != "."]
    return [b - a - 1 for (a, first), (b, second) in pairwise(marks) if first + second == "()"]


def ask_rna(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    if loops := _hairpins(diagram):
        yield detail("How many unpaired bases are in the largest hairpin loop?", max(loops))
    yield detail("Is there a G-U pair?", yes("G-U" in _pairs(diagram)))
    yield problem("How many bases are unpaired?", len(diagram.parts) - 2 * len(_pairs(diagram)))
    pair = chance.choice(("G-C", "A-U"))
    yield problem(f"How many {pair} pairs are there, either way round?", _pairs(diagram).count(pair))


def tell_rna(diagram: Diagram) -> list[str]:
    pairs = _pairs(diagram)
    kinds = [f"the number of {pair} pairs is {pairs.count(pair)}" for pair in sorted(set(pairs))]
    return [*kinds, *(f"a hairpin loop has {size} bases" for size in sorted(set(_hairpins(diagram))))]


SUBJECTS = {
    "tree": Subject(
        "a phylogenetic tree", "biology", write_tree, ask_tree, tell_tree,
        {"leaves": parts("leaf"), "branching points": parts("inner node")},
        {"leaves": (parts("leaf"), 2, 25)},
        "One tree, with named leaves.",
    ),
    "logo": Subject(
        "a sequence logo", "biology", write_logo, ask_logo, tell_logo,
        {"positions": parts("position"), "fully conserved positions": _conserved},
        {"positions": (parts("position"), 1, 40)},
        "Aligned sequences of one length. The picture shows each letter's frequency, and no names.",
        aspect=7,
    ),
    "rna": Subject(
        "an RNA secondary structure", "biology", write_rna, ask_rna, tell_rna,
        {"bases": parts("base"), "base pairs": links("pair"), "hairpin loops": lambda one: len(_hairpins(one))},
        {"bases": (parts("base"), 5, 100)},
        "A line of bases, then a line of as many dots and round brackets.",
    ),
}  # fmt: skip
