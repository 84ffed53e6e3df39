"""A folder's record of what derender has written in it, and from which source."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from derender.pipeline.stored import only_record, validate
from derender.scene.base import Value
from derender.sources.limits import InputError, blaming

NAME = ".derender-outputs"

Place = tuple[str, int | None, int | None, str | None]


class Entry(Value):
    """One reading, and the file that it was written to, if any."""

    version: Literal[1] = 1
    file: str = ""  # below the folder
    sha256: str = ""  # of that file
    replaces: str = ""  # the hash of what it held before, and still holds if the run was killed just then
    source: str  # as it was given
    origin: str  # the way to the source from the folder, which is the same from any working folder
    source_sha256: str = ""
    page: int | None = None
    figure: int | None = None
    panel: str | None = None
    kind: str | None = None
    status: str
    problem: str = ""

    @property
    def place(self) -> Place:
        return self.origin, self.page, self.figure, self.panel


class Ledger:
    """An entry on each line, in JSON. Lines are only added, so runs side by side and killed runs lose none."""

    def __init__(self, folder: Path) -> None:
        """Raises InputError if a newer release has written there."""
        self.folder = folder
        self.files: dict[str, Entry] = {}  # the latest of each
        self.places: dict[Place, Entry] = {}
        self.hashes: dict[str, str] = {}  # of each origin, as it was last read
        if (path := folder / NAME).is_file():
            with blaming(str(path)), path.open(encoding="utf-8", errors="replace") as lines:
                for line in lines:
                    if entry := _parsed(line):
                        self._note(entry)

    def _note(self, entry: Entry) -> None:
        for whole in (entry.origin, None, None, None), (entry.origin, entry.page, None, None):
            self.places.pop(whole, None)  # A file or a page that once failed as a whole has now been read.
        self.places[entry.place] = entry
        if entry.file:
            self.files[entry.file] = entry
        if entry.source_sha256:
            self.hashes[entry.origin] = entry.source_sha256

    def add(self, entry: Entry) -> None:
        if self.places.get(entry.place) != entry or self.files.get(entry.file, entry) != entry:
            with (self.folder / NAME).open("ab") as file:
                file.write(f"\n{entry.model_dump_json()}".encode())  # The break first ends any line that was cut off.
            self._note(entry)

    def author_of(self, file: str) -> Entry | None:
        """The entry of a file that is still just as we wrote it."""
        entry = self.files.get(file)
        return entry if entry and hash_of(self.folder / file) in (entry.sha256, entry.replaces or None) else None

    def origin_of(self, source: str) -> str:
        if source not in ("", "-"):
            with suppress(ValueError):  # It is on another drive, or is no path.
                place = Path(source).parent.resolve() / Path(source).name
                return os.fsencode(os.path.relpath(place, self.folder.resolve())).decode(errors="backslashreplace")
        return source


def _parsed(line: str) -> Entry | None:
    try:
        return validate(Entry, only_record(line), "record of outputs")
    except InputError as error:
        if error.code == "newer_version":
            raise
        return None


def hash_of(path: Path) -> str:
    """Empty for what is no file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
