"""The hints of all kinds together: a field for each, and what they say before any kind is chosen."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, create_model, model_validator

from derender.kinds.base import Hint
from derender.kinds.chart.hints import usable_draft
from derender.kinds.registry import all_kinds
from derender.scene.base import Box, Value

__all__ = ["PLOTTED", "KindHints", "usable_draft"]

PLOTTED = "chart"  # the kind that takes a draft, and that a user may name for a figure of several panels


def _field_for_each_kind() -> dict[str, Any]:
    return {
        kind.name: (kind.hints | None, Field(default=None, description=f"Used if the figure is read as {kind.name}."))
        for kind in all_kinds()
        if kind.hints
    }


if TYPE_CHECKING:  # Type checkers cannot follow the list of kinds, so `schema` writes these fields out for them.
    from derender.kinds.hint_fields import OfKinds
else:
    OfKinds = create_model("OfKinds", __base__=Value, **_field_for_each_kind())


class KindHints(OfKinds):
    if TYPE_CHECKING:  # Short for `chart.error_bars`, `chart.draft` and `graph.notation`, as their flags are.
        error_bars: str | None = None
        notation: str | None = None
        draft: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_short_forms(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        record = dict(given)
        for kind, name in (("chart", "error_bars"), ("chart", "draft"), ("graph", "notation")):
            if (value := record.pop(name, None)) is not None and isinstance(own := record.get(kind) or {}, dict | Hint):
                record[kind] = dict(own) | {name: value}
        if given.get("notation") and not record.get("kind"):
            record["kind"] = "graph"
        return record

    def of_kinds(self) -> dict[str, Hint]:
        """Each kind's own, of those that have any."""
        return {name: own for name, own in self if isinstance(own, Hint)}

    @property
    def place_axes(self) -> bool:
        return bool(self.chart and self.chart.axes)

    @property
    def evident_kind(self) -> str | None:
        """Axes are hinted when the picture hides them, which is just when it looks least like a chart."""
        return PLOTTED if self.chart and (self.chart.axes or self.chart.draft) else None

    def within(self, box: Box) -> Self:
        """Without the hints that are for another panel."""
        return self.model_copy(update={PLOTTED: self.chart and self.chart.within(box)})
