"""Small operations on pixel arrays that many stages share."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import cv2
import numpy as np

from derender.scene.base import Array

REMAP_ROW = 16384  # OpenCV's remap takes maps of under 32768 a side
BAND_PIXELS = 1 << 21  # a larger picture is filtered a band at a time, to bound the memory of the steps between


class Window(NamedTuple):
    """A rectangle of whole pixels; `x1` and `y1` are one past its last."""

    x0: int
    y0: int
    x1: int
    y1: int

    @classmethod
    def around(cls, points: Array, margin: float = 0) -> Window:
        xs, ys = points.real, points.imag
        low = math.floor(xs.min() - margin), math.floor(ys.min() - margin)
        return cls(*low, math.ceil(xs.max() + margin), math.ceil(ys.max() + margin))

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y0, self.y1), slice(self.x0, self.x1)

    @property
    def shape(self) -> tuple[int, int]:
        x0, y0, x1, y1 = self
        return y1 - y0 if y1 > y0 else 0, x1 - x0 if x1 > x0 else 0  # `max` takes three times as long

    @property
    def origin(self) -> complex:
        return complex(self.x0, self.y0)

    def grown(self, by: int) -> Window:
        return Window(self.x0 - by, self.y0 - by, self.x1 + by, self.y1 + by)

    def within(self, other: Window) -> Window:
        x0, y0 = max(self.x0, other.x0), max(self.y0, other.y0)
        return Window(x0, y0, max(x0, min(self.x1, other.x1)), max(y0, min(self.y1, other.y1)))

    def joined(self, other: Window) -> Window:
        return Window(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def placed(self, outer: Window) -> Window:
        """This window of an array that holds `outer`, in the coordinates that `outer` is in."""
        return Window(self.x0 + outer.x0, self.y0 + outer.y0, self.x1 + outer.x0, self.y1 + outer.y0)

    def inside(self, outer: Window) -> tuple[slice, slice]:
        """This window's place in an array that holds `outer`."""
        return slice(self.y0 - outer.y0, self.y1 - outer.y0), slice(self.x0 - outer.x0, self.x1 - outer.x0)


def frame_of(image: Array) -> Window:
    return Window(0, 0, image.shape[1], image.shape[0])


def extent_of(mask: Array) -> Window:
    """The least window that holds all of a mask."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return Window(x, y, x + width, y + height)


def square(radius: int) -> Array:
    return np.ones((2 * radius + 1, 2 * radius + 1), np.uint8)


def grow(mask: Array, radius: int = 1) -> Array:
    return cv2.dilate(mask.view(np.uint8), square(radius)).view(bool)


def shrink(mask: Array, radius: int = 1) -> Array:
    return cv2.erode(mask.view(np.uint8), square(radius)).view(bool)


def in_bands(filtered: Callable[..., Array], *images: Array, reach: int = 0, rows: int = 0) -> Array:
    """`filtered(*images)`, for a filter that looks no more than `reach` rows up and down. A band has `rows`."""
    height, rows = len(images[0]), rows or max(64, BAND_PIXELS // max(1, images[0].shape[1]))
    if height <= rows:
        return filtered(*images)
    bands = []
    for top in range(0, height, rows):
        start = max(0, top - reach)
        band = filtered(*(image[start : top + rows + reach] for image in images))
        bands.append(band[top - start : top - start + rows])
    return np.concatenate(bands)


def strongest_channel(image: Array) -> Array:
    red, green, blue = cv2.split(image)
    return cv2.max(cv2.max(red, green), blue)


def channel_gaps(first: Array, second: Array) -> Array:
    """(H, W) uint8: the greatest difference in any channel between two pictures."""
    return in_bands(lambda a, b: strongest_channel(cv2.absdiff(a, b)), first, second)


def chroma(image: Array) -> Array:
    """(H, W) uint8: the range of each pixel's channels."""
    red, green, blue = cv2.split(image)
    return cv2.subtract(cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue))


def colour_gaps(first: Array, second: Array) -> Array:
    """(H, W) float32: the RGB distance between two uint8 pictures at each pixel."""
    squares = np.zeros(first.shape[:2], np.float32)
    for channel in cv2.split(cv2.absdiff(first, second)):
        cv2.accumulateSquare(channel, squares)
    return cv2.sqrt(squares, squares)


def contrast(image: Array, radius: int = 1) -> Array:
    """(H, W): the widest range of any channel in the square about each pixel."""
    kernel = square(radius)
    return in_bands(
        lambda band: strongest_channel(cv2.morphologyEx(band, cv2.MORPH_GRADIENT, kernel)), image, reach=radius
    )


def canny(grey: Array, low: int, high: int) -> Array:
    """Given the picture in place of its gradients, OpenCV takes a path through Intel's IPP that corrupts the heap."""
    return cv2.Canny(*cv2.spatialGradient(grey, borderType=cv2.BORDER_REPLICATE), low, high) > 0


def lookup(image: Array, points: Array, outside: int) -> Array:
    """The value of the pixel that holds each point."""
    xs, ys = np.floor(points.real).astype(np.intp), np.floor(points.imag).astype(np.intp)
    held = (xs.view(np.uintp) < image.shape[1]) & (ys.view(np.uintp) < image.shape[0])  # negatives wrap round
    if np.count_nonzero(held) == held.size:
        values: Array = image[ys, xs]
        return values
    return np.where(held, image[ys * held, xs * held], np.int32(outside))


def interpolate(image: Array, points: Array) -> Array:
    """A float32 image, taken linearly between pixel centres. It is 0 beyond its edge."""
    if max(image.shape) >= 2 * REMAP_ROW - 1:
        return _interpolate_wide(image, points)
    if 0 < points.size <= REMAP_ROW:
        return cv2.remap(image, _as_row(points), None, cv2.INTER_LINEAR).reshape(points.shape)
    flat = np.zeros(-(-points.size // REMAP_ROW) * REMAP_ROW, np.complex64)
    if not flat.size:
        return np.zeros(points.shape, np.float32)
    flat[: points.size] = points.ravel() - (0.5 + 0.5j)
    places = flat.view(np.float32).reshape(-1, REMAP_ROW, 2)
    values: Array = cv2.remap(image, places, None, cv2.INTER_LINEAR)
    return values.ravel()[: points.size].reshape(points.shape)


def interpolate_layers(layers: Array, points: Array) -> Array:
    """(layers, H, W) to (*points.shape, layers), each as by `interpolate`."""
    if points.size > REMAP_ROW or not points.size:
        return np.stack([interpolate(layer, points) for layer in layers], axis=-1)
    row = _as_row(points)
    values = np.concatenate([cv2.remap(layer, row, None, cv2.INTER_LINEAR) for layer in layers])
    return values.T.reshape(*points.shape, len(layers))


def _as_row(points: Array) -> Array:
    return np.asarray(points - (0.5 + 0.5j), np.complex64).reshape(-1).view(np.float32).reshape(1, -1, 2)


def _interpolate_wide(image: Array, points: Array) -> Array:
    """The same, for an image with a side that is too long for OpenCV."""
    corner = np.floor(points.real - 0.5) + 1j * np.floor(points.imag - 0.5) + (0.5 + 0.5j)
    values = np.zeros(points.shape, np.float32)
    for centre in (corner, corner + 1, corner + 1j, corner + 1 + 1j):
        off = points - centre
        values += (1 - np.abs(off.real)) * (1 - np.abs(off.imag)) * lookup(image, centre, 0)
    return values


def components(mask: Array, connectivity: int = 8) -> tuple[Array, list[Window], Array]:
    """The label image (0 where the mask is not), and the window and area of components 1, 2 and so on."""
    if not mask.size:  # OpenCV refuses an empty image.
        return np.zeros(mask.shape, np.int32), [], np.zeros(0, int)
    if mask.size > 10_000:
        # OpenCV's statistics cost five times its labels, and are had sooner from the runs along the rows.
        labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)[1]
        starts, lengths = row_runs(mask, False)
        numbers = labels.take(starts) - 1
        return labels, run_windows(starts, lengths, numbers, mask.shape[1]), np.bincount(numbers, lengths).astype(int)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=connectivity)
    return labels, [Window(x, y, x + w, y + h) for x, y, w, h, _ in stats[1:].tolist()], stats[1:, 4]


def linked_to(mask: Array, seeds: Array, connectivity: int = 8) -> Array:
    """The components of a mask that hold a seed, as in hysteresis thresholding."""
    found, window = np.zeros(mask.shape, bool), extent_of(mask)
    if min(window.shape):
        count, numbers = cv2.connectedComponents(mask[window.slices].view(np.uint8), connectivity=connectivity)
        labels, seeded = np.asarray(numbers, np.int32), np.zeros(count, bool)
        seeded[labels[seeds[window.slices]]] = True
        seeded[0] = False
        found[window.slices] = seeded.take(labels)
    return found


def row_runs(image: Array, background: int) -> tuple[Array, Array]:
    """The flat index at which each run of one value along a row starts, and its length, but for `background`."""
    changes = np.ones(image.shape, bool)
    np.not_equal(image[:, 1:], image[:, :-1], out=changes[:, 1:])
    starts = np.flatnonzero(changes)
    lengths = np.diff(starts, append=image.size)
    kept = image[np.divmod(starts, image.shape[1])] != background
    return starts[kept], lengths[kept]


def run_windows(starts: Array, lengths: Array, groups: Array, width: int) -> list[Window]:
    """The window of each group of runs, in an image `width` across. Groups count from 0, and none is empty."""
    ys, xs = np.divmod(starts, width)
    count = groups.max(initial=-1) + 1
    low, high = np.full((2, count), np.iinfo(np.intp).max), np.zeros((2, count), np.intp)
    for axis, (first, past) in enumerate(((xs, xs + lengths), (ys, ys + 1))):
        np.minimum.at(low[axis], groups, first)
        np.maximum.at(high[axis], groups, past)
    return list(map(Window, *low.tolist(), *high.tolist()))


def runs(flags: Array) -> Array:
    """(N, 2): the start of each stretch of true values, and one past its end."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def bridged_runs(flags: Array, gap: int = 0) -> list[tuple[int, int]]:
    """As `runs`, but bridging up to `gap` false values."""
    at = np.flatnonzero(flags)
    if not len(at):
        return []
    breaks = np.flatnonzero(np.diff(at) > gap + 1)
    return list(zip(at[np.r_[0, breaks + 1]].tolist(), (at[np.r_[breaks, -1]] + 1).tolist(), strict=True))


def share_of(flags: Array) -> float:
    """The share that are true, or 0 of none. It is many times quicker than their mean."""
    return int(np.count_nonzero(flags)) / max(1, flags.size)


def one_of(labels: Array, wanted: Iterable[int]) -> Array:
    """As `np.isin`, which takes ten times as long for a few values."""
    found = np.zeros(labels.shape, bool)
    for value in wanted:
        found |= labels == value
    return found


def nearest_gaps(places: Array, every: Array) -> Array:
    """From each place to the nearest other of `every`, which holds it."""
    padded = np.append(every, np.inf)
    chunks = np.array_split(places, 1 + len(places) * len(padded) // 1_000_000)
    return np.concatenate([np.partition(np.abs(chunk[:, None] - padded), 1)[:, 1] for chunk in chunks])


def median(values: Array) -> float:
    """The upper median of a 1-D array. On the short arrays of a fit it is several times quicker than NumPy's."""
    return quantile(values, 0.5)


def median_colour(colours: Array) -> Array:
    """Of (N, 3), channel by channel. On a few it is several times quicker than NumPy's median."""
    ordered = np.sort(colours, axis=0)
    middle: Array = ordered[(len(ordered) - 1) // 2] / 2 + ordered[len(ordered) // 2] / 2
    return middle


def quantile(values: Array, share: float) -> float:
    rank = min(int(share * len(values)), len(values) - 1)
    ordered = np.array(values)
    ordered.partition(rank)
    return float(ordered[rank])
