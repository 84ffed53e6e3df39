"""The model that a user names: its settings, with the means to connect to it and to have it revise a reading."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from derender.reason.models.base import Chat, ModelError
from derender.reason.models.settings import LOCAL, Settings

if TYPE_CHECKING:
    from derender.pipeline.reading import Reading
    from derender.pipeline.revising import Case


MODEL_VARIABLE = "DERENDER_MODEL"
HOW_TO_SET = (
    f"No model is set, and nothing was contacted. Give --model NAME or set {MODEL_VARIABLE}: with OPENAI_API_KEY for "
    f"OpenAI, with --base-url URL for any server like it, or as {LOCAL}ORG/NAME for a local Hugging Face model. "
    "Or use --show-prompt, and paste its output into any chat."
)


@dataclass(frozen=True)
class Model(Settings):
    """A model on an OpenAI-compatible server, or with a name that starts `hf:`, a local one. It holds only settings.

    `base_url` defaults to OPENAI_BASE_URL, and `api_key` to the variable of that provider, or for any other server to
    DERENDER_API_KEY. `timeout` is in seconds for each try, and `retries` is how often a failed request is tried again.
    `max_tokens` bounds a reply; by default the server does.
    """

    def _connect(self) -> Chat:
        """Contacts nothing yet. Raises ModelError."""
        if (card := self._card()) and card.recipe == "chains":
            from derender.reason.models.grounded import GroundedChat

            return GroundedChat(self)
        if self.name.startswith(LOCAL):
            from derender.reason.models.local import LocalChat

            return LocalChat(self)
        from derender.reason.models.server import ServerChat

        return ServerChat(self)

    def _revise(self, case: Case) -> Reading:
        """This makes a model the pipeline's `Reviser`."""
        from derender.reason.agents.revise import revise

        return revise(self, self._connect, case)


def chosen(model: Model | str | None) -> Model:
    """The model that was given, or else the one that the environment names. Raises ModelError if there is none."""
    model = model or os.environ.get(MODEL_VARIABLE, "").strip()
    if not model:
        raise ModelError("no_model", HOW_TO_SET)
    return Model(model) if isinstance(model, str) else model
