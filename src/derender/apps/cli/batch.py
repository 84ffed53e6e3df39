"""The running of `derender read`: its pool, its journal, its progress and its closing count."""

import math
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

import derender
from derender.apps.cli.console import UNOPENED, complain, progress, resumable

if TYPE_CHECKING:
    from derender.apps.cli.destination import Destination, Entry
    from derender.pipeline.journal import Journal
    from derender.pipeline.naming import Namer
    from derender.pipeline.reader import Options
    from derender.pipeline.reading import Reading
    from derender.sources.inputs import Source

PageList = Annotated[str | None, Option("--pages", metavar="LIST", help="Only these pages or slides, as 1-3,7.")]
Figure = Annotated[int | None, Option(metavar="N", min=1, help="Only the figure with this number, on each page.")]
Panel = Annotated[str | None, Option(metavar="LETTER", help="Only the panel with this letter or number.")]
TimeLimit = Annotated[
    float | None, Option(metavar="S", help="Seconds for one figure, after which it fails. By default, 120.")
]
Resume = Annotated[bool, Option("--resume", help="Go on with a run to this output that was cut short.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Read on the Dask cluster of this scheduler.")]


@contextmanager
def _needing_scheduler() -> Iterator[None]:
    from derender.pipeline.pools import SchedulerLost

    try:
        yield
    except SchedulerLost as error:
        complain(error)
        raise Exit(UNOPENED) from None


@dataclass(frozen=True)
class Batch:
    sources: "list[Source]"
    namers: "list[Namer]"  # one for each source
    options: "Options"
    destination: "Destination"
    statuses: Counter[str]
    tally: Counter[tuple[str, str]] = field(default_factory=Counter)

    @contextmanager
    def running(
        self, jobs: int | None, time_limit: float | None, resume: bool, scheduler: str | None
    ) -> "Iterator[Iterator[Entry]]":
        """The readings with their names, as they come. Raises ValueError on wrong usage."""
        from derender.pipeline.batch import TIME_LIMIT_S, cores, is_plain, pool_for, run

        options, lone = self.options, len(self.sources) == 1 and is_plain(self.sources[0])
        if time_limit is not None and not 0 < time_limit < math.inf:
            raise ValueError("The time limit is a positive number of seconds.")
        if scheduler and (options.debug or options.ocr_model or options.model):
            raise ValueError(
                "A cluster's workers have no files or keys of yours, so no --debug, --ocr-model or --model."
            )
        seconds = time_limit or (None if options.model else TIME_LIMIT_S)  # a model has its own --timeout
        guarded = bool(time_limit) or not (lone or options.model)
        each = (replace(options, debug=options.debug and options.debug / namer.stem) for namer in self.namers)
        with _needing_scheduler(), ExitStack() as stack:
            pool = pool_for(1 if lone else jobs or cores(), guarded, seconds, scheduler, fork=not options.model)
            stack.callback(pool.close)
            journal = stack.enter_context(self._journal(resume, lone))
            results = run(zip(self.sources, each, strict=True), pool, journal, seconds)
            yield self._entries(stack.enter_context(closing(results)))
        if self.tally.total() > 1:
            print(self._count(), file=sys.stderr)

    @contextmanager
    def _journal(self, resume: bool, lone: bool) -> "Iterator[Journal | None]":
        from derender.pipeline.journal import Journal, journal_path
        from derender.pipeline.outputs import sweep

        output, is_folder = self.destination.path, self.destination.is_folder
        kept = output is not None and (is_folder or output.is_file() or not output.exists())
        if resume and not kept:
            raise ValueError("--resume needs the --output file or folder of the run.")
        if output is None or not kept or lone:
            yield None
            return
        settings = f"{derender.__version__} {replace(self.options, debug=None)!r}"
        journal, finished = Journal(journal_path(output, is_folder), settings, resume), False
        try:
            with resumable():
                sweep(output) if resume else None
                yield journal
            finished = True
        finally:
            journal.close(finished)

    def _entries(self, results: "Iterator[tuple[int, Reading]]") -> "Iterator[Entry]":
        files = groupby(results, key=lambda result: result[0])
        quiet = self.destination.path is None and sys.stdout.isatty()  # The readings themselves show the progress.
        for number, own in files if quiet else progress(files, len(self.namers)):
            for _, reading in own:
                self._note(reading)
                yield self.namers[number].name(reading), reading

    def _note(self, reading: "Reading") -> None:
        from derender.pipeline.opening import is_incidental

        codes = {problem.code: problem.message for problem in reading.problems}
        self.statuses["incidental" if any(map(is_incidental, reading.problems)) else reading.status] += 1
        self.tally[reading.kind or "", reading.status] += 1
        if "model_failed" in codes:
            complain(f"{reading.source}: {codes['model_failed']}")
            self.statuses["model_failed"] += 1

    def _count(self) -> str:
        rows = sorted(self.tally.items(), key=lambda row: (not row[0][0], row[0]))
        parts = [" ".join(filter(None, (str(count), status, kind))) for (kind, status), count in rows]
        files = f"{len(self.sources)} file{'s' * (len(self.sources) > 1)}"
        return f"{self.tally.total()} readings of {files}: {', '.join(parts)}."
