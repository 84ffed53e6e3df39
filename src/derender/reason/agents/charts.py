"""The agents of Socratic Chart (Ji et al., 2025). There they write the SVG; here they choose among our proposals."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, get_args

from pydantic import BaseModel, Field, FiniteFloat

from derender.kinds.chart.structure import Mark
from derender.pipeline.describe import tell_problem
from derender.pipeline.reading import Reading
from derender.pipeline.revising import Case
from derender.pipeline.views import redraw
from derender.reason.agents.edits import EXPLAINED_SLACK, Draft, Edit, Roles, Wording, castings, rewordings
from derender.reason.agents.panel import Panel
from derender.reason.pictures import view
from derender.reason.untrusted import cut, fenced
from derender.scene.colours import colour_name

Family = Literal["bars", "lines", "pie"]

FAMILIES: dict[Family, tuple[Mark, ...]] = {
    "bars": ("bar", "box"),
    "lines": ("line", "area", "scatter"),
    "pie": ("pie",),
}
TOOLS = {
    "bar": "bars: single, grouped, stacked, or of a histogram",
    "box": "boxes with a median and whiskers",
    "line": "lines, with or without markers",
    "area": "filled areas",
    "scatter": "markers that no line joins",
    "pie": "the slices of a pie or a donut",
    "cell": "the cells of a heat map, by its colour bar",
}
MOST_CHARACTERS = 8000
MOST_ROWS = 2000
TABLE_TASK = (
    "Read the chart's data by eye. Rough values will do, since each mark is then looked for there and measured. Leave "
    'out fitted lines, thresholds and dots over bars. Reply as JSON: {"rows": [[series name, x or label, value], ...]}.'
)
TYPE_TASK = (
    'Which marks does this chart draw its data with? Reply as JSON: {"marks": [one or more of "bars", '
    '"lines", "pie"]}. Boxes count as bars, and areas and points as lines.'
)
WORDING_TASK = (
    '"texts": {id: what it really says}, only for texts that were misread. '
    "A number may only become one of its other readings."
)
ROLES_TASK = (
    '"series": {its number: the id of the text that names it}, "titles": {"chart" or an axis\'s side: '
    "the id of its title}, "
    '"scales": {side: "linear" or "log"}. Give only what is wrong or missing.'
)


class Types(BaseModel):
    marks: list[Family] = Field(min_length=1)


class Tools(BaseModel):
    tools: list[Mark] = []


class Rows(BaseModel):
    rows: list[tuple[str, int | float | str, FiniteFloat]] = Field(default=[], max_length=MOST_ROWS)


class Pick(BaseModel):
    best: int = Field(ge=1)


class Approval(BaseModel):
    accept: list[int]


class Everything(Tools, Wording, Roles):
    pass


def revise_chart(panel: Panel, case: Case) -> Reading:
    draft = Draft(case, case.reading)
    draft = _alone(panel, draft) if case.agents == "single" else _together(panel, draft)
    return _tabled(panel, draft).finished()


def _tabled(panel: Panel, draft: Draft) -> Draft:
    """Where marks are still in doubt, the model's own table is one more proposal. It only says where to look."""
    own = draft.case.hints.chart
    if all(problem.affects == "names" for problem in draft.reading.problems) or (own and own.draft):
        return draft
    said = panel.decide(_agent("table"), f"{_state(draft)}\n{TABLE_TASK}", Rows)
    if not said.rows:
        return draft
    rows = [("series", "x", "y"), *((name, str(x), repr(y)) for name, x, y in said.rows)]
    found = replace(draft, table=json.dumps(rows)).tried()
    doubts = [len(one.doubted) for one in (found, draft)] if found.reading.kind == "chart" else [1, 0]
    return (
        found
        if doubts[0] < doubts[1] and found.reading.explained > draft.reading.explained - EXPLAINED_SLACK
        else draft
    )


def _together(panel: Panel, draft: Draft) -> Draft:
    for family in _types(panel, draft):
        draft = _marks(panel, draft, family)
    wording = panel.decide(_agent("text"), f"{_texts(draft)}\nReply as JSON, with {WORDING_TASK}", Wording)
    draft = draft.edited(_approved(panel, "text", draft, rewordings(draft.reading, wording)))
    task = f"{_state(draft)}\n{_texts(draft)}\nReply as JSON, with {ROLES_TASK}"
    roles = panel.decide(_agent("legend and axes"), task, Roles)
    return draft.edited(_approved(panel, "legend and axes", draft, castings(draft.reading, roles)))


def _alone(panel: Panel, draft: Draft) -> Draft:
    """With no critic, the redraw alone chooses among the tools' proposals."""
    task = (
        f"{_state(draft)}\n{_texts(draft)}\nReply as JSON, with {_tools_task(get_args(Mark))}\n"
        f"{WORDING_TASK}\n{ROLES_TASK}"
    )
    said = panel.decide(_agent("whole reading"), task, Everything)
    reworded = rewordings(draft.reading, said)
    edits = [*reworded, *castings(draft.reading, said, reworded)]
    proposals = [draft, *(draft.tried(tool).or_else(draft) for tool in dict.fromkeys(said.tools))]
    return max(proposals, key=lambda one: (-len(one.reading.problems), one.reading.explained)).edited(edits)


def _types(panel: Panel, draft: Draft) -> list[Family]:
    said = panel.decide(_agent("type"), TYPE_TASK, Types)
    task = (
        f"One agent says {json.dumps(said.marks)}, and a program read it as {draft.chart.type}. "
        f"Either may be wrong. {TYPE_TASK}"
    )
    return list(dict.fromkeys(panel.decide(_critic("type"), task, Types).marks))


def _marks(panel: Panel, draft: Draft, family: Family) -> Draft:
    said = panel.decide(_agent(family), f"{_state(draft)}\nReply as JSON, with {_tools_task(FAMILIES[family])}", Tools)
    proposals = [draft]
    for tool in (tool for tool in FAMILIES[family] if tool in said.tools):
        found = draft.tried(tool)
        if found.reading.kind == "chart" and all(found.chart != known.chart for known in proposals):
            proposals.append(found)
    if len(proposals) == 1:
        return draft
    listed = "\n".join(f"Proposal {k}:\n{_state(one)}" for k, one in enumerate(proposals, 1))
    task = (
        f"After the chart come the redraws of these proposals, in order.\n{listed}\n"
        'Which has all of the chart\'s marks, and no others? Reply as JSON: {"best": its number}.'
    )
    best = panel.decide(_critic(family), task, Pick, [view(redraw(one.reading))[0] for one in proposals]).best
    return proposals[best - 1].or_else(draft) if best <= len(proposals) else draft


def _approved(panel: Panel, subject: str, draft: Draft, edits: Sequence[Edit]) -> list[Edit]:
    if not edits:
        return []
    listed = fenced("\n".join(f"{k}: {edit.words}" for k, edit in enumerate(edits, 1)))
    task = (
        f"{_state(draft)}\nAn agent proposes that:\n{listed}\nWhich does the picture bear out? "
        'Reply as JSON: {"accept": [their numbers]}.'
    )
    accepted = panel.decide(_critic(subject), task, Approval).accept
    return [edit for k, edit in enumerate(edits, 1) if k in accepted]


def _agent(subject: str) -> str:
    return (
        f"You help a program to read a chart. You are the agent for its {subject}. The program does all the measuring."
    )


def _critic(subject: str) -> str:
    return (
        f"You help a program to read a chart. You are the critic for its {subject}: hold what is proposed "
        "against the picture."
    )


def _tools_task(marks: Sequence[Mark]) -> str:
    return '"tools": [the names of those worth running]. ' + " ".join(
        f'"{mark}" finds {TOOLS[mark]}.' for mark in marks
    )


def _state(draft: Draft) -> str:
    chart, reading = draft.chart, draft.reading
    lines = [f'{chart.type} chart, titled "{chart.title}". Its redraw explains {reading.explained:.1%} of the ink.']
    lines += [f'{axis.side} axis: {axis.scale}, titled "{axis.title}"' for axis in chart.axes if axis.drawn]
    lines += [
        f'series {k}: {colour_name(one.style.color)} {one.mark}, {len(one.points)} points, named "{one.name}"'
        for k, one in enumerate(chart.series, 1)
    ]
    return fenced(
        cut("\n".join([*lines, *(f"Problem: {tell_problem(one)}" for one in reading.problems)]), MOST_CHARACTERS)
    )


def _texts(draft: Draft) -> str:
    lines = (
        f"{text.id} at ({text.center[0]:.0f}, {text.center[1]:.0f}): {json.dumps(text.text, ensure_ascii=False)}"
        + f", or {json.dumps(text.alternatives, ensure_ascii=False)}" * bool(text.alternatives)
        for text in draft.reading.scene.texts
    )
    return "The texts, with their other readings:\n" + fenced(cut("\n".join(lines), MOST_CHARACTERS))
