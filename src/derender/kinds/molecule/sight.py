"""All that is seen of one picture, kept so that the reader and the verifier do not each look again."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from derender.kinds.base import once
from derender.kinds.molecule.ink import Ink
from derender.kinds.molecule.network.maps import Maps

if TYPE_CHECKING:
    from derender.vision.evidence import Evidence


class Sight:
    def __init__(self, evidence: Evidence) -> None:
        ink = self.ink = Ink(evidence.picture.pixels)
        self.size = evidence.picture.size
        self.maps = cache(lambda scale: Maps(ink, scale))


sight_of = once(Sight)
