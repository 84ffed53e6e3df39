"""What a training recipe is, and how its settings are put together. Nothing here needs torch."""

from __future__ import annotations

import tomllib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module, resources
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeAlias, TypeVar

from pydantic import Field, ValidationError

from derender.lab.synth.recipe import changed
from derender.scene.base import Value
from derender.sources.limits import InputError, blaming
from derender.sources.text import read_text

if TYPE_CHECKING:
    from derender.reason.models.card import Design
    from derender.reason.models.local import Loaded
    from derender.reason.models.settings import Model

# Each module holds its recipe as RECIPE, and each has a file of its name in presets/.
RECIPES = {
    "pvd": "derender.lab.train.pvd",
    "code": "derender.lab.train.code",
    "chains": "derender.lab.train.chains.recipe",
}
PRESETS = ("small", "paper")

Row: TypeAlias = dict[str, Any]
Scores: TypeAlias = dict[str, float]
Progress: TypeAlias = Callable[[Iterable[Any], int, str], Iterator[Any]]


class Settings(Value):
    base: str = Field(min_length=1, description="The model to start from: its name on the hub, or its folder.")
    rank: int = Field(default=16, ge=0, le=1024, description="Of LoRA. With 0, all but the vision encoder is tuned.")
    learning_rate: float = Field(default=5e-4, gt=0, le=1, description="The peak of a cosine schedule.")
    steps: int = Field(default=0, ge=0, description="With 0, as many as the epochs take.")
    epochs: float = Field(default=1, gt=0, le=1e4, description="Passes over the samples, if steps is 0.")
    minutes: float = Field(default=0, ge=0, description="Stop and save after this long. With 0, no limit.")
    batch: int = Field(default=2, ge=1, description="Samples at once on each device.")
    accumulate: int = Field(default=1, ge=1, description="Batches to a step.")
    max_length: int = Field(default=512, ge=16, description="Tokens. A longer sample is left out, and never cut.")
    samples: int = Field(default=0, ge=0, description="The most rows of the train split to use. With 0, all.")
    validated: int = Field(default=16, ge=1, description="The most samples in the validation loss.")
    scored: int = Field(default=16, ge=0, description="The most samples of the test split, before and after.")
    reply_length: int = Field(default=256, ge=1, description="The most tokens of a reply that is scored.")
    save_every: int = Field(default=50, ge=1, description="Steps between validations, each with a checkpoint.")
    bfloat16: bool = Field(default=False, description="On a CPU too. It is quicker only on one that has the type.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="Of the new weights and the order of the samples.")


class SeeingSettings(Settings):
    image_side: int = Field(default=256, ge=0, description="Pixels, for SmolVLM's family. With 0, the model's own way.")


S = TypeVar("S", bound=Settings)
X = TypeVar("X")  # a recipe's sample


@dataclass(frozen=True)
class Job(Generic[S]):
    name: str
    settings: S
    data: Path
    output: Path
    teacher: Model | None
    tell: Callable[[str], None]
    progress: Progress


class Student(Protocol[X]):
    """A loaded model in training."""

    design: Design | None

    def fitting(self, samples: Sequence[X], most: int) -> list[X]:
        """The first `most` that are within the greatest length."""

    def trainer(self, arguments: dict[str, Any], train: Sequence[X], validation: Sequence[X]) -> Any:
        """A Trainer of transformers, with these of its arguments."""

    def loss(self, trainer: Any, samples: Sequence[X]) -> float: ...

    def score(self, samples: Sequence[X]) -> Scores: ...

    def save(self, folder: Path) -> None:
        """Whatever it has beside the backbone."""


class Recipe(ABC, Generic[S, X]):
    summary: ClassVar[str]
    source: ClassVar[str]  # the recipe of `synth` that it learns from
    columns: ClassVar[tuple[str, ...]]  # that no row may lack
    sees: ClassVar[bool] = False
    taught: ClassVar[bool] = False  # whether it takes a teacher
    spare: ClassVar[int] = 8  # rows that are looked at for each held-out sample, as some will be too long
    scores_all: ClassVar[bool] = False  # whether a test sample is scored whatever its length
    settings: type[S]

    @abstractmethod
    def samples(self, rows: Sequence[Row], job: Job[S], split: str) -> list[X]:
        """Loads no student. Raises InputError for a bad row."""

    @abstractmethod
    def student(self, loaded: Loaded, tuned: Any, settings: S) -> Student[X]:
        """`tuned` is the loaded model as PEFT wraps it."""

    @abstractmethod
    def reader(self, samples: Sequence[X]) -> Scores:
        """What derender scores on them with no model."""


AnyRecipe: TypeAlias = "Recipe[Any, Any]"


def load_recipe(name: str) -> AnyRecipe:
    if name not in RECIPES:
        raise ValueError(f"{name!r} is no recipe. The recipes are: {', '.join(RECIPES)}.")
    recipe: AnyRecipe = import_module(RECIPES[name]).RECIPE
    return recipe


def presets_of(name: str) -> dict[str, dict[str, object]]:
    return tomllib.loads((resources.files(__package__) / "presets" / f"{name}.toml").read_text(encoding="utf-8"))


def settings_for(name: str, preset: str = "small", config: Path | None = None, pairs: Sequence[str] = ()) -> Settings:
    """The preset, then a file's settings, then `name=value` pairs. Raises ValueError."""
    form: type[Settings] = load_recipe(name).settings
    usual = presets_of(name)[preset]
    if config:
        try:
            with blaming(str(config)):
                text = read_text(config)
        except InputError as error:  # Settings are usage, as a hints file is, and no input that failed.
            raise ValueError(str(error)) from None
        try:
            own = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{config} is not TOML: {error}.") from None
        try:
            tables = {table: own.pop(table) for table in PRESETS if isinstance(own.get(table), dict)}
            if tables and preset not in tables:
                raise ValueError(f"{config} has no table [{preset}]. Give --preset {next(iter(tables))}.")
            usual |= own | tables.get(preset, {})
            if unknown := [key for key in usual if key not in form.model_fields]:
                raise ValueError(f"{config}: {unknown[0]!r} is no setting. They are: {', '.join(form.model_fields)}.")
            form.model_validate(usual)
        except ValidationError as error:
            first = error.errors()[0]
            raise ValueError(f"{config}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    return changed(form, usual, pairs)


def describe(name: str) -> str:
    """A recipe, and each setting in both presets."""
    recipe, presets = load_recipe(name), [settings_for(name, preset) for preset in PRESETS]
    lines = [f"{name}: {recipe.summary}", ""]
    for setting, about in recipe.settings.model_fields.items():
        values = (getattr(preset, setting) for preset in presets)
        small, paper = (",".join(map(str, value)) if isinstance(value, tuple) else str(value) for value in values)
        lines.append(
            f"  {f'{setting}={small}':<22} {about.description}" + f" Paper: {paper or 'all'}." * (paper != small)
        )
    return "\n".join(lines) + "\n"


def means(scores: Iterable[Scores]) -> Scores:
    """Each over the samples that have it."""
    gathered: dict[str, list[float]] = {}
    for name, value in (pair for one in scores for pair in one.items()):
        gathered.setdefault(name, []).append(value)
    return {name: sum(values) / len(values) for name, values in gathered.items()}
