"""What the mutations of all kinds are made of."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from random import Random
from typing import Any, TypeVar

from derender.kinds.base import Figure
from derender.kinds.editing import replaced
from derender.scene.base import Value

V = TypeVar("V", bound=Value)
T = TypeVar("T")
Mutation = Callable[[Figure[Any], Random], Figure[Any]]


class Unsuited(Exception):
    """The figure has nothing that this mutation changes."""


def pick(options: Iterable[T], chance: Random) -> T:
    if not (listed := list(options)):
        raise Unsuited
    return chance.choice(listed)


def changed(value: V, /, **fields: object) -> V:
    return value.model_copy(update=fields)


def exchanged(parts: tuple[V, ...], a: V, b: V, *fields: str) -> tuple[V, ...]:
    for one, other in ((a, b), (b, a)):
        parts = replaced(parts, one, changed(one, **{name: getattr(other, name) for name in fields}))
    return parts


def restructured(figure: Figure[Any], **fields: object) -> Figure[Any]:
    return replace(figure, structure=changed(figure.structure, **fields))


def other_digit(text: str, chance: Random) -> str:
    at = pick(re.finditer("[0-9]", text), chance).start()
    return text[:at] + pick(sorted(set("234679") - {text[at]}), chance) + text[at + 1 :]


def reworded(figure: Figure[Any], ink: tuple[str, ...], old: str, new: str) -> Figure[Any]:
    """With the scene changed to match, as a reader that had misread the text would have left it."""
    texts = tuple(
        changed(text, text=text.text.replace(old, new), alternatives=()) if text.id in ink else text
        for text in figure.scene.texts
    )
    return replace(figure, scene=changed(figure.scene, texts=texts))
