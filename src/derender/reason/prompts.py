"""What a model is told when it is asked a question."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from derender.reason.answer import Step
from derender.reason.board import Board
from derender.reason.models.base import Message
from derender.reason.tools.base import Tool, schema_of
from derender.reason.tools.sql import outline
from derender.reason.untrusted import WARNING

LAYOUT = """\
Reply in short steps, and end with the answer alone:
Step 1: ...
Step 2: ...
Answer: ..."""
READING = """\
A program has read the figure and checked its reading, which you are given. Positions are pixels \
from the top left, with y down. If the reading is partial, mind its problems. Measures are finer than the eye: \
for a question about how things look, take lengths within 5% of each other as equal. \
If the figure cannot settle the question, say so."""
GROUNDING = """\
Name each thing by its token, brackets included, exactly as the reading has it. State a number from the figure as \
{example} = number, and write out arithmetic, as in 7 - 4 = 3. A program checks every step against the reading."""
BOTH = (
    "You also have the picture. Take numbers from the reading, and use the picture for what the reading does not say."
)
WRITTEN_TOOLS = """\
To use a tool, reply with only <tool_call>{{"name": "...", "arguments": {{...}}}}</tool_call> and wait. Tools:
{tools}"""
NO_MORE_TOOLS = "There are no more tool calls. Give your steps and your answer now."


def instructions(board: Board, pictured: bool, written_tools: Sequence[Tool[Any]] = ()) -> str:
    parts = ["Answer a question about a figure."]
    if board.exhibits:
        parts += [READING, *[BOTH] * pictured, WARNING]
    if len(board.exhibits) > 1:
        parts.append("There are several pictures, and a token ends in @ and the number of its own.")
    if plain := [item for item in board.items if not item.element.essential]:
        quantities = plain[0].element.quantities
        quantity = next((name for name in ("value", "area", "length", "x") if name in quantities), "value")
        # The example is made up, so that no text of the figure stands among the instructions.
        parts.append(
            GROUNDING.format(example=f"[{plain[0].element.noun} ...]" + f".{quantity}" * (quantity != "value"))
        )
    if written_tools:
        lines = (f"- {tool.name}{_signature(tool)}: {_description(tool, board)}" for tool in written_tools)
        parts.append(WRITTEN_TOOLS.format(tools="\n".join(lines)))
    return "\n\n".join([*parts, LAYOUT])


def _signature(tool: Tool[Any]) -> str:
    fields = schema_of(tool.arguments)["properties"].items()
    hints = {name: "|".join(part.get("enum", ())) or part.get("description", "") for name, part in fields}
    return " " + json.dumps({name: [hints[name]] if part["type"] == "array" else hints[name] for name, part in fields})


def _description(tool: Tool[Any], board: Board) -> str:
    return tool.description + f" Tables: {outline(board.tables)}." * (tool.name == "query")


def offer(tool: Tool[Any], board: Board) -> Message:
    function = {"name": tool.name, "description": _description(tool, board), "parameters": schema_of(tool.arguments)}
    return {"type": "function", "function": function}


def faults(steps: Sequence[Step], answer: Step) -> list[str]:
    named = [*((f"Step {k}", step) for k, step in enumerate(steps, 1)), ("Answer", answer)]
    return [f"{name}: {check.message}" for name, step in named for check in step.checks if check.status == "failed"]


def repair(fenced_faults: str) -> str:
    return f"These checks failed:\n{fenced_faults}\nMend them, and give the whole reply again.\n{LAYOUT}"
