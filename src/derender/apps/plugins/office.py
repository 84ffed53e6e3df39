"""The readings of an Office file's pictures, for a converter that has taken those pictures out by itself.

What a converter takes out is the whole picture, cropped or hidden parts and all. So that only tells which figure it is.
"""

from __future__ import annotations

import hashlib
import io
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from derender.pipeline.reading import Reading
from derender.sources.limits import InputError
from derender.sources.office.figures import embedded_files


def file_digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


class OfficeFigures:
    def __init__(self, document: bytes, readings: Iterable[Reading], key: Callable[[bytes], bytes] = file_digest):
        """`readings` are of the document, and `key` gives what is the same for two copies of a picture's file."""
        self._readings: dict[tuple[int | None, int | None], list[Reading]] = defaultdict(list)
        for reading in readings:
            self._readings[reading.page, reading.figure].append(reading)
        self._uses: dict[bytes, deque[tuple[int | None, int]]] = defaultdict(deque)
        with suppress(InputError):  # The figures after a damaged part are left for `rest`.
            for page, figure, data in embedded_files(io.BytesIO(document)):
                self._uses[key(data)].append((page, figure))

    def take(self, key: bytes) -> list[Reading]:
        """Those of the next use of the picture with this key."""
        return self._readings.pop(self._uses[key].popleft(), []) if self._uses[key] else []

    def take_numbered(self, page: int | None, figure: int) -> list[Reading]:
        return self._readings.pop((page, figure), [])

    def rest(self) -> list[Reading]:
        """Those of the pictures that were not asked for."""
        return [reading for readings in self._readings.values() for reading in readings]
