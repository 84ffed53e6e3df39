"""Units in a question. Its lengths are brought to one unit, and the answer to the one that is asked for."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from derender.kinds.geometry.wording import METRES

_UNIT = re.compile(
    r"\b(?P<before>(?:(?:in|square|sq\.?) )*)"
    r"(?P<name>(?:centi|milli|deci|kilo)?met(?:er|re)s?|inch(?:es)?|feet|foot(?! of)|yards?|miles?|units?"
    r"|cm|mm|dm|km|ft|yd|(?<=[\d?] )in(?=\s*(?:[.,^]|$| and\b))|(?:(?<=[\d?π)] )|(?<=\bin ))m(?! (?:angle|arc|[-+=])))"
    r"(?P<power>\s*\^\s*\(?\s*2(?:\.0)?\s*\)?|2)?(?!\w)"
)
_NAMES = {"cent": "cm", "mill": "mm", "deci": "dm", "kilo": "km", "mete": "m", "metr": "m"}
_NAMES |= {"inch": "in", "feet": "ft", "foot": "ft", "yard": "yd", "mile": "mi"}
_PLAIN_NUMBER = re.compile(r"(?:^|[a-z=,:] ?)\d+(?:\.\d+)? $")


class Units(NamedTuple):
    working: str = ""  # of the lengths in the proof
    asked: str = ""  # of the answer
    square: bool = False  # whether it is asked for as an area
    unconverted: tuple[str, ...] = ()  # of givens that are expressions, and in another unit

    def factor(self, power: int) -> Fraction:
        """From the working unit to the one asked for."""
        return _factor(self.working, self.asked or self.working) ** power


def _factor(old: str, new: str) -> Fraction:
    return Fraction(str(METRES[old])) / Fraction(str(METRES[new])) if old != new else Fraction(1)


def without_units(text: str, figure_unit: str) -> tuple[str, Units]:
    """The working unit is the figure's, or else the first that the question gives."""
    units = Units(figure_unit)

    def converted(found: re.Match[str]) -> str:
        nonlocal units
        name, before = _NAMES.get(found["name"][:4], found["name"]), text[: found.start()]
        square = bool(found["power"]) or "sq" in found["before"]
        if name not in METRES:
            return " "
        if found["before"].startswith("in") or not re.search(r"(?:[\dπ)]|\b[a-z]) ?$", before):
            units = units._replace(asked=name, square=square)
            return " "
        units = units._replace(working=units.working or name)
        if name == units.working:
            return " "
        if not _PLAIN_NUMBER.search(before):
            units = units._replace(unconverted=(*units.unconverted, name))
            return " "
        factor = _factor(name, units.working) ** (1 + square)
        return f" * {factor.numerator} / {factor.denominator} "

    plain = _UNIT.sub(converted, text)
    return re.sub(r"\( *\)", " ", plain), units._replace(working=units.working or units.asked)
