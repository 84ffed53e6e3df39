"""The page, served and open in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from scripted import Scripted
from served import served

PATIENCE_MS = 90_000  # which only a failure waits out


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
