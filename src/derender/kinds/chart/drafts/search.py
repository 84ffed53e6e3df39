"""Looking in the ink for a mark that the reader missed, where a draft says that there is one."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from derender.kinds.chart.marks.edges import fit_rule, fit_step, ridge_tops
from derender.kinds.chart.marks.model import Mark, along, place_at
from derender.kinds.chart.plot import Plot, colours_at
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.vision.pixels import interpolate
from derender.vision.plotted.markers import stamp_of
from derender.vision.plotted.tints import distance

MOST_BARE = 0.16  # of a marker's ink, that may fall on bare background
OWN_INK, SOME_INK = 0.25, 0.05  # shares of it that no other marker has: for its place to be measured, and guessed
BY_LOOK = 0.08  # what a whole reach from its guess costs a place, in shares of a marker's ink


class MarkerSearch:
    """Template matching near each guess, among the ink that no marker has taken."""

    def __init__(self, plot: Plot, taken: Sequence[tuple[complex, float]]) -> None:
        self._plot, self._places = plot, [at for at, _ in taken]
        self._fresh = (plot.inside & ~plot.ignored).astype(np.float32)
        strokes = np.maximum(plot.maps.image("line"), plot.maps.image("whisker")) > 128
        self._fresh[strokes & ~plot.maps.mask("marker", 0.05)] = 0.3
        for at, size in taken:
            self._take(at, size)

    def _take(self, at: complex, size: float) -> None:
        cv2.circle(
            self._fresh, (round(8 * at.real - 4), round(8 * at.imag - 4)), round(4 * size + 8), (0.0,), -1, shift=3
        )

    def find(self, guess: complex, reach: complex, style: Style) -> Mark | None:
        """`reach` is how far it may be in x and in y."""
        size, plot = max(style.marker_size, 3), self._plot
        side = round(size + 3) | 1
        stamp = stamp_of(style.marker or "circle", size, side, max(1, 0.13 * size) * style.hollow)
        xs, ys = (np.arange(-round(far) - side // 2, round(far) + side // 2 + 1) for far in (reach.real, reach.imag))
        places = guess + xs + 1j * ys[:, None]
        full = max(0.6 * float(distance(np.array(style.color), plot.background)), 2 * plot.page.faintest)
        cover = np.minimum(interpolate(plot.strength, places) / full, 1)
        layers = 1 - cover, cover * interpolate(self._fresh, places)
        bare, fresh = (cv2.matchTemplate(one, stamp**2, cv2.TM_CCORR) / (stamp**2).sum() for one in layers)
        middles = places[side // 2 : len(ys) - side // 2, side // 2 : len(xs) - side // 2]
        far = np.hypot((middles - guess).real / reach.real, (middles - guess).imag / reach.imag)
        merits = fresh - 2 * bare - BY_LOOK * far**2 + 0.3 * plot.maps.at("marker", middles)
        best = np.where(bare < MOST_BARE * (1 + style.hollow), merits, -np.inf).argmax()
        at, own = complex(middles.flat[best]), float(fresh.flat[best])
        piled = np.count_nonzero(np.abs(np.array(self._places) - at) < size) > 1
        if bare.flat[best] >= MOST_BARE * (1 + style.hollow) or not (own > SOME_INK or piled):
            return None
        self._take(at, size)
        self._places.append(at)
        return Mark(at, breadth=size, error=1.5 if own > OWN_INK else max(1.5, size / 2), hidden=own <= OWN_INK)


def find_bar(plot: Plot, like: Mark, position: float, height: float, reach: float, upright: bool) -> Mark | None:
    """A bar as broad as `like` and on its baseline, that ends within `reach` of a height."""
    base = place_at(position, along(like.base or like.at, not upright), upright)
    if not 2 < (length := abs(place_at(position, height, upright) - base)) < max(plot.pixels.shape):
        return None
    way, steps = (place_at(position, height, upright) - base) / length, np.arange(round(length + reach) + 8) + 0.5
    lanes = 1j * like.breadth * np.array([[-0.35], [-0.25], [0.25], [0.35]])
    profile = np.median(colours_at(plot.pixels, base + way * (steps + lanes)), axis=0)
    changes = (
        np.linalg.norm(profile[2:] - profile[:-2], axis=1) * (np.abs(steps[1:-1] - length) < reach) * (steps[1:-1] > 3)
    )
    if changes.max() < 2 * plot.page.faintest:
        return None
    rough = float(steps[1:-1][changes > 0.5 * changes.max()][-1])  # hatching ends where its bar does
    rule = fit_rule(profile, rough, 5, 3)
    end = rule.at if rule else fit_step(profile, rough, 4, 3, True)
    return None if end is None else Mark(base + way * end, base, breadth=like.breadth, error=1.0)


def find_vertex(plot: Plot, guess: complex, reach: float, colour: Array | None) -> Mark | None:
    """Where a line, of a colour if that is known, crosses the column of a guess."""
    places = guess + 1j * np.arange(-round(reach), round(reach) + 1)
    probability = plot.maps.at("line", places) * (interpolate(plot.strength, places) > plot.page.faintest)
    tops = [complex(places[0] + 1j * (top - 0.5)) for top in ridge_tops(probability, 0.2)]

    def cost(at: complex) -> float:
        hue = 0 if colour is None else distance(colours_at(plot.pixels, at + 1j * np.arange(-1, 2)), colour).min() / 60
        return float(hue + abs(at - guess) / reach)

    return Mark(min(tops, key=cost), error=1.0) if tops else None
