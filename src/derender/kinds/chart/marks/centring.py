"""Centring a marker that stands alone on its own ink."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from derender.kinds.chart.detect.closeup import Sighting
from derender.kinds.chart.plot import Plot
from derender.vision.pixels import Window, components, grow

MOST_SHIFT = 0.07  # of its size, beside half a pixel; a centroid that is further off is not where the program set it


def centre_on_ink(plot: Plot, marker: Sighting) -> Sighting | None:
    """At the centroid of its ink. None if other ink touches it."""
    window = Window.around(np.array([marker.at]), 0.75 * marker.size + 2.5).within(plot.page.window)
    strength = plot.strength[window.slices]
    ys, xs = np.ogrid[window.slices]
    offsets = xs + 1j * ys + (0.5 + 0.5j) - marker.at
    near = np.abs(offsets) < 0.55 * marker.size + 0.5
    if not near.any() or (full := float(np.quantile(strength[near], 0.95))) < plot.page.faintest:
        return None
    labels = components(strength > 0.25 * full)[0]
    own = np.isin(labels, labels[near & (labels > 0)])
    if own[[0, -1]].any() or own[:, [0, -1]].any():
        return None
    cover = np.minimum(strength, full) * (grow(own) & (own | (labels == 0)))
    shift = complex((cover * offsets).sum() / cover.sum())
    return replace(marker, at=marker.at + shift) if abs(shift) < MOST_SHIFT * marker.size + 0.5 else marker
