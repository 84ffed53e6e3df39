"""A model as the writer of a diagram's code, and as the judge of a sample."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from random import Random

from derender.kinds.code.language import LANGUAGES, MOST_CHARACTERS, cleaned
from derender.lab.cases import Question
from derender.lab.synth.structvis.questions import Item
from derender.lab.synth.structvis.subject import LEVELS, detail, listed, problem
from derender.lab.synth.structvis.subjects import SUBJECTS
from derender.reason.models.base import user
from derender.reason.models.model import Model
from derender.reason.models.turns import first_object, turn, without_thinking
from derender.reason.untrusted import WARNING, fenced

WRITE = """\
Write {noun} in {language}, as {persona} would need it for a real piece of work.
Its complexity is to be {level}. It must have {sizes}. {advice}
It must stand alone: no file, picture, link or address. For its syntax only, here is a small one:

{example}

Then ask two questions that can be answered from the drawn picture alone, each with a number or a few words: \
a problem that takes some reasoning, and a detail to look up. Reply in just this form:
<code>
the code
</code>
<problem>the question</problem><problem_answer>its answer</problem_answer>
<detail>the question</detail><detail_answer>its answer</detail_answer>"""
JUDGE = """\
This is the code of {noun} in {language}, and questions on its picture with their answers.

{sample}

Rate from 1 (bad) to 5 (faultless) its "correctness": every answer is right and can be seen in the picture; and its \
"consistency": the diagram makes sense in its field, and does not contradict itself. Reply with just this JSON:
{{"reason": "one sentence", "correctness": 1, "consistency": 1}}"""
MOST_QUESTION_CHARACTERS = 1000
# What would let a picture show less than its code holds: a model's own positions, and orders to hide.
_HIDING = {"bpmn": r"(?s)<(?:\w+:)?BPMNDiagram\b.*BPMNDiagram>"} | dict.fromkeys(
    ("class", "sequence"), r"(?im)^[ \t]*(?:hide|remove) .*\n"
)


def _reply(model: Model, prompt: str, system: str) -> str:
    """Raises ModelError."""
    with closing(model._connect()) as chat:
        return without_thinking(turn(chat, [{"role": "system", "content": system}, user(prompt)], model.retries).text)


def write(model: Model, item: Item, chance: Random) -> Item:
    """The item with a model's code and questions. Raises ValueError if the reply has no code."""
    subject = SUBJECTS[item.type]
    prompt = WRITE.format(
        noun=subject.noun,
        language=LANGUAGES[item.type].name,
        persona=item.persona,
        level=LEVELS[item.level],
        sizes=listed(
            [
                f"from {least} to {most} {noun}" if most else f"no {noun}"
                for noun, (_, least, most) in subject.sizes.items()
            ]
        ),
        advice=subject.advice,
        example=subject.write(chance, 0),
    )
    reply = _reply(model, prompt, "You write diagrams in formal languages.")
    code, _, rest = reply.partition("<code>")[2].rpartition("</code>")
    code = cleaned(code)
    if not 0 < len(code) <= MOST_CHARACTERS:
        raise ValueError(f"The reply has no code of at most {MOST_CHARACTERS:,} characters between <code> and </code>.")
    code = re.sub(_HIDING[item.type], "", code) if item.type in _HIDING else code

    def tagged(name: str) -> str:
        found = re.search(rf"(?s)<{name}>(.{{1,{MOST_QUESTION_CHARACTERS}}}?)</{name}>", rest)
        return " ".join(found[1].split()) if found else ""

    asked = (ask(tagged(name), tagged(f"{name}_answer")) for name, ask in (("problem", problem), ("detail", detail)))
    return replace(item, code=code, asked=tuple(one for one in asked if one.question and one.answer))


def judge(model: Model, item: Item, questions: Sequence[Question], least: int) -> str | None:
    """Why the sample fails, if it does. A verdict that cannot be read is no pass."""
    pairs = [f"Q: {one.question}\nA: {one.answer}" for one in questions if one.tags["type"].startswith("qa_")]
    sample = fenced("\n\n".join([item.code, *pairs]))
    prompt = JUDGE.format(noun=SUBJECTS[item.type].noun, language=LANGUAGES[item.type].name, sample=sample)
    verdict = first_object(_reply(model, prompt, f"You judge samples for a data set.\n{WARNING}")) or {}
    for name in ("correctness", "consistency"):
        if not isinstance(score := verdict.get(name), int | float) or not 1 <= score <= 5:
            return f"The judge gave no {name} from 1 to 5."
        if score < least:
            return f"Its {name} is {score:g} of 5. {str(verdict.get('reason', ''))[:300]}".strip()
    return None
