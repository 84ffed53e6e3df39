"""Logic forms and the algebra in labels, as trees. Nothing here evaluates text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lark import Lark

LONGEST_FORM = 400  # characters
DEEPEST = 24  # brackets within brackets
TALLEST = 100  # terms within terms: a + b + c is two


@dataclass(frozen=True)
class Term:
    """A predicate, figure or operation. A point is a bare string; `Num`, `Var` and `AngleName` hold their own text."""

    head: str
    args: tuple[Any, ...] = ()

    def walk(self) -> Iterator[Term]:
        yield self
        for arg in self.args:
            if isinstance(arg, Term):
                yield from arg.walk()

    @property
    def is_algebra(self) -> bool:
        return self.head in ("Pi", *_OPERATIONS.values(), *_LEAVES.values())

    def __str__(self) -> str:
        if self.head in ("Num", "Var"):
            return str(self.args[0])
        if self.head in _SPELLINGS:
            return _SPELLINGS[self.head].format(*self.args)
        return f"{self.head}({', '.join(map(str, self.args))})"


def term(head: str, *args: Any) -> Term:
    return Term(head, args)


UNNAMED, PI = Term("Unnamed"), Term("Pi")
_SPELLINGS = {"Unnamed": "$", "Pi": "π", "AngleName": "angle {}"}
_OPERATIONS = {"add": "Add", "sub": "Sub", "mul": "Mul", "div": "Div", "neg": "Neg", "pow": "Pow", "root": "Sqrt"}
_LEAVES = {"number": "Num", "variable": "Var"}
_SYMBOLS = {
    r"\\[dt]?frac": "⁄",
    r"\\sqrt": "√",
    r"\\pi": "π",
    r"\\theta": "θ",
    r"\\alpha": "α",
    r"\\beta": "β",
    r"\\cdot|\\times|[×·⋅]": "*",
    r"\\div|÷": "/",
    r"[−–—]": "-",
    r"\^\s*\{?\s*\\circ\s*\}?|\\circ|\\degree|[°º˚]": "",
    r"\\left|\\right|\\[,;! ]|[\u200b\ufeff]": " ",
    r"[{\[]": "(",
    r"[}\]]": ")",
    r"[′’]": "'",
}


def plain_algebra(text: str) -> str:
    """LaTeX and Unicode spellings of algebra, brought to one. A mixed number such as 2½ becomes a sum."""
    text = re.sub(r"[⁰¹²³⁴-⁹]+", lambda m: "^" + unicodedata.normalize("NFKC", m[0]), text)
    text = re.sub(
        r"[¼-¾⅐-⅞]", lambda m: r"\frac{{{}}}{{{}}}".format(*unicodedata.normalize("NFKC", m[0]).split("⁄")), text
    )
    for pattern, plain in _SYMBOLS.items():
        text = re.sub(pattern, plain, text)
    text = unicodedata.normalize("NFKC", text)
    return re.sub(r"(?<![\d.])(\d+)\s*(⁄\s*\(\s*\d+\s*\)\s*\(\s*\d+\s*\))", r"(\1+\2)", text)


def check_size(text: str, longest: int) -> None:
    if len(text) > longest:
        raise ValueError(f"it is {len(text)} characters long, and the limit is {longest}")
    depth = 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if depth > DEEPEST:
            raise ValueError(f"its brackets are nested more than {DEEPEST} deep")


@cache
def _parser() -> Lark:
    from lark import Lark

    return Lark.open("forms.lark", rel_to=__file__, parser="lalr")


def parse_form(text: str) -> Term:
    """A logic form, or the algebra of a label. Raises ValueError, saying where it stops making sense."""
    from lark.exceptions import UnexpectedInput

    check_size(text, LONGEST_FORM)
    plain = plain_algebra(text)
    try:
        parsed = _built(_parser().parse(plain), 0)
    except UnexpectedInput as error:
        rest = plain[error.pos_in_stream or 0 :][:20]
        raise ValueError(f"{text!r} is no logic form: it goes wrong at {rest!r}") from None
    return parsed if isinstance(parsed, Term) else term("Var", parsed)


def _built(tree: Any, depth: int) -> Term | str:
    if depth > TALLEST:
        raise ValueError(f"it has over {TALLEST} operations in a row")
    kind, children = tree.data, tree.children
    if kind in _LEAVES:
        return term(_LEAVES[kind], str(children[0]))
    if kind == "point":
        return str(children[0])
    if kind == "angle_name":
        return term("AngleName", str(children[0])[len("angle") :].strip(" _"))
    if kind == "call":
        if children[0][:-1] in (*_LEAVES.values(), *_SPELLINGS):  # These hold text, and no terms.
            raise ValueError(f"{children[0][:-1]} is no predicate of a logic form")
        return term(str(children[0])[:-1], *(_built(child, depth + 1) for child in children[1:]))
    named = {"unnamed": UNNAMED, "pi": PI}.get(kind)
    return named or term(_OPERATIONS[kind], *(_built(child, depth + 1) for child in children))
