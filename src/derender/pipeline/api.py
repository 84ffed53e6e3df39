"""The reading functions of the public API."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import cast, get_args

from derender.kinds.hints import PLOTTED
from derender.kinds.registry import BY_MODEL, known_kind, load_kind
from derender.pipeline.figures import none_found, read_figure, read_source
from derender.pipeline.given import Given, draft_table
from derender.pipeline.hints import AnyHints, Hints, with_draft
from derender.pipeline.inputs import gather
from derender.pipeline.opening import is_incidental, open_figures
from derender.pipeline.reader import Options
from derender.pipeline.reading import Reading
from derender.pipeline.revising import Agents, Reviser
from derender.pipeline.stored import validate
from derender.sources.inputs import Source, name_of
from derender.sources.limits import InputError
from derender.sources.pages import AnyPages, Pages
from derender.sources.picture import Picture


def read(
    source: Source,
    *,
    kind: str | None = None,
    hints: AnyHints = None,
    draft: Given | None = None,
    ocr_model: str | os.PathLike[str] | None = None,
    model: Reviser | None = None,
    agents: Agents | None = None,
    pages: AnyPages = None,
    figure: int | None = None,
    panel: str | int | None = None,
) -> Reading:
    """Read the one figure in a path, bytes, a binary file, a Pillow image or an array (RGB, not BGR).

    `kind` names the kind of figure, and wins over the hints'. `hints` may be a dictionary or the path of a hints
    file, and `ocr_model` is the path of another text recogniser. A `Model` is asked about a partial chart, with
    `agents` about any chart, and about a diagram that no kind reads. `pages` picks those of a document, counted from 1,
    as in "1-3,7", and `figure` and `panel` pick by the fields of those names that `read_all` gives.
    `draft` is a rough table of a chart, as a path or as the text itself: the marks are looked for where it says, and
    measured.
    Raises InputError if the source cannot be used, or does not hold just one figure.
    """
    options = picking(options_from(kind, hints, ocr_model, model, agents, draft), pages, figure, panel)
    opened = open_figures(source, options)
    wanted = (one for one in opened if figure or not is_incidental(one.refusal))
    if options.panel:  # Of several figures, only one may have that panel.
        pictures, readings = [], list(islice((found for one in wanted for found in read_figure(one, options)), 2))
    else:
        pictures = _first_two(wanted)
        readings = read_figure(pictures[0], options) if len(pictures) == 1 else []
    if len(pictures) > 1 or len(readings) > 1:
        reason = "The source has several figures or panels. Pick one by pages, figure and panel, or use read_all."
        raise InputError("several", reason, name_of(source))
    if not readings:
        raise none_found(source, options)
    return readings[0]


def _first_two(figures: Iterable[Picture]) -> list[Picture]:
    """A document's own tables count only if it has no other figure."""
    tables, others = list[Picture](), list[Picture]()
    for one in figures:
        (tables if one.embedded and load_kind(one.embedded.kind).in_text else others).append(one)
        if len(others) == 2:
            break
    return others or tables[:2]


def read_all(
    sources: Source | Iterable[Source],
    *,
    kind: str | None = None,
    hints: AnyHints = None,
    draft: Given | None = None,
    ocr_model: str | os.PathLike[str] | None = None,
    model: Reviser | None = None,
    agents: Agents | None = None,
    pages: AnyPages = None,
    figure: int | None = None,
    panel: str | int | None = None,
) -> Iterator[Reading]:
    """Yield a reading for each figure in a source, a folder, or several of them, in order.

    A source that cannot be used gives a `failed` reading, and the rest go on. The options are those of `read`.
    """
    options = picking(options_from(kind, hints, ocr_model, model, agents, draft), pages, figure, panel)
    single = isinstance(sources, str | bytes | bytearray | memoryview | io.IOBase) or not isinstance(sources, Iterable)
    if single or hasattr(sources, "__array__") or hasattr(sources, "read"):
        sources = [cast(Source, sources)]
    inputs = gather(cast(Iterable[Source], sources))
    return (reading for one in inputs for reading in read_source(one.source, options))


def picking(options: Options, pages: AnyPages, figure: int | None, panel: str | int | None) -> Options:
    """Raises ValueError."""
    if figure is not None and not (isinstance(figure, int) and figure >= 1):
        raise ValueError(f"A figure is picked by its number, from 1, and not by {figure!r}.")
    letter = "" if panel is None else str(panel).strip("() ")
    return replace(options, pages=Pages.of(pages), figure=figure, panel=letter or None)


def options_from(
    kind: str | None,
    hints: AnyHints,
    ocr_model: str | os.PathLike[str] | None,
    model: Reviser | None = None,
    agents: str | None = None,
    draft: Given | None = None,
) -> Options:
    """Checked once, before any picture is read. Raises ValueError."""
    if isinstance(hints, Mapping):
        hints = validate(Hints, dict(hints), "hint")
    elif not isinstance(hints, Hints):
        hints = Hints.model_construct() if hints is None else Hints.load(hints)  # with none, no validator need be built
    if kind is not None:
        hints = hints.model_copy(update={"kind": known_kind(kind)})
    if draft is not None:
        if hints.kind not in (None, PLOTTED):
            raise ValueError(f"A draft is a chart's table, so the kind cannot be {hints.kind}.")
        hints = with_draft(hints, draft_table(draft))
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
    return Options(
        hints, None if ocr_model is None else Path(ocr_model), model=model, agents=cast(Agents | None, agents)
    )


def _check_ocr_model(path: Path) -> None:
    from derender.vision.text.recogniser import check_recogniser

    try:
        check_recogniser(path)
    except ValueError as error:
        raise InputError("invalid", str(error)) from error
