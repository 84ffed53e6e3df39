"""Markers as repeated blobs: pieces of ink that stand alone and are congruent are one marker each.

This holds for a symbol of any form, so it finds the dashes and tripods that the networks overlook, and takes back the
second marker that they see in an odd one.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import cv2
import numpy as np

from derender.kinds.chart.detect.channels import ATTRIBUTES
from derender.kinds.chart.detect.closeup import Sighting
from derender.kinds.chart.page import box_window
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.scene.boxes import area, common
from derender.vision.pixels import Window, components, square

LEAST_REPEATS = 3
LEAST_SIDE_PX, MOST_SIDE = 3, 3.0  # of a blob; the second in text heights
MOST_BLOBS = 1500  # beyond this many, the ink is a texture
OWN_SHARE = 0.4  # of the strongest ink nearby, from which a pixel is a blob's. It parts a marker from a pale grid
SAME_MASS, SAME_LEVELS = 0.14, 45.0  # a share of a blob's ink, and an RGB distance
SEEN_SHARE = 0.3  # of the blobs of one form, in which the networks must see a marker to vouch for the rest
CLEAR_SHARE = 0.6  # of the same, that it must take for no other ink
LEAST_SHIFT_PX, LEAST_SHIFT = 1.8, 0.2  # between two markers in one blob; the second in their sizes
OTHER_INK = ("text", "line", "rule", "grid", "annotation", "key", "x_tick", "y_tick")


@dataclass(frozen=True, eq=False)
class Blob:
    window: Window
    centroid: complex
    mass: float  # the sum of its pixels' strengths
    colour: Array
    offsets: Array  # of its pixels from the centroid
    clear: bool  # whether the network takes it for no other ink, such as a letter or a dash of a line

    @property
    def size(self) -> float:
        return float(max(self.window.shape))

    @property
    def moment(self) -> complex:
        """Half of its phase is the direction in which the blob is longest."""
        return complex((self.offsets**2).mean())

    def extent(self, way: complex) -> float:
        return float(np.ptp((self.offsets / way).real))


def settled_by_repeats(plot: Plot, found: Sequence[Sighting], alone: bool) -> list[Sighting]:
    """With one marker in each repeated blob, and two in each that is such a blob drawn twice.

    `alone` says that a plot has two scales and no other marks.
    """
    places, blobs = np.array([one.at for one in found], complex), _lone_blobs(plot)
    held = {blob: [found[k] for k in np.flatnonzero(_holds(blob.window, places))] for blob in blobs}
    forms = list(_congruent(blobs))
    odd = set(blobs).difference(*forms)
    for form in (one for one in forms if np.mean([blob.clear for blob in one]) > CLEAR_SHARE):
        if np.mean([bool(held[blob]) for blob in form]) < SEEN_SHARE and not (alone and _are_scattered(plot, form)):
            continue
        # A triangle is not set at its centroid, and the network knows where it is.
        shifts = [held[blob][0].at - blob.centroid for blob in form if len(held[blob]) == 1]
        shift = complex(np.median(np.real(shifts)), np.median(np.imag(shifts))) if len(shifts) > len(form) / 2 else 0
        usual = sorted(form, key=lambda blob: blob.mass)[len(form) // 2]
        model = max((one for blob in form for one in held[blob]), key=lambda one: one.mass, default=_stroke(usual))
        wanted = {blob: [blob.centroid] for blob in form}
        wanted |= {blob: pair for blob in blobs if blob in odd and (pair := _pair_in(blob, usual))}
        for blob, own in wanted.items():
            if len(held[blob]) != len(own) and (len(own) == 1 or len(held[blob]) < 2):
                held[blob] = [replace(model, at=at + shift, mass=1.0, size=usual.size) for at in own]
    loose = ~np.any([np.zeros(len(found), bool), *(_holds(blob.window, places) for blob in blobs)], axis=0)
    return list(dict.fromkeys([*compress(found, loose), *(one for own in held.values() for one in own)]))


def _pair_in(blob: Blob, single: Blob) -> list[complex]:
    """The two centroids, if a blob is as broad as a single marker of its colour, and longer by less than another."""
    if not 1 + SAME_MASS < blob.mass / single.mass < 2 or math.dist(blob.colour, single.colour) > SAME_LEVELS:
        return []
    way = cmath.rect(1, cmath.phase(blob.moment - single.moment) / 2)
    longer, broader = (blob.extent(one) - single.extent(one) for one in (way, 1j * way))
    fitting = blob.clear and longer > max(LEAST_SHIFT_PX, LEAST_SHIFT * single.size) and abs(broader) < 1.2
    return [blob.centroid + side * way * longer / 2 for side in (-1, 1)] if fitting else []


def _holds(window: Window, places: Array) -> Array:
    x0, y0, x1, y1 = window.grown(1)
    return np.asarray((x0 < places.real) & (places.real < x1) & (y0 < places.imag) & (places.imag < y1))


def _stroke(blob: Blob) -> Sighting:
    """A symbol that has no class of its own is named as a plus sign."""
    shapes = np.array([shape == "plus" for shape in ATTRIBUTES["shape"]], float)
    return Sighting(blob.centroid, 1.0, 0.0, blob.size, shapes, 0.0, blob.colour)


def _lone_blobs(plot: Plot) -> list[Blob]:
    part = box_window(plot.frame, plot.size).within(plot.page.window)
    strength, pixels = plot.strength[part.slices], plot.pixels[part.slices]
    peak = cv2.dilate(strength, square(3))
    labels, windows, _ = components((strength > OWN_SHARE * peak) & (peak > 2 * plot.page.faintest))
    sized = [k for k, one in enumerate(windows) if LEAST_SIDE_PX <= max(one.shape) <= MOST_SIDE * plot.size]
    blobs, words = [], [text.box for text in plot.page.texts if len(text.text) > 1]
    for index in sized if len(sized) <= MOST_BLOBS else ():
        window = windows[index].grown(1).within(Window(0, 0, *part.shape[::-1]))
        own = labels[window.slices]
        ink = strength[window.slices] * ((own == index + 1) | (own == 0))
        ys, xs = np.ogrid[window.slices]
        places = part.origin + xs + 1j * ys + (0.5 + 0.5j)
        centroid = complex((ink * places).sum() / ink.sum())
        x0, y0, x1, y1 = windows[index]
        placed = Window(x0 + part.x0, y0 + part.y0, x1 + part.x0, y1 + part.y0)
        if plot.inside[placed.slices].all() and not any(area(common(placed, box)) for box in words):
            colour = pixels[window.slices][np.unravel_index(ink.argmax(), ink.shape)].astype(np.float32)
            blobs.append(Blob(placed, centroid, float(ink.sum()), colour, places[own == index + 1] - centroid, True))
    if not blobs:
        return []
    centroids = np.array([blob.centroid for blob in blobs])
    other = np.max([plot.maps.at(name, centroids) for name in OTHER_INK], axis=0)
    clear = other < np.maximum(0.3, plot.maps.at("marker", centroids))
    return [replace(blob, clear=one) for blob, one in zip(blobs, clear.tolist(), strict=True)]


def _congruent(blobs: Sequence[Blob]) -> Iterator[list[Blob]]:
    """Sets of blobs that have one size, one amount of ink and one colour. The commonest comes first."""
    if len(blobs) < LEAST_REPEATS:
        return
    shapes, colours = np.array([blob.window.shape for blob in blobs]), np.array([blob.colour for blob in blobs])
    masses = np.log([blob.mass for blob in blobs])
    alike = np.abs(masses[:, None] - masses) < SAME_MASS
    alike &= (np.abs(shapes[:, None] - shapes) <= 1).all(axis=2)
    alike &= np.linalg.norm(colours[:, None] - colours, axis=2) < SAME_LEVELS
    while (members := alike[alike.sum(axis=1).argmax()].copy()).sum() >= LEAST_REPEATS:
        yield [blobs[k] for k in np.flatnonzero(members)]
        alike[members], alike[:, members] = False, False


def _are_scattered(plot: Plot, blobs: Sequence[Blob]) -> bool:
    """Ticks and the dots of a grid stand in rows and columns, and the dashes of a line follow each other closely."""
    places = np.array([blob.centroid for blob in blobs])
    steps = places[:, None] - places
    np.fill_diagonal(steps, complex(np.inf, np.inf))
    in_line = (np.minimum(np.abs(steps.real), np.abs(steps.imag)) < 1).sum(axis=1)
    low, high = np.quantile(np.abs(steps).min(axis=1), (0.2, 0.8))
    dashed = high < min(1.3 * low, 2 * plot.size)
    return bool(np.mean(in_line > 1) < 0.6 and not dashed)
