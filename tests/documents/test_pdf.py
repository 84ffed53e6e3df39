import io
import re
from itertools import pairwise

import numpy as np
import pypdfium2
import pytest
from drawn_pages import FRUIT, figures_in, fruit, page, pdf, plotted, saved, values
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from PIL import Image

import derender
from derender import InputError
from derender.pipeline.crop import cut
from derender.sources.pages import Pages


@pytest.fixture(scope="module")
def paper():
    first = page(fruit, "Figure 1: Fruit in the north.")
    first.add_axes((0.85, 0.94, 0.05, 0.035), frame_on=False, xticks=[], yticks=[]).add_patch(Circle((0.5, 0.5), 0.5))
    return pdf(first, page(), page(fruit, "Fig. 2. Again."))


def test_figures_are_found_with_their_place_and_caption_and_a_logo_is_listed(paper):
    logo, first, second = pictures = list(figures_in(paper))
    assert [(one.page, one.figure) for one in pictures] == [(1, 1), (1, 2), (3, 1)]
    assert (logo.refusal.code, first.caption, second.caption) == (
        "logo",
        "Figure 1: Fruit in the north.",
        "Fig. 2. Again.",
    )
    shares = np.array(first.box) / np.tile(first.size, 2)
    assert shares == pytest.approx([0.21, 0.275, 0.71, 0.525], abs=0.012)


def test_read_takes_the_one_figure_of_the_pages_that_are_named(paper):
    with pytest.raises(InputError, match="read_all"):
        derender.read(paper)
    with pytest.raises(InputError, match="No figure"):
        derender.read(paper, pages=2)
    reading = derender.read(paper, pages="1-2")
    assert (reading.status, values(reading)) == ("checked", pytest.approx(FRUIT, abs=0.007))
    assert derender.Reading.from_json(reading.to("json")) == reading
    assert f'width="{reading.box[2] - reading.box[0]:.0f}"' in reading.to("svg")


def test_a_document_with_no_figures_says_so():
    (reading,) = derender.read_all(pdf(page()))
    assert (reading.status, reading.problems[0].code) == ("declined", "no_figures")


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_and_cropped_page_gives_its_outlines_where_they_are_drawn(paper, rotation):
    document = pypdfium2.PdfDocument(paper)
    document[2].set_rotation(rotation)
    document[2].set_cropbox(40, 60, 560, 800)
    document.save(turned := io.BytesIO())
    picture = max(figures_in(turned.getvalue(), pages=Pages.of(3)), key=lambda one: len(one.vector.outlines))
    bars = [outline for outline in picture.vector.outlines if outline.paint.fill == (31, 119, 180)]
    middles = [complex(outline.corners.mean()) for outline in bars]
    assert [tuple(picture.pixels[int(at.imag), int(at.real)]) for at in middles] == [(31, 119, 180)] * 3


def test_an_embedded_picture_keeps_its_own_pixels():
    image = np.asarray(Image.open(io.BytesIO(saved(plotted(fruit), "png"))).convert("RGB"))
    sheet = page(lambda axes: (axes.imshow(image, interpolation="none"), axes.set_axis_off()))
    (picture,) = figures_in(pdf(sheet))
    pixels = cut(picture, None)[0].pixels
    inked = [one[np.ix_((one < 200).any(axis=(1, 2)), (one < 200).any(axis=(0, 2)))] for one in (image, pixels)]
    assert np.array_equal(*inked)


def test_a_photograph_is_listed_and_not_read():
    noise = np.random.default_rng(0).integers(0, 255, (200, 300, 3), np.uint8)
    (reading,) = derender.read_all(pdf(page(lambda axes: (axes.imshow(noise), axes.set_axis_off()))))
    assert (reading.status, reading.problems[0].code, reading.caption[:8]) == ("declined", "photograph", "Figure 1")


def test_a_tilted_scan_is_straightened_and_its_figure_found():
    page(fruit).savefig(data := io.BytesIO(), format="png", dpi=150)
    scan = Image.open(data).convert("RGB").rotate(1.7, Image.Resampling.BICUBIC, fillcolor="white")
    scan.save(data := io.BytesIO(), "PDF", resolution=150, quality=90)
    reading = derender.read(data.getvalue())
    assert (reading.turn, reading.caption) == (pytest.approx(1.7, abs=0.06), "Figure 1: Fruit in the north.")
    assert values(reading) == pytest.approx(FRUIT, abs=0.5)
    ends, pixels = (point.at for point in reading.structure.series[0].points), np.asarray(scan, int)
    assert [(pixels[int(y) - 2, int(x), 0] > 200, pixels[int(y) + 2, int(x), 0] < 90) for x, y in ends] == [(1, 1)] * 3


def test_garbled_text_is_recognised_and_not_believed():
    data = saved(plotted(fruit), "pdf", **{"pdf.fonttype": 42, "pdf.compression": 0})
    start, stop = data.index(b"beginbfrange"), data.index(b"endbfrange")
    shifted = re.sub(rb"\[[^]]*]", lambda found: re.sub(rb"<00[3-7]", b"<00c", found[0]), data[start:stop])
    garbled = data[:start] + shifted + data[stop:]
    assert "Apples" not in [text.text for text in next(figures_in(garbled)).vector.texts]
    assert values(derender.read(garbled)) == pytest.approx(FRUIT, abs=0.007)


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda data: data[:300], "damaged"),
        (
            lambda data: data.replace(
                b"/Root", b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (a) /U (b) >> /Root"
            ),
            "encrypted",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(paper, spoil, code):
    (reading,) = derender.read_all(spoil(paper))
    assert (reading.status, reading.problems[0].code) == ("failed", code)


@pytest.mark.parametrize(("typed", "pages"), [("2", [2]), ("1-2, 9", [1, 2]), ("3 – ", [3, 4]), ("-2;4;2", [1, 2, 4])])
def test_pages_as_people_type_them(typed, pages):
    assert Pages.of(typed).among(4) == pages


@pytest.mark.parametrize("typed", ["", "0", "3-1", "two", "-", "1-2-3"])
def test_pages_that_name_none(typed):
    with pytest.raises(ValueError, match="names no pages"):
        Pages.of(typed)


def test_a_band_behind_text_is_no_figure():
    sheet = page()
    sheet.add_artist(Rectangle((0.09, 0.6), 0.8, 0.04, facecolor="lightblue"))
    sheet.text(0.1, 0.615, "index=setting")
    assert list(figures_in(pdf(sheet))) == []


def test_a_plotting_programs_own_file_is_one_figure():
    figure = Figure(figsize=(9, 6))
    for axes in figure.subplots(1, 2, gridspec_kw={"wspace": 0.4}):
        fruit(axes)
    assert [(one.figure, one.panel) for one in derender.read_all(pdf(figure))] == [(1, "1"), (1, "2")]


def test_figures_in_two_columns_come_by_number_and_a_captions_line_may_begin_with_the_word_table():
    sheet = Figure(figsize=(8.5, 11))
    for left, bottom, lines in [
        (0.1, 0.3, ["Figure 1: As the", "table in the text."]),
        (0.6, 0.7, ["Figure 2: More."]),
    ]:
        fruit(sheet.add_axes((left, bottom, 0.3, 0.2)))
        for k, line in enumerate(lines):
            sheet.text(left, bottom - 0.07 - 0.016 * k, line)
    captions = [picture.caption for picture in figures_in(pdf(sheet))]
    assert captions == ["Figure 1: As the table in the text.", "Figure 2: More."]


def test_a_ruled_table_with_one_wide_column_is_no_band_behind_text():
    sheet = page()
    lefts, tops = [0.1, 0.17, 0.24, 0.9], [0.7, 0.67, 0.64, 0.61]
    for left, right in pairwise(lefts):  # A browser draws each side of each cell as a thin rectangle.
        for top in tops:
            sheet.add_artist(Rectangle((left, top), right - left, 0.001, lw=0, color="black"))
    for left in lefts:
        sheet.add_artist(Rectangle((left, tops[-1]), 0.0014, 0.091, lw=0, color="black"))
    for k, top in enumerate(tops[1:]):
        for left, text in zip(lefts, ["Tea", str(40 + k), "A remark that goes on and on " * 2], strict=False):
            sheet.text(left + 0.01, top + 0.01, text)
    sheet.text(0.1, 0.715, "Table 1: Sales.")
    reading = derender.read(pdf(sheet))
    assert (reading.caption, [row[1] for row in reading.structure.rows]) == ("Table 1: Sales.", ["40", "41", "42"])


def test_a_tables_cells_have_the_files_own_characters():
    rows = [["Name", "Code", "Mass"], ["Alumina", "Al2O3", "102"], ["Test", "Il1 O0", "-3.5"]]
    figure = plotted(lambda axes: (axes.table(rows, loc="center").scale(1, 2), axes.axis("off")))
    reading = derender.read(saved(figure, "svg", **{"svg.fonttype": "none"}), kind="table")
    assert ([list(row) for row in reading.structure.rows], reading.status) == (rows, "checked")


@pytest.mark.parametrize(("end", "joined"), [(" and", True), (".", False)])
def test_a_caption_that_breaks_off_goes_on_in_the_next_column(end, joined):
    sheet, words = Figure(figsize=(8.5, 11)), "fruit that was picked in the north in the year"
    fruit(sheet.add_axes((0.15, 0.6, 0.7, 0.2)))
    columns = {0.1: [f"Figure 1: {words[10:]}", words[len(end) :] + end], 0.52: [words, "mean and SD."]}
    for left, lines in columns.items():
        for k, line in enumerate(lines):
            sheet.text(left, 0.53 - 0.014 * k, line, size=8.5, family="monospace")
    (picture,) = figures_in(pdf(sheet))
    assert picture.caption.endswith("mean and SD.") == joined
