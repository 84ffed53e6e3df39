"""Printed values as a second witness: the exact figure where they agree with the marks, and a problem where not."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.numbers import LOST_POINT, OTHER_SIGN, Number, guesses, parse, parse_interval
from derender.kinds.chart.page import HINTED, Page
from derender.kinds.chart.structure import Datum
from derender.scene.base import Problem
from derender.scene.boxes import centre, gap_between, gap_to
from derender.scene.matching import pairs_under
from derender.scene.model import Text
from derender.vision.text.detected import LineBox, read_line

REACH = 2.6  # text heights from a mark to its value
AGREEMENT = 1.5  # errors; a misread digit is nearly always further out
LEAST_SHARE = 0.25  # of the marks that have their values printed, if numbers near them are values at all
MOST_POINTS, MOST_LOOKS = 199, 20
DIGIT_EMS = 0.72  # a digit's height
VALUE_PROBABILITY = 0.01  # a number that agrees with its mark needs little word from the network


@dataclass(frozen=True, eq=False)
class Witness:
    text: Text
    number: Number | None  # the reading that agrees


def witnessed(
    ledger: Ledger, points: Sequence[Datum], factors: Sequence[float], totals: Sequence[Datum] = ()
) -> tuple[list[Datum], list[Problem]]:
    """`factors` are those of each point's axis, which its printed value may leave out. `totals` are of stacks."""
    page = ledger.page
    texts = [
        text
        for text in ledger.free
        if guesses(text) and (text.id == HINTED or page.probability(text, "value") > VALUE_PROBABILITY)
    ]
    if len(points) > MOST_POINTS:  # they are samples of curves, or too many to be labelled
        return list(points), []
    if (rows := _with_intervals(ledger, points)) is not None:
        return rows
    found = _paired([*points, *totals], [*factors, *[1.0] * len(totals)], texts, page.type_size)
    ledger.take(found[k].text for k in found if k >= len(points) and found[k].number)
    found = {k: witness for k, witness in found.items() if k < len(points)}
    agreed = {k: witness for k, witness in found.items() if witness.number}
    if len(agreed) < max(1, min(3, LEAST_SHARE * len(points))) and len(found) < 0.5 * len(points):
        return list(points), []
    found = {k: one for k, one in found.items() if not _is_cut(one, points[k], agreed)}
    found |= _looked_for(page, points, factors, agreed)
    result, problems = list(points), []
    for k, witness in found.items():
        if witness.number:
            given = {"y": witness.number.value, "error": 0.0, "basis": "both", "printed": witness.text.text}
            if page.drawn and abs(witness.number.value - (points[k].y or 0)) > AGREEMENT * points[k].error:
                given = {"printed": witness.text.text}  # A vector file's mark is finer than a value that rounds it.
            result[k] = points[k].model_copy(update=given | {"ink": ledger.take([witness.text]), "hidden": False})
        elif (agreed or page.probability(witness.text, "value") > 0.5) and _is_clear(
            witness.text, [one.text for one in agreed.values()]
        ):
            ledger.take([witness.text])
            problems.append(_disagreement(points[k], witness.text))
    return result, problems


def _looked_for(
    page: Page, points: Sequence[Datum], factors: Sequence[float], agreed: dict[int, Witness]
) -> dict[int, Witness]:
    """Where most values were found, the rest are read in the same place beside their marks, and kept if they agree."""
    found: dict[int, Witness] = {}
    if len(agreed) < max(2, 0.4 * len(points)):
        return found
    for k in [k for k, point in enumerate(points) if k not in agreed and point.y is not None][:MOST_LOOKS]:
        point = points[k]
        for like in sorted(agreed, key=lambda other: abs((points[other].y or 0) - (point.y or 0)))[:2]:
            model, other = agreed[like].text, points[like]
            anchors = [(complex(*point.at), complex(*other.at))]
            if point.box and other.box and not gap_to(other.box, complex(*model.center)):
                anchors.insert(0, (centre(point.box), centre(other.box)))
            em = model.height / DIGIT_EMS
            boxes = (
                LineBox(at + complex(*model.center) - known, model.width + 0.3 * em, em, model.angle)
                for at, known in anchors
            )
            for text in filter(None, (read_line(page.pixels, box, page.ocr_model) for box in boxes)):
                used = any(not gap_to(one.text.box, complex(*text.center)) for one in (agreed | found).values())
                if not used and (number := agreeing(text, point, factors[k])) and not number.doubt:
                    witness = Witness(text, number)
                    found |= {} if _is_cut(witness, point, agreed) or text.confidence < 0.8 else {k: witness}
            if k in found:
                break
    return found


def _with_intervals(ledger: Ledger, points: Sequence[Datum]) -> tuple[list[Datum], list[Problem]] | None:
    """For a forest plot, each point with the estimate and the interval that are printed in its row."""
    printed = [(text, interval) for text in ledger.free if (interval := parse_interval(text.text))]
    gaps = np.array([[abs(text.center[1] - point.at[1]) for text, _ in printed] for point in points])
    pairs = pairs_under(gaps, ledger.page.type_size)
    if len(pairs) < max(2, 0.5 * len(points)):
        return None
    result, problems = list(points), []
    for row, column in pairs.items():
        point, (text, interval) = points[row], printed[column]
        ink = ledger.take([text])
        if abs(interval.estimate - (point.y or 0)) > AGREEMENT * point.error + interval.step / 2:
            problems.append(_disagreement(point, text))
            continue
        given = {"y": interval.estimate, "low": interval.low, "high": interval.high, "error": 0.0, "basis": "both"}
        result[row] = point.model_copy(update=given | {"printed": text.text, "ink": ink})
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


def _is_clear(text: Text, values: Sequence[Text]) -> bool:
    """Whether a number was read surely, and is set like the chart's values."""
    alike = not values or abs(text.height - median(one.height for one in values)) <= 0.2 * text.height + 0.5
    return text.confidence > 0.95 and bool(parse(text.text)) and alike


def _disagreement(point: Datum, text: Text) -> Problem:
    message = (
        f'The value printed as "{text.text}" is not what its mark measures, {point.y:g} ± {point.error:g}. '
        "The measured value is given. If the text was misread, correct it with a text hint."
    )
    return Problem(code="printed_disagrees", message=message, box=text.box)
