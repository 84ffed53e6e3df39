"""What a user does on the page, in Chromium."""

import io
import json
from contextlib import contextmanager
from pathlib import Path

from drawn_pages import plotted, saved
from playwright.sync_api import expect

import derender

EXAMPLES = Path(__file__).parents[1] / "examples"
APPLES = "Value of point 1 of 2023"


def example(name):
    return {name: (EXAMPLES / name).read_bytes()}


def png(image):
    image.save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def plot(draw):
    """A PNG, and the function that takes its data to its pixels."""
    data = saved(figure := plotted(draw), "png")

    def at(x, y):
        across, up = figure.axes[0].transData.transform((x, y))
        return across, figure.bbox.height - up

    return data, at


def pick_files(page, files):
    page.set_input_files("#picker", [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()])


def add(page, files):
    """Until they are read, and the first is on show."""
    pick_files(page, files)
    expect(page.locator("#list [aria-current=true]").first).to_contain_text(next(iter(files)))
    expect(page.locator("#list progress")).to_have_count(0)
    page.locator("#image, #pages image").first.wait_for()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def field(page, label):
    return page.get_by_label(label, exact=True)


def settled(page, verdict=None):
    page.evaluate("new Promise(setTimeout)")
    expect(page.locator("#side")).to_have_attribute("aria-busy", "false")
    if verdict:
        expect(page.locator("#verdict strong")).to_have_text(verdict)


def typed(page, label, text):
    field(page, label).fill(text)
    page.keyboard.press("Enter")
    settled(page)


def column(page, head):
    """What the fields of a chart's column hold, in all series."""
    return page.locator(f'[aria-label^="{head} of point"]').evaluate_all("all => all.map(one => one.value)")


def numbers(page, head="Value"):
    return [float(text) for text in column(page, head)]


def on_screen(page, at):
    script = "([x, y]) => new DOMPoint(x, y).matrixTransform(canvas.getScreenCTM()).toJSON()"
    point = page.evaluate(script, [float(number) for number in at])
    return point["x"], point["y"]


def click(page, *places, off=0):
    """In the picture's pixels, and missing each by `off` of them."""
    for x, y in places:
        page.mouse.click(*on_screen(page, (x + off, y + off)))
    settled(page)


def drag(page, start, end):
    page.mouse.move(*on_screen(page, start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, end), steps=3)
    page.mouse.up()
    settled(page)


def reading(page):
    script = "async () => JSON.stringify((await import('./work/state.js')).state.panel.figure.reading)"
    return derender.Reading.from_json(page.evaluate(script))


def downloaded(page, name):
    with page.expect_download() as got:
        press(page, name)
    return got.value.suggested_filename, Path(got.value.path()).read_bytes()


def saved_hints(page):
    tab(page, "Corrections")
    return json.loads(downloaded(page, "Save")[1])


@contextmanager
def held_back(page, route):
    """The next request to a route is answered only as the block ends."""
    held = []
    page.route(
        f"**/{route}", lambda one: one.continue_() if held or '"prepare"' in one.request.post_data else held.append(one)
    )
    yield
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    page.unroute(f"**/{route}")
