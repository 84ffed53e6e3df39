"""The pictures, charts and tables in DOCX, PPTX and XLSX files."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import BinaryIO, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from derender.scene.base import Problem
from derender.scene.boxes import area, common
from derender.scene.words import one_line
from derender.sources.captions import CAPTION
from derender.sources.embedded.model import Embedded, StoredChart, StoredTable
from derender.sources.limits import InputError
from derender.sources.markup import local_name
from derender.sources.office.attributes import EMU_PER_PIXEL, EMU_PER_POINT, child, children, reference, whole_number
from derender.sources.office.charts import parse_chart
from derender.sources.office.cutting import cut_to
from derender.sources.office.geometry import SQUARE, outline_of
from derender.sources.office.package import Package
from derender.sources.office.sheets import Sheet, sheets_in
from derender.sources.office.shown import WHOLE, crop_of
from derender.sources.office.stacking import Shown, Stack
from derender.sources.office.tables import is_data_table, parse_table, text_in
from derender.sources.office.workbook import text_of
from derender.sources.pages import ALL_PAGES, Pages
from derender.sources.picture import Picture, passed_over, unpictured

MOST_FIGURES = 10_000
LOGO_EMU = 64 * EMU_PER_POINT  # a picture shown smaller than this both ways is a logo or an icon
NOTHING = 1e-6  # of a figure's area
# A label's box or the slide's edge may graze a chart's margin. Any more may hide a mark.
GRAZED = 0.003  # of its area
CHART_PX = (320, 1600), (240, 1200)  # the least and the most of the width and the height that a chart is laid out in
CELL_PX, CHARACTER_PX, LARGEST_TABLE_PX = 24, 7, 7000
Opener = Callable[[BinaryIO], Iterator[Picture]]


class Placement(NamedTuple):
    """One use of a picture, a chart or a table."""

    sheet: Sheet
    holder: Element
    caption: str
    parts: tuple[str, ...]  # that hold it. An SVG comes first, and then a raster of itself


def decode(file: BinaryIO, pages: Pages, open_picture: Opener) -> Iterator[Picture]:
    """A slide or a worksheet is a page. Its tables are numbered after its pictures and charts."""
    package = Package(file)
    for sheet in sheets_in(package, pages):
        stack = Stack(sheet.hidden, package, sheet.links)
        numbers = count(1)
        for placed in _placed_in(sheet):
            try:
                picture = _figure(package, placed, stack, open_picture)
            except InputError as error:
                picture = passed_over(error.code, error.reason)
            yield replace(picture, page=sheet.page, figure=next(numbers), caption=_caption(placed, picture))
        yield from (replace(one, page=sheet.page, figure=next(numbers)) for one in _cell_tables(sheet))


def embedded_files(file: BinaryIO) -> Iterator[tuple[int | None, int, bytes]]:
    """Each picture's page and number, with the file by which another program would know it."""
    package = Package(file)
    for sheet in sheets_in(package, ALL_PAGES):
        for figure, placed in enumerate(_placed_in(sheet), 1):
            if placed.parts and child(placed.holder, ".//chart") is None:
                yield sheet.page, figure, package.read(placed.parts[-1])


def numbered_holders(sheet: Sheet) -> list[tuple[int, Element]]:
    """The element that holds each picture, chart and table, with the number that `decode` gives it."""
    return [(number, placed.holder) for number, placed in enumerate(_placed_in(sheet), 1)]


def _placed_in(sheet: Sheet) -> Iterator[Placement]:
    for number, (holder, caption) in enumerate([*_holders(sheet), *_tables(sheet)], 1):
        if number > MOST_FIGURES:
            raise InputError("too_large", f"The document is past the limit of {MOST_FIGURES:,} figures.")
        uses = (one for tag in ("chart", "svgBlip", "blip", "imagedata") for one in children(holder, f".//{tag}"))
        yield Placement(
            sheet, holder, caption, tuple(sheet.links[id] for id in map(reference, uses) if id in sheet.links)
        )


def _holders(sheet: Sheet) -> Iterator[tuple[Element, str]]:
    """Each picture or chart, with the caption in its paragraph, the one after it or the one before it."""
    blocks = children(sheet.root, ".//p") if sheet.page is None else [sheet.root]
    seen: set[Element] = set()
    for k, block in enumerate(blocks):
        for part in block.iter():
            if part not in seen and _holds_one(part):
                seen.update(part.iter())
                near = blocks[k : k + 2] + blocks[max(k - 1, 0) : k] if len(blocks) > 1 else []
                yield part, _first_caption(near, sheet)


def _holds_one(part: Element) -> bool:
    is_holder = local_name(part.tag) in ("drawing", "pic", "pict", "graphicFrame")
    return is_holder and sum(local_name(inner.tag) in ("blip", "imagedata", "chart") for inner in part.iter()) == 1


def _tables(sheet: Sheet) -> Iterator[tuple[Element, str]]:
    """A slide's are held by their frames. A table's caption is above it more often than below."""
    if sheet.page is not None:
        frames = children(sheet.root, ".//graphicFrame")
        yield from ((one, "") for one in frames if any(map(is_data_table, children(one, "*/*/tbl"))))
        return
    for parent in sheet.root.iter():
        for k, part in enumerate(parent):
            if local_name(part.tag) == "tbl" and is_data_table(part):
                near = [*parent[max(k - 1, 0) : k], *parent[k + 1 : k + 2]]
                yield part, _first_caption([one for one in near if local_name(one.tag) == "p"], sheet)


def _first_caption(paragraphs: Sequence[Element], sheet: Sheet) -> str:
    return next(filter(CAPTION.match, (text_in(one, sheet.hidden) for one in paragraphs)), "")


def _caption(placed: Placement, picture: Picture) -> str:
    if picture.refusal and picture.refusal.code == "hidden":
        return ""
    return placed.caption or one_line(
        next((one.get("descr", "") for one in placed.holder.iter() if one.get("descr")), "")
    )


def _hidden() -> Picture:
    return passed_over("hidden", "The document does not show this: it is hidden, deleted, covered or off the slide.")


def _figure(package: Package, placed: Placement, stack: Stack, opener: Opener) -> Picture:
    holder, sheet = placed.holder, placed.sheet
    if not sheet.hidden.isdisjoint([holder, *children(holder, ".//blip")]):
        return _hidden()
    shown, size = shown_of(sheet, holder, stack)
    if shown.region.area < NOTHING or area(common(crop_of(holder), WHOLE)) <= 0:
        return _hidden()
    if child(holder, ".//chart") is not None:
        return _chart(package, placed, shown, size)
    if local_name(holder.tag) == "tbl":
        if shown.covered.area > 0:
            return passed_over("covered", "A floating shape may hide cells of this table. Export the document as PDF.")
        return _table(parse_table(holder, sheet.hidden), Shown())
    if (table := child(holder, "*/*/tbl")) is not None:
        return _table(parse_table(table, sheet.hidden, shown.region), shown)
    return _picture(package, placed, shown, opener)


def shown_of(sheet: Sheet, holder: Element, stack: Stack) -> tuple[Shown, tuple[float, float]]:
    """What shows of a figure, with its width and height in EMU, or nought where its place is not known."""
    shapes = [part for part in holder.iter() if part in sheet.layers]
    # A Word drawing may be a group of shapes with one picture among them.
    own = next((one for one in shapes if len(shapes) == 1 or child(one, ".//blip") is not None), None)
    if own is None:
        return Shown(outline_of(holder)), (0, 0)
    layer, layers, first = sheet.layers[own]
    width, height = np.hypot(*layer.placed[:2, :2]).tolist()
    return stack.shown(layer, layers[first:], sheet.edge), (width, height)


def _chart(package: Package, placed: Placement, shown: Shown, size: tuple[float, float]) -> Picture:
    """Only Office knows where it draws each mark, so of a chart that is partly covered any value may be hidden."""
    advice = "Export the document as PDF to read it."
    if shown.region.area < SQUARE.area - GRAZED:
        return passed_over("covered", f"A shape or the slide's edge hides part of this chart. {advice}")
    space = package.xml(next(iter(placed.parts), ""))
    if child(space, "chartData") is not None:
        return passed_over("native_chart", f"Office works this type of chart out as it draws it. {advice}")
    if (chart := parse_chart(space, placed.sheet.theme, placed.sheet.book)) is None:
        return passed_over("native_chart", "This chart shows no values, or has them only in another file.")
    width, height = (round(min(max(side / EMU_PER_PIXEL, a), b)) for side, (a, b) in zip(size, CHART_PX, strict=True))
    return _stored(chart, (width, height))


def _table(table: StoredTable | None, shown: Shown) -> Picture:
    if table is None:
        return _hidden()
    widths = [CELL_PX + CHARACTER_PX * max(map(len, column)) for column in zip(*table.rows, strict=True)]
    picture = _stored(table, (min(sum(widths), LARGEST_TABLE_PX), min(CELL_PX * len(table.rows), LARGEST_TABLE_PX)))
    if shown.region.area > SQUARE.area - GRAZED:
        return picture
    message = "A shape or the slide's edge hides part of this table. The cells there are left empty."
    return replace(picture, problems=(Problem(code="covered", message=message),))


def _cell_tables(sheet: Sheet) -> Iterator[Picture]:
    """The ranges of a worksheet that are formatted as tables."""
    if (book := sheet.book) is None or sheet.entry is None or sheet.entry in sheet.hidden:
        return
    try:
        for name, cells in book.tables(sheet.entry):
            rows = tuple(tuple(one_line(text_of(cell, book.from_1904)) for cell in row) for row in cells)
            yield (
                replace(_table(StoredTable(rows), Shown()), caption=one_line(name))
                if any(map(any, rows))
                else _hidden()
            )
    except InputError as error:
        yield passed_over(error.code, error.reason)


def _stored(figure: StoredChart | StoredTable, size: tuple[int, int]) -> Picture:
    return unpictured(Embedded("office", (figure,)), size)


def _picture(package: Package, placed: Placement, shown: Shown, opener: Opener) -> Picture:
    parts = placed.holder.iter()
    sizes = [whole_number(part.get(side)) for part in parts if part.get("cx") for side in ("cx", "cy")]
    if sizes and 0 < max(sizes) < LOGO_EMU and not placed.caption:
        return passed_over("logo", "This is small and has no caption, as a logo.")
    if not placed.parts:
        return passed_over("linked_picture", "This picture is in another file, which is not opened.")
    if placed.parts[0].lower().endswith((".emf", ".wmf")):
        return passed_over("metafile", "This is a Windows metafile. Export the document as PDF to read it.")
    if shown.outline is None:
        return passed_over("covered", "This picture is cropped to a free shape. Export the document as PDF to read it.")
    picture = next(opener(io.BytesIO(package.read(placed.parts[0]))))
    return cut_to(replace(picture, scanned=False), crop_of(placed.holder), shown)
