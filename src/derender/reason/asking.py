"""One question put to a model: brief it, serve its tools, check its steps, and send failed ones back."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, get_args

from derender.kinds.reasoning import Result
from derender.reason import prompts
from derender.reason.answer import Step, ToolUse
from derender.reason.board import Board, Exhibit, Tokens
from derender.reason.briefing import LEAST_BUDGET, brief, count_tokens, known_form
from derender.reason.models.base import Call, Chat, Message, ModelError, user
from derender.reason.models.turns import calls_of, turn
from derender.reason.pictures import view
from derender.reason.steps.chain import Chain, parse_chain
from derender.reason.steps.checker import Checker
from derender.reason.tools.base import Tool
from derender.reason.tools.table import TOOLS
from derender.reason.untrusted import fenced

See = Literal["reading", "both", "picture"]

MOST_TOOL_ROUNDS, MOST_CALLS_PER_ROUND = 8, 8
MOST_SHRINKINGS = 4
MOST_FAULTS_TOLD = 12
MOST_REPAIRS = 10
LONGEST_QUESTION = 20_000
LONGEST_BARE_ANSWER = 80  # characters: one short line is an answer, even without the word


@dataclass(frozen=True)
class Plan:
    """How a question is put. It changes when the server turns out to lack something."""

    see: See = "reading"
    form: str = "text"
    budget: int = 6000  # tokens, for all the readings together
    tools: Literal["native", "written", "none"] = "native"
    repairs: int = 2

    def __post_init__(self) -> None:
        if self.see not in get_args(See):
            raise ValueError(f"A model sees one of {', '.join(get_args(See))}, not {self.see!r}.")
        if self.budget < LEAST_BUDGET or not 0 <= self.repairs <= MOST_REPAIRS:
            raise ValueError(f"The budget is at least {LEAST_BUDGET} tokens, and repairs are from 0 to {MOST_REPAIRS}.")
        known_form(self.form)


class Opening(NamedTuple):
    messages: list[Message]
    notes: list[str]
    reading_tokens: int


class Outcome(NamedTuple):
    steps: list[Step]
    answer: Step


class Inquiry:
    def __init__(self, exhibits: Sequence[Exhibit], question: str, plan: Plan) -> None:
        if not question.strip() or len(question) > LONGEST_QUESTION:
            raise ValueError(f"A question has from 1 to {LONGEST_QUESTION:,} characters.")
        self.exhibits, self.question, self.plan = exhibits, question.encode(errors="replace").decode().strip(), plan
        # The baseline is given nothing that comes from a reading.
        self.board = Board(() if plan.see == "picture" else exhibits)
        self.checker = Checker(self.board, self.question)
        self.uses, self.notes, self.repairs = list[ToolUse](), list[str](), 0

    @property
    def tools(self) -> list[Tool[Any]]:
        return [tool for tool in TOOLS if tool.serves(self.board) and self.plan.tools != "none" and self.board.items]

    def opening(self) -> Opening:
        plan, count = self.plan, len(self.board.exhibits)
        briefings = [brief(self.board, k + 1, plan.form, max(LEAST_BUDGET, plan.budget // count)) for k in range(count)]
        parts = [f"Picture {k}:\n" * (count > 1) + fenced(one.text) for k, one in enumerate(briefings, 1)]
        views = [view(exhibit.picture.pixels) for exhibit in self.exhibits] if plan.see != "reading" else []
        parts += [
            f"Picture {k} is shown at {scale:.3g} times its size."
            for k, (_, scale) in enumerate(views, 1)
            if count and scale != 1
        ]
        system = prompts.instructions(self.board, bool(views), self.tools if plan.tools == "written" else ())
        asked = user("\n\n".join([*parts, f"Question: {self.question}"]), [png for png, _ in views])
        notes = [f"The reading was summarised to fit {plan.budget} tokens."] * any(one.summarised for one in briefings)
        return Opening(
            [{"role": "system", "content": system}, asked], notes, sum(count_tokens(one.text) for one in briefings)
        )

    def run(self, chat: Chat, retries: int) -> Outcome:
        """Raises ModelError."""
        shrinkings = 0
        while True:
            opening = self.opening()
            try:
                outcome = self._converse(chat, opening.messages, retries)
            except ModelError as error:
                shrinkings += error.code == "context"
                if shrinkings > MOST_SHRINKINGS or not self._adapt(error, opening):
                    raise
            else:
                self.notes += opening.notes
                return outcome

    def _adapt(self, error: ModelError, opening: Opening) -> bool:
        plan = self.plan
        if error.code == "no_tools" and plan.tools == "native":
            self.plan = replace(plan, tools="written")
        elif error.code == "no_images" and plan.see == "both" and self.board.items:
            self.plan = replace(plan, see="reading")
            self.notes.append(f"{error} It was given the reading alone.")
        elif error.code == "context" and opening.reading_tokens > LEAST_BUDGET < plan.budget:
            self.plan = replace(plan, budget=max(LEAST_BUDGET, min(plan.budget, opening.reading_tokens) // 2))
        else:
            return False
        return True

    def _converse(self, chat: Chat, messages: list[Message], retries: int) -> Outcome:
        tokens = Tokens(self.board, self.question)
        offered = [prompts.offer(tool, self.board) for tool in self.tools if self.plan.tools == "native"]
        rounds, reminders, outcome = 0, 0, None
        while True:
            try:
                reply = turn(chat, messages, retries, offered, tokens)
            except ModelError as error:
                if outcome is None:
                    raise
                self.notes.append(f"The repair was given up. {error}")
                return outcome
            messages = [*messages, reply.message]
            if calls := calls_of(reply):
                if (rounds := rounds + 1) > MOST_TOOL_ROUNDS + 1:
                    raise ModelError("no_answer", "The model kept calling tools, and gave no answer.")
                messages += self._serve(calls, spent=rounds > MOST_TOOL_ROUNDS)
            elif isinstance(chain := _chain(reply.text), str):
                if outcome:
                    return outcome
                if (reminders := reminders + 1) > retries:
                    said = " ".join(reply.text.split())[:200]
                    raise ModelError("no_answer", f"The model's reply has no answer. It began: {said}")
                messages.append(user(f"{chain}\n{prompts.LAYOUT}"))
            else:
                outcome = Outcome(*self.checker.check(chain))
                if not (faults := prompts.faults(*outcome)) or self.repairs >= self.plan.repairs:
                    return outcome
                self.repairs += 1
                messages.append(user(prompts.repair(fenced("\n".join(faults[:MOST_FAULTS_TOLD])))))

    def _serve(self, calls: Sequence[Call], spent: bool) -> list[Message]:
        """Every call gets its reply. A picture cannot go in one, so it follows them."""
        replies, words, pictures = [], [], []
        for number, call in enumerate(calls):
            result = None if spent or number >= MOST_CALLS_PER_ROUND else self._call(call)
            text = fenced(result.text) if result else prompts.NO_MORE_TOOLS if spent else "Too many calls at once."
            if call.id:
                replies.append({"role": "tool", "tool_call_id": call.id, "content": text})
            else:
                words.append(f"The result of {call.name[:40]}:\n{text}")
            if result and result.region and self.plan.see == "both":
                png, scale = view(self.board.exhibit(result.region[0]).picture.pixels, result.region[1])
                pictures.append(png)
                words.append(f"The part that you zoomed into is shown at {scale:.3g} times its size.")
        return replies + [user("\n\n".join(words), pictures)] * bool(words)

    def _call(self, call: Call) -> Result:
        tools, failed = {tool.name: tool for tool in self.tools}, False
        try:
            if call.name not in tools:
                raise ValueError(f"There is no such tool. The tools are: {', '.join(tools) or 'none'}.")
            result = tools[call.name].call(self.board, call.arguments)
            self.checker.learn(result.text, result.numbers)
        except ValueError as error:
            result, failed = Result(f"Error: {error}".encode(errors="replace").decode()), True
        name = call.name[:80].encode(errors="replace").decode()
        self.uses.append(
            ToolUse(name=name, arguments=json.dumps(call.arguments)[:8000], result=result.text, failed=failed)
        )
        return result


def _chain(text: str) -> Chain | str:
    """The chain, or what to tell a model whose reply is none."""
    try:
        chain = parse_chain(text)
    except ValueError as error:
        return str(error)
    if chain.answer is not None:
        return chain
    bare = text.strip()
    if len(bare) <= LONGEST_BARE_ANSWER and chain.steps == [bare] and not bare.endswith((":", "?")):
        if bare.lower().startswith(
            (
                "i can't",
                "i cannot",
                "i can’t",
                "i'm sorry",
                "i’m sorry",
                "sorry",
                "i am unable",
                "i'm unable",
                "i won't",
            )
        ):
            raise ModelError("refused", f"The model refused: {bare}")
        return Chain([], bare.removesuffix("."))
    return "Your reply has no line that starts with Answer."
