"""A pie's slices, from their corners in the file."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from derender.kinds.chart.paths.drawn import REACH_PX, Paths, nearest
from derender.kinds.chart.pie.slices import Pie
from derender.scene.base import Array
from derender.vision.fit.geometry import fit_circle


def pie_on_paths(pie: Pie, drawn: Paths) -> Pie:
    """As it was, unless the file has every slice."""
    rims = [_rim(one.corners, pie.centre, pie.radii[0]) for one in drawn.outlines if one.paint.fill]
    rims = [rim for rim in rims if len(rim) > 1]
    if len(rims) < max(2, len(pie.slices)):
        return pie
    middle, radius = fit_circle(np.concatenate(rims))
    exact, slices = replace(pie, centre=middle, radii=(radius, radius), exact=True), []
    for one in pie.slices:
        seen = exact.place(np.array([one.start, one.start + one.sweep]), 1)
        gaps, tips = min(((found[0], rim[found[1]]) for rim in rims if (found := nearest(rim, seen))), key=_worst)
        if gaps.max() > 2 * REACH_PX:
            return pie
        first, last = (exact.polar(tip)[0] for tip in tips.tolist())
        slices.append(replace(one, start=first, sweep=(last - first) % 360))
    return replace(exact, slices=tuple(slices))


def _worst(pair: tuple[Array, Array]) -> float:
    return float(pair[0].max())


def _rim(corners: Array, middle: complex, radius: float) -> Array:
    return np.asarray(corners[np.abs(np.abs(corners - middle) - radius) < REACH_PX])
