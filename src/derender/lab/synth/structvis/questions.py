"""The paper's eight types of question. All but a model's own are computed from the parsed code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any

from derender.kinds.code.diagram import Diagram
from derender.kinds.code.language import LANGUAGES
from derender.lab.cases import Question
from derender.lab.synth.structvis.subject import LEVELS, Asked, listed, yes
from derender.lab.synth.structvis.subjects import SUBJECTS, persona

TYPES = ("qa_problem", "qa_detail", "description", "captioning", "code", "structural", "association", "consistency")
NONE = "None"
OPTIONS = 4  # of an association, apart from NONE
BARE_SHARE = 1 / 3  # of the closed questions that ask for the bare answer
RIVAL_TRIES = 12


@dataclass(frozen=True)
class Item:
    """One diagram, and what was written about it."""

    type: str
    level: int
    persona: str
    code: str
    asked: tuple[Asked, ...] = ()  # by a model


def caption(type: str, diagram: Diagram) -> str:
    """The first of its counts, and the most telling of its facts."""
    subject = SUBJECTS[type]
    noun, count = next(iter(subject.counts.items()))
    facts = subject.tell(diagram)[:2]
    return _sentence(
        f"{subject.noun} with {_counted(count(diagram), noun)}" + f", where {' and '.join(facts)}" * bool(facts)
    )


def description(type: str, diagram: Diagram) -> str:
    subject = SUBJECTS[type]
    counts = [_counted(number, noun) for noun, count in subject.counts.items() if (number := count(diagram))]
    return " ".join(
        map(_sentence, [f"this is {subject.noun} with {listed(counts)}", *dict.fromkeys(subject.tell(diagram))])
    )


def _counted(number: int, plural: str) -> str:
    singular = plural.replace("leaves", "leaf").replace("boxes", "box").removesuffix("s")
    return f"{number} {singular if number == 1 and plural != 'series' else plural}"


def _sentence(clause: str) -> str:
    """Only an article or a pronoun takes a capital, since any other first word may be a label."""
    plain = clause.split()[0] in ("a", "an", "the", "this", "it", "position") and not clause.startswith("a is ")
    return f"{clause[0].upper() if plain else clause[0]}{clause[1:]}."


def questions(item: Item, diagram: Diagram, wanted: Sequence[str], chance: Random) -> tuple[Question, ...]:
    """One of each wanted type that this diagram allows."""
    subject, language = SUBJECTS[item.type], LANGUAGES[item.type].name
    computed = [one for one in subject.ask(diagram, chance) if one.answer]
    made: dict[str, dict[str, Any]] = {
        "description": {
            "question": "Describe this diagram in detail.",
            "answer": description(item.type, diagram),
            "marking": "open",
        },
        "captioning": {
            "question": "Write a caption for this diagram.",
            "answer": caption(item.type, diagram),
            "marking": "open",
        },
        "code": {
            "question": f"Write the code of this diagram in {language}.",
            "answer": item.code,
            "marking": "code",
            "language": language,
        },
        "structural": _structural(item, diagram, chance),
    }
    for type in ("qa_problem", "qa_detail"):
        written = [one for one in item.asked if one.type == type]
        if found := written or [one for one in computed if one.type == type]:
            asked = chance.choice(found)
            made[type] = {"question": asked.question, "answer": asked.answer, "also": asked.also}
            made[type] |= (
                {"origin": "model", "marking": "exact" if len(asked.answer.split()) <= 4 else "open"} if written else {}
            )
    if "association" in wanted:
        made["association"] = _association(item, diagram, chance)
    if "consistency" in wanted:
        made["consistency"] = _consistency(item, diagram, chance)
    tags = {"diagram": item.type, "domain": subject.domain, "complexity": LEVELS[item.level]}
    return tuple(
        Question(tags={"type": type, "origin": made[type].pop("origin", "code")} | tags, **made[type])
        for type in TYPES
        if type in wanted and type in made
    )


def _bare(question: str, what: str, chance: Random) -> str:
    return f"{question} Reply with only {what}." if chance.random() < BARE_SHARE else question


def _count(item: Item, diagram: Diagram, chance: Random) -> tuple[str, int]:
    """Seldom of something absent, or 0 would be the best guess."""
    counts = [(noun, count(diagram)) for noun, count in SUBJECTS[item.type].counts.items()]
    return chance.choices(counts, [1 if number else 0.2 for _, number in counts])[0]


def _structural(item: Item, diagram: Diagram, chance: Random) -> dict[str, Any]:
    noun, number = _count(item, diagram, chance)
    return {"question": _bare(f"How many {noun} does the diagram show?", "an integer", chance), "answer": str(number)}


def _rivals(item: Item, diagram: Diagram, chance: Random) -> Iterator[str]:
    """Captions of other diagrams of the type. Each has another count, so that it is false of this one for certain."""
    subject = SUBJECTS[item.type]
    count, seen = next(iter(subject.counts.values())), set[int]()
    for k in range(RIVAL_TRIES):
        other = LANGUAGES[item.type].parse(
            subject.write(chance, item.level if k < 2 else chance.randrange(len(LEVELS)))
        )
        if count(other) not in {count(diagram), *seen}:
            seen.add(count(other))
            yield caption(item.type, other)


def _association(item: Item, diagram: Diagram, chance: Random) -> dict[str, Any]:
    question, right, wrong = "Which caption fits this diagram?", caption(item.type, diagram), []
    if chance.random() < 0.5:
        wrong = list(islice(_rivals(item, diagram, chance), OPTIONS))
    if len(wrong) < OPTIONS:
        # Anyone may use a chart or a plan, so only a specialist of another field is a wrong answer for certain.
        domain = SUBJECTS[item.type].domain
        others = [type for type, other in SUBJECTS.items() if other.domain not in (domain, "data", "business")]
        question, right = "Whose trade is this diagram typical of?", item.persona
        wrong = [persona(type, chance) for type in chance.sample(others, OPTIONS)]
    options = [*wrong, NONE]
    if (place := chance.randrange(OPTIONS + 1)) < OPTIONS:
        options[place] = right
    return {"question": _bare(question, "the option's letter", chance), "answer": options[place], "choices": options}


def _consistency(item: Item, diagram: Diagram, chance: Random) -> dict[str, Any]:
    true = chance.random() < 0.5
    rival = next(_rivals(item, diagram, chance), None) if chance.random() < 0.5 else None
    if rival:
        statement = caption(item.type, diagram) if true else rival
    else:
        noun, number = _count(item, diagram, chance)
        number = number if true else chance.choice([number + step for step in (-2, -1, 1, 2) if number + step >= 0])
        statement = f"It shows exactly {_counted(number, noun)}."
    question = f'Is this statement consistent with the diagram? "{statement}"'
    return {"question": _bare(question, "Yes or No", chance), "answer": yes(true)}
