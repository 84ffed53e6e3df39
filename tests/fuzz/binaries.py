"""Small valid files of each binary format. A target takes one as Latin-1 text, in which a character is a byte."""

import gzip
import io
import zipfile
import zlib
from urllib.parse import quote

import editors
import pillow_heif
from fuzz import seeds
from hiding import HIDINGS, SHOWN, pdf_with
from PIL import Image


def as_text(files):
    return [data.decode("latin-1") for data in files]


def zipped(parts, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in parts:
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return data.getvalue()


def _saved(image, format, **options):
    image.save(data := io.BytesIO(), format, **options)
    return data.getvalue()


def _heic(image):
    pillow_heif.from_pillow(image).save(data := io.BytesIO())
    return data.getvalue()


def _packed_pdf(content):
    """As programs write one: with a compressed stream, and a table of where each object starts."""
    packed = zlib.compress(content.encode())
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R 3 0 R]/Count 2>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 90 60]/Rotate 90/Contents 4 0 R/Resources<</XObject<</I 5 0 R>>>>>>",
        b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(packed), packed),
        b"<</Subtype/Image/Width 8/Height 6/BitsPerComponent 8/ColorSpace/DeviceRGB/Filter/DCTDecode/Length %d>>"
        b"stream\n%b\nendstream" % (len(_JPEG), _JPEG),
    ]
    data, table = b"%PDF-1.4\n", b"xref\n0 6\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    return data + table + b"trailer<</Size 6/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % len(data)


_IMAGE = Image.radial_gradient("L").resize((8, 6)).convert("RGB")
_FRAMES = {"save_all": True, "append_images": [_IMAGE.rotate(180)]}
_TURNED = Image.Exif()
_TURNED[274] = 6
_JPEG = _saved(_IMAGE, "JPEG", exif=_TURNED, optimize=True)

RASTERS = [
    _JPEG,
    _saved(_IMAGE.convert("CMYK"), "JPEG", progressive=True),
    _saved(_IMAGE.convert("P"), "PNG", transparency=0),
    _saved(_IMAGE.convert("RGBA"), "PNG", **_FRAMES),
    _saved(_IMAGE, "GIF", **_FRAMES),
    _saved(_IMAGE, "BMP"),
    _saved(_IMAGE, "WEBP", lossless=True),
    _saved(_IMAGE, "TIFF", compression="tiff_lzw", **_FRAMES),
    _saved(_IMAGE.convert("F"), "TIFF"),
    _saved(_IMAGE, "AVIF"),
    _heic(_IMAGE),
]
PDF_CONTENTS = [
    f"{SHOWN} {HIDINGS['a layer that is off']} /Form Do q {HIDINGS['a clip that is no rectangle']} Q",
    "q 1 0 0 1 5 5 cm [3 2] 1 d 2 w 20 20 m 30 90 60 120 200 40 c S 40 40 50 30 re B Q "
    "q 90 0 0 60 100 100 cm BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID 00ff40c0> EI Q "
    "BT /F 9 Tf 2 Tc 0 1 -1 0 20 60 Tm [(Dose) -900 (10)] TJ 1 0 0 1 20 8 Tm (Figure 1. Mean.) Tj ET",
]
PDFS = [*map(pdf_with, PDF_CONTENTS), _packed_pdf("q 60 0 0 45 9 9 cm /I Do Q 5 5 m 80 50 l S")]
ARCHIVES = [zipped(parts, zipfile.ZIP_DEFLATED) for parts in seeds.OFFICE.values()]
_EXCALIDRAW_KEY = "application/vnd.excalidraw+json"
_PACKED_DRAWIO = editors.drawio(editors.CELLS, compressed=True)
# The ways in which the editors compress a source, and put it in a picture.
PACKED_SOURCES = [
    _PACKED_DRAWIO.encode(),
    editors.png(_IMAGE, "mxfile", quote(_PACKED_DRAWIO)),
    editors.png(_IMAGE, "mxGraphModel", packed=editors.deflated(quote(editors.model()))),
    editors.png(_IMAGE, _EXCALIDRAW_KEY, editors.wrapped(editors.excalidraw())),
    editors.svg(metadata=editors.payload(editors.excalidraw())),
    gzip.compress(seeds.SVG.encode(), mtime=0),
]
