"""A drawing of each stage of reading a chart, for `--debug`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from derender.kinds.chart.axes.calibrate import Axes, calibrate_axes
from derender.kinds.chart.detect.channels import ATTRIBUTES
from derender.kinds.chart.detect.layout import Layout, detect_layout, with_labels_parted
from derender.kinds.chart.detect.maps import Maps
from derender.kinds.chart.hints import ChartHints
from derender.kinds.chart.marks.fit import fit_marks
from derender.kinds.chart.marks.model import Marks, place_at
from derender.kinds.chart.page import Page
from derender.kinds.chart.plot import make_plot
from derender.scene.base import Array, Box, Colour

MAP_COLOURS: dict[str, Colour] = {
    "plot": (240, 240, 255), "area": (255, 235, 190), "band": (255, 215, 235), "pie": (255, 235, 190),
    "cells": (200, 170, 120), "bar": (190, 245, 190), "box": (170, 230, 255), "annotation": (190, 190, 120),
    "grid": (170, 170, 170), "rule": (130, 80, 0), "key": (0, 190, 190), "text": (0, 140, 255), "edge": (0, 140, 0),
    "line": (255, 140, 0), "whisker": (150, 60, 255), "median": (255, 0, 140), "whisker_end": (0, 0, 0),
    "x_tick": (255, 0, 255), "y_tick": (255, 0, 255), "marker": (255, 0, 0),
}  # fmt: skip
SERIES_COLOURS: Sequence[Colour] = (
    (230, 0, 0), (0, 90, 255), (0, 160, 0), (210, 0, 210), (255, 130, 0), (0, 170, 170), (110, 60, 0),
    (90, 0, 170), (90, 90, 90),
)  # fmt: skip


def draw_stages(page: Page) -> Iterator[tuple[str, Array]]:
    page = with_labels_parted(page)
    yield "chart-maps", draw_maps(page.pixels, page.maps)
    layout = detect_layout(page)
    yield "chart-layout", _draw_layout(page, layout)
    if layout.frame:
        axes = calibrate_axes(page, layout, ChartHints())
        yield "chart-axes", _draw_axes(page, axes)
        plot = make_plot(page, axes.frame, layout.legend)
        if plot.maps is not page.maps:
            yield "chart-marker-maps", draw_maps(page.pixels, plot.maps)
        yield "chart-marks", _draw_marks(page, fit_marks(plot, axes))


def _faded(pixels: Array) -> Array:
    return cv2.convertScaleAbs(pixels, alpha=0.35, beta=165)


def _at(place: complex) -> tuple[int, int]:
    return int(place.real), int(place.imag)


def _outline(image: Array, box: Box, colour: Colour) -> None:
    cv2.rectangle(image, (int(box[0]), int(box[1])), (int(box[2]), int(box[3])), colour)


def _label(image: Array, text: str, at: complex, colour: Colour, page: Page) -> None:
    cv2.putText(image, text, _at(at), cv2.FONT_HERSHEY_SIMPLEX, max(0.3, page.type_size / 40), colour, 1, cv2.LINE_AA)


def draw_maps(pixels: Array, maps: Maps) -> Array:
    image = _faded(pixels).astype(np.float32)
    for name, colour in MAP_COLOURS.items():
        image += (maps.image(name)[..., None] / np.float32(255 if name != "plot" else 600)) * (colour - image)
    return image.astype(np.uint8)


def _draw_layout(page: Page, layout: Layout) -> Array:
    image, roles = _faded(page.pixels), ATTRIBUTES["text_role"]
    for text in page.texts:
        role = int(np.argmax([page.probability(text, one) for one in roles]))  # type: ignore[arg-type]
        _outline(image, text.box, SERIES_COLOURS[role])
        _label(
            image,
            f"{str(roles[role])[0]}:{text.text}",
            complex(text.box[0], text.box[1] - 1),
            SERIES_COLOURS[role],
            page,
        )
    for box in filter(None, (layout.frame, *layout.other_frames, *(entry.box for entry in layout.legend))):
        _outline(image, box, (0, 0, 0))
    return image


def _draw_axes(page: Page, axes: Axes) -> Array:
    image = _faded(page.pixels)
    for horizontal, axis_fits in axes.axis_fits.items():
        start, end = axes.frame[horizontal::2]
        for tick in (tick for axis_fit in axis_fits for tick in axis_fit.ticks):
            colour = SERIES_COLOURS[tick.value is not None]
            cv2.line(image, _at(place_at(tick.at, start, horizontal)), _at(place_at(tick.at, end, horizontal)), colour)
            _label(
                image,
                "?" if tick.value is None else f"{tick.value:g}",
                place_at(tick.at, start, horizontal),
                colour,
                page,
            )
    return image


def _draw_marks(page: Page, marks: Marks) -> Array:
    image = _faded(page.pixels)
    for index, trace in enumerate(marks.traces):
        colour = SERIES_COLOURS[index % len(SERIES_COLOURS)]
        if trace.sort in ("line", "area"):
            cv2.polylines(image, [np.array([_at(mark.at) for mark in trace.marks])], trace.closed, colour)
        for mark in trace.marks:
            if trace.sort in ("bar", "box"):
                _outline(image, mark.box(marks.upright), colour)
            for end in mark.whiskers:
                cv2.drawMarker(image, _at(end), colour, cv2.MARKER_TILTED_CROSS, 2 if trace.band else 7)
            if not trace.smooth:
                cv2.circle(image, _at(mark.at), max(2, round(page.type_size / 6)), colour, -1)
        name = trace.entry.name if trace.entry else ""
        _label(
            image,
            f"{trace.role} {trace.sort} {len(trace.marks)} {name}",
            complex(4, (index + 1) * max(11, page.type_size)),
            colour,
            page,
        )
    return image
