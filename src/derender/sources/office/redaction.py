"""A copy of a DOCX or a PPTX file for a program that takes its text, without what the document does not show."""

from __future__ import annotations

import io
from collections.abc import Callable
from xml.etree.ElementTree import Element, SubElement, register_namespace, tostring

from derender.sources.markup import local_name
from derender.sources.office.attributes import child, children
from derender.sources.office.figures import GRAZED, NOTHING, numbered_holders, shown_of
from derender.sources.office.geometry import SQUARE
from derender.sources.office.package import Package
from derender.sources.office.sheets import Sheet, sheets_in
from derender.sources.office.stacking import Stack
from derender.sources.pages import ALL_PAGES

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
COVERED_TABLE = "A table is left out, since a floating shape may hide some of its cells."
Marker = Callable[[int | None, int], str]  # gives a word for a page and a figure's number


def without_hidden(data: bytes, marker: Marker) -> bytes:
    """A slide's chart, which may keep series that it does not draw, is replaced by its `marker`.

    So is a slide's table that is partly covered. Raises InputError.
    """
    register_namespace("w", WORD)  # Some programs write this prefix into the document as they convert it.
    package, parts = Package(io.BytesIO(data)), dict[str, Element]()
    for sheet in sheets_in(package, ALL_PAGES):
        _redact(sheet, Stack(sheet.hidden, package, sheet.links), marker)
        parts[sheet.part] = sheet.root
        if sheet.root in sheet.hidden:
            notes = [name for name in sheet.links.values() if package.is_named(name, "notesSlide")]
            parts |= {name: _without_shapes(package.xml(name)) for name in notes}
    return package.with_parts({name: tostring(root, "utf-8", xml_declaration=True) for name, root in parts.items()})


def _redact(sheet: Sheet, stack: Stack, marker: Marker) -> None:
    if sheet.root in sheet.hidden:
        _without_shapes(sheet.root)
        return
    hidden = sheet.hidden | {
        shape
        for shape, (layer, layers, first) in sheet.layers.items()
        if layer.has_area and stack.shown(layer, layers[first:], sheet.edge).region.area < NOTHING
    }
    holders = [(number, holder) for number, holder in numbered_holders(sheet) if holder not in hidden]
    parts = [(number, holder, shown_of(sheet, holder, stack)[0]) for number, holder in holders]
    for number, holder, shown in parts:
        may_hide = child(holder, ".//chart") is not None or shown.region.area < SQUARE.area - GRAZED
        if local_name(holder.tag) == "tbl" and shown.covered.area > 0:
            _to_paragraph(holder, COVERED_TABLE)
        elif local_name(holder.tag) == "graphicFrame" and may_hide:
            _to_text_box(holder, marker(sheet.page, number))
    for parent in list(sheet.root.iter()):
        parent[:] = [part for part in parent if part not in hidden]


def _without_shapes(slide: Element) -> Element:
    for tree in children(slide, "cSld/spTree"):
        tree[:] = [part for part in tree if local_name(part.tag) in ("nvGrpSpPr", "grpSpPr")]
    return slide


def _to_paragraph(table: Element, words: str) -> None:
    space = table.tag.removesuffix("tbl")
    table.clear()
    table.tag = f"{space}p"
    SubElement(SubElement(table, f"{space}r"), f"{space}t").text = words


def _to_text_box(frame: Element, words: str) -> None:
    """It keeps its place, by which a converter orders a slide's shapes."""
    space, place = frame.tag.removesuffix("graphicFrame"), children(frame, "xfrm/*")
    frame.clear()
    frame.tag = f"{space}sp"
    facts = SubElement(frame, f"{space}nvSpPr")
    SubElement(facts, f"{space}cNvPr", id="0", name="")
    SubElement(facts, f"{space}cNvSpPr", txBox="1")
    SubElement(facts, f"{space}nvPr")
    SubElement(SubElement(frame, f"{space}spPr"), f"{DRAWING}xfrm").extend(place)
    paragraph = SubElement(SubElement(frame, f"{space}txBody"), f"{DRAWING}p")
    SubElement(SubElement(paragraph, f"{DRAWING}r"), f"{DRAWING}t").text = words
