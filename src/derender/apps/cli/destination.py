"""Where `--output` sends readings: to standard output, to one file, or to a file each in a folder."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from derender.apps.cli.console import complain
from derender.pipeline.describe import title
from derender.pipeline.folder import OutputFolder
from derender.pipeline.formats import WHOLE, endings, is_binary, joins
from derender.pipeline.outputs import Guard, atomic
from derender.pipeline.reading import Reading

Entry = tuple[str, Reading]  # a name for its file, without the ending, and the reading
Render = Callable[[Reading], bytes | None]  # None where there is nothing to write


class Destination:
    def __init__(self, output: str | None, overwrite: bool) -> None:
        self.path = Path(output) if output and output != "-" else None
        self.is_folder = self.path is not None and (str(output).endswith(("/", os.sep)) or self.path.is_dir())
        self.file = None if self.is_folder else self.path
        self.blocked = 0  # the figures that were not written, since another file was in the way
        self._guard, self._overwrite = Guard(()), overwrite

    def protect(self, inputs: Iterable[str | os.PathLike[str]], format: str) -> None:
        """Raises ValueError if the output is one of these, or another file that must not be replaced."""
        self._guard = Guard(inputs)
        if self.file:
            self._guard.check(self.file, format)

    def check_room(self, count: int, format: str) -> None:
        if count > 1 and not self.is_folder and format not in WHOLE and not joins(format):
            other = ", or use --format csv-long" if format == "csv" else ""
            raise ValueError(f"One {format} file cannot hold several figures. Give a folder: --output DIR/{other}")
        if self.path is None and sys.stdout.isatty() and is_binary(format):
            raise ValueError(f"The {format} format is not for the terminal. Name a file with --output.")

    def write(self, entries: Iterable[Entry], render: Render, format: str) -> None:
        if self.path and self.is_folder:
            self._write_apart(self.path, entries, render, endings()[format])
        else:
            self._write_together((data for _, reading in entries if (data := render(reading))), format)

    def _write_apart(self, folder: Path, entries: Iterable[Entry], render: Render, ending: str) -> None:
        outputs = OutputFolder(folder, self._guard, self._overwrite)
        try:
            for name, reading in entries:
                data = render(reading)
                try:
                    outputs.put(name + ending, reading, data)
                except ValueError as error:
                    complain(f"{title(reading)}: {error}")
                    self.blocked += 1
        finally:
            outputs.write_index()

    def _write_together(self, parts: Iterator[bytes], format: str) -> None:
        with self._stream() as stream:
            for chunk in self._joined(parts, format):
                stream.write(chunk)
                stream.flush()

    def _joined(self, parts: Iterator[bytes], format: str) -> Iterator[bytes]:
        if format in ("text", "jsonl"):
            yield from (b"\n" + part if number and format == "text" else part for number, part in enumerate(parts))
            return
        if joins(format):
            yield from (part.partition(b"\n")[2] if number else part for number, part in enumerate(parts))
            return
        first = list(islice(parts, 2))
        self.check_room(len(first), format)
        if len(first) < 2:
            yield from first
            return
        yield b"[\n" + first[0].rstrip()
        yield from (b",\n" + part.rstrip() for part in chain(first[1:], parts))
        yield b"\n]\n"

    @contextmanager
    def _stream(self) -> Iterator[BinaryIO]:
        if self.file:
            with atomic(self.file) as file:
                yield file
        else:
            yield sys.stdout.buffer
