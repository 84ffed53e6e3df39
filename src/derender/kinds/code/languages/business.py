"""BPMN's XML, Mermaid's Gantt charts, and Plotly's JSON."""

from __future__ import annotations

import json
import re
from datetime import datetime, timedelta
from typing import Any

from derender.kinds.code.diagram import Diagram
from derender.kinds.code.languages.common import figure, lines_of, unknown, without
from derender.sources.markup import local_name, parse_xml

_ACTIVITIES = ("task", "subProcess", "callActivity")
_FLOWS = {"sequenceFlow": "", "messageFlow": "message: ", "association": "association: "}


def parse_bpmn(text: str) -> Diagram:
    """Ids and positions are left out. A part's detail is its exact type."""
    diagram, root = Diagram(), parse_xml(text.encode(), "code")
    if local_name(root.tag) != "definitions":
        raise ValueError("its root is not definitions")
    elements = [(local_name(element.tag), element) for element in root.iter()]
    for tag, element in elements:
        ending = next((one for one in ("Task", "Event", "Gateway") if tag.endswith(one)), "").lower()
        if sort := "task" if tag in _ACTIVITIES else ending or {"lane": "lane", "participant": "pool"}.get(tag):
            triggers = sorted(local_name(one.tag) for one in element if one.tag.endswith("EventDefinition"))
            diagram.named(element.get("id", ""), sort, element.get("name", ""), " ".join([tag, *triggers]))
    for tag, element in elements:
        ends = [diagram.names.get(element.get(name)) for name in ("sourceRef", "targetRef")]
        if tag in _FLOWS and ends[0] is not None and ends[1] is not None:
            diagram.link(ends[0], ends[1], _FLOWS[tag] + element.get("name", ""))
        elif tag == "sequenceFlow":
            raise ValueError(f"the flow {element.get('id', '')[:40]} ends at nothing")
        held = [(one.text or "").strip() for one in element] if tag == "lane" else [element.get("attachedToRef")]
        for name in (name for name in held if name and name in diagram.names and element.get("id") in diagram.names):
            diagram.link(diagram.names[element.get("id")], diagram.names[name], "on")
    return diagram


_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_FORMATS = {"YYYY": "%Y", "YY": "%y", "MM": "%m", "DD": "%d", "HH": "%H", "mm": "%M", "ss": "%S"}
_TAGS = ("done", "active", "crit", "milestone")
_PASSED = r"(axisFormat|tickInterval|todayMarker|topAxis|weekday|accTitle|accDescr)\b"


def parse_gantt(text: str) -> Diagram:
    """A task's detail is its start and its end, whether they were written as dates, lengths or other tasks."""
    lines = lines_of(without(r"(?m)^[ \t]*%%.*|\A(?s:---.*?\n---)", text))
    if next(lines, (0, ""))[1] != "gantt":
        raise ValueError("it does not start with gantt")
    diagram, form, section, weekends = Diagram(), "%Y-%m-%d", None, False
    spans: dict[str, tuple[datetime, datetime]] = {}
    for number, line in lines:
        word, _, rest = line.partition(" ")
        if word == "dateFormat":
            form = re.sub("|".join(_FORMATS), lambda found: _FORMATS[found[0]], rest)
        elif word in ("title", "section"):
            section = diagram.named(line, word, rest) if word == "section" else (diagram.add(word, rest), section)[1]
        elif line == "excludes weekends":
            weekends = True
        elif not re.match(_PASSED, line):
            name, _, data = line.partition(":")
            words = [one.strip() for one in data.split(",")]
            id, start, end = ["", "", "", *(one for one in words if one not in _TAGS)][-3:]
            try:
                spans[id] = spans[""] = span = _span(start, end, form, spans, weekends)
            except (ValueError, LookupError, OverflowError, re.error):
                raise unknown(number, line) from None
            detail = " ".join(one.isoformat().removesuffix("T00:00:00") for one in span)
            part = diagram.add("milestone" if "milestone" in words else "task", name, detail)
            if section is not None:
                diagram.link(section, part)
    return diagram


def _span(
    start: str, end: str, form: str, spans: dict[str, tuple[datetime, datetime]], weekends: bool
) -> tuple[datetime, datetime]:
    before = start.split()[1:] if start.startswith("after ") else [] if start else [""]
    first = max(spans[id][1] for id in before) if before else datetime.strptime(start, form)
    if end.startswith("until "):
        return first, min(spans[id][0] for id in end.split()[1:])
    if not (length := re.fullmatch(r"(\d{1,4}(?:\.\d+)?)(ms|[smhdw])", end)):
        return first, datetime.strptime(end, form)
    last, day = first + timedelta(seconds=float(length[1]) * _UNITS[length[2]]), first
    while weekends and (day := day + timedelta(1)) <= last:
        last += timedelta(day.weekday() > 4)
    return first, last


def traces(text: str) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """A figure's traces and its layout."""
    try:
        found = json.loads(text)
    except ValueError as error:
        raise ValueError(f"it is not JSON: {error}") from None
    data, layout = (found.get("data"), found.get("layout", {})) if isinstance(found, dict) else (found, {})
    if not (data and isinstance(data, list) and all(isinstance(one, dict) for one in [*data, layout])):
        raise ValueError("it has no list of traces as data")
    return data, layout


def parse_plotly(text: str) -> Diagram:
    """A point's label is its x, and its detail its value. A table's cell has its row as its place."""
    diagram, (data, layout) = Diagram(), traces(text)
    for sort, holder in (("title", layout), ("x title", layout.get("xaxis")), ("y title", layout.get("yaxis"))):
        if title := _at(holder, "title", "text") or _at(holder, "title"):
            diagram.add(sort, _shown(title))
    for trace in data:
        (_table if trace.get("type") == "table" else _series)(diagram, trace, len(data) > 1)
    if not diagram.of("point", "cell"):
        raise ValueError("its traces hold no values")
    return diagram


def _series(diagram: Diagram, trace: dict[str, Any], named: bool) -> None:
    sort = _shown(trace.get("type", "scatter"))
    sort = "line" if sort == "scatter" and "lines" in str(trace.get("mode", "lines")) else sort
    series = diagram.add("series", _shown(trace.get("name", "")) * named, sort)  # one alone has no legend
    names = ("y", "x") if trace.get("orientation") == "h" or sort == "funnel" else ("x", "y")
    xs = _list(trace.get(names[0]) or trace.get("labels") or trace.get("theta"))
    ys = _list(trace.get("z") or trace.get(names[1]) or trace.get("values") or trace.get("r"))
    for k in range(max(len(xs), len(ys))):
        x, y = xs[k] if k < len(xs) else k, ys[k] if k < len(ys) else ""
        diagram.link(series, diagram.add("point", _shown(x), _shown(y)))


def _table(diagram: Diagram, trace: dict[str, Any], _: bool) -> None:
    headers, columns = (_list(_at(trace, name, "values")) for name in ("header", "cells"))
    for k, cells in enumerate(columns):
        column = diagram.add("column", _shown(headers[k]) if k < len(headers) else "", place=k + 1)
        order = [diagram.add("cell", _shown(cell)) for cell in _list(cells)]
        diagram.chain(order)
        for cell in order:
            diagram.link(column, cell)


def _at(value: object, *path: str) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _shown(value: object) -> str:
    if isinstance(value, list | dict):
        return " ".join(map(_shown, value)) if isinstance(value, list) else ""
    if isinstance(value, float):
        return figure(value)
    return "" if value is None else re.sub(r"</?[a-z][^<>]*>", " ", str(value))
