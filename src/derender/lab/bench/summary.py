"""Trials summed up by condition, group and tag, with how accuracy goes with the redraw's likeness."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Literal

from pydantic import Field

from derender.lab.bench.intervals import Estimate, Observation, association, difference, mean_of, share
from derender.lab.bench.trials import Trial
from derender.lab.cases import APART
from derender.reason.models.base import Usage
from derender.scene.base import Value

MARKINGS = {
    "exact": "exact match",
    "number": "within tolerance",
    "relaxed": "relaxed accuracy",
    "anls": "ANLS",
    "path": "valid paths",
    "grid": "right grids",
    "code": "same diagram",
}


class Row(Value):
    condition: str
    by: str = Field(description="Empty for all the questions; else group, marking, apart or a tag's name.")
    name: str
    questions: int = Field(description="Without those whose reply is awaited.")
    awaited: int
    faults: dict[str, int]
    metrics: dict[str, Estimate]
    usage: Usage


class Relation(Value):
    """How the score goes with one measure of the redraw's likeness, as in VDLM's Figure 6."""

    condition: str
    measure: str
    right: Estimate | None = Field(description="The mean likeness where the answer is right.")
    wrong: Estimate | None
    by_question: Estimate | None = Field(description="Pearson's r.")
    by_group: Estimate | None
    groups: dict[str, tuple[float, float]] = Field(description="Each one's mean likeness and score.")


class Results(Value):
    version: Literal[1] = 1
    source: str
    model: str
    settings: dict[str, str]
    rows: tuple[Row, ...]
    relations: tuple[Relation, ...]
    trials: tuple[Trial, ...]

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(row.condition for row in self.rows))


def sum_up(trials: Sequence[Trial], source: str, model: str, settings: dict[str, str]) -> Results:
    """Each condition is also compared with the first, question by question."""
    conditions = _split(trials, lambda trial: trial.condition)
    first = next(iter(conditions.values()))
    baseline = {(one.id, one.number): one.score for one in first if one.outcome != "awaited"}
    rows = [
        _row(name, *part, {} if own is first else baseline) for name, own in conditions.items() for part in _parts(own)
    ]
    relations = [one for name, own in conditions.items() for one in _relations(name, _main(own))]
    found = {"rows": tuple(rows), "relations": tuple(relations), "trials": tuple(trials)}
    return Results.model_validate({"source": source, "model": model, "settings": settings} | found)


def _split(trials: Sequence[Trial], key: Callable[[Trial], str]) -> dict[str, list[Trial]]:
    parts = defaultdict[str, list[Trial]](list)
    for trial in trials:
        parts[key(trial)].append(trial)
    return parts


def _main(trials: Sequence[Trial]) -> list[Trial]:
    return [trial for trial in trials if APART not in trial.tags] or list(trials)


def _parts(trials: Sequence[Trial]) -> Iterator[tuple[str, str, Sequence[Trial]]]:
    main = _main(trials)
    yield "", "all", main
    ways: dict[str, Callable[[Trial], str]] = {"group": lambda one: one.group}
    ways["marking"] = lambda one: MARKINGS[one.marking]
    for tag in sorted({tag for one in main for tag in one.tags} - {APART}):
        ways[f"{tag} tag" if tag in ("", "group", "marking") else tag] = _tagged(tag)
    for by, key in ways.items():
        parts = _split(main, key)
        yield from ((by, name or "(none)", parts[name]) for name in sorted(parts) if len(parts) > 1)
    if len(main) < len(trials):
        apart = _split([one for one in trials if APART in one.tags], _tagged(APART))
        yield from ((APART, name, members) for name, members in apart.items())


def _tagged(tag: str) -> Callable[[Trial], str]:
    return lambda trial: trial.tags.get(tag, "")


def _row(condition: str, by: str, name: str, trials: Sequence[Trial], baseline: dict[tuple[str, int], float]) -> Row:
    done = [trial for trial in trials if trial.outcome != "awaited"]

    def of(value: Callable[[Trial], float | None]) -> list[Observation]:
        return [(one.cluster, float(found)) for one in done if (found := value(one)) is not None]

    paired = [
        (one.cluster, one.score - baseline[one.id, one.number]) for one in done if (one.id, one.number) in baseline
    ]
    metrics = {
        "score": share(of(lambda one: one.score)),
        "gain": difference(paired),
        "unparsed": share(of(lambda one: one.outcome == "unparsed")),
        "failed": share(of(lambda one: one.outcome == "failed")),
        "score_of_parsed": share(of(lambda one: one.score if one.outcome == "marked" else None)),
        "first_guess": share(of(lambda one: None if one.guesses is None else one.score * (one.guesses == 1))),
        "grounded_steps": share([(one.cluster, k < one.grounded) for one in done for k in range(one.steps)]),
        "read_right": share(of(lambda one: one.read_right)),
        "valid_code": share(of(lambda one: one.valid)),
        "valid_if_right": share(of(lambda one: one.valid if one.score == 1 else None)),
        "valid_if_wrong": share(of(lambda one: one.valid if one.score < 1 else None)),
        "fidelity": share(of(lambda one: one.fidelity)),
    }
    metrics |= {measure: mean_of(_likeness(done, measure)) for measure in _measures(done)}
    return Row(
        condition=condition,
        by=by,
        name=name,
        questions=len(done),
        awaited=len(trials) - len(done),
        faults=Counter(trial.fault for trial in done if trial.fault),
        metrics={name: estimate for name, estimate in metrics.items() if estimate},
        usage=sum((trial.usage for trial in done), Usage()),
    )


def _measures(trials: Sequence[Trial]) -> list[str]:
    return list(dict.fromkeys(measure for trial in trials for measure in trial.likeness))


def _likeness(trials: Sequence[Trial], measure: str) -> list[Observation]:
    return [(trial.cluster, trial.likeness[measure]) for trial in trials if measure in trial.likeness]


def _relations(condition: str, trials: Sequence[Trial]) -> Iterator[Relation]:
    for measure in _measures(trials):
        own = [trial for trial in trials if measure in trial.likeness]
        groups = {
            name: (fmean(one.likeness[measure] for one in members), fmean(one.score for one in members))
            for name, members in sorted(_split(own, lambda one: one.group).items())
        }
        likeness, scores = [one.likeness[measure] for one in own], [one.score for one in own]
        means = [x for x, _ in groups.values()], [y for _, y in groups.values()]
        yield Relation(
            condition=condition,
            measure=measure,
            right=mean_of(_likeness([one for one in own if one.score == 1], measure)),
            wrong=mean_of(_likeness([one for one in own if one.score < 1], measure)),
            by_question=association(likeness, scores, len({one.cluster for one in own})),
            by_group=association(*means, len(groups)) if len(groups) > 2 else None,
            groups=groups,
        )
