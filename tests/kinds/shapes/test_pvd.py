import json
from itertools import pairwise

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from derender.draw.render import render_svg
from derender.draw.svg import scene_to_svg
from derender.kinds.shapes.formats.pvd import read_pvd, write_pvd
from derender.scene.compose import compose
from derender.scene.shapes import Circle, Curve, End, Line, Region, Spline

SIZE, BLACK = (160, 120), [0, 0, 0]
GROUND = {
    "type": "rectangle",
    "vertices": [[0, 0], [160, 0], [160, 120], [0, 120]],
    "color": [255] * 3,
    "style": "filled shape",
}
FILLED = {"color": BLACK, "style": "filled shape"}
OUTLINED = {"color": BLACK, "style": "outlined shape", "line_width": 7}
BOTH = {"fill_color": [255, 0, 0], "outline_color": BLACK, "outline_width": 7, "style": "filled shape with an outline"}
PEN = {"color": BLACK, "line_width": 5}
BOX = [[20, 30], [130, 30], [130, 90], [20, 90]]
TRIANGLE = [[20, 100], [70, 10], [140, 90]]
RING = [[20, 40], [70, 15], [140, 40], [110, 100], [50, 90]]
WEDGE = {"bounding_box": [30, 10, 130, 110], "start_angle": 20, "end_angle": 250}
CELL = [[[20, 30], [20, 90]], [[20, 30], [130, 30]], [[20, 90], [130, 90]], [[130, 30], [130, 90]]]
FORK = [[[20, 30], [70, 60]], [[70, 60], [70, 110]], [[70, 60], [140, 50]]]


def graph(kind, edges):
    return {
        "type": kind,
        "vertices": [list(v) for v in sorted({tuple(v) for e in edges for v in e})],
        "edges": edges,
    } | PEN


PRIMITIVES = [
    *({"type": "circle", "center": [70, 60], "radius": 40} | paint for paint in (FILLED, OUTLINED, BOTH)),
    *({"type": "rectangle", "vertices": BOX} | paint for paint in (FILLED, OUTLINED, BOTH)),
    *({"type": "triangle", "vertices": TRIANGLE} | paint for paint in (FILLED, OUTLINED)),
    {"type": "polygon", "vertices": RING} | FILLED,
    {"type": "polygon", "vertices": RING} | OUTLINED | {"line_width": 3},
    {"type": "ellipse", "center": [80, 60], "major_axis_length": 55, "minor_axis_length": 25, "rotation": 30}
    | OUTLINED,
    {"type": "line_segment", "vertices": [[20, 30], [140, 100]]} | PEN,
    {"type": "path", "vertices": RING[:3], "edges": [list(edge) for edge in pairwise(RING[:3])]} | PEN,
    graph("grid", CELL) | {"size": [1, 1], "line_width": 3},
    graph("line drawing", FORK),
    {"type": "arc"} | WEDGE | PEN,
    {"type": "pieslice"} | WEDGE | FILLED,
]


def by_pillow(primitives):
    image = Image.new("RGB", SIZE, "white")
    for p in primitives:
        draw, kind = ImageDraw.Draw(image), p["type"]
        colour, width = tuple(p.get("color", BLACK)), p.get("line_width", p.get("outline_width", 0))
        paint = {"outline": colour, "width": width} if width else {"fill": colour}
        paint |= {"fill": tuple(p["fill_color"])} if "fill_color" in p else {}
        corners = [tuple(vertex) for vertex in p.get("vertices", ())]
        if kind in ("circle", "ellipse"):
            (x, y), a, b = p["center"], *(p.get(f"{m}_axis_length", p.get("radius")) for m in ("major", "minor"))
            draw.ellipse((x - a, y - b, x + a, y + b), **paint)
            image = image.rotate(p.get("rotation", 0), center=(x + 0.5, y + 0.5), fillcolor="white")
        elif kind == "arc":
            draw.arc(p["bounding_box"], p["start_angle"], p["end_angle"], colour, width)
        elif kind in ("pieslice", "chord"):
            getattr(draw, kind)(p["bounding_box"], p["start_angle"], p["end_angle"], **paint)
        elif "style" not in p or (kind == "polygon" and width):
            for edge in p.get("edges") or pairwise(corners + corners[:1]):
                draw.line([tuple(end) for end in edge], colour, width)
        else:
            draw.polygon(corners, **paint)
    return np.array(image)


def assert_same_picture(scene, primitives):
    """Edges differ, as only one of the two is anti-aliased; but nowhere by a band two pixels wide."""
    ours, theirs = render_svg(scene_to_svg(scene, SIZE), SIZE), by_pillow(primitives)
    wrong = (cv2.absdiff(ours, theirs).max(axis=2) > 200).astype(np.uint8)
    assert cv2.erode(wrong, np.ones((2, 2))).sum() <= 2
    assert wrong.sum() < 0.04 * (theirs < 255).any(axis=2).sum() + 30


def objects(text):
    return list(json.loads(text).values())


@pytest.mark.parametrize("primitive", PRIMITIVES, ids=lambda p: f"{p['type']} {p.get('style', '')}")
def test_a_primitive_reads_as_pillow_draws_it_and_is_written_back(primitive):
    scene, size = read_pvd(json.dumps({"object_0": [GROUND], "object_1": [primitive]}))
    assert (size, len(scene.shapes)) == (SIZE, 1)
    assert_same_picture(scene, [primitive])
    assert objects(write_pvd(scene, size)) == [[GROUND], [primitive]]


@pytest.mark.parametrize(
    "primitive",
    [
        {"type": "chord"} | WEDGE | FILLED,
        {"type": "pieslice"} | WEDGE | {"bounding_box": [[10, 20], [150, 100]]} | FILLED,
        {"type": "circle", "center": [70.0, 60.0], "radius": 5} | OUTLINED,
        {"type": "rectangle", "vertices": [[20, 30], [130, 30], [130, 34], [20, 34]]} | OUTLINED,
        {"type": "pentagon", "vertices": RING[::-1]} | FILLED,
        graph("grid", CELL[:3]) | {"line_width": 3},
    ],
)
def test_forms_that_are_only_read(primitive):
    assert_same_picture(read_pvd(repr(primitive))[0], [primitive])


def test_pixel_indices_become_edges():
    shapes = [
        {"type": "rectangle", "vertices": BOX} | FILLED,
        {"type": "circle", "center": [9, 9], "radius": 4} | FILLED,
    ]
    scene, size = read_pvd(repr(shapes))
    assert [shape.box for shape in scene.shapes] == [(20, 30, 131, 91), (5, 5, 14, 14)]
    assert (size, scene.background) == ((131, 91), (255, 255, 255))


def test_holes_curves_and_arrows_are_written_as_what_pvd_has():
    def ring(x0, y0, x1, y1):
        return Spline(start=(x0, y0), steps=(((x1, y0),), ((x1, y1),), ((x0, y1),)))

    pen = {"stroke": (0, 0, 0), "line_width": 3}
    shapes = [
        Circle(center=(35.5, 35.5), radius=20.5, fill=(255, 0, 0)),
        Region(outlines=(ring(5, 5, 70, 70), ring(25, 25, 50, 50), ring(90, 5, 120, 30)), fill=(0, 0, 0)),
        Curve(spline=Spline(start=(10, 100), steps=(((50, 60), (90, 130), (150, 90)),)), **pen),
        Line(
            type="segment",
            vertices=((80, 55.5), (150, 55.5)),
            ends=(None, End(type="arrow", length=16, width=16)),
            **pen,
        ),
    ]
    scene = compose((255, 255, 255), shapes)
    written = objects(write_pvd(scene, SIZE))[1:]
    assert [[p["type"] for p in parts] for parts in written[1:]] == [
        ["polygon"] * 2,
        ["path"],
        ["line_segment", "triangle"],
    ]
    assert_same_picture(scene, [primitive for parts in written for primitive in parts])


@pytest.mark.parametrize("spell", [repr, lambda data: f"\ufeff```json\r\n{json.dumps(data, indent=2)}\r\n```\r\n"])
def test_other_spellings(spell):
    data = {"object_0": [GROUND], "object_1": PRIMITIVES[:2]}
    assert read_pvd(spell(data)) == read_pvd(spell(list(data.values()))) == read_pvd(json.dumps(data))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ('{"radius": 3}', "found 'radius'"),
        ("7", "expected a shape"),
        ('{"object_0": [', "neither a Python literal nor JSON"),
        ("[len('a')]", "neither a Python literal nor JSON"),
        ("[" * 50_000, "nested too deeply"),
        (" " * 4_000_001, "the limit is"),
        ("[[1]]", "object 0: expected a shape"),
        ('{"type": "blob"}', "type: input should be 'circle'"),
        (repr([GROUND, {"type": "circle", "center": [1, 2]} | FILLED]), "object 1: a circle needs radius"),
        (json.dumps(PRIMITIVES[0] | {"radius": float("nan")}), "radius"),
        (repr(PRIMITIVES[0] | {"color": [0, 0, 256]}), "color"),
        (repr(PRIMITIVES[0] | {"center": [90_000, 90_000]}), "64 megapixels"),
        (repr({"type": "triangle", "vertices": BOX} | FILLED), "needs 3 vertices, not 4"),
        (repr({"type": "grid", "vertices": BOX} | PEN), "needs edges"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_input_names_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_pvd(text)


def test_sorted_keys_keep_the_painting_order():
    data = {f"object_{k}": [primitive] for k, primitive in enumerate([GROUND, *PRIMITIVES])}
    assert read_pvd(json.dumps(data, sort_keys=True)) == read_pvd(json.dumps(data))
