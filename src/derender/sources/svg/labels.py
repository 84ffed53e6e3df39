"""Which parts of an SVG's HTML labels a browser does not show. The renderer knows no HTML, so cannot tell."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element

from derender.sources.limits import InputError
from derender.sources.markup import local_name

MOST_TRIALS = 2_000_000  # of a rule that hides on an element of a label
_UNSHOWN = ("script", "style", "template", "title", "head", "noscript")
_NOTHING = r"(?:0+\.?0*|\.0+)(?:%|px|pt|r?em)?"
_HIDING = re.compile(
    rf"(?:display:none|visibility:(?:hidden|collapse)|color:transparent|(?:opacity|font-size):{_NOTHING})(?:!important)?"
)


def unshown_in(root: Element) -> set[Element]:
    """The labels and their parts that are hidden by an attribute, their own style, or a rule of a style sheet."""
    holders = (element for element in root.iter() if local_name(element.tag) == "foreignObject")
    parts: set[Element] = set()
    for holder in holders:
        parts.update(() if holder in parts else holder.iter())
    if not parts:
        return parts
    parents = {child: parent for parent in root.iter() for child in parent}
    selectors = list(_hiding_selectors(root))
    if len(selectors) * len(parts) > MOST_TRIALS:
        raise InputError("too_large", "The SVG has too many style rules for its HTML labels.")
    return {part for part in parts if _hides_itself(part) or any(_picks(one, part, parents) for one in selectors)}


def _hides(style: str) -> bool:
    return any(map(_HIDING.fullmatch, "".join(style.lower().split()).split(";")))


def _hides_itself(part: Element) -> bool:
    own = ";".join(f"{name}:{part.get(name, '')}" for name in ("display", "visibility", "opacity"))
    return local_name(part.tag) in _UNSHOWN or "hidden" in part.attrib or _hides(f"{own};{part.get('style', '')}")


def _hiding_selectors(root: Element) -> Iterator[list[set[str]]]:
    """Each as the tag, classes and id that it asks of an element's ancestors, and last of the element."""
    for sheet in (element.text or "" for element in root.iter() if local_name(element.tag) == "style"):
        for rule in re.sub(r"/\*.*?(?:\*/|\Z)", "", sheet, flags=re.DOTALL).split("}"):
            head, _, style = rule.rpartition("{")
            for selector in head.rpartition("{")[2].split(",") if _hides(style) else ():
                if steps := selector.replace(">", " ").split():
                    yield [set(re.split(r"(?=[.#])", step)) - {"", "*"} for step in steps]


def _picks(selector: Sequence[set[str]], part: Element, parents: Mapping[Element, Element]) -> bool:
    if not selector[-1] <= _names(part):
        return False
    left = len(selector) - 1
    while left and part in parents:
        part = parents[part]
        left -= selector[left - 1] <= _names(part)
    return not left


def _names(element: Element) -> set[str]:
    return {local_name(element.tag), f"#{element.get('id')}", *(f".{one}" for one in element.get("class", "").split())}
