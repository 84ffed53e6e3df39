"""Correcting and digitising charts in the page."""

from random import Random

import numpy as np
import pytest
from browsing import (
    APPLES,
    EXAMPLES,
    add,
    click,
    column,
    downloaded,
    drag,
    example,
    field,
    numbers,
    on_screen,
    plot,
    press,
    reading,
    saved_hints,
    settled,
    tab,
    typed,
)
from drawn_pages import FRUIT, fruit
from playwright.sync_api import expect

import derender
from derender.scene.boxes import midpoint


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
