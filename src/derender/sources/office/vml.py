"""Word's older drawings, in VML, put in the terms of DrawingML so that one set of rules places both."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element, SubElement

from derender.sources.markup import local_name
from derender.sources.office.attributes import EMU_PER_PIXEL, EMU_PER_POINT, child, share, value
from derender.sources.office.stacking import OPAQUE

SHAPES = ("shape", "rect", "roundrect", "oval", "image")
EMU = {
    "pt": EMU_PER_POINT,
    "in": 72 * EMU_PER_POINT,
    "cm": 360_000,
    "mm": 36_000,
    "px": EMU_PER_PIXEL,
    "": EMU_PER_PIXEL,
}


def as_frame(pict: Element) -> Element | None:
    """An `inline` or an `anchor` that holds the shape itself, which is given its fill."""
    if (shape := next((one for one in pict if local_name(one.tag) in SHAPES), None)) is None:
        return None
    style = {
        key.strip(): text.strip() for key, _, text in (one.partition(":") for one in shape.get("style", "").split(";"))
    }
    floats, depth = style.get("position") == "absolute", style.get("z-index", "0")
    frame = Element("anchor" if floats else "inline", behindDoc=str(int(depth.startswith("-"))), relativeHeight=depth)
    SubElement(frame, "extent", cx=_length(style.get("width", "")), cy=_length(style.get("height", "")))
    for name, way, side, usual in (("H", "horizontal", "left", "column"), ("V", "vertical", "top", "paragraph")):
        origin = style.get(f"mso-position-{way}-relative", "text")
        position = SubElement(frame, f"position{name}", relativeFrom=usual if origin == "text" else origin)
        if (aligned := style.get(f"mso-position-{way}", "absolute")) != "absolute":
            SubElement(position, "align").text = aligned
        else:
            SubElement(position, "posOffset").text = _length(style.get(f"margin-{side}", ""))
    if not value(child(shape, "wrap"), "type"):
        SubElement(frame, "wrapNone")
    is_filled = shape.get("filled") not in ("f", "false") and style.get("visibility") != "hidden"
    if is_filled and child(shape, "spPr") is None and share(value(child(shape, "fill"), "opacity") or "1", 1) >= OPAQUE:
        SubElement(SubElement(shape, "spPr"), "solidFill")
    SubElement(SubElement(frame, "graphic"), "graphicData").append(shape)
    return frame


def _length(text: str) -> str:
    found = re.fullmatch(r"(-?[0-9]{0,6}\.?[0-9]{1,9})(pt|in|cm|mm|px|)", text)
    return str(round(float(found[1]) * EMU[found[2]])) if found else "0"
