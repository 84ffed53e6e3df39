"""Which texts have been given a role. Each may have one, and its id ties the structure to it."""

from __future__ import annotations

from collections.abc import Iterable

from derender.kinds.chart.page import Page
from derender.scene.boxes import gap_to
from derender.scene.model import Text


class Ledger:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._texts = list(page.texts)
        self._taken: set[int] = set()
        self._replaced: set[int] = set()

    @property
    def free(self) -> list[Text]:
        return [text for k, text in enumerate(self._texts) if k not in self._taken and k not in self._replaced]

    def take(self, texts: Iterable[Text]) -> tuple[str, ...]:
        """Their ids. One that was cut from a line, or respelt, replaces what was first read in its place."""
        indices = [self._index(text) for text in texts]
        self._taken.update(indices)
        return tuple(f"t{index + 1}" for index in indices)

    def _index(self, text: Text) -> int:
        for index, known in enumerate(self._texts):
            if known is text:
                return index
        under = {
            k
            for k, old in enumerate(self._texts)
            if k < len(self.page.texts)
            and (gap_to(old.box, complex(*text.center)) == 0 or gap_to(text.box, complex(*old.center)) == 0)
            and old.angle == text.angle
            and abs(old.center[1] - text.center[1]) < 1
        }
        self._replaced |= under - self._taken
        self._texts.append(text)
        return len(self._texts) - 1

    def numbered(self) -> tuple[Text, ...]:
        """All the texts, with their ids."""
        kept = [(k, text) for k, text in enumerate(self._texts) if k in self._taken or k not in self._replaced]
        return tuple(text.model_copy(update={"id": f"t{k + 1}"}) for k, text in kept)
