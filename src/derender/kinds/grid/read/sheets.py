"""Which grids of a sheet are inputs, and which output belongs to each."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from derender.kinds.grid.structure import Panel

Pairs = list[list[int]]  # indices: an input, and its output if it has one
SAME_SIZE = 0.7  # of likeness; the same colours count 1, and so do the same cells
CLEAR_MARGIN = 0.15  # of likeness, by which one pairing must beat the next to be taken for certain


def paired(panels: Sequence[Panel]) -> tuple[Pairs, bool]:
    """Outputs lie right of their inputs, or under them. Where both could be, the likeness of the pairs decides."""
    boxes = _upright_boxes(panels)
    ways = [pairs for axis in (0, 1) for pairs in _ways(boxes, axis)]
    if not ways:
        return [[k] for line in _lines(boxes, 0) for k in line], False
    scores = [np.mean([_likeness(*(panels[k] for k in pair)) for pair in way if len(pair) == 2]) for way in ways]
    best = int(np.argmax(scores))
    rivals = [score for way, score in zip(ways, scores, strict=True) if sorted(way) != sorted(ways[best])]
    return ways[best], bool(scores[best] - max(rivals, default=-1) > CLEAR_MARGIN)


def _upright_boxes(panels: Sequence[Panel]) -> list[tuple[float, ...]]:
    corners = np.array([panel.corners for panel in panels]) @ np.array([1, 1j])
    heading = (corners[:, 1] - corners[:, 0]).sum()
    turned = corners * abs(heading) / heading
    return [(one.real.min(), one.imag.min(), one.real.max(), one.imag.max()) for one in turned]


def _lines(boxes: Sequence[tuple[float, ...]], axis: int) -> list[list[int]]:
    """The rows of the sheet for axis 0, and its columns for 1."""
    lines: list[list[int]] = []
    for k in sorted(range(len(boxes)), key=lambda k: boxes[k][1 - axis]):
        if not lines or boxes[k][1 - axis] >= max(boxes[other][3 - axis] for other in lines[-1]):
            lines.append([])
        lines[-1].append(k)
    return [sorted(line, key=lambda k: boxes[k][axis]) for line in lines]


def _ways(boxes: Sequence[tuple[float, ...]], axis: int) -> list[Pairs]:
    """Neighbours along each line, if only the last one or two inputs are then left without an output."""
    pairs = [line[k : k + 2] for line in _lines(boxes, axis) for k in range(0, len(line), 2)]
    lone = [pair for pair in pairs if len(pair) == 1]
    whole = [pair for pair in pairs if len(pair) == 2]
    return [whole + lone] if whole and len(lone) <= min(2, len(whole)) and pairs[0] == whole[0] else []


def _likeness(a: Panel, b: Panel) -> float:
    first, second = np.array(a.cells), np.array(b.cells)
    colours = [set(np.unique(one).tolist()) - {0} for one in (first, second)]
    shared = len(colours[0] & colours[1]) / max(len(colours[0] | colours[1]), 1)
    if first.shape != second.shape:
        return shared
    inked = (first > 0) | (second > 0)
    kept = (first == second)[inked].sum() + ((first > 0) & (second > 0)).sum()
    return float(shared + SAME_SIZE + kept / max(2 * inked.sum(), 1))
