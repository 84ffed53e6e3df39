"""What a user knows about a diagram. Positions are pixels of the source picture."""

from __future__ import annotations

from derender.kinds.base import Hint, TextHint


class GeometryHints(Hint):
    texts: tuple[TextHint, ...] = ()
