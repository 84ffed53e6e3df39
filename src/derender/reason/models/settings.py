"""Which model to use, and how to reach it."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass, field

from derender.reason.models.card import Card, card_in

LOCAL = "hf:"


@dataclass(frozen=True)
class Settings:
    name: str
    _: KW_ONLY
    base_url: str | None = field(default=None, repr=False)  # it may hold a password
    api_key: str | None = field(default=None, repr=False)
    timeout: float = 300
    retries: int = 2
    max_tokens: int | None = None
    temperature: float = 0

    def __post_init__(self) -> None:
        if not self.name.removeprefix(LOCAL).strip():
            raise ValueError("A model needs a name.")
        if not 0 < self.timeout < math.inf or not 0 <= self.temperature <= 2:
            raise ValueError("A model's timeout is a positive number of seconds, and its temperature from 0 to 2.")
        if self.retries < 0 or (self.max_tokens is not None and self.max_tokens < 1):
            raise ValueError("A model's retries cannot be negative, and its max_tokens must be positive.")

    def _card(self) -> Card | None:
        """What `derender train` made it for, if that made it. Raises ModelError."""
        return card_in(self.name.removeprefix(LOCAL)) if self.name.startswith(LOCAL) else None
