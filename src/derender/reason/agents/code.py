"""A diagram that no kind reads, as its code in StructVis's form. A real renderer tells whether the code is valid."""

from __future__ import annotations

import re

from derender.kinds.code.drawing import Validity, validity
from derender.kinds.code.structure import Code
from derender.pipeline.reading import Reading
from derender.pipeline.revising import Case
from derender.reason.agents.panel import Panel
from derender.reason.models.base import ModelError
from derender.reason.models.card import Card
from derender.reason.untrusted import cut, fenced
from derender.scene.base import Problem

ROLE = "You write down the source code of diagrams."
TASK = """\
Write the code that would draw this diagram, in the formal language that suits it, such as Mermaid, PlantUML, DOT, \
a SPICE netlist, SMILES, ABC or Newick. Keep every label as it is printed. Reply in just this form:
<think>
<think_lang>the language</think_lang>
<think_code>
the code
</think_code>
</think>
If the picture is no such diagram, give the language as none."""
TUNED_TASK = "Question: Which language is this diagram written in?"
MOST_TEXT_CHARACTERS = 4000
MOST_OMISSIONS_TOLD = 12


def parse_code(reply: str) -> Code | None:
    """None if the model says that this is no diagram. Raises ValueError."""
    language = re.search(r"<think_lang>\s*([^<>\n]{1,80}?)\s*</think_lang>", reply)
    if language and language[1].casefold() == "none":
        return None
    body, closed, _ = reply.partition("<think_code>")[2].rpartition("</think_code>")
    body = re.sub(r"\A\s*```[\w-]*\n|\n```\s*\Z", "", body)
    if not (language and closed and body.strip()):
        raise ValueError("It needs <think_lang> and <think_code>, each closed and not empty.")
    text = "".join(c for c in body if c.isprintable() or c in "\n\t").strip("\n").rstrip()
    return Code(language="".join(filter(str.isprintable, language[1])), text=text)


def _heard(panel: Panel, task: str) -> tuple[Code, Validity] | None:
    """Code that cannot be drawn goes back with the reason. If the model does no better, its last code is kept."""
    tries: list[tuple[Code, Validity]] = []

    def parse(reply: str) -> tuple[Code, Validity] | None:
        if (code := parse_code(reply)) is None:
            return None
        tries.append((code, found := validity(code.language, code.text)))
        if found.verdict == "invalid":
            raise ValueError(f"The code cannot be drawn:\n{fenced(found.reason)}\n")
        return tries[-1]

    try:
        return panel.hear(ROLE, task, parse)
    except ModelError:
        if not tries:
            raise
        return tries[-1]


def write_code(panel: Panel, case: Case, tuned: Card | None = None) -> Reading:
    """A model that is `tuned` as in StructVis thinks in code before any answer, and has learnt only questions."""
    reading = case.reading
    texts = [text for text in reading.scene.texts if text.text]
    found = cut("\n".join(text.text for text in texts), MOST_TEXT_CHARACTERS)
    task = TASK + f"\n\nText that was found in it:\n{fenced(found)}" * bool(texts)
    heard = _heard(panel, (tuned.question or TUNED_TASK) if tuned else task)
    if heard is None:
        said = Problem(code="no_diagram", message="The model found no diagram to write the code of.")
        return reading.model_copy(update={"problems": (*(p for p in reading.problems if not _wants_model(p)), said)})
    code, (verdict, reason) = heard
    words = {"valid": f"It is valid, as {reason} draws it.", "unknown": f"It may not be valid. {reason}", "invalid": ""}
    message = f"A model wrote this code, and no drawing of it was held against the picture. {words[verdict]}"
    problems = [Problem(code="model_word", message=message.strip())]
    if verdict == "invalid":
        problems.append(Problem(code="invalid_code", message=f"The code cannot be drawn: {reason}."))
    code = code.model_copy(update={"valid": None if verdict == "unknown" else verdict == "valid"})
    written = _letters(code.text)
    omitted = [text for text in texts if _letters(text.text) not in written]
    for text in omitted[:MOST_OMISSIONS_TOLD]:
        problems.append(
            Problem(code="omitted_text", message=f'The code lacks the picture\'s text "{text.text}".', box=text.box)
        )
    facts = {"kind": "code", "status": "partial", "explained": 0.0, "structure": code}
    return reading.model_copy(update=facts | {"problems": (*case.picture.problems, *problems)})


def _wants_model(problem: Problem) -> bool:
    return problem.code == "fell_back" and "--model" in problem.message


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
