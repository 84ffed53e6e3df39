"""The one grammar of a printed number, for the cells of a table and the labels of a chart alike."""

from __future__ import annotations

import re
from typing import NamedTuple

_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?(?P<currency>[A-Z]{0,2}[$€£¥₹₩]|USD|EUR|GBP|CHF)? ?(?P<late>-?)"
    r"(?P<digits>\d(?:[\d.,' ]{0,40}\d)?|[.,]\d+)(?:[eE](?P<power>[-+]?\d{1,3}))? ?"
    r"(?P<suffix>[%‰°$€£¥].{0,3}|[^\W\d_][^\d]{0,24})?"
)
_GROUPED = re.compile(r"\d*|[1-9]\d{0,2}(?:[.,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}")  # by thousands, or as in India


class PrintedNumber(NamedTuple):
    value: float  # it may be infinite
    step: float  # what its last digit counts
    currency: str
    suffix: str  # a unit or a word such as million, which `value` and `step` do not include


def parse_number(text: str, point: str) -> PrintedNumber | None:
    """The number that the whole text is, if `point` comes before its decimals. A minus sign must be a hyphen."""
    if not (found := _NUMBER.fullmatch(text)):
        return None
    whole, _, fraction = found["digits"].partition(point)
    if not _GROUPED.fullmatch(whole) or not re.fullmatch(r"\d*", fraction):
        return None
    sign = "-" if "-" in (found["sign"], found["late"]) else ""
    power, digits = int(found["power"] or 0), re.sub(r"\D", "", whole)
    value, step = float(f"{sign}0{digits}.{fraction}e{power}"), float(f"1e{power - len(fraction)}")
    return PrintedNumber(value, step, found["currency"] or "", (found["suffix"] or "").strip())
