"""StructVis's code-augmented tuning (Steinigen et al., section 2.2): the diagram's code, then the answer."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from derender.kinds.code.structure import Code
from derender.lab.bench import codes
from derender.lab.bench.marking import answer_in, is_lettered, mark
from derender.lab.bench.posing import wording
from derender.lab.cases import Case, Question
from derender.lab.synth.recipes.choices import among
from derender.lab.synth.structvis.questions import TYPES
from derender.lab.train.data import about, pixels_of
from derender.lab.train.recipe import Job, Recipe, Row, Scores, SeeingSettings, Student, means
from derender.pipeline.figures import read_source
from derender.pipeline.reader import Options
from derender.reason.agents.code import parse_code
from derender.reason.models.base import Message, user
from derender.reason.pictures import view
from derender.sources.limits import InputError

if TYPE_CHECKING:
    from derender.lab.train.supervised import Write
    from derender.reason.models.local import Loaded


class CodeSettings(SeeingSettings):
    form: Literal["code", "standard"] = Field(
        default="code", description="standard, the control, has the answer alone."
    )
    questions: Annotated[tuple[str, ...], among(TYPES)] = Field(default=tuple(TYPES), description="The types to learn.")


@dataclass(frozen=True)
class Asked:
    image: Path
    question: Question
    code: Code
    thinks: bool

    @property
    def words(self) -> str:
        return f"Question: {wording(self.question)}"

    @property
    def prompt(self) -> list[Message]:
        return [user(self.words, [view(pixels_of(self.image))[0]])]

    @property
    def reply(self) -> str:
        question, answer = self.question, self.question.answer
        if question.choices and is_lettered(question.choices):
            answer = ascii_uppercase[question.choices.index(answer)]
        elif question.marking == "code":
            answer = f"\n```\n{answer.strip()}\n```"
        language, code = self.code.language, self.code.text.strip()
        thought = f"<think>\n<think_lang>{language}</think_lang>\n<think_code>\n{code}\n</think_code>\n</think>\n"
        return f"{thought * self.thinks}Answer: {answer}"

    def fullest(self) -> Asked:
        return replace(self, thinks=True)


class CodeAugmented(Recipe[CodeSettings, Asked]):
    summary = "StructVis: a vision-language model that thinks in a diagram's code before it answers."
    source = "structvis"
    columns = ("code", "language")
    # The tags before the code, those after it, each word, and each other character.
    pieces = r"<think>\n.*\n<think_code>\n|\n</think_code>\n</think>\n|[A-Z][a-z]{2,}| [A-Za-z]+| ?\d|[\s\S]"
    sees = True
    settings = CodeSettings

    def samples(self, rows: Sequence[Row], job: Job[CodeSettings], split: str) -> list[Asked]:
        """Every question is learnt. A held-out picture gives one closed question, and their types take turns."""
        samples: list[Asked] = []
        for number, row in enumerate(rows):
            with about(row):
                every = [Question.model_validate(one) for one in row["questions"]]
            questions = [one for one in every if one.tags.get("type") in job.settings.questions]
            if split == "train":
                job.left_out["train questions of other types"] += len(every) - len(questions)
            else:
                closed = [one for one in questions if one.marking not in ("open", "code")] or questions
                questions = closed and [closed[number % len(closed)]]
            code = Code(language=row["language"], text=row["code"])
            samples += [Asked(row["image"], one, code, job.settings.form == "code") for one in questions]
        if rows and not samples:
            reason = f"The {split} split has no question of the types {', '.join(job.settings.questions)}."
            raise InputError("invalid", reason, str(job.data))
        return samples

    def texts(self, sample: Asked) -> Iterable[str]:
        return sample.words, sample.fullest().reply

    def student(self, loaded: Loaded, tuned: Any, settings: CodeSettings) -> Student[Asked]:
        from derender.lab.train.supervised import Supervised

        return Supervised(loaded, tuned, settings, _mark)

    def reader(self, samples: Sequence[Asked]) -> Scores:
        """It answers no questions and writes no code. It can only tell whether a kind of ours reads the picture."""
        readings = (next(read_source(one.image, Options())) for one in samples)
        return means({"checked as a kind": float(one.status == "checked" and one.kind != "shapes")} for one in readings)

    def question(self, train: Sequence[Asked]) -> str:
        """The commonest. A model with no base writes nonsense after words that it has not learnt."""
        return Counter(one.words for one in train).most_common(1)[0][0]

    def guess(self, train: Sequence[Asked], test: Sequence[Asked]) -> Scores:
        """The commonest reply to the same words, or to any if they are new."""
        replies, every = defaultdict[str, Counter[str]](Counter), Counter[str]()
        for one in train:
            reply = replace(one, thinks=False).reply
            replies[one.words][reply] += 1
            every[reply] += 1
        return means(
            _marked(replace(one, thinks=False), (replies[one.words] or every).most_common(1)[0][0]) for one in test
        )


def _mark(samples: Sequence[Asked], write: Write) -> list[Scores]:
    return list(map(_marked, samples, write([one.prompt for one in samples])))


def _marked(sample: Asked, reply: str) -> Scores:
    scores, question = Scores(), sample.question
    if question.marking not in ("open", "code"):
        answer, case = answer_in(reply), Case(id="", image="", questions=(question,))
        scores["right answers"] = (mark(case, question, answer) or 0.0) if answer else 0.0
    if sample.thinks:
        try:
            code = parse_code(reply)
        except ValueError:
            code = None
        judged = (
            codes.judge(sample.code.language, sample.code.text, code.text) if code else codes.Judged(False, False, 0)
        )
        scores |= {} if judged.valid is None else {"valid code": float(judged.valid)}
        scores["code fidelity"] = judged.fidelity
    return scores


RECIPE = CodeAugmented()
