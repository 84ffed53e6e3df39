"""Closed curves, which a tracker that goes from left to right would cut in two."""

from __future__ import annotations

import cv2
import numpy as np

from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.marks.vertices import SAMPLES
from derender.kinds.chart.plot import Plot, colours_at
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.scene.colours import as_colour
from derender.vision.pixels import grow, interpolate, shrink

SLIM = 4.5  # of the network's pixels; all of a loop's outer edge is this near to its inner one


def find_loops(plot: Plot) -> list[Trace]:
    """Rings in the map of lines that nothing branches from."""
    faint = plot.maps.mask("line", 0.03) & plot.inked  # it is less sure where a line is upright
    lined = shrink(grow((plot.maps.mask("line", 0.3) | faint) & plot.inside, 3), 2).view(np.uint8)
    contours, links = cv2.findContours(lined, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    loops = []
    for contour, (_, _, _, parent) in zip(contours, links[0] if contours else (), strict=True):
        if parent < 0 or cv2.contourArea(contour) < 6 * plot.size**2:
            continue
        inner, outer = (one[:, 0, 0] + 1j * one[:, 0, 1] + (0.5 + 0.5j) for one in (contour, contours[parent]))
        outer = outer[np.linspace(0, len(outer), SAMPLES, endpoint=False).astype(int)]
        across = inner[np.abs(outer[:, None] - inner).argmin(axis=1)] - outer
        if np.mean(np.abs(across) < SLIM * plot.maps.px + 3) > 0.9:
            loops.append(_loop(plot, outer + across / 2))
    return loops


def _loop(plot: Plot, places: Array) -> Trace:
    """With each place moved across the line to the middle of its ink."""
    tangents = np.roll(places, -2) - np.roll(places, 2)
    steps = np.arange(-2.5 * plot.maps.px - 1, 2.5 * plot.maps.px + 1.1, 0.5)
    samples = places[:, None] + (1j * tangents / np.abs(tangents).clip(1e-6))[:, None] * steps
    strength = interpolate(plot.strength, samples)
    weights = np.maximum(strength - 0.25 * strength.max(axis=1, keepdims=True), 1e-6)
    places = (samples * weights).sum(axis=1) / weights.sum(axis=1)
    width = float(np.median(strength.sum(axis=1) / strength.max(axis=1).clip(1))) / 2
    style = Style(color=as_colour(np.median(colours_at(plot.pixels, places), axis=0)), line_width=round(width, 1))
    return Trace("line", style, tuple(Mark(at, error=0.7) for at in places.tolist()), smooth=True, closed=True)
