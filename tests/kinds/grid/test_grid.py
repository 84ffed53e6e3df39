import json
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

import derender
from derender.draw.render import render_svg
from derender.kinds.grid.objects import objects_of, tell
from derender.kinds.grid.read.panels import best_panel
from derender.kinds.grid.read.read import check_grid
from derender.kinds.grid.structure import Grid
from derender.kinds.registry import load_kind
from derender.lab.generate.grid import INKS, STYLES, draw_cells, draw_sheet, generate, random_cells
from derender.pipeline.findings import figure_of
from derender.pipeline.parsing import parse
from derender.vision.lattice.finder import Lattices

GREY = (85, 85, 85)
CELLS = np.array([[0, 1, 1, 0, 0], [0, 0, 1, 0, 2], [3, 0, 0, 0, 2], [0, 8, 8, 8, 0]])


@pytest.fixture(scope="module")
def reading():
    return derender.read(draw_cells(CELLS, 22.5, GREY))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", range(5))
def test_generated_grids_are_told_and_read_exactly(style, seed):
    picture, truth = generate(seed, style)
    reading = derender.read(picture)
    assert reading.kind == "grid"
    assert load_kind("grid").compare(truth, figure_of(reading))["exact"] == 1


def test_a_redraw_reads_back_the_same(reading):
    again = derender.read(render_svg(reading.to("svg"), reading.size))
    assert (reading.status, again.status) == ("checked", "checked")
    assert again.structure.cells == reading.structure.cells == tuple(map(tuple, CELLS))


@pytest.mark.parametrize("downward", [False, True])
def test_a_sheet_becomes_a_task(downward):
    inputs = [random_cells(Random(seed), sides=(4, 8)) for seed in range(3)]
    outputs = [np.where(cells == 0, 0, 4) for cells in inputs[:2]]
    sheet = draw_sheet([inputs[0], outputs[0], inputs[1], outputs[1], inputs[2]], 14, downward)
    train = [{"input": a.tolist(), "output": b.tolist()} for a, b in zip(inputs, outputs, strict=False)]
    task = derender.read(sheet).to("arc")
    assert json.loads(task) == {"train": train, "test": [{"input": inputs[2].tolist()}]}
    assert parse(task, "task")[0].to("arc") == task


def test_a_size_that_the_picture_does_not_fix_is_doubted_and_can_be_hinted():
    stripes = draw_cells(np.repeat([[1], [1], [2], [2]], 4, axis=1), 30, None)
    reading = derender.read(stripes)
    assert (reading.structure.cells, reading.problems[0].code) == (((1, 1), (2, 2)), "cell_size")
    hinted = derender.read(stripes, hints=derender.Hints(grid={"rows": 4, "columns": 4}))
    assert (hinted.status, hinted.structure.shape, hinted.structure.size_from) == ("checked", (4, 4), "user")


def test_dividers_that_are_one_cell_wide_are_cells_and_no_lines():
    cells = np.kron([[1, 2, 0], [0, 3, 1], [4, 0, 2]], np.ones((5, 5), int))
    cells = np.pad(cells, (0, 1))
    cells[::5] = cells[:, ::5] = 5
    assert derender.read(draw_cells(cells, 12, None)).structure.cells == tuple(map(tuple, cells))


def test_a_side_with_no_line_at_the_pictures_edge_keeps_its_row():
    image = draw_cells(np.pad(CELLS, 1), 40, GREY, 2)
    image = ImageOps.expand(image.crop((0, 2, *image.size)), (4, 0, 4, 4), "white")
    assert derender.read(image).structure.shape == (6, 7)


def test_two_shades_of_one_colour_are_not_merged_into_arcs():
    palette = [(0, 0, 0), (0, 116, 217), (20, 140, 235), *INKS[3:]]
    grid = derender.read(draw_cells(np.minimum(CELLS, 2), 20, GREY, palette=palette)).structure
    assert not grid.arc
    assert len(grid.palette) == 3


def test_a_pointer_over_a_cell_makes_the_reading_partial():
    image = draw_cells(np.pad(CELLS, 2), 30, GREY)
    ImageDraw.Draw(image).polygon([(36, 36), (36, 54), (50, 49)], "white")
    assert [problem.code for problem in derender.read(image).problems] == ["mixed_cell", "wrong_colour"]


def test_a_few_rectangles_are_shapes():
    image = Image.new("RGB", (200, 200), "white")
    ImageDraw.Draw(image).rectangle((50, 50, 99, 149), "teal")
    assert derender.read(image).kind == "shapes"


def test_a_changed_cell_or_swapped_colours_fail_the_check(reading):
    lattices = Lattices(np.array(draw_cells(CELLS, 22.5, GREY)))
    found, grid = [best_panel(lattices.even(lattices.main_frames[0]))], reading.structure
    assert check_grid(grid, found) == (1, [])
    for wrong in (np.where(CELLS == 3, 0, CELLS), np.choose(CELLS, [0, 2, 1, 3, 4, 5, 6, 7, 8]), CELLS[::-1]):
        explained, problems = check_grid(grid.model_copy(update={"cells": wrong.tolist()}), found)
        assert explained < 1
        assert len(problems) == np.count_nonzero(wrong != CELLS)


def test_objects_have_holes_symmetry_twins_and_containers():
    rows = ["11111000", "10001022", "10301020", "10001000", "11111440", "00000040"]
    grid = Grid(cells=[list(map(int, row)) for row in rows])
    ring, hook, dot, _ = (tell(grid, thing) for thing in objects_of(grid, grid))
    assert ring.startswith("blue shape of 16 cells, 5 x 5, from (0, 0) to (4, 4); 1 hole; symmetry: left-right, top")
    assert hook.endswith("symmetry: diagonal; turned or mirrored, same as 4")
    assert dot == "green cell at (2, 2); inside object 1"


@pytest.mark.parametrize(
    "form",
    [
        lambda rows: json.dumps(rows),
        lambda rows: "```\n" + "\n".join("".join(map(str, row)) for row in rows) + "\n```",
        lambda rows: "\r\n".join(";".join(map(str, row)) for row in rows),
        lambda rows: str(np.array(rows)),
    ],
)
def test_claims_are_judged_cell_by_cell(reading, form):
    assert derender.check(reading, form(CELLS.tolist())).verdict == "agrees"
    verdict = derender.check(reading, form(np.where(CELLS == 3, 4, CELLS).tolist()))
    assert [one.message for one in verdict.differences] == ["(2, 0) is 3 (green), not 4."]
    assert derender.check(reading, form(CELLS[1:].tolist())).verdict == "differs"


def test_a_picture_of_one_colour_is_a_grid_only_in_arcs_hue_or_when_named():
    reading = derender.read(Image.new("RGB", (300, 100), (255, 65, 54)))
    assert (reading.structure.cells, reading.problems[0].code) == (((2, 2, 2),), "cell_size")
    black = Image.new("RGB", (100, 100))
    assert (derender.read(black).kind, derender.read(black, kind="grid").structure.cells) == ("shapes", ((0,),))


def test_a_grid_of_a_sheet_that_cannot_be_read_is_reported():
    sheet = draw_sheet([CELLS] * 4, 20, False)
    ImageDraw.Draw(sheet).ellipse((170, 40, 255, 100), (255, 220, 0))
    assert "unread_grid" in [problem.code for problem in derender.read(sheet).problems]


def ruled(count, width):
    """Blue cells of 20 px, in a white margin."""
    image = Image.new("RGB", (20 * count + width,) * 2, GREY)
    for row, column in np.ndindex(count, count):
        image.paste((0, 116, 217), (20 * column + width, 20 * row + width, 20 * column + 20, 20 * row + 20))
    return ImageOps.expand(image, 8, "white")


def test_a_lone_cell_and_its_margin_are_no_lattice():
    assert derender.read(ruled(1, 1), hints=derender.Hints(kind="grid")).structure.cells == ((1,),)


@pytest.mark.parametrize("width", [1, 2, 3])
def test_rules_are_redrawn_at_their_width(width):
    assert derender.read(ruled(5, width)).scene.shapes[1].line_width == pytest.approx(width, abs=0.1)


def test_a_small_grid_whose_lines_lie_between_its_colours_is_no_table():
    colours = {0: (0, 0, 0), 2: (255, 65, 54), 5: (170, 170, 170), 6: (240, 18, 190), 8: (127, 219, 255)}
    cells, image = ((0, 5, 8), (8, 2, 6)), Image.new("RGB", (91, 61))
    for (row, column), number in np.ndenumerate(cells):
        ImageDraw.Draw(image).rectangle(
            (30 * column, 30 * row, 30 * column + 30, 30 * row + 30), colours[number], "#555"
        )
    reading = derender.read(image)
    assert (reading.kind, reading.structure.cells) == ("grid", cells)
