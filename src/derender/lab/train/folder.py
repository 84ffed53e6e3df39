"""The folder of a run. When the run is done, it is also the model's folder.

run.json        what it was started with, and the scores before training
log.jsonl       a line for each step and each validation
checkpoints/    the last one, and the one with the least validation loss
untrained/      where there is no base, the model that it starts from
report.json     the scores before and after
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from derender.lab.synth.folder import Manifest, load_manifest
from derender.lab.train.recipe import Job, Scores
from derender.pipeline.outputs import write_file
from derender.pipeline.stored import only_record, validate
from derender.reason.models.card import CARD, Card
from derender.scene.base import Value
from derender.sources.limits import blaming
from derender.sources.text import read_text

RUN, LOG, REPORT, UNTRAINED = "run.json", "log.jsonl", "report.json", "untrained"
CHECKPOINTS = "checkpoints"
MAY_CHANGE = ("steps", "epochs", "minutes")  # when a run is resumed
TAUGHT_BY = ("recipe", "teacher", "data", "detector", "chains")  # all that is fixed until the first checkpoint


def is_first() -> bool:
    """Whether this is the process that writes and tells, of those that a launcher started."""
    return os.environ.get("RANK", "0") == "0"


class Run(Value):
    version: Literal[1] = 1
    recipe: str
    settings: dict[str, Any]
    teacher: str
    data: Manifest
    before: Scores | None = None


class Report(Value):
    version: Literal[1] = 1
    recipe: str
    samples: int
    scored: int
    steps: int
    best_step: int = Field(description="That of the weights which were kept, by their validation loss.")
    cpu_minutes: float = Field(description="Of the first process, in training and validation.")
    minutes: float
    before: Scores
    after: Scores
    reader: Scores = Field(description="What derender scores on the same samples with no model.")
    guess: Scores = Field(default={}, description="What the train split's commonest answers score on them.")
    intervals: dict[str, tuple[float, float]] = Field(default={}, description="At 95%, of the scores after training.")
    left_out: dict[str, int] = Field(default={}, description="How much of the set was not used, by what and why.")

    def __str__(self) -> str:
        lines = [
            f"{self.recipe}: {self.steps} steps on {self.samples} samples in {self.minutes:g} minutes "
            f"({self.cpu_minutes:g} of CPU). The weights are those of step {self.best_step}."
        ]
        lines.append(left_out_line(self.left_out))
        sets = {"before": self.before, "after": self.after, "reader": self.reader, "guess": self.guess}
        columns = {title: {name: f"{score:.3f}" for name, score in one.items()} for title, one in sets.items() if one}
        for name, (low, high) in self.intervals.items():
            columns["after"][name] += f" ({low:.3f} to {high:.3f})"
        if self.scored:
            lines += [
                "",
                f"| on {self.scored} unseen samples | {' | '.join(columns)} |",
                "|---" * len(columns) + "|---|",
            ]
        for name in self.after | self.before | self.reader:
            lines.append(f"| {name} | {' | '.join(cells.get(name, '') for cells in columns.values())} |")
        return "\n".join(lines) + "\n"


def left_out_line(left_out: Mapping[str, int]) -> str:
    return f"Left out: {'; '.join(f'{what}: {count}' for what, count in left_out.items() if count) or 'nothing'}."


def settings_to_resume(path: Path, recipe: str) -> dict[str, object]:
    """Those that the run in this folder must keep, whatever its preset has become since. Raises InputError."""
    if not (path / RUN).is_file() or (run := _stored(path)).recipe != recipe:
        return {}
    fixed = set(run.settings) - set(MAY_CHANGE) if _last_checkpoint(path) else TAUGHT_BY
    return {name: value for name, value in run.settings.items() if name in fixed}


def _stored(path: Path) -> Run:
    with blaming(str(path / RUN)):
        return validate(Run, only_record(read_text(path / RUN)), "run")


def _last_checkpoint(path: Path) -> Path | None:
    """A checkpoint's state is written last, so one that a kill cut short has none."""
    states = (path / CHECKPOINTS).glob("checkpoint-*/trainer_state.json")
    return max((state.parent for state in states if state.stat().st_size), key=_step_of, default=None)


class Folder:
    """Raises ValueError if the path holds anything but a run that may be resumed."""

    def __init__(self, job: Job[Any], resume: bool) -> None:
        self.path, self.checkpoints = job.output, job.output / CHECKPOINTS
        self.untrained, self._defaults = job.output / UNTRAINED, type(job.settings)().model_dump(mode="json")
        settings, teacher = job.settings.model_dump(mode="json"), job.teacher.name if job.teacher else ""
        self._run = Run(recipe=job.name, settings=settings, teacher=teacher, data=load_manifest(job.data))
        held = {path.name for path in self.path.iterdir() if path.name[0] != "."} if self.path.exists() else set()
        if held and RUN not in held:
            raise ValueError(f"{self.path} is not empty, and holds no run. Name a new folder.")
        if held - {RUN, UNTRAINED}:  # A run that stopped before it had done anything is simply begun again.
            if not resume:
                raise ValueError(
                    f"{self.path} holds a run already. Give --resume to go on with it, or name a new folder."
                )
            last = self.last_checkpoint()
            if not last and REPORT in held:
                raise ValueError(f"The run in {self.path} is finished, and has no checkpoint left. Name a new folder.")
            self._run = self._run.model_copy(update={"before": self._still_before(last)})
            self._forget_after(_step_of(last) if last else 0)
        self._write(RUN, self._run)

    def _forget_after(self, step: int) -> None:
        """The steps since the checkpoint will be done again, and must not be logged or timed twice."""
        if is_first() and (self.path / LOG).exists():
            kept = (json.dumps(line) + "\n" for line in self.logged() if line.get("step", 0) <= step)
            write_file(self.path / LOG, "".join(kept).encode())

    def _still_before(self, checkpoint: Path | None) -> Scores | None:
        """The scores before training, if they still hold. Raises ValueError if this is another run."""
        old = _stored(self.path)
        was, now = (  # A setting that is newer than the run had its default there.
            {"recipe": one.recipe, "teacher": one.teacher, "data": one.data} | self._defaults | one.settings
            for one in (old, self._run)
        )
        changes = [name for name in now if name not in MAY_CHANGE and was.get(name) != now[name]]
        if barred := [name for name in changes if checkpoint or name in TAUGHT_BY]:
            raise ValueError(f"The run in {self.path} cannot be resumed, as this has changed: {', '.join(barred)}.")
        return None if changes else old.before

    def _write(self, name: str, record: Value) -> None:
        if is_first():
            write_file(self.path / name, record.model_dump_json(indent=2).encode() + b"\n")

    def before(self, score: Callable[[], Scores]) -> Scores:
        if (scores := self._run.before) is None:
            self._write(RUN, self._run.model_copy(update={"before": (scores := score())}))
        return scores

    def last_checkpoint(self) -> Path | None:
        return _last_checkpoint(self.path)

    def log(self, record: dict[str, float]) -> None:
        if is_first():
            append_line(self.path / LOG, record)

    def logged(self) -> list[dict[str, Any]]:
        return whole_lines(self.path / LOG)

    def finish(self, card: Card, report: Report) -> None:
        self._write(CARD, card)
        self._write(REPORT, report)


def _step_of(checkpoint: Path) -> int:
    return int(re.sub(r"\D", "", checkpoint.name) or 0)


def append_line(path: Path, record: object) -> None:
    """On a line of its own, even after one that a kill cut short."""
    with path.open("a+b") as file:
        file.seek(max(0, file.tell() - 1))
        file.write(b"\n" * (file.read(1) not in (b"", b"\n")) + json.dumps(record).encode() + b"\n")


def whole_lines(path: Path) -> list[dict[str, Any]]:
    records = []
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        try:
            records.append(json.loads(line))
        except ValueError:
            continue
    return records
