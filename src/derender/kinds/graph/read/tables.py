"""Notations whose nodes are tables: UML classes with their members, and entities with their columns."""

from __future__ import annotations

import colorsys
import re

import numpy as np

from derender.kinds.graph.read.draft import Arc, Draft, Thing, rows_of
from derender.kinds.graph.read.wording import part_multiplicities
from derender.kinds.graph.structure import FEET
from derender.scene.base import Array
from derender.vision.diagram.classes import MARKS
from derender.vision.diagram.labels import Label
from derender.vision.diagram.links import mark_probabilities
from derender.vision.pixels import Window, contrast, frame_of

RULE_LEVELS = 24  # the least contrast of a rule between two compartments
STEREOTYPE = re.compile(r"[«<(]+\s*(\w[\w ]*?)\s*[»>)]+")
SPOTS = {"C": "class", "I": "interface", "E": "enum", "A": "abstract"}
# PlantUML shows visibility as a red, yellow, green or blue bullet. The keys are hues, in turns.
BULLETS = {0.0: "-", 0.13: "#", 0.36: "+", 0.58: "~", 1.0: "-"}
RELATIONS = {"diamond": "aggregation", "filled_diamond": "composition", "circle_plus": "nesting"}


def has_members(draft: Draft) -> bool:
    """Boxes of several lines are classes or entities only with their notation's marks, or rules under their names."""
    marked = any(mark in (*RELATIONS, *FEET, "triangle") for arc in draft.arcs for mark in arc.marks)
    tables = [node for node in draft.nodes if node.shape == "table"]
    return marked or sum(_first_rule(draft, node) is not None for node in tables) >= len(tables) / 2


def is_schema(draft: Draft) -> bool:
    """Entities have crow's feet, or else neither methods nor arrowheads."""
    marks = [mark for arc in draft.arcs for mark in arc.marks if mark != "none"]
    feet = sum(mark in FEET for mark in marks)
    methods = any(re.search(r"\w\((\D|$)", node.text) for node in draft.nodes)
    both = sum("none" not in arc.marks for arc in draft.arcs) > len(draft.arcs) / 2
    return feet > len(marks) / 2 or (not methods and (both or not marks))


def name_classes(draft: Draft) -> None:
    for node in draft.nodes:
        title, rows = _compartments(draft, node)
        node.type = _spot(draft, title) or "class"
        words = [draft.words(row) for row in title]
        if len(words) > 1 and (stereotype := STEREOTYPE.fullmatch(words[0])):
            node.type, words = stereotype[1].lower(), words[1:]
        node.text = " ".join(words)
        node.members = [_visibility(draft, node, row[0]) + draft.words(row) for row in rows]
        if node.shape == "page":
            node.type = "note"
    for group in (thing for thing in draft.things if thing.is_group):
        group.type = "package"
    for arc in draft.arcs:
        arc.type = _relation(arc)
    part_multiplicities(draft)


def name_entities(draft: Draft) -> None:
    for node in draft.nodes:
        title, rows = _compartments(draft, node)
        node.type, node.text = "entity", " ".join(draft.words(row) for row in title)
        node.members = [draft.words(row) for row in rows]
    for arc in draft.arcs:
        arc.type = "relationship"
        if any(mark in FEET for each in draft.arcs for mark in each.marks):
            arc.marks = [_foot(draft, way) for way in (arc.points, arc.points[::-1])]
    part_multiplicities(draft)


def _foot(draft: Draft, way: Array) -> str:
    probabilities = mark_probabilities(way, draft.diagram.maps)
    return max(FEET, key=lambda mark: probabilities[MARKS.index(mark)])


def _relation(arc: Arc) -> str:
    if arc.marks[1] == "triangle":
        return "realization" if arc.dashed else "inheritance"
    named = [RELATIONS[mark] for mark in arc.marks if mark in RELATIONS]
    return named[0] if named else "dependency" if arc.dashed else "association"


def _first_rule(draft: Draft, node: Thing) -> float | None:
    """The height of the first line that runs across the node, below its first row."""
    if not (rows := rows_of(node.labels)):
        return None
    pixels, (low, high) = draft.diagram.maps.pixels, node.area
    inner = Window(
        int(low.real) + 4, int(rows[0][0].centre.imag + 0.5 * draft.em), int(high.real) - 4, int(high.imag) - 3
    )
    part = pixels[inner.within(frame_of(pixels)).slices]
    ruled = np.flatnonzero((contrast(part) > RULE_LEVELS).mean(axis=1) > 0.95) if part.size else np.zeros(0)
    return float(inner.y0 + ruled[0]) if len(ruled) else None


def _compartments(draft: Draft, node: Thing) -> tuple[list[list[Label]], list[list[Label]]]:
    """The rows above the first rule, and those below it."""
    rows, area = rows_of(node.labels), node.area
    if not rows:
        return [], []
    rule = _first_rule(draft, node) or (rows[0][0].centre.imag + 1 if node.shape == "table" else area.high.imag)
    title = [row for row in rows if row[0].centre.imag < rule]
    # A box for type parameters sits on the top right corner.
    whole = [
        [label for label in row if label.area.low.imag > area.low.imag + 0.1 * draft.em or len(node.labels) == 1]
        for row in title
    ]
    return [row for row in whole if row] or title, rows[len(title) :]


def _spot(draft: Draft, title: list[list[Label]]) -> str | None:
    """The letter in a coloured disc before the name."""
    if not title:
        return None
    first = title[0][0]
    for back in (1.15, 1.9):
        at = complex(first.area.low.real - back * first.em, first.centre.imag)
        if _bullet_hue(draft, at, 0.5 * first.em, first) is not None:
            return SPOTS.get(draft.diagram.read(Label(at, 0.6 * first.em, first.em, 1, first.roles)).text.upper())
    return None


def _visibility(draft: Draft, node: Thing, label: Label) -> str:
    at = complex(label.area.low.real - 0.85 * label.em, label.centre.imag)
    hue = _bullet_hue(draft, at, 0.4 * label.em, label) if at.real - 0.4 * label.em > node.area.low.real + 2 else None
    return "" if hue is None else BULLETS[min(BULLETS, key=lambda known: abs(known - hue))]


def _bullet_hue(draft: Draft, at: complex, radius: float, beside: Label) -> float | None:
    """The hue of a coloured mark on the background of the text beside it."""
    pixels = draft.diagram.maps.pixels
    patch, background = (
        pixels[Window.around(points, margin).within(frame_of(pixels)).slices].reshape(-1, 3)
        for points, margin in ((np.array([at]), radius), (beside.corners, 1))
    )
    if not len(patch) or not len(background):
        return None
    distances = np.abs(patch - np.median(background, axis=0)).max(axis=1)
    if np.count_nonzero(distances > 40) < 6:
        return None
    colour = patch[distances >= max(40, np.quantile(distances, 0.85))].mean(axis=0)
    return float(colorsys.rgb_to_hsv(*colour)[0]) if np.ptp(colour) > 20 else None
