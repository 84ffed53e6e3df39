"""Enriching a docling document with the readings of its pictures."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

import derender
from derender.apps.plugins.office import OfficeFigures, file_digest
from derender.apps.plugins.passages import is_wanted, passage
from derender.kinds.chart.formats.tables import show, wide
from derender.kinds.chart.formats.text import plain
from derender.kinds.chart.structure import Chart
from derender.pipeline.reading import Reading
from derender.sources.limits import InputError, blaming
from derender.sources.raster import decoded_image

if TYPE_CHECKING:
    from docling_core.types.doc import DoclingDocument, PictureItem, TableData

CREATOR = "derender"
OFFICE_TYPES = ("wordprocessingml", "presentationml", "ms-word", "ms-powerpoint")  # in the type of its origin


def enrich_docling(
    document: DoclingDocument, *, partial: bool = True, source: str | os.PathLike[str] | bytes | None = None
) -> DoclingDocument:
    """Give each picture's `meta` its table or its diagram's code, and return the same document.

    The document must have kept its pictures' images. A checked chart becomes `tabular_chart`. Any other reading is
    added to `description`, marked if it is not checked; with `partial=False` those are left out. What a picture
    already has is kept. A document that was converted from DOCX or PPTX needs that file as `source`, since docling
    keeps the whole of a picture that its author has cropped. Raises ValueError if that is lacking, or if the document
    has pictures and no image of any.
    """
    images = [picture.get_image(document) for picture in document.pictures]
    if images and not any(images):
        raise ValueError("The document has no images of its pictures. Convert it with generate_picture_images=True.")
    figures = _office_figures(document, source) if images else None
    for picture, image in zip(document.pictures, images, strict=True):
        own = figures.take(_pixel_digest(image)) if figures and image else None
        fields = picture.meta and (picture.meta.tabular_chart, picture.meta.description)
        if image and not any(field and field.get_custom_part().get(f"{CREATOR}__readings") for field in fields or ()):
            readings = derender.read_all(image) if own is None else own
            _enrich(picture, [reading for reading in readings if is_wanted(reading, partial)])
    return document


def _office_figures(document: DoclingDocument, source: str | os.PathLike[str] | bytes | None) -> OfficeFigures | None:
    if not (document.origin and any(type in document.origin.mimetype for type in OFFICE_TYPES)):
        return None
    if source is None:
        raise ValueError("Give the DOCX or PPTX file as `source`. Only that tells what its author has cropped away.")
    if not isinstance(source, bytes):
        with blaming(os.fspath(source)):
            source = Path(source).read_bytes()
    return OfficeFigures(source, derender.read_all(source), _key_of_file)


def _pixel_digest(image: Image.Image) -> bytes:
    """docling saves each picture again, so only its pixels stay the same."""
    return file_digest(image.convert("RGB").tobytes())


def _key_of_file(data: bytes) -> bytes:
    try:
        return _pixel_digest(decoded_image(data))
    except InputError:
        return b""


def _enrich(picture: PictureItem, readings: Sequence[Reading]) -> None:
    from docling_core.types.doc import DescriptionMetaField, PictureMeta, TabularChartMetaField

    if not readings:
        return
    meta, chart = picture.meta or PictureMeta(), readings[0].structure
    field: DescriptionMetaField | TabularChartMetaField
    if len(readings) == 1 and readings[0].status == "checked" and isinstance(chart, Chart) and not meta.tabular_chart:
        table = _table(chart)
        field = meta.tabular_chart = TabularChartMetaField(title=chart.title, chart_data=table, created_by=CREATOR)
    else:
        field = meta.description = meta.description or DescriptionMetaField(text="", created_by=CREATOR)
        field.text = "\n\n".join(filter(None, (field.text, *map(passage, readings))))
    # On `meta` itself, a custom field would be dumped into the Markdown.
    field.set_custom_field(CREATOR, "readings", [reading.model_dump(mode="json") for reading in readings])
    picture.meta = meta


def _table(chart: Chart) -> TableData:
    """docling writes these cells into Markdown as they are."""
    from docling_core.types.doc import TableCell, TableData

    header, rows = wide(chart)
    cells = [
        TableCell(
            text=plain(text).replace(r"\|", "|"),  # it escapes bars itself
            start_row_offset_idx=i,
            end_row_offset_idx=i + 1,
            start_col_offset_idx=j,
            end_col_offset_idx=j + 1,
            column_header=i == 0,
            row_header=j == 0 < i,
        )
        for i, row in enumerate([header, *([show(cell) for cell in row] for row in rows)])
        for j, text in enumerate(row)
    ]
    return TableData(table_cells=cells, num_rows=len(rows) + 1, num_cols=len(header))
