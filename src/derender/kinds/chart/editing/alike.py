"""The marks that are like one which a user has clicked: bars by their colour, markers by template matching, and the
rest of a curve by following its ink.
"""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from derender.kinds.base import Figure
from derender.kinds.chart.edits import MOST_POINTS, AddSeries, Plotted
from derender.kinds.chart.page import box_window
from derender.kinds.chart.structure import Axis, Chart, Style
from derender.scene.base import Array, Point
from derender.scene.boxes import grown
from derender.scene.colours import as_colour
from derender.vision.pixels import Window, components, frame_of, grow, interpolate, runs, square
from derender.vision.plotted.markers import OUTLINES, stamp_of
from derender.vision.plotted.tints import commonest, distance, mixture
from derender.vision.plotted.tracks import Strand, find_strands

INK_LEVELS, SAME_LEVELS = 24.0, 28.0  # RGB distances: of ink from the background, and within one colour
MARGIN_PX = 8  # by which a mark may stand out of the frame
LARGEST_MARKER_PX, LONGEST_GAP_PX, THICKEST_OUTLINE_PX = 48, 40, 4
MOST_MISFIT = 0.16  # of a template's own ink, for another place to match it
AROUND_WEIGHT = 0.3  # of the background round a marker, where a line or a neighbour may be
CURVE_SLACK_PX = 0.5


def find_alike(figure: Figure[Chart], pixels: Array, at: Point, mark: Plotted) -> AddSeries:
    """The series that a click is on. Raises ValueError if it is on nothing."""
    chart = figure.structure
    if chart.disc or chart.color_bar or len(chart.axes) < 2:
        raise ValueError("Calibrate the axis of the values first.")
    window = box_window(grown(chart.frame, MARGIN_PX)).within(frame_of(pixels))
    part, click = pixels[window.slices], complex(*at) - window.origin
    if not (0 <= click.real < part.shape[1] and 0 <= click.imag < part.shape[0]):
        raise ValueError("That is outside the plot.")
    free = np.ones(pixels.shape[:2], bool)
    written = [] if mark == "bar" else [text.box for text in figure.scene.texts if len(text.text) > 1]
    for box in (*written, *(one.swatch for one in chart.series if one.swatch)):
        free[box_window(box, 1).within(frame_of(pixels)).slices] = False
    x, y = (next(axis.moved((-window.x0, -window.y0)) for axis in chart.axes if axis.role == role) for role in "xy")
    background = commonest(part.reshape(-1, 3))
    if mark == "bar":
        places, style, breadth = _bars(part, free[window.slices], click, y)
    elif mark in ("scatter", "line", "area"):
        colour = _strongest_near(part, click, background, 7 if mark == "scatter" else 4)
        share, off = mixture(part, background, colour)
        cover = np.where(free[window.slices] & (off < SAME_LEVELS + 12), share, 0).astype(np.float32)
        places, style = _markers(cover, click) if mark == "scatter" else _curve(cover, click, x, mark == "area")
        style, breadth = style.model_copy(update={"color": as_colour(colour)}), 0
    else:
        raise ValueError("Boxes are added one by one.")
    points = tuple((round(one.real, 2), round(one.imag, 2)) for one in (np.array(places) + window.origin).tolist())
    smooth = mark == "line" and x.scale != "category" and len(points) > 20
    return AddSeries(mark=mark, style=style, breadth=breadth, smooth=smooth, points=points[:MOST_POINTS])


def _strongest_near(part: Array, click: complex, background: Array, reach: int) -> Array:
    """The colour of the nearest ink. A thin line shows it only at its middle."""
    for radius in range(1, reach + 1):
        near = part[Window.around(np.array([click]), radius).within(frame_of(part)).slices].reshape(-1, 3)
        if (strengths := distance(near, background)).max() > 2 * INK_LEVELS or radius == reach:
            break
    if strengths.max() < INK_LEVELS:
        raise ValueError("There is no ink there. Click on a mark.")
    near = part[Window.around(np.array([click]), radius + 1).within(frame_of(part)).slices].reshape(-1, 3)
    return np.asarray(near[distance(near, background).argmax()], np.float32)


def _bars(part: Array, free: Array, click: complex, y: Axis) -> tuple[list[complex], Style, float]:
    colour = commonest(part[Window.around(np.array([click]), 2).within(frame_of(part)).slices].reshape(-1, 3))
    if y.horizontal:
        part, free, click = part.transpose(1, 0, 2), free.T, complex(click.imag, click.real)
    mask: Array = np.ascontiguousarray((distance(part, colour) < SAME_LEVELS) & free).view(np.uint8)
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((1, 3), np.uint8))  # which takes off a whisker's stem
    labels, windows, _ = components(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, square(1)).view(bool))
    if not (own := labels[int(click.imag), int(click.real)]) or windows[own - 1].shape[1] > 0.6 * part.shape[1]:
        raise ValueError("That is no bar of one colour. Click inside a bar, or add its end by hand.")
    breadth, zero = (
        windows[own - 1].shape[1],
        y.pixel_of(0) if y.holds(0) else min(y.calibration, key=lambda k: k[1])[0],
    )
    ends = []
    for number, window in enumerate(windows, 1):
        body, count = labels[window.slices] == number, round(window.shape[1] / breadth)
        if not count or abs(window.shape[1] / count - breadth) > 2 + 0.15 * breadth:
            continue
        for columns in np.array_split(np.arange(window.shape[1]), count):
            if len(stretches := runs(body[:, columns].mean(axis=1) > 0.6)) and np.diff(stretches).max() > 2:
                top, bottom = stretches[np.diff(stretches).argmax()] + window.y0
                way, end = (-1, top) if abs(top - zero) > abs(bottom - zero) else (1, bottom)
                beyond = _outline(part[:, window.x0 + columns[len(columns) // 4]], end, way)
                ends.append(complex(window.x0 + columns.mean() + 0.5, end + way * beyond))
    if not ends:
        raise ValueError("That is no bar of one colour. Click inside a bar, or add its end by hand.")
    return (
        [complex(end.imag, end.real) if y.horizontal else end for end in ends],
        Style(color=as_colour(colour)),
        breadth,
    )


def _outline(column: Array, end: int, way: int) -> float:
    """How far beyond a bar's fill its end is: half of the outline or the soft edge that follows."""
    beyond = column[end:] if way > 0 else column[:end][::-1]
    if len(beyond) <= THICKEST_OUTLINE_PX + 1:
        return 0.0
    return float((distance(beyond[:THICKEST_OUTLINE_PX], beyond[THICKEST_OUTLINE_PX]) > INK_LEVELS).sum() / 2)


def _markers(cover: Array, click: complex) -> tuple[list[complex], Style]:
    centre, size = _marker_at(cover, click)
    half = int(size / 2) + 2
    offsets = np.add.outer(1j * np.arange(-half, half + 1), np.arange(-half, half + 1))
    template = interpolate(cover, centre + offsets).astype(np.float32) * (np.abs(offsets) < 0.72 * size + 1)
    body = _filled(template > 0.3)
    weights = np.where(grow(body), np.where(body, 1, 2 * AROUND_WEIGHT), AROUND_WEIGHT).astype(np.float32)

    def slid(image: Array, kernel: Array) -> Array:
        return cv2.filter2D(image, -1, kernel.astype(np.float32), borderType=cv2.BORDER_CONSTANT)

    # Blurring both makes the match hold at any offset within a pixel.
    soft, template = (cv2.GaussianBlur(one.astype(np.float32), (0, 0), 0.6) for one in (cover, template))
    energy = float((weights * template**2).sum())
    misfit = np.pad((slid(soft**2, weights) - 2 * slid(soft, weights * template)) / energy + 1, 1, constant_values=1)
    places: list[complex] = []
    ys, xs = np.nonzero((misfit < MOST_MISFIT) & (misfit <= cv2.erode(misfit, square(1))))
    for k in np.argsort(misfit[ys, xs], kind="stable")[:MOST_POINTS].tolist():
        x, y = xs[k], ys[k]
        place = complex(x + _vertex(misfit[y, x - 1 : x + 2]), y + _vertex(misfit[y - 1 : y + 2, x])) - (0.5 + 0.5j)
        if np.abs(np.array(places) - place).min(initial=np.inf) > 0.5 * size:
            places.append(place)
    shape = min(OUTLINES, key=lambda name: float(np.abs(stamp_of(name, size, len(body)) - body).sum()))
    hollow = bool(template[half, half] < 0.4)
    return places or [centre], Style.model_validate({"marker": shape, "marker_size": round(size, 1), "hollow": hollow})


def _filled(mask: Array) -> Array:
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return np.asarray(cv2.drawContours(np.zeros(mask.shape, np.uint8), contours, -1, (1,), cv2.FILLED) > 0)


def _marker_at(cover: Array, click: complex) -> tuple[complex, float]:
    """Its middle and its width. Lines that run through it are first taken off, by a morphological opening."""
    window = Window.around(np.array([click]), LARGEST_MARKER_PX).within(frame_of(cover))
    ink = _filled(cover[window.slices] > 0.4)
    for side in (1, 3, 5):
        labels, windows, _ = components(cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_OPEN, square(side // 2)) > 0)
        ys, xs = np.nonzero(labels)
        gaps = np.abs(window.origin + xs + 1j * ys + (0.5 + 0.5j) - click)
        if gaps.min(initial=np.inf) > 7:
            break
        blob = windows[labels[ys[gaps.argmin()], xs[gaps.argmin()]] - 1]
        if max(blob.shape) < min(LARGEST_MARKER_PX, 1.35 * min(blob.shape) + 1):
            return window.origin + complex(blob.x0 + blob.x1, blob.y0 + blob.y1) / 2, float(max(blob.shape))
    raise ValueError("That marker touches other ink. Click one that stands alone.")


def _vertex(three: Array) -> float:
    """Of the parabola through three values, from the middle one."""
    bend = three[0] + three[2] - 2 * three[1]
    return float(np.clip((three[0] - three[2]) / (2 * bend), -0.5, 0.5)) if bend > 1e-6 else 0.0


def _curve(cover: Array, click: complex, x: Axis, filled: bool) -> tuple[list[complex], Style]:
    if not x.horizontal:
        cover, click = np.ascontiguousarray(cover.T), complex(click.imag, click.real)
    if filled:  # its upper edge
        body = cv2.morphologyEx((cover > 0.8).view(np.uint8), cv2.MORPH_OPEN, square(1)).astype(np.float32)
        edge = np.maximum(np.diff(body, axis=0, prepend=0), 0).astype(np.float32)
        cover = (edge + np.roll(edge, -1, axis=0)) / 2
    if not (strands := find_strands(cover)):
        raise ValueError("There is no line there. Click on one.")
    first = min(strands, key=lambda one: np.abs(one.x + 1j * one.y - click).min())
    chain = [*_followed(first, strands, -1)[::-1], first, *_followed(first, strands, 1)]
    xs, ys = (np.concatenate([getattr(one, name) for one in chain]) for name in "xy")
    ticks = [tick.at for tick in x.ticks if x.scale == "category" and xs[0] - 4 < tick.at < xs[-1] + 4]
    if ticks:
        corners = np.column_stack([ticks, np.interp(ticks, xs, ys)])
    else:
        corners = cv2.approxPolyDP(np.column_stack([xs, ys]).astype(np.float32), CURVE_SLACK_PX, False)[:, 0]
    places = [complex(a, b) if x.horizontal else complex(b, a) for a, b in corners.tolist()]
    return places, Style(line_width=round(float(np.quantile(first.mass, 0.3)), 1))


def _followed(strand: Strand, strands: Sequence[Strand], way: int) -> list[Strand]:
    """The strands that carry one on to the right, or with a `way` of -1 to the left, across gaps and crossings."""
    chain, seen = list[Strand](), (strand.x + 1j * strand.y)[::way]
    while True:
        tip, step = seen[-1], seen[-1] - seen[max(0, len(seen) - 12)]
        slope = step.imag / step.real if step.real else 0.0
        costs = {}
        for other in strands:
            path = other.ends[::way]
            gap = path[0] - tip
            if 0 < way * gap.real <= LONGEST_GAP_PX:
                own = other.y[::way][min(8, len(other.y) - 1)] - path[0].imag
                turn = abs(np.arctan2(own, min(8, len(other.y) - 1) or 1) - np.arctan(way * slope))
                aside = abs(gap.imag - slope * gap.real) / np.hypot(1, slope) - (other.mass[::way][0] - 1) / 2
                if aside < 3 + 0.35 * abs(gap.real):
                    costs[other] = abs(gap.real) + 3 * max(aside, 0) + 6 * turn * (len(other.y) > 4)
        if not costs:
            return chain
        chain.append(min(costs, key=costs.__getitem__))
        seen = np.append(seen[-12:], (chain[-1].x + 1j * chain[-1].y)[::way])
