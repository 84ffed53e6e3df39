"""The sheets of an Office file that hold figures: a Word file's body, each slide, and each sheet of a workbook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement

import shapely

from derender.sources.markup import local_name
from derender.sources.office.anchors import overlaps_in
from derender.sources.office.attributes import child, children, reference, value
from derender.sources.office.geometry import Region, frame_of, leaves, members, pair, upright
from derender.sources.office.package import Package
from derender.sources.office.shown import hidden_in
from derender.sources.office.stacking import Layer
from derender.sources.office.workbook import Workbook
from derender.sources.pages import Pages

CHART_SHEET_EMU = 9_300_000, 6_070_000  # the size at which Excel draws a chart that has a sheet to itself


@dataclass(frozen=True)
class Sheet:
    page: int | None
    root: Element
    links: dict[str, str]
    hidden: set[Element]
    theme: Element | None
    # For each shape whose place is known: its layer, those of its sheet, and the first of them that lies over it.
    layers: Mapping[Element, tuple[Layer, Sequence[Layer], int]] = field(default_factory=dict)
    edge: Region | None = None
    book: Workbook | None = None
    entry: Element | None = None  # in its workbook's list of sheets
    part: str = ""  # the name in the archive of a Word file's body or a slide


def sheets_in(package: Package, pages: Pages) -> Iterator[Sheet]:
    """A Word file has no fixed pages, so `pages` does not apply to it."""
    name, root = package.main()
    links = package.links(name)
    theme = package.linked(links, "theme")
    if local_name(root.tag) == "presentation":
        slides = [links.get(reference(slide), "") for slide in children(root, ".//sldIdLst/sldId") if reference(slide)]
        size = pair(root, "sldSz")
        edge = shapely.box(0, 0, *size) if min(size) > 0 else None
        yield from (_slide(package, slides[page - 1], page, theme, edge) for page in pages.among(len(slides)))
    elif local_name(root.tag) == "workbook":
        book = Workbook(package, name, root)
        yield from (_worksheet(package, book, page, theme) for page in pages.among(len(book.entries)))
    else:
        styles = package.linked(links, "styles")
        hidden = hidden_in(_chosen(root), styles)
        layers = {layer.shape: (layer, above, 0) for layer, above in overlaps_in(root, styles)}
        yield Sheet(None, root, links, hidden, theme, layers, part=name)


def _chosen(root: Element) -> Element:
    for choice in root.iterfind(".//{*}AlternateContent"):
        choice[:] = choice[:1]  # The rest is the same drawing again, for older programs.
    return root


def _stacked(placed: Iterable[Layer]) -> dict[Element, tuple[Layer, Sequence[Layer], int]]:
    layers = list(placed)
    return {layer.shape: (layer, layers, k + 1) for k, layer in enumerate(layers)}


def _slide(package: Package, name: str, page: int, theme: Element, edge: Region | None) -> Sheet:
    root, links = _chosen(package.xml(name)), package.links(name)
    tree = next(iter(children(root, "cSld/spTree")), Element(""))
    unplaced = [one for one in children(tree, "pic") if frame_of(one) is None and children(one, "*/nvPr/ph")]
    for picture in unplaced:
        _inherit_frame(picture, package.linked(links, "slideLayout"))
    layers = _stacked(Layer(*one) for one in members(tree, upright(0, 0, 1, 1)))
    return Sheet(page, root, links, hidden_in(root, Element("")), theme, layers, edge, part=name)


def _inherit_frame(picture: Element, layout: Element) -> None:
    """A picture in a placeholder lies where its slide's layout has that, and in that shape."""
    index = value(child(picture, "*/nvPr/ph"), "idx")
    for shape in children(layout, "cSld/spTree/sp"):
        if any(value(mark, "idx") == index for mark in children(shape, "*/nvPr/ph")):
            own = next(iter(children(picture, "spPr")), None)
            (SubElement(picture, "{a}spPr") if own is None else own).extend(children(shape, "spPr/*"))


def _worksheet(package: Package, book: Workbook, page: int, theme: Element) -> Sheet:
    """Its root is that of its drawing."""
    entry = book.entries[page - 1]
    links = package.links(book.part_of(entry))
    name = next((part for part in links.values() if package.is_named(part, "drawing")), "")
    root = _chosen(package.xml(name)) if name else Element("")
    is_hidden = entry.get("state", "visible") != "visible"
    hidden = {entry, *root.iter()} if is_hidden else hidden_in(root, Element(""))
    placed: list[Layer] = []
    for anchor in () if is_hidden else (one for one in root.iter() if one.tag.endswith("Anchor")):
        is_alone = "chartsheets/" in book.part_of(entry)
        whole = upright(0, 0, *CHART_SHEET_EMU) if is_alone else book.sheet(entry).placement(anchor)
        shapes = [*anchor, *children(anchor, "AlternateContent/Choice/*")]
        placed += [Layer(*one) for shape in shapes if _is_shape(shape) for one in leaves(shape, whole)]
    return Sheet(page, root, package.links(name) if name else {}, hidden, theme, _stacked(placed), None, book, entry)


def _is_shape(element: Element) -> bool:
    return local_name(element.tag) in ("sp", "pic", "grpSp", "graphicFrame")
