"""The sources of a batch: those that are named, and the pictures in its folders, without our own outputs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from derender.pipeline.ledger import Ledger
from derender.sources.inputs import Source, name_of, walk


class Input(NamedTuple):
    source: Source
    below: str = ""  # its path below the folder that it was found in


def gather(sources: Iterable[Source], outputs: Sequence[Path] = ()) -> Iterator[Input]:
    """A folder with no pictures stays, to be reported like any bad input. `outputs` are not looked in."""
    for source in sources:
        if isinstance(source, str | os.PathLike) and os.path.isdir(source):  # noqa: PTH112 (Path("") is a folder)
            yield from list(_found_in(Path(source), outputs)) or [Input(source)]
        else:
            yield Input(source)


def _found_in(folder: Path, outputs: Sequence[Path]) -> Iterator[Input]:
    """What was made from this folder's own pictures is left out. A folder of outputs alone can still be read."""
    root, ledger_of = folder.resolve(), cache(Ledger)
    inside = [place.relative_to(root) for place in map(Path.resolve, outputs) if root in place.parents]

    def is_derived(below: Path) -> bool:
        for parent in below.parents:
            if entry := ledger_of(root / parent).author_of(below.relative_to(parent).as_posix()):
                return Path(os.path.normpath(root / parent / entry.origin)).is_relative_to(root)
        return any(map(below.is_relative_to, inside))

    for path in walk(folder):
        if not is_derived(below := path.relative_to(folder)):
            yield Input(path, name_of(below))
