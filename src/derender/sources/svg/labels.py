"""An SVG's HTML labels: which parts a browser does not show, and where it puts the rest. The renderer knows no HTML."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element

from derender.sources.limits import InputError
from derender.sources.markup import local_name

MOST_TRIALS = 2_000_000  # of a rule that hides on an element of a label
LETTER_EM, LINE_EM = 0.5, 1.2  # the usual width of a letter in Helvetica, and the height of a line
NARROWED = 0.88  # the size of our font at which it is as wide as that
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


def flex_lines(holder: Element, lines: Sequence[str]) -> list[Element] | None:
    """As SVG text, if the label is placed as draw.io's are: by the margins of a flexible box."""
    styles = [part.get("style", "") for part in holder.iter()][1:]
    width, top, left = (_pixels(name, styles[:1]) for name in ("width", "padding-top", "margin-left"))
    if not (width and top and left) or local_name(holder.tag) != "foreignObject":
        return None
    em, whole = next((size for size in _pixels("font-size", styles)[::-1] if size > 0), 12), ";".join(styles)
    if width[0] > 1 and "white-space: normal" in whole:
        most = max(1, int(width[0] / (LETTER_EM * em)))
        lines = [
            part for line in lines for part in textwrap.wrap(line, most, break_long_words=False, break_on_hyphens=False)
        ]
    across, down = (
        next(
            (share for end, share in (("start", 0), ("end", 1)) if re.search(rf"{name}:[^;]*flex-{end}", styles[0])),
            0.5,
        )
        for name in ("justify-content", "align-items")
    )
    colours = re.findall(r"(?<![-\w])color: *(?:light-dark\()?(#\w{3,6}|rgb\([\d, ]{5,13}\))", whole)
    anchor = {0.0: "start", 1.0: "end"}.get(across, "middle")
    style = f"font-size:{NARROWED * em}px;text-anchor:{anchor};fill:{colours[-1] if colours else '#000'};stroke:none"
    texts = []
    for k, line in enumerate(lines):
        y = top[0] + (k + 0.5 - down * len(lines)) * LINE_EM * em + 0.33 * em
        texts.append(Element("text", {"x": f"{left[0] + across * width[0]}", "y": f"{y}", "style": style}))
        texts[-1].text = line
    return texts


def _pixels(name: str, styles: Sequence[str]) -> list[float]:
    return [
        float(number)
        for style in styles
        for number in re.findall(rf"(?<![-\w]){name}: *(-?\d{{1,7}}(?:\.\d+)?)px", style)
    ]


def hides(style: str) -> bool:
    return any(map(_HIDING.fullmatch, "".join(style.lower().split()).split(";")))


def _hides_itself(part: Element) -> bool:
    own = ";".join(f"{name}:{part.get(name, '')}" for name in ("display", "visibility", "opacity"))
    style = part.get("style", "")
    is_wrapper = len(part) and not (part.text or "").strip() and not any((one.tail or "").strip() for one in part)
    if is_wrapper and all("font-size" in one.get("style", "") for one in part):
        style = style.replace("font-size", "")  # Its own size is then that of no letter.
    return local_name(part.tag) in _UNSHOWN or "hidden" in part.attrib or hides(f"{own};{style}")


def _hiding_selectors(root: Element) -> Iterator[list[set[str]]]:
    """Each as the tag, classes and id that it asks of an element's ancestors, and last of the element."""
    for sheet in (element.text or "" for element in root.iter() if local_name(element.tag) == "style"):
        for rule in re.sub(r"/\*.*?(?:\*/|\Z)", "", sheet, flags=re.DOTALL).split("}"):
            head, _, style = rule.rpartition("{")
            for selector in head.rpartition("{")[2].split(",") if hides(style) else ():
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
