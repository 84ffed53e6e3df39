"""Whole journeys through the page, in Chromium."""

import io
import json
import shutil
import tarfile
import zipfile
from random import Random

import numpy as np
import pandas as pd
import pytest
from browsing import (
    EXAMPLES,
    add,
    click,
    column,
    downloaded,
    drag,
    example,
    field,
    held_back,
    numbers,
    on_screen,
    pick_files,
    plot,
    png,
    press,
    reading,
    saved_hints,
    settled,
    tab,
    typed,
)
from consumers import run
from drawn_pages import FRUIT, fruit, pdf, plotted, saved
from drawn_pages import page as sheet
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from scripted import Raw, Scripted, says
from served import served

import derender
from derender.kinds.chess.structure import expanded
from derender.lab.generate.chess import draw_board
from derender.lab.generate.maze import plot_maze, random_maze
from derender.scene.boxes import midpoint

PATIENCE_MS = 90_000  # which only a failure waits out
APPLES = "Value of point 1 of 2023"
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def model():
    scripted = Scripted()
    yield scripted
    scripted.stop()


@pytest.fixture(scope="module")
def opened(model):
    with (
        served("--jobs", "1", "--model", "m", "--base-url", model.url, no_proxy="127.0.0.1") as (address, _),
        sync_playwright() as driver,
    ):
        yield address, driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(opened):
    """Opens the page in a new browser, or in another tab beside one.

    No journey may raise an error in the script, break the content policy, or ask for another address.
    """
    (address, browser), faults = opened, []

    def visit(beside=None):
        context = beside.context if beside else browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "beforeunload" else faults.append(dialog))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: address in request.url or faults.append(request.url))
        page.goto(address)
        page.locator("main:visible").wait_for()
        return page

    yield visit
    for context in browser.contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(visit):
    return visit()


def test_an_example_is_corrected_undone_exported_and_replayed(page):
    press(page, "A chart")
    settled(page, "Checked")
    bar = reading(page).structure.series[0].points[0]
    page.mouse.move(*on_screen(page, midpoint(bar.box)))
    expect(page.locator("tr[data-lit] input").first).to_have_value("Apples")
    drag(page, bar.at, (bar.at[0] + 9, bar.at[1] - 40))
    settled(page, "Partial")
    assert numbers(page)[0] > 55
    whole = page.locator("#canvas").get_attribute("viewBox")
    page.locator("#problems .words").first.click()
    assert page.locator("#canvas").get_attribute("viewBox") != whole
    press(page, "Correct it")
    expect(field(page, APPLES)).to_be_focused()
    page.keyboard.press("Control+z")
    settled(page, "Checked")
    expect(field(page, APPLES)).to_have_value(str(bar.y))

    typed(page, "Name of series 1", "Before")
    typed(page, "Category of point 2 of Before", "Quinces")
    tab(page, "Export")
    expect(page.locator("pre")).to_contain_text("Before,2024")
    press(page, "Copy")
    expect(page.locator("#toast")).to_have_text("Copied.")
    name, table = downloaded(page, "Download")
    assert (name, page.evaluate("navigator.clipboard.readText()")) == ("chart.csv", table.decode())
    assert "Quinces" in table.decode()
    assert derender.read(EXAMPLES / "chart.png", hints=saved_hints(page)).to("csv") == table.decode()


def test_a_chart_with_no_numbers_is_digitised_by_clicks_that_snap(page):
    def draw(axes):
        axes.bar(["Tea", "Milk"], [2, 5], yerr=[0.5, 1], capsize=8, color="teal")
        axes.set_yticks([0, 2, 4, 6], [""] * 4)

    data, at = plot(draw)
    add(page, {"bare.png": data})
    tab(page, "Corrections")
    press(page, "A chart")
    expect(page.locator("#prompt")).to_contain_text("Click a tick")
    page.mouse.move(*on_screen(page, at(-0.5, 0)))
    expect(page.locator("#loupe")).to_be_visible()
    click(page, at(-0.52, 2), at(-0.52, 6), off=1.5)
    field(page, "Lower tick").fill("2")
    typed(page, "Upper tick", "six")
    expect(page.locator("dialog")).to_contain_text("is no number")
    typed(page, "Upper tick", "6")
    expect(page.locator("#prompt")).to_contain_text("If it has categories")
    page.keyboard.press("Escape")
    tab(page, "Result")
    field(page, "Marks of the new series").select_option("bar")
    press(page, "Find from one click")
    click(page, at(0.2, 1))
    press(page, "Click error bars: Series 1")
    click(page, at(0, 2.5), at(0, 1.5), at(1, 6), at(1, 4), off=1.5)
    press(page, "Done")
    field(page, "Meaning of the error bars of Series 1").select_option("se")
    settled(page, "Checked")
    assert column(page, "Category") == ["Tea", "Milk"]
    assert [*numbers(page), *numbers(page, "Low"), *numbers(page, "High")] == pytest.approx(
        [2, 5, 1.5, 4, 2.5, 6], abs=0.03
    )
    assert derender.read(data, hints=saved_hints(page)).structure == reading(page).structure


def test_series_are_deleted_found_again_split_and_merged_by_pointer_and_keys(page):
    ys = [10, 40, 20, 30]
    data, at = plot(lambda axes: axes.scatter([1, 2, 3, 4], ys))
    add(page, {"dots.png": data})
    page.get_by_role("button", name="Delete point 2").dblclick()
    settled(page)
    assert numbers(page) == pytest.approx([10, 20, 30], abs=0.2)
    press(page, "Find more: Series 1")
    click(page, at(1, 10), off=1)
    assert numbers(page) == pytest.approx(ys, abs=0.2)

    field(page, "Value of point 2 of Series 1").focus()
    for key in ("ArrowDown", "Alt+Shift+ArrowUp", "Alt+Shift+ArrowUp"):
        page.keyboard.press(key)
    settled(page, "Partial")
    assert numbers(page) == pytest.approx([10, 40, 21.2, 30], abs=0.3)
    field(page, "Series of the point").select_option(label="A new series")
    typed(page, "Name of series 2", "Odd")
    press(page, "More on Odd")
    field(page, "Merge into").select_option(label="Series 1")
    settled(page)
    page.get_by_role("button", name="Delete point 4").focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Delete point 3")).to_be_focused()

    page.get_by_role("button", name="Add points: Series 1").focus()
    page.keyboard.press("Enter")
    page.mouse.move(*on_screen(page, np.add(at(4, 30), (-2, 0))))
    for key in ("ArrowRight", "Enter", "Escape"):
        page.keyboard.press(key)
    settled(page)
    assert numbers(page) == pytest.approx([10, 40, 21.2, 30], abs=0.3)


def test_a_scale_is_set_and_given_to_a_like_chart_which_keeps_its_own_corrections(page):
    data, at = plot(fruit)
    add(page, {"one.png": data, "two.png": data})
    typed(page, "Name of series 1", "Own")
    press(page, "Next")
    page.get_by_text("Ticks (").click()
    typed(page, "Tick 2 of the left axis", "1000")
    expect(page.locator("#failure")).to_contain_text("The other ticks put")
    press(page, "Calibrate the left axis")
    click(page, at(-0.56, 0), at(-0.56, 70))
    expect(field(page, "Upper tick")).to_have_value("70")
    typed(page, "Upper tick", "700")
    press(page, "Use this scale for other charts…")
    press(page, "Apply")
    expect(page.locator("#toast")).to_contain_text("Applied to 1")
    press(page, "Next")
    expect(field(page, "Name of series 1")).to_have_value("Own")
    assert numbers(page) == pytest.approx([10 * value for value in FRUIT.values()], abs=4)


def test_any_edit_and_its_undo_give_the_reading_that_was_there(page):
    add(page, example("chart.png"))
    rng, readings = Random(0), [reading(page)]
    while len(readings) < 8:
        control = rng.choice(page.locator('.points input, .points [aria-label^="Delete"]').all())
        if control.get_attribute("type") == "button":
            control.click()
        else:
            control.fill(str(rng.randrange(1, 70)))
            page.keyboard.press("Enter")
        settled(page)
        readings.append(reading(page))
    assert len(set(map(str, readings))) == 8
    for name, some in (("Undo", readings[-2::-1]), ("Redo", readings[1:])):
        for expected in some:
            press(page, name)
            settled(page)
            assert reading(page) == expected


def test_slow_replies_disturb_neither_typing_nor_a_download(page):
    add(page, example("chart.png"))
    with held_back(page, "correct"):
        field(page, "Name of series 1").fill("First")
        field(page, "Name of series 2").select_text()
        page.keyboard.type("Second series")
    expect(page.locator("#undo")).to_be_enabled()
    page.keyboard.type(" name")
    with page.expect_download() as got, held_back(page, "correct"):
        tab(page, "Export")
        press(page, "Download")
    assert "First,Second series name" in got.value.path().read_text()

    with held_back(page, "read"):
        pick_files(page, example("table.png"))
        page.get_by_role("button", name="chart.png").first.click()
    expect(page.locator("#list")).to_contain_text("table · checked")
    assert reading(page).kind == "chart"


def test_a_correction_that_fails_says_so_and_can_be_tried_again(page):
    add(page, example("chart.png"))
    before = field(page, APPLES).input_value()
    for failing, words in (
        (lambda one: one.abort(), "does not answer"),
        (lambda one: one.fulfill(status=500), "failed"),
    ):
        page.route("**/correct", failing)
        typed(page, APPLES, "46")
        expect(page.locator("#failure")).to_contain_text(words)
        expect(field(page, APPLES)).to_have_value(before)
        page.unroute("**/correct")
    lost = {"status": 404, "json": {"code": "no_file"}}  # as after a restart
    page.route("**/correct", lambda one: one.fulfill(**lost), times=1)
    press(page, "Try again")
    expect(field(page, APPLES)).to_have_value("46")
    expect(page.locator("#failure")).to_have_count(0)


def test_work_outlives_a_reload_a_tab_and_a_browser_until_it_is_cleared(page, visit):
    add(page, example("triangle.png") | example("chart.png"))
    typed(page, "Name of point A", "D")
    tab(page, "Ask")
    field(page, "Question").fill("Find BC")
    page.get_by_label("Reviewed").click()
    settled(page)
    made = reading(page)
    page.reload()
    expect(field(page, "Question")).to_have_value("Find BC")
    second = visit(page)
    expect(page.locator("dialog")).to_contain_text("open in another tab")
    assert reading(second) == made

    second.get_by_text("Project", exact=True).click()
    name, project = downloaded(second, "Save the project as one file")
    colleague = visit()
    expect(colleague.locator("#empty")).to_be_visible()
    pick_files(colleague, {"cut.derender": project[:999]})
    expect(colleague.locator("#toast")).to_contain_text("is damaged")
    pick_files(colleague, {name: project})
    expect(colleague.locator("#list li")).to_have_count(2)
    assert (reading(colleague), made.reviewed) == (made, True)

    press(second, "Remove triangle.png")
    second.locator("#toast button").click()
    settled(second)
    assert reading(second) == made
    second.get_by_text("Project", exact=True).click()
    press(second, "Clear all files and work")
    second.reload()
    expect(second.locator("#empty")).to_be_visible()


def test_a_picture_is_added_with_its_hints_and_bad_ones_are_refused(page):
    edits = [{"do": "set_cell", "id": "c1.0", "text": "Figs"}, {"do": "set_cell", "id": "c9.9", "text": "none"}]
    hints = json.dumps({"kind": "table", "corrections": [{"edits": edits}]}).encode("utf-16")
    add(page, example("table.png") | {"table.hints.json": hints})
    expect(field(page, "Row 2, column 1")).to_have_value("Figs")
    expect(page.locator("#toast")).to_contain_text("1 correction of the file could not be used")
    pick_files(page, {"bad.json": b"{"})
    expect(page.locator("#toast")).to_contain_text("bad.json is no file of corrections")
    pick_files(page, {"bad.json": b'{"crop": ["a", 0, 1, 1]}'})
    expect(page.locator("#failure")).to_contain_text("The crop cannot be used")
    field(page, "Row 1, column 3").focus()
    press(page, "Delete the column")
    expect(page.locator(".cells input")).to_have_count(8)


def test_a_paper_is_reviewed_and_its_results_open_in_other_programs(page, tmp_path):
    def doubtful(axes):
        axes.bar_label(axes.bar(["Tea", "Milk", "Oil", "Salt"], [30, 10, 20, 25]), ["30", "10", "27", "25"])

    (path := tmp_path / "paper.pdf").write_bytes(pdf(sheet(fruit), sheet(), sheet(doubtful)))
    add(page, {"paper.pdf": path.read_bytes(), "junk.png": b"junk"} | example("flow.png"))
    expect(page.locator("#list .failed")).to_contain_text("not a PNG")
    expect(page.locator("#pages button > span")).to_have_text(["Page 3", "Page 1", "Page 2"])
    page.locator("#pages button").nth(1).click()
    corner = page.locator("#handles circle").first
    x, y = (float(corner.get_attribute(name)) for name in ("cx", "cy"))
    drag(page, (x, y), (x - 12, y - 8))
    press(page, "Draw a panel")
    drag(page, (100, 215), (450, 450))
    expect(page.locator("#canvas .box")).to_have_count(2)
    press(page, "Undo")
    settled(page)
    click(page, (x + 50, y + 50))
    expect(page.locator("#verdict")).to_contain_text("Figure 1: Fruit in the north.")
    page.get_by_label("Reviewed").click()
    replayed = derender.read(path, pages=1, hints=saved_hints(page))
    assert replayed.model_copy(update={"source": "paper.pdf"}) == reading(page)
    tab(page, "Export")
    field(page, "Format").select_option("wpd")
    with tarfile.open(fileobj=io.BytesIO(downloaded(page, "Download")[1])) as project:
        assert any(name.endswith("wpd.json") for name in project.getnames())
    page.get_by_role("button", name="paper.pdf").first.click()
    press(page, "Review the panels")
    press(page, "Dismiss")
    expect(page.locator("#problems .dismissed")).to_have_count(1)
    settled(page, "Partial")

    zipfile.ZipFile(io.BytesIO(downloaded(page, "Download all")[1])).extractall(tmp_path)
    expect(page.locator("#toast")).to_contain_text("Not all of junk.png")
    tidy = pd.read_csv(tmp_path / "charts.long.csv")
    marked = tidy[tidy.reviewed == "yes"]
    assert dict(zip(marked.x, marked.y, strict=True)) == pytest.approx(FRUIT, abs=0.01)
    assert set(zip(tidy.page, tidy.status, strict=True)) == {(1, "checked"), (3, "partial")}
    assert run(["Rscript", "-e", f"cat(nrow(read.csv('{tmp_path}/charts.long.csv')))"]).decode() == str(len(tidy))
    assert len(derender.Reading.load_all(tmp_path / "readings.jsonl")) == 3
    assert sorted(one.suffix for one in (tmp_path / "figures").iterdir()) == [".csv", ".csv", ".mmd"]
    report = page.context.new_page()
    report.set_content((tmp_path / "all.report.html").read_text())
    expect(report.locator("section")).to_have_count(3)


def test_a_graph_is_edited_and_graphviz_opens_it(page):
    add(page, example("flow.png"))
    nodes = {node.text: node for node in reading(page).structure.nodes}
    press(page, "Delete In stock? → Ship")
    settled(page, "Partial")
    press(page, "Add edges")
    click(page, nodes["In stock?"].centre, nodes["Ship"].centre)
    page.keyboard.press("Escape")
    typed(page, "Label of In stock? → Ship", "yes")
    settled(page, "Checked")
    click(page, nodes["Ship"].centre)
    page.keyboard.type("Send\n")
    press(page, "Flip Restock → Take order")
    expect(page.locator("tr.yours", has_text="Take order → Restock")).to_have_count(1)
    tab(page, "Export")
    field(page, "Format").select_option("dot")
    drawn = run(["dot", "-Tplain"], downloaded(page, "Download")[1].decode()).decode()
    assert ("edge InStock Send" in drawn, "edge TakeOrder Restock" in drawn) == (True, True)


def test_a_molecule_is_edited_by_its_atoms_and_bonds(page):
    add(page, example("molecule.png"))
    molecule = reading(page).structure
    acid = next(atom for atom in molecule.atoms if atom.label == "CO2H")
    bond = next(bond for bond in molecule.bonds if acid.id in bond.atoms)
    click(page, acid.at)
    page.keyboard.type("CN\n")
    expect(page.locator("pre")).to_contain_text("C#N")
    press(page, f"Delete bond {bond.id[1:]}")
    settled(page, "Partial")
    press(page, "Add bonds")
    click(page, *bond.ends)
    page.keyboard.press("Escape")
    settled(page, "Checked")
    expect(page.locator("pre")).to_contain_text("C#N")


def test_a_label_is_given_to_a_part_and_the_proof_is_stepped_through(page):
    add(page, example("triangle.png"))
    diagram = reading(page).structure
    at, k = {one.name: one.at for one in diagram.points}, ["14" in one.form for one in diagram.facts].index(True) + 1
    tab(page, "Ask")
    typed(page, "Question", "Find x.")
    expect(page.locator(".answer")).to_contain_text("7√3")
    page.locator(".steps li").nth(3).focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#lit path")).to_have_count(3)
    tab(page, "Result")
    press(page, f"Delete statement {k}")
    press(page, "Give a label to a part")
    click(page, np.mean([at["A"], at["B"]], axis=0))
    typed(page, "Its label, or another part", "25")
    tab(page, "Ask")
    expect(page.locator("#panel")).to_contain_text("has been corrected since")
    press(page, "Solve")
    expect(page.locator(".answer")).to_contain_text("24")


def test_a_model_that_hangs_blocks_nothing_and_is_cancelled(page, model):
    model.script = [Raw(stall=True), *[says("Answer: five")] * 3]
    add(page, {"maze.png": png(plot_maze(random_maze(Random(1), (3, 4)), 90, Random(1), raster=False))})
    tab(page, "Ask")
    typed(page, "Question", "How many dead ends are there?")
    while not model.requests:
        page.wait_for_timeout(50)
    add(page, example("grid.png"))
    page.get_by_role("button", name="maze.png").first.click()
    press(page, "Cancel")
    expect(page.get_by_text("Waiting for the answer")).to_have_count(0)
    typed(page, "Question", "What is the shortest path?")
    expect(page.locator("#canvas .way")).to_have_count(1)


def test_a_maze_a_board_and_a_grid_are_set_cell_by_cell(page):
    add(page, example("maze.png"))
    maze = reading(page).structure
    typed(page, "Start: row and column", "99, 0")
    expect(page.locator("#failure")).to_contain_text("a row from 0 to")
    press(page, "Pick the end")
    click(page, midpoint(maze.box_round((2, 1))))
    expect(field(page, "End: row and column")).to_have_value("2, 1")
    press(page, "Set walls")
    click(page, midpoint(maze.box_round((0, 0), (0, 1))))
    assert reading(page).structure.wall_set ^ maze.wall_set == {((0, 0), (0, 1))}

    add(page, {"board.png": png(draw_board(expanded("4k3/2p5/8/8/8/8/5P2/R3K3"), "plain", 48, "black", "beside"))})
    typed(page, "Piece on a1", "x")
    expect(field(page, "Piece on a1")).to_have_value("R")
    click(page, midpoint(reading(page).structure.square_box(63)))
    page.keyboard.type("N\n")
    field(page, "At the bottom").select_option("white")
    expect(page.locator("pre")).to_contain_text("N2K3R/2P5")

    cells = np.array([[(0, 0, 0), (0, 116, 217)], [(255, 65, 54), (255, 220, 0)]], np.uint8)
    add(page, {"cells.png": png(Image.fromarray(cells).resize((120, 120), Image.Resampling.NEAREST))})
    field(page, "Read as").select_option("grid")
    settled(page)
    typed(page, "Rows and columns", "2 x 4")
    press(page, "Paint with colour 3")
    click(page, (110, 110))
    assert reading(page).structure.cells == ((0, 0, 1, 1), (2, 2, 4, 3))


def test_in_a_narrow_window_the_picture_stays_in_view_and_scripts_stay_text(page):
    page.set_viewport_size({"width": 380, "height": 700})
    tag, name = "<script>alert(1)</script>", "<img src=x onerror=alert(2)>.svg"
    figure = plotted(lambda axes: axes.bar([tag, "Pears"], [45, 27]), (7, 3))
    add(page, {name: saved(figure, "svg", **{"svg.fonttype": "none"})})
    assert column(page, "Category") == [tag, "Pears"]
    field(page, "Title of the chart").focus()
    expect(page.locator("#canvas")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    tab(page, "Export")
    field(page, "Format").select_option("svg")
    expect(page.locator("pre")).to_contain_text("&lt;script&gt;")
    assert page.locator("body script, #list img").count() == 0
