"""A generated set's rows, checked before any model loads."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from PIL import Image

from derender.lab.synth.folder import MANIFEST, METADATA, SPLITS, load_manifest, rows
from derender.lab.synth.recipe import preset_of
from derender.lab.train.recipe import AnyRecipe, Job, Row
from derender.scene.base import Array
from derender.sources.inputs import open_source
from derender.sources.limits import InputError

HELD_BACK = 0.05  # of the train split, where the set has no validation split


def splits_of(recipe: AnyRecipe, job: Job[Any]) -> dict[str, list[Row]]:
    """The rows to train on, to validate with and to score. Raises InputError."""
    folder, settings = job.data, job.settings
    how = f"Make one with: derender synth {recipe.source}"
    if not (folder / MANIFEST).is_file():
        raise InputError("invalid", f"This is no generated set, as it has no {MANIFEST}. {how}", str(folder))
    if (made := load_manifest(folder).recipe) != recipe.source:
        raise InputError(
            "invalid", f"This is a set of {made}, where one of {recipe.source} is wanted. {how}", str(folder)
        )
    train = _checked(recipe, folder, "train", settings.samples or None)
    if settings.samples and len(train) == settings.samples:
        with (folder / "train" / METADATA).open("rb") as lines:
            job.left_out[f"train rows past samples={settings.samples}"] += sum(1 for _ in lines) - len(train)
    validation = _checked(recipe, folder, "validation", settings.validated * recipe.spare)
    if not validation and len(train) > 1:
        count = min(settings.validated * recipe.spare, max(1, round(HELD_BACK * len(train))))
        train, validation = train[:-count], train[-count:]
    if not train or not validation:
        raise InputError("invalid", "Training needs a sample to learn from, and another to validate with.", str(folder))
    return {
        "train": train,
        "validation": validation,
        "test": _checked(recipe, folder, "test", settings.scored * recipe.spare),
    }


def is_narrow(recipe: AnyRecipe, folder: Path) -> bool:
    """Whether the set has the task of its generator's small preset, whatever its count and splits."""
    made, small = load_manifest(folder).settings, preset_of(recipe.source, "small").settings
    wanted = {name: list(value) if isinstance(value, tuple) else value for name, value in small.items()}
    return all(made.get(name) == value for name, value in wanted.items() if name not in SPLITS)


def _checked(recipe: AnyRecipe, folder: Path, split: str, most: int | None) -> list[Row]:
    path = folder / split / METADATA
    found = list(islice(rows(folder, split), most)) if path.is_file() else []
    ids: set[str] = set()
    for number, row in enumerate(found, 1):
        row["place"] = f"{path}, line {number}"
        with about(row):
            if lacking := [
                name for name in ("id", *recipe.columns) if not (isinstance(row.get(name), str) and row[name])
            ]:
                raise ValueError(f"it has no {lacking[0]}")
            if row["id"] in ids:  # It would be given the other row's chain.
                raise ValueError(f"an earlier row has its id, {row['id']}")
            ids.add(row["id"])
            if recipe.sees or split == "test":
                with Image.open(row["image"]) as image:
                    image.load()  # `verify` passes a JPEG that is cut short.
    return found


@contextmanager
def about(row: Row) -> Iterator[None]:
    """Whatever is wrong is told as a fault of this row."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, OSError, SyntaxError, Image.DecompressionBombError) as error:
        reason = " ".join(str(error).split())[:200].rstrip(".")
        raise InputError("invalid", f"This row cannot be trained on: {reason}.", row["place"]) from None


def pixels_of(path: Path) -> Array:
    return next(open_source(path)).pixels
