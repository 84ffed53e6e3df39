"""Rewards in the form that TRL's GRPOTrainer calls: `f(prompts, completions, **columns) -> list[float]`.

The columns are those of a generated set. Each reward is from 0 to 1. A completion that is malformed scores 0 and
raises nothing, but a column that is missing or malformed does raise, since every score would be wrong.
"""

from __future__ import annotations

import io
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

import numpy as np
from PIL import Image

from derender.draw.outside.needs import Unavailable
from derender.kinds.base import Figure
from derender.kinds.code.drawing import draw_code
from derender.kinds.code.language import identify
from derender.kinds.registry import AnyKind, load_kind
from derender.kinds.shapes.compare import compare_scenes
from derender.lab.bench.codes import code_in
from derender.lab.cases import Question
from derender.lab.train.chains.marks import Marker
from derender.reason.agents.shapes import aggregate, shapes_in
from derender.reason.models.base import Message, text_of
from derender.reason.models.turns import without_thinking
from derender.scene.base import Array, Colour
from derender.scene.model import Scene
from derender.sources.inputs import NamedBytes, open_source
from derender.sources.picture import Picture

Completion = str | Sequence[Message]
MOST_CHARACTERS = 60_000
WRONG_ANSWER = 0.5  # not 0, so that a group in which none is right still has a best
LARGEST = (4096, 4096)  # for a structure that comes without its picture's size


def structure_reward(
    prompts: Sequence[object],
    completions: Sequence[Completion],
    *,
    kind: Sequence[str],
    structure: Sequence[Any],
    **_: Any,
) -> list[float]:
    """The main score of the kind's own comparison. A row with no structure gives 0 to all its completions."""
    rows = zip(completions, kind, map(_parsed, structure), strict=True)
    return [_agreement(_text(said), load_kind(name), truth) if name and truth else 0.0 for said, name, truth in rows]


def redraw_reward(prompts: Sequence[object], completions: Sequence[Completion], **columns: Any) -> list[float]:
    """The share of the ink that is right when the completion is drawn: as PVD, or as code by the row's own renderer.

    TRL shows the column `image` to the model. For one that takes only text, call that column `picture`.
    """
    rewards, image = [], columns["picture" if "picture" in columns else "image"]
    for k, (said, pixels) in enumerate(zip(completions, map(_pixels, image), strict=True)):
        row: dict[str, Any] = {name: columns[name][k] for name in ("language", "renderer", "style") if name in columns}
        drawn = _code_drawn(_text(said), row) if row.get("language") else _pvd_drawn(_text(said), pixels)
        rewards.append(0.0 if drawn is None else fidelity(pixels, drawn))
    return rewards


def grounded_reward(
    prompts: Sequence[object],
    completions: Sequence[Completion],
    *,
    structure: Sequence[Any],
    questions: Sequence[Any],
    **_: Any,
) -> list[float]:
    """The share of a geometry chain's steps that name elements, all of which exist, and pass the step checker.

    A step that is said again counts as one that fails. A wrong answer halves the share, or to copy out one
    given would earn as much as a proof. With no answer it is 0.
    """
    markers: dict[str, Marker] = {}
    rewards = []
    for said, diagram, asked in zip(completions, map(_parsed, structure), map(_parsed, questions), strict=True):
        question = Question.model_validate(asked[0])
        if (key := json.dumps([diagram, asked])) not in markers:  # A group's completions share their deductions.
            markers[key] = Marker(load_kind("geometry").structure.model_validate(diagram), question.question)
        marks = _or_none(markers[key].mark, _text(said))
        right = marks and _or_none(marks.is_right, question)
        rewards.append(marks.grounded * (1 if right else WRONG_ANSWER) if marks and marks.answer else 0.0)
    return rewards


def fidelity(pixels: Array, drawn: Array) -> float:
    """The share of the ink, of either picture, that the other has too. It has the slack of the reader's own check."""
    from derender.vision.check import wrong_pixels
    from derender.vision.evidence import Evidence

    if drawn.shape != pixels.shape:
        drawn = np.asarray(Image.fromarray(drawn).resize(pixels.shape[1::-1], Image.Resampling.LANCZOS))
    if not np.ptp(drawn, axis=(0, 1)).any():  # That slack would excuse the faint edges of whatever is missing.
        return 0.0
    layers = Evidence(Picture(pixels)).layers
    wrong = wrong_pixels(layers, drawn)
    ink = wrong | (layers.label != layers.background)
    return 1 - int(wrong.sum()) / max(1, int(ink.sum()))


def background_of(pixels: Array) -> Colour:
    """The commonest colour on the picture's rim."""
    colours, counts = np.unique(np.r_[pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]], axis=0, return_counts=True)
    return cast(Colour, tuple(colours[counts.argmax()].tolist()))


def _or_none(work: Callable[..., Any], *arguments: object) -> Any:
    """Whatever a model's text does to a parser or a renderer, a long run must go on."""
    try:
        return work(*arguments)
    except Unavailable:
        raise
    except Exception:
        return None


def _text(completion: Completion) -> str:
    text = completion if isinstance(completion, str) else _or_none(lambda: text_of(completion[-1]))
    return text if isinstance(text, str) and len(text) <= MOST_CHARACTERS else ""


def _parsed(cell: Any) -> Any:
    """`datasets` gives a JSON column as text."""
    return json.loads(cell) if isinstance(cell, str) else cell


def _pixels(image: Any) -> Array:
    if isinstance(image, Image.Image):
        image.save(file := io.BytesIO(), "PNG", compress_level=0)
        image = NamedBytes(file.getvalue(), "")
    return next(open_source(image)).pixels


def _body(text: str) -> str:
    """What is fenced or thought as code, or else the whole."""
    return code_in(text) or without_thinking(text)


def _agreement(text: str, kind: AnyKind, structure: object) -> float:
    truth = kind.truth.model_validate(structure)
    if kind.name == "shapes":
        shapes = _or_none(shapes_in, _body(text), LARGEST)
        return (shapes and _or_none(lambda: compare_scenes(truth, Scene(shapes=shapes), LARGEST)["f1"])) or 0.0
    scores = (_or_none(kind.compare, truth, figure) for figure in _figures(_body(text), kind))
    return max((next(iter(one.values())) for one in scores if one), default=0.0)


def _figures(text: str, kind: AnyKind) -> Iterator[Figure[Any]]:
    """The text as code, as the kind's structure in JSON, and in each of the kind's formats that can be read back."""
    records = [json.dumps({"language": "", "text": text})] if kind.name == "code" else [text]
    for structure in filter(None, (_or_none(kind.structure.model_validate_json, one) for one in records)):
        yield Figure(structure, Scene(), LARGEST)
    yield from filter(None, (_or_none(format.parse, text) for format in kind.formats.values() if format.parse))


def _pvd_drawn(text: str, pixels: Array) -> Array | None:
    from derender.vision.check import redraw

    size = pixels.shape[1], pixels.shape[0]
    drawn: Array | None = _or_none(
        lambda: redraw(aggregate([shapes_in(_body(text), size)], background_of(pixels)), size)
    )
    return drawn


def _code_drawn(text: str, row: dict[str, Any]) -> Array | None:
    """Raises Unavailable if the renderer is not installed."""
    code, style = _body(text), _parsed(row.get("style") or "null")
    png = _or_none(lambda: draw_code(cast(Any, identify(row["language"], code)), code, row.get("renderer"), style))
    return _or_none(_pixels, NamedBytes(png, "")) if png else None
