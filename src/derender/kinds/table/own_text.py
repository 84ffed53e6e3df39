"""A vector file's own characters in the place of a table's recognised lines."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from derender.kinds.table.verify import SURE
from derender.scene.base import Array
from derender.scene.boxes import grown
from derender.scene.model import Text
from derender.sources.vector import Vector
from derender.vision.documents.lettering import own_texts

# The middle of the widest letter lies this far inside its line's end. More is left for a sign that is an outline.
END_REACH = 0.9  # text heights
CENTRE_SLACK_PX = 1.0  # A dash's ink is so thin that its centre may miss the box that was measured.


def spell_from_file(recognised: Sequence[Text], vector: Vector, pixels: Array, height: float) -> list[Text]:
    """The same lines, each with the characters that the file has there, if those account for all of it.

    The file's own lines may run across cells, so they are taken apart.
    """
    own = own_texts(recognised, vector, pixels)[0]
    letters = [
        (letter, number)
        for number, text in enumerate(own)
        for letter, _ in zip(text.text, text.characters, strict=True)
    ]
    places = np.array([at for text in own for at in text.characters]).reshape(-1, 2)

    def spelt(line: Text) -> Text:
        box = grown(line.box, CENTRE_SLACK_PX)
        inside = np.flatnonzero((places >= box[:2]).all(axis=1) & (places <= box[2:]).all(axis=1))
        along = places[inside, 1] * -1 if line.angle < -45 else places[inside, 0]
        if not len(inside) or np.ptp(along) < line.width - 2 * END_REACH * height:
            return line
        runs: dict[int, str] = {}
        for letter, number in (letters[k] for k in inside[np.argsort(along, kind="stable")]):
            runs[number] = runs.get(number, "") + letter
        words = " ".join(" ".join(runs.values()).split())
        if line.confidence >= SURE and len("".join(line.text.split())) > len("".join(words.split())):
            return line  # The file draws some of it as outlines.
        return line.model_copy(update={"text": words, "confidence": 1.0, "alternatives": ()})

    return [spelt(line) for line in recognised]
