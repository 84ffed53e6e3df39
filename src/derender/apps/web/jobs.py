"""The work behind reading and exporting. It is done in a worker process, so each function yields its results."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from derender.apps.web import messages
from derender.apps.web.figures import formats_of, shown
from derender.kinds.registry import BY_MODEL
from derender.pipeline.api import options_from
from derender.pipeline.figures import read_figure
from derender.pipeline.formats import encode
from derender.pipeline.frames import frame_of
from derender.pipeline.opening import open_figures
from derender.pipeline.originals import Originals
from derender.pipeline.outputs import to_png
from derender.pipeline.views import beside, redraw
from derender.sources.files import identify, page_numbers
from derender.sources.inputs import open_source
from derender.sources.limits import InputError
from derender.sources.pages import ALL_PAGES, PageCrop, Pages

MOST_FIGURES = 100  # in one reply
PAGE_DPI = 110
WHOLE_PAGE = (0, 0, 1e6, 1e6)


def pages_of(path: Path) -> Iterator[int]:
    with path.open("rb") as file:
        yield from page_numbers(file, ALL_PAGES)


def read(path: Path, asked: messages.ReadRequest) -> Iterator[messages.Figure]:
    if asked.hints.kind == BY_MODEL:
        raise ValueError("The kind code is a model's, and is read only on the command line.")
    options = options_from(None, asked.hints, None, draft=asked.draft.encode() or None)
    pictures = open_figures(path, replace(options, pages=Pages.of(asked.page), figure=asked.figure))
    for count, picture in enumerate(pictures):
        if count == MOST_FIGURES:
            raise InputError("too_large", f"There are over {MOST_FIGURES} figures. Read them on the command line.")
        yield from map(shown, read_figure(replace(picture, name=asked.name), options))


def image(path: Path, asked: messages.ImageRequest) -> Iterator[bytes]:
    if asked.view == "redraw":
        yield to_png(redraw(asked.reading))
        return
    picture, (x0, y0, x1, y1) = Originals(path, path.parent).open(asked.reading), frame_of(asked.reading)
    yield to_png(
        picture.pixels[y0:y1, x0:x1] if asked.view == "picture" else beside(asked.reading, picture, asked.view)
    )


def export(path: Path, asked: messages.ExportRequest) -> Iterator[bytes]:
    yield encode(asked.reading, asked.format, None, lambda: Originals(path, path.parent).png(asked.reading))


def page(path: Path, asked: messages.PageRequest) -> Iterator[tuple[bytes, float | None]]:
    """A PNG, and if it is of a PDF its pixels to an inch."""
    with path.open("rb") as file:
        crop = PageCrop(WHOLE_PAGE, PAGE_DPI) if identify(file) == "PDF" else None
    pictures = open_source(path, Pages.of(asked.page), part=crop)
    if (picture := next((one for one in pictures if asked.figure in (None, one.figure)), None)) is None:
        raise ValueError("The file has no such picture.")
    yield to_png(picture.pixels), picture.dpi if crop else None


def usable_formats(asked: messages.Shown) -> Iterator[messages.Format]:
    """A kind's format may not hold every figure of it. The picture has no bearing on that, so a blank one stands in."""
    for format in formats_of(asked.reading):
        with suppress(ValueError):
            if format.name != "report":
                encode(asked.reading, format.name, None, lambda: to_png(np.zeros((1, 1, 3), np.uint8)))
            yield format
