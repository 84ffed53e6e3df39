"""Whether a picture bears out the source that it holds. It may have been edited since, and the source not.

What the picture plainly lacks is taken out, since it may have been painted over on purpose. What it only fails to
confirm is kept, with a problem.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
from rapidfuzz import fuzz

from derender.kinds.graph.compare import letters
from derender.kinds.graph.embedded.register import NEAR, Ink, Transform, outline_of
from derender.kinds.graph.embedded.routes import length_of, places_on
from derender.kinds.graph.structure import ARROWS
from derender.scene.base import Array, Box, Problem
from derender.scene.boxes import around, bounds, common, extent, gap_to, grown
from derender.scene.compose import reading_order
from derender.scene.model import Text
from derender.sources.embedded.model import Connector, Label, Vertex
from derender.sources.occlusion import is_flat, window
from derender.vision.fit.geometry import as_xy
from derender.vision.pixels import components, grow, interpolate, lookup, runs
from derender.vision.text.boxes import recognise_box

LABEL_REACH_EM = 2.5  # from where a label is thought to be, to its words. Its font is not known
PART_ALIKE, WORD_ALIKE = 70, 60  # of 100: a recognised line that is part of a label, and a word that is there
LEGIBLE_PX = 9.0  # the em from which print that cannot be recognised is no print
SURE = 0.9  # the confidence from which recognition can gainsay the source
# In the editor's units:
LONGEST_GAP = 10.0  # in an edge, beyond its dashes: a jump over another edge
RIM = 7.0  # round a shape or a line, for its stroke and its shadow
HEADING = 36.0  # the depth of the strip with a group's name
MARK = 26.0  # the longest arrowhead
STRAY = 16.0  # the extent from which ink that the source lacks is a fault
MOST_OF_A_CODE = 8
LOOK_ALIKES = str.maketrans("l1|0", "iiio")
_UNKNOWN_SCRIPT = re.compile(r"[^\W\d_\0-\u024f\u4e00-\u9fff]")  # to the recogniser


def _spelling(text: str) -> str:
    return letters(text).translate(LOOK_ALIKES)


class Witness:
    """It takes places in the editor's units, and gives problems in pixels."""

    def __init__(self, pixels: Array, ink: Ink, texts: Sequence[Text], fit: Transform, vertices: Sequence[Vertex]):
        self._pixels, self._ink, self._fit = pixels, ink, fit
        self._texts = [text for text in reading_order(texts) if text.text]
        self._free = set(range(len(self._texts)))
        self._uses = [0] * len(self._texts)  # how many labels each is part of
        self._icons = [fit.box(one.box) for one in vertices if one.shape == "icon"]  # Their words are their own.
        self.problems: list[Problem] = []
        self.confirmed = self.doubted = 0  # labels
        boxes = np.array([one.box for one in vertices]).reshape(-1, 4)
        inner = (
            (boxes[:, :2] > one.box[:2]).all(axis=1) & (boxes[:, 2:] < one.box[2:]).all(axis=1) for one in vertices
        )
        self._frames = {
            one.id for one, held in zip(vertices, inner, strict=True) if held.any() or one.shape == "lifeline"
        }
        # The sides of a shape are no edge's ink.
        self._solid = np.zeros(ink.mask.shape, np.uint8)
        for vertex in (one for one in vertices if one.id not in self._frames and one.shape != "text"):
            self._draw(self._solid, outline_of(vertex), 1, filled=True)

    def _draw(self, sheet: Array, places: Array, reach: float, filled: bool = False) -> None:
        line = as_xy(self._fit(places) * self._ink.zoom).clip(-3e4, 3e4).round().astype(np.int32)
        cv2.polylines(sheet, [line], False, (1,), min(max(1, round(2 * reach * self._fit.scale * self._ink.zoom)), 999))
        if filled:
            cv2.fillPoly(sheet, [line], (1,))

    def _is_bare(self, places: Array) -> Array:
        at = self._fit(places)
        is_solid = lookup(self._solid, at * self._ink.zoom, 0) > 0
        return np.asarray((self._ink.gaps(at) > NEAR * self._fit.scale) | is_solid)

    def bare(self, start: complex, end: complex) -> float:
        """The length of a straight stretch that has no ink."""
        return abs(end - start) * float(
            self._is_bare(np.linspace(start, end, min(int(abs(end - start) / 3), 300) + 2)).mean()
        )

    def _doubt(self, code: str, message: str, box: Box) -> None:
        if sum(problem.code == code for problem in self.problems) < MOST_OF_A_CODE:
            self.problems.append(Problem(code=code, message=message, box=self._fit.box(box)))

    def labels(self, labels: Sequence[tuple[Label, Box]]) -> list[Label]:
        """Each label as the picture has it. With each comes a box in which it may be written too."""
        rooms = [self._fit.box(bounds([grown(label.box, LABEL_REACH_EM * label.em), box])) for label, box in labels]
        own: list[list[int]] = [[] for _ in labels]
        spellings = [_spelling(label.text) for label, _ in labels]
        for index, text in enumerate(self._texts):
            at, seen = complex(*text.center), _spelling(text.text)
            near = [k for k, room in enumerate(rooms) if spellings[k] and not gap_to(room, at)]
            fitting = [k for k in near if fuzz.partial_ratio(seen, spellings[k]) >= PART_ALIKE]
            for k in sorted(fitting, key=lambda k: gap_to(self._fit.box(labels[k][0].box), at)):
                # Labels that stand close may have been recognised as one line.
                if index in self._free or (not own[k] and len(seen) > 1.5 * len(spellings[k])):
                    own[k].append(index)
                    self._free.discard(index)
                    self._uses[index] += 1
        return [
            self._judged(label, indices) if label.lines else label
            for (label, _), indices in zip(labels, own, strict=True)
        ]

    def _judged(self, label: Label, indices: Sequence[int]) -> Label:
        box, wanted = self._fit.box(label.box), _spelling(label.text)
        seen = "".join(_spelling(self._texts[k].text) for k in indices)
        if (
            seen == wanted
            or not any(map(str.isalnum, wanted))
            or (len(seen) > 1.5 * len(wanted) and self._is_shared(wanted, indices))
        ):
            self.confirmed += 1
            return self._moved_to(label, indices)
        others = [k for k in sorted(self._free) if not gap_to(box, complex(*self._texts[k].center))]
        self._free -= set(others)
        there = [self._texts[k] for k in sorted({*indices, *others})]
        words, seen = " ".join(text.text for text in there), "".join(_spelling(text.text) for text in there)
        if _UNKNOWN_SCRIPT.search(label.text) and not is_flat(self._pixels, box):
            self._doubt("doubtful_text", f'The picture could not be checked for the words "{label.text}".', label.box)
            return label
        self.doubted += 1
        long_words = [word for word in map(_spelling, label.text.split()) if len(word) > 2]
        lacking = [word for word in long_words if fuzz.partial_ratio(word, seen) < WORD_ALIKE]
        is_sure = bool(there) and min(text.confidence for text in there) >= SURE
        core = grown(box, -0.2 * min(extent(box, True), extent(box, False)))
        is_blank = not there and is_flat(self._pixels, core)
        if (
            (is_sure and lacking)
            or is_blank
            or (lacking and lacking == long_words and self._is_effaced(label, lacking))
        ):
            message = "The file's source has other words here than its picture, so the picture's are given."
            self._doubt("stale_source", message, label.box)
            return replace(label, lines=tuple(text.text for text in there))
        found = f'reads as "{words}"' if words else "could not be read"
        self._doubt("doubtful_text", f'The file\'s source has "{label.text}", and the picture {found}.', label.box)
        return self._moved_to(label, sorted({*indices, *others}))

    def _is_effaced(self, label: Label, words: Sequence[str]) -> bool:
        """Whether print that is large enough to read has none of the words, on a second look at each of its lines."""
        (x0, y0, x1, y1), em = self._fit.box(label.box), label.em * self._fit.scale
        if em < LEGIBLE_PX or not 0.5 < (pitch := (y1 - y0) / len(label.lines)) / em < 2:  # or it is turned
            return False
        middles = [((x0 + x1) / 2, y0 + (k + 0.5) * pitch) for k in range(min(len(label.lines), MOST_OF_A_CODE))]
        found = (recognise_box(self._pixels, at, x1 - x0 + em, pitch) for at in middles)
        seen = "".join(_spelling(readings[0].text) for readings in found if readings)
        return all(fuzz.partial_ratio(word, seen) < WORD_ALIKE for word in words)

    def _is_shared(self, wanted: str, indices: Sequence[int]) -> bool:
        return any(self._uses[k] > 1 and wanted in _spelling(self._texts[k].text) for k in indices)

    def _moved_to(self, label: Label, indices: Sequence[int]) -> Label:
        if not indices:
            return label
        back = Transform(1 / self._fit.scale, -self._fit.shift / self._fit.scale)
        return replace(label, box=back.box(bounds(self._texts[k].box for k in indices)))

    def shows(self, vertex: Vertex) -> bool:
        """False, with a problem, for a shape that is off the picture or has no ink."""
        if vertex.shape == "text" or vertex.label.lines:
            return True
        x0, y0, x1, y1 = (edge * self._ink.zoom for edge in self._fit.box(vertex.box))
        patch = self._ink.mask[window((x0, y0, x1, y1), 2)]
        if not patch.any() and vertex.stroke and vertex.shape != "point":
            self._doubt("stale_source", "The file's source has a shape here that its picture lacks.", vertex.box)
            return False
        return True

    def follows(
        self, connector: Connector, course: Array, ends: Sequence[Vertex], covers: Sequence[Box], tips: Array
    ) -> bool:
        """False for a connector that the picture lacks. `covers` are the labels, and `tips` the ends of all."""
        places = places_on(course)
        near = [box for box in covers if _meets(box, around(course))]
        own = [grown(one.box, RIM / 2) for one in ends if one.id not in self._frames]
        hidden = np.zeros(len(places), bool)
        for x0, y0, x1, y1 in [*own, *(grown(box, RIM) for box in near)]:
            hidden |= (places.real >= x0) & (places.real <= x1) & (places.imag >= y0) & (places.imag <= y1)
        bare, step = self._is_bare(places) & ~hidden, float(length_of(course)[-1]) / (len(places) - 1)
        if np.diff(runs(bare)).max(initial=0) * step > LONGEST_GAP + 3 * connector.width * connector.dashed:
            # The route is known unless the editor works it out, or draws the connector as a broad arrow.
            is_absent = (
                bare.sum() > 0.8 * (~hidden).sum()
                and connector.routing != "orthogonal"
                and self._is_clear(places[~hidden])
            )
            message = "The file's source has an edge here that its picture " + (
                "lacks." if is_absent else "does not show all the way."
            )
            self._doubt("stale_source" if is_absent else "undrawn_edge", message, around(course))
            return not is_absent
        for end, way in ((connector.start, course), (connector.end, course[::-1])):
            is_alone = (np.abs(tips - way[0]) < MARK).sum() == 1 and not any(gap_to(box, way[0]) < MARK for box in near)
            is_plain = end.mark in ARROWS or (end.mark == "none" and is_alone)
            if (
                is_plain
                and length_of(course)[-1] > MARK
                and self._has_head(way, connector.width) != (end.mark != "none")
            ):
                message = "The picture does not confirm which way this edge points."
                self._doubt("doubtful_direction", message, around(course))
                break
        return True

    def _is_clear(self, places: Array) -> bool:
        return bool(np.median(self._ink.gaps(self._fit(places))) > 2 * RIM * self._fit.scale)

    def _has_head(self, way: Array, width: float) -> bool:
        """Whether, just before its tip, the ink reaches out to both sides further than the line does."""
        along, across = np.arange(3, min(MARK, 0.5 * length_of(way)[-1]), 0.5), np.arange(-10, 10.1, 0.5)
        line = np.interp(along, length_of(way), way)
        normals = 1j * np.gradient(line) / np.abs(np.gradient(line)).clip(1e-9)
        places = self._fit(line[:, None] + normals[:, None] * across)
        rows, columns = window(around(places), 2)
        if not (patch := self._pixels[rows, columns]).size:
            return False
        grey = interpolate(patch.mean(axis=2, dtype=np.float32) + 1, places - complex(columns.start, rows.start))
        levels = np.abs(grey - np.median(grey, axis=1, keepdims=True)) * (grey >= 1)
        inked = levels > max(0.4 * levels.max(), 20)
        spans = np.where(inked, across, -np.inf).max(axis=1), np.where(inked, across, np.inf).min(axis=1)
        is_wide = (spans[0] - spans[1] >= width + 2.5) & (
            np.abs(np.nan_to_num(spans[0], neginf=99) + np.nan_to_num(spans[1], posinf=99)) < 2 * NEAR
        )
        return bool((is_wide & (spans[0] - spans[1] < np.ptp(across) - 1)).sum() >= 3)

    def explained(
        self, vertices: Sequence[Vertex], lines: Sequence[tuple[Array, float]], labels: Sequence[Label]
    ) -> float:
        """The share of the ink that the source accounts for. `lines` are each connector's course and width."""
        sheet = np.zeros_like(self._solid)
        for vertex in vertices:
            x0, y0, x1, y1 = vertex.box
            is_frame = vertex.id in self._frames
            self._draw(
                sheet, outline_of(vertex if is_frame else replace(vertex, shape="")), RIM * (1 + is_frame), not is_frame
            )
            if is_frame:  # Its name may stand on a strip along its top or its side, with an icon.
                is_upright = extent(vertex.label.box, False) > 2 * extent(vertex.label.box, True)
                heading = (x0, y0, x0 + HEADING, y1) if is_upright else (x0, y0, x1, y0 + HEADING)
                self._draw(sheet, outline_of(Vertex("", heading, "")), RIM, filled=True)
        for course, width in lines:
            self._draw(sheet, course, RIM + width)
            for way in (course, course[::-1]):
                self._draw(sheet, np.interp([0, MARK], length_of(way), way), 2 * RIM + width)
        for label in (label for label in labels if label.lines):
            self._draw(sheet, outline_of(Vertex("", label.box, "")), 0.6 * label.em, filled=True)
        stray = self._ink.mask & (sheet == 0)
        self.problems += list(self._strays(stray))[:MOST_OF_A_CODE]
        return 1 - int(stray.sum()) / max(int(self._ink.mask.sum()), 1)

    def _strays(self, stray: Array) -> Iterator[Problem]:
        zoom = self._ink.zoom
        for part in components(grow(stray, 2))[1] if stray.any() else []:
            if max(part.shape) - 6 > STRAY * self._fit.scale * zoom:
                x0, y0, x1, y1 = (round(edge / zoom) for edge in part)
                yield Problem(
                    code="unexplained_ink",
                    message="The picture has ink here that the file's source lacks.",
                    box=(x0, y0, x1, y1),
                )
        for text in (self._texts[k] for k in sorted(self._free)):
            if (
                text.confidence >= SURE
                and len(letters(text.text)) > 3
                and all(gap_to(box, complex(*text.center)) for box in self._icons)
            ):
                yield Problem(
                    code="unexplained_ink",
                    message=f'The picture says "{text.text}" here, and the file\'s source does not.',
                    box=text.box,
                )


def _meets(first: Box, second: Box) -> bool:
    x0, y0, x1, y1 = common(grown(first, MARK), second)
    return x0 <= x1 and y0 <= y1
