"""The regions that strokes enclose, and which of them are shaded."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from derender.kinds.geometry.canvas import LETTER, Canvas, flood, turn
from derender.kinds.geometry.read.plan import Plan
from derender.kinds.geometry.structure import Shade, Side
from derender.scene.base import Array
from derender.scene.colours import colour_name
from derender.vision.fit.geometry import encloses, signed_area

TINT_LEVELS = 14  # of 255: a paler fill is not meant to be seen
WHOLE = -1  # the start and end of a circle that has no points


class Edge(NamedTuple):
    start: int
    end: int
    stroke: int
    forwards: bool

    @property
    def back(self) -> Edge:
        return Edge(self.end, self.start, self.stroke, not self.forwards)


Loop = list[Edge]


class Regions:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        edges = [Edge(a, b, k, True) for k in range(len(plan.strokes)) for a, b in plan.steps(k)]
        edges += [Edge(WHOLE, WHOLE, k, True) for k, bow in plan.bows.items() if bow.whole and not plan.on[k]]
        self.loops = self._walk([*edges, *(edge.back for edge in edges)])

    def _course(self, edge: Edge) -> Array:
        at, bow = self.plan.at, self.plan.bows.get(edge.stroke)
        if bow is None:
            return np.linspace(at[edge.start], at[edge.end], 2)
        if not edge.forwards:
            return self._course(edge.back)[::-1]
        first, last = (bow.radius if p == WHOLE else at[p] - bow.centre for p in (edge.start, edge.end))
        bearings = turn(1, first) + np.linspace(0, turn(first, last) or math.tau, 33)
        return np.asarray(bow.centre + bow.radius * np.exp(1j * bearings))

    def outline(self, loop: Loop) -> Array:
        return np.concatenate([self._course(edge) for edge in loop])

    def _leaving(self, edge: Edge) -> float:
        """The bearing a little way along, which tells a curve from its tangent."""
        course = self._course(edge)
        steps = np.abs(course - course[0])
        return turn(1, complex(course[max(1, int(np.argmax(steps > min(LETTER, steps.max() / 2))))] - course[0]))

    def _walk(self, edges: Sequence[Edge]) -> list[Loop]:
        """Each loop keeps its region on the right, so a region's own boundary runs clockwise."""
        leaving: dict[int, list[tuple[float, Edge]]] = defaultdict(list)
        for edge in edges:
            leaving[edge.start].append((self._leaving(edge), edge))
        loops, done = [[edge] for _, edge in leaving.pop(WHOLE, [])], set[Edge]()
        for edge in (edge for edge in edges if edge.start != WHOLE):
            loop: Loop = []
            while edge not in done and leaving[edge.end]:
                done.add(edge)
                loop = loop[:-1] if loop and loop[-1] == edge.back else [*loop, edge]
                back = self._leaving(edge.back)
                edge = min(leaving[edge.end], key=lambda way, b=back: (b - way[0] - 1e-9) % math.tau)[1]  # type: ignore[misc]
            while len(loop) > 1 and loop[0] == loop[-1].back:
                loop = loop[1:-1]
            loops += [loop] * bool(loop)
        return loops

    def _with_holes(self, loops: Sequence[Loop]) -> list[tuple[Loop, list[Loop]]]:
        areas = [signed_area(self.outline(loop)) for loop in loops]
        faces: list[tuple[Loop, list[Loop]]] = [
            (loop, []) for area, loop in sorted(zip(areas, loops, strict=True)) if area > 1
        ]
        for area, hole in zip(areas, loops, strict=True):
            for loop, holes in faces if area < -1 else ():
                outline = self.outline(loop)
                if signed_area(outline) > 1 - area and encloses(outline, self.outline(hole)).mean() > 0.8:
                    holes.append(hole)
                    break
        return faces

    def shades(self, canvas: Canvas, names: Sequence[str]) -> Iterator[Shade]:
        """Neighbouring regions of one tint are one shade."""
        rim = np.concatenate(
            [canvas.background[0], canvas.background[-1], canvas.background[:, 0], canvas.background[:, -1]]
        )
        paper = np.percentile(rim, 75, axis=0)
        tints: list[tuple[Array, list[Edge]]] = []
        for loop, holes in self._with_holes(self.loops):
            tint = self._tint(canvas, loop, holes)
            if tint is None or np.abs(tint - paper).max() < TINT_LEVELS:
                continue
            same = next((edges for other, edges in tints if np.abs(other - tint).max() < 2 * TINT_LEVELS), None)
            if same is None:
                tints.append((tint, same := []))
            same += [edge for part in (loop, *holes) for edge in part]
        for tint, edges in tints:
            red, green, blue = map(int, tint)
            for loop, holes in self._with_holes(self._walk([edge for edge in edges if edge.back not in edges])):
                inner = tuple(self.sides([edge.back for edge in reversed(hole)], names) for hole in holes)
                yield Shade(boundary=self.sides(loop, names), holes=inner, color=colour_name((red, green, blue)))

    def _tint(self, canvas: Canvas, loop: Loop, holes: Sequence[Loop]) -> Array | None:
        mask = canvas.blank()
        flood(mask, self.outline(loop))
        for hole in holes:
            flood(mask, self.outline(hole), 0)
        inner = cv2.erode(mask, np.ones((7, 7), np.uint8)).view(bool)
        # A small region is narrower than the widest ink, so it is read from the picture and not from its background.
        return np.asarray(np.median(canvas.pixels[inner][::5], axis=0)) if np.count_nonzero(inner) > 25 else None

    def sides(self, loop: Loop, names: Sequence[str]) -> tuple[Side, ...]:
        """One side for each stretch along one stroke."""
        starts = [edge for k, edge in enumerate(loop) if edge.stroke != loop[k - 1].stroke]
        centres = self.plan.centres
        if not starts:
            return (Side(center=names[centres[loop[0].stroke]] if loop[0].stroke in centres else ""),)
        return tuple(
            Side(start=names[edge.start], center=names[centres[edge.stroke]], clockwise=edge.forwards)
            if edge.stroke in centres
            else Side(start=names[edge.start])
            for edge in starts
        )

    def figures(self, names: Sequence[str]) -> list[tuple[Array, str]]:
        """The outline of each separate drawing that is a polygon or a circle, with its form."""
        found = []
        for loop in self.loops:
            if signed_area(outline := self.outline(loop)) < -1:
                sides = self.sides(loop, names)
                if len(sides) > 2 and not any(side.center for side in sides):
                    found.append((outline, f"Polygon({', '.join(side.start for side in sides)})"))
                elif len(sides) == 1 and sides[0].center:
                    found.append((outline, f"Circle({sides[0].center})"))
        return found
