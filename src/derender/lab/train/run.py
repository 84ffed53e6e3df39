"""One run: check, prepare, score, train, score again, and save."""

from __future__ import annotations

import math
import os
import shutil
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from derender.lab.train.data import is_narrow, splits_of
from derender.lab.train.folder import Folder, Report, is_first, left_out_line
from derender.lab.train.recipe import AnyRecipe, Job, Scored, Scores, Student, intervals, load_recipe, means
from derender.reason.models.card import Card
from derender.sources.limits import InputError

EXTRA = ("torch", "transformers", "peft", "accelerate")
QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1", "TOKENIZERS_PARALLELISM": "false"}


def train(job: Job[Any], resume: bool = False) -> Report:
    """Raises ValueError for wrong usage, InputError for bad data, and ModelError for a base or teacher that fails."""
    recipe = load_recipe(job.name)
    if job.teacher and not recipe.taught:
        raise ValueError(f"The recipe {job.name} takes no teacher.")
    if (base := job.settings.base).startswith((".", "/", "~")) and not Path(base).is_dir():
        raise ValueError(f"The base {base} is no folder.")
    splits = splits_of(recipe, job)
    if lacking := [name for name in EXTRA if name not in sys.modules and not find_spec(name)]:
        raise ValueError(f"Training needs {', '.join(lacking)}. Install the train extra: pip install '.[train]'.")
    for name, value in QUIET.items():
        os.environ.setdefault(name, value)
    with _in_turn():
        folder = Folder(job, resume or not is_first())
        samples = {split: recipe.samples(rows, job, split) for split, rows in splits.items()}
        if not job.settings.base:
            _build_untrained(recipe, job, folder, samples["train"])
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


def _build_untrained(recipe: AnyRecipe, job: Job[Any], folder: Folder, train: Sequence[Any]) -> None:
    """A run that goes on keeps its tokeniser, even if its set has grown."""
    if not is_first() or (folder.last_checkpoint() and folder.untrained.is_dir()):
        return
    from derender.lab.train.scratch import build

    if not is_narrow(recipe, job.data):
        job.tell(f"A model this small may learn little here. It suits: derender synth {recipe.source} --preset small")
    shutil.rmtree(folder.untrained, ignore_errors=True)
    build(folder.untrained, job.settings, recipe.pieces, (text for one in train for text in recipe.texts(one)))


def _tune(recipe: AnyRecipe, job: Job[Any], folder: Folder, samples: dict[str, list[Any]]) -> Report:
    from derender.lab.train import tuning

    settings = job.settings
    job.tell(f"Loading {settings.base or 'an untrained model'}.")
    loaded = tuning.load_base(settings.base or str(folder.untrained), settings, recipe.sees)
    tuned = tuning.adapted(loaded, settings)
    student = recipe.student(loaded, tuned, settings)
    train, validation, test = _chosen(recipe, job, student, samples, min(settings.max_length, loaded.context))
    arguments = tuning.arguments(settings, folder.checkpoints, [length for _, length in train])
    trainer = student.trainer(arguments, train, validation)
    diary = tuning.watch(trainer, job, folder)
    before = folder.before(lambda: _flat(_scores(job, student, trainer, test, writes=bool(settings.base))))
    tuning.fit(trainer, folder.last_checkpoint())
    after = _scores(job, student, trainer, test, writes=True)
    learnt, compared = [one for one, _ in train], bool(test) and is_first()
    report = Report(
        recipe=job.name,
        samples=len(train),
        scored=len(test),
        steps=trainer.state.global_step,
        best_step=trainer.state.best_global_step or trainer.state.global_step,
        cpu_minutes=round(diary.cpu_s / 60, 1),
        minutes=round(diary.wall_s / 60, 1),
        before=before,
        after=_flat(after),
        reader=recipe.reader(test) if compared else {},
        guess=recipe.guess(learnt, test) if compared else {},
        intervals=intervals(zip(map(recipe.cluster, test), after.each, strict=False)),
        left_out=dict(+job.left_out),
    )
    if is_first():
        tuning.save(tuned, loaded, job.output)
        student.save(job.output)
        card = {"recipe": job.name, "base": settings.base, "made": uuid.uuid4().hex, "design": student.design}
        folder.finish(Card.model_validate(card | {"question": recipe.question(learnt)}), report)
    return report


def _chosen(
    recipe: AnyRecipe, job: Job[Any], student: Student[Any], samples: dict[str, list[Any]], longest: int
) -> tuple[list[tuple[Any, int]], list[Any], list[Any]]:
    """The samples to train on with their lengths, to validate with, and to score. Raises InputError."""

    def fitting(split: str) -> Iterator[tuple[Any, int]]:
        own = samples[split]
        for sample in job.progress(own, len(own), "Encoding") if split == "train" else own:
            if (length := student.length(sample)) <= longest:
                yield sample, length
            else:
                job.left_out[f"{split} samples of over {longest} tokens"] += 1

    settings, train = job.settings, list(fitting("train"))
    validation = [one for one, _ in islice(fitting("validation"), settings.validated)]
    test = samples["test"] if recipe.scores_all else [one for one, _ in islice(fitting("test"), settings.scored)]
    if not train or not validation:
        reason = f"No {'validation' if train else 'train'} sample is within {longest} tokens. Raise max_length."
        raise InputError("invalid", reason, str(job.data))
    job.tell(f"Samples: {len(train)} to train on. {left_out_line(job.left_out)}")
    if settings.scored and not test:
        lack = f"no test sample within {longest} tokens" if samples["test"] else "no test split"
        job.tell(f"Nothing will be scored, as the set has {lack}.")
    return train, validation, test


def _scores(job: Job[Any], student: Student[Any], trainer: Any, test: Sequence[Any], writes: bool) -> Scored:
    """Every process takes part in the loss, and the first alone writes replies. An untrained model writes none."""
    if not test:
        return Scored([], {})
    job.tell(f"Scoring {len(test)} samples of the test split.")
    loss = student.loss(trainer, test)
    each, whole = student.score(test) if writes and is_first() else ([], {})
    return Scored(each, whole | {"loss": loss})


def _flat(scored: Scored) -> Scores:
    return {name: score for name, score in (means(scored.each) | scored.whole).items() if math.isfinite(score)}
