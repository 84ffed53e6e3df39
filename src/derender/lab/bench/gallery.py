"""The pictures of a run, each read once and measured once."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from statistics import fmean

import derender
from derender.lab.bench.cache import Cache, key_of
from derender.lab.bench.likeness import Encoder, ssim
from derender.pipeline.batch import TIME_LIMIT_S, pool_for
from derender.pipeline.figures import read_source
from derender.pipeline.frames import frame_of
from derender.pipeline.hints import Hints
from derender.pipeline.journal import RETRIED
from derender.pipeline.originals import Originals
from derender.pipeline.pools import in_order
from derender.pipeline.reader import Options, failure
from derender.pipeline.reading import Reading
from derender.pipeline.views import redraw
from derender.reason.board import Exhibit
from derender.reason.exhibits import exhibits_of
from derender.sources.limits import blaming

Wanted = tuple[Path, str | None]  # a picture, and the kind that it is read as


@cache
def _reader() -> str:
    """Changes with the code that reads, so that no reading outlives it."""
    root, digest = Path(derender.__file__).parent, hashlib.sha256()
    for layer in ("scene", "draw", "sources", "vision", "kinds", "pipeline"):
        for path in sorted(one for one in (root / layer).rglob("*") if one.suffix in (".py", ".onnx", ".lark")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


class Gallery:
    def __init__(self, cache: Cache, encoders: Sequence[Encoder] = ()) -> None:
        self._cache, self._encoders = cache, encoders
        self._keys: dict[Wanted, str] = {}
        self._lost: dict[Wanted, list[Reading]] = {}  # for this run only, since another may do better

    def _key(self, wanted: Wanted) -> str:
        if wanted not in self._keys:
            with blaming(str(wanted[0])), wanted[0].open("rb") as file:
                self._keys[wanted] = key_of(hashlib.file_digest(file, "sha256").hexdigest(), wanted[1], _reader())
        return self._keys[wanted]

    def unread(self, pictures: Iterable[Wanted]) -> list[Wanted]:
        return [one for one in dict.fromkeys(pictures) if self._cache.get("reading", self._key(one)) is None]

    def read(self, pictures: Sequence[Wanted], jobs: int) -> Iterator[Wanted]:
        """Yields each as it is done."""
        with closing(pool_for(max(1, min(jobs, len(pictures))), False, TIME_LIMIT_S)) as pool:
            started = (
                (one, pool.submit(partial(read_source, one[0], Options(Hints(kind=one[1]))))) for one in pictures
            )
            for one, done in in_order(started, pool):
                readings = [failure(one[0], done.lost)] if done.lost else done.results
                if done.lost or any(p.code in RETRIED for reading in readings for p in reading.problems):
                    self._lost[one] = readings
                else:
                    self._cache.put("reading", self._key(one), [each.model_dump(mode="json") for each in readings])
                yield one

    def exhibits(self, wanted: Wanted) -> list[Exhibit]:
        """Of a picture that `read` has had. A reading may have failed."""
        kept = self._cache.get("reading", self._key(wanted))
        readings = self._lost[wanted] if kept is None else [Reading.model_validate(one) for one in kept]
        return [Exhibit(one, partial(Originals(wanted[0], Path()).open, one)) for one in readings]

    def likeness(self, exhibits: Sequence[Exhibit]) -> dict[str, float]:
        """Of the redraws to their pictures, by each measure. Empty if nothing was read."""
        figures = [self._likeness(exhibit) for exhibit in exhibits if exhibit.reading.kind not in (None, "code")]
        return {name: fmean(one[name] for one in figures) for name in (figures[0] if figures else ())}

    def _likeness(self, exhibit: Exhibit) -> dict[str, float]:
        key = key_of(exhibit.reading.model_dump_json(exclude={"source"}), _reader())
        measures = {"ssim": ssim} | {encoder.name: encoder.similarity for encoder in self._encoders}
        kept = self._cache.get("likeness", key) or {}
        if missing := [name for name in measures if name not in kept]:
            x0, y0, x1, y1 = frame_of(exhibit.reading)
            pair = exhibit.picture.pixels[y0:y1, x0:x1], redraw(exhibit.reading)
            kept |= {name: measures[name](*pair) for name in missing}
            self._cache.put("likeness", key, kept)
        return {name: kept[name] for name in measures}


def unread(path: Path) -> list[Exhibit]:
    """Only opened, to be shown. Raises InputError."""
    return list(exhibits_of(path, Options(), unread=True))
