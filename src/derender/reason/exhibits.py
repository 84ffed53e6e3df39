"""Whatever a user asks about, as figures: pictures are read, and saved readings are taken as they are."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from derender.pipeline.embedded import read_embedded
from derender.pipeline.figures import none_found, read_figure
from derender.pipeline.opening import DECLINED, open_figures
from derender.pipeline.originals import Originals
from derender.pipeline.reader import Options, listed, read_picture
from derender.pipeline.reading import Reading
from derender.pipeline.views import as_shown
from derender.reason.board import Exhibit
from derender.sources.inputs import Source
from derender.sources.limits import InputError
from derender.sources.picture import Picture

Subject: TypeAlias = Source | Reading

SAVED_ENDINGS = (".json", ".jsonl")


def is_saved(subject: Subject) -> bool:
    if isinstance(subject, str | os.PathLike):
        return os.fspath(subject).lower().endswith(SAVED_ENDINGS)
    return isinstance(subject, Reading)


def exhibits_of(subject: Subject, options: Options, unread: bool = False) -> Iterator[Exhibit]:
    """One for each figure. With `unread`, a picture is only opened. Raises InputError.

    What a document only lists, such as a logo, is left out unless its number is asked for.
    """
    if isinstance(subject, Reading):
        yield _saved(subject, Path())
    elif isinstance(subject, str | os.PathLike) and is_saved(subject):
        readings = Reading.load_all(subject)
        chosen = options.pages.among(max((reading.page or 1 for reading in readings), default=1))
        wanted = [
            one for one in readings if (one.page or 1) in chosen and options.picks(one.figure, one.panel, one.part)
        ]
        if readings and not wanted:
            raise none_found(subject, options)
        yield from (_saved(reading, Path(subject).parent) for reading in wanted)
    else:
        yield from _read(subject, options, unread)


def _read(source: Source, options: Options, unread: bool) -> Iterator[Exhibit]:
    """If nothing is found and a page was damaged or past a limit, the error gives that cause."""
    found, failure = False, None
    for picture in open_figures(source, options):
        if picture.refusal and not options.figure:
            if picture.refusal.code not in DECLINED:
                failure = failure or InputError(picture.refusal.code, picture.refusal.message, picture.name)
            continue
        for reading in [listed(picture)] if unread else map(_usable, read_figure(picture, options)):
            found = True
            yield _opened(reading, picture)
    if not found:
        raise failure or none_found(source, options)


def read_again(exhibit: Exhibit, options: Options) -> Exhibit:
    """A panel is read again alone."""
    picture, panel = exhibit.picture, exhibit.reading.panel
    part = replace(picture, box=exhibit.reading.box) if panel else picture
    reading = read_embedded(part, options) or read_picture(part, options)
    return _opened(_usable(reading).model_copy(update={"panel": panel, "part": exhibit.reading.part}), picture)


def _opened(reading: Reading, picture: Picture) -> Exhibit:
    return Exhibit(reading, lambda: as_shown(reading, picture))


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
