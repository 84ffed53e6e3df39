"""Clumps of markers, parted by template matching: the fewest copies of a lone marker that cover a clump's ink."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import interpolate, shrink

TEMPLATE_CELLS = 14  # across a marker
MOST_OVERHANG = 0.07  # of a template's area, that may lie on bare background
LEAST_OWN = 0.11  # of the same, that a marker must be alone in covering
RIM_WEIGHT = 6.0  # of a cell at a clump's edge, which only one place for a marker can explain
MOST_MARKERS = 12  # in a clump; any more, and most of them show no edge


@dataclass(frozen=True, eq=False)
class Template:
    """A marker's silhouette, on a grid of `step` pixels that is centred on its centroid."""

    mask: Array  # float32, square, of an odd side
    step: float
    level: float  # the share of its colour that it shows, which is under 1 for thin strokes

    @property
    def area(self) -> float:
        return float(self.mask.sum())


def make_template(cover: Array, centroids: Array, size: float) -> Template | None:
    """From lone markers. `cover` is the share of each pixel that has their colour. None if they differ too much."""
    step, half = size / TEMPLATE_CELLS, TEMPLATE_CELLS * 3 // 4
    copies = interpolate(cover, centroids[:, None, None] + step * _grid(half, half))
    usual = np.median(copies, axis=0)
    mask = usual > 0.55 * usual.max()
    spread = np.median(np.abs(copies - usual)[:, mask].mean(axis=1)) if mask.any() else np.inf
    return Template(mask.astype(np.float32), step, float(usual.max())) if spread < 0.12 * usual.max() else None


def _grid(across: int, down: int) -> Array:
    return np.asarray(np.arange(-across, across + 1) + 1j * np.arange(-down, down + 1)[:, None])


class Clump:
    """The ink of one colour round a place, and the ink of any colour, under which markers may lie."""

    def __init__(self, template: Template, own: Array, inked: Array, middle: complex, half: complex) -> None:
        """`own` and `inked` are float32 images of shares. The clump reaches `half` from `middle`."""
        self._template, margin = template, len(template.mask) // 2
        self._places = middle + template.step * _grid(
            round(half.real / template.step) + margin, round(half.imag / template.step) + margin
        )
        self._own = interpolate(own, self._places) > 0.7 * template.level
        self._bare = (interpolate(inked, self._places) < 0.35 * template.level).astype(np.float32)

    def misfit(self, places: Sequence[complex]) -> float:
        """The ink that markers at `places` leave out, and the background that they cover, in areas of one."""
        drawn = self._layers(places).sum(axis=0) > 0
        return float((self._own & ~drawn).sum() + self._bare[drawn].sum()) / self._template.area

    def parted(self) -> list[complex]:
        """Markers are laid greedily, from the edge inward. Those that later ones make needless are taken back."""
        mask, area = self._template.mask, self._template.area
        overhang = cv2.filter2D(self._bare, -1, mask, borderType=cv2.BORDER_REPLICATE)
        wanted = (self._own * np.where(shrink(self._bare == 0, 2), 1, RIM_WEIGHT)).astype(np.float32)
        found: list[complex] = []
        while len(found) <= MOST_MARKERS:
            gains = cv2.filter2D(wanted, -1, mask, borderType=cv2.BORDER_CONSTANT) - RIM_WEIGHT * overhang
            gains[overhang > MOST_OVERHANG * area] = 0
            if gains.max() < 2 * LEAST_OWN * area:
                break
            found.append(complex(self._places.flat[gains.argmax()]))
            wanted[self._layers(found[-1:])[0] > 0] = 0
        while found:
            layers = self._layers(found)
            own = (layers * (self._own & (layers.sum(axis=0) == 1))).sum(axis=(1, 2))
            if own.min() > LEAST_OWN * area:
                break
            found.pop(int(own.argmin()))
        return found

    def _layers(self, places: Sequence[complex]) -> Array:
        """(markers, rows, columns): where each covers the clump's grid."""
        mask = self._template.mask
        offsets = (self._places - np.array(places, complex)[:, None, None]) / self._template.step
        covers = interpolate(mask, offsets + len(mask) / 2 * (1 + 1j)) if places else offsets.real
        return np.asarray(covers > 0.5, float)
