"""Floats that remember how they were made, so that a proof's arithmetic can be done again exactly."""

from __future__ import annotations

import math
from typing import Any


class Real(float):
    """`operation` is +, * or /, a function's name, or a leaf: "literal", "π", or the "ratio" of two forms."""

    __slots__ = ("operands", "operation")
    operation: str
    operands: tuple[Any, ...]

    def __new__(cls, value: float, operation: str, *operands: Any) -> Real:
        number = super().__new__(cls, value)
        number.operation, number.operands = operation, operands
        return number

    def __add__(self, other: float) -> Real:
        if not isinstance(other, int | float):
            return NotImplemented
        return self if _is_plain(other, 0) else Real(float(self) + float(other), "+", self, other)

    def __mul__(self, other: float) -> Real:
        if not isinstance(other, int | float):
            return NotImplemented
        return self if _is_plain(other, 1) else Real(float(self) * float(other), "*", self, other)

    def __neg__(self) -> Real:
        return self * -1

    def __sub__(self, other: float) -> Real:
        return self + other * -1

    def __rsub__(self, other: float) -> Real:
        return -self + other

    def __truediv__(self, other: float) -> Real:
        return Real(float(self) / float(other), "/", self, other)

    def __rtruediv__(self, other: float) -> Real:
        return Real(float(other) / float(self), "/", other, self)

    __radd__, __rmul__ = __add__, __mul__


def _is_plain(number: float, value: int) -> bool:
    return number == value and not isinstance(number, Real)


PI = Real(math.pi, "π")


def literal(text: str | int) -> Real:
    return Real(float(text), "literal", text)


def root(square: float) -> Real:
    return Real(math.sqrt(square), "√", square)


def sine(degrees: float) -> Real:
    return Real(round(math.sin(math.radians(degrees % 360)), 15), "sin", degrees)


def cosine(degrees: float) -> Real:
    return sine(90 - degrees)


def arcsine(value: float) -> Real:
    """In degrees. A value that rounding has taken past 1 counts as 1."""
    return Real(math.degrees(math.asin(max(-1, min(1, value)))), "asin", value)
