"""Settings that name some of a known list."""

from __future__ import annotations

from collections.abc import Sequence

from pydantic import AfterValidator


def among(known: Sequence[str], *, may_be_empty: bool = False) -> AfterValidator:
    def check(names: tuple[str, ...]) -> tuple[str, ...]:
        unknown = [name for name in names if name not in known]
        if unknown or not (names or may_be_empty):
            fault = f"there is no {unknown[0]!r}" if unknown else "it is empty"
            raise ValueError(f"{fault}: choose from {', '.join(known)}")
        return names

    return AfterValidator(check)
