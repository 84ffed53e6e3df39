"""Labelled pictures: a folder with a `cases.jsonl`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, JsonValue, SerializeAsAny, ValidationInfo, field_validator, model_validator

from derender.kinds.base import Structure
from derender.kinds.maze.claims import cells_in
from derender.kinds.registry import known_kind, load_kind
from derender.pipeline.stored import listed, validate
from derender.scene.base import Value
from derender.sources.limits import InputError, blaming
from derender.sources.text import read_text

T = TypeVar("T")

MOST_CHOICES = 26  # each has a letter
APART = "apart"  # questions with this tag are scored in a row of their own, and in no other
Marking = Literal["exact", "number", "relaxed", "anls", "path", "grid", "code", "open"]


class Question(Value):
    """`marking` says when a reply is right:

    - exact: the same words or number, apart from case, spacing and a last full stop. With `choices`, also their letter.
    - number: within `tolerance` of the answer, as a share of it.
    - relaxed: ChartQA's rule. A number is within 5%, but a year, like any text, must be exact.
    - anls: DocVQA's rule, which gives part marks by edit distance.
    - path: any way through the case's maze from its start to its end. Cells are written (row, column).
      Where the case has no maze, only the answer's own cells are right.
    - grid: the same rows of digits, written as JSON or a row a line.
    - code: the same diagram, in `language`.
    - open: not marked, as for a description. Its answer serves training.
    """

    question: str = Field(min_length=1)
    answer: str = Field(description="With choices, the text of the right one, not its letter.")
    also: tuple[str, ...] = Field(default=(), description="Other answers that are right.")
    choices: tuple[str, ...] = Field(default=(), max_length=MOST_CHOICES, description="Shown after A, B, C...")
    marking: Marking = "exact"
    tolerance: float = Field(default=0.01, ge=0)
    language: str = ""
    images: tuple[str, ...] = Field(default=(), description="Paths from the folder, in order. Else the case's own.")
    tags: dict[str, str] = Field(default={}, description="Such as type or concept. Each value gets a row of its own.")
    extra: dict[str, JsonValue] = Field(default={}, description="Anything else, such as a chain. It is not scored.")

    @field_validator("answer", "also", "choices", mode="before")
    @classmethod
    def _as_text(cls, value: object) -> object:
        """People write 3 and true for "3" and "true"."""
        if isinstance(value, list | tuple):
            return [cls._as_text(one) for one in value]
        return json.dumps(value) if isinstance(value, int | float) else value

    @model_validator(mode="after")
    def _can_be_marked(self) -> Self:
        if self.choices and self.answer not in self.choices:
            raise ValueError(f"the answer {self.answer!r} is none of the choices")
        if self.marking == "code" and not self.language:
            raise ValueError("code needs a language")
        return self


class Case(Value):
    """A picture with its true structure, or with questions, or with both."""

    version: Literal[1] = 1
    id: str
    image: str = Field(description="A path from the folder.")
    kind: Annotated[str, AfterValidator(known_kind)] | None = None
    structure: SerializeAsAny[Value] | None = Field(
        default=None, description="The truth, in the form that the kind compares with."
    )
    questions: tuple[Question, ...] = ()
    group: str = Field(default="", description="Each group gets a row of its own in the report.")
    tags: dict[str, str] = Field(default={}, description="They count for each of its questions.")
    extra: dict[str, JsonValue] = Field(
        default={}, description="Anything else, such as svg, pvd, code or seed. An svg is shown as the raw SVG."
    )

    @field_validator("structure", mode="before")
    @classmethod
    def _of_its_kind(cls, value: object, info: ValidationInfo) -> Any:
        if value is None or "kind" not in info.data:
            return None
        if info.data["kind"] is None:
            raise ValueError("it needs a kind")
        truth = load_kind(info.data["kind"]).truth.model_validate(value)
        if isinstance(truth, Structure) and truth is not value:
            truth.vet()
        return truth

    @model_validator(mode="after")
    def _has_labels(self) -> Self:
        if self.structure is None and not self.questions and not self.extra:
            raise ValueError("it has neither a structure nor questions")
        unknown = any(one.marking == "path" and not cells_in(one.answer) for one in self.questions)
        if unknown and (self.kind != "maze" or self.structure is None):
            raise ValueError("a path is marked by the structure of a maze, which this case lacks")
        return self

    @property
    def images(self) -> list[str]:
        """Its own, and those of its questions."""
        return list(dict.fromkeys([self.image, *(image for one in self.questions for image in one.images)]))


def load_cases(folder: Path) -> list[Case]:
    """All are checked before any is read. Raises InputError, which names the file and line."""
    path = folder / "cases.jsonl"
    with blaming(str(path)):
        lines = list(listed(read_text(path)))
    cases: dict[str, Case] = {}
    for line, record in lines:
        with blaming(f"{path}, line {line}"):
            case = validate(Case, record, "case")
            if case.id in cases:
                raise InputError("invalid", f"The id {case.id!r} is used twice.")
            for image in case.images:
                if not (folder / image).is_file():
                    raise InputError("missing", f"No such picture: {image}.")
        cases[case.id] = case
    if not cases:
        raise InputError("empty", "There are no cases.", str(path))
    return list(cases.values())


def sample(cases: list[Case], limit: int | None) -> list[Case]:
    """Each group in proportion, whether the file is sorted by group or has them take turns. The order is kept."""
    by_group = sorted(range(len(cases)), key=lambda k: cases[k].group)
    return [cases[k] for k in sorted(evenly(by_group, limit))]


def evenly(items: list[T], limit: int | None) -> list[T]:
    count = min(limit or len(items), len(items))
    return [items[k * len(items) // count] for k in range(count)]
