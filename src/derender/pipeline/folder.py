"""A folder of outputs, with its index. Only what derender wrote there from the same source is replaced."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from derender.pipeline.ledger import Entry, Ledger, hash_of
from derender.pipeline.outputs import Guard, write_file
from derender.pipeline.reading import Reading
from derender.sources.sheets import write_rows

# No format has this ending, so the index is never among the files that a pattern such as *.csv picks.
INDEX = "derender-index.tsv"
COLUMNS = ("file", "source", "page", "figure", "panel", "kind", "status", "problem")
FULL_NAMES_ADVICE = "--full-names gives each source names of its own."


class OutputFolder:
    def __init__(self, path: Path, guard: Guard, overwrite: bool) -> None:
        """With `overwrite`, any file is replaced but one that is an input or read-only."""
        path.mkdir(parents=True, exist_ok=True)
        self._path, self._guard, self._overwrite = path, guard, overwrite
        self._ledger = Ledger(path)
        self._written: dict[str, str] = {}  # the hash of each file of this run

    def put(self, file: str, reading: Reading, data: bytes | None) -> None:
        """Write a reading's file, if it has one, and list it. Raises ValueError if another file is in the way."""
        entry = self._entry(reading)
        if not data:
            self._ledger.add(entry.model_copy(update={"problem": entry.problem or "It has no such form."}))
            return
        path, sha256 = self._path / file, hashlib.sha256(data).hexdigest()
        before = hash_of(path)
        if reading.status == "failed" and (old := self._ledger.author_of(file)) and old.status != "failed":
            self._ledger.add(entry)  # What was read before is worth more.
            return
        try:
            self._check_room(file, entry, sha256, before)
        except ValueError as error:
            self._ledger.add(entry.model_copy(update={"problem": str(error)}))
            raise
        replaces = "" if before == sha256 else before
        self._ledger.add(entry.model_copy(update={"file": file, "sha256": sha256, "replaces": replaces}))
        self._written[file.casefold()] = sha256
        if before != sha256:
            write_file(path, data)

    def _entry(self, reading: Reading) -> Entry:
        facts = {name: getattr(reading, name) for name in ("source", "page", "figure", "kind", "status")}
        facts["panel"] = reading.panel_name
        problem = reading.problems[0].message if reading.problems else ""
        origin = self._ledger.origin_of(reading.source)
        return Entry(**facts, origin=origin, source_sha256=reading.sha256, problem=problem)

    def _check_room(self, file: str, entry: Entry, sha256: str, before: str) -> None:
        path = self._path / file
        if self._written.get(file.casefold(), sha256) != sha256:
            raise ValueError(f"{path} has just been written for another figure, and was kept. {FULL_NAMES_ADVICE}")
        if before == sha256 and not self._guard.holds(path):
            return
        self._guard.check_writable(path)
        if not os.path.lexists(path) or (self._overwrite and before):
            return
        if (old := self._ledger.author_of(file)) is None:
            raise ValueError(f"{path} is not as derender wrote it, and was kept. --overwrite replaces it.")
        if old.origin != entry.origin and not (old.source_sha256 and old.source_sha256 == entry.source_sha256):
            reason = f"{path} is the output of {old.source}, and was kept. --overwrite replaces it."
            raise ValueError(f"{reason} {FULL_NAMES_ADVICE}")

    def write_index(self) -> None:
        """A row for each output that is there, of this run or an earlier one, and for each reading that has none."""
        ledger = Ledger(self._path)  # Another run may have added to it.
        folder = self._path.resolve()

        def is_current(entry: Entry) -> bool:
            return entry.source_sha256 in ("", ledger.hashes.get(entry.origin))

        def is_gone(entry: Entry) -> bool:
            """A name with bytes that are spelt out cannot be looked for."""
            has_path = entry.origin not in ("", "-") and "\\x" not in entry.origin
            return has_path and not os.path.lexists(os.path.normpath(folder / entry.origin))

        def as_it_stands(entry: Entry) -> Entry:
            change = "gone" if entry.source_sha256 and is_gone(entry) else "" if is_current(entry) else "changed"
            outdated = {"status": "outdated", "problem": f"Its source has {change} since this was written."}
            return entry.model_copy(update=outdated) if change else entry

        files = (entry for entry in ledger.files.values() if (self._path / entry.file).exists())
        entries = [as_it_stands(entry) for entry in files]
        entries += [as_it_stands(entry) for entry in ledger.places.values() if not entry.file and is_current(entry)]
        entries.sort(key=lambda one: (one.source, one.page or 0, one.figure or 0, one.panel or "", one.file))
        rows = ([str(getattr(entry, column) or "") for column in COLUMNS] for entry in entries)
        write_file(self._path / INDEX, write_rows([COLUMNS, *rows], "\t").encode())
