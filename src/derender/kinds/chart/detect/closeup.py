"""The marker network: a close look at a plot's markers, which parts those that overlap and names each.

It gives a density, whose mass round a place is the number of markers to be expected there. They are taken out of it one
unit at a time, and then fitted to it together by expectation-maximisation.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from derender.kinds.chart.detect.channels import ATTRIBUTES, as_contrast, contrast_unit
from derender.kinds.chart.detect.maps import scaled
from derender.scene.base import Array
from derender.vision.pixels import Window, interpolate_layers
from derender.vision.runtime import quantised, run_network

WEIGHTS = Path(__file__).with_name("markers.onnx")
MARKER_PX = 9.0  # the width to which markers are scaled
MOST_ZOOM, MOST_AREA = 2.4, 1_500_000
SIDE_MULTIPLE, STRIDE = 8, 2  # of the input, and of the attributes
SPREAD_PX = 0.9  # the standard deviation of the unit of density that stands for each marker
# The channels of the attributes: logits, the logarithm of the width over MARKER_PX, and the ink as in the input.
SHAPE, HOLLOW, SIZE, INK = slice(0, 10), 10, 11, slice(12, 15)
STROKED = [ATTRIBUTES["shape"].index(name) for name in ("plus", "cross")]
REACH = 4  # the pixels round a marker that may hold its density
LEAST_MASS = 0.2
MOST_MARKERS, MOST_LAYERS, FITTING_ROUNDS = 6000, 4, 3

_STEPS = np.arange(-REACH, REACH + 1)
_PATCH = (_STEPS + 1j * _STEPS[:, None]).ravel()
_PATCH = _PATCH[np.argsort(np.abs(_PATCH), kind="stable")][:49]  # a disc, from its middle outward


@dataclass(frozen=True, eq=False)
class Sighting:
    """One marker, in the picture's pixels."""

    at: complex
    mass: float  # about the probability that it is there
    doubt: float  # the standard deviation of its place
    size: float
    shapes: Array  # the probability of each
    hollow: float
    colour: Array


def zoom_for(size: float, window: Window) -> float:
    return min(MARKER_PX / size, MOST_ZOOM, math.sqrt(MOST_AREA / math.prod(window.shape)))


def look_closely(pixels: Array, window: Window, zoom: float, background: Array) -> list[Sighting]:
    """The markers in a part of a picture, the plainest first."""
    small = scaled(pixels[window.slices], max(zoom, 1 / min(window.shape)))
    rows, columns = small.shape[:2]
    batch = as_contrast(small, background, SIDE_MULTIPLE)[None]
    logs, attributes = (output[0] for output in run_network(quantised(WEIGHTS), batch))
    places, masses, spreads = units_of(np.exp(logs[0, :rows, :columns].clip(-20, 1)))
    if not len(places):
        return []
    said = interpolate_layers(attributes, places / STRIDE)
    shapes = np.exp(said[:, SHAPE] - said[:, SHAPE].max(axis=1, keepdims=True))
    sizes = MARKER_PX * np.exp(said[:, SIZE].clip(-2, 2))
    hollows = 1 / (1 + np.exp(-said[:, HOLLOW].clip(-20, 20)))
    shapes /= shapes.sum(axis=1, keepdims=True)
    stroked = np.maximum(hollows, shapes[:, STROKED].sum(axis=1))
    inks = _inks(batch[0], places, sizes, stroked, said[:, INK])
    return [
        Sighting(window.origin + at / zoom, mass, doubt / zoom, size / zoom, probability, hollow, ink)
        for at, mass, doubt, size, probability, hollow, ink in zip(
            places.tolist(),
            masses.tolist(),
            np.sqrt(np.maximum(spreads**2 - SPREAD_PX**2, 0)).tolist(),
            sizes.tolist(),
            shapes,
            hollows.tolist(),
            (background + contrast_unit(background) * inks).clip(0, 255).astype(np.float32),
            strict=True,
        )
    ]


def _inks(contrast: Array, places: Array, sizes: Array, stroked: Array, guesses: Array) -> Array:
    """The network's guess picks a marker's own pixels from among those of lines and neighbours, and they say exactly.

    A solid marker shows its ink at its middle. One of strokes does so where those are strongest.
    """
    spots = places[:, None] + sizes[:, None] * _PATCH * np.where(stroked > 0.5, 0.125, 0.07)[:, None]
    samples = interpolate_layers(contrast, spots)
    aims = guesses * np.where(stroked > 0.5, 1.3, 1)[:, None]
    gaps = np.linalg.norm(samples - aims[:, None], axis=2)
    ranks = gaps.argsort(axis=1).argsort(axis=1)
    kept = ranks < np.where(stroked > 0.5, 8, 29)[:, None]
    return np.asarray(np.nanmedian(np.where(kept[..., None], samples, np.nan), axis=1))


def units_of(density: Array) -> tuple[Array, Array, Array]:
    """The places of the Gaussians that make up a density, their masses, and their standard deviations."""
    density = np.pad(density, 2 * REACH)
    places = _seeds(density.copy())
    masses = spreads = np.zeros(len(places))
    for _ in range(FITTING_ROUNDS if len(places) else 0):
        cells = (np.floor(places.real) + 1j * np.floor(places.imag))[:, None] + _PATCH
        index = (cells.imag * density.shape[1] + cells.real).astype(int).clip(0, density.size - 1)
        offsets = cells + (0.5 + 0.5j) - places[:, None]
        claims = np.exp(-0.5 * np.abs(offsets / (1.3 * SPREAD_PX)) ** 2)
        shares = density.ravel()[index] * claims / np.bincount(index.ravel(), claims.ravel())[index]
        masses = shares.sum(axis=1).clip(1e-6)
        steps = (shares * offsets).sum(axis=1) / masses
        spreads = np.sqrt((shares * np.abs(offsets - steps[:, None]) ** 2).sum(axis=1) / (2 * masses))
        places = places + steps
    return places - 2 * REACH * (1 + 1j), masses, spreads


def _seeds(left: Array) -> Array:
    """At each peak up to one unit of mass is taken away, the nearest first. What is left may have peaks again."""
    found: list[complex] = []
    offsets, flat = (_PATCH.imag * left.shape[1] + _PATCH.real).astype(int), left.reshape(-1)
    for layer in range(MOST_LAYERS):
        smooth = cv2.GaussianBlur(left, (0, 0), 1.0)
        peaks = np.flatnonzero(smooth > 0.006)
        peaks = peaks[smooth.take(peaks) >= smooth.take(peaks[:, None] + offsets[:9], mode="clip").max(axis=1)]
        count = len(found)
        for peak in peaks[np.argsort(-smooth.ravel()[peaks], kind="stable")][: MOST_MARKERS - count].tolist():
            near = flat[peak + offsets]
            if near.sum() >= (0.55 if layer else LEAST_MASS):  # one that is overrated leaves a little
                taken = np.diff(np.minimum(near.cumsum(), 1), prepend=0)
                flat[peak + offsets] -= taken
                found.append(complex(*divmod(peak, left.shape[1])[::-1]) + taken @ _PATCH / taken.sum())
        if len(found) == count:
            break
    return np.asarray(np.array(found, complex) + (0.5 + 0.5j))
