"""A draft as a graph and its scene, in the picture's coordinates."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, cast

import cv2
import numpy as np

from derender.kinds.graph.read.draft import Arc, Draft, Thing, in_order
from derender.kinds.graph.structure import Edge, Graph, Group, Node, Notation
from derender.scene.base import Array, Colour, Point
from derender.scene.measures import box_of
from derender.scene.model import Scene
from derender.scene.names import name_of
from derender.scene.outline import outline
from derender.scene.shapes import Circle, Ellipse, End, Line, Polygon, Shape
from derender.vision.diagram.bodies import ROUND
from derender.vision.diagram.inputs import rim_colour
from derender.vision.diagram.labels import Label
from derender.vision.fit.geometry import as_xy, from_xy, resample

SIMPLER_PX = 1.3  # how far a path may move when its points are thinned out
DRAWN_AS = {"arrow": "arrow", "open_arrow": "open_arrow", "triangle": "open_arrow", "dot": "dot", "circle": "dot"}
ALWAYS_DIRECTED = ("mindmap", "tree", "sequence", "bpmn")


class Finisher:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.maps = draft, draft.diagram.maps
        self.background = _colour(np.array(rim_colour(self.maps.pixels)))
        self.shapes: list[Shape] = []
        read = [label for label, text in draft.diagram.texts.items() if text.text]
        self.text_ids = {label: f"t{number}" for number, label in enumerate(sorted(read, key=self._place), 1)}
        things = sorted(draft.things, key=self._place)
        nodes, groups = ([thing for thing in things if thing.is_group == wanted] for wanted in (False, True))
        self.ids = {
            thing: f"{letter}{number}"
            for letter, each in (("n", nodes), ("g", groups))
            for number, thing in enumerate(each, 1)
        }

    def _place(self, part: Thing | Label) -> tuple[float, float]:
        """The order of reading. Participants count from the left."""
        at = part.area.centre
        return 0 if self.draft.notation == "sequence" and isinstance(part, Thing) else round(
            at.imag / self.draft.em
        ), at.real

    def finish(self) -> tuple[Graph, Scene]:
        draft, order = self.draft, {thing: index for index, thing in enumerate(self.ids)}
        for line in draft.notation_lines:
            self._add(Line(type="segment", vertices=self._points(line), stroke=self._ink(line), line_width=1))
        parts = {thing: self._part(thing) for thing in sorted(draft.things, key=lambda thing: -thing.area.extent)}
        arcs = (
            draft.arcs
            if draft.notation == "sequence"
            else sorted(draft.arcs, key=lambda arc: (order[arc.source], order[arc.target]))
        )
        edges = tuple(self._edge(arc, f"e{number}") for number, arc in enumerate(arcs, 1))
        graph = Graph(
            notation=cast(Notation, draft.notation),
            directed=draft.notation in ALWAYS_DIRECTED or any(edge.is_one_way for edge in edges),
            nodes=tuple(part for thing in self.ids if isinstance(part := parts[thing], Node)),
            groups=tuple(parts[thing] for thing in self.ids if thing.is_group),
            edges=edges,
            notes=tuple(draft.words(block) for block in draft.notes),
        )
        texts = tuple(draft.diagram.texts[label].model_copy(update={"id": id}) for label, id in self.text_ids.items())
        return graph, Scene(background=self.background, shapes=tuple(self.shapes), texts=texts)

    def _part(self, thing: Thing) -> Group:
        drawn = [self._add(shape) for each in (thing, *thing.twins) for shape in self._outline(each)]
        facts: dict[str, Any] = self._facts(thing, drawn) | {"id": self.ids[thing], "box": self.draft.box(thing.area)}
        facts["parent"] = self.ids.get(thing.parent) if thing.parent else None
        if thing.is_group:
            return Group(**facts)
        facts |= {
            "shape": "rounded" if thing.is_frame else thing.shape,
            "members": thing.members,
            "trigger": thing.trigger,
        }
        return Node(**facts, attached_to=self.ids[thing.host] if thing.host else None)

    def _facts(self, part: Thing | Arc, drawn: list[str]) -> dict[str, Any]:
        ink = (*drawn, *(self.text_ids[label] for label in in_order(part.labels)))
        return {"text": part.text, "type": part.type, "ink": ink, "origin": "user" if part.by_user else "picture"}

    def _edge(self, arc: Arc, id: str) -> Edge:
        path = self._points(_simpler(arc.points, closed=False))
        size = 0.7 * self.draft.em / self.maps.scale
        ends = [
            End(type=cast(Any, DRAWN_AS[mark]), length=round(size, 1), width=round(0.8 * size, 1))
            if mark in DRAWN_AS
            else None
            for mark in arc.marks
        ]
        line = Line(
            type="path" if len(path) > 2 else "segment",
            vertices=path,
            ends=(ends[0], ends[1]),
            stroke=self._ink(arc.points),
            line_width=self._width,
            dash=(4, 3) if arc.dashed else None,
        )
        facts = self._facts(arc, [self._add(line)])
        facts |= {"tail": arc.marks[0], "head": arc.marks[1], "path": path}
        facts |= {
            "tail_text": arc.end_texts[0],
            "head_text": arc.end_texts[1],
            "dashed": arc.dashed,
            "length": arc.length,
        }
        return Edge(id=id, source=self.ids[arc.source], target=self.ids[arc.target], **facts)

    @property
    def _width(self) -> float:
        return round(max(1.0, self.draft.em / self.maps.scale / 12), 1)

    def _outline(self, thing: Thing) -> Iterator[Shape]:
        if thing.shape in ("text", "point"):
            return
        x0, y0, x1, y1 = self.draft.box(thing.area)
        centre, radii = (
            (round((x0 + x1) / 2, 1), round((y0 + y1) / 2, 1)),
            (round((x1 - x0) / 2, 1), round((y1 - y0) / 2, 1)),
        )
        border = np.append(thing.outline, thing.outline[0])
        inner = thing.area.centre + (resample(border, 3)[0] - thing.area.centre) * 0.75
        paint: dict[str, Any] = {"fill": _colour(np.median(self._sample(inner), axis=0)), "stroke": self._ink(border)}
        paint["line_width"] = self._width * (2.5 if thing.shape == "thick_circle" else 1)
        if thing.shape in ROUND:
            yield Circle(center=centre, radius=round(sum(radii) / 2, 1), **paint)
            if thing.shape in ("double_circle", "bullseye"):
                yield Circle(center=centre, radius=round(0.4 * sum(radii), 1), **paint)
        elif thing.shape == "ellipse":
            yield Ellipse(center=centre, radii=(max(radii), min(radii)), rotation=90 * (radii[1] > radii[0]), **paint)
        elif thing.is_frame or thing.shape in ("rectangle", "rounded", "stadium", "table", "subroutine", "icon"):
            radius = {"stadium": min(radii), "rounded": 5 * self._width, "round_frame": 5 * self._width}.get(
                thing.shape, 0
            )
            dash = (4, 3) if thing.shape == "dashed_frame" else None
            yield Polygon(
                type="rectangle",
                vertices=((x0, y0), (x1, y0), (x1, y1), (x0, y1)),
                corner_radius=min(radius, *radii),
                dash=dash,
                **paint,
            )
        else:
            corners = _simpler(thing.outline, closed=True)
            yield Polygon(
                type="polygon", vertices=self._points(corners if len(corners) > 2 else thing.area.corners), **paint
            )

    def _add(self, shape: Shape) -> str:
        id = f"s{len(self.shapes) + 1}"
        self.shapes.append(
            shape.model_copy(update={"id": id, "name": name_of(shape), "box": box_of(shape, outline(shape))})
        )
        return id

    def _points(self, points: Array) -> tuple[Point, ...]:
        return tuple((round(point.real, 1), round(point.imag, 1)) for point in self.maps.place(points).tolist())

    def _sample(self, points: Array) -> Array:
        pixels = self.maps.pixels
        return np.asarray(
            pixels[
                points.imag.astype(int).clip(0, len(pixels) - 1), points.real.astype(int).clip(0, pixels.shape[1] - 1)
            ],
            float,
        )

    def _ink(self, line: Array) -> Colour:
        """The colour along a line that is furthest from the background."""
        near = self._sample((resample(line, 4)[0][:, None] + np.array([0, 1, -1, 1j, -1j])).ravel())
        return _colour(
            near[np.argsort(np.abs(near - self.background).sum(axis=1), kind="stable")[int(0.85 * len(near))]]
        )


def _simpler(points: Array, closed: bool) -> Array:
    simpler = from_xy(cv2.approxPolyDP(as_xy(points), SIMPLER_PX, closed))
    return simpler if len(simpler) > 1 else points[[0, -1]]


def _colour(levels: Array) -> Colour:
    return int(levels[0]), int(levels[1]), int(levels[2])
