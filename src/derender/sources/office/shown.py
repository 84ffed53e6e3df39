"""How much of a picture its document shows. The file keeps the whole of one that is cropped, hidden or deleted."""

from __future__ import annotations

import cmath
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from xml.etree.ElementTree import Element

import numpy as np

from derender.scene.base import Box
from derender.scene.boxes import bounds, common
from derender.sources.markup import local_name
from derender.sources.picture import Picture

WHOLE: Box = (0, 0, 1, 1)
DEEPEST_STYLE = 100  # of styles that are based on each other, which may go round in a circle
_YES, _NO = ("1", "true", "on"), ("0", "false", "off")


def hidden_in(root: Element, styles: Element) -> set[Element]:
    """All the elements in a hidden slide, shape or group, in hidden text, a clear image or a tracked deletion."""
    hidden = {part for run in _vanished(root, styles) for part in run.iter()}
    for element in root.iter():
        if element not in hidden and _hides(element):
            hidden.update(element.iter())
    return hidden


def _vanished(root: Element, styles: Element) -> Iterator[Element]:
    """The runs that are hidden by their own format or, if that does not say, by their style or their paragraph's."""
    named = {_value(style, "styleId"): style for style in styles.iterfind("{*}style")}
    usual = {_value(style, "type"): name for name, style in named.items() if _value(style, "default") in _YES}
    by_default = _vanishes(styles.find("{*}docDefaults/{*}rPrDefault"))

    @cache
    def hides(name: str) -> bool:
        style = named.get(name)
        for _ in range(DEEPEST_STYLE):
            if style is None or _vanishes(style) is not None:
                break
            style = named.get(_value(style.find("{*}basedOn")))
        return bool(by_default if (own := _vanishes(style)) is None else own)

    def search(element: Element, paragraph: str) -> Iterator[Element]:
        if local_name(element.tag) == "p":
            paragraph = _value(element.find("{*}pPr/{*}pStyle")) or usual.get("paragraph", "")
        elif local_name(element.tag) == "r":
            own, name = _vanishes(element), _value(element.find("{*}rPr/{*}rStyle")) or usual.get("character", "")
            if own or (own is None and (hides(name) or hides(paragraph))):
                yield element
                return
        for child in element:
            yield from search(child, paragraph)

    return search(root, "")


def _value(element: Element | None, name: str = "val") -> str:
    return "" if element is None else next((value for key, value in element.items() if local_name(key) == name), "")


def _vanishes(holder: Element | None) -> bool | None:
    """None if a run or a style does not say."""
    mark = None if holder is None else holder.find("{*}rPr/{*}vanish")
    return None if mark is None else _value(mark) not in _NO


def _hides(element: Element) -> bool:
    match local_name(element.tag):
        case "del" | "moveFrom":
            return True
        case "sld":
            return element.get("show") in _NO
        case "blip":
            return any(_share(fade.get("amt", "100%"), 100_000) <= 0 for fade in element.iterfind("{*}alphaModFix"))
        case "drawing":
            return any(facts.get("hidden") in _YES for facts in element.iterfind("*/{*}docPr"))
        case "pic" | "grpSp" | "graphicFrame":
            return any(facts.get("hidden") in _YES for facts in element.iterfind("*/{*}cNvPr"))
    return False


def crop_of(holder: Element) -> Box:
    """The part that the author's crop leaves, in shares of the picture. It reaches beyond one that is padded."""
    if (margins := holder.find(".//{*}srcRect")) is not None:
        left, top, right, bottom = (_share(margins.get(side), 100_000) for side in "ltrb")
    elif (margins := holder.find(".//{*}imagedata")) is not None:
        left, top, right, bottom = (
            _share(margins.get(f"crop{side}"), 1) for side in ("left", "top", "right", "bottom")
        )
    else:
        return WHOLE
    return left, top, 1 - right, 1 - bottom


def _share(text: str | None, whole: int) -> float:
    """A bare number counts parts of `whole`. Strict files give per cents, and VML 65,536ths with an f."""
    found = re.fullmatch(r"(-?[0-9]{0,12}\.?[0-9]{1,12})([%f]?)", (text or "").strip())
    return float(found[1]) / {"%": 100, "f": 65_536, "": whole}[found[2]] if found else 0


def frames_in(group: Element, outer: tuple[Element, ...] = ()) -> Iterator[tuple[Element, tuple[Element, ...]]]:
    """Each picture of a slide that says where it stands, with its own frame and then those of its groups."""
    for part in group:
        if local_name(part.tag) != "pic":
            own = part.findall("{*}grpSpPr/{*}xfrm")[:1] if local_name(part.tag) == "grpSp" else []
            yield from frames_in(part, (*own, *outer))
        elif (frame := part.find("{*}spPr/{*}xfrm")) is not None:
            yield part, (frame, *outer)


def on_slide(frames: Sequence[Element], crop: Box, slide: tuple[int, int]) -> Box:
    """The bounds of the part of the crop that does not hang over the slide's edge."""
    if not frames or min(*slide, (size := _pair(frames[0], "ext")).real, size.imag) <= 0:
        return crop

    def place(share: complex) -> complex:
        at = _through(frames[0], share)
        for group in frames[1:]:
            inner, span = at - _pair(group, "chOff"), _pair(group, "chExt")
            if span.real > 0 and span.imag > 0:
                at = _through(group, complex(inner.real / span.real, inner.imag / span.imag))
        return at

    corners = [0j, 1 + 0j, 1 + 1j, 1j]
    for inward, edge in (1, 0), (1j, 0), (-1, -slide[0]), (-1j, -slide[1]):
        corners = list(_inside(corners, [(place(corner) / inward).real - edge for corner in corners]))
    if not corners:
        return 0, 0, 0, 0
    x0, y0, x1, y1 = bounds((z.real, z.imag, z.real, z.imag) for z in corners)
    width, height = crop[2] - crop[0], crop[3] - crop[1]
    return crop[0] + x0 * width, crop[1] + y0 * height, crop[2] - (1 - x1) * width, crop[3] - (1 - y1) * height


def _pair(frame: Element, name: str) -> complex:
    part = next(frame.iterfind(f"{{*}}{name}"), Element(""))
    return complex(*(_share(part.get(side, part.get(f"c{side}")), 1) for side in "xy"))


def _through(frame: Element, share: complex) -> complex:
    """Where a frame puts a point that is given in shares of it. It is flipped and then turned, about its middle."""
    size, turn = _pair(frame, "ext"), cmath.rect(1, math.radians(_share(frame.get("rot"), 60_000)))
    across, down = (-1 if frame.get(flip) in _YES else 1 for flip in ("flipH", "flipV"))
    arm = complex((share.real - 0.5) * size.real * across, (share.imag - 0.5) * size.imag * down)
    return _pair(frame, "off") + size / 2 + arm * turn


def _inside(corners: Sequence[complex], depths: Sequence[float]) -> Iterator[complex]:
    """The corners of what is left of a polygon, given how far each of its own lies inside an edge."""
    for k, (corner, depth) in enumerate(zip(corners, depths, strict=True)):
        if (depths[k - 1] > 0) != (depth > 0):
            yield corner + (corners[k - 1] - corner) * depth / (depth - depths[k - 1])
        if depth > 0:
            yield corner


def cut_to(picture: Picture, shares: Box) -> Picture:
    """The rest is painted over, so that no view or export can show it. Coordinates stay the whole picture's."""
    if (shares := common(shares, WHOLE)) == WHOLE:
        return picture
    width, height = picture.size
    box = shares[0] * width, shares[1] * height, shares[2] * width, shares[3] * height
    kept = np.s_[math.floor(box[1]) : math.ceil(box[3]), math.floor(box[0]) : math.ceil(box[2])]
    pixels = np.full_like(picture.pixels, picture.ground or 255)
    pixels[kept] = picture.pixels[kept]
    return replace(picture, pixels=pixels, box=box, vector=picture.vector and picture.vector.clipped(box))
