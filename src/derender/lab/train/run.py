"""One run: check, prepare, score, train, score again, and save."""

from __future__ import annotations

import math
import os
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from derender.lab.train.data import splits_of
from derender.lab.train.folder import Folder, Report, is_first
from derender.lab.train.recipe import AnyRecipe, Job, Scores, Student, load_recipe
from derender.reason.models.card import Card
from derender.sources.limits import InputError

EXTRA = ("torch", "transformers", "trl", "peft", "accelerate", "datasets")
QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1", "TOKENIZERS_PARALLELISM": "false"}


def train(job: Job[Any], resume: bool = False) -> Report:
    """Raises ValueError for wrong usage, InputError for bad data, and ModelError for a base or teacher that fails."""
    recipe = load_recipe(job.name)
    if job.teacher and not recipe.taught:
        raise ValueError(f"The recipe {job.name} takes no teacher.")
    if (base := job.settings.base).startswith((".", "/", "~")) and not Path(base).is_dir():
        raise ValueError(f"The base {base} is no folder.")
    splits = splits_of(recipe, job.data, job.settings)
    if lacking := [name for name in EXTRA if name not in sys.modules and not find_spec(name)]:
        raise ValueError(f"Training needs {', '.join(lacking)}. Install the train extra: pip install '.[train]'.")
    for name, value in QUIET.items():
        os.environ.setdefault(name, value)
    with _in_turn():
        folder = Folder(job, resume or not is_first())
        samples = {split: recipe.samples(rows, job, split) for split, rows in splits.items()}
    return _tune(recipe, job, folder, samples)


@contextmanager
def _in_turn() -> Iterator[None]:
    """The first process prepares, and the others then find its work."""
    if os.environ.get("WORLD_SIZE", "1") == "1":
        yield
        return
    from derender.lab.train.tuning import cluster

    with cluster().main_process_first():
        yield


def _tune(recipe: AnyRecipe, job: Job[Any], folder: Folder, samples: dict[str, list[Any]]) -> Report:
    from derender.lab.train import tuning

    settings = job.settings
    job.tell(f"Loading {settings.base}.")
    loaded = tuning.load_base(settings, recipe.sees)
    tuned = tuning.adapted(loaded, settings.rank)
    student = recipe.student(loaded, tuned, settings)
    train = student.fitting(samples["train"], len(samples["train"]))
    validation = student.fitting(samples["validation"], settings.validated)
    test = samples["test"] if recipe.scores_all else student.fitting(samples["test"], settings.scored)
    if not train or not validation:
        reason = (
            f"No {'validation' if train else 'train'} sample is within {settings.max_length} tokens. Raise max_length."
        )
        raise InputError("invalid", reason, str(job.data))
    job.tell(f"Samples: {len(train)} to train on, and {len(samples['train']) - len(train)} left out as too long.")
    if settings.scored and not test:
        lack = f"no test sample within {settings.max_length} tokens" if samples["test"] else "no test split"
        job.tell(f"Nothing will be scored, as the set has {lack}.")
    trainer = student.trainer(tuning.arguments(settings, folder.checkpoints, len(train)), train, validation)
    diary = tuning.watch(trainer, job, folder)
    before = folder.before(lambda: _scores(job, student, trainer, test))
    tuning.fit(trainer, folder.last_checkpoint())
    after = _scores(job, student, trainer, test)
    report = Report(
        recipe=job.name,
        samples=len(train),
        scored=len(test),
        steps=trainer.state.global_step,
        best_step=trainer.state.best_global_step or trainer.state.global_step,
        cpu_minutes=round(diary.cpu_s / 60, 1),
        minutes=round(diary.wall_s / 60, 1),
        before=before,
        after=after,
        reader=recipe.reader(test) if is_first() else {},
    )
    if is_first():
        tuning.save(tuned, loaded, job.output)
        student.save(job.output)
        card = {"recipe": job.name, "base": settings.base, "made": uuid.uuid4().hex, "design": student.design}
        folder.finish(Card.model_validate(card), report)
    return report


def _scores(job: Job[Any], student: Student[Any], trainer: Any, test: Sequence[Any]) -> Scores:
    """Every process takes part in the loss, and the first alone writes replies."""
    if not test:
        return {}
    job.tell(f"Scoring {len(test)} samples of the test split.")
    scores = {"loss": student.loss(trainer, test)} | (student.score(test) if is_first() else {})
    return {name: score for name, score in scores.items() if math.isfinite(score)}
