"""Finding a diagram editor's source: in a file of its own, or in the PNG or the SVG that the editor exported.

A picture whose source is damaged or past a limit is still a picture, so there the source is only passed over.
"""

from __future__ import annotations

import base64
import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

from derender.scene.base import Box
from derender.scene.boxes import bounds, extent, grown
from derender.scene.words import one_line
from derender.sources.embedded import drawio
from derender.sources.embedded.common import MOST_SOURCE_BYTES, inflated, too_large
from derender.sources.embedded.excalidraw import parse_scene
from derender.sources.embedded.model import Application, Embedded, StoredDiagram
from derender.sources.limits import InputError
from derender.sources.pages import Pages
from derender.sources.picture import Picture, passed_over, unpictured
from derender.sources.text import decode_text

MOST_PAGES_TRIED = 20  # against one picture
MOST_CHUNKS = 100_000
LONGEST_SIDE_PX = 7000  # of a diagram with no picture, which is otherwise laid out at a pixel to a unit
MARGIN = 30  # units round it, in which an edge that leaves a shape turns back
DRAWIO_KEYS, EXCALIDRAW_KEY = (b"mxfile", b"mxGraphModel"), b"application/vnd.excalidraw+json"
_PAYLOAD = re.compile(rb"<!-- payload-start -->\s*+([A-Za-z0-9+/=\s]*+)<!-- payload-end -->")


def decode(file: BinaryIO, application: Application, pages: Pages) -> Iterator[Picture]:
    """Each page of a source file."""
    if len(data := file.read(MOST_SOURCE_BYTES + 1)) > MOST_SOURCE_BYTES:
        raise too_large(f"{MOST_SOURCE_BYTES // 10**6} MB")
    if application == "excalidraw":
        yield from _laid_out(application, parse_scene(data))
        return
    own = drawio.Pages(re.sub(r"^\s*<\?xml[^>]*>", "", decode_text(data)).encode())
    for page in pages.among(len(own)) if len(own) > 1 else range(1, len(own) + 1):
        try:
            pictures = list(_laid_out(application, own.diagram(page - 1)))
        except InputError as error:
            pictures = [passed_over(error.code, error.reason)]
        for picture in pictures:
            yield replace(picture, page=page if len(own) > 1 else None, caption=one_line(own.name(page - 1)))


def room_of(diagram: StoredDiagram) -> Box:
    """All that it may draw, with a margin."""
    labels = [one.label.box for one in diagram.vertices if one.label.lines]
    places = [at for one in diagram.connectors for at in (one.start.at, *one.waypoints, one.end.at) if at is not None]
    boxes = [*(one.box for one in diagram.vertices), *labels, *((z.real, z.imag, z.real, z.imag) for z in places)]
    return grown(bounds(boxes), MARGIN)


def _laid_out(application: Application, diagram: StoredDiagram) -> Iterator[Picture]:
    """Nothing, for a page with no shapes."""
    if diagram.vertices:
        width, height = (extent(room_of(diagram), way) for way in (True, False))
        scale = min(1, LONGEST_SIDE_PX / max(width, height))
        yield unpictured(Embedded(application, (diagram,)), (math.ceil(width * scale), math.ceil(height * scale)))


def in_png(file: BinaryIO) -> Embedded | None:
    """The chunks are walked here, since Pillow takes none that draw.io has compressed in its own way."""
    file.seek(8)
    for _ in range(MOST_CHUNKS):
        if len(head := file.read(8)) < 8 or head[4:] == b"IEND":
            break
        length, type = int.from_bytes(head[:4]), head[4:]
        if type not in (b"tEXt", b"zTXt") or length > MOST_SOURCE_BYTES:
            file.seek(length + 4, io.SEEK_CUR)
            continue
        key, _, text = file.read(length + 4)[:-4].partition(b"\0")
        with suppress(InputError):
            if key == EXCALIDRAW_KEY:
                return _pictured("excalidraw", [parse_scene(text.decode("latin-1").encode())])
            if key in DRAWIO_KEYS:
                # Java escaped the compressed ones, and writes a space as a plus.
                return _from_drawio(inflated(text[1:]).replace(b"+", b" ") if type == b"zTXt" else text)
    return None


def in_svg(data: bytes, content: str) -> Embedded | None:
    """`content` is its root's attribute of that name."""
    with suppress(ValueError):
        if content.lstrip().startswith(("<", "%")):
            return _from_drawio(content.encode())
        if content:
            return _from_drawio(base64.b64decode(content))
        if b"payload-type:" + EXCALIDRAW_KEY in data and (found := _PAYLOAD.search(data)):
            # From its version 2 the payload's characters are bytes, and before that they are in UTF-8.
            is_bytes, payload = bool(re.search(rb"payload-version:[2-9]", data)), base64.b64decode(found[1])
            return _pictured("excalidraw", [parse_scene(payload.decode("latin-1").encode() if is_bytes else payload)])
    return None


def _from_drawio(data: bytes) -> Embedded | None:
    pages = drawio.Pages(data)
    return _pictured("drawio", [pages.diagram(k) for k in range(min(len(pages), MOST_PAGES_TRIED))])


def _pictured(application: Application, diagrams: list[StoredDiagram]) -> Embedded | None:
    drawn = tuple(one for one in diagrams if one.vertices)
    return Embedded(application, drawn, pictured=True) if drawn else None
