"""Which parts of a page are figures, and whose each caption and letter is."""

import pytest
from drawn_pages import figures_in, fruit, page, pdf
from matplotlib.patches import Rectangle

import derender
from derender.sources.layout import Caption, Line, captions_of
from derender.sources.ruled import stacked_tables
from derender.vision.segment.page import _is_logo


@pytest.mark.parametrize(("word", "is_table"), [("Table", True), ("Figure", False)])
@pytest.mark.parametrize("drop", [-22, 70], ids=["above", "below"])
def test_stacked_figures_keep_their_captions_on_whichever_side_the_page_sets_them(word, is_table, drop):
    boxes = [(50, top, 250, top + 60) for top in (100, 200, 300)]
    lines = [Line((50, box[1] + drop, 250, box[1] + drop + 12), 10, f"{word} {k}: Oats") for k, box in enumerate(boxes)]
    captions = [Caption([line], []) for line in lines]
    assert captions_of([(box, is_table) for box in boxes], captions, boxes, set(lines)) == captions


def test_a_bare_letter_before_a_title_is_told_by_its_font():
    sheet = page()
    for x, letter in ((0.15, "a"), (0.58, "b")):
        fruit(sheet.add_axes((x, 0.5, 0.3, 0.18)))
        sheet.text(x - 0.03, 0.69, letter, weight="bold", size=10)
        sheet.text(x - 0.0145, 0.69, "Harvest", size=10)
    sheet.text(0.1, 0.45, "Figure 1: Fruit.", va="top", size=10)
    assert [reading.panel for reading in derender.read_all(pdf(sheet))] == ["a", "b"]


def test_a_banner_is_no_figure():
    sheet = page(fruit)
    banner = sheet.add_axes((0, 0.91, 1, 0.09), xticks=[], yticks=[], facecolor="seagreen")
    for k in range(5):
        banner.add_patch(Rectangle((0.05 + 0.19 * k, 0.3), 0.1, 0.4, color="white"))
    assert [one.caption for one in figures_in(pdf(sheet)) if not one.refusal] == ["Figure 1: Fruit in the north."]
    assert [_is_logo((left, 0, 595 - left, 76), (0, 0, 595, 842)) for left in (0, 70)] == [True, False]


@pytest.mark.parametrize(("uprights", "count"), [(((100, 140), (165, 205)), 2), (((100, 205),), 0), ((), 0)])
def test_two_grids_are_two_tables_and_an_empty_row_parts_none(uprights, count):
    rules = [(50, y, 350, y + 1) for y in (100, 120, 140, 165, 185, 205)]
    rules += [(200, top, 201, bottom) for top, bottom in uprights]
    lines = [Line((60, y, 90, y + 8), 9, "Oats") for y in (106, 126, 171, 191)]
    assert len(stacked_tables((55, 80, 345, 210), rules, lines, [])) == count
