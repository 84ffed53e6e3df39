"""Generated pictures with their truth, and the folder of cases that `bench` opens.

A kind's generator is the package of its name beside this file. It has `samples(seeds)`, which yields `Sample`s.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from derender.kinds.registry import KINDS
from derender.lab.cases import Case, Question
from derender.scene.base import Value


class Sample(NamedTuple):
    id: str  # it names the picture's file
    group: str
    picture: bytes  # PNG or JPEG
    truth: Value
    questions: tuple[Question, ...] = ()


def generated_kinds() -> list[str]:
    return [kind for kind in KINDS if find_spec(f"derender.lab.generate.{kind}")]


def samples_of(kind: str, seeds: range) -> Iterator[Sample]:
    yield from import_module(f"derender.lab.generate.{kind}").samples(seeds)


def write_cases(folder: Path, kind: str, samples: Iterable[Sample]) -> None:
    folder.mkdir(parents=True)
    add_cases(folder, kind, samples)


def add_cases(folder: Path, kind: str, samples: Iterable[Sample]) -> None:
    with (folder / "cases.jsonl").open("a", encoding="utf-8") as cases:
        for sample in samples:
            image = sample.id + (".png" if sample.picture.startswith(b"\x89PNG") else ".jpg")
            (folder / image).write_bytes(sample.picture)
            case = Case(
                id=sample.id,
                image=image,
                kind=kind,
                structure=sample.truth,
                questions=sample.questions,
                group=sample.group,
            )
            print(case.model_dump_json(), file=cases)
