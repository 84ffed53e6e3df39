"""A reading: all that was found in one figure, and how far it can be trusted."""

from __future__ import annotations

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, Field, SerializeAsAny, ValidationInfo, field_validator, model_validator

from derender.kinds.base import Structure
from derender.kinds.registry import known_kind, load_kind
from derender.pipeline.coordinates import in_file_coordinates
from derender.pipeline.stored import listed, validate
from derender.scene.base import Box, Problem, Value
from derender.scene.model import Scene
from derender.sources.embedded.model import Application
from derender.sources.limits import InputError, blaming
from derender.sources.text import read_text

if TYPE_CHECKING:
    from pandas import DataFrame

    from derender.sources.inputs import Source

Status = Literal["checked", "partial", "declined", "failed"]
SeenAs = Literal["chart", "graph", "table", "drawing", "other"]
Extent = Annotated[int, Field(ge=0)]


class Reading(Value):
    """One figure. Coordinates are pixels of the source as it is shown: x right, y down, pixel i covers i to i + 1."""

    version: Literal[1, 2] = Field(default=2, description="One of version 1 becomes 2 as it is loaded.")
    source: str = Field(default="", description="The path as it was given, or empty.")
    sha256: str = Field(
        default="", description="Of the file's bytes; of the RGB pixels, for an image or array in memory."
    )
    page: int | None = Field(default=None, ge=1, description="From 1, where the source has pages or slides.")
    figure: int | None = Field(default=None, ge=1, description="From 1, on its page or else in its document.")
    panel: str | None = Field(default=None, description="The figure's letter, where it is one panel of several.")
    part: int | None = Field(default=None, ge=1, description="From 1, where several panels have that letter.")
    sole: bool = Field(default=False, description="Whether the figure is the only one of a PDF that has one page.")
    caption: str = ""
    box: Box = Field(default=(0, 0, 0, 0), description="The part of the picture that was read.")
    size: tuple[Extent, Extent] = Field(default=(0, 0), description="The whole picture's width and height.")
    dpi: float | None = Field(default=None, gt=0, description="Pixels to an inch, where a PDF or SVG was drawn.")
    turn: float = Field(
        default=0, description="Degrees by which a scan or a tilted chart was turned clockwise to be read."
    )
    transparent: bool = Field(
        default=False, description="Whether the picture had clear parts, which were laid on a ground."
    )
    embedded: Application | None = Field(
        default=None, description="The program whose own data, in the file, the structure was taken from."
    )
    pictured: bool = Field(
        default=True, description="False where the file has only that data, so that the pixels are of our own layout."
    )
    kind: Annotated[str, AfterValidator(known_kind)] | None = Field(
        default=None, description="Null if nothing was read."
    )
    seen_as: SeenAs | None = Field(
        default=None, description="What it looked like as its page or figure was cut into panels, read or not."
    )
    status: Status
    reviewed: bool = Field(default=False, description="Whether a person says that they have looked it over.")
    explained: float = Field(default=0, ge=0, le=1, description="The share of the ink that the structure accounts for.")
    problems: tuple[Problem, ...] = ()
    scene: Scene = Field(default_factory=Scene)
    structure: SerializeAsAny[Structure] | None = Field(default=None, validate_default=True, description="By kind.")

    @field_validator("structure", mode="before")
    @classmethod
    def _of_its_kind(cls, value: object, info: ValidationInfo) -> Any:
        if kind := info.data.get("kind"):
            structure = load_kind(kind).structure.model_validate(value)
            if structure is not value:
                structure.vet()
            return structure
        if value is not None:
            raise ValueError("a structure needs a kind")
        return None

    @model_validator(mode="after")
    def _migrated(self) -> Reading:
        """Version 1 had the coordinates of the picture after its turn."""
        return in_file_coordinates(self.model_copy(update={"version": 2})) if self.version == 1 else self

    @property
    def panel_name(self) -> str | None:
        """What picks it among its figure's panels: "b", or "b.2" for the second that has that letter."""
        return f"{self.panel}.{self.part}" if self.panel and self.part else self.panel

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
        from derender.pipeline.outputs import Guard, write_file
        from derender.pipeline.views import Originals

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
