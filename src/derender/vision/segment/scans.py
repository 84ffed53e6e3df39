"""A scanned page: straightened, and its figures found among its text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from derender.scene.base import Array, Box
from derender.scene.boxes import centre, extent, gap_between, gap_to, grown, overlap, scaled_box, span
from derender.scene.deskew import Deskew
from derender.sources.layout import VIEW_SCALE, Line, PageView, drawings
from derender.sources.picture import Picture
from derender.vision.diagram.inputs import scaled
from derender.vision.documents.tilt import find_tilt, turned
from derender.vision.pixels import Window, components
from derender.vision.segment.page import find_figures
from derender.vision.text.boxes import recognise_box

LEAST_LINES = 5  # long ones, for a picture to be a page of text
BODY_EM_PT = 10.0  # the usual type is taken to be this large, which gives the scan a scale
MOST_CAPTION_LINES = 8


def figures_in_scan(picture: Picture, ocr_model: Path | None) -> list[Picture]:
    """The picture itself, if it is no page of text. It has the page's tilt in any case, if that is a PDF's."""
    turn = find_tilt(picture.pixels).degrees
    pixels = turned(picture.pixels, turn)
    pieces = np.array(components(_ink(pixels))[1], float).reshape(-1, 4)
    heights = pieces[:, 3] - pieces[:, 1]
    if np.count_nonzero(heights >= 5) < 30 * LEAST_LINES:
        return [picture]
    em = 1.8 * float(np.median(heights[heights >= 5]))  # most letters are as high as an x
    scale, tilted = em / BODY_EM_PT, replace(picture, tilt=turn)
    large = (heights > 1.6 * em) | ((pieces[:, 2] - pieces[:, 0] > 2.5 * em) & (heights < 0.3 * em))
    lines = [Line(scaled_box(box, 1 / scale), BODY_EM_PT, "") for box in _rows(pieces[~large], em, pixels.shape[:2])]
    if sum(line.is_long for line in lines) < LEAST_LINES:
        return [tilted if picture.dpi else picture]
    page: Box = (0, 0, picture.size[0] / scale, picture.size[1] / scale)
    # What touches the scan's edge is the shadow of the paper's.
    graphics = [box for box in map(tuple, (pieces[large] / scale).tolist()) if not _is_at_edge(box, page)]
    shrink = min(1.0, VIEW_SCALE / scale)
    view = PageView(
        scaled(pixels, shrink),
        scale * shrink,
        graphics,
        drawings(graphics, page),
        lambda boxes: _with_captions(lines, boxes, pixels, scale, ocr_model),
    )
    regions = [region for region in find_figures(view, ocr_model) if not region.is_logo]
    to_file = Deskew(turn, picture.size, undo=True)
    return [
        replace(
            tilted,
            figure=number,
            sole=picture.sole and len(regions) == 1,
            box=to_file.box(scaled_box(region.box, scale)),
            caption=region.caption,
            panels=tuple(one.mapped(lambda box: to_file.box(scaled_box(box, scale))) for one in region.panels),
        )
        for number, region in enumerate(regions, 1)
    ]


def _ink(pixels: Array) -> Array:
    darkest = cv2.min(cv2.min(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
    return np.asarray(darkest < 0.72 * np.quantile(darkest[::8, ::8], 0.8))


def _is_at_edge(box: Box, page: Box) -> bool:
    return min(box[0], box[1], page[2] - box[2], page[3] - box[3]) < 2


def _rows(letters: Array, em: float, shape: tuple[int, ...]) -> Iterator[Window]:
    """Letters that stand side by side. Specks are left out."""
    mask = np.zeros(shape, np.uint8)
    for x0, y0, x1, y1 in letters[(letters[:, 2:] - letters[:, :2]).max(axis=1) > 0.2 * em].astype(int).tolist():
        mask[y0:y1, x0:x1] = 1
    joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((1, round(1.1 * em) | 1), np.uint8))
    yield from components(joined.view(bool))[1]


def _with_captions(
    lines: Sequence[Line], found: Sequence[Box], pixels: Array, scale: float, ocr_model: Path | None
) -> list[Line]:
    """Only the few wide lines just below and above each drawing are recognised."""
    wide = [line for line in lines if extent(line.box, True) > 3 * line.em and extent(line.box, False) < 1.6 * line.em]
    wide = [line for line in wide if all(gap_to(box, centre(line.box)) for box in found)]
    wanted: set[Line] = set()
    for box in found:
        column = [line for line in wide if overlap(span(line.box, True), span(box, True)) > 0]
        near = sorted(column, key=lambda line, box=box: gap_between(line.box, box))  # type: ignore[misc]
        wanted |= {line for line in near[:MOST_CAPTION_LINES] if gap_between(line.box, box) < 10 * line.em}

    def read(line: Line) -> Line:
        x0, y0, x1, y1 = grown(scaled_box(line.box, scale), 1)
        box = x0, y0, x1 + 0.5 * line.em * scale, y1  # with its full stop, which is as small as a speck
        at = centre(box)
        readings = recognise_box(pixels, (at.real, at.imag), extent(box, True), extent(box, False), 0, ocr_model)
        return line._replace(text=readings[0].text.strip()) if readings else line

    return [read(line) if line in wanted else line for line in lines]
