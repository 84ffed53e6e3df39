"""Whole journeys through the page, in Chromium."""

import io
import json
import shutil
from contextlib import contextmanager
from pathlib import Path
from random import Random

import numpy as np
import pytest
from drawn_pages import fruit, pdf, plotted, saved
from drawn_pages import page as sheet
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from served import served

import derender
from derender.kinds.chess.structure import expanded
from derender.lab.chess import draw_board
from derender.lab.maze import plot_maze, random_maze

EXAMPLES = Path(__file__).parents[2] / "examples"
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def opened():
    with served("--jobs", "2") as (address, _), sync_playwright() as driver:
        yield address, driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(opened):
    """No journey may raise an error in the script, break the content policy, or ask for another address."""
    address, browser = opened
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: address in request.url or faults.append(request.url))
    page.goto(address)
    yield page
    context.close()
    assert faults == []


def add(page, **files):
    page.set_input_files("#picker", [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()])


def settled(page, verdict):
    expect(page.locator("#verdict strong")).to_have_text(verdict)
    expect(page.locator("#side")).to_have_attribute("aria-busy", "false")


def value(page, series, point):
    return float(
        page.locator(f'[data-part="series-{series}-{point}"] .number').first.inner_text().removeprefix("yours")
    )


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def test_an_example_is_read_corrected_undone_and_exported(page, tmp_path):
    page.get_by_role("button", name="A chart").click()
    settled(page, "Checked")
    page.locator('[data-part="series-1-2"]').hover()
    expect(page.locator("#lit rect")).to_have_count(1)
    x, y = middle(page.locator(".handle").first)
    page.mouse.move(x, y + 30)
    expect(page.locator("tr.lit")).to_contain_text("Apples")

    drag(page, (x, y), (x, y - 60))
    settled(page, "Partial")
    assert value(page, 1, 1) > 55
    expect(page.locator("tr .yours")).to_have_count(1)
    whole = page.locator("#canvas").get_attribute("viewBox")
    page.locator("#problems button").first.click()
    assert page.locator("#canvas").get_attribute("viewBox") != whole
    page.keyboard.press("Control+z")
    settled(page, "Checked")
    assert value(page, 1, 1) == pytest.approx(45.5, abs=0.4)

    page.get_by_label("Name of series 1").fill("Before")
    page.keyboard.press("Enter")
    expect(page.locator("#panel .yours")).to_have_count(1)
    page.get_by_role("tab", name="Export").click()
    expect(page.locator("pre")).to_contain_text("Before,2024")
    page.get_by_role("button", name="Copy").click()
    expect(page.locator("#toast")).to_have_text("Copied.")
    with page.expect_download() as got:
        page.get_by_role("button", name="Download").click()
    table = Path(got.value.path()).read_text()
    assert (got.value.suggested_filename, page.evaluate("navigator.clipboard.readText()")) == ("chart.csv", table)

    page.get_by_role("tab", name="Corrections").click()
    with page.expect_download() as got:
        page.get_by_role("button", name="Save").click()
    assert derender.read(EXAMPLES / "chart.png", hints=got.value.path()).to("csv") == table


def test_a_chart_is_corrected_by_keyboard_alone(page):
    add(page, **{"dots.png": saved(plotted(lambda axes: axes.scatter([1, 2, 3, 4], [10, 40, 20, 30])), "png")})
    settled(page, "Checked")
    page.get_by_role("tab", name="Result").focus()
    for key in ("Tab", "Tab", "Tab", "ArrowDown", "ArrowDown", "Shift+ArrowUp", "Shift+ArrowUp"):
        page.keyboard.press(key)
    settled(page, "Partial")
    assert value(page, 1, 3) == pytest.approx(21.2, abs=0.3)
    page.keyboard.press("Delete")
    expect(page.locator("tbody tr")).to_have_count(3)


def test_retyped_ticks_change_every_value_and_are_applied_to_another_picture(page):
    def draw(axes):
        fruit(axes)
        axes.set_yticks([0, 50], ["0", "50"])

    add(page, **dict.fromkeys(("one.png", "two.png"), saved(plotted(draw), "png")))
    expect(page.locator("#list button.entry")).to_have_count(2)
    page.locator("#handles .editable").first.click()
    expect(page.locator("#question-input")).to_have_value("50")
    page.keyboard.type("500\n")
    expect(page.locator("#undo")).to_be_enabled()
    assert value(page, 1, 1) == pytest.approx(455, abs=4)
    page.get_by_role("tab", name="Corrections").click()
    page.get_by_role("button", name="Apply to all").click()
    expect(page.locator("#toast")).to_contain_text("Applied to 1")
    page.get_by_role("button", name="two.png").first.click()
    page.get_by_role("tab", name="Result").click()
    assert value(page, 1, 1) == pytest.approx(455, abs=4)


def test_a_crop_a_kind_and_saved_hints(page, tmp_path):
    page.get_by_role("button", name="Shapes").click()
    settled(page, "Checked")
    page.get_by_role("button", name="Crop").click()
    box = page.locator("#image").bounding_box()
    drag(page, *((box["x"] + box["width"] * x, box["y"] + box["height"] * y) for x, y in ((0.6, 0.57), (0.97, 0.95))))
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_label("Read as").select_option("chart")
    expect(page.locator("#problems")).to_contain_text("chart, could not be read")
    page.get_by_role("tab", name="Corrections").click()
    for text, words in (("{", "is not JSON"), ('{"version": 9}', "version")):
        (tmp_path / "bad.json").write_text(text)
        page.set_input_files("#panel input", tmp_path / "bad.json")
        expect(page.locator("#toast")).to_contain_text(words)
    (tmp_path / "own.json").write_text(json.dumps({"crop": [195, 20, 300, 130]}), encoding="utf-16")
    page.set_input_files("#panel input", tmp_path / "own.json")
    settled(page, "Checked")


def test_a_document_and_a_bad_file_are_listed_in_a_narrow_window(page):
    page.set_viewport_size({"width": 380, "height": 700})
    add(page, **{"paper.pdf": pdf(sheet(fruit), sheet(), sheet(fruit)), "junk.png": b"junk"})
    expect(page.locator("#list .failed")).to_contain_text("not a PNG")
    expect(page.locator("#list .muted")).to_have_text(["page 1, figure 1", "page 3, figure 1"])
    expect(page.locator("#verdict")).to_contain_text("Figure 1: Fruit in the north.")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_proof_is_stepped_through_with_its_parts_lit(page):
    page.get_by_role("button", name="A geometry problem").click()
    page.get_by_role("tab", name="Ask").click()
    page.get_by_label("Question").fill("Find x.")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_contain_text("7√3")
    page.locator(".steps li").nth(3).focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#lit path")).to_have_count(3)


def test_a_label_and_a_file_name_that_are_scripts_stay_text(page):
    tag = "<script>alert(1)</script>"
    figure = plotted(lambda axes: axes.bar([tag, "Pears"], [45, 27]), (7, 3))
    name = "<img src=x onerror=alert(2)>.svg"
    add(page, **{name: saved(figure, "svg", **{"svg.fonttype": "none"})})
    expect(page.locator("tbody td").first).to_have_text(tag)
    expect(page.locator("#list span")).to_have_text(name)
    page.get_by_role("tab", name="Export").click()
    page.get_by_label("Format").select_option("svg")
    expect(page.locator("pre")).to_contain_text("&lt;script&gt;")
    assert page.locator("body script, #list img").count() == 0


def test_an_edge_is_flipped_and_a_node_retyped(page):
    add(page, **{"flow.png": (EXAMPLES / "flow.png").read_bytes()})
    page.get_by_role("button", name="Flip In stock? → Ship").click()
    expect(page.locator("tr", has_text="Ship → In stock?")).to_contain_text("yours")
    page.get_by_label("Text of node n4").fill("Send")
    page.keyboard.press("Enter")
    expect(page.locator("tr", has_text="Send → In stock?")).to_have_count(1)
    page.get_by_role("tab", name="Export").click()
    expect(page.locator("pre")).to_contain_text('Send["Send"]')


def png(image):
    image.save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def typed(page, label, text):
    page.get_by_label(label).fill(text)
    page.keyboard.press("Enter")


def test_a_piece_is_set_on_a_board_that_is_seen_from_blacks_side(page):
    board = draw_board(expanded("4k3/2p5/8/8/8/8/5P2/R3K3"), "plain", 48, "black", "beside")
    add(page, **{"board.png": png(board)})
    expect(page.get_by_label("Piece on a1")).to_have_value("R")
    typed(page, "Piece on a1", "x")
    expect(page.get_by_label("Piece on a1")).to_have_value("R")
    typed(page, "Piece on a1", "Q")
    expect(page.locator('[data-part="board"]')).to_contain_text("5P2/Q3K3")
    page.locator("#handles .editable").first.click()
    page.keyboard.type("N\n")
    expect(page.locator('[data-part="board"]')).to_contain_text("5P2/Q3K2N")
    expect(page.locator(".squares .yours")).to_have_count(2)
    expect(page.locator("#verdict")).to_contain_text("your corrections taken as true")
    page.get_by_label("At the bottom").select_option("white")
    expect(page.locator('[data-part="board"]')).to_contain_text("N2K3Q/2P5")


def test_the_ends_of_a_maze_are_typed_and_picked(page):
    add(page, **{"maze.png": png(plot_maze(random_maze(Random(1), (3, 4)), 90, Random(1), raster=False))})
    typed(page, "Start: row and column", "3, 0")
    expect(page.locator("#toast")).to_contain_text("a row from 0 to 2")
    typed(page, "Start: row and column", "(1, 3)")
    expect(page.locator('[data-part="c1.3"]')).to_contain_text("start")
    page.locator('[data-part="c2.1"]').hover()
    place = middle(page.locator("#lit rect"))
    page.get_by_role("button", name="Pick the end").click()
    page.mouse.click(*place)
    expect(page.get_by_label("End: row and column")).to_have_value("2, 1")


def add_grid(page):
    cells = np.array([[(0, 0, 0), (0, 116, 217)], [(255, 65, 54), (255, 220, 0)]], np.uint8)
    add(page, **{"grid.png": png(Image.fromarray(cells).resize((120, 120), Image.Resampling.NEAREST))})


def test_the_size_of_a_grid_with_no_lines_is_typed(page):
    add_grid(page)
    page.get_by_label("Read as").select_option("grid")
    typed(page, "Rows and columns", "4 x 6")
    expect(page.locator('[data-part="g1"]')).to_contain_text("4 rows by 6 columns")
    settled(page, "Checked")


@contextmanager
def reading_held_back(page, kind):
    """The figure is read again as `kind`, and that reading arrives only as the block ends."""
    expect(page.locator("#corrections")).to_be_visible()
    held = []
    page.route("**/read", lambda route: held.append(route), times=1)
    with page.expect_request("**/read"):
        page.get_by_label("Read as").select_option(kind)
    yield
    held[0].continue_()
    page.evaluate("async () => (await import('./store.js')).state.sheet.queue")


@pytest.mark.parametrize(("before", "after"), [("", "4 x 6"), ("4 x", " 6"), ("4 x 6", "")])
def test_typing_goes_on_when_a_reading_arrives(page, before, after):
    add_grid(page)
    with reading_held_back(page, "grid"):
        page.get_by_label("Rows and columns").select_text()
        page.keyboard.type(before)
    page.keyboard.type(after)
    page.keyboard.press("Enter" if after else "Tab")
    expect(page.get_by_label("Rows and columns")).to_have_value("4, 6")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_label("Rows and columns")).to_have_value("2, 2")
    expect(page.get_by_label("Read as")).to_have_value("grid")


def test_a_click_and_a_pick_go_on_when_a_reading_arrives(page):
    add(page, **{"maze.png": png(plot_maze(random_maze(Random(1), (3, 4)), 90, Random(1), raster=False))})
    page.locator('[data-part="c2.1"]').hover()
    place = middle(page.locator("#lit rect"))
    with reading_held_back(page, "maze"):
        page.get_by_role("button", name="Pick the end").hover()
        page.mouse.down()
    page.mouse.up()
    expect(page.locator("#side")).to_have_attribute("aria-busy", "false")
    page.mouse.click(*place)
    expect(page.get_by_label("End: row and column")).to_have_value("2, 1")


def test_an_error_bar_is_not_taken_for_the_precision(page):
    add(page, bars=saved(plotted(lambda axes: axes.bar(["Tea", "Milk"], [40, 60], yerr=[5, 9], capsize=6)), "pdf"))
    settled(page, "Checked")
    heads, cells = page.locator("#side th").all_inner_texts(), page.locator('[data-part="series-1-1"] td')
    bar, precision = (cells.nth(heads.index(head)).inner_text() for head in ("Error bar", "Read to within"))
    assert (bar, float(precision) < 0.1) == ("35 to 45", True)
