"""The flags that name a model. A key is never a flag, since other users can see a command line."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from derender.reason.models.model import Model

BaseUrl = Annotated[
    str | None, Option(metavar="URL", help="The model's server. By default, OPENAI_BASE_URL or OpenAI.")
]
Timeout = Annotated[float, Option(metavar="S", help="Seconds for each try of a request to the model.")]
Retries = Annotated[int, Option(metavar="N", min=0, max=10, help="How often a failed request is tried again.")]
MaxTokens = Annotated[int | None, Option(metavar="N", min=1, help="The most tokens in one reply of the model.")]
Agents = Annotated[
    str | None, Option(metavar="single|multi", help="Have the model's agents go over every chart, even a checked one.")
]
TIMEOUT_S, RETRIES = 300, 2


def model_from(name: str | None, base_url: str | None, timeout: float, retries: int, max_tokens: int | None) -> Model:
    """Raises ModelError if none is set, or its settings cannot work. Nothing is contacted."""
    from dataclasses import replace

    from derender.reason.models.model import chosen

    model = replace(chosen(name), base_url=base_url, timeout=timeout, retries=retries, max_tokens=max_tokens)
    model._connect().close()
    return model
