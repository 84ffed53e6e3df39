"""VDLM's SVG-to-PVD model (Wang et al., 2024, section 2.2): from one traced path to its primitives."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derender.kinds.shapes.compare import Truth, compare_scenes
from derender.kinds.shapes.formats.pvd.schema import parse
from derender.lab.train.data import about, pixels_of
from derender.lab.train.recipe import Job, Recipe, Row, Scores, Settings, Student, means
from derender.lab.train.rewards import background_of, fidelity
from derender.pipeline.figures import read_source
from derender.pipeline.hints import Hints
from derender.pipeline.reader import Options
from derender.reason.agents.shapes import aggregate, asked_of, paths_in, shapes_in
from derender.reason.models.base import Message, text_of
from derender.scene.base import Array
from derender.scene.model import Scene
from derender.vision.check import redraw

if TYPE_CHECKING:
    from derender.lab.train.supervised import Write
    from derender.reason.models.local import Loaded


@dataclass(frozen=True)
class Traced:
    path: str
    reply: str
    image: Path
    truth: Truth | None

    @property
    def prompt(self) -> list[Message]:
        return asked_of(self.path)

    def fullest(self) -> Traced:
        return self


class Pvd(Recipe[Settings, Traced]):
    summary = "VDLM: a language model from one traced SVG path to its primitives."
    source = "pvd"
    columns = ("svg", "pvd")
    # A colour's three bytes, and each number with the mark that tells an x from a y.
    pieces = r"(?<=#|#..|#....)[0-9A-F]{2}|(?: L|[,:] |[,\[(])?-?\d+"
    settings = Settings

    def samples(self, rows: Sequence[Row], job: Job[Settings], split: str) -> list[Traced]:
        return list(map(_sample, rows))

    def texts(self, sample: Traced) -> Iterable[str]:
        return *map(text_of, sample.prompt), sample.reply

    def student(self, loaded: Loaded, tuned: Any, settings: Settings) -> Student[Traced]:
        from derender.lab.train.supervised import Supervised

        return Supervised(loaded, tuned, settings, _mark)

    def reader(self, samples: Sequence[Traced]) -> Scores:
        readings = (next(read_source(one.image, Options(Hints(kind="shapes")))) for one in samples)
        return means(
            _marked(one, pixels_of(one.image), read.scene) for one, read in zip(samples, readings, strict=True)
        )


def _sample(row: Row) -> Traced:
    with about(row):
        if len(paths := re.findall(r"<path [^<>]*>", row["svg"])) != 1:
            raise ValueError(f"its svg has {len(paths)} paths, where one is wanted")
        if not list(parse(row["pvd"])):
            raise ValueError("its pvd has no shape")
        return Traced(paths[0], row["pvd"], row["image"], row["structure"] and Truth.model_validate(row["structure"]))


def _mark(samples: Sequence[Traced], write: Write) -> list[Scores]:
    """By the whole route, from the picture."""
    pictures = [pixels_of(one.image) for one in samples]
    paths = [paths_in(pixels, background_of(pixels)) for pixels in pictures]
    replies = iter(write([asked_of(path) for own in paths for path in own]))
    scores = []
    for one, pixels, own in zip(samples, pictures, paths, strict=True):
        described = [shapes_in(reply, (pixels.shape[1], pixels.shape[0])) for reply in islice(replies, len(own))]
        scores.append(_marked(one, pixels, aggregate(described, background_of(pixels))))
    return scores


def _marked(sample: Traced, pixels: Array, scene: Scene) -> Scores:
    size = pixels.shape[1], pixels.shape[0]
    scores = {"gives shapes": float(bool(scene.shapes)), "redraw fidelity": fidelity(pixels, redraw(scene, size))}
    return scores | ({"F1 of shapes": compare_scenes(sample.truth, scene, size)["f1"]} if sample.truth else {})


RECIPE = Pvd()
