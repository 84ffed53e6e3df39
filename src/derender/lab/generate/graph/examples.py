"""Painted pictures as batches for the diagram networks."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from random import Random

import cv2
import numpy as np

from derender.lab.generate.graph.paint.any import DRAWN, STRANGER, paint
from derender.lab.generate.graph.paint.canvas import PLANES, Array
from derender.lab.generate.graph.paint.sheet import Sheet
from derender.vision.diagram.classes import THUMBNAIL_SIDE_PX
from derender.vision.diagram.inputs import as_input

SHARES = {
    "flowchart": 24, "bpmn": 22, "class": 10, "state": 4, "network": 4, "knowledge": 2, "neural": 1, "er": 4,
    "sequence": 5, "mindmap": 3, "tree": 3,
}  # fmt: skip
WITH_DRAWN = {DRAWN: 80, **SHARES}
STRANGERS = 0.06, 0.35  # the share of pictures that are no diagram, for the parser and for the thumbnail classifier
CROP_PX = 352
CROPS = 3  # the most from one picture, which costs as much to paint as that many cost to learn from


def parser_batch(seed: str, count: int, shares: Mapping[str, int] = SHARES) -> list[Array]:
    """The input, (N, 3, H, W), and its planes, (N, len(PLANES), H, W)."""
    rng = Random(seed)
    inputs: list[Array] = []
    targets: list[Array] = []
    for sheet in _sheets(rng, shares, STRANGERS[0]):
        pixels = sheet.picture()
        layers = cv2.merge([*cv2.split(pixels), *(sheet.canvas.planes[name] for name in PLANES)])
        ground = np.array([*sheet.look.ground, *[0] * len(PLANES)], np.uint8)
        wanted = min(CROPS, math.ceil(pixels.size / 3 / CROP_PX**2), count - len(inputs)) if sheet.notation else 1
        for _ in range(wanted):
            crop = max((_crop(layers, CROP_PX, rng, ground) for _ in range(2)), key=_busyness)
            inputs.append(_recoloured(crop[..., :3], rng))
            targets.append(crop[..., 3:].transpose(2, 0, 1))
        if len(inputs) == count:
            break
    return [np.stack(inputs), np.stack(targets)]


def thumbnail_batch(seed: str, count: int) -> list[Array]:
    """Thumbnails, and for each whether it is a diagram, and the log of its text's size in pixels."""
    rng = Random(seed)
    inputs, facts = [], []
    for _, sheet in zip(range(count), _sheets(rng, WITH_DRAWN, STRANGERS[1]), strict=False):
        pixels = sheet.picture()
        scale = min(1.0, THUMBNAIL_SIDE_PX / math.sqrt(pixels.size / 3)) * rng.choice([1, 1, rng.uniform(0.4, 1.2)])
        small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        inputs.append(_recoloured(_crop(small, THUMBNAIL_SIDE_PX, rng, np.array(sheet.look.ground)), rng))
        facts.append([bool(sheet.notation), math.log(sheet.look.em * scale)])
    return [np.stack(inputs), np.array(facts, np.float32)]


def _sheets(rng: Random, shares: Mapping[str, int], strangers: float) -> Iterator[Sheet]:
    while True:
        sort = STRANGER if rng.random() < strangers else rng.choices(list(shares), list(shares.values()))[0]
        try:
            yield paint(sort, rng.getrandbits(48), wild=True)
        except (ValueError, IndexError, cv2.error):  # A wild look can leave no room for what it asks.
            continue


def _crop(layers: Array, side: int, rng: Random, ground: Array) -> Array:
    """A square from anywhere, filled out with `ground` where the picture is smaller."""
    square = np.empty((side, side, layers.shape[2]), np.uint8)
    square[:] = ground
    y, x = (
        min(max(0, rng.randint(-side // 4, max(0, size - 3 * side // 4))), max(0, size - side))
        for size in layers.shape[:2]
    )
    part = layers[y : y + side, x : x + side]
    top, left = (rng.randint(0, side - size) for size in part.shape[:2])
    square[top : top + part.shape[0], left : left + part.shape[1]] = part
    return square


def _busyness(crop: Array) -> int:
    """How much of it is text or edges. Bare ground teaches little."""
    return sum(int(np.count_nonzero(crop[::4, ::4, 3 + PLANES.index(name)])) for name in ("role", "mark"))


def _recoloured(pixels: Array, rng: Random) -> Array:
    """(H, W, 3) bytes to a network's input, with the channels shuffled and the contrast changed."""
    gain = (rng.uniform(0.45, 1) if rng.random() < 0.2 else 1) * (-1 if rng.random() < 0.06 else 1)
    levels = as_input(np.ascontiguousarray(pixels))[0, rng.sample(range(3), 3)]
    return np.asarray(levels * gain + (1 - abs(gain)) * rng.uniform(-1, 1), np.float32)
