"""The values of Office's XML. Strict and transitional files differ in their namespaces, so those are not looked at."""

from __future__ import annotations

import math
import re
from functools import cache
from xml.etree.ElementTree import Element

from derender.sources.markup import local_name

YES, NO = ("1", "true", "on"), ("0", "false", "off")
EMU_PER_POINT, EMU_PER_PIXEL = 12_700, 9_525
LARGEST = 1e100  # Sums and squares of such numbers are still finite.


@cache
def _in_any_namespace(path: str) -> str:
    return re.sub(r"\w+", r"{*}\g<0>", path)


def child(element: Element | None, path: str) -> Element | None:
    """`path` has plain names, as in a/b."""
    return None if element is None else element.find(_in_any_namespace(path))


def children(element: Element | None, path: str) -> list[Element]:
    return [] if element is None else element.findall(_in_any_namespace(path))


def value(element: Element | None, name: str = "val") -> str:
    return "" if element is None else next((text for key, text in element.items() if local_name(key) == name), "")


def is_on(element: Element | None) -> bool:
    """A switch that is there is on, unless it says otherwise."""
    return element is not None and value(element) not in NO


def reference(element: Element) -> str:
    """The id of its link to another part."""
    own = (text for key, text in element.items() if "relationships}" in key and local_name(key) in ("id", "embed"))
    return next(own, "")


def whole_number(text: str | None) -> int:
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 18 else 0


def number(text: str | None) -> float | None:
    """None for anything else, such as #N/A."""
    if not re.fullmatch(r"\s*[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?\s*", text or ""):
        return None
    return parsed if math.fabs(parsed := float(text or "")) < LARGEST else None


def share(text: str | None, whole: int) -> float:
    """A bare number counts parts of `whole`. Strict files give per cents, and VML 65,536ths with an f."""
    found = re.fullmatch(r"(-?[0-9]{0,12}\.?[0-9]{1,12})([%f]?)", (text or "").strip())
    return float(found[1]) / {"%": 100, "f": 65_536, "": whole}[found[2]] if found else 0
