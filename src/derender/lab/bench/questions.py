"""A run of a set's questions under several conditions, and the files that it leaves."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from derender.lab.bench.conditions import Condition, conditions_from
from derender.lab.bench.page import to_html
from derender.lab.bench.puzzles import grids_of
from derender.lab.bench.summary import Results
from derender.lab.bench.trials import Examiner, Task, Trial
from derender.lab.cases import Case, Question
from derender.pipeline.outputs import write_file
from derender.sources.limits import InputError

TASKS_PER_THREAD = 4  # started ahead of the one that is waited for


def _is_asked(case: Case, question: Question, only: Sequence[str]) -> bool:
    names = {case.group, *(case.tags | question.tags).values()}
    return question.marking != "open" and (not only or not names.isdisjoint(only))


def answerable(cases: Sequence[Case], only: Sequence[str], source: str) -> list[Case]:
    """`only` names groups, or values of tags. Raises InputError if no case is left."""
    if not (kept := [case for case in cases if any(_is_asked(case, one, only) for one in case.questions)]):
        among = f" in a group or with a tag called {' or '.join(only)}" * bool(only)
        raise InputError("empty", f"No case has a question that can be marked{among}.", source)
    return kept


def conditions_for(cases: Sequence[Case], names: Sequence[str]) -> list[Condition]:
    """Raises ValueError."""
    puzzles = {bool(grids_of(one)) for case in cases for one in case.questions}
    if len(puzzles) > 1:
        raise ValueError("ARC's puzzles have conditions of their own, and cannot be in one run with other questions.")
    return conditions_from(names, puzzles.pop())


def tasks_of(cases: Sequence[Case], conditions: Sequence[Condition], only: Sequence[str]) -> list[Task]:
    """Question by question, so that a run that is cut short has each condition on the same ones."""
    asked = ((case, k) for case in cases for k, one in enumerate(case.questions) if _is_asked(case, one, only))
    return [Task(case, number, condition) for case, number in asked for condition in conditions]


def try_all(examiner: Examiner, tasks: Sequence[Task], jobs: int) -> Iterator[Trial]:
    """In order. Raises ModelError."""
    if jobs == 1:
        yield from map(examiner.try_out, tasks)
        return
    threads, started = ThreadPoolExecutor(jobs), deque[Future[Trial]]()
    try:
        for task in tasks:
            started.append(threads.submit(examiner.try_out, task))
            if len(started) >= TASKS_PER_THREAD * jobs:
                yield started.popleft().result()
        yield from (future.result() for future in started)
    finally:
        threads.shutdown(cancel_futures=True)  # Replies that are on their way are paid for, so they are kept.


def save(results: Results, tasks: Sequence[Task], examiner: Examiner) -> Path:
    """Where the report is."""
    write_file(examiner.work / "results.json", results.model_dump_json(indent=1).encode() + b"\n")
    write_file(path := examiner.work / "report.html", to_html(results, tasks, examiner).encode(errors="replace"))
    return path
