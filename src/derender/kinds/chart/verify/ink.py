"""From the ink to the structure: whatever looks like a mark must be one that the values draw."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from derender.kinds.chart.marks.model import along, falls_in_steps
from derender.kinds.chart.page import box_window
from derender.kinds.chart.painting import painted
from derender.kinds.chart.structure import Chart
from derender.kinds.chart.verify.marks import Drawn
from derender.kinds.chart.verify.sight import MOST_PLACES, Sight
from derender.kinds.chart.verify.words import Words
from derender.scene.base import Array, Box, Problem
from derender.scene.boxes import centre, gap_between, gap_to, span
from derender.scene.words import is_ideograph
from derender.vision.pixels import Window, components, extent_of, grow, lookup, shrink

if TYPE_CHECKING:
    from derender.kinds.chart.verify.paths import Witness

STRONG_LEVELS = 40.0  # RGB distance from the background; paler ink is shading or a faint grid
CHROMA_LEVELS, LEAST_SPOT_PX = 60, 8  # among points, even so small a spot of so much colour is one more
WIDER = 1.3  # a bar's breadth is no value, and is measured roughly
LEAST_BAND = 0.02  # of the picture
MOST_LETTERS = 8  # that the network missed, such as those which mark significance
SURE_MARKER = 0.45  # the probability from which a peak of the network's is a marker
# The network's maps of marks, and what a user calls each.
NOUNS = {"bar": "bar", "box": "box", "area": "area", "line": "line", "marker": "marker", "whisker": "error bar"}


def ink_faults(
    chart: Chart, drawn: Sequence[Drawn], sight: Sight, words: Words, witness: Witness | None
) -> tuple[float, list[Problem]]:
    """The share of the plot's ink that the marks explain, and what is left."""
    page = sight.page
    slack = 1 + round(page.quality.blur + 0.05 * sight.size + min(1, page.quality.noise / 12))
    traces = [
        replace(one.trace, marks=tuple(replace(mark, breadth=WIDER * mark.breadth) for mark in one.trace.marks))
        if one.trace.sort in ("bar", "box")
        else one.trace
        for one in drawn
    ]
    covered = painted(traces, drawn[0].upright, page.window.shape, sight.size)
    covered = grow(covered | witness.covered() if witness else covered, slack)
    for one in drawn:  # a forest plot's pooled estimate is a diamond as wide as its interval
        for mark in (
            m for m, p in zip(one.trace.marks, one.points, strict=True) if p.printed and m.whiskers and not p.box
        ):
            covered[Window.around(np.array(mark.whiskers), sight.size).within(page.window).slices] = True
    free = _open_background(chart, drawn, sight)
    ink = (sight.strength > STRONG_LEVELS + 1.5 * page.quality.noise) & free
    ink &= ~grow(_rules(chart, sight), 1 + round(sight.maps.px))
    missed = ink & ~covered
    found = [
        *_patches(missed, covered, drawn, sight),
        *_pale_solids(covered | ~sight.inside | sight.covered, sight),
        *_markers(drawn, free, sight),
    ]
    found += [*_whiskers(drawn, free, sight), *_signs(chart, drawn, sight, words), *_risers(drawn, missed, sight)]
    problems = []
    if witness and witness.used:
        found = [(noun, box) for noun, box in found if not witness.is_explained(box, missed)]
        found += [("marker", box) for box in witness.spare_markers(free)]
    found = [(noun, box) for noun, box in found if chart.type != "gantt" or not _is_shading(box, sight)]
    for sign in chart.annotations:  # its bracket
        found = [(noun, box) for noun, box in found if not _is_bracket(box, sign.box, sight) or noun != "line"]
    found = [(noun, box) for noun, box in found if chart.type != "floating" or not _is_connector(box, drawn, sight)]
    found = [(noun, box) for noun, box in found if all(gap_to(violin, centre(box)) for violin in chart.violins)]
    found = [(noun, box) for noun, box in found if not _is_arrowhead(box, drawn, sight)]
    milestones = [at for one in drawn for at, p in zip(one.places, one.points, strict=True) if p.start and not p.y]
    found = [(noun, box) for noun, box in found if all(gap_to(box, at) for at in milestones)]
    found = [(noun, box) for noun, box in found if noun != "marker" or gap_between(box, sight.frame) < sight.slack]
    found = [(noun, box) for noun, box in found if noun != "marker" or not _is_sign(box, chart, drawn, sight)]
    if all(_is_over_error_bar(box, drawn) for noun, box in found if noun == "marker"):  # marks of significance
        found = [(noun, box) for noun, box in found if noun != "marker"]
    lettered = all(one.trace.sort != "scatter" or not one.trace.style.marker for one in drawn)
    letters = [box for _, box in found[:MOST_LETTERS] if lettered and words.is_letter(box)]
    for noun, box in (one for one in found if all(gap_to(letter, centre(one[1])) for letter in letters)):
        trimming = noun == "whisker" or (noun == "marker" and _are_dots(drawn))
        code = "unread_error_bar" if noun == "whisker" else "unread_dots" if trimming else "unexplained_ink"
        message = f"The picture seems to have a {NOUNS[noun]} here that was not read, or was read wrongly."
        problems.append(Problem(code=code, message=message.replace("a a", "an a").replace("a e", "an e"), box=box))
    if (band := _unread_band(drawn, sight)) is not None:
        message = "The shaded band here was not read, or it is not clear which line it belongs to."
        problems.append(Problem(code="unread_error_bar", message=message, box=band))
    listed = [one for k, one in enumerate(problems) if sum(p.code == one.code for p in problems[:k]) < MOST_PLACES]
    return 1 - np.count_nonzero(missed) / max(1, int(np.count_nonzero(ink))), listed


def _unread_band(drawn: Sequence[Drawn], sight: Sight) -> Box | None:
    """A band that the network is sure of, where no line has one. A shaded span is as thick everywhere."""
    if any(one.series.band for one in drawn) or all(one.trace.sort != "line" for one in drawn):
        return None
    if sight.maps.share("band") < LEAST_BAND:
        return None
    band = sight.maps.mask("band", 0.7) & sight.inside
    thickness = np.count_nonzero(band, axis=0)
    if np.count_nonzero(thickness) < 0.5 * (sight.frame[2] - sight.frame[0]):
        return None
    low, high = np.quantile(thickness[thickness > 0], (0.2, 0.9))
    return _box(extent_of(band)) if high > 1.3 * low else None


def _is_over_error_bar(box: Box, drawn: Sequence[Drawn]) -> bool:
    """Whether a piece lies beyond a bar's error bar, in a chart that has no markers. Not all observations can."""
    if any(one.trace.style.marker for one in drawn) or drawn[0].trace.sort != "bar":
        return False
    bars, upright = [mark for one in drawn if one.trace.sort == "bar" for mark in one.trace.marks], drawn[0].upright
    bar = min(bars, key=lambda mark: abs(along(mark.at - centre(box), upright)))
    *ends, rise = (abs(along(at - (bar.base or 0), not upright)) for at in (bar.at, *bar.whiskers, centre(box)))
    return sum(bool(mark.whiskers) for mark in bars) > len(bars) / 2 and rise > max(ends)


def _is_arrowhead(box: Box, drawn: Sequence[Drawn], sight: Sight) -> bool:
    """Whether a piece lies at the plot's side, on a printed interval that runs on beyond it."""
    at = centre(box)
    return min(abs(at.real - side) for side in span(sight.frame, True)) < 2 * sight.size and any(
        point.printed and abs(end.imag - at.imag) < sight.size / 2 and (end - at).real * (at - mark.at).real > 0
        for one in drawn
        for mark, point in zip(one.trace.marks, one.points, strict=True)
        for end in mark.whiskers
    )


def _is_connector(box: Box, drawn: Sequence[Drawn], sight: Sight) -> bool:
    """Whether a piece is a thin line at the level where a bar ends, as joins the steps of a waterfall."""
    low, high = span(box, not drawn[0].upright)
    ends = (along(at, not one.upright) for one in drawn for at in one.places.tolist())
    return high - low < 4 * sight.slack and any(abs(end - (low + high) / 2) < 2 * sight.slack for end in ends)


def _is_bracket(box: Box, sign: Box, sight: Sight) -> bool:
    """Whether a narrow piece stands beside a significance mark, as one that joins the ends of two curves does."""
    return gap_between(box, sign) < sight.size and box[2] - box[0] < sight.size


def _is_sign(box: Box, chart: Chart, drawn: Sequence[Drawn], sight: Sight) -> bool:
    """Whether a piece stands just over an error bar, in a category, where stars of significance do."""
    tops = [
        min(mark.whiskers, key=lambda end: end.imag)
        for one in drawn
        if one.series.role == "data" and one.trace.style.marker and one.upright
        for mark in one.trace.marks
        if mark.whiskers
    ]
    steps = centre(box) - np.array(tops, complex)
    over = (np.abs(steps.real) < 0.7 * sight.size) & (steps.imag < 0) & (steps.imag > -2.5 * sight.size)
    dotted = any(one.series.role == "individual" for one in drawn)
    return bool(chart.axes[0].scale == "category" and not dotted and over.any() and box[3] - box[1] < 0.8 * sight.size)


def _is_shading(box: Box, sight: Sight) -> bool:
    """Whether a piece has the colour of a band behind its rows, which runs on under their labels."""
    xs, ys = np.linspace(box[0], box[2], 11)[1:-1], 1j * np.linspace(box[1], box[3], 11)[1:-1, None]
    outside = sight.colours(np.linspace(sight.frame[0] - 2 * sight.size, sight.frame[0] - sight.slack, 9) + ys)
    gaps = np.linalg.norm(sight.colours(xs + ys) - np.median(outside, axis=1, keepdims=True), axis=2)
    return bool((gaps < sight.page.faintest).mean() > 0.7)


def _are_dots(drawn: Sequence[Drawn]) -> bool:
    """Whether markers here would be observations over a bar, a box or a mean, and so not the chart's data."""
    data = [one.trace for one in drawn if one.series.role == "data"]
    return all(trace.sort in ("bar", "box") or (trace.sort == "scatter" and not trace.style.marker) for trace in data)


def _open_background(chart: Chart, drawn: Sequence[Drawn], sight: Sight) -> Array:
    """Where marks may be: not under text or the legend, nor far beyond both the bars and the last tick."""
    other, axis = sight.covered | sight.maps.mask("key", 0.5), chart.axes[1]
    for swatch in filter(None, (one.swatch for one in chart.series)):
        side = swatch[2] - swatch[0]  # of a large key, only the middle rows may have been sampled
        rise = max(0, side - swatch[3] + swatch[1]) / 2 * (swatch[3] - swatch[1] > 0.5 * side)
        other[
            box_window((swatch[0], swatch[1] - rise, swatch[2], swatch[3] + rise), 2).within(sight.page.window).slices
        ] = True
    for violin in chart.violins:  # its outline is not read
        other[box_window(violin).within(sight.page.window).slices] = True
    if len(axis.ticks) > 2 and all(one.trace.sort == "bar" for one in drawn if one.series.role == "data"):
        ticks = [tick.at for tick in axis.ticks]
        ends = [
            along(mark.at, axis.horizontal) for one in drawn if one.series.role == "data" for mark in one.trace.marks
        ]
        margin, pixels = 0.6 * np.diff(sorted(ticks)).max(), np.arange(other.shape[axis.horizontal])
        beyond = (pixels < min(ticks + ends) - margin) | (pixels > max(ticks + ends) + margin)
        other |= beyond if axis.horizontal else beyond[:, None]
    return np.asarray(sight.inside & ~grow(other, 1 + round(sight.maps.px)))


def _rules(chart: Chart, sight: Sight) -> Array:
    """Grid lines, spines, brackets and arrows."""
    maps, page = sight.maps, sight.page
    other = maps.mask("grid", 0.3) | maps.mask("annotation", 0.4) | maps.mask("rule", 0.4)
    inked = sight.strength > page.faintest
    for horizontal, rows, marked in ((True, inked, other), (False, inked.T, other.T)):
        start, end = (max(0, round(edge)) for edge in span(chart.frame, horizontal))
        gaps = np.abs(np.arange(len(rows))[:, None] - span(chart.frame, not horizontal)).min(axis=1)
        near = np.flatnonzero(gaps < 0.7 * sight.size + 2)
        marked[near[rows[near, start:end].sum(axis=1) > 0.8 * (end - start)]] = True
    return np.asarray(other)


def _box(window: Window) -> Box:
    return window.x0, window.y0, window.x1, window.y1


def _patches(missed: Array, covered: Array, drawn: Sequence[Drawn], sight: Sight) -> Iterator[tuple[str, Box]]:
    """Those that the network takes for marks, or that are as a series' markers are in colour and size."""
    data = [one.trace for one in drawn if one.series.role == "data"]
    markers = [trace.style for trace in data if trace.style.marker and trace.sort == "scatter"]
    least = max(4.0, min([0.3 * sight.size**2] + [0.15 * style.marker_size**2 for style in markers]))
    labels, windows, _ = components(grow(missed))
    areas = np.bincount(labels[missed], minlength=len(windows) + 1)[1:]
    ends = np.array([end for trace in data for mark in trace.marks for end in mark.whiskers])
    for index in np.argsort(-areas)[
        : min(200, np.count_nonzero(areas >= (LEAST_SPOT_PX if markers else least)))
    ].tolist():
        window = windows[index]
        own = missed[window.slices] & (labels[window.slices] == index + 1)
        ys, xs = np.nonzero(own)
        places = (window.origin + xs + 1j * ys + (0.5 + 0.5j))[:: 1 + len(xs) // 400]
        probability = {name: sight.maps.at(name, places) for name in (*NOUNS, "text", "median", "edge", "band", "rule")}
        shares = {
            name: float(some.max() if name == "marker" else np.quantile(some, 0.7))
            for name, some in probability.items()
        }
        shares["box"], thick = max(shares["box"], shares["median"]), bool(shrink(own).any())
        noun = max(NOUNS, key=shares.__getitem__)
        long = max(window.shape) > (1.5 if any(trace.sort == "line" for trace in data) else 5) * sight.size
        up = drawn[0].up
        capped = (
            np.ptp((places / up).real) < 4 * sight.slack
            and (np.abs(((ends - places.mean()) / up).real) < 2 * sight.slack).any()
        )
        apart = not covered[window.grown(1).within(sight.page.window).slices].any()
        coloured = apart and np.ptp(sight.colours(places), axis=1).mean() > CHROMA_LEVELS
        if noun in ("bar", "box") and not (thick or apart) and min(window.shape) < 5:
            continue  # the outer half of an outline
        if areas[index] >= least and shares[noun] > max(0.25, shares["text"]):
            if not capped if noun == "whisker" else thick or long or noun == "marker":
                yield noun, _box(window)
        elif max(shares[name] for name in ("text", "band", "line", "whisker", "rule")) < 0.1 and any(
            max(window.shape) < 2.5 * style.marker_size + 3
            and (coloured or (areas[index] >= least and sight.tinted(places, style.color).mean() > 0.5))
            for style in markers
        ):
            yield "marker", _box(window)


def _pale_solids(covered: Array, sight: Sight) -> Iterator[tuple[str, Box]]:
    """Bars and boxes that have little ink, such as white ones, and that the network is sure of. They have some."""
    for noun in ("bar", "box"):
        left = shrink(sight.maps.mask(noun, 0.8) & ~covered, 1 + round(sight.maps.px))
        if left.any():
            _, windows, areas = components(left)
            for window in (one for one, size in zip(windows, areas, strict=True) if size > sight.size**2 / 2):
                near = window.grown(round(3 * sight.slack + 2 * sight.maps.px)).within(sight.page.window)
                if np.sum((sight.strength[near.slices] > sight.page.faintest) & ~covered[near.slices]) > min(
                    near.shape
                ):
                    yield noun, _box(window)


def _markers(drawn: Sequence[Drawn], free: Array, sight: Sight) -> Iterator[tuple[str, Box]]:
    """The network's markers that no point stands for. Other marks may cover them."""
    peaks, probability = sight.maps.peaks("marker", SURE_MARKER / 2)
    peaks = peaks[probability + np.maximum(probability, sight.page.overview.at("marker", peaks)) > 2 * SURE_MARKER]
    peaks = peaks[lookup(free, peaks, 0).astype(bool) & (sight.maps.at("text", peaks) < 0.3)]
    claimed = [
        place
        for one in drawn
        for mark in one.trace.marks
        for place in (mark.at, *mark.outliers, *mark.whiskers)
        if one.series.role != "fit" and not one.series.smooth
    ]
    if not len(peaks) or any(one.series.smooth and one.series.role == "data" for one in drawn):
        return  # the marks on a curve are its censored times
    bare = [one.places for one in drawn if one.trace.sort == "line" and one.points and not one.trace.style.marker]
    for peak, size in zip(peaks.tolist(), sight.maps.attribute("size", peaks).tolist(), strict=True):
        xs = peak.real + size * np.linspace(-0.6, 0.6, 13)
        paths = (xs + 1j * np.interp(xs, one.real, one.imag, -size, -size) for one in bare)
        lines = sum(np.abs(path - peak).min() < 0.6 * size for path in paths)
        crossing = lines > (sight.maps.at("marker", np.array([peak]))[0] > 1.4 * SURE_MARKER)  # or a sharp corner
        if not crossing and np.abs(np.array(claimed) - peak).min(initial=np.inf) > 0.45 * size + sight.maps.px:
            yield "marker", (peak.real - size / 2, peak.imag - size / 2, peak.real + size / 2, peak.imag + size / 2)


def _signs(chart: Chart, drawn: Sequence[Drawn], sight: Sight, words: Words) -> Iterator[tuple[str, Box]]:
    """Among points, a lone character is one if it is coloured, an ideograph, or half a marker to the network."""
    if any(one.trace.sort == "scatter" and one.trace.style.marker and one.series.role == "data" for one in drawn):
        for text in (
            one for one in words.unused if len(one.text) == 1 and not gap_to(sight.frame, complex(*one.center))
        ):
            if (
                np.ptp(text.color) > CHROMA_LEVELS
                or (is_ideograph(text.text) and not _is_sign(text.box, chart, drawn, sight))
                or sight.maps.at("marker", np.array([complex(*text.center)]))[0] > 0.3
            ):
                yield "marker", text.box


def _risers(drawn: Sequence[Drawn], missed: Array, sight: Sight) -> Iterator[tuple[str, Box]]:
    """A survival curve that is read from the foot of a step has lost a tread, as one that lies on a grid line."""
    for trace in (one.trace for one in drawn if one.trace.sort == "line" and falls_in_steps(one.trace)):
        start = trace.marks[0].at
        over = start - 1j * (trace.style.line_width + 2 * sight.slack + np.arange(0.3 * sight.size))
        if start.real > sight.frame[0] + 2 * sight.size and lookup(missed, over, 0).all():
            yield "line", _box(Window.around(over, 2))


def _whiskers(drawn: Sequence[Drawn], free: Array, sight: Sight) -> Iterator[tuple[str, Box]]:
    """Stems that the network is sure of, also inside bars."""
    if not (
        stems := sight.maps.mask("whisker", 0.7) & ~sight.maps.mask("grid", 0.3) & sight.inside & ~sight.covered
    ).any():
        return
    barred = any(mark.whiskers for one in drawn for mark in one.trace.marks)  # else a thin bar may pass for a stem
    bare = [replace(one.trace, sort="scatter") if one.trace.sort == "bar" and barred else one.trace for one in drawn]
    covered = painted(bare, drawn[0].upright, stems.shape, sight.size)
    left = stems & ~grow(covered, round(sight.slack + sight.maps.px))
    for window in components(left)[1] if left.any() else ():
        if max(window.shape) > 0.4 * sight.size + 2 * sight.maps.px and free[window.slices].any():
            yield "whisker", _box(window)
    for window in components(grow(stems))[1] if left.any() and not barred else ():  # a line cuts them in two
        if window.shape[0] > 1.2 * sight.size and left[window.slices][[1, -2]].any(axis=1).all():
            yield "whisker", _box(window)
