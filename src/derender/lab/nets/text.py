"""The quick text recogniser: a convolutional network that is trained with CTC (Graves et al., 2006)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor, nn

from derender.lab.generate.lettering.materials import fonts
from derender.lab.generate.lettering.strips import Labelled, labelled_strip
from derender.lab.nets.recipe import Recipe
from derender.scene.base import Array
from derender.vision.text.quick import ALPHABET, OTHER, STEP_PX, WEIGHTS
from derender.vision.text.recogniser import STRIP_HEIGHT_PX

ROW_PX, GAP_PX = 1536, 32  # lines are laid end to end, so that no time goes on padding
CHANNELS = 128


class LineNetwork(nn.Module):
    """(N, 1, 48, W) coverage to (N, W / 4, classes) scores. It sees about three characters to either side."""

    def __init__(self) -> None:
        super().__init__()

        def layer(
            before: int, after: int, size: tuple[int, int], stride: tuple[int, int], pad: tuple[int, int]
        ) -> nn.Module:
            return nn.Sequential(
                nn.Conv2d(before, after, size, stride, pad, bias=False), nn.BatchNorm2d(after), nn.ReLU()
            )

        self.stem = nn.Sequential(
            layer(1, 16, (4, 4), (2, 2), (1, 1)),
            layer(16, 32, (4, 4), (2, 2), (1, 1)),
            layer(32, 48, (3, 3), (2, 1), (1, 1)),
            layer(48, 64, (3, 3), (2, 1), (1, 1)),
            layer(64, CHANNELS, (3, 1), (1, 1), (0, 0)),
        )
        self.context = nn.ModuleList(layer(CHANNELS, CHANNELS, (1, 5), (1, 1), (0, 2)) for _ in range(5))
        self.head = nn.Conv2d(CHANNELS, len(ALPHABET), 1)

    def forward(self, strips: Tensor) -> tuple[Tensor]:
        features = self.stem(strips)
        for layer in self.context:
            features = features + layer(features)
        return (self.head(features)[:, :, 0].transpose(1, 2),)


def _row(lines: Iterator[Labelled]) -> tuple[Array, Array]:
    """Pixels, and each step's class. A character is named at its centre, by which its glyph is later cut out."""
    pixels, classes = np.zeros((STRIP_HEIGHT_PX, ROW_PX), np.uint8), np.zeros(ROW_PX // STEP_PX, np.uint8)
    start = 0
    while start + (one := next(lines)).pixels.shape[1] <= ROW_PX:
        width, last = one.pixels.shape[1], -2
        pixels[:, start : start + width] = one.pixels
        for k, (character, place) in enumerate(zip(one.text, one.places, strict=True)):
            doubled = k > 0 and character == one.text[k - 1] != OTHER  # CTC needs a blank between the two
            last = min(max(int(place // STEP_PX), last + 1 + doubled, 0), width // STEP_PX - 1)
            classes[start // STEP_PX + last] = ALPHABET.index(character)
        start += width + GAP_PX
    # The network must know both ends of a strip, so every other row or so ends where its last line does.
    spare = (ROW_PX - start + GAP_PX) * (len(one.text) % 2)
    return np.roll(pixels, spare, 1), np.roll(classes, spare // STEP_PX)


def batch(seed: str, count: int) -> tuple[Array, Array]:
    rng = Random(seed)
    lines = iter(lambda: labelled_strip(rng), None)
    pixels, classes = zip(*(_row(lines) for _ in range(count)), strict=True)
    return np.stack(pixels)[:, None] * np.float32(1 / 255), np.stack(classes).astype(np.int64)


def losses(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, Tensor]:
    """CTC over the paths that name each character within a step of its centre."""
    (scores,), (classes,) = outputs, targets
    near = nn.functional.max_pool1d(nn.functional.one_hot(classes, len(ALPHABET)).transpose(1, 2).float(), 3, 1, 1)
    near[:, 0] = 1
    logs = scores.log_softmax(2) - 30 * (1 - near.transpose(1, 2))
    # PyTorch's gradient holds only for odds that sum to 1, so the share that was ruled out is added apart.
    kept = logs.logsumexp(2, keepdim=True)
    steps, counts = torch.full((len(classes),), classes.shape[1]), (classes > 0).sum(1)
    paths = nn.functional.ctc_loss((logs - kept).transpose(0, 1), classes[classes > 0], steps, counts, 0, "sum", True)
    return {"characters": (paths - kept.sum()) / counts.sum()}


def scores(outputs: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, float]:
    read, true = outputs[0].argmax(2).flatten().unique_consecutive(), targets[0].flatten()
    errors = Levenshtein.distance(read[read > 0].tolist(), true[true > 0].tolist())
    return {"characters_right": 1 - errors / int((true > 0).sum())}


RECIPE = Recipe(WEIGHTS, ("scores",), LineNetwork, batch, losses, scores, lambda: sorted({f.stem for f in fonts()}))
