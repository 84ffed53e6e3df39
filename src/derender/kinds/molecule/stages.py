"""For `--debug`: what the network saw of a molecule, and the ink that its reading accounts for."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

from derender.kinds.molecule.network.channels import PEAK_STRIDE
from derender.kinds.molecule.sections import Profiler
from derender.kinds.molecule.sight import Sight
from derender.kinds.molecule.structure import Molecule
from derender.kinds.molecule.verify.ink import accounted_for
from derender.scene.base import Array

# Of each of the network's strokes after the first, which is none.
STROKE_COLOURS = np.array(
    [
        (0, 160, 0),
        (0, 80, 255),
        (130, 0, 200),
        (0, 190, 190),
        (255, 120, 0),
        (255, 0, 160),
        (150, 150, 0),
        (130, 70, 0),
        (220, 0, 0),
    ]
)


def draw_stages(molecule: Molecule, sight: Sight) -> Iterator[tuple[str, Array]]:
    maps = sight.maps(molecule.scale)
    pale = np.repeat(255 - maps.seen[..., None] // 3, 3, axis=2).astype(np.float32)
    heat = cv2.resize(maps.heat.transpose(1, 2, 0), None, fx=PEAK_STRIDE, fy=PEAK_STRIDE)
    yield "molecule-peaks", (pale * (1 - heat.sum(2, keepdims=True).clip(0, 1)) + 230 * heat).astype(np.uint8)
    rows, columns = np.indices(maps.seen.shape) + 0.5
    probabilities = maps.fields_at(columns + 1j * rows)[..., : 1 + len(STROKE_COLOURS)]
    yield "molecule-bonds", (pale * probabilities[..., :1] + probabilities[..., 1:] @ STROKE_COLOURS).astype(np.uint8)
    profiler = Profiler(sight.ink, molecule)
    tints = np.where(accounted_for(molecule, profiler)[..., None], (215, 240, 215), (255, 255, 255))
    yield "molecule-ink", (tints * (1 - profiler.darkness[..., None] / 255)).astype(np.uint8)
