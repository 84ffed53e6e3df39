"""Pictures at the edge of what a drawing is, painted by Pillow."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

import derender
from derender.draw.font import load_font
from derender.sources.picture import Picture
from derender.vision.evidence import Evidence
from derender.vision.pixels import interpolate


def canvas(width=300, height=200):
    image = Image.new("RGB", (width, height), "white")
    return image, ImageDraw.Draw(image)


def read(image):
    evidence = Evidence(Picture(np.array(image.convert("RGB"))))
    return [shape.name for shape in evidence.scene.shapes], {problem.code for problem in evidence.verdict.problems}


def test_a_chessboard_is_its_squares():
    board = np.indices((256, 256)) // 32
    assert read(Image.fromarray((board.sum(axis=0) % 2 * 255).astype(np.uint8))) == (["square"] * 32, set())


def test_a_square_of_four_pixels_is_no_disc():
    image, draw = canvas()
    draw.rectangle((20, 20, 23, 23), "black")
    draw.ellipse((60, 90, 64, 94), "red")
    shapes = Evidence(Picture(np.array(image))).scene.shapes
    assert sorted(shape.name for shape in shapes) == ["circle", "square"]
    assert next(shape.box for shape in shapes if shape.name == "square") == pytest.approx((20, 20, 24, 24), abs=0.01)


def test_the_bands_of_a_gradient_are_doubted():
    image = Image.linear_gradient("L").point(lambda level: 200 + level // 5).convert("RGB")
    ImageDraw.Draw(image).ellipse((50, 50, 150, 150), "red")
    assert "shading" in read(image)[1]


def test_true_bands_of_near_colours_are_not():
    image, draw = canvas()
    for k in range(4):
        draw.rectangle((20 + 60 * k, 40, 79 + 60 * k, 160), (100 + 14 * k,) * 3)
    assert read(image) == (["rectangle"] * 4, set())


def test_the_blends_of_heavy_blur_are_doubted():
    image, draw = canvas()
    draw.ellipse((30, 30, 130, 130), "red")
    draw.polygon([(170, 150), (280, 150), (220, 40)], "blue")
    assert "shading" in read(image.filter(ImageFilter.GaussianBlur(4)))[1]


def test_corners_that_pillow_leaves_bare_are_no_fault():
    image, draw = canvas()
    for k in range(4):
        draw.line((20, 20 + 50 * k, 170, 20 + 50 * k), "black", 7)
        draw.line((20 + 50 * k, 20, 20 + 50 * k, 170), "black", 7)
    assert read(image) == (["grid"], set())


def test_a_tiny_picture_is_no_photograph():
    image, draw = canvas(6, 6)
    draw.rectangle((1, 1, 4, 4), "red")
    assert Evidence(Picture(np.array(image))).refusal is None


def test_an_image_too_long_for_opencv_is_interpolated_alike():
    image = np.random.default_rng(0).random((4, 33_000), np.float32)
    points = np.array([0.25 + 0.25j, 10.75 + 2.25j, 50 + 3.75j, -3 + 1j])
    assert interpolate(image, points) == pytest.approx(interpolate(image[:, :100].copy(), points), abs=1e-3)


def test_short_ticks_are_segments(shapes):
    ticks = "".join(f"M{90 + 50 * k} 200v5M35 {160 - 40 * k}h5" for k in range(3))
    found = shapes(f'<path d="M40 20V200H280{ticks}" stroke="#000"/>')
    assert sorted(shape.name for shape in found) == ["path"] + ["segment"] * 6


def test_a_thin_rule_lies_over_the_fill_that_it_parts(shapes):
    cells = (f'<rect x="{30 + 48 * k}" y="60" width="48" height="60" stroke="#000"/>' for k in range(5))
    found = shapes('<rect x="30" y="60" width="96" height="60" fill="#fa0"/>' + "".join(cells))
    assert [shape.name for shape in found] == ["rectangle", "grid"]


def test_a_foreign_letter_read_as_a_heap_of_shapes_is_doubted():
    image, draw = canvas()
    draw.text((20, 50), "Да", "black", font=load_font(22, False))
    assert "unread_text" in read(image)[1]


def test_a_solid_square_with_a_hole_is_no_letter():
    image = Image.new("RGB", (800, 800), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((120, 160, 560, 640), "black")
    pen.ellipse((220, 280, 460, 520), "white")
    reading = derender.read(image.reduce(4))
    assert (reading.kind, reading.scene.texts) == ("shapes", ())
