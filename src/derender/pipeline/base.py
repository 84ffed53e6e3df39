"""The fields of a reading. `Reading` adds the methods, which need the modules that work on these fields."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, Field, SerializeAsAny, ValidationInfo, field_validator

from derender.kinds.base import Structure
from derender.kinds.classify import SeenAs
from derender.kinds.registry import known_kind, load_kind
from derender.scene.base import Box, Problem, Value
from derender.scene.model import Scene
from derender.sources.embedded.model import Application

if TYPE_CHECKING:
    pass


Status = Literal["checked", "partial", "declined", "failed"]
Extent = Annotated[int, Field(ge=0)]


class BaseReading(Value):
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

    @property
    def panel_name(self) -> str | None:
        """What picks it among its figure's panels: "b", or "b.2" for the second that has that letter."""
        return f"{self.panel}.{self.part}" if self.panel and self.part else self.panel


R = TypeVar("R", bound=BaseReading)
