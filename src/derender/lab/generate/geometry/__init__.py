"""Seeded geometry problems with their labelled figures, drawn by Pillow, which shares no code with the reader."""

from __future__ import annotations

import io
from collections.abc import Iterator
from itertools import product
from random import Random
from typing import NamedTuple

from derender.kinds.geometry.structure import Geometry
from derender.lab.cases import Question
from derender.lab.generate.geometry.problems import PROBLEMS
from derender.lab.generate.geometry.sketch import LOOKS, Sketch
from derender.lab.generate.samples import Sample

__all__ = ["FAMILIES", "STYLES", "Generated", "generate", "samples"]

STYLES, FAMILIES = tuple(LOOKS), tuple(PROBLEMS)


class Generated(NamedTuple):
    png: bytes
    truth: Geometry
    question: str
    answer: float


def generate(seed: int, style: str, family: str | None = None) -> Generated:
    """Without a `family`, the seeds take the families in turn."""
    family = family or FAMILIES[seed % len(FAMILIES)]
    for what, name, known in (("style", style, STYLES), ("family", family, FAMILIES)):
        if name not in known:
            raise ValueError(f"no {what} {name!r}: choose from {', '.join(known)}")
    rng = Random(f"{style} {family} {seed}")
    sketch = Sketch(LOOKS[style], rng)
    question, answer = PROBLEMS[family](sketch, rng)
    png = io.BytesIO()
    sketch.picture().save(png, "PNG")
    return Generated(png.getvalue(), sketch.truth(), sketch.renamed(question), answer)


def samples(seeds: range) -> Iterator[Sample]:
    for style, seed in product(STYLES, seeds):
        png, truth, question, answer = generate(seed, style)
        yield Sample(f"{style}-{seed}", style, png, truth, (Question(question=question, answer=f"{answer:.6g}"),))
