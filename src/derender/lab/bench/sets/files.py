"""A data set's files as rows that know their place, so that any fault names its file and line."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path, PureWindowsPath
from string import ascii_uppercase
from typing import Any, NamedTuple

from derender.pipeline.outputs import write_file
from derender.pipeline.stored import only_record
from derender.sources.limits import InputError, blaming
from derender.sources.raster import format_of
from derender.sources.text import read_text

SPLITS = (("val", "validation", "valid", "dev"), ("train", "training"))
PARQUET_ROWS = 32  # at a time, since each holds a picture
_BETWEEN = re.compile(r"[\s,:\ufeff]*")


@dataclass(frozen=True)
class Row:
    place: str
    value: Any

    def fault(self, reason: str) -> InputError:
        return InputError("invalid", reason, self.place)

    def get(self, *names: str) -> Any:
        """The first of these fields that is there, or None. Names differ in spaces and underscores between copies."""
        if not isinstance(self.value, Mapping):
            raise self.fault("A JSON object is wanted here.")
        found = (self.value.get(spelt) for name in names for spelt in (name, name.replace("_", " ")))
        return next((value for value in found if value is not None), None)

    def need(self, *names: str) -> Any:
        if (value := self.get(*names)) is None:
            withheld = " A split whose answers are withheld cannot be scored." * bool(re.search("answer|_a", names[0]))
            raise self.fault(f"The field {names[0]!r} is missing.{withheld}")
        return value

    def text(self, *names: str) -> str:
        return self._as_text(self.need(*names), names[0])

    def texts(self, *names: str) -> list[str]:
        """One or more."""
        value = self.need(*names)
        if not (values := value if isinstance(value, list | tuple) else [value]):
            raise self.fault(f"The field {names[0]!r} is empty.")
        return [self._as_text(one, names[0]) for one in values]

    def _as_text(self, value: object, name: str) -> str:
        if value is None:
            raise self.fault(f"The field {name!r} holds null. A split whose answers are withheld cannot be scored.")
        if not isinstance(value, str | int | float):
            raise self.fault(f"The field {name!r} must hold text or a number.")
        return value.strip() if isinstance(value, str) else json.dumps(value)

    def within(self, name: str) -> Row:
        return Row(self.place, self.need(name))

    def multiple_choice(self, options: Sequence[str], right: str) -> dict[str, Any]:
        """A question's choices and answer. `right` is a letter or an index, and options may carry their letters."""
        leads = [re.match(rf"\(?{a}[.):．、]\s*", one) for a, one in zip(ascii_uppercase, options, strict=False)]
        if all(leads):
            options = [one[lead.end() :] for lead, one in zip(leads, options, strict=False) if lead]
        names = {name: k for k in range(min(len(options), 26)) for name in (str(k), ascii_uppercase[k])}
        if (place := names.get(right.strip("(). ").upper())) is None:
            raise self.fault(f"The answer {right[:40]!r} is none of the {len(options)} choices.")
        return {"choices": list(options), "answer": options[place]}


class Entry(NamedTuple):
    """A case as a loader gives it. Entries with the same id are one case, with all their questions."""

    row: Row
    case: dict[str, Any]


def json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object with its place."""
    with blaming(str(path)):
        for number, text in enumerate(read_text(path).split("\n"), 1):
            with blaming(place := f"{path}, line {number}"):
                if not text.strip():
                    continue
                try:
                    record = json.loads(text)
                except (ValueError, RecursionError) as error:
                    raise InputError("invalid", f"Not valid JSON: {getattr(error, 'msg', 'too deep')}.") from None
                if not isinstance(record, dict):
                    raise InputError("invalid", "A JSON object is wanted here.")
            yield place, record


def json_whole(path: Path) -> Row:
    with blaming(str(path)):
        return Row(f"{path}, line 1", only_record(read_text(path)))


def json_members(path: Path, under: str = "") -> Iterator[tuple[str, Row]]:
    """The members of a file's array or object, or of the one in its field `under`, each with its key or index."""
    with blaming(str(path)):
        whole = only_record(text := read_text(path))
    start = _skip(text, 0)
    if under:
        Row(f"{path}, line 1", whole).need(under)
        start = next(at for key, at, _ in _walk(text, start) if key == under)
    line, counted = 1 + text.count("\n", 0, start), start
    if text[start] not in "[{":
        raise InputError("invalid", "A JSON array or object is wanted here.", f"{path}, line {line}")
    for number, (key, at, value) in enumerate(_walk(text, start), 1):
        line, counted = line + text.count("\n", counted, at), at
        yield key, Row(f"{path}, line {line}, item {number}", value)


def _skip(text: str, at: int) -> int:
    return found.end() if (found := _BETWEEN.match(text, at)) else at


def _walk(text: str, start: int) -> Iterator[tuple[str, int, Any]]:
    """Key, offset and value, in a text that is known to be valid."""
    decoder, at, count = json.JSONDecoder(), _skip(text, start + 1), 0
    while text[at] not in "]}":
        key, at = decoder.raw_decode(text, at) if text[start] == "{" else (str(count), at)
        value, end = decoder.raw_decode(text, at := _skip(text, at))
        yield key, at, value
        at, count = _skip(text, end), count + 1


def parquet_rows(path: Path) -> Iterator[Row]:
    try:
        arrow, parquet = import_module("pyarrow"), import_module("pyarrow.parquet")
    except ImportError:
        raise InputError("unsupported", "Parquet needs the bench extra: pip install '.[bench]'.", str(path)) from None
    try:
        batches = parquet.ParquetFile(path).iter_batches(PARQUET_ROWS)
        for number, record in enumerate((one for batch in batches for one in batch.to_pylist()), 1):
            yield Row(f"{path}, row {number}", record)
    except (arrow.ArrowException, OSError) as error:
        raise InputError("invalid", f"This cannot be read as Parquet: {str(error)[:200]}", str(path)) from None


def spellings(split: str) -> tuple[str, ...]:
    return next((names for names in SPLITS if split in names), (split,))


@dataclass(frozen=True)
class Copy:
    """A data set on disk. Pictures that it holds within other files are written to `store`."""

    root: Path
    split: str
    store: Path
    left_out: list[str] = field(default_factory=list)  # each with its place and the reason

    @cached_property
    def _files(self) -> list[Path]:
        """In natural order, without hidden ones and what macOS adds to an archive."""
        paths, visited = list[Path](), set[Path]()
        for folder, inner, names in os.walk(self.root, followlinks=True):  # Large sets are often linked in.
            inner[:] = sorted(name for name in inner if not name.startswith((".", "__MACOSX")))
            if (real := Path(folder).resolve()) in visited:
                inner.clear()
                continue
            visited.add(real)
            paths += [Path(folder, name) for name in names if not name.startswith(".")]
        return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(12), path.as_posix()))

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        names: dict[str, list[Path]] = {}
        for path in self._files:
            names.setdefault(path.name, []).append(path)
        return names

    def find(self, pattern: str) -> list[Path]:
        """The files whose path ends in this regular expression, in which SPLIT stands for any name of the split.

        The root's own name counts, so that a user may name the folder of one split.
        """
        wanted = re.compile(f"(?:^|/)(?:{pattern})$".replace("SPLIT", f"(?:{'|'.join(spellings(self.split))})"))
        name = self.root.resolve().name
        return [path for path in self._files if wanted.search(f"{name}/{path.relative_to(self.root).as_posix()}")]

    def parquet(self, folder: str = "") -> Iterator[Row]:
        """The rows of the split, as the hub stores them. `folder` is its configuration, where there are several."""
        pattern = r"SPLIT(?:[-_][^/]*|/[^/]*)?\.parquet"
        for path in (folder and self.find(f"{folder}/{pattern}")) or self.find(pattern):
            yield from parquet_rows(path)

    def named(self, row: Row, near: Path, name: str) -> str:
        """A picture by its path from `near`, or else the only one of that name. It is never outside the set."""
        if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
            raise row.fault(f"The picture {name} is outside the data set.")
        if os.path.isfile(near / name):  # noqa: PTH113 (a name that is too long)
            return str(near / name)
        if len(same := self._by_name.get(PureWindowsPath(name).name, [])) == 1:
            return str(same[0])
        raise InputError("missing", f"No such picture: {name}.", row.place)

    def picture(self, row: Row, near: Path, *names: str) -> str:
        """From a field that holds a path, or the picture itself as Parquet does."""
        value = row.need(*names)
        value = value[0] if isinstance(value, list) and len(value) == 1 else value
        value = value.get("bytes") or value.get("path") if isinstance(value, dict) else value
        if isinstance(value, str):
            return self.named(row, near, value)
        if not isinstance(value, bytes) or not format_of(value):
            raise row.fault(f"The field {names[0]!r} holds no picture.")
        return self.keep(value)

    def keep(self, picture: bytes) -> str:
        return str(keep_picture(self.store, picture))


def keep_picture(folder: Path, picture: bytes) -> Path:
    """Named for its content, so that it is written once."""
    path = folder / f"{hashlib.sha256(picture).hexdigest()[:24]}.{(format_of(picture) or 'png').lower()}"
    if not path.is_file():
        write_file(path, picture)
    return path
