"""Ticks and crosses, by their shape. A recogniser reads them as letters, and a symbol font spells them as digits."""

from __future__ import annotations

import numpy as np

from derender.kinds.table.values import CROSS, TICK
from derender.scene.base import Array

SIZES = 0.6, 2.0  # text heights, of a sign's longer side
STROKE_REACH = 0.17  # of its size: how far ink lies from the middle of a stroke, which may curve and swell
ON_STROKES = 0.93  # of the ink
LEAST_LEVELS = 40  # from the cell's fill


def sign_in(patch: Array, height: float) -> str | None:
    """`patch` is (H, W, 3), with a margin of the cell's fill."""
    strength = np.abs(patch - np.median(np.concatenate([patch[0], patch[-1]]), axis=0)).max(axis=2)
    ys, xs = np.nonzero(strength > max(0.5 * strength.max(), LEAST_LEVELS))
    if len(xs) < 6:
        return None
    width, tall = int(np.ptp(xs)) + 1, int(np.ptp(ys)) + 1
    if not (SIZES[0] < max(width, tall) / height < SIZES[1] and 0.55 < width / tall < 1.6):
        return None
    ink = (xs - xs.min() + 0.5) / width + 1j * (ys - ys.min() + 0.5) / tall
    foot, start, end = (
        complex(ink[np.abs(part - extreme(part)) < 0.12].mean())
        for part, extreme in ((ink.imag, np.max), (ink.real, np.min), (ink.imag, np.min))
    )
    lopsided = 0.3 < start.imag < 0.8 and 0.12 < foot.real < 0.55 and end.real > 0.75
    if lopsided and _is_drawn_by(ink, (start, foot), (foot, end)):
        return TICK
    corners = [complex(ink[np.abs(ink - corner).argmin()]) for corner in (0, 1 + 1j, 1, 1j)]
    reaching = max(abs(at - corner) for at, corner in zip(corners, (0, 1 + 1j, 1, 1j), strict=True)) < 0.4
    return CROSS if reaching and _is_drawn_by(ink, (corners[0], corners[1]), (corners[2], corners[3])) else None


def _is_drawn_by(ink: Array, *strokes: tuple[complex, complex]) -> bool:
    """Whether nearly all the ink is on the strokes, and they have ink all along."""
    points = np.concatenate([np.linspace(start, end, 12) for start, end in strokes])
    gaps = np.abs(ink[:, None] - points)
    return bool((gaps.min(axis=1) < STROKE_REACH).mean() > ON_STROKES and gaps.min(axis=0).max() < STROKE_REACH)
