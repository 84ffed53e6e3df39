"""The labels of a figure, from the scene's texts and the user's hints."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from derender.kinds.base import TextHint
from derender.kinds.geometry.canvas import LETTER, Canvas, flood, sample
from derender.kinds.geometry.wording import Value, point_name, value_of
from derender.scene.base import Array
from derender.scene.model import Text
from derender.scene.outline import heading


@dataclass(frozen=True, eq=False)
class Label:
    text: str
    centre: complex
    half: complex  # half its width and height
    turn: complex = 1
    ink: tuple[str, ...] = ()
    others: tuple[str, ...] = ()  # other readings
    probability: float = 1.0
    given: bool = False  # whether a user typed it

    @cached_property
    def value(self) -> Value | None:
        return value_of(self.text)

    @property
    def is_name(self) -> bool:
        return bool((name := point_name(self.text)) and name[1])

    @property
    def is_legible(self) -> bool:
        return bool(self.value or point_name(self.text))

    def corners(self, margin: float = 0) -> Array:
        half = self.half + margin * (1 + 1j)
        return np.asarray(self.centre + np.array([half, -half.conjugate(), -half, half.conjugate()]) * self.turn)

    def gap(self, places: Array | complex) -> Array:
        """Each place's distance from the label's box."""
        local = np.asarray((places - self.centre) / self.turn)
        beyond = np.abs(local.real) - self.half.real, np.abs(local.imag) - self.half.imag
        return np.asarray(np.hypot(*np.maximum(beyond, 0)))

    def reach(self, direction: complex) -> float:
        """How far the box extends from its centre in a direction."""
        local = direction / self.turn
        return abs(local.real) * self.half.real + abs(local.imag) * self.half.imag


def labels_of(texts: Sequence[Text], scale: float) -> list[Label]:
    """A lone name such as G2, with no G and no other like it, is a name and a length that stand close."""
    numbered = [text for text in texts if re.fullmatch("[A-Z][2-9]", text.text)]
    lone = len(numbered) == 1 and all(text.text != numbered[0].text[0] for text in texts)
    return [label for text in texts for label in _split(text, scale, lone and text is numbered[0])]


def corrected(labels: Sequence[Label], hints: Sequence[TextHint], scale: float) -> list[Label]:
    """With each hint in the place of the label that it points at. One that points at none adds a label."""
    result = list(labels)
    for hint in hints:
        at = complex(*hint.at) * scale
        near = [label for label in result if label.gap(at) < LETTER / 2]
        old = min(near, key=lambda label, at=at: abs(label.centre - at), default=None)  # type: ignore[misc]
        new = old or Label("", at, LETTER * (0.35 * len(hint.text) + 0.5j))
        typed = [replace(new, text=hint.text, others=(), probability=1.0, given=True)] if hint.text else []
        result = [label for label in result if label is not old] + typed
    return result


def ink_of(label: Label, pieces: Sequence[Array]) -> list[Array]:
    return [piece for piece in pieces if (label.gap(piece) < 1.5).mean() > 0.6]


def _split(text: Text, scale: float, joined: bool) -> Iterator[Label]:
    """Neighbouring labels are often read as one line, such as two points' names, or a name and a length."""
    half = complex(text.width, text.height) * scale / 2
    whole = Label(
        text.text,
        complex(*text.center) * scale,
        half,
        heading(text.angle),
        (text.id,),
        text.alternatives,
        text.confidence,
    )
    parts = list(re.finditer(r"[A-Z]['′]?|[^A-Z\s][^A-Z]*", text.text))
    if whole.is_legible and not joined and not re.fullmatch(r"[A-Z\s]{2,}|\d+°?\s+\d+°?", text.text):
        parts = []
    if re.fullmatch(r"\d+°?\s+\d+°?|\w+°\s*\w+°?", text.text):
        parts = list(re.finditer(r"\w+°?", text.text))
    elif re.search(r"°\s*[\w(]", text.text) and len(parts) < 2:
        parts = list(re.finditer(r"[^°\s][^°]*°?", text.text))
    if not 1 < len(parts) < 7 or "=" in text.text or len(text.characters) != len(text.text):
        yield whole
        return
    for part in parts:
        places = (
            np.array([complex(*place) for place in text.characters[part.start() : part.start() + len(part[0].strip())]])
            * scale
        )
        width = abs(places[-1] - places[0]) + 0.7 * LETTER
        yield replace(
            whole,
            text=part[0].strip(),
            centre=complex(places[0] + places[-1]) / 2,
            half=complex(width / 2, half.imag),
            others=(),
        )


def writing_mask(canvas: Canvas, labels: Sequence[Label]) -> Array:
    mask = canvas.blank()
    for label in labels:
        flood(mask, label.corners(1))
    return mask.view(bool)


def without_strokes(labels: Sequence[Label], left: Array) -> list[Label]:
    """Those that still have ink. A stretch of line can be read as a letter, or as a tall 1."""
    along, across = np.meshgrid(np.linspace(-1, 1, 21), np.linspace(-1, 1, 21))
    shares = [
        sample(left, x.centre + (along * x.half.real + 1j * across * x.half.imag) * x.turn).mean() for x in labels
    ]
    return [
        label
        for label, share in zip(labels, shares, strict=True)
        if share > 0.06 and not (label.text in "1Il" and min(label.half.real * 3, label.half.imag) > 0.75 * LETTER)
    ]
