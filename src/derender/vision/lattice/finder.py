"""The lattices of one picture. Each part is found on first use and kept, so the kinds that look for one share it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from derender.scene.base import Array, Colour
from derender.vision.lattice.cells import Cells, cut_evenly, even_lattices
from derender.vision.lattice.chequer import CLEARLY, find_chequer, is_chequered
from derender.vision.lattice.frames import Frame, Grain, Outlines, View, grain_of, shift, steps_of

LEAST_AREA = 0.012  # of the picture, for a figure to be what the picture is of
MOST_OF_INK = 0.7  # of the box round all the ink: a frame this large is the figure
PAPER_LEVELS = 185
LEAST_SMOOTHED_PX, SMOOTHED_EDGE_LEVELS = 200, 6
MOST_TRIED = 4  # drawings
MOST_ROUGH_PX = 1400  # a photograph's edges are too soft to find at a greater size
MOST_BITMAP_PX = 210  # for a picture whose cells may be its pixels
RIM_PX = 3
LEAST_STRAIGHT, LEAST_STRAIGHT_LOOSE = (
    0.66,
    0.85,
)  # of a view's edges: those that run on, level or upright, for three pixels


class Lattices:
    def __init__(self, pixels: Array) -> None:
        self.pixels = pixels
        self._views: dict[Frame, View] = {}
        self._even: dict[Frame, list[Cells]] = {}

    @cached_property
    def whole(self) -> View:
        steps = steps_of(self.pixels)
        view = View(self.pixels, shift(0, 0), grain_of(steps), framed=False)
        view.__dict__["steps"] = steps
        return view

    @property
    def grain(self) -> Grain:
        return self.whole.grain

    @cached_property
    def background(self) -> Colour:
        """The usual colour at the picture's edge."""
        rim = np.concatenate([self.pixels[0], self.pixels[-1], self.pixels[:, 0], self.pixels[:, -1]])
        red, green, blue = rim[np.argsort(rim.sum(axis=1), kind="stable")[len(rim) // 2]].tolist()
        return red, green, blue

    @cached_property
    def grey(self) -> Array:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)

    @cached_property
    def _outlines(self) -> tuple[Outlines, int]:
        """And how many times smaller than the picture they are."""
        if not self.grain.noise or min(self.grey.shape) < LEAST_SMOOTHED_PX:
            return Outlines(cv2.max(*self.whole.steps) > int(self.grain.edge)), 1
        factor = min(-(-max(self.grey.shape) // MOST_ROUGH_PX), min(self.grey.shape) // 8)
        small = cv2.resize(self.pixels, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
        # Smoothing takes more from a camera's noise than from a pale line.
        steps = cv2.max(*steps_of(cv2.blur(small, (3, 3))))
        return Outlines(steps > int(SMOOTHED_EDGE_LEVELS + 2 * self.grain.noise)), factor

    def _at_full_size(self, frames: list[Frame]) -> list[Frame]:
        factor = self._outlines[1]
        return frames if factor == 1 else [Frame(frame.corners * factor, frame.framed) for frame in frames]

    @cached_property
    def frames(self) -> list[Frame]:
        """The largest first."""
        return self._at_full_size(self._outlines[0].frames())

    @cached_property
    def main_frames(self) -> list[Frame]:
        """Those worth trying for a figure that the picture is of. On paper, the margin is no part of the figure."""
        frames = self._at_full_size(self._outlines[0].frames(MOST_TRIED, LEAST_AREA))
        loose, drawn = ([frame for frame in frames if frame.framed == wanted] for wanted in (False, True))
        if not (drawn and loose and drawn[0].area > MOST_OF_INK * self._outlines[0].ink_area * self._outlines[1] ** 2):
            return frames
        if min(self.background) > PAPER_LEVELS:
            return [drawn[0], loose[0], *drawn[1:]]
        return [frame for frame in frames if frame not in loose[1:]]

    @property
    def drawings(self) -> Array:
        """(N, 4): the boxes of the largest connected drawings, whether they are frames or not."""
        return self._outlines[0].boxes * self._outlines[1]

    def view(self, frame: Frame) -> View:
        if frame not in self._views:
            view = frame.view(self.pixels, self.grain)
            self._views[frame] = self.whole if view.pixels.shape == self.pixels.shape and not view.warped else view
        return self._views[frame]

    def even(self, frame: Frame) -> list[Cells]:
        """The ways to cut a frame into equal cells, the likeliest first."""
        if frame not in self._even:
            view = self.view(frame)
            self._even[frame] = even_lattices(view) if min(view.pixels.shape[:2]) > 2 and _is_boxy(view) else []
        return self._even[frame]

    def bitmap(self, most_colours: int) -> Iterator[Cells]:
        """The lattice of the picture's own pixels, if it is small and has few colours."""
        if max(self.grey.shape) <= MOST_BITMAP_PX:
            packed = self.pixels.reshape(-1, 3) @ np.array([65536, 256, 1])
            if len(np.unique(packed)) <= most_colours:
                yield cut_evenly(self.whole, self.pixels.shape[:2])

    @cached_property
    def chequer(self) -> Frame | None:
        """A board of 8 by 8 light and dark squares."""
        corners = find_chequer(self.grey)
        if corners is not None:
            return Frame(corners)
        return next((frame for frame in self.main_frames[:3] if is_chequered(self.grey, frame.corners, CLEARLY)), None)


def _is_boxy(view: View) -> bool:
    """A quick test that spares writing, curves and plain bars the search for a spacing."""
    straight = total = 0
    inside = slice(RIM_PX, -RIM_PX) if min(view.pixels.shape[:2]) > 4 * RIM_PX else slice(None)
    for steps, along in zip(view.steps, ((3, 1), (1, 3)), strict=True):
        edges = (steps[inside, inside] > int(view.grain.edge)).view(np.uint8)
        straight += cv2.countNonZero(cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones(along, np.uint8)))
        total += cv2.countNonZero(edges)
    # Drawn sides leave out titles and axes, and may hold large markers.
    if view.framed and 0 < total < 4 * sum(view.pixels.shape[:2]):
        return straight > LEAST_STRAIGHT / 2 * total
    return straight >= (LEAST_STRAIGHT if view.framed or view.grain.lossy else LEAST_STRAIGHT_LOOSE) * total > 0
