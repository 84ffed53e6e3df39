"""All that is seen of one picture, kept so that the reader and the verifier do not each look again."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from derender.kinds.base import once
from derender.kinds.molecule.ink import Ink
from derender.kinds.molecule.network.maps import Maps
from derender.scene.base import Point

if TYPE_CHECKING:
    from derender.vision.evidence import Evidence


class Sight:
    def __init__(self, evidence: Evidence) -> None:
        ink = self.ink = Ink(evidence.picture.pixels)
        self.size = evidence.picture.size
        self.maps = cache(lambda scale: Maps(ink, scale))
        self._evidence = evidence

    def words(self, centre: Point, width: float, height: float) -> str:
        """By the general recogniser, since the network knows only the characters of labels."""
        from derender.vision.text.boxes import recognise_box

        readings = recognise_box(self._evidence.picture.pixels, centre, width, height, 0, self._evidence.ocr_model)
        return readings[0].text if readings else ""


sight_of = once(Sight)
