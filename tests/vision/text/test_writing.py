import io
import random
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from derender.draw.font import BOLD, REGULAR
from derender.lab.bench.text import match, read_pixels
from derender.lab.generate.text import Page, random_page
from derender.vision.text import sorting

FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
SERIF, ITALIC, MONO = (FONTS / f"{name}.ttf" for name in ("STIXGeneral", "STIXGeneralItalic", "DejaVuSansMono"))
BLACK, WHITE, RED = (0, 0, 0), (255, 255, 255), (255, 0, 0)


def words(writing):
    return sorted(text.text for text in writing.texts)


def assert_read(page, jpeg=None):
    writing = read_pixels(page.pixels(jpeg))
    assert words(writing) == sorted(label.text for label in page.labels)
    assert [label.text for label in page.labels if not match(label, writing.texts)] == []
    assert writing.problems == ()
    return writing


def unclaimed(writing):
    claimed = set().union(*writing.ink)
    return [blob for blob in writing.blobs.all if blob.index not in claimed]


@pytest.mark.parametrize(
    ("font", "size"), [(REGULAR, 8), (REGULAR, 11), (BOLD, 14), (SERIF, 18), (ITALIC, 24), (MONO, 14), (REGULAR, 60)]
)
def test_words_and_numbers_are_read_and_all_their_ink_is_claimed(font, size):
    page = Page((16 * size, 10 * size))
    for row, text in enumerate(["Total growth", "2019", "-3.5", "Speed (km)"], 1):
        page.write(text, complex(8, 2 * row) * size, size, font=font)
    assert unclaimed(assert_read(page)) == []


@pytest.mark.parametrize("angle", [-90, 90, -45, 30, 67, 180, 160])
def test_text_at_any_angle(angle):
    page = Page((420, 160))
    for column, text in enumerate(["Revenue", "1250", "North side"]):
        page.write(text, complex(70 + 140 * column, 80), 15, angle)
    assert_read(page)


@pytest.mark.parametrize("seed", range(3))
def test_mixed_labels_through_jpeg(seed):
    assert_read(random_page(seed, REGULAR, 16, [0]), jpeg=70)


def test_measures_of_a_line():
    page = Page((240, 80))
    label = page.write("Hazy pillar", 120 + 40j, 30, ink=(200, 30, 30))
    (text,) = assert_read(page).texts
    ys, xs = np.nonzero(page.pixels()[..., 1] < 150)
    assert text.box == pytest.approx((xs.min(), ys.min(), xs.max() + 1, ys.max() + 1), abs=0.8)
    assert text.color == pytest.approx((200, 30, 30), abs=6)
    assert not text.bold and text.confidence > 0.95
    for character, true, seen in zip(label.text, label.characters, text.characters, strict=True):
        assert character == " " or abs(true - complex(*seen)) < 1.2


def test_bold_is_told():
    page = Page((240, 80))
    page.write("Heading", 120 + 40j, 18, font=BOLD)
    assert assert_read(page).texts[0].bold


def test_light_text_on_coloured_shapes_leaves_the_shapes():
    page = Page((300, 120))
    page.draw.rectangle((20, 30, 160, 90), fill=(30, 90, 200))
    page.draw.ellipse((210, 38, 254, 82), fill=(20, 120, 60))
    page.write("Board 68", 90 + 60j, 20, ink=WHITE, font=BOLD)
    page.write("A", 232 + 60j, 22, ink=WHITE)
    assert sorted(blob.window.x0 for blob in unclaimed(assert_read(page))) == [20, 210]


def test_a_column_of_tick_labels_is_no_vertical_word():
    page = Page((80, 140))
    for digit in range(8):
        page.write(str(digit), complex(40, 20 + 14 * digit), 13)
    assert_read(page)


def test_lines_of_a_paragraph_stay_apart():
    page = Page((220, 90))
    for row, text in enumerate(["gypsy jugglers play", "all the hall talk", "until light"]):
        page.write(text, complex(110, 25 + 15 * row), 14)
    assert_read(page)


@pytest.mark.parametrize(
    ("line", "expected"),
    [("2010 2011 2012", ["2010", "2011", "2012"]), ("1 250 000", ["1 250 000"]), ("left    right", ["left", "right"])],
)
def test_close_numbers_come_apart_and_thousands_do_not(line, expected):
    page = Page((260, 50))
    page.write(line, 130 + 25j, 16)
    assert words(read_pixels(page.pixels())) == expected


@pytest.mark.parametrize("font", [REGULAR, SERIF])
def test_a_descender_beside_an_ascender_does_not_tilt_a_word(font):
    page = Page((480, 60))
    for column, text in enumerate(["apple", "jelly", "plant", "zoo"]):
        page.write(text, complex(60 + 120 * column, 30), 22, font=font)
    assert_read(page)


def test_a_rule_parts_two_cells():
    page = Page((160, 60))
    page.draw.line((80, 0, 80, 60), BLACK)
    page.write("name", 53 + 30j)
    page.write("value", 106 + 30j)
    assert_read(page)


def test_case_and_zero_are_settled_by_height_and_width():
    page = Page((420, 60))
    for column, text in enumerate(["A", "x", "X", "0", "O", "s", "B"]):
        page.write(text, complex(30 + 60 * column, 30), 22)
    assert_read(page)


def test_signs_and_accents():
    page = Page((520, 60))
    for column, text in enumerate(["45°", "y°", "café", "x²", "10⁻³"]):
        page.write(text, complex(60 + 100 * column, 30), 22)
    assert_read(page)


def test_the_labels_of_a_logarithmic_plot():
    figure = Figure(figsize=(4, 3))
    axes = figure.add_subplot(yscale="log", ylim=(0.01, 100), xticks=[-1, 0, 1], xlim=(-1, 1), ylabel="Mass (kg)")
    axes.plot(np.linspace(-0.8, 0.8, 9), np.geomspace(0.05, 50, 9), "ko", markerfacecolor="none")
    axes.grid(linestyle=":")
    saved = io.BytesIO()
    figure.savefig(saved, dpi=100, bbox_inches="tight")
    writing = read_pixels(np.array(Image.open(saved).convert("RGB")))
    found = sorted(word.replace("−", "-") for word in words(writing))
    assert found == sorted(["-1", "0", "1", "10⁻²", "10⁻¹", "10⁰", "10¹", "10²", "Mass (kg)"])
    assert writing.problems == ()


@pytest.mark.parametrize("index", [0, 3, 6, 9])
def test_an_oval_over_a_word_hides_no_letter_and_is_left_as_a_shape(index):
    page = Page((420, 120))
    label = page.write("Watermelon", 210 + 60j, 48)
    centre = label.characters[index]
    page.draw.ellipse((centre.real - 22, centre.imag - 30, centre.real + 22, centre.imag + 30), outline=RED, width=4)
    writing = assert_read(page)
    assert abs(complex(*writing.texts[0].characters[index]) - centre) < 3
    assert RED in {writing.blobs.layers.colour(blob.layer) for blob in unclaimed(writing)}


def test_a_letter_is_cut_from_a_line_that_it_touches():
    page = Page((260, 160))
    page.draw.polygon([(40, 120), (220, 120), (130, 40)], outline=BLACK, width=2)
    page.write("B", 24 + 128j, 20)
    page.write("R", 236 + 128j, 20)
    page.write("A", 130 + 127j, 20)
    writing = assert_read(page)
    (triangle,) = unclaimed(writing)
    (letter,) = next(ink for text, ink in zip(writing.texts, writing.ink, strict=True) if text.text == "A")
    assert letter in triangle.neighbours and triangle.window.y1 <= 123
    for blob in writing.blobs.all:
        assert np.count_nonzero(writing.blobs.index == blob.index) == blob.area == blob.mask.sum()


def draw_marks(page):
    for column in range(6):
        page.draw.ellipse((20 + 18 * column, 20, 32 + 18 * column, 32), outline=BLACK, width=2)
        page.draw.line((20 + 18 * column, 60, 30 + 18 * column, 60), BLACK, 2)
        page.draw.line((290, 20 + 20 * column, 290, 31 + 20 * column), BLACK, 2)
    page.draw.ellipse((160, 20, 172, 32), fill=BLACK)
    page.draw.rectangle((200, 20, 212, 32), outline=BLACK, width=2)
    page.draw.line((240, 26, 252, 26), BLACK, 2)
    page.draw.line((246, 20, 246, 32), BLACK, 2)
    page.draw.line([(30, 90), (55, 160), (80, 90)], BLACK, 2)
    page.draw.line([(120, 90), (120, 160), (170, 160)], BLACK, 2)


def test_marks_beside_text_are_no_text():
    page = Page((320, 220))
    draw_marks(page)
    page.write("Figure 2", 160 + 195j, 16)
    assert_read(page)


def test_a_picture_without_text_never_imports_onnxruntime(tmp_path):
    page = Page((320, 220))
    draw_marks(page)
    np.save(tmp_path / "marks.npy", page.pixels())
    script = (
        "import sys, numpy; from derender.lab.bench.text import read_pixels;"
        "print(read_pixels(numpy.load(sys.argv[1])).texts, 'onnxruntime' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "marks.npy"], capture_output=True, text=True)
    assert done.stdout.strip() == "() False", done.stderr


@pytest.mark.parametrize("line", ["Привет мир", "Россия 2020", "Доход, руб", "Рост", "مرحبا بالعالم", "გამარჯობა"])
def test_another_script_is_a_problem_and_no_confident_reading(line):
    page = Page((300, 70))
    label = page.write(line, 150 + 35j, 24)
    writing = read_pixels(page.pixels())
    assert writing.problems and all(text.confidence <= 0.5 for text in writing.texts)
    assert all("--ocr-model" in problem.message for problem in writing.problems)
    assert any(abs(problem.box[1] + problem.box[3] - 2 * label.centre.imag) < 12 for problem in writing.problems)


def test_work_is_bounded_and_says_so(monkeypatch):
    monkeypatch.setattr(sorting, "MOST_COLUMNS", 300)
    page = random_page(0, REGULAR, 14, [0])
    writing = read_pixels(page.pixels())
    assert 0 < len(writing.texts) < len(page.labels)
    assert [problem.code for problem in writing.problems] == ["too_much_text"]


@pytest.mark.parametrize("seed", range(4))
def test_scribbles_claim_no_blob_twice_and_read_the_same_again(seed):
    chance = random.Random(seed)
    page = Page((160, 120))
    for _ in range(6):
        at = complex(chance.uniform(0, 160), chance.uniform(0, 120))
        ink = chance.choice([BLACK, RED])
        page.write(chance.choice(["edge", "7", "A B", "10°"]), at, chance.randint(8, 30), chance.randrange(360), ink)
        page.draw.line([chance.uniform(0, 160) for _ in range(4)], ink, chance.randint(1, 3))
    writing = read_pixels(page.pixels())
    assert sum(map(len, writing.ink)) == len(set().union(*writing.ink))
    assert all(len(text.characters) == len(text.text) for text in writing.texts)
    assert read_pixels(page.pixels()).texts == writing.texts


@pytest.mark.parametrize(("text", "angle"), [("x = 7", 0), ("n = 12", 0), ("3.14", -40), ("2.5", 30)])
@pytest.mark.parametrize("size", [24, 33])
def test_signs_and_points_in_monospace_stay_in_their_line(text, angle, size):
    page = Page((300, 240))
    page.write("height", 150 + 30j, size, font=MONO)
    page.write(text, 150 + 150j, size, angle, font=MONO)
    assert unclaimed(assert_read(page)) == []
