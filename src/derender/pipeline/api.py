"""The reading functions of the public API."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import cast, get_args

from derender.kinds.registry import BY_MODEL, known_kind
from derender.pipeline.figures import open_figures, read_figure, read_source
from derender.pipeline.hints import Hints
from derender.pipeline.reader import Options
from derender.pipeline.reading import Reading
from derender.pipeline.revising import Agents, Reviser
from derender.sources.inputs import Source, expand, name_of
from derender.sources.limits import InputError
from derender.sources.pages import Pages


def read(
    source: Source,
    *,
    kind: str | None = None,
    hints: Hints | str | os.PathLike[str] | None = None,
    ocr_model: str | os.PathLike[str] | None = None,
    model: Reviser | None = None,
    agents: Agents | None = None,
    pages: str | int | Iterable[int] | None = None,
) -> Reading:
    """Read the one figure in a path, bytes, a binary file, a Pillow image or an array (RGB, not BGR).

    `kind` names the kind of figure, and wins over the hints'. `hints` may be the path of a hints file, and `ocr_model`
    is the path of another text recogniser. A `Model` is asked about a partial chart, with `agents` about any chart,
    and about a diagram that no kind reads. `pages` picks those of a document, counted from 1, as in "1-3,7".
    Raises InputError if the source cannot be used, or does not hold just one figure.
    """
    options = replace(options_from(kind, hints, ocr_model, model, agents), pages=Pages.of(pages))
    figures = (one for one in open_figures(source, options) if not (one.refusal and one.refusal.code == "logo"))
    pictures = list(islice(figures, 2))
    if not pictures:
        raise InputError("no_figures", "No figure was found in the document.", name_of(source))
    readings = read_figure(pictures[0], options) if len(pictures) == 1 else []
    if len(readings) != 1:
        raise InputError("several", "The source has several figures or panels. Use read_all.", name_of(source))
    return readings[0]


def read_all(
    sources: Source | Iterable[Source],
    *,
    kind: str | None = None,
    hints: Hints | str | os.PathLike[str] | None = None,
    ocr_model: str | os.PathLike[str] | None = None,
    model: Reviser | None = None,
    agents: Agents | None = None,
    pages: str | int | Iterable[int] | None = None,
) -> Iterator[Reading]:
    """Yield a reading for each figure in a source, a folder, or several of them, in order.

    A source that cannot be used gives a `failed` reading, and the rest go on. The options are those of `read`.
    """
    options = replace(options_from(kind, hints, ocr_model, model, agents), pages=Pages.of(pages))
    single = isinstance(sources, str | bytes | bytearray | memoryview | io.IOBase) or not isinstance(sources, Iterable)
    if single or hasattr(sources, "__array__") or hasattr(sources, "read"):
        sources = [cast(Source, sources)]
    return (reading for source in expand(cast(Iterable[Source], sources)) for reading in read_source(source, options))


def options_from(
    kind: str | None,
    hints: Hints | str | os.PathLike[str] | None,
    ocr_model: str | os.PathLike[str] | None,
    model: Reviser | None = None,
    agents: str | None = None,
) -> Options:
    """Checked once, before any picture is read. Raises ValueError."""
    if not isinstance(hints, Hints):
        hints = Hints() if hints is None else Hints.load(hints)
    if kind is not None:
        hints = hints.model_copy(update={"kind": known_kind(kind)})
    if ocr_model is not None and not Path(ocr_model).is_file():
        raise InputError("missing", "No such OCR model.", os.fspath(ocr_model))
    if ocr_model is not None:
        _check_ocr_model(Path(ocr_model))
    if model is not None and not isinstance(model, Reviser):
        raise TypeError("Give the model as derender.Model(name).")
    if agents not in (None, *get_args(Agents)):
        raise ValueError(f"The agents are single or multi, not {agents!r}.")
    if model is None and (agents or hints.kind == BY_MODEL):
        raise ValueError(f"{'Agents need' if agents else 'The kind code needs'} a model. Name one with --model.")
    return Options(hints, None if ocr_model is None else Path(ocr_model), None, model, cast(Agents | None, agents))


def _check_ocr_model(path: Path) -> None:
    from derender.vision.text.recogniser import check_recogniser

    try:
        check_recogniser(path)
    except ValueError as error:
        raise InputError("invalid", str(error)) from error
