"""The few inks that lie on one plain background, and how much of each pixel they cover.

A thin line seldom shows its own colour, only mixtures with the background. So colours are taken from the strongest
pixel across each stroke, and shades that keep turning up beside each other are one ink.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import components, extent_of, frame_of, grow, shrink, square

SAME_LEVELS = 20.0  # RGB distance within which two clean colours are one
MOST_TINTS = 40
LARGE = 30_000  # values, from which a table of the 256 levels saves time
RIM_SHARE = 0.8  # of an outline, that lies within two pixels of what it outlines
SHADE_TOLL = 0.4  # a pixel's being paler than an ink counts this much against it, beside its being of another hue
OVERLAP_COSINE, SAME_HUE_COSINE, NEAR_HUE_COSINE = 0.99, 0.975, 0.85


@dataclass(frozen=True, eq=False)
class Tints:
    colours: Array  # (K, 3) float32, the ink with most pixels first
    label: Array  # (H, W) int8, -1 for the background
    cover: Array  # (H, W) float32, the share of the pixel that its ink covers

    def coverage(self, tint: int) -> Array:
        return np.where(self.label == tint, self.cover, np.float32(0))


def distance(pixels: Array, colour: Array) -> Array:
    """float32: how far each pixel is from one colour."""
    if pixels.dtype == np.uint8 and pixels.ndim == 3 and pixels.size > LARGE and np.ndim(colour) == 1:
        return _distance_by_table(pixels, colour)
    red, green, blue = _offsets(pixels, colour)
    return np.asarray(np.sqrt(red * red + green * green + blue * blue))


def _distance_by_table(pixels: Array, colour: Array) -> Array:
    if pixels.strides[0] < pixels.strides[1]:  # OpenCV would copy a transposed view
        return _distance_by_table(pixels.swapaxes(0, 1), colour).T
    tables = np.square(np.arange(256, dtype=np.float32) - np.asarray(colour, np.float32)[:, None])
    red, green, blue = map(cv2.LUT, cv2.split(pixels), tables)
    return cv2.sqrt(cv2.add(cv2.add(red, green, red), blue, red), red)


def _offsets(pixels: Array, colour: Array) -> list[Array]:
    """float32, a channel at a time. NumPy is many times slower along a last axis of three."""
    levels = np.asarray(colour, np.float32)
    return [np.subtract(pixels[..., k], levels[..., k], dtype=np.float32) for k in range(3)]


def mixture(pixels: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """Each pixel's share of `end` in a mixture with `start`, and its distance from any such mixture."""
    step = np.asarray(end, np.float32) - np.asarray(start, np.float32)
    (red, green, blue), (r, g, b) = _offsets(pixels, start), step
    share = np.clip((red * r + green * g + blue * b) / max(float(step @ step), 1e-6), 0, 1)
    return share, np.sqrt((red - share * r) ** 2 + (green - share * g) ** 2 + (blue - share * b) ** 2)


def commonest(pixels: Array) -> Array:
    """The colour that most of (N, 3) pixels are near."""
    sample = pixels[:: 1 + len(pixels) // 20_000].astype(np.int32)
    cells = (sample >> 3) @ np.array([1024, 32, 1])
    near = np.sort(sample[cells == np.bincount(cells).argmax()], axis=0)
    return np.asarray((near[(len(near) - 1) // 2] + near[len(near) // 2]) / 2, np.float32)  # np.median's set-up is dear


def find_tints(
    pixels: Array, inked: Array, background: Array, noise: float, known: Sequence[Array], broad: int
) -> Tints:
    """`known` colours, as from a legend, are never merged with each other. Nor are patches over `broad` px thick."""
    label, cover = np.full(inked.shape, -1, np.int8), np.zeros(inked.shape, np.float32)
    ys, xs = np.divmod(np.flatnonzero(inked), inked.shape[1])
    if not len(ys):
        return Tints(np.zeros((0, 3), np.float32), label, cover)
    offsets = pixels[ys, xs].astype(np.float32) - background
    cores, is_core = _cores(offsets, ys, xs, inked.shape)
    radius = SAME_LEVELS + 1.2 * noise
    inks, pinned = _clusters(offsets[is_core], [colour - background for colour in known], radius)
    label[ys[is_core], xs[is_core]] = _nearest(offsets[is_core], inks, 1.0)
    inks = _merged(inks, pinned, label, broad, noise > 0)
    nearest = _nearest(cores, inks, SHADE_TOLL)
    order = np.argsort(-np.bincount(nearest, minlength=len(inks)), kind="stable")
    inks, nearest = inks[order], np.argsort(order)[nearest]
    label[ys, xs] = nearest
    own = inks[nearest]
    cover[ys, xs] = np.clip(np.einsum("nk,nk->n", offsets, own) / np.einsum("nk,nk->n", own, own), 0, 1)
    named = {int(np.flatnonzero(order == k)[0]) for k in range(pinned)}
    _absorb_rims(label, cover, [tint for tint in range(len(inks)) if tint not in named])
    return Tints(inks + background, label, cover)


def _cores(offsets: Array, ys: Array, xs: Array, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """For each pixel the strongest beside it, if it is a paler form of that; and whether it is as strong itself."""
    strength = np.linalg.norm(offsets, axis=1)
    # One number holds both a pixel's strength and its index, so that a dilation finds the strongest neighbour.
    keys = np.zeros(shape, np.float64)
    keys[ys, xs] = np.rint(strength).astype(np.float64) * 2**32 + np.arange(len(ys))
    best = (cv2.dilate(keys, square(1))[ys, xs] % 2**32).astype(np.intp)
    cosine = np.einsum("nk,nk->n", offsets, offsets[best]) / np.maximum(strength * strength[best], 1e-6)
    return np.where((cosine > 0.94)[:, None], offsets[best], offsets), strength >= 0.93 * strength[best]


def _clusters(offsets: Array, known: Sequence[Array], radius: float) -> tuple[Array, int]:
    """The inks, as offsets from the background, and how many at their start are known ones."""
    left = offsets[:: 1 + len(offsets) // 30_000]
    inks: list[Array] = []
    for colour in known:
        if all(np.linalg.norm(colour - other) > 0.5 * radius for other in inks) and colour @ colour > 100:
            inks.append(colour.astype(np.float32))
    pinned = len(inks)
    for colour in inks:
        left = left[distance(left, colour) > radius]
    while len(left) and len(inks) < MOST_TINTS:
        inks.append(commonest((left + 255) / 2) * 2 - 254.5)
        left = left[distance(left, inks[-1]) > radius]
    return np.array(inks, np.float32), pinned


def _nearest(offsets: Array, inks: Array, toll: float) -> Array:
    lengths = np.maximum(np.linalg.norm(inks, axis=1), 1e-3)
    along = offsets @ (inks / lengths[:, None]).T
    across = np.einsum("nk,nk->n", offsets, offsets)[:, None] - along**2
    short = along - lengths
    return np.asarray((across + np.where(short < 0, toll * short, short) ** 2).argmin(axis=1))


def _merged(inks: Array, pinned: int, label: Array, broad: int, noisy: bool) -> Array:
    """Without each ink that mostly lies beside a commoner one of its hue, as fringes, overlaps and JPEG's tinges do."""
    counts = np.bincount(label[label >= 0], minlength=len(inks)).astype(float)
    hues = inks / np.maximum(np.linalg.norm(inks, axis=1), 1e-3)[:, None]
    kept = set(range(len(inks)))
    for tint in sorted(range(pinned, len(inks)), key=lambda k: counts[k]):
        part = label[extent_of(label == tint).grown(4).within(frame_of(label)).slices]
        own = part == tint
        if not (size := np.count_nonzero(own)):
            kept.remove(tint)
            continue
        if shrink(own, broad).any():
            continue
        # A line and its markers may be two shades. The legend's sample then has the markers'.
        thin = np.count_nonzero(shrink(own)) < 0.02 * size
        hosts = [k for k in sorted(kept - {tint}) if hues[k] @ hues[tint] > SAME_HUE_COSINE and np.ptp(hues[k]) > 0.2]
        hosts = [k for k in hosts if np.linalg.norm(inks[tint]) > 0.45 * np.linalg.norm(inks[k])]  # no grid line
        kin = np.isin(label, [tint, *hosts]) if thin and hosts and size > 100 else None  # it may have several
        strung = (k for k in hosts if thin and (k < pinned or (kin is not None and _is_strung(label == k, kin))))
        if (markers := next(strung, None)) is not None:
            part[own] = markers
            kept.remove(tint)
            continue
        if pinned and (hues[:pinned] @ hues[tint]).max() > OVERLAP_COSINE and not shrink(own, 2).any():
            kept.remove(tint)  # translucent marks that overlap, or dots too small to show their colour
            continue
        others = part[grow(own, 3) & ~own]
        beside = np.bincount(others[others >= 0], minlength=len(inks))
        cosines = hues @ hues[tint]
        beside = beside * (cosines > NEAR_HUE_COSINE) * ((counts >= counts[tint]) | (np.arange(len(inks)) < pinned))
        if not beside.any():
            continue
        host = int((beside * (cosines - NEAR_HUE_COSINE)).argmax())
        share = np.count_nonzero(own & grow(part == host, 4)) / counts[tint]
        close = cosines[host] > SAME_HUE_COSINE or (noisy and not shrink(own).any())
        # A hairline that lies between two pixels is pale all along, and only its end meets its own colour.
        paler = (
            cosines[host] > OVERLAP_COSINE
            and not shrink(own).any()
            and np.linalg.norm(inks[tint]) < np.linalg.norm(inks[host])
        )
        pieces, _, areas = components(own)
        attached = (
            paler
            and areas[np.unique(pieces[own & grow(part == host, 2)]) - 1].sum() > 0.7 * areas.sum()
            and np.median(areas) < 20 * broad
        )
        if attached or share >= (0.3 if close else 0.8):
            part[own] = host
            kept.remove(tint)
            stronger = np.linalg.norm(inks[tint]) > np.linalg.norm(inks[host])
            if host >= pinned and close and stronger and counts[tint] > 0.5 * counts[host]:
                inks[host] = inks[tint]
            counts[host] += counts[tint]
    return inks[sorted(kept)]


def _is_strung(markers: Array, kin: Array) -> bool:
    """Whether thin ink joins nearly all the blobs of its hue, as a line does whose markers are a shade darker."""
    if not (cores := shrink(markers)).any():
        return False
    string, (labels, blobs, _) = kin & ~markers, components(grow(cores, 4))
    pieces, _, areas = components(grow(string, 3))  # only its strongest pixels are labelled yet
    joined = areas[np.unique(pieces[string & (labels > 0)]) - 1].sum() > 0.85 * areas.sum()
    small = max(max(blob.shape) for blob in blobs) < 0.1 * max(markers.shape)
    return bool(len(blobs) > 2 and small and joined and len(np.unique(labels[string])) - 1 > 0.8 * len(blobs))


def _absorb_rims(label: Array, cover: Array, tints: Sequence[int]) -> None:
    """Thin ink that lies all along another, as the outline of a marker does, becomes part of that one."""
    for tint in reversed(tints) if label.max() > 0 else ():
        own = label == tint
        if not own.any():
            continue
        window = extent_of(own).grown(3).within(frame_of(label))
        part, own = label[window.slices], own[window.slices]
        others = (part >= 0) & ~own
        # A rim has a body beside it: two thin lines that run together are both kept.
        bodies = others & grow(cv2.erode(others.view(np.uint8), np.ones((2, 2), np.uint8)).view(bool))
        pieces, _, areas = components(own)
        near = np.bincount(pieces[own & grow(bodies, 2)], minlength=len(areas) + 1)[1:]
        thick = np.bincount(pieces[shrink(own) & ~grow(others, 2)], minlength=len(areas) + 1)[1:]
        touching = np.bincount(pieces[own & grow(bodies)], minlength=len(areas) + 1)[1:]
        rim = np.r_[False, (near >= RIM_SHARE * areas) & (touching >= 0.3 * areas) & (thick == 0)][pieces]
        hosts = np.where(bodies, part + 1, 0).astype(np.uint8)
        host = cv2.dilate(hosts, square(1))
        host = np.where(host > 0, host, cv2.dilate(hosts, square(3)))
        rim &= host > 0
        part[rim] = host[rim] - 1
        cover[window.slices][grow(rim) & (part >= 0) & shrink(part >= 0)] = 1
