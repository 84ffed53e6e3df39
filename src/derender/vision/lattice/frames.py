"""The quadrilaterals in a picture that may hold rows and columns, and an upright view of each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from derender.scene.base import Array, Box
from derender.scene.lattice import Quad, projected, quad_of

MOST_FRAMES = 24  # a sheet of ten pairs of grids, and the cards that they lie on
LEAST_SIDE_PX = 8
LEAST_TILES = 4
TICK_PX = 12
PROBES = 48  # places along a side
SIDE_SLACK_PX = 1.3  # a turned edge is a staircase
UPRIGHT_PX = 1.1  # a side that leans no more than this, end to end, is not worth resampling for
MOST_LEAN = 0.5  # a side's slope, about 27°
GOOD_SUPPORT, LEAST_SUPPORT = 0.8, 0.42  # of a side's probes. A small maze's opening takes half of one side.
FAINT_LEVELS = 20
LOSSY_SHARE = 0.04  # of the pixels: so many faint steps come from JPEG, a camera or a scanner
_SPREAD = np.linspace(0, 1, PROBES + 4)[2:-2]
_PAIRS = np.array([(k, k + gap) for gap in (10, 17, 29) for k in range(1, PROBES - gap, 4)]).T


@dataclass(frozen=True)
class Grain:
    """How rough a picture is."""

    noise: float  # levels: the usual step between neighbours on flat background
    lossy: bool

    @property
    def floor(self) -> float:
        """The greatest step, in levels, that is nothing."""
        return 3 + 4 * self.lossy + 2.5 * self.noise

    @property
    def edge(self) -> float:
        """The least step, in levels, that is surely an edge, and no ringing beside one."""
        return max(36 if self.lossy else 14, 5 * self.noise)


@dataclass(frozen=True, eq=False)
class View:
    """A part of a picture, seen squarely."""

    pixels: Array
    to_source: Array  # (3, 3)
    grain: Grain
    framed: bool = True  # whether its sides are drawn, and not just where the picture or its ink ends
    warped: bool = False

    def quad(self, box: Box | None = None) -> Quad:
        x0, y0, x1, y1 = box or (0, 0, self.pixels.shape[1], self.pixels.shape[0])
        return quad_of(projected(self.to_source, np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], float)))

    @cached_property
    def steps(self) -> tuple[Array, Array]:
        return steps_of(self.pixels)

    def widened(self, source: Array, margin: int) -> View:
        """The same with `margin` pixels of its surroundings on every side."""
        size = (self.pixels.shape[1] + 2 * margin, self.pixels.shape[0] + 2 * margin)
        to_source = self.to_source @ shift(-margin, -margin)
        return View(resampled(source, to_source, size), to_source, self.grain, False, self.warped)


@dataclass(frozen=True, eq=False)
class Frame:
    corners: Array  # (4, 2), clockwise from the top left
    framed: bool = True

    @cached_property
    def area(self) -> float:
        return float(cv2.contourArea(self.corners.astype(np.float32)))

    @property
    def upright(self) -> bool:
        (x0, y0), (x1, y1), (x2, y2), (x3, y3) = self.corners
        return bool(max(abs(x0 - x3), abs(x1 - x2), abs(y0 - y1), abs(y2 - y3)) <= UPRIGHT_PX)

    def view(self, pixels: Array, grain: Grain) -> View:
        if self.upright:
            xs, ys = self.corners[[0, 3, 1, 2], 0], self.corners[:, 1]
            x0, x1, y0, y1 = np.r_[xs, ys].reshape(4, 2).mean(axis=1).round().clip(0).astype(int).tolist()
            return View(pixels[y0:y1, x0:x1], shift(x0, y0), grain, self.framed)
        top, right, bottom, left = np.linalg.norm(self.corners - np.roll(self.corners, -1, axis=0), axis=1)
        width, height = round((top + bottom) / 2), round((left + right) / 2)
        flat = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
        to_source = cv2.getPerspectiveTransform(flat, self.corners.astype(np.float32))
        return View(resampled(pixels, to_source, (width, height)), to_source, grain, self.framed, True)


def shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def resampled(pixels: Array, to_source: Array, size: tuple[int, int]) -> Array:
    between_centres = shift(-0.5, -0.5) @ to_source @ shift(0.5, 0.5)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(pixels, between_centres, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def steps_of(pixels: Array) -> tuple[Array, Array]:
    """Two (H, W) uint8: how far each pixel's colour is from that of the one to its left, and of the one above."""
    across, down = np.zeros((2, *pixels.shape[:2]), np.uint8)
    for plane in cv2.split(pixels) if min(pixels.shape[:2]) > 1 else ():
        np.maximum(across[:, 1:], cv2.absdiff(plane[:, 1:], plane[:, :-1]), out=across[:, 1:])
        np.maximum(down[1:], cv2.absdiff(plane[1:], plane[:-1]), out=down[1:])
    return across, down


def labelled(mask: Array) -> tuple[Array, Array]:
    """Connected components and OpenCV's statistics of them. Labels of 16 bits take a third of the time."""
    few = min(cv2.countNonZero(mask), mask.size // 4) < 2**16 - 1
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, ltype=cv2.CV_16U if few else cv2.CV_32S)
    return labels, stats


def grain_of(steps: tuple[Array, Array]) -> Grain:
    """Faint steps beside an edge are its anti-aliasing, so only those away from edges count."""
    both = cv2.max(*steps)
    clear = cv2.dilate(both, np.ones((3, 3), np.uint8))[::3, ::3] < FAINT_LEVELS
    counts = np.bincount(both[::3, ::3][clear], minlength=FAINT_LEVELS)
    noise = float(np.searchsorted(counts.cumsum(), 0.4 * counts.sum()))
    return Grain(noise, bool(counts[1:].sum() > max(LOSSY_SHARE * counts.sum(), 0.15 * (clear.size - counts.sum()))))


class Outlines:
    """The connected drawings of an edge map. Each is tried as a frame when it is first asked for."""

    def __init__(self, edges: Array) -> None:
        self._labels, stats = labelled(edges.view(np.uint8))
        if gap := _tile_gap(self._labels, stats):
            kernel = np.ones((gap + 1 | 1,) * 2, np.uint8)
            closed: Array = cv2.morphologyEx(edges.view(np.uint8), cv2.MORPH_CLOSE, kernel, borderValue=(0,))
            self._labels, stats = labelled(closed | edges)
        self._boxes = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
        self._areas = stats[:, 2] * stats[:, 3] * (stats[:, 2:4].min(axis=1) >= LEAST_SIDE_PX)
        self._areas[0] = 0
        ranked = np.argsort(-self._areas, kind="stable")[:MOST_FRAMES].tolist()
        self._large = [k for k in ranked if self._areas[k] > self._areas[ranked[0]] / 400]
        self._tried: dict[int, list[Frame]] = {}
        self._loose = [_box_frame(0, 0, *edges.shape[::-1])]
        if len(stats) > 1:
            self._loose.append(_box_frame(*self._boxes[1:, :2].min(axis=0), *(self._boxes[1:, 2:].max(axis=0) - 1)))

    @property
    def boxes(self) -> Array:
        return self._boxes[self._large]

    @property
    def ink_area(self) -> float:
        return self._loose[-1].area

    def frames(self, most: int = MOST_FRAMES, least_share: float = 0) -> list[Frame]:
        """Of the `most` largest drawings, with the whole picture and the box round its ink. The largest come first."""
        wanted = [k for k in self._large[:most] if self._areas[k] >= least_share * self._labels.size]
        for k in wanted:
            if k not in self._tried:
                self._tried[k] = list(_frame_of(k, self._large, self._labels, self._boxes))
        kept: list[Frame] = []
        for frame in [*(frame for k in wanted for frame in self._tried[k]), *self._loose]:
            fair = np.abs(frame.corners[2] - frame.corners[0]).min() >= 3 and frame.area >= 9
            if fair and all(np.abs(frame.corners - other.corners).max() > 1.5 for other in kept):
                kept.append(frame)
        return sorted(kept, key=lambda frame: -frame.area)


def _tile_gap(labels: Array, stats: Array) -> int:
    """The gap between cells that stand apart as tiles, with lines of the background between. It is 0 if none do."""
    width, height, area = stats[1:, 2:].T
    squares = stats[1:][
        (np.abs(width - height) < 2 + 0.15 * width) & (width > 4) & (area > 2.5 * width) & (width < len(labels) / 2)
    ]
    if len(squares) < LEAST_TILES or len(squares) < 0.15 * len(width):
        return 0
    side = np.median(squares[:, 2])
    tiles = squares[np.abs(squares[:, 2] - side) < 2 + 0.1 * side][:200]
    apart = np.abs(tiles[:, None, :2] - tiles[:, :2]).max(axis=2) + np.eye(len(tiles), dtype=int) * 10**6
    gaps = apart.min(axis=1, initial=10**6) - tiles[:, 2]
    near = gaps[gaps < 0.4 * side]
    return max(int(np.median(near)), 0) + 2 if len(near) >= max(LEAST_TILES, len(tiles) / 2) else 0


def _box_frame(x0: int, y0: int, x1: int, y1: int) -> Frame:
    return Frame(np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], float), framed=False)


def _frame_of(own: int, large: list[int], labels: Array, boxes: Array) -> Iterator[Frame]:
    """That of one connected drawing, or of it and those that it is interlocked with, as the halves of a maze are."""
    x0, y0, x1, y1 = boxes[own].tolist()
    rim = labels[y0, x0:x1], labels[y1 - 1, x0:x1], labels[y0:y1, x0], labels[y0:y1, x1 - 1]
    if all(np.count_nonzero(side == own) > 0.9 * len(side) for side in rim):
        yield Frame(_box_frame(x0, y0, x1 - 1, y1 - 1).corners)
        return
    corners, support = _quadrilateral(labels, [own], boxes)
    if support < GOOD_SUPPORT:
        box, others = boxes[own], boxes[large]
        reach = 0.1 * (box[2:] - box[:2]).max()
        meets = (others[:, :2] < box[2:] + reach).all(axis=1) & (others[:, 2:] > box[:2] - reach).all(axis=1)
        encloses = (others[:, :2] < box[:2] - 2).all(axis=1) & (others[:, 2:] > box[2:] + 2).all(axis=1)
        long = (others[:, 2:] - others[:, :2]).max(axis=1) > 3 * reach
        if len(group := np.array(large)[meets & long & ~encloses].tolist()) > 1:
            joined, joint_support = _quadrilateral(labels, group, boxes)
            if joint_support >= max(support, LEAST_SUPPORT):
                corners, support = joined, joint_support
    if support >= LEAST_SUPPORT:
        yield Frame(corners)


def _quadrilateral(labels: Array, members: list[int], boxes: Array) -> tuple[Array, float]:
    """The corners where the lines along the outermost edges meet, and the support of the weakest line."""
    low, high = boxes[members, :2].min(axis=0), boxes[members, 2:].max(axis=0)
    member, lines, supports = np.zeros(len(boxes), bool), [], []
    member[members] = True
    for axis, plane in enumerate((labels, labels.T)):
        places = (low[1 - axis] + 0.5 + _SPREAD * (high[1 - axis] - low[1 - axis] - 1)).astype(int)
        rows = (places + np.arange(-2, 3)[:, None]).clip(0, len(plane) - 1)
        held = member[plane[rows, low[axis] : high[axis]]]
        for border, outward in ((0, -1), (plane.shape[1], 1)):
            slope, offset, support = _side(places + 0.5, low[axis] + _outermost(held[2], outward), outward)
            if support < GOOD_SUPPORT:  # ticks are narrow and short, and a side runs on
                ends = low[axis] + _outermost(held.sum(axis=0, dtype=np.uint8) > 3, outward)
                inner = _side(places + 0.5, ends, outward)
                tips = np.abs(low[axis] + _outermost(held[2], outward) - inner[0] * places - inner[1])
                if inner[2] > support and np.sort(tips)[-PROBES // 12] < TICK_PX:
                    slope, offset, support = inner
            short = support < GOOD_SUPPORT or (not slope and abs(offset - border) > TICK_PX)
            if short and min(abs(low[axis] - border), abs(high[axis] - border)) <= 1:
                slope, offset, support = 0.0, border, GOOD_SUPPORT  # it runs off the picture
            if support < LEAST_SUPPORT:
                return np.zeros((4, 2)), 0.0
            lines.append(np.array([1, -slope, -offset] if axis == 0 else [-slope, 1, -offset]))
            supports.append(support)
    left, right, top, bottom = lines
    meetings = np.cross([left, right, right, left], [top, top, bottom, bottom])
    corners = meetings[:, :2] / meetings[:, 2:]
    slack = 4 + 0.1 * (high - low)
    return corners, min(supports) * bool((corners > low - slack).all() and (corners < high + slack).all())


def _outermost(held: Array, outward: int) -> Array:
    """The first or last true place in each row. A row with none gives a place far inside, and a different one each."""
    depths = np.where(
        held.any(axis=1), held[:, ::-outward].argmax(axis=1), held.shape[1] + 7 * np.arange(len(held)) ** 2
    )
    return np.asarray(depths if outward < 0 else held.shape[1] - 1 - depths)


def _side(places: Array, ends: Array, outward: int) -> tuple[float, float, float]:
    """The line through most of the ends, with few beyond it: its slope, its offset and the share that is on it."""
    first, second = _PAIRS
    slopes = ((ends[second] - ends[first]) / np.maximum(places[second] - places[first], 1)).clip(-MOST_LEAN, MOST_LEAN)
    off = outward * (ends - ends[first, None] - slopes[:, None] * (places - places[first, None]))
    near = np.abs(off) <= SIDE_SLACK_PX
    on = near[
        (near.sum(axis=1) - 0.6 * (off > SIDE_SLACK_PX).sum(axis=1) - 0.2 * (np.abs(off) * near).sum(axis=1)).argmax()
    ]
    xs, ys = places[on], ends[on]
    if not (count := len(xs)):
        return 0.0, 0.0, 0.0
    usual = np.sort(ys)[count // 2]
    if np.count_nonzero(ys == usual) > 0.8 * count:  # level, but for ticks and corners
        return 0.0, float(usual), count / PROBES
    spread = xs - xs.sum() / count
    slope = min(max(float(spread @ ys / max(spread @ spread, 1e-9)), -MOST_LEAN), MOST_LEAN)
    return slope, float(ys.sum() - slope * xs.sum()) / count, count / PROBES
