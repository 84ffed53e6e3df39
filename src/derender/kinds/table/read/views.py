"""The ways to look at a picture for a table: deskewed, turned if it is set sideways, and with a watermark taken out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.evidence import Evidence
from derender.vision.lattice.frames import View, labelled
from derender.vision.lattice.layout import INK_LEVELS, deskew
from derender.vision.pixels import square
from derender.vision.text.boxes import recognise_box

LEAST_FRAME = 0.1  # of the picture, for a frame to show how the page is turned
LABEL_ROOM_PX = 120  # round a frame, and a tenth of its size more
LEAST_GLYPHS, MOST_GLYPHS = 12, 400  # by which the direction of the writing is told
SIDEWAYS = 0.75  # of the letters, whose nearest neighbour is above or below
TRIAL_WORDS = 6
PALE = 0.55  # of the writing's contrast: a watermark has less, so that the writing shows through it
FAINT_LEVELS = 12
WATERMARK_HEIGHTS = 2.5  # text heights: its letters are larger
LONGEST_STROKE = 12  # text heights, level or upright, of a watermark
LONG_RULE, LEAST_RULE_EDGES = 0.5, 5  # of the width, and the edges of such rules that the barest table has
RULED = 0.7  # of a piece's edge: so much of a rule's or a fill's is level or upright


def views_of(evidence: Evidence) -> Iterator[View]:
    """The page as its largest frame shows it to lie, or else as its lines of writing do."""
    lattices = evidence.lattices
    frames = [one for one in lattices.main_frames if one.framed and one.area > LEAST_FRAME * lattices.grey.size]
    for frame in [one for one in frames if not one.upright][:2]:
        view = lattices.view(frame)
        yield view.widened(lattices.pixels, LABEL_ROOM_PX + min(view.pixels.shape[:2]) // 10)
    whole = lattices.whole
    yield deskew(_turned(whole, quarters) if (quarters := _quarter_turns(evidence)) else whole)


def _turned(view: View, quarters: int) -> View:
    """Clockwise by one quarter of a turn, or by three."""
    height, width = view.pixels.shape[:2]
    back = [[0, 1, 0], [-1, 0, height], [0, 0, 1]] if quarters == 1 else [[0, -1, width], [1, 0, 0], [0, 0, 1]]
    pixels = np.ascontiguousarray(np.rot90(view.pixels, -quarters))
    return View(pixels, view.to_source @ np.array(back, float), view.grain, framed=False)


def _quarter_turns(evidence: Evidence) -> int:
    """The clockwise turns that make most of the writing level: 0, 1 or 3."""
    if texts := evidence.lettering.texts:
        letters = np.bincount([round(-text.angle / 90) % 4 for text in texts], [len(text.text) for text in texts], 4)
        return next((quarters for quarters in (1, 3) if letters[quarters] > SIDEWAYS * letters.sum()), 0)
    ink = (cv2.max(*evidence.lattices.whole.steps) > INK_LEVELS).view(np.uint8)
    stats = labelled(ink)[1][1:]
    sizes = stats[:, 2:4].max(axis=1)
    glyphs = stats[(stats[:, 2:4].min(axis=1) > 3) & (sizes < 0.15 * max(ink.shape))]
    if len(glyphs) < LEAST_GLYPHS or _share_stacked(glyphs) < SIDEWAYS:
        return 0
    words = labelled(cv2.dilate(_only(ink.shape, glyphs), np.ones((int(np.median(glyphs[:, 2])) // 2 | 1, 1))))[1][1:]
    words = words[np.argsort(-words[:, 3], kind="stable")[:TRIAL_WORDS]]

    def legibility(angle: float) -> float:
        pixels, model = evidence.picture.pixels, evidence.ocr_model
        read = (
            recognise_box(pixels, (x + w / 2, y + h / 2), h, w + 1, angle, model) for x, y, w, h, _ in words.tolist()
        )
        return sum(found[0].probability * len(found[0].text) for found in read if found)

    return 1 if legibility(-90) >= legibility(90) else 3


def _share_stacked(glyphs: Array) -> float:
    """Of the letters that have a close neighbour, those whose nearest is above or below and not beside them."""
    low, high = glyphs[:, :2], glyphs[:, :2] + glyphs[:, 2:4]
    own = slice(None, None, 1 + len(glyphs) // MOST_GLYPHS)
    gaps = np.maximum(low[own, None] - high, low - high[own, None])  # across and down; negative where they overlap
    apart = np.where(gaps.max(axis=2) < -2, np.inf, gaps.max(axis=2))
    nearest = gaps[np.arange(len(gaps)), apart.argmin(axis=1)][apart.min(axis=1) < 0.4 * glyphs[own, 2:4].min(axis=1)]
    return float(np.mean(nearest[:, 1] > nearest[:, 0])) if len(nearest) >= LEAST_GLYPHS / 2 else 0.0


def _only(shape: tuple[int, ...], stats: Array) -> Array:
    mask = np.zeros(shape, np.uint8)
    for x, y, width, height, _ in stats.tolist():
        mask[y : y + height, x : x + width] = 1
    return mask


def has_rules(view: View) -> bool:
    """Whether it has a few long, level rules, which is quick to tell."""
    edged = (view.steps[1][:, ::4] > INK_LEVELS).mean(axis=1)
    return int(np.count_nonzero(edged > LONG_RULE)) >= LEAST_RULE_EDGES


def without_watermark(view: View) -> View | None:
    """None unless large, pale letters or a logo lie across writing that is much darker than they are."""
    grey = cv2.cvtColor(view.pixels, cv2.COLOR_RGB2GRAY)
    paper = int(np.median(grey[::4, ::4]))
    depth = cv2.subtract(np.full_like(grey, paper), grey)
    if not (inked := depth[depth > FAINT_LEVELS]).size:
        return None
    full = float(np.quantile(inked, 0.98))
    glyphs = labelled((depth > PALE * full).view(np.uint8))[1][1:]
    if len(heights := glyphs[glyphs[:, 3] > 4, 3]) < LEAST_GLYPHS:
        return None
    height = float(np.quantile(heights, 0.6))
    # A stroke's soft edge is pale too, but it is not flat.
    flat = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, square(1)) < FAINT_LEVELS
    pale = (flat & (depth > FAINT_LEVELS) & (depth < PALE * full)).view(np.uint8)
    labels, stats = labelled(cv2.morphologyEx(pale, cv2.MORPH_CLOSE, square(round(0.4 * height))))
    large = (
        k
        for k in np.flatnonzero(stats[:, 2:4].min(axis=1) > height).tolist()
        if k and max(stats[k, 2:4]) > WATERMARK_HEIGHTS * height
    )
    marks = [k for k in large if not _is_ruled(labels, k, stats[k])]
    if not marks:
        return None
    mark = np.isin(labels, marks) & pale.view(bool)
    tone = float(np.quantile(depth[mark], 0.9)) + FAINT_LEVELS / 2
    # Its thin strokes have no flat middle, so all ink of its tone goes, as far as any piece of that tone lies.
    alike = (pale.view(bool) & (np.abs(depth - tone) < 1.5 * FAINT_LEVELS)).view(np.uint8)
    reach = cv2.fillConvexPoly(np.zeros_like(alike), cv2.convexHull(cv2.findNonZero(alike | mark)), (1,))
    near = cv2.distanceTransform(1 - reach, cv2.DIST_C, 3) < WATERMARK_HEIGHTS * height
    rules = (cv2.morphologyEx(depth, cv2.MORPH_OPEN, np.ones(bar, np.uint8)) for bar in _rule_bars(depth.shape, height))
    kept = np.maximum((depth - tone).clip(0) * full / (full - tone), cv2.max(*rules))
    cleared = (paper - kept).clip(0, 255).astype(np.uint8)
    return replace(view, pixels=np.where(near[..., None], cleared[..., None], view.pixels))


def _rule_bars(shape: tuple[int, ...], height: float) -> list[tuple[int, int]]:
    """The shapes of a level and an upright line that are longer than any stroke of a watermark."""
    down, across = (round(min(LONGEST_STROKE * height, 0.5 * side)) | 1 for side in shape)
    return [(1, across), (down, 1)]


def _is_ruled(labels: Array, index: int, stats: Array) -> bool:
    """Whether a piece's outline runs level and upright, as that of shaded cells does."""
    x, y, width, height, _ = stats.tolist()
    piece = (labels[y : y + height, x : x + width] == index).view(np.uint8)
    outline = max(cv2.findContours(piece, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)[:, 0]
    steps = np.abs(outline - np.roll(outline, 1, axis=0))
    straight = steps.max(axis=1)[(steps.min(axis=1) == 0) & (steps.max(axis=1) > 6)]
    return bool(straight.sum() > RULED * steps.max(axis=1).sum())
