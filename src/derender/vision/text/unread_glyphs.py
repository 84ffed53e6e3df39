"""Letters of an unknown script in a word too short to be told for writing, which were fitted as heaps of shapes."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from derender.scene.base import Problem
from derender.scene.model import Scene
from derender.vision.text.writing import Writing

LEAST_SHAPES = 3  # in one letter's room; a marker or a right-angle sign is one or two
TALLEST, FARTHEST = 2.0, 0.4  # in heights of the text: a capital beside a small letter, and the gap between letters
SAME_INK_LEVELS = 60
MESSAGE = "This may be a letter of a script that was not read, such as Cyrillic. Name a recogniser with --ocr-model."


def stray_letters(scene: Scene, writing: Writing) -> Iterator[Problem]:
    if len(scene.shapes) < LEAST_SHAPES or not scene.texts:
        return
    blobs, written = writing.blobs, frozenset[int]().union(*writing.ink)
    boxes = np.array([shape.box for shape in scene.shapes])
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    for text in (text for text in scene.texts if text.angle == 0):
        x0, y0, x1, y1 = text.box
        gap = FARTHEST * text.height
        beside = blobs.index[max(0, int(y0)) : int(y1), max(0, int(x0 - gap)) : int(x1 + gap) + 1]
        for blob in (blobs.all[k] for k in np.unique(beside).tolist() if k >= 0 and k not in written):
            alike = np.abs(blobs.layers.palette[blob.layer] - text.color).max() < SAME_INK_LEVELS
            if alike and 0.6 * text.height <= blob.size <= TALLEST * text.height:
                held = ((middles >= blob.window[:2]) & (middles <= blob.window[2:])).all(axis=1)
                if np.count_nonzero(held) >= LEAST_SHAPES:
                    left, top, right, bottom = blob.window
                    yield Problem(code="unread_text", message=MESSAGE, box=(left, top, right, bottom))
