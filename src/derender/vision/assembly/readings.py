"""Reading every blob, as strokes or as fills, whichever costs less."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from derender.scene.base import Array
from derender.scene.indices import distinct
from derender.vision.assembly.fillings import fill_outlines
from derender.vision.assembly.marks import is_mark
from derender.vision.assembly.stubs import stub_part
from derender.vision.blobs import NO_BLOB, SLENDER, Blob, Blobs, families
from derender.vision.fills.boundary import loops_of
from derender.vision.fills.options import Option, Patch
from derender.vision.fills.paint import BAR_WIDTH_PX, dot_part, fill_parts
from derender.vision.fills.read import Choice, Fills, choose, settle
from derender.vision.fit.geometry import resample
from derender.vision.parts import Part
from derender.vision.pixels import Window, components, grow, lookup
from derender.vision.strokes.dashes import find_dashed
from derender.vision.strokes.ink import Ink
from derender.vision.strokes.read import read_strokes

MOST_BLOBS = 6000  # the smallest of any more are not read, and the check finds them unexplained
DOT_PIXELS = 5  # a blob no larger has no shape
CRUMB_PIXELS = 9  # a blob no larger, on the edge of other ink, is a blend of colours or a fleck of noise
TRACING_FACTOR = 1.6  # on the cost of a free outline round thin ink, which strokes tell more about
MARK_PRICE = 2.0  # an arrowhead or end dot need not say where it is
LEFTOVER_PRICE = 0.5  # for each pixel that a reading as strokes leaves out


@dataclass
class Readings:
    parts: list[Part] = field(default_factory=list)  # strokes and dots
    choices: list[Choice] = field(default_factory=list)  # fills


@dataclass
class _Unit:
    """Blobs that strokes tie together, and their reading as strokes with any lumps on them."""

    members: list[Blob]
    parts: list[Part]
    lumps: list[Choice] = field(default_factory=list)
    stubs: list[Part] = field(default_factory=list)
    leftover: int = 0

    @cached_property
    def cost(self) -> float:
        lumps = sum(lump.chosen.cost for lump in self.lumps)
        return sum(part.price for part in self.parts + self.stubs) + lumps + LEFTOVER_PRICE * self.leftover


def read_blobs(fills: Fills, members: Sequence[Blob]) -> Readings:
    """`members` are the blobs that are not text."""
    blobs = fills.blobs
    members = [blob for blob in members if not _is_crumb(blobs, blob)]
    if len(members) > MOST_BLOBS:
        members = sorted(members, key=lambda blob: -blob.area)[:MOST_BLOBS]
    dashed, dashes = find_dashed(blobs, members)
    readings = Readings(dashed)
    left = [blob for blob in members if blob not in dashes]
    stroked = _read(fills, [blob for blob in left if blob.layer != blobs.layers.background], readings)
    # Openings wait for their parents, since an outline, or a union of shapes, explains its own holes.
    holed = stroked | {blob for c in readings.choices if c.chosen.explains_holes for blob in c.patch.members}
    _read(fills, [b for b in left if b.layer == blobs.layers.background and b.parent not in holed], readings)
    readings.choices = settle(readings.choices)
    return readings


def _read(fills: Fills, members: Sequence[Blob], readings: Readings) -> set[Blob]:
    """Add the readings of these blobs, and return those that were read as strokes."""
    grouped = families(fills.blobs, members) if members else []
    strokes, stroked = [], set[Blob]()
    for family in grouped:
        thin = _thin_members(fills, family)
        for unit in _units(Ink(fills.blobs, thin)) if thin else ():
            if _strokes_win(fills, unit):
                strokes += unit.parts + unit.stubs
                readings.choices += unit.lumps
                stroked.update(unit.members)
            elif len(unit.members) == 1 and (choice := fills.choice(unit.members[0])) and choice.chosen.line_width:
                strokes += fill_parts(choice)
                stroked.update(unit.members)
    strokes, fillings = fill_outlines(fills.blobs, strokes, set(members) - stroked)
    readings.parts += strokes
    for family in grouped:
        left = [blob for blob in family if blob not in stroked and blob not in fillings]
        readings.choices += fills.family([blob for blob in left if blob.area > DOT_PIXELS])
        readings.parts += [dot_part(fills.blobs, blob) for blob in left if _is_dot(fills.blobs, blob)]
    return stroked


def _is_dot(blobs: Blobs, blob: Blob) -> bool:
    return blob.area <= DOT_PIXELS and blob.layer != blobs.layers.background and not blobs.layers.quality.speckled


def _is_crumb(blobs: Blobs, blob: Blob) -> bool:
    noisy = bool(blobs.layers.quality.noise)
    if blob.area > CRUMB_PIXELS * (1 + noisy) or (blob.area > CRUMB_PIXELS - 1 and blob.thickness > 2.5):
        return False
    around = distinct(blobs.index[blob.window.grown(3 + noisy).within(blobs.layers.frame).slices]).tolist()
    return sum(k == NO_BLOB or blobs.all[k].area > 4 * CRUMB_PIXELS for k in around) > 1


def _thin_members(fills: Fills, family: Sequence[Blob]) -> list[Blob]:
    """The blobs that could be strokes, with any stubs of like width that other ink has cut from them."""
    thin = [blob for blob in family if blob.area > DOT_PIXELS and _could_be_stroke(blob)]
    if (
        len(thin) == len(family) == 1
        and not thin[0].borders[1].any()
        and thin[0].girth > 2.5
        and thin[0].slenderness < 12
    ):
        patch = fills.patch(thin[0])
        if patch and patch.options and patch.options[0].exact and patch.options[0].cost < 9:
            return []
    widest = max((min(blob.thickness, 1.5 * blob.girth) for blob in thin), default=0)
    return [blob for blob in family if blob in thin or blob.thickness < 1.5 * widest + 1.5] if thin else []


def _could_be_stroke(blob: Blob) -> bool:
    if blob.slenderness >= SLENDER:
        return True
    # A line with a large dot or arrowhead has a long boundary for its area.
    return blob.area / blob.girth**2 > 4 * SLENDER or (blob.girth < 0.3 * blob.thickness and blob.girth < 6)


def _units(ink: Ink) -> Iterator[_Unit]:
    unit_of = {blob.index: _Unit([blob], []) for blob in ink.members}
    parts = read_strokes(ink)
    for part in parts:
        crossed = list(unit_of)
        if len(unit_of) > 1:
            points = np.concatenate([resample(line, 1.5)[0] for line in part.lines])
            crossed = [k for k in distinct(lookup(ink.blobs.index, points, -1)).tolist() if k in unit_of]
        if not crossed:
            continue
        unit = unit_of[crossed[0]]
        for other in {id(unit_of[k]): unit_of[k] for k in crossed if unit_of[k] is not unit}.values():
            unit.members += other.members
            unit.parts += other.parts
            unit_of.update({blob.index: unit for blob in other.members})
        unit.parts.append(part)
    drawn = np.zeros(ink.window.shape, np.uint8)
    for part in parts:
        part.stamp(drawn, ink.window, grown=2 + 2 * ink.error)
    width = min((part.shape.line_width for part in parts), default=1.0)
    for zone, window, blob, pixels in _leftovers(ink, drawn, width):
        unit = unit_of[blob.index]
        if stub := stub_part(ink.coverage[window.inside(ink.window)] * zone, window, unit.parts):
            unit.stubs.append(stub)
        elif unit.parts and (
            lump := _lump(ink, zone, window, blob, unit.parts) if pixels > 4 + 0.3 * width**2 else None
        ):
            unit.lumps.append(lump)
        else:
            unit.leftover += pixels
    yield from (unit for unit in {id(unit): unit for unit in unit_of.values()}.values() if unit.parts)


def _leftovers(ink: Ink, drawn: Array, width: float) -> Iterator[tuple[Array, Window, Blob, int]]:
    """Ink that no stroke explains, with the stroke that runs through it: its zone and window, blob and size."""
    left = ink.mask & (drawn == 0)
    if np.count_nonzero(left) < 3:
        return
    reach = int(width / 2 + 2.5)
    labels, windows, _ = components(grow(left, reach))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1, 2 * reach + 1))
    for number, part in enumerate(windows, 1):
        own = left[part.slices] & (labels[part.slices] == number)
        y, x = np.unravel_index(own.argmax(), own.shape)
        window = part.placed(ink.window)
        blob = ink.blobs.all[ink.blobs.index[window.y0 + y, window.x0 + x]]
        yield cv2.dilate(own.view(np.uint8), disc).view(bool), window, blob, int(np.count_nonzero(own))


def _lump(ink: Ink, zone: Array, window: Window, blob: Blob, strokes: Sequence[Part]) -> Choice | None:
    """Read as a fill a thick place on a stroke: a dot, an arrowhead, a body that the line runs into."""
    coverage = np.pad(ink.coverage[window.inside(ink.window)] * zone, 2)
    loops = loops_of(ink.blobs, coverage, window.grown(2), [blob])
    if not loops or loops[0].area < 6:
        return None
    patch = Patch(ink.blobs, [blob], [loop for loop in loops if loop is loops[0] or loop.area < 0])
    patch.cutting = coverage, window.grown(2)
    mark = Option((), MARK_PRICE)
    return Choice(patch, [mark], mark) if is_mark(patch, strokes) else choose(patch)


def _is_tracing(option: Option) -> bool:
    return not option.fits or option.fits[0].template.price > 24


def _strokes_win(fills: Fills, unit: _Unit) -> bool:
    area = sum(blob.area for blob in unit.members)
    plain = not (unit.lumps or unit.stubs) and unit.leftover < 4 + 0.02 * area
    wide_bar = (
        len(unit.parts) == 1
        and unit.parts[0].shape.type == "segment"
        and unit.parts[0].shape.line_width >= BAR_WIDTH_PX
    )
    if (
        plain
        and not wide_bar
        and (unit.cost < 8 * len(unit.parts) or area > 30 * max(b.thickness for b in unit.members) ** 2)
    ):
        return True
    cost = -1.5 * wide_bar
    for blob in unit.members:
        choice = None if blob.area <= DOT_PIXELS else fills.choice(blob)
        cost += choice.chosen.cost * (TRACING_FACTOR if _is_tracing(choice.chosen) else 1) if choice else 0
        if cost > unit.cost:
            return True
    return False
