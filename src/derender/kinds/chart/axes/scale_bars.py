"""Scale bars in the place of axes, as recordings of currents and of fluorescence have them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from derender.kinds.chart.axes.axis_fits import AxisFit, FittedTick
from derender.kinds.chart.axes.calibrate import Axes
from derender.kinds.chart.axes.scales import Line
from derender.kinds.chart.marks.model import Marks, along
from derender.kinds.chart.numbers import parse_quantity
from derender.kinds.chart.page import Page, box_window
from derender.scene.base import Box
from derender.scene.boxes import bounds, extent, gap_between, middle, span
from derender.vision.pixels import components
from derender.vision.plotted.tints import distance

_TIME = re.compile(r"[mµμun]?s(ec)?|min|h")
REACH, APART = 1.3, 3.0  # text heights from a bar to its label, and to the other bar


def scale_bar_axes(page: Page) -> Axes | None:
    """From a level bar that is labelled with a time, and an upright one beside it that is labelled in another unit."""
    pairs = product(_axis_fits(page, True), _axis_fits(page, False))
    close = [(x, y) for x, y in pairs if x.bar and y.bar and gap_between(x.bar, y.bar) < APART * page.type_size]
    _, windows, areas = components(page.maps.mask("line", 0.4))
    if len(close) != 1 or not windows:
        return None
    frame = bounds(
        box_window(one, 0.5 * page.type_size)
        for one, size in zip(windows, areas, strict=True)
        if size > 0.05 * areas.max()
    )
    return Axes(frame, {True: [close[0][0]], False: [close[0][1]]}, {})


def from_first_point(axes: Axes, marks: Marks) -> Axes:
    """A scale bar gives no origin, so that is put where the first series starts."""

    def shifted(axis_fit: AxisFit) -> AxisFit:
        line = replace(axis_fit.line, start=along(marks.data[0].marks[0].at, axis_fit.horizontal))
        return replace(
            axis_fit, line=line, ticks=tuple(replace(one, value=line.value(one.at)) for one in axis_fit.ticks)
        )

    return (
        replace(axes, axis_fits={way: list(map(shifted, some)) for way, some in axes.axis_fits.items()})
        if marks.data
        else axes
    )


def _axis_fits(page: Page, horizontal: bool) -> Iterator[AxisFit]:
    size = page.type_size
    labels = [(text, found) for text in page.texts if (found := parse_quantity(text.text)) and found[0] > 0]
    labels = [(text, found) for text, found in labels if bool(_TIME.fullmatch(found[1])) == horizontal]
    strokes = _strokes(page, horizontal) if labels else []
    for text, (value, unit) in labels:
        near = [box for box in strokes if gap_between(box, text.box) < REACH * size]
        near = [
            box
            for box in near
            if abs(middle(box, horizontal) - middle(text.box, horizontal)) < 0.5 * extent(box, horizontal)
        ]
        if bar := min(near, key=lambda box: gap_between(box, text.box), default=None):
            (start, end), doubt = _ends(page, bar, horizontal)
            line = Line(False, start, (end - start) / value * (1 if horizontal else -1))
            ticks = tuple(FittedTick(at, line.value(at), None) for at in (start, end))
            # An error in its length grows with every value, to a picture's width.
            precision = doubt * page.window.shape[horizontal] / (end - start) / 2
            yield AxisFit(
                horizontal,
                line,
                ticks,
                text.box,
                size,
                1,
                unit,
                drawn=False,
                ignored=(text,),
                precision=precision,
                bar=bar,
            )


def _strokes(page: Page, horizontal: bool) -> list[Box]:
    """The thin, straight ones that run one way."""
    inked = (distance(page.pixels, page.background) > 8 * page.faintest) & ~page.lettering
    length = round(1.2 * page.type_size) | 1
    kernel = np.ones((1, length) if horizontal else (length, 1), np.uint8)
    _, windows, _ = components(cv2.morphologyEx(inked.view(np.uint8), cv2.MORPH_OPEN, kernel).view(bool))
    return [(x0, y0, x1, y1) for x0, y0, x1, y1 in windows if min(x1 - x0, y1 - y0) < 0.6 * page.type_size]


def _ends(page: Page, bar: Box, horizontal: bool) -> tuple[tuple[float, float], float]:
    """With how far their distance may be out. A stroke's ink may overshoot by half its width, at a corner or a cap."""
    (start, end), width = span(bar, horizontal), extent(bar, not horizontal)
    if page.drawn:
        rules = page.drawn.rules(not horizontal)
        misses = np.abs(np.c_[rules.at, rules.low, rules.high] - (middle(bar, not horizontal), start, end)).max(axis=1)
        if misses.min(initial=np.inf) < width + 1:
            return (float(rules.low[misses.argmin()]), float(rules.high[misses.argmin()])), 0.01
    return (start + 0.4 * width, end - 0.4 * width), 0.5 + 0.3 * width
