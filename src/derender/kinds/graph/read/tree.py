"""Phylogenetic trees: right-angled branches that fork in no node, with names at their tips and lengths to scale."""

from __future__ import annotations

import re
from itertools import pairwise

import cv2
import numpy as np

from derender.kinds.graph.read.draft import Arc, Draft, Thing
from derender.scene.base import Array
from derender.vision.diagram.areas import Area
from derender.vision.diagram.labels import Label
from derender.vision.pixels import Window, components, contrast, frame_of, grow, lookup, runs, strongest_channel

LEAST_LEAVES = 3
SLACK_PX = 3  # within which a branch meets a fork
NAME_REACH_EM = 2.5
NUMBER = re.compile(r"\d*\.?\d+")
INK_LEVELS = 40


def _branch_ink(draft: Draft) -> Array:
    """The ink that is joined to an edge. The map itself may pass over long bare lines."""
    pixels = draft.diagram.maps.pixels
    inked = (
        strongest_channel(cv2.absdiff(pixels, np.full_like(pixels, np.median(pixels[::8, ::8], axis=(0, 1)))))
        > INK_LEVELS
    )
    for label in draft.diagram.labels:
        inked[Window.around(label.corners).within(frame_of(inked)).slices] = False
    labels = cv2.connectedComponents(grow(inked).view(np.uint8))[1]
    points = np.concatenate(
        [np.zeros(0, complex), *(wire.points for wire in draft.diagram.wires if wire.sort == "edge")]
    )
    counts = np.bincount(lookup(labels, points, 0), minlength=2)
    return np.asarray(labels == 1 + counts[1:].argmax())


def _strokes(draft: Draft) -> tuple[list[Area], list[Area]]:
    """The level branches and the upright forks, as their centre lines."""
    mask = _branch_ink(draft)
    found: list[list[Area]] = []
    for shape, way in (((1, 9), 1), ((9, 1), 1j)):
        _, windows, _ = components(
            cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones(shape, np.uint8)).view(bool)
        )
        areas = [Area(window.origin, complex(window.x1, window.y1)) for window in windows]
        halves = [way * ((area.width if way == 1 else area.height) / 2 - 2) for area in areas]
        found.append([Area(area.centre - half, area.centre + half) for area, half in zip(areas, halves, strict=True)])
    return found[0], found[1]


def is_tree(draft: Draft) -> bool:
    """Bare names, on the right of unmarked lines that are all level or upright."""
    names = [node for node in draft.nodes if node.shape == "text"]
    wires = [wire for wire in draft.diagram.wires if wire.sort == "edge"]
    if len(names) < max(LEAST_LEAVES - 1, 0.7 * len(draft.nodes)) or not wires:
        return False
    steps = np.concatenate([wire.points[6:] - wire.points[:-6] for wire in wires])
    square = len(steps) > 0 and np.mean(np.minimum(np.abs(steps.real), np.abs(steps.imag)) <= 1) > 0.8
    marked = np.mean([link.marks != ["none", "none"] for link in draft.diagram.links] or [False])
    return bool(square and marked < 0.3 and len(_strokes(draft)[1]) > 1)


def read_tree(draft: Draft) -> None:
    branches, bars = _strokes(draft)
    forks = {bar: Thing(Area(bar.centre, bar.centre), "point", type="clade") for bar in bars}
    free = [label for label, text in draft.diagram.texts.items() if text.text]
    draft.things = []
    for branch in branches:
        _read_branch(draft, branch, forks, free)
    ends = {end for arc in draft.arcs for end in (arc.source, arc.target)}
    draft.things += [fork for fork in forks.values() if fork in ends]
    _measure(draft, free)
    draft.notes = [[label] for label in free]
    targets = [arc.target for arc in draft.arcs]
    if len(set(targets)) != len(targets) or len(targets) != len(draft.things) - 1:
        draft.doubt("broken_tree", "The branches do not make one tree.", Area.joining(branches or bars))


def _read_branch(draft: Draft, branch: Area, forks: dict[Area, Thing], free: list[Label]) -> None:
    """A level stroke may run through several forks."""
    y = branch.centre.imag
    met = sorted((bar for bar in forks if bar.gap(branch) <= SLACK_PX), key=lambda bar: bar.centre.real)
    stops = [(bar.centre.real, forks[bar]) for bar in met]
    if not stops or branch.low.real < stops[0][0] - 2 * SLACK_PX:
        draft.notation_lines.append(np.array([branch.low, complex(stops[0][0], y) if stops else branch.high]))
    names = [
        label
        for label in free
        if abs(label.centre.imag - y) < 0.6 * draft.em
        and -draft.em < label.area.low.real - branch.high.real < NAME_REACH_EM * draft.em
    ]
    if stops and names and branch.high.real > stops[-1][0] + 1:
        name = min(names, key=lambda label: label.area.low.real)
        free.remove(name)
        draft.things.append(Thing(name.area, "text", labels=[name], text=draft.words([name]), type="leaf"))
        stops.append((_ink_end(draft, complex(stops[-1][0], y), name.area.low.real), draft.things[-1]))
    for (start, parent), (end, child) in pairwise(stops):
        if child.type == "clade":
            child.area = Area(complex(end, y), complex(end, y))
        points = np.array([complex(start, y), complex(end, y)])
        draft.arcs.append(Arc(points, parent, child, ["none", "none"], type="branch"))


def _inked(draft: Draft, window: Window) -> Array:
    pixels = draft.diagram.maps.pixels
    part = pixels[window.within(frame_of(pixels)).slices]
    return (
        np.asarray(np.abs(part - np.median(part, axis=(0, 1))).max(axis=2) > INK_LEVELS)
        if part.size
        else np.zeros((1, 1), bool)
    )


def _ink_end(draft: Draft, start: complex, limit: float) -> float:
    """Where a branch's own ink stops. The map carries it on to the name."""
    row = _inked(draft, Window(int(start.real), int(start.imag) - 6, int(limit) + 1, int(start.imag) + 7))[4:-4].max(
        axis=0, initial=False
    )
    stretches = runs(row)
    return int(start.real) + float(stretches[0, 1]) - 0.5 if len(stretches) else limit


def _measure(draft: Draft, free: list[Label]) -> None:
    """Lengths follow from an axis, a scale bar or numbers printed on the branches, and else are not known."""
    numbers = {label: float(text) for label in free if NUMBER.fullmatch(text := draft.diagram.texts[label].text)}
    printed = _printed(draft, numbers)
    unit = _axis_unit(draft, {label: value for label, value in numbers.items() if label not in printed.values()})
    spans = {arc: abs(arc.points[-1] - arc.points[0]) for arc in draft.arcs}
    ratios = np.array([numbers[label] / spans[arc] for arc, label in printed.items() if spans[arc] > draft.em])
    to_scale = len(ratios) > 1 and np.mean(np.abs(ratios - np.median(ratios)) < 0.15 * np.median(ratios)) > 0.7
    unit = unit or (float(np.median(ratios)) if to_scale else None)
    for arc in draft.arcs:
        arc.length = float(f"{spans[arc] * unit:.3g}") if unit else None
        if label := printed.get(arc):
            free.remove(label)
            arc.labels, arc.text = [label], "" if to_scale else draft.words([label])
            if to_scale and unit and abs(numbers[label] / unit - spans[arc]) < 2 * SLACK_PX:
                arc.length = numbers[label]
        arc.points = np.array([arc.source.area.centre, *arc.points])


def _printed(draft: Draft, numbers: dict[Label, float]) -> dict[Arc, Label]:
    found = {}
    for label in numbers:
        under = [
            arc
            for arc in draft.arcs
            if 0 < arc.points[0].imag - label.centre.imag < 1.2 * draft.em
            and arc.points[0].real - draft.em < label.centre.real < arc.points[-1].real
        ]
        if under:
            found[under[-1]] = label
    return found


def _axis_unit(draft: Draft, numbers: dict[Label, float]) -> float | None:
    """The length of a pixel, from a row of tick labels, or from one number over or under a bar."""
    for label in sorted(numbers, key=lambda label: -label.centre.imag):
        row = [other for other in numbers if abs(other.centre.imag - label.centre.imag) < 0.4 * draft.em]
        if len(row) > 2:
            xs, values = np.array([[other.centre.real, numbers[other]] for other in row]).T
            slope, offset = np.polyfit(xs, values, 1)
            if slope > 0 and np.abs(slope * xs + offset - values).max() < SLACK_PX * slope:
                _claim_axes(draft)
                return float(slope)
    for label, value in numbers.items():
        if bar := _bar_beside(draft, label):
            draft.notation_lines.append(np.array(bar))
            return value / bar.width
    return None


def _claim_axes(draft: Draft) -> None:
    """The long rules round the tree, with their ticks."""
    inked = contrast(draft.diagram.maps.pixels) > INK_LEVELS
    whole = Area.joining(thing.area for thing in draft.things or [Thing(Area(0, 0), "point")])
    for mask, way in ((inked, 1), (inked.T, 1j)):
        for row in np.flatnonzero(mask.mean(axis=1) > 0.5)[::2].tolist():
            start, end = max(runs(mask[row]).tolist(), key=lambda run: run[1] - run[0])
            line = np.array(
                [complex(start, row), complex(end, row)] if way == 1 else [complex(row, start), complex(row, end)]
            )
            if whole.beyond(line.mean()) > 0:
                draft.notation_lines.append(line)


def _bar_beside(draft: Draft, label: Label) -> Area | None:
    top, x = int(label.centre.imag - 2 * label.em), int(label.centre.real)
    inked = _inked(draft, Window(0, top, draft.diagram.maps.pixels.shape[1], int(label.centre.imag + 2 * label.em)))
    for y, row in enumerate(inked, max(top, 0)):
        for start, end in runs(row).tolist():
            if start < x < end and end - start > label.length + 2 and abs(y - label.centre.imag) > 0.5 * label.em:
                return Area(complex(start + 0.5, y + 0.5), complex(end - 0.5, y + 0.5))
    return None
