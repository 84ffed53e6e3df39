import io
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageDraw

from derender.lab.degrade import SETTINGS, staged
from derender.lab.generate.grid import draw_cells
from derender.vision.lattice.finder import Lattices


def lattices_of(image, setting="plain"):
    return Lattices(np.array(Image.open(io.BytesIO(staged(image, setting, Random(1))))))


def noise(rows, columns):
    return np.random.default_rng(rows).integers(0, 10, (rows, columns))


@pytest.mark.parametrize("line", [None, (85, 85, 85)])
@pytest.mark.parametrize("pitch", [4, 4.37, 7.5, 31.2])
def test_the_pitch_need_be_no_whole_number_of_pixels(pitch, line):
    lattices = lattices_of(draw_cells(noise(17, 23), pitch, line))
    cells = next(one for one in lattices.even(lattices.main_frames[0]) if one.across.thickness < 3)
    assert cells.shape == (17, 23)
    assert cells.across.pitch == pytest.approx(pitch, abs=0.05)


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_lattice_is_found_in_every_setting(setting):
    lattices = lattices_of(draw_cells(noise(9, 14), 21.4, (85, 85, 85)), setting)
    assert (9, 14) in [cells.shape for frame in lattices.main_frames for cells in lattices.even(frame)[:1]]


def test_corners_are_those_of_the_figure_in_the_whole_picture():
    page = Image.new("RGB", (400, 300), "white")
    page.paste(draw_cells(noise(6, 8), 20, None), (130, 70))
    lattices = lattices_of(page)
    corners = lattices.even(lattices.main_frames[0])[0].corners
    assert np.array(corners) == pytest.approx(np.array([(130, 70), (290, 70), (290, 190), (130, 190)]), abs=0.7)


def test_cells_that_stand_apart_on_the_background_make_one_frame():
    lattices = lattices_of(draw_cells(noise(5, 7), 30, (255, 255, 255), 5), "screenshot")
    assert (5, 7) in [cells.shape for frame in lattices.main_frames for cells in lattices.even(frame)[:1]]


@pytest.mark.parametrize(("squares", "found"), [(8, True), (12, False), (5, False)])
def test_a_chequer_is_eight_squares_a_side(squares, found):
    image = draw_cells(5 * (np.indices((squares, squares)).sum(axis=0) % 2), 30, None)
    assert (lattices_of(image, "turned").chequer is not None) == found


def test_curves_and_blank_pictures_have_no_lattice():
    image = Image.new("RGB", (200, 200), "white")
    for _ in range(2):
        lattices = lattices_of(image)
        assert not any(lattices.even(frame) for frame in lattices.main_frames)
        ImageDraw.Draw(image).ellipse((20, 30, 180, 170), outline="black", width=3)
