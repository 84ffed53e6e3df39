"""What a training recipe is, and how its settings are put together. Nothing here needs torch."""

from __future__ import annotations

import tomllib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module, resources
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, Protocol, TypeAlias, TypeVar

from pydantic import Field, ValidationError

from derender.lab.bench.intervals import Observation, share
from derender.lab.synth.recipe import as_typed, changed
from derender.scene.base import Value
from derender.sources.limits import InputError, blaming
from derender.sources.text import read_text

if TYPE_CHECKING:
    from derender.reason.models.card import Design
    from derender.reason.models.local import Loaded
    from derender.reason.models.model import Model

# Each module holds its recipe as RECIPE, and each has a file of its name in presets/.
RECIPES = {
    "pvd": "derender.lab.train.pvd",
    "code": "derender.lab.train.code",
    "chains": "derender.lab.train.chains.recipe",
}
PRESETS = ("small", "lora", "paper")
HEAD_WIDTH = 24  # of attention, in a model with no base

Row: TypeAlias = dict[str, Any]
Scores: TypeAlias = dict[str, float]
Progress: TypeAlias = Callable[[Iterable[Any], int, str], Iterator[Any]]


class Settings(Value):
    base: str = Field(default="", description="A name on the hub, or a folder. With none, training is from scratch.")
    rank: int = Field(default=16, ge=0, le=1024, description="Of LoRA on a base. With 0, all but its vision is tuned.")
    width: int = Field(default=96, gt=0, le=3072, multiple_of=HEAD_WIDTH, description="Of a model with no base.")
    layers: int = Field(default=3, ge=1, le=64, description="Of a model with no base.")
    fixed_embeddings: bool = Field(default=False, description="Whether those of a model with no base never change.")
    optimiser: Literal["adamw", "muon"] = Field(default="adamw", description="adamw or muon.")
    weight_decay: float = Field(default=0, ge=0, le=10, description="Muon has it on the matrices alone.")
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
    pooling: int = Field(default=1, ge=1, description="With no base: a token is this many patches of 8 px each way.")


S = TypeVar("S", bound=Settings)
X = TypeVar("X")  # a recipe's sample
X_contra = TypeVar("X_contra", contravariant=True)


@dataclass(frozen=True)
class Job(Generic[S]):
    name: str
    settings: S
    data: Path
    output: Path
    teacher: Model | None
    tell: Callable[[str], None]
    progress: Progress
    left_out: Counter[str] = field(default_factory=Counter)  # by what and why, in the words of the report


class Scored(NamedTuple):
    each: list[Scores]  # from 0 to 1, of each sample
    whole: Scores  # of all the samples together


class Student(Protocol[X_contra]):
    """A loaded model in training."""

    design: Design | None

    def length(self, sample: X_contra) -> int:
        """In tokens."""

    def trainer(self, arguments: Any, train: Sequence[tuple[X_contra, int]], validation: Sequence[X_contra]) -> Any:
        """A Trainer of transformers. Each sample to train on comes with its length."""

    def loss(self, trainer: Any, samples: Sequence[X_contra]) -> float: ...

    def score(self, samples: Sequence[X_contra]) -> Scored: ...

    def save(self, folder: Path) -> None:
        """Whatever it has beside the backbone."""


class Recipe(ABC, Generic[S, X]):
    summary: ClassVar[str]
    source: ClassVar[str]  # the recipe of `synth` that it learns from
    columns: ClassVar[tuple[str, ...]]  # that no row may lack
    pieces: ClassVar[str]  # a regular expression, by which a model with no base cuts text into tokens
    sees: ClassVar[bool] = False
    taught: ClassVar[bool] = False  # whether it takes a teacher
    spare: ClassVar[int] = 8  # rows that are looked at for each held-out sample, as some will be too long
    scores_all: ClassVar[bool] = False  # whether a test sample is scored whatever its length
    settings: type[S]

    @abstractmethod
    def samples(self, rows: Sequence[Row], job: Job[S], split: str) -> list[X]:
        """Loads no student. Raises InputError for a bad row."""

    @abstractmethod
    def texts(self, sample: X) -> Iterable[str]:
        """What a model reads and writes of it, to make a tokeniser from."""

    @abstractmethod
    def student(self, loaded: Loaded, tuned: Any, settings: S) -> Student[X]:
        """`tuned` is the loaded model as PEFT wraps it."""

    @abstractmethod
    def reader(self, samples: Sequence[X]) -> Scores:
        """What derender scores on them with no model."""

    def guess(self, train: Sequence[X], test: Sequence[X]) -> Scores:
        """What the train split's commonest answers score on the test split."""
        return {}

    def question(self, train: Sequence[X]) -> str:
        """For the model's card."""
        return ""

    def cluster(self, sample: X) -> Hashable:
        """What test samples share if they are not independent."""
        return id(sample)


AnyRecipe: TypeAlias = "Recipe[Any, Any]"


def load_recipe(name: str) -> AnyRecipe:
    if name not in RECIPES:
        raise ValueError(f"{name!r} is no recipe. The recipes are: {', '.join(RECIPES)}.")
    recipe: AnyRecipe = import_module(RECIPES[name]).RECIPE
    return recipe


def presets_of(name: str) -> dict[str, dict[str, object]]:
    return tomllib.loads((resources.files(__package__) / "presets" / f"{name}.toml").read_text(encoding="utf-8"))


def settings_for(
    name: str,
    preset: str = "small",
    config: Path | None = None,
    pairs: Sequence[str] = (),
    resumed: Mapping[str, object] | None = None,
) -> Settings:
    """The preset, then the settings of a run that goes on, then a file's, then `name=value`. Raises ValueError."""
    form, presets, kept = load_recipe(name).settings, presets_of(name), dict(resumed or {})
    settings = _over(form, presets[preset] | kept, preset, config, pairs)
    # A base or a rank asks for a trained model, which the rates that suit an untrained one would ruin.
    if preset == "small" and (settings.base or settings.rank):
        return _over(form, presets["lora"] | kept, preset, config, pairs)
    return settings


def _over(
    form: type[Settings], usual: dict[str, object], preset: str, config: Path | None, pairs: Sequence[str]
) -> Settings:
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
    """A recipe, and each setting in every preset."""
    recipe, presets = load_recipe(name), [settings_for(name, preset) for preset in PRESETS]
    lines = [f"{name}: {recipe.summary}", ""]
    for setting, about in recipe.settings.model_fields.items():
        small, *others = (as_typed(getattr(preset, setting)) for preset in presets)
        differences = (f" {one}: {value}." for one, value in zip(PRESETS[1:], others, strict=True) if value != small)
        lines.append(f"  {f'{setting}={small}':<22} {about.description}{''.join(differences)}")
    return "\n".join(lines) + "\n"


def means(scores: Iterable[Scores]) -> Scores:
    """Each over the samples that have it."""
    gathered: dict[str, list[float]] = {}
    for name, value in (pair for one in scores for pair in one.items()):
        gathered.setdefault(name, []).append(value)
    return {name: sum(values) / len(values) for name, values in gathered.items()}


def intervals(scores: Iterable[tuple[Hashable, Scores]]) -> dict[str, tuple[float, float]]:
    """At 95%, of each mean. A sample's scores come with its cluster."""
    gathered: dict[str, list[Observation]] = {}
    for cluster, one in scores:
        for name, value in one.items():
            gathered.setdefault(name, []).append((cluster, value))
    return {name: (found.low, found.high) for name, values in gathered.items() if (found := share(values))}
