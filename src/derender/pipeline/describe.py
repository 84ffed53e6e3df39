"""A reading, and its problems, in plain words."""

from __future__ import annotations

from derender.kinds.registry import load_kind
from derender.pipeline.base import BaseReading
from derender.pipeline.findings import figure_of
from derender.pipeline.frames import is_part
from derender.scene.base import Problem

# More problems than this would bury the description. The JSON has them all.
MOST_PROBLEMS_TOLD = 8
APPLICATIONS = {"office": "Office", "drawio": "draw.io", "excalidraw": "Excalidraw"}


def tell_doubt(reading: BaseReading) -> str:
    """One line on what can be relied on in a partial reading, and what cannot."""
    if reading.status != "partial":
        return ""
    told = []
    for affects in ("values", "names"):
        own = [problem.elements for problem in reading.problems if problem.affects == affects]
        ids = list(dict.fromkeys(id for some in own for id in some))
        more = f" and {len(ids) - MOST_PROBLEMS_TOLD} more" if len(ids) > MOST_PROBLEMS_TOLD else ""
        some = f"the {affects} of {', '.join(ids[:MOST_PROBLEMS_TOLD])}{more}" if all(own) else f"any of the {affects}"
        told.append(some if own else f"no {affects}")
    lacking = any(problem.affects == "coverage" for problem in reading.problems)
    return printable(f"In doubt: {'; '.join(told)}.{' Something may be left out.' if lacking else ''}")


def title(reading: BaseReading) -> str:
    places = {"page": reading.page, "figure": reading.figure, "panel": reading.panel_name}
    return printable(reading.source or "picture") + printable("".join(f", {k} {v}" for k, v in places.items() if v))


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def tell_problem(problem: Problem) -> str:
    return printable(problem.message) + (f" At {_tell_box(problem.box)}." if problem.box else "")


def _tell_box(box: tuple[float, ...]) -> str:
    return "({}, {}) to ({}, {})".format(*map(round, box))


def to_text(reading: BaseReading) -> str:
    facts = [reading.kind, reading.status, "reviewed" if reading.reviewed else None]
    facts += [f"from the file's own {APPLICATIONS[reading.embedded]} data"] if reading.embedded else []
    if reading.kind and reading.pictured:
        # Rounded down, so that 100% means all of it.
        facts += [f"{int(reading.explained * 1000) / 10:g}% of the ink explained", "{} x {} px".format(*reading.size)]
        where = "at" if is_part(reading) else "cropped to"
        facts += [f"{where} {_tell_box(reading.box)}"] * (reading.box != (0, 0, *reading.size))
        facts += [f"after a turn of {reading.turn:g}°"] * bool(reading.turn)
        facts += ["transparent"] * reading.transparent
    lines = [f"{title(reading)}: {', '.join(filter(None, facts))}"]
    lines += [f"Caption: {printable(reading.caption)}"] * bool(reading.caption)
    lines += [f"Problem: {tell_problem(problem)}" for problem in reading.problems[:MOST_PROBLEMS_TOLD]]
    if (untold := len(reading.problems) - MOST_PROBLEMS_TOLD) > 0:
        lines.append(f"And {untold} more, which the json format lists.")
    if doubt := tell_doubt(reading):
        lines.append(doubt)
    if reading.kind:
        lines.append(load_kind(reading.kind).describe(figure_of(reading)))
    return "\n".join(lines)
