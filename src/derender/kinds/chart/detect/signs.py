"""Rows of plus and minus signs under a plot, which say what each group was given. They are told by their form."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median

import numpy as np

from derender.kinds.chart.detect.maps import Maps
from derender.scene.base import Array
from derender.scene.boxes import centre, gap_between, midpoint
from derender.scene.model import Text
from derender.scene.outline import heading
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
    words = [text for text in texts if not _MISREAD.issuperset(text.text)]
    signs = []
    for index, window in enumerate(windows, 1):
        box = window.x0, window.y0 + top, window.x1, window.y1 + top
        sign = window.y0 > 0 and 0.25 * size < window.shape[1] < 1.8 * size and _sign_of(labels[window.slices] == index)
        if sign and not any(_holds(word, centre(box)) for word in words) and _stands_apart(window, windows, size):
            signs.append(Text(text=sign, box=box, center=midpoint(box), width=window.shape[1], height=size))
    rows = [
        [one for one in signs if abs(one.center[1] - seed.center[1]) < 0.5 * size]
        for seed in signs
        if seed.text == PLUS
    ]
    kept = list(dict.fromkeys(one for row in rows if len(row) >= LEAST_SIGNS for one in row))
    if len(signs) == 1 and signs[0].box[1] - top < 2 * size and signs[0].width < size:  # the label of a control
        beside = [text for text in words if gap_between(text.box, signs[0].box) < 2 * size]
        # It may be an I on its side.
        turned = any(
            abs(text.angle) > 75 or (len(text.text) == 1 and text.center[1] > top + size / 2) for text in beside
        )
        kept = [] if turned or any(_holds(text, centre(signs[0].box)) for text in texts) else signs
    return [*(text for text in texts if text in words or not any(_holds(text, centre(one.box)) for one in kept)), *kept]


def is_sign(text: Text) -> bool:
    return text.text in (PLUS, MINUS)


def _holds(text: Text, at: complex) -> bool:
    """Whether a place is in a line of text, or just beside it."""
    step = (at - complex(*text.center)) / heading(text.angle)
    return abs(step.real) < text.width / 2 + 0.4 * text.height and abs(step.imag) < 0.8 * text.height


def _stands_apart(window: Window, others: Sequence[Window], size: float) -> bool:
    return all(one is window or gap_between(one, window) > 0.3 * size for one in others)


def _sign_of(ink: Array) -> str | None:
    height, width = ink.shape
    places = np.argwhere(ink) @ [1j, 1]
    moment = ((places - places.mean()) ** 2).sum() / max(float((np.abs(places - places.mean()) ** 2).sum()), 1e-6)
    if (width > 1.7 * height and ink.mean() > 0.8) or (abs(moment.imag) > 0.55 and ink.mean() > 0.35):  # or it slants
        return MINUS
    rows, columns = ink.mean(axis=1) > 0.85, ink.mean(axis=0) > 0.85
    crossed = height > 4 and 0.7 < width / height < 1.4 and rows[1:-1].any() and columns[1:-1].any()
    thin = not (rows[0] or rows[-1] or columns[0] or columns[-1]) and max(rows.mean(), columns.mean()) < 0.45
    return PLUS if crossed and thin and ink[~rows][:, ~columns].mean() < 0.25 else None
