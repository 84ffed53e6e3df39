"""Marks drawn again, as a mask."""

from __future__ import annotations

from collections.abc import Iterable

import cv2
import numpy as np

from derender.draw.fixed import fixed
from derender.kinds.chart.marks.model import Mark, Trace, place_at
from derender.scene.base import Array
from derender.vision.plotted.markers import OUTLINES

SHIFT = 3  # OpenCV draws to an eighth of a pixel


def painted(
    traces: Iterable[Trace], upright: bool, shape: tuple[int, ...], size: float, background: Array | None = None
) -> Array:
    """All that the marks cover. Given the `background`, only the part of it that must be ink. `size` is the type's."""
    canvas = np.zeros(shape, np.uint8)
    for trace in traces:
        _paint(canvas, trace, upright, size, background)
    return canvas.view(bool)


def _fixed(places: Iterable[complex]) -> Array:
    return fixed(list(places), SHIFT)


def stretches(trace: Trace) -> list[list[Mark]]:
    """The parts of a line between its breaks."""
    parts: list[list[Mark]] = []
    for mark in trace.marks:
        if mark.gap or not parts:
            parts.append([])
        parts[-1].append(mark)
    return parts


def _paint(canvas: Array, trace: Trace, upright: bool, size: float, background: Array | None) -> None:
    style, firm = trace.style, background is not None
    blank = background is not None and (
        style.hatched or style.hollow or np.linalg.norm(np.array(style.color) - background) < 30
    )
    if trace.sort in ("bar", "box") and not blank:
        for mark in trace.marks:
            x0, y0, x1, y1 = (round(edge) for edge in mark.box(upright))
            side = firm * min(3, 1 + int(0.1 * mark.breadth))  # its breadth is no value, and is measured roughly
            dx, dy = (side, int(firm)) if upright else (int(firm), side)
            canvas[max(0, y0 + dy) : max(0, y1 - dy), max(0, x0 + dx) : max(0, x1 - dx)] = 1
    if trace.sort == "area":
        outline = [mark.at for mark in trace.marks] + [mark.base or 0 for mark in trace.marks[::-1]]
        cv2.fillPoly(canvas, [_fixed(outline)], (1,), shift=SHIFT)
    if trace.sort == "line" and not (firm and style.dash):
        parts = [[mark.at for mark in part] for part in stretches(trace)]
        width = 1 if firm else max(1, round(style.line_width))
        cv2.polylines(canvas, [_fixed(part) for part in parts], trace.closed, (1,), width, shift=SHIFT)
    if trace.sort == "scatter" and not style.marker:  # the lines of means
        half = place_at(0.5, 0, upright)
        cv2.polylines(
            canvas,
            [_fixed([m.at - half * m.breadth / (1 + firm), m.at + half * m.breadth / (1 + firm)]) for m in trace.marks],
            False,
            (1,),
            3 - 2 * firm,
            shift=SHIFT,
        )
    if style.marker and trace.marks and not firm:
        _paint_markers(canvas, trace)
    for mark in () if firm or trace.band else trace.marks:
        _paint_trimmings(canvas, mark, size)
    for mark in trace.marks if firm and style.hollow and trace.sort == "line" else ():  # its markers may hide it
        cv2.circle(
            canvas, _fixed([mark.at])[0].tolist(), round(0.5 * style.marker_size * 2**SHIFT), (0,), -1, shift=SHIFT
        )
    if firm and style.marker and not style.hollow:
        places = np.array([mark.at for mark in trace.marks])
        canvas[
            places.imag.astype(int).clip(0, len(canvas) - 1), places.real.astype(int).clip(0, canvas.shape[1] - 1)
        ] = 1


def _paint_markers(canvas: Array, trace: Trace) -> None:
    style, places = trace.style, np.array([mark.at for mark in trace.marks])
    widths = [mark.breadth if trace.sort == "scatter" and mark.breadth else style.marker_size for mark in trace.marks]
    shape = "circle" if style.marker in (None, "plus", "cross", "star") else style.marker
    outlines = fixed(places[:, None] + np.outer(widths, OUTLINES[shape]), SHIFT)
    for outline, middle, width in zip(outlines, fixed(places, SHIFT).tolist(), widths, strict=True):
        cv2.fillPoly(canvas, [outline], (1,), shift=SHIFT)
        cv2.circle(canvas, middle, round(0.45 * width * 2**SHIFT), (1,), -1, shift=SHIFT)


def _paint_trimmings(canvas: Array, mark: Mark, size: float) -> None:
    """Whiskers with the widest caps that they may have, and outliers."""
    for end in mark.whiskers:
        across = (1 if abs((end - mark.at).imag) > abs((end - mark.at).real) else 1j) * max(
            0.8 * size, 0.45 * mark.breadth
        )
        cv2.polylines(
            canvas, [_fixed([mark.at, end]), _fixed([end - across, end + across])], False, (1,), 2, shift=SHIFT
        )
    for outlier in mark.outliers:
        cv2.circle(canvas, _fixed([outlier])[0].tolist(), round(0.55 * size * 2**SHIFT), (1,), -1, shift=SHIFT)
