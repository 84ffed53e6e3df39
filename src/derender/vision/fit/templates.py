"""The closed shapes that can be fitted. Each is a signed distance, a way to start, and a scene shape.

Distances are negative inside, and take B sets of parameters at once: (B, P) and (N,) complex give (B, N).
Beyond a corner they are the distance from the farther side's line, so that an offset shape stays mitred.
Parameters begin with the centre's x and y and, but for the circle, a turn in radians.
"""

from __future__ import annotations

import cmath
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from derender.scene.base import Array
from derender.scene.outline import as_point, as_points, outline
from derender.scene.shapes import Arc, Circle, Ellipse, Polygon, Shape
from derender.vision.fit.geometry import cross, encloses, following, polyline_distance, signed_area, unit

UPRIGHT_PX = 0.08  # a rectangle whose corners would move less than this is set upright


class Template(ABC):
    name: str
    price: float  # about its number of parameters
    period: float = 2 * math.pi  # the turn that maps it onto itself
    convex = True
    corner_turn = 0.0  # its straight sides differ in direction by multiples of this; 0 if there is no such rule

    @abstractmethod
    def distance(self, params: Array, points: Array) -> Array: ...

    @abstractmethod
    def shape(self, params: Array) -> Shape:
        """The unpainted scene shape."""

    @abstractmethod
    def around(self, points: Array, turns: Array) -> Array:
        """(B, P): a rough fit to the points at each of B turns, at which one side faces along the turn."""

    def sound(self, params: Array) -> bool:
        """Whether the parameters give a real member of the family."""
        return all(size > 0.4 for size in params[3:].tolist())

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False)
class Fit:
    template: Template
    params: Array
    discount: float = 0.0  # off the price, for regularity that the template does not build in

    @property
    def price(self) -> float:
        return self.template.price - self.discount

    def distance(self, points: Array) -> Array:
        distances: Array = self.template.distance(self.params[None], points)[0]
        return distances

    @cached_property
    def shape(self) -> Shape:
        return self.template.shape(self.params)

    @cached_property
    def contour(self) -> Array:
        """Clockwise on screen, and closed."""
        return outline(self.shape)[0]

    @property
    def length(self) -> float:
        return float(np.abs(self.contour[1:] - self.contour[:-1]).sum())


def _centres(params: Array) -> Array:
    """(B, 1) complex."""
    return np.asarray(params, np.float64, order="C")[:, :2].view(np.complex128)


def _local(params: Array, points: Array) -> Array:
    turned: Array = points - _centres(params)
    turned *= np.exp(-1j * params[:, 2:3])
    return turned


def _beyond_sides(normals: Array, origins: Array, points: Array) -> Array:
    """(B, N): how far points lie beyond any of the (sides, B) lines that pass through `origins` and face `normals`."""
    reach = np.ascontiguousarray(normals).view(np.float64).reshape(-1, 2) @ np.array([points.real, points.imag])
    reach -= (normals.conj() * origins).real.reshape(-1, 1)
    furthest: Array = reach.reshape(*normals.shape, len(points)).max(axis=0)
    return furthest


def _placed(params: Array, points: Array) -> Array:
    placed: Array = complex(params[0], params[1]) + points * np.exp(1j * float(params[2]))
    return placed


def _bounds(points: Array, turns: Array) -> tuple[Array, Array, Array]:
    """The centre and half sides of the points' bounding box at each turn."""
    heading = np.exp(1j * turns)
    local = points * heading.conj()[:, None]
    x0, x1, y0, y1 = local.real.min(axis=1), local.real.max(axis=1), local.imag.min(axis=1), local.imag.max(axis=1)
    return (x0 + x1 + 1j * (y0 + y1)) / 2 * heading, (x1 - x0) / 2, (y1 - y0) / 2


def _stack(centres: Array, *columns: Array | float) -> Array:
    params = np.empty((max(np.size(centres), np.size(columns[0])), 2 + len(columns)))
    for k, column in enumerate((centres.real, centres.imag, *columns)):
        params[:, k] = column
    return params


def polygon_shape(vertices: Array, rectangle: bool = False, corner_radius: float = 0) -> Polygon:
    """Clockwise from the vertex nearest the top left."""
    if signed_area(vertices) < 0:
        vertices = vertices[::-1]
    if rectangle:
        corners = vertices.tolist()
        centre, tilt = sum(corners) / len(corners), cmath.phase((corners[1] - corners[0]) ** 4) / 4
        if abs(tilt * (corners[0] - centre)) < UPRIGHT_PX:
            vertices = centre + (vertices - centre) * cmath.rect(1, -tilt)
    points = as_points(following(vertices, int((vertices.imag + 0.2 * vertices.real).argmin())).tolist())
    if rectangle:
        return Polygon(type="rectangle", vertices=points, corner_radius=round(float(corner_radius), 3))
    return Polygon(type="triangle" if len(points) == 3 else "polygon", vertices=points)


class Disc(Template):
    name, price, period = "circle", 3, 0

    def distance(self, params: Array, points: Array) -> Array:
        distances: Array = np.abs(points - _centres(params)) - params[:, 2:3]
        return distances

    def shape(self, params: Array) -> Shape:
        return Circle(center=as_point(complex(params[0], params[1])), radius=round(float(params[2]), 3))

    def around(self, points: Array, turns: Array) -> Array:
        centres, w, h = _bounds(points, turns[:1])
        return _stack(centres, np.maximum(w, h))

    def sound(self, params: Array) -> bool:
        return bool(params[2] > 0.4)


class Oval(Template):
    name, price, period = "ellipse", 5, math.pi

    def distance(self, params: Array, points: Array) -> Array:
        local, a, b = _local(params, points), params[:, 3:4], params[:, 4:5]
        x, y = local.real / a, local.imag / b
        level = np.sqrt(x * x + y * y) + 1e-9
        distances: Array = level * (level - 1) / (np.sqrt((x / a) ** 2 + (y / b) ** 2) + 1e-9)
        return distances

    def shape(self, params: Array) -> Shape:
        x, y, turn, a, b = params.tolist()
        rotation = round(math.degrees(turn) + (90 if b > a else 0), 2) % 180
        radii = round(max(a, b), 3), round(min(a, b), 3)
        return Ellipse(center=as_point(complex(x, y)), radii=radii, rotation=round(rotation, 2))

    def around(self, points: Array, turns: Array) -> Array:
        centres, w, h = _bounds(points, turns)
        return _stack(centres, turns, w + 0.1, h + 0.1)

    def sound(self, params: Array) -> bool:
        return super().sound(params) and bool(abs(params[3] - params[4]) > 0.15)


class Regular(Template):
    """The last parameter is the distance from the centre to a side."""

    def __init__(self, sides: int) -> None:
        self.sides, self.name, self.period = sides, f"regular {sides}-gon", 2 * math.pi / sides
        self.corner_turn = self.period
        self.price = 4 + 0.5 * max(0, sides - 5)  # many sides can mimic a circle
        self.normals = np.exp(1j * self.period * np.arange(sides))

    def distance(self, params: Array, points: Array) -> Array:
        normals = self.normals[:, None] * np.exp(1j * params[:, 2])  # (sides, B)
        distances: Array = _beyond_sides(normals, _centres(params).T, points) - params[:, 3:4]
        return distances

    def shape(self, params: Array) -> Shape:
        corners = self.normals * np.exp(0.5j * self.period) * params[3] / math.cos(self.period / 2)
        return polygon_shape(_placed(params, corners), rectangle=self.sides == 4)

    def around(self, points: Array, turns: Array) -> Array:
        normals = np.exp(1j * turns)[:, None] * self.normals
        reach = (normals.conj()[..., None] * points).real.max(axis=-1)
        return _stack(2 * (reach * normals).sum(axis=1) / self.sides, turns, reach.sum(axis=1) / self.sides)


class Oblong(Template):
    name, price, period = "rectangle", 5.0, math.pi / 2
    corner_turn = math.pi / 2

    def distance(self, params: Array, points: Array) -> Array:
        local = _local(params, points)
        distances: Array = np.maximum(np.abs(local.real) - params[:, 3:4], np.abs(local.imag) - params[:, 4:5])
        return distances

    def shape(self, params: Array) -> Shape:
        corners = params[3] * np.array([-1, 1, 1, -1]) + 1j * params[4] * np.array([-1, -1, 1, 1])
        radius = min(params[3:]) if len(params) > 5 else 0
        return polygon_shape(_placed(params, corners), rectangle=True, corner_radius=radius)

    def around(self, points: Array, turns: Array) -> Array:
        centres, w, h = _bounds(points, turns)
        return _stack(centres, turns, w, h)


class RoundedOblong(Oblong):
    name, price = "rounded rectangle", 7.5
    LEAST_RADIUS_PX = 1.8  # anti-aliasing rounds a sharp corner by about a pixel

    def distance(self, params: Array, points: Array) -> Array:
        local, radius = _local(params, points), params[:, 3:].min(axis=1, keepdims=True)
        x, y = np.abs(local.real) - params[:, 3:4] + radius, np.abs(local.imag) - params[:, 4:5] + radius
        outside = np.sqrt(np.maximum(x, 0) ** 2 + np.maximum(y, 0) ** 2)
        distances: Array = outside + np.minimum(np.maximum(x, y), 0) - radius
        return distances

    def around(self, points: Array, turns: Array) -> Array:
        boxes = super().around(points, turns)
        reach = (np.abs((local := _local(boxes, points)).real) + np.abs(local.imag)).max(axis=1)
        radius = (boxes[:, 3] + boxes[:, 4] - reach) / (2 - math.sqrt(2))
        return np.column_stack([boxes, np.minimum(radius + 0.5, 0.95 * boxes[:, 3:].min(axis=1))])

    def sound(self, params: Array) -> bool:
        return bool(min(params[3:]) >= self.LEAST_RADIUS_PX)


class Isosceles(Template):
    """The centre is the middle of the base, which faces along the turn; then half the base, and the height."""

    name, price = "isosceles triangle", 5

    def distance(self, params: Array, points: Array) -> Array:
        local, half, height = _local(params, points), params[:, 3:4], params[:, 4:5]
        slant = ((np.abs(local.imag) - half) * height - local.real * half) / np.hypot(half, height)
        distances: Array = np.maximum(local.real, slant)
        return distances

    def shape(self, params: Array) -> Shape:
        return polygon_shape(_placed(params, np.array([1j * params[3], -params[4], -1j * params[3]])))

    def around(self, points: Array, turns: Array) -> Array:
        centres, w, h = _bounds(points, turns)
        return _stack(centres + w * np.exp(1j * turns), turns, h + 0.3, 2 * w + 0.5)


class Cross(Template):
    """Four equal arms: their reach from the centre, and half their width."""

    name, price, period, convex = "cross", 5, math.pi / 2, False
    corner_turn = math.pi / 2

    def distance(self, params: Array, points: Array) -> Array:
        local = _local(params, points)
        x, y = np.abs(local.real), np.abs(local.imag)
        distances: Array = np.maximum(np.maximum(x, y) - params[:, 3:4], np.minimum(x, y) - params[:, 4:5])
        return distances

    def shape(self, params: Array) -> Shape:
        reach, half = params[3:]
        arm = np.array([complex(reach, -half), complex(reach, half), complex(half, half)])
        return polygon_shape(_placed(params, np.outer([1, 1j, -1, -1j], arm).ravel()))

    def around(self, points: Array, turns: Array) -> Array:
        centres, w, h = _bounds(points, turns)
        return _stack(centres, turns, np.maximum(w, h), np.maximum(w, h) / 3)

    def sound(self, params: Array) -> bool:
        return bool(0.4 < params[4] < 0.75 * params[3])


class Star(Template):
    """The radius of its tips, one of which lies along the turn, and that of its notches."""

    price, convex = 5.5, False

    def __init__(self, tips: int) -> None:
        self.tips, self.name, self.period = tips, f"{tips}-pointed star", 2 * math.pi / tips

    def distance(self, params: Array, points: Array) -> Array:
        local = _local(params, points)
        angle = np.arctan2(local.imag, local.real)
        angle = np.abs(angle - self.period * np.rint(angle / self.period))
        normal = -1j * unit(params[:, 4:5] * np.exp(0.5j * self.period) - params[:, 3:4])
        distances: Array = np.abs(local) * np.cos(angle - np.angle(normal)) - params[:, 3:4] * normal.real
        return distances

    def shape(self, params: Array) -> Shape:
        corners = np.exp(0.5j * self.period * np.arange(2 * self.tips)) * np.tile(params[3:5], self.tips)
        return polygon_shape(_placed(params, corners))

    def around(self, points: Array, turns: Array) -> Array:
        centre = points.mean()
        far = points[np.abs(points - centre).argmax()] - centre
        turns = np.angle(far) + self.period * np.arange(len(turns)) / len(turns)
        return _stack(np.array(centre), turns, abs(far), 0.45 * abs(far))

    def sound(self, params: Array) -> bool:
        return bool(0.15 * params[3] < params[4] < 0.9 * params[3] * math.cos(self.period / 2))


class HalfDisc(Template):
    """Its straight side faces along the turn. The last parameter moves that side by up to `BLEED_PX`.

    Ink that has spread leaves a polygon the same shape, but makes a half disc a little more than half.
    """

    name, price = "semicircle", 4.4
    BLEED_PX = 0.7

    def distance(self, params: Array, points: Array) -> Array:
        local, bleed = _local(params, points), self.BLEED_PX * np.sin(params[:, 4:5])
        distances: Array = np.maximum(np.abs(local) - params[:, 3:4], local.real - bleed)
        return distances

    def shape(self, params: Array) -> Shape:
        bleed = self.BLEED_PX * math.sin(params[4])
        centre = complex(_placed(params, np.array(0.7 * bleed)))
        return _sector(np.array([centre.real, centre.imag, params[2], params[3] + 0.4 * bleed]), math.pi / 2)

    def around(self, points: Array, turns: Array) -> Array:
        centres, w, h = _bounds(points, turns)
        return _stack(centres + w * np.exp(1j * turns), turns, np.maximum(h, 2 * w), 0.0)

    def sound(self, params: Array) -> bool:
        return bool(params[3] > 2.5)


class Wedge(Template):
    """A sector whose arc faces away from the turn: its radius, and half its angle."""

    name, price, convex = "sector", 5.5, False

    def distance(self, params: Array, points: Array) -> Array:
        local = _local(params, points)
        radius, beyond = np.abs(local), np.arctan2(np.abs(local.imag), -local.real) - params[:, 4:5]
        distances: Array = np.maximum(radius - params[:, 3:4], radius * np.sin(np.clip(beyond, -1.57, 1.57)))
        return distances

    def shape(self, params: Array) -> Shape:
        return _sector(params, params[4])

    def around(self, points: Array, turns: Array) -> Array:
        centres, w, h = _bounds(points, turns)
        return _stack(centres + w * np.exp(1j * turns), turns, 2 * w, np.arcsin(np.minimum(h / (2 * w + 0.1), 1)))

    def sound(self, params: Array) -> bool:
        # The arc must bulge and the radii must bend by more than can be measured, or this is a simpler shape.
        bulge, bend = params[3] * (1 - math.cos(params[4])), params[3] * abs(math.cos(params[4]))
        return bool(0 < params[4] < 3.1 and bulge > 0.6 and bend > 1.2)


def _sector(params: Array, half: float) -> Shape:
    start, sweep = round((math.degrees(params[2] - half) + 180) % 360, 2), round(math.degrees(2 * half), 2)
    centre = as_point(complex(params[0], params[1]))
    return Arc(type="sector", center=centre, radius=round(float(params[3]), 3), start=start, sweep=sweep)


class Vertices(Template):
    """Any polygon; the parameters are x and y of each vertex, clockwise on screen."""

    def __init__(self, count: int) -> None:
        self.count, self.name, self.price = count, f"{count}-gon", 2 * count
        self.next = (np.arange(count) + 1) % count

    def distance(self, params: Array, points: Array) -> Array:
        corners = params[:, 0::2] + 1j * params[:, 1::2]
        sides = unit(corners[:, self.next] - corners)
        if self.count == 3 or (cross(sides, sides[:, self.next]) > 0).all():
            return _beyond_sides(-1j * sides.T, corners.T, points)
        return np.array(
            [polyline_distance(np.append(c, c[0]), points) * (1 - 2 * encloses(c, points)) for c in corners]
        )

    def shape(self, params: Array) -> Shape:
        return polygon_shape(params[0::2] + 1j * params[1::2])

    def around(self, points: Array, turns: Array) -> Array:
        regular = Regular(self.count)
        corners = [outline(regular.shape(params))[0][:-1] for params in regular.around(points, turns)]
        return np.array(corners).view(np.float64)

    def sound(self, params: Array) -> bool:
        corners = params[0::2] + 1j * params[1::2]
        return signed_area(corners) > 2 and bool(np.abs(following(corners) - corners).min() > 1)


DISC, OVAL, OBLONG, ROUNDED, ISOSCELES = Disc(), Oval(), Oblong(), RoundedOblong(), Isosceles()
CROSS, STAR, HALF_DISC, WEDGE, TRIANGLE = Cross(), Star(5), HalfDisc(), Wedge(), Vertices(3)
REGULAR = {sides: Regular(sides) for sides in range(3, 13)}
SQUARE = REGULAR[4]
