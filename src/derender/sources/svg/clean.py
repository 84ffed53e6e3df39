"""A stranger's SVG, made to refer to nothing outside itself."""

from __future__ import annotations

import base64
import binascii
import gzip
import io
import re
import zlib
from urllib.parse import unquote_to_bytes
from xml.etree.ElementTree import Element, SubElement

from derender.sources.limits import MOST_PIXELS, InputError, too_many_pixels
from derender.sources.markup import DEEPEST, MOST_ELEMENTS, MOST_XML_BYTES, local_name, parse_xml
from derender.sources.raster import format_of, size_of
from derender.sources.svg.labels import flex_lines, unshown_in

NAMESPACE = "http://www.w3.org/2000/svg"
MOST_LETTERS = 50_000  # The renderer's time grows faster than a text's length.
_REFERENCE = re.compile(r"url\(\s*['\"]?#([^)'\"\s]+)")
_DROPPED = ("script", "metadata", "title", "desc", "animate", "animateTransform", "animateMotion", "set")


def clean(data: bytes) -> tuple[Element, int]:
    """The tree with plain names, and how many images were left out of it. Raises InputError."""
    root = parse_xml(data, "SVG")
    if local_name(root.tag) != "svg":
        raise InputError("not_a_picture", "This is XML, but no SVG.")
    lost, pixels, unshown = 0, 0, unshown_in(root)
    for element in root.iter():
        if element.tag == "foreignObject" or element.tag == f"{{{NAMESPACE}}}foreignObject":
            _as_text(element, unshown)
        element.tag = local_name(element.tag)
        if element.tag == "switch" and len(element) and flex_lines(element[0], ["?"]):
            del element[1:]  # draw.io's plain text to fall back on, which is cut short
        element[:] = [child for child in element if _is_drawn(child)]
        element.attrib = {_plain(key): value for key, value in element.items() if _plain(key)}
        link = element.attrib.pop("href", "").strip()
        if element.tag in ("image", "feImage"):
            # Even a link that starts with # is tried as a path here, so only whole rasters pass.
            link, count = _embedded(link)
            lost, pixels = lost + (not link), pixels + count
        elif not link.startswith("#"):
            link = ""
        element.attrib.update({"href": link} if link else {})
    if pixels > MOST_PIXELS:
        raise too_many_pixels("The images in the SVG are")
    if sum(len(words.strip()) for text in root.iter("text") for words in text.itertext()) > MOST_LETTERS:
        raise InputError("too_large", f"The SVG is past the limit of {MOST_LETTERS:,} characters of text.")
    if count_copies(root) > 2 * MOST_ELEMENTS:
        raise InputError("too_large", f"With its copies, the SVG is past the limit of {2 * MOST_ELEMENTS:,} elements.")
    root.set("xmlns", NAMESPACE)
    return root, lost


def unpacked(data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(MOST_XML_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("damaged", "The compressed SVG is cut off or damaged.") from None


def _is_drawn(element: Element) -> bool:
    ours = "}" not in element.tag or element.tag.startswith(f"{{{NAMESPACE}}}")
    return ours and local_name(element.tag) not in _DROPPED


def _plain(name: str) -> str:
    """An attribute's name without its namespace, or "" for an editor's own."""
    return "href" if local_name(name) == "href" else "" if "}" in name or name == "requiredFeatures" else name


def _embedded(link: str) -> tuple[str, int]:
    """A data address written afresh, and its count of pixels. Nothing, for any other link."""
    head, _, body = link.partition(",")
    try:
        data = base64.b64decode(unquote_to_bytes(body)) if re.fullmatch("data:.*;base64", head) else b""
    except binascii.Error:
        return "", 0
    if (name := format_of(data)) not in ("PNG", "JPEG", "GIF", "WebP"):
        return "", 0
    width, height = size_of(data)
    return f"data:image/{str(name).lower()};base64,{base64.b64encode(data).decode()}", width * height


def _as_text(holder: Element, unshown: set[Element]) -> None:
    """HTML in an SVG, as Mermaid writes its labels, is drawn only by browsers. Its words are centred in its box."""
    lines = [line for line in map(" ".join, map(str.split, _words(holder, unshown).split("\0"))) if line]
    x, y, width, height = (_length(holder.get(name, "")) for name in ("x", "y", "width", "height"))
    placed, flexed = width > 0 and height > 0, flex_lines(holder, lines)
    kept: dict[str, str] = {name: value for name, value in holder.items() if name in ("transform", "clip-path", "mask")}
    holder.tag, holder.attrib, holder.text = "g", kept, None
    holder[:] = []
    if not placed and flexed is not None:
        holder.extend(flexed)
    elif not placed:  # The plain text after it is drawn instead.
        holder.set("requiredExtensions", "html")
    for k, line in enumerate(lines if placed else ()):
        size = min(height / len(lines) / 1.5, width / len(line) / 0.56)
        middle = {"x": f"{x + width / 2}", "y": f"{y + height * (k + 0.5) / len(lines) + 0.35 * size}"}
        style = f"font-size:{size}px;text-anchor:middle;fill:#222;stroke:none"
        SubElement(holder, "text", middle | {"style": style}).text = line


def _words(element: Element, unshown: set[Element]) -> str:
    if element in unshown:
        return ""
    ends = "\0" if local_name(element.tag) in ("br", "p", "div") else ""
    return (element.text or "") + "".join(_words(child, unshown) + (child.tail or "") for child in element) + ends


def _length(text: str) -> float:
    return float(text) if re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]+)?", text := text.removesuffix("px")) else 0.0


def count_copies(root: Element) -> int:
    """A few lines of `use`, or of patterns within patterns, can stand for billions of elements."""
    named = {element.get("id"): element for element in root.iter()}
    counts: dict[Element, int] = {}

    def count(element: Element, depth: int) -> int:
        if depth > DEEPEST:  # which a circle of references soon is
            raise InputError("too_large", "The SVG's references go round in a circle, or too deep.")
        if element not in counts:
            names = [*_REFERENCE.findall(" ".join(element.attrib.values())), element.get("href", "#")[1:]]
            parts = [*element, *(named[name] for name in names if name in named and element.tag != "a")]
            counts[element] = 1 + sum(count(part, depth + 1) for part in parts)
        return counts[element]

    return count(root, 0)
