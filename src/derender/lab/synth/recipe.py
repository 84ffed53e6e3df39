"""What a recipe is, and the one table of them. A recipe's module is imported when it is first asked for."""

from __future__ import annotations

import hashlib
import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeAlias, TypeVar

from pydantic import Field, ValidationError, model_validator

from derender.lab.cases import Question
from derender.scene.base import Value

if TYPE_CHECKING:
    from derender.reason.models.model import Model

# Each module holds its recipe as RECIPE.
RECIPES: dict[str, str] = {
    "pvd": "derender.lab.synth.recipes.pvd",
    "vdlm": "derender.lab.synth.recipes.vdlm",
    "charts": "derender.lab.synth.recipes.charts",
    "altered": "derender.lab.synth.recipes.altered",
    "geometry": "derender.lab.synth.recipes.geometry",
    "structvis": "derender.lab.synth.structvis.recipe",
}


class Settings(Value):
    """What `--set` may change. A recipe adds its own fields, each with a default and a description."""

    validation: float = Field(default=0, ge=0, le=1, description="The share of samples in the validation split.")
    test: float = Field(default=0, ge=0, le=1, description="The share of samples in the test split.")

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.validation + self.test > 1:
            raise ValueError("validation and test add up to more than 1")
        return self


@dataclass(frozen=True)
class Sample:
    picture: bytes  # PNG or JPEG
    kind: str | None = None
    structure: Value | None = None  # the truth, in the form that the kind compares with
    questions: tuple[Question, ...] = ()
    group: str = ""
    texts: Mapping[str, str] = field(default_factory=dict)  # by the names in the recipe's `columns`
    marks: Mapping[str, str] = field(default_factory=dict)  # by the name of a filter, what its duplicates share


@dataclass(frozen=True)
class Dropped:
    """An attempt that gave no sample. Another takes its place."""

    filter: str
    reason: str = ""
    group: str = ""


@dataclass(frozen=True)
class Attempt:
    """One try at a sample. All of its chance comes from `seed`."""

    number: int  # from 0; a recipe may take turns by it
    seed: int  # of 63 bits
    model: Model | None = None

    def random(self) -> random.Random:
        return random.Random(self.seed)


@dataclass(frozen=True)
class Preset:
    """A count of samples, and the settings that differ from the recipe's defaults."""

    count: int = 100
    settings: Mapping[str, object] = field(default_factory=dict)


def seed_of(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8]) >> 1


S = TypeVar("S", bound=Settings)
V = TypeVar("V", bound=Value)


class Recipe(ABC, Generic[S]):
    summary: ClassVar[str]  # one line
    version: ClassVar[int] = 1  # raised whenever the same seed gives other samples
    columns: ClassVar[tuple[str, ...]] = ()  # its own text fields; one that a sample lacks is ""
    uses_model: ClassVar[bool] = False  # whether it takes --model
    needs: ClassVar[tuple[str, ...]] = ()  # modules of the synth extra that it imports only as it draws
    small: ClassVar[Preset | None] = None  # the narrow task that the small preset of `train` can learn
    settings: type[S]

    @abstractmethod
    def make(self, attempt: Attempt, settings: S) -> Sample | Dropped:
        """This runs in a worker, and may depend on nothing but its arguments."""

    def prepare(self, settings: S, model: Model | None) -> S:
        """Once before a run: the settings with all filled in that depends on the machine. Raises ValueError."""
        return settings

    def warning(self, given: S, prepared: S) -> str:
        """What the user should hear of what `prepare` filled in."""
        return ""

    def copies(self, settings: S) -> int:
        """How many samples may share a mark."""
        return 1

    def most_attempts(self, settings: S) -> int | None:
        """Where it works through a list, the list's length. The run then ends early, and that is no fault."""
        return None

    def listing(self) -> str:
        """What `--list` adds to the recipe's settings."""
        return ""


AnyRecipe: TypeAlias = "Recipe[Any]"


def load_recipe(name: str) -> AnyRecipe:
    if name not in RECIPES:
        raise ValueError(f"{name!r} is no recipe. The recipes are: {', '.join(RECIPES)}.")
    try:
        recipe: AnyRecipe = import_module(RECIPES[name]).RECIPE
    except ModuleNotFoundError as error:
        raise ValueError(f"The recipe {name} needs {error.name}. Install derender's synth extra.") from None
    return recipe


def preset_of(name: str, preset: str) -> Preset:
    """Raises ValueError."""
    if preset == "full":
        return Preset()
    if not (small := load_recipe(name).small):
        raise ValueError(f"The recipe {name} has no small preset, as nothing in derender train learns from it.")
    return small


def settings_from(recipe: Recipe[S], pairs: Sequence[str], preset: Preset | None = None) -> S:
    """From `name=value`. A field that is a tuple takes values with commas between. Raises ValueError."""
    return changed(recipe.settings, preset.settings if preset else {}, pairs)


def changed(settings: type[V], usual: Mapping[str, object], pairs: Sequence[str]) -> V:
    fields, given = settings.model_fields, dict(usual)
    for pair in pairs:
        name, equals, value = (part.strip() for part in pair.partition("="))
        name = name.replace("-", "_")
        if not equals:
            raise ValueError(f"--set takes name=value, not {pair!r}.")
        if name not in fields:
            raise ValueError(f"{name!r} is no setting of this recipe. Its settings are: {', '.join(fields)}.")
        several = isinstance(fields[name].default, tuple)
        given[name] = [part.strip() for part in value.split(",") if part.strip()] if several else value
    try:
        return settings.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        place = f" {first['loc'][0]}" if first["loc"] else ""
        raise ValueError(f"--set{place}: {first['msg'].removeprefix('Value error, ').rstrip('.')}.") from None


def as_typed(value: object) -> str:
    """A setting's value in the form that `--set` takes."""
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


def describe(name: str) -> str:
    """A recipe, its settings with their defaults, and what it needs."""
    recipe = load_recipe(name)
    lines = [f"{name}: {recipe.summary}", ""]
    for setting, about in recipe.settings.model_fields.items():
        lines.append(f"  {f'{setting}={as_typed(about.default)}':<22} {about.description or ''}".rstrip())
    if small := recipe.small:
        pairs = (f"{setting}={as_typed(value)}" for setting, value in small.settings.items())
        lines += ["", f"--preset small makes {small.count} samples, with {' '.join(pairs)}"]
    return "\n".join([*lines, *(["", listing] if (listing := recipe.listing()) else [])]) + "\n"
