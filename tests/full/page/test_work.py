"""Keeping, adding and downloading work in the page, also when the server or a model is slow."""

import io
import json
import tarfile
import zipfile
from random import Random

import pandas as pd
import pytest
from browsing import (
    APPLES,
    add,
    click,
    column,
    downloaded,
    drag,
    example,
    field,
    held_back,
    pick_files,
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
from playwright.sync_api import expect
from scripted import Raw, says

import derender
from derender.lab.generate.maze import plot_maze, random_maze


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
