"""Reading the lines of a table's cells. What the rest of a column holds settles a doubtful character."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from derender.kinds.table.read.signs import sign_in
from derender.kinds.table.values import CROSS, TICK
from derender.kinds.table.verify import SURE
from derender.scene.base import Array, Colour
from derender.scene.colours import as_colour
from derender.scene.lattice import Cell
from derender.vision.evidence import Evidence
from derender.vision.lattice.layout import Layout, is_upright_line
from derender.vision.pixels import runs
from derender.vision.text.boxes import Candidate, recognise_box

NUMBER = re.compile(r"[-−+(]?[$€£¥]?\d[\d.,]*[%)]?")
DATE = re.compile(r"\d{4}-\d\d-\d\d")
LOOKALIKES = str.maketrans("OoIl|!", "001111")
LEVEL = str.maketrans("°⁰¹²³⁴⁵⁶⁷⁸⁹", "00123456789")  # old-style digits stand high and low
MOSTLY = 0.6  # of a column's cells, or of the table's
TRIAL_LINES, LEAST_READABLE = 6, 0.5  # so many lines show whether the marks are writing at all
READABLE, CLEARLY_READ = 0.5, 0.95
MOST_STROKES = 0.7  # of the lines: the dashes of a chart's grid read as ones
MOST_DOUBTFUL = 0.65  # and its markers as anything
NARROW_SPACE = 0.55  # of the usual one
# In text heights:
LEAST_SPACE = 0.3
X_HEIGHT, ONE_SHAPE = 0.83, frozenset("csuvwxz")  # the letters whose capitals are only larger
WIDEST_LETTER, TALLEST_LINE = 1.5, 2.3


@dataclass(frozen=True, eq=False)
class TextLine:
    box: Array
    readings: tuple[Candidate, ...]
    colour: Colour
    angle: float = 0
    gaps: tuple[
        tuple[float, float], ...
    ] = ()  # between letters, the widest first: pixels, and a share of the way along
    own: bool = False  # whether a vector file spells it
    sign: str | None = None  # the tick or the cross that it has the shape of

    @property
    def text(self) -> str:
        return self.readings[0].text if self.readings else ""

    @property
    def middle(self) -> float:
        """Its height in the view."""
        return float(self.box[1] + self.box[3]) / 2

    @property
    def confidence(self) -> float:
        return self.readings[0].probability if self.readings else 0.0


def read_line(layout: Layout, box: Array, evidence: Evidence) -> TextLine:
    """A tall and narrow line is read upwards, unless it reads better another way."""
    lines = []
    for angle in (-90, 90, 0) if is_upright_line(box, layout.height) else (0,):
        lines.append(_read_turned(layout, box, evidence, angle))
        if lines[-1].confidence > CLEARLY_READ and len(lines[-1].text) > 1:
            break
    line = max(lines, key=lambda one: one.confidence * min(len(one.text), 3))
    x0, y0, x1, y1 = map(round, box.tolist())
    patch = layout.view.pixels[max(y0 - 2, 0) : y1 + 3, max(x0 - 2, 0) : x1 + 3]
    return replace(line, sign=sign_in(patch, layout.height)) if len(line.text) < 3 and patch.size else line


def _read_turned(layout: Layout, box: Array, evidence: Evidence, angle: float) -> TextLine:
    (x0, y0, x1, y1), pixels, upward = box.tolist(), layout.view.pixels, bool(angle)
    patch = pixels[max(int(y0) - 1, 0) : int(y1) + 2, max(int(x0) - 1, 0) : int(x1) + 2].reshape(-1, 3).astype(int)
    colour = as_colour(patch[np.abs(patch - patch[0]).sum(axis=1).argmax()])
    if evidence.lettering.texts and (words := _spelling(layout, box, evidence, angle)):
        return TextLine(box, (Candidate(words, 1.0),), colour, angle, own=True)
    if y1 - y0 < 0.35 * layout.height:  # a recogniser is given a line at full height, which makes a bar of a dash
        return TextLine(
            box,
            (Candidate("-" if x1 - x0 < 0.65 * layout.height else "–" if x1 - x0 < 1.1 * layout.height else "—", 1.0),),
            colour,
        )
    (left, right), (top, bottom) = (_off_rules(box, rules, axis) for axis, rules in enumerate(layout.rules))
    sides = right - left, bottom - top
    width, height = sides[:: -1 if upward else 1]
    readings = recognise_box(pixels, ((left + right) / 2, (top + bottom) / 2), width, height, angle, evidence.ocr_model)
    if readings:  # I and l are one shape in many fonts, so the recogniser's choice by the word stands
        best = readings[0].text
        readings = _pooled(
            (best if text.replace("I", "l") == best.replace("I", "l") else text, probability)
            for text, probability in readings
        )
    if readings and not upward and readings[0].text.lower() in ONE_SHAPE:
        case = str.lower if height - 2 < X_HEIGHT * layout.height else str.upper
        readings = _pooled((case(text), probability) for text, probability in readings)
    if readings and (
        width - 2 > WIDEST_LETTER * height * len(readings[0].text) or height > TALLEST_LINE * layout.height
    ):
        readings = tuple(Candidate(one.text, one.probability / 2) for one in readings)  # part of it was passed over
    gaps = () if upward else _gaps(pixels[max(int(y0), 0) : int(y1) + 1, max(int(x0), 0) : int(x1) + 1], layout.height)
    return TextLine(box, readings, colour, angle, gaps)


def _spelling(layout: Layout, box: Array, evidence: Evidence, angle: float) -> str:
    corners = np.roll(np.array(layout.view.quad(tuple(box.tolist()))) @ np.array([1, 1j]), round(-angle / 90))
    along, across = complex(corners[1] - corners[0]), abs(corners[3] - corners[0])
    return evidence.lettering.spelling(complex(corners.mean()), complex(abs(along), across), along / abs(along))


def _off_rules(box: Array, rules: Array, axis: int) -> tuple[float, float]:
    """The box's ends with a margin, but short of a rule that the writing touches, which would be read as a 1."""
    low, high = float(box[axis]), float(box[axis + 2])
    beside = rules[(rules[:, 1 - axis] <= box[1 - axis]) & (rules[:, 3 - axis] >= box[3 - axis])]
    before, after = beside[beside[:, axis] < low, axis + 2], beside[beside[:, axis + 2] > high, axis]
    start, end = max([low - 1, *(before[before < low + 3] + 0.5)]), min([high + 1, *(after[after > high - 3] - 0.5)])
    return (start, end) if end - start > 2 else (low - 1, high + 1)


def _gaps(patch: Array, height: float) -> tuple[tuple[float, float], ...]:
    above = np.abs(patch - np.median(patch, axis=(0, 1)))[: round(0.95 * height)]  # above any underline
    clear = 1 - above.max(axis=(0, 2)) / max(above.max(), 1)
    inner = [(a, b) for a, b in runs(clear > 0.6).tolist() if a > 0 and b < len(clear)]
    return tuple(
        sorted(((float(clear[a - 1 : b + 1].sum()), (a + b) / 2 / len(clear)) for a, b in inner), reverse=True)
    )


def _with_true_spaces(cells: dict[Cell, list[TextLine]], height: float) -> dict[Cell, list[TextLine]]:
    """Small print opens gaps inside words, which are far narrower than the table's other spaces."""
    widths = [width for own in cells.values() for line in own for width, _ in line.gaps[: line.text.count(" ")]]
    least = NARROW_SPACE * float(np.quantile(widths, 0.6)) if len(widths) > 2 else LEAST_SPACE * height

    def mended(line: TextLine) -> TextLine:
        wide = [at for width, at in line.gaps if width >= least]
        return replace(
            line, readings=_pooled((_respaced(text, wide), probability) for text, probability in line.readings)
        )

    return {cell: [line if line.angle or line.own else mended(line) for line in own] for cell, own in cells.items()}


def _respaced(text: str, gaps: Sequence[float]) -> str:
    """Without the spaces for which there is no room: those that are furthest from any gap."""
    if DATE.fullmatch(bare := text.replace(" ", "")):
        return bare
    spaces = [k for k, letter in enumerate(text) if letter == " "]
    spaces.sort(key=lambda k: min((abs((k + 0.5) / len(text) - at) for at in gaps), default=0))
    return "".join(letter for k, letter in enumerate(text) if k not in spaces[len(gaps) :])


def _pooled(readings: Iterable[tuple[str, float]]) -> tuple[Candidate, ...]:
    totals: dict[str, float] = {}
    for text, probability in readings:
        totals[text] = min(totals.get(text, 0) + probability, 1.0)
    return tuple(sorted(map(Candidate._make, totals.items()), key=lambda one: -one.probability))


def read_cells(
    layout: Layout, boxes: Mapping[Cell, Sequence[Array]], evidence: Evidence, sure: bool
) -> dict[Cell, list[TextLine]] | None:
    """Unless it is `sure` to be a table, a few lines are tried first, and None is given if they are no writing."""
    every = [box for own in boxes.values() for box in own]
    trial = [] if sure else [read_line(layout, box, evidence) for box in every[:: 1 + len(every) // TRIAL_LINES]]
    if (
        trial
        and np.mean([bool(one.sign or (one.confidence > READABLE and re.search(r"\w", one.text))) for one in trial])
        < LEAST_READABLE
    ):
        return None
    cells = _with_signs({cell: [read_line(layout, box, evidence) for box in own] for cell, own in boxes.items()})
    strokes = sum(bool(re.fullmatch(r"[-−–1Il| ]+", line.text)) for own in cells.values() for line in own)
    doubtful = sum(line.confidence < SURE for own in cells.values() for line in own)
    if not sure and max(strokes / MOST_STROKES, doubtful / MOST_DOUBTFUL) > len(every):
        return None
    return _as_numbers(_with_true_spaces(cells, layout.height))


def _with_signs(cells: dict[Cell, list[TextLine]]) -> dict[Cell, list[TextLine]]:
    """A cross is the letter X, unless the table has ticks too or it reads as no such letter."""
    ticked = any(line.sign == TICK for own in cells.values() for line in own)

    def mended(line: TextLine) -> TextLine:
        lettered = line.sign == CROSS and not ticked and line.text in ("x", "X", "×") and line.confidence > SURE
        return replace(line, readings=(Candidate(line.sign, 1.0),)) if line.sign and not lettered else line

    return {cell: list(map(mended, own)) for cell, own in cells.items()}


def _as_numbers(cells: dict[Cell, list[TextLine]]) -> dict[Cell, list[TextLine]]:
    """Among numbers, O is 0 and l is 1, as no font tells them apart for certain."""
    for column in {column for _, column in cells}:
        own = [cell for cell in cells if cell[1] == column]
        if max(_numeric([cells[cell] for cell in own[1:]]), _numeric(list(cells.values())) - 0.3) >= MOSTLY:
            for cell in (
                cell for cell in own if len(cells[cell]) == 1 and (cell[0] or _numeric(list(cells.values())) > 0.9)
            ):
                cells[cell] = [_as_number(cells[cell][0])]
    return cells


def _numeric(cells: Sequence[Sequence[TextLine]]) -> float:
    return sum(bool(NUMBER.fullmatch(lines[0].text.translate(LOOKALIKES))) for lines in cells) / max(len(cells), 1)


def _as_number(line: TextLine) -> TextLine:
    def mended(text: str) -> str:
        number = re.sub(r"(?<=[\d.,−-]) (?=[.,])|(?<=[.,−-]) (?=\d)", "", text.translate(LOOKALIKES))
        number = re.sub(r".(?=\.\d)", lambda raised: raised[0].translate(LEVEL), number)
        return number if NUMBER.fullmatch(number) else text

    return (
        line
        if line.own
        else replace(line, readings=_pooled((mended(text), probability) for text, probability in line.readings))
    )
