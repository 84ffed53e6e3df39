"""A reading: all that was found in one figure, and how far it can be trusted.

The writers are imported when they are used, so that a saved reading opens quickly.
"""

from __future__ import annotations

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import model_validator

from derender.pipeline.base import BaseReading
from derender.pipeline.coordinates import in_file_coordinates
from derender.pipeline.stored import listed, validate
from derender.sources.limits import InputError, blaming
from derender.sources.text import read_text

if TYPE_CHECKING:
    from pandas import DataFrame

    from derender.sources.inputs import Source


class Reading(BaseReading):
    """One figure. Coordinates are pixels of the source as it is shown: x right, y down, pixel i covers i to i + 1."""

    @model_validator(mode="after")
    def _migrated(self) -> Reading:
        """Version 1 had the coordinates of the picture after its turn."""
        return in_file_coordinates(self.model_copy(update={"version": 2})) if self.version == 1 else self

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Reading:
        """The one reading in a json or jsonl file. Raises InputError."""
        with blaming(os.fspath(path)):
            return Reading.from_json(read_text(path))

    @staticmethod
    def load_all(path: str | os.PathLike[str]) -> list[Reading]:
        """Every reading in a json or jsonl file. Raises InputError."""
        with blaming(os.fspath(path)):
            return readings_in(read_text(path))

    @staticmethod
    def from_json(text: str) -> Reading:
        """The one reading in a text. Raises InputError."""
        readings = readings_in(text)
        if len(readings) != 1:
            raise InputError("several", f"There are {len(readings)} readings, not one. Use Reading.load_all.")
        return readings[0]

    def to(self, format: str, *, resample: float | None = None) -> str:
        """The reading in a text format, such as json, svg or csv. Raises ValueError if it has no such form.

        `resample` is the step of a common grid of x, for a chart's lines in CSV.
        """

        from derender.pipeline.formats import write

        text = write(self, format, resample)
        self._warn_if_doubtful(format)
        return text

    def save(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        *,
        resample: float | None = None,
        picture: Source | None = None,
    ) -> None:
        """Write a file, whole or not at all, in `format` or else as its ending says.

        A WebPlotDigitizer project holds the picture. Give it as `picture` if it is not at the path `source`.
        Raises ValueError if the file is there already, and is read-only, or someone else's picture or document.
        """

        from derender.pipeline.formats import encode, format_for
        from derender.pipeline.originals import Originals
        from derender.pipeline.outputs import Guard, write_file

        format = format or format_for(path)
        Guard([self.source, picture if isinstance(picture, str | os.PathLike) else ""]).check(path, format)
        originals = Originals(picture, Path(path).parent)
        data = encode(self, format, resample, lambda: originals.png(self))
        self._warn_if_doubtful(format)
        write_file(path, data)

    def to_pandas(self, *, wide: bool = False, resample: float | None = None) -> DataFrame:
        """A table's cells, or a chart's points: a row each, or if `wide` a column for each series.

        Raises ValueError for any other kind.
        """

        from derender.pipeline.formats import to_pandas

        frame = to_pandas(self, wide, resample)
        self._warn_if_doubtful("csv")
        return frame

    def _warn_if_doubtful(self, format: str) -> None:

        from derender.pipeline.formats import untold_doubt

        if doubt := untold_doubt(self, format):
            warnings.warn(doubt, stacklevel=3)

    def __str__(self) -> str:
        return self.to("text")

    def __repr__(self) -> str:
        counts = f"{len(self.scene.shapes)} shapes, {len(self.scene.texts)} texts, {len(self.problems)} problems"
        return f"<Reading {self.source!r}: {self.kind or 'no kind'}, {self.status}, {counts}>"

    def _repr_html_(self) -> str:

        from derender.pipeline.formats import to_html

        return to_html(self)


def readings_in(text: str) -> list[Reading]:
    """From json, which is one reading or an array, or from jsonl."""
    return [validate(Reading, record, "reading") for _, record in listed(text)]
