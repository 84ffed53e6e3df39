"""Socratic Chart's label removal, on a picture that we did not draw: the reader says where the printed values are."""

from __future__ import annotations

import cv2
import numpy as np

from derender.kinds.chart.structure import Chart
from derender.scene.base import Array
from derender.scene.model import Scene, Text

SAME_LEVELS = 24
HALO_PX = 2  # round a text's ink: its anti-aliasing, and the outline that some labels have


def printed_values(chart: Chart, scene: Scene) -> list[Text]:
    """A slice's ink also holds its name, which must stay."""
    printed = {id: point.printed for series in chart.series for point in series.points for id in point.ink}
    return [text for text in scene.texts if text.text and text.text in printed.get(text.id, "")]


def erased(pixels: Array, texts: list[Text]) -> Array:
    result = pixels.copy()
    for text in texts:
        size = text.width + 2 * HALO_PX, text.height + 2 * HALO_PX
        corners = np.rint(cv2.boxPoints((text.center, size, text.angle)) - 0.5).astype(np.int32)
        x0, y0 = (corners.min(axis=0) - 1).clip(0)
        x1, y1 = corners.max(axis=0) + 2
        window = result[y0:y1, x0:x1]
        hole = cv2.fillConvexPoly(np.zeros(window.shape[:2], np.uint8), corners - (x0, y0), (1,)) > 0
        window[hole] = _filled(window, hole)[hole]
    return result


def _filled(window: Array, hole: Array) -> Array:
    """Rules and the edges of bars run on through the hole, wherever a row or column has one colour at both its ends."""
    from scipy.ndimage import distance_transform_edt

    rows, columns = distance_transform_edt(hole, return_distances=False, return_indices=True)
    filled, usual = window[rows, columns].astype(int), np.median(window[~hole], axis=0)
    rarity = np.full(hole.shape, -1.0)
    for axes in ((0, 1), (1, 0)):
        lines, gaps = window.transpose(*axes, 2).astype(int), hole.transpose(axes)
        each, last = np.arange(len(lines)), gaps.shape[1] - 1
        before = lines[each, (gaps.argmax(axis=1) - 1).clip(0)]
        after = lines[each, (last + 1 - gaps[:, ::-1].argmax(axis=1)).clip(0, last)]
        # Where a rule crosses the background, both ways agree with themselves, and the rule is on top.
        rare = np.where(np.abs(before - after).max(axis=1) < SAME_LEVELS, np.abs(before - usual).max(axis=1), -1)
        wins = rare[:, None] > rarity.transpose(axes)
        np.copyto(filled.transpose(*axes, 2), before[:, None], where=wins[..., None])
        np.copyto(rarity.transpose(axes), rare[:, None], where=wins)
    return np.asarray(filled)
