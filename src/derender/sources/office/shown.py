"""What a document hides or crops away. The file keeps the whole of it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from derender.scene.base import Box
from derender.sources.markup import local_name
from derender.sources.office.attributes import NO, YES, share, value

WHOLE: Box = (0, 0, 1, 1)
DEEPEST_STYLE = 100  # of styles that are based on each other, which may go round in a circle


def hidden_in(root: Element, styles: Element) -> set[Element]:
    """All the elements in a hidden slide, shape or group, in hidden text, a clear image or a tracked deletion."""
    hidden = {part for run in _vanished(root, styles) for part in run.iter()}
    for element in root.iter():
        if element not in hidden and _hides(element):
            hidden.update(element.iter())
    return hidden


def _vanished(root: Element, styles: Element) -> Iterator[Element]:
    """The runs that are hidden by their own format or, if that does not say, by their style or their paragraph's."""
    named = {value(style, "styleId"): style for style in styles.iterfind("{*}style")}
    usual = {value(style, "type"): name for name, style in named.items() if value(style, "default") in YES}
    by_default = _vanishes(styles.find("{*}docDefaults/{*}rPrDefault"))

    @cache
    def hides(name: str) -> bool:
        style = named.get(name)
        for _ in range(DEEPEST_STYLE):
            if style is None or _vanishes(style) is not None:
                break
            style = named.get(value(style.find("{*}basedOn")))
        return bool(by_default if (own := _vanishes(style)) is None else own)

    def search(element: Element, paragraph: str) -> Iterator[Element]:
        if local_name(element.tag) == "p":
            paragraph = value(element.find("{*}pPr/{*}pStyle")) or usual.get("paragraph", "")
        elif local_name(element.tag) == "r":
            own, name = _vanishes(element), value(element.find("{*}rPr/{*}rStyle")) or usual.get("character", "")
            if own or (own is None and (hides(name) or hides(paragraph))):
                yield element
                return
        for child in element:
            yield from search(child, paragraph)

    return search(root, "")


def _vanishes(holder: Element | None) -> bool | None:
    """None if a run or a style does not say."""
    mark = None if holder is None else holder.find("{*}rPr/{*}vanish")
    return None if mark is None else value(mark) not in NO


def _hides(element: Element) -> bool:
    match local_name(element.tag):
        case "del" | "moveFrom":
            return True
        case "tr":
            return element.find("{*}trPr/{*}del") is not None
        case "sld":
            return element.get("show") in NO
        case "blip":
            return any(share(fade.get("amt", "100%"), 100_000) <= 0 for fade in element.iterfind("{*}alphaModFix"))
        case "drawing":
            return any(facts.get("hidden") in YES for facts in element.iterfind("*/{*}docPr"))
        case "pic" | "sp" | "grpSp" | "graphicFrame":
            return any(facts.get("hidden") in YES for facts in element.iterfind("*/{*}cNvPr"))
    return False


def crop_of(holder: Element) -> Box:
    """The part that the author's crop leaves, in shares of the picture. It reaches beyond one that is padded."""
    if (margins := holder.find(".//{*}srcRect")) is not None:
        left, top, right, bottom = (share(margins.get(side), 100_000) for side in "ltrb")
    elif (margins := holder.find(".//{*}imagedata")) is not None:
        left, top, right, bottom = (share(margins.get(f"crop{side}"), 1) for side in ("left", "top", "right", "bottom"))
    else:
        return WHOLE
    return left, top, 1 - right, 1 - bottom
