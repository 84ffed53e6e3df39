from scripted import bars, board_of, drawing, words

from derender.reason.briefing import brief
from derender.scene.compose import compose
from derender.scene.shapes import Circle, Line, Polygon

PEN = {"stroke": (0, 0, 0), "line_width": 2}


def told(reading):
    return brief(board_of(reading), 1, "text", 6000).text


def line_of(text, lead):
    return next(line for line in text.split("\n") if line.startswith(lead))


def rectangle(x0, y0, x1, y1, **look):
    return Polygon(type="rectangle", vertices=((x0, y0), (x1, y0), (x1, y1), (x0, y1)), **look)


def test_a_chart_gives_each_value_once_and_no_button():
    scene = compose((255, 255, 255), (), [words("Show source", 500, 400), words("Export", 300, 20)])
    text = told(bars({"North": (41, 57, 63)}).model_copy(update={"scene": scene}))
    assert [text.count(part) for part in ("57", "Export", "Show source")] == [1, 1, 0]


def test_a_shape_is_said_to_be_in_its_box():
    text = told(drawing(rectangle(20, 20, 200, 150, **PEN), Circle(center=(80, 80), radius=20, fill=(255, 0, 0))))
    assert line_of(text, "[Circle 2]").endswith("in [Rectangle 1]")


def test_shapes_are_listed_by_the_panels_that_bars_make():
    wall, dot = rectangle(190, 0, 210, 300, fill=(90, 90, 90)), Circle(center=(300, 80), radius=20, fill=(255, 0, 0))
    text = told(drawing(wall, dot))
    assert line_of(text, "Panel 1").endswith("empty")
    assert text.index("Panel 2") < text.index("[Circle 2] red")


def test_a_path_has_the_label_at_each_end_and_its_gap_from_another():
    paths = [Line(type="segment", vertices=((60, y), (300, y)), **PEN) for y in (50, 150)]
    text = told(drawing(*paths, texts=[words("Ely", 35, 50), words("York", 325, 50)]))
    assert line_of(text, "[Segment 1]").endswith('starts by "Ely", ends by "York"')
    assert "[Segment 1] does not cross or touch [Segment 2]: gap 98" in text


def test_like_colours_are_told_apart():
    text = told(drawing(*(Circle(center=(80 * k, 80), radius=20, fill=(0, 0, 170 + 40 * k)) for k in (1, 2))))
    assert ("darker blue" in line_of(text, "[Circle 1]"), "lighter blue" in line_of(text, "[Circle 2]")) == (True, True)
