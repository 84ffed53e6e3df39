"""What a tool is."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic

from pydantic import ValidationError

from derender.kinds.reasoning import A, Result
from derender.reason.board import Board
from derender.reason.untrusted import cut
from derender.scene.base import Value

MOST_CHARACTERS = 6000  # of a result


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    description: str
    arguments: type[A]
    run: Callable[[Board, A], Result]  # raises ValueError, with words that help the caller to mend the call
    kinds: frozenset[str] | None = None  # the kinds of figure that it serves, if not all

    def serves(self, board: Board) -> bool:
        return self.kinds is None or any(exhibit.reading.kind in self.kinds for exhibit in board.exhibits)

    def call(self, board: Board, arguments: object) -> Result:
        """Raises ValueError."""
        result = self.run(board, parsed(self.arguments, arguments))
        return Result(cut(result.text, MOST_CHARACTERS), result.region, result.numbers)


def parsed(model: type[A], arguments: object) -> A:
    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:60] or "the arguments"
        raise ValueError(f"Bad arguments: {place}: {first['msg']}.") from None


def schema_of(model: type[Value]) -> dict[str, Any]:
    """Only the part of JSON Schema that every provider takes."""
    schema, kept = model.model_json_schema(), ("type", "description", "enum", "items")
    fields = {name: {key: part[key] for key in kept if key in part} for name, part in schema["properties"].items()}
    return {"type": "object", "properties": fields, "required": schema.get("required", [])}


def figure(number: float) -> str:
    """To ten digits, without a float's noise."""
    return f"{number + 0.0:.10g}"
