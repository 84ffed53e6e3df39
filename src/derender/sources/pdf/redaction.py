"""A copy of a PDF for a program that takes its text, in which there is no text that the pages do not show."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence

import pypdfium2.raw as raw
from pypdfium2 import PdfDocument, PdfiumError, PdfPage

from derender.sources.glyphs import Glyph
from derender.sources.limits import InputError
from derender.sources.pdf.content import DEEPEST_FORM, address_of
from derender.sources.pdf.document import PDFIUM, opened
from derender.sources.pdf.sheet import Sheet

NOTICE_PT = 10  # the size of the type in which a page says that it was left out
_FONT = (
    "<< /Type /Font /Subtype /Type0 /BaseFont /Text /Encoding /Identity-H /ToUnicode 5 0 R /DescendantFonts [<<"
    " /Type /Font /Subtype /CIDFontType2 /BaseFont /Text /DW 1000"
    " /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>"
    " /FontDescriptor << /Type /FontDescriptor /FontName /Text /Flags 4 /FontBBox [0 -200 1000 800] /Descent -200 >>"
    " >>] >>"
)


def without_hidden_text(data: bytes) -> bytes:
    """A page that hides any text is replaced by one that has only the characters that show, each in its place.

    pdfium cannot take single characters out of a page. The other pages are left as they are. Raises InputError.
    """
    with opened(io.BytesIO(data)) as document, PDFIUM:
        typeset = {number: page for number in range(len(document)) if (page := _replacement(document, number))}
        if not typeset:
            return data
        try:
            return _with_pages(document, typeset)
        except PdfiumError:
            raise InputError("damaged", "The PDF's pages are damaged, and cannot be copied.") from None


def _with_pages(document: PdfDocument, replacements: Mapping[int, bytes]) -> bytes:
    """A new PDF is built, because pdfium crashes when it inserts a page into a damaged page tree."""
    with PdfDocument.new() as copy:
        if kept := [number for number in range(len(document)) if number not in replacements]:
            copy.import_pages(document, kept)
        for number, page in sorted(replacements.items()):
            with PdfDocument(page) as single:
                copy.import_pages(single, index=number)
        copy.save(data := io.BytesIO())
    return data.getvalue()


def _replacement(document: PdfDocument, number: int) -> bytes | None:
    """None for a page that shows all its text."""
    try:
        page = document[number]
        glyphs = Sheet(page).glyphs
        replacement = None if _shows_all(page, glyphs) else _typeset(glyphs, page.get_size())
        page.close()
    except (PdfiumError, InputError):
        words = f"Page {number + 1} is left out: it is damaged, or too large to tell which of its text shows."
        return _typeset(_notice(words), (NOTICE_PT * len(words), 3 * NOTICE_PT))
    return replacement


def _shows_all(page: PdfPage, glyphs: Sequence[Glyph]) -> bool:
    """Runs are counted as well as characters, since pdfium lists none of a run that is too small to draw."""
    text = page.get_textpage()
    codes = [raw.FPDFText_GetUnicode(text, k) for k in range(text.count_chars())]
    listed = {address_of(raw.FPDFText_GetTextObject(text, k)) for k in range(len(codes))}
    text.close()
    runs = page.get_objects(filter=[raw.FPDF_PAGEOBJ_TEXT], max_depth=DEEPEST_FORM)
    written = sum(not chr(min(code, 0x10FFFF)).isspace() for code in codes)
    return written == len(glyphs) and all(address_of(run.raw) in listed for run in runs)


def _notice(words: str) -> list[Glyph]:
    def glyph(character: str, x: float) -> Glyph:
        return Glyph(character, (x, NOTICE_PT, x + NOTICE_PT / 2, 2 * NOTICE_PT), complex(x, 2 * NOTICE_PT), NOTICE_PT)

    return [glyph(character, k * NOTICE_PT / 2) for k, character in enumerate(words)]


def _typeset(glyphs: Sequence[Glyph], size: tuple[float, float]) -> bytes:
    """A PDF of one page. Its font has no outlines, and only says which character each code is."""
    codes = {character: code for code, character in enumerate(dict.fromkeys(" " + "".join(g[0] for g in glyphs)), 1)}
    shows = []
    for glyph, after in zip(glyphs, [*glyphs[1:], None], strict=False):
        for character, origin, width in _cells(glyph, after):
            along, up = (glyph.em * width).conjugate(), 1j * glyph.em.conjugate()
            matrix = along.real, along.imag, up.real, up.imag, origin.real, size[1] - origin.imag
            shows.append(f"{' '.join(f'{number:.3f}' for number in matrix)} Tm <{codes[character]:04x}> Tj")
    meanings = (
        f"1 beginbfchar <{code:04x}> <{one.encode('utf-16-be').hex()}> endbfchar" for one, code in codes.items()
    )
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {size[0]:.3f} {size[1]:.3f}] /Contents 4 0 R"
        f" /Resources << /Font << /F {_FONT} >> >> >>",
        _stream(["BT /F 1 Tf", *shows, "ET"]),
        _stream(["begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange", *meanings, "endcmap"]),
    ]
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.5\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode()  # pdfium rebuilds the missing index.


def _cells(glyph: Glyph, after: Glyph | None) -> list[tuple[str, complex, float]]:
    """The character and the space that follows it, if one does, each with its origin and its width in ems."""
    width = max(glyph.advance, 0.1)
    step = (after.origin - glyph.origin) / glyph.em if after else 0j
    if after is None or abs(step.imag) > 0.5 or not 0 < step.real < width + 1:
        return [(glyph.character, glyph.origin, width)]
    if not after.parted:
        return [(glyph.character, glyph.origin, step.real)]
    width = min(width, 0.9 * step.real)
    return [(glyph.character, glyph.origin, width), (" ", glyph.origin + width * glyph.em, step.real - width)]


def _stream(lines: Sequence[str]) -> str:
    text = "\n".join(lines)
    return f"<< /Length {len(text)} >>\nstream\n{text}\nendstream"
