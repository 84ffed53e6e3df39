"""Assigning marks to series, by one cost: the distance between their looks."""

from __future__ import annotations

import numpy as np

from derender.scene.base import Array
from derender.scene.matching import assign

MOST_SERIES = 16
SAMPLE = 300  # marks among which the modes are looked for


def distances(features: Array, centres: Array) -> Array:
    """(N, K) from (N, D) and (K, D)."""
    squares = (features**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1) - 2 * features @ centres.T
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


def cluster(features: Array, radius: float, least: int = 1) -> Array:
    """A label for each mark. Modes are taken, the densest first, while one has `least` marks within `radius`."""
    left, centres = features[:: 1 + len(features) // SAMPLE], list[Array]()
    while len(left) and len(centres) < MOST_SERIES:
        near = distances(left, left) <= radius
        members = near[:, int(np.exp(-((2 * distances(left, left) / radius) ** 2)).sum(axis=0).argmax())]
        if centres and members.sum() < least:
            left = left[~members]
            continue
        centres.append(np.median(left[members], axis=0))
        left = left[~members & (distances(left, centres[-1][None])[:, 0] > radius)]
    return np.asarray(distances(features, np.array(centres)).argmin(axis=1))


def by_keys(features: Array, keys: Array) -> Array:
    """The index of a legend's key for each mark.

    A key is drawn smaller or cleaner than its marks, so each is moved toward the marks that it first takes. If some
    then have none, and the marks fall into as many looks as there are keys, each look takes the best key that is left.
    """
    telling = np.ptp(keys, axis=0) >= min(0.15, np.ptp(keys, axis=0).max())
    features, keys = features[:, telling], keys[:, telling]
    labels = distances(features, keys).argmin(axis=1)
    taken = [np.median(features[labels == k], axis=0) if (labels == k).any() else key for k, key in enumerate(keys)]
    labels = distances(features, (keys + 2 * np.array(taken)) / 3).argmin(axis=1)
    for radius in (1.2, 0.8, 0.5, 0.3, 0.2) if len(np.unique(labels)) < len(keys) else ():
        own = cluster(features, radius, 2)
        if len(np.unique(own)) == own.max() + 1 == len(keys):
            centres = np.array([np.median(features[own == k], axis=0) for k in range(len(keys))])
            picks = assign(distances(centres - centres.mean(axis=0), keys - keys.mean(axis=0)) ** 2)
            return np.array([picks[label] for label in own.tolist()])
    return np.asarray(labels)


def match_keys(centres: Array, keys: Array, most: float) -> dict[int, int]:
    """Series to keys, one to one. Legends nearly always keep the order of their series, which settles a near tie."""
    if not len(centres) or not len(keys):
        return {}
    costs = distances(centres, keys)
    order = 0.04 * np.abs(np.arange(len(centres))[:, None] - np.arange(len(keys)))
    return {
        row: column for row, column in assign(np.minimum(costs, most + 1) + order).items() if costs[row, column] <= most
    }
