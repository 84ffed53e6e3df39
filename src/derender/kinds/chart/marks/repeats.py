"""Markers as repeated blobs: pieces of ink that stand alone and are congruent are one marker each.

This holds for a symbol of any form, so it finds the dashes and tripods that the networks overlook, and takes back the
second marker that they see in an odd one. The lone markers are then the template by which clumps are parted.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import cv2
import numpy as np

from derender.kinds.chart.detect.channels import ATTRIBUTES
from derender.kinds.chart.detect.closeup import Sighting
from derender.kinds.chart.marks.clumps import MOST_MARKERS, Clump, make_template
from derender.kinds.chart.page import box_window
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.scene.boxes import area, centre, common
from derender.vision.pixels import Window, components, frame_of, grow, lookup, square
from derender.vision.plotted.tints import distance, mixture

LEAST_REPEATS, LEAST_DOTS = 3, 15  # of a marker, and in a dotted line
LEAST_SIDE_PX, MOST_SIDE = 3, 3.0  # of a blob; the second in text heights
MOST_BLOBS = 1500  # beyond this many, the ink is a texture
MOST_CLUMPS = 80  # of one colour, that are parted
OWN_SHARE = 0.4  # of the strongest ink nearby, from which a pixel is a blob's. It parts a marker from a pale grid
SAME_AREA, SAME_LEVELS = 0.14, 45.0  # a share of a blob's area, and an RGB distance
SEEN_SHARE = 0.3  # of the blobs of one form, in which the networks must see a marker to vouch for the rest
CLEAR_SHARE = 0.5  # of the same, that they must take for no other ink
BETTER_FIT, GOOD_FIT = 0.12, 0.12  # in a marker's areas: the gain over the networks' answer, and the misfit for each
FAINT_TEXT = 0.02  # the probability from which the network has a hint of writing
OBLONG = 0.12, 0.75  # the elongation of two markers that overlap. A lone stroke has more
CRUMB = 0.5  # of the size of the smaller markers that the networks see
TIE, FEW = 0.02, 3  # a difference of misfits that is none, and the markers of a clump that all show
OTHER_INK = ("text", "line", "rule", "grid", "annotation", "key", "x_tick", "y_tick")


@dataclass(frozen=True, eq=False)
class Blob:
    window: Window
    centroid: complex
    area: float  # in pixels, with those at its edge counted in part
    colour: Array
    elongation: float  # from 0 if it is as broad as long to 1 for a line, by its second moments
    clear: bool = True  # whether the network takes it for no other ink, such as a letter or a dash of a line

    @property
    def size(self) -> float:
        return float(max(self.window.shape))


@dataclass(frozen=True, eq=False)
class Form:
    """Congruent blobs of one colour."""

    blobs: Sequence[Blob]
    model: Sighting  # what the networks make of one
    shift: complex  # from a centroid to where its marker is set, as for a triangle

    def marker(self, centroid: complex) -> Sighting:
        return replace(self.model, at=centroid + self.shift, mass=1.0)


def settled_by_repeats(plot: Plot, found: Sequence[Sighting], alone: bool) -> list[Sighting]:
    """With one marker in each repeated blob, and in each clump of their colour as many as redraw it best.

    `alone` says that a plot has two scales and no other marks.
    """
    places, blobs = np.array([one.at for one in found], complex), _lone_blobs(plot)
    held = {blob: list(compress(found, _holds(blob.window, places))) for blob in blobs}
    forms, dots = list[Form](), list[Sighting]()
    for alike in _congruent(blobs):
        if alike[0].size < CRUMB * np.quantile([one.size for one in found] or [0], 0.25):
            continue  # they are crumbs of larger markers
        if (paced := _paced_share(plot, alike)) > 0.5:
            probability = np.median(plot.maps.at("line", np.array([blob.centroid for blob in alike])))
            lined = paced > 0.75 and len(alike) > LEAST_DOTS and probability > 0.3
            dots += [one for blob in alike for one in held[blob] if lined and blob.size < 0.7 * plot.size]
            continue
        seen = np.mean([bool(held[blob]) for blob in alike]) >= SEEN_SHARE or (alone and _are_scattered(alike))
        if seen and np.mean([blob.clear for blob in alike]) > CLEAR_SHARE and not _are_pairs(alike, held, forms):
            forms += _forms(alike, held)
    settled = [one for one in found if one not in dots]
    for form in forms:
        for blob in (one for one in form.blobs if len(held[one]) != 1):
            settled = [*(one for one in settled if one not in held[blob]), form.marker(blob.centroid)]
    for form in (one for one in forms if len(one.blobs) >= LEAST_REPEATS):
        if sum(math.dist(form.model.colour, other.model.colour) < 2 * SAME_LEVELS for other in forms) == 1:
            settled = _with_clumps_parted(plot, form, settled)
    return _without_letters(plot, forms, settled)


def _holds(window: Window, places: Array) -> Array:
    x0, y0, x1, y1 = window.grown(1)
    return np.asarray((x0 < places.real) & (places.real < x1) & (y0 < places.imag) & (places.imag < y1))


def _lone_blobs(plot: Plot) -> list[Blob]:
    part = box_window(plot.frame, plot.size).within(plot.page.window)
    strength, pixels = plot.strength[part.slices], plot.pixels[part.slices]
    peak = cv2.dilate(strength, square(3))
    labels, windows, _ = components((strength > OWN_SHARE * peak) & (peak > 2 * plot.page.faintest))
    sized = [k for k, one in enumerate(windows) if LEAST_SIDE_PX <= max(one.shape) <= MOST_SIDE * plot.size]
    blobs, words = [], [text.box for text in plot.page.texts if len(text.text) > 1]
    for index in sized if len(sized) <= MOST_BLOBS else ():
        x0, y0, x1, y1 = windows[index]
        placed = Window(x0 + part.x0, y0 + part.y0, x1 + part.x0, y1 + part.y0)
        if plot.inside[placed.slices].all() and not any(area(common(placed, box)) for box in words):
            near = windows[index].grown(1).within(frame_of(labels)).slices
            ink = strength[near] * ((labels[near] == index + 1) | (labels[near] == 0))
            ink *= ink > 0.2 * ink.max()
            ys, xs = np.ogrid[near]
            centroid = part.origin + complex((ink * (xs + 1j * ys)).sum() / ink.sum()) + (0.5 + 0.5j)
            offsets = part.origin + xs + 1j * ys + (0.5 + 0.5j) - centroid
            elongation = float(abs((ink * offsets**2).sum()) / (ink * np.abs(offsets) ** 2).sum())
            colour = pixels[near][np.unravel_index(ink.argmax(), ink.shape)].astype(np.float32)
            blobs.append(Blob(placed, centroid, float(ink.sum() / ink.max()), colour, elongation))
    if not blobs:
        return []
    centroids = np.array([blob.centroid for blob in blobs])
    other = np.max([plot.maps.at(name, centroids) for name in OTHER_INK], axis=0)
    clear = other < np.maximum(0.3, plot.maps.at("marker", centroids))
    return [replace(blob, clear=one) for blob, one in zip(blobs, clear.tolist(), strict=True)]


def _congruent(blobs: Sequence[Blob]) -> Iterator[list[Blob]]:
    """Sets of blobs that have one size and one area, the commonest first."""
    if len(blobs) < LEAST_REPEATS:
        return
    shapes, areas = np.array([blob.window.shape for blob in blobs]), np.log([blob.area for blob in blobs])
    alike = (np.abs(areas[:, None] - areas) < SAME_AREA) & (np.abs(shapes[:, None] - shapes) <= 1).all(axis=2)
    while (members := alike[alike.sum(axis=1).argmax()].copy()).sum() >= LEAST_REPEATS:
        yield list(compress(blobs, members))
        alike[members], alike[:, members] = False, False


def _steps(blobs: Sequence[Blob]) -> Array:
    """From each blob to each other."""
    places = np.array([blob.centroid for blob in blobs])
    steps: Array = places[:, None] - places
    np.fill_diagonal(steps, complex(np.inf, np.inf))
    return steps


def _paced_share(plot: Plot, blobs: Sequence[Blob]) -> float:
    """Of some blobs, that follow each other closely at one pace, as the dots or dashes of a line do."""
    gaps = np.abs(_steps(blobs)).min(axis=1)
    paced = (np.abs(gaps[:, None] - gaps) < 0.1 * gaps + 0.3) & (gaps < 2 * plot.size)
    return float(paced.mean(axis=0).max()) if len(blobs) > LEAST_REPEATS + 1 else 0.0


def _are_scattered(blobs: Sequence[Blob]) -> bool:
    """Ticks and the dots of a grid stand in rows and columns."""
    steps = _steps(blobs)
    return bool(np.mean((np.minimum(np.abs(steps.real), np.abs(steps.imag)) < 1).sum(axis=1) > 1) < 0.6)


def _are_pairs(blobs: Sequence[Blob], held: dict[Blob, list[Sighting]], forms: Sequence[Form]) -> bool:
    """Pairs may be congruent too. They are seen as two, and are oblong or larger than a commoner form."""
    larger = any(form.blobs[0].area < blobs[0].area < 2.3 * form.blobs[0].area for form in forms)
    oblong = OBLONG[0] < np.median([blob.elongation for blob in blobs]) < OBLONG[1]
    return (larger or bool(oblong)) and bool(np.mean([len(held[blob]) > 1 for blob in blobs]) > 0.3)


def _forms(blobs: Sequence[Blob], held: dict[Blob, list[Sighting]]) -> Iterator[Form]:
    """A form for each colour. A symbol that the networks have no class for is named as a plus sign."""
    shifts = [held[blob][0].at - blob.centroid for blob in blobs if len(held[blob]) == 1]
    shift = complex(np.median(np.real(shifts)), np.median(np.imag(shifts))) if len(shifts) > len(blobs) / 2 else 0
    plus = np.array([shape == "plus" for shape in ATTRIBUTES["shape"]], float)
    left, size = list(blobs), float(np.median([blob.size for blob in blobs]))
    while left:
        own = [blob for blob in left if math.dist(blob.colour, left[0].colour) < SAME_LEVELS]
        left = [blob for blob in left if blob not in own]
        stroke = Sighting(0, 1.0, 0.0, size, plus, 0.0, own[0].colour)
        model = max((one for blob in own for one in held[blob]), key=lambda one: one.mass, default=stroke)
        yield Form(own, model if shifts and shift else replace(model, size=size), shift)


def _with_clumps_parted(plot: Plot, form: Form, found: list[Sighting]) -> list[Sighting]:
    """The networks' markers in a clump stand, unless copies of the form redraw it well, and clearly better."""
    part = box_window(plot.frame, plot.size).within(plot.page.window)
    colour, size = np.median([blob.colour for blob in form.blobs], axis=0), form.blobs[0].size
    share, off = mixture(plot.pixels[part.slices], plot.background, colour)
    inked = np.minimum(plot.strength[part.slices] / float(distance(colour, plot.background).clip(1)) + share, 1) * (
        plot.strength[part.slices] > plot.page.faintest
    )
    own = (np.minimum(share, inked) * (off < SAME_LEVELS) * plot.inside[part.slices]).astype(np.float32)
    lone = np.array([blob.centroid for blob in form.blobs]) - part.origin
    if not (template := make_template(own, lone, size)):
        return found
    labels, windows, areas = components(own > 0.4)
    single = template.area * template.step**2
    clumps = np.flatnonzero((areas > 0.5 * single) & (areas < 0.7 * MOST_MARKERS * single)).tolist()
    clumps = [k for k in clumps if not _holds(windows[k], lone).any() and max(windows[k].shape) < 6 * size]
    others = np.maximum(own, inked * (off >= SAME_LEVELS)).astype(np.float32)
    for index in clumps[:MOST_CLUMPS]:
        near = windows[index].grown(round(size)).within(frame_of(labels))
        body = grow(labels[near.slices] == index + 1)
        origin = part.origin + near.origin + form.shift
        inside = lookup(grow(body, round(0.3 * size)), np.array([one.at for one in found], complex) - origin, 0)
        theirs = [one for one in compress(found, inside) if _is_of(one, form, plot)]
        height, width = windows[index].shape
        clump = Clump(
            template,
            own[near.slices] * body,
            others[near.slices],
            centre(windows[index]) - near.origin,
            complex(width, height) / 2,
        )
        misfit = clump.misfit([one.at - origin for one in theirs])
        ours = clump.parted() if misfit > BETTER_FIT or 1 < len(theirs) <= FEW + 1 else []
        gain = 0 if len(ours) < len(theirs) <= FEW + 1 else BETTER_FIT  # among a few, one that is needless is false
        if ours and clump.misfit(ours) < min(misfit - gain + TIE, GOOD_FIT * len(ours)):
            placed = (form.marker(at + origin - form.shift) for at in ours)
            found = [*(one for one in found if one not in theirs), *placed]
    return found


def _is_of(marker: Sighting, form: Form, plot: Plot) -> bool:
    """Whether a marker has a form's hue. Thin ink shows only a part of its colour."""
    full = plot.background + 1.5 * (form.model.colour - plot.background)
    return bool(mixture(marker.colour, plot.background, full)[1] < SAME_LEVELS)


def _without_letters(plot: Plot, forms: Sequence[Form], found: list[Sighting]) -> list[Sighting]:
    """Among repeated markers of other colours, one in the colour of the print and near writing is a letter."""
    labels = plot.page.having("x_label", "y_label")
    ink = np.median([text.color for text in labels], axis=0) if labels else plot.background
    if not forms or any(math.dist(blob.colour, ink) < 2 * SAME_LEVELS for form in forms for blob in form.blobs):
        return found
    reach = plot.size * np.outer([0, 0.6, 1.2], [1, -1, 1j, -1j])

    def is_letter(one: Sighting) -> bool:
        printed = mixture(one.colour, plot.background, ink)[1] < SAME_LEVELS / 2
        strange = not any(_is_of(one, form, plot) for form in forms)
        return bool(printed and strange and plot.maps.at("text", one.at + reach).max() > FAINT_TEXT)

    return [one for one in found if not is_letter(one)]
