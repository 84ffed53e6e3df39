"""The legends of filled samples in a figure's file, wherever they stand among its panels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from derender.kinds.chart.paths.drawn import LARGEST_MARKER_PX, THINNEST_PX, breadth, is_rectangle
from derender.scene.base import Box, Colour
from derender.scene.boxes import extent, gap_between, middle, overlap, span
from derender.scene.model import Text
from derender.sources.vector import Outline, Vector

NAME_GAP = 1.5  # text heights, from a sample to its name; more than any space between words
LINE_GAP = 0.6  # text heights, from a name to a second line of it
IN_LINE_PX = 2.0  # between the edges of samples that an illustrator has set by eye


def keys_of(vector: Vector) -> Iterator[tuple[str, Colour]]:
    """Equal rectangles in a row or a column, each in its own colour and with the whole of a name after it."""
    alike: dict[tuple[int, int], list[Outline]] = defaultdict(list)
    for one in vector.outlines:
        if one.paint.fill and THINNEST_PX < breadth(one) < LARGEST_MARKER_PX and is_rectangle(one):
            alike[round(extent(one.box, True)), round(extent(one.box, False))].append(one)
    for samples in alike.values():
        colours = [one.paint.fill for one in samples if one.paint.fill]
        in_line = np.ptp([one.box[:2] for one in samples], axis=0).min() < IN_LINE_PX
        if not (in_line and len(set(colours)) == len(samples) > 1):
            continue
        names = [text for one in samples for text in vector.texts if _follows(text, one.box)]
        others = [text for text in vector.texts if text not in names]
        if len(set(names)) == len(names) == len(samples) and all(_is_whole_name(one, others) for one in names):
            yield from zip((name.text for name in names), colours, strict=True)


def _follows(text: Text, box: Box) -> bool:
    level = abs(middle(text.box, False) - middle(box, False)) < text.height / 2
    return level and not text.angle and 0 <= text.box[0] - box[2] < NAME_GAP * text.height


def _is_whole_name(name: Text, others: Sequence[Text]) -> bool:
    """It has a letter, and no other words go on from it, in its line or in the next."""
    return any(map(str.isalpha, name.text)) and not any(
        _follows(text, name.box)
        or (
            gap_between(text.box, name.box) < LINE_GAP * name.height
            and overlap(span(text.box, True), span(name.box, True)) > 0
            and text.center[1] > name.center[1]
        )
        for text in others
    )
