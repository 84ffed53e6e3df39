"""Whatever a user asks about, as figures: pictures are read, and saved readings are taken as they are."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TypeAlias

from derender.pipeline.figures import open_figures, read_figure
from derender.pipeline.framing import turned_to
from derender.pipeline.reader import Options, listed, read_picture
from derender.pipeline.reading import Reading
from derender.pipeline.views import Originals
from derender.reason.board import Exhibit
from derender.sources.inputs import Source, name_of
from derender.sources.limits import InputError
from derender.sources.picture import Picture

Subject: TypeAlias = Source | Reading

SAVED_ENDINGS = (".json", ".jsonl")


def is_saved(subject: Subject) -> bool:
    if isinstance(subject, str | os.PathLike):
        return os.fspath(subject).lower().endswith(SAVED_ENDINGS)
    return isinstance(subject, Reading)


def exhibits_of(subject: Subject, options: Options, unread: bool = False) -> Iterator[Exhibit]:
    """One for each figure. With `unread`, a picture is only opened. Raises InputError."""
    if isinstance(subject, Reading):
        yield _saved(subject, Path())
    elif isinstance(subject, str | os.PathLike) and is_saved(subject):
        readings = Reading.load_all(subject)
        chosen = options.pages.among(max((reading.page or 1 for reading in readings), default=1))
        yield from (_saved(reading, Path(subject).parent) for reading in readings if (reading.page or 1) in chosen)
    else:
        count = 0
        for picture in (one for one in open_figures(subject, options) if not one.refusal):
            count += 1
            for reading in [listed(picture)] if unread else map(_usable, read_figure(picture, options)):
                yield Exhibit(reading, partial(turned_to, picture, reading.turn))
        if not count:
            raise InputError("no_figures", "No figure was found in the document.", name_of(subject))


def read_again(exhibit: Exhibit, options: Options) -> Exhibit:
    reading = _usable(read_picture(exhibit.picture, options))
    return Exhibit(reading, partial(turned_to, exhibit.picture, reading.turn))


def _saved(reading: Reading, near: Path) -> Exhibit:
    return Exhibit(_usable(reading), partial(_original, reading, near))


def _original(reading: Reading, near: Path) -> Picture:
    try:
        return Originals(None, near).open(reading)
    except InputError as error:
        reason = "The picture of this reading is gone or has changed. Give the picture itself."
        raise InputError(error.code, reason, error.source) from None


def _usable(reading: Reading) -> Reading:
    if reading.status == "failed":
        code, reason = next(((p.code, p.message) for p in reading.problems), ("invalid", "The reading failed."))
        raise InputError(code, reason, reading.source)
    return reading
