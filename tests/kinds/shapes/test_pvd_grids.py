import json

from derender.kinds.shapes.formats.pvd import write_pvd
from derender.scene.compose import compose
from derender.scene.shapes import Line


def written(*rules):
    lines = [Line(type="segment", vertices=(a, b), stroke=(0, 0, 0), line_width=3) for a, b in rules]
    objects = json.loads(write_pvd(compose((255, 255, 255), lines, []), (200, 200)))
    return [shape for shapes in objects.values() for shape in shapes][1:]


ACROSS = [((20.5, y), (140.5, y)) for y in (20.5, 60.5, 100.5)]
DOWN = [((20.5, 20.5), (20.5, 100.5)), ((60.5, 20.5), (60.5, 60.5)), ((100.5, 60.5), (100.5, 100.5))]


def test_a_maze_is_one_grid_of_single_steps():
    (grid,) = written(*ACROSS, *DOWN)
    assert (grid["type"], grid["size"], len(grid["edges"])) == ("grid", [3, 2], 13)
    assert [[60, 20], [60, 60]] in grid["edges"] and [[60, 60], [60, 100]] not in grid["edges"]


def test_a_cross_and_uneven_rules_stay_lines():
    for rules in ([ACROSS[1], ((80.5, 20.5), (80.5, 100.5))], [*ACROSS, *DOWN, ((75.5, 20.5), (75.5, 60.5))]):
        assert [shape["type"] for shape in written(*rules)] == ["line_segment"] * len(rules)
