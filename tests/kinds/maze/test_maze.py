import json
from pathlib import Path
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from typer.testing import CliRunner

import derender
from derender.apps.cli.app import app
from derender.draw.font import load_font
from derender.draw.render import render_svg
from derender.kinds.maze.formats import ROUTE_COLOUR, read_letters, write_maze
from derender.kinds.maze.read.read import check_maze
from derender.kinds.maze.read.walls import walls_of_lines
from derender.kinds.registry import load_kind
from derender.lab.generate.maze import STYLES, draw_blocks, draw_walls, generate, random_maze
from derender.pipeline.findings import figure_of
from derender.vision.lattice.finder import Lattices

LETTERS = "#########\n#S  #   #\n### # # #\n#   # # #\n# ### # #\n#     #E#\n#########"
MAZE = read_letters(LETTERS)
PATH = "(0, 0) (0, 1) (1, 1) (1, 0) (2, 0) (2, 1) (2, 2) (1, 2) (0, 2) (0, 3) (1, 3) (2, 3)"


@pytest.fixture(scope="module")
def reading():
    return derender.read(draw_walls(MAZE, 40, 3, pale=True))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", [0, 1, 3, 11])
def test_generated_mazes_are_told_and_solved(style, seed):
    picture, truth = generate(seed, style)
    reading = derender.read(picture)
    assert (reading.kind, reading.status) == ("maze", "checked")
    assert load_kind("maze").compare(truth, figure_of(reading))["exact"] == 1


def test_pale_lines_are_no_walls_and_a_redraw_reads_back(reading):
    assert reading.to("maze") == LETTERS + "\n"
    assert derender.read(render_svg(reading.to("svg"), reading.size)).to("maze") == LETTERS + "\n"


def test_a_hundred_cells_a_side_at_one_pixel_a_block():
    maze = random_maze(Random(5), (100, 100))
    assert write_maze(derender.read(draw_blocks(maze, 1)).structure) == write_maze(maze)


def test_a_drawn_path_is_no_wall_and_no_marker():
    image = draw_walls(MAZE, 40, 3)
    ImageDraw.Draw(image).line([(35 + 40 * column, 35 + 40 * row) for row, column in MAZE.route().cells], "blue", 4)
    assert derender.solve(image).answer == PATH


def test_words_beside_the_openings_tell_the_way_in():
    maze = random_maze(Random(3), (6, 6), "openings")
    image = ImageOps.expand(draw_walls(maze, 40, 2), 50, "white")
    for opening, word in zip(maze.openings, ("End", "Start"), strict=True):
        step = {"top": (0, -38), "bottom": (0, 38), "left": (-48, 0), "right": (48, 0)}[opening.side]
        at = np.add(np.multiply(opening.cell[::-1], 40) + 84, step).tolist()
        ImageDraw.Draw(image).text(at, word, "black", load_font(15), "mm")
    found = derender.read(image).structure
    assert (found.start, found.end) == (maze.end, maze.start)


def test_like_markers_are_doubted_and_hints_settle_them():
    image = draw_walls(MAZE.model_copy(update={"start": None, "end": None}), 40, 3)
    for at in ((35, 35), (155, 115)):
        ImageDraw.Draw(image).circle(at, 9, "purple")
    assert [problem.code for problem in derender.read(image).problems] == ["doubtful_ends"]
    hinted = derender.read(image, hints=derender.Hints(maze={"start": (155, 115)}))
    assert (hinted.status, hinted.structure.start, hinted.structure.end) == ("checked", (2, 3), (0, 0))


def test_a_broken_wall_is_doubted():
    maze = random_maze(Random(1), (8, 8))
    image = draw_walls(maze, 40, 3)
    (a, b), *_ = maze.walls
    ImageDraw.Draw(image).circle((35 + 20 * (a[1] + b[1]), 35 + 20 * (a[0] + b[0])), 5, "white")
    assert [problem.code for problem in derender.read(image).problems] == ["doubtful_wall"]


def test_any_wall_dropped_or_added_fails_the_check(reading):
    lattices = Lattices(np.array(draw_walls(MAZE, 40, 3)))
    walls, maze = next(walls_of_lines(lattices.even(lattices.main_frames[0])[0])), reading.structure
    assert check_maze(maze, walls) == (1, [])
    places = [(a, b) for a, others in maze.passages().items() for b in others if a < b] + list(maze.walls)
    for place in places:
        _, problems = check_maze(maze.model_copy(update={"walls": tuple(maze.wall_set ^ {place})}), walls)
        assert [f"{place[0]} and {place[1]}" in problem.message for problem in problems] == [True]


@pytest.mark.parametrize("question", ["How many dead ends are there?", "What is the longest path?", "How many cells?"])
def test_another_question_is_not_given_the_shortest_path(reading, question):
    solution = derender.solve(reading, question)
    assert (solution.answer, [problem.code for problem in solution.problems]) == ("", ["unread_clause"])


def test_solve_takes_ends_from_the_question_and_says_when_there_is_no_path(reading):
    assert derender.solve(reading).value == 11
    assert derender.solve(reading, "From (2, 2) to (0, 2)?").path == ((2, 2), (1, 2), (0, 2))
    assert derender.solve(reading, "Starting at (1, 3)").answer == "(1, 3) (2, 3)"
    with pytest.raises(ValueError, match=r"\(7, 7\) is not in the maze"):
        derender.solve(reading, "to (7, 7)")
    shut = derender.solve(draw_walls(MAZE.model_copy(update={"walls": (*MAZE.walls, ((0, 2), (0, 3)))}), 40, 3))
    assert (shut.value, shut.answer, shut.problems[0].code) == (None, "no path", "no_path")


def test_the_command_prints_draws_and_batches(tmp_path):
    draw_walls(MAZE, 40, 3).save(picture := tmp_path / "maze.png")
    (tmp_path / "tasks.jsonl").write_text('{"id": 1, "image": "maze.png"}\n')

    def run(*words):
        return CliRunner().invoke(app, ["solve", *map(str, words)]).stdout

    assert run(picture) == run(picture, "-o", tmp_path / "path.png") == f"Answer: {PATH}\n"
    assert Image.open(tmp_path / "path.png").getpixel((55, 35)) == ROUTE_COLOUR
    assert "<polyline" in run(picture, "-f", "svg")
    assert json.loads(run("--batch", tmp_path / "tasks.jsonl", "-f", "jsonl"))["path"][-1] == [2, 3]


def test_claims_are_mazes_or_paths(reading):
    assert derender.check(reading, LETTERS).verdict == derender.check(reading, PATH + "\n").verdict == "agrees"
    moved = derender.check(reading, LETTERS.replace("#     #E#", "#      E#"))
    assert [one.message for one in moved.differences] == ["The claim lacks the wall between (2, 2) and (2, 3)."]
    through = derender.check(reading, "[[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [2, 3]]")
    assert (through.verdict, len(through.differences)) == ("differs", 2)


def test_a_marker_that_covers_a_wall_is_doubted():
    maze = random_maze(Random(1), (12, 12)).model_copy(update={"start": (5, 5), "end": (0, 0)})
    image = draw_walls(maze, 12, 1)
    ImageDraw.Draw(image).circle((79, 79), 7, "#16b030")
    assert "covers a side" in " ".join(problem.message for problem in derender.read(image, kind="maze").problems)


@pytest.mark.parametrize(
    ("style", "seed"),
    [("thick", 7011), ("tiles", 7004), ("imshow", 7006)],
    ids=["walls a third of a cell", "a line with no edge on it", "cut in two by its path"],
)
def test_mazes_that_look_like_grids_or_shapes(style, seed):
    picture, truth = generate(seed, style)
    assert derender.read(picture).structure.route() == truth.route()


@pytest.mark.parametrize("name", ["pixels", "plot"])
def test_pictures_by_the_maze_dataset_package(name):
    """Made by maze-dataset 1.4.2, with `as_pixels` and `MazePlot`. The letters are its `as_ascii`."""
    folder = Path(__file__).parent / "maze-dataset"
    truth, read = read_letters((folder / "truth.maze").read_text()), derender.read(folder / f"{name}.png").structure
    assert (read.walls, read.start, read.end) == (truth.walls, truth.start, truth.end)


def test_a_plot_whose_crowded_labels_touch_its_ticks():
    """Made by maze-dataset 1.4.2's `MazePlot`. Its start's marker hides two of the 841 walls."""
    reading = derender.read(Path(__file__).parent / "maze-dataset" / "crowded.png")
    maze = reading.structure
    assert (maze.shape, len(maze.walls), maze.start, maze.end) == ((30, 30), 839, (19, 26), (9, 15))
    assert [problem.code for problem in reading.problems] == ["doubtful_wall"]
