import pytest

from derender.kinds.table.structure import Table
from derender.pipeline.parsing import parse
from derender.pipeline.reading import Reading
from derender.reason.board import Board, Exhibit
from derender.reason.briefing import brief
from derender.reason.tools.table import TOOLS

MAZE = "#####\n#S  #\n### #\n#E  #\n#####"
GRID = "[[0, 1, 1], [0, 0, 1], [2, 0, 0]]"
FEN = "4k3/8/8/3p4/4N3/8/8/4R1K1"
TABLE = Reading(
    kind="table", status="checked", structure=Table(rows=(("", "Tonnes"), ("Pears", "1,200"), ("Plums", "35")))
)


def board_of(source):
    return Board([Exhibit(parse(source, "")[0] if isinstance(source, str) else source, None)])


def use(source, name, **arguments):
    board = board_of(source)
    (tool,) = [tool for tool in TOOLS if tool.name == name and tool.serves(board)]
    return tool.call(board, arguments).text


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (MAZE, "[Cell 0,0] start; open to (0, 1)"),
        (GRID, "[Object 2] red cell at (2, 0)"),
        (FEN, "[Knight e4] white knight"),
        (TABLE, '[Cell 1,1] "1,200"'),
    ],
)
def test_a_briefing_in_code_has_a_token_for_each_element(source, line):
    assert line in brief(board_of(source), 1, "code", 6000).text


@pytest.mark.parametrize(
    ("source", "fact", "token"), [(GRID, "red cell at (2, 0)", "[Object 1]"), (TABLE, "1,200", "[Cell 0,1]")]
)
def test_a_briefing_in_words_says_each_thing_once_and_shows_how_it_is_named(source, fact, token):
    text = brief(board_of(source), 1, "text", 6000).text
    assert (text.count(fact), token in text) == (1, True)


def test_route():
    assert use(MAZE, "route") == "The shortest path has 3 steps: right 1, down 1, left 1.\n(0, 0) (0, 1) (1, 1) (1, 0)"
    assert use(MAZE, "route", start=[1, 1]).endswith("(1, 1) (1, 0)")
    with pytest.raises(ValueError, match="not in the maze"):
        use(MAZE, "route", end=[-1, 0])


def test_cells():
    assert use(GRID, "cells", first=[0, 1], last=[1, 2]) == "[1, 1]\n[0, 1]"
    assert use(TABLE, "cells", first=[2, 0]) == '["Plums", "35"]'
    with pytest.raises(ValueError, match=r"to \(2, 2\)"):
        use(GRID, "cells", last=[3, 3])


def test_attacks():
    assert "by: [Pawn d5] (black pawn), [Rook e1] (white rook)." in use(FEN, "attacks", square="e4")


@pytest.mark.parametrize(
    ("source", "sql", "answer"),
    [
        (GRID, "SELECT max(cells) FROM objects", "3"),
        (MAZE, "SELECT sum(open_right) FROM maze_cells", "2"),
        (FEN, "SELECT sum(points) FROM pieces WHERE side = 'white'", "8"),
        (TABLE, "SELECT sum(value) FROM table_cells WHERE col_head = 'Tonnes'", "1235"),
    ],
)
def test_query(source, sql, answer):
    assert use(source, "query", sql=sql).splitlines()[1] == f"[{answer}]"
