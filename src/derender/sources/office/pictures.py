"""The pictures in DOCX and PPTX files, in the order in which they are shown."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import BinaryIO, NamedTuple
from xml.etree.ElementTree import Element

from derender.scene.base import Box
from derender.scene.boxes import area, common
from derender.sources.layout import CAPTION
from derender.sources.limits import InputError
from derender.sources.markup import local_name
from derender.sources.office.package import Package
from derender.sources.office.shown import WHOLE, crop_of, cut_to, frames_in, hidden_in, on_slide
from derender.sources.pages import ALL_PAGES, Pages
from derender.sources.picture import Picture, passed_over

MOST_PICTURES = 10_000
LOGO_EMU = 64 * 12_700  # a picture shown smaller than 64 points both ways is a logo or an icon
Opener = Callable[[BinaryIO], Iterator[Picture]]


class Placement(NamedTuple):
    """One use of a picture or a chart."""

    page: int | None
    figure: int
    holder: Element
    caption: str
    parts: tuple[str, ...]  # that hold its picture. An SVG comes first, and then a raster of itself
    shown: Box | None  # in shares of the picture. None if it is hidden


def decode(file: BinaryIO, pages: Pages, open_picture: Opener) -> Iterator[Picture]:
    """A slide is a page. A Word file has no fixed pages, so `pages` does not apply to it."""
    package = Package(file)
    for placed in _placements(package, pages):
        described = next((part.get("descr", "") for part in placed.holder.iter() if part.get("descr")), "")
        caption = " ".join((placed.caption or described).split()) if placed.shown else ""
        picture = _picture(package, placed, open_picture)
        yield replace(picture, page=placed.page, figure=placed.figure, caption=caption)


def embedded_files(file: BinaryIO) -> Iterator[tuple[int | None, int, bytes]]:
    """Each figure's page and number, with the picture file by which another program would know it."""
    package = Package(file)
    for placed in _placements(package, ALL_PAGES):
        if placed.parts:
            yield placed.page, placed.figure, package.read(placed.parts[-1])


def _placements(package: Package, pages: Pages) -> Iterator[Placement]:
    name, root = package.main()
    if local_name(root.tag) != "presentation":
        links = package.links(name)
        sheets = (package.xml(part) for part in links.values() if re.search(r"(^|/)styles\d*\.xml$", part))
        yield from _placed_in(root, links, None, (0, 0), next(sheets, Element("")))
        return
    links, size = package.links(name), next(root.iterfind("{*}sldSz"), Element(""))
    slides = [links.get(_reference(slide), "") for slide in root.iterfind(".//{*}sldId")]
    for number in pages.among(len(slides)):
        slide, sides = slides[number - 1], (_number(size.get("cx")), _number(size.get("cy")))
        yield from _placed_in(package.xml(slide), package.links(slide), number, sides, Element(""))


def _reference(element: Element) -> str:
    own = (value for key, value in element.items() if "relationships}" in key and local_name(key) in ("id", "embed"))
    return next(own, "")


def _placed_in(
    root: Element, links: dict[str, str], page: int | None, slide: tuple[int, int], styles: Element
) -> Iterator[Placement]:
    for choice in root.iterfind(".//{*}AlternateContent"):
        choice[:] = choice[:1]  # the same drawing again, for older programs
    hidden, frames = hidden_in(root, styles), dict(frames_in(root))
    for number, (holder, caption) in enumerate(_holders(root, hidden), 1):
        if number > MOST_PICTURES:
            raise InputError("too_large", f"The document is past the limit of {MOST_PICTURES:,} pictures.")
        images = (part for tag in ("svgBlip", "blip", "imagedata") for part in holder.iterfind(f".//{{*}}{tag}"))
        parts = tuple(links[key] for key in map(_reference, images) if key in links)
        crop = on_slide(frames.get(holder, ()), crop_of(holder), slide)
        shows = hidden.isdisjoint([holder, *holder.iterfind(".//{*}blip")]) and area(common(crop, WHOLE)) > 0
        yield Placement(page, number, holder, caption, parts, crop if shows else None)


def _holders(root: Element, hidden: set[Element]) -> Iterator[tuple[Element, str]]:
    """Each picture or chart, with the caption in the paragraph after it or before it."""
    blocks = list(root.iterfind(".//{*}p")) if local_name(root.tag) == "document" else [root]
    words = ["".join(text.text or "" for text in block.iterfind(".//{*}t") if text not in hidden) for block in blocks]
    seen: set[Element] = set()
    for k, block in enumerate(blocks):
        near = words[k : k + 2] + words[max(k - 1, 0) : k] if len(blocks) > 1 else []
        for part in block.iter():
            if part not in seen and _holds_one(part):
                seen.update(part.iter())
                yield part, next((text for text in near if CAPTION.match(text)), "")


def _holds_one(part: Element) -> bool:
    is_holder = local_name(part.tag) in ("drawing", "pic", "pict", "graphicFrame")
    return is_holder and sum(local_name(inner.tag) in ("blip", "imagedata", "chart") for inner in part.iter()) == 1


def _picture(package: Package, placed: Placement, opener: Opener) -> Picture:
    if placed.shown is None:
        return passed_over("hidden", "The document does not show this: it is hidden, deleted or off the slide.")
    if placed.holder.find(".//{*}chart") is not None:
        return passed_over("native_chart", "This chart is no picture. Its data is in the document's own workbook.")
    sizes = [_number(part.get(side)) for part in placed.holder.iter() if part.get("cx") for side in ("cx", "cy")]
    if sizes and 0 < max(sizes) < LOGO_EMU and not placed.caption:
        return passed_over("logo", "This is small and has no caption, as a logo.")
    if not placed.parts:
        return passed_over("linked_picture", "This picture is in another file, which is not opened.")
    if placed.parts[0].lower().endswith((".emf", ".wmf")):
        return passed_over("metafile", "This is a Windows metafile. Export the document as PDF to read it.")
    try:
        picture = next(opener(io.BytesIO(package.read(placed.parts[0]))))
    except InputError as error:
        return passed_over(error.code, error.reason)
    return cut_to(replace(picture, scanned=False), placed.shown)


def _number(text: str | None) -> int:
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 18 else 0
