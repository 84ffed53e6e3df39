"""Many sources, shared out page by page, with the readings in input order."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path

from derender.pipeline.figures import no_figures, read_source
from derender.pipeline.journal import Journal
from derender.pipeline.pools import Cluster, Done, Here, Pool, Processes, in_order, isolated
from derender.pipeline.reader import Options, failure
from derender.pipeline.reading import Reading
from derender.pipeline.worker import Worker
from derender.sources.files import HEAD_BYTES, SOURCES, digest, page_numbers, type_of
from derender.sources.inputs import NamedBytes, Source, drain, name_of, open_file
from derender.sources.limits import InputError
from derender.sources.pages import Pages

Task = tuple[Source, Options]

TIME_LIMIT_S = 120.0  # for one figure; the work on any is bounded by counts, and this is the last guard


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Piece:
    """What one job reads: a source, or one page of it."""

    number: int  # of its task
    source: Source
    options: Options
    page: int | None = None
    sha256: str = ""

    @property
    def key(self) -> str:
        """The same in a later run only if the file is. Empty for what cannot be told again, such as a pipe."""
        if not isinstance(self.source, str | os.PathLike) or not os.path.isfile(self.source):  # noqa: PTH113 (a NUL)
            return ""
        status = Path(self.source).stat()
        return f"{self.page} {status.st_size} {status.st_mtime_ns} {name_of(self.source)}"


def is_plain(source: Source) -> bool:
    """Whether it is one raster or no file at all, so that a pool would have nothing to share out or to guard."""
    return _type(source) not in ("PDF", "TIFF", "ZIP", "SVG", "SVGZ", *SOURCES)


def _type(source: Source) -> str | None:
    if isinstance(source, NamedBytes):
        return type_of(source.getvalue()[:HEAD_BYTES])
    with contextlib.suppress(OSError, ValueError):
        if isinstance(source, str | os.PathLike) and Path(source).is_file():
            with Path(source).open("rb") as file:
                return type_of(file.read(HEAD_BYTES))
    return None


def pool_for(jobs: int, guarded: bool, seconds: float | None, scheduler: str | None = None, fork: bool = False) -> Pool:
    """`guarded` is whether even one job is worth a process of its own, and `fork` whether that may be a copy."""
    if scheduler:
        return Cluster(scheduler, seconds)
    return Processes(jobs, seconds, fork) if guarded or jobs > 1 else Here()


def run(
    tasks: Iterable[Task], pool: Pool, journal: Journal | None = None, seconds: float | None = TIME_LIMIT_S
) -> Generator[tuple[int, Reading], None, None]:
    """Each reading with the number of its task. Every task gives at least one."""
    with contextlib.closing(Worker(fork=isinstance(pool, Processes) and pool.fork)) as counter:
        split = isinstance(pool, Processes)
        pieces = (piece for k, task in enumerate(tasks) for piece in _pieces(Piece(k, *task), counter, split, seconds))
        started = (((piece, key := piece.key), _start(piece, key, pool, journal)) for piece in pieces)
        for number, own in groupby(in_order(started, pool), key=lambda entry: entry[0][0].number):
            found = False
            for (piece, key), done in own:
                readings = done.results
                if done.lost:
                    readings = [*readings, failure(piece.source, done.lost).model_copy(update={"page": piece.page})]
                if journal:
                    journal.keep(key, readings)
                found = found or bool(readings)
                yield from ((number, reading) for reading in readings)
            if not found:
                yield number, no_figures(piece.source, piece.options)


def _pieces(whole: Piece, counter: Worker, split: bool, seconds: float | None) -> Iterator[Piece]:
    """Pages are counted in a process of their own too, since a file may crash the library that opens it."""
    pages: list[tuple[int, str]] = []
    if split and isinstance(whole.source, str | os.PathLike) and _type(whole.source) in ("PDF", "TIFF"):
        pages = isolated(partial(_pages, os.fspath(whole.source), whole.options.pages), seconds, counter).results
    for page, sha256 in pages:
        yield replace(whole, options=replace(whole.options, pages=Pages.of(page)), page=page, sha256=sha256)
    yield from [] if pages else [whole]


def _pages(path: str, pages: Pages) -> list[tuple[int, str]]:
    """None, for a file that cannot be used. Reading it whole will say why."""
    with contextlib.suppress(InputError, OSError), open_file(path) as file:
        sha256 = digest(file)
        return [(page, sha256) for page in page_numbers(file, pages)]
    return []


def _start(piece: Piece, key: str, pool: Pool, journal: Journal | None) -> Callable[[], Done[Reading]]:
    if journal and journal.holds(key):
        return lambda: Done(journal.recall(key))
    source = piece.source
    # A pipe cannot be opened from another process, and a cluster's workers have no disk of ours.
    if isinstance(source, str | os.PathLike) and (isinstance(pool, Cluster) or not key):
        try:
            with open_file(os.fspath(source)) as file:
                source = NamedBytes(drain(file), os.fspath(source))
        except (InputError, OSError):
            pool = Here()
    return pool.submit(partial(read_source, source, piece.options, piece.sha256))
