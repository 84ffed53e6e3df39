"""A step as a row of elements, numbers, signs and words. LaTeX, Markdown and "the radius of X is" come out as signs."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from derender.kinds.reasoning import Item
from derender.reason.board import Board
from derender.reason.tools.calculator import FUNCTIONS

# Each token stands in the text as one private character, so that no rewriting touches its label.
FIRST_SLOT = 0xE000
_SLOT = "[\ue000-\uf8ff]"
FACTORS = {"%": 0.01, "percent": 0.01, "k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "bn": 1e9}
FACTORS |= {"thousand": 1e3, "million": 1e6, "billion": 1e9}
UNITS = ("px²", "px^2", "px", "pixels", "°", "degrees", "units", "percentage points")
SYNONYMS = {
    "center": "centre",
    "circumference": "perimeter",
    "side": "sides",
    "side length": "sides",
    "angle": "angles",
}
SYNONYMS |= {
    "maximum": "max",
    "minimum": "min",
    "average": "mean",
    "total": "sum",
    "median": "value",
    "line width": "line_width",
}
_ABOUT = r"(?:about|approximately|approx\.?|roughly|around|nearly|~)"
_TYPESETTING = (
    (r"\\(?:text|mathrm|mathbf|textbf|boxed|operatorname)\{([^{}]*)\}", r" \1 "),
    (r"\^\{?\\circ\}?", "°"),
    (r"\^\{([^{}]*)\}", r"^(\1)"),
    (r"\\sqrt\{([^{}]*)\}", r"sqrt(\1)"),
    (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
)
_SIGNS = {
    r"\\times|\\cdot|[×·]|(?<=[\d)]) (?:x|times|multiplied by) (?=[\d(\ue000-\uf8ff])": " * ",
    r"\\div|÷|(?<=[\d)]) divided by (?=[\d(])": " / ",
    r"(?<=[\d)]) plus (?=[\d(])": " + ",
    r"(?<=[\d)]) minus (?=[\d(])": " - ",
    r"\\approx": "≈", r"\\leq?\b|<=": "≤", r"\\geq?\b|>=": "≥", r"\\neq?\b|!=": "≠", "==": "=", "[−–]": "-",
    r"(?<=\d) ?(?:\\pi|π)": " * pi ", r"\\pi|π": " pi ", r"\\%": "%", r"\{,\}": ",", r"->|=>": ";",
    r"√ ?([\d.]+)": r"sqrt(\1)", "√": "sqrt", r"(?<=[\d)])²": "^2", r"(?<=[\d)])³": "^3",
    r"(?<=[\d)]) ?\*\* ?(?=\d\b)": "^", r"(?<=\d)(sqrt)": r" * \1",
    r"\\left|\\right|\\[(),;! ]|\*\*|[`$€£]": "", r"\|([^|]+)\|": r"abs(\1)", r"\[": "(", r"\]": ")",
    r"% of (?=[\d(\ue000-\uf8ff])": "% * ",
}  # fmt: skip


class Lexeme(NamedTuple):
    sort: str  # element, number, function, operator, relation, open, close, comma, stop or word
    text: str
    item: Item | None = None
    quantity: str = ""
    value: float = 0.0
    step: float = 0.0  # what a number's last digit counts
    unit: str = ""

    @property
    def values(self) -> tuple[float, ...]:
        """45% is 45 on an axis in per cent, and 0.45 in a product."""
        return (self.value, self.value * FACTORS[self.unit]) if self.unit in FACTORS else (self.value,)


@dataclass
class Lexed:
    lexemes: list[Lexeme] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)


class Lexer:
    def __init__(self, board: Board) -> None:
        self._board = board
        elements = [item.element for item in board.items]
        names = {name for element in elements for name in element.quantities} | set(SYNONYMS) | {"height", "value"}
        self._quantity = f"(?i:{_either(names)})"
        units = _either({*FACTORS, *UNITS, *(element.unit for element in elements if element.unit)})
        # A label such as 18-24 is no subtraction.
        parts = {part for element in elements for part in element.label.split(", ")}
        self._labels = {part for part in parts if re.fullmatch(r"\d+[-/:]\d+|\d+\+", part)}
        self._pattern = re.compile(
            rf"(?P<element>{_SLOT})(?:\.(?P<quantity>[a-z]\w*))?"
            r"|(?P<word>(?i:steps?|picture|figure|image|option) \d+|\d{4}-\d\d(?:-\d\d|\d\d)?\b|\d+(?:st|nd|rd|th)\b"
            r"|\d+[a-jl-z]\b|\d{30,})"
            r"|(?P<number>(?P<digits>(?:(?<![\w)%°\ue000-\uf8ff])-)?(?:(?:\d{1,3}(?:,\d{3}(?!\d))+|\d+)(?:\.\d+)?|"
            r"\.\d+))"
            rf"(?:[eE](?P<power>[-+]?\d\d?))?(?: ?(?P<unit>{units})(?![^\W\d]))?)"
            rf"|(?P<function>(?:{_either(FUNCTIONS)})(?=\()|pi\b)|(?P<operator>[-+*/^])|(?P<relation>[=≈<>≤≥≠])"
            r"|(?P<open>\()|(?P<close>\))|(?P<comma>,)|(?P<stop>[.;!?])|(?P<other>[^\W\d]\w*|\S)",
        )

    def lex(self, step: str) -> Lexed:
        lexed = Lexed()
        text = self._as_signs(_typeset(self._with_slots(step, lexed)))
        lexed.lexemes = [_lexeme(found, lexed.items) for found in self._pattern.finditer(text)]
        return lexed

    def _with_slots(self, step: str, lexed: Lexed) -> str:
        def slot(found: re.Match[str]) -> str:
            if item := self._board.find(found[0]):
                lexed.items.append(item)
                return chr(FIRST_SLOT + len(lexed.items) - 1)
            noun = re.match(r"\[\s*([^\W\d]+)(\s+\S)?", found[0])
            if noun and (noun[1].casefold() in self._board.nouns or (noun[1].istitle() and noun[2])):
                lexed.unknown.append(found[0])
                return " it "
            return found[0]

        text = re.sub(_SLOT, " ", step).replace("\\[", "[").replace("\\]", "]")
        text = re.sub(r"\[[^\[\]]{1,200}\]", slot, text)
        text = re.sub(r'"[^"\ue000-\uf8ff]{0,200}"|“[^”\ue000-\uf8ff]{0,200}”', " it ", text)
        text = re.sub(r"\d+[-/:]\d+|\d+\+", lambda found: " it " if found[0] in self._labels else found[0], text)
        return re.sub(r"(?<![\w)])\((\d{1,3}),(\d{3})\)", r"(\1, \2)", text)  # a point, and no thousands

    def _as_signs(self, text: str) -> str:
        def named(slot: str, name: str) -> str:
            return f"{slot}.{SYNONYMS.get(name.lower(), name.lower())}"

        quantity, number = self._quantity, r"(?=\(?-?\.?\d)"
        term = rf"({_SLOT}(?:\.\w+)?)"
        text = re.sub(rf"\b({quantity}) of (?:the )?({_SLOT})(?!\.\w)", lambda f: named(f[2], f[1]), text)
        owns = r"(?:'s |’s |\.|:? |,? (?:has|with) (?:an? |the |its )?)"
        text = re.sub(rf"({_SLOT}){owns}({quantity})\b", lambda f: named(f[1], f[2]), text)
        link = r"(?: (?:is at|is equal to|stands at|reache[sd]|is|was|are|equals|shows|reads|has|measures|of)|:)"
        text = re.sub(rf"{term} (?:is not|does not equal) {number}", r"\1 ≠ ", text)
        text = re.sub(rf"{term}{link} {_ABOUT} ?{number}", r"\1 ≈ ", text)
        text = re.sub(rf"{term}{link} (?:exactly )?{number}", r"\1 = ", text)
        text = re.sub(rf"({_SLOT}\.\w+) (?:at )?(?=\(?\d)", r"\1 = ", text)
        text = re.sub(rf"{term} \((-?[\d.,]+ ?%?)\)", r"; \1 = \2; \1", text)
        text = re.sub(rf"(?<=[\d)]) (?:is|equals|gives) {number}", " = ", text)
        text = re.sub(rf"(?:(?<=[\d)]) is|=) {_ABOUT} ?{number}", " ≈ ", text)
        text = re.sub(r" is (?:greater|larger|higher|taller|bigger|more) than ", " > ", text)
        return re.sub(r" is (?:less|smaller|lower) than ", " < ", text)


def _either(words: Collection[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


def _typeset(text: str) -> str:
    for pattern, plain in 3 * _TYPESETTING + tuple(_SIGNS.items()):  # Braces nest, and open from the inside.
        text = re.sub(pattern, plain, text)
    return " ".join(text.split())


def _lexeme(found: re.Match[str], items: list[Item]) -> Lexeme:
    if found["element"]:
        item, quantity = items[ord(found["element"]) - FIRST_SLOT], found["quantity"] or ""
        return Lexeme("element", item.token + f".{quantity}" * bool(quantity), item, quantity)
    if found["number"]:
        digits, power = found["digits"].replace(",", ""), int(found["power"] or 0)
        step = float(f"1e{power - len(digits.partition('.')[2])}")
        return Lexeme("number", found[0], value=float(f"{digits}e{power}"), step=step, unit=found["unit"] or "")
    return Lexeme("word" if found.lastgroup == "other" else found.lastgroup or "word", found[0])
