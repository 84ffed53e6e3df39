"""The folder of a generated set. It only ever grows at its ends, so a run that is cut short can go on.

synth.json              what made it
attempts.jsonl          a line for each attempt, written after all else of that attempt
cases.jsonl             for `derender bench`
train/metadata.jsonl    for `datasets.load_dataset`, beside the pictures; also validation/ and test/
"""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, Literal

from derender.lab.cases import Case
from derender.lab.synth.recipe import Dropped, Sample, load_recipe, seed_of
from derender.pipeline.outputs import write_file
from derender.pipeline.stored import only_record, validate
from derender.scene.base import Value
from derender.sources.limits import InputError, blaming
from derender.sources.text import read_text

MANIFEST, ATTEMPTS, CASES, METADATA = "synth.json", "attempts.jsonl", "cases.jsonl", "metadata.jsonl"
SPLITS = ("train", "validation", "test")
PICTURES_PER_FOLDER = 5000  # the Hugging Face Hub takes at most 10,000 files in one


class Manifest(Value):
    version: Literal[1] = 1
    recipe: str
    recipe_version: int
    seed: int
    settings: dict[str, Any]
    model: str = ""
    columns: tuple[str, ...] = ()


def load_manifest(folder: Path) -> Manifest:
    with blaming(str(folder / MANIFEST)):
        return validate(Manifest, only_record(read_text(folder / MANIFEST)), "generated set")


def rows(folder: Path, split: str = "train") -> Iterator[dict[str, Any]]:
    """A split's rows, one at a time. `image` is the picture's path; `structure` and `questions` are parsed."""
    load_manifest(folder)
    path = folder / split / METADATA
    with blaming(str(path)), path.open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            try:
                row = json.loads(line)
                parsed = {name: json.loads(row[name]) for name in ("structure", "questions")}
                parsed["image"] = path.parent / row.pop("file_name")
            except (ValueError, KeyError, TypeError):
                raise InputError("invalid", "This is no row of a generated set.", f"{path}, line {number}") from None
            yield row | parsed


class Folder:
    """Takes the attempts in order. Raises ValueError if the path holds anything but a run that may be resumed."""

    def __init__(self, path: Path, manifest: Manifest, copies: int, resume: bool) -> None:
        self._path, self._manifest, self._copies = path, manifest, copies
        self.attempts, self.kept, self.dropped = 0, 0, Counter[str]()
        _claim(path, manifest, resume)
        self._files: dict[str, BinaryIO] = {}
        self._lock()
        self._marks = sqlite3.connect("")  # a temporary file, so that memory does not grow with the count
        self._marks.execute("CREATE TABLE marks (mark TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID")
        self._recover()

    def add(self, outcome: Sample | Dropped) -> Dropped | None:
        """Why it was not kept, if it was not."""
        if isinstance(outcome, Sample) and (full := self._duplicate(outcome)):
            outcome = Dropped(full, "The set has enough samples like it.", outcome.group)
        entry: dict[str, Any] = {"attempt": self.attempts, "group": outcome.group}
        if isinstance(outcome, Dropped):
            entry |= {"dropped": outcome.filter, "reason": outcome.reason}
        else:
            entry |= {"image": self._write(outcome), "bytes": len(outcome.picture), "marks": dict(outcome.marks)}
        self._append(ATTEMPTS, json.dumps(entry))
        self._count(entry)
        return outcome if isinstance(outcome, Dropped) else None

    def close(self) -> None:
        self._marks.close()
        for file in self._files.values():
            file.close()

    def _write(self, sample: Sample) -> str:
        manifest, split = self._manifest, self._split(sample)
        if unknown := set(sample.texts) - set(manifest.columns):
            raise KeyError(f"The recipe does not list the columns {sorted(unknown)}.")
        name = f"{manifest.recipe}-{manifest.seed}-{self.kept:07}"
        ending = ".png" if sample.picture.startswith(b"\x89PNG") else ".jpg"
        file_name = f"{self.kept // PICTURES_PER_FOLDER:03}/{name}{ending}"
        picture = self._path / split / file_name
        picture.parent.mkdir(parents=True, exist_ok=True)
        picture.write_bytes(sample.picture)
        truth = {"kind": sample.kind, "structure": sample.structure, "questions": sample.questions}
        labels = truth if sample.structure or sample.questions else {"extra": dict(sample.texts)}
        case = Case.model_validate({"id": name, "image": f"{split}/{file_name}", "group": sample.group} | labels)
        self._append(CASES, case.model_dump_json())
        # Every column is text, so that each has one type whatever the rows hold.
        row = {"file_name": file_name, "id": name, "group": sample.group, "kind": sample.kind or ""}
        row["structure"] = sample.structure.model_dump_json() if sample.structure else "null"
        row["questions"] = f"[{','.join(question.model_dump_json() for question in sample.questions)}]"
        row |= {column: sample.texts.get(column, "") for column in manifest.columns}
        self._append(f"{split}/{METADATA}", json.dumps(row))
        return case.image

    def _split(self, sample: Sample) -> str:
        """Samples that share their first mark share a split, so that no copy of a test sample is trained on."""
        key = next(iter(sample.marks.values()), self.kept) if self._copies > 1 else self.kept
        settings, place = self._manifest.settings, seed_of(self._manifest.seed, "split", key) / 2**63
        if place < settings["test"]:
            return "test"
        return "validation" if place < settings["test"] + settings["validation"] else "train"

    def _duplicate(self, sample: Sample) -> str | None:
        for name, mark in sample.marks.items():
            found = self._marks.execute("SELECT count FROM marks WHERE mark = ?", (f"{name} {mark}",)).fetchone()
            if found and found[0] >= self._copies:
                return name
        return None

    def _count(self, entry: dict[str, Any]) -> None:
        self.attempts += 1
        if "dropped" in entry:
            self.dropped[entry["dropped"]] += 1
            return
        self.kept += 1
        marks = [(f"{name} {mark}",) for name, mark in entry["marks"].items()]
        self._marks.executemany("INSERT INTO marks VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1", marks)

    def _file(self, name: str) -> BinaryIO:
        if name not in self._files:
            (self._path / name).touch()
            self._files[name] = (self._path / name).open("r+b")
        return self._files[name]

    def _append(self, name: str, line: str) -> None:
        file = self._file(name)
        file.write(line.encode() + b"\n")
        file.flush()

    def _lock(self) -> None:
        try:
            import fcntl

            fcntl.flock(self._file(ATTEMPTS), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file(ATTEMPTS).close()
            raise ValueError(f"Another run is writing to {self._path}.") from None
        except (ImportError, OSError):
            return  # Windows and some network disks have no such locks.

    def _recover(self) -> None:
        """Keep the attempts whose every part is there, and cut off what a kill or a loss of power left after them."""
        tables = [name for split in SPLITS if (self._path / (name := f"{split}/{METADATA}")).is_file()]
        ends = dict.fromkeys([ATTEMPTS, CASES, *tables], 0)
        while entry := self._next_whole(ends):
            self._count(entry)
        for name, end in ends.items():
            self._file(name).seek(end)
            self._file(name).truncate()
            if not end and name in tables:
                self._files.pop(name).close()
                (self._path / name).unlink()
        stem = f"{self._manifest.recipe}-{self._manifest.seed}-"
        for split in SPLITS:
            for picture in (self._path / split).glob(f"*/{stem}*"):
                number = picture.stem.removeprefix(stem)
                if number.isdecimal() and int(number) >= self.kept:
                    picture.unlink()

    def _next_whole(self, ends: dict[str, int]) -> dict[str, Any] | None:
        lines = {ATTEMPTS: self._file(ATTEMPTS).readline()}
        try:
            entry: dict[str, Any] = json.loads(lines[ATTEMPTS])
            if "dropped" not in entry:
                table = f"{entry['image'].partition('/')[0]}/{METADATA}"
                if table not in ends or (self._path / entry["image"]).stat().st_size != entry["bytes"]:
                    return None
                lines |= {name: self._file(name).readline() for name in (CASES, table)}
        except (ValueError, KeyError, TypeError, OSError):
            return None
        if any(not line.endswith(b"\n") or b"\0" in line for line in lines.values()):
            return None
        for name, line in lines.items():
            ends[name] += len(line)
        return entry


def _claim(path: Path, manifest: Manifest, resume: bool) -> None:
    if (path / MANIFEST).is_file():
        if not resume:
            raise ValueError(f"{path} holds a generated set already. --resume goes on with it.")
        # A setting that is newer than the set had its default there.
        defaults = load_recipe(manifest.recipe).settings().model_dump(mode="json")
        before, now = defaults | _flat(load_manifest(path)), defaults | _flat(manifest)
        for name in _flat(manifest) | before:
            if before.get(name) != now.get(name):
                raise ValueError(f"The run to resume had {name} {before.get(name)!r}, not {now.get(name)!r}.")
    elif path.exists() and (not path.is_dir() or any(not entry.name.startswith(".") for entry in path.iterdir())):
        raise ValueError(f"{path} is not an empty folder. Name a new one.")
    else:
        path.mkdir(parents=True, exist_ok=True)
        write_file(path / MANIFEST, manifest.model_dump_json(indent=2).encode() + b"\n")


def _flat(manifest: Manifest) -> dict[str, Any]:
    return manifest.model_dump(mode="json", exclude={"settings"}) | manifest.settings
