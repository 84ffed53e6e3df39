"""Seeded node-and-link diagrams with their graphs, and the training of the networks that read them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

from derender.lab.generate.graph.paint.any import NOTATIONS, paint

# These are imported on use, so that training needs none of the reader's own dependencies.
if TYPE_CHECKING:
    from derender.kinds.graph.structure import Graph
    from derender.lab.generate.samples import Sample

__all__ = ["NOTATIONS", "generate", "samples"]


def generate(seed: int, notation: str) -> tuple[bytes, Graph]:
    """A PNG and what it shows. The networks were trained on other seeds of this painter. Needs the `synth` extra."""
    import cv2

    from derender.lab.generate.graph.truth import truth_of

    if notation not in NOTATIONS:
        raise ValueError(f"no notation {notation!r}: choose from {', '.join(NOTATIONS)}")
    sheet = paint(notation, seed)
    return cv2.imencode(".png", sheet.picture()[..., ::-1])[1].tobytes(), truth_of(sheet)


def samples(seeds: range) -> Iterator[Sample]:
    from derender.lab.generate.samples import Sample

    for notation, seed in product(NOTATIONS, seeds):
        yield Sample(f"{notation}-{seed}", notation, *generate(seed, notation))
