"""What a model may change in a chart's reading, and the gate that each change must pass.

A change is a hint, under which the picture is read and checked again. So every number still comes from the picture.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel

from derender.kinds.chart.doubts import doubts_of
from derender.kinds.chart.hints import AxisHint, ChartHints, SeriesHint, TextHint
from derender.kinds.chart.numbers import parse
from derender.kinds.chart.structure import Chart, Mark, Side
from derender.pipeline.findings import figure_of
from derender.pipeline.reading import Reading
from derender.pipeline.revising import Case
from derender.scene.base import Box, Problem
from derender.scene.model import Text

# Two fits of the same marks differ by this share of the ink.
EXPLAINED_SLACK = 0.002
MOST_EDITS = 24
LONGEST_TEXT = 200


class Wording(BaseModel):
    texts: dict[str, str] = {}  # by a text's id, what it says


class Roles(BaseModel):
    """Each name or title is the id of a text, so none can be made up."""

    series: dict[int, str] = {}
    titles: dict[Side | Literal["chart"], str] = {}
    scales: dict[Side, Literal["linear", "log"]] = {}


@dataclass(frozen=True)
class Edit:
    words: str
    box: Box | None = None
    hint: TextHint | SeriesHint | AxisHint | None = None
    title: str | None = None  # of the chart, which no check bears on


@dataclass(frozen=True)
class Draft:
    """The best reading so far, and what led to it."""

    case: Case
    reading: Reading
    mark: Mark | None = None
    edits: tuple[Edit, ...] = ()
    table: str = ""  # the model's own, as a draft

    @property
    def chart(self) -> Chart:
        assert isinstance(self.reading.structure, Chart)
        return self.reading.structure

    @property
    def doubted(self) -> list[object]:
        """An entry for each point whose value is in doubt, and for each thing that may be left out."""
        doubts, points = doubts_of(figure_of(self.reading)), [(one, p) for one in self.chart.series for p in one.points]
        lacking = [one for one in self.reading.problems if one.affects == "coverage"]
        return [*lacking, *(point for series, point in points if "values" in doubts.of(series, point))]

    def tried(self, mark: Mark | None = None, edit: Edit | None = None) -> Draft:
        """The picture read again. The user's own hints come last, and so win."""
        draft = replace(self, mark=mark or self.mark, edits=(*self.edits, edit) if edit else self.edits)
        if edit and edit.hint is None:
            return draft
        own, given = self.case.hints.chart or ChartHints(), [one.hint for one in draft.edits]
        axes: dict[str, dict[str, Any]] = {}
        taken = {axis.side for axis in own.axes}
        for axis in (*(hint for hint in given if isinstance(hint, AxisHint) and hint.side not in taken), *own.axes):
            axes.setdefault(axis.side, {}).update(axis.model_dump(exclude_none=True))
        chart = {
            "mark": own.mark or draft.mark,
            "draft": own.draft or draft.table,
            "texts": (*(hint for hint in given if isinstance(hint, TextHint)), *own.texts),
            "series": (*(hint for hint in given if isinstance(hint, SeriesHint)), *own.series),
            "axes": tuple(AxisHint.model_validate(axis) for axis in axes.values()),
        }
        hints = self.case.hints.model_copy(update={"kind": "chart", "chart": own.model_copy(update=chart)})
        return replace(draft, reading=self.case.reread(hints))

    def or_else(self, other: Draft) -> Draft:
        """This one, unless it redraws the picture worse than `other` or fails more checks."""
        new, old = self.reading, other.reading
        worse = new.explained < old.explained - EXPLAINED_SLACK or len(new.problems) > len(old.problems)
        return other if new.kind != "chart" or worse else self

    def edited(self, edits: Sequence[Edit]) -> Draft:
        draft = self
        for edit in edits:
            found = draft.tried(edit=edit).or_else(draft)
            draft = found if edit.hint is None or found.reading != draft.reading else draft
        return draft

    def finished(self) -> Reading:
        """A redraw cannot see whose name is whose, so whatever a model said of words stays a problem."""
        if not self.edits:
            return self.reading
        before = self.case.reading.structure
        assert isinstance(before, Chart)
        chart = _credited(self.chart.model_dump(), set(_users(before.model_dump())))
        chart["title"] = next((edit.title for edit in self.edits if edit.title is not None), chart["title"])
        said = (Problem(code="model_word", message=f"On a model's word, {e.words}.", box=e.box) for e in self.edits)
        facts = {"structure": Chart.model_validate(chart), "status": "partial"}
        return self.reading.model_copy(update=facts | {"problems": (*self.reading.problems, *said)})


def _users(record: Any) -> Iterator[str]:
    if isinstance(record, dict):
        yield from [record["id"]] if record.get("origin") == "user" else []
    for part in record.values() if isinstance(record, dict) else record if isinstance(record, tuple) else ():
        yield from _users(part)


def _credited(record: Any, users: set[str]) -> Any:
    """The reader takes every hint for the user's."""
    if isinstance(record, tuple):
        return tuple(_credited(part, users) for part in record)
    if not isinstance(record, dict):
        return record
    ours = {"origin": "model"} if record.get("origin") == "user" and record["id"] not in users else {}
    return {name: _credited(part, users) for name, part in record.items()} | ours


def rewordings(reading: Reading, wording: Wording) -> list[Edit]:
    texts, edits = {text.id: text for text in reading.scene.texts}, []
    for id, said in wording.texts.items():
        said = " ".join("".join(filter(str.isprintable, said)).split())[:LONGEST_TEXT]
        if (text := texts.get(id)) and said and said != text.text and _may_say(reading, text, said):
            edits.append(Edit(f'"{text.text}" reads "{said}"', text.box, TextHint(at=text.center, text=said)))
    return edits[:MOST_EDITS]


def _may_say(reading: Reading, text: Text, said: str) -> bool:
    """A number can only become another that the recogniser saw there."""
    if said in text.alternatives:
        return True
    numeric = parse(said) or parse(text.text) or re.findall(r"\d+", said) != re.findall(r"\d+", text.text)
    return not numeric and reading.status != "checked"


def castings(reading: Reading, roles: Roles, reworded: Sequence[Edit] = ()) -> list[Edit]:
    """In a checked reading, what the picture has named keeps its name."""
    chart = reading.structure
    assert isinstance(chart, Chart)
    fixed = {edit.hint.at: edit.hint.text for edit in reworded if isinstance(edit.hint, TextHint)}
    texts = {text.id: (fixed.get(text.center, text.text), text.box) for text in reading.scene.texts if text.text}
    axes, free, edits = {axis.side: axis for axis in chart.axes if axis.drawn}, reading.status != "checked", []
    for number, id in roles.series.items():
        series = chart.series[number - 1] if 1 <= number <= len(chart.series) and id in texts else None
        if series and series.points and series.name != texts[id][0] and (free or not series.name):
            hint = SeriesHint(name=texts[id][0], at=series.points[len(series.points) // 2].at)
            edits.append(Edit(f'series {number} is "{hint.name}"', texts[id][1], hint))
    for side, id in roles.titles.items():
        known = chart.title if side == "chart" else axes[side].title if side in axes else None
        if id in texts and known is not None and texts[id][0] not in known and (free or not known):
            title, box = texts[id]
            if side == "chart":
                edits.append(Edit(f'the title is "{title}"', box, title=title))
            else:
                edits.append(Edit(f'the {side} axis is titled "{title}"', box, AxisHint(side=side, title=title)))
    for side, scale in roles.scales.items() if free else ():
        if side in axes and {axes[side].scale, scale} == {"linear", "log"}:
            edits.append(Edit(f"the {side} axis is {scale}", None, AxisHint(side=side, scale=scale)))
    return edits[:MOST_EDITS]
