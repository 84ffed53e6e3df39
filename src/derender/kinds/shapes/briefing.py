"""A scene as a model is given it: what a question is likely to need, in few tokens. The tools have the rest."""

from __future__ import annotations

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np

from derender.kinds.shapes.describe import MARKS, SHARED, VERBS, chains, quoted, route_of
from derender.kinds.shapes.elements import centre_of
from derender.scene.base import Point
from derender.scene.boxes import gap_to
from derender.scene.colours import colour_name, shade_names
from derender.scene.ends import ends_of
from derender.scene.gaps import gap, paint_of
from derender.scene.model import Scene, Text
from derender.scene.outline import is_closed
from derender.scene.shapes import Arc, Circle, Curve, Ellipse, Grid, Line, Network, Polygon, Shape

MOST_PLACES = 40  # of one shape
FEW_SHAPES = 4  # up to so many, each pair that is apart is said to be
MOST_PATHS = 6  # and up to so many, each pair of open paths
LABEL_REACH = 3.0  # text heights from the end of a path
SPANNING = 0.98  # of the picture's height or width: a bar that long parts it into panels
EDGE_PX = 1.0
CONTACTS = ("crosses", "touches", "overlaps", "tangent")


def place(point: Iterable[float]) -> str:
    return ",".join(str(round(value)) for value in point)


def brief_scene(scene: Scene, size: tuple[int, int], tokens: Mapping[str, str]) -> str:
    """`tokens` are by id. Places are whole pixels."""
    return "\n".join(_Briefing(scene, size, tokens).lines())


def _places(points: Sequence[Point]) -> str:
    more = f" and {len(points) - MOST_PLACES} more" if len(points) > MOST_PLACES else ""
    return " ".join(map(place, points[:MOST_PLACES])) + more


def _size(length: float) -> str:
    return f"{length:.0f}" if length >= 10 else f"{length:.1f}".removesuffix(".0")


def _form(shape: Shape) -> str:
    at, (x0, y0, x1, y1) = place(centre_of(shape)), shape.box
    sides, angles = (shape.measures.sides, shape.measures.angles) if shape.measures else ((), ())
    match shape:
        case Circle():
            return f"at {at} radius {_size(shape.radius)}"
        case Ellipse():
            return f"at {at} radii {' and '.join(map(_size, shape.radii))} turned {shape.rotation:.0f}°"
        case Arc():
            return f"at {at} radius {_size(shape.radius)} from {shape.start:.0f}° through {shape.sweep:.0f}°"
        case Polygon() if shape.type == "rectangle" and np.ptp(shape.vertices[:2], axis=0).min() < 0.5:
            width, height = np.ptp(shape.vertices, axis=0).tolist()
            return (
                f"at {at} side {_size(width)}"
                if shape.name == "square"
                else f"at {at} size {_size(width)} by {_size(height)}"
            )
        case Polygon() if sides and max(sides) < 1.02 * min(sides) and max(angles) - min(angles) < 2:
            top = min(shape.vertices, key=lambda corner: corner[1])
            return f"at {at} regular, side {_size(sides[0])}, top {place(top)}"
        case Polygon():
            return f"corners {_places(shape.vertices)}"
        case Line() | Curve():
            length = f" length {_size(shape.measures.length)}" if shape.measures and shape.measures.length else ""
            bend = f" angle {angles[0]:.0f}°" if len(angles) == 1 else ""
            return f"{_places(route_of(shape))}{length}{bend}"
        case Grid():
            return f"{shape.rows} rows by {shape.columns} columns, {place((x0, y0))} to {place((x1, y1))}"
        case Network():
            return f"points {_places(shape.vertices)} joined {' '.join(f'{i + 1}-{j + 1}' for i, j in shape.edges)}"
    return f"at {at} size {_size(x1 - x0)} by {_size(y1 - y0)}"


class _Briefing:
    def __init__(self, scene: Scene, size: tuple[int, int], tokens: Mapping[str, str]) -> None:
        self.scene, self.size, self.tokens = scene, size, tokens
        self.colours = shade_names(one for shape in scene.shapes for one in (shape.fill, shape.stroke) if one)
        self.outer = {r.b: r.a for r in scene.relations if r.type == "encloses" and not r.text}
        widths = Counter(round(shape.line_width) for shape in scene.shapes if shape.stroke)
        self.usual_width = widths.most_common(1)[0][0] if widths else None

    def lines(self) -> Iterator[str]:
        scene = self.scene
        pen = f" Lines are {self.usual_width} wide." if self.usual_width else ""
        yield f"Background {colour_name(scene.background)}.{pen}" + (" Back to front:" if scene.shapes else "")
        yield from self._shapes()
        yield from map(self._text, scene.texts)
        yield from self._contacts()
        yield from self._gaps()
        for kind, words in SHARED.items():
            links = (relation for relation in scene.relations if relation.type == kind)
            yield from (f"{' '.join(map(self.tokens.__getitem__, chain))} {words}" for chain in chains(links))
        if not scene.shapes and not scene.texts:
            yield "No shapes or text."

    def _shapes(self) -> Iterator[str]:
        """By panel, if bars part the picture."""
        for axis, sides in enumerate(("from the left", "from the top")):
            bars = [
                shape
                for shape in self.scene.shapes
                if shape.type in ("rectangle", "segment")
                and shape.box[axis + 2] - shape.box[axis] < 0.2 * self.size[axis]
                if shape.box[3 - axis] - shape.box[1 - axis] > SPANNING * self.size[1 - axis]
                if shape.box[axis] > EDGE_PX < self.size[axis] - shape.box[axis + 2]
            ]
            walls = sorted((shape.box[axis], shape.box[axis + 2]) for shape in bars)
            others = [shape for shape in self.scene.shapes if shape not in bars]
            if walls and others and not any(s.box[axis] < a and s.box[axis + 2] > b for s in others for a, b in walls):
                yield from map(self._shape, bars)
                edges = [0.0, *(edge for wall in walls for edge in wall), self.size[axis]]
                for k, (low, high) in enumerate(list(pairwise(edges))[::2]):
                    inner = [shape for shape in others if bisect(edges, centre_of(shape)[axis]) // 2 == k]
                    yield f"Panel {k + 1} {sides}, {'xy'[axis]} {low:.0f} to {high:.0f}:" + ("" if inner else " empty")
                    yield from map(self._shape, inner)
                return
        yield from map(self._shape, self.scene.shapes)

    def _shape(self, shape: Shape) -> str:
        look = [self.colours[shape.fill]] if shape.fill else []
        if shape.stroke:
            look += ["dashed"] if shape.dash else []
            look += [self.colours[shape.stroke] + (" outline" if is_closed(shape) else "")]
            if abs(shape.line_width - (self.usual_width or 0)) > max(1, 0.3 * shape.line_width):
                look.append(f"{_size(shape.line_width)} wide")
        x0, y0, x1, y1 = shape.box
        reached = {"left": x0, "top": y0, "right": self.size[0] - x1, "bottom": self.size[1] - y1}
        edges = [side for side, left in reached.items() if left < EDGE_PX]
        facts = [f"{self.tokens[shape.id]} {' '.join(look)} {_form(shape)}", *self._ends(shape)]
        facts += [f"in {self.tokens[self.outer[shape.id]]}"] if shape.id in self.outer else []
        facts += [f"on the {' and '.join(edges)} edge"] if edges else []
        return ", ".join(facts)

    def _ends(self, shape: Shape) -> Iterator[str]:
        """The mark on each end of a path, and the label nearest to it."""
        if is_closed(shape) or not isinstance(shape, Line | Curve | Arc):
            return
        route = route_of(shape)
        for mark, at, verb in zip(ends_of(shape), (route[0], route[-1]), ("starts", "ends"), strict=True):
            label = min(
                (t for t in self.scene.texts if t.text), key=lambda t: gap_to(t.box, complex(*at)), default=None
            )
            near = label and gap_to(label.box, complex(*at)) < LABEL_REACH * label.height
            said = [f"in {'an' if mark.type != 'dot' else 'a'} {MARKS[mark.type]}"] if mark else []
            said += [f"by {quoted(label.text)}"] if label and near else []
            if said:
                yield f"{verb} {' '.join(said)}"

    def _text(self, text: Text) -> str:
        facts = [f"{self.tokens[text.id]} {quoted(text.text) if text.text else 'unread'} at {place(text.center)}"]
        facts += [colour] if (colour := colour_name(text.color)) != "black" else []
        facts += [f"turned {text.angle:.0f}°"] if abs(text.angle) > 5 else []
        for relation in (r for r in self.scene.relations if r.type == "encloses" and r.b == text.id):
            part = "" if relation.text == text.text else f"{quoted(relation.text)} "
            facts.append(f"{part}in {self.tokens[relation.a]}")
        return ", ".join(facts)

    def _contacts(self) -> Iterator[str]:
        met: dict[tuple[str, str], list[str]] = defaultdict(list)
        crossed = {(r.a, r.b) for r in self.scene.relations if r.type == "crosses"}
        for relation in self.scene.relations:
            if relation.type in (*CONTACTS, "perpendicular") and (
                relation.type != "overlaps" or (relation.a, relation.b) not in crossed
            ):
                counted = relation.type == "crosses" or len(relation.points) > 1
                where = f" at {_places(relation.points)}" if counted else ""
                met[relation.a, relation.type].append(self.tokens[relation.b] + where)
        for (id, kind), others in met.items():
            yield f"{self.tokens[id]} {VERBS.get(kind, kind)} {', '.join(others)}"

    def _gaps(self) -> Iterator[str]:
        """That two do not meet is said outright, since a model does not infer it from silence."""
        shapes = self.scene.shapes
        met = {frozenset((r.a, r.b)) for r in self.scene.relations if r.type in CONTACTS}
        paths = [shape for shape in shapes if not is_closed(shape)]
        told = shapes if len(shapes) <= FEW_SHAPES else paths if len(paths) <= MOST_PATHS else ()
        for a, b in combinations(told, 2):
            if frozenset((a.id, b.id)) not in met and not (self._holds(a, b) or self._holds(b, a)):
                apart = gap(paint_of(a), paint_of(b))
                yield f"{self.tokens[a.id]} does not cross or touch {self.tokens[b.id]}: gap {_size(apart)}"
        if len(told) < len(shapes):
            yield f"No {'other' if met else 'two'} shapes cross or touch."

    def _holds(self, outer: Shape, inner: Shape) -> bool:
        id = inner.id
        return any((id := self.outer.get(id, "")) == outer.id for _ in self.outer)
