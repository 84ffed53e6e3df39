"""Arithmetic, from a syntax tree of numbers, operators and a few functions. Nothing is ever run."""

from __future__ import annotations

import ast
import math
import operator
import re
import statistics
from collections.abc import Callable

from pydantic import Field

from derender.kinds.reasoning import Result
from derender.reason.board import Board
from derender.reason.tools.base import figure
from derender.scene.base import Value

MOST_CHARACTERS = 2000
CONSTANTS = {"pi": math.pi}
OPERATORS: dict[type[ast.AST], Callable[..., float]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Mod: operator.mod, ast.FloorDiv: operator.floordiv, ast.Pow: math.pow,
    ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
FUNCTIONS: dict[str, Callable[..., float]] = {
    "sqrt": math.sqrt, "abs": abs, "exp": math.exp, "ln": math.log, "log10": math.log10, "hypot": math.hypot,
    "floor": math.floor, "ceil": math.ceil,
    "round": lambda number, places=0: round(number, max(-300, min(300, int(places)))),
    "min": lambda *numbers: min(numbers), "max": lambda *numbers: max(numbers),
    "sum": lambda *numbers: math.fsum(numbers),
    "mean": lambda *numbers: statistics.fmean(numbers), "median": lambda *numbers: statistics.median(numbers),
    "sin": lambda angle: math.sin(math.radians(angle)), "cos": lambda angle: math.cos(math.radians(angle)),
    "tan": lambda angle: math.tan(math.radians(angle)),
    "asin": lambda ratio: math.degrees(math.asin(ratio)), "acos": lambda ratio: math.degrees(math.acos(ratio)),
    "atan": lambda ratio: math.degrees(math.atan(ratio)), "atan2": lambda y, x: math.degrees(math.atan2(y, x)),
}  # fmt: skip
_SIGNS = {"×": "*", "·": "*", "÷": "/", "−": "-", "^": "**", "²": "**2", "³": "**3", "π": "pi", "°": ""}


class Undefined(ValueError):
    """The expression is well formed, and has no value."""


def evaluate(expression: str) -> float:
    """Angles are degrees. Raises ValueError."""
    if len(expression) > MOST_CHARACTERS:
        raise ValueError(f"The expression is past the limit of {MOST_CHARACTERS} characters.")
    # Python's parser prints a warning of a keyword that touches a number.
    plain = re.sub(r"(?<=[\d.])(?=[a-z]{2})", " ", " ".join(expression.translate(str.maketrans(_SIGNS)).split()))
    try:
        value = _value(ast.parse(plain, mode="eval").body)
    except (SyntaxError, TypeError, RecursionError, MemoryError):
        raise ValueError("This is no arithmetic expression.") from None
    except ArithmeticError as error:
        raise Undefined("It divides by zero." if isinstance(error, ZeroDivisionError) else "It is too large.") from None
    if not math.isfinite(value):
        raise Undefined("It is too large.")
    return value


def _value(node: ast.expr) -> float:
    """All numbers are floats, so that no power can grow without bound."""
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Name(id=name) if name in CONSTANTS:
            return CONSTANTS[name]
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in OPERATORS:
            return _applied(OPERATORS[type(sign)], [operand])
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in OPERATORS:
            return _applied(OPERATORS[type(sign)], [left, right])
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in FUNCTIONS:
            return _applied(FUNCTIONS[name], arguments)
    raise ValueError(f"Only numbers, + - * / ^, pi and these functions are allowed: {', '.join(FUNCTIONS)}.")


def _applied(function: Callable[..., float], arguments: list[ast.expr]) -> float:
    numbers = [_value(argument) for argument in arguments]
    try:
        return float(function(*numbers))
    except ValueError:
        raise Undefined("It has no real value.") from None


class Calculate(Value):
    expression: str = Field(
        max_length=MOST_CHARACTERS, description="Such as (50 - 45) / 45 * 100, or 2 * [Circle 1].radius."
    )


def calculate(board: Board, arguments: Calculate) -> Result:
    def number(found: re.Match[str]) -> str:
        item, name = board.need(found[1]), found[2] or "value"
        single = {key: one.values[0] for key, one in item.element.quantities.items() if len(one.values) == 1}
        if name not in single:
            raise ValueError(f"{item.token} has no {name}. Follow it with one of: .{', .'.join(single)}.")
        return f"({single[name]!r})"

    value = evaluate(re.sub(r"(\[[^\[\]]+\])(?:\.([a-z]\w*))?", number, arguments.expression))
    return Result(f"{arguments.expression} = {figure(value)}", numbers=(value,))
