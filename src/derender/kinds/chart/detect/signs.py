"""Rows of plus and minus signs under a plot, which say what each group was given. They are told by their form."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median

import numpy as np

from derender.kinds.chart.detect.maps import Maps
from derender.scene.base import Array
from derender.scene.boxes import area, centre, common, gap_between, gap_to, grown, midpoint
from derender.scene.model import Text
from derender.vision.pixels import Window, components
from derender.vision.plotted.tints import distance

PLUS, MINUS = "+", "−"
LEAST_SIGNS = 2  # in a row, one of them a plus
REACH = 10  # text heights under the plot
_MISREAD = set("+-−–—_十一二 .·tT†")


def with_signs(pixels: Array, maps: Maps, texts: Sequence[Text]) -> list[Text]:
    """With a text for each sign, in the place of whatever was read there."""
    plotted = np.flatnonzero((maps.grid("plot") > 0.5).mean(axis=1) > 0.15)
    if not len(plotted) or not texts:
        return list(texts)
    size, top = median(text.height for text in texts), round((plotted[-1] + 1) * maps.cell("plot"))
    strip = pixels[top : top + round(REACH * size)]
    if len(strip) < size:
        return list(texts)
    strength = distance(strip, np.median(strip[::3, ::3], axis=(0, 1)))
    labels, windows, _ = components(strength > max(60, 0.35 * strength.max()))
    words = [grown(text.box, 0.4 * size) for text in texts if not _MISREAD.issuperset(text.text)]
    signs = []
    for index, window in enumerate(windows, 1):
        box = window.x0, window.y0 + top, window.x1, window.y1 + top
        sign = 0.25 * size < window.shape[1] < 1.8 * size and _sign_of(labels[window.slices] == index)
        if sign and all(gap_to(word, centre(box)) for word in words) and _stands_apart(window, windows, size):
            signs.append(Text(text=sign, box=box, center=midpoint(box), width=window.shape[1], height=size))
    rows = [
        [one for one in signs if abs(one.center[1] - seed.center[1]) < 0.5 * size]
        for seed in signs
        if seed.text == PLUS
    ]
    kept = list(dict.fromkeys(one for row in rows if len(row) >= LEAST_SIGNS for one in row))
    return [*(text for text in texts if not any(area(common(text.box, one.box)) for one in kept)), *kept]


def is_sign(text: Text) -> bool:
    return text.text in (PLUS, MINUS)


def _stands_apart(window: Window, others: Sequence[Window], size: float) -> bool:
    return all(one is window or gap_between(one, window) > 0.3 * size for one in others)


def _sign_of(ink: Array) -> str | None:
    height, width = ink.shape
    if width > 1.7 * height and ink.mean() > 0.8:
        return MINUS
    rows, columns = ink.mean(axis=1) > 0.85, ink.mean(axis=0) > 0.85
    crossed = height > 4 and 0.7 < width / height < 1.4 and rows[1:-1].any() and columns[1:-1].any()
    thin = not (rows[0] or rows[-1] or columns[0] or columns[-1]) and max(rows.mean(), columns.mean()) < 0.45
    return PLUS if crossed and thin and ink[~rows][:, ~columns].mean() < 0.25 else None
