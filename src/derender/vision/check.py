"""Checking a scene: draw it again from its shapes alone, and compare with the picture."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from derender.draw.raster import rasterise
from derender.scene.base import Array, Box, Problem
from derender.scene.ends import shaft
from derender.scene.model import Scene
from derender.scene.outline import as_complex, outline
from derender.scene.shapes import Grid, Line, Network, Polygon, Shape
from derender.vision.blobs import NO_BLOB, Blob, Blobs, mask_of
from derender.vision.colour.layers import Layers
from derender.vision.colour.mixing import norm
from derender.vision.fit.geometry import resample, unit
from derender.vision.parts import ROUGH_ERROR_PX, Part
from derender.vision.pixels import Window, channel_gaps, components, grow, lookup, quantile, runs
from derender.vision.shading import shaded

# A pixel is wrong if it is beyond every colour within a pixel of it in the other picture, by a few levels and by
# this share of the contrast there. Half covers the two ways in which a hairline can fall on the pixels.
CONTRAST_SHARE = 0.47
RINGING_SHARE = 0.15
FLAT_LEVELS = 14
SEAM_SHARE = 0.3  # of the background that may show where two anti-aliased shapes abut
LEAST_FAULT_PX = 6  # fewer wrong pixels together are a blunted corner, or where two colours blend
JOIN_REACH = 0.6  # in line widths, from a corner; a round or bevelled join ends within half of one
SHARPEST_RADIANS = 0.05
CHUNK = 50_000
MOST_PLACES = 8  # problems of one kind that are listed one by one


@dataclass(frozen=True)
class Verdict:
    """How well the scene redraws the picture. With no problems, it has earned `checked`."""

    explained: float
    problems: tuple[Problem, ...]


def redraw(scene: Scene, size: tuple[int, int], blur: float = 0) -> Array:
    """The scene's shapes in pixels. Text is checked by recognition, and is left out."""
    pixels = rasterise(scene.shapes, scene.background, size)
    return cv2.GaussianBlur(pixels, (0, 0), blur) if blur else pixels


def wrong_pixels(layers: Layers, redrawn: Array) -> Array:
    """Where either picture has a colour that the other has nowhere near."""
    picture, reach = layers.pixels, 1 + (layers.quality.blur > 1)
    least, background = FLAT_LEVELS + 1.2 * layers.quality.noise, layers.palette[layers.background]
    wrong = np.greater(channel_gaps(picture, redrawn), int(least))
    # On the picture's rim the colour beyond an edge is not seen, and neither is the contrast that excuses a miss.
    wrong[:reach], wrong[-reach:], wrong[:, :reach], wrong[:, -reach:] = False, False, False, False
    suspects = np.flatnonzero(wrong)
    steps = np.arange(-reach, reach + 1)
    around = (steps[:, None] * wrong.shape[1] + steps).reshape(-1, 1)
    for at in np.split(suspects, np.arange(CHUNK, len(suspects), CHUNK)):
        a, b = (np.take(image.reshape(-1, 3), at + around, axis=0).astype(np.int16) for image in (picture, redrawn))
        low_a, high_a, low_b, high_b, a, b = a.min(0), a.max(0), b.min(0), b.max(0), a[len(a) // 2], b[len(b) // 2]
        missed, invented = (
            np.maximum(v - high, low - v).max(axis=1) for v, low, high in ((a, low_b, high_b), (b, low_a, high_a))
        )
        contrast_a, contrast_b = (high_a - low_a).max(axis=1), (high_b - low_b).max(axis=1)
        contrast = np.maximum(contrast_a, contrast_b)
        seam = np.minimum(np.abs(a - background).max(axis=1), np.abs(b - background).max(axis=1))
        floor = least + SEAM_SHARE * seam * (contrast > 40) * (contrast < 160)
        # Where the other picture is flat, it has no edge that could merely have fallen differently on the pixels.
        slack_a, slack_b = (
            np.clip(v, RINGING_SHARE * contrast, CONTRAST_SHARE * contrast) for v in (contrast_a, contrast_b)
        )
        wrong.ravel()[at] = (missed > floor + slack_b) | (invented > floor + slack_a)
    return wrong


def check_scene(scene: Scene, blobs: Blobs, read: Sequence[Blob], unread: Sequence[Blob]) -> Verdict:
    """`read` and `unread` are the blobs of text."""
    layers = blobs.layers
    size = layers.frame.x1, layers.frame.y1
    redrawn = redraw(scene, size, layers.quality.blur)
    wrong = wrong_pixels(layers, redrawn)
    _excuse_joins(wrong, scene, layers)
    _excuse_text(wrong, scene, blobs, [*read, *unread])
    for shape in (shape for shape in scene.shapes if shape.dash):
        part = Part(shape, (), 0)
        window = part.window.within(layers.frame)
        agree = _dashes_agree(shape, blobs)
        part.stamp(wrong.view(np.uint8)[window.slices], window, value=int(not agree), grown=3 * agree)
    faults = list(_faults(wrong))
    free = [shape.box for shape in scene.shapes if shape.type == "region"]
    rough = [shape.box for shape in scene.shapes if shape.error >= ROUGH_ERROR_PX and shape.type != "region"]
    explained = _explained(layers, wrong, _shown(scene, size) if free else None, unread)
    problems = [
        *_listed("unexplained_ink", "The shapes do not redraw the picture here", faults),
        *_listed("free_outline", "No simple shape fits, so this is a traced outline", free),
        *_listed("rough_fit", "This shape only roughly follows its ink, and may be another", rough),
        *_listed("loose_joint", "Two line ends almost meet here, and may be one line or outline", _loose_joints(scene)),
        *_listed(
            "shading", "Colour shades gradually here, so some shapes may be only its bands", shaded(layers, redrawn)
        ),
    ]
    return Verdict(round(explained, 4), tuple(problems))


def _explained(layers: Layers, wrong: Array, traced: Array | None, unread: Sequence[Blob]) -> float:
    """The share of the ink that is neither wrong, nor under a free outline, nor unread text."""
    if traced is None and not unread and not wrong.any():
        return 1.0
    unearned = np.zeros(wrong.shape, bool) if traced is None else traced
    for blob in unread:
        unearned[blob.window.slices] |= blob.mask
    ink = layers.label != layers.background
    return 1 - int(np.count_nonzero((unearned & ink) | wrong)) / max(1, int(np.count_nonzero(ink | wrong)))


def _excuse_joins(wrong: Array, scene: Scene, layers: Layers) -> None:
    """Renderers differ in how much of a corner they paint, so bare background there is no fault."""
    if np.count_nonzero(wrong) < LEAST_FAULT_PX:
        return
    for shape in scene.shapes:
        for corner, tip in _corners(shape):
            reach = JOIN_REACH * shape.line_width + 1 if shape.stroke else 1
            at = Window.around(np.array([corner, tip]), math.ceil(reach)).within(layers.frame).slices
            if wrong[at].any():
                wrong[at] &= layers.label[at] != layers.background


def _corners(shape: Shape) -> Iterator[tuple[complex, complex]]:
    """Each corner, and the far end of its mitre, or of the sliver in which a fill is under a pixel wide."""
    if isinstance(shape, Network | Grid):
        yield from ((end, end) for line in outline(shape) for end in line.tolist())
    elif isinstance(shape, Line | Polygon):
        points = as_complex(shape.vertices)
        points = np.r_[points[-1], points, points[0]] if isinstance(shape, Polygon) else points
        sides = unit(np.diff(points))
        narrow = np.maximum(np.abs(sides[:-1] + sides[1:]), SHARPEST_RADIANS)
        length = np.minimum(shape.line_width / narrow, 5 * shape.line_width) if shape.stroke else -1 / narrow
        tips = points[1:-1] + unit(sides[:-1] - sides[1:]) * length
        yield from zip(points[1:-1].tolist(), tips.tolist(), strict=True)


def _excuse_text(wrong: Array, scene: Scene, blobs: Blobs, written: Sequence[Blob]) -> None:
    reach = 2 + int(2 * blobs.layers.quality.blur)
    for blob in written:
        window = blob.window.grown(reach).within(blobs.layers.frame)
        wrong[window.slices] &= ~grow(mask_of([blob], window), reach)
    # The faintest strokes of small print make no blob, and are taken for its background.
    for x0, y0, x1, y1 in (text.box for text in scene.texts):
        at = Window.around(np.array([complex(x0, y0), complex(x1, y1)]), 1).within(blobs.layers.frame).slices
        if wrong[at].any():
            wrong[at] &= blobs.index[at] != np.bincount(blobs.index[at].ravel() + 1).argmax() - 1


def _dashes_agree(shape: Shape, blobs: Blobs) -> bool:
    """A pattern's phase depends on where the pen began, so dashes are checked by their number, share and gaps."""
    layers, (dash, gap) = blobs.layers, shape.dash or (1, 0)
    points, directions = resample(shaft(shape)[0], 0.5)
    across = points + 0.5j * directions * np.array([[-1], [0], [1]])
    pixels = np.stack([lookup(layers.pixels[..., channel], across, 0) for channel in range(3)], axis=-1)
    off = norm(pixels - np.array(shape.stroke, np.float32)).min(axis=0)
    inked = off < (quantile(off, 0.1) + quantile(off, 0.9)) / 2
    bare = ~inked & (lookup(blobs.index, points, 0) == NO_BLOB)
    expected = len(points) / 2 / (dash + gap)
    return bool(
        quantile(off, 0.1) < 0.5 * quantile(off, 0.9)
        and np.diff(runs(bare)).max(initial=0) / 2 < 2 * gap + 3
        and abs(inked.mean() - (dash + shape.line_width * (shape.cap == "round")) / (dash + gap)) < 0.3
        and abs(len(runs(inked)) - expected) < 1.5 + 0.3 * expected
    )


def _faults(wrong: Array) -> Iterator[Box]:
    """The boxes of clumps of wrong pixels. Those of pixels that are strewn about are cleared."""
    if np.count_nonzero(wrong) < LEAST_FAULT_PX:
        wrong[:] = False
        return
    labels, windows, _ = components(grow(wrong))
    counts = np.bincount(labels[wrong], minlength=len(windows) + 1)
    wrong &= np.take(counts >= LEAST_FAULT_PX, labels)
    for number in np.flatnonzero(counts >= LEAST_FAULT_PX).tolist():
        window: Window = windows[number - 1]
        yield float(window.x0), float(window.y0), float(window.x1), float(window.y1)


def _shown(scene: Scene, size: tuple[int, int]) -> Array:
    """The pixels where a free outline is on top."""
    shapes = []
    for shape in scene.shapes:
        level = (255, 255, 255) if shape.type == "region" else (0, 0, 0)
        shapes.append(shape.model_copy(update={"fill": shape.fill and level, "stroke": shape.stroke and level}))
    return np.greater(redraw(Scene(background=(0, 0, 0), shapes=tuple(shapes)), size)[..., 0], 64)


def _loose_joints(scene: Scene) -> list[Box]:
    """A redraw cannot see wrong grouping. Two ends of like lines that all but meet are the usual sign of it."""
    lines = [shape for shape in scene.shapes if isinstance(shape, Line) and not shape.dash]
    ends = [(line, complex(*line.vertices[k])) for line in lines for k in (0, -1) if line.ends[k] is None]
    places = np.array([at for _, at in ends])
    boxes = []
    for k, (line, at) in enumerate(ends):
        reach = 1.5 + line.line_width
        near = [j for j in np.flatnonzero(np.abs(places - at) < reach).tolist() if j != k]
        if len(near) == 1 and near[0] > k:
            other = ends[near[0]][0]
            alike = np.abs(np.subtract(line.stroke or 0, other.stroke or 0)).max() < 40
            if (
                alike
                and abs(line.line_width - other.line_width) < 0.4 * line.line_width
                and (line is not other or line.type == "path")
            ):
                boxes.append((at.real - reach, at.imag - reach, at.real + reach, at.imag + reach))
    return [cast(Box, tuple(round(v, 1) for v in box)) for box in boxes]


def _listed(code: str, message: str, boxes: list[Box]) -> list[Problem]:
    """A problem for each of the largest places, and one for all the rest."""
    boxes = sorted(boxes, key=lambda box: -(box[2] - box[0] + 1) * (box[3] - box[1] + 1))
    problems = [Problem(code=code, message=f"{message}.", box=box, affects="values") for box in boxes[:MOST_PLACES]]
    if rest := boxes[MOST_PLACES:]:
        x0, y0, x1, y1 = zip(*rest, strict=True)
        box = min(x0), min(y0), max(x1), max(y1)
        problems.append(
            Problem(code=code, message=f"{message}, in {len(rest)} more places.", box=box, affects="values")
        )
    return problems
