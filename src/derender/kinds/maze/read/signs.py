"""Words and coloured arrows outside a maze's openings, which tell the way in from the way out."""

from __future__ import annotations

import numpy as np

from derender.kinds.maze.read.marks import HUES, ROLES
from derender.kinds.maze.structure import STEPS, Maze, Opening
from derender.scene.boxes import midpoint
from derender.scene.colours import as_colour, colour_name
from derender.vision.evidence import Evidence
from derender.vision.pixels import Window, frame_of

REACH_PX, CLEAR_PX = 64, 3  # how far outside the wall a sign is looked for, and how near
INK_LEVELS, LEAST_INK_PX = 80, 12


def sign_at(evidence: Evidence, maze: Maze, opening: Opening, wall_px: float) -> float:
    """Above 0 for a way in, below 0 for a way out, and 0 if nothing is written there."""
    from derender.vision.text.boxes import recognise_box

    pixels, box = evidence.picture.pixels, maze.box_round(opening.cell)
    outward, pitch = complex(*STEPS[opening.side][::-1]), box[2] - box[0]
    near = complex(*midpoint(box)) + outward * (pitch / 2 + wall_px / 2 + CLEAR_PX)
    wide = 1j * outward * (REACH_PX if outward.imag else max(pitch, REACH_PX / 3))
    far = near + outward * REACH_PX * (0.6 if outward.imag else 1.3)
    window = Window.around(np.array([near - wide, far + wide])).within(frame_of(pixels))
    if min(window.shape) < 2 * CLEAR_PX:
        return 0
    patch = pixels[window.slices].astype(np.float32)
    inked = np.abs(patch - np.median(patch, axis=(0, 1))).max(axis=2) > INK_LEVELS
    if inked.sum() < LEAST_INK_PX:
        return 0
    read = recognise_box(pixels, midpoint(window), *window.shape[::-1], 0, evidence.ocr_model)
    word = "".join(filter(str.isalpha, read[0].text)).upper() if read else ""
    return 2 * ROLES.get(word, 0) + HUES.get(colour_name(as_colour(np.median(patch[inked], axis=0))).split()[-1], 0.0)
