"""Relative mapping similarity of two tables, from DePlot (Liu et al., 2023), with its published thresholds."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from derender.scene.matching import best_pairs, f1

Rows = Sequence[Sequence[str]]

TEXT_LIMIT = 0.5  # of the longer text: with this many edits, two have nothing in common
NUMBER_LIMIT = 0.1  # of the true value


def rms_f1(true: Rows, read: Rows) -> float:
    """From 0 to 1: the better of `read` as given and transposed. Each table starts with its header."""
    return max(_f1(_entries(true), _entries(rows)) for rows in (read, list(zip(*read, strict=False))))


def _entries(rows: Rows) -> dict[str, str]:
    cells = ((row[0], name, cell) for row in rows[1:] for name, cell in zip(rows[0][1:], row[1:], strict=False))
    return {f"{label} {name}".lower(): cell.lower() for label, name, cell in cells}


def _f1(true: dict[str, str], read: dict[str, str]) -> float:
    if not true or not read:
        return float(not true and not read)
    keys = np.array([[_text_similarity(a, b) for b in read] for a in true])
    wanted, found = list(true.values()), list(read.values())
    total = sum(keys[i, j] * _value_similarity(wanted[i], found[j]) for i, j in best_pairs(keys))
    return f1(total, len(true), len(read))


def _text_similarity(a: str, b: str) -> float:
    from rapidfuzz.distance import Levenshtein

    distance = float(Levenshtein.normalized_distance(a, b))
    return 1 - distance if distance < TEXT_LIMIT else 0.0


def _value_similarity(true: str, read: str) -> float:
    wanted, found = _number(true), _number(read)
    if not wanted or found is None:
        return _text_similarity(true, read)
    error = abs(wanted - found) / abs(wanted)
    return 1 - error if error < NUMBER_LIMIT else 0.0


def _number(cell: str) -> float | None:
    try:
        value = float(cell.rstrip("%")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
