"""The words on a Gantt chart's bars. A bar is flat, so its own pixels show them better than the network does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.gantt.spans import Span
from derender.kinds.chart.page import HINTED, Page, box_window
from derender.scene.base import Box
from derender.scene.boxes import centre, extent, gap_to
from derender.scene.model import Text
from derender.vision.plotted.tints import commonest, distance
from derender.vision.text.detected import LineBox, read_line

RIM = 3  # px of a bar that its outline may take
INK_LEVELS = 70.0  # RGB distance of letters from their bar


def with_words_on(page: Page, spans: Sequence[Span]) -> Page:
    """With each line of text on a bar that was missed, or found only in part."""
    texts = list(page.texts)
    for span in spans:
        known = [text for text in texts if not gap_to(span.box, centre(text.box))]
        if len(known) < 2 and all(text.id != HINTED for text in known) and (text := _words_on(page, span.box, known)):
            texts = [*(one for one in texts if one not in known), text]
    return replace(page, texts=tuple(texts))


def _words_on(page: Page, box: Box, known: Sequence[Text]) -> Text | None:
    window = box_window(box, -RIM).within(page.window)
    if min(window.shape) < 6:
        return None
    patch = page.pixels[window.slices]
    ys, xs = np.nonzero(distance(patch, commonest(patch.reshape(-1, 3))) > INK_LEVELS)
    if len(xs) < 20 or (known and np.ptp(xs) < extent(known[0].box, True) + page.type_size / 2):
        return None
    middle = window.origin + complex(xs.min() + xs.max() + 1, 2 * ys.mean()) / 2
    text = read_line(page.pixels, LineBox(middle, float(np.ptp(xs)) + 2, 1.5 * page.type_size, 0), page.ocr_model)
    return text if text and text.confidence > 0.8 else None
