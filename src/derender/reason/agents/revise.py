"""Which readings a model is asked about. Whatever goes wrong with it, the reading is kept."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from functools import partial

from derender.kinds.registry import BY_MODEL, FALLBACK
from derender.pipeline.reading import Reading
from derender.pipeline.revising import Case
from derender.reason.agents.charts import revise_chart
from derender.reason.agents.code import write_code
from derender.reason.agents.panel import Panel
from derender.reason.agents.shapes import propose_shapes
from derender.reason.models.base import Chat, ModelError
from derender.reason.models.settings import Settings
from derender.scene.base import Problem

FAILED = "model_failed"


def revise(model: Settings, connect: Callable[[], Chat], case: Case) -> Reading:
    reading = case.reading
    unread = reading.status == "declined" or (reading.kind == FALLBACK and reading.status == "partial")
    try:
        card = model._card()
    except ModelError as error:
        return _without(reading, error)
    work: Callable[[Panel, Case], Reading]
    if card and card.recipe == "pvd":
        if reading.kind != FALLBACK or not (case.agents or unread):
            return reading
        work = propose_shapes
    elif case.hints.kind == BY_MODEL or (unread and case.hints.kind is None):
        work = partial(write_code, tuned=card)
    elif reading.kind == "chart" and not card and (case.agents or reading.status == "partial"):
        work = revise_chart
    else:
        return reading
    try:
        with closing(connect()) as chat:
            return work(Panel(chat, model.retries, case), case)
    except ModelError as error:
        return _without(reading, error)


def _without(reading: Reading, error: ModelError) -> Reading:
    problem = Problem(code=FAILED, message=f"The model could not be used, so this is the reading without it. {error}")
    status = "partial" if reading.kind else reading.status
    return reading.model_copy(update={"status": status, "problems": (*reading.problems, problem)})
