"""The rules and the lines of writing in a view, from its edges alone, so that any ink on any fill will do."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.lattice.frames import Grain, View, labelled, resampled, shift
from derender.vision.pixels import quantile, runs, square

INK_LEVELS, SOFT_INK_LEVELS = 42, 20  # the least step at the edge of a letter, and of one that a lens has blurred
RULE_LEVELS = 2  # and, beyond the picture's grain, of a rule or a fill
# In text heights, which are those of capitals:
TALLEST_GLYPH, TALLEST_WORDS = 2.2, 4.5  # and of lines that touch each other
SHORTEST_RULE = 1.35  # a bracket is shorter
SURE_RULE = (4.5, 14)  # upright and level: no writing has so long an edge
SURE_SHARP_RULE = 6
WORD_GAP = 1.05  # most spaces are narrower, and the gap between columns is wider
LETTER_GAP, SPACE = 0.25, 0.65  # within a word, and between two
UPRIGHT_LINE = 1.9  # no level line is as tall
RULE_GAP = 0.55  # within which edges are those of one thick or double rule
MOST_CLUTTER = 0.12  # of the ink: curves and slanting lines, past which no more is looked for
MOST_GLYPHS, MOST_SHORT_RULES, MOST_UPRIGHT_LINES = 40_000, 500, 100
LEVEL_ROW = 0.6  # of the width: a row of pixels with so much edge on it is a level rule
MOST_SKEW_DEGREES, LEAST_SKEW_GAIN = 7.0, 1.1


@dataclass(frozen=True, eq=False)
class Layout:
    """Boxes are (N, 4) arrays of x0, y0, x1, y1."""

    view: View
    height: float  # of its text, in pixels
    rules: tuple[Array, Array]  # the upright ones, and the level ones
    phrases: Array
    ink: Array  # the mask of the writing's edges
    clutter: Array  # boxes of what is neither


def find_layout(view: View) -> Layout | None:
    """None if too much of the ink is neither writing nor rules."""
    grain = view.grain
    least = SOFT_INK_LEVELS + 4 * grain.noise if grain.noise else INK_LEVELS
    strong = (cv2.max(*view.steps) > int(least)).view(np.uint8)
    labels, stats = labelled(strong)
    if len(stats) > MOST_GLYPHS:
        return None
    height, glyphs = _glyphs(labels, stats)
    if not grain.noise and (sure := _sure_rules(view, height)).any():
        # This frees the letters that touch a rule in a tight cell, and crumbs of the rule too.
        labels, stats = labelled(cv2.subtract(strong, sure))
        solid = (stats[:, 3] > 0.6 * height) & (stats[:, 2] > 3) & (stats[:, 4] > 0.3 * stats[:, 2] * stats[:, 3])
        clear = np.bincount(labels[cv2.dilate(sure, square(1)).view(bool)], minlength=len(stats)) == 0
        glyphs = _glyphs(labels, stats, height)[1] & (solid | clear)
    free: Array = np.ones(strong.shape, np.uint8)
    for x, y, w, h, _ in stats[glyphs].tolist():
        free[max(y - 1, 0) : y + h + 1, max(x - 1, 0) : x + w + 1] = 0
    level = _long(view.steps[1], free, 1, height, grain)
    crossings = cv2.dilate(cv2.morphologyEx(level, cv2.MORPH_CLOSE, _bar(RULE_GAP * height, 0)), _bar(5, 1))
    standing, standing_ink = _upright_lines(cv2.subtract(strong, cv2.dilate(level, square(1))), height)
    upright: Array = cv2.subtract(
        _long(view.steps[0], free, 0, height, grain, crossings), cv2.dilate(standing_ink, square(2))
    )
    ruled: Array = cv2.dilate(cv2.max(upright, level), square(1 + grain.lossy))
    ink: Array = strong & ~(ruled & free | upright | level | standing_ink)
    labels, stats = labelled(ink)
    _, _, widths, heights, areas = stats.T
    odd = (heights > TALLEST_WORDS * height) | ((heights > TALLEST_GLYPH * height) & (areas < 0.2 * widths * heights))
    odd[0] = False
    if areas[odd].sum() > MOST_CLUTTER * cv2.countNonZero(strong):
        return None
    if (gone := odd | _are_fringes(stats, ruled, height)).any():
        ink[gone[labels]] = 0
    phrases, dashed = _phrases(ink, upright, height)
    rules = (
        _segments(upright, 0, height),
        np.vstack([_clear_of(_segments(level, 1, height), phrases, height, grain.lossy), dashed]),
    )
    return Layout(
        view, height, rules, np.vstack([phrases, standing]), cv2.max(ink, standing_ink).view(bool), _boxes(stats[odd])
    )


def _sure_rules(view: View, height: float) -> Array:
    edges = (
        (cv2.dilate(steps, _bar(3, axis)) > INK_LEVELS // 3).view(np.uint8) for axis, steps in enumerate(view.steps)
    )
    upright, level = (
        cv2.morphologyEx(own, cv2.MORPH_OPEN, _bar(SURE_RULE[axis] * height, axis), borderValue=(0,))
        for axis, own in enumerate(edges)
    )
    return cv2.max(upright, level)


def _are_fringes(stats: Array, ruled: Array, height: float) -> Array:
    """Which components are slivers along a rule that wavers. A stroke of a letter has two edges, and is wider."""
    x, y, width, tall, _ = stats.T
    thin = (np.minimum(width, tall) <= 2) & (np.maximum(width, tall) > 0.6 * height)
    return np.asarray(thin & (cv2.dilate(ruled, square(1))[y + tall // 2, x + width // 2] > 0) if thin.any() else thin)


def _boxes(stats: Array) -> Array:
    """Round edges, each of which is marked on the pixel after it."""
    return np.hstack([stats[:, :2], stats[:, :2] + np.maximum(stats[:, 2:4] - 1, 0)]).astype(float)


def _glyphs(labels: Array, stats: Array, size: float = 0) -> tuple[float, Array]:
    """The height of the text, unless it is given, and which components are letters or words."""
    _, _, width, height, area = stats.T
    boxed, drawn = _boxed(labels, stats), np.arange(len(stats)) > 0
    lettered = (
        drawn
        & ~boxed
        & (height > 4)
        & (height < 0.4 * len(labels))
        & (area > 0.06 * width * height)
        & (height < 8 * width)
    )
    # The counters of letters have edges of their own, but small ones.
    heights = np.repeat(height[lettered], np.minimum(width, 2 * height)[lettered].clip(1, 60))
    size = size or (quantile(heights, 0.7) - 1 if len(heights) else max(6, min(labels.shape) / 36))
    thin = ((height < 0.45 * size + 1) & (width > 2 * size)) | ((width < 0.3 * height) & (height > 1.6 * size))
    corner = (area < 0.2 * width * height) & (area < 2.6 * (width + height))  # of two rules
    hollow = ((boxed | corner) & (height > 1.3 * size)) | ((width > 8 * size) & (area < 0.33 * width * height))
    return float(size), drawn & (height <= TALLEST_GLYPH * size) & ~thin & ~hollow


def _boxed(labels: Array, stats: Array) -> Array:
    """Which components run along the top and bottom of their box and are mostly empty, as the inside of a cell is."""
    x, y, width, height, area = stats.T
    boxed = (np.minimum(width, height) > 11) & (area < 0.35 * width * height)
    own = np.flatnonzero(boxed)
    xs = (x[own, None] + width[own, None] * np.array([0.04, 0.2, 0.37, 0.63, 0.8, 0.96])).astype(int)
    for rows in (y[own, None] + np.arange(2), (y + height - 1)[own, None] - np.arange(2)):
        boxed[own] &= (labels[rows[:, :, None], xs[:, None]] == own[:, None, None]).any(axis=1).mean(axis=1) > 0.8
    return np.asarray(boxed)


def _bar(length: float, axis: int) -> Array:
    """Upright for axis 0, and level for 1. Its length is odd, so that opening by it moves nothing."""
    return np.ones((int(length) | 1, 1)[:: 1 - 2 * axis], np.uint8)


def _long(steps: Array, free: Array, axis: int, height: float, grain: Grain, crossings: Array | None = None) -> Array:
    """The edges of rules. An edge breaks off at `crossings`, where other rules meet it, and is one all the same."""
    least, rough = int(grain.floor + RULE_LEVELS), grain.lossy
    if rough:  # JPEG's ringing comes and goes along a line, and a rule does not
        steps = cv2.erode(cv2.dilate(steps, _bar(3, 1 - axis)), _bar(3, axis))
    edges: Array = (steps > least).view(np.uint8)
    edges = cv2.morphologyEx(edges, cv2.MORPH_OPEN, _bar(3, axis))
    bridged = edges if crossings is None else cv2.max(edges, crossings)
    if rough and not axis:  # nor does a rule run through letters, as the ringing of a column of digits does
        bridged = cv2.min(bridged, cv2.dilate(free, _bar(7, 1)))
    long = cv2.morphologyEx(bridged, cv2.MORPH_OPEN, _bar(SURE_RULE[axis] * height, axis), borderValue=(0,))
    certain = cv2.min(edges, long)
    if axis and not rough:  # a short rule that the tops of letters touch
        sharp: Array = (steps > INK_LEVELS).view(np.uint8)
        certain = cv2.max(
            certain, cv2.morphologyEx(sharp, cv2.MORPH_OPEN, _bar(SURE_SHARP_RULE * height, 1), borderValue=(0,))
        )
    edges = cv2.morphologyEx(edges & free, cv2.MORPH_CLOSE, _bar(3, axis))
    shortest = max(SHORTEST_RULE * height + 1, 9 + 10 * rough)
    return cv2.max(cv2.morphologyEx(edges, cv2.MORPH_OPEN, _bar(shortest, axis), borderValue=(0,)), certain)


def _segments(lines: Array, axis: int, height: float) -> Array:
    """Each rule's edges together, through the rules that cross it."""
    joined = cv2.morphologyEx(lines, cv2.MORPH_CLOSE, _bar(RULE_GAP * height + 3, axis))
    boxes = [
        cv2.boundingRect(outline) for outline in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    ]
    return _boxes(np.array(boxes, int).reshape(-1, 4))


def _clear_of(rules: Array, phrases: Array, height: float, lossy: bool) -> Array:
    """Without the edges of words that touch a rule, and JPEG's echoes of words, which pass for short rules."""
    short = np.flatnonzero(rules[:, 2] - rules[:, 0] < SURE_SHARP_RULE * height)[:MOST_SHORT_RULES]
    own, margin = rules[short, None], np.array([-height, -0.7 * height if lossy else 1])
    inside = ((own[..., :2] >= phrases[:, :2] + margin) & (own[..., 2:] <= phrases[:, 2:] - margin)).all(axis=2)
    return np.delete(rules, short[inside.any(axis=1)], axis=0)


def is_upright_line(box: Array, height: float) -> bool:
    """Whether a box is that of writing which runs up or down."""
    return bool(box[3] - box[1] > max(UPRIGHT_LINE * height, 1.25 * (box[2] - box[0])))


def _upright_lines(ink: Array, height: float) -> tuple[Array, Array]:
    """The boxes of lines that are written upwards or downwards, as narrow columns' headings are, and their ink.

    Their letters are closer over each other than lines of level writing are, and have nothing close beside them.
    """
    stats = labelled(cv2.morphologyEx(ink, cv2.MORPH_CLOSE, _bar(LETTER_GAP * height, 0)))[1][1:]
    _, _, widths, lengths, areas = stats.T
    narrow = (widths > 0.55 * height) & (widths < 1.7 * height) & (areas > 0.35 * widths * lengths)
    tall = stats[narrow & (lengths > UPRIGHT_LINE * height + 1)]
    found, rest, side = [], ink.copy(), max(2, round(0.2 * height))
    for x, y, width, length, _ in tall[np.argsort(-tall[:, 3], kind="stable")[:MOST_UPRIGHT_LINES]].tolist():
        flanks = ink[y : y + length, max(x - side, 0) : x], ink[y : y + length, x + width : x + width + side]
        if not rest[y : y + length, x : x + width].any() or any(flank.any(axis=1).mean() > 0.2 for flank in flanks):
            continue
        if _is_rule(ink[y : y + length, x : x + width], height):
            continue
        left, right = max(x - side, 0), x + width + side
        words = cv2.morphologyEx(
            rest[:, left:right].max(axis=1, keepdims=True), cv2.MORPH_CLOSE, _bar(SPACE * height, 0)
        )
        top, bottom = next((a, b) for a, b in runs(words[:, 0] > 0).tolist() if a <= y + length // 2 < b)
        inset, down, wide, high = cv2.boundingRect(rest[top:bottom, left:right])
        found.append((left + inset, top + down, wide, high))
        rest[top:bottom, left:right] = 0
    return _boxes(np.array(found, int).reshape(-1, 4)), cv2.subtract(ink, rest)


def _is_rule(patch: Array, height: float) -> bool:
    """Whether a tall piece has an edge that runs its whole length, or is narrower than a letter for most of it."""
    rows = patch[patch.any(axis=1)]
    widths = rows.shape[1] - rows.argmax(axis=1) - rows[:, ::-1].argmax(axis=1)
    return bool(patch.mean(axis=0).max() > 0.97 or np.median(widths) < 0.5 * height)


def _phrases(ink: Array, upright: Array, height: float) -> tuple[Array, Array]:
    """Stretches of words that no rule divides, and the dashed rules among them."""
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, _bar(0.22 * height, 0))  # an i has a dot
    joined = cv2.max(cv2.subtract(cv2.dilate(joined, _bar(WORD_GAP * height, 1)), cv2.dilate(upright, _bar(3, 0))), ink)
    found = []
    for outline in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = cv2.boundingRect(outline)
        for top, bottom in _lines_in(ink[y : y + h, x : x + w], height):
            left, up, wide, high = cv2.boundingRect(ink[y + top : y + bottom, x : x + w])
            if wide:  # what was spread past a rule holds no ink
                found.append((x + left, y + top + up, wide, high))
    boxes = _attached(_boxes(np.array(found, int).reshape(-1, 4)), height)
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    dashed = (heights < 0.35 * height) & (widths > 3.5 * height)
    return boxes[
        ~dashed & ((heights > 0.45 * height) | ((widths > 0.28 * height) & (widths > 1.5 * heights) & (heights > 0)))
    ], boxes[dashed]


def _lines_in(patch: Array, height: float) -> list[tuple[int, int]]:
    """Lines whose descenders and ascenders touch are parted where there is least ink."""
    if len(patch) < 2 * height:
        return [(0, len(patch))]
    counts = patch.sum(axis=1)
    bands = [band for band in runs(counts > 0.25 * counts.mean()).tolist() if band[1] - band[0] > 0.5 * height]
    cuts = [a[1] + int(counts[a[1] : b[0]].argmin()) for a, b in pairwise(bands)]
    return list(zip([0, *cuts], [*cuts, len(patch)], strict=True))


def _attached(boxes: Array, height: float) -> Array:
    """With dots, accents, and the halves of a colon or an equals sign put into the phrase that they are by."""
    small, kept = np.flatnonzero(boxes[:, 3] - boxes[:, 1] < 0.45 * height), np.ones(len(boxes), bool)
    for k in small[boxes[small, 2] - boxes[small, 0] < 3.5 * height][:2000].tolist():
        gaps = np.maximum(boxes[:, :2] - boxes[k, 2:], boxes[k, :2] - boxes[:, 2:])
        near = kept & (gaps[:, 0] < 0.5 * height) & (gaps[:, 1] < 0.35 * height) & (np.arange(len(boxes)) != k)
        if near.any():
            other = np.flatnonzero(near)[gaps[near, 1].argmin()]
            boxes[other] = np.r_[np.minimum(boxes[other, :2], boxes[k, :2]), np.maximum(boxes[other, 2:], boxes[k, 2:])]
            kept[k] = False
    return np.asarray(boxes[kept])


def deskew(view: View) -> View:
    """Turned so that its level edges line up best, as those of a scanned page need."""
    ys, xs = np.divmod(
        np.flatnonzero(view.steps[1][:, ::4] > max(INK_LEVELS, view.grain.edge)), -(-view.pixels.shape[1] // 4)
    )
    # Most pictures are level, which shows at once: their edges keep to a few rows.
    rows = np.bincount(ys, minlength=1)
    if len(xs) < 50 or (rows.max() > LEVEL_ROW * view.pixels.shape[1] / 4 and not view.grain.lossy):
        return view
    xs, ys = 4 * xs[:: 1 + len(xs) // 2500], ys[:: 1 + len(ys) // 2500]

    def sharpness(slope: float) -> float:
        places = ys - slope * xs
        counts = np.bincount((places - places.min() + 0.5).astype(int))
        return float(counts @ counts + counts[1:] @ counts[:-1])

    coarse = max(np.tan(np.radians(np.linspace(-MOST_SKEW_DEGREES, MOST_SKEW_DEGREES, 29))), key=sharpness)
    slope = max(coarse + np.linspace(-0.006, 0.006, 13), key=sharpness)
    if sharpness(slope) < LEAST_SKEW_GAIN * sharpness(0):
        return view
    height, width = view.pixels.shape[:2]
    cos, sin = np.array([1, slope]) / np.hypot(1, slope)
    turn = (
        shift(width / 2, height / 2)
        @ np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        @ shift(-width / 2, -height / 2)
    )
    return View(resampled(view.pixels, turn, (width, height)), view.to_source @ turn, view.grain, False, True)
