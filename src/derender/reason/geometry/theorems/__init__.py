"""The table of theorems. Each is a function that finds where it applies and states what follows.

They are tried in order, starting again from the top whenever one tells something new, so that proofs use the plainest.
"""
# ruff: noqa: E501

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from derender.reason.geometry.sheet import Sheet
from derender.reason.geometry.theorems import areas, circles, lines, polygons, similarity, triangles


class Theorem(NamedTuple):
    name: str
    says: str
    apply: Callable[[Sheet], None]
    fixed: bool = False  # it depends on the layout alone, and so need be applied only when a line is added


# fmt: off
THEOREMS = (
    Theorem("vertical angles", "Opposite angles of two crossing lines are equal.", lines.vertical_angles, True),
    Theorem("segment addition", "A segment is the sum of its parts.", lines.segment_addition, True),
    Theorem("angle addition", "An angle is the sum of its parts; a straight one is 180°, and a full turn 360°.", lines.angle_addition, True),
    Theorem("triangle angle sum", "The angles of a triangle add to 180°.", triangles.angle_sum, True),
    Theorem("polygon angle sum", "The angles of an n-gon add to (n - 2) × 180°.", polygons.angle_sum, True),
    Theorem("radii", "All radii of a circle are equal.", circles.radii, True),
    Theorem("central angle", "An arc equals the angle that it makes at the centre.", circles.central_angles, True),
    Theorem("inscribed angle", "An inscribed angle is half the arc that it faces.", circles.inscribed_angles, True),
    Theorem("tangent", "A tangent is perpendicular to the radius where it touches.", circles.tangents, True),
    Theorem("equal tangents", "The two tangents from a point are equal.", circles.equal_tangents, True),
    Theorem("parallel lines", "Across parallels, alternate angles are equal and interior ones add to 180°.", lines.across_parallels),
    Theorem("isosceles triangle", "Equal sides face equal angles, and equal angles face equal sides.", triangles.isosceles),
    Theorem("test for parallels", "Lines are parallel if they make equal angles with a third, or are parallel to one.", lines.find_parallels),
    Theorem("parallelogram", "Opposite sides are parallel and equal, and the diagonals bisect each other.", polygons.parallelograms),
    Theorem("kite", "The angles between a kite's unequal sides are equal.", polygons.kites),
    Theorem("Pythagoras", "In a right triangle, the squares of the legs add to that of the hypotenuse.", triangles.pythagoras),
    Theorem("power of a point", "Along every line from a point, the distances to a circle have one product.", circles.power_of_a_point, True),
    Theorem("similar triangles (AA)", "Triangles with equal angles have sides in proportion.", similarity.by_angles),
    Theorem("similar triangles (SAS, SSS, HL)", "Triangles whose sides are in proportion have equal angles.", similarity.by_sides),
    Theorem("intercepts", "Parallels cut lines across them in proportion.", lines.intercepts),
    Theorem("trapezoid", "A line that divides both legs in one ratio is parallel to the bases, and is their weighted mean.", polygons.trapezoid_sections),
    Theorem("angle bisector", "A bisector divides the opposite side in the ratio of the other two.", triangles.bisectors),
    Theorem("median to the hypotenuse", "The median from a right angle is half the hypotenuse.", triangles.right_medians),
    Theorem("centroid", "Medians meet two thirds of the way from each vertex.", triangles.centroids),
    Theorem("law of sines", "The sides of a triangle are as the sines of the angles that they face.", triangles.sines),
    Theorem("law of sines, for an angle", "Two sides and the angle that faces one give the sine of the other.", triangles.facing_angles),
    Theorem("area", "Base times height, and the other formulas of area.", areas.formulas),
    Theorem("law of cosines", "c² = a² + b² - 2ab cos C.", triangles.cosines),
    Theorem("trapezoid sides", "The legs of a trapezoid make a triangle with the difference of its bases.", polygons.trapezoid_sides),
    Theorem("projection", "The sides of a polygon add to nothing along any direction.", polygons.closure),
    Theorem("area addition", "An area is the sum of its parts.", areas.parts),
)
TRIGONOMETRIC = (triangles.sines, triangles.facing_angles, triangles.cosines, polygons.trapezoid_sides, polygons.closure)
# fmt: on
