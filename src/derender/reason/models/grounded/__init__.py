"""A model that writes grounded chains, after ChainGeo. Only `network` and `scribe` need torch."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from derender.kinds.geometry.structure import Geometry
from derender.reason.board import Tokens
from derender.reason.models.base import Message, ModelError, Reply, Usage, pictures_of
from derender.reason.models.card import Card, Design
from derender.reason.models.local import USUAL_REPLY_TOKENS, Loaded
from derender.reason.models.settings import LOCAL, Settings

if TYPE_CHECKING:
    from derender.reason.models.grounded.scribe import Scribe


@lru_cache(maxsize=1)
def load_scribe(folder: str, card: Card) -> Scribe:
    loaded = Loaded(folder)  # first, since it tells of a missing extra
    from derender.reason.models.grounded.scribe import Scribe

    scribe = Scribe(loaded, card.design or Design())
    scribe.restore(folder)
    return scribe


class GroundedChat:
    """It takes the picture, the reader's diagram and the question, and none of the prompt's words."""

    def __init__(self, model: Settings) -> None:
        self.usage, self.notes = Usage(), list[str]()
        self._model = model

    def close(self) -> None:
        """The weights stay loaded for the next question."""

    def complete(self, messages: Sequence[Message], tools: Sequence[Message] = (), tokens: Sequence[str] = ()) -> Reply:
        from derender.reason.models.grounded.vocabulary import Task

        if tools:
            raise ModelError("no_tools", "A model of the recipe chains calls no tools.")
        if not (isinstance(tokens, Tokens) and tokens.board.exhibits and any(map(pictures_of, messages))):
            raise ModelError(
                "settings", "A model of the recipe chains answers questions, from both picture and reading."
            )
        exhibit, *others = tokens.board.exhibits
        if others or not isinstance(diagram := exhibit.reading.structure, Geometry):
            raise ModelError("refused", "A model of the recipe chains takes one geometry diagram.")
        card = self._model._card()
        assert card
        scribe = load_scribe(self._model.name.removeprefix(LOCAL), card)
        task = Task(exhibit.picture.pixels, diagram, tokens.question)
        most = self._model.max_tokens or USUAL_REPLY_TOKENS
        ((reply, usage),) = scribe.write([task], most, self._model.temperature, self._model.timeout)
        self.usage += usage
        return reply
