"""Printed values as a second witness: the exact figure where they agree with the marks, and a problem where not."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from derender.kinds.chart.inscribed import inscriptions
from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.numbers import LOST_POINT, MISREAD, OTHER_SIGN, Number, guesses, parse
from derender.kinds.chart.page import HINTED, Page, box_window, could_be_marks
from derender.kinds.chart.structure import Datum
from derender.scene.base import Box, Problem
from derender.scene.boxes import gap_between, gap_to
from derender.scene.matching import pairs_under
from derender.scene.model import Text
from derender.vision.plotted.tints import commonest, mixture

REACH = 2.6  # text heights from a mark to its value
AGREEMENT = 1.5  # errors; a misread digit is nearly always further out
LEAST_SHARE = 0.25  # of the marks that have their values printed, if numbers near them are values at all
MOST_POINTS, MOST_REREADS = 199, 60
MOST_FAILURES = 10  # in a row, after which what is on the bars is taken for hatching


@dataclass(frozen=True, eq=False)
class Witness:
    text: Text
    number: Number | None  # the reading that agrees


def witnessed(
    ledger: Ledger, points: Sequence[Datum], factors: Sequence[float], totals: Sequence[Datum] = ()
) -> tuple[list[Datum], list[Problem]]:
    """`factors` are those of each point's axis, which its printed value may leave out. `totals` are of stacks."""
    page = ledger.page
    texts = [text for text in ledger.free if any(character.isdigit() for character in text.text) and guesses(text)]
    if len(points) > MOST_POINTS:  # they are samples of curves, or too many to be labelled
        return list(points), []
    found = _paired([*points, *totals], [*factors, *[1.0] * len(totals)], texts, page.type_size)
    ledger.take(found[k].text for k in found if k >= len(points) and found[k].number)
    found = {k: witness for k, witness in found.items() if k < len(points)}
    found |= dict(_inscribed(page, points, factors, found))
    agreed = {k: witness for k, witness in found.items() if witness.number}
    if len(agreed) >= min(3, LEAST_SHARE * len(points)) and agreed:
        found |= dict(_looked_for(page, points, factors, found, agreed))
    elif len(found) < 0.5 * len(points):
        return list(points), []
    found = {k: one for k, one in found.items() if not _is_cut(one, points[k], agreed)}
    result, problems = list(points), []
    for k, witness in found.items():
        if witness.number:
            given = {"y": witness.number.value, "error": 0.0, "basis": "both", "printed": witness.text.text}
            result[k] = points[k].model_copy(update=given | {"ink": ledger.take([witness.text])})
        elif _is_clear(witness.text, [one.text for one in agreed.values()]):
            ledger.take([witness.text])
            problems.append(_disagreement(points[k], witness.text))
    return result, problems


def _is_cut(witness: Witness, point: Datum, agreed: dict[int, Witness]) -> bool:
    """Whether it lacks decimals that values of its size have, and agrees only for that: 14, where 14.3 is printed."""
    number = witness.number
    if not number or not number.value or witness.text.id == HINTED:
        return False
    others = [one.number for one in agreed.values() if one.number and one is not witness]
    steps = [other.step for other in others if 0.5 < abs(other.value / number.value) < 2]
    finer = len(steps) > 1 and median(steps) < 0.5 * number.step
    return finer and abs(abs(number.value) - abs(point.y or 0)) > AGREEMENT * point.error + 0.5 * median(steps)


def agreeing(text: Text, point: Datum, factor: float = 1.0) -> Number | None:
    """The likeliest reading of a text that is the point's value. Near zero it must be a plain one.

    `factor` is that of the point's axis, or 0 if it has no axis, and so no sign.
    """
    found = guesses(text)
    if not factor:
        found = [number for number in found if number.doubt != OTHER_SIGN]
    elif factor != 1:
        found += [replace(n, value=float(f"{n.value * factor:.14g}"), step=n.step * factor) for n in found]
    for number in (one for one in found if point.y is not None and (one.step or not one.doubt)):
        near = (
            abs((number.value if factor else abs(number.value)) - (point.y or 0))
            <= AGREEMENT * point.error + 0.5 * number.step
        )
        if near and (number.doubt < LOST_POINT or abs(number.value) > max(2 * point.error, number.step)):
            return number
    return None


def _gap(text: Text, point: Datum) -> float:
    at = gap_to(text.box, complex(*point.at))
    return (
        at
        if point.box is None
        else min(at, gap_between(text.box, point.box) + 0.1 * gap_to(point.box, complex(*text.center)) + 0.01 * at)
    )


def _paired(
    points: Sequence[Datum], factors: Sequence[float], texts: Sequence[Text], size: float
) -> dict[int, Witness]:
    costs = np.full((len(points), len(texts)), np.inf)
    numbers = {}
    for row, point in enumerate(points):
        for column, text in enumerate(texts):
            if (gap := _gap(text, point) / max(size, text.height)) <= REACH:
                number = numbers[row, column] = agreeing(text, point, factors[row])
                aside = min(abs(text.center[k] - point.at[k]) for k in (0, 1)) / size
                miss = abs(number.value - (point.y or 0)) / (point.error + number.step + 1e-12) if number else 0
                if number or (gap < 1.5 and aside < 0.8):
                    costs[row, column] = gap + min(aside, 3) + (number.doubt + 0.3 * miss if number else 8)
    return {row: Witness(texts[column], numbers[row, column]) for row, column in pairs_under(costs, 12).items()}


def _looked_for(
    page: Page, points: Sequence[Datum], factors: Sequence[float], found: dict[int, Witness], agreed: dict[int, Witness]
) -> Iterator[tuple[int, Witness]]:
    """Values read again from where the others suggest, for marks that have none or a doubtful one."""
    models = [
        (points[k], witness.text) for k, witness in agreed.items() if witness.number and witness.number.doubt < MISREAD
    ]
    doubtful = [k for k in range(len(points)) if k not in agreed or agreed[k].text.confidence < 0.9]
    for k in doubtful[:MOST_REREADS] if models else ():
        if k in found and found[k].text.id == HINTED:
            continue
        options = [agreed[k]] if k in agreed else []
        for box, model in _boxes(points[k], models, found.get(k)):
            taken = any(
                j != k and gap_to(one.text.box, complex((box[0] + box[2]) / 2, (box[1] + box[3]) / 2)) == 0
                for j, one in agreed.items()
            )
            again = None if taken else _read_in(page, box, model)
            if (
                again
                and again.confidence > 0.6
                and (number := agreeing(again, points[k], factors[k]))
                and _is_styled(number, agreed)
            ):
                options.append(Witness(again, number))
                if again.confidence > 0.9:
                    break
        if options:
            yield k, max(options, key=lambda one: one.text.confidence - (one.number.doubt if one.number else 1))


def _is_styled(number: Number, agreed: dict[int, Witness]) -> bool:
    """Whether it has no more decimals than the chart's other values."""
    return number.step >= 0.99 * min(one.number.step for one in agreed.values() if one.number)


def _boxes(point: Datum, models: Sequence[tuple[Datum, Text]], near: Witness | None) -> Iterator[tuple[Box, Text]]:
    """Where a point's value would be: set as that of the marks likest it, and under it if those are over theirs."""
    likest = sorted(
        models,
        key=lambda model: (
            abs(math.log((abs(model[0].y or 0) + point.error) / (abs(point.y or 0) + point.error))) > 0.5,
            abs((model[0].y or 0) - (point.y or 0)),
        ),
    )[:5]
    other, text = max(likest, key=lambda model: round(model[1].width / model[1].height, 1))
    inside = other.box is not None and point.box is not None and gap_to(other.box, complex(*text.center)) == 0
    anchors = [
        complex(*one.at) if not (inside and one.box) else complex(one.box[0] + one.box[2], one.box[1] + one.box[3]) / 2
        for one in (other, point)
    ]
    offset = complex(*text.center) - anchors[0]
    half = complex(text.width / 2 + 1.5, median(one.height for _, one in likest) / 2 + 1.5)
    for centre in (anchors[1] + offset, *([anchors[1] + offset.conjugate()] if point.box is None else [])):
        yield (centre.real - half.real, centre.imag - half.imag, centre.real + half.real, centre.imag + half.imag), text
    if near:
        x0, y0, x1, y1 = near.text.box
        yield (x0 - 1.5, y0 - 1.5, x1 + 1.5, y1 + 1.5), near.text


def _read_in(page: Page, box: Box, model: Text) -> Text | None:
    """With all ink but that of the values' colour taken out."""
    window = box_window(box, 4).within(page.window)
    if abs(model.angle) > 5 or min(window.shape) < 8:
        return None
    patch = page.pixels[window.slices]
    ground, colour = commonest(patch.reshape(-1, 3)), np.array(model.color, np.float32)
    share, off = mixture(patch, ground, ground + 1.15 * (colour - ground))
    strength = share * np.clip(1.5 - off / 25, 0, 1)
    if math.dist(ground, colour) < 60 or (strength[4:-4, 4:-4] > 0.5).sum() < 0.8 * model.height:
        return None
    inner = box[0] - window.x0, box[1] - window.y0, box[2] - window.x0, box[3] - window.y0
    again = page.read_ink(strength, window.origin, inner)
    return again.model_copy(update={"color": model.color}) if again else None


def _is_clear(text: Text, values: Sequence[Text]) -> bool:
    """Whether a number was read surely, and is set like the chart's values."""
    alike = not values or abs(text.height - median(one.height for one in values)) <= 0.2 * text.height + 0.5
    return text.confidence > 0.95 and bool(parse(text.text)) and alike and not could_be_marks(text)


def _disagreement(point: Datum, text: Text) -> Problem:
    message = (
        f'The value printed as "{text.text}" is not what its mark measures, {point.y:g} ± {point.error:g}. '
        "The measured value is given. If the text was misread, correct it with a text hint."
    )
    return Problem(code="printed_disagrees", message=message, box=text.box)


def _inscribed(
    page: Page, points: Sequence[Datum], factors: Sequence[float], found: dict[int, Witness]
) -> Iterator[tuple[int, Witness]]:
    """Values on bars that have none yet, or one that may be only a part of what is written there."""
    failures = 0
    for k, point in enumerate(points):
        known = found.get(k)
        if point.box is None or failures > MOST_FAILURES:
            continue
        on_bar = known is not None and gap_to(point.box, complex(*known.text.center)) == 0 and known.text.id != HINTED
        if known and known.number and (not on_bar or (known.text.confidence > 0.97 and not known.number.doubt)):
            continue
        for text in inscriptions(page, point.box):
            number = agreeing(text, point, factors[k]) if text.confidence > 0.6 else None
            failures = 0 if number else failures + 1
            if number and not (known and known.number and len(known.text.text) > len(text.text)):
                yield k, Witness(text, number)
                break
