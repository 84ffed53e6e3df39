"""The one list of kinds. A kind's module is imported when the kind is first asked for."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from derender.kinds.base import Kind

AnyKind: TypeAlias = "Kind[Any, Any, Any]"

# Each is a folder here, whose module `kind` holds it as KIND. They are asked in this order, so those that are cheap to
# tell come first, and of two that are equally likely the earlier wins.
KINDS = [
    "shapes",
    "chart",
    "molecule",
    "maze",
    "grid",
    "chess",
    "table",
    "graph",
    "geometry",
    "code",
]
FALLBACK = "shapes"
BY_MODEL = "code"  # the kind that has no reader, since a model writes it
MadeByHand = Literal["chart", "graph", "table", "geometry"]  # the kinds that have an `empty` figure
TABULAR = ("chart", "table")  # the kinds that have a data frame
READ_KINDS = [name for name in KINDS if name != BY_MODEL]


def known_kind(name: str) -> str:
    if name not in KINDS:
        raise ValueError(f"{name!r} is no kind of figure that this release reads. The kinds are: {', '.join(KINDS)}.")
    return name


def load_kind(name: str) -> AnyKind:
    kind: AnyKind = import_module(f"derender.kinds.{known_kind(name)}.kind").KIND
    return kind


def all_kinds() -> list[AnyKind]:
    return [load_kind(name) for name in KINDS]
