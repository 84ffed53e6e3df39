"""How much of a picture its document shows. The file keeps the whole of one that is cropped, hidden or deleted."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from derender.scene.base import Box
from derender.scene.boxes import common
from derender.sources.markup import local_name
from derender.sources.picture import Picture

WHOLE: Box = (0, 0, 1, 1)
_YES, _NO = ("1", "true", "on"), ("0", "false", "off")


def hidden_in(root: Element) -> set[Element]:
    """All the elements in a hidden slide, shape or group, in hidden text, or in a tracked deletion."""
    hidden: set[Element] = set()
    for element in root.iter():
        if element not in hidden and _hides(element):
            hidden.update(element.iter())
    return hidden


def _hides(element: Element) -> bool:
    match local_name(element.tag):
        case "del" | "moveFrom":
            return True
        case "sld":
            return element.get("show") in _NO
        case "r":
            return any(not set(mark.attrib.values()) & set(_NO) for mark in element.iterfind("{*}rPr/{*}vanish"))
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


def on_slide(holder: Element, crop: Box, slide: tuple[int, int]) -> Box:
    """The part of the crop that does not hang over the slide's edge. All, of a picture that is turned or flipped."""
    frame = holder.find("{*}spPr/{*}xfrm")
    if frame is None or any(value not in _NO for value in frame.attrib.values()):
        return crop
    place = {name: _share(value, 1) for part in frame for name, value in part.items()}
    if min(place.get("cx", 0), place.get("cy", 0), *slide) <= 0:
        return crop
    across, down = (crop[2] - crop[0]) / place["cx"], (crop[3] - crop[1]) / place["cy"]
    x, y = crop[0] - place.get("x", 0) * across, crop[1] - place.get("y", 0) * down
    return common(crop, (x, y, x + slide[0] * across, y + slide[1] * down))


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
