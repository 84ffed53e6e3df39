"""Even spacings along one axis, from where the edges across that axis lie.

A spacing predicts edges at its nodes, or in pairs about them if its lines are thick. Its score is the
Kullback-Leibler divergence between the share of the edges that it predicts and the share of the axis that it spends.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import quantile

LEAST_PITCH_PX = 2.9
MOST_CELLS = 260  # a block maze of 100 cells has 201
FULL_LEVELS = 48  # a stronger step counts as no more of an edge
MOST_PEAKS, MOST_GUESSES = 90, 33
BANDS_PX = (1.5, 2.5, 4.0, 7.0)  # how widely the edges on one side of a thick line may be spread
LEAST_OF_BEST, MOST_SPACINGS = 0.22, 24  # of the best score
LEAST_HELD = 0.5  # of the edges; markers and noise are the rest
THICKEST = 0.8  # of the pitch
MARGIN_PX, MARGIN = 5.0, 0.3  # what a border may add beyond the outer line, in pixels or in cells


@dataclass(frozen=True)
class Spacing:
    start: float
    pitch: float
    count: int
    thickness: float = 0.0  # of its lines, where their two edges are seen apart
    reach: float = 0.0  # how far from a node its edges go
    score: float = 0.0
    inner_edge: float = 0.0  # px: the longest edge inside its cells
    held: float = 1.0  # the share of the edges that it predicts
    seen: float = 1.0  # the share of its inner nodes that have an edge

    @property
    def nodes(self) -> Array:
        return self.start + self.pitch * np.arange(self.count + 1)

    @property
    def end(self) -> float:
        return self.start + self.pitch * self.count

    @property
    def core(self) -> float:
        """Half the width of a cell's inside, clear of its lines and their blur."""
        return max(0.0, self.pitch / 2 - self.reach - 0.5 - 0.02 * self.pitch)


def edge_profile(steps: Array, floor: float) -> Array:
    """(W + 1,): the length of upright edge at each place between pixels. Slanting and curved edges count little."""
    straight = cv2.erode(steps, np.ones((3, 1), np.uint8))
    levels = cv2.LUT(straight, (np.arange(256) - floor).clip(0, FULL_LEVELS).astype(np.uint8))
    profile = np.append(cv2.reduce(levels, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0] / FULL_LEVELS, 0)
    return np.asarray(np.maximum(profile - quantile(profile, 1 / 6), 0))


def find_spacings(profile: Array) -> list[Spacing]:
    """The best for each count of cells that fills the axis, the likeliest first."""
    length, mass = len(profile) - 1, profile.copy()
    mass[0] = mass[-1] = max(float(profile @ profile / max(profile.sum(), 1e-9)), 1.0)
    pitches, phases = np.concatenate([_from_spectrum(mass), _from_ends(profile)], axis=1)
    places = np.flatnonzero(mass > 0.002 * mass.max())
    turns = (places - phases[:, None]) / pitches[:, None]
    distances = np.abs(turns - np.rint(turns)) * pitches[:, None]
    scores, held, inner, outer = _best_bands(distances, mass[places], pitches)
    thickness = np.where(inner > 0, inner + outer, 0)
    first = phases + pitches * np.ceil((-1.5 - 0.02 * pitches - phases) / pitches)
    counts = np.floor((length + 1.5 + 0.02 * pitches - first) / pitches).astype(int)
    left = np.maximum(first, length - first - counts * pitches) - thickness / 2
    fits = (
        (counts >= 1)
        & (counts <= MOST_CELLS)
        & (left <= np.maximum(MARGIN_PX, MARGIN * pitches))
        & (held >= LEAST_HELD)
    )
    scores -= 0.5 * left.clip(1.5) / pitches
    inside = (places > first[:, None] + 1) & (places < (first + counts * pitches - 1)[:, None])
    inner_edges = (profile[places] * (inside & (distances > (outer + 0.6 + 0.02 * pitches)[:, None]))).max(axis=1)
    fits &= scores > LEAST_OF_BEST * scores[fits].max(initial=0)
    ranked = np.flatnonzero(fits)[np.argsort(-scores[fits], kind="stable")]
    best = ranked[np.sort(np.unique(counts[ranked], return_index=True)[1])][:MOST_SPACINGS]
    totals, spacings = np.append(0, profile.cumsum()), []
    for k in best.tolist():
        nodes = first[k] + pitches[k] * np.arange(1, counts[k])
        before, after = totals.take(np.ceil(nodes + outer[k] * np.array([[-1], [1]])).astype(int), mode="clip")
        seen = int(np.count_nonzero(after - before > min(1.0, 0.2 * mass[0]))) / max(len(nodes), 1)
        lines = float(thickness[k]), float(outer[k]), float(scores[k]), float(inner_edges[k])
        spacings.append(Spacing(float(first[k]), float(pitches[k]), int(counts[k]), *lines, float(held[k]), seen))
    return spacings


def _from_spectrum(mass: Array) -> Array:
    """(2, N): pitches and phases at the spectrum's peaks. Lines over half a pitch thick turn the phase round."""
    size = 1 << (8 * len(mass)).bit_length()
    power = np.abs(np.fft.rfft(mass, size))[: int(size / LEAST_PITCH_PX) + 2]
    peaks = np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:])) + 1
    peaks = peaks[np.argsort(-power[peaks], kind="stable")[:MOST_PEAKS]]
    peaks = peaks[power[peaks] > 0.25 * power[peaks].max(initial=0)]
    before, top, after = power[peaks - 1], power[peaks], power[peaks + 1]
    pitches = size / (peaks + 0.5 * (before - after) / np.minimum(before - 2 * top + after, -1e-12))
    places = np.flatnonzero(mass)
    angles = (2 * np.pi * places / pitches[:, None]).astype(np.float32)
    phases = np.arctan2(np.sin(angles) @ mass[places], np.cos(angles) @ mass[places]) / (2 * np.pi) * pitches
    return np.array([np.r_[pitches, pitches[:8]], np.r_[phases, (phases + pitches / 2)[:8]]])


def _from_ends(profile: Array) -> Array:
    """(2, N): the axis cut evenly, with no border and with one line's width. A few cells make a poor spectrum."""
    length, guesses = len(profile) - 1, []
    strong = np.flatnonzero(profile[2:-2] > 0.4 * profile.max()) + 2
    border = min(strong[0], length - strong[-1]) + 0.5 if len(strong) else 0
    for width in {0, border}:
        pitches = (length - width) / np.arange(1, MOST_GUESSES)
        pitches = pitches[pitches >= max(LEAST_PITCH_PX, width / THICKEST)]
        guesses.append([pitches, np.full(len(pitches), width / 2)])
    return np.concatenate(guesses, axis=1)


def _best_bands(distances: Array, weights: Array, pitches: Array) -> tuple[Array, ...]:
    """For each pitch: its score, the share of the edges that it predicts, and how near and far from a node they are."""
    sizes = pitches.astype(int) + 2  # bins of half a pixel, laid end to end for all pitches
    starts = np.append(0, sizes.cumsum())
    bins = (2 * distances + 0.5).astype(int) + starts[:-1, None]
    shares = np.bincount(bins.ravel(), np.tile(weights / weights.sum(), len(pitches)), starts[-1])
    totals, owner = np.append(0, shares.cumsum()), np.repeat(np.arange(len(pitches)), sizes)
    last = np.arange(starts[-1]) - starts[owner]
    first = np.maximum(last + 1 - 2 * np.array(BANDS_PX)[:, None], 0).astype(int)
    inner, outer = np.maximum(first / 2 - 0.25, 0), last / 2 + 0.25
    held = (totals[starts[owner] + last + 1] - totals[starts[owner] + first]).clip(1e-6, 1 - 1e-6)
    spent = (2 * (outer - inner) / pitches[owner]).clip(1e-6, 1 - 1e-6)
    scores = held * np.log(held / spent) + (1 - held) * np.log((1 - held) / (1 - spent))
    scores[(held < spent) | (last < 1) | (inner + outer > THICKEST * pitches[owner])] = 0
    band, scores = scores.argmax(axis=0), scores.max(axis=0)
    chosen = np.lexsort((-scores, owner))[starts[:-1]]
    return scores[chosen], held[band[chosen], chosen], inner[band[chosen], chosen], outer[chosen]
