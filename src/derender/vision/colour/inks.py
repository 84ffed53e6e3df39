"""The colours of ink too thin to have a flat pixel: lines, text and tiny marks.

Such a pixel lies on a ray from its background to its ink. All connected stretches of thin ink are worked on at once:
in each round, each picks the ray that explains most of its pixels, and takes the far end as the colour.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from derender.scene.base import Array
from derender.vision.colour.flats import MOST_COLOURS, UNKNOWN
from derender.vision.colour.mixing import OVERSHOOT, along, among, norm

AT_ONCE = 64  # colours that are compared with the palette
MOST_ROUNDS = 16  # colours in one tangle
TRIALS = 6  # rays that each stretch tries in a round
HUE_SLACK = 0.07  # of a pixel's distance from its background
# Ink this much as strong as a known colour of its hue is that colour, thinly laid. Paler ink is a colour itself.
PALEST_SHARE = 0.6


@dataclass(frozen=True)
class ThinInk:
    """N pixels along the ridges of ink that the colours near them do not explain."""

    pixels: Array  # (N, 3) float32
    backgrounds: Array  # (N, 2) labels of the flat colours on either side; twice the same if there is one
    stretch: Array  # which connected stretch each is in, counted from 0


def name_inks(ink: ThinInk, palette: Array, slack: float, noisy: bool, least: int) -> tuple[Array, Array]:
    """The palette with any new colours, and each pixel's label or `UNKNOWN`.

    A second colour in a stretch needs `least` pixels, since two inks blend where they cross.
    """
    claims = np.full(len(ink.pixels), -1)
    colours: list[Array] = []
    backgrounds: list[Array] = []
    left = np.arange(len(ink.pixels))
    for round_ in range(MOST_ROUNDS):
        if not len(left):
            break
        _, stretch = np.unique(ink.stretch[left], return_inverse=True)
        sides = palette[ink.backgrounds[left].T]
        colour, fits, peak = _main_ink(ink.pixels[left], sides, stretch, slack, noisy)
        enough = np.bincount(stretch, fits) >= (least if round_ else 1)
        taken = fits & enough[stretch]
        claims[left[taken]] = len(colours) + (np.cumsum(enough) - 1)[stretch[taken]]
        colours.extend(colour[enough])
        backgrounds.extend(sides[0][peak[enough]])
        left = left[~fits & enough[stretch]]
    palette, labels = _enter(
        palette, np.array(colours), np.array(backgrounds), slack, HUE_SLACK if noisy else HUE_SLACK / 2
    )
    return palette, np.append(labels, UNKNOWN).astype(np.uint16)[claims]


def _main_ink(pixels: Array, sides: Array, stretch: Array, slack: float, noisy: bool) -> tuple[Array, Array, Array]:
    """Each stretch's commonest ink, which pixels are of it, and the index of one of its strongest pixels."""
    strength = along(pixels, sides[0], sides[1])[1]
    allowed = slack / 2 + HUE_SLACK * strength
    two = np.flatnonzero((sides[0] != sides[1]).any(axis=1))

    def on_ray(inks: Array) -> Array:
        share, off = along(pixels, sides[0], inks[stretch], most=4)
        fits: Array = (off <= allowed) & (share > 0)
        if len(two):
            share, off = along(pixels[two], sides[1][two], inks[stretch[two]], most=4)
            fits[two] |= (off <= allowed[two]) & (share > 0)
            fits[two] |= among(pixels[two], sides[0][two], sides[1][two], inks[stretch[two]])[1] <= allowed[two]
        return fits

    counts = np.bincount(stretch)
    order, starts = np.lexsort((strength, stretch)), np.cumsum(counts) - counts
    trials = [order[starts + (counts * share).astype(int)] for share in np.linspace(0.9, 0.2, TRIALS)]
    tried = [on_ray(pixels[trials[0]])]
    if not tried[0].all():
        tried += [on_ray(pixels[trial]) for trial in trials[1:]]
    best = np.argmax([np.bincount(stretch, fits) for fits in tried], axis=0)
    fits = np.array(tried)[best[stretch], np.arange(len(stretch))]
    fits[np.array(trials)[best, np.arange(len(best))]] = True

    # The strongest few pixels give the colour. Noise overshoots, so there the strongest of all are passed over.
    order = order[fits[order]]
    counts = np.bincount(stretch[order])
    starts = np.cumsum(counts) - counts
    ranks = np.linspace(*((0.6, 0.92) if noisy else (0.95, 0.99)), 9)
    peaks = order[starts[:, None] + (counts[:, None] * ranks).astype(int)]
    colour = pixels[peaks].mean(axis=1)
    return colour, fits | on_ray(colour), peaks[:, 4]


def _enter(palette: Array, colours: Array, backgrounds: Array, slack: float, hue: float) -> tuple[Array, Array]:
    """Give each colour a place in the palette, the strongest first, so that paler ink of its hue can join it."""
    labels = np.full(len(colours), UNKNOWN)
    if not len(colours):
        return palette, labels
    strengths = norm(colours - backgrounds)
    left = np.argsort(-strengths, kind="stable")
    # All up to the next new colour see the same palette, so they are placed together.
    while len(left):
        some = left[:AT_ONCE]
        share, off = along(colours[some, None], backgrounds[some, None], palette, most=1 + 2 * OVERSHOOT)
        alike = (share >= PALEST_SHARE) & (off <= slack / 2 + hue * strengths[some, None])
        placed = alike.any(axis=1)
        count = len(some) if placed.all() or len(palette) >= 2 * MOST_COLOURS else int(placed.argmin())
        best = np.where(alike, off + 40 * np.abs(1 - share), np.inf).argmin(axis=1)
        labels[some[:count]] = np.where(placed, best, UNKNOWN)[:count]
        if count < len(some):
            labels[some[count]] = len(palette)
            palette = np.vstack([palette, colours[some[count]]])
        left = left[count + (count < len(some)) :]
    return palette, labels
