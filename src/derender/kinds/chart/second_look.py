"""Reading a chart again from a closer look, where the verifier finds that the first reading went far astray.

The network errs in other places at another zoom, and most such failures are of thin bars, small markers or small print.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from derender.kinds.base import Finding, judged
from derender.kinds.chart.hints import ChartHints
from derender.kinds.chart.page import Page
from derender.kinds.chart.read import LIKELY, UNREADABLE, Outcome, hinted_page, read_chart
from derender.kinds.chart.verify.chart import verify_chart

LEAST_EXPLAINED = 0.8
MOST_TEXTS = 120  # more are dear to read again, and are likelier a table
# Problems that show a series, a label or a scale to be wrong, and not only in doubt.
GROSS = {
    "no_ink", "unused_legend", "wrong_name", "wrong_colour", "missing_labels", "repeated_label", "doubtful_axis",
    "uneven_axis", "doubtful_mark",
}  # fmt: skip


def read_with_second_look(page: Page, closer: Callable[[], Page | None], hints: ChartHints) -> Outcome:
    """A vector file's paths leave the network less to decide, so they are read once."""
    first = read_chart(page, hints)
    if page.drawn or len(page.texts) > MOST_TEXTS or not _is_astray(first) or (other := closer()) is None:
        return first
    second = read_chart(other, hints)
    if not isinstance(found := second.result, Finding) or _cost(second) >= _cost(first):
        return first
    # Of two readings one may pass by chance, so the better must pass by both looks.
    if not found.problems:
        found = judged(found.figure, verify_chart(found.figure, hinted_page(page, hints)))
    return replace(second, result=found)


def _is_astray(outcome: Outcome) -> bool:
    """A picture that may well be no chart is left to the other kinds."""
    if not isinstance(found := outcome.result, Finding):
        return outcome.likelihood >= UNREADABLE
    gross = GROSS.intersection(one.code for one in found.problems)
    return outcome.likelihood >= LIKELY and (found.explained < LEAST_EXPLAINED or len(gross) > 1)


def _cost(outcome: Outcome) -> float:
    """A tenth of the ink unexplained counts as one gross problem. One cause often gives several of those."""
    if not isinstance(found := outcome.result, Finding):
        return 10.0
    faults = sum(1 if one.code in GROSS else 0.3 for one in found.problems)
    return float(10 * (1 - found.explained) + faults**0.8)
