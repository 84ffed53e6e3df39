"""Discs whose size is a third value, and the legend that says what sizes stand for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from derender.kinds.chart.axes.axis_fits import aligned
from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import colour_gap, flat_look
from derender.kinds.chart.marks.curves import KEY_LEVELS
from derender.kinds.chart.marks.model import EXACT_PX, Mark, Trace
from derender.kinds.chart.marks.series import cluster
from derender.kinds.chart.numbers import guesses
from derender.kinds.chart.page import Page
from derender.kinds.chart.plot import Plot, colours_at
from derender.kinds.chart.structure import Style
from derender.scene.base import Array, Box
from derender.scene.boxes import centre, extent, gap_to
from derender.scene.colours import as_colour
from derender.scene.model import Text
from derender.vision.fit.geometry import fit_circle
from derender.vision.pixels import canny, interpolate
from derender.vision.plotted.tints import distance

LEAST_RATIO = 1.6  # of the largest width to the smallest, for size to mean something
MOST_EDGES = 0.1  # of a picture's pixels. More are a texture, on which the Hough transform takes seconds
KEY_REACH = 4.0  # text heights from a key's middle to its number, beside half its width
SAME_HUE = 2.0  # the distance between the looks of one series
_WAYS = np.exp(2j * np.pi * np.arange(48) / 48)


@dataclass(frozen=True, eq=False)
class Disc:
    at: complex
    width: float
    colour: Array
    exact: bool = False


@dataclass(frozen=True, eq=False)
class Key:
    disc: Disc
    text: Text
    value: float


@dataclass(frozen=True, eq=False)
class Bubbles:
    discs: tuple[Disc, ...]
    keys: tuple[Key, ...]


def find_bubbles(page: Page, frame: Box) -> Bubbles | None:
    """None unless the plot's marks are discs that differ much in size."""
    maps = page.maps
    sizes = maps.attribute("size", maps.peaks("marker", 0.15)[0])
    if (
        max(maps.share(name) for name in ("line", "whisker", "bar")) > 0.002
        or sizes.max(initial=0) < 1.3 * page.type_size
    ):
        return None
    discs = _in_paths(page) if page.drawn else _in_pixels(page)
    keys = _size_keys(page, discs)
    own = [one for one in discs if not gap_to(frame, one.at) and all(one is not key.disc for key in keys)]
    widths = np.sort([one.width for one in own])
    varied = len(own) > 2 and widths[-1] > LEAST_RATIO * widths[0] and np.sum(np.diff(widths) > 0.04 * widths[1:]) > 1
    return Bubbles(tuple(own), tuple(keys)) if varied else None


def bubble_traces(plot: Plot, bubbles: Bubbles) -> list[Trace]:
    """A series for each of the legend's colours. With no legend there is one, and each point has its own colour."""
    discs = sorted(
        (one for one in bubbles.discs if all(gap_to(e.box, one.at) for e in plot.legend)), key=lambda one: one.at.real
    )
    gaps = np.array([[colour_gap(one.colour, entry.colour, plot.background) for entry in plot.legend] for one in discs])
    picks = [int(row.argmin()) if row.min(initial=np.inf) < KEY_LEVELS else -1 for row in gaps]
    traces = []
    for pick in sorted(set(picks)):
        own = [one for one, other in zip(discs, picks, strict=True) if other == pick]
        labels = cluster(np.array([flat_look(one.colour).features for one in own]), SAME_HUE)
        colour = np.median([one.colour for one, label in zip(own, labels, strict=True) if label == 0], axis=0)
        style = Style(color=as_colour(colour), marker="circle", marker_size=round(min(one.width for one in own), 1))
        marks = (
            Mark(one.at, breadth=one.width, look=flat_look(one.colour), error=EXACT_PX if one.exact else 0.4)
            for one in own
        )
        traces.append(Trace("scatter", style, tuple(marks), plot.legend[pick] if pick >= 0 else None, sized=True))
    return traces


def without_size_keys(legend: Sequence[Entry], bubbles: Bubbles) -> tuple[Entry, ...]:
    return tuple(one for one in legend if not (bubbles.keys and guesses(one.texts[0])))


def _in_paths(page: Page) -> list[Disc]:
    """A disc and its rim count once."""
    assert page.drawn
    found: dict[tuple[float, float], Disc] = {}
    for one in page.drawn.outlines:
        width, at = extent(one.box, True), centre(one.box)
        is_round = one.curved and one.is_loop and np.ptp(np.abs(one.course - at)) < 0.03 * width
        if is_round and not _is_letter(page, at, width):
            colour = np.array(one.paint.fill or one.paint.stroke, float)
            found.setdefault((round(at.real, 1), round(at.imag, 1)), Disc(at, width, colour, True))
    return list(found.values())


def _is_letter(page: Page, at: complex, width: float) -> bool:
    return any(width < 1.3 * text.height and not gap_to(text.box, at) for text in page.texts)


def _in_pixels(page: Page) -> list[Disc]:
    """By the Hough transform, which finds those that overlap too. Each is then fitted to its rim."""
    strength = distance(page.pixels, page.background).astype(np.float32)
    grey = cv2.GaussianBlur(np.sqrt(strength * 140).clip(0, 255).astype(np.uint8), (0, 0), 0.8)
    most = round(min(page.window.shape) / 4)
    if np.count_nonzero(canny(grey, 30, 60)) > MOST_EDGES * grey.size:
        return []
    circles = cv2.HoughCircles(grey, cv2.HOUGH_GRADIENT_ALT, 1, 2, param1=60, param2=0.7, minRadius=3, maxRadius=most)
    rough = [] if circles is None else [(complex(x + 0.5, y + 0.5), radius) for x, y, radius in circles[0].tolist()]
    places = page.maps.peaks("marker", 0.4)[0]
    rough += zip(places.tolist(), (page.maps.attribute("size", places) / 2).tolist(), strict=True)
    found: list[Disc] = []
    for at, radius in rough:
        disc = _fitted(page, strength, at, radius)
        fresh = disc and all(
            abs(disc.at - one.at) + abs(disc.width - one.width) / 2 > 2 + 0.1 * one.width for one in found
        )
        if disc and fresh and not _is_letter(page, disc.at, disc.width):
            found.append(disc)
    return found


def _fitted(page: Page, strength: Array, at: complex, radius: float) -> Disc | None:
    """To the steepest change along each ray. None unless half of those lie on one circle."""
    reach = 2 + 0.12 * radius
    steps = np.arange(max(0.5, radius - reach), radius + reach, 0.25)
    rays = interpolate(strength, at + _WAYS[:, None] * steps)
    slopes = np.abs(rays[:, 4:] - rays[:, :-4])
    rim = (at + _WAYS * steps[2:-2][slopes.argmax(axis=1)])[slopes.max(axis=1) > page.faintest]
    held = np.ones(len(rim), bool)
    for slack in (1.5, 0.8, 0.5):
        if held.sum() < len(_WAYS) / 2:
            return None
        at, radius = fit_circle(rim[held])
        held = np.abs(np.abs(rim - at) - radius) < slack + 0.01 * radius
    inside = colours_at(page.pixels, at + 0.7 * radius * _WAYS)
    lightest = inside[np.argsort(distance(inside, page.background))[len(inside) // 4]]  # others may lie on it
    hollow = distance(lightest, page.background) < page.faintest
    return Disc(
        at, 2 * radius, np.median(colours_at(page.pixels, at + (radius - 0.5) * _WAYS), axis=0) if hollow else lightest
    )


def _size_keys(page: Page, discs: Sequence[Disc]) -> list[Key]:
    """Numbers in a row or a column, each beside a disc, whose sizes rise with them."""
    numbers = [text for text in page.texts if guesses(text) and page.probability(text, "x_label", "y_label") < 0.5]
    best: list[Key] = []
    for horizontal in (False, True):
        for texts in aligned(numbers, horizontal):
            keys = sorted(filter(None, (_key(text, discs) for text in texts)), key=lambda key: key.value)
            widths, lines = (
                np.array([key.disc.width for key in keys]),
                [(key.disc.at.real, key.disc.at.imag)[horizontal] for key in keys],
            )
            rising = (
                len(keys) > 1 and (np.diff(widths) > 0.5).all() and (np.diff([key.value for key in keys]) > 0).all()
            )
            if rising and len(keys) > len(best) and np.ptp(lines) < 2:
                best = keys
    return best


def _key(text: Text, discs: Sequence[Disc]) -> Key | None:
    """With the disc before it, or else over it."""
    steps = [(complex(*text.center) - one.at, one) for one in discs]
    near = [(step, one) for step, one in steps if gap_to(text.box, one.at) < one.width / 2 + KEY_REACH * text.height]
    before = [pair for pair in near if abs(pair[0].imag) < 0.5 * text.height < pair[0].real]
    over = [pair for pair in near if abs(pair[0].real) < 0.5 * text.height < pair[0].imag]
    found = min(before or over, key=lambda pair: abs(pair[0]), default=None)
    return found and Key(found[1], text, guesses(text)[0].value)
