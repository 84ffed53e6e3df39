"""Hints given as flags. They add to those of the hints file, and win over them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from derender.pipeline.hints import Hints

Crop = Annotated[
    str | None, Option(metavar="X0,Y0,X1,Y1", help="Read only inside this box. End it in pt for a PDF's points.")
]
Ticks = Annotated[
    list[str] | None,
    Option("--tick", metavar="SIDE:PIXEL=VALUE", help="A chart's tick, as left:412=0. Give two or more for an axis."),
]
Scales = Annotated[
    list[str] | None,
    Option("--scale", metavar="SIDE=SCALE", help="An axis is linear, log, date or category, as left=log."),
]
Texts = Annotated[list[str] | None, Option("--text", metavar="X,Y=TEXT", help="What a chart's text there says.")]
Names = Annotated[
    list[str] | None,
    Option("--series", metavar="X,Y=NAME", help="Name the series at a place, or of a colour, as '#1f77b4=Men'."),
]
ErrorBars = Annotated[str | None, Option(metavar="MEANING", help="What error bars mean: sd, se, ci, range or iqr.")]
Notation = Annotated[str | None, Option(metavar="NAME", help="Read a graph in this notation, such as bpmn or state.")]

_NUMBER = r"\s*([-+]?(?:\d++(?:\.\d*+)?|\.\d++)(?:[eE][-+]?\d+)?)\s*"
_SIDE = r"\s*(left|right|top|bottom)\s*"


def with_flags(
    hints: Hints,
    crop: str | None,
    ticks: list[str] | None,
    scales: list[str] | None,
    texts: list[str] | None,
    names: list[str] | None,
    error_bars: str | None,
    notation: str | None = None,
) -> Hints:
    """Raises ValueError, which names the flag or the hint at fault."""
    from derender.pipeline.stored import validate

    if all(flag is None for flag in (crop, ticks, scales, texts, names, error_bars, notation)):
        return hints
    record = hints.model_dump()
    if crop is not None:
        *box, points = _parts("--crop", crop, ",".join([_NUMBER] * 4) + r"(pt)?\s*", "40,0,640,400 or 72,90,300,400pt")
        record |= {"crop": None, "crop_points": None} | {"crop_points" if points else "crop": box}
    if ticks or scales or texts or names:
        chart = record["chart"] = record["chart"] or {}
        chart["axes"] = _axes(chart.get("axes", ()), ticks or [], scales or [])
        chart["texts"] = [*chart.get("texts", ()), *map(_text, texts or [])]
        chart["series"] = [*chart.get("series", ()), *map(_name, names or [])]
    short = {"error_bars": error_bars, "notation": notation}
    record |= {name: word.lower() for name, word in short.items() if word is not None}
    return validate(type(hints), record, "hint")


def _parts(flag: str, given: str, pattern: str, example: str) -> tuple[str, ...]:
    if not (found := re.fullmatch(pattern, given, re.DOTALL | re.IGNORECASE)):
        raise ValueError(f"{flag} {given!r} is not of the form {example}.")
    return found.groups()


def _axes(saved: tuple[dict[str, Any], ...], ticks: list[str], scales: list[str]) -> list[dict[str, Any]]:
    axes = {axis["side"]: axis for axis in saved}
    given: dict[str, list[dict[str, str]]] = {}
    for tick in ticks:
        side, at, value = _parts("--tick", tick, f"{_SIDE}:{_NUMBER}=(.+)", "left:412=0")
        given.setdefault(side.lower(), []).append({"at": at, "value": value})
    for side, these in given.items():
        axes.setdefault(side, {"side": side})["ticks"] = [tick | {"value": _value(tick["value"])} for tick in these]
    for scale in scales:
        side, name = (part.lower() for part in _parts("--scale", scale, rf"{_SIDE}=\s*(\w+)\s*", "left=log"))
        axes.setdefault(side, {"side": side})["scale"] = name
    return list(axes.values())


def _value(given: str) -> float | str:
    plain = given.strip().replace("−", "-")
    if re.fullmatch(_NUMBER, plain):
        return float(plain)
    if not re.fullmatch(r"\d{4}-\d\d-\d\d([T ][\d:]+)?", plain):
        raise ValueError(
            f"A tick's value is a plain number such as 1500.5, or a date such as 2020-03-01, not {given!r}."
        )
    return plain


def _text(given: str) -> dict[str, Any]:
    *at, text = _parts("--text", given, f"{_NUMBER},{_NUMBER}=(.*)", "35,120=2.5")
    return {"at": at, "text": text}


def _name(given: str) -> dict[str, Any]:
    pattern = rf"(?:{_NUMBER},{_NUMBER}|\s*#?([0-9a-f]{{6}})\s*)=(.*)"
    x, y, colour, name = _parts("--series", given, pattern, "210,95=Men or #1f77b4=Men")
    return {"name": name} | ({"color": tuple(bytes.fromhex(colour))} if colour else {"at": (x, y)})
