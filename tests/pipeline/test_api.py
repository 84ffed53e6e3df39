import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from drawn_pages import FRUIT, fruit, page, pdf, saved, values
from matplotlib.figure import Figure
from PIL import Image

import derender
from derender import Hints, InputError, Reading
from derender.kinds.table.structure import Table
from derender.pipeline.originals import Originals

EXAMPLES = Path(__file__).parents[2] / "examples"


def table(*rows, **facts):
    return Reading(kind="table", structure=Table(rows=rows), **{"status": "checked"} | facts)


def test_a_table_is_a_data_frame_whose_plain_numbers_are_numbers():
    frame = table(("Code", "Mass", "Mass"), ("007", "−1.5", "1,204"), ("12", "", "3")).to_pandas()
    assert list(frame) == ["Code", "Mass", "Mass (2)"]
    assert (list(frame["Code"]), list(frame["Mass (2)"])) == (["007", "12"], ["1,204", "3"])
    assert np.array_equal(frame["Mass"], [-1.5, np.nan], equal_nan=True)


def test_a_doubt_is_a_warning_wherever_the_form_has_no_place_for_it(tmp_path):
    reading = table(("a", "b"), status="partial", problems=[{"code": "doubtful_text", "message": "Is it a?"}])
    for use in (lambda: reading.save(tmp_path / "a.csv"), lambda: reading.to("csv"), reading.to_pandas):
        with pytest.warns(UserWarning, match="partial: Is it a") as caught:
            use()
        assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        reading.save(tmp_path / "a.json")
        table(("a", "b")).save(tmp_path / "a.csv")


def test_a_redraw_is_saved_as_png_and_over_no_other_picture(tmp_path):
    reading = derender.read(EXAMPLES / "rings.png")
    for _ in range(2):
        reading.save(tmp_path / "again.png")
    drawn, given = (np.asarray(Image.open(p).convert("RGB"), int) for p in (tmp_path / "again.png", reading.source))
    assert np.abs(drawn - given).mean() < 1
    with pytest.raises(ValueError, match="is a picture"):
        reading.save(shutil.copy(EXAMPLES / "maze.png", tmp_path))


def test_hints_have_the_short_forms_of_their_flags():
    assert Hints(error_bars="se", chart={"mark": "bar"}) == Hints(chart={"mark": "bar", "error_bars": "se"})
    assert Hints(notation="bpmn") == Hints(kind="graph", graph={"notation": "bpmn"})
    with pytest.raises(InputError, match="corp: no such field"):
        derender.read(EXAMPLES / "rings.png", hints={"corp": (0, 0, 9, 9)})


@pytest.mark.parametrize(
    ("picture", "stray", "place"),
    [
        ("chart", {"chart": {"series": [{"at": (9000, 9000), "name": "Men"}]}}, "(9000, 9000)"),
        (
            "chart",
            {"chart": {"axes": [{"side": "left", "ticks": [{"at": 9, "value": 5}, {"at": 900, "value": 0}]}]}},
            "y = 900",
        ),
        ("flow", {"graph": {"labels": [{"at": (-50, 20), "text": "Men"}]}}, "(-50, 20)"),
        ("maze", {"maze": {"start": (9000, 5)}}, "(9000, 5)"),
    ],
)
def test_a_hint_off_the_picture_changes_nothing_and_is_reported(picture, stray, place):
    plain, hinted = (derender.read(EXAMPLES / f"{picture}.png", hints=hints) for hints in (None, stray))
    assert (hinted.structure, hinted.status) == (plain.structure, "partial")
    assert [(problem.code, place in problem.message) for problem in hinted.problems] == [("unused_hint", True)]


def test_a_panel_is_picked_by_its_letter():
    figure = Figure(figsize=(8, 3), layout="constrained")
    for axes, letter, heights in zip(figure.subplots(1, 2), "ab", ([3, 5], [8, 2]), strict=True):
        axes.bar(["Tea", "Milk"], heights)
        axes.set_title(f"({letter})")
    reading = derender.read(saved(figure, "png"), panel="B")
    assert (reading.panel, values(reading)) == ("b", pytest.approx({"Tea": 8, "Milk": 2}, abs=0.1))


def test_a_crop_in_points_is_the_figure_and_can_be_found_again(tmp_path):
    (path := tmp_path / "paper.pdf").write_bytes(pdf(page(), page(fruit)))
    reading = derender.read(path, pages=2, hints={"crop_points": (110, 225, 430, 450)})
    assert values(reading) == pytest.approx(FRUIT, abs=0.007)
    assert [edge * 72 / reading.dpi for edge in reading.box] == pytest.approx([110, 225, 430, 450], abs=1)
    assert Originals(None, tmp_path).open(reading).size == reading.size
    for source, box, cause in ((path, (900, 0, 990, 90), "outside the page"), (EXAMPLES / "chart.png", None, "pixels")):
        reading = next(derender.read_all(source, hints={"crop_points": box or (0, 0, 9, 9)}))
        assert (reading.problems[0].code, cause in reading.problems[0].message) == ("bad_hint", True)
