"""What the commands share: exit codes, the standard streams, and trouble told in one line with no traceback."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from derender.kinds.registry import KINDS

if TYPE_CHECKING:
    from derender.pipeline.hints import Hints
    from derender.sources.inputs import Source

T = TypeVar("T")

UNOPENED, WRONG_USAGE, NOT_CHECKED, DIFFERS, MODEL_FAILED = 1, 2, 3, 4, 5

Kind = Annotated[str | None, typer.Option("--as", metavar="KIND", help=f"Read as this kind: {', '.join(KINDS)}.")]
Report = Annotated[Literal["text", "json"], typer.Option("--format", "-f", help="For people, or for programs.")]
Output = Annotated[
    str | None,
    typer.Option(
        "--output", "-o", metavar="PATH", help="A file, or a folder (end it in /) to get a file for each figure."
    ),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="In a folder, replace files that derender did not write from that source.")
]
FullNames = Annotated[
    bool, typer.Option("--full-names", help="In a folder, name each output by its source's whole path and ending.")
]
Resample = Annotated[
    float | None, typer.Option(metavar="STEP", help="In CSV, give a chart's lines at each multiple of this x.")
]
HintsFile = Annotated[Path | None, typer.Option(metavar="FILE", help="A JSON file of hints, for every picture.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", metavar="N", min=1, help="Processes of one thread. By default, the cores.")
]
NewFolder = Annotated[Path | None, typer.Option("--output", "-o", metavar="DIR", help="A new or empty folder.")]
Changes = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a setting. It may be given again.")
]


def standard_input() -> bytes:
    from derender.sources.inputs import drain

    if sys.stdin is None or sys.stdin.isatty():
        raise ValueError("Nothing is piped to standard input. Pipe a file in, or give its path.")
    return drain(sys.stdin.buffer)


def one_source(path: str) -> Source:
    from derender.sources.inputs import NamedBytes

    return NamedBytes(standard_input(), "-") if path == "-" else path


def sources_of(paths: list[str]) -> list[Source]:
    if paths.count("-") > 1:
        raise ValueError("Standard input can be read only once.")
    return list(map(one_source, paths))


def hints_from(path: Path | None) -> Hints | None:
    """A bad hints file is wrong usage, and not an input that failed."""
    from derender.pipeline.hints import Hints

    with stopping(WRONG_USAGE):
        return Hints.load(path) if path else None


def say(text: str) -> None:
    """As UTF-8, whatever the locale."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def progress(items: Iterable[T], count: int, doing: str = "Reading") -> Iterator[T]:
    """Show a bar, if there are several items and a person is watching."""
    if count < 2 or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, refresh_per_second=2, redirect_stdout=False) as bar:
        yield from bar.track(items, total=count, description=doing)


def complain(message: object) -> None:
    from derender.pipeline.describe import printable

    print(f"derender: {printable(str(message))}", file=sys.stderr)


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        complain("Stopped. Give the same command with --resume to go on.")
        raise


@contextmanager
def reasoning() -> Iterator[None]:
    """End the command with the code for what was at fault: an input, the model, or the usage."""
    from derender.reason.models.base import ModelError
    from derender.sources.limits import InputError

    with stopping(WRONG_USAGE):
        try:
            yield
        except (InputError, ModelError) as error:
            complain(error)
            unset = error.code in ("no_model", "settings")
            raise typer.Exit(
                UNOPENED if isinstance(error, InputError) else WRONG_USAGE if unset else MODEL_FAILED
            ) from None


@contextmanager
def stopping(code: int) -> Iterator[None]:
    """End the command with `code` on a ValueError, and with 1 if a file cannot be written."""
    try:
        yield
    except ValueError as error:
        complain(error)
        raise typer.Exit(code) from None
    except BrokenPipeError:
        raise  # The reader has left, as `head` does. Typer ends quietly on this.
    except OSError as error:
        complain(f"Cannot write {error.filename or 'the output'}: {error.strerror or error}.")
        raise typer.Exit(UNOPENED) from None
