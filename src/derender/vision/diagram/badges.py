"""Badges: the rings and discs round the numbers of steps."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.diagram.labels import Label
from derender.vision.diagram.maps import Maps
from derender.vision.diagram.solids import WAYS
from derender.vision.pixels import Window, components, frame_of, lookup

LONGEST_NUMBER_EM = 1.9  # two digits, and the ring if the network takes that for brackets
RADIUS_EM = (0.6, 1.8)
OFF_CENTRE_EM = 0.3  # how far the number may be from the middle
RIM_LEVELS = 50  # the range within 3 x 3 pixels on the rim
MOST_BADGES = 60
LEAST_RIM = 0.95  # the share of the rim that has it; a line may touch a disc


class Badge(NamedTuple):
    centre: complex
    radius: float

    def beyond(self, points: Array) -> Array:
        """How far each point lies outside. It is negative inside."""
        return np.asarray(np.abs(points - self.centre) - self.radius)


def find_badge(maps: Maps, label: Label, em: float) -> Badge | None:
    """The circle round a short label, by a Hough transform over the centres near it."""
    if label.length > LONGEST_NUMBER_EM * em:
        return None
    reach = (RADIUS_EM[1] + OFF_CENTRE_EM) * em
    window = Window.around(np.array([label.centre]), reach + 2).within(frame_of(maps.pixels))
    inked = (maps.ranges[window.slices] > RIM_LEVELS).view(np.uint8)
    offsets, radii = np.linspace(-OFF_CENTRE_EM, OFF_CENTRE_EM, 7) * em, np.arange(RADIUS_EM[0] * em, RADIUS_EM[1] * em)
    centres = (label.centre + offsets + 1j * offsets[:, None]).ravel()
    votes = lookup(inked, (centres - window.origin)[:, None, None] + radii[:, None] * WAYS, 0).mean(axis=2)
    which, sizes = np.nonzero(votes >= max(LEAST_RIM, votes.max()))
    if not len(which) or np.ptp(radii[sizes]) > 0.5 * em:  # Hatching has ink at every radius.
        return None
    return Badge(complex(centres[which].mean()), float(radii[sizes].mean()))


def circles_of(radius: float, maps: Maps) -> list[complex]:
    """The centres of all the circles of this radius, by a Hough transform."""
    reach = round(radius) + 1
    ring, rim = np.zeros((2 * reach + 1,) * 2, np.float32), radius * WAYS + reach * (1 + 1j)
    np.add.at(ring, (rim.imag.round().astype(int), rim.real.round().astype(int)), 1 / len(WAYS))
    votes = cv2.filter2D((maps.ranges > RIM_LEVELS).astype(np.float32), -1, ring)
    peaks = components(votes >= LEAST_RIM)[1][:MOST_BADGES]
    return [(peak.origin + complex(peak.x1, peak.y1)) / 2 for peak in peaks]
