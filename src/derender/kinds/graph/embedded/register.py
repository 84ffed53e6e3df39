"""Registration: the scale and the shift at which a diagram's source lies on the picture that was exported from it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from derender.kinds.graph.embedded.routes import places_on
from derender.scene.base import Array, Box
from derender.scene.boxes import around, centre, extent
from derender.sources.embedded.model import Vertex
from derender.vision.pixels import contrast, lookup

INK_LEVELS = 18  # the range within 3 x 3 pixels at the edge of a pale fill
COARSE_PX, FINE_PX = 320, 2000  # the longer side of the picture, in the search and in the fit
# An export is cut to its content, but for labels, shadows and a border. So its scale is near that of its ink's bounds.
SCALE_SLACK, SCALE_STEP, MOST_SCALES = 1.2, 1.012, 60
NEAR = 3.0  # units from a line of the source to the picture's ink, as sketched lines wander
LEAST_FIT = 0.45  # the share of the source's lines that has ink so near, if the picture is of it
MOST_PLACES = 20_000
_CIRCLE = np.exp(2j * np.pi * np.arange(33) / 32)
_SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j])


@dataclass(frozen=True)
class Transform:
    """From the editor's units to pixels."""

    scale: float
    shift: complex

    def __call__(self, places: Array) -> Array:
        return np.asarray(places * self.scale + self.shift)

    def box(self, box: Box) -> Box:
        x0, y0, x1, y1 = (
            round(edge * self.scale + (self.shift.real, self.shift.imag)[k % 2], 1) for k, edge in enumerate(box)
        )
        return x0, y0, x1, y1


class Ink:
    """A picture's edges, and how far each place is from them."""

    def __init__(self, pixels: Array) -> None:
        self.zoom = min(1.0, FINE_PX / max(pixels.shape[:2]))
        size = [max(1, round(side * self.zoom)) for side in pixels.shape[1::-1]]
        self.mask = contrast(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)) > INK_LEVELS
        self._gaps = cv2.distanceTransform((~self.mask).view(np.uint8), cv2.DIST_L2, 3)

    def gaps(self, places: Array) -> Array:
        """In the picture's pixels. A line on its very edge still counts."""
        height, width = self.mask.shape
        at = places * self.zoom
        within = at.real.clip(0, width - 0.5) + 1j * at.imag.clip(0, height - 0.5)
        return np.asarray((lookup(self._gaps, within, 0) + np.abs(at - within)) / self.zoom)


def outline_of(vertex: Vertex) -> Array:
    """Closed. That of its box, for any but the plainest shapes."""
    unit = {"ellipse": _CIRCLE, "circle": _CIRCLE, "diamond": _CIRCLE[::8]}.get(vertex.shape, _SQUARE)
    arms = unit.real * extent(vertex.box, True) + 1j * unit.imag * extent(vertex.box, False)
    return np.asarray(centre(vertex.box) + arms / 2)


def register(vertices: Sequence[Vertex], courses: Sequence[Array], ink: Ink) -> tuple[Transform, float] | None:
    """With the share of its lines that are on ink. None if the picture is not of this diagram."""
    lines = [*(outline_of(one) for one in vertices if one.shape != "text" and (one.stroke or one.fill)), *courses]
    labels = [one.label.box for one in vertices if one.label.lines]
    lines += [np.array([complex(x0, (y0 + y1) / 2), complex(x1, (y0 + y1) / 2)]) for x0, y0, x1, y1 in labels]
    if not lines or not ink.mask.any():
        return None
    places = np.concatenate([places_on(line, 2) for line in lines])
    places = places[:: 1 + len(places) // MOST_PLACES]
    fits = [_refined(guess, places, ink) for guess in _guesses(places, ink)]
    best = min(fits, key=lambda fit: _misfit(fit, places, ink), default=None)
    share = float((ink.gaps(best(places)) <= NEAR * best.scale).mean()) if best else 0
    return (best, share) if best and share >= LEAST_FIT else None


def _guesses(places: Array, ink: Ink) -> list[Transform]:
    """The best shift at each of the three best scales, by cross-correlation with the picture's ridges."""
    zoom = min(1.0, COARSE_PX / max(ink.mask.shape))
    size = [max(1, round(side * zoom)) for side in ink.mask.shape[::-1]]
    small = cv2.resize(ink.mask.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    small = np.pad(small, margin := max(size) // 8 + 2)
    ridges = cv2.GaussianBlur(small, (0, 0), 1) - cv2.GaussianBlur(small, (0, 0), 4)
    (_, _, *inked), box = cv2.boundingRect(ink.mask.view(np.uint8)), around(places)
    sides, corner = [max(extent(box, way), 1) for way in (True, False)], complex(*box[:2])
    ratios = [own * zoom / side for own, side in zip(inked, sides, strict=True) if side > 0.25 * max(sides)]
    low, high = min(ratios) / SCALE_SLACK, max(ratios) * SCALE_SLACK
    found = []
    for scale in np.geomspace(low, high, min(MOST_SCALES, round(np.log(high / low) / np.log(SCALE_STEP)))).tolist():
        template = np.zeros([int(side * scale) + 2 for side in sides[::-1]], np.float32)
        if all(np.less_equal(template.shape, ridges.shape)):
            at = (places - corner) * scale
            np.add.at(template, (at.imag.round().astype(int), at.real.round().astype(int)), 1)
            _, score, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(ridges, template, cv2.TM_CCORR))
            shift = complex(x - margin + 0.5, y - margin + 0.5) - corner * scale
            found.append((score, Transform(scale / zoom / ink.zoom, shift / zoom / ink.zoom)))
    return [guess for _, guess in sorted(found, key=lambda pair: -pair[0])[:3]]


def _misfit(fit: Transform, places: Array, ink: Ink) -> float:
    """The chamfer distance, cut off where a line is plainly not there."""
    return float(np.minimum(ink.gaps(fit(places)) / fit.scale, 2 * NEAR).mean())


def _refined(fit: Transform, places: Array, ink: Ink) -> Transform:
    """By a pattern search, whose steps move the farthest place by so many pixels."""
    middle = complex(places.mean())
    radius = max(float(np.abs(places - middle).max()), 1)
    for step in np.repeat(max(ink.mask.shape) / ink.zoom / COARSE_PX * np.array([1, 0.5, 0.25, 0.125]), 3).tolist():
        moves = [(0, complex(x, y)) for x, y in product((0, -1, 1), repeat=2)] + [(-1, 0j), (1, 0j)]
        trials = (
            Transform(fit.scale + grow * step / radius, fit.shift + (way - grow * middle / radius) * step)
            for grow, way in moves
        )
        fit = min((one for one in trials if one.scale > 0), key=lambda trial: _misfit(trial, places, ink))
    return fit
