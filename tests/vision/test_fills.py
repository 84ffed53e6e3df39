import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageFilter


def regular(sides, x, y, radius, turn=0.3):
    corners = complex(x, y) + radius * np.exp(1j * (turn + 2 * np.pi * np.arange(sides) / sides))
    return " ".join(f"{z.real:.3f},{z.imag:.3f}" for z in corners)


def names(shapes):
    return [shape.name for shape in shapes]


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(st.floats(40, 60), st.floats(40, 60), st.floats(4, 35))
def test_a_disc_is_measured_to_a_tenth_of_a_pixel(figure, x, y, radius):
    (disc,) = figure(f'<circle cx="{x}" cy="{y}" r="{radius}" fill="#c33"/>', (100, 100)).scene.shapes
    assert (*disc.center, disc.radius) == pytest.approx((x, y, radius), abs=0.12)


@pytest.mark.parametrize(
    ("element", "name"),
    [
        ('ellipse cx="150" cy="150" rx="80" ry="30" transform="rotate(25 150 150)"', "ellipse"),
        ('rect x="50.3" y="80.6" width="150" height="70"', "rectangle"),
        ('polygon points="40,50 250,90 120,240"', "triangle"),
        (f'polygon points="{regular(5, 150, 150, 80)}"', "pentagon"),
        (f'polygon points="{regular(8, 150, 150, 80)}"', "octagon"),
        ('polygon points="150,40 220,150 150,260 80,150"', "rhombus"),
        ('polygon points="40,60 200,40 260,140 150,130 170,250 60,220"', "polygon"),
        ('polygon points="40,130 160,130 160,90 250,150 160,210 160,170 40,170"', "arrow"),
        ('path d="M70,180a80,80 0 0 1 160,0z"', "semicircle"),
        ('path d="M100,200h120a120,120 0 0 0 -60,-103.92z"', "sector"),
        ('path d="M150,150h100a100,100 0 1 1 -100,-100z"', "sector"),
    ],
)
@pytest.mark.parametrize("paint", ['fill="#27a"', 'stroke="#27a" stroke-width="3"', 'fill="#fc3" stroke="#27a"'])
def test_each_primitive_filled_outlined_or_both(shapes, element, name, paint):
    (shape,) = shapes(f"<{element} {paint}/>")
    assert (shape.name, shape.fill is not None, shape.stroke is not None) == (name, "fill" in paint, "stroke" in paint)


@pytest.mark.parametrize("paint", ['fill="#27a"', 'stroke="#000"'])
def test_round_corners_are_not_more_sides(shapes, paint):
    (box,) = shapes(f'<rect x="50" y="80" width="170" height="90" rx="7" {paint}/>')
    assert (box.name, box.corner_radius) == ("rectangle", pytest.approx(7, abs=0.7))


def test_objects_four_pixels_across_survive(shapes):
    found = shapes('<rect x="20" y="20" width="4" height="4" fill="red"/><circle cx="60" cy="41" r="2.3" fill="#00f"/>')
    assert {(shape.name, shape.fill) for shape in found} == {("square", (255, 0, 0)), ("circle", (0, 0, 255))}


def test_covered_shapes_come_back_whole_and_in_painting_order(shapes):
    back, middle, front = shapes(
        '<circle cx="110" cy="120" r="70" fill="#c33"/>'
        f'<polygon points="{regular(5, 180, 160, 75)}" fill="#36c"/>'
        '<polygon points="150,200 280,170 240,280" fill="#3a5"/>'
    )
    assert names([back, middle, front]) == ["circle", "pentagon", "triangle"]
    assert back.box == pytest.approx((40, 50, 180, 190), abs=0.1)


def test_a_shape_cut_in_two_by_another_is_one(shapes):
    found = shapes('<circle cx="150" cy="150" r="70" fill="#c33"/><path d="M20,120 280,170" stroke="#000"/>')
    assert names(found) == ["circle", "segment"]


def test_a_covered_corner_does_not_make_a_quadrilateral(shapes):
    found = shapes(
        '<path d="M30,60 230,130 60,240z" fill="#3a5"/><rect x="190" y="70" width="90" height="120" fill="#c33"/>'
    )
    assert names(found) == ["triangle", "rectangle"]


def test_a_shape_that_runs_off_the_picture_is_whole(shapes):
    (disc,) = shapes('<circle cx="20" cy="150" r="60" fill="#c33"/>')
    assert disc.box == pytest.approx((-40, 90, 80, 210), abs=0.15)


def test_slices_of_a_pie_are_sectors_and_not_covered_discs(shapes):
    found = shapes(
        '<path d="M150,150h100a100,100 0 0 1 -100,100z" fill="#c33"/>'
        '<path d="M150,150v100a100,100 0 0 1 -60,-180z" fill="#36c"/>'
        '<path d="M150,150l-60,-80a100,100 0 0 1 160,80z" fill="#3a5"/>'
    )
    assert sorted(shape.sweep for shape in found) == pytest.approx([90, 126.9, 143.1], abs=0.6)


def test_merged_fills_of_one_colour_come_apart(shapes):
    found = shapes(
        '<g fill="#636"><circle cx="90" cy="100" r="60"/><path d="M120,110 280,60 230,210z"/>'
        f'<polygon points="{regular(6, 110, 200, 60)}"/></g>'
    )
    assert sorted(names(found)) == ["circle", "hexagon", "triangle"]


def test_shapes_that_meet_exactly_stay_apart(shapes):
    found = shapes(
        '<rect x="50" y="50" width="60" height="60" fill="#000"/><circle cx="140" cy="80" r="30" fill="#000"/>'
    )
    assert sorted(names(found)) == ["circle", "square"]


def test_shapes_on_a_panel_and_in_the_colour_of_the_background(shapes):
    found = shapes(
        '<rect x="20" y="20" width="260" height="200" fill="#247"/><circle cx="90" cy="100" r="30" fill="#fff"/>'
        '<rect x="150" y="60" width="30" height="30" fill="#fc3"/>'
        '<rect x="200" y="60" width="30" height="30" fill="#fc3"/>'
    )
    assert names(found)[0] == "rectangle"
    assert sorted(names(found[1:])) == ["circle", "square", "square"]


def test_a_thin_bar_is_a_segment_and_a_wide_one_a_rectangle(shapes):
    found = shapes(
        '<rect x="20" y="50" width="200" height="5" fill="#000"/>'
        '<path d="M20,150h200" stroke="#000" stroke-width="14"/>'
    )
    assert sorted(names(found)) == ["rectangle", "segment"]


def test_what_fits_nothing_is_a_free_outline_and_not_checked(figure):
    evidence = figure('<path d="M150,250C-40,110 110,10 150,100C200,0 330,130 150,250z" fill="#c33"/>')
    assert names(evidence.scene.shapes) == ["region"]
    assert [problem.code for problem in evidence.verdict.problems] == ["free_outline"]
    assert evidence.verdict.explained < 0.05


def speckle(image):
    pixels, rng = np.array(image), np.random.default_rng(1)
    hit = rng.random(pixels.shape[:2]) < 0.004
    pixels[hit] = rng.choice([0, 255], hit.sum())[:, None]
    return Image.fromarray(pixels)


@pytest.mark.parametrize(
    "damage",
    [
        {"jpeg": 50},
        {"after": lambda image: image.filter(ImageFilter.GaussianBlur(1.5))},
        {"after": lambda image: image.resize((450, 450)).resize((300, 300))},
        {"after": speckle},
        {"background": "#123"},
    ],
    ids=["jpeg", "blur", "resampled", "speckle", "dark"],
)
def test_damage_changes_nothing(shapes, damage):
    found = shapes(
        f'<circle cx="70" cy="70" r="40" fill="#e55"/><polygon points="{regular(5, 210, 90, 55)}" fill="#59e"/>'
        '<rect x="60" y="180" width="150" height="80" stroke="#3b5" stroke-width="4"/>',
        **damage,
    )
    assert sorted(names(found)) == ["circle", "pentagon", "rectangle"]
    assert next(s for s in found if s.name == "circle").box == pytest.approx((30, 30, 110, 110), abs=0.3)
