"""What `derender train` leaves beside a model's weights, so that it is asked in the way that it was taught."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field

from derender.pipeline.stored import only_record, validate
from derender.reason.models.base import Message, ModelError, pictures_of, text_of
from derender.scene.base import Value
from derender.sources.limits import InputError, blaming
from derender.sources.text import read_text

CARD = "derender.json"
PVD_ROLE = "Write this SVG path as PVD."
NO_QUESTIONS = "A model of the recipe pvd describes shapes, and answers no questions. Give it to read."


class Design(Value):
    """The parts that a model of grounded chains has beyond its backbone. The widths are ChainGeo's (appendix A)."""

    element_tokens: Literal["all", "points", "none"] = "all"
    grounding: bool = True
    spatial: int = Field(default=128, ge=1)
    visual: int = Field(default=256, ge=1)
    semantic: int = Field(default=64, ge=1)


class Card(Value):
    version: Literal[1] = 1
    recipe: Literal["pvd", "code", "chains"]
    base: str
    made: str = Field(default="", description="Differs whenever the weights do.")
    design: Design | None = None
    question: str = Field(default="", description="One that it has learnt, which is asked to draw out its code.")

    @property
    def sees(self) -> Literal["both", "picture"]:
        """What it is shown with a question. Raises ModelError."""
        if self.recipe == "pvd":
            raise ModelError("settings", NO_QUESTIONS)
        return "both" if self.recipe == "chains" else "picture"

    def suited(self, messages: Sequence[Message]) -> Sequence[Message]:
        """Without the instructions, which tuning has replaced. Raises ModelError if it is not the model for them."""
        if self.recipe == "pvd":
            if text_of(messages[0]) != PVD_ROLE:
                raise ModelError("settings", NO_QUESTIONS)
            return messages
        if not any(map(pictures_of, messages)):
            raise ModelError("settings", f"A model of the recipe {self.recipe} must see the picture: {self.sees}.")
        return [message for message in messages if message["role"] != "system"]


def card_in(folder: str) -> Card | None:
    """None unless it is a folder that `derender train` filled. Raises ModelError."""
    path = Path(folder) / CARD
    try:
        with blaming(str(path)):
            return validate(Card, only_record(read_text(path)), "model card") if path.is_file() else None
    except InputError as error:
        raise ModelError("settings", str(error)) from None
