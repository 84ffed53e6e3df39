"""Writing words on a copy of a PDF, by which a place can be found again in the text that is taken from it."""

from __future__ import annotations

import ctypes
import io
from collections.abc import Sequence
from typing import NamedTuple

import pypdfium2.raw as raw

from derender.sources.pdf.document import PDFIUM, opened

DEVICE_PX = 10_000
TYPE_PT = 2.0  # small enough not to run into the figure's own labels


class Stamp(NamedTuple):
    word: str
    page: int  # from 1
    across: float  # as shares of the page, from its top left corner as it is shown
    down: float


def stamped(data: bytes, stamps: Sequence[Stamp]) -> bytes:
    """The pages' own content is left as it is."""
    if not stamps:
        return data
    with opened(io.BytesIO(data)) as document, PDFIUM:
        for stamp in stamps:
            page, x, y = document[stamp.page - 1], ctypes.c_double(), ctypes.c_double()
            at = round(stamp.across * DEVICE_PX), round(stamp.down * DEVICE_PX)
            raw.FPDF_DeviceToPage(page, 0, 0, DEVICE_PX, DEVICE_PX, 0, *at, x, y)
            text = raw.FPDFPageObj_NewTextObj(document, b"Helvetica", TYPE_PT)
            wide = ctypes.create_string_buffer(f"{stamp.word}\0".encode("utf-16-le"))
            raw.FPDFText_SetText(text, ctypes.cast(wide, ctypes.POINTER(ctypes.c_ushort)))
            # Level as the page is shown, or it is taken for a column of single letters.
            along = 1j ** (page.get_rotation() // 90)
            raw.FPDFPageObj_Transform(text, along.real, along.imag, -along.imag, along.real, x.value, y.value)
            raw.FPDFPage_InsertObject(page, text)
            page.gen_content()
            page.close()
        document.save(copy := io.BytesIO())
    return copy.getvalue()
