"""One question under one condition: put, marked, and traced to perception or to reasoning."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import Field

from derender.kinds.code.structure import Code
from derender.kinds.geometry.structure import Geometry
from derender.kinds.registry import load_kind
from derender.lab.bench import codes, puzzles
from derender.lab.bench.cache import Cache
from derender.lab.bench.conditions import Condition
from derender.lab.bench.gallery import Gallery, Wanted, unread
from derender.lab.bench.marking import answer_in, grid_in, mark
from derender.lab.bench.posing import Posed, traced, wording
from derender.lab.bench.replies import AWAITED, FATAL, CachedChat, Post
from derender.lab.bench.report import WRONG_BELOW
from derender.lab.bench.sets.files import keep_picture
from derender.lab.cases import Case, Question
from derender.pipeline.describe import to_text
from derender.pipeline.findings import figure_of
from derender.pipeline.hints import Hints
from derender.pipeline.reader import Options
from derender.pipeline.reading import Reading
from derender.pipeline.revising import Agents
from derender.reason.board import Exhibit
from derender.reason.exhibits import exhibits_of
from derender.reason.geometry.api import solve_diagram
from derender.reason.maze import solve_maze
from derender.reason.models.base import ModelError, Usage
from derender.reason.models.model import Model
from derender.reason.models.turns import without_thinking
from derender.reason.untrusted import cut
from derender.scene.base import Value
from derender.sources.limits import InputError

Outcome = Literal["marked", "unparsed", "failed", "awaited"]
Fields = dict[str, Any]

LONGEST_KEPT = 6000  # characters of a reply or a reading
# The model replied, but with no answer.
UNANSWERED = ("no_answer", "cut_off", "empty", "refused")


class Trial(Value):
    id: str = Field(description="The case's.")
    number: int = Field(description="Of the question in its case, from 0.")
    condition: str
    cluster: str = Field(description="Trials with the same one are not independent.")
    group: str = ""
    tags: dict[str, str]
    marking: str
    outcome: Outcome = Field(description="With failed there was no reply, and with awaited none yet.")
    blame: Literal["model", "input"] | None = Field(default=None, description="For one that failed.")
    score: float = 0
    answer: str = ""
    reply: str = ""
    guesses: int | None = Field(default=None, description="At a puzzle.")
    steps: int = Field(default=0, description="Counted only where there is a reading to ground them in.")
    grounded: int = Field(default=0, description="The steps that name an element, and fail no check.")
    valid: bool | None = Field(default=None, description="Whether the model's code renders.")
    fidelity: float | None = None
    likeness: dict[str, float] = Field(default={}, description="Of the redraw to the picture, by each measure.")
    read_right: bool | None = Field(default=None, description="Null where the labels cannot tell.")
    declined: bool = Field(default=False, description="Whether the reader made nothing of a picture.")
    reading: str = Field(default="", description="Kept where the answer is not right.")
    usage: Usage = Field(default_factory=Usage)
    notes: tuple[str, ...] = ()

    @property
    def fault(self) -> str:
        """Empty for a right answer."""
        if self.score == 1 or self.outcome == "awaited":
            return ""
        if self.outcome != "marked":
            return self.outcome
        return {None: "unknown", True: "reasoning", False: "perception"}[not self.declined and self.read_right]


@dataclass(frozen=True)
class Task:
    case: Case
    number: int
    condition: Condition

    @property
    def question(self) -> Question:
        return self.case.questions[self.number]

    @property
    def images(self) -> tuple[str, ...]:
        return self.question.images or (self.case.image,)

    @property
    def is_of_the_case(self) -> bool:
        """Whether the case's structure and SVG are those of all that is shown."""
        return self.images == (self.case.image,)

    @property
    def code(self) -> Code | None:
        """The code that drew the picture, if it is known."""
        if self.question.marking == "code":
            return Code(language=self.question.language, text=self.question.answer)
        return self.case.structure if isinstance(self.case.structure, Code) and self.is_of_the_case else None


@dataclass(frozen=True)
class Examiner:
    folder: Path
    cache: Cache
    gallery: Gallery
    work: Path
    model: Model | None = None
    post: Post | None = None
    name_kind: bool = False
    budget: int = 6000
    guesses: int = 3

    def wanted(self, task: Task) -> list[Wanted]:
        """The pictures that must have been read before it is tried."""
        kind, condition = task.case.kind, task.condition
        paths = [self.folder / image for image in task.images]
        if not condition.reads or condition.agents:
            return []
        if puzzles.grids_of(task.question):
            return [(path, "grid") for path in [*paths, *(self._solved if condition.one_shot else ())]]
        if condition.given == "solver":
            kind = "maze" if task.question.marking == "path" else kind or "geometry"
            solvable = len(paths) == 1 and (kind == "geometry" or task.question.marking == "path")
            return [(paths[0], kind)] * solvable
        return [(path, self._kind(task)) for path in paths]

    def _kind(self, task: Task) -> str | None:
        return task.case.kind if self.name_kind and task.is_of_the_case and task.case.kind != "code" else None

    @cached_property
    def _solved(self) -> list[Path]:
        return [keep_picture(self.work / "pictures", puzzles.picture_of(rows)) for rows in puzzles.SOLVED[:-1]]

    def try_out(self, task: Task) -> Trial:
        """Raises ModelError or OSError only if no other trial would fare better."""
        case, found = task.case, Fields()
        try:
            if task.condition.given == "solver":
                found = self._solve(task)
            else:
                found = self._with_model(task, self._guess if puzzles.grids_of(task.question) else self._ask)
        except ModelError as error:
            if error.code in FATAL:
                raise
            failed = {"outcome": "failed", "blame": "model", "notes": (str(error),)}
            found = {"outcome": "awaited"} if error.code == AWAITED else failed
        except OSError:
            raise
        except Exception as error:  # A fault of ours on one question must not end a run.
            reason = str(error) if isinstance(error, ValueError) else f"derender broke: {error!r}"
            found = {"outcome": "failed", "blame": "input", "notes": (reason,)}
        if found.get("score") == 1:
            found.pop("reading", None)
        about = {"id": case.id, "number": task.number, "condition": task.condition.name, "group": case.group}
        about |= {"cluster": str(case.extra.get("family", case.id)), "tags": case.tags | task.question.tags}
        return Trial.model_validate(about | {"marking": task.question.marking} | found)

    def _with_model(self, task: Task, work: Callable[[Task, CachedChat], Fields]) -> Fields:
        model = replace(cast(Model, self.model), temperature=task.condition.temperature)
        with closing(CachedChat(model, self.cache, self.post)) as line:
            found = work(task, line)
        if line.fault:
            raise line.fault
        return found | {"usage": line.usage, "notes": (*found.get("notes", ()), *line.notes)}

    def _exhibits(self, task: Task, line: CachedChat | None = None) -> list[Exhibit]:
        paths = [self.folder / image for image in task.images]
        if line and task.condition.agents:
            options = Options(Hints(kind=self._kind(task)), model=line.as_model())
            options = replace(options, agents=cast(Agents, task.condition.agents))
            return [exhibit for path in paths for exhibit in exhibits_of(path, options)]
        if not task.condition.reads:
            return [exhibit for path in paths for exhibit in unread(path)]
        exhibits = [exhibit for one in self.wanted(task) for exhibit in self.gallery.exhibits(one)]
        for reading in (exhibit.reading for exhibit in exhibits if exhibit.reading.status == "failed"):
            raise InputError("unreadable", reading.problems[0].message, reading.source)
        return exhibits

    def _perceived(self, task: Task, exhibits: Sequence[Exhibit]) -> Fields:
        readings = [exhibit.reading for exhibit in exhibits]
        told = "\n\n".join(to_text(one.model_copy(update={"source": ""})) for one in readings)
        found = {"likeness": self.gallery.likeness(exhibits), "reading": cut(told, LONGEST_KEPT)}
        declined = any(reading.kind is None for reading in readings)
        return found | {"read_right": _is_read_right(task, readings), "declined": declined}

    def _ask(self, task: Task, line: CachedChat) -> Fields:
        condition, question, exhibits = task.condition, task.question, self._exhibits(task, line)
        own = task.case.extra.get("svg") if task.is_of_the_case else None
        sources = [] if condition.given != "svg" else [own] if isinstance(own, str) else list(map(traced, exhibits))
        language = task.code.language if task.code and condition.writes_code else ""
        posed, before = Posed(exhibits, wording(question, language), condition, self.budget, sources), len(line.replies)
        found, answer = Fields(), None
        try:
            steps, last = posed.run(line, 0)
        except ModelError as error:
            if error.code not in UNANSWERED:
                raise
            posed.notes += [str(error)] * (error.code != "no_answer")
        else:
            answer = last.text
            if condition.reads:
                grounded = sum(bool(step.elements) and step.status != "failed" for step in steps)
                found = {"steps": len(steps), "grounded": grounded}
        reply = line.replies[-1] if len(line.replies) > before else None
        text = reply.text.encode(errors="replace").decode() if reply else ""
        whole = text if reply and not reply.cut_off and not reply.calls else ""
        found |= _marked(task, answer or answer_in(whole), whole) | _code_marked(task, whole, exhibits, bool(language))
        found |= self._perceived(task, exhibits) if condition.reads else {}
        return found | {"reply": cut(text, LONGEST_KEPT), "notes": (*posed.notes, *found.get("notes", ()))}

    def _solve(self, task: Task) -> Fields:
        question, exhibits = task.question, self._exhibits(task)
        if len(exhibits) != 1:
            return {"outcome": "unparsed", "notes": ("The solver takes one geometry diagram, or a maze's path.",)}
        structure, found = exhibits[0].reading.structure, self._perceived(task, exhibits)
        if question.marking == "path":
            solution = solve_maze(exhibits[0], "")
            answer = solution.answer
        elif isinstance(structure, Geometry):
            solution = solve_diagram(
                structure, question.question, question.choices, doubts=exhibits[0].reading.problems
            )
            answer = "" if solution.value is None else solution.choice or f"{solution.value:.12g}"
        else:
            return found | {"outcome": "unparsed", "notes": ("No geometry diagram was found.",)}
        found |= _marked(task, answer or None, answer)
        # A proved value that is none of the choices is a wrong answer, and no failure to give one.
        return found | {"reply": cut(str(solution), LONGEST_KEPT), "outcome": "marked" if answer else "unparsed"}

    def _guess(self, task: Task, line: CachedChat) -> Fields:
        condition, grids = task.condition, puzzles.grids_of(task.question)
        every = [*grids, *(puzzles.SOLVED[:-1] if condition.one_shot else ())]
        exhibits = self._exhibits(task) if condition.reads else []
        readings: Sequence[Reading | None] = [one.reading for one in exhibits] or [None] * len(every)
        shown = [puzzles.shown(condition, *pair) for pair in zip(every, readings, strict=True)]
        found, texts = Fields(outcome="unparsed"), list[str]()
        try:
            for reply in islice(puzzles.guesses(line, shown[: len(grids)], shown[len(grids) :]), self.guesses):
                texts.append(reply.text.encode(errors="replace").decode())
                rows = [] if reply.cut_off else grid_in(without_thinking(texts[-1]))
                found = _marked(task, puzzles.in_digits(rows), puzzles.in_digits(rows)) if rows else found
                if found.get("score"):
                    break
        except ModelError as error:
            if error.code not in UNANSWERED:
                raise
            found["notes"] = (str(error),)
        if own := exhibits[: len(grids)]:
            right = all(puzzles.is_read_right(one.reading, rows) for one, rows in zip(own, grids, strict=True))
            found |= self._perceived(task, own) | {"read_right": right}
        told = (f"Guess {k}:\n{cut(text, LONGEST_KEPT // self.guesses)}" for k, text in enumerate(texts, 1))
        return found | {"guesses": len(texts), "reply": "\n\n".join(told)}


def _marked(task: Task, answer: str | None, reply: str) -> Fields:
    """A grid needs its lines, so it is taken from the whole reply."""
    if task.question.marking == "code":
        return {"outcome": "unparsed"}
    said = without_thinking(reply) if task.question.marking == "grid" else answer
    score = mark(task.case, task.question, said) if said else None
    return {"outcome": "unparsed" if score is None else "marked", "score": score or 0, "answer": answer or ""}


def _code_marked(task: Task, reply: str, exhibits: Sequence[Exhibit], asked: bool) -> Fields:
    """The code is the answer, or what the model wrote on its way to one, or else what an agent wrote."""
    truth, is_answer = task.code, task.question.marking == "code"
    written = [one.reading.structure.text for one in exhibits if isinstance(one.reading.structure, Code)]
    if truth is None or not (is_answer or asked or written):
        return {}
    text = (codes.code_in(reply) or "") if is_answer or asked else written[0]
    if is_answer and not text:
        text = without_thinking(reply).rpartition("Answer:")[2].strip()
    judged = codes.judge(truth.language, truth.text, text)
    found = {"valid": judged.valid, "fidelity": judged.fidelity, "notes": (judged.fault,) * bool(judged.fault)}
    return found | ({"outcome": "marked", "score": float(judged.same), "answer": text} if is_answer and text else {})


def _is_read_right(task: Task, readings: Sequence[Reading]) -> bool | None:
    """By the main score of the case's kind."""
    case = task.case
    if case.kind is None or case.structure is None or not task.is_of_the_case or len(readings) != 1:
        return None
    if readings[0].kind != case.kind:
        return None if case.kind == "code" else False  # Another kind may tell such a figure truly.
    scores = load_kind(case.kind).compare(case.structure, figure_of(readings[0]))
    return next(iter(scores.values())) >= WRONG_BELOW
