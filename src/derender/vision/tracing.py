"""vtracer with VDLM's settings, and the incremental decomposition that keeps the paths which matter."""

from __future__ import annotations

import io
import re
from dataclasses import dataclass

import numpy as np
from PIL import Image

from derender.scene.base import Array

SETTINGS = {
    "colormode": "color", "hierarchical": "stacked", "mode": "polygon", "filter_speckle": 4, "color_precision": 6,
    "layer_difference": 16, "corner_threshold": 60, "length_threshold": 4, "max_iterations": 10,
    "splice_threshold": 45, "path_precision": 8,
}  # fmt: skip
MOST_PATHS, LEAST_AREA_PX = 30, 16
THRESHOLD = 5e-4  # of the mean squared RGBA difference, from 0 to 1
_PATH = re.compile(r'<path d="([^"]+)"[^>]*?translate\(([^,]+),([^)]+)\)"/>')


@dataclass(frozen=True)
class Trace:
    size: tuple[int, int]
    paths: tuple[str, ...]  # <path> elements, back to front

    def svg(self, *paths: str) -> str:
        """Of the given paths, or else of all."""
        width, height = self.size
        body = "".join(paths or self.paths)
        return f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{body}</svg>'


def raw_trace(png: bytes) -> str:
    import vtracer

    return str(vtracer.convert_raw_image_to_svg(png, img_format="png", **SETTINGS))


def trace(png: bytes) -> Trace:
    size = Image.open(io.BytesIO(png)).size
    return Trace(size, tuple(found[0] for found in _PATH.finditer(raw_trace(png)) if not _is_speck(found[1])))


def _is_speck(outline: str) -> bool:
    """On a clear background vtracer keeps even single pixels, such as the tip of a sharp corner."""
    corners = np.array(re.findall(r"-?[\d.]+", outline), float).reshape(-1, 2)
    return bool(np.ptp(corners, axis=0).prod() < LEAST_AREA_PX)


def decompose(whole: Trace, threshold: float = THRESHOLD) -> Trace:
    """Each path in turn is kept if it changes the picture by `threshold`, until the picture is that near the whole.

    The first path is always kept, so that one thin line on a large sheet is not lost.
    """
    if len(whole.paths) < 2:
        return whole
    layers = [_Layer.of(path, whole.size) for path in whole.paths]
    target, picture = np.zeros((2, *whole.size[::-1], 4), np.uint8)
    for layer in layers:
        layer.paint(target)
    layers[0].paint(picture)
    least, kept = threshold * picture.size * 255**2, [whole.paths[0]]
    apart = _squares(picture, target)
    for path, layer in zip(whole.paths[1:MOST_PATHS], layers[1:], strict=False):
        if apart < least:
            break
        before, wanted = picture[layer.window].copy(), target[layer.window]
        layer.paint(picture)
        if _squares(before, picture[layer.window]) < least:
            picture[layer.window] = before
        else:
            kept.append(path)
            apart += _squares(picture[layer.window], wanted) - _squares(before, wanted)
    return Trace(whole.size, tuple(kept))


def _squares(a: Array, b: Array) -> float:
    import cv2

    return float(cv2.norm(a, b, cv2.NORM_L2SQR))


@dataclass(frozen=True)
class _Layer:
    """The pixels of one path, within its own box. Drawing the whole SVG again for each path costs many traces."""

    window: tuple[slice, slice]
    inside: Array
    colour: int  # RGBA, packed

    @classmethod
    def of(cls, path: str, size: tuple[int, int]) -> _Layer:
        import cv2

        found, fill = _PATH.fullmatch(path), re.search(r'fill="#(\w{6})"', path)
        assert found and fill
        shift = np.array(found.group(2, 3), float)
        rings = [np.array(re.findall(r"-?[\d.]+", ring), float).reshape(-1, 2) for ring in found[1].split("Z")[:-1]]
        corners = [np.rint(ring + shift).clip(0, size).astype(np.int32) for ring in rings]
        low, high = np.vstack(corners).min(axis=0), np.vstack(corners).max(axis=0)
        # OpenCV paints the pixels that an outline runs through. Of those, the ones below and right of it lie outside.
        mask = cv2.fillPoly(np.zeros((high - low)[::-1] + 1, np.uint8), [ring - low for ring in corners], (1,)) > 0
        window = slice(low[1], high[1]), slice(low[0], high[0])
        return cls(
            window, mask[:-1, :-1] & mask[1:, 1:], int(np.frombuffer(bytes.fromhex(f"{fill[1]}ff"), np.uint32)[0])
        )

    def paint(self, picture: Array) -> None:
        picture.view(np.uint32)[..., 0][self.window][self.inside] = self.colour
