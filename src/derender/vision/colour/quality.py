"""What a picture has suffered (noise, speckle, blur), and undoing what can be undone."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from typing import cast

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import channel_gaps, contrast, grow, in_bands, quantile, square, strongest_channel

FAINTEST_LEVELS = 16.0  # RGB distance; thin ink any fainter is not seen
EDGE_LEVELS = 64  # a range this wide within 3 x 3 pixels is an edge; JPEG's ringing stays under it
# Beside the edges of a clean drawing almost no pixel differs from its median. After JPEG a third do.
ROUGH_SHARE = 0.12
SPECK_LEVELS = 32  # how far a speck stands from all eight of its neighbours
LEAST_SPECKS = 16
BAND_ROWS = 512  # float copies are made a band at a time, to bound memory
GUIDE_REACH_PX = 12  # how far the guided filter looks
_CROSS = np.kron(np.eye(2, dtype=int), np.arange(-5, 6))[..., None]  # steps in y and x, along a column and then a row


@dataclass(frozen=True)
class Quality:
    noise: float = 0.0  # levels by which a pixel may depart from its colour
    blur: float = 0.0  # px; the standard deviation of an edge's spread, beyond anti-aliasing's
    speckled: bool = False

    @property
    def slack(self) -> float:
        """The RGB distance by which a pixel may differ from its explanation."""
        return FAINTEST_LEVELS + 1.8 * self.noise


def restore(pixels: Array, despeckle: bool = True) -> tuple[Array, Quality]:
    """The picture without speckle and with its colour as sharp as its brightness, and what was found."""
    smooth = cv2.medianBlur(pixels, 3)
    residual = channel_gaps(pixels, smooth)
    specks = _specks(pixels, smooth, residual) if despeckle else None
    if specks is not None:
        pixels, residual = np.where(specks[..., None], smooth, pixels), np.where(specks, 0, residual)
    ranges = contrast(pixels)
    noise = _noise(ranges, residual)
    quality = Quality(noise, _blur(pixels, ranges), specks is not None)
    return (_sharpen_colour(pixels) if noise and _colour_is_smeared(pixels) else pixels), quality


def _specks(pixels: Array, smooth: Array, residual: Array) -> Array | None:
    """Lone pixels strewn at random. Dots of text and of dotted lines keep to rows and columns, and are left."""
    suspects = np.flatnonzero(residual > SPECK_LEVELS)
    if len(suspects) < LEAST_SPECKS:
        return None
    ys, xs = np.divmod(suspects[_stands_out(pixels, suspects)], pixels.shape[1])
    if len(xs) < LEAST_SPECKS:
        return None
    height, width = residual.shape
    cells = len(np.unique(ys * 6 // height * 6 + xs * 6 // width))
    expected = [(len(np.unique(at)), n * (1 - np.exp(-len(at) / n))) for at, n in ((ys, height), (xs, width))]
    if cells < 0.8 * 36 * (1 - np.exp(-len(xs) / 36)) or any(seen < 0.75 * due for seen, due in expected):
        return None
    # Specks also fall in twos and threes. The median cuts off corners as well, so near an edge only lone ones go.
    _, labels, stats, _ = cv2.connectedComponentsWithStats((residual > SPECK_LEVELS // 2).view(np.uint8))
    speck = np.bincount(labels[contrast(smooth) > SPECK_LEVELS], minlength=len(stats)) == 0
    speck[labels[ys, xs]] = True
    small: Array = speck & (stats[:, cv2.CC_STAT_AREA] <= 3)
    small[0] = False
    specks: Array = small[cast(Array, labels)]
    return specks


def _stands_out(pixels: Array, at: Array) -> Array:
    """Whether the pixel at each flat index has a channel far beyond that of all its neighbours."""
    width = pixels.shape[1]
    padded = cv2.copyMakeBorder(pixels, 1, 1, 1, 1, cv2.BORDER_REFLECT_101).reshape(-1, 1, 3)
    centres = at + 2 * (at // width) + width + 3
    own = padded.take(centres, 0)
    low, high = np.full_like(own, 255), np.zeros_like(own)
    for dy, dx in product((-1, 0, 1), repeat=2):
        if dy or dx:
            neighbours = padded.take(centres + dy * (width + 2) + dx, 0)
            low, high = np.minimum(low, neighbours), np.maximum(high, neighbours)
    return strongest_channel(cv2.max(cv2.subtract(own, high), cv2.subtract(low, own))).ravel() > SPECK_LEVELS


def _noise(ranges: Array, residual: Array) -> float:
    edges = ranges >= EDGE_LEVELS
    beside = residual[grow(edges, 3) & ~edges] if edges.any() else residual.ravel()
    if len(beside) < 32 or np.count_nonzero(beside > 1) < ROUGH_SHARE * len(beside):
        return 0.0
    return 1.3 * quantile(beside, 0.98)


def _blur(pixels: Array, ranges: Array) -> float:
    """From the share of an edge's whole step that it takes within one pixel of its middle."""
    middles = np.flatnonzero((ranges >= EDGE_LEVELS // 2) & (ranges == cv2.dilate(ranges, square(2))))
    if not len(middles):
        return 0.0
    ys, xs = np.divmod(middles[:: 1 + len(middles) // 200], ranges.shape[1])
    rows = (ys + _CROSS[0]).clip(0, ranges.shape[0] - 1)
    columns = (xs + _CROSS[1]).clip(0, ranges.shape[1] - 1)
    steps = np.ptp(pixels[rows, columns], axis=0).max(axis=1)
    share = quantile(ranges[ys, xs] / np.maximum(steps, 1), 0.7)
    return float(np.interp(share, [0.2, 0.32, 0.45, 0.57, 0.75, 0.84], [4, 3, 2, 1.5, 1, 0]))


def _colour_is_smeared(pixels: Array) -> bool:
    """Whether colour changes more gently than brightness does, along a sample of rows."""
    rows = cv2.cvtColor(np.ascontiguousarray(pixels[:: 1 + len(pixels) // 64]), cv2.COLOR_RGB2YCrCb).astype(np.float32)
    steps = np.diff(rows, axis=1)
    slope, bend = ((v * v).sum(axis=(0, 1)) + 1 for v in (steps, np.diff(steps, axis=1)))
    return bool(slope[1:].sum() > 0.001 * slope[0] and bend[1:].sum() / slope[1:].sum() < 0.75 * bend[0] / slope[0])


def _sharpen_colour(pixels: Array) -> Array:
    return in_bands(_guided_chroma, pixels, reach=GUIDE_REACH_PX, rows=BAND_ROWS)


def _guided_chroma(pixels: Array) -> Array:
    """JPEG smears colour and keeps brightness. Learn how they vary together when both are smeared, and apply it.

    This is the guided filter (He, Sun and Tang, 2010), with brightness as the guide.
    """
    luma, *chromas = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    size = luma.shape[::-1]

    # Smeared planes are smooth, so half the resolution holds them.
    def smear(plane: Array, spread: float) -> Array:
        half = cv2.resize(plane, (-(-size[0] // 2), -(-size[1] // 2)), interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(half.astype(np.float32), (5, 5), spread / 2)

    def mean(plane: Array) -> Array:
        return cv2.blur(plane, (5, 5))

    soft = smear(luma, 1.7)
    soft_mean = mean(soft)
    centred_power = mean(soft * soft) - soft_mean * soft_mean + 4
    smears = [smear(chroma, 1.1) for chroma in chromas]
    means = [mean(smeared) for smeared in smears]
    slopes = [(mean(soft * smeared) - soft_mean * m) / centred_power for smeared, m in zip(smears, means, strict=True)]
    # Where three colours meet, brightness does not tell the hue, and the picture is left as it is.
    spread = sum(mean(smeared * smeared) - m * m for smeared, m in zip(smears, means, strict=True))
    told = (sum(slope * slope for slope in slopes) * centred_power + 6) / (spread + 6)
    trust = cv2.resize(np.clip((told - 0.6) / 0.25, 0, 1).astype(np.float32), size)
    planes = [luma]
    for chroma, smeared, slope in zip(chromas, smears, slopes, strict=True):
        gain, level = (cv2.resize(plane, size) for plane in (slope, smeared - slope * soft))
        planes.append(cv2.add(trust * (level + gain * luma - chroma), chroma, dtype=cv2.CV_8U))
    return cv2.cvtColor(cv2.merge(planes), cv2.COLOR_YCrCb2RGB)
