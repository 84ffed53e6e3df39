"""Newick trees, FASTA alignments and Vienna's dot-brackets."""

from __future__ import annotations

import re
from collections import Counter

from derender.kinds.code.diagram import Diagram
from derender.kinds.code.languages.common import figure, lines_of


def parse_newick(text: str) -> Diagram:
    """Children have no order. A part's detail is the length of the branch above it."""
    found = re.findall(r"'(?:[^']|'')*+'|\[[^\[\]]*\]|[(),:;]|[^(),:;'\[]+|.", text)
    diagram, words = Diagram(), [word.strip() for word in reversed(found) if word.strip() and word[0] != "["]

    def take(sign: str) -> bool:
        return words[-1:] == [sign] and bool(words.pop())

    def clade() -> int:
        children = []
        if take("("):
            children.append(clade())
            while take(","):
                children.append(clade())
            if not take(")"):
                raise ValueError("a bracket is not closed")
        name = words.pop() if words and words[-1] not in "(),:;" else ""
        length = _length(words.pop()) if take(":") and words else ""
        name = name[1:-1].replace("''", "'") if name.startswith("'") else name.replace("_", " ")
        part = diagram.add("inner node" if children else "leaf", name, length)
        for child in children:
            diagram.link(part, child)
        return part

    clade()
    if words not in ([], [";"]) or not diagram.links:
        raise ValueError("it is not one tree in brackets")
    return diagram


def _length(word: str) -> str:
    try:
        return figure(float(word))
    except ValueError:
        raise ValueError(f"{word[:20]} is no length of a branch") from None


def sequences(text: str) -> list[str]:
    records = re.split(r"(?m)^[ \t]*>.*", text)
    found = ["".join(record.split()).upper() for record in records[1:]]
    if records[0].strip() or not found or not all(re.fullmatch(r"[A-Z*-]+", one) for one in found):
        raise ValueError("it is not lines that start with >, each followed by letters")
    if len(set(map(len, found))) > 1:
        raise ValueError("its sequences differ in length, so they are no alignment")
    return found


def parse_fasta(text: str) -> Diagram:
    """A logo shows each letter's share of each position, and neither the names nor which letters went together."""
    diagram, rows = Diagram(), sequences(text)
    for place, column in enumerate(zip(*rows, strict=True), 1):
        position, counts = diagram.add("position", str(place)), Counter(one for one in column if one.isalpha())
        for letter, count in counts.most_common():
            diagram.link(position, diagram.add("letter", letter, figure(round(count / counts.total(), 3)), place))
    return diagram


def fold(text: str) -> tuple[str, str]:
    """The bases, and their dots and brackets."""
    lines = [line.split()[0] for _, line in lines_of(text) if not line.startswith(">")]
    bases, marks = ("".join(line for line in lines if line.isalpha() == wanted) for wanted in (True, False))
    if not re.fullmatch(r"[.()]+", marks) or not bases.isascii():
        raise ValueError("it is not a line of bases and a line of dots and round brackets")
    if len(bases) != len(marks):
        raise ValueError(f"it has {len(bases)} bases, but {len(marks)} dots and brackets")
    return bases.upper(), marks


def parse_vienna(text: str) -> Diagram:
    diagram, (bases, marks), waiting = Diagram(), fold(text), list[int]()
    diagram.chain([diagram.add("base", base) for base in bases])
    for index, mark in enumerate(marks):
        if mark == "(":
            waiting.append(index)
        elif mark == ")":
            if not waiting:
                raise ValueError(f"the bracket at {index + 1} closes nothing")
            diagram.link(waiting.pop(), index, "pair")
    if waiting:
        raise ValueError(f"the bracket at {waiting[-1] + 1} is not closed")
    diagram.form = f"{bases}\n{marks}"
    return diagram
