"""What a draft says of a chart's names and labels, and what it claims that the picture lacks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from derender.kinds.base import Figure, Finding, judged
from derender.kinds.chart.claims.names import likeness, name_likeness
from derender.kinds.chart.claims.values import quoted
from derender.kinds.chart.doubts import parts_of, touched
from derender.kinds.chart.drafts.guesses import Pairing, pair_draft
from derender.kinds.chart.structure import Chart, Datum, Element, Series, Tick
from derender.scene.base import Problem
from derender.scene.boxes import overlap, span
from derender.scene.model import Text
from derender.vision.check import Verdict

LEAST_SHARE = 0.5  # of a draft's values that must have marks, for its words to be of this chart
MOST_TOLD = 5


def with_draft_words(found: Finding[Chart], draft: str, verify: Callable[[Figure[Chart]], Verdict]) -> Finding[Chart]:
    """A word that the picture lacks, or that was read unsurely, is taken from the draft, and stays on its word alone.

    One that the draft spells as it was read is in no more doubt.
    """
    figure, chart = found.figure, found.figure.structure
    pairing = pair_draft(draft, chart, figure.scene.texts)
    if len(pairing.points) < LEAST_SHARE * len(pairing.guesses.all) or not pairing.points:
        message = "Few of the draft's values are near any mark, so it was not used. Is it of this chart, in its units?"
        return replace(
            found,
            problems=(unused := Problem(code="unused_draft", message=message), *found.problems),
            doubts=(unused, *found.doubts),
        )
    places = {one: one.elements or (touched(figure, one.box) if one.box else ()) for one in found.problems}
    unsure = {id for problem, ids in places.items() if problem.affects == "names" for id in ids}
    same, given, inks = set[str](), dict[str, str](), dict[str, str]()
    for part, ours, theirs in _sayings(pairing, chart):
        if ours and name_likeness(theirs, ours) == 1:
            same.add(part.id)
        elif isinstance(part, Tick) and part.origin == "picture" and (text := _written(theirs, part, figure)):
            given[part.id], inks[part.id] = text.text, text.id
        elif theirs and part.origin == "picture" and (not ours or part.id in unsure or name_likeness(theirs, ours)):
            given[part.id] = theirs
    if given:
        figure = replace(figure, structure=_reworded(chart, given, inks))
    doubts = [
        one for one in found.doubts if not (one.code == "doubtful_text" and set(places[one]) & (same | set(given)))
    ]
    verdict = verify(figure) if given else Verdict(found.explained, found.problems[len(found.doubts) :])
    return judged(
        figure,
        verdict,
        [
            *doubts,
            *_on_its_word(figure.structure, {id: words for id, words in given.items() if id not in inks}),
            *_unsupported(pairing),
        ],
    )


def _sayings(pairing: Pairing, chart: Chart) -> Iterator[tuple[Element, str, str]]:
    """Each part that has a name or a label, with the picture's words for it and the draft's."""
    guesses = pairing.guesses.all
    if len(pairing.guesses.names) > 1 and not chart.disc:  # a lone series is only called after its column
        yield from ((chart.series[k], chart.series[k].name, name) for name, k in pairing.hosts().items())
    if chart.disc:
        points = chart.series[0].points
        yield from ((points[j], str(points[j].x), guesses[k].x) for k, (_, j) in pairing.points.items())
    elif (axis := chart.axes[0]).scale == "category":
        votes = Counter(
            (_tick_of(chart, chart.series[i].points[j]), guesses[k].x) for k, (i, j) in pairing.points.items()
        )
        labels = {tick: label for (tick, label), _ in reversed(votes.most_common())}
        yield from ((tick, tick.label, labels[tick]) for tick in axis.ticks if tick in labels)


def _written(label: str, tick: Tick, figure: Figure[Chart]) -> Text | None:
    """The text at a tick that says a label, if the reader took another, or more, for it."""
    horizontal = figure.structure.axes[0].horizontal
    texts = (one for one in figure.scene.texts if overlap(span(one.box, horizontal), (tick.at, tick.at)) >= 0)
    return next((one for one in texts if label and likeness(label, one.text) == 1), None)


def _tick_of(chart: Chart, point: Datum) -> Tick:
    axis = chart.axes[0]
    return min(axis.ticks, key=lambda tick: (tick.label != point.x, abs(tick.at - point.at[not axis.horizontal])))


def _reworded(chart: Chart, given: dict[str, str], inks: dict[str, str]) -> Chart:
    """`inks` are the texts of those words that the picture has."""

    def said(part: Element, field: str) -> dict[str, object]:
        source = {"ink": (inks[part.id],)} if part.id in inks else {"origin": "model"}
        return {field: given[part.id], **source} if part.id in given else {}

    def relabelled(point: Datum) -> Datum:
        labelled = chart.axes and chart.axes[0].scale == "category" and (id := _tick_of(chart, point).id) in given
        return point.model_copy(update={"x": given[id]} if labelled else said(point, "x"))

    def renamed(series: Series) -> Series:
        return series.model_copy(update=said(series, "name") | {"points": tuple(map(relabelled, series.points))})

    ticks = [tuple(tick.model_copy(update=said(tick, "label")) for tick in axis.ticks) for axis in chart.axes]
    axes = tuple(axis.model_copy(update={"ticks": own}) for axis, own in zip(chart.axes, ticks, strict=True))
    return chart.model_copy(update={"axes": axes, "series": tuple(map(renamed, chart.series))})


def _on_its_word(chart: Chart, given: dict[str, str]) -> Iterator[Problem]:
    if ids := [part.id for part in parts_of(chart) if part.id in given]:
        words = ", ".join(quoted(given[id]) for id in ids[:MOST_TOLD]) + " and more" * (len(ids) > MOST_TOLD)
        message = f"These names are the draft's, and were not read so in the picture: {words}."
        yield Problem(code="model_word", message=message, elements=tuple(ids))


def _unsupported(pairing: Pairing) -> Iterator[Problem]:
    """A guess that is only far out has its mark all the same, if its series has one at its place."""
    guesses, chart, hosts = pairing.guesses, pairing.guesses.chart, pairing.hosts()
    lost = []
    for k, guess in enumerate(guesses.all):
        host = chart.series[hosts[guess.series]] if guess.series in hosts else None
        if k in pairing.points or (host and host.mark in ("bar", "pie") and not guess.y):
            continue
        places = [point.at[not chart.axes[0].horizontal] for point in host.points] if host and chart.axes else []
        single = host and (host.mark != "scatter" or chart.axes[0].scale == "category")
        if not (
            single and (np.abs(np.array(places) - guesses.positions[k]) < (guesses.reach[0] if places else 0)).any()
        ):
            lost.append(f"{guess.y:g} at {quoted(guess.x)}" + (f" (line {guess.line})" if guess.line else ""))
    if lost:
        listed = "; ".join(lost[:MOST_TOLD]) + f"; and {len(lost) - MOST_TOLD} more" * (len(lost) > MOST_TOLD)
        message = f"No mark was found for {len(lost)} of the draft's values, so they are left out: {listed}."
        yield Problem(code="unsupported_draft", message=message)
